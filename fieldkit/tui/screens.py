"""The kinds of screen from which the others are made."""

from fieldkit.tui.ask_screen import AskScreen
from fieldkit.tui.base_screens import Hints, Host, KeyScreen, PlainScreen, moved, paragraph
from fieldkit.tui.list_screen import Item, ListScreen
from fieldkit.tui.page_screen import PageScreen

__all__ = [
    "AskScreen",
    "Hints",
    "Host",
    "Item",
    "KeyScreen",
    "ListScreen",
    "PageScreen",
    "PlainScreen",
    "moved",
    "paragraph",
]

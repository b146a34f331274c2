"""Which tables share a tab, so that a report has few tabs whatever its project holds."""

from collections.abc import Sequence
from typing import NamedTuple

from fieldkit.writers.tabs import Table

MOST_TABS = 15  # but for the forms to print, which are added only on request

CODES, CHECKS, FISH, RANKING = "Codes", "Checks", "Fish", "Ranking and change"
SCORES, CATCH, DATA = "Scores", "Catch", "Other data"

# The order in which tabs of a kind are made one. Data is last, since `import` reads only a table with its own tab.
_SHARED = (CODES, CHECKS, FISH, RANKING, SCORES, CATCH, DATA)


class Tab(NamedTuple):
    kind: str  # tabs of one kind may be made one, of this name
    tables: Sequence[Table]
    title: str = ""  # its name while it has several tables of its own. A lone table names its tab


def within(tabs: Sequence[Tab], room: int) -> list[Tab]:
    """The same tables on at most `room` tabs. Each shared tab takes the place of the first of its tables."""
    tabs = list(tabs)
    for title in _SHARED:
        places = [place for place, tab in enumerate(tabs) if tab.kind == title]
        excess = len(tabs) - room
        if excess <= 0 or len(places) < 2:
            continue
        first, *others = places[-excess - 1 :] if title == DATA else places
        tabs[first] = Tab(title, [table for place in (first, *others) for table in tabs[place].tables], title)
        tabs = [tab for place, tab in enumerate(tabs) if place not in others]
    return tabs

"""The styles of the classes, which are those of the reports, and of the home screen's states."""

from collections.abc import Sequence

from rich.style import Style

from fieldkit.tui.paint import INDOORS, SUNLIGHT
from fieldkit.writers.styles import CLASS_COLOURS, class_colour, text_colour_on

INDOORS |= {colour: Style(color=text_colour_on(colour), bgcolor=colour) for colour in CLASS_COLOURS}
SUNLIGHT |= dict.fromkeys(CLASS_COLOURS, SUNLIGHT["value"])  # no fill of theirs has the contrast for full sun
INDOORS |= {"bad": INDOORS[""] + Style.parse("bold #ff8a80"), "due": INDOORS[""] + Style.parse("#f0b45a")}
SUNLIGHT |= {"bad": SUNLIGHT[""] + Style.parse("bold #900000"), "due": SUNLIGHT[""]}

_OF_STATES = {"conflict": "bad", "draft": "due", "approved": "good", "done": "good", "not accessible": "faint"}


def class_style(grade: str | None, scale: Sequence[str]) -> str:
    return class_colour(grade, scale) or "value"


def state_style(state: str) -> str:
    return _OF_STATES.get(state, "")

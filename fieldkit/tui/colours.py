"""The styles of the classes, which are those of the reports, and of the home screen's states."""

from collections.abc import Sequence

from fieldkit.writers.styles import class_colour

_OF_STATES = {"conflict": "bad", "draft": "due", "approved": "good", "done": "good", "not accessible": "faint"}


def class_style(grade: str | None, scale: Sequence[str]) -> str:
    return class_colour(grade, scale) or "value"


def state_style(state: str) -> str:
    return _OF_STATES.get(state, "")

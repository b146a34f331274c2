"""Lines of text for the terminal or a screen. Their style is never in the text, so a user's words are never markup."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    indent: int = 0
    style: str = ""  # in Rich's words


BLANK = Line("")


def heading(text: str, indent: int = 0) -> Line:
    return Line(text, indent, "bold underline")


def strong(text: str, indent: int = 0) -> Line:
    return Line(text, indent, "bold")


def aside(text: str, indent: int = 0) -> Line:
    return Line(text, indent, "dim")

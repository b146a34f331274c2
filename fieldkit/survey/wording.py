"""Small helpers for matching what people write, and for writing back to them."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence

_PUNCTUATION = re.compile(r"[\W_]+")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Text that cannot steer a terminal: control characters, other than tab and line break, are spelled out."""
    return _CONTROL.sub(lambda control: ascii(control[0])[1:-1], text)


def squash(name: str) -> str:
    """A name without case, spaces or punctuation, so that `Survey.ID` and `SURVEY_ID` are one."""
    return _PUNCTUATION.sub("", name.casefold())


def folded(name: str | None) -> str:
    """A name without case or stray spaces."""
    return " ".join((name or "").casefold().split())


def bare_name(text: str) -> str:
    """A name, whatever its case, spacing, final full stop or way of encoding accents."""
    return folded(unicodedata.normalize("NFKC", text)).rstrip(".")


def quoted(text: str, limit: int = 40) -> str:
    """A user's text, shortened and with control characters spelled out, for a message."""
    shown = "".join(c if c.isprintable() else repr(c)[1:-1] for c in text[:limit])
    return f"'{shown}...'" if len(text) > limit else f"'{shown}'"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def some_of(items: Sequence[str], limit: int = 6) -> str:
    """The first few of a list, and how many are left."""
    shown = ", ".join(items[:limit])
    return shown if len(items) <= limit else f"{shown} and {len(items) - limit:,} more"


def listed_with_and(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def suggestion(name: str, known: Iterable[str], cutoff: float = 0.75) -> str:
    """A "did you mean" sentence with a leading space, or nothing when no name is close."""
    close = difflib.get_close_matches(name, list(known), n=1, cutoff=cutoff)
    return f" Did you mean {close[0]}?" if close else ""


def one_line(text: str) -> str:
    return " ".join(text.split())


def shown(answer: str | None) -> str:
    """An answer, or the lack of one, within a line of text."""
    return "(empty)" if answer is None else one_line(answer)


def as_argument(text: str) -> str:
    """As it is to be typed in a command. Double quotation marks work in every shell."""
    return text if re.fullmatch(r"[\w./=:-]+", text) else f'"{text}"'

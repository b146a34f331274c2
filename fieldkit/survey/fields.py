"""One cell of a form, and how text becomes its stored answer."""

import re
from dataclasses import dataclass, field
from decimal import Decimal

from fieldkit.errors import AnswerError
from fieldkit.survey.codes import CodeList
from fieldkit.survey.dates import parse_date, parse_time
from fieldkit.survey.numbers import MarkMeaning, format_number, parse_number
from fieldkit.survey.positions import EXAMPLES, check_position
from fieldkit.survey.units import find_unit
from fieldkit.survey.wording import quoted

KINDS = ("text", "number", "integer", "date", "time", "code", "position", "file")
NEEDS = ("required", "asked", "optional")

LONGEST_TEXT = 16_000  # so that any text fits an Excel cell, even at two UTF-16 units a character

_ACCEPTS = {
    "text": "text",
    "date": "a date, such as 2026-06-15 or 15 Jun 2026",
    "time": "a time, such as 14:30",
    "position": f"a position, such as {EXAMPLES}",
    "file": "the path of a file",
}
_NUMBER_AND_UNIT = re.compile(r"([-+\u2212\d.,\s]{0,40}\d)\s?(\D.{0,30})")
_UNSTORABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Conventions:
    """How to read a date or number that could mean two things. None means "refuse it"."""

    day_first: bool | None = None
    comma: MarkMeaning = None
    point: MarkMeaning = "decimal"
    year_first: bool | None = False
    unit: str = ""  # of a number that does not give its own, if that is not its field's

    @classmethod
    def chosen(cls, day_first: bool | None, decimal_comma: bool | None) -> "Conventions":
        """From what a user has said, if anything."""
        if decimal_comma is None:
            return cls(day_first)
        return cls(day_first, "decimal", "thousands") if decimal_comma else cls(day_first, "thousands", "decimal")


NO_GUESSING = Conventions()


@dataclass(frozen=True)
class Span:
    """A range of numbers, open at either end."""

    low: float | None = None
    high: float | None = None
    low_excluded: bool = False

    def __contains__(self, number: float) -> bool:
        if self.low is not None and (number <= self.low if self.low_excluded else number < self.low):
            return False
        return self.high is None or number <= self.high

    def __str__(self) -> str:
        low, high = (None if end is None else format_number(end) for end in (self.low, self.high))
        if low is None:
            return f"up to {high}" if high else ""
        if self.low_excluded:
            return f"over {low}, up to {high}" if high else f"over {low}"
        return f"{low} to {high}" if high else f"{low} or more"


@dataclass(frozen=True, eq=False)
class Field:
    key: str
    label: str  # complete in itself: "Left bank material, spot-check 3"
    kind: str = "text"
    need: str = "optional"  # required: a gap if empty. asked: keying stops here. optional: keying skips it
    help: str = ""
    unit: str = ""
    other_units: dict[str, float] = field(default_factory=dict)  # how many `unit` make one of each
    limits: Span = field(default_factory=Span)
    usual: Span | None = None
    codes: CodeList | None = None
    most: int = 1  # codes in one cell; 0 is any number
    extendable: bool = False
    absent: str = ""  # what a "none" box enters
    default: str = ""  # the usual answer, which ditto enters. Enter does not: it is how a cell is passed over
    procedural: bool = False  # says how the survey was done, not what was seen, so it is never inferred
    carry: bool = False  # offered again in the next survey
    header: bool = False  # describes the place, so "duplicate header" copies it

    @property
    def full_label(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("number", "integer")

    @property
    def accepts(self) -> str:
        """What the field takes, in words."""
        if self.codes:
            how_many = {0: "any of", 1: "one of"}.get(self.most, f"up to {self.most} of")
            codes = f"{how_many} {' '.join(self.codes.meanings)}"
            return f"{codes}, or other words" if self.extendable else codes
        if not self.is_numeric:
            return _ACCEPTS[self.kind]
        kind = "a whole number" if self.kind == "integer" else "a number"
        span = f"{self.limits} {self.unit}".strip()
        return f"{kind}, {span}" if str(self.limits) else f"{kind} of {span}" if span else kind

    def parse(self, text: str, conventions: Conventions = NO_GUESSING) -> str | None:
        """The answer as it is stored, or None for an empty cell."""
        text = _storable(text)
        if not text:
            return None
        if self.codes:
            return self.codes.parse(text, most=self.most, extendable=self.extendable)
        if self.is_numeric:
            return self._number(text, conventions)
        if self.kind == "date":
            return parse_date(text, day_first=conventions.day_first, year_first=conventions.year_first)
        if self.kind == "time":
            return parse_time(text)
        if self.kind == "position":
            check_position(text)
        return text

    def original(self, text: str) -> str | None:
        """The alias that was written, when it says more than the code it is stored as."""
        return self.codes.original(text) if self.codes else None

    def takes_unit(self, written: str) -> bool:
        """Whether a number in this unit can be brought to the field's own."""
        unit, own = find_unit(written), find_unit(self.unit)
        return self._factor(written) is not None or bool(unit and own and unit.quantity == own.quantity)

    def without_unit(self, text: str) -> tuple[str, str]:
        """The figures of `1.3 m/km`, and its unit if it has one that this field takes."""
        parts = _NUMBER_AND_UNIT.fullmatch(text)
        return (parts[1], parts[2]) if parts and self.takes_unit(parts[2]) else (text, "")

    def _factor(self, written: str) -> float | None:
        """For the units that the form itself names."""
        factors = {unit.casefold(): factor for unit, factor in {self.unit: 1, **self.other_units}.items()}
        return factors.get(written.strip().casefold())

    def _in_own_unit(self, number: Decimal, written: str) -> Decimal:
        if (factor := self._factor(written or self.unit)) is not None:
            return number * Decimal(str(factor))
        unit, own = find_unit(written), find_unit(self.unit)
        assert unit and own, "callers ask takes_unit first"
        return unit.convert(number, own)

    def _number(self, text: str, conventions: Conventions) -> str:
        if text == "-" and self.absent:
            return self.absent
        figures, unit = self.without_unit(text)
        try:
            number = parse_number(figures, comma=conventions.comma, point=conventions.point)
        except AnswerError as error:
            raise type(error)(f"{error}; this takes {self.accepts}") from None
        number = self._in_own_unit(number, unit or conventions.unit)
        fractional = number != number.to_integral_value()
        if float(number) not in self.limits or (fractional and self.kind == "integer"):
            raise AnswerError(f"{quoted(text)} is not accepted; this takes {self.accepts}")
        return format_number(number)


def _storable(text: str) -> str:
    """Text that every export can carry unchanged."""
    if len(text) > LONGEST_TEXT:
        raise AnswerError(f"the text has {len(text):,} characters; a cell holds at most {LONGEST_TEXT:,}")
    text = text.replace("\r\n", "\n").replace("\r", "\n").strip()
    if control := _UNSTORABLE.search(text):
        raise AnswerError(f"{quoted(text)} holds the control character U+{ord(control[0]):04X}; remove it")
    return text

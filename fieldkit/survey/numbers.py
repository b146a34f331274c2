"""The one number parser, for keys, options and files."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Literal

from fieldkit.errors import AmbiguousError, AnswerError
from fieldkit.survey.wording import quoted

MarkMeaning = Literal["decimal", "thousands"] | None

NOT_A_NUMBER = ("na", "n/a", "#n/a", "nan", "null")  # how programs and people write a missing number

_SPACES = " '\u00a0\u202f\u2019"
_PLAIN = re.compile(r"[+-]?([0-9]++[.,]?[0-9]*+|[.,][0-9]+)([eE][+-]?[0-9]{1,2})?")
_GROUPED = re.compile(
    rf"[+-]?[1-9][0-9]{{0,2}}(?P<group>[.,{_SPACES}])[0-9]{{3}}((?P=group)[0-9]{{3}})*"
    r"((?!(?P=group))[.,][0-9]+)?"
)
_EITHER = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_LONGEST = 40


def parse_number(text: str, *, comma: MarkMeaning = None, point: MarkMeaning = "decimal") -> Decimal:
    """Read `1.5`, `1,5`, `1 500` or `1,500.5`, but never `nan` or `1_0`.

    `comma` and `point` say what that mark means where it alone cannot tell, as in `1,500`.
    """
    number = text.strip().replace("\u2212", "-")
    if _EITHER.fullmatch(number):
        mark = number[-4]
        role = comma if mark == "," else point
        if role is None:
            small, large = Decimal(number.replace(",", ".")), number.replace(mark, "")
            raise AmbiguousError(f"{quoted(text)} could be {format_number(small)} or {large}")
        return Decimal(number.replace(mark, "." if role == "decimal" else ""))
    if grouped := _GROUPED.fullmatch(number):
        number = number.replace(grouped["group"], "")
    if len(number) > _LONGEST or not _PLAIN.fullmatch(number):
        raise AnswerError(f"{quoted(text)} is not a number")
    return Decimal(number.replace(",", "."))


def is_number(text: str) -> bool:
    """Whether a text could be a number, under either decimal mark."""
    number = text.replace("\u2212", "-")
    return len(number) <= _LONGEST and bool(_PLAIN.fullmatch(number) or _GROUPED.fullmatch(number))


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks that these numbers prove to be in use."""
    marks: set[str] = set()
    for text in texts:
        if _EITHER.fullmatch(text):
            continue
        if grouped := _GROUPED.fullmatch(text):
            text = text.replace(grouped["group"], "")
            marks.update({",": ".", ".": ","}.get(grouped["group"], ""))
        if _PLAIN.fullmatch(text):
            marks.update(mark for mark in ".," if mark in text)
    return marks


def format_number(number: Decimal | float) -> str:
    """The stored spelling: a decimal point, no exponent, and no needless zeros."""
    text = format(Decimal(str(number)), "f")
    text = text.rstrip("0").rstrip(".") if "." in text else text
    return "0" if text == "-0" else text

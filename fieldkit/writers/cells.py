"""What goes in a spreadsheet's cell. Numbers are numbers, dates are dates, and text is never a formula."""

import csv
import datetime
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from fieldkit.overwrite import replacing
from fieldkit.survey.fields import Field
from fieldkit.survey.form import EXTRA
from fieldkit.survey.spreadsheet_text import defuse

Value = str | float | datetime.date | None

# Up to 15 figures, spelt as fieldkit would spell them, so that the number reads back as the same text.
_EXACT_NUMBER = re.compile(r"(?=-?[0-9.]{1,15}$)(0|-?(0(?=\.)|[1-9][0-9]*)(\.[0-9]*[1-9])?)")
_ISO_DATE = re.compile(r"(19|2[0-9])[0-9]{2}-[0-9]{2}-[0-9]{2}")


def typed(field: Field, answer: str | None) -> Value:
    """An answer as a spreadsheet should hold it."""
    if answer is None:
        return None
    if field.kind == "date":
        return datetime.date.fromisoformat(answer)
    return number_or_text(answer) if field.is_numeric or field.key.startswith(EXTRA) else answer


def number_or_text(text: str) -> Value:
    if _EXACT_NUMBER.fullmatch(text):
        return float(text) if "." in text else int(text)
    return text


def date_or_text(text: str) -> Value:
    with suppress(ValueError):
        if _ISO_DATE.fullmatch(text):
            return datetime.date.fromisoformat(text)
    return text or None


def write_csv(path: Path, rows: Iterable[Sequence[str | None]], kind: str) -> None:
    safe = lru_cache(maxsize=65536)(lambda cell: defuse(cell or ""))
    # Without the byte-order mark, Excel reads UTF-8 as the Windows code page.
    with replacing(path, kind) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(map(safe, row) for row in rows)

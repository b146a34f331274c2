"""The one writer of spreadsheet cells. Numbers are numbers, dates are dates, and text is never a formula."""

import csv
import datetime
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font, NamedStyle, PatternFill
from openpyxl.utils import get_column_letter

from fieldkit.errors import FileError
from fieldkit.output import replacing
from fieldkit.survey.fields import Field
from fieldkit.survey.form import EXTRA
from fieldkit.survey.spreadsheet_text import defuse

Value = str | float | datetime.date | None

_MOST_COLUMNS = 16_384
# Up to 15 figures, spelt as fieldkit would spell them, so that the number reads back as the same text.
_EXACT_NUMBER = re.compile(r"(?=-?[0-9.]{1,15}$)(0|-?(0(?=\.)|[1-9][0-9]*)(\.[0-9]*[1-9])?)")
# Excel reads _x0041_ as the letter A, unless its underscore is itself escaped.
_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")

_INK = "1F4E5F"


def _font(**settings: Any) -> Font:
    return Font(**{"name": "Calibri", "size": 11, **settings})


def _placed(horizontal: str, *, wrap: bool = False) -> Alignment:
    return Alignment(horizontal=horizontal, vertical="top", wrap_text=wrap)


_HEADING = {"font": _font(bold=True, color="FFFFFF"), "fill": PatternFill("solid", fgColor=_INK)}
STYLES: dict[str, dict[str, Any]] = {
    "heading": {**_HEADING, "alignment": _placed("left", wrap=True)},
    "figure heading": {**_HEADING, "alignment": _placed("center", wrap=True)},
    "section": {"font": _font(bold=True, size=14, color=_INK)},
    "bold": {"font": _font(bold=True), "alignment": _placed("left")},
    "remark": {"font": _font(italic=True, color="555555")},
    "words": {"alignment": _placed("left", wrap=True)},
    "day": {"alignment": _placed("left"), "number_format": "yyyy-mm-dd"},
    "figure": {"alignment": _placed("center")},
    "index": {"alignment": _placed("center"), "number_format": "0.00"},
    "inferred": {
        "font": _font(italic=True, color="5B2C83"),
        "fill": PatternFill("solid", fgColor="EADCF5"),
        "alignment": _placed("left"),
    },
    "withheld": {"font": _font(italic=True, color="9C5700"), "alignment": _placed("center")},
}


class Styled:
    def __init__(self, value: Value, style: str) -> None:
        self.value, self.style = value, style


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


def write_csv(path: Path, rows: Iterable[Sequence[str | None]]) -> None:
    safe = lru_cache(maxsize=65536)(lambda cell: defuse(cell or ""))
    # Without the byte-order mark, Excel reads UTF-8 as the Windows code page.
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(map(safe, row) for row in rows)


class SheetWriter:
    """A sheet that is written row by row, so that memory does not grow with it."""

    def __init__(self, book: Workbook, title: str, widths: Sequence[float], *, freeze: str | None = None) -> None:
        if len(widths) > _MOST_COLUMNS:
            raise FileError(f"That takes {len(widths):,} columns, and Excel has {_MOST_COLUMNS:,}. Use CSV instead.")
        self.sheet: Any = book.create_sheet(title[:31])
        self.sheet.freeze_panes = freeze
        self.sheet.page_setup.orientation = "landscape"
        self.columns, self.rows = len(widths), 0
        for column, width in enumerate(widths, 1):
            self.sheet.column_dimensions[get_column_letter(column)].width = width

    def fit_page_width(self) -> None:
        self.sheet.sheet_properties.pageSetUpPr.fitToPage = True
        self.sheet.page_setup.fitToHeight = 0

    def append(self, values: Iterable[Value | Styled], style: str | None = None, height: float | None = None) -> None:
        self.rows += 1
        if height:
            self.sheet.row_dimensions[self.rows].height = height
        self.sheet.append([self._cell(value, style) for value in values])

    def filter_from(self, heading_row: int) -> None:
        self.sheet.auto_filter.ref = f"A{heading_row}:{get_column_letter(self.columns)}{self.rows}"
        self.sheet.print_title_rows = f"{heading_row}:{heading_row}"

    def _cell(self, value: Value | Styled, style: str | None) -> Any:
        if isinstance(value, Styled):
            style, value = value.style, value.value
        if value is None and style != "heading":
            return None
        if isinstance(value, datetime.date):
            style = "day"
        if isinstance(value, str) and "_x" in value:
            value = _ESCAPE.sub("_x005F_", value)
        # openpyxl takes text that starts with = as a formula, and #N/A as an error.
        if style is None and not (isinstance(value, str) and value.startswith(("=", "#"))):
            return value
        cell = WriteOnlyCell(self.sheet, value)  # type: ignore[arg-type]
        if isinstance(value, str):
            cell.data_type = "s"
        if style:
            cell.style = f"fieldkit {style}"
        return cell


@contextmanager
def new_workbook(target: Path) -> Iterator[Workbook]:
    with replacing(target) as path:
        book = Workbook(write_only=True)
        book.properties.creator = "fieldkit"
        for name, settings in STYLES.items():
            book.add_named_style(NamedStyle(f"fieldkit {name}", **{"font": _font(), **settings}))
        try:
            yield book
            book.save(path)
        finally:
            for sheet in book.worksheets:
                with suppress(Exception):  # a sheet left half written would complain when it is collected
                    sheet.close()

"""Writing any table of results, as CSV or XLSX."""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from fieldkit.errors import FileError
from fieldkit.reports.cells import Value, date_or_text, number_or_text, write_csv
from fieldkit.reports.xlsx import Book, SheetWriter, new_workbook
from fieldkit.survey.numbers import format_number
from fieldkit.survey.wording import squash

_PADDED = re.compile(r"-?(0|[1-9][0-9]{0,8})\.[0-9]{0,5}0")  # 18.0, which other programs write for 18
_ID = re.compile(r"id|(site|station|sample|survey)(id|code|name|no|number)?")

Columns = Mapping[str, Sequence[str | float | None]]


def check_table_name(path: Path) -> None:
    """Call this before a long calculation, so that a wrong name is not found after it."""
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise FileError(f"Cannot tell what to write for {path}. End its name with .csv or .xlsx.")


def _text(value: str | float | None) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return format_number(float(f"{value:.12g}")) if math.isfinite(value) else ""


def _typed(text: str) -> Value:
    value = float(text) if _PADDED.fullmatch(text) else number_or_text(text)
    return date_or_text(value) if isinstance(value, str) else value


def add_table_sheet(book: Book, title: str, columns: Columns) -> None:
    """A sheet with a frozen, filtered heading row. A number or an ISO date is written as one, but ids stay text."""
    texts = [[_text(value) for value in cells] for cells in columns.values()]
    widths = [
        min(max(len(name) + 4, *map(len, cells[:200]), 9) + 1, 50) for name, cells in zip(columns, texts, strict=True)
    ]
    sheet = SheetWriter(book, title, widths, freeze="A2")
    sheet.append(columns, "heading")
    ids = [bool(_ID.fullmatch(squash(name))) for name in columns]
    for row in zip(*texts, strict=True):
        sheet.append(((text or None) if is_id else _typed(text) for is_id, text in zip(ids, row, strict=True)), "left")
    sheet.filter_from(1)


def write_table(path: Path, columns: Columns, title: str) -> None:
    """None and NaN are empty cells. The title names the sheet, and the kind of output."""
    check_table_name(path)
    if path.suffix.lower() == ".csv":
        write_csv(
            path,
            [list(columns), *zip(*([_text(value) for value in cells] for cells in columns.values()), strict=True)],
            title,
        )
    else:
        with new_workbook(path, title) as book:
            add_table_sheet(book, title, columns)

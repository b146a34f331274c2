"""XLSX, XLSB, XLS and ODS workbooks. Each cell is read as its user sees it, without the rounding of its format."""

import datetime
import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

from fieldkit.errors import FileError
from fieldkit.importers.cell_formats import PERCENT, CellRange, SheetDetails, details_reader
from fieldkit.importers.sheets import Sheet
from fieldkit.survey.numbers import format_number
from fieldkit.survey.wording import quoted


def workbook_sheets(path: Path, data: bytes) -> list[Sheet]:
    with _explained(path):
        details_of = details_reader(path, data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))

    @lru_cache(maxsize=2)  # a large sheet is held only while it is the one in hand
    def load(title: str) -> tuple[Any, SheetDetails]:
        with _explained(path):
            details = details_of(title)  # first, since it refuses a sheet that would fill the memory
            sheet = book.get_sheet_by_name(title, load_merged_cells=details.merged is None)
            if details.merged is None:
                details.merged = sheet.merged_cell_ranges
            return sheet, details

    def read(title: str) -> Iterator[list[str]]:
        return _rows(*load(title))

    sheets = [
        Sheet(
            path,
            each.name,
            f"sheet {quoted(each.name)}",
            partial(read, each.name),
            is_aside=each.visible != SheetVisibleEnum.Visible,
        )
        for each in book.sheets_metadata
        if each.typ == SheetTypeEnum.WorkSheet
    ]
    if not sheets:
        raise FileError(f"{path} has no sheet of cells.")
    return sheets


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (FileError, KeyboardInterrupt):
        raise
    except PasswordError:
        raise FileError(f"{path} has a password. Save a copy without one.") from None
    except BaseException as error:  # a damaged workbook can fail anywhere, and a Rust panic is no Exception
        raise FileError(f"{path} is not a sound workbook ({error}). Open it and save it again.") from None


def _rows(sheet: Any, details: SheetDetails) -> Iterator[list[str]]:
    if sheet.start is None:
        return
    margin = [""] * sheet.start[1]  # calamine gives the empty rows above a table, but not the columns to its left
    text_of = lru_cache(maxsize=None, typed=True)(_text)  # which makes a repeated code cost only a pointer
    starting: dict[int, list[CellRange]] = {}
    for merged in details.merged or ():
        starting.setdefault(merged[0][0], []).append(merged)
    filling: list[tuple[CellRange, str]] = []
    for number, values in enumerate(sheet.iter_rows(preserve_errors=True)):
        row = margin + [value.value if type(value) is CellError else text_of(value) for value in values]
        for column, shown_as in details.formats.get(number, {}).items():
            if len(margin) <= column < len(row) and type(value := values[column - len(margin)]) in (int, float):
                row[column] = _formatted(value, shown_as)
        if filling or number in starting:
            filling = [(merged, text) for merged, text in filling if merged[1][0] >= number]
            filling += _merged_texts(row, starting.get(number, []), len(margin))
            for ((_, left), (_, right)), text in filling:
                row[left : right + 1] = [text] * len(row[left : right + 1])
        yield row


def _merged_texts(row: list[str], ranges: list[CellRange], first_column: int) -> Iterator[tuple[CellRange, str]]:
    """A merged cell fills its range, unless it is a title or a note, alone across its row."""
    for merged in ranges:
        (_, left), (_, right) = merged
        is_title = left == first_column < right and not any(row[right + 1 :])
        if left < len(row) and row[left] and not is_title:
            yield merged, row[left]


def _text(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and math.isfinite(value):
        return format_number(float(f"{value:.15g}"))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value)


def _formatted(value: float, shown_as: str) -> str:
    if shown_as == PERCENT:
        return _text(value * 100.0) + "%"
    return _text(float(value)).zfill(len(shown_as) if value % 1 == 0 else 0)

"""Result tables as files. A new format is one function here, and its line in TABLE_FORMATS."""

import re
from collections.abc import Callable
from pathlib import Path

from fieldkit.writers.cells import write_csv
from fieldkit.writers.endings import check_ending
from fieldkit.writers.results import Basis, Column, ResultTable, as_text
from fieldkit.writers.workbook import Book, Row, SheetWriter, Styled, new_workbook

_FORMAT = re.compile(r"(\+?)z?(,?)\.(\d)([f%])")
_MEASURED_ROWS = 200


def write_table(path: Path, table: ResultTable) -> None:
    check_ending(path, TABLE_FORMATS)
    TABLE_FORMATS[path.suffix.lower()](path, table)


def _write_csv(path: Path, table: ResultTable) -> None:
    columns = table.for_programs()
    rows = zip(*(map(as_text, column.cells) for column in columns), strict=True)
    write_csv(path, [[column.name for column in columns], *rows], table.title)


def _write_workbook(path: Path, table: ResultTable) -> None:
    with new_workbook(path, table.title) as book:
        add_table_sheet(book, table)


TABLE_FORMATS: dict[str, Callable[[Path, ResultTable], None]] = {".csv": _write_csv, ".xlsx": _write_workbook}


def add_table_sheet(book: Book, table: ResultTable) -> SheetWriter:
    """A sheet of data, with the same headings as in CSV, frozen and filtered."""
    columns = table.for_programs()
    sheet = SheetWriter(book, table.title, [_width(column, column.name) for column in columns], freeze="A2")
    sheet.append([Styled(column.name, _heading_style(column)) for column in columns])
    for row in zip(*map(_styled, columns), strict=True):
        sheet.append(row)
    sheet.filter_from(1)
    return sheet


def append_table(sheet: SheetWriter, table: ResultTable) -> None:
    """A table for people to read, under whatever the sheet holds already."""
    sheet.append_wrapped([Styled(column.label.replace("\n", " "), _heading_style(column)) for column in table.columns])
    for row in zip(*map(_styled, table.columns), strict=True):
        sheet.append_wrapped(row)


def _width(column: Column, heading: str) -> float:
    texts = column.at(range(min(len(column.cells), _MEASURED_ROWS))).for_people()
    return min(max(len(heading) + 4, *map(len, texts), 9) + 1, 50)


def _heading_style(column: Column) -> str:
    return "number heading" if column.kind == "number" else "heading"


def _styled(column: Column) -> Row:
    style = _number_style(column.shown_as) if column.kind == "number" else "left"
    return [
        Styled(value, style if basis is Basis.OBSERVED or value is None else f"{style}+{basis}")
        for value, basis in zip(column.typed(), column.bases, strict=True)
    ]


def _number_style(shown_as: str) -> str:
    """Excel's spelling of one of Python's formats. The cell still holds the whole number."""
    if not (parts := _FORMAT.fullmatch(shown_as)):
        return "number"
    _, thousands, places, kind = parts.groups()
    whole = "#,##0" if thousands else "0"
    decimals = f".{'0' * int(places)}" if int(places) else ""
    return f"number+as {whole}{decimals}{'%' if kind == '%' else ''}"

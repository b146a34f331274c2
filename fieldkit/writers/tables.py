"""Result tables as files. A new format is one function here, and its line in TABLE_FORMATS."""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from pathlib import Path

from fieldkit.writers.cells import Value, write_csv
from fieldkit.writers.endings import check_ending
from fieldkit.writers.results import Basis, Column, ResultTable, as_text
from fieldkit.writers.workbook import Book, Row, SheetWriter, Styled, new_workbook

_FIXED = re.compile(r"\+?z?(,?)\.(\d)([f%])")
_MEASURED_ROWS = 200
_MOST_PLACES = 10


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
    for row in _rows(columns, [column.name for column in columns]):
        sheet.append(row)
    sheet.filter_from(1)
    return sheet


def append_table(sheet: SheetWriter, table: ResultTable) -> None:
    """A table for people to read, under whatever the sheet holds already."""
    for row in _rows(table.columns, [column.label.replace("\n", " ") for column in table.columns]):
        sheet.append_wrapped(row)


def _width(column: Column, heading: str) -> float:
    texts = column.at(range(min(len(column.cells), _MEASURED_ROWS))).for_people()
    return min(max(len(heading) + 4, *map(len, texts), 9) + 2, 50)


def _rows(columns: Sequence[Column], headings: Sequence[str]) -> Iterator[Sequence[Value | Styled]]:
    """The headings, and then the cells. Text that follows a number is set in, so that the two do not touch."""
    styled: list[Row] = []
    for place, (column, heading) in enumerate(zip(columns, headings, strict=True)):
        if column.kind == "number":
            styled.append([Styled(heading, "number heading"), *_styled(column, "number")])
        else:
            margin = "+set in" if place and columns[place - 1].kind == "number" else ""
            styled.append([Styled(heading, f"heading{margin}"), *_styled(column, f"left{margin}")])
    return zip(*styled, strict=True)


def _styled(column: Column, style: str) -> Iterator[Styled]:
    if fixed := _FIXED.fullmatch(column.shown_as):
        thousands, places, kind = fixed.groups()
        style += _number_format(int(places), thousands=bool(thousands), percent=kind == "%")
    is_significant = column.shown_as.endswith("g")
    for value, basis in zip(column.typed(), column.bases, strict=True):
        own = style
        if is_significant and isinstance(value, float):  # Excel has no format for significant figures
            shown = Decimal(format(value, column.shown_as))
            own += _number_format(min(len(f"{shown:f}".partition(".")[2]), _MOST_PLACES))
        yield Styled(value, own if basis is Basis.OBSERVED or value is None else f"{own}+{basis}")


def _number_format(places: int, *, thousands: bool = False, percent: bool = False) -> str:
    """How Excel is to show a number. The cell still holds all of it."""
    whole = "#,##0" if thousands else "0"
    decimals = f".{'0' * places}" if places else ""
    return f"+as {whole}{decimals}{'%' if percent else ''}"

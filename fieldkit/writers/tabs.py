"""Long tables on the tabs of a workbook: one to a tab, or one under another where tabs are short."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from fieldkit.writers.workbook import Book, Row, SheetWriter

_PAGE_WIDTH = 190  # in figures. More on one landscape page would be too small to read
_SAMPLE_ROWS, _SAMPLE_WIDTH = 15, 240
_ONLY_A_SAMPLE = "This sheet is for looking things up, so only its start is printed. Clear its print area for all."
_MORE_BELOW = "Further down this sheet is a table for looking things up, which is not printed."


@dataclass(frozen=True)
class Table:
    title: str
    holds: str  # a sentence for the contents
    headings: Row
    widths: Sequence[float]
    rows: Iterable[Row]  # read once, when the table is written
    frozen_columns: int = 1
    is_wrapped: bool = True  # its rows grow to fit their text
    printed_columns: int = 0  # none, for a table that is for looking things up
    repeated_columns: tuple[int, int] = (0, 0)  # the first and last of those that each printed page repeats


class Placed(NamedTuple):
    table: Table
    sheet: SheetWriter
    row: int


def write_alone(book: Book, table: Table) -> SheetWriter:
    """A tab with its headings frozen and filtered."""
    sheet = SheetWriter(book, table.title, table.widths)
    sheet.sheet.freeze_panes(1, table.frozen_columns)
    _write_rows(sheet, table)
    sheet.filter_from(1)
    return sheet


def write_tab(book: Book, title: str, tables: Sequence[Table]) -> list[Placed]:
    """One table on a tab of its own name, or several under `title`. Those to be printed go first."""
    tables = sorted(tables, key=lambda table: not table.printed_columns)
    if len(tables) == 1:
        placed = [Placed(tables[0], write_alone(book, tables[0]), 0)]
    else:
        sheet = SheetWriter(book, title, list(map(max, zip_longest(*(each.widths for each in tables), fillvalue=0))))
        placed = []
        for table in tables:
            placed.append(Placed(table, sheet, sheet.rows))
            sheet.append([table.title], "section", height=24)
            _write_rows(sheet, table)
            if table is tables[0]:  # a sheet can have only one filter
                sheet.sheet.autofilter(1, 0, sheet.rows - 1, len(table.widths) - 1)
            sheet.append([])
    _set_printing(placed)
    return placed


def _write_rows(sheet: SheetWriter, table: Table) -> None:
    sheet.append_wrapped(table.headings, "heading", margin=3)  # room for the filter's button
    append = sheet.append_wrapped if table.is_wrapped else sheet.append
    for row in table.rows:
        append(row)


def _set_printing(placed: Sequence[Placed]) -> None:
    first, sheet, _ = placed[0]
    if not first.printed_columns:
        print_only_the_start(sheet)
        return
    sheet.printed_columns = max(each.table.printed_columns for each in placed)
    sheet.printed_rows = next((each.row for each in placed if not each.table.printed_columns), None)
    if len(placed) > 1 and not placed[1].table.printed_columns:
        sheet.sheet.repeat_rows(1)
    if sheet.printed_rows:
        sheet.sheet.set_header(f"&L&8 {_MORE_BELOW}", {"margin": 0.25})
    pages_across = math.ceil(sum(sheet.widths[: sheet.printed_columns]) / _PAGE_WIDTH)
    sheet.sheet.fit_to_pages(pages_across, 0)
    if pages_across > 1:
        sheet.sheet.print_across()
        sheet.sheet.repeat_columns(*first.repeated_columns)


def print_only_the_start(sheet: SheetWriter) -> None:
    """One page, which says that there is more. Printing a whole workbook would otherwise take hundreds."""
    fitting = sum(sum(sheet.widths[: column + 1]) <= _SAMPLE_WIDTH for column in range(min(len(sheet.widths), 50)))
    sheet.printed_columns, sheet.printed_rows = max(fitting, 1), _SAMPLE_ROWS
    sheet.sheet.fit_to_pages(1, 1)
    if sheet.rows > _SAMPLE_ROWS or fitting < len(sheet.widths):
        sheet.sheet.set_header(f"&L&8 {_ONLY_A_SAMPLE}", {"margin": 0.25})

"""A faster XlsxWriter sheet for surveys, whose millions of cells are a few hundred values over and over.

XlsxWriter makes each distinct cell's XML once, and rows are joined from those. A test holds that no byte differs.
"""

import io
from collections.abc import Callable, Iterable
from typing import Any

from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import Worksheet

_ROW_NUMBER = "\0"  # no cell's XML holds this, since XlsxWriter spells out control characters


class CellMaker(Worksheet):  # type: ignore[misc]
    """A sheet of no workbook. It takes no account of a row's or a column's format."""

    def __init__(self) -> None:
        super().__init__()
        self.constant_memory = True  # so that a cell holds its own text

    def xml_of(self, write: Callable[[Any, int, int], None]) -> str:
        """What follows the address of the cell that `write` writes, given a sheet, a row and a column."""
        self.fh = io.StringIO()
        write(self, 0, 0)
        if cell := self.table[0].pop(0, None):
            self._write_cell(0, 0, cell)
        return self.fh.getvalue().removeprefix('<c r="A1"')


class QuickSheet(Worksheet):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self._addresses: list[str] = []

    def write_made_row(self, row: int, cells: Iterable[str], columns: int) -> None:
        """A whole row, from `CellMaker.xml_of`. Nothing else may be written in it."""
        for column in range(len(self._addresses), columns):
            self._addresses.append(f'<c r="{xl_col_to_name(column)}{_ROW_NUMBER}"')
        if self.constant_memory and row > self.previous_row:
            written = self.previous_row
            self._write_single_row(row)
            self.row_info.pop(written, None)  # XlsxWriter would keep every row's settings to the end
        if xml := "".join([address + cell for address, cell in zip(self._addresses, cells, strict=False) if cell]):
            self._check_dimensions(row, 0)
            self._check_dimensions(row, columns - 1)
            self.table[row] = {columns - 1: "", 0: xml.replace(_ROW_NUMBER, str(row + 1))}

    def _write_cell(self, row: int, col: int, cell: Any) -> None:
        if isinstance(cell, str):
            self.fh.write(cell)
        else:
            super()._write_cell(row, col, cell)

"""A faster XlsxWriter sheet for surveys, whose millions of cells are a few hundred values over and over."""

import io
from typing import Any

from xlsxwriter.utility import xl_rowcol_to_cell_fast
from xlsxwriter.worksheet import Worksheet

_MOST_REMEMBERED = 20_000


class QuickSheet(Worksheet):  # type: ignore[misc]
    """Has XlsxWriter make each distinct cell's XML once, and repeats that. A test holds that the bytes are the same.

    It takes no account of a column's format, which fieldkit never sets.
    """

    fh: Any

    def __init__(self) -> None:
        super().__init__()
        self._remembered: dict[object, str] = {}

    def _write_cell(self, row: int, col: int, cell: Any) -> None:
        if not cell.format and row in self.row_info and self.row_info[row].row_format:
            super()._write_cell(row, col, cell)  # it takes its row's format
            return
        start, key = f'<c r="{xl_rowcol_to_cell_fast(row, col)}"', (type(cell), cell)
        rest = self._remembered.get(key)
        if rest is None:
            file, self.fh = self.fh, io.StringIO()
            super()._write_cell(row, col, cell)
            rest, self.fh = self.fh.getvalue().removeprefix(start), file
            if len(self._remembered) == _MOST_REMEMBERED:
                self._remembered.clear()
            self._remembered[key] = rest
        self.fh.write(start + rest)

"""A table's cells as numbers."""

from collections.abc import Iterable, Sequence

import numpy as np

from fieldkit.elm.arithmetic.network import Floats
from fieldkit.errors import FileError
from fieldkit.importers.datatable import DataTable
from fieldkit.survey.numbers import NOT_A_NUMBER
from fieldkit.survey.wording import quoted

_LARGEST = 1e30  # far past any measurement, and small enough to be cubed


def without_percent_signs(table: DataTable, columns: Iterable[str]) -> DataTable:
    """45% is read as 45, where the whole column is written so. Beside a bare 0.45 it stays an error."""
    bare = {}
    for name in columns:
        cells = table.columns[name]
        if all(cell.endswith("%") or cell.lower() in ("", *NOT_A_NUMBER) for cell in cells):
            bare[name] = [cell.removesuffix("%").rstrip() for cell in cells]
    return table.with_columns(bare)


def numbers(table: DataTable, columns: Sequence[str]) -> Floats:
    """Rows by columns, with NaN for a gap."""
    table = without_percent_signs(table, columns)
    values = np.column_stack([table.numbers(name) for name in columns])
    if len(too_large := np.argwhere(np.abs(values) > _LARGEST)):
        row, column = too_large[0]
        raise FileError(f"{table.source}, column {quoted(columns[column])}, {table.places[row]}: it is far too large.")
    return values

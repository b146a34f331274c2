"""A table's cells as numbers, and the marks that say which of them were inferred."""

from collections.abc import Iterable, Sequence

import numpy as np

from fieldkit.elm.arithmetic.network import Floats
from fieldkit.errors import FileError
from fieldkit.importers.datatable import DataTable
from fieldkit.survey.form import INFERRED
from fieldkit.survey.numbers import NOT_A_NUMBER
from fieldkit.survey.wording import quoted
from fieldkit.writers.results import Basis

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


def inferred_rows(table: DataTable, name: str) -> set[int]:
    """Where a column is marked as inferred: by `inferred.NAME` in an export, or by `NAME_basis` in results."""
    confidences, bases = table.columns.get(INFERRED + name, ()), table.columns.get(f"{name}_basis", ())
    exported = {row for row, confidence in enumerate(confidences) if confidence}
    return exported | {row for row, basis in enumerate(bases) if basis == Basis.INFERRED}


def without_inferred(table: DataTable) -> DataTable:
    """The table with its inferred cells emptied, so that no model learns from a guess."""
    observed = {}
    for name, cells in table.columns.items():
        if rows := inferred_rows(table, name):
            observed[name] = ["" if row in rows else cell for row, cell in enumerate(cells)]
    return table.with_columns(observed)

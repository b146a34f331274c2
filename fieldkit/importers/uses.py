"""What each column of a file was taken for, and in which unit."""

from collections.abc import Sequence
from dataclasses import dataclass

from fieldkit.importers.headings import Assignment
from fieldkit.importers.table import FileColumn, FileTable
from fieldkit.survey.form import ROW, Form


@dataclass(frozen=True)
class ColumnUse:
    heading: str
    keys: list[str]  # none if it was not used
    unit: str = ""  # that it was read in
    stored_unit: str = ""
    is_empty: bool = False


def column_uses(table: FileTable, assignments: Sequence[Assignment], form: Form) -> list[ColumnUse]:
    keys_by_place: dict[tuple[object, ...], dict[str, str]] = {}  # with each key's unit
    for assignment in assignments:
        made = [(key, part) for key, parts in assignment.parts.items() for part in parts]
        for key, column in (*assignment.columns.items(), *made):
            keys_by_place.setdefault(_where(column), {})[key] = assignment.units.get(key, "")
    uses = []
    for column in table.columns:
        keys = keys_by_place.get(_where(column), {})
        cell = form.find(next(iter(keys), ""))
        own_unit = cell.unit if cell else ""
        names = [
            key if "1" in column.heading or not form.row_key(key) else key.replace(".1.", f".{ROW}.") for key in keys
        ]
        unit = next(iter(keys.values()), "") or own_unit
        uses.append(ColumnUse(table.prefix + column.heading, names, unit, own_unit, not any(column.cells)))
    return uses


def _where(column: FileColumn) -> tuple[object, ...]:
    """What stays the same when a column's cells are tidied, or it is given another heading."""
    return (column.place, column.heading) if column.rows or not column.place else (column.place,)

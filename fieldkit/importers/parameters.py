"""A table with a parameter in each row, as laboratories and agencies' databases give, spread into a column for each."""

from collections.abc import Iterable
from dataclasses import replace

from fieldkit.errors import FileError
from fieldkit.importers.roles import Role, has_role, heading_for
from fieldkit.importers.sheets import check_size
from fieldkit.importers.table import FileColumn, FileTable
from fieldkit.survey.numbers import is_number
from fieldkit.survey.wording import counted, quoted, some_of

_TELL_VISITS_APART = (Role.SITE, Role.SAMPLE, Role.DATE, Role.PERIOD, Role.REPLICATE)


def has_a_parameter_in_each_row(headings: Iterable[str]) -> bool:
    headings = [heading for heading in headings if 0 < len(heading) < 100]
    return (
        all(any(has_role(heading, role) for heading in headings) for role in (Role.PARAMETER, Role.VALUE))
        and any(has_role(heading, Role.SITE, Role.SAMPLE, Role.ID) for heading in headings)
        and not any(has_role(heading, Role.TAXON) for heading in headings)
    )


def spread_parameters(table: FileTable) -> FileTable:
    """Any other table is left as it is."""
    by_heading = {column.heading: column for column in table.columns}
    if not table.places or not has_a_parameter_in_each_row(by_heading):
        return table
    parameter, value = (by_heading[heading_for(role, by_heading) or ""] for role in (Role.PARAMETER, Role.VALUE))
    unit, qualifier = (by_heading.get(heading_for(role, by_heading) or "") for role in (Role.UNIT, Role.QUALIFIER))
    others = [column for column in table.columns if column not in (parameter, value, unit)]
    visits = _rows_by_visit(others, len(table))
    check_size(table.sheet.path, 0, len(visits) * len(set(parameter.cells)))
    kept = [column for column in others if all(len({column.cells[n] for n in rows}) == 1 for rows in visits)]
    columns = [
        replace(column, cells=[column.cells[rows[0]] for rows in visits]) for column in kept if column is not qualifier
    ]
    columns += _parameter_columns(table, visits, parameter, _qualified(value, qualifier), unit)
    note = f"Took {quoted(parameter.heading)} as naming a parameter in each row, of {counted(len(visits), 'visit')}."
    if unused := [quoted(column.heading) for column in others if column not in kept]:
        note += f" Not used, since they vary within a visit: {some_of(unused, 20)}."
    return replace(
        table, columns=columns, places=[table.places[rows[0]] for rows in visits], notes=[*table.notes, note]
    )


def _rows_by_visit(columns: list[FileColumn], rows: int) -> list[list[int]]:
    """An id that is different in every row numbers the results, and not the visits."""
    naming = [
        column.cells
        for column in columns
        if has_role(column.heading, *_TELL_VISITS_APART)
        or (has_role(column.heading, Role.ID, Role.KEY) and len(set(column.cells)) < rows)
    ]
    visits: dict[tuple[str, ...], list[int]] = {}
    for row in range(rows):
        visits.setdefault(tuple(cells[row] for cells in naming), []).append(row)
    return list(visits.values())


def _qualified(value: FileColumn, qualifier: FileColumn | None) -> FileColumn:
    """A result under the limit of detection is often 0.1, with the `<` in a column of its own."""
    if qualifier is None:
        return value
    pairs = zip(qualifier.cells, value.cells, strict=True)
    return replace(value, cells=[sign + cell if sign in ("<", ">") else cell for sign, cell in pairs])


def _parameter_columns(
    table: FileTable, visits: list[list[int]], parameter: FileColumn, value: FileColumn, unit: FileColumn | None
) -> list[FileColumn]:
    found: dict[str, dict[int, int]] = {}  # by parameter and visit, the row
    for visit, rows in enumerate(visits):
        for row in rows:
            earlier = found.setdefault(parameter.cells[row].casefold(), {}).setdefault(visit, row)
            if value.cells[earlier] != value.cells[row]:
                raise FileError(
                    f"{table.sheet.path}: {table.record_at(earlier)} and {table.record_at(row)} give one visit two"
                    f" values of {quoted(parameter.cells[row])}. Remove one, or give each visit its own sample id."
                )
    columns = []
    for row_of in found.values():
        units = {unit.cells[row] for row in row_of.values()} if unit else {""}
        cells, places = [""] * len(visits), [table.places[rows[0]] for rows in visits]
        for visit, row in row_of.items():
            has_own_unit = unit and len(units) > 1 and is_number(value.cells[row])
            cells[visit] = (
                f"{value.cells[row]} {unit.cells[row]}".strip() if unit and has_own_unit else value.cells[row]
            )
            places[visit] = table.places[row]
        heading = parameter.cells[next(iter(row_of.values()))] or "unnamed parameter"
        columns.append(FileColumn(heading, cells, value.place, units.pop() if len(units) == 1 else "", rows=places))
    return columns

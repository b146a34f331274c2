"""A table with a parameter in each row, as laboratories and agencies' databases give, spread into a column for each."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from fieldkit.errors import FileError
from fieldkit.importers.roles import Role, has_role, heading_for
from fieldkit.importers.sheets import check_size
from fieldkit.importers.table import FileColumn, FileTable
from fieldkit.survey.numbers import is_number
from fieldkit.survey.units import find_unit
from fieldkit.survey.wording import counted, quoted, some_of, squash

_ABOUT_ANOTHER = re.compile(r"(?i)(.{2,80}?)[ _.]*(units?|uom|flag|qualifier|sign)")
_SIGNS = {"<": "<", "<=": "<=", ">": ">", ">=": ">=", "U": "<", "ND": "<"}  # U and ND: not detected
_TELL_VISITS_APART = (Role.SITE, Role.SAMPLE, Role.DATE, Role.PERIOD, Role.REPLICATE)


def has_a_parameter_in_each_row(headings: Iterable[str]) -> bool:
    headings = [heading for heading in headings if 0 < len(heading) < 100]
    return (
        all(any(has_role(heading, role) for heading in headings) for role in (Role.PARAMETER, Role.VALUE))
        and any(has_role(heading, Role.SITE, Role.SAMPLE, Role.ID) for heading in headings)
        and not any(has_role(heading, Role.TAXON) for heading in headings)
    )


def spread_parameters(table: FileTable) -> FileTable:
    by_heading = {column.heading: column for column in table.columns}
    if not table.places:
        return table
    parameter, value = (by_heading[heading_for(role, by_heading) or ""] for role in (Role.PARAMETER, Role.VALUE))
    unit = by_heading.get(heading_for(Role.UNIT, by_heading) or "")
    qualifier = next(filter(_holds_signs, table.columns), None)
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


def _holds_signs(column: FileColumn) -> bool:
    if has_role(column.heading, Role.QUALIFIER):
        return not _SIGNS.keys().isdisjoint(column.cells)
    return column.cells[0] in ("", "=", "<", ">") and set(column.cells) - {"", "="} in ({"<"}, {">"}, {"<", ">"})


def with_own_units_and_signs(table: FileTable) -> FileTable:
    """Columns such as `width unit` and `turbidity flag`, taken into the column that they are about."""
    columns, notes = {column: column for column in table.columns}, list(table.notes)
    for column in table.columns:
        about = _ABOUT_ANOTHER.fullmatch(column.heading)
        stem = squash(about[1]) if about else ""
        others = [each for each in columns if stem and each is not column and squash(each.heading).startswith(stem)]
        others = [
            each
            for each in others
            if not _ABOUT_ANOTHER.fullmatch(each.heading) and any(map(is_number, each.cells[:50]))
        ]
        if not about or len(others) != 1:
            continue
        if about[2].lower().startswith("u") and any(map(find_unit, set(column.cells))):
            columns[others[0]] = _in_units(columns[others[0]], column.cells)
        elif _holds_signs(column):
            columns[others[0]] = _qualified(columns[others[0]], column)
        else:
            continue
        del columns[column]
        notes.append(f"Took {quoted(column.heading)} as part of {quoted(others[0].heading)}.")
    return replace(table, columns=list(columns.values()), notes=notes)


def _in_units(column: FileColumn, units: list[str]) -> FileColumn:
    """One unit is the column's. Several are each written after their numbers."""
    pairs = list(zip(column.cells, units, strict=True))
    if len(distinct := {unit for cell, unit in pairs if cell}) == 1:
        return replace(column, unit=distinct.pop())
    return replace(column, cells=[f"{cell} {unit}".strip() if is_number(cell) else cell for cell, unit in pairs])


def _qualified(value: FileColumn, qualifier: FileColumn | None) -> FileColumn:
    """A result under the limit of detection is often 0.1, with the `<` in a column of its own."""
    if qualifier is None:
        return value
    pairs = zip(qualifier.cells, value.cells, strict=True)
    return replace(value, cells=[_SIGNS.get(sign, "") + cell if is_number(cell) else cell for sign, cell in pairs])


def _parameter_columns(
    table: FileTable, visits: list[list[int]], parameter: FileColumn, value: FileColumn, unit: FileColumn | None
) -> list[FileColumn]:
    found: dict[tuple[str, str], dict[int, int]] = {}  # by parameter, quantity and visit, the row
    for visit, rows in enumerate(visits):
        for row in rows:
            known = find_unit(unit.cells[row]) if unit else None
            name = parameter.cells[row].casefold(), known.quantity if known else ""
            earlier = found.setdefault(name, {}).setdefault(visit, row)
            if value.cells[earlier] != value.cells[row]:
                raise FileError(
                    f"{table.sheet.path}: {table.record_at(earlier)} and {table.record_at(row)} give one visit two"
                    f" values of {quoted(parameter.cells[row])}. Remove one, or give each visit its own sample id."
                )
    columns = []
    for row_of in found.values():
        rows_of_visits = [row_of.get(visit) for visit in range(len(visits))]
        cells = ["" if row is None else value.cells[row] for row in rows_of_visits]
        places = [table.places[row_of.get(visit, rows[0])] for visit, rows in enumerate(visits)]
        heading = parameter.cells[next(iter(row_of.values()))] or "unnamed parameter"
        column = FileColumn(heading, cells, value.place, rows=places)
        columns.append(_in_units(column, [unit.cells[row or 0] for row in rows_of_visits]) if unit else column)
    twice = Counter(column.heading.casefold() for column in columns)  # as oxygen is, in mg/L and in %
    return [
        replace(each, heading=f"{each.heading} ({each.unit})", unit="")
        if each.unit and twice[each.heading.casefold()] > 1
        else each
        for each in columns
    ]

"""Which visit each row of a second sheet or file belongs to."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from fieldkit.errors import FileError
from fieldkit.importers.answers import Cells
from fieldkit.importers.headings import said_of
from fieldkit.importers.options import ImportOptions
from fieldkit.importers.roles import Role, has_role
from fieldkit.importers.sheets import Sheet
from fieldkit.importers.spellings import ID, field_named, row_fields_of, without_groups
from fieldkit.importers.table import FileColumn, FileTable
from fieldkit.survey.form import Form
from fieldkit.survey.numbers import is_number
from fieldkit.survey.wording import folded, quoted, squash


class Link(NamedTuple):
    """A column that names each visit, and the one that repeats those names beside its rows."""

    visits: FileColumn
    rows: FileColumn


def linking_columns(visits: FileTable, rows: FileTable, options: ImportOptions) -> Link | None:
    rows = replace(rows, columns=[column for column in rows.columns if said_of(column, options.columns.items()) != ""])
    naming = [
        column
        for column in visits.columns
        if _has_role(column, Role.KEY, Role.ID) and len(set(column.cells)) == len(column.cells)
    ]
    has_site = any(_has_role(column, Role.SITE) for column in rows.columns)
    repeating = [column for column in rows.columns if _has_role(column, Role.PARENT_KEY)] or [
        column
        for column in rows.columns
        if _has_role(column, Role.KEY, Role.ID) and not (has_site and all(map(is_number, column.cells)))
    ]  # where there is a site, a bare number may be the fish's own, or count that site's visits
    pairs = [
        Link(one, other) for one in naming for other in repeating if not set(_names(one)).isdisjoint(_names(other))
    ]

    def fit(pair: Link) -> tuple[bool, bool, bool, int]:
        visit, row = pair
        is_same_name = squash(row.heading).removeprefix("parent") == squash(visit.heading)
        is_named = not all(map(is_number, visit.cells))
        return is_named, squash(row.heading) != ID, is_same_name, len(set(_names(visit)) & set(_names(row)))

    return max(pairs, key=fit, default=None)


def _has_role(column: FileColumn, *roles: Role) -> bool:
    return any(has_role(name, *roles, whole=True) for name in (column.heading, *without_groups(column.heading)[-1:]))


def _names(column: FileColumn) -> list[str]:
    """Survey123 writes one id with braces and without, and in either case."""
    return [cell.strip("{}").casefold() for cell in column.cells]


def visits_by_key(link: Link) -> list[int | None]:
    """The visit of each row, or None."""
    numbers = {name: number for number, name in enumerate(_names(link.visits))}
    return list(map(numbers.get, _carried_down(_names(link.rows))))


def shared_names(visits: FileTable, rows: FileTable) -> list[Link]:
    """Columns of both tables that tell one site's visits apart, such as a visit's number."""
    theirs = {squash(column.heading): column for column in visits.columns}
    naming = (column for column in rows.columns if _has_role(column, Role.PERIOD, Role.SAMPLE, Role.REPLICATE))
    return [Link(theirs[squash(column.heading)], column) for column in naming if squash(column.heading) in theirs]


def visits_by_site(visits: dict[str, Cells], rows: dict[str, Cells], where: FileTable) -> list[int | None]:
    """The same, for rows that give their site or date, and perhaps more that tells visits apart."""
    keys = list(rows)
    if not {"site", "date"} & set(keys) or not all(key in visits for key in keys):
        raise FileError(
            f"{where.sheet.path}: nothing ties the rows of {quoted(where.sheet.title)} to their visits. Give both"
            " tables a column 'visit', or the site and the date; or leave it out, by naming the others with --sheet."
        )
    numbers: dict[tuple[str, ...], list[int]] = {}
    for number, name in enumerate(zip(*(map(folded, visits[key]) for key in keys), strict=True)):
        numbers.setdefault(name, []).append(number)
    names = list(zip(*(_carried_down(list(map(folded, rows[key]))) for key in keys), strict=True))
    for row, name in enumerate(names):
        if len(numbers.get(name, ())) > 1:
            raise FileError(
                f"{where.sheet.path}: {where.record_at(row)} fits {len(numbers[name])} visits. Give both tables a"
                " column 'visit' that tells them apart."
            )
    return [numbers[name][0] if name in numbers else None for name in names]


def _carried_down(cells: list[str]) -> list[str]:
    carried, last = [], ""
    for cell in cells:
        carried.append(last := cell or last)
    return carried


def with_their_passes(
    tables: Sequence[FileTable], between: Sequence[FileTable], form: Form
) -> tuple[list[FileTable], list[Sheet]]:
    """A phone's form may repeat fish within passes. Each such fish takes its pass's columns; those sheets are named."""

    def has_passes(table: FileTable) -> bool:
        names = (name for column in table.columns for name in (column.heading, *without_groups(column.heading)))
        fields = (field_named(name, row_fields_of(form, form.catch)) for name in names if form.catch)
        return any(named.field.key.endswith(".pass") for named in fields if named)

    joined, used = [], []
    for table in tables:
        for passes in () if has_passes(table) else filter(has_passes, between):
            link = linking_columns(passes, table, ImportOptions())
            parents = [column.cells for column in table.columns if squash(column.heading) == "parenttablename"]
            if link and all(set(cells) == {passes.sheet.title} for cells in parents):
                table = _with_columns_of(passes, table, visits_by_key(link))
                used.append(passes.sheet)
                break
        joined.append(table)
    return joined, used


def _with_columns_of(passes: FileTable, fish: FileTable, pass_of: list[int | None]) -> FileTable:
    """A pass with no fish gets a row too."""
    empty = sorted(set(range(len(passes))) - set(pass_of))
    own = [column for column in fish.columns if not _has_role(column, Role.PARENT_KEY)]
    columns = [replace(column, cells=[*column.cells, *[""] * len(empty)]) for column in own]
    for column in passes.columns:
        if squash(column.heading) not in {squash(each.heading) for each in own}:
            cells = ["" if row is None else column.cells[row] for row in (*pass_of, *empty)]
            columns.append(FileColumn(column.heading, cells, 0, column.unit))
    return replace(fish, columns=columns, places=[*fish.places, *(passes.places[row] for row in empty)])

"""Tables with one of a survey's repeating rows in each of their own: a fish, a plant or a photo.

The visits that they belong to may be in the same table, on another sheet or in another file.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from fieldkit.errors import FileError
from fieldkit.importers.answers import Cells
from fieldkit.importers.roles import Role, has_role
from fieldkit.importers.spellings import ID, field_named, is_from_a_phone, key_for, row_fields_of, without_groups
from fieldkit.importers.table import FileColumn, FileTable
from fieldkit.survey.form import EXTRA, ROW, Form, Section
from fieldkit.survey.numbers import is_number
from fieldkit.survey.wording import folded, quoted, squash

Row = dict[str, str]  # by the keys of the section's first row


def section_in(headings: Sequence[str], form: Form) -> Section | None:
    """The repeating section whose rows a table holds: it has the first cell's column, and another or a parent's key."""
    headings = [heading for heading in headings if 0 < len(heading) < 200]
    if any(form.row_key(key_for(heading, [form]) or "") for heading in headings):
        return None  # they are laid out across, as in an export
    if is_from_a_phone(headings) or any(has_role(heading, Role.PARENT_KEY) for heading in headings):
        headings += [heading.replace("/", "-").rpartition("-")[2] for heading in headings]
    for section in (each for each in form.sections if each.repeats):
        lookup = row_fields_of(form, section)
        spare = (heading for heading in headings if not key_for(heading, [form]))
        keys = {named.field.key for heading in spare if (named := field_named(heading, lookup))}
        has_parent = any(has_role(heading, Role.PARENT_KEY) for heading in headings)
        if section.fields[0].key in keys and (len(keys) > 1 or has_parent):
            return section
    return None


# Visits in the same table


def visits_among_rows(columns: dict[str, Cells], rows: int) -> list[list[int]]:
    """The rows of each visit. One with no site or date carries on from the row above, as on a crew's sheet.

    An id that is different in every row numbers the fish, and not the visits.
    """
    naming = [columns[key] for key in ("site", "date") if key in columns]
    ids = list(filter(None, columns.get(ID, ())))
    if ids and (len(set(ids)) < len(ids) or len(ids) < rows or "form" in columns or not naming):
        naming.append(columns[ID])
    visits: dict[tuple[str, ...], list[int]] = {}
    last: tuple[str, ...] = ("",) * len(naming)
    for row in range(rows):
        name = tuple(folded(cells[row]) for cells in naming)
        if all(not part or part == before for part, before in zip(name, last, strict=True)):
            name = last
        visits.setdefault(last := name, []).append(row)
    return list(visits.values())


@dataclass
class Gathered:
    columns: dict[str, Cells]
    left_out: list[str]  # the keys of extras, and of an id, that differ from one fish to the next
    clashes: dict[str, tuple[int, int]]  # by key, two rows of one visit that give it different answers


def one_row_for_each_visit(columns: dict[str, Cells], visits: list[list[int]]) -> Gathered:
    """A visit's answer may be on any or all of its rows. Its site, time and place are those of the first."""
    gathered = Gathered({}, [], {})
    for key, cells in columns.items():
        answered = [[row for row in rows if cells[row]] for rows in visits]
        odd = next(((rows[0], row) for rows in answered for row in rows if cells[row] != cells[rows[0]]), None)
        if odd and (key == ID or key.startswith(EXTRA)):
            gathered.left_out.append(key)
            continue
        if odd and key == "notes":
            gathered.columns[key] = [
                "; ".join(dict.fromkeys(cells[n] or "" for n in rows)) or None for rows in answered
            ]
            continue
        if odd and key not in ("site", "time") and not key.startswith("position"):
            gathered.clashes[key] = odd
        gathered.columns[key] = [cells[rows[0]] if rows else None for rows in answered]
    return gathered


# Visits in another table


def linking_columns(visits: FileTable, rows: FileTable) -> tuple[FileColumn, FileColumn] | None:
    """A column that names each visit, and the one that repeats those names beside its rows."""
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
    pairs = [(one, other) for one in naming for other in repeating if not set(_names(one)).isdisjoint(_names(other))]

    def fit(pair: tuple[FileColumn, FileColumn]) -> tuple[bool, bool, bool, int]:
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


def visits_by_key(visit: FileColumn, row: FileColumn) -> list[int | None]:
    """The visit of each row, or None."""
    numbers = {name: number for number, name in enumerate(_names(visit))}
    return list(map(numbers.get, _carried_down(_names(row))))


def visits_by_site(visits: dict[str, Cells], rows: dict[str, Cells], where: FileTable) -> list[int | None]:
    """The same, for rows that give their site and perhaps its date."""
    keys = [key for key in ("site", "date") if key in rows]
    if "site" not in keys or not all(key in visits for key in keys):
        raise FileError(
            f"{where.sheet.path}: nothing ties the rows of {quoted(where.sheet.title)} to their visits. Give both"
            " tables a column 'visit', or the site and the date."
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


def start_of(section: Section) -> str:
    """How a repeating section's keys start: `catch.`"""
    return section.fields[0].key.partition(ROW)[0]


def numbered(rows: Sequence[Row], section: Section) -> dict[str, str]:
    """A visit's rows as its answers."""
    start = start_of(section)
    return {
        key.replace(f"{start}1.", f"{start}{number}.", 1): value
        for number, row in enumerate(rows, 1)
        for key, value in row.items()
    }

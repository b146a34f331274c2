"""Tables with one of a survey's repeating rows in each of their own: a fish, a plant or a photo.

This finds them, and gathers their rows into visits where the same table holds those too.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from fieldkit.importers.answers import Cells
from fieldkit.importers.roles import Role, has_role
from fieldkit.importers.spellings import FORM, ID, field_named, is_from_a_phone, key_for, row_fields_of
from fieldkit.survey.form import EXTRA, ROW, Form, Section
from fieldkit.survey.numbers import is_number
from fieldkit.survey.positions import distance_m, parse_position
from fieldkit.survey.wording import folded

_TELL_VISITS_APART = (Role.SITE, Role.PERIOD, Role.SAMPLE, Role.REPLICATE)
_LONGEST_REACH_M = 1000

Row = dict[str, str]  # by the keys of the section's first row


def section_in(headings: Sequence[str], form: Form) -> Section | None:
    """The repeating section whose rows a table may hold, since it has the column of their first cell."""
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
        if section.fields[0].key in keys and (len(keys) > 1 or has_parent or section is form.catch):
            return section
    return None


def visits_among_rows(columns: dict[str, Cells], rows: Sequence[Row]) -> list[list[int]]:
    """The rows of each visit. One with no site or date carries on from the row above, as on a crew's sheet.

    An id that is different in every row numbers the fish, unless it is a name and the rows cannot be one visit's.
    """
    others = [key for key in columns if key.startswith(EXTRA) and has_role(key, *_TELL_VISITS_APART)]
    naming = [columns[key] for key in ("site", "date", "river", *others) if key in columns]
    ids = list(filter(None, columns.get(ID, ())))
    visits = _grouped(naming, len(rows))
    if not ids:
        return visits
    has_sizes = any(key.endswith(("length_cm", "weight_g")) for row in rows for key in row)
    kinds = [
        [tuple(value for key, value in rows[n].items() if not key.endswith("count")) for n in each] for each in visits
    ]
    is_counted_twice = not has_sizes and any(len(set(each)) < len(each) for each in kinds)
    cannot_be_one = is_counted_twice or one_row_for_each_visit(columns, visits).clashes
    if len(set(ids)) < len(rows) or FORM in columns or not naming or (cannot_be_one and not all(map(is_number, ids))):
        return _grouped([*naming, columns[ID]], len(rows))
    return visits


def _grouped(naming: Sequence[Cells], rows: int) -> list[list[int]]:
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
        if odd and key.startswith("position"):
            odd = next(
                ((rows[0], row) for rows in answered for row in rows if _are_far_apart(cells[rows[0]], cells[row])),
                None,
            )
        if odd and key not in ("site", "river", "time"):
            gathered.clashes[key] = odd
        gathered.columns[key] = [cells[rows[0]] if rows else None for rows in answered]
    return gathered


@lru_cache(maxsize=4096)
def _are_far_apart(one: str, other: str) -> bool:
    return one != other and distance_m(parse_position(one), parse_position(other)) > _LONGEST_REACH_M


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

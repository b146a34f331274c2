"""Which field a heading means, and in what unit: by its key, its label, or another spelling in column_roles.toml."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from fieldkit.importers.layout import unit_in
from fieldkit.importers.roles import Role, changes_meaning, field_spellings, has_role, readings_of
from fieldkit.survey.fields import Field
from fieldkit.survey.form import COMPUTED, CONFLICT, ROW, VERSION, Form, Section
from fieldkit.survey.wording import squash

ID, FORM = "id", "form"

_GROUP_END = re.compile(r"[-/:.]")


class Named(NamedTuple):
    field: Field
    rank: int  # 0 for its key or label; then its other spellings, in their order
    unit: str = ""  # as the heading gives it


Lookup = Callable[[str], Named | None]


def key_for(heading: str, forms: Sequence[Form]) -> str | None:
    """The key that a heading is, or is the label of. `forms` are versions of one form, the current one first."""
    heading = heading.strip()
    if squash(heading) in (ID, FORM) and not heading.startswith("_"):  # Kobo's _id is its server's
        return squash(heading)
    if heading.lower().startswith(COMPUTED) or heading.lower() == VERSION:
        return heading.lower()
    prefix = CONFLICT if heading.lower().startswith(CONFLICT) else ""
    cell = next((cell for form in forms if (cell := form.match(heading[len(prefix) :]))), None)
    if cell is None or (cell.is_numeric and heading.rstrip(")] ").endswith(("%", "‰", "'", '"')) and cell.unit != "%"):
        return None  # punctuation does not matter, but `Oxygen (%)` is not `oxygen`
    return prefix + cell.key


def _bare_keys(fields: Iterable[Field], key_of: Callable[[Field], str]) -> dict[str, Named]:
    """Keys without the unit that they end in, so that `water_depth_ft` can mean `water_depth_m`."""
    names = {}
    for cell in fields:
        readings = [each for each in readings_of(key_of(cell)) if cell.unit and cell.takes_unit(each.written_unit)]
        names[squash(readings[0].name if readings else key_of(cell))] = Named(cell, 0)
    return names


def _other_spellings(form: Form, fields: Iterable[Field]) -> dict[str, Named]:
    by_key = {cell.key: cell for cell in fields}
    spellings = enumerate(field_spellings(form.name).items(), 1)
    return {spelling: Named(by_key[key], rank) for rank, (spelling, key) in spellings if key in by_key}


@cache
def fields_of(form: Form) -> Lookup:
    fields = form.fields.values()
    names = _other_spellings(form, fields) | _bare_keys((cell for cell in fields if cell.unit), lambda cell: cell.key)
    return lambda name: Named(cell, 0) if (cell := form.match(name)) else names.get(squash(name))


@cache
def row_fields_of(form: Form, section: Section) -> Lookup:
    """For a table with one of a repeating section's rows in each of its own, such as a fish."""
    names = _other_spellings(form, section.fields) | {squash(cell.label): Named(cell, 0) for cell in section.fields}
    names |= _bare_keys(section.fields, lambda cell: cell.key.partition(f"{ROW}.")[2])
    names |= {squash(cell.key): Named(cell, 0, cell.unit) for cell in section.fields}  # as the import shows them
    names |= {squash(cell.key.replace(ROW, "1")): Named(cell, 0, cell.unit) for cell in section.fields}
    return lambda name: names.get(squash(name)) if squash(name) or name == "#" else None


def field_named(heading: str, lookup: Lookup) -> Named | None:
    """The field of a heading that may end in a unit. That unit may be one which the field does not take."""
    for reading in readings_of(heading):
        named = lookup(reading.name)
        if named and not reading.unit and not lookup(heading):
            if changes_meaning(reading.written_unit):
                return None
            if squash(reading.written_unit) in ("mean", "average", "avg", "water", "wetted", "utc"):
                return named
        if named and named.field.unit:
            takes_it = reading.unit and named.field.takes_unit(reading.unit.name)
            if takes_it or not lookup(heading) or not squash(reading.written_unit):
                return named._replace(unit=reading.unit.name if reading.unit else reading.written_unit)
        elif (
            named and heading.endswith((")", "]")) and (named.field.kind == "time" or not unit_in(reading.written_unit))
        ):
            return named
    return lookup(heading)


def is_from_a_phone(headings: Sequence[str]) -> bool:
    """Whether headings are as ODK and Kobo write them, with the groups of the form before each name."""
    if any(has_role(heading, Role.SUBMISSION) for heading in headings):
        return True
    last_parts = (re.split(r"[-/]", heading)[-1] for heading in headings if re.fullmatch(r"\w+([-/]\w+)+", heading))
    return any(has_role(part, Role.SITE, whole=True) for part in last_parts)


def without_groups(heading: str) -> list[str]:
    """What is left as each group is taken off the front, as far as that leaves its meaning the same."""
    names = []
    for end in _GROUP_END.finditer(heading.partition("(")[0]):
        if changes_meaning(heading[: end.start()]):
            break
        names.append(heading[end.end() :])
    return names

"""Which columns hold x, y and z. The spellings of their headings are in templates/column_roles.toml."""

from collections.abc import Sequence
from typing import NamedTuple

from fieldkit.errors import FileError
from fieldkit.importers.roles import Role, heading_for, what_was_taken, without_unit
from fieldkit.survey.wording import quoted, some_of

IN_METRES = (Role.EASTING, Role.NORTHING)
IN_DEGREES = (Role.LONGITUDE, Role.LATITUDE)
NAME_THEM = "Name those of x, y and z with --columns, such as --columns 2,3,4."


class AxisColumns(NamedTuple):
    """Counted from 0."""

    x: int
    y: int
    z: int


def names_an_axis(heading: str) -> bool:
    return any(heading_for(role, [heading], whole=True) for role in (*IN_METRES, *IN_DEGREES, Role.DEPTH))


def position_headings(headings: Sequence[str], *pairs: tuple[Role, Role]) -> tuple[str, str] | None:
    """The headings of x and y, by the first pair of roles that fits. A whole heading outranks a word within one."""
    for whole in (True, False):
        for east, north in pairs:
            x, y = heading_for(east, headings, whole=whole), heading_for(north, headings, whole=whole)
            if x and y and x != y:
                return x, y
    return None


def asked_columns(source: object, headings: Sequence[str], width: int, asked: Sequence[str]) -> AxisColumns:
    """The columns that the user named, by heading or by a number counted from 1."""
    names, found = [without_unit(heading) for heading in headings], []
    for name in asked:
        if name.isdecimal():
            found.append(int(name) - 1)
        elif without_unit(name) in names:
            found.append(names.index(without_unit(name)))
    if not len(asked) == len({place for place in found if 0 <= place < width}) == 3:
        held = some_of([quoted(heading) for heading in headings], 12) or f"1 to {width}"
        raise FileError(f"--columns needs three of the columns of {source}, for x, y and z. It has {held}.")
    return AxisColumns(*found)


def headed_columns(source: object, headings: Sequence[str], numeric: Sequence[int]) -> AxisColumns | None:
    """None unless x and y are headed. Without a heading, z is the only other column of numbers."""
    mixed = (Role.EASTING, Role.LATITUDE), (Role.LONGITUDE, Role.NORTHING)
    if not (position := position_headings(headings, IN_METRES, IN_DEGREES, *mixed)):
        return None
    x, y = map(headings.index, position)
    if depth := heading_for(Role.DEPTH, headings):
        return AxisColumns(x, y, headings.index(depth))
    others = [place for place in numeric if place not in (x, y)]
    if len(others) != 1:
        raise FileError(f"{source} has no column headed z, depth or elevation. {NAME_THEM}")
    return AxisColumns(x, y, others[0])


def first_columns(source: object, headings: Sequence[str], numeric: Sequence[int]) -> AxisColumns:
    """The first three columns of numbers, unless a heading puts z elsewhere."""
    depth = heading_for(Role.DEPTH, headings)
    if len(numeric) < 3 or (depth and headings.index(depth) != numeric[2]):
        raise FileError(f"Cannot tell which columns of {source} are x and y. {NAME_THEM}")
    return AxisColumns(*numeric[:3])


def axes_taken(headings: Sequence[str], width: int, columns: AxisColumns) -> str:
    """A sentence on which columns were taken for x, y and z, and which were not used."""
    headed = dict(enumerate(headings))
    names = [headed.get(place) or f"column {place + 1}" for place in range(width)]
    return what_was_taken(names, {"x": [names[columns.x]], "y": [names[columns.y]], "z": [names[columns.z]]})

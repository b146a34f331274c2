"""Which columns hold x, y and z. The spellings of their headings are in templates/column_roles.toml."""

from collections.abc import Sequence
from typing import NamedTuple

from fieldkit.errors import FileError
from fieldkit.importers.roles import Role, has_role, heading_for, headings_for, without_unit, words_of
from fieldkit.mbes.readers.common import FileSoundings
from fieldkit.mbes.readers.headings import could_be_z, is_not_the_bed, z_candidates
from fieldkit.survey.wording import folded, quoted, some_of

IN_METRES = (Role.EASTING, Role.NORTHING)
IN_DEGREES = (Role.LONGITUDE, Role.LATITUDE)
NAME_THEM = "Name those of x, y and z with --columns, such as --columns 2,3,4."


class AxisColumns(NamedTuple):
    """Counted from 0."""

    x: int
    y: int
    z: int


def names_an_axis(heading: str) -> bool:
    return could_be_z(heading) or any(heading_for(role, [heading]) for role in (*IN_METRES, *IN_DEGREES))


def position_headings(headings: Sequence[str], *pairs: tuple[Role, Role]) -> tuple[str, str] | None:
    """The headings of x and y, by the first pair of roles that fits. A whole heading outranks a word within one."""
    for whole in (True, False):
        for east, north in pairs:
            x, y = heading_for(east, headings, whole=whole), heading_for(north, headings, whole=whole)
            if x and y and x != y:
                return x, y
    return None


def place_named(name: str, headings: Sequence[str]) -> int | None:
    """The column or band that a user means by a number counted from 1, or by a name that only one of them has."""
    if name.isdecimal():
        return int(name) - 1
    for spelling in (folded, without_unit):
        places = [place for place, heading in enumerate(headings) if spelling(heading) == spelling(name)]
        if len(places) == 1:
            return places[0]
    return None


def asked_columns(source: object, headings: Sequence[str], width: int, asked: Sequence[str]) -> AxisColumns:
    found = [place for name in asked if (place := place_named(name, headings)) is not None]
    if not len(asked) == len({place for place in found if 0 <= place < width}) == 3:
        held = some_of([quoted(heading) for heading in headings if heading], 12) or f"1 to {width}"
        raise FileError(f"--columns needs three of the columns of {source}, for x, y and z. It has {held}.")
    return AxisColumns(*found)


def headed_columns(
    source: object, headings: Sequence[str], numeric: Sequence[int], direction: str | None
) -> AxisColumns | None:
    """None unless x and y are headed. Without a heading, z is the only other column of numbers."""
    mixed = (Role.EASTING, Role.LATITUDE), (Role.LONGITUDE, Role.NORTHING)
    placing = [heading for heading in headings if not could_be_z(heading)]  # a depth may be below LAT
    if not (position := position_headings(placing, IN_METRES, IN_DEGREES, *mixed)):
        return None
    x, y = map(headings.index, position)
    if twice := next((heading for heading in position if headings.count(heading) > 1), None):
        raise FileError(f"{source} has more than one column headed {quoted(twice)}. {NAME_THEM}")
    if "north" in words_of(position[0]) or headings_for(Role.NORTHING, position[:1]):  # as in X (north)
        x, y = y, x
    depths = z_candidates([name if place in numeric else "" for place, name in enumerate(headings)], direction)
    if len(depths) > 1:
        choices = [f"--columns {x + 1},{y + 1},{z + 1} for {quoted(headings[z])}" for z in depths]
        raise FileError(f"{source} has more than one column that could be z. Give {' or '.join(choices[:6])}.")
    depths = depths or z_candidates(headings, direction)[:1]  # so that its cells are reported
    named = dict(enumerate(headings))
    others = depths or [place for place in numeric if place not in (x, y) and not _is_other(named.get(place, ""))]
    if len(others) != 1:
        raise FileError(f"{source} has no column headed z, depth or elevation. {NAME_THEM}")
    return AxisColumns(x, y, others[0])


def _is_other(heading: str) -> bool:
    return is_not_the_bed(heading) or has_role(heading, Role.ID, Role.SITE, Role.LABEL, Role.GROUPING, Role.TIME)


def without_index(headings: Sequence[str], numeric: Sequence[int]) -> list[int]:
    """Without the row numbers that pandas and R write first, under no heading."""
    has_index = len(numeric) > 3 and any(headings) and (not headings[0] or _is_other(headings[0]))
    return [place for place in numeric if place or not has_index]


def first_columns(source: object, headings: Sequence[str], numeric: Sequence[int]) -> AxisColumns:
    """The first three columns of numbers, unless a heading says otherwise."""
    named = dict(enumerate(headings))
    if len(numeric) >= 3 and z_candidates(headings, None) in ([], [numeric[2]]):
        x, y = (named.get(place, "") for place in numeric[:2])
        if not (has_role(x, Role.NORTHING, Role.LATITUDE) or has_role(y, Role.EASTING, Role.LONGITUDE)):
            return AxisColumns(*numeric[:3])
    raise FileError(f"Cannot tell which columns of {source} are x, y and z. {NAME_THEM}")


def with_columns(source: FileSoundings, headings: Sequence[str], width: int, columns: AxisColumns) -> FileSoundings:
    """The soundings of a table, with a record of its columns."""
    headed = dict(enumerate(headings))
    source.parts = [headed.get(place) or f"column {place + 1}" for place in range(width)]
    source.headings, source.uses, source.is_table = list(headings), columns._asdict(), True
    return source

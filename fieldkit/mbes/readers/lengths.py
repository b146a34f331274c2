"""The units of length that soundings and stations come in, against those of their coordinate system."""

import math

from pyproj import CRS

from fieldkit.errors import FileError
from fieldkit.survey.units import Unit, find_unit
from fieldkit.survey.wording import quoted

METRE = Unit("m", "length", 1)


def known_length(written: str, given_by: object, option: str) -> Unit:
    unit = find_unit(written)
    if not unit or unit.quantity != "length":
        raise FileError(
            f"{given_by} gives the unit {quoted(written)}, which is not a length that fieldkit knows. Say which it is,"
            f" as in {option} m. Others are cm, mm, ft, us-ft and fathom."
        )
    return unit


def is_alike(one: Unit, other: Unit) -> bool:
    """People write "ft" for each of the feet, which differ by a few parts in a million."""
    return math.isclose(one.size, other.size, rel_tol=2e-5)


def unit_of_map(crs: CRS | None) -> Unit | None:
    """The unit of a grid's eastings and northings."""
    if not crs or not crs.is_projected:
        return None
    axis = crs.axis_info[0]
    return find_unit(axis.unit_name) or Unit(axis.unit_name, "length", axis.unit_conversion_factor)


def map_factor(unit: Unit, crs: CRS | None) -> float:
    """What takes a coordinate in this unit to the unit of its grid. On a grid in feet, "ft" is that grid's foot."""
    own = unit_of_map(crs) or METRE
    return 1 if is_alike(unit, own) else unit.size / own.size

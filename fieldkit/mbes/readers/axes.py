"""Settling what one file's numbers mean: their place, units, sign and datum. What could mean two things is asked."""

from dataclasses import replace

import numpy as np

from fieldkit.errors import FileError
from fieldkit.mbes.arithmetic.layout import DEEPEST_M, find_strays
from fieldkit.mbes.readers.common import FileSoundings, SoundingOptions
from fieldkit.mbes.readers.headings import (
    counts_backwards,
    datum_of,
    direction_of,
    names_a_compass_point,
    written_unit,
)
from fieldkit.mbes.readers.lengths import METRE, is_alike, known_length, map_factor, unit_of_map
from fieldkit.mbes.readers.unusual import unusual_heights
from fieldkit.mbes.readers.vertical import Vertical, split_crs
from fieldkit.survey import coordinates
from fieldkit.survey.units import Unit
from fieldkit.survey.wording import counted, quoted

_HIGHEST_DRYING_M = 17  # the greatest range of any tide, in the Bay of Fundy, is about 16 m


def settled(source: FileSoundings, options: SoundingOptions) -> FileSoundings:
    """Without strays, with x and y in the units of its CRS, and with z in metres, positive up."""
    if np.isnan(np.fmax.reduce(source.heights, axis=None, initial=np.nan)):
        raise FileError(" ".join([f"{source.path} holds no soundings.", *source.notes]))
    is_local = _settle_systems(source, options)
    map_units = _map_units(source, options)
    source.z_unit, source.is_z_unit_assumed = _z_unit(source, options, map_units[0])
    if source.z_unit.size != 1:
        heights = source.heights
        heights *= source.z_unit.size
    source = _without_strays(source, options.drop_strays)
    source = _placed(source, options, map_units, is_local)
    low, high = (float(extreme.reduce(source.heights, axis=None)) for extreme in (np.fmin, np.fmax))
    source.z = _z_direction(source, options.z, low, high)
    source.unusual += unusual_heights(source, low, high)
    if source.z == "down":
        np.negative(source.heights, out=source.heights)
    return source


def _settle_systems(source: FileSoundings, options: SoundingOptions) -> bool:
    """Set the horizontal and vertical systems. Gives whether x and y are said to be from an origin of one's own."""
    is_local = (options.crs or "").lower() == "local"
    own, own_vertical = split_crs(source.crs)
    given, given_vertical = split_crs(
        coordinates.parse_crs(options.crs, "--crs") if options.crs and not is_local else None
    )
    if own and options.crs and (not given or coordinates.horizontal(given) != coordinates.horizontal(own)):
        source.notes.append(f"--crs outranks {quoted(own.name, 60)}, which {source.path.name} states.")
        own = None
    crs = given or own
    source.crs = coordinates.horizontal(crs) if crs and not crs.is_engineering else None
    in_heading, asked = Vertical(datum_of(source.heading("z"))), Vertical(options.datum or "")
    stated = [source.vertical, own_vertical, in_heading, given_vertical, asked]
    named = next((each for each in stated if each.datums), Vertical())
    for option, other in (("--crs", given_vertical), ("--datum", asked)):
        if named.differs_from(other):
            raise FileError(
                f"{source.path} is measured from {named.name}, but {option} names {other.name}, and one datum cannot"
                f" be converted to another. Leave that datum out of {option}, and import each datum's files separately."
            )
    direction = next((each.direction for each in stated if each.direction), "")
    source.vertical = replace(named, direction=direction, unit=next((each.unit for each in stated if each.unit), ""))
    return is_local or bool(crs and crs.is_engineering)


def _map_units(source: FileSoundings, options: SoundingOptions) -> list[Unit | None]:
    """The lengths that x and y are said to be in, apart from their CRS. Where only one says, it speaks for both."""
    if options.xy_units:
        if not source.is_table or (source.crs and source.crs.is_geographic):
            raise FileError(f"The CRS of {source.path} settles the unit of its x and y. Leave out --xy-units.")
        return [known_length(options.xy_units, "--xy-units", "--xy-units")] * 2
    units: list[Unit | None] = []
    for heading in map(source.heading, "xy"):
        written = written_unit(heading)
        if written in ("", "deg"):
            units.append(None)
        elif source.crs and source.crs.is_geographic:
            raise FileError(
                f"{source.path} gives {quoted(heading)} in {quoted(written)}, but {quoted(source.crs.name, 60)} is in"
                " degrees. Give the right CRS with --crs, or correct the heading."
            )
        else:
            units.append(known_length(written, f"{source.path}, in {quoted(heading)},", "--xy-units"))
    return [units[0] or units[1], units[1] or units[0]]


def _z_unit(source: FileSoundings, options: SoundingOptions, map_unit: Unit | None) -> tuple[Unit, bool]:
    """The unit of z, and whether it is only assumed."""
    if options.z_units:
        return known_length(options.z_units, "--z-units", "--z-units"), False
    written = filter(None, (source.vertical.unit, source.band_unit, written_unit(source.heading("z"))))
    stated = [known_length(each, f"{source.path}, for z,", "--z-units") for each in written]
    if stated and all(is_alike(stated[0], each) for each in stated):
        return stated[0], False
    usual = unit_of_map(source.crs) or METRE
    hints = [*source.units_mentioned, *([map_unit.name] if map_unit and map_unit.name != "km" else [])]
    possible = stated or [usual, *(known_length(hint, source.path, "--z-units") for hint in hints)]
    if other := next((each for each in possible if not is_alike(possible[0], each)), None):
        raise FileError(
            f"The z of {source.path} could be in {other.name} or in {possible[0].name}. Say which with --z-units"
            f" {other.name} or --z-units {possible[0].name}."
        )
    return usual, True


def _without_strays(source: FileSoundings, drop: bool) -> FileSoundings:
    heights = source.heights
    strays = (heights > DEEPEST_M) | (heights < -DEEPEST_M)
    if not source.frame:
        strays |= find_strays(source.values)
    if not (count := int(strays.sum())):
        return source
    if source.frame:
        rows, columns = np.nonzero(strays)
        x, y, z = source.frame.points(rows, columns, heights[strays])[0]
    else:
        x, y, z = source.values[strays.argmax()]
    where = f"x {x:.12g}, y {y:.12g}, z {z / source.z_unit.size:.8g}"
    if 2 * count > np.count_nonzero(~np.isnan(heights)):
        choose = ", or name x, y and z with --columns, such as --columns 2,3,4" if source.is_table else ""
        raise FileError(
            f"Most z in {source.path} are beyond the depth of any sea; the first is at {where}. Give their unit with"
            f" --z-units{choose}."
        )
    found = f"{counted(count, 'stray sounding')}, far from all the rest; the first is at {where}"
    if not drop:
        raise FileError(f"{source.path} has {found}. Correct the file, or leave strays out with --drop-strays.")
    if source.frame:
        heights[strays] = np.nan
    values = source.values if source.frame else source.values[~strays]
    return replace(source, values=values, notes=[*source.notes, f"Left out {found}."])


def _placed(source: FileSoundings, options: SoundingOptions, units: list[Unit | None], is_local: bool) -> FileSoundings:
    """With the easting as x, both in the units of the CRS, and within its area."""
    own_unit = unit_of_map(source.crs)
    for place, (axis, unit) in enumerate(zip("xy", units, strict=True)):
        if unit and (factor := map_factor(unit, source.crs)) != 1:
            source.values[:, place] *= factor
        if counts_backwards(source.heading(axis)) and source.values[:, place].min() >= 0:
            source.values[:, place] *= -1
        in_degrees = source.crs and source.crs.is_geographic
        source.map_units[axis] = "degrees" if in_degrees else (unit or own_unit or METRE).name
    if is_swapped := _is_swapped(source, options):
        source = replace(source, values=np.ascontiguousarray(source.points()[:, [1, 0, 2]]), frame=None)
        source.is_swapped = True
    if source.crs:
        option = "--x-is" if options.x_is else "--swap-xy"
        advice = f"leave out {option}" if is_swapped or options.x_is else "add --swap-xy"
        coordinates.check_place(source.path, source.crs, *source.middle(), if_swapped=advice)
        return source
    corners = np.reshape(source.frame.box, (2, 2)) if source.frame else source.values
    if not (is_local or units[0]) and coordinates.looks_like_degrees(corners[:, 0], corners[:, 1]):
        raise FileError(
            f"{source.path} has no CRS, and its x and y look like degrees of longitude and latitude. Give --crs, such"
            " as --crs EPSG:4326; or --crs local if they are metres from an origin of your own."
        )
    return source


def _is_swapped(source: FileSoundings, options: SoundingOptions) -> bool:
    """Whether x is the northing. Some countries' surveyors call it so, and their GIS does not."""
    if options.swap_xy or options.x_is:
        return options.swap_xy or options.x_is == "northing"
    crs, heading = source.crs, source.heading("x")
    if not (source.is_table and crs and coordinates.calls_the_northing_x(crs)) or names_a_compass_point(heading):
        return False
    x, y = source.middle()
    if not coordinates.is_at_home(crs, y, x):
        return False
    if coordinates.is_at_home(crs, x, y):
        raise FileError(
            f"In {crs.name}, surveyors call the northing x, but a GIS calls the easting x, and"
            f" {quoted(heading) if heading else 'the x'} of {source.path} could be either. Say which with --x-is"
            " northing or --x-is easting."
        )
    return True


def _z_direction(source: FileSoundings, asked: str | None, low: float, high: float) -> str:
    """Which way z is positive. It is never guessed: a wrong sign turns bumps into hollows, and shows no other way."""
    stated, by_name, name = source.vertical.direction, direction_of(source.heading("z")), source.path.name
    is_negative = high <= 0 and low < 0
    if asked == "down" and is_negative and by_name == "down" and low < -_HIGHEST_DRYING_M:
        source.notes.append(f"The depths in {name} have minus signs already, so they were not turned over.")
        return "up"
    if stated and by_name not in ("", stated) and not (stated == "up" and is_negative):
        stated = ""  # a band of depths under a system of heights, or the reverse
    direction = asked or stated or ("up" if is_negative else "")
    if not direction:
        low, high = low / source.z_unit.size, high / source.z_unit.size
        raise FileError(
            f"The depth sign of {source.path} is ambiguous: z runs from {low:.6g} to {high:.6g}. Give --z down if these"
            " are depths, positive downwards, or --z up if they are elevations."
        )
    if direction == "down" and high < 0:
        source.unusual.append(
            f"Every z in {name} is negative, so as depths they put the bed above the datum. If it lies below, import"
            " again with --z up --replace."
        )
    elif stated and direction != stated:
        source.unusual.append(f"{name} states that z is positive {stated}, but --z {direction} outranks that.")
    return direction

"""Coordinate systems, for every command: reading them, converting, checking data against them, and true metres."""

import math
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyproj import CRS, Proj, Transformer
from pyproj.exceptions import ProjError
from pyproj.network import set_network_enabled  # type: ignore[attr-defined]

from fieldkit.errors import FileError
from fieldkit.survey.wording import quoted

Array = NDArray[Any]

WGS84 = CRS.from_epsg(4326)
_MOST_STRETCH = 0.01
_ZONE_DEGREES = 7
_BESIDE_A_ZONE = 4  # degrees. A UTM zone's grid is often used a little way outside it
_BESIDE_AN_AREA = 1


def find_crs(text: str) -> CRS:
    """A map's coordinate system, from an EPSG code with or without its prefix, or from WKT. Else a ValueError."""
    set_network_enabled(False)
    code = re.fullmatch(r"(?:epsg[: ]*)?([0-9]{4,6})", text.strip().lower())
    try:
        crs = CRS.from_epsg(code[1]) if code else CRS.from_user_input(text.strip())
    except ProjError:
        raise ValueError(f"{quoted(text)} is not a known coordinate system") from None
    if not (crs.is_projected or crs.is_geographic or crs.is_engineering):
        raise ValueError(f"{quoted(crs.name)} is not a map's coordinate system")
    return crs


def parse_crs(text: str, source: object) -> CRS:
    """As `find_crs`, for a system that an option or a file names."""
    try:
        return find_crs(text)
    except ValueError as error:
        raise FileError(f"{source}: {error}. Give an EPSG code, such as EPSG:32619.") from None


@lru_cache(maxsize=64)
def _transformer(source: CRS, target: CRS) -> Transformer:
    """x is always easting or longitude, whatever order the system's own definition has."""
    set_network_enabled(False)
    return Transformer.from_crs(source, target, always_xy=True)


@lru_cache(maxsize=64)
def to_degrees(epsg: int) -> Transformer:
    """For converting positions one at a time, to WGS84. A code that will not do raises a ValueError."""
    try:
        return _transformer(find_crs(f"EPSG:{epsg}"), WGS84)
    except ProjError:
        raise ValueError(f"EPSG:{epsg} cannot be converted to latitude and longitude") from None


def crs_beside(path: Path) -> CRS | None:
    for sidecar in (path.with_suffix(".prj"), path.with_suffix(".PRJ")):
        if sidecar.is_file():
            return parse_crs(sidecar.read_text(encoding="utf-8-sig", errors="replace"), sidecar)
    return None


def horizontal(crs: CRS) -> CRS:
    """The map part alone, under its EPSG code if it is the same as one."""
    flat = crs.to_2d()
    code = flat.to_epsg(min_confidence=70)
    return CRS.from_epsg(code) if code else flat


def crs_title(wkt: str) -> str:
    if not wkt:
        return "none (local metres)"
    crs = CRS.from_wkt(wkt)
    return f"EPSG:{code}, {crs.name}" if (code := crs.to_epsg()) else crs.name


def convert(source: CRS, target: CRS, x: Array, y: Array) -> tuple[Array, Array]:
    """A position that cannot be converted becomes infinite."""
    try:
        xs, ys = _transformer(source, target).transform(x, y)
    except ProjError:
        raise FileError(f"There is no way to convert from {quoted(source.name)} to {quoted(target.name)}.") from None
    return np.asarray(xs), np.asarray(ys)


def degrees_of(crs: CRS, x: float, y: float) -> tuple[float, float]:
    longitude, latitude = convert(crs, WGS84, np.array([x, x]), np.array([y, y]))
    return (float(longitude[0]) + 180) % 360 - 180, float(latitude[0])


def looks_like_degrees(x: Array, y: Array) -> bool:
    """Either way round, and with longitudes up to 360 where the whole spread is under a degree."""
    narrow, wide = sorted([np.abs(x).max(), np.abs(y).max()])
    return bool(narrow <= 90 and (wide <= 180 or (wide <= 360 and max(np.ptp(x), np.ptp(y)) < 1)))


def is_at_home(crs: CRS, x: float, y: float) -> bool:
    """Whether an easting and a northing lie in, or just beside, the area that the system is for."""
    return not (crs.is_geographic and abs(x) > 360) and _is_within(crs.area_of_use, *degrees_of(crs, x, y))


def _is_within(area: Any, longitude: float, latitude: float) -> bool:
    if not (abs(latitude) <= 90 and math.isfinite(longitude)):
        return False
    if area is None:
        return True
    width = (area.east - area.west) % 360 or 360
    margin = _BESIDE_A_ZONE if width <= _ZONE_DEGREES < area.north - area.south else _BESIDE_AN_AREA
    along = (longitude - area.west + margin) % 360 <= width + 2 * margin
    return bool(along and area.south - margin <= latitude <= area.north + margin)


@lru_cache(maxsize=64)
def _system(epsg: int) -> tuple[str, Any, bool]:
    crs = find_crs(f"EPSG:{epsg}")
    return crs.name, crs.area_of_use, crs.is_projected


def misplacement(epsg: int, easting: float, northing: float) -> str | None:
    """What is wrong with one position in a system, if anything."""
    name, area, is_projected = _system(epsg)
    if is_projected and abs(easting) <= 180 and abs(northing) <= 180:
        return f"looks like degrees, but {name} is a grid"
    if _is_within(area, *to_degrees(epsg).transform(easting, northing)):
        return None
    is_swapped = _is_within(area, *to_degrees(epsg).transform(northing, easting))
    return f"lies outside the area of {name}" + ("; give the easting, then the northing" if is_swapped else "")


def calls_the_northing_x(crs: CRS) -> bool:
    """As Poland's and Sweden's grids do. A GIS calls the easting x in these too."""
    return crs.is_projected and crs.axis_info[0].direction == "north" and crs.axis_info[1].direction == "east"


def check_place(path: Path, crs: CRS, x: float, y: float, *, if_swapped: str) -> None:
    """Refuse a survey whose middle is outside the area of its CRS. `if_swapped` is the remedy for swapped axes."""
    place, name = f"{path} lies at x {x:.9g}, y {y:.9g}", quoted(crs.name, 60)
    if crs.is_projected and abs(x) <= 180 and abs(y) <= 180:
        raise FileError(
            f"{place}, which look like degrees, but {name} is a grid. Give --crs EPSG:4326 if they are degrees, or"
            " --crs local if they are metres from an origin of your own."
        )
    if is_at_home(crs, x, y):
        return
    outside = f"{place}, which is outside the area of {name}"
    if is_at_home(crs, y, x):
        raise FileError(f"{outside}. Its axes look swapped, with northing or latitude first. If so, {if_swapped}.")
    raise FileError(f"{outside}. Give the right CRS with --crs, or --crs local to keep x and y as metres on no map.")


def metric_crs(crs: CRS, x: float, y: float) -> tuple[CRS, float | None]:
    """A CRS in true metres for data at this place, and the factor that takes x and y there, if one alone does."""
    longitude, latitude = degrees_of(crs, x, y)
    if crs.is_projected:
        factors = Proj(crs).get_factors(longitude, latitude)
        stretch = max(abs(factors.meridional_scale - 1), abs(factors.parallel_scale - 1))
        web_mercator = "pseudomercator" in "".join(filter(str.isalpha, crs.to_wkt().lower()))
        if stretch <= _MOST_STRETCH and not web_mercator:
            unit = crs.axis_info[0].unit_conversion_factor
            return (crs if unit == 1 else _in_metres(crs)), unit
    return CRS.from_epsg((32601 if latitude >= 0 else 32701) + int((longitude + 180) // 6)), None


def _in_metres(crs: CRS) -> CRS:
    """The same projection, so that a grid in feet stays a grid."""
    data = (crs.source_crs if crs.is_bound and crs.source_crs else crs).to_json_dict()
    data.pop("id", None)
    data["name"] += ", in metres"
    for axis in data["coordinate_system"]["axis"]:
        axis["unit"] = "metre"
    return CRS.from_json_dict(data)

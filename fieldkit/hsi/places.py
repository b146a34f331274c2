"""Where a table's rows are: from a `position` column, from latitude and longitude, or from x and y."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fieldkit.errors import AnswerError, FileError
from fieldkit.hsi.arithmetic.curves import Flags, Floats, Integers
from fieldkit.hsi.reaches import Source, words_of
from fieldkit.importers.datatable import DataTable
from fieldkit.survey.positions import WGS84, Position, parse_position
from fieldkit.survey.wording import quoted, some_of

if TYPE_CHECKING:
    from pyproj import CRS

UNSTATED = 0  # in place of an EPSG code

_LONGITUDE, _LATITUDE = ("lon", "long", "lng", "longitude"), ("lat", "latitude")
_EASTING, _NORTHING = ("easting", "xcoord"), ("northing", "ycoord")
_WEB_MERCATOR = 3857  # its metres are not those of the ground
_EQUATOR_M, _ECCENTRICITY_SQUARED = 6_378_137.0, 6.69437999014e-3  # WGS84


def _crs(epsg: int) -> "CRS":
    from pyproj import CRS

    return CRS.from_epsg(epsg)


def system_name(epsg: int) -> str:
    return {UNSTATED: "x and y in no stated system", WGS84: "latitude and longitude"}.get(epsg, f"EPSG:{epsg}")


def parse_system(text: str | None) -> int:
    if not text:
        return UNSTATED
    if not (code := re.fullmatch(r"(?:epsg[: ]*)?([0-9]{4,6})", text.strip().lower())):
        raise FileError(f"{quoted(text)} is not a coordinate system. Give its code, such as EPSG:31370.")
    try:
        Position(0, 0, int(code[1])).latitude_longitude()
    except ValueError as error:
        raise FileError(f"{error}.") from None
    return int(code[1])


@dataclass(frozen=True)
class Places:
    source: str
    headings: list[str]
    x: Floats  # NaN where a row has no position
    y: Floats
    epsg: Integers

    @property
    def placed(self) -> Flags:
        return ~np.isnan(self.x + self.y)

    @property
    def systems(self) -> list[int]:
        return list(np.unique(self.epsg[self.placed]).tolist())

    @property
    def could_be_degrees(self) -> Flags:
        return (np.abs(self.x) <= 180) & (np.abs(self.y) <= 180)

    def require(self, purpose: str) -> None:
        if not self.placed.any():
            raise FileError(
                f"{purpose} needs positions, and {self.source} has none: position, lat and lon, or x and y."
            )

    def longitude_latitude(self) -> tuple[Floats, Floats]:
        if UNSTATED in self.systems:
            raise FileError(f"Say which system the x and y of {self.source} are in, as with --crs EPSG:31370.")
        longitude, latitude = np.full((2, len(self.x)), np.nan)
        for row in np.flatnonzero(self.placed):
            position = Position(float(self.x[row]), float(self.y[row]), int(self.epsg[row]))
            latitude[row], longitude[row] = position.latitude_longitude()
        if not (np.isfinite(longitude) & (np.abs(latitude) <= 90))[self.placed].all():
            raise FileError(f"Some positions in {self.source} lie outside their coordinate system. Check --crs.")
        return longitude, latitude

    @property
    def is_flat(self) -> bool:
        """Whether x and y can be used as they are, as metres on one grid."""
        system, *others = self.systems or [UNSTATED]
        if others or system in (WGS84, _WEB_MERCATOR):
            return False
        return system == UNSTATED or _crs(system).axis_info[0].unit_name == "metre"

    def points_m(self) -> Floats:
        """Coordinates between which a straight line is the distance: on the grid, or a chord of the Earth."""
        if self.is_flat:
            return np.where(self.placed[:, None], np.column_stack([self.x, self.y]), np.nan)
        longitude, latitude = np.radians(self.longitude_latitude())
        radius_m = _EQUATOR_M / np.sqrt(1 - _ECCENTRICITY_SQUARED * np.sin(latitude) ** 2)
        from_axis_m, along_axis_m = radius_m * np.cos(latitude), radius_m * np.sin(latitude)
        return np.column_stack(
            [
                from_axis_m * np.cos(longitude),
                from_axis_m * np.sin(longitude),
                along_axis_m * (1 - _ECCENTRICITY_SQUARED),
            ]
        )


def _heading(table: DataTable, names: Collection[str]) -> str | None:
    named = (heading for heading in table.columns if not set(words_of(heading)).isdisjoint(names))
    return next(filter(table.is_numeric, sorted(named, key=lambda heading: len(words_of(heading)))), None)


def grid_pairs(table: DataTable) -> list[tuple[str, str]]:
    """Headings that differ only in an x for a y, such as UTM_X and UTM_Y. A lone x1 is just a variable."""
    swaps = {"x": "y", "X": "Y"}
    return [
        (heading, twin)
        for heading in table.columns
        if "x" in words_of(heading)
        for n, letter in enumerate(heading)
        if letter in swaps and (twin := heading[:n] + swaps[letter] + heading[n + 1 :]) in table.columns
    ]


def _from_positions(table: DataTable, heading: str) -> Places | None:
    """None if the column is about something else, such as a position in the channel."""
    cells, faults = table.columns[heading], {}
    parsed: dict[str, tuple[float, float, int]] = {}
    for text in set(cells) - {"", "NA"}:
        try:
            position = parse_position(text)
            parsed[text] = position.x, position.y, position.epsg
        except AnswerError as error:
            faults[text] = error
    if not parsed:
        return None
    if bad := [f"{place}: {faults[text]}" for place, text in zip(table.places, cells, strict=True) if text in faults]:
        raise FileError(f"{table.source}, column {quoted(heading)}: {some_of(bad, 2)}.")
    x, y, epsg = np.array([parsed.get(text, (np.nan, np.nan, UNSTATED)) for text in cells]).T
    return Places(table.source, [heading], x, y, epsg.astype(np.intp))


def find_places(source: Source, crs: str | None = None) -> Places:
    """`crs` is the system of x and y columns, for rows that state none in a `crs` or `epsg` column."""
    table, system = source.table, parse_system(crs)
    if (heading := table.find("position")) and (places := _from_positions(table, heading)):
        return places
    degrees = _heading(table, _LONGITUDE), _heading(table, _LATITUDE)
    for x, y in (degrees, (_heading(table, _EASTING), _heading(table, _NORTHING)), *grid_pairs(table)):
        if x and y and x != y and table.is_numeric(x) and table.is_numeric(y):
            stated, default = (None, WGS84) if (x, y) == degrees else (source.first_of(("crs", "epsg")), system)
            systems = {text: parse_system(text) or default for text in set(source.cells(stated))}
            epsg = np.array([systems[text] for text in source.cells(stated)], dtype=np.intp)
            headings = [x, y, stated] if stated else [x, y]
            return _checked(table, Places(table.source, headings, source.numbers([x]), source.numbers([y]), epsg))
    nowhere = np.full(len(table), np.nan)
    return Places(table.source, [], nowhere, nowhere, np.zeros(len(table), dtype=np.intp))


def _checked(table: DataTable, places: Places) -> Places:
    def rows(flags: Flags) -> str:
        return some_of([table.places[row] for row in np.flatnonzero(flags)], 3)

    columns = f"{table.source}, columns {quoted(places.headings[0])} and {quoted(places.headings[1])},"
    if (off := (places.epsg == WGS84) & ((np.abs(places.x) > 180) | (np.abs(places.y) > 90))).any():
        raise FileError(f"{columns} should be degrees, but not at {rows(off)}. Are coordinate systems mixed?")
    for system in places.systems:
        within = places.placed & (places.epsg == system)
        small, size = within & places.could_be_degrees, np.maximum(np.abs(places.x), np.abs(places.y))
        if small.any() and (large := within & ~small).any() and size[large].min() > 10_000:
            raise FileError(
                f"{columns} seem to mix coordinate systems: degrees at {rows(small)}, and metres at {rows(large)}."
                " Convert them to one, and leave an unknown position empty."
            )
    return places

"""Where a table's rows are: from a `position` column, from latitude and longitude, or from x and y."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fieldkit.errors import AnswerError, FileError
from fieldkit.hsi.arithmetic.coupling import earth_centred_m
from fieldkit.hsi.arithmetic.curves import Flags, Floats, Integers
from fieldkit.hsi.reaches import Reaches
from fieldkit.importers.datatable import DataTable
from fieldkit.importers.roles import Role, has_role, headings_for, words_of
from fieldkit.survey.positions import WGS84, parse_position
from fieldkit.survey.wording import quoted, some_of

# survey.coordinates is slow to import, so it is loaded only where there is a grid to look up or convert.

UNSTATED = 0  # in place of an EPSG code


def system_name(epsg: int) -> str:
    return {UNSTATED: "x and y in no stated system", WGS84: "latitude and longitude"}.get(epsg, f"EPSG:{epsg}")


def _epsg_code(text: str | None, source: str) -> int:
    if not text:
        return UNSTATED
    from fieldkit.survey.coordinates import parse_crs

    if code := parse_crs(text, source).to_epsg():
        return code
    raise FileError(f"{source}: {quoted(text)} has no EPSG code. Give one, such as EPSG:31370.")


@dataclass(frozen=True)
class Places:
    source: str
    headings: list[str]
    x: Floats  # NaN where a row has no position
    y: Floats
    epsg: Integers

    @cached_property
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
        longitude, latitude = np.where(self.placed, self.x, np.nan), np.where(self.placed, self.y, np.nan)
        for system in set(self.systems) - {WGS84}:
            from fieldkit.survey import coordinates

            rows, grid = self.placed & (self.epsg == system), coordinates.find_crs(str(system))
            longitude[rows], latitude[rows] = coordinates.convert(grid, coordinates.WGS84, self.x[rows], self.y[rows])
        if not (np.isfinite(longitude) & (np.abs(latitude) <= 90))[self.placed].all():
            raise FileError(f"Some positions in {self.source} lie outside their coordinate system. Check --crs.")
        return longitude, latitude

    @property
    def is_flat(self) -> bool:
        """Whether x and y can be used as they are, as metres on one grid."""
        system, *others = self.systems or [UNSTATED]
        if others or system == WGS84:
            return False
        if system == UNSTATED:
            return True
        from fieldkit.survey.coordinates import find_crs, metric_crs

        self.longitude_latitude()  # refuses positions that the system cannot hold
        first = int(self.placed.argmax())
        _, metres_per_unit = metric_crs(find_crs(str(system)), self.x[first], self.y[first])
        return metres_per_unit == 1

    def points_m(self) -> Floats:
        """Coordinates between which a straight line is the distance: on the grid, or a chord of the Earth."""
        if self.is_flat:
            return np.where(self.placed[:, None], np.column_stack([self.x, self.y]), np.nan)
        return earth_centred_m(*self.longitude_latitude())


def _coordinate_heading(table: DataTable, role: Role) -> str | None:
    """Never a guess, since a column N among habitat variables is likelier to be nitrogen than a northing."""
    plain = (heading for heading in headings_for(role, table.columns) if has_role(heading, role))
    return next(filter(table.is_numeric, plain), None)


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


def find_places(reaches: Reaches, crs: str | None = None) -> Places:
    """`crs` is the system of x and y columns, for rows that state none in a `crs` or `epsg` column."""
    table, given = reaches.table, _epsg_code(crs, "--crs")
    if (heading := table.heading_for(Role.POSITION)) and (places := _from_positions(table, heading)):
        return places
    degrees = _coordinate_heading(table, Role.LONGITUDE), _coordinate_heading(table, Role.LATITUDE)
    grid = _coordinate_heading(table, Role.EASTING), _coordinate_heading(table, Role.NORTHING)
    for x, y in (degrees, grid, *grid_pairs(table)):
        if not (x and y and x != y and table.is_numeric(x) and table.is_numeric(y)):
            continue
        headings, epsg = [x, y], np.full(len(table), given, dtype=np.intp)
        if (x, y) == degrees:
            epsg[:] = WGS84
        elif stated := table.heading_for(Role.CRS):
            cells, source = reaches.cells(stated), f"{table.source}, column {quoted(stated)}"
            systems = {text: _epsg_code(text, source) or given for text in set(cells)}
            epsg[:] = [systems[text] for text in cells]
            headings.append(stated)
        return _checked(table, Places(table.source, headings, reaches.numbers([x]), reaches.numbers([y]), epsg))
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

"""Where a table's rows are, read as `import` reads positions; or bare x and y, which are taken as metres."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from fieldkit.arguments import one_of
from fieldkit.errors import AnswerError, FileError
from fieldkit.hsi.arithmetic.coupling import earth_centred_m
from fieldkit.hsi.arithmetic.curves import Flags, Floats, Integers
from fieldkit.hsi.reaches import Reaches
from fieldkit.importers import ImportOptions
from fieldkit.importers.datatable import DataTable
from fieldkit.importers.places import FoundPosition, find_positions, grid_position
from fieldkit.importers.roles import Role, has_role, heading_for, words_of
from fieldkit.importers.table import FileColumn
from fieldkit.survey.positions import WGS84, check_position, parse_position
from fieldkit.survey.wording import quoted, some_of, squash

# survey.coordinates is slow to import, so it is loaded only where there is a grid to look up or convert.

UNSTATED = 0  # in place of an EPSG code
_KEY = "position"


def system_name(epsg: int) -> str:
    return {UNSTATED: "x and y in no stated system", WGS84: "latitude and longitude"}.get(epsg, f"EPSG:{epsg}")


@dataclass(frozen=True)
class Grid:
    """What the user says of x and y columns."""

    crs: str | None = None  # for rows that state none in a `crs` or `epsg` column
    x_is: Literal["easting", "northing"] | None = None

    def __post_init__(self) -> None:
        one_of("x_is", self.x_is, ["easting", "northing"])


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
                f"{purpose} needs positions, and {self.source} has none: position, grid ref, lat and lon, or x and y."
            )

    def longitude_latitude(self) -> tuple[Floats, Floats]:
        if UNSTATED in self.systems:
            raise FileError(f"Say which system the x and y of {self.source} are in, as with --crs EPSG:31370.")
        longitude, latitude = np.where(self.placed, self.x, np.nan), np.where(self.placed, self.y, np.nan)
        for system in set(self.systems) - {WGS84}:
            from fieldkit.survey import coordinates

            rows, grid = self.placed & (self.epsg == system), coordinates.find_crs(str(system))
            longitude[rows], latitude[rows] = coordinates.convert(grid, coordinates.WGS84, self.x[rows], self.y[rows])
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

        first = int(self.placed.argmax())
        _, metres_per_unit = metric_crs(find_crs(str(system)), self.x[first], self.y[first])
        return metres_per_unit == 1

    def points_m(self) -> Floats:
        """Coordinates between which a straight line is the distance: on the grid, or a chord of the Earth."""
        if self.is_flat:
            return np.where(self.placed[:, None], np.column_stack([self.x, self.y]), np.nan)
        return earth_centred_m(*self.longitude_latitude())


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


def _is_position(text: str) -> bool:
    """A column `position` may be about something else, such as a position in the channel."""
    try:
        return bool(parse_position(text))
    except AnswerError:
        return False


def find_places(reaches: Reaches, grid: Grid) -> Places:
    table, stated = reaches.table, reaches.table.heading_for(Role.CRS)
    if stated and grid.crs:
        table = table.with_columns({stated: [cell or grid.crs for cell in table.columns[stated]]})
    stated = stated if any(table.columns.get(stated or "", ())) else None
    is_named = bool(stated or grid.crs)
    columns = {
        heading: FileColumn(heading, cells, place)
        for place, (heading, cells) in enumerate(table.columns.items(), 1)
        # With no grid named, a column N among habitat variables is likelier to be nitrogen than a northing.
        if any(cells) and (is_named or squash(heading) not in ("e", "n"))
    }
    own = next((name for name in columns if has_role(name, Role.POSITION, whole=True)), None)
    given = {_KEY: columns.pop(own)} if own and any(map(_is_position, set(columns[own].cells))) else {}
    spare = list(columns.values())
    options = ImportOptions(crs=None if stated else grid.crs, x_is=grid.x_is, keep_as_extras=True)
    found = find_positions([_KEY], given, spare, options)[0].get(_KEY)
    if given and not found:  # what a store holds is not checked again
        return _parsed(table, FoundPosition(given[_KEY], [given[_KEY]]), None, check=not reaches.surveys)
    if found:
        return _parsed(table, found, stated)
    usual = heading_for(Role.EASTING, columns), heading_for(Role.NORTHING, columns)
    for x, y in (usual, *grid_pairs(table)):
        if x and y and x != y and table.is_numeric(x) and table.is_numeric(y):
            if is_named:
                return _parsed(table, grid_position(columns[x], columns[y], spare, options), stated)
            unstated = np.full(len(table), UNSTATED, dtype=np.intp)
            return _unmixed(table, Places(table.source, [x, y], reaches.numbers([x]), reaches.numbers([y]), unstated))
    nowhere = np.full(len(table), np.nan)
    return Places(table.source, [], nowhere, nowhere, np.zeros(len(table), dtype=np.intp))


def _parsed(table: DataTable, found: FoundPosition, stated: str | None, *, check: bool = True) -> Places:
    """`stated` is the column that names each row's system, if there is one."""
    cells, faults = found.column.cells, {}
    parsed: dict[str, tuple[float, float, int]] = {}
    for text in set(cells) - {""}:
        try:
            if check:
                check_position(text)
            position = parse_position(text)
            parsed[text] = position.x, position.y, position.epsg
        except AnswerError as error:
            faults[text] = error
    if bad := [f"{place}: {faults[text]}" for place, text in zip(table.places, cells, strict=True) if text in faults]:
        raise FileError(f"{table.source}, {quoted(found.column.heading)}: {some_of(bad, 2)}.")
    x, y, epsg = np.array([parsed.get(text, (np.nan, np.nan, UNSTATED)) for text in cells]).T
    headings = [part.heading for part in found.parts]
    return Places(table.source, [*headings, stated] if stated else headings, x, y, epsg.astype(np.intp))


def _unmixed(table: DataTable, places: Places) -> Places:
    """Bare x and y have no system to be checked against, but degrees among metres still show."""

    def rows(flags: Flags) -> str:
        return some_of([table.places[row] for row in np.flatnonzero(flags)], 3)

    small, size = places.placed & places.could_be_degrees, np.maximum(np.abs(places.x), np.abs(places.y))
    if small.any() and (large := places.placed & ~small).any() and size[large].min() > 10_000:
        raise FileError(
            f"{table.source}, columns {quoted(places.headings[0])} and {quoted(places.headings[1])}, seem to mix"
            f" coordinate systems: degrees at {rows(small)}, and metres at {rows(large)}."
            " Convert them to one, and leave an unknown position empty."
        )
    return places

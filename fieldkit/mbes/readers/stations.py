"""Ground-truth stations from a table: a position and a substrate for each, placed in the survey's own CRS."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pyproj import CRS

from fieldkit.errors import AnswerError, FileError
from fieldkit.importers.datatable import DataTable
from fieldkit.importers.gis_layers import GIS_FORMATS
from fieldkit.importers.options import ImportOptions
from fieldkit.importers.places import find_positions
from fieldkit.importers.roles import COORDINATES, Role, has_role, headings_for, what_was_taken
from fieldkit.importers.table import FileColumn
from fieldkit.mbes.arithmetic.classes import clean_label
from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.readers.columns import IN_DEGREES, IN_METRES, position_headings
from fieldkit.mbes.readers.headings import could_be_z, counts_backwards, names_a_compass_point, written_unit
from fieldkit.mbes.readers.lengths import map_factor
from fieldkit.survey.coordinates import WGS84, calls_the_northing_x, convert, looks_like_degrees, parse_crs
from fieldkit.survey.numbers import NOT_A_NUMBER, is_number
from fieldkit.survey.positions import check_position, parse_position
from fieldkit.survey.units import Unit, find_unit
from fieldkit.survey.wording import quoted, some_of


@dataclass(frozen=True)
class Stations:
    source: str  # the path of their file, or what to call a table that has none
    names: list[str]
    labels: list[str | None]
    x: Array  # as the table gives them; NaN where it gives none
    y: Array
    x_heading: str
    y_heading: str
    columns_taken: str  # a sentence on which columns were used
    in_degrees: bool = False
    crs: str | None = None  # where the table itself settles it
    units: tuple[Unit, Unit] | None = None  # of x and y, where their headings give lengths

    def possible_positions(self, survey_crs: str, source_crs: str, given_crs: str | None) -> list[tuple[Array, Array]]:
        """The positions in the survey's CRS, for each CRS that the table might be in."""
        if not survey_crs:
            if self.in_degrees or given_crs:
                raise FileError(
                    f"The soundings have no CRS, so the stations of {self.source} cannot be placed on them. Import them"
                    " again with --crs and --replace, or give the stations x and y in the soundings' own coordinates."
                )
            return [self._in_units_of(None)]
        target, known = parse_crs(survey_crs, "The survey"), np.isfinite(self.x + self.y)
        middle = np.median(self.x[known], keepdims=True), np.median(self.y[known], keepdims=True)
        could_be_degrees = not self.units and looks_like_degrees(*middle)
        given = parse_crs(given_crs, "--stations-crs") if given_crs else None
        if self.crs:
            systems = [parse_crs(self.crs, self.source)]
        elif given and not (given.is_projected and self.in_degrees and could_be_degrees):
            systems = [given]
        elif could_be_degrees:
            systems = [WGS84] if self.in_degrees else [WGS84, target]
        else:
            systems = [parse_crs(source_crs, "The survey"), target]
        positions = []
        for system in systems:
            x, y = self._in_units_of(system)
            positions.append(convert(system, target, x, y))
            if calls_the_northing_x(system) and not names_a_compass_point(self.x_heading):
                positions.append(convert(system, target, y, x))
        return positions

    def _in_units_of(self, system: CRS | None) -> tuple[Array, Array]:
        if not self.units:
            return self.x, self.y
        return self.x * map_factor(self.units[0], system), self.y * map_factor(self.units[1], system)


class _Places(NamedTuple):
    headings: list[str]  # x and y, or the one column that holds both
    x: Array
    y: Array
    in_degrees: bool
    crs: str | None = None
    units: tuple[Unit, Unit] | None = None


def _places(table: DataTable, asked: Sequence[str]) -> _Places:
    """The columns asked for, else a GIS file's geometry, else the columns that are headed as a position."""
    headings = list(table.columns)
    if len(asked) == 2:
        x, y = map(table.require, asked)
        if x == y and (found := _as_for_sites(table, {"position": x})):  # one column, with its longitude first
            return found._replace(x=found.y, y=found.x)
        found = None if _are_figures(table, x, y) else _as_for_sites(table, {"longitude": x, "latitude": y})
        return found or _in_figures(table, x, y)
    if len(asked) == 1 and (found := _as_for_sites(table, {"position": table.require(asked[0])})):
        return found
    if not asked:
        if Path(table.source).suffix.lower() in (*GIS_FORMATS, ".zip", ".kmz"):  # its geometry is its last two columns
            if headings[-2:] == ["latitude", "longitude"]:
                return _in_figures(table, "longitude", "latitude")._replace(crs="EPSG:4326")
            if headings[-2:] == ["easting", "northing"]:
                return _in_figures(table, "easting", "northing")
        filled = [heading for heading in headings if any(table.columns[heading])]
        pair = position_headings(filled, IN_DEGREES, IN_METRES)
        off_grids = {heading: heading for heading in filled if not any(headings_for(r, [heading]) for r in IN_METRES)}
        in_words = not pair or (has_role(pair[0], *IN_DEGREES) and not _are_figures(table, *pair))
        if in_words and (found := _as_for_sites(table, off_grids)):
            return found
        if pair:
            return _in_figures(table, *pair)
    raise FileError(
        f"Cannot tell where the stations of {table.source} lie. Head two columns longitude and latitude, or x and y,"
        f" or name them with --columns X,Y. It has {some_of([*map(quoted, table.columns)], 12)}."
    )


def _are_figures(table: DataTable, *headings: str) -> bool:
    cells = (cell for heading in headings for cell in table.columns[heading])
    return all(is_number(cell) or cell.lower() in ("", *NOT_A_NUMBER) for cell in cells)


def _as_for_sites(table: DataTable, columns: dict[str, str]) -> _Places | None:
    """Degrees, grid references and geopoints. `columns` gives the table's heading for each that the reader is shown."""
    shown = [FileColumn(name, table.columns[own], place) for place, (name, own) in enumerate(columns.items(), 1)]
    found = find_positions(["position"], {}, shown, ImportOptions(keep_as_extras=True))[0].get("position")
    if not found:
        return None
    degrees, is_converted = np.full((len(table), 2), np.nan), False
    for row, text in enumerate(found.column.cells):
        try:
            if text:
                check_position(text)
                position = parse_position(text)
                degrees[row] = position.latitude_longitude()
                is_converted |= position.epsg != 4326
        except AnswerError as error:
            raise FileError(f"{table.source}, {table.places[row]}: {error}.") from None
    headings = [columns[part.heading] for part in found.parts]
    return _Places(headings, degrees[:, 1], degrees[:, 0], True, "EPSG:4326" if is_converted else None)


def _in_figures(table: DataTable, x: str, y: str) -> _Places:
    """Two columns of numbers. Unless a column names their CRS, it is left for the survey to settle."""
    places = _Places([x, y], np.array(table.numbers(x)), np.array(table.numbers(y)), has_role(x, *IN_DEGREES))
    for heading, values in ((x, places.x), (y, places.y)):
        if counts_backwards(heading):
            np.negative(np.abs(values), out=values)
    if places.in_degrees:
        return places
    if named := table.heading_for(Role.CRS):
        systems = set(table.columns[named]) - {""}
        if len(systems) > 1:
            raise FileError(f"{table.source} has more than one CRS in {quoted(named)}. Give all its stations in one.")
        places = places._replace(headings=[x, y, named], crs=next(iter(systems), None))
    x_unit, y_unit = _length_of(table, x), _length_of(table, y)
    either = x_unit or y_unit
    return places._replace(units=(x_unit or either, y_unit or either)) if either else places


def _length_of(table: DataTable, heading: str) -> Unit | None:
    written = table.units.get(heading) or written_unit(heading)
    unit = find_unit(written)
    if written and not (unit and unit.quantity in ("length", "angle")):
        raise FileError(
            f"{table.source} gives {quoted(heading)} in {quoted(written)}, which is not a length that fieldkit knows."
            " Write m, km, ft or us-ft in its place."
        )
    return unit if unit and unit.quantity == "length" else None


def _label_heading(table: DataTable, asked: str | None, unexplained: Sequence[str]) -> str:
    """The column asked for, else one headed as a substrate, else the only one that is neither position nor name."""
    if asked:
        return table.require(asked)
    if headed := table.heading_for(Role.SUBSTRATE):
        return headed
    if len(unexplained) == 1:
        return unexplained[0]
    raise FileError(
        f"Cannot tell which column of {table.source} holds the substrate. Name it with --label. It has"
        f" {some_of([*map(quoted, table.columns)], 12)}."
    )


def _names(table: DataTable, heading: str | None) -> list[str]:
    """A station with no name is called by its row."""
    names = table.columns[heading] if heading else table.places
    shown = [name if name.isprintable() else quoted(name) for name in names]
    return [name or place for name, place in zip(shown, table.places, strict=True)]


def read_stations(table: DataTable, label: str | None = None, columns: Sequence[str] = ()) -> Stations:
    places = _places(table, columns)
    others = [heading for heading in table.columns if heading not in places.headings]
    naming = [heading for role in (Role.SITE, Role.ID, Role.SAMPLE) for heading in headings_for(role, others)]
    measured = [each for each in others if could_be_z(each) or has_role(each, *COORDINATES, Role.DATE, Role.TIME)]
    label = _label_heading(table, label, [heading for heading in others if heading not in (*naming, *measured)])
    # A column headed site may name the whole bay, so the names come from the column that tells most rows apart.
    name = max(
        (heading for heading in naming if heading != label),
        key=lambda heading: len(set(table.columns[heading])),
        default=None,
    )
    position = f"position, in {places.units[0].name}" if places.units else "position"
    stations = Stations(
        source=table.source,
        names=_names(table, name),
        labels=[clean_label(text) for text in table.columns[label]],
        x=places.x,
        y=places.y,
        x_heading=places.headings[0],
        y_heading=places.headings[:2][-1],
        columns_taken=what_was_taken(table.columns, {position: places.headings, "substrate": [label], "name": [name]}),
        in_degrees=places.in_degrees,
        crs=places.crs,
        units=places.units,
    )
    has_position = np.isfinite(stations.x + stations.y)
    if not any(substrate and placed for substrate, placed in zip(stations.labels, has_position, strict=True)):
        raise FileError(f"No row of {table.source} has both a position and a substrate in {quoted(label)}.")
    return stations

"""The ground-truth stations with their predictions, as a table or as GeoJSON."""

import math
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from fieldkit.errors import FileError
from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.surveys import Seabed
from fieldkit.mbes.training import Trained
from fieldkit.survey.coordinates import WGS84, convert, parse_crs
from fieldkit.writers.endings import GEOJSON, check_ending, has_ending
from fieldkit.writers.gis import write_points
from fieldkit.writers.results import Basis, Column, ResultTable
from fieldkit.writers.tables import TABLE_FORMATS, write_table

_DEGREE_PLACES = 8


def _rounded(name: str, values: Iterable[float], places: int) -> Column:
    return Column(name, [round(float(value), places) if math.isfinite(value) else None for value in values], "number")


def _in_degrees(trained: Trained, seabed: Seabed) -> tuple[Array, Array]:
    x, y = np.array([(station.x, station.y) for station in trained.stations]).T
    return convert(parse_crs(seabed.survey.crs, "The survey"), WGS84, x, y)


def station_table(trained: Trained, seabed: Seabed) -> ResultTable:
    stations = trained.stations
    columns = [Column("station", [each.name for each in stations])]
    if seabed.survey.crs:
        longitudes, latitudes = _in_degrees(trained, seabed)
        columns += [_rounded("longitude", longitudes, _DEGREE_PLACES), _rounded("latitude", latitudes, _DEGREE_PLACES)]
    columns += [
        _rounded("x", [each.x for each in stations], 3),
        _rounded("y", [each.y for each in stations], 3),
        Column("observed", [each.observed for each in stations]),
        Column("predicted", [each.predicted for each in stations], basis=Basis.PREDICTED),
        Column("block", [each.block for each in stations], "number"),
        Column("edge", [None if each.edge is None else int(each.edge) for each in stations], "number"),
        Column("status", [each.status for each in stations]),
        _rounded("distance_m", [each.near.distance_m for each in stations], 2),
    ]
    return ResultTable("Stations", columns)


def check_station_file(path: Path | None, seabed: Seabed) -> None:
    check_ending(path, (*GEOJSON, *TABLE_FORMATS))
    if path and has_ending(path, GEOJSON) and not seabed.survey.crs:
        raise FileError(f"{path} would need longitude and latitude, and the soundings have no CRS. Write a .csv.")


def write_stations(path: Path, trained: Trained, seabed: Seabed) -> None:
    table = station_table(trained, seabed)
    if has_ending(path, GEOJSON):
        longitudes, latitudes = _in_degrees(trained, seabed)
        properties = table.without("longitude", "latitude")
        write_points(path, longitudes.tolist(), latitudes.tolist(), properties, places=_DEGREE_PLACES)
    else:
        write_table(path, table)

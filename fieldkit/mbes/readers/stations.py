"""Ground-truth stations from a table: a position and a substrate for each, placed in the survey's own CRS."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fieldkit.errors import FileError
from fieldkit.importers.datatable import DataTable
from fieldkit.mbes.arithmetic.classes import clean_label
from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.readers.text import X_NAMES, Y_NAMES, axis_name
from fieldkit.survey import coordinates as places
from fieldkit.survey.wording import quoted, some_of

_LONGITUDES = ("longitude", "long", "lon", "lng", "decimallongitude")
_LATITUDES = ("latitude", "lat", "decimallatitude")
_LABELS = ("class", "substrate", "label", "substrate1", "dominantsubstrate", "sediment", "seabed", "habitat", "type")
_IDS = ("station", "stationid", "id", "site", "sample", "sampleid", "name")


@dataclass(frozen=True)
class Stations:
    source: str
    names: list[str]
    labels: list[str | None]
    x: Array  # as the table gives them; NaN where it gives none
    y: Array
    headings: tuple[str, str]
    label_heading: str

    def readings(self, survey_crs: str, source_crs: str, given_crs: str | None) -> list[tuple[Array, Array]]:
        """The positions in the survey's CRS, for each CRS that the table might be in."""
        in_degrees = axis_name(self.headings[0]) in (*_LONGITUDES, *_LATITUDES)
        if not survey_crs:
            if in_degrees or given_crs:
                raise FileError(
                    f"The soundings have no CRS, so the stations of {self.source} cannot be placed on them. Import them"
                    " again with --crs and --replace, or give the stations x and y in the soundings' own coordinates."
                )
            return [(self.x, self.y)]
        target, known = places.parse_crs(survey_crs, "The survey"), np.isfinite(self.x + self.y)
        if given_crs:
            systems = [places.parse_crs(given_crs, "--stations-crs")]
        elif places.looks_like_degrees(
            np.median(self.x[known], keepdims=True), np.median(self.y[known], keepdims=True)
        ):
            systems = [places.WGS84, target][: 1 if in_degrees else 2]
        else:
            systems = [places.parse_crs(source_crs, "The survey"), target]
        return [places.convert(system, target, self.x, self.y) for system in systems]


def _heading(table: DataTable, names: Sequence[str]) -> str | None:
    held = {axis_name(heading): heading for heading in reversed(table.columns)}
    return next((held[name] for name in names if name in held), None)


def _position_headings(table: DataTable, asked: Sequence[str]) -> tuple[str, str]:
    if len(asked) == 2:
        return table.require(asked[0]), table.require(asked[1])
    for xs, ys in () if asked else ((_LONGITUDES, _LATITUDES), (X_NAMES, Y_NAMES)):
        if (x := _heading(table, xs)) and (y := _heading(table, ys)):
            return x, y
    raise FileError(
        f"Cannot tell where the stations of {table.source} lie. Head two columns longitude and latitude, or x and y,"
        f" or name them with --columns X,Y. It has {some_of([*map(quoted, table.columns)], 12)}."
    )


def read_stations(table: DataTable, label: str | None = None, columns: Sequence[str] = ()) -> Stations:
    x, y = _position_headings(table, columns)
    id_ = _heading(table, _IDS)
    others = [heading for heading in table.columns if heading not in (x, y, id_)]
    label = table.require(label) if label else _heading(table, _LABELS) or (others[0] if len(others) == 1 else None)
    if not label:
        raise FileError(
            f"Cannot tell which column of {table.source} holds the substrate. Name it with --label. It has"
            f" {some_of([*map(quoted, table.columns)], 12)}."
        )
    ids = table.columns[id_] if id_ and id_ != label else table.places
    names = [name if name.isprintable() else quoted(name) for name in ids]
    names = [name or place for name, place in zip(names, table.places, strict=True)]
    labels = [clean_label(text) for text in table.columns[label]]
    stations = Stations(
        table.source, names, labels, np.array(table.numbers(x)), np.array(table.numbers(y)), (x, y), label
    )
    if not any(label and known for label, known in zip(labels, np.isfinite(stations.x + stations.y), strict=True)):
        raise FileError(f"No row of {table.source} has both a position and a substrate in {quoted(label)}.")
    return stations

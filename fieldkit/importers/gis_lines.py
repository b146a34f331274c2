"""The lines and outlines of a GIS file, to draw on a map."""

import io
import struct
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fieldkit.errors import FileError
from fieldkit.importers.gis_layers import GIS_FORMATS, gis_sheets
from fieldkit.importers.options import ImportOptions
from fieldkit.survey.coordinates import WGS84, convert, looks_like_degrees, parse_crs

Points = NDArray[np.float64]  # a row of x and y for each

_POINT, _LINE, _POLYGON, _LAST_COLLECTION = 1, 2, 3, 7  # the codes of well-known binary
_BREAK = np.full((1, 2), np.nan)


def read_lines(path: Path) -> Points:
    """Longitudes and latitudes along every line of every layer, with a row of NaN after each line."""
    import pyogrio

    if path.suffix.lower() not in GIS_FORMATS:
        raise FileError(f"{path} is not a GeoPackage, shapefile, GeoJSON, KML or GPX file.")
    gis_sheets(path, ImportOptions(sheet=""))  # which refuses a file that could send GDAL to the network
    try:
        with warnings.catch_warnings(action="ignore"):
            layers = [_layer(path, name) for name, shape in pyogrio.list_layers(path) if shape]
    except (RuntimeError, ValueError, struct.error) as error:
        raise FileError(f"{path} is not a sound {GIS_FORMATS[path.suffix.lower()]} file ({error}).") from None
    points = np.vstack([_BREAK, *layers])
    if not np.isfinite(points).any():
        raise FileError(f"{path} has no lines.")
    return np.where(np.isfinite(points), points, np.nan)


def _layer(path: Path, name: str) -> Points:
    from pyogrio import raw

    about, _, shapes, _ = raw.read(path, layer=name, columns=[], force_2d=True)
    lines = [line for shape in shapes if shape for line in _lines(io.BytesIO(shape))]
    points = np.vstack([_BREAK, *(part for line in lines for part in (line, _BREAK))])
    known = points[np.isfinite(points).all(axis=1)]
    if not len(known):
        return _BREAK
    system = parse_crs(about["crs"], path) if about["crs"] and "Undefined" not in about["crs"] else None
    if system and not (system.is_engineering or system.is_geographic):
        return np.column_stack(convert(system, WGS84, *points.T))
    # GeoJSON counts as degrees unless it says otherwise, even when its figures are metres.
    if not looks_like_degrees(*known.T) or (system and system.is_engineering):
        raise FileError(f"{path} does not say what coordinate system it is in. Save it again from a GIS, with one.")
    return np.column_stack(convert(system or WGS84, WGS84, *points.T))


def _lines(shape: io.BytesIO) -> Iterator[Points]:
    order = "<" if shape.read(1) == b"\x01" else ">"

    def number() -> int:
        return int(struct.unpack(f"{order}I", shape.read(4))[0])

    def points(count: int) -> Points:
        return np.frombuffer(shape.read(16 * count), f"{order}f8").reshape(-1, 2)

    kind = number()
    if kind == _POINT:
        points(1)
    elif kind == _LINE:
        yield points(number())
    elif kind <= _LAST_COLLECTION:
        for _ in range(number()):
            yield from [points(number())] if kind == _POLYGON else _lines(shape)

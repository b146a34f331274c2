"""Result tables for a GIS: points as GeoJSON, GeoPackage or KML, and any shapes as a GeoPackage."""

import datetime
import io
import json
import math
import struct
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from fieldkit.overwrite import replacing
from fieldkit.writers.endings import GEOJSON, GEOPACKAGE, GIS_POINTS, check_ending, has_ending
from fieldkit.writers.results import Column, ResultTable, as_text

Point = tuple[float, float]
Ring = Sequence[Sequence[float]]

_RESERVED = ("fid", "geom")  # a GeoPackage's own columns


def write_points(
    path: Path, longitudes: Iterable[float], latitudes: Iterable[float], table: ResultTable, *, places: int = 7
) -> None:
    """A feature for each row, in order, in WGS84, with no geometry if it has no position. Seven places are 1 cm."""
    check_ending(path, GIS_POINTS)
    points = [
        (round(x, places), round(y, places)) if math.isfinite(x + y) else None
        for x, y in zip(longitudes, latitudes, strict=True)
    ]
    if has_ending(path, GEOJSON):
        _write_geojson(path, points, table)
    else:
        _write_layer(
            path, [point and struct.pack("<BIdd", 1, 1, *point) for point in points], "Point", "EPSG:4326", table
        )


def write_polygons(path: Path, polygons: Iterable[Sequence[Ring]], crs: str | None, table: ResultTable) -> None:
    """A feature for each row. A polygon is its outer ring and then its holes, as in GeoJSON."""
    check_ending(path, GEOPACKAGE)
    _write_layer(path, list(map(_polygon_wkb, polygons)), "Polygon", crs, table)


def _polygon_wkb(rings: Sequence[Ring]) -> bytes:
    parts = [struct.pack("<BII", 1, 3, len(rings))]
    for ring in rings:
        parts.append(struct.pack(f"<I{2 * len(ring)}d", len(ring), *(number for corner in ring for number in corner)))
    return b"".join(parts)


def _write_geojson(path: Path, points: Sequence[Point | None], table: ResultTable) -> None:
    """RFC 7946."""
    columns = table.for_programs()
    names, rows = [column.name for column in columns], zip(*(column.typed() for column in columns), strict=True)
    features = [
        {
            "type": "Feature",
            "geometry": point and {"type": "Point", "coordinates": point},
            "properties": dict(zip(names, row, strict=True)),
        }
        for point, row in zip(points, rows, strict=True)
    ]
    collection = {"type": "FeatureCollection", "features": features}
    with replacing(path, table.title) as draft:
        text = json.dumps(collection, ensure_ascii=False, allow_nan=False, default=datetime.date.isoformat)
        draft.write_text(text, encoding="utf-8")


def _write_layer(path: Path, shapes: Sequence[bytes | None], kind: str, crs: str | None, table: ResultTable) -> None:
    import numpy as np
    from pyogrio import raw

    columns = table.for_programs()
    is_package = has_ending(path, GEOPACKAGE)
    names = _distinct([column.name for column in columns], _RESERVED if is_package else ())
    # GeoPackage 1.2 opens without a warning in older QGIS. A placemark is labelled by the table's first column.
    options = {"VERSION": "1.2"} if is_package else {"NameField": names[0]}
    written = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # of a local grid, which has no system
        raw.write(
            written,
            np.array(shapes, dtype=object),
            [_field(column) for column in columns],
            names,
            layer=table.title,
            driver="GPKG" if is_package else "KML",
            geometry_type=kind,
            crs=crs or None,
            dataset_options=options,
        )
    with replacing(path, table.title) as draft:
        draft.write_bytes(written.getvalue())


def _distinct(names: Sequence[str], reserved: Sequence[str]) -> list[str]:
    """GDAL takes names that differ only in case for one."""
    taken, distinct = set(reserved), []
    for name in names:
        while name.casefold() in taken:
            name += "_"
        taken.add(name.casefold())
        distinct.append(name)
    return distinct


def _field(column: Column) -> Any:
    """An array of the narrowest type that holds every cell, with NaN, NaT or None for an empty one."""
    import numpy as np

    values = column.typed()
    types = {type(value) for value in values if value is not None}
    if types == {datetime.date}:
        return np.array(values, dtype="datetime64[D]")
    if types and all(issubclass(each, int | float) for each in types):
        return np.array(values, dtype=float if None in values else None)
    return np.array([as_text(cell) or None for cell in column.cells], dtype=object)

"""Points for a GIS, as GeoJSON (RFC 7946): WGS84, longitude first."""

import datetime
import json
import math
from collections.abc import Iterable
from pathlib import Path

from fieldkit.overwrite import replacing
from fieldkit.writers.results import ResultTable


def write_points(
    path: Path, longitudes: Iterable[float], latitudes: Iterable[float], table: ResultTable, *, places: int = 7
) -> None:
    """A feature for each row, in order. One with no position has a null geometry. Seven places are a centimetre."""
    columns = table.for_programs()
    names, rows = [column.name for column in columns], zip(*(column.typed() for column in columns), strict=True)
    features = []
    for x, y, row in zip(longitudes, latitudes, rows, strict=True):
        point = {"type": "Point", "coordinates": [round(x, places), round(y, places)]} if math.isfinite(x + y) else None
        features.append({"type": "Feature", "geometry": point, "properties": dict(zip(names, row, strict=True))})
    collection = {"type": "FeatureCollection", "features": features}
    with replacing(path, table.title) as draft:
        text = json.dumps(collection, ensure_ascii=False, allow_nan=False, default=datetime.date.isoformat)
        draft.write_text(text, encoding="utf-8")

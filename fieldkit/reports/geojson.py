"""Points for a GIS, as GeoJSON (RFC 7946): WGS84, longitude first."""

import json
import math
from collections.abc import Iterable
from pathlib import Path

from fieldkit.overwrite import replacing
from fieldkit.reports.tables import Columns


def json_rows(columns: Columns) -> list[dict[str, str | float | None]]:
    """A table's rows, with null for an empty cell or NaN."""

    def value(cell: str | float | None) -> str | float | None:
        return None if cell == "" or (isinstance(cell, float) and not math.isfinite(cell)) else cell

    return [dict(zip(columns, map(value, row), strict=True)) for row in zip(*columns.values(), strict=True)]


def write_points(
    path: Path, longitudes: Iterable[float], latitudes: Iterable[float], properties: Columns, kind: str
) -> None:
    """A feature for each row, in order. One with no position has a null geometry."""
    features = [
        {
            "type": "Feature",
            "geometry": None if math.isnan(x + y) else {"type": "Point", "coordinates": [round(x, 7), round(y, 7)]},
            "properties": row,
        }
        for x, y, row in zip(longitudes, latitudes, json_rows(properties), strict=True)
    ]
    with replacing(path, kind) as draft:
        text = json.dumps({"type": "FeatureCollection", "features": features}, ensure_ascii=False, allow_nan=False)
        draft.write_text(text, encoding="utf-8")

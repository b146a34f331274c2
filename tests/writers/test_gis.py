import math
import struct
from pathlib import Path

import pytest
from pyogrio import raw

from fieldkit.writers.gis import write_points, write_polygons
from fieldkit.writers.results import Column, ResultTable

TABLE = ResultTable(
    "Sites",
    [
        Column("site", ["Łódź <b>&", "007"]),
        Column("date", ["2026-06-15", None], "date"),
        Column("hqa", [41, None], "number"),
        Column("FID", ["a", "a"]),
    ],
)


@pytest.mark.parametrize(("name", "label"), [("a.gpkg", "site"), ("a.KML", "Name")])
def test_points_keep_their_text_numbers_and_places(name, label):
    write_points(Path(name), [19.46, math.nan], [51.76, math.nan], TABLE)
    meta, _, shapes, fields = raw.read(name)
    found = dict(zip(meta["fields"], fields, strict=True))
    assert list(found[label]) == ["Łódź <b>&", "007"]
    assert found["hqa"][0] == 41
    assert math.isnan(found["hqa"][1])
    assert struct.unpack_from("<dd", shapes[0], 5) == (19.46, 51.76)
    assert shapes[1] is None


def test_polygons_keep_their_holes_and_system():
    outer, hole = [(0, 0), (9, 0), (9, 9), (0, 0)], [(5, 1), (8, 1), (8, 4), (5, 1)]
    write_polygons(Path("a.gpkg"), [[outer, hole], [outer]], "EPSG:32630", TABLE)
    meta, _, shapes, _ = raw.read("a.gpkg")
    assert (meta["crs"], meta["geometry_type"]) == ("EPSG:32630", "Polygon")
    assert [struct.unpack_from("<I", shape, 5)[0] for shape in shapes] == [2, 1]

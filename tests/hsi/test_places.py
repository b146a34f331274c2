"""Positions in a table are read as `import` reads them."""

import json
from pathlib import Path

import pytest

from tests.conftest import write_csv

HABITAT = {"site": "a", "temperature": 12, "hiding": "many", "pools": "present"}
WARSAW, CHESS = (21.01, 52.23), (-0.52, 51.68)
POLISH = ["--crs", "EPSG:2180"]


def score(run, columns, options, status=0):
    table = write_csv("t.csv", HABITAT | columns)
    return run("hsi", "score", "--table", table, "--geojson", "o.geojson", *options, status=status)


@pytest.mark.parametrize(
    ("columns", "options", "expected"),
    [
        ({"Grid ref": "TQ 0263 9897"}, [], CHESS),
        ({"geopoint": "51.68 -0.52 60 5"}, [], CHESS),
        ({"Lat": "51 40 48N", "Long": "0 31 05W"}, [], CHESS),
        ({"BNG_X": 502630, "BNG_Y": 198970, "epsg": 27700}, POLISH, CHESS),
        ({"X": 486800, "Y": 637400}, [*POLISH, "--x-is", "northing"], WARSAW),
        ({"Easting": 637400, "Northing": 486800}, POLISH, WARSAW),
        ({"X": 6580800, "Y": 674000}, ["--crs", "3006"], (18.06, 59.33)),  # only the northing can be so large
    ],
)
def test_where_a_row_is(run, columns, options, expected):
    score(run, columns, options)
    (point,) = json.loads(Path("o.geojson").read_bytes())["features"]
    assert point["geometry"]["coordinates"] == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"X": 486800, "Y": 637400}, POLISH, "--x-is northing"),
        ({"x": 2502630, "y": 198970}, ["--crs", "27700"], "outside the area"),
        ({"position": "2502630 198970 EPSG:27700"}, [], "outside the area"),
        ({"E": 1.5, "N": 2.5}, [], "needs positions"),
    ],
)
def test_what_is_refused(run, columns, options, message):
    assert message in score(run, columns, options, status=1).err

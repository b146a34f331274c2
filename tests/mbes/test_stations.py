"""Where stations lie, from GIS files and from tables. All are constructed."""

import struct
from pathlib import Path

import numpy as np
import pytest
from pyogrio import raw
from pyproj import CRS, Transformer

from fieldkit.errors import FileError
from fieldkit.importers.datatable import read_data_table
from fieldkit.mbes.arithmetic import validation
from fieldkit.mbes.readers.stations import read_stations
from tests.mbes.test_maps import bed, stations
from tests.mbes.test_readers import write, write_tiff

EAST, NORTH = np.array([400_010.0, 400_300.0]), np.array([5_399_900.0, 5_399_700.0])
LONGITUDE, LATITUDE = Transformer.from_crs(32619, 4326, always_xy=True).transform(EAST, NORTH)


def write_points(name, x, y, crs, /, **fields):
    points = np.array([struct.pack("<BIdd", 1, 1, *point) for point in zip(x, y, strict=True)], object)
    cells = [np.array(each, object) for each in fields.values()]
    raw.write(name, points, cells, list(fields), geometry_type="Point", crs=crs)
    return name


def places(name, crs=32619, *, columns=(), given=None):
    found, wkt = read_stations(read_data_table(Path(name)), columns=columns), CRS(crs).to_wkt()
    assert found.labels == ["sand", "rock"]
    return found.possible_positions(wkt, wkt, given)


@pytest.mark.parametrize("given", [None, "EPSG:32619"])
@pytest.mark.parametrize("name", ["s.gpkg", "s.shp", "s.geojson"])
def test_the_geometry_outranks_attributes_that_look_like_positions(name, given):
    stale = {"longitude": ["1.5", "2.5"], "latitude": ["3.5", "4.5"], "x": ["1", "2"], "y": ["3", "4"]}
    write_points(name, EAST, NORTH, "EPSG:32619", **stale, substrate=["sand", "rock"])
    np.testing.assert_allclose(places(name, given=given), [(EAST, NORTH)], rtol=0, atol=0.01)


@pytest.mark.filterwarnings("ignore:'crs' was not provided")
def test_a_shapefile_with_no_system_is_in_the_surveys():
    write_points("s.shp", EAST, NORTH, None, lon=["1.5", "2.5"], lat=["3.5", "4.5"], substrate=["sand", "rock"])
    np.testing.assert_allclose(places("s.shp")[0], (EAST, NORTH), rtol=0, atol=0.01)


GPX = '<gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1">{}</gpx>'
WAYPOINT = '<wpt lat="{Latitude}" lon="{Longitude}"><ele>3</ele><name>{Station}</name><desc>{Class}</desc></wpt>'
KML = '<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{}</Document></kml>'
PLACEMARK = (
    "<Placemark><name>{Station}</name><description>{Class}</description>"
    "<Point><coordinates>{Longitude},{Latitude}</coordinates></Point></Placemark>"
)


@pytest.mark.parametrize(
    ("command", "name", "whole", "each"),
    [("train", "s.gpx", GPX, WAYPOINT), ("compare", "s.kml", KML, PLACEMARK)],
    ids=["gpx", "kml"],
)
def test_the_commands_take_gpx_and_kml(run, monkeypatch, command, name, whole, each):
    monkeypatch.setattr(validation, "TREES", 2)
    monkeypatch.setattr(validation, "_BASELINE_TREES", 1)
    run("mbes", "import", write_tiff("bay.tif", bed()[:40, :60], cell=5), "--name", "bay")
    write(whole.format("".join(each.format(**row) for row in stations())), name)
    more = ("--out", "m.json") if command == "train" else ("--classifiers", "none", "--clusters", 2)
    result = run("mbes", command, "bay", "--stations", name, "--repeats", 3, "--radius", 10, "--json", *more)
    assert "longitude, latitude as position" in result.err
    assert result.json["stations_matched"] == 6


def table(head, line, x=LONGITUDE, y=LATITUDE):
    rows = [f"{line.format(x=x, y=y)},{label}\n" for x, y, label in zip(x, y, ["sand", "rock"], strict=True)]
    return write(head + "\n" + "".join(rows), "s.csv")


@pytest.mark.parametrize(
    ("head", "line", "x", "y"),
    [
        ("decimalLatitude,decimalLongitude,class", "{y},{x}", LONGITUDE, LATITUDE),
        ("Lat (N),Long (W),class", "{y},{x}", -LONGITUDE, LATITUDE),
        ("lat,lon,class", "48 {y} N,70 {x} W", (-LONGITUDE - 70) * 60, (LATITUDE - 48) * 60),
        ("lat,lon,class", "{y},{x}", LONGITUDE + 360, LATITUDE),
        ("geopoint,class", "{y} {x} 0 5", LONGITUDE, LATITUDE),
        ("WKT,class", "POINT ({x} {y})", LONGITUDE, LATITUDE),
        ("Easting (ft),Northing (ft),class", "{x},{y}", EAST / 0.3048, NORTH / 0.3048),
        ("x,y,class\nkm,km,", "{x},{y}", EAST / 1000, NORTH / 1000),
        ("x,y,epsg,class", "{x},{y},32620", *Transformer.from_crs(32619, 32620).transform(EAST, NORTH)),
    ],
)
def test_positions_under_their_usual_headings(head, line, x, y):
    np.testing.assert_allclose(places(table(head, line, x, y))[0], (EAST, NORTH), rtol=0, atol=0.01)


def test_columns_that_cannot_be_told_are_named_with_an_option():
    name = table("along,up,class", "{x} W,{y} N", -LONGITUDE, LATITUDE)
    with pytest.raises(FileError, match="--columns X,Y"):
        places(name)
    np.testing.assert_allclose(places(name, columns=["along", "up"])[0], (EAST, NORTH), rtol=0, atol=0.01)


def test_grid_references():
    write("NGR,class\nSX 4712 5234,sand\nSX 47 52 ,rock\n", "s.csv")
    with pytest.raises(FileError, match="row 3"):
        places("s.csv", 27700)
    write("NGR,class\nSX 4712 5234,sand\nSX 47125 52345,rock\n", "s.csv")
    np.testing.assert_allclose(places("s.csv", 27700), [([247_120, 247_125], [52_340, 52_345])], rtol=0, atol=0.01)


def test_on_polands_grid_the_survey_tells_which_way_x_runs():
    east, north = [637_000, 637_100], [486_000, 486_100]
    np.testing.assert_allclose(places(table("X,Y,class", "{y},{x}", east, north), 2180)[1], (east, north))


def test_a_unit_that_is_not_known_is_refused():
    with pytest.raises(FileError, match="'varas', which is not a length"):
        places(table("x (varas),y (varas),class", "{x},{y}", EAST, NORTH))

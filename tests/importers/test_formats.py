"""Every kind of workbook and GIS file gives what the same table does as CSV."""

import json
import shutil
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest
from pyogrio import raw

from fieldkit.importers import sheets
from fieldkit.store import open_store
from fieldkit.survey.positions import parse_position
from tests.conftest import stored, write_csv
from tests.importers import workbooks

WRITERS = [workbooks.xlsx, workbooks.strict, workbooks.ods, workbooks.xls, workbooks.xlsb]


def listed():
    with open_store("fieldkit.db") as store:
        return [each.answers for each in store.surveys(entry.id for entry in store.entries(kind="site"))]


def degrees(answers):
    return parse_position(answers["position"]).latitude_longitude()


@pytest.mark.parametrize("write", WRITERS)
def test_a_workbook_is_read_as_it_is_shown_with_merged_cells_filled(run, write):
    rows = [
        ["Spring visits", "", "", ""],
        ["site", "river", "raleigh.shade", "ph"],
        [(7, "000"), "Łyna", (0.07, "0%"), 7.25],
        ["NA", "", (0.505, "0.0%"), 7],
    ]
    run("import", "trout", write(rows, [(0, 0, 0, 3), (2, 1, 3, 1)]))
    assert [survey.answers for survey in stored()] == [
        {"site": "007", "river": "Łyna", "raleigh.shade": "7", "ph": "7.25"},
        {"site": "NA", "river": "Łyna", "raleigh.shade": "50.5", "ph": "7"},
    ]


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize("limit", ["MOST_ROWS", "MOST_CELLS"])
def test_every_workbook_has_the_limits(run, monkeypatch, write, limit):
    monkeypatch.setattr(sheets, limit, 3)
    assert "over the limit" in run("import", "trout", write([["site", "ph"], *[["a", 7]] * 4]), status=1).err


def test_a_small_file_cannot_ask_for_a_vast_sheet(run):
    assert "over the limit" in run("import", "trout", workbooks.ods([["site"]], rows_repeated=10**9), status=1).err
    far = workbooks.xlsx([["site"], ["a"], *[[]] * 90_000, [*[None] * 700, "x"]])
    assert "row 90,003 and column ZY" in run("import", "trout", far, status=1).err


def test_content_outranks_the_ending(run):
    Path(workbooks.xlsx([["site", "ph"], ["a", 7]])).rename("one.csv")
    Path("other.xls").write_text("site\tph\nb\t6\n")
    for name in ("one.csv", "other.xls"):
        run("import", "trout", name)
    assert [survey.answers["ph"] for survey in stored()] == ["7", "6"]


def test_sheets_that_are_not_used_are_named(run):
    file = workbooks.xlsx([["site", "ph"], ["a", 7]], Codes=[["A", "good"]], Notes=[["Ask first"]])
    assert "Sheets not used: 'Codes', 'Notes'." in run("import", "trout", file).err


# Ordnance Survey's worked example of its grid, in ETRS89. Without OSTN15 that holds to 5 m.
CAISTER, ON_THE_GRID = (52.657979, 1.716052), (651409.903, 313177.270)


def layer(name, point, crs):
    shapes = np.array([struct.pack("<BIdd", 1, 1, *point)], dtype=object)
    fields = [np.array(["Łąka"], dtype=object)]
    raw.write(
        name, shapes, fields, ["name"], geometry_type="Point", crs=crs, driver="KML" if name.endswith("kml") else None
    )
    return name


@pytest.mark.parametrize("name", ["s.gpx", "s.kml", "s.geojson", "s.gpkg", "s.shp"])
def test_sites_come_from_gis_files(run, name):
    on_a_grid = name.endswith((".gpkg", ".shp"))
    run("sites", "import", layer(name, *((ON_THE_GRID, "EPSG:27700") if on_a_grid else (CAISTER[::-1], "EPSG:4326"))))
    [site] = listed()
    assert (list(site), site["site"]) == (["position", "site"], "Łąka")
    assert degrees(site) == pytest.approx(CAISTER, abs=1e-4)


def test_a_zipped_shapefile_with_no_system_asks_for_it(run):
    Path("parts").mkdir()
    layer("parts/s.shp", ON_THE_GRID, "EPSG:27700")
    for ending in ("prj", "cpg"):
        Path(f"parts/s.{ending}").unlink()
    shutil.make_archive("s", "zip", "parts")
    assert "--crs" in run("sites", "import", "s.zip", status=1).err
    run("sites", "import", "s.zip", "--crs", "EPSG:27700")
    assert (listed()[0]["site"], degrees(listed()[0])) == ("Łąka", pytest.approx(CAISTER, abs=1e-4))


def test_every_folder_of_a_kmz_is_read(run):
    folder = "<Folder><name>{0}</name><Placemark><name>{0}</name><Point><coordinates>-2,54,0</coordinates></Point></Placemark></Folder>"  # noqa: E501
    with zipfile.ZipFile("s.kmz", "w") as archive:
        body = folder.format("Alder") + folder.format("Birch")
        archive.writestr("doc.kml", f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{body}</Document></kml>')
    run("sites", "import", "s.kmz")
    assert listed() == [{"site": name, "position": "54 -2"} for name in ("Alder", "Birch")]


@pytest.mark.parametrize("name", ["s.gpx", "s.kml", "s.geojson", "s.gpkg", "s.shp"])
def test_a_gis_file_cannot_send_gdal_elsewhere(run, name):
    write_csv("other.csv", {"name": "secret"})
    link = '<OGRVRTLayer name="other"><SrcDataSource>other.csv</SrcDataSource></OGRVRTLayer>'
    Path(name).write_text(f"<OGRVRTDataSource>{link}</OGRVRTDataSource>")
    Path("s.dbf").touch()
    assert "is not a sound" in run("sites", "import", name, status=1).err


def test_nor_can_the_system_of_a_geojson_file(run):
    crs = {"type": "link", "properties": {"href": "other.prj"}}
    Path("s.geojson").write_text(json.dumps({"type": "FeatureCollection", "crs": crs, "features": []}))
    assert "is a link" in run("sites", "import", "s.geojson", status=1).err


@pytest.mark.parametrize("name", ["out.gpkg", "out.kml"])
def test_an_export_for_a_gis_has_each_site_where_it_is(run, name):
    run("import", "trout", write_csv("in.csv", {"site": "Łąka", "position": "52.5 1.75"}))
    run("export", name)
    meta, _, [shape], fields = raw.read(name)
    assert struct.unpack_from("<dd", shape, 5) == (1.75, 52.5)
    assert ["Łąka"] in [list(cells) for cells in fields]
    assert meta["crs"] == "EPSG:4326"
    run("sites", "import", name)
    assert listed() == [{"site": "Łąka", "position": "52.5 1.75"}]

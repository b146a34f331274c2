"""Soundings in every format, as people really save them. All files here are constructed."""

import gzip
import json
import shutil
import socket
from pathlib import Path

import laspy
import numpy as np
import pytest
import rasterio
from pyproj import CRS, Transformer

from fieldkit.mbes.arithmetic.soundings import Cloud
from fieldkit.mbes.readers.soundings import read_soundings
from fieldkit.mbes.surveys import open_seabed
from fieldkit.store import open_store
from fieldkit.store import soundings as held
from tests.mbes.test_features import points_of

XYZ = (np.random.default_rng(0).random((60, 3)) * (30, 30, 5) + (400_000, 5_400_000, -25)).round(2)
Z = -20 - np.arange(48, dtype="float32").reshape(6, 8) / 4


def text(line="{x:.2f} {y:.2f} {z:.2f}", xyz=XYZ, head=""):
    return head + "".join(line.format(x=x, y=y, z=z, n=n) + "\n" for n, (x, y, z) in enumerate(xyz, 1))


def write(content, name="s.xyz"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def write_tiff(name, z=Z, *, west=400_000, north=5_400_000, cell=2, crs="EPSG:32619", **more):
    profile = {"transform": rasterio.Affine(cell, 0, west, 0, -cell, north), "crs": crs, "dtype": z.dtype} | more
    with rasterio.open(name, "w", "GTiff", z.shape[1], z.shape[0], 1, **profile) as dataset:
        dataset.write(z, 1)
    return name


def soundings(name="s"):
    return open_seabed(Path("fieldkit.db"), name).soundings


@pytest.fixture
def bring(run):
    return lambda *arguments, status=0: run("mbes", "import", *arguments, "--name", "s", "--json", status=status)


DIALECTS = {
    "blanks": text("  {x:.2f}   {y:.2f} {z:.2f} "),
    "tabs and CRLF": text("{x}\t{y}\t{z}\r"),
    "commas and a mark": text("{x}, {y}, {z}", head="\ufeffX,Y,Z\n"),
    "decimal commas": text("{x};{y};{z}", head="Easting;Northing;Depth\n").replace(".", ","),
    "quoted decimal commas": text('"{x}","{y}","{z}"').replace(".", ","),
    "thousands": text("{x:,.2f}\t{y:,.2f}\t{z}"),
    "comments": text(head="# Survey of 3 4 2026\n\n# x y z\n") + "# end\n\n",
    "a count first": text("{x} {y} {z} 7 255 0 0", head="60\n"),
    "northing first": text("{n},{y},{x},a,{z}", head="Bay survey\nid,Northing (m),Easting (m),line,Depth (m)\n"),
    "units with blanks": text("{y} {x} {z}", head="Northing (m) Easting (m) Z (m)\n"),
    "no last newline": text().rstrip(),
    "UTF-16": text("{x}\t{y}\t{z}").encode("utf-16"),
    "gzip": gzip.compress(text().encode()),
    "no-data lines": text() + "400001 5400001 -9999\n400002 5400001 NaN\n",
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_text_dialects_give_the_same_soundings(dialect):
    cloud = read_soundings([Path(write(DIALECTS[dialect]))]).soundings
    assert isinstance(cloud, Cloud)
    assert points_of(cloud).tolist() == XYZ.tolist()


def test_a_count_headed_n_is_not_a_northing_beside_longitude(bring):
    x, y = Transformer.from_crs(32619, 4326, always_xy=True).transform(*XYZ.T[:2])
    bring(write(text("{x},{y},{z},{n}", np.c_[x, y, XYZ[:, 2]], "lon,lat,z,n\n")), "--crs", "EPSG:4326")
    np.testing.assert_allclose(points_of(soundings()), XYZ, rtol=0, atol=1e-6)


def test_unreadable_lines_are_counted_and_located(bring):
    lines = text().splitlines()
    lines[0], lines[20] = "n/a 5400001.5 -20", "400001.5 lost ping"
    result = bring(write("\n".join(lines) + "\n"))
    assert result.json["soundings"] == 58
    assert "2 unreadable lines in s.xyz; the first is line 1:" in result.err


DEGREES = XYZ / (1e5, 1e5, 1) + (-125, -10, 0)
REFUSALS = {
    "degrees": (text("{x} {y} {z}", DEGREES), [], "look like degrees"),
    "sign": (text(xyz=np.abs(XYZ)), [], "depth sign of s.xyz is ambiguous"),
    "northing first": (text("{y} {x} {z}"), ["--crs", "EPSG:32619"], "axes look swapped"),
    "latitude first": (text("{y} {x} {z}", DEGREES), ["--crs", "EPSG:4326"], "axes look swapped"),
    "metres as degrees": (text(), ["--crs", "EPSG:4326"], "outside the area"),
    "stray": (
        text() + "40000.5 5400001 -20\n",
        [],
        "1 stray sounding, far from all the rest; the first is at x 40000.5",
    ),
    "stray depth": (text() + "400000.5 5400001 -2034\n", [], "1 stray sounding"),
    "cut in a line": (text()[:-12], [], "cut short"),
    "cut in a number": (text()[:-5], [], "cut short"),
    "cut gzip": (gzip.compress(text().encode())[:-30], [], "cut short"),
    "empty": ("", [], "holds no soundings"),
    "headings only": ("x,y,z\n", [], "holds no soundings"),
    "point numbers": (text("{n} {x} {y} {z}"), [], "--columns"),
    "commas for both": (text("{x:.2f},{y:.2f},{z:.2f}").replace(".", ","), [], "decimal commas"),
    "binary": (bytes(range(256)) * 9, [], "is not XYZ text"),
    "unknown CRS": (text(), ["--crs", "EPSG:1"], "is not a known coordinate system"),
    "unknown column": (text(), ["--columns", "1,2,depth"], "--columns needs three"),
    "one place": ("500 500 -1\n" * 12, [], "same x and y"),
}


@pytest.mark.parametrize("fault", REFUSALS)
def test_bad_text_is_refused_with_its_cause_and_no_store(bring, fault):
    content, options, cause = REFUSALS[fault]
    assert cause in bring(write(content), *options, status=1).err
    assert not list(Path().glob("fieldkit.db*"))


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (text(xyz=XYZ * (1, 1, -1)), ["--z", "down"]),
        (text("{y} {x} {z}"), ["--swap-xy", "--crs", "32619"]),
        (text() + "0 0 -20\n", ["--drop-strays"]),
        (text("{n} {x} {y} {z}"), ["--columns", "2,3,4"]),
        (text("{x} {y} {z}", XYZ / (1, 1, 0.3048)), ["--z-units", "ft"]),
        (text("{x},{y},{z}", XYZ / (1, 1, 0.3048), "x,y,z (ft)\n"), []),
    ],
    ids=["down", "swap", "strays", "columns", "feet", "feet in a heading"],
)
def test_each_remedy_works(bring, content, options):
    bring(write(content), *options)
    np.testing.assert_allclose(points_of(soundings()), XYZ, rtol=1e-12)


@pytest.mark.parametrize("name", ["line.all", "line.kmall", "line.s7k", "line.XTF", "line.gsf"])
def test_raw_sonar_is_named(bring, name):
    assert "needs processing in sonar software" in bring(write(b"\0\1", name), status=1).err


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3857"])
def test_degrees_and_web_mercator_go_to_the_utm_zone(bring, crs):
    x, y = Transformer.from_crs(32619, crs, always_xy=True).transform(*XYZ.T[:2])
    assert bring(write(text("{x} {y} {z}", np.c_[x, y, XYZ[:, 2]])), "--crs", crs).json["crs"] == "EPSG:32619"
    np.testing.assert_allclose(points_of(soundings()), XYZ, rtol=0, atol=1e-6)


def test_a_grid_in_feet_stays_a_grid_in_the_same_place(bring):
    found, foot = bring(write_tiff("s.tif", west=1_000_000, north=200_000, crs="EPSG:2263")).json, 1200 / 3937
    assert (found["layout"], found["source_z_units"]) == ("grid", "us-ft")
    assert [found["spacing_m"], found["z_range_m"][1]] == pytest.approx([2 * foot, -20 * foot])
    centre = Transformer.from_crs(2263, 4326, always_xy=True).transform(1_000_008, 199_994)
    assert found["centre_lon_lat"] == pytest.approx(centre, abs=1e-7)


def test_a_grid_exported_as_points_keeps_its_order(bring):
    xyz = [(1000.5 + column, 2000.5 + row, Z[row, column]) for column in range(8) for row in range(6)]
    found = bring(write(text(xyz=xyz))).json
    assert (found["layout"], found["spacing_m"], found["crs"]) == ("grid", 1, None)
    assert points_of(soundings()).tolist() == np.array(xyz).tolist()


def test_dense_soundings_can_be_gridded(bring):
    found = bring(write(text()), "--grid", "10").json
    assert (found["layout"], found["spacing_m"], found["soundings"]) == ("grid", 10, 9)


@pytest.mark.parametrize(("gap", "declared"), [(np.nan, None), (-9999, None), (3.4028235e38, 3.4028235e38), (0, 0)])
def test_geotiff_gaps(bring, gap, declared):
    z = Z.copy()
    z[0, 0] = gap
    assert bring(write_tiff("s.tif", z, nodata=declared)).json["soundings"] == 47
    assert points_of(soundings())[0].tolist() == [400_003, 5_399_999, -20.25]


def test_geotiff_scale_offset_and_south_row_first(bring):
    write_tiff("s.tif", (Z[::-1] * 4 + 40).astype("int16"), transform=rasterio.Affine(2, 0, 400_000, 0, 2, 5_399_988))
    with rasterio.open("s.tif", "r+") as dataset:
        dataset.scales, dataset.offsets = [0.25], [-10]
    assert bring("s.tif").json["bounds"] == [400_000, 5_399_988, 400_016, 5_400_000]
    assert soundings().z.tolist() == Z.tolist()


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
def test_a_plain_tiff_needs_its_world_file(bring):
    assert "does not say where" in bring(write_tiff("s.tif", transform=None, crs=None), status=1).err
    write("2\n0\n0\n-2\n400001\n5399999\n", "s.tfw")
    assert bring("s.tif").json["bounds"] == [400_000, 5_399_988, 400_016, 5_400_000]


def test_pictures_and_cut_geotiffs_are_refused(bring):
    assert "is a picture" in bring(write_tiff("p.tif", np.ones((6, 8), "uint8")), status=1).err
    whole = Path(write_tiff("s.tif", np.tile(Z, (20, 20)))).read_bytes()
    assert "cut short" in bring(write(whole[: len(whole) // 2], "s.tif"), status=1).err


@pytest.mark.parametrize("corner", ["xllcorner 400000\nyllcorner 5399988", "XLLCENTER 400001\nYLLCENTER 5399989"])
def test_esri_ascii(bring, corner):
    rows = "\n".join(" ".join(map(str, row)) for row in Z).replace("-20.0", "-1", 1)
    content = f"ncols 8\nnrows 6\n{corner}\ncellsize 2\nNODATA_value -1\n{rows}\n"
    assert "cut short" in bring(write(content[:-60], "s.asc"), status=1).err
    assert "line 8, holds something" in bring(write(content.replace("-22.25", "gap"), "s.asc"), status=1).err
    assert "wrong ncols" in bring(write(content.replace("ncols 8", "ncols 7"), "s.asc"), status=1).err
    write(CRS(32619).to_wkt("WKT1_ESRI"), "s.prj")
    assert bring(write(content, "s.asc")).json["crs"] == "EPSG:32619"
    assert points_of(soundings())[0].tolist() == [400_003, 5_399_999, -20.25]


def write_las(name, classes):
    header = laspy.LasHeader(point_format=6, version="1.4")
    header.scales, header.offsets = [0.01] * 3, [400_000, 5_400_000, 0]
    header.add_crs(CRS("EPSG:32619+5703"))
    las = laspy.LasData(header)
    las.x, las.y, las.z = XYZ.T
    las.classification, las.withheld = classes, np.arange(60) == 0
    las.write(name)
    return name


@pytest.mark.parametrize(("name", "classes"), [("s.las", [40] * 50 + [1] * 10), ("s.laz", [2] * 50 + [7, 41] * 5)])
def test_las_keeps_only_the_bed(bring, name, classes):
    found = bring(write_las(name, classes)).json
    assert (found["crs"], found["vertical_datum"]) == ("EPSG:32619", "NAVD88 height")
    np.testing.assert_allclose(points_of(soundings()), XYZ[1:50], rtol=1e-12)
    for lost in (300, 313):  # ten whole points, and then part of one
        assert "cut short" in bring(write(Path(name).read_bytes()[:-lost], "cut.las"), status=1).err


def test_tiles_become_one_grid_and_mixed_files_one_cloud(bring):
    tiles = write_tiff("east.tif", Z[:, 4:], west=400_008), write_tiff("west.tif", Z[:, :5])
    assert "overlap in 6 cells" in bring(*tiles).err
    assert soundings().z.tolist() == Z.tolist()
    assert "s.xyz has no CRS" in bring("west.tif", write(text()), status=1).err
    found = bring("west.tif", "s.xyz", "--crs", "EPSG:32619", "--replace").json
    assert (found["layout"], found["soundings"]) == ("scattered", 90)


def test_the_catalogue_changes_only_when_asked(bring, run):
    assert [bring(write(text())).json["changed"] for _ in range(2)] == [True, False]
    assert "--replace" in bring(write_tiff("s.tif"), status=1).err
    bring("s.tif", "--replace")
    assert [(each["name"], each["soundings"]) for each in run("mbes", "list", "--json").json] == [("s", 48)]
    assert "EPSG:32619" in run("mbes", "list").out
    assert "positive up, in m" in run("mbes", "info", "S").out
    assert "No soundings are named 't'" in run("mbes", "info", "t", status=1).err
    assert len(list(Path("fieldkit.db.soundings").iterdir())) == 1
    assert run("list", "--json").json == []


def test_the_stored_format_is_version_1(bring):
    bring(write_tiff("s.tif"))
    [layout] = Path("fieldkit.db.soundings").glob("*/layout.json")
    frame = {"west": 400_000, "north": 5_400_000, "cell_x": 2, "cell_y": 2, "rows": 6, "columns": 8}
    assert json.loads(layout.read_text(encoding="utf-8")) == {
        "format": 1,
        "frame": frame,
        "spacing": 2,
        "arrays": ["z"],
    }
    assert np.load(layout.with_name("z.npy")).tolist() == Z.tolist()
    with open_store("fieldkit.db") as store:
        [change] = store.changes(f"soundings:{layout.parent.name}")
    assert {"@kind": "soundings", "name": "s", "soundings": "48", "spacing_m": "2.0"}.items() <= change.values.items()
    assert all(isinstance(value, str) for value in change.values.values())


def test_lost_or_newer_arrays_are_explained(bring, run):
    bring(write(text()))
    shutil.rmtree("fieldkit.db.soundings")
    assert "Restore a backup that holds them" in run("mbes", "cluster", "s", status=1).err
    assert bring("s.xyz").json["changed"]
    [layout] = Path("fieldkit.db.soundings").glob("*/layout.json")
    layout.write_text(json.dumps({"format": 2}), encoding="utf-8")
    assert "newer fieldkit" in run("mbes", "cluster", "s", status=1).err


def test_a_failed_import_keeps_the_old_survey(bring, monkeypatch):
    bring(write(text()))

    def full(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np, "save", full)
    assert "No space left" in bring(write_tiff("s.tif"), "--replace", status=1).err
    assert len(soundings()) == 60
    with open_store("fieldkit.db") as store:
        assert [path.name for path in Path("fieldkit.db.soundings").iterdir()] == [held.find(store, "s").id]


def test_no_path_or_file_leads_to_the_network(bring, monkeypatch):
    monkeypatch.setenv("GDAL_HTTP_TIMEOUT", "1")
    with socket.create_server(("127.0.0.1", 0)) as mock:
        url = f"http://127.0.0.1:{mock.getsockname()[1]}/s.tif"
        virtual = (
            '<VRTDataset rasterXSize="8" rasterYSize="6"><VRTRasterBand dataType="Byte" band="1"><SimpleSource>'
            f"<SourceFilename>/vsicurl/{url}</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>"
        )
        with rasterio.open(write_tiff("linked.tif"), "r+") as dataset:
            dataset.update_tags(ns="OVERVIEWS", OVERVIEW_FILE=url)
        for path in (url, f"/vsicurl/{url}", write(virtual, "virtual.tif"), "linked.tif"):
            bring(path, status=1)
        bring(write_tiff("s.tif"), "--crs", url, status=1)
        write(virtual, "s.tif.msk")
        write(virtual, "s.tif.ovr")
        assert bring("s.tif").json["soundings"] == 48
        mock.setblocking(False)
        with pytest.raises(BlockingIOError):
            mock.accept()

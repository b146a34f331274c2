"""What the columns and bands of soundings are taken for: units, signs, datums and axes. All files are constructed."""

import gzip
import re
import shlex
import struct
from pathlib import Path

import laspy
import numpy as np
import pandas as pd
import pytest
import rasterio
from laspy.vlrs.known import GeoKeyEntryStruct, WktCoordinateSystemVlr
from pyproj import CRS, Transformer

from fieldkit import mbes
from fieldkit.errors import FileError
from fieldkit.mbes.readers.common import SoundingOptions
from fieldkit.mbes.readers.soundings import read_soundings
from tests.mbes.test_features import points_of
from tests.mbes.test_readers import XYZ, Z, text, write, write_las, write_tiff

FOOT, US_FOOT = 0.3048, 1200 / 3937
DEPTHS = XYZ * (1, 1, -1)
WARSAW = np.add(XYZ, (637_000 - 400_000, 486_000 - 5_400_000, 0))  # easting and northing in EPSG:2180


def read(*files, **options):
    return read_soundings([Path(file) for file in files], SoundingOptions(**options))


def csv(head, xyz=DEPTHS, line="{x},{y},{z}"):
    return write(text(line, xyz, head + "\n"), "s.csv")


def assert_holds(reading, xyz=XYZ):
    np.testing.assert_allclose(points_of(reading.soundings), xyz, rtol=0, atol=1e-5)


def write_bands(name, **bands):
    profile = {"transform": rasterio.Affine(2, 0, 400_000, 0, -2, 5_400_000), "crs": "EPSG:32619", "dtype": "float32"}
    with rasterio.open(name, "w", "GTiff", 8, 6, len(bands), **profile) as dataset:
        dataset.write(np.array(list(bands.values())))
        dataset.descriptions = [title.strip("_") for title in bands]
    return name


def write_keyed_las(keys, z, name="s.las"):
    header = laspy.LasHeader(point_format=1, version="1.2")
    header.scales, header.offsets = [0.01, 0.01, 1e-6], [400_000, 5_400_000, 0]
    header.add_crs(CRS(32619))
    [directory] = header.vlrs.get("GeoKeyDirectoryVlr")
    directory.geo_keys += [GeoKeyEntryStruct(key, 0, 1, code) for key, code in keys.items()]
    directory.geo_keys_header.number_of_keys = len(directory.geo_keys)
    las = laspy.LasData(header)
    las.x, las.y, las.z = *XYZ.T[:2], z
    las.write(name)
    return name


def write_keyed_tiff(keys, z, name="s.tif"):
    """A GeoTIFF 1.0, with these keys written over those that GDAL gave it."""
    data = bytearray(Path(write_tiff(name, z)).read_bytes())
    start = data.index(struct.pack("<4H", 1, 1, 0, 7))
    entries = {1024: 1, 1025: 1, 3072: 32619} | keys
    directory = [1, 1, 0, len(entries), *(n for key in sorted(entries) for n in (key, 0, 1, entries[key]))]
    data[start : start + 2 * len(directory)] = struct.pack(f"<{len(directory)}H", *directory)
    return write(bytes(data), name)


@pytest.mark.parametrize(
    ("head", "metres"),
    [
        ("Easting,Northing,Depth_in_Feet", FOOT),
        ("X,Y,DepthFt", FOOT),
        ("X,Y,Water depth [US survey feet]", US_FOOT),
        ("X,Y,depth_ft_MLLW", FOOT),
        ("X,Y,Depth below LAT (cm)", 0.01),
        ("X,Y,Z_mm", 0.001),
        ("X,Y,Depth (fathoms)", 1.8288),
        ("X,Y,Depth (mCD)", 1),
        ("X (UTM 19N),Y (UTM 19N),Depth (corrected)", 1),
        ("X,Y,Depth\nm,m,ft", FOOT),
        ("X,Y,Depth\n,,(dm)", 0.1),
        ("# X Y Depth (feet)", FOOT),
    ],
)
def test_the_unit_of_z_is_converted(head, metres):
    assert_holds(read(csv(head, DEPTHS / (1, 1, metres)), z="down", crs="32619"))


def test_a_row_of_units_between_blanks():
    assert_holds(read(csv("X Y Depth\n[m] [m] [ft]", DEPTHS / (1, 1, FOOT), "{x} {y} {z}"), z="down"))


@pytest.mark.parametrize("crs", ["32619", None])
@pytest.mark.parametrize(
    ("head", "metres"), [("E (ft),N (ft),Z (m)", FOOT), ("x_km,y_km,z", 1000), ("x,y,z\nftUS,ftUS,m", US_FOOT)]
)
def test_the_units_of_x_and_y_are_converted(head, metres, crs):
    assert_holds(read(csv(head, XYZ / (metres, metres, 1)), crs=crs))


def test_feet_on_a_grid_in_us_feet_are_that_grids_feet():
    xyz = np.add(XYZ, (600_000, -5_200_000, 0))
    assert_holds(read(csv("x (ft),y (ft),z", xyz), crs="2263"), xyz * US_FOOT)


def test_degrees_west_are_negative():
    x, y = Transformer.from_crs(32619, 4326, always_xy=True).transform(*XYZ.T[:2])
    assert_holds(read(csv("Longitude (W),Latitude (N),Z", np.c_[-x, y, XYZ[:, 2]]), crs="4326"))


@pytest.mark.parametrize(
    ("head", "line"),
    [
        ("Point,Easting,Northing,Z,Depth (m)", "{n},{x},{y},39.5,{z}"),
        ("x,y,Depth uncertainty,Sounding ID,Water_Depth", "{x},{y},0.2,{n},{z}"),
        (",0,1,2", "{n},{x},{y},{z}"),
        ("0,1,2", "{x},{y},{z}"),
        ('"","V1","V2","V3"', '"{n}",{x},{y},{z}'),
        ('"x" "y" "z"', '"{n}" {x} {y} {z}'),
    ],
)
def test_the_depth_is_found_among_other_columns(head, line):
    assert_holds(read(csv(head, line=line), z="down", crs="32619"))


@pytest.mark.parametrize("options", [{}, {"z": "down"}, {"band": "depth"}, {"band": "2"}])
def test_the_band_named_depth_is_taken(options):
    found = read(write_bands("s.tif", Density=-Z, Depth=Z, Depth_Interpolated=Z - 1), **options)
    assert found.soundings.z.tolist() == Z.tolist()
    assert [use.taken_for for use in found.columns] == [None, "z, positive up", None]


VERTICAL_KEYS = [
    ({4096: 6360}, US_FOOT),  # NAVD88 height (ftUS)
    ({4096: 6358}, -US_FOOT),  # NAVD88 depth (ftUS)
    ({4096: 5703, 4099: 9002}, FOOT),  # NAVD88 height, in metres but for the second key
    ({4096: 5103, 4099: 9003}, US_FOOT),  # the datum's own code
    ({4096: 32767, 4098: 5103, 4099: 9002}, FOOT),
]


@pytest.mark.parametrize(("keys", "metres"), VERTICAL_KEYS)
def test_vertical_keys_give_the_unit_sign_and_datum(keys, metres):
    cloud = read(write_keyed_las(keys, XYZ[:, 2] / metres))
    assert_holds(cloud)
    grid = read(write_keyed_tiff(keys, Z / metres))
    np.testing.assert_allclose(grid.soundings.z, Z, rtol=3e-7)
    assert all(re.match("NAVD88|North American Vertical Datum 1988", each.vertical_datum) for each in (cloud, grid))


def test_a_vertical_system_alone_is_heeded():
    las = laspy.read(write_las("s.las", [2] * 60))
    las.header.vlrs = [WktCoordinateSystemVlr(CRS(5715).to_wkt("WKT1_GDAL"))]
    las.z = -XYZ[:, 2]
    las.write("s.las")
    found = read("s.las", crs="32619")
    assert_holds(found, XYZ[1:])
    assert found.vertical_datum == "MSL depth"


@pytest.mark.parametrize(
    "profile", [{"BIGTIFF": "YES"}, {"ENDIANNESS": "BIG"}, {"BIGTIFF": "YES", "ENDIANNESS": "BIG"}]
)
def test_every_layout_of_tiff_gives_its_vertical_system(profile):
    found = read(write_tiff("s.tif", Z / -US_FOOT, crs="EPSG:32619+6358", **profile))
    np.testing.assert_allclose(found.soundings.z, Z, rtol=3e-7)


def test_las_class_9_is_water():
    assert_holds(read(write_las("s.las", [2] * 50 + [9] * 10)), XYZ[1:50])


def test_heights_and_depths_from_one_datum_are_joined():
    west = write_tiff("w.tif", Z[:, :4], crs="EPSG:32619+5703")
    east = write_tiff("e.tif", Z[:, 4:] / -US_FOOT, west=400_008, crs="EPSG:32619+6358")
    np.testing.assert_allclose(read(west, east).soundings.z, Z, rtol=3e-7)


@pytest.mark.parametrize("crs", [None, "32620", "local", "EPSG:32619+5703"])
def test_two_datums_are_never_joined(crs):
    with pytest.raises(FileError, match=r"NAVD88.*MLLW|MLLW.*NAVD88"):
        read(write_keyed_las({4096: 5703}, XYZ[:, 2]), write_tiff("s.tif", -Z, crs="EPSG:32619+5866"), crs=crs)
    with pytest.raises(FileError, match=r"NAVD88.*LAT|LAT.*NAVD88"):
        read("s.las", csv("x,y,z (m LAT)", XYZ), crs=crs or "32619")


def test_a_later_import_on_another_datum_is_not_taken_for_the_same(run):
    run("mbes", "import", write_tiff("a.tif", crs="EPSG:32619+5703"), "--name", "s")
    later = ("mbes", "import", write_tiff("b.tif", crs="EPSG:32619+5714"), "--name", "s")
    assert "never joined" in run(*later, status=1).err
    assert run(*later, "--replace", "--json").json["vertical_datum"] == "MSL height"


@pytest.mark.parametrize("head", ["Northing,Easting,Z", "X (north),Y (east),Z", "X_northing,Y_easting,Z"])
def test_plain_headings_settle_polands_axes(head):
    assert_holds(read(csv(head, WARSAW, "{y},{x},{z}"), crs="2180"), WARSAW)


def test_x_is_the_northing_where_only_that_fits():
    stockholm = np.add(XYZ, (274_000, 1_180_000, 0))
    found = read(csv("X,Y,Z", stockholm, "{y},{x},{z}"), crs="3006")
    assert_holds(found, stockholm)
    assert found.columns[0] == ("X", "northing", "m")


IN_FEET = XYZ / (1, 1, FOOT)
IN_DEGREES = np.c_[*Transformer.from_crs(32619, 4326, always_xy=True).transform(*XYZ.T[:2]), XYZ[:, 2]]
# How the files are made, the options given, and the advice. The shallowest sounding of each is at about -20 m.
QUESTIONS = {
    "unknown unit": (lambda: csv("x,y,Depth (brazas)", XYZ), "", "--z-units m"),
    "unknown unit after in": (lambda: csv("x,y,Depth_in_brazas", XYZ), "", "--z-units m"),
    "unknown unit last": (lambda: csv("x,y,depth_brazas", XYZ), "", "--z-units m"),
    "unknown unit in a row": (lambda: csv("x,y,z\nm,m,brazas", XYZ), "", "--z-units m"),
    "no length": (lambda: csv("x,y,z (ms)", XYZ), "", "--z-units m"),
    "unknown unit of x": (lambda: csv("x (varas),y (varas),z", XYZ), "", "--xy-units m"),
    "feet in a title": (lambda: csv("# All depths in feet", IN_FEET), "", "--z-units ft"),
    "only x and y in feet": (lambda: csv("x_ft,y_ft,z", XYZ / FOOT), "", "--z-units ft"),
    "two units": (lambda: csv("x,y,z_ft", IN_FEET), "--crs EPSG:32619+5703", "--z-units ft"),
    "two z": (lambda: csv("x,y,Z,Elevation", XYZ, "{x},{y},{z},1.5"), "", "--columns 1,2,3"),
    "no z": (lambda: csv("n,x,y,a,b", XYZ, "{n},{x},{y},{z},1.5"), "", "--columns 2,3,4"),
    "pings": (lambda: csv("", XYZ, "7 {x} {y} {z}"), "--drop-strays", "--columns 2,3,4"),
    "sign": (lambda: csv("x,y,z"), "", "--z down"),
    "stray": (lambda: write(text() + "0 0 -20\n"), "", "--drop-strays"),
    "swapped": (lambda: csv("", XYZ, "{y} {x} {z}"), "--crs 32619", "--swap-xy"),
    "x on Poland's grid": (lambda: csv("X,Y,Z", WARSAW, "{y},{x},{z}"), "--crs 2180", "--x-is northing"),
    "no headings there": (lambda: csv("", WARSAW), "--crs 2180", "--x-is easting"),
    "outside": (lambda: csv("x,y,z", XYZ), "--crs 26949", "--crs local"),
    "degrees": (lambda: csv("x,y,z", IN_DEGREES), "", "--crs EPSG:4326"),
    "degrees on a grid": (lambda: csv("x,y,z", IN_DEGREES), "--crs 27700", "--crs EPSG:4326"),
    "marks": (lambda: write("1,500;2,500;-20,000\n3,500;2,750;-21,000\n"), "--crs local", "--decimal-comma"),
    "unnamed bands": (lambda: write_bands("s.tif", _=Z, __=-Z), "", "--band 1"),
    "two bands of depths": (lambda: write_bands("s.tif", Hits=-Z, Depth_mean=Z, Depth_min=Z), "", "--band 2"),
    "no datum": (lambda: f"{write_las('s.las', [2] * 60)} {write(text())}", "--crs 32619", '--datum "NAVD88 height"'),
}


@pytest.mark.parametrize("question", QUESTIONS)
def test_what_could_mean_two_things_is_asked_and_the_advice_works(run, question):
    make, options, advice = QUESTIONS[question]
    command = ("mbes", "import", *make().split(), "--name", "s", "--json", *options.split())
    assert advice in run(*command, status=1).err
    assert not list(Path().glob("fieldkit.db*"))
    assert run(*command, *shlex.split(advice)).json["z_range_m"][1] == pytest.approx(-20, abs=0.1)


@pytest.mark.parametrize(
    ("name", "option", "value", "advice"),
    [
        ("s.xyz", "band", "1", "Leave out --band"),
        ("s.xyz", "swap_xy", True, "leave out --swap-xy"),
        ("s.xyz", "x_is", "northing", "leave out --x-is"),
        ("s.tif", "columns", ("1", "2", "3"), "Leave out --columns"),
        ("s.tif", "xy_units", "ft", "Leave out --xy-units"),
        ("s.tif", "datum", "LAT", "out of --datum"),
        ("s.tif", "crs", "EPSG:32619+5714", "out of --crs"),
        ("s.tif", "band", "depth", "--band one of these numbers: 1"),
    ],
)
def test_an_option_that_does_not_fit_is_to_be_left_out(name, option, value, advice):
    write(text())
    write_tiff("s.tif", crs="EPSG:32619+5703")
    with pytest.raises(FileError, match=advice):
        read(name, **{"crs": "32619", option: value})
    assert read(name, crs="32619").crs == CRS(32619)


def test_the_import_shows_its_columns_and_unusual_values(run):
    xyz = np.r_[DEPTHS, np.add(DEPTHS, (0.5, 0, 0)), [[400_001, 5_400_001, 0], [400_002, 5_400_001, 99]]]
    file = csv("id,Northing (m),Easting,line,Depth (ft)", xyz, "{n},{y},{x},a,{z}")
    shown = " ".join(run("mbes", "import", file, "--name", "s", "--z", "down").out.split())
    assert "Northing (m) northing m Easting easting m Depth (ft) z, positive down ft Not used: id; line." in shown
    assert "1 sounding with a z of exactly 0" in shown
    assert "1 outlying sounding, as far as 99" in shown


def test_negative_depths_that_could_be_drying_heights_are_obeyed_and_listed():
    found = read(csv("x,y,depth", np.add(XYZ, (0, 0, 19))), z="down")
    assert_holds(found, DEPTHS - (0, 0, 19))
    assert "--z up --replace" in found.unusual[0]
    assert read("s.csv", z="up").unusual == []


def test_pandas_tables_have_units_too():
    found = mbes.import_("fieldkit.db", pd.DataFrame(XYZ * (1, 1, 100), columns=["x", "y", "z_cm"]), "s", datum="LAT")
    assert found["z_range_m"] == pytest.approx([XYZ[:, 2].min(), XYZ[:, 2].max()])
    assert (found["columns"][2]["unit"], found["vertical_datum"]) == ("cm", "LAT")


@pytest.mark.parametrize(
    ("name", "start", "kind"),
    [
        ("s.nc", b"\x89HDF", "NetCDF"),
        ("s.csar", b"\0", "CARIS"),
        ("s.dxf", b"0\nSECTION", "CAD drawing"),
        ("s.xyz", b"%PDF", "PDF"),
        ("s.shp", b"\0", "shapefile"),
        ("s.xlsx", b"PK\3\4", "workbook"),
        ("s.all.gz", b"\x1f\x8b", "raw recording"),
    ],
)
def test_a_format_that_is_not_read_is_named(name, start, kind):
    with pytest.raises(FileError, match=kind):
        read(write(start, name))


@pytest.mark.parametrize("row", [1, 30])
def test_a_spreadsheets_error_is_not_taken_for_a_comment(row):
    lines = text("{x},{y},{z}", head="x,y,z\n").splitlines(keepends=True)
    lines.insert(row, "#DIV/0!,5400001,-20\n")
    assert f"1 unreadable line in s.xyz; the first is line {row + 1}" in read(write("".join(lines))).notes[0]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_text_over_the_limit_is_refused_before_it_is_parsed(monkeypatch, pack):
    monkeypatch.setattr("fieldkit.mbes.readers.text.MOST_POINTS", 59)
    with pytest.raises(FileError, match="over the limit of 59 points"):
        read(write(pack(b"words\n" * 60)))


@pytest.mark.parametrize("seed", range(25))
def test_any_dialect_of_text_gives_back_what_was_written(seed):
    random = np.random.default_rng(seed)
    separator, ending = random.choice([" ", "\t", ";", ",", "|"]), random.choice(["\n", "\r\n", "\r"])
    mark = "." if separator == "," else random.choice([".", ","])
    unit, metres = [("m", 1), ("ft", FOOT), ("cm", 0.01)][random.integers(3)]
    written = (random.random((30, 4)) * (50, 50, 5, 9) + (400_000, 5_400_000, -30, 0)).round(2)
    order = random.permutation(4)
    rows = [np.array(["Easting", "Northing", f"Z ({unit})", "Quality"])[order]]
    rows += [[f"{value:.2f}".replace(".", mark) for value in row[order]] for row in written]
    lines = [separator.join(row) for row in rows]
    lines.insert(random.integers(len(lines)), random.choice(["", "# a remark"]))
    content = (ending.join(lines) + ending).encode(random.choice(["utf-8", "utf-8-sig", "utf-16"]))
    assert_holds(read(write(content)), written[:, :3] * (1, 1, metres))

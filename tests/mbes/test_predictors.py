"""Backscatter and other layers, and the terrain features."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rasterio
from pyproj import Transformer

from fieldkit import mbes
from fieldkit.errors import FieldkitError
from fieldkit.mbes.arithmetic.soundings import Cloud, Frame, Grid
from fieldkit.mbes.arithmetic.terrain import all_terrain, terrain_at
from tests.mbes.test_maps import HEART, SAND, stations
from tests.mbes.test_readers import write_tiff

DB = "fieldkit.db"
LEVEL = (-30 + np.random.default_rng(0).normal(0, 0.02, SAND.shape)).astype("float32")
LOUDNESS = (-15 - 15 * SAND + np.random.default_rng(1).normal(size=SAND.shape)).astype("float32")
SMALL = LEVEL[:20, :30]
pytestmark = pytest.mark.usefixtures("small_forests")


@pytest.fixture
def cove():
    mbes.import_(DB, write_tiff("cove.tif", SMALL, cell=5), "cove")


def measures(file, **options):
    mbes.layer(DB, "cove", file, "b", replace=True, **options)
    found = mbes.features(DB, "cove", radius=10, terrain=True)
    return [found[f"b_{name}"].to_numpy().reshape(SMALL.shape) for name in ("value", "mean", "texture")]


def test_bpi_has_no_seams_and_leaves_gaps_out():
    z = np.random.default_rng(0).normal(-2000, 3, (40, 600))
    z[10:20, 500:505] = np.nan
    grid, (rows, columns) = Grid(z, Frame(0, 0, 2, 2, *z.shape)), np.indices(z.shape)
    table, numbers = all_terrain(grid, (20, 60)), np.cumsum(~np.isnan(z)).reshape(z.shape) - 1
    for cell in [(0, 0), (15, 511), (15, 512), (39, 599)]:
        cells = np.hypot(rows - cell[0], columns - cell[1])
        expected = [z[cell] - np.nanmean(z[(cells >= near) & (cells <= far)]) for near, far in ((5, 10), (10, 30))]
        assert table[numbers[cell], 1:3] == pytest.approx(expected, abs=1e-5)
        assert terrain_at(grid, np.array([numbers[cell]]), (20, 60)).tolist() == [table[numbers[cell]].tolist()]


def test_scattered_soundings_on_a_plane_have_its_slope():
    x, y = np.indices((80, 80)).reshape(2, -1) + 0.0
    cloud = Cloud.of(np.column_stack([x, y, -50 + 0.3 * x + 0.4 * y]), 1)
    middle = np.flatnonzero((cloud.xyz[:, :2] == 40).all(axis=1))
    assert terrain_at(cloud, middle, (10, 30))[0] == pytest.approx([np.degrees(np.arctan(0.5)), 0, 0, 0], abs=1e-5)


def test_a_layer_on_the_same_cells_keeps_its_values_and_gaps(cove):
    values = LOUDNESS[:20, :25].copy()
    values[5, 5], values[6, 6] = -9999, np.nan
    value, mean, texture = measures(write_tiff("b.tif", values, cell=5))
    values[5, 5] = np.nan
    np.testing.assert_allclose(value[:, :25], values, rtol=1e-6)
    assert np.isnan([value[:, 25:], texture[:, 25:]]).all()
    assert (mean[7, 7], texture[7, 7]) == pytest.approx((np.nanmean(values[5:10, 5:10]), np.nanstd(values[5:10, 5:10])))


def test_a_finer_layer_is_averaged_and_keeps_its_texture(cove):
    speckle = 100 + 20 * (np.indices((40, 60)).sum(axis=0) % 2)
    value, _, texture = measures(write_tiff("b.tif", speckle.astype("uint8"), cell=2.5))
    assert (value, texture) == (pytest.approx(110), pytest.approx(10))


@pytest.mark.parametrize(("crs", "cell"), [(4326, 2e-4), (4326, 2e-5), (32620, 7)])
def test_a_layer_in_another_crs_lands_in_the_right_place(cove, crs, cell):
    west, north = np.add(Transformer.from_crs(32619, crs, always_xy=True).transform(399_950, 5_400_050), (0, 0))
    rows, columns = np.indices((200, 200)) + 0.5
    x, y = Transformer.from_crs(crs, 32619, always_xy=True).transform(west + cell * columns, north - cell * rows)
    ramp = (x - 400_000) + 2 * (5_400_000 - y)
    value = measures(write_tiff("b.tif", ramp, west=west, north=north, cell=cell, crs=f"EPSG:{crs}"))[0]
    rows, columns = 5 * np.indices(SMALL.shape) + 2.5
    np.testing.assert_allclose(value, columns + 2 * rows, atol=1)


def test_a_grey_mosaics_blank_border_is_a_gap(cove):
    grey = np.pad(np.full((10, 20), 90, "uint8"), 5)
    value = measures(write_tiff("b.tif", grey, cell=5, crs=None))[0]
    assert (np.isnan(value) == (grey == 0)).all()
    assert not np.isnan(measures("b.tif", no_data=255)[0]).any()


def test_backscatter_classes_a_bed_that_shape_cannot(run):
    mbes.import_(DB, write_tiff("bay.tif", LEVEL, cell=5), "bay")
    run("mbes", "layer", "bay", write_tiff("b.tif", LOUDNESS[:, :140], cell=5), "--as", "Backscatter")
    Path("b.tif").unlink()
    assert "Backscatter" in run("mbes", "info", "bay").out
    model = mbes.train(DB, "bay", pd.DataFrame(stations()), radius=10, repeats=3, out="m.json")
    adds = model.groups.set_index("group")["adds"]
    assert adds.idxmax() == "Backscatter"
    assert adds.sum() == pytest.approx(model.balanced_accuracy - model.model.validation.commonest)
    ids = mbes.classify(DB, "bay", "m.json").points["class_id"].fillna(255).to_numpy(int).reshape(SAND.shape)
    assert (ids == SAND)[:, :140][HEART[:, :140]].mean() > 0.95
    assert (ids[:, 140:] == 255).all()  # in the gap there is only shape, which knows nothing
    mbes.layer(DB, "bay", as_="backscatter", remove=True)
    assert "needs the layer 'Backscatter'" in run("mbes", "classify", "bay", "--model", "m.json", status=1).err


def test_where_shape_works_it_classes_a_layers_gaps():
    z = np.where(SAND, LEVEL, -30 + 25 * (LEVEL + 30))
    mbes.import_(DB, write_tiff("bay.tif", z, cell=5), "bay")
    mbes.layer(DB, "bay", write_tiff("b.tif", LOUDNESS[:, :80], cell=5), "backscatter")
    mbes.layer(DB, "bay", write_tiff("c.tif", LOUDNESS[:15, :15], cell=5), "corner")
    with pytest.warns(UserWarning, match="'corner' covers 1 station, too few"):
        model = mbes.train(DB, "bay", pd.DataFrame(stations()), radius=10, repeats=3)
    ids = mbes.classify(DB, "bay", model).points["class_id"].fillna(255).to_numpy(int).reshape(SAND.shape)
    assert (ids == SAND)[:, 80:][HEART[:, 80:]].mean() > 0.95


def test_layers_go_with_backups_and_are_missed_by_doctor(run, cove):
    before = set(Path("fieldkit.db.soundings").iterdir())
    added = run("mbes", "layer", "cove", write_tiff("b.tif", LOUDNESS, cell=5), "--as", "b", "--json").json
    assert (added["percent_covered"], added["changed"]) == (100, True)
    assert not mbes.layer(DB, "cove", "b.tif", "b")["changed"]
    [folder] = set(Path("fieldkit.db.soundings").iterdir()) - before
    assert run("backup", "stick/a.db", "--json").json["soundings"] == 1
    shutil.rmtree(folder)
    assert "cove (its layer b)" in run("backup", "stick/b.db").err
    with pytest.raises(FieldkitError, match="layer 'b' of 'cove' is missing"):
        mbes.features(DB, "cove", terrain=True)
    missed = run("doctor", "--json", status=1).json["missing_soundings"]
    run("restore", "stick/a.db")
    assert (missed, run("doctor", "--json").json["missing_soundings"]) == (["cove (its layer b)"], [])


def test_layers_stay_with_the_same_soundings_and_go_with_replaced_ones(cove):
    [folder] = Path("fieldkit.db.soundings").iterdir()
    mbes.layer(DB, "cove", write_tiff("b.tif", LOUDNESS, cell=5), "b")
    shutil.rmtree(folder)
    assert [each["layer"] for each in mbes.import_(DB, "cove.tif", "cove")["layers"]] == ["b"]
    with pytest.warns(UserWarning, match="Add it again"):
        assert mbes.import_(DB, write_tiff("new.tif", SMALL - 1, cell=5), "cove", replace=True)["layers"] == []
    assert len(list(Path("fieldkit.db.soundings").iterdir())) == 1


def test_faulty_layers_are_explained(run, cove):
    mbes.layer(DB, "cove", write_tiff("b.tif", LOUDNESS, cell=5), "b")
    Path("b.csv").write_text("x,y,z\n1,2,3\n")
    Path("cut.tif").write_bytes(Path("b.tif").read_bytes()[:900])
    with rasterio.open("b.tif") as source:
        profile = source.profile | {"count": 3, "dtype": "uint8", "photometric": "RGB"}
    with rasterio.open("rgb.tif", "w", **profile) as picture:
        picture.write(np.indices((3, *SAND.shape))[0].astype("uint8"))
    for arguments, cause in {
        ("none.tif", "--as", "c"): "There is no file",
        ("b.csv", "--as", "c"): "Export the layer as a GeoTIFF",
        ("cut.tif", "--as", "c"): "cut short",
        ("rgb.tif", "--as", "c"): "picture in colour",
        ("b.tif", "--as", "c", "--band", 2): "only 1 band",
        ("b.tif", "--as", "c", "--crs", "EPSG:32630"): "no value at any sounding",
        ("b.tif", "--as", "depth"): "will not do",
        ("cove.tif", "--as", "B"): "add --replace",
        ("--as", "c", "--remove"): "It has b.",
    }.items():
        assert cause in run("mbes", "layer", "cove", *arguments, status=1).err

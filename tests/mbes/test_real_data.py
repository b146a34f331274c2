"""Real surveys, read in place."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fieldkit import mbes
from fieldkit.mbes.arithmetic import clustering, validation
from fieldkit.mbes.arithmetic.features import features_at
from fieldkit.mbes.arithmetic.matching import match
from fieldkit.mbes.arithmetic.soundings import Box
from fieldkit.mbes.readers.common import SoundingOptions
from fieldkit.mbes.readers.soundings import read_soundings
from tests.conftest import read_csv, shared

FERNANDINA, JD211, COLORADO = "fernandina_bathy_10m.tif", "jd211_2m.bag", "colorado_river_soundings.xyz"


@cache
def reading(name):
    return read_soundings([shared(f"mbes/{name}")], SoundingOptions(z="up"))


@pytest.mark.parametrize("name", [FERNANDINA, JD211, COLORADO])
def test_reference_features(name):
    soundings = reading(name).soundings
    rows = [[*row.values()][1:] for row in read_csv(shared("mbes/reference_features.csv")) if row["file"] == name]
    assert len(rows) == 100
    for radius, x, y, z, n, *expected in np.array(rows, float):
        numbers, xyz = soundings.around(Box(x, y, x, y).grown(1))
        misses = np.abs(xyz - (x, y, z)).max(axis=1)
        assert misses.min() < 1e-4
        found = features_at(soundings, numbers[[misses.argmin()]], [radius])[0, 0]
        assert found[0] == n
        np.testing.assert_allclose(found[1:17], expected, rtol=1e-6, atol=1e-7)


def test_bags(run):
    found = reading(JD211)
    assert (len(found.soundings), found.crs.to_epsg(), found.vertical_datum) == (1_157_306, 32602, "Mean Sea Level")
    refused = run("mbes", "import", shared("mbes/variable_resolution_sample.bag"), "--name", "v", status=1)
    assert "variable-resolution BAG" in refused.err
    Path("cut.bag").write_bytes(shared(f"mbes/{JD211}").read_bytes()[:1_000_000])
    assert "cut short" in run("mbes", "import", "cut.bag", "--name", "v", status=1).err


def test_nearly_square_cells_keep_whole_discs():
    grid = reading("btm_clip_5m.tif").soundings
    middle = match(grid, 358_077, 4_678_288, 5).numbers
    assert features_at(grid, middle, [2 * grid.spacing, 20 * grid.spacing])[0, :, 0].tolist() == [13, 1257]


def test_slope_bpi_and_vrm_are_esris(store):
    mbes.import_(store, shared("mbes/btm_clip_5m.tif"), "btm")
    ours, esri = mbes.features(store, "btm", radius=11, terrain=True), pd.read_csv(shared("mbes/btm_reference.csv"))
    np.testing.assert_allclose(-ours["depth_m"], esri["z"], atol=1e-5)
    np.testing.assert_allclose(ours["slope_deg"], esri["esri_slope_deg"], atol=1e-4)
    for scale in ("fine", "broad"):  # Esri adds a half and cuts towards zero
        assert np.trunc(ours[f"bpi_{scale}_m"] + 0.5).tolist() == esri[f"esri_{scale}_bpi"].tolist()
    inner = esri["recomputed_vrm3"].notna()  # Esri gives none at the border
    np.testing.assert_allclose(ours["vrm"][inner], esri["recomputed_vrm3"][inner], atol=1e-7)
    assert ours["vrm"][inner].mean() == pytest.approx(0.000626285, rel=1e-4)


def test_fernandina_with_its_backscatter_is_classed_only_at_the_stations_depths(run, monkeypatch):
    monkeypatch.setattr(validation, "TREES", 10)
    monkeypatch.setattr(validation, "_BASELINE_TREES", 3)
    run("mbes", "import", shared(f"mbes/{FERNANDINA}"), "--name", "f")
    run("mbes", "layer", "f", shared("mbes/fernandina_backscatter_10m.tif"), "--as", "backscatter")
    stations = shared("mbes/fernandina_ground_truth.csv")
    quick = ("--repeats", 3, "--radius", "20,50", "--block", 200)
    found = run("mbes", "train", "f", "--stations", stations, "--out", "m.json", *quick, "--json").json
    assert (found["stations_matched"], found["conflicting_soundings"], found["beats_baselines"]) == (292, 14, False)
    assert (found["layers"], found["beats_commonest"]) == (["backscatter"], True)
    assert found["balanced_accuracy"] <= 0.45
    points = mbes.classify("fieldkit.db", "f", "m.json").points
    classed = points["z"][points["class_id"].notna()]
    assert (len(points), len(classed) > 40_000) == (698_940, True)
    assert (classed < -800).mean() < 0.02


def test_the_nearly_flat_jd211_is_one_cluster(run, monkeypatch):
    monkeypatch.setattr(clustering, "SAMPLE", 2000)
    run("mbes", "import", shared(f"mbes/{JD211}"), "--name", "s")
    found = run("mbes", "cluster", "s", "--json").json
    assert [(area["name"], area["soundings"]) for area in found["areas"]] == [("cluster 0", 1_157_306)]


def test_a_rippled_river_bed_keeps_its_clusters(run, monkeypatch):
    monkeypatch.setattr(clustering, "SAMPLE", 2000)
    run("mbes", "import", shared(f"mbes/{COLORADO}"), "--name", "s", "--z", "up")
    found = run("mbes", "cluster", "s", "--out", "c.tif", "--clusters", "4-5", "--json").json
    assert sum(area["soundings"] for area in found["areas"]) == 100_000
    assert found["clusters"] >= 3
    roughness = [each["median_roughness_m"] for each in found["terrain"]]
    assert roughness == sorted(roughness)

"""Real surveys, read in place."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest
import rasterio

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


def test_fernandina_from_import_to_map(run):
    run("mbes", "import", shared(f"mbes/{FERNANDINA}"), "--name", "f")
    stations = shared("mbes/fernandina_ground_truth.csv")
    found = run("mbes", "train", "f", "--stations", stations, "--out", "m.json", "--repeats", 3, "--json").json
    assert (found["stations_matched"], found["conflicting_soundings"], found["beats_baselines"]) == (292, 14, False)
    assert 0.24 <= found["balanced_accuracy"] <= 0.45
    found = run("mbes", "classify", "f", "--model", "m.json", "--out", "map.tif", "--json").json
    with rasterio.open("map.tif") as map_, rasterio.open(shared(f"mbes/{FERNANDINA}")) as source:
        assert (map_.crs, map_.bounds) == (source.crs, source.bounds)
        mapped = map_.read(1) != 255
        assert source.read_masks(1)[mapped].all()
    assert mapped.sum() == 698_940 - found["unclassified"] > 690_000


@pytest.mark.parametrize(("name", "count"), [(JD211, 1_157_306), (COLORADO, 100_000)])
def test_from_import_to_clusters(run, name, count):
    run("mbes", "import", shared(f"mbes/{name}"), "--name", "s", "--z", "up")
    found = run("mbes", "cluster", "s", "--out", "c.tif", "--clusters", "4-5", "--json").json
    assert sum(area["soundings"] for area in found["areas"]) == count
    assert max(area["percent"] for area in found["areas"]) < 60  # no cluster swallows the map
    roughness = [each["median_roughness_m"] for each in found["terrain"]]
    assert roughness == sorted(roughness)

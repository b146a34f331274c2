"""A map says only what its stations support: where the model applies, whether it works, and what is only noise."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rasterio
from scipy.spatial.distance import cdist

from fieldkit import mbes
from fieldkit.errors import ModelError
from fieldkit.mbes.arithmetic.applicability import at_sampled_depth
from fieldkit.mbes.arithmetic.validation import Score, Validation, blocks_of, buffered
from fieldkit.mbes.outputs.report import findings_lines
from tests.conftest import read_csv
from tests.mbes.test_maps import HEART, MODEL, SAND, bed, stations
from tests.mbes.test_readers import write_tiff

DB = "fieldkit.db"
pytestmark = pytest.mark.usefixtures("small_forests")


def bring(z, name="bay"):
    mbes.import_(DB, write_tiff(f"{name}.tif", z.astype("float32"), cell=5), name)


def read_map(name):
    with rasterio.open(name) as map_:
        return map_.read(1), map_.tags()


def test_a_bed_that_no_station_saw_has_no_class(run):
    z = bed(seed=1)
    z[:, 120:] -= 200  # the same bed, far deeper
    z[80:, :40] = -30 + 1.2 * np.sign(np.random.default_rng(0).normal(size=(40, 40))) * np.indices((40, 40))[0] % 9 - 4
    bring(z)
    found = run("mbes", "classify", "bay", "--model", MODEL, "--out", "m.tif", "--points", "p.csv", "--json").json
    ids, tags = read_map("m.tif")
    assert (ids[:, 120:] == 255).all()
    assert (ids[85:, :35] == 255).mean() > 0.95
    assert (ids == SAND)[:75, :110][HEART[:75, :110]].mean() > 0.97
    outside = found["areas"][-1]
    assert (outside["name"], outside["area_m2"]) == ("outside the model", 25 * ((ids == 255).sum() - 6))
    assert found["outside_model"] == found["unclassified"] == outside["soundings"]
    last = pd.read_csv("p.csv", keep_default_na=False).iloc[-1]
    assert last[["class_id", "class_name", "confidence"]].tolist() == ["", "outside the model", ""]
    assert tags["VERDICT"] == read_csv("m-legend.csv")[0]["verdict"] == found["verdict"]

    everything = run("mbes", "classify", "bay", "--model", MODEL, "--out", "all.tif", "--extrapolate", "--json").json
    guessed, tags = read_map("all.tif")
    assert ((guessed == 255) == np.isnan(z)).all()
    assert (guessed == ids)[ids != 255].all()
    assert everything["extrapolated"] == found["outside_model"]
    assert "extrapolated" in tags["VERDICT"]


def test_depths_between_and_beyond_the_stations_are_not_sampled():
    z = np.array([-1, -12, -18.9, -19.1, -55, -108.9, -109.1])
    assert at_sampled_depth(z, np.array([-10.0, -100])).tolist() == [True, True, True, False, False, True, False]


def test_most_of_the_demo_bay_is_classed(run):
    from fieldkit.demo.seabed import CRS, write_bay

    write_bay(Path("bay.xyz"), Path("camera.csv"))
    mbes.import_(DB, "bay.xyz", "bay", crs=CRS, z="down")
    areas = mbes.classify(DB, "bay", mbes.train(DB, "bay", "camera.csv", block=50, repeats=3)).areas
    assert areas["percent"][areas["id"] != 255].sum() >= 90


def test_a_model_of_random_labels_makes_no_map_unless_forced(run):
    bring(bed())
    labels = np.random.default_rng(1).permutation([row["Class"] for row in stations()])
    model = mbes.train(DB, "bay", pd.DataFrame(stations()).assign(Class=labels), radius=10, repeats=3, out="m.json")
    assert model.beats_commonest is False
    for command in (["classify"], ["compare", "--classifiers", "none"]):
        refusal = run("mbes", *command, "bay", "--model", "m.json", "--out", "m.tif", status=1).err
        assert "no better than naming the commonest class" in refusal
        assert "--force" in refusal
    assert not list(Path().glob("m[-.]*[fv]"))
    scores_alone = mbes.compare(DB, "bay", model, classifiers="none")
    assert scores_alone.scores["name"][0] == "forest"
    with pytest.raises(ModelError, match="force=True"):
        scores_alone.save("m.tif")
    run("mbes", "classify", "bay", "--model", "m.json", "--out", "m.tif", "--force")
    for verdict in (read_map("m.tif")[1]["TIFFTAG_IMAGEDESCRIPTION"], read_csv("m-legend.csv")[0]["verdict"]):
        assert "no better than naming the commonest class" in verdict


@pytest.mark.parametrize(("score", "beats"), [(0.5, False), (0.59, False), (0.61, True)])
def test_a_lead_over_the_commonest_class_must_be_more_than_luck(score, beats):
    """Guessing at 100 stations of two classes has a standard error of 0.05. The baseline itself scored under a half."""
    found = Validation(100, 9, {"majority": Score([0.3], [0.3])}, confusion=[[25, 25], [25, 25]])
    assert found.beats_commonest(Score([score], [score])) is beats


def test_no_station_is_learned_from_within_the_buffer_of_one_that_is_tested():
    xyz = np.random.default_rng(0).random((200, 3)) * 600
    for fold in buffered(xyz, blocks_of(xyz, 100) % 5, 50):
        nearest = cdist(xyz[:, :2], xyz[fold.tested, :2]).min(axis=1)
        assert fold.seen.tolist() == (nearest > 50).tolist()


def test_a_buffer_that_leaves_nothing_to_learn_from_is_explained():
    bring(bed())
    model = mbes.train(DB, "bay", pd.DataFrame(stations()), radius=10, buffer=5000, out="m.json")
    assert "a buffer of 5000 m leaves no station" in model.verdict
    assert json.loads(Path("m.json").read_text(encoding="utf-8"))["validation"]["buffer_m"] == 5000


def level_bed():
    """Noise of 2 cm, with a step of 4 cm between survey lines, on an even slope."""
    rows, columns = np.indices((90, 90))
    return -40 + np.random.default_rng(0).normal(0, 0.02, rows.shape) + 0.04 * (columns // 15 % 2) + 0.05 * rows


def test_noise_and_stripes_are_one_cluster_unless_more_are_asked_for():
    bring(level_bed())
    one = mbes.cluster(DB, "bay", clusters="2-4")
    said = str(findings_lines(one.findings))
    assert one.areas["percent"].tolist() == [100]
    assert "the roughness is no more than the survey's noise" in said and "lowest" not in said
    assert len(mbes.cluster(DB, "bay", clusters="2-4", noise=0).areas) > 1
    assert len(mbes.cluster(DB, "bay", clusters=3).areas) == 3


def test_a_wreck_stands_out_from_the_noise():
    z = level_bed()
    z[:2, 40:44] += 4  # at the edge, where the mixture takes no sample
    bring(z)
    found = mbes.cluster(DB, "bay", clusters="2-3")
    ids = found.points["cluster"].to_numpy(int).reshape(z.shape)
    assert (ids[:2, 40:44] == len(found.terrain) - 1).all()
    assert (ids[15:] == 0).all()
    assert ids.max() > 0


def test_clustering_on_all_16_features():
    bring(bed())
    found = mbes.cluster(DB, "bay", clusters=2, radius=10, all_features=True)
    assert found.findings.mixture.mixture.means_.shape == (2, 16)
    assert (found.points["cluster"][HEART[~np.isnan(bed())]] == 1 - SAND[HEART]).mean() > 0.99

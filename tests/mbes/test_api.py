"""The Python interface, on the constructed chequerboard of smooth sand and rough rock."""

import inspect
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import typer

from fieldkit import mbes
from fieldkit.errors import FieldkitError
from fieldkit.mbes.commands import app
from tests.conftest import write_csv
from tests.mbes.test_maps import HEART, MODEL, SAND, bed, stations
from tests.mbes.test_readers import XYZ, write_tiff

DB = "fieldkit.db"
QUICK = {"radius": [10, 20], "repeats": 3}


@pytest.fixture(autouse=True)
def bay(project, small_forests):
    mbes.import_(DB, write_tiff("bay.tif", bed(), cell=5), "bay")


def test_each_command_is_a_function_with_its_options_and_defaults():
    commands = typer.main.get_command(app).commands
    assert sorted(commands) == [name.rstrip("_") for name in mbes.__all__]
    for name in mbes.__all__:
        keywords = inspect.signature(getattr(mbes, name)).parameters
        for option in commands[name.rstrip("_")].params:
            if option.name not in ("db", "as_json", "preview", "files") and not option.required:
                assert (keywords[option.name].default or None) == (option.default or None), (name, option.name)


@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (pd.DataFrame(XYZ, columns=["x", "y", "z"]), {}),
        (pd.DataFrame(XYZ), {}),
        (pd.DataFrame(np.c_[XYZ[:, 2], XYZ]), {"columns": [1, 2, 3]}),
        (pd.DataFrame({"Northing": XYZ[:, 1], "Easting": XYZ[:, 0], "depth_ft": XYZ[:, 2] / -0.3048}), {"z": "down"}),
        (pd.DataFrame([*XYZ, (1, 2, None), (1, 2, -9999)], columns=["x", "y", "z"]).astype("Float64"), {}),
    ],
    ids=["headed", "unheaded", "by label", "depths in feet", "gaps"],
)
def test_soundings_come_from_a_pandas_table(store, frame, options):
    before = frame.copy()
    facts = mbes.import_(store, frame, "dots", crs=32619, **options)
    assert facts[["soundings", "crs", "files", "changed"]].tolist() == [60, "EPSG:32619", [], True]
    assert not mbes.import_(store, frame, "dots", crs=32619, **options)["changed"]
    pd.testing.assert_frame_equal(frame, before)
    found = mbes.features(store, "dots", radius=10)
    np.testing.assert_allclose(found[["x", "y", "z"]], XYZ, rtol=1e-12)
    assert found["n"].tolist() == [(np.hypot(*(XYZ - point).T[:2]) <= 10).sum() for point in XYZ]
    assert mbes.list(store)["name"].tolist() == ["bay", "dots"]


def test_info_and_features_are_those_of_the_commands(run):
    assert mbes.info(DB, "bay")["bounds"] == run("mbes", "info", "bay", "--json").json["bounds"]
    mbes.import_(DB, write_tiff("part.tif", bed()[:30, :40], cell=5), "part")
    counts = mbes.features(DB, "part", radius=[1, 10], extras=True, terrain=True, out="f.csv")
    assert counts.to_numpy().tolist() == [[1, 0, 30 * 40 - 6], [10, 30 * 40 - 6, 0]]
    found = mbes.features(DB, "part", radius=[1, 10], extras=True, terrain=True)
    pd.testing.assert_frame_equal(found, pd.read_csv("f.csv"), check_dtype=False)


def test_a_table_and_a_file_train_the_commands_model(run, store, capsys):
    model = mbes.train(store, "bay", pd.DataFrame(stations()), **QUICK)
    model.save("frame.json")
    mbes.train(DB, "bay", write_csv("st.csv", *stations()), **QUICK, out="file.json")
    assert capsys.readouterr() == ("", "")
    run("mbes", "train", "bay", "--stations", "st.csv", "--radius", "10,20", "--repeats", 3, "--out", "command.json")
    assert len({Path(name).read_bytes() for name in ("frame.json", "file.json", "command.json")}) == 1
    assert (model.balanced_accuracy > 0.95, model.beats_baselines, model.warnings) == (True, True, [])
    assert model.scores["name"].tolist() == ["forest", "majority", "depth", "position"]
    assert model.confusion.to_numpy().tolist() == [["rock", 24, 0], ["sand", 0, 24]]
    assert model.classes["recall"].tolist() == [1, 1]
    assert model.stations["predicted"].tolist() == [row["Class"].strip().lower() for row in stations()]
    assert repr(model) == "<Seabed model: forest on 48 stations of rock, sand; balanced accuracy 1.00>"


def test_a_model_that_cannot_be_validated_has_empty_scores():
    model = mbes.train(DB, "bay", pd.DataFrame(stations()[:4]), **QUICK)
    assert (model.balanced_accuracy, len(model.scores), len(model.confusion)) == (None, 0, 0)
    assert "Validation is not possible" in mbes.classify(DB, "bay", model).verdict


def test_a_map_gives_its_areas_and_points_and_can_be_saved():
    map_, held = mbes.classify(DB, "bay", MODEL, extrapolate=True), ~np.isnan(bed())
    points = map_.points
    assert (points["class_id"][HEART[held]] == SAND[HEART]).all()
    assert map_.areas["area_m2"].tolist() == [25 * (points["class_name"] == name).sum() for name in ("rock", "sand")]
    assert [path.name for path in map_.save("m.tif")] == ["m.tif", "m-confidence.tif", "m.qml", "m-legend.csv"]
    map_.save("p.csv")
    written = pd.read_csv("p.csv", dtype={"class_id": "Int64", "cluster": "Int64"})
    pd.testing.assert_frame_equal(points, written, check_dtype=False, atol=1e-3)
    with pytest.raises(FieldkitError, match="already uses"):
        map_.save("bay.tif")


def test_another_spacing_is_warned_of():
    mbes.import_(DB, pd.DataFrame(XYZ / (2, 2, 1)), "dots")
    with pytest.warns(UserWarning, match="trained at a spacing of 5 m"):
        assert mbes.classify(DB, "dots", MODEL).warnings


def test_clusters_and_the_comparison():
    clusters = mbes.cluster(DB, "bay", clusters=2, radius=10)
    assert (clusters.points["cluster"][HEART[~np.isnan(bed())]] == 1 - SAND[HEART]).mean() > 0.99
    assert clusters.bic["clusters"].tolist() == [2]
    assert clusters.terrain["median_roughness_m"].is_monotonic_increasing
    found = mbes.compare(DB, "bay", stations=pd.DataFrame(stations()), classifiers="knn", clusters=[2], **QUICK)
    assert found.scores["name"].tolist()[:2] == ["forest", "knn"]
    assert dict(zip(found.pairs["class"], found.pairs["cluster"], strict=True)) == {"rock": 1, "sand": 0}
    points = found.points
    assert found.agreement == pytest.approx((points["class_id"] != points["cluster"]).mean())
    assert found.counts["cluster 0"].sum() == found.clusters.areas["soundings"][0]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: mbes.list(pd.DataFrame(XYZ)), "a store or its path"),
        (lambda: mbes.list("none.db"), "none.db"),
        (lambda: mbes.info(DB, "cove"), "No soundings are named 'cove'"),
        (lambda: mbes.import_(DB, XYZ, "s"), "or a pandas table"),
        (lambda: mbes.import_(DB, [], "s"), "or a pandas table"),
        (lambda: mbes.import_(DB, pd.DataFrame(XYZ[:0]), "s"), "holds no soundings"),
        (lambda: mbes.import_(DB, pd.DataFrame(np.c_[XYZ, XYZ]), "s"), "none is headed x"),
        (lambda: mbes.import_(DB, pd.DataFrame({"x": [1], "y": [2], "z": ["deep"]}), "s"), "other than numbers"),
        (lambda: mbes.import_(DB, "bay.tif", "s", z="Down"), "one of up, down"),
        (lambda: mbes.import_(DB, "bay.tif", "s", z_units="cubits"), "not a length"),
        (lambda: mbes.features(DB, "bay", radius=float("nan")), "not a length"),
        (lambda: mbes.train(DB, "bay", pd.DataFrame(stations()), repeats=1), "from 3 to 100"),
        (lambda: mbes.train(DB, "bay", pd.DataFrame(stations()), classifier="oak"), "no classifier 'oak'"),
        (lambda: mbes.classify(DB, "bay", 3), "a model from mbes.train"),
        (lambda: mbes.cluster(DB, "bay", clusters=1), "from 2 to 20"),
        (lambda: mbes.cluster(DB, "bay", seed=-1), "Give `seed` a whole number"),
        (lambda: mbes.import_(DB, pd.DataFrame(abs(XYZ)), "s"), 'Give z="down" if .* or z="up" if'),
        (lambda: mbes.import_(DB, pd.DataFrame(XYZ), "bay"), "Choose another `name`, or add replace=True"),
        (lambda: mbes.layer(DB, "bay", "bay.tif"), "with `as_`, and give either the path of a raster or remove=True"),
        (lambda: mbes.info(DB, "--seed"), "named '--seed'"),
        (lambda: mbes.compare(DB, "bay"), "a model or stations"),
    ],
)
def test_wrong_requests_are_explained(call, cause):
    with pytest.raises(FieldkitError, match=cause):
        call()

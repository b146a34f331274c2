"""Training, validation and maps, on a constructed bed: a chequerboard of smooth sand and rough rock at one depth."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pytest
import rasterio
from pyproj import Transformer
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import adjusted_rand_score, balanced_accuracy_score, precision_score, recall_score
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from fieldkit import mbes
from fieldkit.mbes.arithmetic import classifiers, validation
from fieldkit.mbes.arithmetic.classes import classes_for
from fieldkit.mbes.arithmetic.correspondence import Correspondence, correspond
from fieldkit.mbes.arithmetic.eigen import FEATURES
from fieldkit.mbes.arithmetic.forest import FlatForest
from fieldkit.mbes.arithmetic.rasters import bands, map_frame
from fieldkit.mbes.arithmetic.soundings import Cloud
from fieldkit.mbes.arithmetic.trees import LEAF, grow_trees
from fieldkit.mbes.arithmetic.validation import Score, Training, Validation
from fieldkit.mbes.outputs import rasters
from tests.conftest import ROOT, read_csv, write_csv
from tests.mbes.test_readers import text, write, write_tiff

MODEL = ROOT / "tests" / "stores" / "mbes-model-1.json"
ROWS, COLUMNS = np.indices((120, 160))
SAND = (ROWS // 20 + COLUMNS // 20) % 2  # the ids too: rock is 0 and sand 1
HEART = (abs(ROWS % 20 - 9.5) < 5) & (abs(COLUMNS % 20 - 9.5) < 5)  # of each square


def bed(seed=0):
    z = -30 + np.random.RandomState(seed).normal(size=SAND.shape) * np.where(SAND, 0.02, 0.5)
    z[:2, :3] = np.nan
    return z.astype("float32")


def stations(names=("Rock", " sand ")):
    cells = [(row, column) for row in range(10, 120, 20) for column in range(10, 160, 20)]
    to_degrees = Transformer.from_crs(32619, 4326, always_xy=True).transform
    places = [to_degrees(400_002.5 + 5 * column, 5_399_997.5 - 5 * row) for row, column in cells]
    return [
        {"Station": f"S{n}", "Longitude": x, "Latitude": y, "Class": names[SAND[cell]]}
        for n, (cell, (x, y)) in enumerate(zip(cells, places, strict=True))
    ]


@pytest.fixture(autouse=True)
def bay(project, small_forests):
    mbes.import_("fieldkit.db", write_tiff("bay.tif", bed(), cell=5), "bay")


@pytest.fixture
def train(run):
    def train(rows, *options, status=0):
        quick = ("--repeats", 3, "--radius", "10,20", "--out", "m.json")
        return run("mbes", "train", "bay", "--stations", write_csv("st.csv", *rows), *quick, *options, status=status)

    return train


def test_a_real_signal_beats_the_baselines(train):
    far, blank = {"Longitude": -70.3, "Latitude": 48.0, "Class": "sand"}, stations()[0] | {"Class": "ND"}
    found = train([*stations(), far, blank], "--json", "--stations-out", "st.geojson", "--report", "r.xlsx").json
    assert (found["stations_matched"], found["balanced_accuracy"] > 0.95, found["beats_baselines"]) == (48, True, True)
    assert found["confusion"] == [[24, 0], [0, 24]]
    assert (found["precision"], found["recall"], found["buffer_m"]) == (1, 1, 50)
    assert found["predictors"] == [each["group"] for each in found["groups"]] == ["shape", "depth", "terrain"]
    assert found["groups"][0]["adds"] == pytest.approx(0.5, abs=0.03)
    assert list(found["baselines"]) == ["majority", "depth", "position"]
    assert [each["status"] for each in found["unmatched"]] == ["too far", "no label"]
    assert found["unmatched"][0]["distance_m"] > 80_000
    first = json.loads(Path("st.geojson").read_text(encoding="utf-8"))["features"][0]
    assert first["geometry"]["coordinates"] == pytest.approx([stations()[0]["Longitude"], stations()[0]["Latitude"]])
    assert [first["properties"][key] for key in ("station", "observed", "predicted", "block")] == [
        "S0",
        "rock",
        "rock",
        5,  # counted northwards from the south-west
    ]
    assert openpyxl.load_workbook("r.xlsx").sheetnames == [
        "Summary",
        "Validation",
        "Predictors",
        "Confusion",
        "Classes",
        "Stations",
    ]


def test_the_report_leads_with_blocks_and_labels_the_random_split(train):
    out = train(stations(), "--predictors", "Shape").out
    assert np.shape(json.loads(Path("m.json").read_text(encoding="utf-8"))["training"]["rows"]) == (48, 2 * 16)
    assert out.startswith("Validation by spatial block")
    assert out.index("baseline: position alone") < out.index("(optimistic)") < out.index("Confusion matrix")


def test_too_few_blocks_cannot_be_validated(train):
    found = train(stations()[:4], "--json").json
    assert (found["balanced_accuracy"], found["beats_baselines"]) == (None, False)
    assert "Validation is not possible" in found["verdict"]
    assert found["warnings"] == ["Fewer than 5 stations: rock, sand."]


@pytest.mark.parametrize(("repeats", "beats"), [([0.55, 0.65], False), ([0.56, 0.64], True), ([0.5, 0.5], False)])
def test_the_lead_must_exceed_the_spread(repeats, beats):
    scores = {"majority": [0.2], "depth": [0.5], "position": [0.4], "forest": repeats}
    found = Validation(100, 9, {name: Score(values, values) for name, values in scores.items()})
    assert found.beats_baselines("forest") is beats


def test_blocks_stop_the_leak_that_a_random_split_rewards():
    random = np.random.default_rng(0)
    sites = np.repeat(np.arange(60), 5)  # five stations in one spot, with one random label and the same features
    rows, labels = random.random((60, 16), "float32")[sites], random.integers(0, 3, 60)[sites]
    training = Training(rows, labels, np.arange(300), (random.random((60, 3)) * 5000)[sites], [""] * 300)
    found, predicted = validation.validate(training, ["forest"], 3, 100, repeats=3)
    assert found.random_split["forest"].accuracy > 0.9
    assert found.blocked["forest"].balanced_accuracy < 0.5
    assert not found.beats_baselines("forest")
    assert found.blocked["forest"].balanced[0] == pytest.approx(balanced_accuracy_score(labels, predicted))
    assert found.blocked["forest"].precisions[0] == pytest.approx(
        precision_score(labels, predicted, average="weighted")
    )
    assert found.blocked["forest"].accuracies[0] == pytest.approx(recall_score(labels, predicted, average="weighted"))


def test_the_papers_rows_share_their_stations_weight(train):
    found = train(stations(), "--all-soundings", "--within", "6", "--classifier", "knn", "--json").json
    assert len(json.loads(Path("m.json").read_text(encoding="utf-8"))["training"]["rows"]) == 48 * 5
    assert np.sum(found["confusion"]) == pytest.approx(48)


def test_the_preset_has_the_papers_ids(train):
    labels = ["blocks", "cobble", "gravels", "rocky", "sands", "sandy mud"]
    assert classes_for(labels, "cidco")[1] == dict(zip(labels, range(6), strict=True))
    found = train(stations(("Rocky", "sands")), "--preset", "cidco", "--json").json
    assert [each["stations"] for each in found["classes"]] == [0, 0, 0, 24, 24, 0]
    assert "no class 'kelp'" in train(stations(("kelp", "sand")), "--preset", "cidco", status=1).err


@pytest.mark.parametrize("heading", ["site_id", "station_id", "Station code", "reach", "Sample no", "BIO_SITE_ID"])
def test_stations_are_named_by_any_usual_heading(train, heading):
    rows = [
        {"Site": "bay", heading: row["Station"], "start_lon": row["Longitude"], "start_lat": row["Latitude"]}
        | {"Bottom": row["Class"]}
        for row in stations()[:4]
    ]
    said = train(rows, "--stations-out", "out.csv").err
    assert f"Took start_lon, start_lat as position; Bottom as substrate; {heading} as name. Not used: Site." in said
    assert [row["station"] for row in read_csv("out.csv")] == ["S0", "S1", "S2", "S3"]


def test_workbooks_keep_stations_1_1_and_1_10_apart(train):
    names = ["1.1", "1.10", "1.2", "1.20"]
    rows = [row | {"Station": name} for row, name in zip(stations(), names, strict=False)]
    train(rows, "--stations-out", "out.xlsx", "--report", "r.xlsx")
    for book in ("out.xlsx", "r.xlsx"):
        assert [cell.value for cell in openpyxl.load_workbook(book)["Stations"]["A"]] == ["station", *names]


def test_station_faults_are_named(train):
    swapped = [row | {"Longitude": row["Latitude"], "Latitude": row["Longitude"]} for row in stations()]
    assert "axes swapped" in train(swapped, status=1).err
    assert train(swapped, "--columns", "Latitude,Longitude", "--json").json["stations_matched"] == 48
    assert "the nearest is about" in train([row | {"Latitude": 48} for row in stations()], status=1).err
    assert "two classes" in train(stations(("sand", "Sand")), status=1).err
    assert "larger --radius" in train(stations(), "--radius", "1", status=1).err
    assert "some of shape, depth, terrain" in train(stations(), "--predictors", "backscatter", status=1).err
    assert "two radii" in train(stations(), "--bpi", "30", status=1).err
    assert "already uses st.csv" in train(stations(), "--stations-out", "st.csv", status=1).err


def leaf_of(tree, row):
    node = 0
    while tree.left[node] != LEAF:
        node = (tree.left if row[tree.feature[node]] <= tree.threshold[node] else tree.right)[node]
    return node


def test_a_tree_on_one_feature_is_scikit_learns():
    """With one feature, nothing is left to chance but the bootstrap sample."""
    random = np.random.default_rng(0)
    rows = random.integers(0, 40, (200, 1)).astype("float32")
    labels = (rows[:, 0] // 10 + random.integers(0, 2, 200)).astype(int)
    [drawn] = np.random.RandomState(3).multinomial(200, 1 / np.bincount(labels)[labels] / 5, 1)
    [ours], theirs = grow_trees(rows, labels, np.ones(200), 1, 3), DecisionTreeClassifier().fit(rows, labels, drawn)
    assert ours.threshold[0] == theirs.tree_.threshold[0]
    np.testing.assert_allclose(FlatForest([ours]).predict_proba(rows), theirs.predict_proba(rows), atol=1e-12)


def test_the_forest_is_as_accurate_as_scikit_learns_and_finds_the_same_features():
    rows, labels = make_classification(900, 16, n_informative=4, n_classes=3, shuffle=False, random_state=0)
    seen = np.arange(900) % 3 == 0
    trees = grow_trees(rows[seen], labels[seen], np.ones(300), 100, 0)
    theirs = RandomForestClassifier(random_state=0).fit(rows[seen], labels[seen])
    right = FlatForest(trees).predict_proba(rows[~seen]).argmax(axis=1) == labels[~seen]
    assert right.mean() == pytest.approx(theirs.score(rows[~seen], labels[~seen]), abs=0.03)
    importance = np.mean([tree.importance for tree in trees], axis=0)
    np.testing.assert_allclose(importance, theirs.feature_importances_, atol=0.025)


@pytest.mark.parametrize("classes", [2, 5])
def test_quick_votes_are_those_of_a_plain_walk(classes):
    random = np.random.default_rng(0)
    rows, labels = random.integers(0, 3, (300, 4)).astype("float32"), random.integers(0, classes, 300)
    new = random.integers(0, 5, (150, 4)).astype("float32") / 2  # some fall exactly on a threshold
    trees = grow_trees(rows, labels, np.ones(300), 12, 0)
    expected = np.mean([[tree.shares[leaf_of(tree, row)] for row in new] for tree in trees], axis=0)
    np.testing.assert_allclose(FlatForest(trees).predict_proba(new), expected, atol=1e-12)
    machine = SVC(decision_function_shape="ovo").fit(rows, labels)
    assert (classifiers._duels(machine)(new).argmax(axis=1) == machine.predict(new)).all()


def test_a_model_of_format_1_maps_a_new_bed_in_the_right_place(run):
    run("mbes", "import", write_tiff("new.tif", bed(seed=1), cell=5), "--name", "new")
    found = run(
        "mbes", "classify", "new", "--model", MODEL, "--out", "map.tif", "--points", "p.csv", "--extrapolate", "--json"
    ).json
    with rasterio.open("map.tif") as map_, rasterio.open("new.tif") as source:
        assert (map_.crs, map_.transform, map_.nodata, map_.dtypes) == (source.crs, source.transform, 255, ("uint8",))
        ids, colour = map_.read(1), map_.colormap(1)[1]
    assert (ids[HEART] == SAND[HEART]).all()
    assert ((ids == 255) == np.isnan(bed())).all()
    with rasterio.open("map-confidence.tif") as quality:
        (confidence, edge), names = quality.read(), quality.descriptions
    assert (names, edge[60, 0], edge[60, 80]) == (("confidence", "edge"), 1, 0)
    assert 0.5 <= np.nanmin(confidence) <= 0.9 < np.median(confidence[HEART]) <= 1
    legend, entry = read_csv("map-legend.csv")[1], ElementTree.parse("map.qml").findall(".//paletteEntry")[1]
    assert (legend["name"], legend["colour"]) == (entry.get("label"), entry.get("color")) == ("sand", "#F2DC8C")
    assert colour == (0xF2, 0xDC, 0x8C, 255)
    assert float(legend["area_m2"]) == found["areas"][1]["area_m2"] == 25 * (ids == 1).sum()
    assert [int(row["class_id"]) for row in read_csv("p.csv")] == ids[ids != 255].tolist()


def test_scattered_maps_keep_every_line_in_order(run):
    xyz = np.random.default_rng(0).random((3000, 3)) * (150, 150, 0.05) + (1000, 1000, -30)
    xyz = np.vstack([xyz, (1300, 1000, -30)]).round(3)
    run("mbes", "import", write(text("{x} {y} {z}", xyz)), "--name", "dots")
    result = run("mbes", "classify", "dots", "--model", MODEL, "--out", "m.tif", "--points", "p.csv", "--preview")
    assert "trained at a spacing of 5 m" in result.err
    assert "1" * 20 in result.out
    rows = read_csv("p.csv")
    assert [[float(row[axis]) for axis in "xyz"] for row in rows] == xyz.tolist()
    assert (rows[0]["class_name"], rows[-1]["class_name"], rows[-1]["class_id"]) == ("sand", "unclassified", "")
    with rasterio.open("m.tif") as map_:
        assert [value[0] for value in map_.sample([xyz[0, :2], (1250, 1050)])] == [1, 255]
    run("mbes", "features", "dots", "--radius", "10", "--out", "f.csv")
    rows = read_csv("f.csv")
    assert list(rows[0]) == ["x", "y", "z", "n", *FEATURES]
    assert int(rows[0]["n"]) == (np.hypot(*(xyz - xyz[0]).T[:2]) <= 10).sum()
    assert (rows[-1]["n"], rows[-1]["sum"]) == ("1", "")


def test_a_cell_takes_its_commonest_class_not_the_mean():
    cloud = Cloud.of(np.array([(0, 0, 0), (0.1, 0, 0), (0.2, 0, 0), (0.3, 0, 0), (0.4, 0, 0), (4.5, 0, 0)], float), 1)
    [band] = bands(cloud, map_frame(cloud))
    assert band.commonest(np.array([0, 4, 4, 255, 255, 0], "uint8")).tolist() == [[4, 255, 0]]


def test_feature_bands_are_named(run):
    run("mbes", "features", "bay", "--radius", "10,25", "--extras", "--out", "f.tif")
    with rasterio.open("f.tif") as raster:
        layers = dict(zip(raster.descriptions, raster.read(), strict=True))
    assert len(layers) == 2 * 19
    disc = [bed()[50 + a, 70 + b] for a in range(-2, 3) for b in range(-2, 3) if a * a + b * b <= 4]
    assert layers["vertical_range_r10"][50, 70] == pytest.approx(np.ptp(disc))


def test_clusters_are_numbered_by_roughness(run):
    found = run("mbes", "cluster", "bay", "--radius", "10", "--clusters", "2", "--out", "c.tif", "--json").json
    with rasterio.open("c.tif") as map_:
        assert (map_.read(1)[HEART] == 1 - SAND[HEART]).mean() > 0.99
    assert not found["lowest_bic_at_end_of_range"]
    found = run("mbes", "cluster", "bay", "--clusters", "2-3", "--noise", "0", "--json").json
    assert found["clusters"] == min(found["bic"], key=lambda each: each["bic"])["clusters"]
    assert found["lowest_bic_at_end_of_range"]


@pytest.mark.parametrize(
    ("counts", "pairs", "agreement"),
    [
        ([[10, 9], [9, 0]], {0: 0}, 10 / 28),
        ([[5, 5], [5, 5]], {0: 0, 1: 1}, 0.5),
        ([[0, 1, 7], [2, 0, 9]], {1: 2, 0: 1}, 10 / 19),
    ],
)
def test_pairing_is_greedy(counts, pairs, agreement):
    found = Correspondence(np.array(counts))
    assert (found.pairs, found.agreement) == (pairs, pytest.approx(agreement))


def test_adjusted_rand_is_scikit_learns():
    classes = np.random.default_rng(0).integers(0, 3, 500).astype("uint8")
    clusters = np.where(np.arange(500) % 4, 2 - classes, 3).astype("uint8")
    found, agree = correspond(np.append(classes, 255), np.append(clusters, 0), (3, 4))
    assert found.adjusted_rand == pytest.approx(adjusted_rand_score(classes, clusters))
    assert agree.tolist() == [*(clusters != 3), 255]


def test_compare_benchmarks_all_and_keeps_labels_as_text(run):
    names = ("=1+1", 'sand, "$x^$" [/]')
    files = ("--out", "a.tif", "--figure", "f.svg", "--report", "r.xlsx", "--points", "p.csv")
    options = (
        "--stations",
        write_csv("st.csv", *stations(names)),
        "--radius",
        10,
        "--repeats",
        3,
        "--clusters",
        2,
        "--buffer",
        0,
    )
    options += ("--predictors", "shape")
    found = run("mbes", "compare", "bay", *options, *files, "--json", "--preview").json
    assert list(found["classifiers"]) == list(classifiers.TITLES)
    assert all(each["balanced_accuracy"] > 0.9 for each in found["classifiers"].values())
    assert {pair["class"]: pair["cluster"] for pair in found["pairs"]} == {names[0]: 1, names[1]: 0}
    with rasterio.open("a.tif") as map_:
        assert map_.read(1, masked=True).mean() == pytest.approx(found["agreement"])
    assert {row["class_name"] for row in read_csv("p.csv") if row["class_id"]} == {"'=1+1", names[1]}
    cell = openpyxl.load_workbook("r.xlsx")["Areas"]["B2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
    figure = Path("f.svg").read_text(encoding="utf-8")
    assert all(words in figure for words in ("(a) Substrate", "(b) Terrain", "(c) Agreement", "(d) Bathy", "200 m"))


def test_an_interrupted_run_leaves_the_old_map_whole(run, monkeypatch):
    run("mbes", "cluster", "bay", "--clusters", "2", "--out", "map.tif")
    before = {path: path.read_bytes() for path in Path().glob("*map*")}

    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(rasters, "_style", interrupt)
    run("mbes", "classify", "bay", "--model", MODEL, "--out", "map.tif", status=130)
    assert {path: path.read_bytes() for path in Path().glob("*map*")} == before


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["cluster", "bay", "--out", "bay.tif"], 1, "already uses bay.tif"),
        (["cluster", "bay", "--out", "c.tif", "--points", "c-legend.csv"], 1, "already uses c-legend.csv"),
        (["cluster", "bay", "--out", "c.jpg"], 1, "End its name with .tif"),
        (["cluster", "bay", "--out", "nowhere/c.tif"], 1, "folder does not exist"),
        (["cluster", "bay", "--clusters", "1"], 2, "from 2 to 20"),
        (["cluster", "bay", "--radius", "1"], 1, "Try another --radius"),
        (["features", "bay", "--radius", "nan", "--out", "f.csv"], 2, "not a number"),
        (["features", "bay", "--radius", "9000", "--out", "f.csv"], 1, "at most 250 spacings"),
        (["classify", "bay", "--model", "bay.tif"], 1, "not a fieldkit model"),
        (["cluster", "bay", "--polygons", "c.shp"], 1, "End its name with .gpkg"),
        (["cluster", "bay", "--min-patch", "-5"], 2, "below 0"),
        (["compare", "bay"], 2, "--model or --stations"),
    ],
)
def test_wrong_requests_are_explained(run, arguments, status, cause):
    assert cause in run("mbes", *arguments, status=status).err


@pytest.mark.parametrize(
    "damage", [{"radii_m": [10]}, {"classes": ["rock"]}, {"classifier": "x"}, {"training": {}}, {"layers": ["a"]}]
)
def test_a_damaged_model_is_refused(run, damage):
    write(json.dumps(json.loads(MODEL.read_text(encoding="utf-8")) | damage), "m.json")
    assert "is damaged" in run("mbes", "classify", "bay", "--model", "m.json", status=1).err

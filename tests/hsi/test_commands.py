import json
import shutil
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest

from fieldkit.hsi.reaches import Reaches
from fieldkit.hsi.score_report import scored_json
from fieldkit.hsi.scoring import score_reaches
from fieldkit.hsi.training import TrainOptions, train_model
from fieldkit.importers.datatable import survey_table
from tests.conftest import ROOT, read_csv, survey_of, write_csv
from tests.hsi.examples import reaches

QUICK = ["--models", 30, "--folds", 2]
METHODS = ["ensemble", "additive"]
GOOD = {"site": "good", "temperature": 12, "depth": 0.5, "pools": "present", "substrate": "stone", "hiding": "many"}
HOT, BARE = GOOD | {"site": "hot", "temperature": 24}, GOOD | {"site": "bare", "pools": "absent"}


@pytest.fixture
def train(run):
    def train(rows, *options, status=0):
        table = write_csv("train.csv", *rows)
        result = run("hsi", "train", "--table", table, "--out", "m.json", *QUICK, "--json", *options, status=status)
        return result.err if status else result.json

    return train


@pytest.fixture
def score(run):
    def score(rows, *options, model="m.json", status=0):
        chosen = ["--model", model] if model else []
        table = write_csv("new.csv", *rows)
        result = run("hsi", "score", "--table", table, *chosen, "--json", *options, status=status)
        return result.err if status else result.json

    return score


@pytest.mark.parametrize("method", METHODS)
def test_a_model_learns_what_was_planted_and_names_it(train, score, method):
    trained = train(reaches(), "--method", method)
    assert trained["features"] == ["temperature", "depth", "pools", "substrate"]
    assert all(trained["methods"][name]["mean"]["auc"] > 0.8 for name in METHODS)
    good, hot, bare, blank = score([GOOD, HOT, BARE, {"site": "blank"}], "--out", "out.csv")
    assert (good["hsi_verdict"], hot["hsi_verdict"]) == ("suitable", "unsuitable")
    assert (hot["hsi_limiting"], bare["hsi_limiting"]) == (["temperature"], ["pools"])
    assert bare["hsi_worst"] <= bare["hsi"] < good["hsi"]
    assert (bare["hsi_uncertainty"] > 0) == (bare["hsi_worst"] < bare["hsi"] - 1e-6)
    assert blank["hsi"] is None and "temperature" in blank["hsi_not_observed"]
    written = read_csv("out.csv")
    assert [row["site"] for row in written] == ["good", "hot", "bare", "blank"]
    assert (float(written[0]["hsi"]), written[3]["hsi"]) == (pytest.approx(good["hsi"]), "")


def test_training_leads_with_the_cross_validated_figures(run):
    out = run(
        "hsi", "train", "--table", write_csv("t.csv", *reaches()), "--group", "river", *QUICK[:2], "--out", "m.json"
    ).out
    assert out.startswith("Cross-validated, in 5 folds by river")
    assert out.index("additive") < out.index("Fit to training data")
    assert run("hsi", "show", "m.json").out == out


@pytest.mark.parametrize("method", METHODS)
def test_one_seed_gives_one_model(train, method):
    saved = []
    for seed in (1, 1, 2):
        train(reaches(), "--seed", seed, "--method", method, "--models", 20)
        saved.append(json.loads(Path("m.json").read_text(encoding="utf-8")))
    assert saved[0] == saved[1] and saved[0]["variables"] != saved[2]["variables"]


@pytest.mark.parametrize("method", METHODS)
def test_column_order_and_the_spelling_of_classes_change_nothing(train, score, method):
    train(reaches(), "--method", method)
    before = [row["hsi"] for row in score(reaches(9))]
    untidy = [row | {"substrate": row["substrate"].title() + "." * (n % 2)} for n, row in enumerate(reaches())]
    train([dict(reversed(row.items())) for row in untidy], "--method", method)
    assert [row["hsi"] for row in score(reaches(9))] == pytest.approx(before)


def test_default_features_are_habitat_alone(train):
    habitat = [
        "river_width",
        "no3",
        "x1",
        "si_mg_l",
        "stream_type",
        "catchment_area_km2",
        "wood_density",
        "water_level",
    ]
    others = [
        "SampleID",
        "Year",
        "UTM_X",
        "UTM_Y",
        "cv_fold",
        "Effort (s)",
        "area_m2",
        "water_vole_g",
        "density",
        "hsi_a",
    ]
    rows = [
        {"water_vole": row["vole"], "temperature": row["temperature"], "seen": row["date"], "column": n}
        | {name: n * (2 + k) % 23 / 2 + k for k, name in enumerate(habitat + others)}
        | {"antal": row["vole"] * (n % 3), "status": "ab"[row["vole"]], "remark_1": f"note {n}", "gappy": n % 3 or ""}
        | {"one": 1, "sparse": "" if n % 3 else n}
        for n, row in enumerate(row | {"vole": row["present"]} for row in reaches())
    ]
    trained = train(rows, "--presence", "water_vole", "--models", 5)
    assert set(trained["features"]) == {"temperature", "gappy", *habitat}
    reasons = trained["left_out"]
    assert reasons["antal"] == reasons["status"] == "gives the answer away"
    assert (reasons["one"], reasons["sparse"]) == ("constant", "more than half missing")
    assert "give the answer away" in train(rows, "--presence", "water_vole", "--features", "antal")["notes"][0]


def test_a_visit_that_was_not_fished_is_no_absence_in_a_table(train):
    rows = [row | {"fished": "yes"} for row in reaches()]
    unfished = [
        GOOD | {"fished": fished, "present": present} for fished, present in (("no", 0), ("", 0), ("yes", "NA"))
    ]
    before, after = train(rows), train(rows + unfished)
    assert after["unknown"] == 3
    assert (after["absences"], after["curves"]) == (before["absences"], before["curves"])


def surveyed(row, length_cm=20):
    catch = {"catch.1.species": "brown_trout", "catch.1.count": 2, "catch.1.length_cm": length_cm}
    return {key: row[key] for key in row if key != "present"} | {"fished": "yes"} | (catch if row["present"] else {})


def test_stages_and_unfished_visits_in_the_store(run):
    lengths = [14.9] * 12 + [15] * 14 + [""] * 3
    rows = reaches(49)
    visits = [surveyed(row | {"present": 1}, length) for row, length in zip(rows, lengths, strict=False)]
    visits += [surveyed(row | {"present": 0}) for row in rows[29:45]]
    visits += [surveyed(row | {"present": 0}) | {"fished": "no" * (n % 2)} for n, row in enumerate(rows[45:])]
    run("import", "trout", write_csv("visits.csv", *visits))
    for stage, counts in (("pooled", (29, 16, 4)), ("juvenile", (12, 30, 7)), ("adult", (14, 28, 7))):
        trained = run("hsi", "train", "--stage", stage, *QUICK, "--out", "m.json", "--json").json
        assert (trained["presences"], trained["absences"], trained["unknown"]) == counts
        assert "under 25" in trained["notes"][0]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda n, row: row | {"present": 0}, [], "has no presences"),
        (lambda n, row: row | {"present": 1}, [], "has no absences"),
        (lambda n, row: row | {"present": int(n < 9)}, [], "only 9 presences"),
        (lambda n, row: row | {"present": "maybe" if n == 3 else n % 2}, [], "row 5: 'maybe'"),
        (lambda n, row: row | {"depth": "deep" if n == 3 else n}, [], "row 5: 'deep' is not a number"),
        (
            lambda n, row: row | {("depth", "pools")[n % 2]: ""},
            ["--method", "ensemble"],
            "are complete in every variable",
        ),
        (lambda n, row: {"site": n, "present": n % 2}, [], "no habitat variable"),
        (lambda n, row: {"depth": n, "found": n % 2}, [], "--presence"),
        (lambda n, row: row, ["--features", "present"], "cannot be a feature"),
        (lambda n, row: row, ["--features", "dept"], "Did you mean depth?"),
        (lambda n, row: row, ["--features", "site"], "over the limit of 100"),
        (lambda n, row: row | {"river": "Wye"}, ["--group", "river"], "two or more groups"),
        (lambda n, row: row | {"position": "", "x": 3.5 + n % 2 * 1e5, "y": 51}, [], "mix coordinate systems"),
        (lambda n, row: row, ["--unrestorable", "river"], "no variable 'river'"),
        (lambda n, row: row, ["--restorable", "depth", "--unrestorable", "Depth"], "cannot be under both"),
        (lambda n, row: row, ["--out", "train.csv"], "would write over it"),
    ],
)
def test_training_refuses_clearly(train, change, options, message):
    assert message in train([change(n, row) for n, row in enumerate(reaches())], *options, status=1)
    assert not Path("m.json").exists()


def test_training_notes_mixed_systems_and_does_not_learn_a_wild_value(train):
    rows = reaches()
    rows[0] |= {"position": "50.85 3.7", "temperature": -999, "present": 1}
    trained, kept = (train(rows, "--method", "ensemble", *option) for option in ([], ["--keep-outliers"]))
    assert trained["curves"]["temperature"]["corners"][0] >= 3 > kept["curves"]["temperature"]["band"][0][0]
    notes = " ".join(trained["notes"])
    assert "mix coordinate systems (latitude and longitude, EPSG:31370)" in notes and "temperature -999" in notes


def test_folds_that_cannot_be_tested_are_named(train):
    trained = train([row | {"river": row["present"]} for row in reaches()], "--group", "river")
    assert trained["cross_validated"]["auc"] is None and "2 of 2 folds" in trained["notes"][-1]


def test_more_than_14_variables_take_the_genetic_search(train):
    noise = [reaches(120, seed) for seed in range(1, 12)]
    rows = [row | {f"v{k}": each[n]["depth"] for k, each in enumerate(noise)} for n, row in enumerate(reaches(120))]
    trained = train(rows, "--models", 20, "--method", "ensemble")
    assert (trained["search"], max(trained["support"], key=trained["support"].get)) == ("genetic", "temperature")


@pytest.mark.parametrize("method", METHODS)
def test_an_unseen_class_is_skipped_and_named(train, score, method):
    train(reaches(), "--method", method)
    odd, blank, alias, plain = score([GOOD | {"pools": pools} for pools in ("some", "", "YES", "present")])
    assert "never seen pools 'some'" in odd["hsi_notes"][0]
    assert (odd["hsi"], alias["hsi"]) == (blank["hsi"], plain["hsi"])


def test_the_no_training_model_scores_a_table(score):
    rows = [{"Water temperature": 17, "velocity_m_s": 0.1}, {"Water temperature": 17, "velocity_m_s": 0.1}]
    rows[1] |= {"hiding": "Average", "pools": "yes", "riffles": 0}
    two, five = score(rows, model=None)
    assert (two["hsi"], two["hsi_verdict"], two["hsi_uncertainty"]) == (None, None, None)
    assert two["hsi_limiting"] == [] and "the index needs 3" in two["hsi_notes"][0]
    assert (five["hsi"], five["hsi_verdict"]) == (pytest.approx(0.59991, abs=1e-5), "unsuitable")
    assert five["hsi_limiting"] == ["riffles"]
    assert "row 2: 60" in score([{"site": "a", "temperature": 60}], model=None, status=1)
    assert "none of the model's variables" in score([{"site": "a", "colour": 6}], model=None, status=1)


def test_a_restoration_ranks_gains_and_claims_none_for_a_blank(score):
    rows = [GOOD, BARE | {"temperature": 17}, GOOD | {"pools": "", "riffles": "yes"}, BARE]
    scored = score(rows, "--set", "pools=yes", model=None)
    gains = [0, 0.6 ** (1 / 3) - 0.21 ** (1 / 3), None, 1 - 0.35 ** (1 / 3)]
    assert [row["hsi_gain"] for row in scored] == pytest.approx(gains)
    assert [row["hsi_gain_rank"] for row in scored] == [3, 2, None, 1]


def test_a_restoration_with_a_fitted_model(train, score):
    train(reaches())
    good, worst = score([GOOD, HOT | {"pools": "absent"}], "--set", "pools=present,Temperature=12")
    assert (worst["hsi_after"], worst["hsi_gain_rank"], good["hsi_gain"]) == (pytest.approx(good["hsi"]), 1, 0)
    for change, message in (
        ("pool=no", "Did you mean pools?"),
        ("pools=few", "never seen"),
        ("depth=x", "not a number"),
    ):
        assert message in score([GOOD], "--set", change, status=1)


@pytest.mark.parametrize(("method", "name"), [("ensemble", "c.csv"), ("additive", "c.xlsx")])
def test_exported_curves_read_back(run, train, score, method, name):
    train(reaches(), "--method", method)
    before = score([GOOD, BARE])
    run("hsi", "curves", "m.json", "--out", name)
    train(reaches(seed=1), "--method", method, "--curves", name)
    for old, new in zip(before, score([GOOD, BARE]), strict=True):
        assert new["suitability"] == pytest.approx(old["suitability"], abs=1e-3)


@pytest.mark.parametrize("method", METHODS)
def test_an_expert_s_curves_are_used_as_given(train, score, method):
    edited = [{"variable": "Temperature", "a1": 0, "a2": 5, "a3": 10, "a4": 20}]
    edited += [{"variable": "pools", "class": "Yes", "si": 1}, {"variable": "Pools", "class": "no", "si": 0.1}]
    trained = train(reaches(), "--curves", write_csv("c.csv", *edited), "--method", method)
    assert trained["given_curves"] == ["temperature", "pools"] and "depth" in trained["features"]
    suitability = score([BARE])[0]["suitability"]
    assert (suitability["temperature"], suitability["pools"]) == (0.8, 0.1)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"variable": "depth", "a1": 3, "a2": 2, "a3": 4, "a4": 5}, "(row 2): a1, a2, a3 and a4 must"),
        ({"variable": "depth", "a1": 1, "a2": 2}, "must be four numbers"),
        ({"variable": "pools", "class": "present", "si": 1.2}, "from 0 to 1"),
        ({"variable": "pools", "si": 1}, "rows with class and si"),
        ({"variable": "shade", "a1": 1, "a2": 2, "a3": 4, "a4": 5}, "no column 'shade'"),
    ],
)
def test_a_faulty_curve_is_refused(train, row, message):
    assert message in train(reaches(), "--curves", write_csv("c.csv", row), status=1)


def test_the_workbook_lists_poor_reaches_and_shades_well_supported_variables(train, score):
    train(reaches(), "--method", "ensemble")
    score([GOOD, BARE | {"temperature": 17.5}, HOT | {"site": "=1+1", "depth": 5, "pools": ""}], "--report", "r.xlsx")
    sheet = openpyxl.load_workbook("r.xlsx")["Limiting factors"]
    headings, *rows = sheet.iter_rows(min_row=4)
    first = {heading.value: cell for heading, cell in zip(headings, rows[0], strict=True)}
    assert [(row[0].value, row[0].data_type) for row in rows] == [("=1+1", "s"), ("bare", "s")]
    assert [name for name, cell in first.items() if cell.fill.fill_type] == ["SI temperature"]
    assert (first["SI depth"].value, first["SI pools"].value, first["Not observed"].value) == (0, None, "pools")
    assert sheet.cell(3, first["SI temperature"].column).value > 0.9


def test_geojson_is_in_degrees_with_longitude_first(score):
    rows = [GOOD | {"x": 400_000, "y": 100_000}, HOT]
    assert "--crs" in score(rows, "--geojson", "s.geojson", "--out", "o.csv", model=None, status=1)
    assert not Path("o.csv").exists()
    score(rows, "--geojson", "s.geojson", "--crs", "EPSG:27700", model=None)
    placed, lost = json.loads(Path("s.geojson").read_text(encoding="utf-8"))["features"]
    assert placed["geometry"]["coordinates"] == pytest.approx([-2, 50.8], abs=0.01)  # on the grid's central meridian
    assert (placed["properties"]["hsi"], placed["properties"]["temperature"], lost["geometry"]) == (1, 12, None)


@pytest.mark.parametrize("name", ["s.gpkg", "s.kml"])
def test_other_gis_files_carry_the_verdict(score, name):
    score([{"lat": 54, "lon": -2} | HOT | {"trout": 4}], "--geojson", name, model=None)
    assert all(text in Path(name).read_bytes() for text in (b"low, but trout caught", b"hot"))
    assert name == "s.gpkg" or "<name>hot</name>" in Path(name).read_text(encoding="utf-8")


def test_the_map(score):
    score([GOOD | {"position": "54 -2", "site": "$a$"}], "--figure", "map.svg", model=None)
    assert "Habitat suitability" in Path("map.svg").read_text(encoding="utf-8")
    assert "needs positions" in score([GOOD], "--figure", "map.png", model=None, status=1)


def test_an_output_never_replaces_an_input(score):
    assert "would write over it" in score([GOOD], "--out", "./new.csv", model=None, status=1)
    assert "would write over it" in score([GOOD], "--out", "a.xlsx", "--report", "a.xlsx", model=None, status=1)


@pytest.mark.parametrize("method", METHODS)
def test_a_fitted_model_is_switched_on_and_off(run, train, method):
    train(reaches(), "--method", method)
    run("import", "trout", write_csv("s.csv", BARE | {"date": "2026-06-01"}, {"site": "empty", "date": "2026-06-01"}))
    untrained, expected = (
        run("hsi", "score", "bare", *model, "--json").json[0] for model in ([], ["--model", "m.json"])
    )
    run("hsi", "use", "m.json")
    Path("m.json").unlink()
    hsi = run("score", "bare", "--json").json[0]["scores"]["hsi"]
    assert (hsi["value"], hsi["worst"]) == pytest.approx((expected["hsi"], expected["hsi_worst"]), abs=1e-6)
    assert hsi["predicted"] and hsi["limiting"] == ["pools"]
    assert run("score", "empty", "--json").json[0]["scores"]["hsi"]["value"] is None
    assert run("hsi", "score", "bare", "--json").json[0] == expected
    assert run("hsi", "score", "bare", "--untrained", "--json").json[0] == untrained
    run("report", "r.xlsx")
    assert f"hsi-{method} (predicted)" in openpyxl.load_workbook("r.xlsx")["Methods"]["A2"].value

    Path("rules/hsi-fitted.json").write_text("{", encoding="utf-8")
    assert "hsi use --off" in run("score", status=1).err
    assert run("hsi", "use", "--off", "--json").json["model"] is None
    assert run("score", "bare", "--json").json[0]["scores"]["hsi"]["value"] == pytest.approx(0.35 ** (1 / 3))


def test_a_conflict_withholds_the_index_and_an_inferred_value_is_not_learnt():
    surveys = [survey_of("trout", surveyed(row)) for row in reaches(60)]
    surveys[0] = replace(surveys[0].with_values({"pools": None}), conflicts={"pools": ["present", "absent"]})
    surveys[1] = surveys[1].with_values(
        {"temperature": "39", "inferred.temperature": "0.9", "trout_recorded": "present"}
    )
    source = Reaches(survey_table(surveys, "the store", inferred=True), surveys[0].form, surveys)
    saved = train_model(source, TrainOptions("ensemble", models=10)).saved
    assert saved.model.curves["temperature"].span[1] < 20
    first, *others = scored_json(score_reaches(source, saved))
    assert (first["hsi"], first["hsi_notes"]) == (None, ["Withheld. In conflict: pools."])
    assert all(row["hsi"] is not None for row in others)


def test_an_edited_no_training_model_is_used_and_never_displaced(run, train, score):
    train(reaches())
    run("rules", "--copy", "boets2018-approx")
    rules = Path("rules/boets2018-approx.toml")
    rules.write_text(rules.read_text(encoding="utf-8").replace("absent = 0.35", "absent = 0.064"), encoding="utf-8")
    assert score([BARE], model=None)[0]["hsi"] == pytest.approx(0.4)
    assert "already gives" in run("hsi", "use", "m.json", status=1).err


@pytest.mark.parametrize("method", METHODS)
def test_a_model_saved_in_format_1_still_gives_its_recorded_values(score, method):
    recorded = {"ensemble": [1.0, 0.0, 0.4720952], "additive": [0.9420395, 0.1195093, 0.4983434]}[method]
    scored = score([GOOD, HOT, BARE], model=ROOT / f"tests/stores/hsi-{method}-format-1.json")
    assert [row["hsi"] for row in scored] == pytest.approx(recorded, abs=1e-6)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("key", ["variables", "threshold", "training", "method"])
def test_a_damaged_model_is_refused(score, method, key):
    path = Path(shutil.copy(ROOT / f"tests/stores/hsi-{method}-format-1.json", "m.json"))
    path.write_text(json.dumps(json.loads(path.read_text(encoding="utf-8")) | {key: []}), encoding="utf-8")
    assert "is damaged" in score([GOOD], status=1)


@pytest.mark.parametrize("method", METHODS)
def test_there_is_no_verdict_without_what_the_model_relies_on(train, score, method):
    train(reaches(), "--method", method)
    score([GOOD, {"site": "hurried", "substrate": "stone", "temperature": ""}], "--out", "out.csv")
    good, hurried = read_csv("out.csv")
    assert (good["hsi_verdict"], hurried["hsi_verdict"]) == ("suitable", "")
    assert not hurried["hsi"] or "No verdict" in hurried["hsi_notes"]

"""A model says only what its data support: the method saved, what limits a reach, gains and verdicts."""

from functools import cache
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from fieldkit import hsi
from fieldkit.errors import FieldkitError
from fieldkit.hsi.arithmetic.validation import better_method
from tests.conftest import ROOT, write_csv
from tests.hsi.examples import reaches
from tests.hsi.test_commands import BARE, GOOD, HOT

WARM = {"site": "warm", "date": "2026-07-01", "temperature": 20.1, "hiding": "many", "pools": "present"}
CATCH = {"fished": "yes", "catch.1.species": "brown_trout", "catch.1.count": 40}


@cache
def planted():
    return hsi.train(pd.DataFrame(reaches()), method="additive", models=10)


def uplands(**options):
    """Constructed: trout need height and pools, and most reaches lack pools. Only a few lie very high."""
    random = np.random.default_rng(0)
    altitude, pools = random.lognormal(5, 0.6, 600).round(), random.random(600) < 0.35
    log_odds = 2 * (np.log(altitude) - 5) + np.where(pools, 2, -2)
    columns = {"altitude_m": altitude, "pools": np.where(pools, "present", "absent")}
    frame = pd.DataFrame(columns | {"present": random.random(600) < 1 / (1 + np.exp(-log_odds))})
    return hsi.train(frame, method="additive", models=10, folds=2, **options)


def score(rows, model=None, **options):
    return hsi.score(pd.DataFrame(rows), model, **options).fillna({"hsi_limiting": "", "hsi_unrestorable": ""})


@pytest.mark.parametrize(
    ("ensemble", "additive", "method", "reason"),
    [
        ([0.6, 0.7], [0.7, 0.7], "additive", "0.70 against 0.65"),
        ([0.802], [0.801], "ensemble", "0.802 against 0.801"),
        ([1], [1], "additive", "equally well"),
        ([0.9], [0.7, 0.7], "additive", "could not be compared"),
        ([], [], "additive", "could not be compared"),
    ],
)
def test_the_better_method_is_the_one_with_the_higher_auc(ensemble, additive, method, reason):
    def folds(aucs):
        return [dict.fromkeys(("auc", "tss", "kappa", "cci", "sn", "sp"), auc) for auc in aucs]

    chosen, why = better_method({"ensemble": folds(ensemble), "additive": folds(additive)})
    assert chosen == method and reason in why


def test_training_saves_the_better_method_and_says_which(run):
    out = run("hsi", "train", "--table", write_csv("t.csv", *reaches(80)), "--models", 10, "--out", "m.json").out
    model = hsi.show("m.json")
    assert model.method == model.accuracy["auc"].idxmax() and f"The {model.method} model was saved" in out
    gappy = [row | {("depth", "pools")[n % 2]: ""} for n, row in enumerate(reaches(80))]
    assert hsi.train(pd.DataFrame(gappy), models=10).method == "additive"


def test_a_factor_is_named_only_where_it_holds_a_reach_back_and_height_is_kept_apart():
    rows = {"altitude_m": [180, 180, 40, 40], "pools": ["present", "absent"] * 2}
    model = uplands()
    scored = score(rows, model)
    assert list(scored["hsi_limiting"]) == ["", "pools", "", "pools"]
    assert list(scored["hsi_unrestorable"]) == ["", "", "altitude_m", "altitude_m"]
    assert score(rows, model, limiting="lowest")["hsi_limiting"][0] == "altitude_m"
    refused = score(rows, model, set={"altitude_m": 200})
    assert refused["hsi_gain"].isna().all() and "altitude_m cannot be restored" in refused.attrs["notes"][0]
    swapped = score(rows, uplands(restorable="altitude_m", unrestorable="pools"))
    assert (swapped["hsi_limiting"][3], swapped["hsi_unrestorable"][3]) == ("altitude_m", "pools")


@pytest.mark.parametrize("model", [None, ROOT / "tests/stores/hsi-additive-format-1.json"])
def test_no_gain_is_claimed_outside_the_data(model):
    model = model or planted()
    for changes in ({"depth": 0.01}, {"depth": 5}, {"pools": "present", "temperature": 2}):
        scored = score([HOT, BARE], model, set=changes)
        assert scored[["hsi_after", "hsi_verdict_after", "hsi_gain", "hsi_gain_rank"]].isna().all(axis=None)
        assert scored["hsi"].notna().all() and "outside the range that the data support" in scored["hsi_notes"][0]
    assert score([HOT], model, set={"depth": 0.01}, extrapolate=True)["hsi_gain"].notna().all()
    assert score([HOT], model, set={"temperature": 12})["hsi_gain"][0] > 0.5


def test_the_command_says_why_it_claims_no_gain(run):
    rows = reaches(80)
    rows[0]["substrate"] = "peat"
    hsi.train(pd.DataFrame(rows), models=5, folds=2, out="m.json")
    options = ["--model", "m.json", "--set", "substrate=peat", "--report", "r.xlsx"]
    said = "No gain is claimed: the data have only 1 record with substrate=peat."
    assert run("hsi", "score", "--table", write_csv("t.csv", BARE), *options).out.startswith(said)
    assert openpyxl.load_workbook("r.xlsx")["Restoration"]["A2"].value == said


def test_two_variables_give_no_index_and_point_to_training(run):
    said = run("hsi", "score", "--table", write_csv("t.csv", {"site": "a", "temperature": 21, "pools": "yes"}))
    assert said.out.startswith("No reach has an HSI") and "hsi train" in said.out and "the index needs 3" in said.err


def test_a_reach_far_outside_the_data_is_not_called_suitable():
    rows = [GOOD | {"depth": 0.95}, GOOD | {"depth": 25}]
    assert list(score(rows, planted())["hsi_verdict"].fillna("")) == ["suitable", ""]
    assert list(score(rows, planted(), extrapolate=True)["hsi_verdict"]) == ["suitable"] * 2


def test_a_model_no_better_than_chance_gives_only_an_index():
    # One river's trout like warmth and the other's cold, so that each river misleads about the other.
    rows = [{"river": n % 2, "temperature": n / 4, "present": (n > 30) == n % 2} for n in range(80)]
    model = hsi.train(pd.DataFrame(rows), group="river", models=5)
    scored = score({"temperature": [1, 18]}, model, set={"temperature": 10})
    assert scored["hsi"].notna().all() and scored[["hsi_verdict", "hsi_gain"]].isna().all(axis=None)
    assert not any(scored["hsi_limiting"])


@pytest.mark.parametrize(
    ("catch", "verdict"),
    [
        (CATCH, "low, but trout caught"),
        ({"Catch 1 species": "roach", "Catch 2 species": "Salmo trutta"}, "low, but trout caught"),
        ({"species": "Brown trout", "count": 3}, "low, but trout caught"),
        ({"trout_per_100m2": 0.4}, "low, but trout caught"),
        ({"trout_recorded": "present"}, "low, but trout caught"),
        ({"present": 1}, "low, but present"),
        ({"species": "Brown trout", "count": 0}, "unsuitable"),
        ({"rainbow_trout": 4, "trout_cover": 30, "present": 0}, "unsuitable"),
        (CATCH | {"catch.1.species": "roach"}, "unsuitable"),
    ],
)
def test_a_table_s_catch_is_allowed_for(catch, verdict):
    scored = score([WARM | catch], set={"pools": "absent"})
    assert (scored["hsi"][0], scored["hsi_verdict"][0], scored["hsi_verdict_after"][0]) == (0, verdict, verdict)


@pytest.mark.parametrize("is_fitted", [False, True])
def test_no_output_calls_a_reach_with_trout_unsuitable(run, is_fitted):
    run("import", "trout", write_csv("visit.csv", HOT | CATCH | {"date": "2026-07-01", "position": "54 -2"}))
    if is_fitted:
        hsi.use("fieldkit.db", planted())
    said = [run(*command.split()).out for command in ("score", "score hot --explain", "score --json")]
    said.append(run("hsi", "score", "--json", "--report", "limits.xlsx").out)
    run("report", "report.xlsx")
    run("export", "sites.geojson")
    said.append(Path("sites.geojson").read_text(encoding="utf-8"))
    sheets = [sheet for sheet in openpyxl.load_workbook("report.xlsx") if sheet.title != "Methods"]  # lists each class
    said.append(str([list(sheet.values) for sheet in sheets]))
    said.append(str(list(openpyxl.load_workbook("limits.xlsx")["Limiting factors"].values)))
    assert [text for text in said if "low, but trout caught" not in text or "unsuitable" in text] == []


def test_units_in_headings_are_converted(run):
    rows = pd.DataFrame(reaches(120))
    in_fahrenheit = rows.assign(temperature=rows["temperature"] * 1.8 + 32)
    model = hsi.train(in_fahrenheit.rename(columns={"temperature": "Temperature (°F)"}), models=5, folds=2)
    cool = {name: value for name, value in GOOD.items() if name != "temperature"} | {"Temperature (°F)": 53.6}
    expected = score([cool], model)["hsi"][0]
    assert score([GOOD], model)["hsi"][0] == pytest.approx(expected) and score([cool])["hsi"][0] == 1
    assert score([HOT], model, set={"temperature": 12})["hsi_after"][0] == pytest.approx(expected)
    run("import", "trout", write_csv("visit.csv", GOOD | {"date": "2026-07-01"}))
    hsi.use("fieldkit.db", model)
    assert run("score", "--json").json[0]["scores"]["hsi"]["value"] == pytest.approx(expected)
    with pytest.raises(FieldkitError, match="Put the table's unit in that heading"):
        hsi.use("fieldkit.db", hsi.train(in_fahrenheit, models=5, folds=2))


def test_a_curve_is_level_where_the_records_are_too_few():
    saved = uplands().saved
    curve, (low, high) = saved.model.curves["altitude_m"], saved.evidence["altitude_m"].supported
    least, greatest = curve.span
    assert least < low < high < greatest
    assert curve(np.array([least, greatest, high])) == pytest.approx([*curve(np.array([low])), 1, 1])


def test_a_gain_is_claimed_only_where_reaches_like_it_have_the_value():
    random = np.random.default_rng(0)
    width = random.lognormal(1.5, 0.8, 300)
    depth, shade = width / 20 * random.lognormal(0, 0.25, 300), random.uniform(0, 100, 300)
    frame = pd.DataFrame({"width": width, "depth": depth, "shade": shade, "present": random.random(300) < shade / 100})
    model = hsi.train(frame, method="additive", models=4, folds=2)
    # A brook; a river; a river that is nearly that shallow already; and a reach of unknown width.
    rows = {"width": [1.6, 15, 15, None], "depth": [0.12, 0.75, 0.09, 0.3], "shade": [10] * 4}
    drained = score(rows, model, set={"depth": 0.08})
    assert list(drained["hsi_gain"].notna()) == [True, False, True, True]
    assert "at 1 of 4 rows" in drained.attrs["notes"][0] and "seldom have depth=0.08" in drained["hsi_notes"][1]
    assert score(rows, model, set={"depth": 0.08}, extrapolate=True)["hsi_gain"].notna().all()
    assert (score(rows, model, set={"shade": 80})["hsi_gain"] > 0).all()

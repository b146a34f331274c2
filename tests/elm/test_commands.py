"""The elm commands, on constructed tables and on the constructed season."""

import json
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from fieldkit.demo.qhei import add_qhei_season
from fieldkit.elm.arithmetic.model import ElmSettings
from fieldkit.elm.plan import make_plan
from fieldkit.elm.predictors import why_not_a_predictor
from fieldkit.elm.scorer import load_elm, save_elm
from fieldkit.elm.studies import Choice
from fieldkit.elm.training import Assessment
from fieldkit.importers.datatable import DataTable, read_data_table
from fieldkit.store import open_store
from tests.conftest import ROOT, read_csv, scores_of, stored, write_csv
from tests.elm.examples import NEW, PREDICT, QUICK, TRAIN, sites
from tests.examples import QHEI_A, QHEI_B, QHEI_C


def test_components_are_the_worked_examples_points_before_caps():
    def points(answers):
        components = scores_of("qhei", answers)["qhei"].details["components"]
        return [components[f"X{n}"] for n in range(1, 22)]

    assert points(QHEI_A) == [17, 2, 1, 1, 10, 11, 4, 7, 6, 3, 2.5, 4, 3, 6, 2, 5, 2, 2, 2, 1, 10]
    assert points(QHEI_B) == [2, 0, 0, -4, 2, 1, 1, 1, 1, 1, 1.5, 0.5, 0, 1, 1, -1, 0, 0, 0, 0, 4]
    assert points(QHEI_C) == [13, 2, 1, -2.5, 9, 5, 3.5, 5, 6, 2.5, 2.75, 3.5, 2.25, 4, 1, 2, 1, 1, 1, 0, 10]
    assert points(QHEI_A | {"pool.depth": "under_20cm", "pool.width": ""})[13:16] == [0, 0, 5]
    assert points(QHEI_A | {"riffle.depth": "under_5cm"})[16:20] == [0, 0, 0, 0]


@pytest.mark.parametrize(
    ("heading", "kept"),
    [
        *((name, False) for name in ("SiteID", "sample_no", "Survey Date", "YEAR", "river_mile", "OBJECTID", "HUC8")),
        *((name, False) for name in ("pct_ept", "%EPT", "fish_ibi", "TotalTaxa", "Baetidae", "BMWP", "log_hbi")),
        *((name, False) for name in ("regionid", "transectno", "site_ids", "sample_year", "station_id")),
        *((name, False) for name in ("hbi_low", "health_predicted", "health_high", "individuals", "ici")),
        *((name, True) for name in ("depth", "fish_cover", "site_elevation", "flood_2_year", "X12", "f1", "intercept")),
        *((name, True) for name in ("number_of_pools", "flow_diversity", "road_density", "qhei", "no3", "low_flow")),
    ],
)
def test_ids_dates_and_biology_are_not_default_predictors(heading, kept):
    table = DataTable("t", {heading: ["3", "1.5", "2"]}, ["a", "b", "c"])
    assert (why_not_a_predictor(table, heading, ["hbi", "health"]) is None) == kept


def test_training_reports_what_it_used_and_how_it_did(run):
    rows = [row | {"year": 2000 + n % 3, "pct_ept": n, "site": n // 2} for n, row in enumerate(sites(flat=1, crew="a"))]
    rows[0]["silt"], rows[1]["silt"], rows[2]["hbi"] = "", "NA", ""
    write_csv("sites.csv", *rows)
    found = run(*TRAIN, "--json").json["targets"]["hbi"]
    assert (found["rows"], found["sites"], found["features"]) == (39, 20, ["silt", "shade", "depth"])
    assert (found["gaps_filled"], found["left_out"]["flat"]) == ({"silt": 2}, "constant")
    assert list(found["errors"]) == ["ELM ensemble", "mean predictor", "ridge"]
    assert found["beats_mean"] and not found["beats_ridge"]
    words = run(*TRAIN).out
    assert "Left out as constant: flat" in words and "Filled 2 gaps" in words and "The ELM does not" in words


def test_percent_signs_change_nothing(run, model):
    plain = Path("m.json").read_bytes()
    write_csv("sites.csv", *(row | {"shade": f"{row['shade']}%"} for row in sites()))
    run(*TRAIN)
    assert Path("m.json").read_bytes() == plain


def test_copies_of_a_site_do_not_pass_for_skill(run):
    noise = np.random.default_rng(1).uniform(2, 8, 20)
    write_csv("sites.csv", *[row | {"hbi": hbi} for row, hbi in zip(sites(20), noise, strict=True)] * 4)
    assert "Do not rely" in run(*TRAIN).out
    write_csv("new.csv", NEW)
    assert "Do not rely" in run(*PREDICT).err


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (sites(8), (), "Too few rows: sites.csv has 8"),
        (sites(site="a"), (), "Too few sites"),
        (sites(hbi=4), (), "hbi is 4 in every row"),
        (sites(flat=1), ("--features", "flat"), "Left out as constant: flat"),
        ([*sites(), sites()[0] | {"silt": "lots"}], (), "column 'silt', has 1 bad cell. row 42: 'lots' is not a"),
        ([*sites(), sites()[0] | {"silt": "1e99"}], (), "row 42: it is far too large"),
        (sites(), ("--features", "sillt"), "Did you mean silt?"),
        (sites(), ("--features", "silt,hbi"), "is a target"),
        (sites(hbi=""), (), "no hbi or richness"),
        (sites(), ("--format", "svg"), "Give a folder for them with --plots"),
        (sites(), ("--out", "sites.csv"), "would write over it"),
        ([*sites(hbi_index="FBI"), *sites(hbi_index="HBI")], (), "not on one scale"),
    ],
)
def test_bad_training_data_get_a_clear_message(run, rows, options, message):
    write_csv("sites.csv", *rows)
    assert message in run(*TRAIN, *options, status=1).err
    assert not Path("m.json").exists()


def test_predictions_keep_the_table_and_flag_doubtful_rows(run, model):
    rows = [NEW, NEW | {"silt": 80}, NEW | {"silt": ""}, NEW | {"silt": "", "shade": ""}]
    write_csv("new.csv", *({"site": f"00{n}"} | row for n, row in enumerate(rows)))
    said = run(*PREDICT, "--out", "out.csv").err
    usual, far, gap, bare = out = read_csv("out.csv")
    assert [row["site"] for row in out] == ["000", "001", "002", "003"]
    assert float(usual["hbi_predicted"]) == pytest.approx(5, abs=0.3) and "Good" in usual["hbi_class_range"]
    assert [row["hbi_outside_range"] for row in out] == ["", "silt", "", ""] and float(far["hbi_high"]) == 10
    widths = [float(row["hbi_high"]) - float(row["hbi_low"]) for row in (usual, gap)]
    # Noise of SD 0.6; and with silt unknown, its SD of 1.73 times 0.8 as well.
    assert widths == pytest.approx([2 * 1.645 * 0.6, 2 * 1.645 * np.hypot(0.6, 1.39)], rel=0.25)
    assert (gap["hbi_gaps"], bare["hbi_predicted"]) == ("silt", "")
    assert all(words in said for words in ("Outside the training range", "Missing", "Withheld"))
    assert run(*PREDICT, "--json").json[3]["predictions"]["hbi"]["predicted"] is None


def test_bad_predictions_get_a_clear_message(run, model):
    write_csv("new.csv", {"silt": 5, "shade": 5})
    assert "lacks 1 predictor that the model needs: depth" in run(*PREDICT, status=1).err
    write_csv("new.csv", NEW)
    assert "would write over it" in run(*PREDICT, "--out", "new.csv", status=1).err
    assert "does not read 'slope'" in run(*PREDICT, "--set", "slope=1", status=1).err
    assert "'x' is not a number" in run(*PREDICT, "--set", "silt=x", status=1).err
    data = json.loads(Path("m.json").read_text())
    data["targets"][0]["network"]["beta"].pop()
    Path("m.json").write_text(json.dumps(data))
    assert "is damaged" in run(*PREDICT, status=1).err


def test_what_if_in_a_table(run, model):
    write_csv("new.csv", NEW)
    result = run(*PREDICT, "--set", "silt=3,5,shade=5", "--json")
    assert result.json[0]["predictions"]["hbi"]["change"] == pytest.approx(-1.5 * 0.8, abs=0.25)
    assert "association, not cause" in result.err


def test_no_change_is_claimed_outside_the_training_range(run, model):
    write_csv("new.csv", NEW, NEW | {"silt": 30}, NEW | {"depth": 30})
    results = [
        run(*PREDICT, "--json", "--set", *more) for more in (["silt=30"], ["silt=30", "--extrapolate"], ["silt=4"])
    ]
    far, forced, near = ([row["predictions"]["hbi"] for row in result.json] for result in results)
    assert [row["change"] for row in far] == [None, 0, None] and "--extrapolate" in results[0].err
    assert forced[0]["change"] > 0 and forced[0]["predicted"] == far[0]["predicted"]
    assert [row["change"] is None for row in near] == [False, True, False]


@pytest.mark.parametrize("method", ["ensemble", "plain"])
def test_a_saved_model_predicts_identically(method):
    plan = make_plan(read_data_table(Path(write_csv("sites.csv", *sites()))), Choice(), ElmSettings(method, repeats=1))
    [study] = plan.studies
    assessment = Assessment(study, plan.settings)
    save_elm(Path("m.json"), plan.model([assessment]))
    loaded = load_elm(Path("m.json")).targets[0].predict(study.inputs).value
    assert loaded.tolist() == assessment.fitted.predict(study.inputs).tolist()


def test_the_seed_decides_the_model(run, model):
    first = Path("m.json").read_bytes()
    run(*TRAIN)
    assert Path("m.json").read_bytes() == first
    run(*TRAIN, "--seed", 1)
    assert Path("m.json").read_bytes() != first


def test_a_model_of_format_1_still_loads():
    [target] = load_elm(ROOT / "tests" / "stores" / "elm-format-1.json").targets
    result = target.predict(np.array([[5, 5, 5], [np.nan, 3, 7]]))
    recorded = [5.1102473, 5.182946, 4.2676092, 2.6372767, 5.9528854, 7.7286153]  # when it was saved
    assert np.array(result[:3]).ravel() == pytest.approx(recorded, abs=1e-6)


def test_a_model_of_format_1_keeps_its_interval_outside_its_range_when_saved_again():
    save_elm(Path("m.json"), load_elm(ROOT / "tests" / "stores" / "elm-format-1.json"))
    model = load_elm(Path("m.json"))
    result = model.targets[0].predict(np.array([[9.0, 5, 5]]))
    assert result.outside.any() and result.value - result.low == pytest.approx(5.1102473 - 4.2676092)
    assert not model.settings.shrink


def test_the_interval_widens_by_what_is_extrapolated(model):
    [target] = load_elm(Path("m.json")).targets
    edge = target.highest[0]
    result = target.predict(np.array([[edge, 5, 5], [edge + 1, 5, 5]]))
    assert result.value - result.low == pytest.approx(np.hypot(target.half_width, [0, 1.645 * 0.8]), rel=0.1)


def test_a_model_that_is_worse_than_the_mean_gives_way_to_it(run):
    noise = np.random.default_rng(2).uniform(2, 8, 20)
    write_csv("sites.csv", *(row | {"hbi": hbi} for row, hbi in zip(sites(20), noise, strict=True)))
    write_csv("new.csv", NEW, NEW | {"silt": 3})

    def predicted():
        return [row["predictions"]["hbi"]["predicted"] for row in run(*PREDICT, "--json").json]

    assert "gives the mean" in run(*TRAIN).out and "every site is given the mean" in run(*PREDICT).err
    assert predicted() == pytest.approx([noise.mean()] * 2)
    run(*TRAIN, "--no-shrink")
    assert len(set(predicted())) == 2


def test_a_copy_of_the_target_is_a_predictor_only_when_named(run):
    write_csv("sites.csv", *(row | {"health": 100 - 10 * row["hbi"]} for row in sites()))
    assert "Left out as almost a copy of the target: health." in run(*TRAIN).out
    assert "health follows hbi almost exactly" in run(*TRAIN, "--features", "health,silt").out


def test_the_papers_elm_has_its_sweep_and_split(run):
    write_csv("sites.csv", *sites())
    arguments = ("elm", "train", "--table", "sites.csv", "--method", "plain", "--repeats", 1)
    found = run(*arguments, "--json").json["targets"]["hbi"]
    assert len(found["sweep"]) == 6 and [side["rows"] for side in found["split"].values()] == [28, 12]
    assert "has 7 sine neurons" in run(*arguments, "--activation", "sine", "--neurons", 7).out


def test_compare_uses_the_folds_of_training(run, model):
    trained = run(*TRAIN, "--json").json["targets"]["hbi"]["errors"]
    compared = run("elm", "compare", "m.json", "--table", "sites.csv", "--json").json["targets"]["hbi"]["errors"]
    assert len(compared) == 11 and trained.items() <= compared.items()
    assert max(compared, key=lambda name: compared[name]["rmse"]) == "mean predictor"
    assert "Give that file with --table" in run("elm", "compare", "m.json", status=1).err


def test_the_season_goes_through_train_and_predict(run, season):
    assert {survey.status for survey in stored()} == {"complete"}
    assert all("Constructed" in survey.answers["notes"] for survey in stored())
    assert season.out.count("60 rows at 60 sites, 31 predictors") == season.out.count("beats the mean") == 2
    assert "fieldkit elm use m.json" in season.err
    run("elm", "predict", "m.json", "--out", "out.csv")
    rows = read_csv("out.csv")
    for name in ("hbi", "richness"):
        assert sum(float(r[f"{name}_low"]) <= float(r[name]) <= float(r[f"{name}_high"]) for r in rows) >= 54


def test_explaining_the_season(run, season):
    found = run("elm", "explain", "--target", "hbi", *QUICK, "--json").json["targets"]["hbi"]
    inputs = {row["input"]: row for row in found["inputs"]}
    assert sorted(row["paper_rank"] for row in inputs.values()) == list(range(1, 32))
    assert inputs["X28"]["vif"] > 50 and inputs["X28"]["sc"] > 0 and inputs["X7"]["label"] == "X7 sinuosity"
    assert [len(model["features"]) for model in found["reduced"]] == [10, 10]
    for model in found["reduced"]:
        saved = run("elm", "train", "--target", "hbi", "--reduce", model["ranking"], *QUICK, "--json").json
        assert load_elm(Path(saved["model"])).features == model["features"]
        assert saved["targets"]["hbi"]["errors"]["ELM ensemble"] == model["errors"]


def test_what_if_takes_ticks_or_points_and_stores_nothing(run, season):
    run("set", "season-01", "channel.sinuosity=none")
    before, ask = stored(), ("elm", "predict", "m.json", "season-01", "--json", "--set")
    ticked, pointed = (run(*ask, change).json[0]["predictions"] for change in ("channel.sinuosity=high", "x7=4"))
    assert ticked == pointed and ticked["hbi"]["change"] != 0
    assert "does not read notes" in run(*ask, "notes=x", status=1).err
    assert stored() == before


def test_inferred_answers_are_not_learnt_from(run, season):
    with open_store("fieldkit.db") as store:
        store.edit(store.survey("season-01"), {"inferred.channel.sinuosity": "0.9"}, origin="test")
    assert run("elm", "train", *QUICK, "--json").json["targets"]["hbi"]["gaps_filled"] == {"X7": 1}


def test_predictions_are_switched_on_and_off_in_scores(run, season):
    def scores(site="season-01"):
        return run("score", site, "--json").json[0]["scores"]

    assert list(scores()) == ["qhei"]
    run("elm", "use", "m.json")
    shown, expected = scores()["elm-hbi"], run("elm", "predict", "m.json", "season-01", "--json").json[0]
    expected = expected["predictions"]["hbi"]
    assert shown["predicted"] and shown["class"] == expected["predicted_class"]
    assert shown["p_poor"] == pytest.approx(expected["p_poor"], abs=1e-4)
    assert shown["class_chances"]["Good"] == pytest.approx(expected["chance_good"], abs=1e-4)
    assert (shown["value"], shown["low"]) == (round(expected["predicted"], 2), round(expected["low"], 2))
    assert "elm-richness (predicted)" in run("score", "season-01").out
    run("report", "r.xlsx", "--site", "season-01")
    assert "HBI\nelm-hbi (predicted)" in next(openpyxl.load_workbook("r.xlsx")["qhei scores"].values)
    run("set", "season-02", "channel.sinuosity=", "watershed.treed_pct=")
    assert scores("season-02")["elm-hbi"]["gaps"] == ["channel.sinuosity", "watershed.treed_pct"]
    Path("rules/elm-model.json").unlink()
    assert scores()["qhei"]["value"] and "elm use" in scores()["elm-hbi"]["notes"][0]
    run("rules", "--copy", "qhei")
    assert run("elm", "use", "--off", "--json").json == {"in_use": []}
    assert list(scores()) == ["qhei"] and [path.name for path in Path("rules").iterdir()] == ["qhei.toml"]


def test_a_model_from_a_table_scores_surveys_that_have_its_columns(run, store):
    add_qhei_season(store)
    write_csv("sites.csv", *({"x6": row["silt"], "QHEI": 10 * row["shade"], "hbi": row["hbi"]} for row in sites()))
    run(*TRAIN)
    run("elm", "use", "m.json")
    scores = run("score", "season-01", "--json").json[0]["scores"]
    expected = 2 + 0.8 * scores["qhei"]["components"]["X6"] - 0.02 * scores["qhei"]["value"]
    assert scores["elm-hbi"]["value"] == pytest.approx(expected, abs=0.4)


def test_a_model_of_other_columns_cannot_score_surveys(run, model, store):
    add_qhei_season(store)
    assert "They lack its predictors" in run("elm", "use", "m.json", status=1).err
    assert not Path("rules").exists()

"""A prediction that reads an inferred cell says so, wherever it is shown."""

import itertools

import openpyxl
import pytest

from fieldkit.demo.qhei import add_qhei_season
from fieldkit.elm.inputs import INPUTS, TOTAL_INPUT, is_made_from, paper_inputs, passed_over
from fieldkit.elm.surveys import qhei_method
from fieldkit.scoring import Rulebook
from fieldkit.store import open_store
from tests.conftest import read_csv, stored, write_csv
from tests.elm.examples import NEW, PREDICT, QUICK


def infer(*keys):
    with open_store("fieldkit.db") as store:
        store.edit(store.survey("season-01"), {f"inferred.{key}": "0.9" for key in keys}, origin="test")


def test_every_form_of_prediction_names_its_inferred_inputs(run, season):
    keys = ["riparian.right.width", "watershed.treed_pct"]  # one through the QHEI's points, and one read directly
    infer(*keys)
    ask = ("elm", "predict", "m.json", "season-01", "season-02")
    marked, plain = (row["predictions"]["hbi"] for row in run(*ask, "--json").json)
    assert (marked["predicted_basis"], marked["inferred"]) == ("inferred", keys)
    assert (plain["predicted_basis"], plain["inferred"]) == ("predicted", [])

    printed = run(*ask).out
    assert f"~{marked['predicted']:.2f}" in printed and f"~{plain['predicted']:.2f}" not in printed
    assert ", ".join(keys) in printed

    assert ", ".join(keys) in run(*ask, "--out", "out.csv").err
    first, second = read_csv("out.csv")
    assert (first["hbi_predicted_basis"], first["hbi_inferred"]) == ("inferred", ", ".join(keys))
    assert (first["X12_basis"], second["X12_basis"], second["hbi_inferred"]) == ("inferred", "observed", "")

    run(*ask, "--out", "out.xlsx")
    headings, *rows = openpyxl.load_workbook("out.xlsx").active.rows
    first, second = ({heading.value: cell for heading, cell in zip(headings, row, strict=True)} for row in rows)
    assert first["hbi_inferred"].value == ", ".join(keys)
    assert first["hbi_predicted"].fill.fgColor == first["X12"].fill.fgColor != second["hbi_predicted"].fill.fgColor

    run("elm", "predict", "m.json", "--table", "out.csv", "--out", "again.csv")
    assert [row["hbi_inferred"] for row in read_csv("again.csv")] == ["X12, X26", ""]


@pytest.mark.parametrize(
    ("features", "read"),
    [
        ("X7,X26", ["channel.sinuosity"]),
        ("X1,X28", ["substrate.type2", "watershed.agriculture_pct"]),
        ("qhei,X26", ["channel.sinuosity", "substrate.type2"]),
        ("X6,X26", []),
    ],
)
def test_scores_and_predictions_name_only_what_the_model_reads(run, season, features, read):
    run("elm", "train", "--out", "m.json", "--target", "hbi", "--features", features, *QUICK)
    run("elm", "use", "m.json")
    infer("channel.sinuosity", "substrate.type2", "watershed.agriculture_pct")
    assert run("score", "season-01", "--json").json[0]["scores"]["elm-hbi"]["inferred"] == read
    predicted = run("elm", "predict", "m.json", "season-01", "--json").json[0]["predictions"]["hbi"]
    assert predicted.get("inferred", []) == read


def test_every_answer_that_moves_an_input_is_known_to(season):
    for survey in stored()[:10]:
        qhei, answers = qhei_method(Rulebook(), survey.form), survey.answers
        whole = paper_inputs(qhei.component_points(answers), answers)
        for key in answers:
            rest = {other: value for other, value in answers.items() if other != key}
            without = paper_inputs(qhei.component_points(rest), rest)
            moved = {name for name in INPUTS if whole.get(name) != without.get(name)}
            known = {
                n for n in (*INPUTS, TOTAL_INPUT) if is_made_from(n, key, survey.form, qhei_reads_it=key in qhei.reads)
            }
            assert moved <= known, key


@pytest.mark.parametrize("feature", ["X21", "X22"])
def test_an_answer_is_passed_over_exactly_when_changing_it_changes_nothing(store, feature):
    add_qhei_season(store)
    qhei = qhei_method(Rulebook(), stored()[0].form)
    values = {  # each answer, and another that gives other points
        "gradient.score": ("2", "8"),
        "gradient.ft_mi": ("5", "0.2"),
        "gradient.drainage_mi2": ("1", "900"),
        "watershed.drainage_ha": ("300", "230000"),
        "measure.mean_width_m": ("1", "40"),
        "recorded.qhei.gradient": ("2", "8"),
    }

    def value(answers):
        return paper_inputs(qhei.component_points(answers), answers).get(feature)

    for keys in itertools.chain(*(itertools.combinations(values, size) for size in range(1, 7))):
        answers = {key: values[key][0] for key in keys}
        moves = {key for key in keys if value(answers | {key: values[key][1]}) != value(answers)}
        can_be = {key for key in keys if is_made_from(feature, key, qhei.form, qhei_reads_it=True)}
        assert can_be - passed_over(feature, answers) == moves, keys


def test_an_inferred_answer_that_gave_way_marks_no_prediction(run, season):
    run("set", "season-01", "gradient.drainage_mi2=12", "measure.mean_width_m=4")
    infer("measure.mean_width_m")
    ask = ("elm", "predict", "m.json", "season-01", "--json")
    assert "inferred" not in run(*ask).json[0]["predictions"]["hbi"]
    cleared = run(*ask, "--set", "gradient.drainage_mi2=,watershed.drainage_ha=").json[0]["predictions"]["hbi"]
    assert cleared["inferred"] == ["measure.mean_width_m"]
    run("elm", "use", "m.json")
    assert run("score", "season-01", "--json").json[0]["scores"]["elm-hbi"]["inferred"] == []
    assert run("score", "season-01", "--json").json[0]["scores"]["qhei"]["inferred"] == []


def test_predict_gives_the_estimate_that_score_gives(run, store):
    add_qhei_season(store)
    key = "watershed.agriculture_pct"
    run("elm", "train", "--out", "m.json", "--target", "hbi", "--features", f"X7,{key}", *QUICK)
    run("elm", "use", "m.json")

    def predicted(*options):
        return run("elm", "predict", "m.json", *options, "--json").json[0]["predictions"]["hbi"]

    few, many = (predicted("season-01", "--set", f"{key}={share}") for share in (20, 70))
    notes = {f"inferred.{key}": "0.6", f"inferred.chances.{key}": '{"20": 0.6, "70": 0.4}'}
    store.edit(store.survey("season-01"), {key: "20"} | notes, origin="test")
    ours = predicted("season-01")
    gap = many["predicted"] - few["predicted"]
    own_variance = 0.6 * (few["high"] - few["predicted"]) ** 2 + 0.4 * (many["high"] - many["predicted"]) ** 2
    assert abs(gap) > 0.2 and ours["predicted"] == pytest.approx(few["predicted"] + 0.4 * gap)
    assert ours["high"] - ours["predicted"] == pytest.approx((own_variance + 1.645**2 * 0.24 * gap**2) ** 0.5)
    assert predicted("season-01", "--set", f"{key}=20")["high"] == pytest.approx(few["high"])

    run("elm", "predict", "m.json", "season-01", "--out", "inputs.csv")
    table = write_csv("t.csv", {"X7": read_csv("inputs.csv")[0]["X7"], key: 20} | notes)
    assert predicted("--table", table)["high"] == pytest.approx(ours["high"])

    infer("channel.sinuosity")
    ours, score = predicted("season-01"), run("score", "season-01", "--json").json[0]["scores"]["elm-hbi"]
    figures = [ours["predicted"], ours["low"], ours["high"], ours["p_poor"], ours["chance_good"]]
    same = [score["value"], score["low"], score["high"], score["p_poor"], score["class_chances"]["Good"]]
    assert figures == pytest.approx(same, abs=0.005)
    printed = run("score", "season-01").out
    assert "90% interval" in printed and "90% low" not in printed
    assert (ours["predicted_class"], ours["class_range"]) == (score["class"], score["class_range"])


def test_a_tables_own_marks_are_read(run, model):
    write_csv("new.csv", NEW | {"inferred.silt": "0.8"}, NEW | {"inferred.silt": ""})
    assert [row["predictions"]["hbi"]["inferred"] for row in run(*PREDICT, "--json").json] == [["silt"], []]


def test_a_predicted_score_lists_its_classes_best_first(run, season):
    run("elm", "use", "m.json")
    with open_store("fieldkit.db") as store:
        scores = Rulebook.beside(store.path).score(store.survey("season-01"))
    assert (scores["elm-hbi"].scale[0], scores["elm-hbi"].scale[-1]) == ("Excellent", "Very poor")
    assert not scores["elm-richness"].scale

"""The catch in `score` and on the report's sheet of scores."""

import shlex

from fieldkit.store.forms import find_form
from fieldkit.survey.definition import parse_form
from tests.conftest import read_csv, stored, write_csv
from tests.fish.examples import add_visit, batches
from tests.fish.test_commands import sheet_rows


def test_scores_follow_the_projects_juvenile_limit_and_mark_a_minimum(run):
    add_visit(*batches(38, 26, 12, length_cm=12), passes=3)
    add_visit(*batches(40), site="Once", passes=1)
    add_visit(*batches(4, species="BNT"), site="Coded")
    run("settings", "juvenile_cm=10")
    assert "0 juvenile, 76 adult" in run("score", "Wye").out
    assert run("score", "Wye", "--json").json[0]["catch"]["adults"] == 76
    overview = run("score").out
    assert all(words in overview for words in ("45.5", "min 20", "Once: The catch is a minimum", "Coded: 'BNT'"))
    run("report", "r.xlsx", "--no-printable")
    rows = [(row["Adults"], row["Estimate or minimum"]) for row in sheet_rows("r.xlsx", "trout scores")]
    assert rows == [(76, "estimate"), (0, "minimum"), (None, None)]


def test_a_name_that_says_more_than_its_code_is_kept_beside_it():
    add_visit({"species": "Brown Trout (lotic)"})
    answers = stored()[0].answers
    assert (answers["catch.1.species"], answers["original.catch.1.species"]) == ("brown_trout", "Brown Trout (lotic)")


def test_an_inferred_width_gives_no_density(run, store):
    survey = add_visit(*batches(38, 26, 12), passes=3, sampled_length=100)
    store.edit(survey, {"sampled_area": None, "width": "2", "inferred.width": "0.4"}, origin="test")
    [found] = run("fish", "--json").json
    assert (found["estimate"], found["area_m2"], found["per_100m2"]) == (91, None, None)
    assert "the inferred width will not do" in run("score", "Wye", "--json").json[0]["catch"]["why_no_density"]
    run("set", "Wye", "width=2")
    assert run("fish", "--json").json[0]["per_100m2"] == 45.5


def test_an_older_survey_is_told_a_way_to_add_passes_that_works(run, store):
    lines = find_form("trout", None).definition.replace("version = 2", "version = 1").splitlines()
    form = parse_form("\n".join(line for line in lines if "catch.{n}.pass" not in line), "older.toml")
    answers = {"site": "Wye 1", "date": "2026-08-03", "fished": "yes", "passes": "2", "catch.1.species": "eel"}
    store.add(form, answers | {"original.id": "W7"}, origin="test")
    refusal = run("set", "Wye 1", "catch.1.pass=1", status=1).err
    assert "uses version 1 of the trout form" in refusal
    export, delete, import_ = (shlex.split(line)[2:] for line in refusal.splitlines() if ". fieldkit " in line)
    run(*export)
    [row] = read_csv("copy.csv")
    del row["id"]
    write_csv("copy.csv", row | {"pass": "1"})
    run(*delete)
    run(*import_)
    [survey] = stored()
    assert (survey.form.version, survey.answers["catch.1.pass"]) == (2, "1")


def test_a_rough_estimate_is_called_so_wherever_it_appears_and_a_visit_has_its_reference(run):
    add_visit(*batches(8, 4, 7), passes=3, **{"original.id": "W.07"})
    add_visit(*batches(20, 40, 19), site="Risen", passes=3)
    [row, risen] = run("fish", "--json").json
    assert (row["reference"], row["high"] > 1000, risen["basis"]) == ("W.07", True, "minimum")
    density = f"{row['per_100m2']:g}"
    assert f"rough {density}" in run("score").out
    for said in (run("fish", "Wye").out, run("score", "Wye").out):
        assert "no useful upper limit" in said and f"{row['high']:,}" not in said
    assert "W.07" in run("fish").out
    run("report", "r.xlsx", "--no-printable")
    [scores, found] = (
        next(row for row in sheet_rows("r.xlsx", sheet) if row["Site"] == "Wye")
        for sheet in ("trout scores", "trout fish")
    )
    assert (scores["Brown trout"], scores["Estimate or minimum"]) == ("present", "rough estimate")
    assert (found["Reference"], found["95% to"]) == ("W.07", "no useful limit")


def test_an_absence_is_of_brown_trout_and_names_a_single_pass(run):
    add_visit(passes=1)
    add_visit(*batches(4, 1, species="brook trout"), site="Twice", passes=2)
    assert "single pass" in run("fish", "Wye").out
    assert "brown trout absent. The catch is a minimum" in run("score", "Wye").out
    assert "none in 1 pass" in run("score").out
    catches = [row["catch"] for row in run("score", "Wye", "Twice", "--json").json]
    assert [(each["trout"], bool(each["why_minimum"])) for each in catches] == [("absent", True), ("absent", False)]

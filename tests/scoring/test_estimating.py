"""Scores that read inferred cells. Each expected figure follows by hand from the chances that the test stores."""

import json
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest

from fieldkit.reports.frame import score_frame
from fieldkit.scoring import Rulebook
from fieldkit.scoring.chances import DRAWS, draw_fillings
from fieldkit.scoring.estimating import central_interval
from fieldkit.scoring.wording import headline, score_json, summary_cell
from fieldkit.survey.survey import effective
from tests.conftest import RULEBOOK, read_csv, survey_of, write_csv
from tests.examples import COOL, UPLAND


def inferred(key, answer, chances):
    return {key: answer, f"inferred.{key}": "0.60", f"inferred.chances.{key}": json.dumps(chances)}


def reinforced(chance):
    """The upland reach has an HMS of 0. Three spot-checks, at 2 points each, are all reinforced, or none is."""
    answers = UPLAND | inferred("spot.8.left.mods", "NO", {"NO": 1 - chance, "RI": chance})
    for spot in (9, 10):
        answers |= inferred(f"spot.{spot}.left.mods", "NO", {f"as spot.{spot - 1}.left.mods": 1})
    return answers


def figures(score):
    return score.value, score.low, score.high, score.grade, score.class_range


@pytest.mark.parametrize(
    ("chance", "hms", "status"),
    [
        (0.02, (0, 0, 0, "1", None), ("I", "I", "I", "I", None)),
        (0.2, (0, 0, 6, "1", None), ("I", "I", "II", "I", None)),
        (0.21, (0, 0, 6, None, "1 to 2"), ("I to II", "I", "II", None, "I to II")),
        (0.85, (6, 0, 6, "2", None), ("II", "I", "II", "II", None)),
    ],
)
def test_a_class_is_named_only_when_it_is_80_percent_likely(chance, hms, status):
    scores = RULEBOOK.score(survey_of("rhs", reinforced(chance)))
    assert (figures(scores["hms-1998"]), figures(scores["rhs-status"])) == (hms, status)
    assert figures(scores["hqa-1998"])[1:3] == (None, None)  # it reads no inferred cell


def test_the_working_adds_up_to_the_estimate():
    score = RULEBOOK.score(survey_of("rhs", reinforced(0.85)))["hms-1998"]
    assert sum(part.value for part in score.parts) == sum(a.points for p in score.parts for a in p.awards) == 6


def test_a_later_observation_speaks_for_the_cells_that_hang_on_it():
    survey = survey_of("rhs", reinforced(0.4))
    seen = survey.with_values(effective(survey, {"spot.8.left.mods": "RI"}))
    assert figures(RULEBOOK.score(seen)["hms-1998"]) == (6, 6, 6, "2", None)
    assert len(seen.inference_notes) == 4


def test_notes_in_conflict_give_one_estimate_whichever_came_first():
    survey = survey_of("rhs", reinforced(0.4))
    both = {
        "inferred.spot.8.left.mods": ["0.6", "0.7"],
        "inferred.chances.spot.8.left.mods": ['{"RI": 1}', '{"NO": 1}'],
    }
    answers = {key: value for key, value in survey.answers.items() if key not in both}
    one, other = (
        replace(survey, answers=answers, conflicts={k: v[::step] for k, v in both.items()}) for step in (1, -1)
    )
    assert one.inferred == survey.inferred
    assert draw_fillings(one) == draw_fillings(other)


@pytest.mark.parametrize("chances", [None, "see notes", "[1]", '{"ZZ": 1, "RP": "x"}'])
def test_a_cell_with_only_a_confidence_is_drawn_from_that(chances):
    answers = UPLAND | {"spot.5.flow": "SM", "inferred.spot.5.flow": "0.70"}
    survey = survey_of("rhs", answers | ({"inferred.chances.spot.5.flow": chances} if chances else {}))
    drawn = [filling["spot.5.flow"] for filling in draw_fillings(survey)]
    assert drawn.count("SM") == 0.7 * DRAWS
    assert RULEBOOK.score(survey)["hqa-1998"].interval_text


def test_a_suitability_has_no_verdict_that_hangs_on_a_guess():
    score = RULEBOOK.score(survey_of("trout", COOL | inferred("temperature", "12", {"12": 0.6, "30": 0.4})))["hsi"]
    cool, warm = (RULEBOOK.score(survey_of("trout", COOL | {"temperature": each}))["hsi"] for each in ("12", "30"))
    assert (score.low, score.value) == (warm.value, cool.value)
    assert (score.grade, score.class_range) == (None, f"suitable to {warm.grade}")


def test_an_inferred_cell_that_a_suitability_does_not_read_leaves_it_observed():
    unread = inferred("velocity_band", "slow", {"slow": 1}) | inferred("substrate", "stone", {"stone": 1})
    assert not RULEBOOK.score(survey_of("trout", COOL | {"velocity": "0.4"} | unread))["hsi"].inferred


def test_a_range_is_shown_whatever_its_cause():
    survey = survey_of("rhs", UPLAND)
    score = replace(RULEBOOK.score(survey)["hms-1998"], grade=None, grade_name=None, class_range="Good to Fair")
    assert (headline(score), summary_cell(score)) == ("hms-1998: 0, Good to Fair", "0 (Good to Fair)")
    assert [score_json(survey, score, explain=False)[key] for key in ("class", "class_range")] == [None, "Good to Fair"]


def test_the_interval_of_an_even_spread():
    assert central_interval(dict.fromkeys(range(1, 101), 1)) == (50, 5, 95)


def test_changed_rules_change_the_estimate(run, store):
    run("rules", "--copy", "hms-1998")
    path = store.path.parent / "rules" / "hms-1998.toml"
    path.write_text(path.read_text(encoding="utf-8").replace("RI = 2", "RI = 5"), encoding="utf-8")
    assert Rulebook(path).score(survey_of("rhs", reinforced(0.4)))["hms-1998"].high == 15


def test_every_output_has_the_interval_and_the_range(run):
    run("import", "rhs", write_csv("in.csv", reinforced(0.4) | {"site": "guessed"}, UPLAND))
    for command in ("score", "show", "check"):
        assert "about 0, 90% interval 0 to 6 (partly inferred), class 1 to 2" in run(command, "guessed").out
    overview = run("score").out
    assert all(text in overview for text in ("0-6", "1 to 2", "~I to II"))
    compared = run("compare", "example-upland", "guessed").out
    assert "0 (1) -> ~0 [0 to 6] (1 to 2)" in compared and "inferred." not in compared
    score = run("score", "guessed", "--json").json[0]["scores"]["hms-1998"]
    assert (score["low"], score["high"], score["class"], score["class_name"]) == (0, 6, None, None)
    assert score["class_chances"]["2"] == pytest.approx(0.4)
    row = score_frame("fieldkit.db", "rhs").set_index("site").loc["guessed"]
    assert (row["hms-1998_high"], row["hms-1998_class_range"], row.isna()["hms-1998_class"]) == (6, "1 to 2", True)

    only = ("--site", "guessed")
    run("export", "sheet.csv", "--layout", "rhs", *only)
    foot = {key: value for key, _, value in (list(row.values()) for row in read_csv("sheet.csv"))}
    assert (foot["score.hms-1998.high"][0], "score.hqa-1998.high" in foot) == ("6", False)
    assert foot["score.hms-1998.class"].startswith("class 1 to 2")
    run("export", "sites.geojson", *only)
    point = json.loads(Path("sites.geojson").read_bytes())["features"][0]["properties"]
    assert [point[f"hms-1998.{name}"] for name in ("low", "high", "class", "class_range")] == [0, 6, None, "1 to 2"]
    run("report", "report.xlsx", "--printable", *only)
    book = openpyxl.load_workbook("report.xlsx", read_only=True)
    cells = dict(zip(*book["rhs scores"].values, strict=True))
    assert (cells["HMS 90% high\nhms-1998"], cells["HMS class\nhms-1998"]) == (6, "class 1 to 2")
    [form] = (name for name in book.sheetnames if name.startswith("guessed"))
    for sheet, text in (("Summary", "~0 [0 to 6]"), ("Working", "interval 0 to 6"), (form, "interval 0 to 6")):
        assert any(text in str(cell) for row in book[sheet].values for cell in row), sheet
    book.close()

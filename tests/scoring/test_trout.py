"""Expected values are the specification's checks, the paper's Table 3, or worked by hand."""

from collections import defaultdict
from dataclasses import astuple
from pathlib import Path

import pytest

from fieldkit.scoring import Rulebook
from fieldkit.scoring.catch import Catch, summarise_catch
from fieldkit.scoring.suitability import geometric_mean, trapezoid
from tests.conftest import ROOT, parts_of, read_csv, scores_of, shared, survey_of
from tests.examples import COOL, SLOW


def hsi(answers):
    return scores_of("trout", answers)["hsi"]


def raleigh(**inputs):
    return scores_of("trout", {f"raleigh.{key}": value for key, value in inputs.items()})["hsi-raleigh"]


def test_two_variables_give_no_index():
    score = hsi({"temperature": 17, "velocity": 0.1})
    assert (score.value, score.grade, list(score.limiting)) == (None, None, [])
    assert score.faults == ["Only 2 of the 5 variables observed, and the index needs 3."]
    assert score.gaps == ["hiding", "pools", "riffles"]


def own_hsi(old, new, answers):
    shipped = (ROOT / "forms/rules/boets2018-approx.toml").read_text(encoding="utf-8")
    Path("own.toml").write_text(shipped.replace(old, new), encoding="utf-8")
    return Rulebook(Path("own.toml")).score(survey_of("trout", answers))["hsi"]


def test_a_rule_file_may_ask_for_an_index_from_two_variables(run):
    answers = {"temperature": 17, "velocity": 0.1}
    score = own_hsi("fewest_for_index = 3", "fewest_for_index = 1", answers)
    assert (score.value, score.grade, score.limiting) == (pytest.approx(0.5477, abs=5e-5), None, ["velocity"])
    assert "only 2 of the 5" in score.caveats[0]
    assert own_hsi("fewest_for_index = 3", "", answers).value is None  # as in a copy of the earlier rules


def test_the_threshold_is_compared_unrounded():
    score = hsi(SLOW)
    assert (score.value, score.rules.show(score.value)) == (pytest.approx(0.59991, abs=5e-6), "0.60")
    assert (score.grade, score.limiting) == ("unsuitable", ["riffles"])
    assert hsi(SLOW | {"velocity": 0.101}).grade == "suitable"
    assert hsi({"temperature": 17, "velocity": 0.072, "pools": "present"}).grade == "unsuitable"  # exactly 0.6


def test_twenty_degrees_gives_nought_but_is_not_plainly_unsuitable_where_trout_were_caught():
    score = hsi(COOL | {"temperature": 20})
    assert (score.value, score.limiting) == (0, ["temperature"])
    assert any("warmer than the Flemish records" in note for note in score.notes)
    assert (score.grade, hsi(SLOW | {"temperature": 20}).grade) == ("low, but trout caught", "unsuitable")


def test_ties_are_all_named_and_a_perfect_reach_has_no_limit():
    assert hsi({"temperature": 17.5, "velocity": 0.1, "pools": "present"}).limiting == ["temperature", "velocity"]
    assert hsi(COOL | {"hiding": "many"}).limiting == []


@pytest.mark.parametrize(("degrees", "limiting"), [(12, []), (16, []), (16.1, ["temperature"])])
def test_a_suitability_limits_only_under_four_fifths(degrees, limiting):
    assert hsi(COOL | {"temperature": degrees}).limiting == limiting


def test_nothing_observed_is_not_a_score_and_substrate_is_only_advice():
    assert hsi({"substrate": "fine"}).value is None
    assert hsi(COOL | {"substrate": "fine"}).value == hsi(COOL).value


def test_a_velocity_class_is_used_only_without_a_measurement_and_says_so():
    judged = {"velocity_band": "slow", "pools": "present", "riffles": "present"}
    assumed = hsi(judged)
    assert assumed.value == pytest.approx(0.5 ** (1 / 3))
    assert any("assumed" in caveat for caveat in assumed.caveats)
    assert hsi(judged | {"velocity": 0.5}).value == 1


@pytest.mark.parametrize(("x", "expected"), [(0.9, 0), (1, 1), (2, 1), (2.1, 0)])
def test_an_upright_trapezoid_divides_by_nothing(x, expected):
    assert trapezoid(x, (1, 1, 2, 2)) == expected


def test_the_five_variables_on_the_papers_table_3():
    columns = [f"si_{name}" for name in ("temperature", "velocity", "hiding", "pools", "riffles")]
    rows = read_csv(shared("hsi/boets2018_table3.csv"))
    values = {row["point"]: geometric_mean([float(row[c]) for c in columns if row[c]]) for row in rows}
    expected = {"24": 0.316, "26": 0.424, "25": 0.551, "22": 0.568, "0": 0.596, "16": 0.804, "5": 1}
    assert {point: values[point] for point in expected} == pytest.approx(expected, abs=5e-4)
    assert sum(value < 0.6 for value in values.values()) == 13


def test_raleigh_takes_the_least_and_is_an_upper_bound():
    score = raleigh(max_temperature=23, cover_adult=28, pools=37.5, pool_class="b", min_ph=6.8, max_ph=8.14)
    assert parts_of(score) == pytest.approx({"adult": 0.6, "juvenile": 0.6, "fry": 0.8, "embryo": None, "other": 0.5})
    assert (score.value, score.grade, score.caveats) == (0.5, None, ["Partial: an upper bound."])
    assert score.limiting == ["V1 Warmest temperature, adults and juveniles"]
    assert raleigh().value is None


def test_raleigh_oxygen_has_two_curves_and_warns_of_the_doubtful_one():
    warm, cold = (raleigh(min_oxygen=10, min_oxygen_temperature=degrees) for degrees in (10.1, 10))
    assert (warm.value, cold.value) == (pytest.approx(0.56, abs=0.005), 1)
    assert ("digitising error" in warm.notes[0], cold.notes) == (True, [])


def test_raleigh_curves_pass_through_every_published_breakpoint():
    inputs = {
        "V1": "max_temperature",
        "V1B": "max_temperature_fry",
        "V2": "max_temperature_embryo",
        "V3": "min_oxygen",
        "V4": "spawning_velocity",
        "V5": "cover_juvenile",
        "V5B": "cover_adult",
        "V7": "escape_substrate",
        "V8": "riffle_substrate",
        "V9": "pools",
        "V11": "rooted_bank",
        "V12": "max_ph",
        "V13": "base_flow",
        "V14": "pool_class",
        "V15": "fines_spawning",
        "V15B": "fines_riffle",
        "V16": "shade",
        "V18": "peak_flow",
    }
    checked = defaultdict(int)
    for row in read_csv(shared("hsi/raleigh1986_curves.csv")):
        if row["id"] in inputs:
            water = 15 if row["curve"].endswith("over_10c") else 5
            score = raleigh(**{inputs[row["id"]]: row["x"]}, min_oxygen_temperature=water)
            assert score.value == pytest.approx(float(row["si"])), row
            checked[row["id"]] += 1
    assert checked.keys() == inputs.keys()


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        (COOL, Catch("present", 11, 5, 0, 5.0)),
        (COOL | {"catch.1.length_cm": 15, "catch.2.length_cm": "", "sampled_area": ""}, Catch("present", 0, 11, 5, 5)),
        (COOL | {"catch.1.count": ""}, Catch("present", 1, 5, 0, 1.875)),  # an empty count is one fish
        (SLOW, Catch("absent", 0, 0, 0, 0)),
        (SLOW | {"catch.2.count": 4}, Catch("unknown")),
        ({"fished": "no"}, Catch("unknown")),
        ({"trout_recorded": "absent"}, Catch("unknown")),
        ({"fished": "yes", "trout_recorded": "present"}, Catch("present")),
    ],
)
def test_catch(answers, expected):
    assert astuple(summarise_catch(survey_of("trout", answers)))[:5] == astuple(expected)[:5]

"""Scores after `fill --accept`, against the scores of the same surveys before their cells were hidden."""

import random

import numpy as np
import pytest

from fieldkit.demo.rhs import constructed_surveys
from fieldkit.iac.datasets import NetworkSettings, survey_dataset
from fieldkit.iac.estimates import Estimate
from fieldkit.iac.filling import accepted_values, fill_cells
from fieldkit.iac.report import _estimate_text
from fieldkit.scoring.chances import chances_of
from fieldkit.scoring.estimating import with_estimates
from fieldkit.store.forms import find_form
from fieldkit.survey.survey import Survey
from tests.conftest import RULEBOOK, along, write_csv

RHS = find_form("rhs", None)


def without(answers, spot_checks):
    return {
        key: value for key, value in answers.items() if not key.startswith(tuple(f"spot.{n}." for n in spot_checks))
    }


def accepted(truths, gappy):
    """Those of the surveys that have gaps, with every suggestion accepted, by their place in the list."""
    surveys = [Survey(str(number), RHS, answers) for number, answers in enumerate(gappy)]
    gaps = [(number, key) for number, truth in enumerate(truths) for key in truth if key not in gappy[number]]
    return {
        each.record: surveys[each.record].with_values(accepted_values(surveys[each.record], each.suggestions))
        for each in fill_cells(survey_dataset(RHS, surveys, NetworkSettings()), gaps)
    }


def test_the_hqa_is_unbiased_and_its_intervals_hold_when_whole_spot_checks_are_missing():
    random_state, truths = random.Random(0), list(constructed_surveys(RHS, 400))
    gappy = [without(truth, range(first := random_state.randint(1, 8), first + 3)) for truth in truths]
    [hqa] = (method for method in RULEBOOK.methods(RHS) if method.rules.score == "hqa-1998")
    errors, held = [], []
    for number, survey in accepted(truths, gappy).items():
        score = with_estimates(survey, [hqa], RULEBOOK.score_as_entered(survey))["hqa-1998"]
        truth = hqa.score(truths[number], {}).value
        errors.append(score.value - truth)
        held.append(score.low <= truth <= score.high)
    assert (len(errors), np.mean(errors), np.mean(held)) == (400, pytest.approx(0, abs=1), pytest.approx(0.9, abs=0.05))


def test_a_stretch_hangs_together_and_heeds_the_sweep_up():
    truths = list(constructed_surveys(RHS, 30))
    truths[0] |= along("flow", *["SM"] * 10) | {"feature.SM": "E", "feature.RP": "P", "feature.UW": "-"}
    survey = accepted(truths, [without(truths[0], (4, 5, 6, 7)), *truths[1:]])[0]
    followed = [next(each for each in chances_of(survey, f"spot.{n}.flow") if " " in each) for n in (4, 5, 6, 7)]
    assert followed == ["as spot.3.flow", "as spot.4.flow", "as spot.7.flow", "as spot.8.flow"]
    chances = chances_of(survey, "spot.5.flow")
    assert chances["as spot.4.flow"] == pytest.approx(0.4, abs=0.15)  # the surveys are constructed with 0.4
    assert chances["RP"] > 5 * chances.get("UW", 0)


def test_fill_shows_the_score_that_accepting_gives_on_any_laptop(run):
    *others, last = constructed_surveys(RHS, 12)
    run("import", "rhs", write_csv("in.csv", *others, without(last, (8, 9, 10))))
    [filled] = run("iac", "fill", "reach-12", "--accept", "--min-confidence", "0", "--json").json
    scores = run("score", "reach-12", "--json").json[0]["scores"]
    for name in ("hqa-1998", "hms-1998"):
        figures = ("value", "low", "high", "class", "class_range")
        assert [filled["estimates"][name][each] for each in figures] == [scores[name][each] for each in figures]
    assert scores["hqa-1998"]["low"] < scores["hqa-1998"]["high"]
    run("export", "out.xlsx", "--site", "reach-12")
    run("import", "rhs", "out.xlsx", "--db", "other.db")
    assert run("score", "--json", "--db", "other.db").json[0]["scores"] == scores


def test_accepting_names_the_scores_that_are_still_withheld(run):
    *others, last = constructed_surveys(RHS, 6)
    run("import", "rhs", write_csv("in.csv", *others, without(last, (10,))))
    said = run("iac", "fill", "reach-06", "--accept", "--min-confidence", "0.95").err
    assert "Still withheld: hqa-1998 (reach-06)" in said and "--min-confidence 0 accepts the rest" in said
    assert "withheld" not in run("iac", "fill", "reach-06", "--accept", "--min-confidence", "0").err


def test_a_class_that_would_round_to_nothing_is_not_listed():
    chances = {"II": 0.645, "I": 0.35, "III": 0.005}
    estimate = Estimate("status", "draws", "I to II", None, None, None, "I to II", chances)
    assert _estimate_text(estimate).endswith("I: 35%)")

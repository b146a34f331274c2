"""The chance of each class, when a class is named, and the check of both at held-out sites."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from fieldkit import elm
from fieldkit.elm.chances import Chances
from fieldkit.scoring import Rulebook
from fieldkit.scoring.likely_class import percent
from tests.conftest import read_csv, stored, write_csv
from tests.elm.examples import NEW, PREDICT, TRAIN, sites


@pytest.mark.parametrize(
    ("index", "ends"), [("HBI", [3.5, 4.5, 5.5, 6.5, 7.5, 8.5]), ("FBI", [3.75, 4.25, 5, 5.75, 6.5, 7.25])]
)
def test_chances_are_the_normal_areas_between_hilsenhoffs_limits(index, ends):
    chances = Chances.of(np.array([5.9]), np.array([1.645 * 0.8]), index)
    below = norm.cdf(np.array(ends) + 0.005, 5.9, 0.8)
    assert list(chances.in_row(0).values()) == pytest.approx(np.diff([0, *below, 1]))
    assert chances.poor[0] == pytest.approx(1 - below[3])


def test_a_class_is_named_only_when_it_is_80_percent_likely():
    # Good is 1 wide, and 80% of a normal lies within 1.28 SD: so the SD must be under 0.39.
    sds = np.array([0.38, 0.4, 0.9, 0, 0.4])
    likely = Chances.of(np.array([5.005, 5.005, 5.005, 5, np.nan]), 1.645 * sds, "HBI").likely()
    assert [each and each.only for each in likely] == ["Good", None, None, "Good", None]
    assert str(likely[2]) == "Very good to Fair" and likely[4] is None


def test_no_chance_is_shown_as_certain():
    assert [percent(chance) for chance in (0, 0.004, 0.126, 0.996)] == ["<1%", "<1%", "13%", ">99%"]
    assert [percent(chance) for chance in (0.005, 0.795, 0.7999, 0.8)] == ["<1%", "79%", "79%", "80%"]


def test_predict_gives_a_class_or_a_range_with_the_chances(run, model):
    write_csv("new.csv", NEW, NEW | {"silt": 2.5, "shade": 7.5}, NEW | {"silt": "", "shade": ""})
    run(*PREDICT, "--out", "out.csv")
    middling, clean, withheld = read_csv("out.csv")
    assert (middling["hbi_predicted_class"], clean["hbi_predicted_class"]) == ("", "Excellent")
    assert " to " in middling["hbi_class_range"] and clean["hbi_class_range"] == ""
    chances = [float(cell) for name, cell in middling.items() if name.startswith("hbi_chance_")]
    assert (len(chances), sum(chances)) == (7, pytest.approx(1, abs=1e-5))
    assert float(middling["hbi_p_poor"]) == pytest.approx(sum(chances[4:]), abs=1e-5)
    assert withheld["hbi_p_poor"] == withheld["hbi_class_range"] == withheld["hbi_chance_good"] == ""
    assert middling["hbi_class_range"] in run(*PREDICT).out


def test_scores_follow_the_same_rule(run, season):
    run("elm", "use", "m.json")
    rulebook = Rulebook.beside(Path("fieldkit.db"))
    scores = [rulebook.score(survey)["elm-hbi"] for survey in stored()]
    for score in scores:
        likeliest = max(score.class_chances.values())
        assert (score.grade is not None) == (likeliest >= 0.8) == (score.class_range is None)
    assert any(score.class_range for score in scores)
    assert "Chance of Fairly poor or worse: " in run("score", "season-01").out


def test_calibration_is_that_of_the_held_out_chances():
    frame = pd.DataFrame(sites()).assign(richness=lambda rows: 30 - 2 * rows["silt"].round())
    trained = elm.train(frame, features=["silt", "shade"], neurons=10, repeats=1)
    rows = trained.held_out.query("target == 'hbi'")
    is_poor = rows["observed"] > 6.5
    ours, base_rate = trained.brier["brier"]
    assert ours == pytest.approx(((rows["p_poor"] - is_poor) ** 2).mean()) and ours < is_poor.var(ddof=0) < base_rate
    bands = trained.calibration
    assert (bands["rows"].sum(), bands["rows"] @ bands["share_poor"]) == (40, pytest.approx(is_poor.sum()))
    assert trained.classes[["expected", "observed"]].sum().tolist() == pytest.approx([40, 40])
    assert trained.held_out.query("target == 'richness'")["p_poor"].isna().all()


def test_clean_streams_alone_cannot_test_the_chance_of_a_poor_one(run):
    write_csv("sites.csv", *(row | {"hbi": row["hbi"] / 2} for row in sites()))
    assert "No row is Fairly poor or worse, so that chance cannot be tested." in run(*TRAIN).out

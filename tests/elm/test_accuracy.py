"""What the default model must reach on real sites. benchmarks/elm.py prints the same figures in full."""

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from benchmarks.elm import ELM, coverage, indiana, real_sites, rmse, rmse_of_draws
from fieldkit.elm.arithmetic.baselines import MEAN, RIDGE
from fieldkit.elm.arithmetic.explain import variance_inflation
from fieldkit.elm.arithmetic.validation import Trial
from fieldkit.elm.calibration import calibration
from fieldkit.elm.estimators import EnsembleElm
from tests.conftest import shared

DRAWS = 6  # of the benchmark's 20


@pytest.fixture(scope="module")
def sites():
    with threadpool_limits(1):
        yield real_sites(shared("elm"))


def test_the_default_predictors_are_the_habitat_and_watershed_columns(sites):
    assert [inputs.shape for inputs, _ in sites.values()] == [(935, 31), (935, 31), (96, 6)]
    assert variance_inflation(sites["hbi"][0]).max() == pytest.approx(31.3, abs=0.05)


@pytest.mark.parametrize(("target", "repeats", "bar"), [("richness", 1, 8.35), ("ept_richness", 3, 5.95)])
def test_cross_validated_rmse(sites, target, repeats, bar):
    assert 0.5 < rmse(*sites[target], [], repeats=repeats)[ELM] <= bar  # under 0.5 could only be a leak


@pytest.mark.parametrize(("target", "of_mean"), [("hbi", 0.77), ("richness", 0.91)])
def test_112_sites_are_level_with_ridge_and_beat_the_mean(sites, target, of_mean):
    each = rmse_of_draws(*sites[target], [MEAN, RIDGE], count=DRAWS)
    assert np.mean(each[ELM] / each[RIDGE]) <= 1.02
    assert np.mean(each[ELM] / each[MEAN]) <= of_mean


def test_the_hbi_is_predicted_and_its_chances_come_true(sites):
    inputs, hbi = sites["hbi"]
    trial = Trial(inputs, hbi, np.arange(935))
    held_out = trial.held_out_elm(EnsembleElm())
    assert 0.5 < np.sqrt(((held_out.predicted - hbi) ** 2).mean()) <= 0.87
    found, is_poor = calibration(trial, held_out, "HBI"), hbi.round(2) > 6.5
    assert found.brier == pytest.approx(((found.chances.poor - is_poor) ** 2).mean())
    assert found.brier < 0.8 * is_poor.var() and found.verdict == "better"  # the variance is the base rate's score
    assert all(abs(band.chance - band.poor / band.rows) < 0.1 for band in found.bands if band.rows > 100)
    assert found.class_coverage >= 0.8


def test_48_sites_are_within_3_percent_of_ridge():
    measured = indiana(shared("elm")).errors()
    assert measured[ELM].rmse <= 1.03 * measured[RIDGE].rmse < measured[MEAN].rmse


def test_the_interval_covers_nine_in_ten(sites):
    assert 0.86 <= coverage(*sites["hbi"], DRAWS) <= 0.94


def test_a_shuffled_target_cannot_be_predicted(sites):
    each = rmse_of_draws(*sites["hbi"], [MEAN], shuffled=True, count=DRAWS)
    assert np.mean(each[ELM] / each[MEAN]) >= 0.98

"""What the default model must reach on real sites. benchmarks/elm.py prints the same figures in full."""

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from benchmarks.elm import ELM, coverage, real_sites, rmse, rmse_of_draws
from fieldkit.elm.arithmetic.baselines import MEAN, RIDGE
from fieldkit.elm.arithmetic.explain import variance_inflation
from tests.conftest import shared


@pytest.fixture(scope="module")
def sites():
    with threadpool_limits(1):
        yield real_sites(shared("elm"))


def test_the_default_predictors_are_the_habitat_and_watershed_columns(sites):
    assert [inputs.shape for inputs, _ in sites.values()] == [(935, 31), (935, 31), (96, 6)]
    assert variance_inflation(sites["hbi"][0]).max() == pytest.approx(31.3, abs=0.05)


@pytest.mark.parametrize(
    ("target", "repeats", "bar"), [("hbi", 2, 0.87), ("richness", 2, 8.35), ("ept_richness", 20, 5.95)]
)
def test_cross_validated_rmse(sites, target, repeats, bar):
    assert 0.5 < rmse(*sites[target], [], repeats=repeats)[ELM] <= bar  # under 0.5 could only be a leak


@pytest.mark.parametrize(("target", "of_mean"), [("hbi", 0.77), ("richness", 0.91)])
def test_112_sites_are_level_with_ridge_and_beat_the_mean(sites, target, of_mean):
    each = rmse_of_draws(*sites[target], [MEAN, RIDGE])
    assert np.mean(each[ELM] / each[RIDGE]) <= 1.02
    assert np.mean(each[ELM] / each[MEAN]) <= of_mean


def test_the_interval_covers_nine_in_ten(sites):
    assert 0.86 <= coverage(*sites["hbi"]) <= 0.94


def test_a_shuffled_target_cannot_be_predicted(sites):
    each = rmse_of_draws(*sites["hbi"], [MEAN], shuffled=True)
    assert np.mean(each[ELM] / each[MEAN]) >= 0.98

"""The ELM's arithmetic, against scikit-learn, brute force and hand calculations."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, Ridge, RidgeCV
from sklearn.utils.estimator_checks import check_estimator

from fieldkit.elm.arithmetic import explain
from fieldkit.elm.arithmetic.baselines import BASELINES
from fieldkit.elm.arithmetic.measures import errors, half_width, paper_split, site_folds
from fieldkit.elm.arithmetic.network import ACTIVATIONS, Network, Scaling
from fieldkit.elm.arithmetic.ridge import PENALTIES, fit_ridge, rows_by_site
from fieldkit.elm.arithmetic.validation import Trial
from fieldkit.elm.estimators import EnsembleElm, PlainElm, nonlinear_share

SMALL = EnsembleElm(members=2, neurons=20)


def linear(rows=60, columns=4, noise=0.3, seed=0):
    chance = np.random.default_rng(seed)
    inputs = chance.normal(5, 1, (rows, columns))
    return inputs, 3 + 2 * inputs[:, 0] - inputs[:, 1] + chance.normal(0, noise, rows)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", [SMALL, PlainElm()], ids=["ensemble", "plain"])
def test_passes_scikit_learns_checks(estimator):
    assert {result["status"] for result in check_estimator(estimator)} <= {"passed", "skipped"}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("sigmoid", [0.119203, 0.5, 0.622459]),
        ("sine", [-0.909297, 0, 0.479426]),
        ("hard-limit", [0, 1, 1]),
        ("triangular", [0, 1, 0.5]),
        ("radial", [0.018316, 1, 0.778801]),
        ("tanh", [-0.964028, 0, 0.462117]),
    ],
)
def test_activations(name, expected):
    assert ACTIVATIONS[name](np.array([-2, 0, 0.5])) == pytest.approx(expected, abs=1e-6)


def test_error_measures_skip_zeros_in_mape_alone():
    measured = errors(np.array([0.0, 2, 4]), np.array([1.0, 1, 6]))
    assert measured == pytest.approx((4 / 3, 50, 2**0.5, 2**0.5 / 2))
    assert errors(np.array([-1.0, 1]), np.zeros(2)).si is None


@pytest.mark.parametrize(("rows", "rank"), [(9, 9), (19, 18), (20, 19), (99, 90), (112, 102)])
def test_the_interval_takes_the_conformal_rank(rows, rank):
    assert half_width(-np.arange(1.0, rows + 1)) == rank


def test_scaling_logs_only_skewed_inputs_that_are_never_negative():
    skewed = np.array([0.0] * 19 + [1000])
    scaling = Scaling.standard(np.column_stack([skewed, skewed - 1, np.arange(20), np.full(20, 0.1)]))
    assert scaling.logged.tolist() == [True, False, False, False]
    # A negative value is taken as 0, a gap as the median, and nothing goes past 4 SD.
    assert scaling(np.array([[-5, 1e9, np.nan, 0.1]]))[0] == pytest.approx([-(19**-0.5), 4, 0, 0])


@pytest.mark.parametrize("columns", [3, 40])
@pytest.mark.parametrize("visits", [[1] * 24, [1, 2, 3, 2, 1, 3, 6, 6], [8, 8, 8]])
def test_closed_form_residuals_equal_refitting_without_each_site(columns, visits):
    inputs, target = linear(24, columns, noise=1)
    sites = np.random.default_rng(1).permutation(np.repeat(np.arange(len(visits)), visits))
    fit = fit_ridge(inputs, target, rows_by_site(sites))
    for site in range(len(visits)):
        without = Ridge(fit.penalty).fit(inputs[sites != site], target[sites != site])
        assert fit.residuals[sites == site] == pytest.approx(
            (target - without.predict(inputs))[sites == site], abs=1e-6
        )
    assert fit.coefficients == pytest.approx(Ridge(fit.penalty).fit(inputs, target).coef_, abs=1e-8)


def test_the_ridge_baseline_is_scikit_learns():
    inputs, target = linear(noise=2)
    scaled = (inputs - inputs.mean(axis=0)) / inputs.std(axis=0)
    expected = RidgeCV(PENALTIES).fit(scaled, target).predict(scaled)
    assert BASELINES["ridge"](inputs, target, np.arange(60), 0)(inputs) == pytest.approx(expected)


def test_the_ensemble_is_the_mean_of_its_ridge_members():
    inputs, target = linear()
    fitted = EnsembleElm(members=3, neurons=30, shrink=False).fit(inputs, target)
    scaled, network = (inputs - inputs.mean(axis=0)) / inputs.std(axis=0), fitted.network_
    hidden = np.split(1 / (1 + np.exp(-(scaled @ network.weights + network.biases))), 3, axis=1)
    members = [RidgeCV(PENALTIES).fit(h := np.hstack([each, scaled]), target).predict(h) for each in hidden]
    assert fitted.predict(inputs) == pytest.approx(np.mean(members, axis=0))


def test_the_ensemble_learns_a_curve_that_ridge_cannot():
    inputs, _ = linear(200)
    target = (inputs[:, 0] - 5) ** 2
    trial = Trial(inputs, target, np.arange(200))
    assert trial.verdict(trial.held_out_elm(SMALL)[0], trial.held_out(BASELINES["ridge"])) == "better"


def test_the_ensemble_is_ridge_when_the_data_support_no_more():
    inputs, target = linear(noise=2)
    fitted = EnsembleElm(members=2, neurons=20).fit(inputs, target)
    assert fitted.nonlinear_share_ == 0
    assert fitted.predict(inputs) == pytest.approx(BASELINES["ridge"](inputs, target, np.arange(60), 0)(inputs))


def test_a_partly_shrunk_ensemble_is_a_blend_of_the_two_fits():
    inputs, target = linear(100)
    target = target + (inputs[:, 0] - 5) ** 2
    shrunk, whole, ridge = (
        EnsembleElm(members=2, neurons=neurons, shrink=shrink).fit(inputs, target)
        for neurons, shrink in ((20, True), (20, False), (0, False))
    )
    share = shrunk.nonlinear_share_
    assert 0.5 < share < 1
    assert shrunk.predict(inputs) == pytest.approx(share * whole.predict(inputs) + (1 - share) * ridge.predict(inputs))


@pytest.mark.parametrize(("gains", "share"), [([1, 3], 0), ([3, 5], 1 - (2 / 4) ** 2), ([-3, -5], 0), ([0, 0], 0)])
def test_the_neurons_share_starts_at_two_standard_errors(gains, share):
    """The mean of two gains that differ by 2 has a standard error of 1."""
    assert nonlinear_share(np.full(2, 10.0), 10.0 + np.array(gains), np.arange(2)) == pytest.approx(share)


def test_a_plain_elm_with_a_neuron_for_each_row_fits_them_exactly():
    inputs, target = linear(20, 8)
    assert PlainElm(neurons=20).fit(inputs, target).predict(inputs) == pytest.approx(target, abs=1e-5)


def test_the_sweep_keeps_its_best_setting():
    fitted = PlainElm(activation=None).fit(*linear())
    assert {name for name, _ in fitted.sweep_} == set(ACTIVATIONS)
    assert fitted.sweep_[fitted.network_.activation, len(fitted.network_.beta)] == min(fitted.sweep_.values())


@pytest.mark.parametrize("name", ["linear regression", "pseudo-inverse", "lasso", "PLS"])
def test_linear_baselines_recover_a_line(name):
    inputs, target = linear(noise=0.001)
    assert BASELINES[name](inputs, target, np.arange(60), 0)(inputs) == pytest.approx(target, abs=0.05)


def test_a_site_is_never_on_both_sides():
    sites = np.repeat(np.arange(112) * 7, 2)
    folds, split = site_folds(sites, np.random.default_rng(0)), paper_split(sites, np.random.default_rng(0))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(224))
    assert all(set(sites[train]).isdisjoint(sites[test]) for train, test in [*folds, split])
    assert [len(set(sites[rows])) for rows in split] == [78, 34]


def test_repeat_visits_do_not_narrow_the_interval():
    inputs, noise = linear(40, 12)[0], np.random.default_rng(3).normal(0, 1, 40)
    thrice = np.repeat(inputs, 3, axis=0), np.repeat(noise, 3)
    assert EnsembleElm(members=2).fit(*thrice).half_width_ < 0.2
    assert EnsembleElm(members=2).fit(*thrice, groups=np.repeat(np.arange(40), 3)).half_width_ > 1.3


def test_nothing_in_a_held_out_row_reaches_its_fold():
    inputs, target = linear()
    inputs[::4, 0] = np.nan
    trial = Trial(inputs, target, np.arange(60))
    test = trial.folds[0].test
    gap = next(row for row in test if row % 4 == 0)
    moved, others = inputs.copy(), test[test != gap]
    moved[others] += 100
    altered = Trial(moved, np.where(np.isin(np.arange(60), test), 99, target), np.arange(60))
    assert altered.held_out_elm(SMALL).predicted[0, gap] == pytest.approx(trial.held_out_elm(SMALL).predicted[0, gap])


def test_selection_inside_the_folds_finds_nothing_in_noise():
    chance = np.random.default_rng(0)
    inputs, target = chance.normal(size=(50, 200)), chance.normal(size=50)
    trial = Trial(inputs, target, np.arange(50))
    reduced = explain.reduced(trial, SMALL, explain.slope_ranking).held_out_elm(SMALL).predicted
    assert errors(target, reduced).rmse > errors(target, trial.held_out(BASELINES["mean predictor"])).rmse


def test_vif():
    inputs, target = linear()
    both = np.column_stack([inputs, target])
    expected = 1 / (1 - LinearRegression().fit(inputs, target).score(inputs, target))
    assert explain.variance_inflation(both)[-1] == pytest.approx(expected)
    odd = explain.variance_inflation(np.column_stack([inputs, inputs[:, 0] + inputs[:, 1], np.ones(60)]))
    assert np.isinf(odd).tolist() == [True, True, False, False, True, False]
    assert np.isnan(odd[-1])


def test_the_papers_score_is_alpha_over_the_coefficient_of_variation():
    inputs = np.array([[1.0, -1, 7], [3, 1, 7]])
    weights = np.array([[1.0, -3], [1, 1], [1, 1]])
    network = Network(Scaling.by_range(inputs), "sigmoid", weights, np.zeros(2), np.array([2.0, 1]), np.zeros(3), 0)
    assert explain.coefficient_scores(network, inputs) == pytest.approx([abs(2 - 3) / 0.5, 0, 0])


def test_importance_and_slope_find_the_inputs_that_matter():
    inputs, target = linear(120)
    rise = explain.permutation_importance(Trial(inputs, target, np.arange(120)), SMALL).rise
    assert rise[0] > rise[1] > 0.5 > 0.05 > max(rise[2:])
    slopes = explain.slope_ranking(Trial(inputs, target, np.arange(120)), SMALL, np.arange(120))
    assert slopes == pytest.approx(np.array([2, 1, 0, 0]) * inputs.std(axis=0), abs=0.1)


def test_sensitivity():
    inputs = np.array([[12.0, -3, -1], [13, -2, 0], [14, 5, 1]])
    found = explain.sensitivity(lambda rows: 10 + rows @ [2.0, 3, 4], inputs)
    assert found.step == pytest.approx([1.3, 0.2, 0.1 * (2 / 3) ** 0.5])
    assert found.marginal == pytest.approx([2, 3, 4])
    assert found.normalised == pytest.approx([2 * 13 / 30, 3 * -2 / 30, np.nan], nan_ok=True)

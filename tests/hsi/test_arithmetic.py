import itertools
import math
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from fieldkit.hsi.arithmetic.additive import fit_additive
from fieldkit.hsi.arithmetic.coupling import Site, nearest_sites, typical_class
from fieldkit.hsi.arithmetic.curves import Spline, Trapezoid, class_suitabilities, fit_curve, resampled_corners
from fieldkit.hsi.arithmetic.ensemble import Ensemble, background_weights, draw_samples, entropy, fit_ensemble
from fieldkit.hsi.arithmetic.metrics import auc, best_threshold, confusion_metrics, evaluate, exceeds
from fieldkit.hsi.arithmetic.model import Records
from fieldkit.hsi.arithmetic.search import aicc, exact_search, genetic_search, geometric_means
from fieldkit.hsi.arithmetic.validation import NO_GROUP, assign_folds, held_out
from fieldkit.scoring.suitability import trapezoid

NAN = math.nan
SAME = Trapezoid((0, 1, 1, 1))  # gives back the value


def generator(seed=0):
    return np.random.default_rng(seed)


@given(st.lists(st.integers(0, 6), min_size=4, max_size=4).map(sorted))
def test_a_trapezoid_is_equation_1_even_with_upright_sides(corners):
    x = np.arange(-1, 7.5, 0.25)
    assert Trapezoid(tuple(corners))(x) == pytest.approx([trapezoid(value, corners) for value in x])
    assert np.isnan(Trapezoid(tuple(corners))(np.array([NAN]))).all()


@pytest.mark.parametrize("count", [1, 2, 12, 41])
def test_drawing_only_the_needed_ranks_is_the_plain_bootstrap(count):
    values = generator().lognormal(size=count)
    plain = np.percentile(generator(1).choice(values, (20_000, count)), [0, 25, 75, 100], axis=1).T
    quick = resampled_corners(values, generator(2), 20_000)
    assert quick.mean(axis=0) == pytest.approx(plain.mean(axis=0), rel=0.02)
    assert quick.std(axis=0) == pytest.approx(plain.std(axis=0), rel=0.08, abs=1e-9)


def test_a_trapezoid_spans_the_presences_alone():
    column = np.array([*range(101), NAN, 500.0])
    curve = fit_curve(column, np.arange(103) < 102, generator())
    assert curve.corners == pytest.approx((0, 25, 75, 100), abs=1.5)
    assert curve.band[0][1] < 25 < curve.band[1][1]


def test_class_suitability_is_use_over_availability():
    assert class_suitabilities(np.array([14, 5, 1]), np.array([50, 30, 20])) == pytest.approx(
        [1, 0.595, 0.179], abs=1e-3
    )
    column = np.repeat(["stone", "sand", "fine", "silt", ""], [50, 30, 20, 5, 9])
    present = np.isin(np.arange(114), [*range(14), *range(50, 55), 80, 110])
    suitability = fit_curve(column, present, generator())(np.array(["stone", "sand", "fine", "silt", "peat", ""]))
    assert suitability == pytest.approx([1, 0.595, 0.179, 0, NAN, NAN], abs=0.05, nan_ok=True)


def test_a_geometric_mean_skips_blanks_and_a_zero_vetoes():
    suitability = np.array([[0.03, 1, NAN], [0, 1, 1], [NAN, NAN, 0.5]])
    means = geometric_means(suitability, np.array([[1, 1, 1], [1, 1, 0], [0, 1, 1]], dtype=bool))
    expected = [[0.03**0.5, 0.03**0.5, 1], [0, 0, 1], [0.5, NAN, 0.5]]
    assert means == pytest.approx(np.array(expected), nan_ok=True)


def test_aicc_and_its_guards():
    values = aicc(np.array([6, 6, 6, 0.0]), 50, np.array([3, 0, 49, 1]))
    assert values == pytest.approx([-99.491, math.inf, math.inf, 50 * math.log(2e-14) + 2 + 4 / 48], abs=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_exact_search_agrees_with_a_plain_loop(seed):
    suitability = generator(seed).choice([0, 0.2, 0.7, 1], (30, 5), p=[0.05, 0.25, 0.3, 0.4])
    present, samples = suitability[:, :2].min(axis=1) > 0.5, generator(seed).integers(30, size=(6, 24))

    def merit(subset, sample):
        sse = sum((math.prod(suitability[row, subset]) ** (1 / len(subset)) - present[row]) ** 2 for row in sample)
        return 24 * math.log(sse / 24) + 2 * len(subset) * (1 + (len(subset) + 1) / (23 - len(subset)))

    subsets = [list(subset) for size in range(1, 6) for subset in itertools.combinations(range(5), size)]
    for chosen, sample in zip(exact_search(suitability, present, samples), samples, strict=True):
        assert merit(list(np.flatnonzero(chosen)), sample) == pytest.approx(min(merit(s, sample) for s in subsets))


def test_ties_go_to_fewer_variables_and_then_to_the_first():
    present, samples = np.arange(20) < 10, np.arange(20)[None]
    suitability = np.column_stack([np.full(20, 0.5), *[present * 1.0] * 3])
    assert exact_search(suitability, present, samples).tolist() == [[False, True, False, False]]
    assert genetic_search(suitability, present, samples, generator()).tolist() == [[False, True, False, False]]


def test_the_genetic_search_gives_a_feasible_subset_on_a_tiny_sample():
    chosen = genetic_search(generator().random((4, 40)), np.arange(4) < 2, np.arange(4)[None], generator())
    assert 1 <= chosen.sum() <= 2


def test_nearer_background_records_weigh_more():
    background = np.array([[10, 0], [0, 30], [150, 0], [NAN, NAN]])
    weights = np.array([1 / 40, 1 / 60, 1 / 80, 1 / 60])  # distances of 10, 30 and 50, whose median is 30
    assert background_weights(background, np.array([[0, 0], [100.0, 0]])) == pytest.approx(weights / weights.sum())
    assert background_weights(np.zeros((2, 2)), np.zeros((1, 2))).tolist() == [0.5, 0.5]


def test_samples_are_balanced_complete_and_weighted():
    present, complete = np.arange(60) < 20, np.arange(60) % 10 > 0
    records = Records({}, present, np.arange(60), np.column_stack([np.arange(60.0), np.zeros(60)]))
    samples = draw_samples(records, complete, 200, generator())
    assert samples.shape == (200, 36)
    assert present[samples[:, :18]].all() and not present[samples[:, 18:]].any() and complete[samples].all()
    assert (samples == 21).sum() > 1.5 * (samples == 59).sum()


def test_the_ensemble_summarises_only_the_models_that_can_score():
    subsets = np.array([[1, 0, 0], [1, 1, 0], [1, 0, 0], [0, 0, 1]], dtype=bool)
    ensemble = Ensemble(dict.fromkeys("abc", SAME), 0.5, subsets)
    assessed = ensemble.assess({"a": np.array([0.25, NAN]), "b": np.array([1, NAN]), "c": np.array([NAN, NAN])})
    assert [figure[0] for figure in assessed[1:]] == pytest.approx([1 / 3, math.sqrt(1 / 72), 0.25, 3])
    assert np.isnan(assessed.hsi[1]) and assessed.models[1] == 0
    assert ensemble.support == {"a": 0.75, "b": 0.25, "c": 0.25}
    assert ensemble.may_limit == ["a"]


def test_with_no_well_supported_variable_any_used_one_may_limit():
    ensemble = Ensemble(dict.fromkeys("abc", SAME), 0.5, np.array([[1, 0, 0], [0, 1, 0]], dtype=bool))
    assert ensemble.may_limit == ["a", "b"]


def test_entropy():
    assert [entropy(p) for p in (0, 0.5, 0.8, 1)] == pytest.approx([0, 1, 0.722, 0], abs=1e-3)


def test_the_worked_confusion_table_and_undefined_figures():
    expected = {"cci": 0.82, "sn": 0.88, "sp": 0.76, "tss": 0.64, "kappa": 0.64}
    assert confusion_metrics(22, 6, 3, 19) == pytest.approx(expected)
    assert confusion_metrics(5, 0, 0, 0) == {"cci": 1, "sn": 1, "sp": None, "tss": None, "kappa": None}
    assert auc(np.array([0.2]), np.array([True])) is None


@given(st.lists(st.tuples(st.integers(0, 10), st.booleans()), max_size=30))
def test_auc_and_kappa_agree_with_scikit_learn(rows):
    scores, present = map(np.array, zip(*rows, (3, True), (7, False), strict=True))
    figures = evaluate(scores / 10, present, 0.5)
    assert figures["auc"] == pytest.approx(roc_auc_score(present, scores))
    assert figures["kappa"] == pytest.approx(cohen_kappa_score(present, scores > 5))


def test_the_threshold_is_the_lower_median_of_the_best():
    assert best_threshold(np.array([0.2, 0.4]), np.array([False, True])) == 0.25  # of 0.2, 0.25, 0.3 and 0.35
    assert not exceeds(geometric_means(np.full((1, 3), 0.6), np.ones((1, 3))), 0.6).any()


def test_folds_keep_groups_whole_and_share_out_the_presences():
    groups, present = np.append(np.arange(200) // 2, NO_GROUP), np.arange(201) < 20
    folds = assign_folds(groups, present)
    assert (folds[:200:2] == folds[1:200:2]).all() and folds[-1] == NO_GROUP
    assert np.bincount(folds[present]).tolist() == [4] * 5


@pytest.mark.parametrize("fit", [fit_ensemble, fit_additive])
def test_noise_scores_no_better_than_chance_when_held_out(fit):
    random, runs = generator(), []
    for _ in range(8):  # one table of this size strays from 0.5 by about 0.06
        records = Records({name: random.random(150) for name in "abcdef"}, random.random(150) < 0.5, np.arange(150))
        runs += held_out(records, assign_folds(records.sites, records.present), partial(fit, models=20))
    assert np.mean([run["auc"] for run in runs]) == pytest.approx(0.5, abs=0.04)


def known_odds(count):
    random = generator()
    x, bed = random.normal(size=count), random.choice(["mud", "stone"], count)
    log_odds = 1.5 - x**2 - 1.2 * (bed == "mud")
    columns = {"x": x, "bed": bed, "noise": random.random(count)}
    return Records(columns, random.random(count) < 1 / (1 + np.exp(-log_odds)), np.arange(count))


def test_the_additive_model_recovers_known_curves():
    model, _ = fit_additive(known_odds(40_000))
    x = np.array([-1.5, -1, 0, 1, 1.5])
    assert model.curves["x"](x) == pytest.approx(np.exp(-(x**2)), abs=0.06)
    assert model.curves["bed"].suitabilities == pytest.approx((math.exp(-1.2), 1), abs=0.04)
    assert min(model.curves["noise"].suitabilities) > 0.7


@pytest.mark.parametrize("count", [40, 400])
def test_a_variable_that_parts_presences_from_absences_rules_reaches_out(count):
    x = np.linspace(0, 1, count)
    model, _ = fit_additive(Records({"x": x}, x < 0.4, np.arange(count)), models=20)
    low, high = model.assess({"x": np.array([0.7, 0.1])}).hsi
    assert low < 0.25 and low < model.threshold < high and high > 0.75


def test_additive_uncertainty_shrinks_with_records_and_blanks_are_neutral():
    reach = {"x": np.array([0.5, 0.5, 0.5, NAN]), "bed": np.array(["mud", "", "stone", ""]), "noise": np.full(4, NAN)}
    few, many = (fit_additive(known_odds(count))[0].assess(reach) for count in (200, 5000))
    assert 2.5 < few.uncertainty[0] / many.uncertainty[0] < 10
    assert many.worst[0] < many.hsi[0] < many.hsi[1] < many.hsi[2]
    assert np.isnan(many.hsi[3])


def test_a_spline_is_straight_in_log_suitability_and_level_beyond_its_ends():
    assert Spline((0, 2), (0.25, 1))(np.array([-5, 1, 9.0])) == pytest.approx([0.25, 0.5, 1])


def site(name, x, y=0.0, river=""):
    return Site(name, river, np.array([x, y]))


def test_matching_by_distance_river_and_name():
    stations = [
        site("edge", 0.1),
        site("far", 1000),
        site("tie", 2000),
        site("wye", 3000, river="wye"),
        site("also", 90),
    ]
    sites = [site("a", 60.1, 80), site("b", 1100.01), site("d", 1950), site("c", 2050), site("lost", NAN)]
    sites += [site("usk", 3001, river="usk"), site("unnamed", 3040)]
    matches = nearest_sites(stations, sites)
    assert {name: match.site for name, match in matches.items()} == {
        "edge": "a",
        "tie": "c",
        "wye": "unnamed",
        "also": "a",
    }
    assert matches["edge"].distance_m == 100


@pytest.mark.parametrize(
    ("key", "seen", "suitability", "expected"),
    [
        ("algae", "present absent", {}, "present"),
        ("algae", "present absent", {"present": 1, "absent": 0.4}, "absent"),
        ("algae", "present absent absent", {}, "absent"),
        ("pools", "present absent", {"present": 1, "absent": 1}, "absent"),
        ("hiding", "many many average none rare", {}, "average"),
        ("hiding", "many plenty average none", {}, "average"),
        ("bank", "natural partly_strengthened", {}, "partly_strengthened"),
        ("bank_slope", "steep average", {}, "steep"),
        ("substrate", "stone stone fine sand mixed", {}, "stone"),
        ("substrate", "stone mixed", {}, "mixed"),
        ("substrate", "stone sand", {"stone": 0.2, "sand": 0.9}, "stone"),
    ],
)
def test_a_class_between_two_goes_to_the_worse(key, seen, suitability, expected):
    assert typical_class(key, seen.split(), suitability) == expected

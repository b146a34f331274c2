"""The network's equations, and its accuracy beside nearest records worked out by scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.impute import KNNImputer
from sklearn.metrics import mutual_info_score
from sklearn.neighbors import KNeighborsClassifier

from fieldkit.errors import ModelError
from fieldkit.iac.arithmetic.dynamics import Parameters, settle
from fieldkit.iac.arithmetic.matching import Matcher, relevance
from fieldkit.iac.arithmetic.network import Network
from fieldkit.iac.arithmetic.records import clusters_from
from fieldkit.iac.arithmetic.search import search, trace
from fieldkit.iac.arithmetic.suggestions import suggest
from fieldkit.iac.datasets import NetworkSettings
from fieldkit.iac.filling import fill_table
from fieldkit.iac.inputs import TableInput
from fieldkit.importers.datatable import DataTable
from tests.conftest import shared

STREAMS = [
    ("chute", "boulder", "moor", "steep"),
    ("chute", "cobble", "moor", "steep"),
    ("rippled", "cobble", "wood", "steep"),
    ("smooth", "silt", "crops", "flat"),
    ("smooth", "sand", "crops", "flat"),
    ("rippled", "sand", "wood", "flat"),
]
FIELDS = dict.fromkeys(("flow", "bed", "land", "slope"), "category")


def printed_equations(weights, external, p, step, steps):
    """The study's update, written out afresh with a full matrix of weights."""
    a = np.full(len(external), 0.2)
    for _ in range(steps):
        net = weights @ np.maximum(a, 0) + external
        a = a + step * (np.where(net > 0, (p.max - a) * net, (a - p.min) * net) - p.decay * (a - p.rest))
    return a


@pytest.mark.parametrize("p", [Parameters(), Parameters(0.1, -0.05, -0.3, 1.0), Parameters(0.5, 0, -0.5, 0.8)])
@pytest.mark.parametrize(
    "query", [("chute", "cobble", "wood", None), ("smooth", None, "crops", None), (None, "sand", None, None)]
)
def test_the_resting_point_is_where_small_steps_of_the_printed_equations_end(p, query):
    known = [(field, value) for field, value in enumerate(query) if value]
    labels = len(STREAMS)
    weights = np.zeros((labels + len(known),) * 2)
    weights[:labels, :labels] = np.eye(labels) - 1
    for node, (field, value) in enumerate(known, labels):
        weights[:labels, node] = [5 / len(known) * (stream[field] == value) for stream in STREAMS]
    ended = printed_equations(weights, np.r_[np.zeros(labels), np.ones(len(known))], p, 0.01, 20_000)

    found = search(list(clusters_from(FIELDS, [*STREAMS, query]).values()), labels, p)
    solved = np.zeros(labels)
    solved[found.labels] = found.outputs
    assert solved == pytest.approx(np.maximum(ended[:labels], 0), abs=1e-5)
    rough = settle(p.held * 5 * found.matches[None], p, rough=True)[0]
    assert rough == pytest.approx(found.outputs, abs=0.2)
    assert p.held == pytest.approx(ended[-1])
    plotted = trace(found, [], p, 200, range(len(found.labels)))[0][-1]
    assert np.maximum(plotted, 0) == pytest.approx(found.outputs, abs=1e-3)


@given(
    st.lists(st.integers(0, 30), min_size=1, max_size=25),
    st.sampled_from([0.05, 0.3, 2]),
    st.sampled_from([0.1, 0.25, 2]),
)
def test_nothing_moves_at_the_resting_point(levels, scale, decay):
    p, excitation = Parameters(decay=decay), np.array(levels) * float(scale)
    outputs = settle(excitation[None], p)[0]
    net = excitation - (outputs.sum() - outputs)
    at_rest = np.where(net > 0, (p.max * net + decay * p.rest) / (np.abs(net) + decay), -1)
    assert np.maximum(at_rest, 0) == pytest.approx(outputs, abs=1e-5)


@pytest.mark.parametrize(
    "settings", [{"decay": 0}, {"rest": 0.5}, {"min": 0}, {"max": float("nan")}, {"decay": 10, "rest": -0.2}]
)
def test_senseless_parameters_are_refused(settings):
    with pytest.raises(ModelError):
        Parameters(**settings)


@pytest.mark.parametrize("record", range(len(STREAMS)))
def test_a_records_own_values_retrieve_it(record):
    found = search(list(clusters_from(FIELDS, [*STREAMS, STREAMS[record]]).values()), len(STREAMS), Parameters())
    assert (found.labels[0], found.matches[0]) == (record, 1)
    assert found.outputs[0] > found.outputs[1]


def test_relevance_is_mutual_information_less_its_chance_level():
    rows = np.random.default_rng(0).integers(0, 3, (400, 2))
    rows[:300, 1] = rows[:300, 0]
    target, other = clusters_from({"a": "category", "b": "category"}, rows.astype(str).tolist()).values()
    assert relevance(target, [other], np.arange(400)) == pytest.approx([mutual_info_score(*rows.T) - 4 / 2 / 400])


def test_the_quick_search_for_the_best_donors_is_exact():
    rows = np.random.default_rng(0).integers(0, [3, 4, 40, 40], (3000, 4)).astype(str).tolist()
    context = list(clusters_from(dict.fromkeys("abcd", "number"), rows).values())
    matcher, records = Matcher(context, np.array([1, 2, 3, 4.0]), np.arange(3000), None), np.arange(20)
    donors, matches = matcher.best(records, 10)
    everything = matcher.matches(records)
    assert matches == pytest.approx(-np.sort(-everything.T)[:, :10])
    assert matches == pytest.approx(everything[donors, records[:, None]])
    by_hand = sum(weight * c.excitation[c.nodes[0], c.nodes] for weight, c in enumerate(context, 1)) / 10
    assert everything[1:3000, 0] == pytest.approx(by_hand[1:], abs=1e-6)
    assert not (donors == records[:, None]).any()


def test_a_set_of_codes_matches_code_by_code():
    [mods] = clusters_from({"mods": "set"}, [["NO"], ["RS"], ["RS+RI"]]).values()
    assert mods.excitation[1, :3].tolist() == [0, 1, 0.5]


def filled(frame, fields=()):
    """Each gap's suggestion and confidence, by row and column."""
    table = DataTable(
        "test", {name: frame[name].fillna("").tolist() for name in frame}, list(map(str, range(len(frame))))
    )
    fillings = fill_table(TableInput(table, NetworkSettings()), fields, 0).fillings
    return {(f.record, name): (each.value, each.confidence) for f in fillings for name, each in f.suggestions.items()}


def test_an_unrelated_record_gets_no_answer():
    frame = pd.DataFrame(
        [*STREAMS * 4, ("lava", "glass", "ice", None), (None,) * 4, ("chute", "boulder", "moor", None)],
        columns=list(FIELDS),
    )
    assert {cell: value for cell, (value, _) in filled(frame).items()} == {(26, "slope"): "steep"}


def test_a_number_is_read_back_as_a_real_value_of_its_like():
    depths = [f"{0.1 + n / 100:.2f}" for n in range(20)] + [f"{2 + n / 10:.1f}" for n in range(20)]
    frame = pd.DataFrame({"kind": ["brook"] * 20 + ["river"] * 21, "depth": [*depths, None]})
    assert float(filled(frame)[40, "depth"][0]) in map(float, depths[25:35])


def test_three_records_never_make_the_network_sure():
    frame = pd.DataFrame({"a": ["x"] * 4, "same": ["s", "s", "s", None], "varied": ["p", "q", "r", None]})
    found = filled(frame)
    assert (found[3, "same"][1] < 0.76, found[3, "varied"][1] < 0.25) == (True, True)


def outcome(found, truth, cells):
    right = np.array([found.get(cell, (None,))[0] == truth.at[cell] for cell in cells])
    sure = np.array([found.get(cell, (None, 0))[1] >= 0.9 for cell in cells])
    return right, right[sure]


@pytest.mark.parametrize(("records", "tried", "splits", "published"), [(683, 150, 2, 0.87), (33, 11, 16, 0.74)])
def test_soybean_accuracy_is_at_least_that_of_nearest_records(records, tried, splits, published):
    soybean = pd.read_csv(shared("iac/soybean.csv"), dtype=object, keep_default_na=False, na_values=[""])
    ours, sure, nearest = [], [], {1: [], 5: [], 15: []}
    for seed in range(splits):
        truth = soybean.sample(records, random_state=seed).reset_index(drop=True)
        hidden = (np.random.default_rng(seed).random(truth.shape) < 0.2) & truth.notna().to_numpy()
        hidden[tried:] = False
        given_, cells = truth.mask(hidden), [(row, truth.columns[column]) for row, column in np.argwhere(hidden)]
        right, when_sure = outcome(filled(given_), truth, cells)
        ours, sure = [*ours, *right], [*sure, *when_sure]
        one_hot = pd.concat(
            {name: pd.get_dummies(given_[name], dtype=float).mask(given_[name].isna()) for name in given_}, axis=1
        )
        for count, results in nearest.items():
            imputed = pd.DataFrame(
                KNNImputer(n_neighbors=count).fit_transform(one_hot.to_numpy()), columns=one_hot.columns
            )
            guesses = {name: imputed[name].idxmax(axis=1) for name in given_}
            results += [guesses[name][row] == truth.at[row, name] for row, name in cells]
    assert np.mean(ours) >= max(published, *map(np.mean, nearest.values()))
    assert np.mean(sure) >= 0.9
    assert len(sure) > len(ours) / 3


@pytest.mark.parametrize(("target", "other"), [("velocity_class", "substrate"), ("substrate", "velocity_class")])
def test_swedish_accuracy_is_at_least_that_of_nearest_records(target, other):
    numbers = [
        "altitude_m",
        "width_m",
        "depth_m",
        "max_depth_m",
        "slope_cm_m",
        "water_temp_c",
        "shade_pct",
        "wood_per_100m2",
    ]
    truth = pd.read_csv(shared("hsi/sers_trout_visits.csv"), dtype=object)[[*numbers, target, other]]
    truth = truth.dropna(subset=target).reset_index(drop=True)
    hidden = np.random.default_rng(0).random(len(truth)) < 0.2
    found = filled(truth.assign(**{target: truth[target].mask(hidden)}), [target])
    right, when_sure = outcome(found, truth, [(row, target) for row in np.flatnonzero(hidden)])

    ranks = truth[numbers].astype(float).rank(pct=True).fillna(0.5)
    inputs = np.c_[(ranks - ranks.mean()) / ranks.std(), pd.get_dummies(truth[other])]
    labels = truth[target].to_numpy()
    nearest = [
        KNeighborsClassifier(n).fit(inputs[~hidden], labels[~hidden]).score(inputs[hidden], labels[hidden])
        for n in (1, 5, 15)
    ]
    assert right.mean() >= max(nearest)
    assert when_sure.mean() >= 0.9


def test_a_sample_of_the_donors_is_as_well_calibrated_as_all_of_them():
    rows = np.random.default_rng(0).integers(0, 2, (4000, 2))
    rows[:3200, 1] = rows[:3200, 0]  # so the two agree 90% of the time
    clusters = list(clusters_from({"a": "category", "b": "category"}, rows.astype(str).tolist()).values())
    for most_donors in (None, 800):
        found = suggest(Network(clusters, Parameters(), most_donors=most_donors), clusters[0], np.arange(300))
        assert np.mean([each.confidence for _, each in found]) == pytest.approx(0.9, abs=0.06)

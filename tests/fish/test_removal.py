import itertools
import math

import numpy as np
import pytest

from fieldkit.scoring.removal import Estimator, is_enough, is_falling
from tests.conftest import read_csv, shared


def test_every_published_case_that_is_marked_as_agreeing_matches():
    methods = {"carle_strub": "carle-strub", "zippin": "zippin", "seber_lecren": "seber-lecren"}
    cases = [row for row in read_csv(shared("fish/removal_cases.csv")) if row["method"] in methods]
    cases = [row for row in cases if row["agrees"] == "True"]
    assert len(cases) == 84
    for case in cases:
        catches = [int(catch) for catch in case["catches"].split()]
        estimate = Estimator(methods[case["method"]], allow_rising=True).estimate(catches)
        if is_falling(catches):
            assert Estimator(methods[case["method"]]).estimate(catches) == estimate, case
        assert round(estimate.number) == float(case["published_n"]), case
        assert estimate.se == pytest.approx(float(case["recomputed_se"]), abs=0.001), case
        assert estimate.p == pytest.approx(float(case["recomputed_p"]), abs=0.0001), case


@pytest.mark.parametrize(
    ("method", "catches", "number", "se"),
    [("carle-strub", [38, 26, 12], 91, 9.7), ("seber-lecren", [79, 28], 122.4, 8.8), ("zippin", [79, 28], 122.4, 8.8)],
)
def test_the_worked_examples_of_carle_and_strub_and_of_seber(method, catches, number, se):
    estimate = Estimator(method, "normal").estimate(catches)
    assert (estimate.number, estimate.se) == pytest.approx((number, se), abs=0.05)
    assert estimate.high == pytest.approx(number + 1.96 * se, abs=0.2)
    assert estimate.low == sum(catches)  # 1.96 standard errors down is fewer than were caught


@pytest.mark.parametrize("p", [0.3, 0.5, 0.8])
@pytest.mark.parametrize("number", [50, 500])
def test_the_interval_holds_the_truth_nine_times_in_ten(number, p):
    chances = [p, p * (1 - p), p * (1 - p) ** 2, (1 - p) ** 3]
    surveys = np.random.default_rng(16).multinomial(number, chances, 500)[:, :3].tolist()
    estimates = [(catches, estimate) for catches in surveys if (estimate := Estimator().estimate(catches))]
    assert len(estimates) > 450
    assert all(sum(catches) <= each.low <= each.number <= each.high for catches, each in estimates)
    assert np.mean([each.low <= number <= each.high for _, each in estimates]) >= 0.9


def test_it_does_so_for_few_fish_that_are_hard_to_catch():
    """Over every likely outcome of 50 fish at a chance of 0.2, since a simulation's own error would decide."""
    held = given = 0.0
    for first, second, third in itertools.product(range(22), range(20), range(17)):
        counts = (first, second, third, 50 - first - second - third)
        if third < first and counts[3] >= 0:
            terms = zip(counts, (0.2, 0.16, 0.128, 0.512), strict=True)
            chance = math.factorial(50) * math.prod(p**count / math.factorial(count) for count, p in terms)
            if chance > 1e-5 and (estimate := Estimator().estimate(counts[:3])):
                given += chance
                held += chance if estimate.low <= 50 <= estimate.high else 0
    assert held / given >= 0.9


@pytest.mark.parametrize("method", ["carle-strub", "zippin", "seber-lecren"])
@pytest.mark.parametrize(
    ("catches", "why"), [([5, 8], "do not fall"), ([5, 5], "do not fall"), ([0, 0], "none"), ([40], "single pass")]
)
def test_what_gives_no_estimate(method, catches, why):
    assert Estimator(method).estimate(catches) is None
    assert why in Estimator(method).obstacle(catches)


@pytest.mark.parametrize(
    ("catches", "falling", "enough"),
    [
        ([20], False, False),
        ([20, 6], True, True),
        ([20, 10], True, False),
        ([20, 10, 3], True, True),
        ([5, 7, 8], False, False),
        ([5, 9, 4], True, False),
        ([8, 23, 17, 8, 6], True, False),
    ],
)
def test_when_a_crew_may_stop(catches, falling, enough):
    assert (is_falling(catches), is_enough(catches)) == (falling, enough)

"""Expected values are those of the specification's worked examples and rule tables."""

import pytest

from tests.conftest import parts_of, scores_of
from tests.examples import QHEI_A, QHEI_B, QHEI_C


def qhei(answers):
    return scores_of("qhei", answers)["qhei"]


def working(score):
    return " | ".join(award.reason for part in score.parts for award in part.awards)


@pytest.mark.parametrize(
    ("answers", "metrics", "total", "rating"),
    [
        (QHEI_A, [20, 20, 20, 9.5, 12, 7, 10], 98.5, "Excellent"),
        (QHEI_B, [0, 3, 4, 2, 1, 0, 4], 14, "Very poor"),
        (QHEI_C, [13.5, 14, 17, 8.5, 7, 3, 10], 73, "Excellent"),
    ],
)
def test_worked_examples(answers, metrics, total, rating):
    score = qhei(answers)
    assert (list(parts_of(score).values()), score.value, score.grade) == (metrics, total, rating)


def test_the_raw_sum_is_shown_whenever_a_cap_or_floor_acts():
    assert "raw sum 21 capped at 20" in working(qhei(QHEI_A))
    assert "raw sum 13 capped at 12" in working(qhei(QHEI_A))
    assert "raw sum -2 raised to the floor of 0" in working(qhei(QHEI_B))
    assert "raw sum" not in working(qhei(QHEI_C))


@pytest.mark.parametrize(
    ("metric", "changes", "points"),
    [
        ("substrate", {"substrate.type1": "sand"}, 12.5),  # ticked twice, it counts double
        ("cover", {"cover.undercut_banks": 3}, 14),  # a rating is not a multiplier
        ("pool", {"pool.depth": "under_20cm"}, 0),
        ("pool", {"pool.depth": "under_20cm", "pool.width": "", "pool.velocity": ""}, 0),
        ("pool", {"pool.depth": "20_40cm", "pool.velocity": "torrential+intermittent"}, 0),
        ("riffle", {"riffle.depth": "under_5cm", "riffle.run_depth": ""}, 0),
        ("riffle", {"riffle.depth": "under_5cm+5_10cm"}, 2.5),
        ("riffle", {"riffle.none": "yes"}, 0),
        ("riffle", {"riffle.none": "", "percent.riffle": 0}, 3),
        ("gradient", {"gradient.score": 6, "gradient.ft_mi": ""}, 6),
    ],
)
def test_tick_rules(metric, changes, points):
    assert parts_of(qhei(QHEI_C | changes))[metric] == points


# The specification's table: the top of each range in ft/mile, and its points.
GRADIENTS = {
    (0.1, 9.14): {1.0: 2, 5.0: 4, 10.0: 6, 15.0: 8, 20.0: 10, 30.0: 10, 40.0: 8, 999: 4},
    (9.15, 41.64): {1.0: 2, 3.0: 4, 6.0: 6, 12.0: 10, 18.0: 10, 30.0: 8, 40.0: 6, 999: 4},
    (41.65, 103.74): {1.0: 2, 2.5: 4, 5.0: 6, 7.5: 8, 12.0: 10, 20.0: 8, 30.0: 6, 999: 4},
    (103.75, 622.94): {1.0: 4, 2.0: 6, 4.0: 8, 6.0: 10, 10.0: 10, 15.0: 8, 25.0: 6, 999: 4},
    (622.95, 9000): {0.5: 6, 1.0: 8, 2.5: 10, 4.0: 10, 9.0: 10, 999: 8},
}


@pytest.mark.parametrize(("areas", "ranges"), GRADIENTS.items())
def test_both_ends_of_every_gradient_range(areas, ranges):
    bottom = "0"
    for top, points in ranges.items():
        for area in areas:
            for slope in (bottom, f"{top + 0.04:.2f}"):
                changes = {"gradient.ft_mi": slope, "gradient.drainage_mi2": area}
                assert parts_of(qhei(QHEI_C | changes))["gradient"] == points, changes
        bottom = f"{top + 0.05:.2f}"


@pytest.mark.parametrize(("width", "points"), [(4.2, 6), (4.74, 6), (4.75, 10), (9.3, 8), (30.6, 10)])
def test_width_picks_the_row_only_without_an_area_and_then_there_is_no_rating(width, points):
    changes = {"gradient.ft_mi": 6.9, "measure.mean_width_m": width}
    score = qhei(QHEI_C | changes | {"gradient.drainage_mi2": ""})
    assert (parts_of(score)["gradient"], score.grade) == (points, None)
    assert parts_of(qhei(QHEI_C | changes))["gradient"] == 6


@pytest.mark.parametrize(
    ("size", "rating"),
    [
        ({"gradient.drainage_mi2": 20}, "Excellent"),
        ({"gradient.drainage_mi2": 20.1}, "Good"),
        ({"watershed.drainage_ha": 5200}, "Good"),
    ],
)
def test_the_rating_depends_on_stream_size(size, rating):
    score = qhei(QHEI_C | {"gradient.score": 10, "gradient.drainage_mi2": ""} | size)
    assert (score.value, score.grade) == (73, rating)


@pytest.mark.parametrize(
    "key", ["cover.oxbows", "riparian.right.width", "riffle.depth", "gradient.ft_mi", "gradient.drainage_mi2"]
)
def test_a_missing_tick_withholds_the_total(key):
    score = qhei(QHEI_C | {key: ""})
    assert (score.value, score.grade, score.gaps) == (None, None, [key])


def test_a_recorded_metric_stands_in_only_where_there_are_no_ticks():
    recorded = {"recorded.qhei.channel": 5}
    assert qhei(QHEI_C | recorded).value == 73
    assert qhei(QHEI_C | recorded | {"channel.stability": ""}).value is None
    score = qhei({key: value for key, value in QHEI_C.items() if not key.startswith("channel.")} | recorded)
    assert (score.value, score.caveats) == (61, ["Added up from recorded scores, not ticks, for channel."])

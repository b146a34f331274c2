"""Sites of pure noise, each visited three times: only its other visits could give a site's answers away."""

import random

import numpy as np
import pandas as pd
import pytest

from fieldkit import iac
from fieldkit.importers.visits import group_visits
from tests.conftest import write_csv

CHANCE = pytest.approx(0.25, abs=0.08)  # one of four values; the standard error over about 400 cells is 0.025
LEFT_OUT = "Other visits to a site were left out"
HEADINGS = [
    "site", "site_id", "Site ID", "SiteName", "station", "station_id", "StationCode", "Station No.", "reach",
    "reach_id", "location", "plot", "BIO_SITE_ID", "STORET", "Monitoring Location ID", "stanowisko",
]  # fmt: skip


def noise(labels):
    """`labels` gives the columns that name a row, from the numbers of its site and visit."""
    random_state = random.Random(0)
    sites = [{name: random_state.choice("abcd") for name in "fghijklmo"} for _ in range(60)]
    rows = [labels(site, visit) | answers for visit in range(3) for site, answers in enumerate(sites)]
    return write_csv("noise.csv", *rows)


@pytest.mark.parametrize("heading", HEADINGS)
def test_noise_scores_as_chance_under_every_usual_heading(run, heading):
    result = run("iac", "evaluate", "--table", noise(lambda site, _: {heading: f"s{site}"}), "--json")
    assert result.json["accuracy"]["iac"] == CHANCE
    assert f"Took {heading} as the site" in result.err
    assert f"{LEFT_OUT}, going by {heading}." in result.err


@pytest.mark.parametrize(
    "labels",
    [
        pytest.param(lambda site, _: {"station_id": site}, id="numbers"),
        pytest.param(lambda site, _: {"site_id": site, "StationCode": f"c{site}"}, id="two names"),
        pytest.param(lambda site, visit: {"site_id": f"{site}-{visit}", "station": site}, id="an id for each visit"),
        pytest.param(lambda site, visit: {"plot": visit, "BIO_SITE_ID": site}, id="plots within sites"),
        pytest.param(lambda site, _: {"site": "Wye", "location": site}, id="one name for all"),
        pytest.param(lambda site, _: {"site": "", "reach": site}, id="an empty column"),
        pytest.param(
            lambda site, visit: {"site": site if visit < 2 else "", "station": f"c{site}" if visit > 0 else ""},
            id="each name partly missing",
        ),
        pytest.param(lambda site, visit: {"site": ("wye {}", "Wye {}", "WYE  {}")[visit].format(site)}, id="case"),
    ],
)
def test_noise_scores_as_chance_however_the_sites_are_named(run, labels):
    result = run("iac", "evaluate", "--table", noise(labels), "--json")
    assert result.json["accuracy"]["iac"] == CHANCE
    assert sorted(result.json["fields"]) == list("fghijklmo")
    assert LEFT_OUT in result.err


@pytest.mark.parametrize("columns", [{}, {"site": ""}], ids=["no column", "an empty column"])
def test_visits_are_not_said_to_be_left_out_without_a_column_of_sites(run, columns):
    result = run("iac", "evaluate", "--table", noise(lambda *_: columns))
    assert "left out" not in result.out + result.err
    assert "repeat visits would flatter these figures" in result.out


def test_the_terminal_names_the_column_that_was_chosen(run):
    said = run("iac", "evaluate", "--table", noise(lambda site, _: {"pool": site}), "--group", "pool").out
    assert f"{LEFT_OUT}, going by pool." in said


def test_noise_scores_as_chance_on_average_for_every_method():
    accuracies = []
    for seed in range(8):
        sites = pd.DataFrame(np.random.default_rng(seed).choice(list("abcd"), (60, 12))).add_prefix("field")
        table = pd.concat([sites.assign(site=[f"s{n}" for n in range(60)])] * 3, ignore_index=True)
        accuracies.append(iac.evaluate(table, rounds=2, hide=0.4).accuracy)
    assert pd.concat(accuracies, axis=1).mean(axis=1).tolist() == pytest.approx([0.25] * 5, abs=0.03)


def test_a_few_sites_with_many_visits_still_leave_enough_to_recall_from():
    """Every visit is of one of three kinds, which any of its fields gives away."""
    kinds = np.random.default_rng(0).choice(list("abc"), 240)
    table = pd.DataFrame({"site": [f"s{n % 6}" for n in range(240)], **dict.fromkeys("fghijk", kinds)})
    assert iac.evaluate(table, rounds=1).accuracy["iac"] > 0.9


def test_reaches_that_differ_as_text_are_different_sites():
    first, second, third, blank, other_blank = group_visits({"reach": ["1.1", "1.10", "1.1", "", ""]}, 5).site_numbers
    assert first == third and len({first, second, blank, other_blank}) == 4

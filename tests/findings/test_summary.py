"""The figures are those of test_findings.py: the weir is 3 points of HMS, and the walls are 7."""

import shutil
from itertools import pairwise

import pytest

from fieldkit.findings.rank import rank
from fieldkit.findings.scores import methods_of
from fieldkit.findings.summary import summaries
from fieldkit.findings.wording import class_names
from fieldkit.writers.styles import CLASS_COLOURS
from tests.conftest import RULEBOOK, survey_of
from tests.examples import QHEI_A, UPLAND
from tests.findings.test_findings import MODIFIED, WEIR


def test_the_sentences_come_from_the_data():
    surveys = [
        UPLAND,
        UPLAND | {"site": "Bridge", "structure.bridges.major": "0", "spot.1.left.mods": "RS"},
        UPLAND | WEIR | {"site": "Mill", "date": "2020-01-01"},
        MODIFIED,
        {"site": "Blank", "date": "2026-01-01"},
    ]
    [summary] = summaries([survey_of("rhs", answers) for answers in surveys], RULEBOOK)
    classes, worst, pressures, change, decline, reservations = summary.sentences()
    assert classes == (
        "Of 3 sites scored by Habitat Modification Score (HMS; lower is better), 1 is obviously modified (class 3) and"
        " 2 are pristine or semi-natural (class 1)."
    )
    assert "at HMS 10 (class 3, obviously modified), chiefly from reinforced banks and weirs." in worst
    assert worst.endswith("to remove reinforcement from banks and bed, giving 3 (class 2, predominantly unmodified).")
    assert pressures.endswith("from reinforced banks (1 site), weirs (1 site) and resectioned banks (1 site).")
    assert change == "The one site that was surveyed before is worse."
    assert "from 3 (class 2, predominantly unmodified) to 10" in decline and "owing to reinforced banks." in decline
    assert reservations.startswith("1 more site has no HMS")


def sentences_of(form, *surveys):
    [summary] = summaries([survey_of(form, answers) for answers in surveys], RULEBOOK)
    return summary.sentences()


@pytest.mark.parametrize(("score", "name"), [("hqa-1998", "band 2"), ("rhs-status", "good (class II)")])
def test_a_class_is_named_once_and_in_words(score, name):
    method = methods_of(survey_of("rhs", UPLAND).form, RULEBOOK)[score]
    assert list(class_names(method).values())[1] == name


ARCHIVE = [
    {"site": "A", "recorded.hqa": "30", "recorded.hms_2003": "1740"},
    {"site": "B", "recorded.hqa": "40"},
    {"site": "C", "recorded.hqa": "60"},
]


@pytest.mark.parametrize(
    ("sites", "headline", "leads"),
    [(3, [], "hqa-1998"), (2, [], "hms-2003"), (3, ["hms-2003"], "hms-2003"), (3, ["hms-1998"], "hqa-1998")],
)
def test_a_score_that_few_sites_have_leads_only_if_the_project_chose_it(sites, headline, leads):
    [ranking] = rank([survey_of("rhs", answers) for answers in ARCHIVE[:sites]], RULEBOOK, headline=headline)
    assert ranking.rules.score == leads


def test_a_fall_that_no_pressure_accounts_for_is_told_by_the_parts_of_the_score():
    """QHEI cover has 11 points for an extensive amount, and 7 for a moderate one, which is no pressure."""
    before = QHEI_A | {key: "0" for key in QHEI_A if key.startswith("cover.")}
    before |= {"date": "2024-06-01", "cover.amount": "extensive"}
    after = before | {"date": "2026-06-01", "cover.amount": "moderate"}
    assert any(each.endswith("chiefly in its points for cover.") for each in sentences_of("qhei", before, after))


def test_scores_with_no_class_are_given_as_a_range_or_else_counted():
    unrated = [{"site": f"s{total}", "recorded.qhei": str(total)} for total in (73, 26)]
    said = sentences_of("qhei", *unrated)
    assert said[0].endswith("range from 26 to 73.") and "Every score is as recorded in the source" in said[-1]
    assert sentences_of("qhei", QHEI_A, *unrated)[0].endswith("and 2 are without a class.")


def test_a_worse_class_is_darker_in_greyscale():
    colours = [bytes.fromhex(each[1:]) for each in CLASS_COLOURS]
    greys = [0.3 * red + 0.59 * green + 0.11 * blue for red, green, blue in colours]
    assert all(lighter - darker > 20 for lighter, darker in pairwise(greys))


def test_the_pressures_of_a_fitted_hsi_are_the_limits_that_score_names(run, demo):
    folder, _ = demo
    shutil.copytree(folder, ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns("photos", "*.xlsx", "*.xyz"))
    run("hsi", "use", "demo-trout.json")
    worst, *_, best = run("rank", "--form", "trout", "--river", "Constructed Water", "--json").json
    assert "Limited by hiding." in run("score", worst["id"]).out
    assert ([each["name"] for each in worst["pressures"]], best["pressures"]) == (["hiding places"], [])

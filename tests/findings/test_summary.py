"""The figures are those of test_findings.py: the weir is 3 points of HMS, and the walls are 7."""

from itertools import pairwise

from fieldkit.findings.summary import summaries
from fieldkit.writers.styles import CLASS_COLOURS
from tests.conftest import RULEBOOK, survey_of
from tests.examples import UPLAND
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
    assert classes.endswith(": 1 obviously modified (class 3); 2 pristine or semi-natural (class 1).")
    assert "Mill" in worst and worst.endswith("at HMS 10 (3), chiefly from reinforced banks and weirs.")
    assert "are reinforced banks (1 site), weirs (1 site) and resectioned banks (1 site)." in pressures
    assert "1 worse" in change
    assert decline.endswith("HMS 3 (2) to 10 (3), from reinforced banks.")
    assert "1 is withheld" in reservations


def test_a_worse_class_is_darker_in_greyscale():
    colours = [bytes.fromhex(each[1:]) for each in CLASS_COLOURS]
    greys = [0.3 * red + 0.59 * green + 0.11 * blue for red, green, blue in colours]
    assert all(lighter - darker > 20 for lighter, darker in pairwise(greys))

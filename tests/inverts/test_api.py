"""`from fieldkit import inverts`, on a path and a pandas table, and attaching to a store."""

import pandas as pd
import pytest

from fieldkit import inverts
from fieldkit.errors import FieldkitError
from tests.conftest import read_csv, stored, write_csv
from tests.examples import QHEI_A

# Hilsenhoff gives Baetidae 4 and Asellidae 8: (30 x 4 + 10 x 8) / 40 = 5.
COUNTS = [
    {"site": "example-creek", "date": "2026-07-08", "Baetidae": 30, "Asellidae": 10, "Beatidae": 0},
    {"site": "007", "date": "2026-07-09", "Baetidae": 0, "Asellidae": 5, "Beatidae": 1},
]


@pytest.mark.parametrize("as_frame", [True, False], ids=["frame", "path"])
def test_a_row_for_each_sample(capsys, as_frame):
    indices = inverts.hbi(pd.DataFrame(COUNTS) if as_frame else write_csv("in.csv", *COUNTS), out="out.csv")
    assert indices[["site", "hbi", "class"]].to_numpy().tolist() == [
        ["example-creek", 5, "Good"],
        ["007", 8, "Very poor"],
    ]
    assert (indices["date"][0], indices["unknown"][1]) == (pd.Timestamp("2026-07-08"), "Beatidae")
    assert [row["hbi"] for row in read_csv("out.csv")] == ["5", "8"]
    assert capsys.readouterr() == ("", "")


def test_the_working_with_ones_own_tolerances():
    own = pd.DataFrame({"taxon": ["Baetidae", "Asellidae"], "tolerance": [1, 2]})
    working = inverts.hbi(pd.DataFrame(COUNTS), tolerances=own, ignore="Beatidae", ten_max=True, explain=True)
    assert working[["sample", "taxon", "individuals", "weight", "product"]].to_numpy().tolist() == [
        ["example-creek", "Baetidae", 30, 10, 10],
        ["example-creek", "Asellidae", 10, 10, 20],
        ["007", "Asellidae", 5, 5, 10],
    ]


def test_attaching_to_an_open_store_or_to_its_path(run, store):
    run("import", "qhei", write_csv("qhei.csv", QHEI_A | {"hbi": "7"}))
    counts = pd.DataFrame(COUNTS)
    assert inverts.hbi(counts, attach=True, db=store)["attached"].tolist() == ["differing", "unmatched"]
    assert inverts.hbi(counts, attach=True, update=True, db="fieldkit.db")["attached"][0] == "changed"
    assert stored()[0].answers["hbi"] == "5"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"convention": "some"}, "one of scored, all"),
        ({"index": "bmwp"}, "one of hbi, fbi"),
        ({"update": True}, "goes with attach"),
        ({"attach": True}, "needs a store"),
        ({"out": "in.csv"}, "would write over it"),
        ({"tolerances": "mine"}, "no tolerance table"),
    ],
)
def test_mistakes_are_fieldkit_errors(options, message):
    with pytest.raises(FieldkitError, match=message):
        inverts.hbi(write_csv("in.csv", *COUNTS), **options)


@pytest.mark.parametrize(("heading", "indices"), [("visit_date", [4, 8]), ("Date sampled", [4, 8]), ("ID date", [5])])
def test_the_day_of_a_visit_tells_samples_apart_and_the_day_in_the_laboratory_does_not(heading, indices):
    counts = {"site": "Wye", heading: ["2026-05-01", "2026-09-01"], "taxon": ["Baetidae", "Asellidae"], "n": [30, 10]}
    assert inverts.hbi(pd.DataFrame(counts))["hbi"].tolist() == indices

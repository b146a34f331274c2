from pathlib import Path

import pytest

from tests.conftest import ROOT, write_csv
from tests.examples import UPLAND

MEASURES = (ROOT / "docs/findings.md").read_text("utf-8").partition("```toml\n")[2].partition("```")[0]


@pytest.fixture(autouse=True)
def outfall(project, run):
    run("import", "rhs", write_csv("in.csv", UPLAND | {"structure.outfalls.major": "1"}))
    Path("rules").mkdir()


def test_a_teams_measures_travel_with_its_store(run):
    Path("rules/measures.toml").write_text(MEASURES)
    Path("south").mkdir()
    run("merge", "fieldkit.db", "--db", "south/south.db")
    best = run("what-if", "example-upland", "--by", "hms-2003", "--db", "south/south.db", "--json").json["measures"][0]
    assert (best["name"], best["own_file"], best["after"]["hms-2003"]) == ("remove-outfalls", "measures.toml", 10)


def test_a_faulty_measure_is_located_and_stops_no_score(run):
    for right, wrong, said in (
        ('"impacts"', '"impact"', "Did you mean impacts?"),
        ('"sewage"', '"sewer"', "'remove' has sewer"),
        ('to = "0"', 'to = "few"', "a whole number"),
        ('to = "0"', 'too = "0"', "a step has one of"),
    ):
        Path("rules/measures.toml").write_text(MEASURES.replace(right, wrong))
        error = run("what-if", "example-upland", status=1).err
        assert said in error and "'Remove the outfalls' > steps" in error
    run("score")

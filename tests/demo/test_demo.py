import shutil
from pathlib import Path

import pytest

from tests.conftest import stored, write_csv
from tests.examples import COOL


def test_the_tour_covers_everything_and_ends_with_what_to_open(demo):
    folder, said = demo
    assert all(word in said for word in ("constructed", "hqa-1998 79", "qhei 98.5", "IAC", "ELM", "HSI", "MBES"))
    to_open = said.partition("Open these")[2].partition("Then try:")[0].splitlines()[1:]
    assert len(to_open) > 5 and all((folder / line.split()[0]).stat().st_size for line in to_open)
    surveys = stored(folder / "fieldkit.db")
    assert any(survey.inferred for survey in surveys)
    assert all("Constructed" in survey.answers["notes"] for survey in surveys if survey.site != "example-draft")


def test_a_second_run_keeps_edits_and_stays_in_its_own_store(run, demo, monkeypatch):
    shutil.copytree(demo[0], "fieldkit-demo")
    run("set", "example-draft", "spot.7.flow=DR", "--db", "fieldkit-demo/fieldkit.db")
    monkeypatch.setenv("FIELDKIT_DB", str(Path("real.db").resolve()))
    assert run("demo", "--json").json["constructed"]
    assert sum(s.answers.get("spot.7.flow") == "DR" for s in stored("fieldkit-demo/fieldkit.db")) == 1
    assert not Path("real.db").exists()


@pytest.mark.parametrize("store", ["fieldkit.db", "season.db"])
def test_the_demo_never_touches_a_real_project(run, store):
    run("import", "trout", write_csv("in.csv", COOL), "--db", store)
    assert "another folder" in run("demo", ".", status=1).err
    assert {path.name for path in Path().iterdir()} == {"in.csv", store}

import fnmatch
import json
import math
import shutil
from pathlib import Path

import pytest
from PIL import Image

from fieldkit.survey.positions import parse_position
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


def test_the_rivers_changed_between_the_seasons_as_their_notes_say(run, demo):
    trends = run("trend", "--by", "hms-1998", "--json", "--db", demo[0] / "fieldkit.db").json
    changes = {trend["site"]: trend["visits"][-1]["changes"]["hms-1998"] for trend in trends}
    assert {
        site: (each["direction"], each["pressures"][0]["name"]) for site, each in changes.items() if each["change"]
    } == {
        "water-03": ("better", "weirs"),
        "water-06": ("worse", "reinforced banks"),
        "burn-02": ("better", "trampled banks"),
        "burn-04": ("worse", "culverts"),
        "burn-06": ("better", "reinforced banks"),
    }
    assert "water-06 is worse than at its last visit" in demo[1]


def test_every_site_lies_on_its_river_and_every_picture_says_that_it_is_constructed(demo):
    rivers = json.loads((demo[0] / "demo-rivers.geojson").read_text(encoding="utf-8"))["features"]
    courses = {river["properties"]["name"]: river["geometry"]["coordinates"] for river in rivers}
    photos = 0
    for survey in stored(demo[0] / "fieldkit.db"):
        answers = survey.answers
        latitude, longitude = parse_position(answers.get("position") or answers["position.spot6"]).latitude_longitude()
        assert min(math.dist((longitude, latitude), point) for point in courses[answers["river"]]) < 0.002
        for key in fnmatch.filter(answers, "photo.*.file"):
            with Image.open(demo[0] / answers[key]) as picture:
                photos += picture.size == (480, 360) and "constructed" in answers[key.replace("file", "caption")]
    assert photos == len(list((demo[0] / "photos").iterdir())) == 42

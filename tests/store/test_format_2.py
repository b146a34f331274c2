"""A project that release 0.2.0 wrote. The archive in stores/ must never be made again."""

import zipfile

from tests.conftest import ROOT, stored
from tests.store.test_identity import EEL, MINNOWS, NORTH, pictures_shown, rows


def test_a_merged_project_opens_whole(run):
    """Its minnows were keyed as row 1 on another laptop, and measured here as row 2. Its rules are only in the log."""
    with zipfile.ZipFile(ROOT / "tests" / "stores" / "project-format-2.zip") as archive:
        archive.extractall(".")
    assert run("doctor", "--db", NORTH, "--json").json["rebuilt"] == []
    assert rows(stored(NORTH)[0]) == [EEL, MINNOWS | {"length_cm": "5"}]
    assert pictures_shown(run, NORTH) == {"Alder": "north", "Birch": "south"}
    assert run("settings", "--db", NORTH, "--json").json["season"] == "2026"
    assert "Our Hydromorphological status" in run("rules", "--db", NORTH).out

"""What every output must keep: the mark of an inferred value, and the names of reaches."""

import json
from pathlib import Path

import openpyxl
import pytest

from fieldkit import hsi
from tests.conftest import ROOT, read_csv, write_csv
from tests.hsi.examples import reaches

SEEN = {"site": "seen", "date": "2026-06-01", "position": "54.2 -2.4", "temperature": 19, "depth": 0.5}
SEEN |= {"hiding": "rare", "pools": "absent", "substrate": "stone"}
GUESSED = SEEN | {"site": "guessed", "position": "54.3 -2.4", "inferred.pools": 0.9}
FITTED = ["--model", ROOT / "tests/stores/hsi-additive-format-1.json"]


@pytest.fixture
def surveys(run):
    run("import", "trout", write_csv("visits.csv", SEEN, GUESSED))


def by_site(rows):
    return {row["site"]: row for row in rows}


def sheet_rows(path, title, heading_row=1):
    headings, *rows = openpyxl.load_workbook(path)[title].iter_rows(min_row=heading_row)
    return [{heading.value: cell for heading, cell in zip(headings, row, strict=True)} for row in rows]


@pytest.mark.parametrize("data", [[], ["--table", "visits.csv"]])
@pytest.mark.parametrize(("model", "usual"), [([], "observed"), (FITTED, "predicted")])
def test_plain_data_marks_what_rests_on_an_inferred_cell(run, surveys, data, model, usual):
    printed = run("hsi", "score", *data, *model, "--json", "--out", "o.csv", "--geojson", "o.geojson").json
    features = json.loads(Path("o.geojson").read_text(encoding="utf-8"))["features"]
    assert [by_site(printed)[site]["hsi_inferred"] for site in ("seen", "guessed")] == [[], ["pools"]]
    assert (by_site(printed)["seen"]["hsi_basis"], by_site(printed)["guessed"]["hsi_basis"]) == (usual, "inferred")
    for rows in (by_site(read_csv("o.csv")), by_site(feature["properties"] for feature in features)):
        marks = ("pools_basis", "si_pools_basis", "hsi_basis", "hsi_verdict_basis")
        assert [rows["guessed"][name] for name in marks] == ["inferred"] * 4
        assert [rows["seen"][name] for name in marks] == ["observed", usual, usual, usual]
        assert rows["guessed"]["hsi_inferred"] == "pools" and "si_temperature_basis" not in rows["guessed"]


def test_the_terminal_the_workbooks_and_the_map_mark_it(run, surveys):
    out = run("hsi", "score", "--out", "o.xlsx", "--report", "r.xlsx", "--figure", "m.svg").out
    lines = {line.split()[0]: line for line in out.splitlines() if line}
    assert "~0." in lines["guessed"] and "~" not in lines["seen"]
    assert "Inferred rather than observed, in 1 survey: pools." in out
    assert "rests on inferred values" in Path("m.svg").read_text(encoding="utf-8")
    for path, title in (("o.xlsx", "HSI"), ("r.xlsx", "All reaches")):
        for row in sheet_rows(path, title):
            assert row["hsi"].font.i == row["pools"].font.i == (row["site"].value == "guessed")
    limits = {row["Site"].value: row for row in sheet_rows("r.xlsx", "Limiting factors", 4)}
    assert limits["guessed"]["HSI"].font.i and limits["guessed"]["SI pools"].font.i and not limits["seen"]["HSI"].font.i
    assert limits["guessed"]["Inferred"].value == "pools"


def test_a_gain_from_an_inferred_value_is_inferred_but_the_restored_index_is_not(run, surveys):
    guessed = by_site(run("hsi", "score", "--set", "pools=present", "--json", "--report", "r.xlsx").json)["guessed"]
    assert guessed["hsi_gain_basis"] == "inferred" and "hsi_after_basis" not in guessed
    gains = {row["Site"].value: row for row in sheet_rows("r.xlsx", "Restoration", 3)}
    assert gains["guessed"]["Gain"].font.i and not gains["guessed"]["After"].font.i


def test_an_inferred_cell_that_is_not_read_marks_nothing(run):
    row = SEEN | {"velocity": 0.4, "velocity_band": "slow", "inferred.velocity_band": 0.9, "inferred.substrate": 0.9}
    table = write_csv("t.csv", row, row | {"velocity": ""})
    measured, judged = run("hsi", "score", "--table", table, "--json").json
    assert (measured["hsi_inferred"], judged["hsi_inferred"]) == ([], ["velocity_band"])


def test_the_mark_goes_through_a_scenario_to_its_scores(run, surveys):
    assert "inferred values, and are marked so: pools." in run("hsi", "couple", "--out", "scenario.csv").err
    expected = {"seen": "observed", "guessed": "inferred"}
    assert {row["site"]: row["pools_basis"] for row in read_csv("scenario.csv")} == expected
    run("hsi", "score", "--table", "scenario.csv", "--out", "o.csv")
    assert {row["site"]: row["hsi_basis"] for row in read_csv("o.csv")} == expected
    assert Path("o.csv").read_text(encoding="utf-8").count(",pools_basis") == 1


@pytest.mark.parametrize("fitted", [False, True])
def test_every_path_gives_the_estimate_that_score_gives(run, fitted):
    chances = {"inferred.temperature": 0.4, "inferred.chances.temperature": '{"12": 0.45, "14": 0.2, "30": 0.35}'}
    good = SEEN | {"temperature": 30, "hiding": "many", "pools": "present"}
    run("import", "trout", write_csv("visits.csv", good | chances))
    if fitted:
        run("hsi", "use", FITTED[1])
    score = run("score", "--json").json[0]["scores"]["hsi"]
    assert score["low"] < score["value"] and score["class_range"] == "suitable to unsuitable"
    run("export", "export.csv")
    run("hsi", "couple", "--out", "scenario.csv")
    for data in ([], ["--table", "export.csv"], ["--table", "scenario.csv"]):
        (row,) = run("hsi", "score", *data, "--json").json
        figures = [row["hsi"], row["hsi_low"], row["hsi_high"]]
        assert figures == pytest.approx([score["value"], score["low"], score["high"]])
        assert (row["hsi_verdict"], row["hsi_verdict_range"]) == (None, "suitable to unsuitable")
    out = run("hsi", "score").out
    assert "suitable to unsuitable" in out and "1 that could be either" in out


def test_a_range_of_verdicts_allows_for_the_catch(run):
    row = SEEN | {"hiding": "many", "pools": "present", "temperature": 12, "inferred.temperature": 0.6}
    table = write_csv("t.csv", row | {"inferred.chances.temperature": '{"12": 0.6, "30": 0.4}', "trout": 3})
    assert run("hsi", "score", "--table", table, "--json").json[0]["hsi_verdict_range"].startswith("suitable to low, ")


def test_a_table_s_inferred_values_are_not_learnt():
    rows = [row | {"temperature_basis": "observed"} for row in reaches(60)]
    rows[0] |= {"temperature": 39, "present": 1, "temperature_basis": "inferred"}
    model = hsi.train(write_csv("t.csv", *rows), method="ensemble", models=5)
    assert model.saved.model.curves["temperature"].span[1] < 20 and "temperature_basis" not in model.features


@pytest.mark.parametrize("heading", ["site", "reach", "Station ID"])
def test_reaches_1_1_and_1_10_stay_apart(run, heading):
    names, habitat = ["1.1", "1.10"], {"temperature": 19, "hiding": "rare", "pools": "absent"}
    table = write_csv("t.csv", *({heading: name, "lat": 54, "lon": -2} | habitat for name in names))
    files = ["--out", "o.xlsx", "--report", "r.xlsx", "--geojson", "o.geojson"]
    run("hsi", "score", "--table", table, "--set", "temperature=12", *files)
    run("hsi", "couple", "--table", table, "--out", "c.xlsx")
    for path, title, heading_row, column in (
        ("o.xlsx", "HSI", 1, heading),
        ("r.xlsx", "All reaches", 1, heading),
        ("r.xlsx", "Limiting factors", 4, "Site"),
        ("r.xlsx", "Restoration", 3, "Site"),
        ("c.xlsx", "Scenario", 1, "site"),
    ):
        assert [row[column].value for row in sheet_rows(path, title, heading_row)] == names
    features = json.loads(Path("o.geojson").read_text(encoding="utf-8"))["features"]
    assert [feature["properties"][heading] for feature in features] == names

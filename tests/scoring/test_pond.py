"""The manual's pond form and its score, through every command that shows scores. Totals are worked by hand."""

import json
import re
from pathlib import Path

import openpyxl
import pytest

from tests.conftest import ROOT, read_csv, write_csv
from tests.tui.test_screens import opened

PAGE = (ROOT / "docs" / "forms.md").read_text(encoding="utf-8")
FORM, RULES = re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL)
POSITION = '{ key = "position", label = "Position", type = "position", need = "optional" },\n'

VISIT = {"date": "2026-06-01", "surveyor": "Ann", "position": "52.1, -1.2"}
SHADED = {"depth_m": "1.2", "shade": "S", "tree": "oak", "leaves": "L+M", "plants": "S+E", "ducks": "6"}
SURVEYS = [
    VISIT | {"site": "Mill"} | SHADED,  # (4 - 1) + (5 + 1 - 0.5) = 8.5
    VISIT | {"site": "Farm", "depth_m": "0.1", "shade": "O", "plants": "N", "ducks": "25"},  # -3 floored, + 2 = 2
    VISIT | {"site": "Wood", "depth_m": "1", "plants": "S"},  # no shade
]


@pytest.fixture(autouse=True)
def pond(project, run):
    Path("pond.toml").write_text(FORM.replace('{ key = "ducks"', POSITION + '{ key = "ducks"'))
    Path("rules").mkdir()
    Path("rules/pond.toml").write_text(RULES)
    run("forms", "add", "pond.toml")
    run("import", "pond", write_csv("in.csv", *SURVEYS))


def scores(run, *options):
    return {row["site"]: row["scores"]["pond-habitat"] for row in run("score", "--json", *options).json}


def rows_of(sheet):
    return [[cell for cell in row if cell is not None] for row in sheet.iter_rows(values_only=True)]


def test_the_working_is_as_the_manual_prints_it(run):
    [printed] = re.findall(r"```text\n(.*?)```", PAGE, re.DOTALL)
    assert printed in run("score", "Mill", "--explain").out


def test_json_has_the_parts_and_a_gap_withholds(run):
    mill, farm, wood = (scores(run)[site] for site in ("Mill", "Farm", "Wood"))
    assert (mill["value"], mill["class"], mill["sub_scores"]) == (8.5, "Good", {"water": 3, "vegetation": 5.5})
    assert (farm["value"], farm["class"], farm["own_rules"]) == (2, "Poor", "pond.toml")
    assert (wood["value"], wood["class"], wood["gaps"]) == (None, None, ["shade"])


def test_a_form_that_its_rules_do_not_fit_is_refused(run):
    Path("pond.toml").write_text(FORM.replace("version = 1", "version = 2").replace('"ducks"', '"duck"'))
    said = " ".join(run("forms", "add", "pond.toml", status=1).err.split())
    assert "pond.toml > part 1 'water' > component 2: these rules read 'ducks'" in said


def test_the_report_and_the_printed_form_show_it(run):
    run("report", "report.xlsx")
    book = openpyxl.load_workbook("report.xlsx")
    assert ["Mill", 8.5, "Good", 3, 5.5] in [[row[0], *row[-4:]] for row in rows_of(book["pond scores"])]
    assert any("raw sum -3 raised to the floor of 0" in row[-1] for row in rows_of(book["Working"]))
    run("print", "mill.xlsx", "Mill")
    assert any("8.5, Good" in row for row in rows_of(openpyxl.load_workbook("mill.xlsx").worksheets[0]))


def test_the_worksheet_and_geojson_carry_it(run):
    run("export", "sheet.csv", "--layout", "rhs")
    rows = {row["site"]: [row[site] for site in ("Mill", "Farm", "Wood")] for row in read_csv("sheet.csv")}
    assert rows["score.pond-habitat"] == ["8.5", "2", "withheld"]
    assert rows["score.pond-habitat.class"] == ["Good", "Poor", ""]
    run("export", "sites.geojson")
    points = [feature["properties"] for feature in json.loads(Path("sites.geojson").read_text())["features"]]
    assert {point["site"]: point["pond-habitat"] for point in points} == {"Mill": 8.5, "Farm": 2, "Wood": None}


def test_compare_gives_the_change(run):
    run("import", "pond", write_csv("later.csv", SURVEYS[0] | {"date": "2026-08-01", "depth_m": "0.5"}))
    said = run("compare", "Mill").out
    assert "8.5 (Good) -> 6.5 (Fair), -2" in said
    assert re.search(r"-2 +depth_m", said)


def test_it_travels_by_merge(run):
    Path("south").mkdir()
    run("merge", "fieldkit.db", "--db", "south/south.db")
    assert Path("south/rules/pond.toml").read_text() == RULES
    assert scores(run, "--db", "south/south.db") == scores(run)


async def test_the_form_screen_scores_live_and_f3_shows_the_working():
    async with opened(form="pond") as screen:
        assert "Habitat (own rules) 4 provisional  water 4" in await screen.type("Reed\r2026-06-05\rAnn\r1.2\r")
        assert "Habitat (own rules) 9 (Good)" in await screen.type("os")
        assert "Fallen leaves: does not apply" in await screen.type("<f3>")


def test_the_listing_of_rules_names_a_misspelt_form_or_field(run):
    Path("rules/pond.toml").write_text(RULES.replace('form = "pond"', 'form = "pnod"'))
    assert "pond.toml scores nothing: there is no form 'pnod'" in run("rules").err
    Path("rules/pond.toml").write_text(RULES.replace('"ducks"', '"duck"'))
    assert "these rules read 'duck'" in " ".join(run("rules", status=1).err.split())

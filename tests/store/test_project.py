"""Own rules, models in use, the report's template, settings and soundings go with the store."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest
from PIL import Image

from fieldkit.store import settings
from tests.conftest import read_csv, stored, write_csv
from tests.examples import COOL, FULL_RHS, SLOW
from tests.tui.test_screens import opened

NORTH, SOUTH, NEW = (f"{name}/fieldkit.db" for name in ("north", "south", "new"))
SHIPPED_HQA = 79
SPECIAL = "once = 5"  # for a special feature, which the upland example has


@pytest.fixture
def laptops(run):
    for path in (NORTH, SOUTH, NEW):
        Path(path).parent.mkdir()
    run("import", "rhs", write_csv("in.csv", FULL_RHS[0]), "--db", NORTH)
    shutil.copy(NORTH, SOUTH)


def own_hqa(run, path, bonus):
    """Own rules under which the upland example gains `bonus` points."""
    file = Path(path).parent / "rules" / "hqa-1998.toml"
    file.unlink(missing_ok=True)
    run("rules", "--copy", "hqa-1998", "--db", "scratch.db")
    shipped = Path("rules/hqa-1998.toml").read_text(encoding="utf-8")
    shutil.rmtree("rules")
    file.parent.mkdir(exist_ok=True)
    assert SPECIAL in shipped
    file.write_text(shipped.replace(SPECIAL, SPECIAL.replace("5", str(5 + bonus))), encoding="utf-8")


def hqa(run, path):
    score = run("score", "example-upland", "--db", path, "--json").json[0]["scores"]["hqa-1998"]
    return score["value"], score["own_rules"]


def test_a_backup_scores_as_the_original_whether_opened_copied_restored_or_merged(run, laptops):
    own_hqa(run, NORTH, 10)
    assert hqa(run, NORTH) == (expected := (SHIPPED_HQA + 10, "hqa-1998.toml"))
    run("backup", "stick/north.db", "--db", NORTH)
    Path("copied").mkdir()
    shutil.copy("stick/north.db", "copied")
    run("restore", "stick/north.db", "--db", NEW)
    run("merge", "stick/north.db", "--db", SOUTH)
    assert [hqa(run, path) for path in ("stick/north.db", "copied/north.db", NEW, SOUTH)] == [expected] * 4
    assert Path("new/rules/hqa-1998.toml").read_text(encoding="utf-8").count("once = 15") == 1


@pytest.mark.parametrize("by_stick", [True, False])
def test_later_edits_and_the_removal_of_rules_follow_without_conflict(run, laptops, by_stick):
    def send(source, target):
        if by_stick:
            run("backup", stick := f"stick/{Path(source).parent}.db", "--db", source)
            source = stick
        assert run("merge", source, "--db", target, "--json").json["conflicts"] == {}
        return hqa(run, target)[0] - SHIPPED_HQA

    for bonus in (1, 2):
        own_hqa(run, NORTH, bonus)
        assert send(NORTH, SOUTH) == bonus
    own_hqa(run, SOUTH, 3)
    assert send(SOUTH, NORTH) == 3
    Path("north/rules/hqa-1998.toml").unlink()
    assert (send(NORTH, SOUTH), list(Path("south/rules").iterdir())) == (0, [])


def test_two_versions_are_a_conflict_that_withholds_the_score_until_one_is_chosen(run, laptops):
    own_hqa(run, NORTH, 1)
    own_hqa(run, SOUTH, 2)
    assert "In conflict: rules/hqa-1998" in run("merge", SOUTH, "--db", NORTH).out
    scores = run("score", "--db", NORTH, "--json").json[0]["scores"]
    assert [scores[name]["value"] for name in ("hqa-1998", "rhs-status", "hms-1998")] == [None, None, 0]
    assert "rules/hqa-1998" in run("doctor", "--db", NORTH, "--json").json["in_conflict"]
    [conflict] = run("conflicts", "--db", NORTH, "--json").json
    [theirs] = [n for n, words in enumerate(conflict["values"], 1) if "once = 7" in words]
    assert "in this folder: once = 6" in run("conflicts", "--db", NORTH).out
    assert "--use N" in run("resolve", "rules/hqa-1998", "--db", NORTH, status=2).err
    run("resolve", "rules\\hqa-1998.toml", "--use", theirs, "--db", NORTH)
    run("merge", NORTH, "--db", SOUTH)
    assert [hqa(run, path)[0] for path in (NORTH, SOUTH)] == [SHIPPED_HQA + 2] * 2


def test_the_same_rules_on_both_laptops_are_no_conflict_however_notepad_saved_them(run, laptops):
    for path in (NORTH, SOUTH):
        own_hqa(run, path, 1)
    file = Path("south/rules/hqa-1998.toml")
    file.write_text(file.read_text(encoding="utf-8"), encoding="utf-8-sig", newline="\r\n")
    run("backup", "stick/south.db", "--db", SOUTH)
    run("backup", "stick/north.db", "--db", NORTH)
    own_hqa(run, NORTH, 2)
    run("merge", "stick/south.db", "--db", NORTH)
    assert hqa(run, NORTH)[0] == SHIPPED_HQA + 2


def test_a_store_copied_into_the_projects_folder_brings_its_own_rules(run, laptops):
    own_hqa(run, NORTH, 1)
    own_hqa(run, SOUTH, 2)
    run("backup", "north/from-south.db", "--db", SOUTH)
    assert list(run("merge", "north/from-south.db", "--db", NORTH, "--json").json["conflicts"]) == ["rules/hqa-1998"]


def test_restoring_goes_back_to_the_rules_of_that_day_and_loses_todays_to_nobody(run, laptops):
    own_hqa(run, NORTH, 1)
    run("backup", "north/friday.db", "--db", NORTH)
    own_hqa(run, NORTH, 2)
    replaced = run("restore", "north/friday.db", "--db", NORTH, "--json").json["replaced"]
    assert hqa(run, NORTH)[0] == SHIPPED_HQA + 1
    run("merge", replaced, "--db", NORTH)
    assert hqa(run, NORTH)[0] == SHIPPED_HQA + 2


def test_a_preview_and_a_score_write_nothing(run, laptops):
    own_hqa(run, NORTH, 1)
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    assert run("merge", NORTH, "--db", SOUTH, "--dry-run", "--json").json["project"] == ["rules/hqa-1998"]
    hqa(run, NORTH)
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before


def words_in(path):
    with zipfile.ZipFile(path) as book:
        return b"".join(book.read(name) for name in book.namelist() if name.endswith(".xml")).decode()


def test_every_output_marks_own_rules_and_what_is_worked_out_from_them(run, laptops):
    own_hqa(run, NORTH, 10)
    run("import", "rhs", write_csv("in.csv", FULL_RHS[1] | {"spot.1.flow": ""}, FULL_RHS[2]), "--db", NORTH)
    for command in ("score", "score example-upland", "rules", "compare example-upland example-urban", "iac fill"):
        assert "own rules" in run(*command.split(), "--db", NORTH).out, command
    compared = run("compare", "example-upland", "example-urban", "--db", NORTH, "--json").json["scores"]
    assert {name for name in compared if compared[name]["own_rules"]} == {"hqa-1998", "hqa-ea", "rhs-status"}
    for command in ("report a.xlsx", "print a.xlsx", "export a.xlsx --layout rhs", "iac export a.xlsx"):
        run(*command.split(), "--db", NORTH)
        assert "own rules" in words_in("a.xlsx"), command
    run("export", "a.csv", "--layout", "rhs", "--db", NORTH)
    assert "own rules" in Path("a.csv").read_text(encoding="utf-8")
    run("export", "a.geojson", "--db", NORTH)
    point = json.loads(Path("a.geojson").read_text(encoding="utf-8"))["features"][0]["properties"]
    bases = [point[f"{name}.basis"] for name in ("hqa-1998", "rhs-status", "hms-1998")]
    assert bases == ["observed, own rules", "observed, own rules", "observed"]


def test_the_hsi_commands_mark_own_rules_too(run):
    run("import", "trout", write_csv("in.csv", COOL | {"position": "52 -3"}))
    run("rules", "--copy", "boets2018-approx")
    file = Path("rules/boets2018-approx.toml")
    file.write_text(file.read_text(encoding="utf-8").replace('title = "', 'title = "Our ', 1), encoding="utf-8")
    [scored] = run("hsi", "score", "--out", "a.csv", "--geojson", "a.geojson", "--json").json
    point = json.loads(Path("a.geojson").read_text(encoding="utf-8"))["features"][0]["properties"]
    assert [each["hsi_own_rules"] for each in (scored, point, read_csv("a.csv")[0])] == [file.name] * 3


def test_models_in_use_and_soundings_go_with_a_backup(run, demo):
    shutil.copytree(demo[0], "north")
    run("hsi", "use", "north/demo-trout.json", "--db", NORTH)
    run("backup", "stick/north.db", "--db", NORTH)
    run("backup", "small/north.db", "--no-soundings", "--db", NORTH)
    for folder in ("new", "south"):
        Path(folder).mkdir()
    run("restore", "stick/north.db", "--db", NEW)
    run("merge", "stick/north.db", "--db", SOUTH)
    asked = ["score", "example-cool", "example-creek", "--json", "--db"]
    original = run(*asked, NORTH).json
    assert [any(score["predicted"] for score in survey["scores"].values()) for survey in original] == [True, True]
    assert run(*asked, NEW).json == run(*asked, SOUTH).json == original

    assert run("doctor", "--db", NEW, "--json").json["missing_soundings"] == []
    assert run("doctor", "--db", "small/north.db", "--json", status=1).json["missing_soundings"] == ["demo-bay"]
    array = next(Path("new/fieldkit.db.soundings").glob("*/z.npy"))
    array.write_bytes(array.read_bytes()[:1000])
    assert "Missing or damaged soundings: demo-bay" in run("doctor", "--db", NEW, status=1).out

    run("elm", "use", "--off", "--db", SOUTH)
    run("merge", SOUTH, "--db", NEW)
    assert run("elm", "use", "--db", NEW, "--json").json == {"in_use": []}


def test_the_template_travels_with_its_logo_and_can_name_no_file_outside(run, laptops):
    for file in ("north/logo.png", "secret.png"):
        Image.new("RGB", (9, 9)).save(file)
    Path("north/report.toml").write_text('title = "Wye 2026"\nlogo = "logo.png"')
    run("backup", "stick/north.db", "--db", NORTH)
    run("merge", "stick/north.db", "--db", SOUTH)
    run("report", "a.xlsx", "--db", SOUTH)
    with zipfile.ZipFile("a.xlsx") as book:
        assert ("Wye 2026" in words_in("a.xlsx"), "xl/media/image1.png" in book.namelist()) == (True, True)
    Path("north/report.toml").write_text('logo = "../secret.png"')
    run("merge", NORTH, "--db", SOUTH)
    assert "in or under the project's folder" in run("report", "a.xlsx", "--db", SOUTH, status=1).err
    for folder in ("north", "south"):
        Path(folder, "report.toml").write_text(f'title = "{folder}"')
    run("merge", NORTH, "--db", SOUTH)
    assert "two versions of report.toml" in run("report", "a.xlsx", "--db", SOUTH, status=1).err


def test_settings_are_checked_merged_and_can_conflict(run, laptops):
    assert (run("settings", "--json").json["season"], Path("fieldkit.db").exists()) == (None, False)
    for wrong in ("colour=red", "season=soon", "time_zone=Mars", "day_first=3", "code_page=utf-16", "headline=hq"):
        refusal = run("settings", "season=2026", wrong, status=1).err
        assert any(f"'{word}'" in refusal for word in wrong.split("="))
    assert not Path("fieldkit.db").exists()
    run("settings", "season=2026", "time_zone=warsaw", "code_page=Windows-1250", "--db", NORTH)
    run("settings", "season=2025", "day_first=Y", "headline=HMS-2003, hqa-1998", "--db", SOUTH)
    assert run("merge", SOUTH, "--db", NORTH, "--json").json["conflicts"] == {"settings": ["season"]}
    assert sorted(run("conflicts", "--db", NORTH, "--json").json[0]["values"]) == ["2025", "2026"]
    assert run("settings", "season=2026", "--db", NORTH, "--json").json == {
        "headline": "hms-2003,hqa-1998",
        "season": "2026",
        "time_zone": "Europe/Warsaw",
        "day_first": "yes",
        "code_page": "cp1250",
        "juvenile_cm": None,
        "board_unit": None,
        "stop_at_optional": None,
        "conflicts": {},
    }


async def test_each_setting_has_its_effect(run, monkeypatch):
    Path("in.csv").write_bytes("site,date\nWisła,03/06/2025\n".encode("cp1250"))
    run("import", "trout", "in.csv", status=1)
    run("settings", "day_first=yes", "code_page=cp1250", "season=2026", "time_zone=Pacific/Kiritimati")
    run("import", "trout", "in.csv")
    assert (stored()[0].site, stored()[0].date) == ("Wisła", "2025-06-03")
    run("import", "trout", write_csv("in.csv", SLOW))
    assert [site["site"] for site in run("sites", "--json").json] == ["example-slow"]
    [first, *_] = run("history", "Wisła", "--json").json
    assert f" {(int(first['at'][11:13]) + 14) % 24:02}:{first['at'][14:16]}" in run("history", "Wisła").out
    run("import", "rhs", write_csv("in.csv", FULL_RHS[0]))
    run("settings", "headline=hms-2003")
    async with opened() as screen:
        assert "Scores    HMS-2003 (estimate)" in await screen.until("Scores    HMS")
        await screen.type("wis\r<ctrl+g>date\r4/6/26\r")
    assert stored()[0].date == "2026-06-04"


def test_a_typed_date_follows_the_laptop_until_the_project_says_but_a_file_never_does(run, monkeypatch):
    monkeypatch.setattr(settings, "laptop_day_first", lambda: False)
    run("import", "trout", write_csv("in.csv", {"site": "a", "date": "3/6/26"}), status=1)
    run("import", "trout", write_csv("in.csv", {"site": "a"}))
    run("set", "a", "date=3/6/26")
    assert stored()[0].date == "2026-03-06"

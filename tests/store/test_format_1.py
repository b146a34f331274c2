"""Projects that release 0.1.0 wrote. The archives in stores/ must never be made again."""

import json
import os
import shutil
import sqlite3
import zipfile
from pathlib import Path

import pytest

from fieldkit.store import open_store
from fieldkit.store.change import FORM, KIND, make_change
from tests.conftest import ROOT, read_csv, stored, write_csv
from tests.examples import COOL
from tests.store.test_identity import EEL, MINNOWS, NORTH, SOUTH, pictures_shown, rows
from tests.store.test_store import sql


def unpack(name, folder="."):
    with zipfile.ZipFile(ROOT / "tests" / "stores" / f"{name}-format-1.zip") as archive:
        archive.extractall(folder)


def scores_in(text):
    """The figures, to 12 places, since the last bit of a power differs between systems.

    The classes and wording of an HSI, a prediction, a catch and a score with inferred cells follow other rules now.
    """
    surveys = json.loads(text, parse_float=lambda figures: round(float(figures), 12))
    for survey in surveys:
        for name, score in survey["scores"].items():
            if score["predicted"]:
                del score["own_rules"]  # it used to name the file that switches the model on
                del score["notes"]
            if name == "hsi":
                survey["scores"][name] = (
                    [score["value"], score["sub_scores"]] if len(score["not_observed"]) < 3 else None
                )
            elif name == "elm-hbi":
                survey["scores"][name] = [score.get(key) for key in ("value", "low", "high", "gaps")]
            elif score["inferred"]:
                survey["scores"][name] = [score[key] for key in ("value", "inferred", "gaps")]
        if catch := survey.get("catch"):
            survey["catch"] = [catch[key] for key in ("trout", "juveniles", "adults", "unmeasured", "per_100m2")]
    return surveys


def temperatures(path):
    return {s.site: s.answers.get("temperature") for s in stored(path) if s.site in ("Alder", "Birch", "Cedar")}


def test_the_demo_project_opens_whole(run):
    unpack("demo")
    changes = sql("SELECT * FROM change ORDER BY id")
    assert scores_in(run("score", "--json").out) == scores_in(Path("scores.json").read_text(encoding="utf-8"))
    assert sql("SELECT * FROM change ORDER BY id") == changes
    for form in ("rhs", "qhei", "trout"):
        run("export", "new.csv", "--form", form)
        assert [row | {"export.version": ""} for row in read_csv("new.csv")] == [
            row | {"export.version": ""} for row in read_csv(f"{form}.csv")
        ]
    checkup = run("doctor", "--json").json
    assert (checkup["rebuilt"], checkup["missing_soundings"], len(run("sites", "--json").json)) == ([], [], 161)
    areas = run("mbes", "classify", "demo-bay", "--model", "demo-bay.json", "--extrapolate", "--json").json["areas"]
    assert [round(area["percent"]) for area in areas] == [34, 30, 36]


@pytest.mark.parametrize("into_the_old", [True, False])
def test_the_demo_project_merges_with_a_new_store(run, into_the_old):
    unpack("demo", "old")
    run("import", "trout", write_csv("in.csv", COOL | {"site": "new"}))
    target, source = ("old/fieldkit.db", "fieldkit.db") if into_the_old else ("fieldkit.db", "old/fieldkit.db")
    before = Path(source).read_bytes()
    run("merge", source, "--db", target)
    scored = [survey for survey in scores_in(run("score", "--db", target, "--json").out) if survey["site"] != "new"]
    assert scored == scores_in(Path("old/scores.json").read_text(encoding="utf-8"))
    assert (len(stored(target)), Path(source).read_bytes()) == (len(scored) + 1, before)


def test_its_exports_still_update_and_its_backups_leave_own_rules_alone(run):
    unpack("demo")
    Path("stick").mkdir()
    shutil.copy("fieldkit.db", "stick/old.db")
    run("set", "example-cool", "ph=7")
    old = [row | {"oxygen": "9"} if row["site"] == "example-cool" else row for row in read_csv("trout.csv")]
    run("import", "trout", write_csv("trout.csv", *old), "--update")
    answers = run("show", "example-cool", "--json").json["answers"]
    assert (answers["ph"], answers["oxygen"]) == ("7", "9")
    run("restore", "stick/old.db")
    assert run("elm", "use", "--json").json["in_use"] == ["elm-hbi", "elm-richness"]


def test_old_stores_that_took_their_ids_from_files_merge_without_fusing(run):
    unpack("laptops")
    assert run("show", "1", "--db", NORTH, "--json").json["site"] == "Alder"
    assert run("merge", SOUTH, "--db", NORTH, "--json").json["conflicts"] == {}
    run("set", "Cedar", "temperature=16", "--db", SOUTH)  # where it is still plain 1
    run("set", "Alder", "temperature=10", "--db", NORTH)
    run("merge", SOUTH, "--db", NORTH)
    run("merge", NORTH, "--db", SOUTH)
    for path in (NORTH, SOUTH):
        assert temperatures(path) == {"Alder": "10", "Birch": "12", "Cedar": "16"}
        assert (len(stored(path)), run("doctor", "--db", path, "--json").json["rebuilt"]) == (6, [])
        assert rows(next(survey for survey in stored(path) if survey.site == "Shared")) == [EEL, MINNOWS]
        assert pictures_shown(run, path) == {"Alder": "north", "Elm": "south"}
    assert "fits 2 surveys" in run("show", "1", "--db", NORTH, status=1).err
    run("export", "out.csv", "--form", "trout", "--db", NORTH)
    renamed = [row | {"site": "Cedar Beck"} if row["site"] == "Cedar" else row for row in read_csv("out.csv")]
    result = run("import", "trout", write_csv("out.csv", *renamed), "--update", "--db", NORTH, "--json").json
    assert (result["added"], len(result["updated"])) == ([], 1)


def test_a_new_file_numbered_from_one_does_not_touch_an_old_stores_surveys(run):
    unpack("laptops")
    again = {"id": "2", "site": "Birch", "date": "2025-06-02", "temperature": "13"}
    new = {"id": "1", "site": "Cedar", "date": "2026-07-01", "temperature": "15"}
    run("import", "trout", write_csv("in.csv", new, again), "--update", "--db", NORTH)
    assert temperatures(NORTH) == {"Alder": "11", "Birch": "13", "Cedar": "15"}


def test_what_an_old_merge_fused_comes_apart_unless_someone_has_worked_on_it_since(run):
    unpack("laptops")
    for folder, catch in (("fused", [EEL, MINNOWS]), ("settled", [EEL])):
        path = f"{folder}/fieldkit.db"
        assert temperatures(path) == {"Alder": "11", "Birch": "12", "Cedar": "15"}
        assert rows(next(survey for survey in stored(path) if survey.site == "Shared")) == catch
        assert pictures_shown(run, path) == {"Alder": "north", "Elm": "south"}


def test_a_picture_keyed_on_this_laptop_is_taken_in_but_one_from_another_is_not(run, monkeypatch):
    unpack("laptops")
    Path("card.jpg").write_text("from the card")
    [(form,)] = sql("SELECT hash FROM form", NORTH)
    for site, device in (("mine", "here"), ("theirs", "elsewhere")):
        values = {KIND: "survey", FORM: form, "site": site, "photo.1.file": str(Path("card.jpg").resolve())}
        change = make_change(site, [], values, author="a", device=device, at="2026-06-01", origin="keyed")
        with sqlite3.connect(NORTH) as db:
            db.execute("INSERT INTO change VALUES (?, ?, '[]', ?, ?, ?, ?, ?, ?)", [*change[:2], *change[3:]])
        db.close()
    monkeypatch.setattr("platform.node", lambda: "here")
    run("backup", "stick/north.db", "--db", NORTH)
    assert sorted(path.read_text() for path in Path("stick/photos").iterdir()) == ["from the card", "north"]
    links = {survey.site: survey.answers.get("photo.1.file") for survey in stored(NORTH)}
    assert (links["mine"].startswith("photos/card-"), Path(links["theirs"]).is_absolute()) == (True, True)


def test_a_damaged_answer_is_not_sealed_by_the_upgrade():
    unpack("laptops")
    sql("UPDATE survey SET answers_json = replace(answers_json, '\"12\"', '\"13\"')", NORTH)
    assert temperatures(NORTH)["Birch"] == "12"


def test_a_read_only_store_opens_and_is_left_as_it_is(monkeypatch):
    unpack("laptops")
    before, connect = Path(NORTH).read_bytes(), sqlite3.connect

    def read_only(file, **options):
        is_archive = os.fspath(file) != ":memory:"
        return connect(f"{Path(file).resolve().as_uri()}?mode=ro" if is_archive else file, uri=is_archive, **options)

    monkeypatch.setattr(sqlite3, "connect", read_only)
    with open_store(NORTH) as store:
        assert [survey.site for survey in store.surveys()] == ["Shared", "Alder", "Birch"]
    assert Path(NORTH).read_bytes() == before


def test_an_unedited_export_of_rows_that_were_fused_adds_no_row(run):
    unpack("laptops")
    before = stored("fused/fieldkit.db")
    shared, elm = (next(survey for survey in before if survey.site == site) for site in ("Shared", "Elm"))
    fused = {"conflict.catch.1.species": '["eel", "minnow"]', "catch.1.count": "30", "catch.1.length_cm": "45"}
    for survey, cells in ((shared, fused), (elm, {"photo.1.file": "photos/IMG_0007.JPG"})):
        row = {"id": survey.id, "form": "trout", "site": survey.site, "date": survey.date} | cells
        run("import", "trout", write_csv("old.csv", row), "--update", "--db", "fused/fieldkit.db")
    assert stored("fused/fieldkit.db") == before


def test_soundings_that_are_cut_short_never_replace_a_backups_and_a_restore_mends_them(run):
    unpack("demo")
    run("backup", "stick/a.db")
    array = next(Path("fieldkit.db.soundings").glob("*/z.npy"))
    whole = array.read_bytes()
    array.write_bytes(whole[:300])
    run("backup", "stick/a.db")
    assert "damaged, so not copied" in run("backup", "stick/b.db").err
    run("restore", "stick/a.db")
    assert array.read_bytes() == whole

"""Two surveys, two rows or two pictures never become one."""

import os
import shutil
from pathlib import Path

import pytest

from tests.conftest import read_csv, stored, write_csv
from tests.examples import COOL, SLOW
from tests.tui.test_screens import opened

LAST_YEAR = [{"ID": n, "site": site, "date": f"2025-06-0{n}", "ph": 6} for n, site in ((1, "Alder"), (2, "Birch"))]
THIS_YEAR = [{"ID": n, "site": site, "date": f"2026-07-0{n}", "ph": 7} for n, site in enumerate(("Alder", "Deal"), 1)]
EEL = {"species": "eel", "count": "1", "length_cm": "45"}
MINNOWS = {"species": "minnow", "count": "30"}
NORTH, SOUTH = "north/fieldkit.db", "south/fieldkit.db"


def visits(path="fieldkit.db"):
    return sorted((s.site, s.date, s.answers.get("ph"), len(s.conflicts)) for s in stored(path))


def rows(survey, section="catch"):
    found = {}
    for key, value in survey.answers.items():
        if key.startswith(f"{section}."):
            found.setdefault(int(key.split(".")[1]), {})[key.split(".")[2]] = value
    return [found[number] for number in sorted(found)]


def row(number, cells, section="catch"):
    return [f"{section}.{number}.{cell}={value}" for cell, value in cells.items()]


@pytest.fixture
def laptops(run):
    """Two folders whose stores have one visit in common."""
    for path in (NORTH, SOUTH):
        (Path(path).parent / "photos").mkdir(parents=True)
    run("import", "trout", write_csv("in.csv", {"site": "Wye", "date": "2026-05-04"}), "--db", NORTH)
    shutil.copy(NORTH, SOUTH)


def exchange(run):
    said = run("merge", SOUTH, "--db", NORTH).out
    run("merge", NORTH, "--db", SOUTH)
    assert sorted(stored(NORTH), key=lambda s: s.id) == sorted(stored(SOUTH), key=lambda s: s.id)
    return said


FOUR = [("Alder", "2025-06-01", "6", 0), ("Alder", "2026-07-01", "7", 0), ("Birch", "2025-06-02", "6", 0)]
FOUR += [("Deal", "2026-07-02", "7", 0)]


@pytest.mark.parametrize("second_name", ["2026.csv", "2025.csv"])
@pytest.mark.parametrize("options", [[], ["--update"]])
def test_two_files_numbered_from_one_are_different_surveys(run, second_name, options):
    run("import", "trout", write_csv("2025.csv", *LAST_YEAR))
    assert "taken as other surveys" in run("import", "trout", write_csv(second_name, *THIS_YEAR), *options).err
    assert visits() == FOUR
    assert run("import", "trout", write_csv("both.csv", *LAST_YEAR, *THIS_YEAR), "--json").json["unchanged"] == 4


def test_on_two_laptops_too_and_one_file_imported_on_both_merges_into_one(run):
    run("import", "trout", write_csv("in.csv", *LAST_YEAR))
    run("import", "trout", write_csv("in.csv", *THIS_YEAR, LAST_YEAR[1]), "--db", "other.db")
    run("import", "qhei", write_csv("in.csv", {"id": "1", "site": "Elm"}), "--db", "other.db")
    run("merge", "other.db")
    assert visits() == [*FOUR, ("Elm", None, None, 0)]


def test_files_with_ids_and_nothing_else_to_go_by_stay_apart(run):
    run("import", "trout", write_csv("a.csv", {"id": "1", "ph": "6"}))
    run("import", "trout", write_csv("b.csv", {"id": "1", "ph": "7"}), "--update")
    run("import", "trout", write_csv("b.csv", {"id": "1", "ph": "8"}), "--update")  # it may be another b.csv
    assert run("import", "trout", "b.csv", "--json").json["unchanged"] == 1
    for name, ph in (("c.csv", "4"), ("d.csv", "5")):
        run("import", "trout", write_csv(name, {"id": "S1", "ph": ph}), "--update")
    assert [survey.answers["ph"] for survey in stored()] == ["6", "7", "8", "4", "5"]


def test_a_reference_is_kept_and_names_its_survey_while_only_one_has_it(run):
    run("import", "trout", write_csv("2025.csv", *LAST_YEAR))
    assert run("show", "2", "--json").json["answers"]["original.id"] == "2"
    run("set", "2", "site=Birch Beck")
    assert run("import", "trout", "2025.csv", "--update", "--json").json["added"] == []
    run("import", "trout", write_csv("2026.csv", *THIS_YEAR))
    assert "fits 2 surveys" in run("show", "2", status=1).err


def test_results_can_be_added_by_a_name_but_not_by_a_bare_number(run):
    run("import", "trout", write_csv("in.csv", LAST_YEAR[0], LAST_YEAR[1] | {"ID": "WYE-25-b"}))
    run("import", "trout", write_csv("lab.csv", {"id": "WYE-25-b", "oxygen": "9"}), "--update")
    for known in ({}, {"site": "Alder"}):
        write_csv("lab.csv", {"id": "1", "oxygen": "3"} | known)
        assert stored()[0].id in run("import", "trout", "lab.csv", "--update", status=1).err
    assert [survey.answers.get("oxygen") for survey in stored()] == [None, "9"]


def test_two_lists_that_number_their_sites_differently_merge(run):
    run("sites", "import", write_csv("a.csv", {"id": 1, "name": "Wye"}, {"id": 2, "name": "Usk"}))
    run("sites", "import", write_csv("b.csv", {"id": 1, "name": "Usk"}, {"id": 2, "name": "Dee"}), "--db", "other.db")
    assert run("merge", "other.db", "--json").json["conflicts"] == {}
    assert [site["site"] for site in run("sites", "--json").json] == ["Wye", "Usk", "Dee"]


def test_fish_added_on_two_laptops_are_all_kept_and_each_can_still_be_corrected(run, laptops):
    run("set", "Wye", *row(1, EEL), "--db", NORTH)
    run("set", "Wye", *row(1, MINNOWS), "--db", SOUTH)
    run("backup", "stick/south.db", "--db", SOUTH)
    assert "Both sides added rows" in run("merge", "stick/south.db", "--db", NORTH).out
    assert rows(stored(NORTH)[0]) == [EEL, MINNOWS]
    run("set", "Wye", "catch.2.length_cm=5", "--db", NORTH)
    run("set", "Wye", "catch.1.count=31", "--db", SOUTH)  # where the minnows are still the first row
    exchange(run)
    assert rows(stored(NORTH)[0]) == [EEL, MINNOWS | {"count": "31", "length_cm": "5"}]
    events = run("history", "Wye", "catch.2.count", "--db", NORTH, "--json").json
    assert [event["new"] for event in events] == ["30", "31"]
    run("revert", "Wye", events[0]["change"], "catch.2.count", "--db", NORTH)
    assert rows(stored(NORTH)[0]) == [EEL, MINNOWS | {"length_cm": "5"}]


def test_two_like_fish_are_two_but_one_row_changed_on_both_sides_is_a_conflict(run, laptops):
    for path in (NORTH, SOUTH):
        run("set", "Wye", *row(1, EEL), "--db", path)
    exchange(run)
    assert rows(stored(NORTH)[0]) == [EEL, EEL]
    for path, length in ((NORTH, 44), (SOUTH, 46)):
        run("set", "Wye", f"catch.2.length_cm={length}", "--db", path)
    exchange(run)
    assert stored(NORTH)[0].conflicts == {"catch.2.length_cm": ["44", "46"]}


def test_a_row_that_was_keyed_and_cleared_is_free_for_both(run, laptops):
    run("set", "Wye", "catch.1.species=pike", "--db", NORTH)
    run("set", "Wye", "catch.1.species=", "--db", NORTH)
    exchange(run)
    run("set", "Wye", *row(1, EEL), "--db", NORTH)
    run("set", "Wye", *row(1, MINNOWS | {"species": "sea trout"}), "--db", SOUTH)
    exchange(run)
    [survey] = stored(NORTH)
    assert rows(survey) == [EEL, MINNOWS | {"species": "brown_trout"}]
    assert survey.answers["original.catch.2.species"] == "SEA TROUT"


def test_plants_too(run):
    run("import", "rhs", write_csv("in.csv", {"site": "Wye"}))
    shutil.copy("fieldkit.db", "other.db")
    run("set", "Wye", "macrophyte.1.species=Lemna")
    run("set", "Wye", "macrophyte.1.species=Elodea", "macrophyte.2.species=Typha", "--db", "other.db")
    run("merge", "other.db")
    assert sorted(plant["species"] for plant in rows(stored()[0], "macrophyte")) == ["Elodea", "Lemna", "Typha"]


def test_a_catch_that_went_by_export_and_comes_back_by_merge_is_not_doubled(run, laptops):
    run("set", "Wye", *row(1, EEL), "--db", NORTH)
    run("set", "Wye", *row(1, MINNOWS), "--db", SOUTH)
    exchange(run)
    run("export", "out.csv", "--db", NORTH)
    run("import", "trout", "out.csv")
    run("merge", NORTH)
    assert (rows(stored()[0]), stored()[0].conflicts) == ([EEL, MINNOWS], {})


async def test_a_row_being_keyed_goes_with_the_cursor_when_anothers_arrives(run):
    run("import", "trout", write_csv("in.csv", {"site": "Wye", "fished": "yes"}))
    async with opened(survey="Wye", at="catch.1.species") as screen:
        screen.app.top.tick = lambda: None  # so that it has not yet heard
        run("set", "Wye", *row(1, EEL))
        await screen.type("mix30\r")
    assert rows(stored()[0]) == [EEL, MINNOWS | {"pass": "1"}]


def link(run, path, site, picture, name="photos/IMG_0007.JPG"):
    (Path(path).parent / name).write_text(picture)
    run("import", "trout", write_csv("in.csv", COOL | {"site": site}), "--db", path)
    run("set", site, f"photo.1.file={name}", "--db", path)


def pictures_shown(run, path):
    """By site, what is in the file that an export names; and `show` must name the same."""
    run("export", "out.csv", "--form", "trout", "--db", path)
    named = {row["site"]: row["photo.1.file"] for row in read_csv("out.csv") if row["photo.1.file"]}
    for site, name in named.items():
        assert run("show", site, "--db", path, "--json").json["answers"]["photo.1.file"] == name
    files = {site: Path(path).parent / name for site, name in named.items()}
    return {site: file.read_text() if file.exists() else None for site, file in files.items()}


def test_after_a_merge_each_survey_names_its_own_picture_and_stays_approved(run, laptops):
    link(run, NORTH, "Alder", "north")
    link(run, SOUTH, "Birch", "south")
    run("approve", "Birch", "--db", SOUTH)
    exchange(run)
    assert pictures_shown(run, NORTH) == pictures_shown(run, SOUTH) == {"Alder": "north", "Birch": "south"}
    assert run("show", "Birch", "--db", NORTH, "--json").json["status"] == "approved"
    assert Path("north/photos/IMG_0007.JPG").read_text() == "north"


def test_a_picture_that_did_not_come_is_missing_and_not_anothers_until_it_does(run, laptops):
    link(run, NORTH, "Alder", "north")
    link(run, SOUTH, "Birch", "south")
    run("backup", "stick/south.db", "--no-photos", "--db", SOUTH)
    run("merge", "stick/south.db", "--db", NORTH)
    assert pictures_shown(run, NORTH) == {"Alder": "north", "Birch": None}
    run("merge", SOUTH, "--db", NORTH)
    assert pictures_shown(run, NORTH) == {"Alder": "north", "Birch": "south"}


def test_two_laptops_can_back_up_to_one_folder_again_and_again(run, laptops):
    link(run, NORTH, "Alder", "north")
    link(run, SOUTH, "Birch", "south")
    for name in ("north", "south", "north", "south"):
        run("backup", f"stick/{name}.db", "--db", f"{name}/fieldkit.db")
    run("merge", "stick/*.db")
    assert pictures_shown(run, "fieldkit.db") == {"Alder": "north", "Birch": "south"}
    assert len(list(Path("stick/photos").iterdir())) == 2


async def test_a_picture_is_copied_into_the_project_when_it_is_linked(run, tmp_path_factory):
    card = tmp_path_factory.mktemp("card") / "IMG_0007.JPG"
    run("import", "trout", write_csv("in.csv", COOL, SLOW))
    card.write_text("first")
    run("set", "example-cool", f"photo.1.file={card}")
    card.write_text("second")
    async with opened(survey="example-slow") as screen:
        await screen.type(f"<ctrl+p>{card}\r")
    card.unlink()
    assert pictures_shown(run, "fieldkit.db") == {"example-cool": "first", "example-slow": "second"}


@pytest.mark.parametrize("how", ["merge", "import"])
@pytest.mark.parametrize("path", ["../other/diary.txt", "..\\other\\diary.jpg", "{}/diary.jpg", "away/diary.jpg"])
def test_a_link_from_outside_is_never_followed_out_of_the_project(run, laptops, how, path):
    Path("other").mkdir()
    for name in ("diary.txt", "diary.jpg"):
        Path("other", name).write_text("secret")
    if path.startswith("away"):
        if os.name == "nt":
            pytest.skip("making a symbolic link needs rights that Windows users lack")
        Path("north/away").symlink_to("../other")
    write_csv("in.csv", {"site": "Usk", "photo.1.file": path.format(Path("other").resolve())})
    run("import", "trout", "in.csv", "--db", SOUTH if how == "merge" else NORTH)
    run("merge", SOUTH, "--db", NORTH)
    assert "not copied: 1 photo" in run("backup", "stick/deep/north.db", "--db", NORTH).err
    assert not any(b"secret" in file.read_bytes() for file in Path("stick").rglob("*") if file.is_file())


def test_a_merged_link_can_neither_fetch_nor_plant_another_kind_of_file(run, laptops):
    Path("north/diary.txt").write_text("secret")
    Path("south/notes.toml").write_text("planted")
    photos = {"photo.1.file": "diary.txt", "photo.2.file": "notes.toml"}
    run("import", "trout", write_csv("in.csv", {"site": "Usk"} | photos), "--db", SOUTH)
    run("merge", SOUTH, "--db", NORTH)
    run("backup", "stick/north.db", "--db", NORTH)
    run("backup", "stick/south.db", "--db", SOUTH)
    assert list(Path("stick").rglob("*.t*")) == []
    assert not Path("north/notes.toml").exists()


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"id": 1, "date": "2026-06-01", "river": "Wye"}, {"id": 1, "date": "2026-06-01", "river": "Usk"}),
        ({"id": 1}, {"id": 1}),
        ({"id": 1, "date": "2026-06-01"}, {"id": 2, "date": "2026-06-01"}),
    ],
)
def test_one_site_name_in_two_numbered_files_is_not_enough_to_fuse_them(run, first, second):
    run("import", "trout", write_csv("a.csv", first | {"site": "S1", "ph": "6"}))
    run("import", "trout", write_csv("b.csv", second | {"site": "S1", "ph": "7"}), "--db", "other.db")
    shutil.copy("fieldkit.db", "copy.db")
    run("import", "trout", "b.csv", "--update")
    run("merge", "other.db", "--db", "copy.db")
    assert [[s.answers["ph"] for s in stored(path)] for path in ("fieldkit.db", "copy.db")] == [["6", "7"]] * 2


@pytest.mark.parametrize(("here", "shown"), [("north", None), ("south", "south")])
def test_a_link_without_its_file_takes_an_unlinked_picture_only_if_that_is_the_one(run, laptops, here, shown):
    link(run, SOUTH, "Birch", "south")
    run("backup", "stick/south.db", "--no-photos", "--db", SOUTH)
    Path("north/photos/IMG_0007.JPG").write_text(here)
    run("merge", "stick/south.db", "--db", NORTH)
    assert pictures_shown(run, NORTH) == {"Birch": shown}


def test_a_picture_that_was_written_over_is_pointed_out_and_can_be_restored(run, laptops):
    link(run, NORTH, "Alder", "good")
    for name in ("friday", "again"):
        run("backup", f"stick/{name}.db", "--db", NORTH)
    Path("north/photos/IMG_0007.JPG").write_text("next week's")
    assert "Not the same picture" in run("backup", "stick/again.db", "--db", NORTH).err
    run("restore", "stick/friday.db", "--db", NORTH)
    assert pictures_shown(run, NORTH) == {"Alder": "good"}
    assert Path("north/photos/IMG_0007.JPG").read_text() == "next week's"

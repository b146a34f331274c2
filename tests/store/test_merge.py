import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from fieldkit.store import open_store
from fieldkit.store.photos import links
from fieldkit.store.soundness import check_log
from tests.conftest import stored, write_csv
from tests.examples import COOL, FULL_RHS, SLOW
from tests.store.test_store import sql
from tests.survey.test_forms import POND
from tests.tui.test_screens import opened


def state(path):
    with open_store(path) as store:
        surveys = store.surveys(entry.id for entry in store.entries(deleted=True))
        return store.change_ids(), {s.id: (s.form.hash, s.answers, s.conflicts, s.deleted, s.status) for s in surveys}


@pytest.fixture
def diverged(run, monkeypatch):
    """This store and other/fieldkit.db began as one, and then Ann and Bo each changed the temperature."""
    run("import", "trout", write_csv("in.csv", COOL, SLOW))
    Path("other").mkdir()
    run("backup", "other/fieldkit.db")
    for author, db, degrees in (("Ann", "fieldkit.db", 10), ("Bo", "other/fieldkit.db", 11)):
        monkeypatch.setenv("FIELDKIT_AUTHOR", author)
        run("set", "example-cool", f"temperature={degrees}", "--db", db)


def test_a_preview_changes_nothing_and_a_merge_backs_up_first_and_only_reads_the_source(run, diverged):
    before = {name: Path(name).read_bytes() for name in ("fieldkit.db", "other/fieldkit.db")}
    earlier = state("fieldkit.db")
    assert "In conflict: example-cool" in run("merge", "other/fieldkit.db", "--dry-run").out
    assert {name: Path(name).read_bytes() for name in before} == before
    result = run("merge", "other/fieldkit.db", "--json").json
    assert (result["changes"], state(result["backup"])) == (1, earlier)
    assert [(path.name, path.read_bytes()) for path in Path("other").iterdir()] == [
        ("fieldkit.db", before["other/fieldkit.db"])
    ]
    assert "Nothing new" in run("merge", "other/fieldkit.db", "fieldkit.db").out


def test_conflicts_are_listed_and_resolved_in_the_shell(run, diverged):
    run("merge", "other/fieldkit.db")
    [conflict] = run("conflicts", "--json").json
    assert [(side["author"], side["new"]) for side in conflict["sides"]] == [("Ann", "10"), ("Bo", "11")]
    assert run("score", "example-cool", "--json").json[0]["scores"]["hsi"]["value"] is None
    assert "no conflict over 'ph'" in run("resolve", "example-cool", "ph=7", status=1).err
    run("resolve", "example-cool", "temperature=11")
    run("merge", "fieldkit.db", "--db", "other/fieldkit.db")
    assert (stored("other/fieldkit.db")[0].answers["temperature"], run("conflicts", "--json").json) == ("11", [])


@pytest.mark.parametrize(("choice", "left"), [("--keep", 2), ("--delete", 1)])
def test_a_deletion_that_meets_an_edit_is_settled_either_way(run, diverged, choice, left):
    run("delete", "example-slow")
    run("set", "example-slow", "ph=7", "--db", "other/fieldkit.db")
    run("merge", "other/fieldkit.db")
    assert "kept and edited  (Bo" in run("conflicts", "example-slow").out
    run("resolve", "example-slow", choice)
    assert (len(stored()), len(run("conflicts", "--json").json)) == (left, 1)


async def test_conflicts_are_resolved_side_by_side(run, diverged):
    run("delete", "example-cool")
    run("merge", "other/fieldkit.db")
    async with opened(survey="example-cool", task="resolve") as screen:
        assert any("Ann" in line and "Bo" in line for line in screen.text.splitlines())
        assert "kept and edited" in await screen.type("2")
        assert "Nothing is left" in await screen.type("2")
    assert (stored()[0].answers["temperature"], stored()[0].conflicts) == ("11", {})


def test_one_sheet_keyed_on_two_laptops_is_flagged(run):
    run("import", "trout", write_csv("in.csv", COOL))
    run("import", "trout", write_csv("in.csv", COOL | {"site": "Example Cool"}, SLOW), "--db", "other.db")
    assert run("merge", "other.db", "--json").json["twins"] == [[survey.id for survey in stored()[:2]]]


def test_forms_and_photos_travel_and_no_photo_replaces_another(run):
    for folder, site in ((Path(), "here"), (Path("other"), "there")):
        (folder / "photos").mkdir(parents=True)
        for name in ("IMG_1.jpg", f"{site}.jpg"):
            (folder / "photos" / name).write_text(site)
        photos = {
            "photo.1.file": "photos/IMG_1.jpg",
            "photo.2.file": f"photos\\{site}.jpg",
            "photo.3.file": "../in.csv",
        }
        run("import", "trout", write_csv("in.csv", {"site": site} | photos), "--db", folder / "fieldkit.db")
    Path("pond.toml").write_text(POND)
    run("forms", "add", "pond.toml", "--db", "other/fieldkit.db")
    result = run("merge", "other/fieldkit.db", "--json").json
    assert (result["forms"], result["photos"], result["missing_photos"]) == (["pond version 1"], 2, ["../in.csv"])
    with open_store("fieldkit.db") as store:
        for survey in store.surveys():
            paths = [Path(survey.answers[f"photo.{n}.file"].replace("\\", "/")) for n in (1, 2)]
            assert [path.read_text() for path in paths] == [survey.site] * 2
    assert run("merge", "other/fieldkit.db", "--json").json["photos"] == 0


def spoil(path, how):
    data = Path(path).read_bytes()
    if how == "newer":
        sql("PRAGMA user_version = 99", path)
    elif how in ("altered", "incomplete"):
        with closing(sqlite3.connect(path)) as db:
            harm = "UPDATE change SET author = 'x'" if how == "altered" else "DELETE FROM change WHERE parents = '[]'"
            db.executescript(f"DROP TRIGGER change_no_update; DROP TRIGGER change_no_delete; {harm}")
    else:
        Path(path).write_bytes({"cut short": data[: len(data) // 2], "empty": b"", "text": b"site,date\n" * 99}[how])


@pytest.mark.parametrize("command", ["merge", "restore"])
@pytest.mark.parametrize(
    ("how", "cause"),
    [
        ("newer", "newer fieldkit"),
        ("altered", "has been altered"),
        ("incomplete", "are missing"),
        ("cut short", "is damaged"),
        ("empty", "is empty"),
        ("text", "not a fieldkit store"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_and_changes_nothing(run, diverged, command, how, cause):
    spoil("other/fieldkit.db", how)
    before = {path: path.read_bytes() for path in Path().rglob("*.db")}
    message = run(command, "other/fieldkit.db", status=1).err
    assert (cause in message, str(Path("other/fieldkit.db")) in message) == (True, True)
    assert {path: path.read_bytes() for path in Path().rglob("*.db")} == before


WORK = """
import sys
from pathlib import Path
sys.modules["pandas"] = None  # only to start sooner
from fieldkit.importers import import_file
from fieldkit.store import connection, open_store, schema
from fieldkit.store.merge import merge_into

def m998_rewrite(db):
    for _ in range(40):
        db.execute("UPDATE survey SET percent = percent + 1")
    db.execute("PRAGMA user_version = 3")

print("ready", flush=True)
if sys.argv[1] == "migration":
    schema.migrations()(m998_rewrite)
    connection.FORMAT_VERSION = 3
    open_store("victim.db")
elif sys.argv[1] == "merge":
    merge_into(Path("victim.db"), [Path("other.db")])
else:
    import_file(Path("victim.db"), "rhs", Path("more.csv"))
"""


@pytest.mark.parametrize("work", ["merge", "import", "migration"])
def test_killing_the_work_leaves_the_state_before_or_the_state_after(run, work):
    run("import", "rhs", write_csv("in.csv", *(FULL_RHS[0] | {"site": f"a{n}"} for n in range(120))))
    run(
        "import",
        "rhs",
        write_csv("more.csv", *(FULL_RHS[1] | {"site": f"b{n}"} for n in range(120))),
        "--db",
        "other.db",
    )

    def outcome(kill_after):
        shutil.copy("fieldkit.db", "victim.db")
        Path("victim.db-journal").unlink(missing_ok=True)
        with subprocess.Popen([sys.executable, "-c", WORK, work], stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            if kill_after is not None:
                # Timed from the first write, so that the kills land inside the transaction on any machine.
                while process.poll() is None and not Path("victim.db-journal").exists():
                    time.sleep(0.001)
                time.sleep(kill_after)
                process.kill()
        others = "(SELECT count(*) FROM change), (SELECT count(*) FROM _sqlite_migrations)"
        counts = f"SELECT count(*), sum(percent), {others} FROM survey"
        assert sql("PRAGMA integrity_check", "victim.db") == [("ok",)]
        return (*sql(counts, "victim.db")[0], *sql("PRAGMA user_version", "victim.db")[0])

    before, after, random_state = (120, 12000, 120, 2, 2), outcome(None), random.Random(work)
    outcomes = [outcome(delay) for delay in (0, *(random_state.uniform(0, 0.25) for _ in range(4)))]
    assert after != before
    assert before in outcomes
    assert set(outcomes) <= {before, after}


def test_a_merge_into_nothing_makes_a_store_only_if_it_succeeds(run, diverged):
    run("merge", "fieldkit.db", "nowhere.db", "--db", "new.db", status=1)
    run("merge", "fieldkit.db", "--db", "new.db", "--dry-run")
    assert not Path("new.db").exists()
    run("merge", "fieldkit.db", "--db", "new.db")
    with open_store("new.db") as store:
        assert (check_log(store), state("new.db")) == (3, state("fieldkit.db"))


def pictures(path):
    with open_store(path) as store:
        return [(store.folder / link.path).read_text() for link in links(store, deleted=True)]


def test_two_pictures_of_one_name_in_one_survey_both_survive_a_merge_and_a_backup(run, diverged):
    for number, folder in enumerate((Path(), Path("other")), 1):
        (folder / "IMG_1.jpg").write_text(f"picture {number}")
        run("set", "example-slow", f"photo.{number}.file=IMG_1.jpg", "--db", folder / "fieldkit.db")
    assert run("merge", "other/fieldkit.db", "--dry-run", "--json").json["photos"] == 1
    run("merge", "other/fieldkit.db")
    run("backup", "stick/north/fieldkit.db")
    assert pictures("fieldkit.db") == pictures("stick/north/fieldkit.db") == ["picture 1", "picture 2"]


def test_a_backup_holds_the_latest_of_every_photo_and_a_restore_brings_them_back(run, diverged):
    camera = Path("camera.jpg").resolve()
    camera.write_text("0")
    run("set", "example-slow", f"photo.1.file={camera}", "photo.2.file=a.jpg", "--db", "other/fieldkit.db")
    camera.unlink()
    run("delete", "example-slow", "--db", "other/fieldkit.db")
    for version in "123":
        Path("other/a.jpg").write_text(version)
        run("backup", "stick/s.db", "--db", "other/fieldkit.db")
    Path("new").mkdir()
    run("restore", "stick/s.db", "--db", "new/fieldkit.db")
    assert pictures("new/fieldkit.db") == ["0", "3"]


@pytest.mark.parametrize("harm", ["text", "header"])
def test_any_damaged_store_can_be_restored_over(run, diverged, harm):
    data = Path("fieldkit.db").read_bytes()
    data = data.replace(b"stickleback", b"stickle\xffack") if harm == "text" else data[:60] + bytes(20) + data[80:]
    Path("fieldkit.db").write_bytes(data)
    run("restore", "other/fieldkit.db")
    assert state("fieldkit.db") == state("other/fieldkit.db")
    assert [path.read_bytes() for path in Path("fieldkit-backups").iterdir()] == [data]


def test_a_merge_warns_when_each_laptop_deleted_a_different_twin(run):
    for db in ("fieldkit.db", "other.db"):
        run("import", "trout", write_csv("in.csv", COOL), "--db", db)
    run("merge", "other.db")
    run("merge", "fieldkit.db", "--db", "other.db")
    for db, survey in zip(("fieldkit.db", "other.db"), stored(), strict=True):
        run("delete", survey.id, "--db", db)
    assert "Every copy of a sheet keyed twice is now deleted" in run("merge", "other.db").out


def test_rival_definitions_are_flagged_and_each_survey_is_read_back_with_its_own(run):
    theirs = POND.replace('["O", "open"]', '["H", "half"]').replace('"depth_m', '"deep_m')
    for db, text, row in (
        ("fieldkit.db", POND, {"shade": "O", "depth_m": 1}),
        ("other.db", theirs, {"shade": "H", "deep_m": 2}),
    ):
        Path("pond.toml").write_text(text)
        run("import", "pond.toml", write_csv("in.csv", {"site": db} | row), "--db", db)
    assert "two definitions of pond version 1" in run("merge", "other.db").out
    run("export", "out.csv")
    assert run("import", "pond", "out.csv", "--json").json["unchanged"] == 2
    run("import", "pond", write_csv("in.csv", {"site": "new", "shade": "O"}))  # still this laptop's own


def test_a_site_whose_name_is_in_conflict_stays_on_the_list(run):
    for db, name in (("fieldkit.db", "Wye-2"), ("other.db", "WYE-2")):
        run("sites", "import", write_csv("in.csv", {"name": name, "river": "Wye"}), "--db", db)
    run("merge", "other.db")
    assert "In conflict" in run("sites").out
    run("resolve", "Wye-2", "site=Wye-2")
    assert [(row["site"], row["flags"]) for row in run("sites", "--json").json] == [("Wye-2", [])]


async def test_choosing_the_deletion_closes_the_form(run, diverged):
    run("delete", "example-slow")
    run("set", "example-slow", "ph=7", "--db", "other/fieldkit.db")
    run("merge", "other/fieldkit.db")
    async with opened() as screen:
        assert "1 survey" in await screen.type("slow\r<f7>1<escape>")
    assert [survey.site for survey in stored()] == ["example-cool"]

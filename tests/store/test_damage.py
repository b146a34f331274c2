"""A damaged store gives the right answers or a refusal, and backups never lose the last copy of anything."""

import random
import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest

from fieldkit.errors import FieldkitError
from fieldkit.notices import listening
from fieldkit.scoring.own_rules import OwnRules
from fieldkit.store import connection, copies, open_store
from fieldkit.store.backup import backup, backup_before
from fieldkit.store.history import history
from fieldkit.store.settings import read_settings
from tests.conftest import stored, write_csv
from tests.examples import COOL, FULL_RHS, SLOW
from tests.store.test_store import sql
from tests.tui.test_screens import opened

READINGS = {
    "list": lambda store: store.entries(),
    "answers": lambda store: [(s.id, s.form.hash, s.answers, s.conflicts, s.status) for s in store.surveys()],
    "by site": lambda store: store.survey("example-cool").answers,
    "history": lambda store: [history(store, survey) for survey in store.surveys()],
    "conflicts": lambda store: store.in_conflict(),
    "settings": lambda store: read_settings(store),
    "rules": lambda store: OwnRules.of_project(Path(), store).files,
}


def readings(path):
    """Each reading, or None where it is refused."""
    found = dict.fromkeys(READINGS)
    try:
        store = open_store(path)
    except FieldkitError:
        return found
    with store:
        for name, read in READINGS.items():
            try:
                found[name] = read(store)
            except FieldkitError:
                continue
    return found


def test_flipped_bits_give_the_right_answers_or_a_refusal(run):
    """Half of the flips fall anywhere, and half outside the long definitions and the unused space."""
    run(
        "import",
        "trout",
        write_csv("in.csv", *(each | {"date": f"2026-05-0{n}"} for n in (1, 2) for each in [SLOW]), COOL),
    )
    run("set", "example-cool", "ph=7")
    run("settings", "season=2026")
    run("rules", "--copy", "rhs-status")
    shutil.rmtree("rules")
    Path(".fieldkit-files.json").unlink()
    right, data = readings("fieldkit.db"), Path("fieldkit.db").read_bytes()
    assert None not in right.values()
    definition = stored()[0].form.definition.encode()
    in_use = [n for n in range(len(data)) if any(data[n : n + 4]) and data[n : n + 12] not in definition]
    chance, refusals, verified = random.Random(12), 0, 0
    for number in range(500):
        flipped = bytearray(data)
        place = chance.choice(in_use) if number % 2 else chance.randrange(len(data))
        flipped[place] ^= 1 << chance.randrange(8)
        Path("flipped.db").write_bytes(flipped)
        found = readings("flipped.db")
        assert [name for name in found if found[name] not in (None, right[name])] == [], place
        refusals += None in found.values()
        Path("copy.db").unlink(missing_ok=True)
        try:
            with open_store("flipped.db") as store, listening(lambda notice: None):
                backup(store, Path("copy.db"))
        except FieldkitError:
            continue
        finally:
            shutil.rmtree("rules", ignore_errors=True)
            Path(".fieldkit-files.json").unlink(missing_ok=True)
        copied = readings("copy.db")
        assert [name for name in copied if copied[name] != right[name] and name != "list"] == [], place
        verified += 1
    assert refusals > 100 and verified > 100


@pytest.mark.parametrize("harm", ["answers_json = replace(answers_json, '12.5', '13.5')", "deleted = 1", "site = 'x'"])
def test_a_damaged_answer_is_not_shown_exported_or_backed_up_and_doctor_mends_it(run, harm):
    run("import", "trout", write_csv("in.csv", COOL))
    sql(f"UPDATE survey SET {harm}")
    for command in ("show example-cool", "score", "export out.csv", "report out.xlsx"):
        assert "fieldkit doctor" in run(*command.split(), status=1).err
    assert "not in its backup" in run("backup", "copy.db").err
    run("merge", "fieldkit.db", "--db", "merged.db")
    assert len(run("doctor", "--json").json["rebuilt"]) == 1
    assert [stored(path)[0].answers for path in ("fieldkit.db", "copy.db", "merged.db")] == [COOL] * 3


def test_rotation_keeps_the_last_copy_of_a_lost_store(run):
    def back_up(times):
        with open_store("fieldkit.db") as store:
            for _ in range(times):
                backup_before(store, "auto")

    run("import", "trout", write_csv("in.csv", COOL))
    back_up(3)
    Path("fieldkit.db").unlink()
    run("import", "trout", write_csv("in.csv", SLOW))
    back_up(14)
    sites = [survey.site for path in sorted(Path("fieldkit-backups").iterdir()) for survey in stored(path)]
    assert sites == ["example-slow"] * 10 + ["example-cool"]


def test_a_full_stick_is_named_as_the_stick_and_keeps_its_earlier_backup(run, monkeypatch):
    run("import", "trout", write_csv("in.csv", COOL))
    run("backup", "stick/friday.db")
    before = Path("stick/friday.db").read_bytes()
    run("import", "rhs", write_csv("in.csv", *FULL_RHS))
    connect = connection.connect

    def onto_a_small_stick(file, name, **options):
        db = connect(file, name, **options)
        if "stick" in file.parts:
            db.execute("PRAGMA max_page_count = 25")
        return db

    monkeypatch.setattr(connection, "connect", onto_a_small_stick)
    refusal = run("backup", "stick/friday.db", status=1).err
    assert (f"The disk that holds {Path('stick/friday.db')} is full" in refusal, "fieldkit.db" in refusal) == (
        True,
        False,
    )
    assert [path.read_bytes() for path in Path("stick").iterdir()] == [before]


def test_a_backup_made_while_cells_are_keyed_holds_no_lock_and_is_whole(run, monkeypatch):
    run("import", "trout", write_csv("in.csv", COOL, SLOW))
    with open_store("fieldkit.db") as store, open_store("fieldkit.db", wait_s=0) as window:
        rows, keyed = store.rows, iter(range(1, 1000))

        def key_a_cell_between_reads(*query):
            window.edit(window.survey("example-cool"), {"notes": str(next(keyed))}, origin="keyed")
            return rows(*query)

        monkeypatch.setattr(store, "rows", key_a_cell_between_reads)
        made = backup_before(store, "auto")
    assert run("doctor", "--db", made, "--json").json["rebuilt"] == []
    assert int(stored(made)[0].answers["notes"]) > 1


async def test_the_automatic_backup_is_not_made_in_the_screens_own_process(monkeypatch):
    monkeypatch.setattr(copies, "check_log", lambda store: threading.Event().wait())
    async with opened() as screen:
        assert "1 survey" in await screen.type("<ctrl+n>t\rWye\r<escape>")
    [made] = Path("fieldkit-backups").iterdir()
    assert (stored(made)[0].site, stored(made)[0].form.name) == ("Wye", "trout")


async def test_a_failed_automatic_backup_is_reported():
    Path("fieldkit-backups").write_text("in the way")
    async with opened() as screen:
        await screen.type("<ctrl+n>t\rWye\r<escape>")
        assert "automatic backup failed. Cannot write" in screen.app.backups.news(60)


def test_a_commit_is_a_flushed_write_and_leaves_no_journal_behind(run):
    with open_store("fieldkit.db", create=True) as store:
        assert [store.rows(f"PRAGMA {name}") for name in ("journal_mode", "synchronous")] == [[("truncate",)], [(2,)]]
    assert [path.name for path in Path().iterdir()] == ["fieldkit.db"]


def test_closing_one_window_leaves_anothers_journal_alone():
    open_store("fieldkit.db", create=True).close()
    with closing(sqlite3.connect("fieldkit.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        Path("fieldkit.db-journal").touch()
        open_store("fieldkit.db").close()
        assert Path("fieldkit.db-journal").exists()


@pytest.mark.parametrize("folder", ["OneDrive - Wye Trust", "Dropbox", "Documents"])
def test_a_store_in_a_synced_folder_is_pointed_out_once(run, folder):
    Path(folder).mkdir()
    said = run("import", "trout", write_csv("in.csv", COOL), "--db", f"{folder}/a.db").err
    said += run("list", "--db", f"{folder}/a.db").err
    assert said.count("in a synced folder") == (folder != "Documents")

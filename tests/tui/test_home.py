"""The home screen's views, and the actions of its menu."""

import re
import shutil
import threading
import time
from pathlib import Path

import pytest

from fieldkit.errors import StoreError
from fieldkit.store import open_store
from fieldkit.store.forms import find_form
from fieldkit.tui.jobs import Job, run_job
from fieldkit.tui.season import loading, menu, writing
from fieldkit.tui.wording import IN_THE_MENU, for_screen, sentence, with_labels, with_titles
from tests.conftest import ROOT, read_csv, stored, write_csv
from tests.examples import COOL, FULL_RHS, QHEI_C
from tests.tui.test_screens import opened


def visits(run, *rows):
    """Trout visits, each given as its site, date, river and surveyor."""
    keys = ("site", "date", "river", "surveyor")
    run("import", "trout", write_csv("in.csv", *(COOL | dict(zip(keys, row, strict=True)) for row in rows)))


def sites_listed(text):
    return re.findall(r"^[> ] (\w+-\d+)", text, re.MULTILINE)


def test_messages_name_the_menu_and_no_id_command_or_option():
    said = "Wye [b] 2026-06-15 [zxm44kmsh6] is still a draft. 'fieldkit check zxm44kmsh6' says why."
    assert for_screen(said) == "Wye [b] 2026-06-15 is still a draft. 'Check the surveys' in the menu says why."
    assert for_screen("It has two sheets. Choose one with --sheet.") == "It has two sheets."
    assert for_screen("[left bank] is steep -- very") == "[left bank] is steep -- very"
    assert for_screen("'a --bc' is no number. Give one.") == "'a --bc' is no number. Give one."
    twins = "One sheet keyed twice? Same form, site and date: fieldkit compare zxm44kmsh6 bcd44kmsh6"
    assert with_titles(twins, {"zxm44kmsh6": "Wye 2026-06-15"}).endswith("visit' in the menu, on Wye 2026-06-15")
    assert set(IN_THE_MENU.values()) <= {action.title for group in menu.ACTIONS.values() for action in group}


@pytest.mark.parametrize(
    ("error", "shown"),
    [
        ("nothing is ticked", "Nothing is ticked."),
        ("fieldkit.db is locked.", "fieldkit.db is locked."),
        ("burn 2026-06-15 has no second entry", "burn 2026-06-15 has no second entry."),
        ("is 112 in mm or cm?", "Is 112 in mm or cm?"),
        ("It is damaged: 'fieldkit restore' a backup.", "It is damaged: restore a backup."),
    ],
)
def test_an_error_is_a_sentence_that_leaves_names_as_they_are_spelt(error, shown):
    assert sentence(for_screen(error)) == shown


def test_a_long_list_of_keys_becomes_a_few_labels():
    rhs, gaps = find_form("rhs", None), ", ".join(f"spot.{number}.flow" for number in range(1, 11))
    said = with_labels(f"10 gaps: {gaps}.", rhs)
    assert said.startswith("10 gaps: Flow type, spot-check 1; Flow type, spot-check 2; ")
    assert said.endswith("spot-check 6 and 4 more.")
    assert with_labels("Wye, Usk: see fieldkit.db", rhs) == "Wye, Usk: see fieldkit.db"


def test_every_key_of_the_home_screen_is_documented():
    page = (ROOT / "docs/home.md").read_text(encoding="utf-8").replace("`", "")
    assert [key for key, does in menu.KEYS if f"| {key} | {does} |" not in page] == []
    listed = {key for keys, _ in menu.KEYS for key in keys.split(" or ")}
    assert {action.key for group in menu.ACTIONS.values() for action in group} - {""} <= listed


async def test_views_sort_and_filter_and_last_years_visit_does_not_count(run):
    Path("sites.csv").write_text("name,river\nWye-2,Wye\nWye-10,Wye\nUsk-1,Usk\n")
    run("sites", "import", "sites.csv")
    visits(
        run,
        ("Wye-10", "2026-06-02", "", "Jo"),
        ("Usk-1", "2025-06-01", "Usk", "Jo"),
        ("Wye-2", "2026-06-03", "Wye", "Al"),
    )
    run("set", "Wye-2", "surveyor=")
    async with opened() as screen:
        assert sites_listed(await screen.type("<ctrl+o>site\r")) == ["Usk-1", "Wye-2", "Wye-10"]
        assert sites_listed(await screen.click("Site ^", "#whole")) == ["Wye-10", "Wye-2", "Usk-1"]
        assert sites_listed(await screen.type("<ctrl+f>river wye\r")) == ["Wye-10", "Wye-2"]  # one by its site's river
        assert sites_listed(await screen.type("<ctrl+f>surveyor jo\r")) == ["Wye-10"]
        assert sites_listed(await screen.type("<escape><ctrl+f>draft\r")) == ["Wye-2"]
        await screen.type("<tab>")
        assert re.search(r"Usk-1 .* 2025-06-01 +to do", await screen.until("Sites: 1 of 3 done"))
        assert re.search(r"Wye-2 .* draft", await screen.click("Needs attention", "#whole"))
        assert "Menu" in await screen.click("menu", "#whole")


async def test_the_selected_survey_shows_its_findings_and_tries_a_what_if(run):
    urban = FULL_RHS[2]
    earlier = urban | {"date": "2024-06-15", "structure.culverts": "0"}
    run("import", "rhs", write_csv("in.csv", earlier, urban))
    expected = run("what-if", urban["site"], "--do", "open-all-culverts", "--json").json
    before, after = (f"{expected[when]['hms-1998']:g}" for when in ("before", "after"))
    async with opened() as screen:
        text = await screen.until("Open every culvert")
        assert "Pressures culverts" in text
        assert "worse since 2024-06-15" in text
        assert re.search(rf"HMS +{before} \(5\) +-> +{after} ", await screen.type("<f6>every culvert\r"))
        assert re.search(r"Plant trees along the banks +HQA \+\d", await screen.until("Plant trees"))
        assert "Nothing was changed" in await screen.type("<ctrl+g>flow 1\rzz\r")
        for keys in ("<escape><f3>", "<escape><escape><ctrl+p>compare\r\r"):  # cells have their labels
            text = await screen.type(keys)
            assert ("Culverts" in text, "structure.culverts" in text) == (True, False)
        text = await screen.type("<escape><ctrl+p>read the answers\r")
        assert re.search(rf"Site number +{urban['site']}", text)
        assert "Date: (empty) -> 2026-06-15" in await screen.type("<escape><f7>\rread\r")
    assert stored()[1].answers == urban


async def test_an_import_asks_its_questions_and_saves_the_answers_as_a_map(run):
    Path("fish.csv").write_text("Stanowisko,Date,Species,Length\nWye-1,3/6/26,brown trout,112\n")
    Path("more.csv").write_text("Stanowisko,Date,Species,Length\nWye-2,4/6/26,brown trout,90\n")
    Path("last.csv").write_text("Stanowisko,Date,Species,Length\nWye-3,5/6/26,brown trout,70\n")
    open_store("fieldkit.db", create=True).close()
    async with opened() as screen:
        await screen.type("<ctrl+p>import surveys\rtrout\rlast.csv\r")
        assert "Import trout surveys" in await screen.type("<escape>")  # the wrong file: back to the picker
        await screen.type("fish.csv\r")
        assert "cannot be used" in await screen.type("<ctrl+s>")
        text = await screen.type("stanowisko\rsite\r")
        assert ("Is 112 in mm or cm?" in text, "--" in text) == (True, False)
        assert "could be 3 June or 6 March" in await screen.type("is in mm\r")
        assert "Would add 1 trout survey" in await screen.type("day first\r")
        assert stored() == []
        assert "Added 1" in await screen.type("save as\rours\r<ctrl+s>")
        assert "Read with the map ours" in await screen.type("<ctrl+p>import surveys\rtrout\rmore.csv\r")
        await screen.type("<ctrl+s>")
    run("import", "trout", "last.csv", "--map", "maps/ours.toml")
    assert [(s.site, s.date, s.answers["catch.1.length_cm"]) for s in stored()] == [
        ("Wye-1", "2026-06-03", "11.2"),
        ("Wye-2", "2026-06-04", "9"),
        ("Wye-3", "2026-06-05", "7"),
    ]


async def test_cancelled_work_is_undone_and_a_fault_is_no_traceback(run):
    visits(run, ("Wye-1", "2026-06-02", "Wye", "Jo"))
    begun = threading.Event()

    def endless(job):
        with job.store() as store, store.transaction():
            store.set_deleted(store.survey("Wye-1"), True)
            while not begun.wait(0.01):
                job.step(1, 2)

    async with opened() as screen:
        run_job(screen.app, "Working", endless, print)
        await screen.until("50%")
        assert "Dropped 1 key typed meanwhile. Cancelled. Nothing was changed." in await screen.type("<delete><escape>")
        run_job(screen.app, "Working", lambda job: 1 / 0, print)
        assert "through a fault in fieldkit (ZeroDivisionError" in await screen.type("")
    assert len(stored()) == 1


async def test_double_entry_approval_history_and_revert(run):
    visits(run, ("Wye-1", "2026-06-02", "Wye", "Jo"), ("Wye-2", "2026-06-03", "Wye", "Jo"))
    run("set", "Wye-2", "temperature=21")
    async with opened() as screen:
        await screen.type("wye-1<ctrl+p>key a second\r<ctrl+g>temperature\r9\r<escape>")
        assert "Press 2" in await screen.type("<ctrl+p>settle the second\r")
        assert "Settled Wye-1" in await screen.type("2")
        text = await screen.type("<escape><ctrl+a>")
        assert ("Approve 1 survey" in text, "Its second entry is unfinished" in text) == (True, True)
        assert "Not ready, and listed last with the reason: 1 survey" in text
        assert "Approved Wye-2 2026-06-03." in await screen.type("<ctrl+s>")
        assert "Water temperature: 12.5 -> 21" in await screen.type("wye-2<f7>")
        assert "Put Wye-2 2026-06-03 back" in await screen.type("temperature\rback to 12.5\rmisread\r")
    assert [(s.answers["temperature"], s.status) for s in stored()] == [("9", "complete"), ("12.5", "complete")]


async def test_settings_backup_restore_and_a_damaged_store(run):
    visits(run, ("Wye-1", "2026-06-02", "Wye", "Jo"))
    async with opened() as screen:
        assert "cannot be 'June'" in await screen.type("<ctrl+p>settings\rseason\rJune\r")
        await screen.type("<escape>season\r2025\r<escape>")
        await screen.until("season 2025")
        assert "Wrote and verified" in await screen.type("<ctrl+p>back up\rfriday\r")
        assert "0 surveys" in await screen.type("<escape><delete>")
        assert "in.csv is not a backup" in await screen.type(f"<ctrl+p>restore a\r{Path('in.csv').resolve()}\r")
        assert "is the project itself" in await screen.type(f"{Path('fieldkit.db').resolve()}\r")
        assert "Restored" in await screen.type("friday.db\ryes\r")
        assert "1 survey" in await screen.type("<escape>")
    Path("fieldkit.db").write_bytes(b"not a store" * 500)
    async with opened() as screen:
        assert "is not a fieldkit store" in screen.text
        await screen.type(f"restore\r{Path('friday.db').resolve()}\ryes\r")
        assert "Wye-1" in await screen.type("<escape>")


async def test_an_empty_folder_offers_the_recent_projects(run, monkeypatch):
    visits(run, ("Wye-1", "2026-06-02", "Wye", "Jo"))
    async with opened():
        pass
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    async with opened() as screen:
        assert "There is no project" in await screen.type("<escape>")
        assert "Wye-1" in await screen.type("\r")
    assert list(Path().iterdir()) == []


async def test_every_report_and_export_is_written_and_offered(run, monkeypatch):
    """The PDF is in the test of a season."""
    visits(run, ("Wye-1", "2026-06-02", "Wye", "Jo"))
    run("import", "rhs", write_csv("rhs.csv", FULL_RHS[0]))
    launched = []
    monkeypatch.setattr(writing, "launch", launched.append)
    async with opened() as screen:
        for action in (action for action in menu.ACTIONS["write"] if "PDF" not in action.title):
            form = "trout\r" if action.title.startswith("Blank") else ""
            assert "Enter open it" in await screen.type(f"<ctrl+e>{action.title}\r{form}\r"), action.title
            await screen.type("\r")
        await screen.type("wye<ctrl+e>each row\rone.csv\r")
    assert len(launched) == len(menu.ACTIONS["write"]) - 1
    assert all(path.stat().st_size for path in launched)
    assert [row["site"] for row in read_csv("one.csv")] == ["Wye-1"]


@pytest.mark.parametrize("size", [(80, 24), (160, 50)])
async def test_no_screen_of_the_menu_shows_an_id_or_advises_the_shell(run, size):
    visits(run, ("Wye-1", "2025-06-02", "Wye", "Jo"), ("Wye-1", "2026-06-02", "Wye", "Jo"))
    shutil.copy("fieldkit.db", "other.db")
    ids = [survey.id for survey in stored()]
    for database, value in (("fieldkit.db", 9), ("other.db", 10)):
        run("set", ids[1], f"temperature={value}", "--db", database)
    run("merge", "other.db")
    groups = ("survey", "findings") if size == (80, 24) else ("team", "sites", "view")
    async with opened(size) as screen:
        for action in (action for group in groups for action in menu.ACTIONS[group] if "Delete" not in action.title):
            text = await screen.type(f"<ctrl+p>{action.title}\r")
            assert not re.search(rf"{'|'.join(ids)}|'fieldkit |\s--[a-z]|fault in fieldkit|unobserved\.", text), (
                action.title
            )
            await screen.type("<escape>" * 3)


async def test_accents_and_long_names_are_found_sorted_and_told_apart(run):
    long = "The long reach above the old mill at Llanfair"
    visits(run, *((site, "2026-06-02", "Wye", "Jo") for site in ("Wye", "Łódź [/]", f"{long} 1", f"{long} 2")))
    async with opened() as screen:
        rows = [line[2:].partition("2026")[0] for line in (await screen.type("<ctrl+o>site\r")).splitlines()[4:8]]
        assert [row.split()[0] for row in rows] == ["Łódź", "The", "The", "Wye"]
        assert rows[1] != rows[2]
        assert "1 of 4; Esc clears" in await screen.type("lodz")
        assert "Review: complete, and not yet approved." in await screen.type("<tab><tab><down>")


async def test_a_project_that_could_not_be_read_is_not_said_to_need_nothing(run, monkeypatch):
    visits(run, ("Wye-1", "2026-06-02", "Wye", "Jo"))

    def locked(*arguments):
        raise StoreError("fieldkit.db is locked by another program.")

    with monkeypatch.context() as patch:
        patch.setattr(loading, "read_overview", locked)
        async with opened() as screen:
            text = await screen.type("<tab><tab><down><down>")
            assert ("is locked" in text, "Nothing needs attention" in text) == (True, False)
            patch.undo()
            for _ in range(3):
                screen.app.top.tick()
            assert "is locked" not in await screen.until("Needs attention: 1")


async def test_a_river_that_was_damaged_in_the_store_is_never_listed(run):
    visits(run, ("Site-1", "2026-06-02", "Wye", "Jo"))
    Path("fieldkit.db").write_bytes(Path("fieldkit.db").read_bytes().replace(b'"Wye"', b'"Usk"'))
    async with opened() as screen:
        await screen.type("s")
        assert "Usk" not in await screen.until("is damaged")


async def test_a_cancelled_backup_leaves_no_file(run, monkeypatch):
    visits(run, ("Wye-1", "2026-06-02", "Wye", "Jo"))
    step = Job.step

    def wait_for_escape(job, done, total):
        while not job.is_stopped:
            time.sleep(0.01)
        step(job, done, total)

    Path("stick").mkdir()
    async with opened() as screen:
        await screen.until("Needs attention: 1")
        monkeypatch.setattr(Job, "step", wait_for_escape)
        assert "Cancelled" in await screen.type(f"<ctrl+p>back up\r{Path('stick/friday').resolve()}\r<escape>")
    assert list(Path("stick").iterdir()) == []


async def test_slips_with_a_stick_write_nothing(run, monkeypatch):
    visits(run, ("Wye-1", "2026-06-02", "Wye", "Jo"))
    stick, empty = Path("stick").resolve(), Path("empty").resolve()
    stick.mkdir()
    empty.mkdir()
    async with opened() as screen:
        assert "on the project's own disk" in await screen.type(f"<f5>{stick}\r")
    [copy] = stick.glob("*.db")
    monkeypatch.chdir(empty)
    async with opened() as screen:
        assert "There is no folder" in await screen.type(f"join\r{stick}k\r")
        assert "No laptop has synced with" in await screen.type(f"<ctrl+u>{empty}\r")
        assert "is a copy that a sync left" in await screen.type(f"<escape>open a project\r{copy}\r")
    assert (Path(f"{stick}k").exists(), list(empty.iterdir())) == (False, [])


async def test_indices_can_be_stored_in_an_approved_survey_that_holds_others(run):
    run("import", "qhei", write_csv("in.csv", QHEI_C | {"hbi": "9"}))
    run("approve", QHEI_C["site"])
    write_csv("counts.csv", {"site": QHEI_C["site"], "date": QHEI_C["date"], "taxon": "Perlidae", "count": 100})
    async with opened() as screen:
        assert "other results, which were kept" in await screen.type("<ctrl+p>invertebrate\rcounts\r<ctrl+s><ctrl+a>")
        assert "Attached results to 1 QHEI survey" in await screen.type("<ctrl+r>recounted\r")
    assert stored()[0].answers["hbi"] == "1"  # Hilsenhoff (1988) gives Perlidae a tolerance of 1

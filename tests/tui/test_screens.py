"""The screens, driven through Textual at 80x24."""

import asyncio
import re
import sqlite3
from contextlib import asynccontextmanager, closing
from pathlib import Path

import pytest
from textual import events

from fieldkit.preferences import load_preferences, save_preferences
from fieldkit.store import open_store
from fieldkit.store.forms import find_form
from fieldkit.tui import guide
from fieldkit.tui.app import FieldkitApp
from fieldkit.tui.jobs import JobScreen
from fieldkit.tui.keyer import Keyer
from fieldkit.tui.paint import SUNLIGHT, flow
from fieldkit.tui.starting import new_draft
from tests.conftest import read_csv, stored, write_csv
from tests.examples import COOL, FULL_RHS, QHEI_C, RHS, UPLAND
from tests.tui import typist


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def type(self, keys):
        """Post all the keys at once, as a terminal would, without waiting between them."""
        keys = keys.replace(typist.ENTER, "<enter>").replace(typist.GO_TO, "<ctrl+g>")
        for name, character in re.findall(r"<([a-z0-9+]{2,})>|(.)", keys):
            self.app.post_message(events.Key(name or character, character or None))
        await self.pilot.pause()
        while isinstance(self.app.top, JobScreen):
            await asyncio.sleep(0.01)
        await self.pilot.pause()
        return self.text

    async def until(self, text):
        """For what the home screen works out once the keys pause."""
        for _ in range(3000):
            if text in self.text:
                return self.text
            await asyncio.sleep(0.02)
        raise AssertionError(f"never saw {text!r} in:\n{self.text}")

    @property
    def text(self):
        panels = [panel for panel in self.app.top.panels if panel.display]
        return "\n".join(panel.render_line(y).text for panel in panels for y in range(panel.size.height))

    async def click(self, text, panel):
        """Click where a text is shown."""
        widget = self.app.top.query_one(panel)
        lines = [widget.render_line(y).text for y in range(widget.size.height)]
        y = next(n for n, line in enumerate(lines) if text in line)
        await self.pilot.click(panel, offset=(lines[y].index(text), y))
        return await self.type("")


@asynccontextmanager
async def opened(size=(80, 24), first_run=False, **options):
    if not first_run and not load_preferences().welcomed:
        save_preferences(welcomed=True)
    async with FieldkitApp(Path("fieldkit.db"), **options).run_test(size=size) as pilot:
        driver = Driver(pilot)
        await driver.type("")
        yield driver
    driver.app.backups.news(60)


QHEI_KEYS = "".join(
    [
        "example-headwater\r2026-07-09\rdemo\r\r\r",
        "GR SA 1 2 2+3 1",  # substrate
        "1211121003 2+3",  # cover
        "1+2 2 1 1+2",  # channel
        "1 1+2 2 1 1 2+3",  # banks
        "2 2 4+5",  # pool
        "n 2 2 2 3",  # riffle
        "22\r2\r",  # gradient
    ]
)
TROUT_KEYS = (
    "example-cool\r2026-08-20\rdemo\r\r\r12.5\r0.45\r0.25\r3.2\r\r\r\r\r\r24\r\rpp"
    '<pagedown>"\r320\ryebt80x11\r/215x5\rbux14\r<pageup>'
)


@pytest.mark.parametrize(
    ("form", "keys", "twin", "shown"),
    [
        ("rhs", typist.whole_survey(FULL_RHS[2]) + "<escape>", FULL_RHS[2], "HMS 93 (5)"),
        ("qhei", QHEI_KEYS, QHEI_C, "QHEI 73 (Excellent)  substrate 13.5  cover 14"),
        ("trout", TROUT_KEYS, COOL | {"catch.1.pass": 1, "catch.2.pass": 2, "catch.3.pass": 2}, "hiding 0.99"),
    ],
    ids=["rhs", "qhei", "trout"],
)
async def test_a_keyed_survey_scores_the_same_as_its_imported_twin(run, form, keys, twin, shown):
    async with opened(form=form) as screen:
        assert shown in await screen.type(keys)
    run("import", form, write_csv("twin.csv", twin), "--db", "twin.db")
    [keyed], [imported] = (run("score", "--json", "--explain", "--db", db).json for db in ("fieldkit.db", "twin.db"))
    assert (keyed["status"], keyed["scores"], keyed.get("catch")) == (
        "complete",
        imported["scores"],
        imported.get("catch"),
    )


@pytest.mark.parametrize("example", RHS, ids=lambda example: example["site"])
async def test_a_worked_example_takes_at_most_550_keystrokes(example):
    keys = typist.worked_example(example)
    async with opened(form="rhs") as screen:
        await screen.type(keys)
    assert (stored()[0].answers, len(example)) == (example, 421)
    assert len(keys) <= 550


async def test_the_first_run_explains_itself_and_asks_the_name_once():
    async with opened(first_run=True) as screen:
        assert "Your name:" in screen.text
        assert "There is no project in" in await screen.type("Łucja\r")
        assert "This starts a new project" in await screen.type("<ctrl+n>")
        assert not Path("fieldkit.db").exists()
        assert "1 survey" in await screen.type("trout\rWye\r<escape>")
    with open_store("fieldkit.db") as store:
        assert (stored()[0].answers["surveyor"], store.changes(stored()[0].id)[0].author) == ("Łucja", "Łucja")
    async with opened(first_run=True) as screen:
        assert "Wye" in screen.text


async def test_home_lists_filters_resumes_and_scores(run, examples):
    async with opened() as screen:
        await screen.until("HQA  37")
        assert re.search(r"example-lowland .*2026-06-15 rhs +complete +HQA  37  HMS  40", screen.text)
        text = await screen.type("RHS dra")
        assert ("example-draft" in text, "withheld" in text, "example-lowland" in text) == (True, True, False)
        assert "Flow type, spot-check 7:" in await screen.type("\r")
        assert "1 of 10" in await screen.type("rp<escape>")
        assert "RP (rippled) at 2 spot-checks" in await screen.type("<escape>lowland<f3>")
    assert stored()[-1].answers["spot.7.flow"] == "RP"


async def test_home_duplicates_a_header_without_its_observations(run):
    run("import", "rhs", write_csv("in.csv", FULL_RHS[0]))
    async with opened() as screen:
        await screen.type("<ctrl+d>\r2026-09-01\r")
    header = {
        key: FULL_RHS[0][key]
        for key in ("site", "river", "channel_type", "position.spot1", "position.spot6", "position.end")
    }
    assert stored()[1].answers == header | {"date": "2026-09-01"}


async def test_home_deletes_and_restores(run, examples):
    async with opened() as screen:
        assert "9 surveys" in await screen.type("<delete>")
        assert "10 surveys" in await screen.type("<ctrl+z>")
        await screen.type("ditch<delete><escape>")
        assert "example-ditch" not in [survey.site for survey in stored()]
        assert "example-ditch" in await screen.type("<ctrl+r>")
        await screen.type("<delete>")
    assert len(stored()) == 10


async def test_home_exports_what_is_listed_and_keeps_what_was_there(run, examples):
    async with opened() as screen:
        assert "holds one form" in await screen.type("<ctrl+e>row\rall.csv\r")
        assert "Wrote 3 surveys" in await screen.type("<escape>example qhei<ctrl+e>row\rq.csv\r")
        Path("mine.xlsx").write_text("mine")
        assert "is kept as" in await screen.type("<escape><ctrl+e>\rmine.xlsx\r")
    assert [path.read_text() for path in Path().glob("mine before*")] == ["mine"]
    assert [row["form"] for row in read_csv("q.csv")] == ["qhei"] * 3


async def test_live_scores_are_provisional_until_the_last_gap_is_filled(run):
    run("import", "rhs", write_csv("in.csv", UPLAND | {"spot.10.flow": ""}))
    async with opened(survey="example-upland", at="spot.10.flow") as screen:
        assert "HQA 79 provisional  flow 12" in screen.text
        text = await screen.type("cf")
        assert ("HQA 80 (1)" in text, "Status I high" in text, "provisional" in text) == (True, True, False)
        assert "CF (chaotic) at 1 spot-check" in await screen.type("<f3>")


async def test_the_leaving_list_jumps_to_cells_and_accepts_warnings_only(run):
    answers = FULL_RHS[0] | {"impounded": "lt33", "structure.footbridges": "1", "alders": ""}
    run("import", "rhs", write_csv("in.csv", answers))
    async with opened(survey="example-upland") as screen:
        assert "1 error, 1 warning and 1 gap" in await screen.type("<f4>")
        assert "Only a warning can be accepted" in await screen.type("<ctrl+a>")
        assert "Give a reason" in await screen.type("<down><ctrl+a>\r")
        await screen.type("weir below\r<home>\r0\r<f4>\rp")
        assert "Complete: no gaps" in await screen.type("<f4>")
    assert (stored()[0].status, stored()[0].answers["accepted.X17"]) == ("complete", "weir below")


async def test_jump_by_name_and_the_key_list():
    async with opened(form="rhs") as screen:
        assert "Flow type, spot-check 1:" in await screen.type("<ctrl+g>flow 1\r")
        assert "ditto" in await screen.type("?")
        await screen.type("<escape>sm")
    assert stored()[0].answers == {"spot.1.flow": "SM"}


async def test_positions_are_kept_as_typed_and_shown_in_degrees():
    async with opened(form="trout") as screen:
        assert "latitude 53.50" in await screen.type("<ctrl+g>position\rn 00000 50000\r<up>")
    assert stored()[0].answers == {"position": "n 00000 50000"}


async def test_photos_link_to_a_spot_check_or_the_survey():
    Path("photos").mkdir()
    Path("photos/a b.jpg").touch()
    async with opened(form="rhs") as screen:
        assert "There is no file" in await screen.type("<ctrl+p>nowhere.jpg\r")
        await screen.type(f'<escape><ctrl+p>"{Path("photos/a b.jpg").resolve()}"\r')
        assert "to spot-check 7" in await screen.type("<ctrl+g>flow 7\r<ctrl+p>photos/a b.jpg\r")
    assert stored()[0].answers == {
        "photo.1.file": "photos/a b.jpg",
        "photo.2.file": "photos/a b.jpg",
        "photo.2.spot": "7",
    }


async def test_the_mouse_picks_surveys_pages_and_cells(run, examples):
    async with opened() as screen:
        assert "── example-upland" in await screen.click("example-upland", "#whole")
        await screen.click("example-upland", "#whole")
        await screen.click("2 E-G", "#top")
        assert "Channel features, spot-check 2: EB+RO" in await screen.click("EB+RO", "#sheet")
        await screen.type("tr")
    assert next(s for s in stored() if s.site == "example-upland").answers["spot.2.channel_features"] == "TR"


@pytest.mark.parametrize("note", ["[left bank]", "[/]", "Łódź", "=1+1", "[bold red]x[/bold]"])
async def test_awkward_notes_show_and_save_unchanged(note):
    async with opened() as screen:
        assert (await screen.type(f"<ctrl+n>trout\r{note}\r<ctrl+g>notes\r{note}\r<up>")).count(note) == 3
        for keys in ("<f3>", "<escape><f4>", "<escape><escape>"):
            assert note in await screen.type(keys)
    assert stored()[0].answers == {"site": note, "notes": note}


async def test_a_paste_after_f2_is_one_text():
    async with opened(form="trout") as screen:
        await screen.type("<f2>")
        screen.app.post_message(events.Paste("one\r\ntwo\tthree"))
        await screen.type("\r")
    assert stored()[0].answers == {"site": "one\ntwo\tthree"}


async def test_sunlight_and_ascii_are_remembered():
    async with opened(form="trout", size=(130, 40)) as screen:
        assert not screen.text.isascii()
        assert (await screen.type("<ctrl+t><f9>")).isascii()
        assert next(iter(screen.app.top.panels[1].render_line(39))).style == SUNLIGHT[""]
    assert (load_preferences().sunlight, load_preferences().ascii) == (True, True)


def test_sunlight_text_has_a_contrast_of_at_least_7_to_1():
    def luminance(colour):  # as WCAG 2 defines it
        linear = [
            c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in colour.get_truecolor().normalized
        ]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    for style in SUNLIGHT.values():
        dark, light = sorted(map(luminance, (style.color, style.bgcolor)))
        assert light / dark >= 7


@pytest.mark.parametrize("form", ["rhs", "qhei", "trout"])
def test_every_code_and_meaning_is_in_view_at_80_columns(store, form):
    keyer = Keyer(new_draft(store, find_form(form, None)))
    for cell in keyer.cursor.layout.order:
        lines = flow(guide.code_items(cell.field), 79)
        assert len(lines) <= 5
        assert all(sum(len(text) for text, _ in line) <= 79 for line in lines)


async def test_a_large_window_shows_the_whole_grid_beside_the_scores(run, examples):
    async with opened(survey="example-urban", at="spot.1.flow", size=(160, 50)) as screen:
        assert all(
            text in screen.text for text in ("Left bank material", "Filamentous algae", "hms-2003 (estimate): 4915")
        )


@pytest.mark.parametrize("size", [(20, 5), (40, 13), (79, 23), (120, 8)])
async def test_a_tiny_window_still_takes_keys(size):
    async with opened(size=size) as screen:
        await screen.type("<ctrl+n>\r<pagedown>ubozz<escape>?<escape><f3><escape><f4><escape><ctrl+p><escape>no")
    assert list(stored()[0].answers.values()) == ["BO", "NO", "upstream"]


async def test_quitting_enters_what_was_being_typed():
    async with opened(form="rhs") as screen:
        screen.app.route("W")
        screen.app.route("ctrl+q")
    assert stored()[0].answers == {"site": "W"}


async def test_cells_that_cannot_be_saved_are_rescued_to_a_file_that_imports(run):
    async with opened(form="trout") as screen:
        await screen.type("Wye\r")
        with closing(sqlite3.connect("fieldkit.db")) as other:
            other.execute("BEGIN IMMEDIATE")
            assert "NOT SAVED" in await screen.type("2026-05-04\r")
            assert "Try saving again" in await screen.type("<ctrl+q>")
            screen.app.route("down")
            screen.app.route("enter")
    [rescued] = Path("profile").glob("unsaved-*.csv")
    assert str(rescued) in screen.app.partings[0]
    run("import", "trout", rescued, "--update")
    assert stored()[0].answers == {"site": "Wye", "date": "2026-05-04"}


@pytest.mark.parametrize(("letter", "form"), [("t", "trout"), ("q", "qhei"), ("r", "rhs")])
async def test_a_forms_first_letter_picks_it(letter, form):
    async with opened() as screen:
        await screen.type(f"<ctrl+n>{letter}\rWye\r")
    assert stored()[0].form.name == form


async def test_shift_on_its_own_is_not_a_key():
    async with opened(form="rhs") as screen:
        await screen.type("<ctrl+g>spot.1.left.material\rZZ")
        for key in ("ctrl+@", "B", "ctrl+@", "O"):
            screen.app.route(key)
        assert "held" not in await screen.type("")
    assert stored()[0].answers == {"spot.1.left.material": "BO"}


@pytest.mark.parametrize(("choice", "answers"), [("\r5\r", {"ph": "6.5"}), ("throw\r", {})])
async def test_a_number_being_typed_when_the_window_closed_is_offered_back(run, choice, answers):
    run("import", "trout", write_csv("in.csv", {"site": "Wye"}))
    async with opened(survey="Wye", at="ph") as screen:
        await screen.type("6.")
        async with opened() as other_window:
            assert "Unsaved" not in other_window.text
    for keys in ("<escape>", choice):
        async with opened() as screen:
            assert "'6.', being typed in pH" in screen.text
            await screen.type(keys)
    async with opened() as screen:
        assert "Unsaved" not in screen.text
    assert stored()[0].answers == {"site": "Wye"} | answers


async def test_cells_put_back_do_not_overwrite_what_was_entered_meanwhile(run):
    run("import", "trout", write_csv("in.csv", {"site": "Wye"}))
    with closing(sqlite3.connect("fieldkit.db")) as other:
        async with opened(survey="Wye", at="oxygen") as screen:
            other.execute("BEGIN IMMEDIATE")
            assert "NOT SAVED" in await screen.type("9\r7\r")
    run("set", "Wye", "ph=6")
    async with opened(form="rhs") as screen:
        assert "2 cells that could not be saved" in screen.text
        assert "TROUT" in await screen.type("\r")
    assert (stored()[0].answers["oxygen"], stored()[0].conflicts, len(stored())) == ("9", {"ph": ["6", "7"]}, 1)

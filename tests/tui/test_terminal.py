"""The real command in a real pseudo-terminal, where keys arrive faster than any widget could take focus."""

import os
import random
import re
import signal
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from fieldkit.store import open_store
from tests.conftest import stored
from tests.examples import FULL_RHS, LOWLAND
from tests.tui import typist

pytest.importorskip("pty", reason="pseudo-terminals need a POSIX system")

from tests.tui.terminal import Terminal


@pytest.mark.parametrize("how", ["send", "paste"])
def test_a_whole_survey_in_one_burst_lands_in_the_right_cells(how):
    survey = FULL_RHS[1] | {"notes": "[left bank] [/] Łódź =1+1"}
    with Terminal("new", "rhs") as terminal:
        terminal.wait_for("Site number")
        getattr(terminal, how)(typist.whole_survey(survey))
        terminal.wait_for("Complete: no gaps")
        assert terminal.quit() == 0
    assert stored()[0].answers == survey


def test_a_burst_that_passes_through_other_screens():
    with Terminal("new", "rhs") as terminal:
        terminal.wait_for("Site number")
        terminal.send(typist.worked_example(LOWLAND))
        assert terminal.quit() == 0
    assert stored()[0].answers == LOWLAND


def cells_on_screen(terminal):
    """The section E cells that the grid shows as entered, read from the screen alone."""
    rows = {
        "Left bank material": "left.material",
        "Left bank mods": "left.mods",
        "Channel substrate": "substrate",
        "Flow type": "flow",
    }
    cells = set()
    for line in terminal.screen.display[2:14]:
        for label, row in rows.items():
            if line[2:].startswith(label):
                cells.update(
                    f"spot.{n}.{row}" for n, text in enumerate(line[2 + len(label) :].split()[:10], 1) if len(text) > 1
                )
    return cells


def test_kills_lose_no_cell_that_the_screen_had_shown():
    random_state, keys = random.Random(50), typist.spot_checks(LOWLAND)
    order = [key for key in LOWLAND if key.startswith(("spot.", "extra_", "veg."))]
    shown_in_all, kills = 0, int(os.environ.get("KILLS", 12))
    for _ in range(kills):
        with Terminal("new", "rhs") as terminal:
            terminal.wait_for("Site number")
            terminal.send(f"{typist.GO_TO}spot.1.left.material{typist.ENTER}")
            terminal.wait_for("Left bank material, spot-check 1:")
            gaps_at_first = int(re.search(r"(\d+) gaps", terminal.text)[1])
            before, shown, sent = len(stored()), set(), 0
            for _ in range(random_state.randint(1, 25)):
                count = random_state.randint(1, 12)
                terminal.send(keys[sent : sent + count])
                sent += count
                terminal.read(random_state.uniform(0, 0.02))
                shown |= cells_on_screen(terminal)
            time.sleep(random_state.uniform(0, 0.01))
            terminal.kill()
            terminal.drain(0)
        shown |= cells_on_screen(terminal)
        entered = gaps_at_first - int(re.search(r"(\d+) gaps", terminal.text)[1])
        with open_store("fieldkit.db") as store:
            surveys = list(store.surveys())[before:]
            assert [store.rebuild(survey.id)[0] for survey in surveys] == surveys
            assert store.db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        answers = surveys[0].answers if surveys else {}
        assert shown | set(order[:entered]) <= answers.keys()
        # Only the last cell may lack a code that + was about to add.
        assert all(answers[key] == LOWLAND[key] for key in order[: len(answers) - 1] if answers)
        shown_in_all += entered
    assert shown_in_all > 10 * kills


def test_a_lock_is_shown_and_the_screen_retries_by_itself():
    with Terminal("new", "trout") as terminal:
        terminal.wait_for("Observer")
        terminal.send("Wye\r")
        terminal.wait_for("saved")
        with closing(sqlite3.connect("fieldkit.db")) as other:
            other.execute("BEGIN EXCLUSIVE")
            terminal.send("2026-05-04\rJo\r")
            terminal.wait_for("*Jo")
            terminal.wait_for("NOT SAVED: fieldkit.db is locked")
        terminal.wait_for("everything is saved")
    assert stored()[0].answers == {"site": "Wye", "date": "2026-05-04", "surveyor": "Jo"}


def test_two_real_windows_see_each_other():
    Path("in.csv").write_text("site,date\nWye,2026-05-04\n")
    with Terminal("import", "trout", "in.csv") as importing:
        importing.wait_for("Added 1")
        importing.process.wait()
    with Terminal("edit", "Wye", "--at", "ph") as one, Terminal("edit", "Wye", "--at", "ph") as two:
        for terminal in (one, two):
            terminal.wait_for("pH:")
        one.send("6\r")
        two.wait_for("Another window changed pH")
        two.send("7\r")
        two.wait_for("That replaced 6 in pH")
    assert stored()[0].answers["ph"] == "7"


@pytest.mark.parametrize("closing_signal", ["SIGHUP", "SIGKILL"])
def test_closing_the_terminal_loses_neither_unsaved_cells_nor_the_text_being_typed(closing_signal):
    open_store("fieldkit.db", create=True).close()
    with Terminal("new", "trout") as terminal, closing(sqlite3.connect("fieldkit.db")) as other:
        terminal.wait_for("Observer")
        other.execute("BEGIN EXCLUSIVE")
        terminal.send("Wye\r2026-05-04\rJo Ło")
        terminal.wait_for("Jo Ło")
        terminal.process.send_signal(getattr(signal, closing_signal))
        terminal.process.wait()
    with Terminal() as terminal:
        terminal.wait_for("Unsaved work from last time")
        terminal.send("\rś\r")
        assert terminal.quit() == 0
    assert stored()[0].answers == {"site": "Wye", "date": "2026-05-04", "surveyor": "Jo Łoś"}

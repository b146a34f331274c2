"""Key-to-repaint time and first screen, through a pseudo-terminal. Run: python -m benchmarks.screens"""

import sqlite3
import statistics
import sys
import time
from contextlib import closing

from benchmarks.common import FIELDKIT, measure, scratch_project, verdict, write_surveys
from tests.examples import LOWLAND
from tests.tui import typist
from tests.tui.terminal import Terminal

# The baseline: the least that a Textual program can do with a key.
BARE_APP = """
from textual.app import App
from textual.widgets import Static
class Bare(App):
    keys = 0
    def compose(self):
        yield Static("ready")
    def on_key(self):
        self.keys += 1
        self.query_one(Static).update(f"ready {self.keys}", layout=False)
Bare().run()
"""
BARE = {"command": [sys.executable, "-c", BARE_APP]}


def repaint_times(terminal, keys):
    """Milliseconds from writing each key to the last byte that is drawn for it, at about twelve keys a second."""
    times = []
    for key in keys:
        terminal.drain(0.04)
        sent = time.perf_counter()
        terminal.send(key)
        last = terminal.read(2)
        while arrived := terminal.read(0.04):
            last = arrived
        times.append(1000 * (last - sent))
    return times


def commit_time(path):
    """Milliseconds for the least that saving a cell can take on this disk: one row, as durable as a store's."""
    times = []
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.executescript("PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = FULL; CREATE TABLE cell (value)")
        for _ in range(50):
            time.sleep(0.04)
            started = time.perf_counter()
            db.execute("INSERT INTO cell VALUES ('BO')")
            times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times)


def first_screen(text, *arguments, **options):
    times = []
    for _ in range(7):
        started = time.perf_counter()
        with Terminal(*arguments, **options) as terminal:
            times.append(terminal.wait_for(text) - started)
    return statistics.median(times)


def bare_key_ms():
    with Terminal(**BARE) as terminal:
        terminal.wait_for("ready")
        return statistics.median(repaint_times(terminal, "x" * 100))


def keying_times(store, size):
    """Milliseconds for each key of a survey's spot-checks and sweep-up."""
    with Terminal("--db", store, "new", "rhs", size=size, command=FIELDKIT) as terminal:
        terminal.wait_for("Site number")
        terminal.send(f"timed{typist.ENTER}{typist.GO_TO}spot.1.left.material{typist.ENTER}")
        terminal.wait_for("Left bank material, spot-check 1:")
        # With ditto, most keys complete a cell, and so are saved, checked and scored.
        times = repaint_times(terminal, typist.spot_checks(LOWLAND) + typist.sweep_up(LOWLAND))
        terminal.wait_for("Banktop height, left bank")
    return times


def main():
    with scratch_project() as folder:
        table, store = folder / "surveys.csv", folder / "surveys.db"
        write_surveys(table, 10_000)
        measure(*FIELDKIT, "import", "rhs", table, "--db", store)

        floor = first_screen("ready", **BARE)
        for name, text, arguments in (("home", "HQA", []), ("new rhs", "Site number", ["new", "rhs"])):
            seconds = first_screen(text, "--db", store, *arguments, command=FIELDKIT)
            figures = f"{seconds:.2f} s, {seconds / floor:.1f} x a bare Textual app"
            print(f"first screen, {name}: {figures}; target 0.5 s: {verdict(seconds <= 0.5)}")

        floor, commit = bare_key_ms(), commit_time(folder / "bare.db")
        print(f"a key in a bare Textual app: {floor:.1f} ms; a bare commit by SQLite: {commit:.1f} ms")
        for size in ((80, 24), (160, 50)):
            times = keying_times(store, size)
            median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
            print(
                f"key to repaint, {size[0]}x{size[1]}: median {median:.1f} ms, 95th percentile {slow:.1f} ms of"
                f" {len(times)} keys, {median / floor:.1f} x a bare Textual app; target 5 ms: {verdict(median <= 5)}"
            )


if __name__ == "__main__":
    main()

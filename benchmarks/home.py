"""The home screen with 10,000 surveys, through a pseudo-terminal. Run: python -m benchmarks.home"""

import os
import random
import select
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.common import FIELDKIT, measure, verdict, write_surveys
from benchmarks.screens import BARE_APP
from tests.tui.terminal import Terminal

SURVEYS = int(os.environ.get("SURVEYS", 10_000))
TARGET_MS, FIRST_SCREEN_S = 50, 0.5
DOWN, PAGE_DOWN, END, HOME, BACKSPACE, ESC = "\x1b[B", "\x1b[6~", "\x1b[F", "\x1b[H", "\x7f", "\x1b[27u"
SORT, FILTER = "\x0f", "\x06"


def write_project(folder):
    """Two visits to each site, on 40 rivers, by 12 surveyors, in no order."""
    table, store, random_state = folder / "surveys.csv", folder / "surveys.db", random.Random(0)
    order = random_state.sample(range(SURVEYS), SURVEYS)

    def details(row):
        site, visit = divmod(order[row], 2)
        position = f"{52 + site % 40 / 40:.4f} {-3 + site / SURVEYS:.4f}"
        return {
            "site": f"site-{site}",
            "date": f"{2025 + visit}-06-{random_state.randint(10, 28)}",
            "river": f"River {site % 40}",
            "surveyor": f"Surveyor {random_state.randrange(12)}",
            **dict.fromkeys(("position.spot1", "position.spot6", "position.end"), position),
        }

    write_surveys(table, SURVEYS, details=details)
    measure(*FIELDKIT, "import", "rhs", table, "--db", store)
    return store


def first_screen_cpu_s(text, *arguments, **options):
    times = []
    for _ in range(5):
        with Terminal(*arguments, **options) as terminal:
            terminal.wait_for(text)
            times.append(sum(psutil.Process(terminal.process.pid).cpu_times()[:2]))
    return statistics.median(times)


def repaint_times(terminal, keys):
    """Milliseconds from each key to the last byte of its picture. The emulator is slow, so it is fed afterwards."""
    times = []
    for key in keys:
        terminal.drain(0.04)
        sent, output = time.perf_counter(), b""
        terminal.send(key)
        while select.select([terminal.fd], [], [], 0.04 if output else 2)[0]:
            arrived = time.perf_counter()
            output += os.read(terminal.fd, 1 << 16)
        terminal.feed(output)
        times += [1000 * (arrived - sent)] if output else []
    return times


def chosen(terminal, key, words):
    """The time from Enter in a list of choices to the home screen's repaint."""
    terminal.send(key + words)
    terminal.wait_for(f"Find: {words}")
    terminal.drain(0.2)
    return repaint_times(terminal, "\r")


def report(name, times):
    figures = f"median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms of {len(times)} keys"
    print(f"{name}: {figures}; target {TARGET_MS} ms: {verdict(max(times) <= TARGET_MS)}")


def time_a_view(terminal, name, orders):
    report(f"{name}, moving", repaint_times(terminal, [DOWN] * 20 + [PAGE_DOWN] * 5 + [END, HOME]))
    typing = repaint_times(terminal, [*"site-12 river", *[BACKSPACE] * 12, ESC])
    for words in ("river 7", "surveyor 3"):
        typing += chosen(terminal, FILTER, words) + repaint_times(terminal, [ESC])
    report(f"{name}, filtering", typing)
    report(f"{name}, sorting", [ms for words in orders for ms in chosen(terminal, SORT, words)])


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FIELDKIT_HOME"] = folder
        Path(folder, "settings.json").write_text('{"welcomed": true}')
        store = write_project(Path(folder))
        floor = first_screen_cpu_s("ready", command=[sys.executable, "-c", BARE_APP])
        seconds = first_screen_cpu_s("Type to filter", "--db", store, command=FIELDKIT)
        figures = f"{seconds:.2f} s of CPU, {seconds / floor:.1f} x a bare Textual app"
        print(f"first screen: {figures}; target {FIRST_SCREEN_S} s: {verdict(seconds <= FIRST_SCREEN_S)}")
        for size in ((80, 24), (160, 50)):
            with Terminal("--db", store, size=size, command=FIELDKIT) as terminal:
                terminal.wait_for("Needs attention: ")
                for view in ("surveys", "sites", "attention"):
                    terminal.drain(0.5)
                    time_a_view(terminal, f"{size[0]}x{size[1]}, {view}", ("site", "site", "river", "surveyor"))
                    terminal.send("\t")


if __name__ == "__main__":
    main()

"""Keys during an automatic backup of 2,000 surveys that were keyed cell by cell. Run: python -m benchmarks.backup"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.common import FIELDKIT, measure, write_keyed_store
from benchmarks.screens import repaint_times
from tests.examples import LOWLAND
from tests.tui import typist
from tests.tui.terminal import Terminal

NEW_RHS, ESCAPE = f"\x0erhs{typist.ENTER}", "\x1b"
# The baseline: SQLite copying the file, with no checks.
BARE_COPY = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).execute('VACUUM INTO ?', [sys.argv[2]])"


def keys_in_a_new_survey(terminal):
    terminal.send(f"{NEW_RHS}timed{typist.ENTER}{typist.GO_TO}spot.1.left.material{typist.ENTER}")
    terminal.wait_for("Left bank material, spot-check 1:")
    return repaint_times(terminal, typist.spot_checks(LOWLAND)[:60])


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FIELDKIT_HOME"] = folder
        Path(folder, "settings.json").write_text('{"welcomed": true}')
        store, backups = Path(folder, "keyed.db"), Path(folder, "keyed-backups")
        changes = write_keyed_store(store, 2000)
        with Terminal("--db", store, command=FIELDKIT) as terminal:
            terminal.wait_for("HQA")
            before = keys_in_a_new_survey(terminal)
            left = time.perf_counter()
            terminal.send(ESCAPE)
            leaving_s = terminal.wait_for("Type to filter") - left
            during = keys_in_a_new_survey(terminal)
            assert not list(backups.glob("auto-*.db")), "the backup ended before the keys did"
            while not list(backups.glob("auto-*.db")):
                terminal.drain(0.2)
            backup_s = time.perf_counter() - left
        bare_s = measure(sys.executable, "-c", BARE_COPY, store, Path(folder, "bare.db")).wall_s
    print(f"{changes:,} changes. Leaving the form took {leaving_s:.2f} s.")
    print(f"The backup ended after {backup_s:.0f} s, {backup_s / bare_s:.1f} x a bare copy by SQLite.")
    for name, times in (("before", before), ("during", during)):
        median, ratio = statistics.median(times), statistics.median(times) / statistics.median(before)
        print(f"key to repaint {name}: median {median:.1f} ms ({ratio:.1f} x), worst {max(times):.0f} ms")


if __name__ == "__main__":
    main()

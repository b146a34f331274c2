"""Merging three laptops' stores of 200 surveys, each keyed cell by cell. Run: python -m benchmarks.merge"""

import sys
import tempfile
from pathlib import Path

from benchmarks.common import FIELDKIT, measure, verdict, write_keyed_store

# The baseline: SQLite copying the same rows, with no checks, no backup and no answers worked out.
BARE_UNION = """
import sqlite3, sys
db = sqlite3.connect(sys.argv[1])
for number, path in enumerate(sys.argv[2:]):
    db.execute(f"ATTACH ? AS other{number}", [path])
for number, path in enumerate(sys.argv[2:]):
    db.execute(f"INSERT OR IGNORE INTO change SELECT * FROM other{number}.change")
db.commit()
"""


def main():
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{n}.db") for n in range(3)]
        for number, path in enumerate(paths):
            changes = write_keyed_store(path, 200, number)
        copy = Path(folder, "copy.db")
        copy.write_bytes(paths[0].read_bytes())
        bare = measure(sys.executable, "-c", BARE_UNION, copy, *paths[1:])[0]
        seconds, memory = measure(*FIELDKIT, "merge", *paths[1:], "--db", paths[0])
    print(
        f"three stores of {changes:,} changes: {seconds:.1f} s and {memory:.0f} MB, {seconds / bare:.1f} x a bare union"
    )
    print(f"target 10 s: {verdict(seconds <= 10)}")


if __name__ == "__main__":
    main()

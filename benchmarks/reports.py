"""A report of 200 surveys with its printable forms, and exports of 10,000. Run: python -m benchmarks.reports"""

import sys
import tempfile
from pathlib import Path

from benchmarks.common import FIELDKIT, measure, verdict, write_surveys

# The peer writes the same answers as one bare sheet, with no types, styles or scores.
PEER = [
    sys.executable,
    "-c",
    "import pandas, sys; pandas.read_csv(sys.argv[1], dtype=str).to_excel(sys.argv[2], index=False, engine='openpyxl')",
]
RUNS = [
    (200, "report r.xlsx --printable", 20),
    (10_000, "export table.xlsx", 60),
    (10_000, "export worksheet.xlsx --layout rhs", 60),
    (10_000, "export table.csv", 60),
]


def main():
    with tempfile.TemporaryDirectory() as folder:
        peers = {}
        for count in (200, 10_000):
            table = Path(folder, f"{count}.csv")
            write_surveys(table, count)
            measure(*FIELDKIT, "import", "rhs", table, "--db", table.with_suffix(".db"))
            peer = peers[count] = measure(*PEER, table, Path(folder, "peer.xlsx"))
            print(f"pandas, {count:,} surveys to one bare sheet: {peer.wall_s:.1f} s, {peer.megabytes:.0f} MB")
        for count, command, limit in RUNS:
            words = [Path(folder, word) if "." in word else word for word in command.split()]
            seconds, _, memory = measure(*FIELDKIT, *words, "--db", Path(folder, f"{count}.db"))
            target = f"{limit} s, 1.5 GB: {verdict(seconds <= limit and memory <= 1500)}"
            figures = f"{seconds:6.1f} s{memory:6.0f} MB{seconds / peers[count].wall_s:6.2f} x pandas"
            print(f"{count:6,} {command:36}{figures}  {target}", flush=True)


if __name__ == "__main__":
    main()

"""Import and scoring at 1,000 and 10,000 surveys, and start-up. Run: python -m benchmarks.scale"""

import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.common import FIELDKIT, measure, verdict, write_surveys

# The peer stores the same cells as one wide table, with no parsing, checks or history.
PEER_IMPORT = [sys.executable, "-m", "sqlite_utils", "insert"]
PEER_READ = [sys.executable, "-m", "sqlite_utils", "rows"]


def main():
    results = {}
    with tempfile.TemporaryDirectory() as folder:
        for count in (1_000, 10_000):
            table, store, plain = (Path(folder, f"{count}{end}") for end in (".csv", ".db", "-plain.db"))
            write_surveys(table, count)
            peer_import = measure(*PEER_IMPORT, plain, "surveys", table, "--csv", "--no-detect-types")[0]
            peer_read = measure(*PEER_READ, plain, "surveys")[0]
            for name, arguments, peer in (
                ("import", ["import", "rhs", table], peer_import),
                ("score", ["score"], peer_read),
                ("score --json", ["score", "--json"], peer_read),
            ):
                results[name, count] = (*measure(*FIELDKIT, *arguments, "--db", store), peer)
        megabytes = store.stat().st_size / 1e6

    print(f"{'command':14}{'1,000':>8}{'10,000':>9}{'ratio':>7}{'memory':>9}{'x sqlite-utils':>16}  target")
    for name, limit in (("import", 30), ("score", 10), ("score --json", 10)):
        small, (large, memory, peer) = results[name, 1_000][0], results[name, 10_000]
        met = verdict(large <= limit and memory <= 1000 and large <= 12 * small)
        figures = f"{small:7.1f}s{large:8.1f}s{large / small:7.1f}{memory:6.0f} MB{large / peer:16.2f}"
        print(f"{name:14}{figures}  {limit} s, 1 GB, ratio 12: {met}")
    print(f"The store of 10,000 surveys is {megabytes:.0f} MB.")

    pairs = [(measure(*FIELDKIT, "--help")[0], measure(sys.executable, "-c", "import typer")[0]) for _ in range(15)]
    ours, bare = (statistics.median(times) for times in zip(*pairs, strict=True))
    figures = f"--help {ours:.3f} s, import typer {bare:.3f} s, ratio {ours / bare:.1f}"
    print(f"{figures}; target 4: {verdict(ours <= 4 * bare)}")


if __name__ == "__main__":
    main()

"""100,000 fish imported and estimated; keying in a long catch; and the intervals' coverage.

Run: python -m benchmarks.fish [import] [estimate] [keying] [coverage]
"""

import csv
import os
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from random import Random

from benchmarks.common import FIELDKIT, measure, verdict
from fieldkit.scoring.removal import Estimator
from fieldkit.store import open_store
from fieldkit.store.forms import find_form
from fieldkit.tui.board import BoardKeyer
from fieldkit.tui.draft import Draft
from fieldkit.tui.sheet import Sheet
from fieldkit.tui.tally import Tally

VISITS, FISH, TARGET_S = 1000, 100_000, 15
SPECIES = ("brown_trout", "salmon", "Salvelinus fontinalis", "bullhead")
# The baseline: Python starting, and reading the file with no checks.
BARE_READ = "import csv, sys; list(csv.reader(open(sys.argv[1])))"


def constructed_visit(number, count):
    chance = Random(number)
    visit = {"site": f"reach-{number:04}", "date": "2026-08-03", "surveyor": "A", "passes": "3", "sampled_area": "300"}
    lengths_mm = [chance.randint(40, 280) for _ in range(count)]
    fish = [
        {
            "pass": chance.choices("123", (9, 3, 1))[0],
            "species": chance.choices(SPECIES, (6, 2, 1, 1))[0],
            "length_cm": f"{length / 10:g}",
            "weight_g": f"{length**3 * chance.uniform(0.9, 1.3) / 100_000:.1f}".removesuffix(".0"),
        }
        for length in lengths_mm
    ]
    return visit, fish


def add_visit(store, number, count):
    visit, fish = constructed_visit(number, count)
    rows = {f"catch.{row}.{name}": value for row, each in enumerate(fish, 1) for name, value in each.items()}
    return store.add(find_form("trout", store), visit | {"fished": "yes"} | rows, origin="benchmark")


def import_and_estimate(folder):
    file, store = folder / "fish.csv", folder / "imported.db"
    visits = (constructed_visit(number, FISH // VISITS) for number in range(VISITS))
    rows = [visit | each for visit, fish in visits for each in fish]
    with file.open("w", newline="", encoding="utf-8") as opened:
        writer = csv.DictWriter(opened, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    bare_s = measure(sys.executable, "-c", BARE_READ, file).wall_s
    import_s, _, import_mb = measure(*FIELDKIT, "import", "trout", file, "--db", store)
    fish_s, _, fish_mb = measure(*FIELDKIT, "fish", "--json", "--db", store)
    total_s = import_s + fish_s
    print(f"{FISH:,} fish: import {import_s:.1f} s, {import_mb:.0f} MB; fish {fish_s:.1f} s, {fish_mb:.0f} MB.")
    print(
        f"Together {total_s:.1f} s, {total_s / bare_s:.0f} x a bare read. {TARGET_S} s: {verdict(total_s <= TARGET_S)}"
    )


def estimate_alone(folder):
    started = time.process_time()
    with open_store(folder / "filled.db", create=True) as store, store.transaction():
        for number in range(VISITS):
            add_visit(store, number, FISH // VISITS)
    filling_s = time.process_time() - started
    _, fish_s, fish_mb = measure(*FIELDKIT, "fish", "--json", "--db", folder / "filled.db")
    print(f"{FISH:,} fish, in CPU time: storing {filling_s:.1f} s; fish {fish_s:.1f} s, {fish_mb:.0f} MB.")


def keying(folder):
    with open_store(folder / "keyed.db", create=True) as store:
        for count in (30, 300, 3000):
            keyer = BoardKeyer(Draft(store, add_visit(store, count, count)), f"catch.{count + 1}.length_cm")
            sheet, tally, times_ms = Sheet(keyer), Tally(keyer), {"a figure": [], "Enter": []}
            for key in ["1", "1", "2", "enter"] * 9:
                started = time.process_time()
                keyer.press(key)
                assert sheet.draw(80, 12) and tally.lines(80, 2) and keyer.draft.survey.review
                times_ms["Enter" if key == "enter" else "a figure"].append(1000 * (time.process_time() - started))
            said = ", ".join(f"{key} {statistics.median(each):.0f} ms" for key, each in times_ms.items())
            print(f"Keying after {count:,} fish, in CPU time: {said}.")


def simulated_catches(chance, number, p):
    caught_in = Counter(chance.choices(range(4), [p, p * (1 - p), p * (1 - p) ** 2, (1 - p) ** 3], k=number))
    return [caught_in[0], caught_in[1], caught_in[2]]


def coverage(folder):
    """Of the three-pass surveys that give an estimate, the share whose interval holds the truth."""
    chance, numbers = Random(0), (50, 100, 200, 500)
    print("Coverage of the likelihood (and normal) interval, 2,000 surveys each, for", *numbers, "fish")
    for p in (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8):
        cells = []
        for number in numbers:
            surveys = [simulated_catches(chance, number, p) for _ in range(2000)]
            shares = []
            for estimator in (Estimator(), Estimator(interval="normal")):
                estimates = filter(None, map(estimator.estimate, surveys))
                shares.append(statistics.mean(each.low <= number <= each.high for each in estimates))
            cells.append("{:.1%} ({:.0%})".format(*shares))
        print(f"p = {p}:", *cells, sep="  ")


PARTS = {"import": import_and_estimate, "estimate": estimate_alone, "keying": keying, "coverage": coverage}


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FIELDKIT_HOME"] = folder
        for name in sys.argv[1:] or PARTS:
            PARTS[name](Path(folder))


if __name__ == "__main__":
    main()

"""Every speed target, in one table. Run: python -m benchmarks.targets [FOLDER]

Times are CPU times unless a row says otherwise. Given a FOLDER, the keyed stores, which are slow to make, are kept
there for another run. The seabed's rows need the real surveys beside the checkout, and `pip install jakteristics`.
"""

import statistics
import sys
from pathlib import Path

from benchmarks.common import FIELDKIT, least_cpu_s, measure, scratch_project, verdict, write_surveys
from benchmarks.merge import history_cost, merge_cost, sync_cost
from fieldkit.demo import add_examples

START = (sys.executable, "-c", "import sqlite3, typer, rich.console")
READ = (sys.executable, "-c", "import pandas; pandas.read_csv('surveys.csv', dtype=str, keep_default_na=False)")


def row(work, result, target, met):
    print(f"| {work} | {result} | {target} | {verdict(met)} |", flush=True)


def one_survey():
    add_examples(Path("fieldkit.db"))
    for command in ("list", "show example-urban", "set example-urban notes=timed", "score example-urban"):
        start, ours = least_cpu_s(*START, runs=9), least_cpu_s(*FIELDKIT, *command.split(), runs=9)
        row(
            f"`{command.split()[0]}` of one survey",
            f"{ours:.2f} s, {ours / start:.1f} times start",
            "4 times",
            ours <= 4 * start,
        )


def many_surveys():
    write_surveys(Path("surveys.csv"), 10_000)

    def beside_read(work, command, most_times, most_megabytes=None):
        before = measure(*READ).cpu_s
        cost = measure(*FIELDKIT, *command.split(), statuses=(0, 1) if command.startswith("check") else (0,))
        times = cost.cpu_s / statistics.median([before, measure(*READ).cpu_s, measure(*READ).cpu_s])
        result, target = f"{cost.cpu_s:.1f} s, {times:.1f} times read, {cost.megabytes:.0f} MB", f"{most_times} times"
        fits = not most_megabytes or cost.megabytes <= most_megabytes
        row(work, result, f"{target}, {most_megabytes} MB" if most_megabytes else target, times <= most_times and fits)

    beside_read("Import 10,000 surveys from CSV", "import rhs surveys.csv --db many.db", 7)
    measure(*FIELDKIT, "export", "surveys.xlsx", "--db", "many.db")
    beside_read("The same from XLSX", "import rhs surveys.xlsx --db again.db", 14)
    beside_read("Score them", "score --db many.db", 4)
    beside_read("Check them", "check --db many.db", 7, 300)
    report = measure(*FIELDKIT, "report", "report.xlsx", "--db", "many.db")
    row("Their workbook report", f"{report.cpu_s:.1f} s, {report.megabytes:.0f} MB", "30 s", report.cpu_s <= 30)


def logs(folder):
    merge = merge_cost(folder)
    result, met = f"{merge.cpu_s:.1f} s, {merge.megabytes:.0f} MB", merge.cpu_s <= 10 and merge.megabytes <= 400
    row("Merge 20 laptops of 100 keyed surveys", result, "10 s, 400 MB", met)
    slower = max(cost.cpu_s for cost in sync_cost(folder))
    row("Sync 2,000 keyed surveys when one is new", f"{slower:.1f} s", "3 s", slower <= 3)
    short, long = (history_cost(folder, edits).cpu_s for edits in (2_000, 20_000))
    result = f"{long:.2f} s, {long / short:.1f} times that of 2,000"
    row("`history` of a survey with 20,000 edits", result, "1 s, and linear", long <= 1 and long <= 12 * short)


def screens():
    from benchmarks.home import first_screen_cpu_s
    from benchmarks.screens import bare_key_ms, commit_time, keying_times

    seconds = first_screen_cpu_s("Type to filter", "--db", "many.db", command=FIELDKIT)
    row("First screen, with 10,000 surveys", f"{seconds:.2f} s", "0.5 s", seconds <= 0.5)
    key, floor = statistics.median(keying_times("many.db", (80, 24))), bare_key_ms() + commit_time("bare.db")
    result = f"{key:.1f} ms, {key / floor:.1f} times a bare Textual key and a bare commit"
    row("Key to repaint, median, wall time", result, "5 ms", key <= 5)


def seabed():
    import numpy as np

    from benchmarks import mbes

    if not mbes.JD211.exists():
        sys.exit(f"The real surveys are not in {mbes.DATA}.")
    mbes.fieldkit("import", mbes.JD211, "--name", "jd211", "--replace")
    mbes.fieldkit("import", mbes.FERNANDINA, "--name", "fernandina", "--replace")
    mbes.train_on_random_labels("jd211", mbes.JD211, 292, np.ones(7), "--repeats", 3)  # this also compiles
    train = measure(*FIELDKIT, "mbes", "train", "fernandina", "--stations", mbes.STATIONS, "--out", "real.json")
    row("`mbes train` on Fernandina, wall time", f"{train.wall_s:.1f} s", "4 s", train.wall_s <= 4)
    classify = min((mbes.classified("jd211", "random.json") for _ in range(2)), key=lambda cost: cost.cpu_s)
    result = f"{classify.cpu_s:.1f} s; {classify.wall_s:.1f} s of wall time"
    row("`mbes classify` of JD211, every cell classed", result, "4 s", classify.cpu_s <= 4)
    for (title, (ours, peer)), earlier in zip(mbes.races().items(), (30, 95), strict=True):
        times = peer[0] / ours[0]
        result = f"{ours[0]:.2f} µs a sounding, {times:.0f} times jakteristics"
        row(f"Seabed features, {title}", result, f"{earlier} times", times >= earlier)


def main():
    print("| Work | Result | Target | |\n|---|---|---|---|")
    kept = [Path(folder).resolve() for folder in sys.argv[1:]]
    with scratch_project() as folder:
        # A child's peak memory is never reported as less than its parent's, so what loads NumPy here comes last.
        one_survey()
        many_surveys()
        logs(*kept or [folder])
        screens()
        seabed()


if __name__ == "__main__":
    main()

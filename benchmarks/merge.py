"""Merging, syncing and history, of surveys that were keyed cell by cell. Run: python -m benchmarks.merge [FOLDER]

Making the stores takes far longer than the work that is measured. Given a FOLDER, they are kept there for another run.
"""

import shutil
import sys

from benchmarks.common import FIELDKIT, measure, scratch_project, verdict, write_keyed_store
from fieldkit.store import new_id, open_store
from fieldkit.store.forms import find_form
from fieldkit.survey.survey import Survey

LAPTOPS, SURVEYS_EACH = 20, 100


def _laptops(folder):
    paths = [folder / f"laptop-{number}.db" for number in range(LAPTOPS)]
    for number, path in enumerate(paths):
        if not path.exists():
            write_keyed_store(path, SURVEYS_EACH, number)
    return paths


def _fresh(folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return folder


def merge_cost(folder):
    """One laptop merges the other nineteen."""
    first, *others = _laptops(folder)
    merged = shutil.copy(first, _fresh(folder / "merged") / "fieldkit.db")
    return measure(*FIELDKIT, "merge", *others, "--db", merged)


def sync_cost(folder):
    """Two laptops that hold the same 2,000 surveys have synced before. One keys a survey and syncs; then the other.

    Returns the cost of each of those two syncs.
    """
    merged, stick = folder / "merged" / "fieldkit.db", _fresh(folder / "stick")
    if not merged.exists():
        merge_cost(folder)
    north, south = (shutil.copy(merged, _fresh(folder / name) / "fieldkit.db") for name in ("north", "south"))
    for seed in (LAPTOPS, LAPTOPS + 1):  # the first round writes the whole copies, and the backup
        write_keyed_store(north, 1, seed)
        costs = [measure(*FIELDKIT, "sync", stick, "--db", laptop) for laptop in (north, south)]
    return costs


def history_cost(folder, edits):
    """Of a survey in which a few cells were changed again and again."""
    path = folder / f"edits-{edits}.db"
    if not path.exists():
        steps = [("keyed", {"site": "Edited"})]
        steps += [("keyed", {f"count.{('pools', 'riffles')[n % 2]}": str(n % 97)}) for n in range(edits)]
        with open_store(path, create=True) as store:
            store.write(Survey(new_id(), find_form("rhs", None), {}), steps)
    return measure(*FIELDKIT, "history", "Edited", "--db", path)


def main():
    with scratch_project(*sys.argv[1:]) as folder:
        merge, (sending, receiving) = merge_cost(folder), sync_cost(folder)
        short, long = history_cost(folder, 2_000), history_cost(folder, 20_000)
    print(f"merge of {LAPTOPS} laptops of {SURVEYS_EACH} surveys: {merge.cpu_s:.1f} s and {merge.megabytes:.0f} MB")
    print(f"  target 10 s and 400 MB: {verdict(merge.cpu_s <= 10 and merge.megabytes <= 400)}")
    print(f"sync of one new survey among 2,000: {sending.cpu_s:.1f} s to send, {receiving.cpu_s:.1f} s to receive")
    print(f"  target 3 s: {verdict(max(sending.cpu_s, receiving.cpu_s) <= 3)}")
    print(f"history of 20,000 edits: {long.cpu_s:.2f} s, {long.cpu_s / short.cpu_s:.1f} x that of 2,000")
    print(f"  target 1 s, and at most 12 x: {verdict(long.cpu_s <= 1 and long.cpu_s <= 12 * short.cpu_s)}")


if __name__ == "__main__":
    main()

"""Seabed features beside jakteristics, whole maps, and the validation bars. Run: python -m benchmarks.mbes [PART...]

PART is features, maps or validation. It needs `pip install jakteristics`, and the real surveys beside the checkout.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import numpy as np
import rasterio
from rasterio.windows import Window

from benchmarks.common import FIELDKIT, measure, verdict

DATA = Path(__file__).resolve().parent.parent.parent / "shared" / "data" / "mbes"
JD211, FERNANDINA = DATA / "jd211_2m.bag", DATA / "fernandina_bathy_10m.tif"
PAPER_COUNTS = np.array([144, 36, 5, 254, 2725, 6])  # of each class, in the test rows of CIDCO's log
PEER_FEATURES = (
    "eigenvalue_sum omnivariance eigenentropy anisotropy planarity linearity surface_variation sphericity verticality"
)


def fieldkit(*arguments):
    command = [*FIELDKIT, "mbes", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def train_on_random_labels(name, path, count, shares, *options):
    random = np.random.default_rng(0)
    with rasterio.open(path) as dataset:
        cells = random.choice(np.argwhere(dataset.read_masks(1)), count, replace=False)
        x, y = rasterio.transform.xy(dataset.transform, *cells.T)
    labels = random.choice(len(shares), count, p=shares / shares.sum())
    with Path("random.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("x", "y", "class"), *zip(x, y, labels, strict=True)])
    found = fieldkit("train", name, "--stations", "random.csv", "--out", "random.json", *options)
    return found, np.bincount(labels).max() / count


def best_times(calls, rounds):
    """The least wall time of each call. They take turns, so that a busy moment does not fall on one alone."""
    times = np.empty((rounds, len(calls)))
    for place in np.ndindex(times.shape):
        started = time.perf_counter()
        calls[place[1]]()
        times[place] = time.perf_counter() - started
    return times.min(axis=0)


def race(title, build, xyz, radius, target):
    """Both sides start from a bare array, so each pays for its own index."""
    from jakteristics import compute_features

    from fieldkit.mbes.arithmetic.features import all_features

    neighbours = all_features(build(), [radius])[:, 0, 0].mean()  # this also compiles
    ours = best_times([lambda n=n: all_features(build(), [radius], n) for n in (1, 2)], 30)
    names = PEER_FEATURES.split()
    peer = best_times(
        [lambda n=n: compute_features(xyz, radius, num_threads=n, feature_names=names) for n in (1, 2)], 2
    )
    print(f"{title}: {len(xyz):,} soundings, {neighbours:.0f} neighbours")
    for threads, mine, theirs in zip((1, 2), ours * 1e6 / len(xyz), peer * 1e6 / len(xyz), strict=True):
        figures = f"{mine:.2f} us each, jakteristics {theirs:.1f}, ratio {theirs / mine:.0f}"
        print(f"  {threads} thread(s): {figures}; target {target}: {verdict(theirs >= target * mine)}")
    print(f"  two threads over one: {ours[0] / ours[1]:.2f}; target 1.7: {verdict(ours[0] >= 1.7 * ours[1])}")


def features():
    from fieldkit.mbes.arithmetic.soundings import Cloud, Frame, Grid

    xyz = np.loadtxt(DATA / "colorado_river_soundings.xyz")
    race("Scattered", lambda: Cloud.of(xyz, 0.0856), xyz, 0.83, 7)  # the spacing that its import records
    with rasterio.open(JD211) as dataset:
        z = dataset.read(1, window=Window(500, 350, 768, 768), masked=True).filled(np.nan)
    frame, (rows, columns) = Frame(0.0, 0.0, 2.0, 2.0, *z.shape), np.nonzero(~np.isnan(z))
    race("Grid", lambda: Grid(z, frame), frame.points(rows, columns, z[rows, columns]), 20.01, 35)


def classified(name):
    """CPU seconds, wall seconds and megabytes of the whole command."""
    before = sum(os.times()[2:4])
    wall, memory = measure(*FIELDKIT, "mbes", "classify", name, "--model", "random.json", "--out", f"{name}-map.tif")
    return sum(os.times()[2:4]) - before, wall, memory


def maps():
    with rasterio.open(JD211) as source:
        z, (height, width) = source.read(1), source.shape
        profile = {key: source.profile[key] for key in ("crs", "transform", "nodata", "dtype")}
    with (
        rasterio.Env(GDAL_CACHEMAX=2**24),
        rasterio.open("ten.tif", "w", "GTiff", 2 * width, 5 * height, 1, **profile) as ten,
    ):
        for row in range(5):
            ten.write(np.tile(z, 2), 1, window=Window(0, row * height, 2 * width, height))
    fieldkit("import", "ten.tif", "--name", "ten")
    train_on_random_labels("jd211", JD211, 292, np.ones(7), "--repeats", 3)  # noise grows the deepest trees
    classified("jd211")  # so that the kernels are in the cache
    (cpu, wall, memory), (cpu_10, wall_10, memory_10) = classified("jd211"), classified("ten")
    met = verdict(cpu <= 15 and memory <= 1000)
    print(f"Classify JD211: {cpu:.1f} s CPU, {wall:.1f} s wall, {memory:.0f} MB; target 15 s CPU, 1 GB: {met}")
    ratio = max(cpu_10 / cpu, wall_10 / wall)
    figures = f"{cpu_10:.1f} s CPU, {wall_10:.1f} s wall, {memory_10:.0f} MB, ratio {ratio:.1f}"
    print(f"Ten times JD211: {figures}; target 12, 1.5 GB: {verdict(ratio <= 12 and memory_10 <= 1500)}")


def validation():
    fieldkit("import", FERNANDINA, "--name", "fernandina")
    found = fieldkit("train", "fernandina", "--stations", DATA / "fernandina_ground_truth.csv", "--out", "real.json")
    score = found["balanced_accuracy"]
    print(f"Fernandina: balanced accuracy {score:.2f}; target 0.24 to 0.45: {verdict(0.24 <= score <= 0.45)}")
    for name, each in (found["classifiers"] | found["baselines"]).items():
        figures = f"{each['balanced_accuracy']:.2f} ({each['lowest']:.2f} to {each['highest']:.2f})"
        print(f"  {name}: {figures}; at random {each['optimistic_random_split_balanced_accuracy']:.2f}")
    for name, path in (("fernandina", FERNANDINA), ("jd211", JD211)):
        found, majority = train_on_random_labels(name, path, 440, PAPER_COUNTS)
        met = verdict(found["accuracy"] <= majority + 0.02 and not found["beats_baselines"])
        print(
            f"Random labels on {name}: accuracy {found['accuracy']:.3f}, majority {majority:.3f}; target +0.02: {met}"
        )


def main():
    # Maps go first: a child's peak memory is never reported as less than its parent's.
    parts = [part for part in (maps, validation, features) if part.__name__ in (sys.argv[1:] or [part.__name__])]
    if not JD211.exists():
        sys.exit(f"The real surveys are not in {DATA}.")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["FIELDKIT_DB"] = "benchmark.db"
        fieldkit("import", JD211, "--name", "jd211")
        for part in parts:
            part()


if __name__ == "__main__":
    main()

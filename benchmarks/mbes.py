"""Seabed features beside jakteristics, whole maps, and the validation bars. Run: python -m benchmarks.mbes [PART...]

PART is features, job, maps, terrain or validation. They need the real surveys beside the checkout, and the first two
need `pip install jakteristics`.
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
from rasterio import Affine
from rasterio.windows import Window

from benchmarks.common import FIELDKIT, measure, verdict

DATA = Path(__file__).resolve().parent.parent.parent / "shared" / "data" / "mbes"
JD211, FERNANDINA = DATA / "jd211_2m.bag", DATA / "fernandina_bathy_10m.tif"
STATIONS = DATA / "fernandina_ground_truth.csv"
PAPER_COUNTS = np.array([144, 36, 5, 254, 2725, 6])  # of each class, in the test rows of CIDCO's log
PEER_FEATURES = (  # those of ours that jakteristics has
    "eigenvalue_sum omnivariance eigenentropy anisotropy planarity linearity surface_variation sphericity verticality"
)


def fieldkit(*arguments):
    command = [*FIELDKIT, "mbes", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def train_on_random_labels(name, path, count, shares, *options, out="random.json"):
    random = np.random.default_rng(0)
    with rasterio.open(path) as dataset:
        cells = random.choice(np.argwhere(dataset.read_masks(1)), count, replace=False)
        x, y = rasterio.transform.xy(dataset.transform, *cells.T)
    labels = random.choice(len(shares), count, p=shares / shares.sum())
    with Path("random.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("x", "y", "class"), *zip(x, y, labels, strict=True)])
    found = fieldkit("train", name, "--stations", "random.csv", "--out", out, *options)
    return found, np.bincount(labels).max() / count


def best_times(calls, rounds):
    """The least wall time of each call. They take turns, so that a busy moment does not fall on one alone."""
    times = np.empty((rounds, len(calls)))
    for place in np.ndindex(times.shape):
        started = time.perf_counter()
        calls[place[1]]()
        times[place] = time.perf_counter() - started
    return times.min(axis=0)


def race(build, xyz, radius):
    """Microseconds for each sounding, on one thread and on two: ours, and then those of jakteristics.

    Both sides start from a bare array, so each pays for its own index.
    """
    from jakteristics import compute_features

    from fieldkit.mbes.arithmetic.features import all_features

    all_features(build(), [radius])  # which compiles
    ours = best_times([lambda n=n: all_features(build(), [radius], n) for n in (1, 2)], 20)
    names = PEER_FEATURES.split()
    peer = best_times(
        [lambda n=n: compute_features(xyz, radius, num_threads=n, feature_names=names) for n in (1, 2)], 1
    )
    return ours * 1e6 / len(xyz), peer * 1e6 / len(xyz)


def races():
    """On scattered soundings and on a grid, each with about 300 neighbours."""
    from fieldkit.mbes.arithmetic.soundings import Cloud, Frame, Grid

    xyz = np.loadtxt(DATA / "colorado_river_soundings.xyz")
    scattered = race(lambda: Cloud.of(xyz, 0.0856), xyz, 0.83)  # the spacing that its import records
    with rasterio.open(JD211) as dataset:
        z = dataset.read(1, window=Window(500, 350, 768, 768), masked=True).filled(np.nan)
    frame, (rows, columns) = Frame(0.0, 0.0, 2.0, 2.0, *z.shape), np.nonzero(~np.isnan(z))
    grid = race(lambda: Grid(z, frame), frame.points(rows, columns, z[rows, columns]), 20.01)
    return {"scattered": scattered, "grid": grid}


def features():
    for title, (ours, peer) in races().items():
        for threads, mine, theirs in zip((1, 2), ours, peer, strict=True):
            figures = f"{mine:.2f} us each, jakteristics {theirs:.1f}, ratio {theirs / mine:.0f}"
            print(f"{title}, {threads} thread(s): {figures}")


def job():
    """From Fernandina's files to a validated map of every cell, beside the same job with the usual libraries."""
    steps = (
        ("import", FERNANDINA, "--name", "job"),
        ("train", "job", "--stations", STATIONS, "--out", "job.json"),
    )
    costs = [*(measure(*FIELDKIT, "mbes", *step) for step in steps), classified("job", "job.json")]
    wall_s, cpu_s = sum(cost.wall_s for cost in costs), sum(cost.cpu_s for cost in costs)
    peer = measure(sys.executable, Path(__file__).with_name("seabed_peer.py"), FERNANDINA, STATIONS, "peer.tif")
    print(f"The whole job: {wall_s:.1f} s, {cpu_s:.1f} s CPU, {max(cost.megabytes for cost in costs):.0f} MB")
    print(f"  the peer: {peer.wall_s:.1f} s, {peer.cpu_s:.1f} s CPU, {peer.megabytes:.0f} MB")
    print(f"  {peer.cpu_s / cpu_s:.1f} times its speed by CPU time; target 10: {verdict(peer.cpu_s >= 10 * cpu_s)}")


def classified(name, model):
    """The cost of the whole command. Every sounding is voted on, wherever the model applies."""
    options = ("--model", model, "--out", f"{name}-map.tif", "--force", "--extrapolate")
    return measure(*FIELDKIT, "mbes", "classify", name, *options)


def write_tiled(path, values, down, across, **profile):
    height, width = values.shape
    with (
        rasterio.Env(GDAL_CACHEMAX=2**24),
        rasterio.open(path, "w", "GTiff", across * width, down * height, 1, **profile) as tiled,
    ):
        for row in range(down):
            tiled.write(np.tile(values, across), 1, window=Window(0, row * height, across * width, height))


def maps():
    with rasterio.open(JD211) as source:
        z, profile = source.read(1), {key: source.profile[key] for key in ("crs", "transform", "nodata", "dtype")}
    write_tiled("ten.tif", z, 5, 2, **profile)
    fieldkit("import", "ten.tif", "--name", "ten")
    loudness = np.random.default_rng(0).normal(-25, 3, np.multiply(z.shape, 2) // 3 + 1).astype("float32")
    coarser = Affine(3, 0, profile["transform"].c, 0, -3, profile["transform"].f)
    loudness[:, ::40] = profile["nodata"]
    write_tiled("loudness.tif", loudness, 5, 2, **profile | {"transform": coarser})
    for name in ("jd211", "ten"):
        fieldkit("layer", name, "loudness.tif", "--as", "backscatter")
    for predictors in ("shape", "all"):  # noise grows the deepest trees
        options = ("--repeats", 3, "--predictors", predictors)
        train_on_random_labels("jd211", JD211, 292, np.ones(7), *options, out=f"{predictors}.json")
    for name, title in (("jd211", "JD211"), ("ten", "ten times JD211")):
        (_, shape_cpu, shape_memory), (_, cpu, memory) = classified(name, "shape.json"), classified(name, "all.json")
        print(f"Classify {title}, on shape alone: {shape_cpu:.1f} s CPU, {shape_memory:.0f} MB")
        figures = f"{cpu:.1f} s CPU, {memory:.0f} MB, ratio {cpu / shape_cpu:.2f}"
        met = verdict(cpu <= 1.5 * shape_cpu and memory <= 1500)
        print(f"  with terrain and a layer: {figures}; target 1.5, 1.5 GB: {met}")
    fieldkit("layer", "jd211", "--as", "backscatter", "--remove")


def terrain():
    from fieldkit.mbes.arithmetic.terrain import all_terrain
    from fieldkit.mbes.surveys import open_seabed

    soundings, cells = open_seabed(os.environ["FIELDKIT_DB"], "jd211").soundings, (5, 30, 100, 250)
    times = best_times([lambda n=n: all_terrain(soundings, (6, 2 * n), 1) for n in cells], 3)
    for count, seconds in zip(cells, times, strict=True):
        print(f"Terrain of JD211, broad BPI out to {count} cells: {seconds:.2f} s, ratio {seconds / times[0]:.1f}")


def validation():
    fieldkit("import", FERNANDINA, "--name", "fernandina")
    fieldkit("layer", "fernandina", DATA / "fernandina_backscatter_10m.tif", "--as", "backscatter")
    found = fieldkit("train", "fernandina", "--stations", STATIONS, "--out", "real.json")
    score = found["balanced_accuracy"]
    print(f"Fernandina: balanced accuracy {score:.2f}; target 0.24 to 0.45: {verdict(0.24 <= score <= 0.45)}")
    for name, each in (found["classifiers"] | found["baselines"]).items():
        figures = f"{each['balanced_accuracy']:.2f} ({each['lowest']:.2f} to {each['highest']:.2f})"
        print(f"  {name}: {figures}; at random {each['optimistic_random_split_balanced_accuracy']:.2f}")
    for each in found["groups"]:
        figures = f"adds {each['adds']:+.2f} ({each['adds_least']:+.2f} to {each['adds_most']:+.2f})"
        print(f"  with {each['group']}: {each['balanced_accuracy']:.2f}, {figures}")
    fieldkit("classify", "fernandina", "--model", "real.json", "--out", "real.tif")
    with rasterio.open("real.tif") as map_, rasterio.open(FERNANDINA) as source:
        depths, held = -source.read(1)[map_.read(1) != 255], np.count_nonzero(source.read_masks(1))
    deep = (depths > 800).mean()
    print(f"  classed: {len(depths) / held:.1%}; of that, below 800 m: {deep:.1%}; target 2%: {verdict(deep < 0.02)}")
    for name, path in (("fernandina", FERNANDINA), ("jd211", JD211)):
        found, majority = train_on_random_labels(name, path, 440, PAPER_COUNTS)
        met = verdict(found["accuracy"] <= majority + 0.02 and not found["beats_commonest"])
        print(
            f"Random labels on {name}: accuracy {found['accuracy']:.3f}, majority {majority:.3f}; target +0.02: {met}"
        )


def main():
    # Maps go first: a child's peak memory is never reported as less than its parent's.
    parts = [
        part
        for part in (maps, job, validation, terrain, features)
        if part.__name__ in (sys.argv[1:] or [part.__name__])
    ]
    if not JD211.exists():
        sys.exit(f"The real surveys are not in {DATA}.")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["FIELDKIT_DB"] = "benchmark.db"
        fieldkit("import", JD211, "--name", "jd211")
        for part in parts:
            part()


if __name__ == "__main__":
    main()

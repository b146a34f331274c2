"""Constructed sites, and the commands that the tests run on them."""

import numpy as np

QUICK = ("--neurons", 10, "--repeats", 1)
TRAIN = ("elm", "train", "--table", "sites.csv", "--out", "m.json", *QUICK)
PREDICT = ("elm", "predict", "m.json", "--table", "new.csv")
NEW = {"silt": 5, "shade": 5, "depth": 5}


def sites(count=40, **more):
    """HBI is 2 + 0.8 silt - 0.2 shade, with noise."""
    chance, rows = np.random.default_rng(0), []
    for n in range(count):
        silt, shade, depth = chance.uniform(2, 8, 3).round(2)
        hbi = round(2 + 0.8 * silt - 0.2 * shade + chance.normal(0, 0.6), 2)
        rows.append({"site": f"{n:03}", "silt": silt, "shade": shade, "depth": depth, "hbi": hbi} | more)
    return rows

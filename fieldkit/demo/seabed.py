"""A constructed bay, as a sonar and a drop camera would report it: rough rock, rippled sand and smooth mud."""

from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter

from fieldkit.overwrite import replacing
from fieldkit.writers.results import Column, ResultTable
from fieldkit.writers.tables import write_table

CRS = "EPSG:32630"

_SIDE_M, _STATIONS, _WEST, _SOUTH = 300, 120, 400_000, 5_500_000
_SUBSTRATES = ("mud", "sand", "rock")


def write_bay(soundings: Path, stations: Path) -> None:
    """An XYZ file of depths a metre apart, and a table of ground-truth stations."""
    chance = np.random.default_rng(2026)
    north, east = np.mgrid[:_SIDE_M, :_SIDE_M]
    patches = gaussian_filter(chance.normal(size=east.shape), 22)
    kind = np.digitize(patches, np.quantile(patches, [0.35, 0.72]))
    relief = [
        np.zeros(east.shape),
        0.12 * np.sin((east + 0.4 * north) * 2 * np.pi / 7),
        3 * gaussian_filter(chance.normal(size=east.shape), 1.5),
    ]
    depth = 12 + 0.03 * east + 0.01 * north - np.choose(kind, relief) + chance.normal(0, 0.015, east.shape)
    with replacing(soundings, "demo") as path:
        xyz = np.column_stack([_WEST + east.ravel(), _SOUTH + north.ravel(), depth.ravel()])
        np.savetxt(path, xyz, fmt="%d %d %.3f", header="Constructed, not surveyed.", encoding="utf-8")
    rows, columns = chance.integers(10, _SIDE_M - 10, (2, _STATIONS))
    seen = [_SUBSTRATES[each] for each in kind[rows, columns]]
    x, y = Column("x", (_WEST + columns).tolist(), "number"), Column("y", (_SOUTH + rows).tolist(), "number")
    write_table(stations, ResultTable("Demo stations", [x, y, Column("substrate", seen)]))

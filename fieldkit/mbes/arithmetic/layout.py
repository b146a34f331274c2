"""How points lie: their spacing, whether they are a grid, and which are far from the rest."""

import math

import numpy as np

from fieldkit.mbes.arithmetic.binned import extent
from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.arithmetic.soundings import MOST_CELLS, Box, Frame, Grid, scratch

DEEPEST_M = 12_000
_SAMPLE = 200_000
_OFF_NODE = 0.02  # of a cell: what rounding in a text file may move a node by
_STRAY_WIDTHS = 10
_TALLEST_RELIEF = 500  # a wreck or a pinnacle on a level bed is no stray


def find_strays(xyz: Array) -> Array:
    """Which points lie ten survey widths beyond the middle 98% of them, as a dropped digit or a 0, 0 fix does."""
    if len(xyz) < 10:
        return np.zeros(len(xyz), bool)
    sample = np.sort(xyz[:: len(xyz) // _SAMPLE + 1], axis=0)
    spare = math.ceil(len(sample) / 100)
    low, high = sample[spare], sample[-1 - spare]
    across = _STRAY_WIDTHS * (high - low)[:2].max() or math.inf
    allowed = np.array([across, across, max(_STRAY_WIDTHS * (high - low)[2], _TALLEST_RELIEF)])
    return np.asarray(((xyz < low - allowed) | (xyz > high + allowed)).any(axis=1))


def _cell_numbers(xyz: Array, box: Box, side: float) -> Array:
    across = int((box.east - box.west) / side) + 1
    return ((box.north - xyz[:, 1]) / side).astype(np.int64) * across + ((xyz[:, 0] - box.west) / side).astype(np.int64)


def scattered_spacing(xyz: Array) -> float:
    """The square root of covered area per point. The area is that of the occupied bins, each four spacings square."""
    box = Box(*extent(xyz))
    spacing = max(box.east - box.west, box.north - box.south) / math.sqrt(len(xyz))
    for _ in range(6):
        cells = _cell_numbers(xyz, box, 4 * spacing)
        cells.sort()
        occupied = np.count_nonzero(cells[1:] != cells[:-1]) + 1
        earlier, spacing = spacing, min(spacing, 4 * spacing * math.sqrt(occupied / len(xyz)))
        if spacing > 0.95 * earlier:
            break
    return float(f"{spacing:.3g}")  # rounded, so that the default radii are figures that can be typed


def _lattice(values: Array) -> tuple[float, float] | None:
    """The first node and the step of evenly spaced coordinates, some of which may be missing."""
    nodes = np.unique(values)
    gaps = np.diff(nodes)
    if len(nodes) < 3 or len(nodes) > len(values) / 2:
        return None
    places = np.concatenate([[0], np.rint(gaps / gaps[gaps < 1.5 * gaps.min()].mean()).cumsum()])
    step = float((nodes[-1] - nodes[0]) / places[-1])
    # The plainest step that fits is the true one. A step a hair too long would lose the nodes that lie on a circle.
    rounding = max(4 * np.abs(nodes - nodes[0] - places * step).max(), 4 * np.spacing(np.abs(nodes).max()))
    step = next(s for digits in range(1, 18) if abs((s := float(f"{step:.{digits}g}")) - step) * places[-1] <= rounding)
    fits = np.abs(nodes - nodes[0] - places * step).max() <= _OFF_NODE * step
    return (float(nodes[0]), step) if fits else None


def as_grid(xyz: Array) -> Grid | None:
    """The grid that these points were exported from, if they were."""
    if not (along := _lattice(xyz[:, 0])) or not (down := _lattice(-xyz[:, 1])):
        return None
    (x, cell_x), (y, cell_y) = along, down
    columns, rows = np.rint((xyz[:, 0] - x) / cell_x).astype(np.int64), np.rint((-xyz[:, 1] - y) / cell_y).astype(int)
    height, width = int(rows.max()) + 1, int(columns.max()) + 1
    if height * width > MOST_CELLS or not 0.25 <= cell_x / cell_y <= 4:
        return None
    cells, order = np.unique(rows * width + columns, return_inverse=True)
    # Coordinates rounded to the centimetre lie on a lattice too, but a sparse one, or with two depths at a node.
    z = np.empty(len(cells))
    z[order] = xyz[:, 2]
    if np.count_nonzero(np.diff(cells) == 1) < len(cells) / 2 or (z[order] != xyz[:, 2]).any():
        return None
    if abs(cell_x - cell_y) * min(height, width) < _OFF_NODE * cell_x:  # square, but for rounding
        cell_x = cell_y = cell_x if width >= height else cell_y
    frame = Frame(x - cell_x / 2, -y + cell_y / 2, cell_x, cell_y, height, width)
    return Grid(_filled(frame, cells, z), frame, order)


def empty_grid(frame: Frame, dtype: type = np.float64) -> Array:
    z = scratch((frame.rows, frame.columns), dtype)
    z.fill(np.nan)
    return z


def _filled(frame: Frame, cells: Array, values: Array) -> Array:
    z = empty_grid(frame)
    z.reshape(-1)[cells] = values
    return z


def gridded(xyz: Array, cell_m: float) -> Grid:
    """The median z in each cell. Cell edges fall on whole multiples of the size, so that surveys line up."""
    box = Box(*extent(xyz))
    west, north = math.floor(box.west / cell_m) * cell_m, math.ceil(box.north / cell_m) * cell_m
    box = box._replace(west=min(west, box.west), north=max(north, box.north))
    frame = Frame.covering(box, cell_m)
    cells = _cell_numbers(xyz, box, cell_m)
    order = np.lexsort((xyz[:, 2], cells))
    z = xyz[order, 2]
    distinct, firsts, counts = np.unique(cells[order], return_index=True, return_counts=True)
    return Grid(_filled(frame, distinct, (z[firsts + (counts - 1) // 2] + z[firsts + counts // 2]) / 2), frame)

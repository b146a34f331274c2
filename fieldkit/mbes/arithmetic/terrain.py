"""Slope, bathymetric position (BPI) and ruggedness (VRM), by the rules of Esri's Benthic Terrain Modeler.

They are worked out on the cells of the survey's map, a square at a time. The mean of a ring of cells is a convolution,
taken by Fourier transform, so that a broad ring costs about as much as a fine one.
"""

import math
import os
from collections.abc import Callable, Sequence

import numpy as np
from scipy import fft

from fieldkit.errors import ModelError
from fieldkit.mbes.arithmetic.compiled import Array, on_all_cores
from fieldkit.mbes.arithmetic.features import WIDEST_IN_SPACINGS, reach
from fieldkit.mbes.arithmetic.rasters import cells_in, map_frame
from fieldkit.mbes.arithmetic.soundings import TILE, Frame, Grid, Soundings, scratch

TERRAIN = ("slope_deg", "bpi_fine_m", "bpi_broad_m", "vrm")
BPI_IN_SPACINGS = (10, 30)

_RING_STARTS = (1 / 2, 1 / 3)  # of the outer radius: by default, Esri's rings of 5 to 10 and 10 to 30 cells
_MOST_THREADS = 4  # each holds a square's transforms in memory


def choose_bpi(soundings: Soundings, radii_m: Sequence[float] = ()) -> tuple[float, ...]:
    """The outer radii of the fine and the broad ring: those asked for, or else the defaults."""
    radii = tuple(sorted(radii_m)) or tuple(n * soundings.spacing for n in BPI_IN_SPACINGS)
    widest = WIDEST_IN_SPACINGS * soundings.spacing
    if len(radii) != len(BPI_IN_SPACINGS) or radii[-1] > widest:
        raise ModelError(
            f"BPI takes two radii, a fine and a broad, of at most {WIDEST_IN_SPACINGS} spacings. That is {widest:.4g} m"
            " here. Choose them with --bpi."
        )
    return radii


def _neighbours(values: Array) -> dict[tuple[int, int], Array]:
    """For all but the outermost cells, the value that lies so many rows down and columns along."""
    rows, columns = values.shape
    return {
        (down, along): values[1 + down : rows - 1 + down, 1 + along : columns - 1 + along]
        for down in (-1, 0, 1)
        for along in (-1, 0, 1)
    }


def _gradient(z: Array, frame: Frame) -> tuple[Array, Array]:
    """Differences over 3 by 3 cells, weighted 1-2-1. A missing neighbour takes the centre's value."""
    around = _neighbours(z)
    centre = around.pop((0, 0))
    east, south = np.zeros_like(centre), np.zeros_like(centre)
    for (down, along), neighbour in around.items():
        rise = neighbour - centre
        rise[np.isnan(rise)] = 0
        if along:
            east += along * (2 - abs(down)) * rise
        if down:
            south += down * (2 - abs(along)) * rise
    return east / (8 * frame.cell_x), south / (8 * frame.cell_y)


def _sum_of_nine(values: Array) -> Array:
    rows = values[:-2] + values[1:-1] + values[2:]
    return np.asarray(rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:])


def slope_and_vrm(z: Array, frame: Frame) -> tuple[Array, Array]:
    """For all but a margin of two cells. VRM is 1 minus the length of the mean unit normal over 3 by 3 cells."""
    east, south = _gradient(z, frame)
    held, steepness = ~np.isnan(z[1:-1, 1:-1]), east**2 + south**2
    up = held / np.sqrt(1 + steepness)
    length = np.sqrt(sum(_sum_of_nine(part) ** 2 for part in (east * up, south * up, up)))
    vrm = 1 - length / np.maximum(_sum_of_nine(held.view(np.uint8)), 1)
    return np.degrees(np.arctan(np.sqrt(steepness[1:-1, 1:-1]))), np.maximum(vrm.round(12), 0)


class _Rings:
    """The fine and the broad ring, transformed once for all the squares of a map."""

    def __init__(self, frame: Frame, radii_m: Sequence[float]) -> None:
        self.margin = max(int(reach(max(radii_m)) / min(frame.cell_x, frame.cell_y)), 2)
        self.side = (4 if self.margin <= TILE // 2 else 8) * TILE  # the margin must stay a small part of the work
        self._shape = [
            fft.next_fast_len(min(self.side, cells) + 2 * self.margin, real=True)
            for cells in (frame.rows, frame.columns)
        ]
        down, along = (np.minimum(np.arange(size), np.arange(size, 0, -1)) for size in self._shape)
        distance = np.hypot(down[:, None] * frame.cell_y, along * frame.cell_x)
        self._rings = [
            fft.rfft2((reach(start * outer) - distance < 1e-6 * outer) & (distance <= reach(outer))).real
            for start, outer in zip(_RING_STARTS, radii_m, strict=True)
        ]

    def positions(self, z: Array, rows: Array, columns: Array) -> list[Array]:
        """How far these cells stand above the mean of each ring. It is 0 where a ring is empty."""
        held = ~np.isnan(z)
        heights = np.where(held, z - z[rows[0], columns[0]], 0)
        transforms = [fft.rfft2(each, self._shape) for each in (heights, held)]
        found = []
        for ring in self._rings:
            total, count = (fft.irfft2(each * ring, self._shape)[rows, columns] for each in transforms)
            above = heights[rows, columns] - total / np.maximum(count.round(), 1)
            found.append(np.where(count > 0.5, above, 0).round(9))  # a level bed's round-off is not relief
        return found


def _for_each_square(
    soundings: Soundings,
    bpi_m: Sequence[float],
    use: Callable[[Array, Array], None],
    threads: int | None,
    only: Array | None = None,
) -> None:
    frame = map_frame(soundings)
    rings = _Rings(frame, bpi_m)
    side, margin = rings.side, rings.margin

    def work(square: tuple[int, int]) -> None:
        top, left = square[0] * side, square[1] * side
        window = slice(top, min(top + side, frame.rows)), slice(left, min(left + side, frame.columns))
        cells = cells_in(soundings, frame, *window, margin)
        if not len(cells.numbers):
            return
        inner = cells.mean_z[margin - 2 : len(cells.mean_z) - margin + 2, margin - 2 : -margin + 2 or None]
        slope, vrm = (each[cells.rows, cells.columns] for each in slope_and_vrm(inner, frame))
        fine, broad = rings.positions(cells.mean_z, cells.rows + margin, cells.columns + margin)
        use(cells.numbers, np.column_stack([slope, fine, broad, vrm]))

    if only is None:
        squares = set(np.ndindex(math.ceil(frame.rows / side), math.ceil(frame.columns / side)))
    else:
        if isinstance(soundings, Grid):
            rows, columns = (TILE * each for each in soundings.tiles_of(only))
        else:
            rows, columns = frame.cells_of(soundings.xyz[only])
        squares = set(zip((rows // side).tolist(), (columns // side).tolist(), strict=True))
    on_all_cores(work, sorted(squares), min(threads or os.cpu_count() or 1, _MOST_THREADS))


def all_terrain(
    soundings: Soundings, bpi_m: Sequence[float], threads: int | None = None, dtype: type = np.float32
) -> Array:
    """On disk, a row of TERRAIN for each sounding."""
    table = scratch((len(soundings), len(TERRAIN)), dtype)
    _for_each_square(soundings, bpi_m, table.__setitem__, threads)
    return table


def terrain_at(soundings: Soundings, numbers: Array, bpi_m: Sequence[float], threads: int | None = None) -> Array:
    """The rows of `all_terrain` for these soundings alone."""
    distinct, places = np.unique(numbers, return_inverse=True)
    table = np.empty((len(distinct), len(TERRAIN)), np.float32)

    def keep(found: Array, values: Array) -> None:
        wanted = np.isin(found, distinct)
        table[np.searchsorted(distinct, found[wanted])] = values[wanted]

    _for_each_square(soundings, bpi_m, keep, threads, distinct)
    return table[places]

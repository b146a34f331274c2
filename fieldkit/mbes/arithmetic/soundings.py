"""A survey's soundings, as a grid or a cloud. Either is read a window at a time, so its arrays may stay on disk.

Soundings are numbered from 0 in the order in which they are held. Every result is an array in that order.
"""

import math
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import DTypeLike

from fieldkit.errors import ModelError
from fieldkit.mbes.arithmetic.binned import extent, sort_into_bins
from fieldkit.mbes.arithmetic.compiled import Array

TILE = 128  # cells along a tile of a grid, or spacings along a tile of a cloud; a row's count must fit a byte
BLOCKS_IN_TILE = 8
MOST_CELLS = 2_000_000_000


class Box(NamedTuple):
    west: float
    south: float
    east: float
    north: float

    def grown(self, by: float) -> "Box":
        return Box(self.west - by, self.south - by, self.east + by, self.north + by)


@dataclass(frozen=True)
class Frame:
    """Rows of cells from the north-west corner."""

    west: float
    north: float
    cell_x: float
    cell_y: float
    rows: int
    columns: int

    def __post_init__(self) -> None:
        if self.rows * self.columns > MOST_CELLS:
            raise ModelError(
                f"That takes a grid of {self.rows:,} by {self.columns:,} cells, over the limit of {MOST_CELLS:,}."
                " Use larger cells, or import areas that lie far apart as separate surveys."
            )

    @classmethod
    def covering(cls, box: Box, cell: float) -> Self:
        rows, columns = int((box.north - box.south) / cell) + 1, int((box.east - box.west) / cell) + 1
        return cls(box.west, box.north, cell, cell, rows, columns)

    @property
    def box(self) -> Box:
        return Box(self.west, self.north - self.rows * self.cell_y, self.west + self.columns * self.cell_x, self.north)

    def cells_of(self, xyz: Array) -> tuple[Array, Array]:
        rows, columns = (self.north - xyz[:, 1]) / self.cell_y, (xyz[:, 0] - self.west) / self.cell_x
        return np.floor(rows).astype(np.int64), np.floor(columns).astype(np.int64)

    def window(self, box: Box) -> tuple[slice, slice]:
        """The rows and columns that a box touches."""
        rows = np.floor((self.north - np.array([box.north, box.south])) / self.cell_y) + np.arange(2)
        columns = np.floor((np.array([box.west, box.east]) - self.west) / self.cell_x) + np.arange(2)
        return slice(*map(int, rows.clip(0, self.rows))), slice(*map(int, columns.clip(0, self.columns)))

    def points(self, rows: Array, columns: Array, z: Array) -> Array:
        x, y = self.west + (columns + 0.5) * self.cell_x, self.north - (rows + 0.5) * self.cell_y
        return np.column_stack([x, y, z])


def scratch(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """An array in a temporary file that goes when the array does, for results that may not fit in memory."""
    with tempfile.TemporaryFile() as file:
        # Writing to a mapped file on a full disk kills the process, so the space is claimed first.
        size = math.prod(shape) * np.dtype(dtype).itemsize
        try:
            for start in range(0, size, 2**22):
                file.write(bytes(min(2**22, size - start)))
            file.flush()
        except OSError as error:
            raise ModelError(
                f"This needs {size / 1e6:,.0f} MB of working space in {tempfile.gettempdir()}: {error.strerror}."
            ) from None
        return np.asarray(np.memmap(file, dtype, "r+", shape=shape))


def _fullest_first(counts: Array, down: int, across: int) -> list[tuple[int, int]]:
    """The tiles that hold soundings, from the counts in their parts. In this order, all cores finish together."""
    for axis, parts in enumerate((down, across)):
        counts = np.add.reduceat(counts, np.arange(0, counts.shape[axis], parts), axis)
    return [(row, column) for row, column in np.argwhere(counts)[np.argsort(-counts[counts > 0])].tolist()]


@dataclass(frozen=True, eq=False)
class Grid:
    z: Array  # north row first, with NaN in the gaps; soundings are numbered along the rows
    frame: Frame
    order: Array | None = None  # for a grid that came as points, the number of the sounding on each line

    @property
    def spacing(self) -> float:
        return max(self.frame.cell_x, self.frame.cell_y)

    @property
    def box(self) -> Box:
        return self.frame.box

    @cached_property
    def _firsts(self) -> Array:
        """The number of the first sounding in each row of each tile, and then the count."""
        cuts = np.arange(0, self.frame.columns, TILE)
        bands = (self.z[top : top + TILE] for top in range(0, self.frame.rows, TILE))
        counts = [
            np.add.reduceat((band == band).view(np.uint8), cuts, axis=1, dtype=np.uint8).ravel() for band in bands
        ]
        return np.concatenate([[0], *counts]).cumsum()

    @property
    def _across(self) -> int:
        return math.ceil(self.frame.columns / TILE)

    def __len__(self) -> int:
        return int(self._firsts[-1])

    def tiles(self) -> list[tuple[int, int]]:
        return _fullest_first(np.diff(self._firsts).reshape(-1, self._across), TILE, 1)

    def tiles_of(self, numbers: Array) -> tuple[Array, Array]:
        rows, columns = np.divmod(np.searchsorted(self._firsts, numbers, "right") - 1, self._across)
        return rows // TILE, columns

    def z_of(self, numbers: Array) -> Array:
        """The heights of soundings that all lie in one tile."""
        row, column = (TILE * int(each[0]) for each in self.tiles_of(numbers[:1]))
        window = slice(row, row + TILE), slice(column, column + TILE)
        held = self.numbers_in(*window)
        return np.asarray(self.z[window][held >= 0][np.searchsorted(held[held >= 0], numbers)])

    def numbers_in(self, rows: slice, columns: slice) -> Array:
        """The number of the sounding in each cell of a window, or -1."""
        tile, skipped = divmod(columns.start, TILE)
        held = ~np.isnan(self.z[rows, tile * TILE : columns.stop])
        firsts = self._firsts[tile : -1 : self._across][rows, None]
        return np.where(held, firsts + held.cumsum(axis=1) - 1, -1)[:, skipped:]

    def around(self, box: Box) -> tuple[Array, Array]:
        """The numbers and positions of the soundings in a box, and perhaps of some beside it."""
        rows, columns = self.frame.window(box)
        if columns.start == columns.stop:
            return np.empty(0, np.int64), np.empty((0, 3))
        numbers = self.numbers_in(rows, columns)
        down, along = np.nonzero(numbers >= 0)
        z = self.z[rows, columns][down, along]
        return numbers[down, along], self.frame.points(down + rows.start, along + columns.start, z)

    def in_input_order(self, size: int) -> Iterator[tuple[Array, Array]]:
        """Numbers and positions, about `size` at a time."""
        if self.order is not None:
            cells = np.flatnonzero(~np.isnan(self.z))
            for start in range(0, len(self.order), size):
                numbers = self.order[start : start + size]
                rows, columns = np.divmod(cells[numbers], self.frame.columns)
                yield numbers, self.frame.points(rows, columns, self.z[rows, columns])
            return
        step = size // self.frame.columns + 1
        for top in range(0, self.frame.rows, step):
            rows, columns = np.nonzero(~np.isnan(self.z[top : top + step]))
            numbers = self._firsts[top * self._across] + np.arange(len(rows))
            yield numbers, self.frame.points(rows + top, columns, self.z[rows + top, columns])


@dataclass(frozen=True, eq=False)
class Cloud:
    xyz: Array  # block by block, along the rows of `frame`
    frame: Frame  # its cells are the blocks
    order: Array  # the number of the sounding on each line of the input
    starts: Array  # the number of the first sounding in each block, and then the count
    spacing: float

    @classmethod
    def of(cls, xyz: Array, spacing: float) -> Self:
        xyz = np.require(xyz, np.float64, ["C", "W"])
        frame = Frame.covering(Box(*extent(xyz)), spacing * TILE / BLOCKS_IN_TILE)
        Frame.covering(frame.box, 2 * spacing)  # refuses a cloud too spread out to be mapped
        ordered, order, starts = sort_into_bins(xyz, frame.west, frame.north, frame.cell_x, frame.rows, frame.columns)
        return cls(ordered, frame, order, starts, spacing)

    def __len__(self) -> int:
        return len(self.xyz)

    @cached_property
    def box(self) -> Box:
        x, y = self.xyz[:, 0], self.xyz[:, 1]
        return Box(float(x.min()), float(y.min()), float(x.max()), float(y.max()))

    def tiles(self) -> list[tuple[int, int]]:
        return _fullest_first(np.diff(self.starts).reshape(-1, self.frame.columns), BLOCKS_IN_TILE, BLOCKS_IN_TILE)

    def tiles_of(self, numbers: Array) -> tuple[Array, Array]:
        rows, columns = np.divmod(np.searchsorted(self.starts, numbers, "right") - 1, self.frame.columns)
        return rows // BLOCKS_IN_TILE, columns // BLOCKS_IN_TILE

    def z_of(self, numbers: Array) -> Array:
        return np.asarray(self.xyz[numbers, 2])

    def runs(self, rows: slice, columns: slice) -> list[tuple[int, int]]:
        """The first and past-the-last sounding in each row of a window of blocks."""
        left, right = max(columns.start, 0), min(columns.stop, self.frame.columns)
        firsts = np.arange(max(rows.start, 0), min(rows.stop, self.frame.rows)) * self.frame.columns
        return list(zip(self.starts[firsts + left].tolist(), self.starts[firsts + right].tolist(), strict=True))

    def in_runs(self, runs: list[tuple[int, int]]) -> tuple[Array, Array]:
        runs = runs or [(0, 0)]
        return np.concatenate([np.arange(*run) for run in runs]), np.concatenate([self.xyz[a:b] for a, b in runs])

    def around(self, box: Box) -> tuple[Array, Array]:
        """The numbers and positions of the soundings in a box, and perhaps of some beside it."""
        return self.in_runs(self.runs(*self.frame.window(box)))

    def in_input_order(self, size: int) -> Iterator[tuple[Array, Array]]:
        for start in range(0, len(self), size):
            numbers = self.order[start : start + size]
            yield numbers, self.xyz[numbers]


Soundings = Grid | Cloud

"""From a value for each sounding to a value for each cell of a map, a band of rows at a time."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.arithmetic.soundings import Box, Frame, Grid, Soundings

NO_DATA = 255  # class 0 is real
# Other reasons for having no class. They are counted apart, and written as no-data.
OUTSIDE = 254  # the model does not apply
TOO_SMALL = 253  # in a patch under the least size, with no neighbour to join
_BAND_CELLS = 500_000


def has_id(ids: Array) -> Array:
    return np.asarray(ids < TOO_SMALL)


@dataclass(frozen=True)
class Band:
    """Some rows of a map, and the soundings that fall in them."""

    top: int
    shape: tuple[int, int]
    numbers: Array
    cells: Array  # counted along the band's rows
    z: Array
    shared: bool  # whether a cell may hold several soundings

    def commonest(self, ids: Array) -> Array:
        """The commonest id in each cell, never an average. A tie goes to the first sounding, to favour no id."""
        ids, cells = ids[self.numbers], self.cells
        if self.shared:
            pairs, seen, counts = np.unique((cells * 256 + ids)[ids != NO_DATA], return_index=True, return_counts=True)
            cells, ids = np.divmod(pairs[np.lexsort((seen, -counts, pairs // 256))], 256)
            cells, firsts = np.unique(cells, return_index=True)
            ids = ids[firsts]
        out = np.full(self.shape, NO_DATA, np.uint8)
        out.reshape(-1)[cells] = ids
        return out

    def mean(self, values: Array) -> Array:
        """The mean in each cell of the values of this band's soundings, leaving out NaN."""
        known, size = ~np.isnan(values), math.prod(self.shape)
        sums, counts = (np.bincount(self.cells[known], weights, size) for weights in (values[known], None))
        return np.divide(sums, counts, out=np.full(size, np.nan, np.float32), where=counts > 0).reshape(self.shape)


def map_frame(soundings: Soundings) -> Frame:
    """A grid's own cells. For a cloud, cells of two spacings: at one spacing a third of them would be empty."""
    return soundings.frame if isinstance(soundings, Grid) else Frame.covering(soundings.box, 2 * soundings.spacing)


def bands(soundings: Soundings, frame: Frame, layers: int = 1) -> Iterator[Band]:
    """The bands of any north-up frame. More `layers` give thinner bands, so that memory stays the same."""
    step = max(_BAND_CELLS // (frame.columns * layers), 1)
    shared = not isinstance(soundings, Grid) or frame != soundings.frame
    for top in range(0, frame.rows, step):
        height = min(step, frame.rows - top)
        south, north = frame.north - (top + height) * frame.cell_y, frame.north - top * frame.cell_y
        numbers, xyz = soundings.around(Box(frame.west, south, frame.box.east, north).grown(1e-6))
        rows, columns = frame.cells_of(xyz)
        inside = (rows >= top) & (rows < top + height) & (columns >= 0) & (columns < frame.columns)
        cells = ((rows - top) * frame.columns + columns)[inside]
        yield Band(top, (height, frame.columns), numbers[inside], cells, xyz[inside, 2], shared)


@dataclass(frozen=True)
class Cells:
    """A window of a map: its soundings with the cell of each, and the heights of its cells and of a margin."""

    numbers: Array
    rows: Array  # counted from the window's corner
    columns: Array
    mean_z: Array


def cells_in(soundings: Soundings, frame: Frame, rows: slice, columns: slice, margin: int) -> Cells:
    """`frame` is that of the survey's map."""
    top, left = rows.start - margin, columns.start - margin
    shape = rows.stop + margin - top, columns.stop + margin - left
    if isinstance(soundings, Grid):
        z = np.full(shape, np.nan)
        held = soundings.z[max(top, 0) : rows.stop + margin, max(left, 0) : columns.stop + margin]
        z[max(-top, 0) :, max(-left, 0) :][: held.shape[0], : held.shape[1]] = held
        numbers = soundings.numbers_in(rows, columns)
        down, along = np.nonzero(numbers >= 0)
        return Cells(numbers[down, along], down, along, z)
    west, north = frame.west + left * frame.cell_x, frame.north - top * frame.cell_y
    numbers, xyz = soundings.around(Frame(west, north, frame.cell_x, frame.cell_y, *shape).box.grown(1e-6))
    places = np.column_stack(frame.cells_of(xyz)) - (top, left)
    near = ((places >= 0) & (places < shape)).all(axis=1)
    cells = places[near] @ (shape[1], 1)
    sums, counts = (np.bincount(cells, weights, math.prod(shape)) for weights in (xyz[near, 2], None))
    z = np.divide(sums, counts, out=np.full(len(sums), np.nan), where=counts > 0).reshape(shape)
    inside = ((places >= margin) & (places < np.subtract(shape, margin))).all(axis=1)
    return Cells(numbers[inside], places[inside, 0] - margin, places[inside, 1] - margin, z)


def areas_m2(soundings: Soundings, ids: Array) -> Array:
    """The area that each id covers on the map. That of NO_DATA is where soundings lie but none has an id."""
    if isinstance(soundings, Grid):
        return tally(ids) * soundings.frame.cell_x * soundings.frame.cell_y
    frame, cells = map_frame(soundings), np.zeros(256)
    for band in bands(soundings, frame):
        cells += tally(band.commonest(ids).reshape(-1)[np.unique(band.cells)])
    return cells * frame.cell_x * frame.cell_y


def tally(ids: Array) -> Array:
    """How often each byte occurs. `bincount` widens what it is given eightfold, so it gets a piece at a time."""
    pieces = (np.bincount(ids[start : start + 2**20], minlength=256) for start in range(0, len(ids), 2**20))
    return sum(pieces, np.zeros(256, np.int64))


def overview(
    soundings: Soundings, longest: int, *layers: Array, tall: int = 1, around: Box | None = None
) -> tuple[Frame, Array, list[Array]]:
    """A picture at most `longest` cells on a side: its frame, its mean z, and the commonest id of each layer.

    It shows the whole survey, or the part of it `around` a box.
    """
    fine = map_frame(soundings)
    box = _box_of(fine, *fine.window(around)) if around else held_box(soundings)
    rows, columns = round((box.north - box.south) / fine.cell_y), round((box.east - box.west) / fine.cell_x)
    merged = math.ceil(max(rows, columns) / longest)
    size = math.ceil(rows / (tall * merged)), math.ceil(columns / merged)
    frame = Frame(box.west, box.north, merged * fine.cell_x, tall * merged * fine.cell_y, *size)
    parts = [[band.mean(band.z), *map(band.commonest, layers)] for band in bands(soundings, frame, tall * merged**2)]
    z, *ids = map(np.concatenate, zip(*parts, strict=True))
    return frame, z, ids


def held_box(soundings: Soundings) -> Box:
    """The map without its empty borders."""
    frame = map_frame(soundings)
    if not isinstance(soundings, Grid):
        return frame.box
    rows, columns = (np.flatnonzero(~np.isnan(np.fmax.reduce(soundings.z, axis=axis))) for axis in (1, 0))
    return _box_of(frame, slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1))


def _box_of(frame: Frame, rows: slice, columns: slice) -> Box:
    west, east = frame.west + columns.start * frame.cell_x, frame.west + columns.stop * frame.cell_x
    return Box(west, frame.north - rows.stop * frame.cell_y, east, frame.north - rows.start * frame.cell_y)

"""Patches: cells of one id that touch along their sides. Small ones can be merged away, and all traced as polygons."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from rasterio import Affine
from rasterio.features import shapes, sieve
from scipy.ndimage import label

from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.arithmetic.mapping import Labels
from fieldkit.mbes.arithmetic.rasters import TOO_SMALL, bands, has_id, map_frame, tally
from fieldkit.mbes.arithmetic.soundings import Frame, Soundings


@dataclass(frozen=True)
class Patch:
    id: int
    rings: list[list[tuple[float, float]]]  # the outline, and then the holes
    area_m2: float


def transform_of(frame: Frame) -> Affine:
    return Affine(frame.cell_x, 0, frame.west, 0, -frame.cell_y, frame.north)


def _whole_map(soundings: Soundings, ids: Array) -> Array:
    return np.concatenate([band.commonest(ids) for band in bands(soundings, map_frame(soundings))])


def merge_small_patches(soundings: Soundings, labels: Labels, least_m2: float) -> None:
    """Give each smaller patch the id of its largest neighbour. One with no neighbour to join becomes TOO_SMALL.

    Cells with no id never gain one. A sounding whose id changes has no confidence, since the vote was for another.
    """
    frame = map_frame(soundings)
    least = math.ceil(least_m2 / (frame.cell_x * frame.cell_y) - 1e-6)
    if least < 2:
        return
    before = _whole_map(soundings, labels.ids)
    after = sieve(before, least, mask=has_id(before)) if least < before.size else before.copy()
    for id_ in np.flatnonzero(tally(after.reshape(-1))[:TOO_SMALL]):
        cells = after == id_
        patches = label(cells)[0][cells]
        after[cells] = np.where(np.bincount(patches)[patches] < least, TOO_SMALL, id_)
    for band in bands(soundings, frame):
        old, new = (each[band.top :].reshape(-1)[band.cells] for each in (before, after))
        own = labels.ids[band.numbers]
        changed = (old != new) & has_id(own) & (own != new)
        labels.ids[band.numbers[changed]], labels.confidence[band.numbers[changed]] = new[changed], np.nan


def _area_m2(ring: list[tuple[float, float]]) -> float:
    x, y = (np.array(ring) - ring[0]).T
    return abs(float(x[:-1] @ y[1:] - x[1:] @ y[:-1])) / 2


def patches_of(soundings: Soundings, ids: Array) -> Iterator[Patch]:
    cells = _whole_map(soundings, ids)
    for shape, id_ in shapes(cells, has_id(cells), transform=transform_of(map_frame(soundings))):
        outline, *holes = rings = shape["coordinates"]
        yield Patch(int(id_), rings, _area_m2(outline) - sum(map(_area_m2, holes)))

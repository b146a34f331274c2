"""A layer's value and texture at each sounding, from its values in the cells of the survey's map."""

import numpy as np
from scipy.ndimage import uniform_filter

from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.arithmetic.rasters import bands, map_frame
from fieldkit.mbes.arithmetic.soundings import Soundings, scratch
from fieldkit.mbes.choices import LAYER_MEASURES

WINDOW = 5  # cells along the square that the mean and the texture are taken over


def layer_measures(soundings: Soundings, values: Array, root_mean_squares: Array | None = None) -> Array:
    """On disk, a row of LAYER_MEASURES for each sounding, which is NaN where its own cell is a gap.

    Texture is the standard deviation. For a layer finer than the map, each cell's root mean square brings in what
    varies inside the cell.
    """
    table, margin = scratch((len(soundings), len(LAYER_MEASURES)), np.float32), WINDOW // 2
    for band in bands(soundings, map_frame(soundings)):
        top = max(band.top - margin, 0)
        rows = slice(top, band.top + band.shape[0] + margin)
        cells = band.cells + (band.top - top) * band.shape[1]
        own = values[rows].astype(float)
        held = ~np.isnan(own)
        squares = (own if root_mean_squares is None else root_mean_squares[rows]) ** 2
        share, total, total_of_squares = (
            uniform_filter(np.where(held, each, 0.0), WINDOW, mode="constant").reshape(-1)[cells]
            for each in (1.0, own, squares)
        )
        share[~held.reshape(-1)[cells]] = np.nan
        mean = total / share
        variance = total_of_squares / share - mean**2
        variance[variance < 1e-11 * mean**2] = 0  # only round-off
        table[band.numbers] = np.column_stack([own.reshape(-1)[cells], mean, np.sqrt(np.maximum(variance, 0))])
    return table

"""Giving every sounding a class or a cluster, tile by tile, so that a survey's features are never all in memory."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from fieldkit.errors import ModelError
from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.arithmetic.eigen import FEWEST_NEIGHBOURS
from fieldkit.mbes.arithmetic.features import at_edge, for_each_tile, has_features
from fieldkit.mbes.arithmetic.rasters import NO_DATA, tally
from fieldkit.mbes.arithmetic.soundings import Soundings, scratch
from fieldkit.progress import Progress


@dataclass(frozen=True)
class Labels:
    """A value for each sounding."""

    ids: Array  # NO_DATA where it has no features; or OUTSIDE, or TOO_SMALL
    confidence: Array  # the winner's share of the vote, or NaN
    edge: Array  # 1 or 0


def label_soundings(
    soundings: Soundings,
    radii: Sequence[float],
    predict: Callable[[Array, Array], tuple[Array, Array]],
    threads: int | None = None,
    progress: Progress | None = None,
) -> Labels:
    """`predict` is given the numbers and features of soundings in one tile, and gives their ids and confidence."""
    labels = Labels(*(scratch((len(soundings),), dtype) for dtype in (np.uint8, np.float32, np.uint8)))

    def label(numbers: Array, features: Array) -> None:
        known = has_features(features)
        labels.edge[numbers] = at_edge(soundings, features, radii)
        labels.ids[numbers[~known]], labels.confidence[numbers[~known]] = NO_DATA, np.nan
        if known.any():
            ids, confidence = predict(numbers[known], features if known.all() else features[known])
            labels.ids[numbers[known]], labels.confidence[numbers[known]] = ids, confidence

    with threadpool_limits(1):  # the tiles already have every core
        for_each_tile(soundings, radii, label, threads, progress)
    if tally(labels.ids)[NO_DATA] == len(soundings):
        raise ModelError(
            f"No sounding has {FEWEST_NEIGHBOURS} neighbours, off one line, within {min(radii):.4g} m. The spacing here"
            f" is {soundings.spacing:.4g} m, so the model needs training with a larger --radius."
        )
    return labels

"""Which soundings lie at each ground-truth station."""

import math
from dataclasses import dataclass

import numpy as np

from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.arithmetic.soundings import Box, Soundings

PAPER_DISTANCE_M = 3.0
SEARCH_SPACINGS = 256  # beyond this, only a lower bound is given for the distance to a station


@dataclass(frozen=True)
class NearSoundings:
    numbers: Array  # nearest first; empty when none is near enough
    z: Array
    distance_m: float  # to the nearest sounding


def default_distance(soundings: Soundings) -> float:
    """The paper's 3 m, or one spacing on a coarser grid, where 3 m would miss most stations."""
    return max(PAPER_DISTANCE_M, soundings.spacing)


def outside_by(box: Box, x: float, y: float) -> float:
    if not math.isfinite(x + y):
        return math.inf
    return math.hypot(max(box.west - x, 0, x - box.east), max(box.south - y, 0, y - box.north))


def match(soundings: Soundings, x: float, y: float, within_m: float, *, every: bool = False) -> NearSoundings:
    """The nearest sounding within a distance, or `every` one. A far station's distance is a lower bound."""
    farthest = max(within_m, SEARCH_SPACINGS * soundings.spacing)
    outside = outside_by(soundings.box, x, y)
    for radius in (within_m, farthest) if outside <= farthest else ():
        numbers, xyz = soundings.around(Box(x, y, x, y).grown(radius))
        distances = np.hypot(xyz[:, 0] - x, xyz[:, 1] - y)
        if (nearest := float(distances.min(initial=math.inf))) <= radius:
            near = np.flatnonzero(distances <= within_m)
            near = near[np.argsort(distances[near], kind="stable")][: None if every else 1]
            return NearSoundings(numbers[near], xyz[near, 2], nearest)
    return NearSoundings(np.empty(0, np.int64), np.empty(0), max(outside, farthest))

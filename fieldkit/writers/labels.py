"""Finding each label a place beside its point, clear of the other labels. Any one unit of length will do."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

_BESIDE = np.array([(1, 1), (1, -1), (-1, 1), (-1, -1), (1, 0), (-1, 0), (0, 1), (0, -1)])
_CLEAR_OF_OTHERS = 3  # times the nearest gap. A label any closer to another marker might be read as that one's

Box = Sequence[float]  # the least x and y, and then the greatest


class Place(NamedTuple):
    x: float  # of the label's middle
    y: float
    tie: tuple[float, float] | None  # where a line from its point meets it, if it stands away


class LabelPlacer:
    def __init__(self, frame: Box, markers: ArrayLike, taken: Iterable[Box], gaps: Sequence[float]) -> None:
        """`markers` has a row of x, y and radius for each. `gaps` lie between marker and label, the nearest first."""
        self._frame = np.array(frame, float)
        self._markers = np.reshape(markers, (-1, 3))
        self._taken = np.reshape(list(taken), (-1, 4))
        self._gaps = np.array(gaps)

    def place(self, point: ArrayLike, size: ArrayLike, *, may_cover: bool = True) -> Place | None:
        """Take the place that covers fewest markers, and if possible is beside no other. None if there is no room."""
        point, half = np.asarray(point, float), np.asarray(size) / 2
        centres, radii = self._markers[:, :2], self._markers[:, 2]
        is_own = np.linalg.norm(centres - point, axis=1) < 1
        radius = radii[is_own].max(initial=2)
        outwards = (radius + self._gaps[:, None, None]) / np.linalg.norm(_BESIDE, axis=1, keepdims=True)
        middles = (point + _BESIDE * (outwards + half)).reshape(-1, 2)
        low, high = (middles - half)[:, None], (middles + half)[:, None]
        is_inside = ((low >= self._frame[:2]) & (high <= self._frame[2:])).all(axis=(1, 2))
        collides = ((low < self._taken[:, 2:]) & (high > self._taken[:, :2])).all(axis=2).any(axis=1)
        clearances = np.linalg.norm(centres.clip(low, high) - centres, axis=2) - radii
        covered = (clearances < 0).sum(axis=1)
        is_ambiguous = (clearances[:, ~is_own] < _CLEAR_OF_OTHERS * self._gaps[0]).any(axis=1)
        free = np.flatnonzero(is_inside & ~collides & (may_cover | (covered == 0)))
        if not free.size:
            return None
        best = free[np.lexsort([is_ambiguous[free], covered[free]])[0]]
        self._taken = np.vstack([self._taken, [*low[best, 0], *high[best, 0]]])
        tie_x, tie_y = point.clip(low[best, 0], high[best, 0]).tolist()
        x, y = middles[best].tolist()
        return Place(x, y, (tie_x, tie_y) if best >= len(_BESIDE) else None)

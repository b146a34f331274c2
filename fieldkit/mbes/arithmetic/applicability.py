"""Where a model applies: at depths that its stations sampled, on a bed that is like the bed at some station.

Likeness follows Meyer and Pebesma's (2021) area of applicability, as recalled. Predictors are standardised and weighted
by their importance. A sounding may lie as far from its nearest station, in those terms, as the stations lay from those
of other blocks when the model was tested. Rock varies more than mud does, so each class has its own limit.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.arithmetic.model import SeabedModel
from fieldkit.mbes.arithmetic.predictors import gaps_filled
from fieldkit.mbes.arithmetic.trees import grow_trees
from fieldkit.mbes.arithmetic.validation import Validation, blocks_of

_OF_DEPTH_RANGE, _OF_DEPTH, _LEAST_MARGIN_M = 0.1, 0.05, 1.0
_FENCE = 3  # interquartile ranges above the upper quartile
_OF_SPREAD = 0.25  # of the stations' own: the least limit, where most are exactly alike
_FEWEST_FOR_OWN_LIMIT = 5  # stations of a class
_TREES = 40
_MOST_STATIONS = 2000
_AT_ONCE = 48  # stations


def at_sampled_depth(z: Array, station_z: Array) -> Array:
    """Whether some station lies within a tenth of the stations' range of depths, 5% of the depth, or 1 m."""
    sampled = np.concatenate([[-np.inf], np.unique(station_z), [np.inf]])
    above = np.searchsorted(sampled, z)
    nearest = np.minimum(sampled[above] - z, z - sampled[above - 1])
    least = max(_OF_DEPTH_RANGE * float(np.ptp(station_z)), _LEAST_MARGIN_M)
    return np.asarray(nearest <= np.maximum(-_OF_DEPTH * z, least))


@dataclass(frozen=True)
class Likeness:
    columns: Array  # the predictors that count
    centre: Array
    scale: Array
    stations: Array  # their rows, centred and scaled
    limits: Array  # how far from each station a sounding may lie

    @classmethod
    def of(cls, model: SeabedModel, lacking: tuple[int, ...]) -> Self:
        """For soundings that have all but the `lacking` columns."""
        training, columns = model.training, np.setdiff1d(np.flatnonzero(model.predictors.of_the_bed), lacking)
        firsts = np.unique(training.stations, return_index=True)[1]
        chosen = np.random.default_rng(model.seed).permutation(firsts)[:_MOST_STATIONS]
        rows, labels = gaps_filled(training.rows[chosen])[:, columns], training.labels[chosen]
        trees = grow_trees(rows, labels, np.ones(len(rows)), _TREES, model.seed)
        importance = np.mean([tree.importance for tree in trees], axis=0)
        centre, spread = rows.mean(axis=0, dtype=float), rows.std(axis=0, dtype=float)
        scale = np.divide(importance, spread, out=np.zeros_like(spread), where=spread > 0)
        stations = (rows - centre) * scale
        distances = _held_out_distances(stations, training.xyz[chosen], model.validation)
        limits = np.full(len(rows), max(_fence(distances), _OF_SPREAD * float(np.linalg.norm(importance))))
        for id_ in np.flatnonzero(np.bincount(labels) >= _FEWEST_FOR_OWN_LIMIT):
            limits[labels == id_] = np.maximum(limits[labels == id_], _fence(distances[labels == id_]))
        return cls(columns, *(each.astype(np.float32) for each in (centre, scale, stations, limits)))

    def holds(self, rows: Array) -> Array:
        """Whether each row is near some station. Most find one among the first few, and then look no further."""
        points = (rows[:, self.columns] - self.centre) * self.scale
        squares, allowed = np.einsum("ij,ij->i", points, points), self.limits**2 - (self.stations**2).sum(axis=1)
        near, left = np.zeros(len(rows), bool), np.arange(len(rows))
        for some in (slice(start, start + _AT_ONCE) for start in range(0, len(self.stations), _AT_ONCE)):
            found = (2 * self.stations[some] @ points.T + allowed[some, None]).max(axis=0) >= squares
            near[left[found]] = True
            left, points, squares = left[~found], points[~found], squares[~found]
        return near


def _fence(distances: Array) -> float:
    """The distance beyond which a station would itself be an oddity."""
    known = distances[np.isfinite(distances)]
    lower, upper = np.quantile(known, [0.25, 0.75]) if len(known) else (0, 0)
    return float(upper + _FENCE * (upper - lower))


def _held_out_distances(stations: Array, xyz: Array, validation: Validation) -> Array:
    """From each station to the likest one in another block and beyond the buffer; failing that, to any other."""
    blocks = blocks_of(xyz, validation.block_m)
    apart = (blocks[:, None] != blocks) & (cdist(xyz[:, :2], xyz[:, :2]) > (validation.buffer_m or 0))
    if not apart.any():
        apart = ~np.eye(len(stations), dtype=bool)
    return np.asarray(np.where(apart, cdist(stations, stations), np.inf).min(axis=1))

"""Terrain clusters: Gaussian mixtures over four measures of shape, with the count chosen by BIC."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

from fieldkit.errors import ModelError
from fieldkit.mbes.arithmetic.compiled import Array, on_all_cores
from fieldkit.mbes.arithmetic.features import at_edge, column, features_at, has_features
from fieldkit.mbes.arithmetic.soundings import Soundings
from fieldkit.progress import Progress

RADIUS_IN_SPACINGS = 5
COUNTS = range(2, 8)
SAMPLE = 20_000
MEASURES = ("roughness", "slope", "offset", "vertical_range")
_SOUNDINGS_PER_CLUSTER = 15  # a cluster has this many parameters


def _measures(features: Array) -> Array:
    return np.column_stack([column(features[:, 0], name) for name in MEASURES])


def _transformed(measures: Array, usual_offset: float) -> Array:
    """The four measures, made nearer to normal. Given all 16 features, a mixture mostly finds the map's edges."""
    roughness, slope, offset, height = measures.T
    return np.column_stack(
        [np.log(roughness + 0.001), np.log(slope + 0.05), np.arcsinh(offset / usual_offset), np.log(height + 0.001)]
    )


@dataclass(frozen=True)
class Clusters:
    radius_m: float
    bic: dict[int, float]  # for each count that was tried
    sampled: int
    medians: Array  # of MEASURES, for each cluster in order of rising roughness
    mixture: Any
    order: Array  # the mixture's component for each cluster
    usual_offset: float
    centre: Array
    scale: Array

    @property
    def count(self) -> int:
        return len(self.order)

    def predict(self, features: Array) -> tuple[Array, Array]:
        """Each sounding's cluster, and its probability under the mixture."""
        if not len(features):
            return np.empty(0), np.empty(0)
        standard = (_transformed(_measures(features), self.usual_offset) - self.centre) / self.scale
        shares = self.mixture.predict_proba(standard)[:, self.order]
        return shares.argmax(axis=1), shares.max(axis=1)


def _sample(soundings: Soundings, radius_m: float, random_state: int, threads: int | None) -> Array:
    drawn = np.random.default_rng(random_state).choice(len(soundings), min(3 * SAMPLE, len(soundings)), replace=False)
    features = features_at(soundings, drawn, [radius_m], threads)
    return _measures(features[has_features(features) & ~at_edge(soundings, features, [radius_m])][:SAMPLE])


def find_clusters(
    soundings: Soundings,
    radius_m: float,
    counts: Sequence[int] = COUNTS,
    *,
    random_state: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Clusters:
    """Fit every count to a sample of soundings away from the edges, and keep the lowest BIC."""
    measures = _sample(soundings, radius_m, random_state, threads)
    if len(measures) < (needed := _SOUNDINGS_PER_CLUSTER * max(counts)):
        raise ModelError(
            f"Too few soundings have a full neighbourhood at {radius_m:.4g} m: {len(measures):,}, and {max(counts)}"
            f" clusters need {needed}. Try another --radius, or fewer --clusters. A single track cannot be clustered."
        )
    usual_offset = max(float(np.median(np.abs(measures[:, 2]))), 1e-6)  # on a plane, offsets are only round-off
    values = _transformed(measures, usual_offset)
    if np.ptp(values, axis=0).max() < 1e-4:
        raise ModelError("The bed has the same shape everywhere, so there is nothing to cluster.")
    centre, scale = values.mean(axis=0), np.maximum(values.std(axis=0), 1e-3)
    standard = (values - centre) / scale

    def fit(count: int) -> Any:
        return GaussianMixture(count, covariance_type="full", reg_covar=1e-5, random_state=random_state).fit(standard)

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning), threadpool_limits(1):
        mixtures = dict(zip(counts, on_all_cores(fit, counts, 1, progress), strict=True))
        bic = {count: float(mixture.bic(standard)) for count, mixture in mixtures.items()}
        best = mixtures[min(bic, key=bic.__getitem__)]
        members = best.predict(standard)
    # A component that wins no sounding of the sample is left out.
    used = np.unique(members)
    medians = np.array([np.median(measures[members == each], axis=0) for each in used])
    rank = np.argsort(medians[:, 0], kind="stable")
    return Clusters(radius_m, bic, len(measures), medians[rank], best, used[rank], usual_offset, centre, scale)

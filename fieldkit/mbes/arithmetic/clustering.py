"""Terrain clusters: Gaussian mixtures over measures of shape, with the count chosen by BIC.

A mixture divides any bed, however flat, into as many parts as it is allowed. So the parts whose relief is within the
survey's noise are joined again.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from fieldkit.errors import ModelError
from fieldkit.mbes.arithmetic.compiled import Array, on_all_cores
from fieldkit.mbes.arithmetic.features import at_edge, column, features_at, has_features, shape_predictors
from fieldkit.mbes.arithmetic.soundings import Soundings
from fieldkit.progress import Progress

RADIUS_IN_SPACINGS = 5
COUNTS = range(2, 8)
SAMPLE = 20_000
MEASURES = ("roughness", "slope", "offset", "vertical_range")
_SOUNDINGS_PER_CLUSTER = 15  # a cluster has this many parameters

# A survey's noise, as a root mean square. These limits are our own, and were chosen on five beds.
_NOISE_SAMPLE, _DEPTH_SAMPLE = 1000, 200
_FINEST_IN_SPACINGS = 2
_TIMES_SMOOTHEST = 3  # the roughness of the smoothest tenth of the bed, at the finest radius
_MOST_NOISE_M, _MOST_OF_DEPTH = 0.25, 0.0075  # a bed that is rougher everywhere is really rough
_LEAST_OF_DEPTH = 0.001  # smoothing hides a grid's noise at the finest radius, but leaves the stripes between lines
_STANDS_OUT = 5  # times the noise


def _measures(features: Array) -> Array:
    return np.column_stack([column(features[:, 0], name) for name in MEASURES])


def _inputs(features: Array, usual_offset: float, all_features: bool) -> Array:
    """The four measures, made nearer to normal; or the 16 features as they are, as in the paper."""
    if all_features:
        return shape_predictors(features).astype(float)
    roughness, slope, offset, height = _measures(features).T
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
    members: Array  # for each component of the mixture, 1 in the column of its cluster
    usual_offset: float
    centre: Array
    scale: Array
    all_features: bool
    noise_m: float
    within_noise: Array  # for each cluster, whether it was joined from parts that differ only by noise

    @property
    def count(self) -> int:
        return len(self.medians)

    def predict(self, features: Array) -> tuple[Array, Array]:
        """Each sounding's cluster, and its probability under the mixture.

        A wreck or a boulder on a level bed is too rare for the mixture to find. It goes to the roughest cluster; or if
        that too is only noise, to a new one, whose id is `count`.
        """
        standard = (_inputs(features, self.usual_offset, self.all_features) - self.centre) / self.scale
        shares = self.mixture.predict_proba(standard) @ self.members
        ids, confidence = shares.argmax(axis=1), shares.max(axis=1)
        stands_out = self.within_noise[ids] & (column(features[:, 0], "roughness") > _STANDS_OUT * self.noise_m)
        ids[stands_out] = self.count if self.within_noise[-1] else self.count - 1
        confidence[stands_out] = np.nan
        return ids, confidence

    def with_cluster_of(self, features: Array) -> "Clusters":
        """With one more cluster, of these soundings that stand out."""
        medians = np.vstack([self.medians, np.median(_measures(features), axis=0)])
        return replace(self, medians=medians, within_noise=np.append(self.within_noise, False))


def _sample(soundings: Soundings, radius_m: float, random_state: int, threads: int | None) -> tuple[Array, Array]:
    """The numbers and features of soundings away from the edges."""
    drawn = np.random.default_rng(random_state).choice(len(soundings), min(3 * SAMPLE, len(soundings)), replace=False)
    features = features_at(soundings, drawn, [radius_m], threads)
    whole = np.flatnonzero(has_features(features) & ~at_edge(soundings, features, [radius_m]))[:SAMPLE]
    return drawn[whole], features[whole]


def _noise_m(soundings: Soundings, sampled: Array, threads: int | None) -> float:
    """Where z is an elevation above the datum, as in a river, the depth is not known and counts as 0."""
    numbers = sampled[:_NOISE_SAMPLE]
    depth_m = max(-float(np.median([soundings.z_of(one) for one in numbers[:_DEPTH_SAMPLE, None]])), 0)
    finest = features_at(soundings, numbers, [_FINEST_IN_SPACINGS * soundings.spacing], threads)
    known = column(finest[has_features(finest)], "roughness")
    measured = _TIMES_SMOOTHEST * float(np.quantile(known, 0.1)) if len(known) else 0
    return max(min(measured, max(_MOST_NOISE_M, _MOST_OF_DEPTH * depth_m)), _LEAST_OF_DEPTH * depth_m)


def _joined(medians: Array, radius_m: float, noise_m: float) -> Array:
    """A group for each part. Parts no rougher than the noise share one, unless their slopes differ by more than it."""
    groups, rises = np.arange(len(medians)), radius_m * np.tan(np.radians(medians[:, 1]))
    first = None
    for part in np.argsort(rises, kind="stable"):
        if not noise_m or medians[part, 0] > noise_m:
            continue
        if first is None or rises[part] - rises[first] > 2 * noise_m:
            first = part
        groups[part] = first
    return groups


def find_clusters(
    soundings: Soundings,
    radius_m: float,
    counts: Sequence[int] = COUNTS,
    *,
    noise_m: float | None = None,
    all_features: bool = False,
    random_state: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Clusters:
    """Fit every count to a sample of soundings away from the edges, and keep the lowest BIC.

    With no `noise_m` it is judged from the survey, except that a single count is given as it was asked for.
    """
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    sampled, features = _sample(soundings, radius_m, random_state, threads)
    measures = _measures(features)
    if len(measures) < (needed := _SOUNDINGS_PER_CLUSTER * max(counts)):
        raise ModelError(
            f"Too few soundings have a full neighbourhood at {radius_m:.4g} m: {len(measures):,}, and {max(counts)}"
            f" clusters need {needed}. Try another --radius, or fewer --clusters. A single track cannot be clustered."
        )
    usual_offset = max(float(np.median(np.abs(measures[:, 2]))), 1e-6)  # on a plane, offsets are only round-off
    values = _inputs(features, usual_offset, all_features)
    if np.ptp(values, axis=0).max() < 1e-4:
        raise ModelError("The bed has the same shape everywhere, so there is nothing to cluster.")
    centre, scale = values.mean(axis=0), np.maximum(values.std(axis=0), 1e-9 if all_features else 1e-3)
    standard = (values - centre) / scale

    def fit(count: int) -> Any:
        return GaussianMixture(count, covariance_type="full", reg_covar=1e-5, random_state=random_state).fit(standard)

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning), threadpool_limits(1):
        mixtures = dict(zip(counts, on_all_cores(fit, counts, 1, progress), strict=True))
        bic = {count: float(mixture.bic(standard)) for count, mixture in mixtures.items()}
        best = mixtures[min(bic, key=bic.__getitem__)]
        parts = best.predict(standard)
    if noise_m is None:
        noise_m = _noise_m(soundings, sampled, threads) if len(counts) > 1 else 0

    def medians_of(ids: Array) -> Array:
        return np.array([np.median(measures[ids == each], axis=0) for each in np.unique(ids)])

    used, parts = np.unique(parts, return_inverse=True)  # a component that wins no sounding is left out
    groups = np.unique(_joined(medians_of(parts), radius_m, noise_m), return_inverse=True)[1]
    medians = medians_of(groups[parts])
    rank = np.argsort(medians[:, 0], kind="stable")
    members = np.zeros((best.n_components, len(rank)))
    members[used] = groups[:, None] == rank
    return Clusters(
        radius_m=radius_m,
        bic=bic,
        sampled=len(measures),
        medians=medians[rank],
        mixture=best,
        members=members,
        usual_offset=usual_offset,
        centre=centre,
        scale=scale,
        all_features=all_features,
        noise_m=noise_m,
        within_noise=members.sum(axis=0) > 1,
    )

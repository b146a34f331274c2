"""The method of Boets et al. 2018: shared curves, and many models that each take a subset of the variables."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fieldkit.errors import ModelError
from fieldkit.hsi.arithmetic.curves import Curve, Flags, Floats, Integers, ValuesByName, fit_curve, observed
from fieldkit.hsi.arithmetic.metrics import Metrics, best_threshold, evaluate
from fieldkit.hsi.arithmetic.model import MODELS, Model, Records, suitabilities
from fieldkit.hsi.arithmetic.search import choose_subsets, geometric_means

MOST_DRAWN = 100  # presences for each model, and as many background records


@dataclass(frozen=True, eq=False)
class Ensemble(Model):
    subsets: Flags  # models by variables

    method = "ensemble"

    @cached_property
    def support(self) -> dict[str, float]:
        return dict(zip(self.curves, self.subsets.mean(axis=0).tolist(), strict=True))

    def member_scores(self, columns: ValuesByName, suitability: Floats) -> Floats:
        return geometric_means(suitability, self.subsets)


def entropy(support: float) -> float:
    """How undecided the models are about a variable: 0 if all agree, and 1 at a support of one half."""
    return sum(share * math.log2(1 / share) for share in (support, 1 - support) if share > 0)


def background_weights(background_m: Floats, presences_m: Floats) -> Floats:
    """The chance of drawing each record: 1 / (d + median d), where d is its distance to the nearest presence.

    A record with no position is taken to lie at the median distance.
    """
    from scipy.spatial import KDTree  # slow to import, and scoring has no need of it

    weights = np.ones(len(background_m))
    placed, presences_m = ~np.isnan(background_m[:, 0]), presences_m[~np.isnan(presences_m[:, 0])]
    if placed.any() and len(presences_m):
        distances_m = KDTree(presences_m).query(background_m[placed])[0]
        if (median_m := np.median(distances_m)) > 0:
            weights[placed] = 2 * median_m / (distances_m + median_m)
    chances: Floats = weights / weights.sum()
    return chances


def draw_samples(records: Records, complete: Flags, models: int, random_state: np.random.Generator) -> Integers:
    """For each model, the rows of its presences and then of as many background records."""
    presences, background = np.flatnonzero(complete & records.present), np.flatnonzero(complete & ~records.present)
    size = min(MOST_DRAWN, len(presences), len(background))
    if size < 2:
        raise ModelError("Too few presences or absences have a suitability for every variable.")
    points_m = records.points_m
    chances = None if points_m is None else background_weights(points_m[background], points_m[records.present])
    shape = (models, size)
    return np.hstack([random_state.choice(presences, shape), random_state.choice(background, shape, p=chances)])


def fit_ensemble(
    records: Records, *, given: Mapping[str, Curve] | None = None, models: int = MODELS, random_state: int = 0
) -> tuple[Ensemble, list[Metrics]]:
    """The ensemble, and each model's fit to its own sample. A `given` curve is used as it is."""
    generator, given, present = np.random.default_rng(random_state), given or {}, records.present
    if not all((observed(column) & present).any() for column in records.columns.values()):
        raise ModelError("A variable was not observed at any presence.")
    curves = {name: given.get(name) or fit_curve(records.columns[name], present, generator) for name in records.names}
    suitability = suitabilities(curves, records.columns)
    samples = draw_samples(records, ~np.isnan(suitability.sum(axis=1)), models, generator)
    subsets, fits = choose_subsets(suitability, present, samples, generator), []
    for sample, subset in zip(samples, subsets, strict=True):
        hsi = geometric_means(suitability[sample], subset[None])[:, 0]
        fits.append(evaluate(hsi, present[sample], best_threshold(hsi, present[sample])))
    order = [records.names.index(name) for name in records.columns]
    ensemble = Ensemble({name: curves[name] for name in records.columns}, 0, subsets[:, order])
    return replace(ensemble, threshold=best_threshold(ensemble.assess(records.columns).hsi, present)), fits

"""Error measures, folds that keep a site's visits together, and the width of an interval."""

from typing import NamedTuple

import numpy as np

from fieldkit.elm.arithmetic.network import Floats, Integers

Split = tuple[Integers, Integers]  # the rows to fit on, and the rows held out

FOLDS = 5
INTERVAL_PCT = 90
CLEAR_GAIN = 2  # standard errors. A smaller gain could be chance


class Errors(NamedTuple):
    mae: float
    mape: float | None  # in %, without the rows whose observed value is 0
    rmse: float
    si: float | None  # the scatter index, RMSE over the observed mean


def errors(observed: Floats, predicted: Floats) -> Errors:
    """`predicted` may have a row for each repeat of a cross-validation. Each measure is then their mean."""
    misses = np.abs(observed - np.atleast_2d(predicted))
    rmse, mean, counted = float(np.sqrt((misses**2).mean(axis=1)).mean()), float(observed.mean()), observed != 0
    mape = float(100 * np.abs(misses[:, counted] / observed[counted]).mean()) if counted.any() else None
    return Errors(float(misses.mean()), mape, rmse, rmse / mean if mean else None)


def half_width(residuals: Floats) -> float:
    """Of the 90% interval: the ceil(0.9 (Q + 1))-th smallest of Q held-out errors, or the largest when Q < 9."""
    rank = -(-INTERVAL_PCT * (len(residuals) + 1) // 100)
    return float(np.sort(np.abs(residuals))[min(rank, len(residuals)) - 1])


def standard_errors_above_zero(gains: Floats, sites: Integers) -> float:
    """How sure a mean gain is. A site's rows are added up first, since they are not independent."""
    by_site = np.bincount(np.unique(sites, return_inverse=True)[1], gains)
    mean, standard_error = float(by_site.mean()), float(by_site.std(ddof=1) / np.sqrt(len(by_site)))
    if not standard_error:
        return np.inf if mean > 0 else 0
    return mean / standard_error


def _shuffled(sites: Integers, generator: np.random.Generator) -> Integers:
    """The sites numbered afresh from 0, in a random order."""
    names, numbers = np.unique(sites, return_inverse=True)
    return np.asarray(generator.permutation(len(names))[numbers])


def site_folds(sites: Integers, generator: np.random.Generator) -> list[Split]:
    """Five folds, or one for each site when there are fewer."""
    fold = _shuffled(sites, generator) % FOLDS
    return [(np.flatnonzero(fold != n), np.flatnonzero(fold == n)) for n in np.unique(fold)]


def paper_split(sites: Integers, generator: np.random.Generator) -> Split:
    """One random split: 70% of the sites to train, and 30% to test."""
    numbers = _shuffled(sites, generator)
    trains = numbers < round(0.7 * (numbers.max() + 1))
    return np.flatnonzero(trains), np.flatnonzero(~trains)

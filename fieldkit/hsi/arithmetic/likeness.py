"""Whether reaches like a given one have some value, such as a depth of 5 cm where the pools are a metre deep.

A model keeps no records, but it has each variable's percentiles and every pair's rank correlation. As normal scores,
those give the spread of one variable among the reaches that are alike in the others (a Gaussian copula). The rule is
our own choice.
"""

from collections.abc import Collection, Mapping, Sequence
from statistics import NormalDist

import numpy as np

from fieldkit.hsi.arithmetic.curves import Flags, Floats, ValuesByName
from fieldkit.hsi.arithmetic.evidence import Evidence, Spread
from fieldkit.hsi.arithmetic.screening import Correlation

_RAREST = 0.05  # the share of like reaches that must lie at or beyond a value
_MODEST = 0.5  # normal scores: a change this small is within any reach
_LEAST_SHARE = 0.005  # percentiles say nothing finer
_LEAST_VARIANCE = 0.05  # in any direction: correlations over different records need not agree with each other


def _normal_scores(seen: Spread, values: Floats, ties: float = 0.5) -> Floats:
    """Where values lie among all the records. `ties` is how much of the records at a value counts as below it."""
    below = np.zeros(len(values))
    for points, records in ((seen.at_presences, seen.presences), (seen.at_absences, seen.absences)):
        under, up_to = np.searchsorted(points, values, "left"), np.searchsorted(points, values, "right")
        below += records * (under + ties * (up_to - under)) / max(len(points), 1)
    shares = (below / (seen.presences + seen.absences)).clip(_LEAST_SHARE, 1 - _LEAST_SHARE)
    distinct, order = np.unique(shares, return_inverse=True)
    return np.where(np.isnan(values), np.nan, np.array(list(map(NormalDist().inv_cdf, distinct)))[order])


def _covariance(names: Sequence[str], pairs: Sequence[Correlation]) -> Floats:
    """Of the normal scores. A correlation from few records is shrunk, since it may be chance."""
    matrix = np.eye(len(names))
    for pair in pairs:
        if pair.variable in names and pair.other in names:
            one, other = names.index(pair.variable), names.index(pair.other)
            trust = pair.records / (pair.records + len(names))
            matrix[one, other] = matrix[other, one] = trust * 2 * np.sin(np.pi * pair.r / 6)  # Spearman's to Pearson's
    variances, directions = np.linalg.eigh(matrix)
    covariance: Floats = directions * np.maximum(variances, _LEAST_VARIANCE) @ directions.T
    return covariance


def _expected(covariance: Floats, scores: Floats) -> tuple[Floats, Floats]:
    """The mean and SD of the first variable's score at each reach, given those of its other scores that are known."""
    mean, sd = np.zeros(len(scores)), np.ones(len(scores))
    patterns, pattern_of = np.unique(~np.isnan(scores), axis=0, return_inverse=True)
    for number, pattern in enumerate(patterns):
        rows, known = pattern_of == number, np.flatnonzero(pattern[1:]) + 1
        slopes = np.linalg.solve(covariance[np.ix_(known, known)], covariance[known, 0])
        mean[rows] = scores[rows][:, known] @ slopes
        sd[rows] = np.sqrt(covariance[0, 0] - slopes @ covariance[known, 0])
    return mean, sd


def out_of_reach(
    evidence: Mapping[str, Evidence],
    pairs: Sequence[Correlation],
    columns: ValuesByName,
    name: str,
    value: float,
    changed: Collection[str],
) -> Flags:
    """The reaches whose like seldom have this value of `name`, going by the variables of numbers that are not changed.

    A reach that is unusual already may move towards its like, and any reach may change a little.
    """
    spreads = {each: seen for each, seen in evidence.items() if isinstance(seen, Spread)}
    names = [name, *(each for each in spreads if each not in changed)]
    scores = np.column_stack([_normal_scores(spreads[each], columns[each]) for each in names])
    mean, sd = _expected(_covariance(names, pairs), scores)
    margin = NormalDist().inv_cdf(1 - _RAREST) * sd
    least, middle, greatest = (_normal_scores(spreads[name], np.array([value]), ties) for ties in (0, 0.5, 1))
    is_too_low = (value < columns[name]) & (greatest < mean - margin)
    is_too_high = (value > columns[name]) & (least > mean + margin)
    seldom: Flags = (is_too_low | is_too_high) & (np.abs(middle - scores[:, 0]) > _MODEST)
    return seldom

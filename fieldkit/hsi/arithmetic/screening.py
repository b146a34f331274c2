"""Screening the variables: values that can only be slips, and pairs that say much the same."""

from collections.abc import Collection, Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np

from fieldkit.hsi.arithmetic.curves import Flags, Floats, Values, ValuesByName, holds_numbers, observed

CORRELATED_FROM = 0.7  # our own choice; Boets et al. 2018 dropped a variable at 0.75
_FEWEST = 10  # records for a correlation, and distinct values for telling an outlier
_FAR = 5  # times the range of all the other values


class Correlation(NamedTuple):
    variable: str
    other: str
    r: float
    records: int

    @property
    def is_strong(self) -> bool:
        return abs(self.r) >= CORRELATED_FROM


def outliers(column: Values) -> list[float]:
    """The least or greatest value, if it lies far from all the rest, as -999 does."""
    values = np.unique(column[observed(column)])
    if not holds_numbers(column) or len(values) < _FEWEST:
        return []
    gaps = {values[0]: values[1] - values[0], values[-1]: values[-1] - values[-2]}
    return [float(value) for value, gap in gaps.items() if gap > _FAR * (values[-2] - values[1])]


def correlations(columns: ValuesByName) -> list[Correlation]:
    """Spearman's r for each pair, over the records that have both. More than two classes have no order to rank."""
    seen: dict[str, Flags] = {}
    levels = {}
    for name, column in columns.items():
        distinct, codes = np.unique(column, return_inverse=True)
        if holds_numbers(column) or observed(distinct).sum() == 2:
            seen[name], levels[name] = observed(column), codes
    found = []
    for name, other in combinations(levels, 2):
        both = seen[name] & seen[other]
        if both.sum() >= _FEWEST:
            ranks, other_ranks = _centred_ranks(levels[name][both]), _centred_ranks(levels[other][both])
            if scale := np.linalg.norm(ranks) * np.linalg.norm(other_ranks):
                found.append(Correlation(name, other, round(float(ranks @ other_ranks / scale), 6), int(both.sum())))
    return found


def _centred_ranks(levels: Values) -> Floats:
    """Tied values share the mean of their ranks."""
    counts = np.bincount(levels)
    ranks: Floats = (counts.cumsum() - counts / 2 - len(levels) / 2)[levels]
    return ranks


def redundant(pairs: list[Correlation], gaps: Mapping[str, int], keep: Collection[str]) -> dict[str, Correlation]:
    """The variables to drop so that no strong pair is left, each with the pair that decided it.

    Of the strongest pair, the one with more gaps goes, or else the one that is more like all the others. The catch
    has no say, so the cross-validation stays fair.
    """
    likeness = {name: sum(abs(pair.r) for pair in pairs if name in (pair.variable, pair.other)) for name in gaps}
    dropped: dict[str, Correlation] = {}
    for pair in sorted(pairs, key=lambda pair: -abs(pair.r)):
        names = {pair.variable, pair.other}
        if pair.is_strong and names.isdisjoint(dropped) and (free := names.difference(keep)):
            dropped[max(free, key=lambda name: (gaps[name], round(likeness[name], 6), name))] = pair
    return dropped

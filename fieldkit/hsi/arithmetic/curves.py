"""Suitability curves: what one variable's value says about a reach, from 0 to 1.

A column of numbers has NaN where nothing was observed, and a column of classes has "". Either gives NaN.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Integers = NDArray[np.intp]
Values = NDArray[Any]  # one variable at every reach: numbers, or the names of classes
ValuesByName = Mapping[str, Values]
Band = tuple[tuple[float, ...], ...]  # the 2.5th and the 97.5th percentile of each parameter; empty if not fitted

RESAMPLES = 200  # Boets et al. 2018
LEAST_SUITABILITY = 1e-4  # stands for 0 wherever suitabilities are joined on a log scale


def holds_numbers(column: Values) -> bool:
    return column.dtype.kind == "f"


def observed(column: Values) -> Flags:
    seen: Flags = ~np.isnan(column) if holds_numbers(column) else column != ""
    return seen


def _check(places: Sequence[object], suitabilities: Sequence[float], band: Band) -> None:
    if not places or len(places) != len(suitabilities) or any(len(edge) != len(places) for edge in band):
        raise ValueError("each point or class needs one suitability")
    if not all(0 <= value <= 1 for value in suitabilities):
        raise ValueError("a suitability must be from 0 to 1")


@dataclass(frozen=True)
class Trapezoid:
    """Equation 1 of Boets et al. 2018: 0 outside a1 to a4, and 1 from a2 to a3."""

    corners: tuple[float, ...]
    band: Band = ()

    def __post_init__(self) -> None:
        for corners in (self.corners, *self.band):
            if len(corners) != 4 or not all(map(math.isfinite, corners)) or list(corners) != sorted(corners):
                raise ValueError("a1, a2, a3 and a4 must be four numbers that do not fall")

    @property
    def span(self) -> tuple[float, float]:
        return self.corners[0], self.corners[-1]

    def __call__(self, column: Values) -> Floats:
        a1, a2, a3, a4 = self.corners
        suitability: Floats = np.interp(column, self.corners, (0, 1, 1, 0))
        if a1 == a2 or a3 == a4:  # an upright side belongs to the plateau
            suitability[(column >= a2) & (column <= a3)] = 1
        return suitability


@dataclass(frozen=True)
class Spline:
    """Straight lines in log suitability between the knots, and the end values beyond them."""

    knots: tuple[float, ...]
    suitabilities: tuple[float, ...]
    band: Band = ()

    def __post_init__(self) -> None:
        _check(self.knots, self.suitabilities, self.band)
        if len(self.knots) < 2 or not all(-math.inf < low < high < math.inf for low, high in pairwise(self.knots)):
            raise ValueError("a curve needs two or more points, each with its own x")

    @property
    def span(self) -> tuple[float, float]:
        return self.knots[0], self.knots[-1]

    def __call__(self, column: Values) -> Floats:
        suitability: Floats = np.exp(np.interp(column, self.knots, floored_log(np.array(self.suitabilities))))
        return suitability

    def basis(self, column: Values) -> Floats:
        """Each record's share in each knot. A record with no value has none."""
        knots = np.arange(len(self.knots))
        shares: Floats = np.fmax(1 - np.abs(np.interp(column, self.knots, knots)[:, None] - knots), 0)
        return shares


@dataclass(frozen=True)
class ClassCurve:
    """A suitability for each class. A class that is not listed has none."""

    classes: tuple[str, ...]
    suitabilities: tuple[float, ...]
    band: Band = ()

    def __post_init__(self) -> None:
        _check(self.classes, self.suitabilities, self.band)
        if len(set(self.classes)) < len(self.classes) or not all(isinstance(c, str) and c for c in self.classes):
            raise ValueError("each class must be named, and listed once")

    def __call__(self, column: Values) -> Floats:
        known = dict(zip(self.classes, self.suitabilities, strict=True))
        return np.array([known.get(name, math.nan) for name in column.tolist()], dtype=float)

    def basis(self, column: Values) -> Floats:
        return np.asarray(column[:, None] == np.array(self.classes), dtype=float)


Curve = Trapezoid | Spline | ClassCurve


def floored_log(suitability: Floats) -> Floats:
    return np.log(np.maximum(suitability, LEAST_SUITABILITY))


def band_of(resamples: Floats) -> Band:
    return tuple(tuple(edge) for edge in np.percentile(resamples, [2.5, 97.5], axis=0).tolist())


def resampled_corners(values: Floats, random_state: np.random.Generator, resamples: int = RESAMPLES) -> Floats:
    """The minimum, quartiles and maximum of each bootstrap resample.

    Only a few ranks of a resample matter, so only those are drawn: the k-th least of n uniform numbers is a sum of
    k exponential numbers over a sum of n + 1. That is the same distribution, at a cost that does not grow with n.
    """
    ordered, count = np.sort(values), len(values)
    places = (count - 1) * np.array([0, 0.25, 0.75, 1])
    below, above = np.floor(places).astype(int), np.ceil(places).astype(int)
    ranks = np.union1d(below, above)
    gaps = np.diff(ranks, prepend=-1, append=count)
    sums = random_state.standard_gamma(gaps, (resamples, len(gaps))).cumsum(axis=1)
    drawn = ordered[np.minimum((count * sums[:, :-1] / sums[:, -1:]).astype(int), count - 1)]
    low, high = drawn[:, np.searchsorted(ranks, below)], drawn[:, np.searchsorted(ranks, above)]
    corners: Floats = low + (places - below) * (high - low)
    return corners


def fit_trapezoid(at_presences: Floats, random_state: np.random.Generator) -> Trapezoid:
    corners = resampled_corners(at_presences, random_state)
    return Trapezoid(tuple(np.median(corners, axis=0).tolist()), band_of(corners))


def class_suitabilities(presences: NDArray[Any], records: NDArray[Any]) -> Floats:
    """Each class's share of the presences over its share of all records, scaled so that the best class is 1."""
    ratios = presences / records
    scaled: Floats = ratios / ratios.max(axis=-1, keepdims=True)
    return scaled


def fit_classes(column: Values, present: Flags, random_state: np.random.Generator) -> ClassCurve:
    classes, codes, records = np.unique(column, return_inverse=True, return_counts=True)
    presences = np.bincount(codes[present], minlength=len(classes))
    drawn = random_state.multinomial(presences.sum(), presences / presences.sum(), RESAMPLES)
    resamples = class_suitabilities(drawn, records)
    medians = np.median(resamples, axis=0)
    scale = medians.max()
    band = band_of(np.minimum(resamples / scale, 1))
    return ClassCurve(tuple(classes.tolist()), tuple((medians / scale).tolist()), band)


def fit_curve(column: Values, present: Flags, random_state: np.random.Generator) -> Curve:
    """Every record that has a value counts, whether or not it is complete."""
    seen = observed(column)
    if holds_numbers(column):
        return fit_trapezoid(column[seen & present], random_state)
    return fit_classes(column[seen], present[seen], random_state)

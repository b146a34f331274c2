"""What the training data held of each variable, at presences and at absences. A model claims nothing beyond it."""

import math
from bisect import bisect_left, bisect_right
from dataclasses import dataclass

import numpy as np

from fieldkit.hsi.arithmetic.curves import Flags, Values, holds_numbers, observed
from fieldkit.hsi.arithmetic.model import Records

# All three are our own choice.
_MOST_POINTS = 101  # so that they are the percentiles
_THIN_SHARE = 0.01  # of the records, at either end of a variable's range
FEWEST_IN_SUPPORT = 3  # records in a class, or at or beyond a number


@dataclass(frozen=True)
class Spread:
    """A variable of numbers. Up to 101 values are kept as they are, in order; of more, their percentiles."""

    presences: int
    absences: int
    at_presences: tuple[float, ...]
    at_absences: tuple[float, ...]
    supported: tuple[float, ...]  # the least and the greatest value with enough records at or beyond it

    def __post_init__(self) -> None:
        numbers = (self.presences, self.absences, *self.at_presences, *self.at_absences, *self.supported)
        if len(self.supported) != 2 or not self.at_presences or not all(map(math.isfinite, numbers)):
            raise ValueError("a variable's data need presences, and two ends to their range")

    def odds_ratio_beyond(self, value: float, *, upwards: bool) -> float:
        """The odds of a presence from this value outwards, over the odds among all of the records.

        A value beyond the supported range is judged by the records at that end of it.
        """
        low, high = self.supported
        value = min(max(value, low), high)

        def share(points: tuple[float, ...]) -> float:
            beyond = len(points) - bisect_left(points, value) if upwards else bisect_right(points, value)
            return beyond / max(len(points), 1)

        prior = 1 / (self.presences + self.absences)  # one record's worth, so that an empty tail says nothing
        return (share(self.at_presences) + prior) / (share(self.at_absences) + prior)


@dataclass(frozen=True)
class Tally:
    """A variable of classes: how many presences and absences each has."""

    classes: tuple[str, ...]
    presences: tuple[int, ...]
    absences: tuple[int, ...]

    def __post_init__(self) -> None:
        if not len(self.classes) == len(self.presences) == len(self.absences) or sum(self.presences) < 1:
            raise ValueError("each class needs a count of presences and of absences")

    @property
    def records(self) -> dict[str, int]:
        counts = zip(self.classes, self.presences, self.absences, strict=True)
        return {name: presences + absences for name, presences, absences in counts}


Evidence = Spread | Tally


def evidence_of(records: Records) -> dict[str, Evidence]:
    return {name: _summarise(column, records.present) for name, column in records.columns.items()}


def _summarise(column: Values, present: Flags) -> Evidence:
    seen = observed(column)
    values, present = column[seen], present[seen]
    if not holds_numbers(column):
        classes, codes = np.unique(values, return_inverse=True)
        presences, absences = (np.bincount(codes[rows], minlength=len(classes)) for rows in (present, ~present))
        return Tally(tuple(classes.tolist()), tuple(presences.tolist()), tuple(absences.tolist()))
    at_presences, at_absences, supported = values[present], values[~present], supported_ends(values)
    return Spread(len(at_presences), len(at_absences), _points(at_presences), _points(at_absences), supported)


def supported_ends(values: Values) -> tuple[float, float]:
    """The least and the greatest value with enough records at or beyond it."""
    ordered = np.sort(values)
    rank = min(max(math.ceil(_THIN_SHARE * len(values)), FEWEST_IN_SUPPORT), math.ceil(len(values) / 2))
    return float(ordered[rank - 1]), float(ordered[-rank])


def _points(values: Values) -> tuple[float, ...]:
    if len(values) > _MOST_POINTS:
        values = np.quantile(values, np.linspace(0, 1, _MOST_POINTS))
    return tuple(np.sort(values).tolist())

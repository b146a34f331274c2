"""The chance of each quality class, for a predicted HBI or FBI."""

import math
from dataclasses import dataclass

from fieldkit.elm.arithmetic.intervals import chances_between
from fieldkit.elm.arithmetic.network import Floats
from fieldkit.scoring.biotic_classes import class_limits
from fieldkit.scoring.likely_class import LikelyClasses, likely_classes

FIRST_POOR_CLASS = "Fairly poor"
POOR = f"{FIRST_POOR_CLASS} or worse"

_ROUNDING = 0.005  # an index is rounded to two decimals before it is classed


def class_names(index: str | None) -> list[str]:
    """Best first: a low HBI is clean water. A target that is no index has none."""
    return [name for _, name in class_limits(index)] if index else []


def poor_classes(index: str) -> list[str]:
    names = class_names(index)
    return names[names.index(FIRST_POOR_CLASS) :]


@dataclass(frozen=True)
class Chances:
    """For each class, best first, its chance in each row. A withheld prediction has NaN."""

    by_class: dict[str, Floats]
    poor: Floats  # of "Fairly poor" or worse

    @classmethod
    def of(cls, values: Floats, widths: Floats, index: str) -> "Chances":
        limits = [start - _ROUNDING for start, _ in class_limits(index)[1:]]
        by_class = dict(zip(class_names(index), chances_between(values, widths, limits).T, strict=True))
        return cls(by_class, chances_between(values, widths, [limits[-len(poor_classes(index))]])[:, 1])

    def in_row(self, row: int) -> dict[str, float]:
        return {name: float(chances[row]) for name, chances in self.by_class.items()}

    def likely(self) -> list[LikelyClasses | None]:
        """Each row's class, or its range of classes."""
        return [None if math.isnan(poor) else likely_classes(self.in_row(row)) for row, poor in enumerate(self.poor)]

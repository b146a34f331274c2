"""What the two methods share: the records that they learn from, and what they say of a reach."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from fieldkit.hsi.arithmetic.curves import Curve, Flags, Floats, Integers, ValuesByName

MODELS = 200  # Boets et al. 2018

_ROWS_AT_ONCE = 2000


@dataclass(frozen=True)
class Records:
    """Visits at which the species was looked for."""

    columns: ValuesByName
    present: Flags
    sites: Integers  # visits to one site share a number
    points_m: Floats | None = None  # a row of two or three coordinates for each; NaN where it has none

    @property
    def names(self) -> list[str]:
        """The order in which variables are fitted, so that the order of a table's columns changes no result."""
        return sorted(self.columns, key=str.casefold)

    def __getitem__(self, rows: Flags) -> "Records":
        columns = {name: column[rows] for name, column in self.columns.items()}
        points_m = None if self.points_m is None else self.points_m[rows]
        return Records(columns, self.present[rows], self.sites[rows], points_m)


class Assessment(NamedTuple):
    """A row for each reach. The figures are NaN where none of the model's variables was observed."""

    suitability: Floats  # a column for each variable
    hsi: Floats
    uncertainty: Floats  # the standard deviation over the models
    worst: Floats
    models: Floats  # how many could score the reach


def suitabilities(curves: dict[str, Curve], columns: ValuesByName) -> Floats:
    return np.array([curve(columns[name]) for name, curve in curves.items()]).T


@dataclass(frozen=True, eq=False)
class Model:
    curves: dict[str, Curve]
    threshold: float

    method: ClassVar[str]

    @property
    def support(self) -> dict[str, float] | None:
        """The share of the models that hold each variable, where models differ in that."""
        return None

    @cached_property
    def used(self) -> list[str]:
        support = self.support
        return [name for name in self.curves if support is None or support[name] > 0]

    @cached_property
    def well_supported(self) -> list[str]:
        support = self.support
        return [name for name in self.curves if support is None or support[name] > 0.5]

    @cached_property
    def may_limit(self) -> list[str]:
        return self.well_supported or self.used

    def assess(self, columns: ValuesByName) -> Assessment:
        rows = len(next(iter(columns.values())))
        if rows <= _ROWS_AT_ONCE:
            return self._assess(columns)
        parts = [
            self._assess({name: column[start : start + _ROWS_AT_ONCE] for name, column in columns.items()})
            for start in range(0, rows, _ROWS_AT_ONCE)
        ]
        return Assessment(*map(np.concatenate, zip(*parts, strict=True)))

    def _assess(self, columns: ValuesByName) -> Assessment:
        suitability = suitabilities(self.curves, columns)
        members = self.member_scores(columns, suitability)
        scored = ~np.isnan(members)
        count = scored.sum(axis=1).astype(float)
        divisor = np.where(count > 0, count, np.nan)
        mean = members.sum(axis=1, where=scored) / divisor
        spread = np.sqrt(np.square(members - mean[:, None]).sum(axis=1, where=scored) / divisor)
        return Assessment(suitability, mean, spread, np.fmin.reduce(members, axis=1), count)

    def member_scores(self, columns: ValuesByName, suitability: Floats) -> Floats:
        """Each reach's index under each of the models."""
        raise NotImplementedError

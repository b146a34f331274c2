"""What a model is told about a sounding, in groups: shape, depth, terrain, and then each layer."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.arithmetic.eigen import FEATURES
from fieldkit.mbes.arithmetic.features import shape_predictors
from fieldkit.mbes.arithmetic.terrain import TERRAIN
from fieldkit.mbes.choices import LAYER_MEASURES

# On a gentle bed these describe the outline of the disc, so a border or a gap changes them far more than the bed does.
_OF_THE_DISC = ("sum", "eigenentropy", "planarity", "linearity", "moment1_e1", "moment1_e2", "moment2_e1", "moment2_e2")


@dataclass(frozen=True)
class Predictors:
    radii_m: tuple[float, ...]
    groups: tuple[str, ...] = ("shape",)  # some of shape, depth and terrain, in that order
    bpi_m: tuple[float, ...] = ()
    layers: tuple[str, ...] = ()

    @property
    def widths(self) -> dict[str, int]:
        """How many columns each group and each layer has, in the order of the columns."""
        own = {"shape": len(FEATURES) * len(self.radii_m), "depth": 1, "terrain": len(TERRAIN)}
        return {group: own[group] for group in self.groups} | dict.fromkeys(self.layers, len(LAYER_MEASURES))

    @property
    def of_the_bed(self) -> Array:
        """For each column, whether it describes the bed even where the disc is clipped."""
        columns = np.ones(sum(self.widths.values()), bool)
        if "shape" in self.groups:
            columns[: self.widths["shape"]] = [name not in _OF_THE_DISC for _ in self.radii_m for name in FEATURES]
        return columns

    def rows(self, features: Array, z: Array, terrain: Array | None, layers: Sequence[Array]) -> Array:
        """A row of float32 for each sounding. A layer's columns are NaN in its gaps."""
        parts = []
        if "shape" in self.groups:
            parts.append(shape_predictors(features))
        if "depth" in self.groups:
            parts.append(-z[:, None])
        if terrain is not None:
            parts.append(terrain)
        return np.concatenate([*parts, *layers], axis=1, dtype=np.float32)


def running_widths(widths: Mapping[str, int]) -> dict[str, int]:
    """How many columns there are up to the end of each group."""
    return dict(zip(widths, np.cumsum([*widths.values()]).tolist(), strict=True))


def by_gaps(rows: Array) -> Iterator[tuple[Array | slice, tuple[int, ...]]]:
    """The rows that lack the same columns, and which columns those are."""
    gaps = np.isnan(rows)
    patchy = np.flatnonzero(gaps.any(axis=0)) if gaps.any() else ()
    if not len(patchy):
        yield slice(None), ()
        return
    patterns = gaps[:, patchy] @ (1 << np.arange(len(patchy)))
    for pattern in np.unique(patterns):
        alike = np.flatnonzero(patterns == pattern)
        yield alike, tuple(np.flatnonzero(gaps[alike[0]]).tolist())


def without(rows: Array, columns: tuple[int, ...]) -> Array:
    return np.delete(rows, columns, axis=1) if columns else rows


def gaps_filled(rows: Array) -> Array:
    """Training rows with each gap set to its column's median, so that a station in a gap still teaches its class."""
    filled = rows.copy()
    for column in np.flatnonzero(np.isnan(rows).any(axis=0)):
        gaps = np.isnan(rows[:, column])
        filled[gaps, column] = 0 if gaps.all() else np.median(rows[~gaps, column])
    return filled

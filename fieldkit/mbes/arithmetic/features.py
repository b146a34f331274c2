"""The features of a survey, tile by tile on all cores. A tile sees a margin of one radius, so tiles leave no seams.

Results have the shape (soundings, radii, COLUMNS), in float64.
"""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from fieldkit.errors import ModelError
from fieldkit.mbes.arithmetic.binned import binned_features
from fieldkit.mbes.arithmetic.compiled import Array, on_all_cores
from fieldkit.mbes.arithmetic.eigen import COLUMNS, FEATURES, WIDTH
from fieldkit.mbes.arithmetic.gridded import grid_features, half_widths
from fieldkit.mbes.arithmetic.soundings import BLOCKS_IN_TILE, TILE, Cloud, Grid, Soundings, scratch
from fieldkit.progress import Progress

RADII_IN_SPACINGS = (2, 5, 10, 20)
WIDEST_IN_SPACINGS = 250
MOST_RADII = 12
EXTRAS = ("roughness", "slope", "offset")

_FULL_ENOUGH = 0.9  # of a disc on a grid
_MOST_DRIFT = 0.1  # of the radius, which is about the same at a straight border
_BATCH = 2 * TILE * TILE  # the most soundings described at once, however dense a tile is

Batches = Iterator[tuple[Array, Array]]  # soundings' numbers, and their features


def reach(radius_m: float) -> float:
    """The radius, widened so that a sounding on the circle is inside it despite the rounding of its northing."""
    return radius_m * (1 + 1e-9) + 1e-8


def choose_radii(soundings: Soundings, radii_m: Sequence[float] = ()) -> tuple[float, ...]:
    """The radii asked for, in rising order, or else the defaults."""
    radii = sorted({float(radius) for radius in radii_m} or {n * soundings.spacing for n in RADII_IN_SPACINGS})
    if not all(0 < radius <= WIDEST_IN_SPACINGS * soundings.spacing for radius in radii):
        raise ModelError(
            f"A radius must be above 0 and at most {WIDEST_IN_SPACINGS} spacings, which is"
            f" {WIDEST_IN_SPACINGS * soundings.spacing:.4g} m here. For wider ones, import again with --grid."
        )
    if len(radii) > MOST_RADII:
        raise ModelError(f"Give at most {MOST_RADII} radii.")
    return tuple(radii)


def _grid_tile(grid: Grid, tile: tuple[int, int], radii: Sequence[float], only: Array | None) -> Batches:
    frame, top, left = grid.frame, tile[0] * TILE, tile[1] * TILE
    numbers = grid.numbers_in(slice(top, top + TILE), slice(left, left + TILE))
    wanted = numbers >= 0 if only is None else np.isin(numbers, only)
    numbers = numbers[wanted]
    slots = np.full((len(wanted), TILE), -1)
    slots[:, : wanted.shape[1]][wanted] = np.arange(len(numbers))
    tall, wide = int(reach(max(radii)) / frame.cell_y), int(reach(max(radii)) / frame.cell_x) + 1
    z = np.full((len(slots) + 2 * tall, TILE + 2 * wide), np.nan)
    held = grid.z[max(top - tall, 0) : top + TILE + tall, max(left - wide, 0) : left + TILE + wide]
    z[max(tall - top, 0) :, max(wide - left, 0) :][: held.shape[0], : held.shape[1]] = held
    out = np.empty((len(numbers), len(radii), WIDTH))
    for scale, radius in enumerate(radii):
        halves = half_widths(reach(radius), frame.cell_x, frame.cell_y)
        grid_features(z, slots, halves, float(frame.cell_x), float(frame.cell_y), out, scale)
    yield numbers, out


def _cloud_tile(cloud: Cloud, tile: tuple[int, int], radii: Sequence[float], only: Array | None) -> Batches:
    def runs(margin: int) -> list[tuple[int, int]]:
        return cloud.runs(*(slice(n * BLOCKS_IN_TILE - margin, (n + 1) * BLOCKS_IN_TILE + margin) for n in tile))

    numbers, xyz = cloud.in_runs(runs(math.ceil(reach(max(radii)) / cloud.frame.cell_x)))
    wanted = np.concatenate([np.arange(*run) for run in runs(0)]) if only is None else only
    for start in range(0, len(wanted), _BATCH):
        batch = wanted[start : start + _BATCH]
        slots = np.full(len(numbers), -1)
        slots[np.searchsorted(numbers, batch)] = np.arange(len(batch))
        out = np.empty((len(batch), len(radii), WIDTH))
        for scale, radius in enumerate(radii):
            binned_features(xyz, slots, reach(radius), out, scale)
        yield batch, out


def _tile(soundings: Soundings, tile: tuple[int, int], radii: Sequence[float], only: Array | None = None) -> Batches:
    if isinstance(soundings, Grid):
        return _grid_tile(soundings, tile, radii, only)
    return _cloud_tile(soundings, tile, radii, only)


def for_each_tile(
    soundings: Soundings,
    radii: Sequence[float],
    use: Callable[[Array, Array], None],
    threads: int | None = None,
    progress: Progress | None = None,
) -> None:
    """Call `use` with the numbers and features of each tile's soundings. Several threads call it at once."""

    def work(tile: tuple[int, int]) -> None:
        for numbers, features in _tile(soundings, tile, radii):
            use(numbers, features)

    on_all_cores(work, soundings.tiles(), threads, progress)


def all_features(soundings: Soundings, radii: Sequence[float], threads: int | None = None) -> Array:
    """Every sounding's features, in memory, in the order of the input."""
    out = np.empty((len(soundings), len(radii), WIDTH))
    if isinstance(soundings, Cloud):
        lines = np.empty_like(soundings.order)
        lines[soundings.order] = np.arange(len(lines))
        for_each_tile(soundings, radii, lambda numbers, features: out.__setitem__(lines[numbers], features), threads)
        return out
    for_each_tile(soundings, radii, out.__setitem__, threads)
    return out if soundings.order is None else out[soundings.order]


def features_at(soundings: Soundings, numbers: Array, radii: Sequence[float], threads: int | None = None) -> Array:
    """The features of these soundings alone."""
    distinct, places = np.unique(numbers, return_inverse=True)
    rows, columns = soundings.tiles_of(distinct)
    out = np.empty((len(distinct), len(radii), WIDTH))

    def work(tile: tuple[int, int]) -> None:
        for batch, features in _tile(soundings, tile, radii, distinct[(rows == tile[0]) & (columns == tile[1])]):
            out[np.searchsorted(distinct, batch)] = features

    on_all_cores(work, sorted(set(zip(rows.tolist(), columns.tolist(), strict=True))), threads)
    return out[places]


def column(features: Array, name: str) -> Array:
    """One of COLUMNS or EXTRAS, at each radius. Roughness and offset are in metres, and slope in degrees."""
    if name == "roughness":
        return np.asarray(np.sqrt(column(features, "sum") * column(features, "surface_variation")))
    if name == "slope":
        return np.asarray(np.degrees(np.arccos(1 - column(features, "verticality"))))
    return features[..., COLUMNS.index(name)]


def has_features(features: Array) -> Array:
    """False where any radius held too few neighbours, or only a line of them."""
    return np.asarray(~np.isnan(column(features, "sum")).any(axis=1))


def shape_predictors(features: Array) -> Array:
    """The 16 features at each radius in turn. Classifiers get float32, in which scikit-learn's trees compare."""
    return features[:, :, 1 : 1 + len(FEATURES)].astype(np.float32).reshape(-1, features.shape[1] * len(FEATURES))


def at_edge(soundings: Soundings, features: Array, radii: Sequence[float]) -> Array:
    """Whether the largest disc is clipped by a border or a gap, which makes any bed look elongated."""
    radius, largest = max(radii), features[:, int(np.argmax(radii))]
    if isinstance(soundings, Cloud):
        return column(largest, "drift") > _MOST_DRIFT * radius
    spans = 2 * half_widths(reach(radius), soundings.frame.cell_x, soundings.frame.cell_y) + 1
    return np.asarray(column(largest, "n") < _FULL_ENOUGH * (2 * spans.sum() - spans[0]))


def feature_table(
    soundings: Soundings,
    radii: Sequence[float],
    names: Sequence[str],
    dtype: type = np.float64,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Array:
    """On disk, a row for each sounding: the named columns at the first radius, then at the second, and so on."""
    table = scratch((len(soundings), len(radii) * len(names)), dtype)

    def keep(numbers: Array, features: Array) -> None:
        table[numbers] = np.stack([column(features, name) for name in names], axis=2).reshape(len(numbers), -1)

    for_each_tile(soundings, radii, keep, threads, progress)
    return table

"""Maps of a survey: its features, its classes, its clusters, and where the last two agree."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from threading import Lock

import numpy as np

from fieldkit.mbes import inputs
from fieldkit.mbes.arithmetic.applicability import Likeness, at_sampled_depth
from fieldkit.mbes.arithmetic.clustering import COUNTS, RADIUS_IN_SPACINGS, Clusters, find_clusters
from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.arithmetic.correspondence import Correspondence, correspond
from fieldkit.mbes.arithmetic.eigen import FEATURES
from fieldkit.mbes.arithmetic.features import EXTRAS, choose_radii, feature_table, features_at
from fieldkit.mbes.arithmetic.mapping import Labels, label_soundings
from fieldkit.mbes.arithmetic.model import SeabedModel
from fieldkit.mbes.arithmetic.patches import merge_small_patches
from fieldkit.mbes.arithmetic.predictors import by_gaps
from fieldkit.mbes.arithmetic.rasters import OUTSIDE, areas_m2, tally
from fieldkit.mbes.arithmetic.soundings import Grid
from fieldkit.mbes.arithmetic.terrain import TERRAIN, all_terrain, choose_bpi
from fieldkit.mbes.choices import LAYER_MEASURES
from fieldkit.mbes.surveys import Seabed
from fieldkit.progress import Progress


@dataclass(frozen=True)
class SeabedFeatures:
    seabed: Seabed
    radii_m: tuple[float, ...]
    names: Sequence[str]  # of the features at one radius
    values: Array  # a row for each sounding: the features at the first radius, then at the second, and so on
    others: Mapping[str, Array] = field(default_factory=dict)  # those that have no radius, by their headings

    @property
    def headings(self) -> list[str]:
        if len(self.radii_m) == 1:
            return [*self.names, *self.others]
        return [*(f"{name}_r{radius:.10g}" for radius in self.radii_m for name in self.names), *self.others]

    def rows(self, numbers: Array) -> Array:
        """For these soundings, a value under each of the headings."""
        return np.column_stack([self.values[numbers], *(values[numbers] for values in self.others.values())])

    @cached_property
    def lacking(self) -> list[int]:
        """At each radius, how many soundings have too few neighbours for features."""
        sums_by_radius = self.values.T[self.names.index("sum") :: len(self.names)]
        return [int(np.isnan(sums).sum()) for sums in sums_by_radius]


@dataclass(frozen=True)
class SeabedMap:
    seabed: Seabed
    kind: str  # "class", "cluster" or "agreement"
    names: Sequence[str]  # for each id
    labels: Labels
    colours: Sequence[str] = ()
    extrapolated: int = 0  # how many soundings were classed although the model does not apply to them
    min_patch_m2: float = 0

    @cached_property
    def counts(self) -> Array:
        return tally(self.labels.ids)

    @cached_property
    def areas_m2(self) -> Array:
        return areas_m2(self.seabed.soundings, self.labels.ids)

    @cached_property
    def at_edge(self) -> int:
        return int(np.count_nonzero(self.labels.edge))


def describe(
    seabed: Seabed,
    radii_m: Sequence[float] = (),
    *,
    extras: bool = False,
    terrain: bool = False,
    bpi_m: Sequence[float] = (),
    for_raster: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
) -> SeabedFeatures:
    """Every sounding's features. For a raster they are float32, and lack n, the count of neighbours.

    `terrain` adds the other predictors: depth, terrain, and the measures of each layer.
    """
    radii = choose_radii(seabed.soundings, radii_m)
    names = [*FEATURES] if for_raster else ["n", *FEATURES]
    if extras:
        names += EXTRAS
    dtype = np.float32 if for_raster else np.float64
    others = _other_features(seabed, bpi_m, dtype, threads) if terrain or bpi_m else {}
    shapes = feature_table(seabed.soundings, radii, names, dtype, threads, progress)
    return SeabedFeatures(seabed, radii, names, shapes, others)


def _other_features(seabed: Seabed, bpi_m: Sequence[float], dtype: type, threads: int | None) -> dict[str, Array]:
    soundings = seabed.soundings
    z = soundings.z[~np.isnan(soundings.z)] if isinstance(soundings, Grid) else soundings.xyz[:, 2]
    terrain = all_terrain(soundings, choose_bpi(soundings, bpi_m), threads, dtype)
    others = {"depth_m": 0 - z} | dict(zip(TERRAIN, terrain.T, strict=True))
    names = [layer.name for layer in seabed.survey.layers]
    for name, measures in zip(names, inputs.layer_values(seabed, names), strict=True):
        others |= {f"{name}_{measure}": values for measure, values in zip(LAYER_MEASURES, measures.T, strict=True)}
    return others


def _where_it_applies(model: SeabedModel, force: bool) -> Callable[[Array, Array], Array]:
    """A function that says, from soundings' predictors and z, which of them the model applies to."""
    layer_columns, lock = len(LAYER_MEASURES) * len(model.predictors.layers), Lock()
    may_lack_layers = model.works_without_layers or (force and bool(model.predictors.groups))

    @cache
    def likeness(lacking: tuple[int, ...]) -> Likeness:
        return Likeness.of(model, lacking)

    def applies(rows: Array, z: Array) -> Array:
        inside = at_sampled_depth(z, model.training.xyz[:, 2])
        candidates = np.flatnonzero(inside)
        rows = rows if inside.all() else rows[inside]
        for alike, lacking in by_gaps(rows):
            if lacking and len(lacking) == layer_columns and not may_lack_layers:
                inside[candidates[alike]] = False
                continue
            with lock:
                known = likeness(lacking)
            inside[candidates[alike]] = known.holds(rows[alike])
        return inside

    return applies


def classify(
    seabed: Seabed,
    model: SeabedModel,
    *,
    extrapolate: bool = False,
    force: bool = False,
    min_patch_m2: float = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> SeabedMap:
    """`force` lets a model class the gaps of its layers even if it is no better than guessing without them."""
    soundings, extrapolated = seabed.soundings, []
    radii, rows_of = choose_radii(soundings, model.radii_m), inputs.rows_everywhere(seabed, model.predictors, threads)
    fitted, applies = model.fitted(), _where_it_applies(model, force)

    def predict(numbers: Array, features: Array) -> tuple[Array, Array]:
        z = soundings.z_of(numbers).astype(float)
        rows = rows_of(numbers, features, z)
        inside = applies(rows, z)
        if extrapolate or inside.all():
            extrapolated.append(int(np.count_nonzero(~inside)))
            return fitted.predict(rows)
        ids, confidence = np.full(len(rows), OUTSIDE), np.full(len(rows), np.nan)
        ids[inside], confidence[inside] = fitted.predict(rows[inside])
        return ids, confidence

    labels = label_soundings(soundings, radii, predict, threads, progress)
    merge_small_patches(soundings, labels, min_patch_m2)
    return SeabedMap(
        seabed, "class", model.classes.names, labels, model.classes.colours, sum(extrapolated), min_patch_m2
    )


def cluster(
    seabed: Seabed,
    counts: Sequence[int] = COUNTS,
    radius_m: float | None = None,
    *,
    noise_m: float | None = None,
    all_features: bool = False,
    min_patch_m2: float = 0,
    random_state: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> tuple[SeabedMap, Clusters]:
    soundings = seabed.soundings
    radii = choose_radii(soundings, [radius_m or RADIUS_IN_SPACINGS * soundings.spacing])
    found = find_clusters(
        soundings,
        radii[0],
        counts,
        noise_m=noise_m,
        all_features=all_features,
        random_state=random_state,
        threads=threads,
        progress=progress,
    )
    labels = label_soundings(soundings, radii, lambda _, features: found.predict(features), threads, progress)
    if len(standing_out := np.flatnonzero(labels.ids == found.count)):
        found = found.with_cluster_of(features_at(soundings, standing_out[:: len(standing_out) // 1000 + 1], radii))
    merge_small_patches(soundings, labels, min_patch_m2)
    names = [f"cluster {id_}" for id_ in range(found.count)]
    return SeabedMap(seabed, "cluster", names, labels, min_patch_m2=min_patch_m2), found


def agreement(classes: SeabedMap, clusters: SeabedMap) -> tuple[SeabedMap, Correspondence]:
    """Where a sounding's class and cluster are a pair. The confidence and edge flag are those of its class."""
    found, agree = correspond(classes.labels.ids, clusters.labels.ids, (len(classes.names), len(clusters.names)))
    labels = Labels(agree, classes.labels.confidence, classes.labels.edge)
    return replace(
        classes, kind="agreement", names=("differ", "agree"), labels=labels, colours=("#D55E00", "#56B4E9")
    ), found

"""Maps of a survey: its features, its classes, its clusters, and where the last two agree."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fieldkit.mbes.arithmetic.clustering import COUNTS, RADIUS_IN_SPACINGS, Clusters, find_clusters
from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.arithmetic.correspondence import Correspondence, correspond
from fieldkit.mbes.arithmetic.eigen import FEATURES
from fieldkit.mbes.arithmetic.features import EXTRAS, choose_radii, feature_table, predictors
from fieldkit.mbes.arithmetic.mapping import Labels, label_soundings
from fieldkit.mbes.arithmetic.model import SeabedModel
from fieldkit.mbes.arithmetic.rasters import areas_m2, tally
from fieldkit.mbes.surveys import Seabed
from fieldkit.progress import Progress


@dataclass(frozen=True)
class SeabedFeatures:
    seabed: Seabed
    radii_m: tuple[float, ...]
    names: Sequence[str]  # of the features at one radius
    values: Array  # a row for each sounding: the features at the first radius, then at the second, and so on

    @property
    def headings(self) -> list[str]:
        if len(self.radii_m) == 1:
            return list(self.names)
        return [f"{name}_r{radius:.10g}" for radius in self.radii_m for name in self.names]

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
    for_raster: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
) -> SeabedFeatures:
    """Every sounding's features. For a raster they are float32, and lack n, the count of neighbours."""
    radii = choose_radii(seabed.soundings, radii_m)
    names = [*FEATURES] if for_raster else ["n", *FEATURES]
    if extras:
        names += EXTRAS
    dtype = np.float32 if for_raster else np.float64
    return SeabedFeatures(seabed, radii, names, feature_table(seabed.soundings, radii, names, dtype, threads, progress))


def classify(
    seabed: Seabed, model: SeabedModel, *, threads: int | None = None, progress: Progress | None = None
) -> SeabedMap:
    radii, fitted = choose_radii(seabed.soundings, model.radii_m), model.fitted()
    labels = label_soundings(
        seabed.soundings, radii, lambda features: fitted.predict(predictors(features)), threads, progress
    )
    return SeabedMap(seabed, "class", model.classes.names, labels, model.classes.colours)


def cluster(
    seabed: Seabed,
    counts: Sequence[int] = COUNTS,
    radius_m: float | None = None,
    *,
    random_state: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> tuple[SeabedMap, Clusters]:
    soundings = seabed.soundings
    radii = choose_radii(soundings, [radius_m or RADIUS_IN_SPACINGS * soundings.spacing])
    found = find_clusters(soundings, radii[0], counts, random_state=random_state, threads=threads, progress=progress)
    labels = label_soundings(soundings, radii, found.predict, threads, progress)
    return SeabedMap(seabed, "cluster", [f"cluster {id_}" for id_ in range(found.count)], labels), found


def agreement(classes: SeabedMap, clusters: SeabedMap) -> tuple[SeabedMap, Correspondence]:
    """Where a sounding's class and cluster are a pair. The confidence and edge flag are those of its class."""
    found, agree = correspond(classes.labels.ids, clusters.labels.ids, (len(classes.names), len(clusters.names)))
    labels = Labels(agree, classes.labels.confidence, classes.labels.edge)
    return SeabedMap(classes.seabed, "agreement", ("differ", "agree"), labels, ("#D55E00", "#56B4E9")), found

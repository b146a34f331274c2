"""Maps of a survey: its features, its classes, its clusters, and where the last two agree."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fieldkit.errors import ModelError
from fieldkit.mbes.arithmetic.clustering import COUNTS, RADIUS_IN_SPACINGS, Clusters, find_clusters
from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.arithmetic.correspondence import Correspondence, correspond
from fieldkit.mbes.arithmetic.features import choose_radii, predictors
from fieldkit.mbes.arithmetic.mapping import Labels, label_soundings
from fieldkit.mbes.arithmetic.model import SeabedModel
from fieldkit.mbes.arithmetic.rasters import areas_m2, tally
from fieldkit.mbes.surveys import Seabed
from fieldkit.progress import Progress

MOST_CLUSTERS = 20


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
    if not counts or not 2 <= min(counts) <= max(counts) <= MOST_CLUSTERS:
        raise ModelError(f"The number of clusters must be from 2 to {MOST_CLUSTERS}.")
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

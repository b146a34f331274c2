"""What a command says about its findings, as JSON and in the terminal."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from fieldkit.mbes.arithmetic.clustering import Clusters
from fieldkit.mbes.arithmetic.correspondence import Correspondence
from fieldkit.mbes.arithmetic.rasters import NO_DATA
from fieldkit.mbes.findings import Findings
from fieldkit.mbes.maps import SeabedFeatures, SeabedMap
from fieldkit.mbes.outputs.tables import UNCLASSIFIED, area_table, bic_table, pair_table, terrain_table
from fieldkit.mbes.outputs.validation import model_json, validation_lines, verdict
from fieldkit.survey.wording import counted
from fieldkit.writers.results import Column, ResultTable
from fieldkit.writers.text import BLANK, Line, aside, strong

CAUTION = "A first guess to guide sampling. Not for navigation."
NOT_SUBSTRATE = "These are terrain clusters, smoothest first. They are not checked against substrate."

_LARGEST_IN_M2 = 100_000  # a larger map's areas are shown in hectares


def features_json(features: SeabedFeatures) -> dict[str, Any]:
    return {"soundings": len(features.values), "radii_m": features.radii_m, "without_features": features.lacking}


def findings_json(found: Findings) -> dict[str, Any]:
    model, classes, clusters, mixture = found.model, found.classes, found.clusters, found.mixture
    if model and classes and mixture and found.correspondence:  # from compare
        pairs = _correspondence_json(found.correspondence, classes.names)
        return model_json(model, found.trained) | _cluster_json(mixture) | pairs
    if clusters and mixture:  # from cluster
        return _map_json(clusters) | _cluster_json(mixture)
    assert model
    if classes:  # from classify
        beats = model.validation.beats_baselines(model.classifier)
        return _map_json(classes) | {"beats_baselines": beats, "verdict": verdict(model), "warnings": found.warnings}
    return model_json(model, found.trained)


def findings_lines(found: Findings) -> list[Line | ResultTable]:
    model, classes, clusters, mixture = found.model, found.classes, found.clusters, found.mixture
    if model and classes and mixture and found.correspondence:  # from compare
        pairs = _correspondence_lines(found.correspondence, classes.names)
        return [*validation_lines(model, found.trained), BLANK, *_cluster_lines(mixture), BLANK, *pairs]
    if clusters and mixture:  # from cluster
        return [*_cluster_lines(mixture), BLANK, *_area_lines(clusters), Line(NOT_SUBSTRATE)]
    assert model
    if classes:  # from classify
        return [*_area_lines(classes), Line(verdict(model)), Line(CAUTION)]
    return list(validation_lines(model, found.trained))


def _map_json(map_: SeabedMap) -> dict[str, Any]:
    return {
        "name": map_.seabed.survey.name,
        "soundings": len(map_.labels.ids),
        UNCLASSIFIED: int(map_.counts[NO_DATA]),
        "edge": map_.at_edge,
        "areas": area_table(map_).records(),
    }


def _area_lines(map_: SeabedMap) -> Iterator[Line | ResultTable]:
    area = "area_ha" if map_.areas_m2.sum() > _LARGEST_IN_M2 else "area_m2"
    yield area_table(map_).only("id", "name", "soundings", area, "percent")
    share = map_.at_edge / len(map_.labels.ids)
    yield aside(f"{counted(map_.at_edge, 'sounding')} ({share:.0%}) near an edge or gap: flagged as less sure.")


def _lowest_bic_is_at_end_of_range(mixture: Clusters) -> bool:
    bic = mixture.bic
    return len(bic) > 1 and min(bic.values()) in (bic[min(bic)], bic[max(bic)])


def _cluster_json(mixture: Clusters) -> dict[str, Any]:
    return {
        "clusters": mixture.count,
        "cluster_radius_m": mixture.radius_m,
        "bic": bic_table(mixture).records(),
        "lowest_bic_at_end_of_range": _lowest_bic_is_at_end_of_range(mixture),
        "terrain": terrain_table(mixture).records(),
    }


def _cluster_lines(mixture: Clusters) -> Iterator[Line | ResultTable]:
    yield strong(
        f"{mixture.count} clusters, from {mixture.sampled:,} soundings at a radius of {mixture.radius_m:.4g} m"
    )
    table, lowest = bic_table(mixture), min(mixture.bic.values())
    marks = Column("lowest", ["lowest" if bic == lowest else "" for bic in mixture.bic.values()], heading="")
    yield replace(table, columns=[*table.columns, marks])
    if _lowest_bic_is_at_end_of_range(mixture):
        advice = "Try another range, such as --clusters 2-12, or fix the number."
        yield Line(f"The lowest BIC is at the end of the range, so the data do not single out this count. {advice}")
    yield from (BLANK, strong("Median shape"))
    yield terrain_table(mixture)


def _unpaired_classes(found: Correspondence, class_names: Sequence[str]) -> list[str]:
    return [name for class_, name in enumerate(class_names) if class_ not in found.pairs]


def _unpaired_clusters(found: Correspondence) -> list[int]:
    return [cluster for cluster in range(found.counts.shape[1]) if cluster not in found.pairs.values()]


def _correspondence_json(found: Correspondence, class_names: Sequence[str]) -> dict[str, Any]:
    return {
        "agreement": found.agreement,
        "adjusted_rand_index": found.adjusted_rand,
        "pairs": pair_table(found, class_names).records(),
        "unpaired_classes": _unpaired_classes(found, class_names),
        "unpaired_clusters": _unpaired_clusters(found),
        "counts": found.counts.tolist(),
    }


def _correspondence_lines(found: Correspondence, class_names: Sequence[str]) -> Iterator[Line | ResultTable]:
    yield strong(f"Classes and clusters agree at {found.agreement:.1%} of soundings")
    yield Line(f"Adjusted Rand index {found.adjusted_rand:.2f}, where chance gives 0 and identical maps 1.")
    yield pair_table(found, class_names)
    if classes := _unpaired_classes(found, class_names):
        yield Line(f"Unpaired classes: {', '.join(classes)}.")
    if clusters := _unpaired_clusters(found):
        yield Line(f"Unpaired clusters: {', '.join(map(str, clusters))}.")

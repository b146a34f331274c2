"""What a command says about its findings, as JSON and in the terminal."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fieldkit.mbes.arithmetic.clustering import Clusters
from fieldkit.mbes.arithmetic.correspondence import Correspondence
from fieldkit.mbes.arithmetic.model import SeabedModel
from fieldkit.mbes.arithmetic.rasters import OUTSIDE
from fieldkit.mbes.findings import Findings
from fieldkit.mbes.maps import SeabedFeatures, SeabedMap
from fieldkit.mbes.outputs.tables import NO_CLASS, area_table, bic_table, pair_table, terrain_table
from fieldkit.mbes.outputs.validation import model_json, validation_lines, verdict
from fieldkit.survey.wording import counted
from fieldkit.writers.results import Column, ResultTable
from fieldkit.writers.text import BLANK, Line, aside, strong

CAUTION = "A first guess to guide sampling. Not for navigation."
NOT_SUBSTRATE = "These are terrain clusters, smoothest first. They are not checked against substrate."

_LARGEST_IN_M2 = 100_000  # a larger map's areas are shown in hectares


def map_verdict(found: Findings) -> str:
    """How far to trust a map. It travels with every file of that map."""
    if not found.model:
        return NOT_SUBSTRATE
    sentences = [verdict(found.model)]
    if found.classes and found.model.beats_commonest is False:
        sentences.append("The map was forced.")
    if found.classes and found.classes.extrapolated:
        share = _percent(found.classes.extrapolated / len(found.classes.labels.ids))
        sentences.append(f"The classes are extrapolated at {share} of the soundings, where the model does not apply.")
    return " ".join(sentences)


def _percent(share: float) -> str:
    return f"{share:.0%}" if 0.01 <= share <= 0.99 or share == 1 else "under 1%" if share < 0.5 else "over 99%"


def outside_note(classes: SeabedMap, model: SeabedModel) -> str:
    depths = -model.training.xyz[:, 2]
    if depths.max() < 0:
        sampled = f"{-depths.max():,.1f} to {-depths.min():,.1f} m above the datum"
    else:
        sampled = f"{depths.min():,.1f} to {depths.max():,.1f} m deep"
    in_gap = " or lies in a gap of its layers," if model.predictors.layers and not model.works_without_layers else ""
    return (
        f"The model does not apply at {_percent(classes.counts[OUTSIDE] / len(classes.labels.ids))} of the soundings."
        f" The bed there is unlike that at every station,{in_gap} or is far from their depths ({sampled})."
    )


def features_json(features: SeabedFeatures) -> dict[str, Any]:
    return {"soundings": len(features.values), "radii_m": features.radii_m, "without_features": features.lacking}


def findings_json(found: Findings) -> dict[str, Any]:
    model, classes, clusters, mixture = found.model, found.classes, found.clusters, found.mixture
    if model and classes and mixture and found.correspondence:  # from compare
        pairs = _correspondence_json(found.correspondence, classes.names)
        extent = {"verdict": map_verdict(found), **_no_class_json(classes)}
        return model_json(model, found.trained) | _cluster_json(mixture) | pairs | extent
    if clusters and mixture:  # from cluster
        return _map_json(clusters) | _cluster_json(mixture)
    assert model
    if classes:  # from classify
        beats = model.validation.beats_baselines(model.classifier)
        trust = {"beats_baselines": beats, "beats_commonest": model.beats_commonest, "verdict": map_verdict(found)}
        return _map_json(classes) | _no_class_json(classes) | trust | {"warnings": found.warnings}
    if found.withheld:
        return model_json(model, found.trained) | {"agreement": None, "adjusted_rand_index": None, "pairs": []}
    return model_json(model, found.trained)


def findings_lines(found: Findings) -> list[Line | ResultTable]:
    model, classes, clusters, mixture = found.model, found.classes, found.clusters, found.mixture
    if model and classes and mixture and found.correspondence:  # from compare
        pairs = _correspondence_lines(found.correspondence, classes.names)
        return [
            *validation_lines(model, found.trained),
            BLANK,
            *_cluster_lines(mixture),
            BLANK,
            *pairs,
            *_outside_lines(classes, model),
        ]
    if clusters and mixture:  # from cluster
        return [*_cluster_lines(mixture), BLANK, *_area_lines(clusters), Line(NOT_SUBSTRATE)]
    assert model
    if classes:  # from classify
        return [*_area_lines(classes), *_outside_lines(classes, model), Line(map_verdict(found)), Line(CAUTION)]
    return list(validation_lines(model, found.trained))


def _no_class_json(classes: SeabedMap) -> dict[str, int]:
    return {"outside_model": int(classes.counts[OUTSIDE]), "extrapolated": classes.extrapolated}


def _outside_lines(classes: SeabedMap, model: SeabedModel) -> Iterator[Line]:
    if classes.counts[OUTSIDE]:
        yield Line(f"{outside_note(classes, model)} Add stations there, or guess with --extrapolate.")


def _map_json(map_: SeabedMap) -> dict[str, Any]:
    return {
        "name": map_.seabed.survey.name,
        "soundings": len(map_.labels.ids),
        "unclassified": int(map_.counts[[*NO_CLASS]].sum()),
        "edge": map_.at_edge,
        "areas": area_table(map_).records(),
    }


def _area_lines(map_: SeabedMap) -> Iterator[Line | ResultTable]:
    area = "area_ha" if map_.areas_m2.sum() > _LARGEST_IN_M2 else "area_m2"
    yield area_table(map_).only("id", "name", "soundings", area, "percent")
    share = map_.at_edge / len(map_.labels.ids)
    yield aside(f"{counted(map_.at_edge, 'sounding')} ({share:.0%}) near an edge or gap: flagged as less sure.")
    if map_.min_patch_m2:
        yield aside(f"Patches under {map_.min_patch_m2:,g} m2 were merged into their neighbours.")


def _lowest_bic_is_at_end_of_range(mixture: Clusters) -> bool:
    bic = mixture.bic
    return len(bic) > 1 and min(bic.values()) in (bic[min(bic)], bic[max(bic)])


def noise_note(mixture: Clusters) -> str:
    noise = f"the survey's noise of {mixture.noise_m:.2g} m"
    if mixture.count == 1:
        return f"Within {mixture.radius_m:.4g} m, the roughness is no more than {noise}, so the bed is one cluster."
    joined = ", ".join(map(str, np.flatnonzero(mixture.within_noise)))
    return f"Parts that differ only within {noise} were joined, in cluster {joined}."


def _cluster_json(mixture: Clusters) -> dict[str, Any]:
    return {
        "clusters": mixture.count,
        "cluster_radius_m": mixture.radius_m,
        "noise_m": mixture.noise_m,
        "within_noise": np.flatnonzero(mixture.within_noise).tolist(),
        "bic": bic_table(mixture).records(),
        "lowest_bic_at_end_of_range": _lowest_bic_is_at_end_of_range(mixture),
        "terrain": terrain_table(mixture).records(),
    }


def _cluster_lines(mixture: Clusters) -> Iterator[Line | ResultTable]:
    sample = f"{mixture.sampled:,} soundings at a radius of {mixture.radius_m:.4g} m"
    yield strong(f"{counted(mixture.count, 'cluster')}, from {sample}")
    table, lowest = bic_table(mixture), min(mixture.bic.values())
    mark = "lowest, before joining" if mixture.within_noise.any() else "lowest"
    marks = Column("lowest", [mark if bic == lowest else "" for bic in mixture.bic.values()], heading="")
    if mixture.count > 1:  # or else BIC only counted the parts of the noise
        yield replace(table, columns=[*table.columns, marks])
    if mixture.within_noise.any():
        yield Line(noise_note(mixture))
    elif _lowest_bic_is_at_end_of_range(mixture) and mixture.count == max(mixture.bic):
        yield Line("BIC is lowest at the most clusters that were tried. --clusters sets another number.")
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
    if not found.counts.any():
        yield strong("No sounding has a class to set beside its cluster")
        return
    yield strong(f"Classes and clusters agree at {found.agreement:.1%} of the classed soundings")
    yield Line(f"Adjusted Rand index {found.adjusted_rand:.2f}, where chance gives 0 and identical maps 1.")
    yield pair_table(found, class_names)
    if classes := _unpaired_classes(found, class_names):
        yield Line(f"Unpaired classes: {', '.join(classes)}.")
    if clusters := _unpaired_clusters(found):
        yield Line(f"Unpaired clusters: {', '.join(map(str, clusters))}.")

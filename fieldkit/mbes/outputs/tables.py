"""The tables of a seabed model and its maps, each described once for the terminal, JSON, files and pandas."""

from collections.abc import Callable, Sequence

import numpy as np

from fieldkit.mbes.arithmetic.classes import natural_colours
from fieldkit.mbes.arithmetic.classifiers import TITLES
from fieldkit.mbes.arithmetic.clustering import Clusters
from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.arithmetic.correspondence import Correspondence
from fieldkit.mbes.arithmetic.model import SeabedModel
from fieldkit.mbes.arithmetic.rasters import NO_DATA, OUTSIDE, TOO_SMALL
from fieldkit.mbes.arithmetic.validation import BASELINES, blocks_of, precision_by_class
from fieldkit.mbes.maps import SeabedFeatures, SeabedMap
from fieldkit.writers.results import Column, ResultTable
from fieldkit.writers.styles import COLOURS

NO_CLASS = {OUTSIDE: "outside the model", TOO_SMALL: "in too small a patch", NO_DATA: "unclassified"}

_UNNATURAL = ("#0072B2", "#56B4E9", "#9B30D9", "#00B8A0", "#E040C8")
_AREA_TITLES = {"class": "Areas", "cluster": "Cluster areas", "agreement": "Agreement areas"}


def _count(name: str, cells: Sequence[int], heading: str | None = None) -> Column:
    return Column(name, cells, "number", heading, shown_as=",.0f")


def _score(name: str, cells: Sequence[float | None], heading: str | None = None) -> Column:
    return Column(name, cells, "number", heading, shown_as=".2f")


def feature_count_table(features: SeabedFeatures) -> ResultTable:
    described = [len(features.values) - lacking for lacking in features.lacking]
    return ResultTable(
        "Soundings with features",
        [
            Column("radius_m", features.radii_m, "number", "radius", "m"),
            _count("with_features", described, "soundings\nwith features"),
            _count("without_features", features.lacking, "with too few\nneighbours"),
        ],
    )


def score_table(model: SeabedModel) -> ResultTable:
    """Each classifier, and then each baseline. It has no rows if there were too few blocks to validate."""
    validation = model.validation
    names, scores = list(validation.blocked), validation.blocked.values()
    at_random = [validation.random_split.get(name) for name in names]
    beats = [None if name in BASELINES else validation.beats_baselines(name) for name in names]
    return ResultTable(
        "Validation",
        [
            Column("name", names),
            Column("title", [(TITLES | BASELINES).get(name, name) for name in names], heading="classifier"),
            _score("balanced_accuracy", [score.balanced_accuracy for score in scores], "balanced\naccuracy"),
            _score("lowest", [min(score.balanced) for score in scores], "lowest\nrepeat"),
            _score("highest", [max(score.balanced) for score in scores], "highest\nrepeat"),
            _score("accuracy", [score.accuracy for score in scores], "plain\naccuracy"),
            _score("precision", [score.precision for score in scores]),
            _score("recall", [score.accuracy for score in scores]),  # weighted by class size, the two are the same
            Column("beats_baselines", beats, heading="beats the\nbaselines"),
            _score(
                "optimistic_random_split_balanced_accuracy",
                [score.balanced_accuracy if score else None for score in at_random],
                "balanced accuracy, random split (optimistic)",
            ),
            _score(
                "optimistic_random_split_accuracy",
                [score.accuracy if score else None for score in at_random],
                "plain accuracy, random split (optimistic)",
            ),
            _score(
                "optimistic_random_split_precision",
                [score.precision if score else None for score in at_random],
                "precision, random split (optimistic)",
            ),
            _score(
                "optimistic_random_split_recall",
                [score.accuracy if score else None for score in at_random],
                "recall, random split (optimistic)",
            ),
        ],
    )


def group_table(model: SeabedModel) -> ResultTable:
    """Each group of predictors with those before it. The first is set against always naming one class."""
    validation = model.validation
    scores = list(validation.groups.values())
    before = [[validation.commonest] * len(score.balanced) for score in scores[:1]] + [s.balanced for s in scores[:-1]]
    gains = [np.subtract(score.balanced, earlier) for score, earlier in zip(scores, before, strict=True)]

    def gain(name: str, summary: Callable[[Array], float], heading: str) -> Column:
        return Column(name, [float(summary(each)) for each in gains], "number", heading, shown_as="+z.2f")

    return ResultTable(
        "Predictors",
        [
            Column("group", list(validation.groups), heading="predictors"),
            _score("balanced_accuracy", [score.balanced_accuracy for score in scores], "balanced\naccuracy"),
            gain("adds", np.mean, "adds"),
            gain("adds_least", np.min, "in the\nworst repeat"),
            gain("adds_most", np.max, "in the\nbest repeat"),
        ],
    )


def class_table(model: SeabedModel) -> ResultTable:
    training, confusion, ids = model.training, model.validation.confusion, range(len(model.classes.names))
    blocks = blocks_of(training.xyz, model.validation.block_m)
    stations = [len(np.unique(training.stations[training.labels == id_])) for id_ in ids]
    recalls = [confusion[id_][id_] / stations[id_] if confusion and stations[id_] else None for id_ in ids]
    precisions = precision_by_class(np.array(confusion)).tolist() if confusion else [None] * len(ids)
    return ResultTable(
        "Classes",
        [
            Column("id", ids, "number"),
            Column("name", model.classes.names, heading="observed"),
            _count("stations", stations),
            _count("blocks", [len(np.unique(blocks[training.labels == id_])) for id_ in ids]),
            _score("recall", recalls),
            _score("precision", precisions),
        ],
    )


def confusion_table(model: SeabedModel) -> ResultTable:
    """Stations by their observed and predicted class, as the mean of the repeats. Without validation, no rows."""
    names, confusion = model.classes.names, model.validation.confusion
    predicted = [
        Column(f"as {name}", [row[id_] for row in confusion], "number", str(id_), shown_as=".1f")
        for id_, name in enumerate(names)
    ]
    return ResultTable("Confusion", [Column("observed", names if confusion else ()), *predicted])


def class_colours(names: Sequence[str], own: Sequence[str] = ()) -> list[str]:
    """A saved model's own; or else natural colours for the usual substrates, and unnatural ones for the rest."""
    from matplotlib import colormaps
    from matplotlib.colors import to_hex

    natural = natural_colours(names)
    more = [to_hex(colormaps[name](n)).upper() for name in ("tab20b", "tab20c") for n in range(20)]
    spare = iter([*(_UNNATURAL if any(natural) else COLOURS), *more[::2], *more[1::2]])
    return list(own) or [colour or next(spare) for colour in natural]


def colours_of(map_: SeabedMap) -> list[str]:
    from matplotlib import colormaps
    from matplotlib.colors import to_hex

    count = len(map_.names)
    if map_.kind == "cluster":  # they are in order of roughness, so they get a ramp
        return [to_hex(colormaps["viridis"](n / (count - 1) if count > 1 else 0.5)).upper() for n in range(count)]
    return class_colours(map_.names, map_.colours)


def area_table(map_: SeabedMap) -> ResultTable:
    """The legend. Soundings that have no class come last, by the reason. On the map they are all no-data."""
    reasons = [id_ for id_ in NO_CLASS if map_.counts[id_]]
    ids, names = [*range(len(map_.names)), *reasons], [*map_.names, *(NO_CLASS[id_] for id_ in reasons)]
    colours = [*colours_of(map_), *[""] * len(reasons)]
    areas_m2 = map_.areas_m2[ids]
    percents = 100 * areas_m2 / map_.areas_m2.sum()
    return ResultTable(
        _AREA_TITLES[map_.kind],
        [
            Column("id", [NO_DATA if id_ in NO_CLASS else id_ for id_ in ids], "number"),
            Column("name", names, heading=map_.kind),
            Column("colour", colours),
            _count("soundings", map_.counts[ids].tolist()),
            Column("area_m2", areas_m2.round(2).tolist(), "number", "area", "m2", ",.1f"),
            Column("area_ha", (areas_m2 / 1e4).round(4).tolist(), "number", "area", "ha", ",.2f"),
            Column("percent", percents.round(2).tolist(), "number", "share", "%", ".1f"),
        ],
    )


def bic_table(mixture: Clusters) -> ResultTable:
    bics = [round(bic, 1) for bic in mixture.bic.values()]
    return ResultTable(
        "BIC", [Column("clusters", list(mixture.bic), "number"), Column("bic", bics, "number", "BIC", shown_as=",.0f")]
    )


def terrain_table(mixture: Clusters) -> ResultTable:
    roughness, slope, offset, vertical_range = mixture.medians.T.round(4).tolist()
    return ResultTable(
        "Cluster shapes",
        [
            Column("cluster", range(mixture.count), "number"),
            Column("median_roughness_m", roughness, "number", "roughness", "m", ".3f"),
            Column("median_slope_deg", slope, "number", "slope", "deg", ".2f"),
            Column("median_offset_m", offset, "number", "offset", "m", "+.3f"),
            Column("median_vertical_range_m", vertical_range, "number", "range", "m", ".2f"),
        ],
    )


def pair_table(found: Correspondence, class_names: Sequence[str]) -> ResultTable:
    """Each class that has a cluster, the largest shared count first."""
    pairs = found.pairs
    shared = {class_: int(found.counts[class_, cluster]) for class_, cluster in pairs.items()}
    percents = [round(100 * count / int(found.counts[class_].sum()), 1) for class_, count in shared.items()]
    return ResultTable(
        "Pairs",
        [
            Column("class", [class_names[class_] for class_ in pairs]),
            Column("cluster", list(pairs.values()), "number"),
            _count("soundings", list(shared.values())),
            Column("percent_of_class", percents, "number", "of the class", "%", ".0f"),
        ],
    )


def correspondence_table(found: Correspondence, class_names: Sequence[str]) -> ResultTable:
    """The soundings of each class, by cluster."""
    paired = [found.pairs.get(class_) for class_ in range(len(class_names))]
    counts = [_count(f"cluster {cluster}", cells) for cluster, cells in enumerate(found.counts.T.tolist())]
    return ResultTable(
        "Correspondence", [Column("class", class_names), Column("paired cluster", paired, "number"), *counts]
    )

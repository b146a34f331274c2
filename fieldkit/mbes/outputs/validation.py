"""How far to trust a seabed model. The spatial-block score always comes first, beside its baselines."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from fieldkit.mbes.arithmetic.classifiers import TITLES
from fieldkit.mbes.arithmetic.matching import SEARCH_SPACINGS
from fieldkit.mbes.arithmetic.model import SeabedModel
from fieldkit.mbes.arithmetic.predictors import running_widths
from fieldkit.mbes.arithmetic.validation import BASELINES, FOLDS
from fieldkit.mbes.outputs.tables import class_table, confusion_table, group_table, score_table
from fieldkit.mbes.training import MATCHED, NO_FEATURES, NO_LABEL, NO_POSITION, TOO_FAR, Station, Trained
from fieldkit.survey.wording import counted, some_of
from fieldkit.writers.results import Column, ResultTable
from fieldkit.writers.text import BLANK, Line, aside, strong

_FEW_STATIONS = 5


def verdict(model: SeabedModel) -> str:
    validation, name = model.validation, model.classifier
    if name not in validation.blocked and validation.blocks >= FOLDS:
        return (
            f"Validation is not possible: a buffer of {validation.buffer_m:.4g} m leaves no station to learn from."
            " Nothing shows whether this model works."
        )
    if name not in validation.blocked:
        return (
            f"Validation is not possible: the stations fill {counted(validation.blocks, 'block')} of"
            f" {validation.block_m:.4g} m, and it needs {FOLDS}. Nothing shows whether this model works."
        )
    if not model.beats_commonest:
        return f"The model is no better than naming the commonest class: {_against_commonest(model)}."
    best = max(BASELINES, key=lambda baseline: validation.blocked[baseline].balanced_accuracy)
    figures = (
        f"its lead over the best ({BASELINES[best]}) is {validation.lead(name):+.2f}, and the spread between repeats is"
        f" {validation.blocked[name].spread:.2f}"
    )
    score = f"Balanced accuracy by block is {validation.blocked[name].balanced_accuracy:.2f}."
    if validation.beats_baselines(name):
        return f"The model beats the baselines: {figures}. {score}"
    return f"The model beats the commonest class, but does not beat the baselines: {figures}. {score}"


def _against_commonest(model: SeabedModel) -> str:
    validation = model.validation
    return (
        f"its held-out balanced accuracy is {validation.blocked[model.classifier].balanced_accuracy:.2f}, where that"
        f" gives {validation.commonest:.2f} and luck may add {validation.luck:.2f}"
    )


def no_better_than_commonest(model: SeabedModel) -> str:
    return (
        f"No map was made. {verdict(model)} Train with more stations, fewer classes or a layer such as backscatter."
        " To map with it all the same, add --force."
    )


def predictors_note(model: SeabedModel) -> str:
    predictors = model.predictors
    radii, bpi = (", ".join(f"{radius:.4g}" for radius in each) for each in (predictors.radii_m, predictors.bpi_m))
    words = {"shape": f"shape within {radii} m", "depth": "depth", "terrain": f"terrain (slope, VRM, BPI at {bpi} m)"}
    return "; ".join([*(words[group] for group in predictors.groups), *(f"layer {name}" for name in predictors.layers)])


def layer_notes(model: SeabedModel) -> list[str]:
    """How many stations lie in the gaps of each layer, and whether a map will leave the gaps out."""
    training, ends, notes = model.training, running_widths(model.predictors.widths), []
    for name in model.predictors.layers:
        if gaps := len(np.unique(training.stations[np.isnan(training.rows[:, ends[name] - 1])])):
            notes.append(f"The layer {name} has gaps at {counted(gaps, 'station')}.")
    if model.predictors.layers and model.beats_commonest and not model.works_without_layers:
        notes.append("The model is no better than the commonest class without a layer, so it does not apply in gaps.")
    return notes


def class_warnings(model: SeabedModel) -> list[str]:
    classes = class_table(model).records()
    groups = {
        "No stations, so never mapped": [c["name"] for c in classes if not c["stations"]],
        f"Fewer than {_FEW_STATIONS} stations": [c["name"] for c in classes if 0 < c["stations"] < _FEW_STATIONS],
        "In only one block, so never tested fairly": [c["name"] for c in classes if c["blocks"] == 1],
    }
    return [f"{trouble}: {some_of(names, 10)}." for trouble, names in groups.items() if names]


def _name_and_distance(station: Station, spacing_m: float) -> str:
    """The distance is given only for a station that is too far from any sounding."""
    distance_m = station.near.distance_m
    if station.status != TOO_FAR:
        return station.name
    if not math.isfinite(distance_m):
        return f"{station.name} (an impossible position)"
    if distance_m < SEARCH_SPACINGS * spacing_m:
        return f"{station.name} ({distance_m:,.1f} m)"
    return f"{station.name} ({distance_m:,.0f} m or more)"


def station_notes(trained: Trained) -> list[str]:
    matched = trained.with_status(MATCHED)
    notes = [
        f"Matched {len(matched):,} of {counted(len(trained.stations), 'station')}, within {trained.within_m:.4g} m;"
        f" {trained.at_edge:,} carry the edge flag."
    ]
    reasons = {
        TOO_FAR: "too far from any sounding",
        NO_FEATURES: "with too few soundings round it",
        NO_LABEL: "with no label",
        NO_POSITION: "with no position",
    }
    for status, reason in reasons.items():
        if left := trained.with_status(status):
            names = [_name_and_distance(each, trained.model.spacing_m) for each in left]
            notes.append(f"Left out {counted(len(left), 'station')} {reason}: {some_of(names)}.")
    if conflicts := trained.conflicting_soundings:
        held = counted(len({each.sounding for each in matched}), "sounding")
        notes.append(f"The stations share {held}, and their labels conflict at {conflicts:,}.")
    return notes


def model_json(model: SeabedModel, trained: Trained | None = None) -> dict[str, Any]:
    validation = model.validation
    score, scores = validation.blocked.get(model.classifier), score_table(model).records()
    data = {
        "stations_matched": len(model.training.station_names),
        "balanced_accuracy": score and score.balanced_accuracy,
        "beats_baselines": validation.beats_baselines(model.classifier),
        "beats_commonest": model.beats_commonest,
        "spread": score and score.spread,
        "accuracy": score and score.accuracy,
        "precision": score and score.precision,
        "recall": score and score.accuracy,
        "verdict": verdict(model),
        "classifier": model.classifier,
        "predictors": [*model.predictors.widths],
        "layers": model.predictors.layers,
        "groups": group_table(model).records(),
        "radii_m": model.radii_m,
        "bpi_m": model.predictors.bpi_m,
        "block_m": validation.block_m,
        "buffer_m": validation.buffer_m or 0,
        "blocks": validation.blocks,
        "repeats": len(score.balanced) if score else 0,
        "classifiers": {each["name"]: each for each in scores if each["name"] not in BASELINES},
        "baselines": {each["name"]: each for each in scores if each["name"] in BASELINES},
        "classes": class_table(model).records(),
        "confusion": validation.confusion,
        "warnings": class_warnings(model),
    }
    if not trained:
        return data
    return data | {
        "stations": len(trained.stations),
        "stations_at_edge": trained.at_edge,
        "conflicting_soundings": trained.conflicting_soundings,
        "unmatched": [_unmatched_json(station) for station in trained.stations if station.status != MATCHED],
    }


def _unmatched_json(station: Station) -> dict[str, Any]:
    distance_m = station.near.distance_m if math.isfinite(station.near.distance_m) else None
    return {"station": station.name, "status": station.status, "distance_m": distance_m}


def method_note(model: SeabedModel) -> str:
    validation = model.validation
    repeats = len(validation.blocked[model.classifier].balanced)
    buffer = f"a buffer of {validation.buffer_m:.4g} m" if validation.buffer_m else "no buffer"
    blocks = f"{FOLDS} folds of {validation.blocks:,} blocks of {validation.block_m:.4g} m"
    return f"{blocks}, {buffer}, {counted(repeats, 'repeat')}"


def scores_in_words(model: SeabedModel) -> ResultTable:
    """The scores as people read them: the baselines are called so, and true and false are yes and no."""
    scores = score_table(model)
    titles, verdicts = [], []
    for row in scores.records():
        if row["name"] in BASELINES:
            titles.append(f"baseline: {row['title']}")
            verdicts.append("")
        else:
            titles.append(row["title"])
            verdicts.append("yes" if row["beats_baselines"] else "no")
    worded = {
        "title": replace(scores["title"], cells=titles),
        "beats_baselines": replace(scores["beats_baselines"], cells=verdicts, classes=("yes", "no")),
    }
    return replace(scores, columns=[worded.get(each.name, each) for each in scores.without("name").columns])


def _papers_table(model: SeabedModel) -> ResultTable:
    """The paper's measures for each classifier, by block and then by the paper's own split."""
    validation = model.validation
    splits = {"by block": validation.blocked, "at random (optimistic)": validation.random_split}
    rows = [(name, split) for name in validation.blocked if name in TITLES for split in splits if name in splits[split]]
    scores = [splits[split][name] for name, split in rows]
    measures: dict[str, list[float | None]] = {
        "accuracy": [score.accuracy for score in scores],
        "precision": [score.precision for score in scores],
        "recall": [score.accuracy for score in scores],
    }
    return ResultTable(
        "Accuracy, precision and recall",
        [
            Column("classifier", [TITLES[name] for name, _ in rows]),
            Column("tested", [split for _, split in rows]),
            *(Column(name, cells, "number", shown_as=".2f") for name, cells in measures.items()),
        ],
    )


def _score_lines(model: SeabedModel) -> Iterator[Line | ResultTable]:
    yield strong("Validation by spatial block")
    yield aside(method_note(model))
    yield scores_in_words(model).only("title", "balanced_accuracy", "lowest", "highest", "accuracy", "beats_baselines")
    if len(model.validation.groups) > 1:
        yield from (BLANK, strong("What each group of predictors adds to those above it, on the same folds"))
        yield group_table(model)
    yield from (BLANK, strong("Accuracy, precision and recall, weighted by class size"))
    yield _papers_table(model)
    yield aside("The paper's random split is optimistic: it tests beside stations it has seen.")


def validation_lines(model: SeabedModel, trained: Trained | None = None) -> Iterator[Line | ResultTable]:
    classes = class_table(model)
    if model.validation.confusion:
        yield from _score_lines(model)
        yield BLANK
        yield strong(f"Confusion matrix of the {TITLES[model.classifier]}: stations, by the id predicted")
        whole_stations = [replace(each, shown_as=".0f") for each in confusion_table(model).without("observed").columns]
        yield replace(classes, columns=[*classes.without("blocks").columns, *whole_stations])
    else:
        yield strong("Classes")
        yield classes.only("id", "name", "stations")
    yield BLANK
    yield Line(f"Predictors: {predictors_note(model)}.")
    notes = [*(station_notes(trained) if trained else ()), *layer_notes(model), *class_warnings(model)]
    yield from map(Line, notes)
    yield from (BLANK, strong(verdict(model)))
    if model.beats_commonest is False:
        yield Line("It makes no map without --force.")
    elif model.beats_commonest is None:
        yield Line("Add stations further apart, or give a smaller --block or --buffer.")

"""How far to trust a seabed model. The spatial-block score always comes first, beside its baselines."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from fieldkit.mbes.arithmetic.classifiers import TITLES
from fieldkit.mbes.arithmetic.matching import SEARCH_SPACINGS
from fieldkit.mbes.arithmetic.model import SeabedModel
from fieldkit.mbes.arithmetic.validation import BASELINES, FOLDS, blocks_of
from fieldkit.mbes.outputs.report import Table, records
from fieldkit.mbes.training import MATCHED, NO_FEATURES, NO_LABEL, NO_POSITION, TOO_FAR, Trained
from fieldkit.survey.wording import counted, some_of
from fieldkit.writers.temporary import table_lines
from fieldkit.writers.text import BLANK, Line, aside, strong

_FEW_STATIONS = 5


def score_table(model: SeabedModel) -> Table:
    validation = model.validation
    names, scores = list(validation.blocked), validation.blocked.values()
    at_random = [validation.random_split.get(name) for name in names]
    return {
        "name": names,
        "title": [(TITLES | BASELINES).get(name, name) for name in names],
        "balanced_accuracy": [score.balanced_accuracy for score in scores],
        "lowest": [min(score.balanced) for score in scores],
        "highest": [max(score.balanced) for score in scores],
        "accuracy": [score.accuracy for score in scores],
        "beats_baselines": [None if name in BASELINES else validation.beats_baselines(name) for name in names],
        "optimistic_random_split_balanced_accuracy": [score and score.balanced_accuracy for score in at_random],
        "optimistic_random_split_accuracy": [score and score.accuracy for score in at_random],
    }


def class_table(model: SeabedModel) -> Table:
    training, confusion, ids = model.training, model.validation.confusion, range(len(model.classes.names))
    blocks = blocks_of(training.xyz, model.validation.block_m)
    stations = [len(np.unique(training.stations[training.labels == id_])) for id_ in ids]
    return {
        "id": list(ids),
        "name": list(model.classes.names),
        "stations": stations,
        "blocks": [len(np.unique(blocks[training.labels == id_])) for id_ in ids],
        "recall": [confusion[id_][id_] / stations[id_] if confusion and stations[id_] else None for id_ in ids],
    }


def verdict(model: SeabedModel) -> str:
    validation, name = model.validation, model.classifier
    if name not in validation.blocked:
        return (
            f"Validation is not possible: the stations fill {counted(validation.blocks, 'block')} of"
            f" {validation.block_m:.4g} m, and it needs {FOLDS}. Nothing shows whether this model works."
        )
    best = max(BASELINES, key=lambda baseline: validation.blocked[baseline].balanced_accuracy)
    figures = (
        f"its lead over the best ({BASELINES[best]}) is {validation.lead(name):+.2f}, and the spread between repeats is"
        f" {validation.blocked[name].spread:.2f}"
    )
    if validation.beats_baselines(name):
        return f"The model beats the baselines: {figures}."
    return f"Warning: the model does not beat the baselines: {figures}."


def class_warnings(model: SeabedModel) -> list[str]:
    classes = records(class_table(model))
    groups = {
        "No stations, so never mapped": [c["name"] for c in classes if not c["stations"]],
        f"Fewer than {_FEW_STATIONS} stations": [c["name"] for c in classes if 0 < c["stations"] < _FEW_STATIONS],
        "In only one block, so never tested fairly": [c["name"] for c in classes if c["blocks"] == 1],
    }
    return [f"{trouble}: {some_of(names, 10)}." for trouble, names in groups.items() if names]


def _how_far(distance_m: float, spacing_m: float) -> str:
    if not math.isfinite(distance_m):
        return " (an impossible position)"
    return f" ({distance_m:,.1f} m)" if distance_m < SEARCH_SPACINGS * spacing_m else f" ({distance_m:,.0f} m or more)"


def station_notes(trained: Trained) -> list[str]:
    matched = trained.with_status(MATCHED)
    notes = [
        f"Matched {len(matched):,} of {counted(len(trained.stations), 'station')}, within {trained.within_m:.4g} m;"
        f" {sum(bool(each.edge) for each in matched):,} carry the edge flag."
    ]
    reasons = {
        TOO_FAR: "too far from any sounding",
        NO_FEATURES: "with too few soundings round it",
        NO_LABEL: "with no label",
        NO_POSITION: "with no position",
    }
    for status, reason in reasons.items():
        if left := trained.with_status(status):
            names = [
                each.name + _how_far(each.distance_m, trained.model.spacing_m) * (status == TOO_FAR) for each in left
            ]
            notes.append(f"Left out {counted(len(left), 'station')} {reason}: {some_of(names)}.")
    if conflicts := trained.conflicting_soundings:
        held = counted(len({each.sounding for each in matched}), "sounding")
        notes.append(f"The stations share {held}, and their labels conflict at {conflicts:,}.")
    return notes


def model_json(model: SeabedModel, trained: Trained | None = None) -> dict[str, Any]:
    validation = model.validation
    score, scores = validation.blocked.get(model.classifier), records(score_table(model))
    data = {
        "stations_matched": len(model.training.station_names),
        "balanced_accuracy": score and score.balanced_accuracy,
        "beats_baselines": validation.beats_baselines(model.classifier),
        "spread": score and score.spread,
        "accuracy": score and score.accuracy,
        "verdict": verdict(model),
        "classifier": model.classifier,
        "radii_m": model.radii_m,
        "block_m": validation.block_m,
        "blocks": validation.blocks,
        "repeats": len(score.balanced) if score else 0,
        "classifiers": {each["name"]: each for each in scores if each["name"] not in BASELINES},
        "baselines": {each["name"]: each for each in scores if each["name"] in BASELINES},
        "classes": records(class_table(model)),
        "confusion": validation.confusion,
        "warnings": class_warnings(model),
    }
    if not trained:
        return data
    return data | {
        "stations": len(trained.stations),
        "stations_at_edge": sum(bool(each.edge) for each in trained.with_status(MATCHED)),
        "conflicting_soundings": trained.conflicting_soundings,
        "unmatched": [
            {"station": s.name, "status": s.status, "distance_m": s.distance_m if math.isfinite(s.distance_m) else None}
            for s in trained.stations
            if s.status != MATCHED
        ],
    }


def method_note(model: SeabedModel) -> str:
    validation = model.validation
    repeats = len(validation.blocked[model.classifier].balanced)
    return f"{FOLDS} folds of {validation.blocks:,} blocks of {validation.block_m:.4g} m, {repeats} repeats"


def _score_lines(model: SeabedModel) -> Iterator[Line]:
    scores = records(score_table(model))
    yield strong(f"Validation by spatial block: {method_note(model)}")
    rows = [
        [
            ("baseline: " if each["name"] in BASELINES else "") + each["title"],
            f"{each['balanced_accuracy']:.2f}",
            f"{each['lowest']:.2f} to {each['highest']:.2f}",
            f"{each['accuracy']:.2f}",
            {True: "yes", False: "no", None: ""}[each["beats_baselines"]],
        ]
        for each in scores
    ]
    yield from table_lines(
        ["", "balanced\naccuracy", "range of\nrepeats", "plain\naccuracy", "beats the\nbaselines"], rows, 2
    )
    yield strong(verdict(model))
    yield BLANK
    yield Line("The paper's random split is optimistic: it tests beside stations it has seen.")
    for name, score in model.validation.random_split.items():
        if name in TITLES:
            figures = f"balanced accuracy {score.balanced_accuracy:.2f}, plain {score.accuracy:.2f}"
            yield aside(f"{TITLES[name]}: {figures} (optimistic)", indent=2)


def validation_lines(model: SeabedModel, trained: Trained | None = None) -> Iterator[Line]:
    confusion, classes = model.validation.confusion, records(class_table(model))
    if confusion:
        yield from _score_lines(model)
        title = f"Confusion matrix of the {TITLES[model.classifier]}: stations, by the id predicted"
    else:
        yield strong(verdict(model))
        title = "Classes"
    yield from [BLANK, strong(title)]
    rows = [
        [
            f"{each['id']} {each['name']}",
            str(each["stations"]),
            "" if each["recall"] is None else f"{each['recall']:.2f}",
        ]
        + [f"{count:.0f}" for count in (confusion[each["id"]] if confusion else ())]
        for each in classes
    ]
    yield from table_lines(["observed", "stations", "recall", *map(str, range(len(confusion)))], rows, 2)
    yield BLANK
    yield Line(f"Features at radii of {', '.join(f'{radius:.4g}' for radius in model.radii_m)} m.")
    yield from (Line(note) for note in [*(station_notes(trained) if trained else ()), *class_warnings(model)])

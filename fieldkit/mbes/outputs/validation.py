"""How far to trust a seabed model. The spatial-block score always comes first, beside its baselines."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from fieldkit.mbes.arithmetic.classifiers import TITLES
from fieldkit.mbes.arithmetic.matching import SEARCH_SPACINGS
from fieldkit.mbes.arithmetic.model import SeabedModel
from fieldkit.mbes.arithmetic.validation import BASELINES, FOLDS
from fieldkit.mbes.outputs.tables import class_table, confusion_table, score_table
from fieldkit.mbes.training import MATCHED, NO_FEATURES, NO_LABEL, NO_POSITION, TOO_FAR, Station, Trained
from fieldkit.survey.wording import counted, some_of
from fieldkit.writers.results import ResultTable
from fieldkit.writers.text import BLANK, Line, aside, strong

_FEW_STATIONS = 5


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
    return f"{FOLDS} folds of {validation.blocks:,} blocks of {validation.block_m:.4g} m, {repeats} repeats"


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


def _score_lines(model: SeabedModel) -> Iterator[Line | ResultTable]:
    yield strong(f"Validation by spatial block: {method_note(model)}")
    yield scores_in_words(model).only("title", "balanced_accuracy", "lowest", "highest", "accuracy", "beats_baselines")
    yield strong(verdict(model))
    yield BLANK
    yield Line("The paper's random split is optimistic: it tests beside stations it has seen.")
    for name, score in model.validation.random_split.items():
        if name in TITLES:
            figures = f"balanced accuracy {score.balanced_accuracy:.2f}, plain {score.accuracy:.2f}"
            yield aside(f"{TITLES[name]}: {figures} (optimistic)", indent=2)


def validation_lines(model: SeabedModel, trained: Trained | None = None) -> Iterator[Line | ResultTable]:
    classes = class_table(model)
    if model.validation.confusion:
        yield from _score_lines(model)
        yield BLANK
        yield strong(f"Confusion matrix of the {TITLES[model.classifier]}: stations, by the id predicted")
        whole_stations = [replace(each, shown_as=".0f") for each in confusion_table(model).without("observed").columns]
        yield replace(classes, columns=[*classes.without("blocks").columns, *whole_stations])
    else:
        yield from (strong(verdict(model)), BLANK, strong("Classes"))
        yield classes.only("id", "name", "stations")
    yield BLANK
    yield Line(f"Features at radii of {', '.join(f'{radius:.4g}' for radius in model.radii_m)} m.")
    yield from (Line(note) for note in [*(station_notes(trained) if trained else ()), *class_warnings(model)])

"""From a survey and its ground-truth stations to a validated model."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from fieldkit.errors import ModelError
from fieldkit.mbes.arithmetic.classes import classes_for
from fieldkit.mbes.arithmetic.classifiers import check_classifier
from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.arithmetic.eigen import FEWEST_NEIGHBOURS
from fieldkit.mbes.arithmetic.features import at_edge, choose_radii, features_at, has_features, predictors
from fieldkit.mbes.arithmetic.matching import Match, default_distance, match, outside_by
from fieldkit.mbes.arithmetic.model import FORMAT, SeabedModel
from fieldkit.mbes.arithmetic.validation import REPEATS, SMALLEST_BLOCK_M, Training, Validation, blocks_of, validate
from fieldkit.mbes.readers.stations import Stations
from fieldkit.mbes.surveys import Seabed
from fieldkit.modelfile import load_model, save_model
from fieldkit.progress import Progress
from fieldkit.survey.wording import counted, quoted

MOST_ROWS = 100_000
MATCHED, NO_LABEL, NO_POSITION, TOO_FAR, NO_FEATURES = "matched", "no label", "no position", "too far", "no features"


@dataclass(frozen=True)
class TrainingOptions:
    classifier: str = "forest"
    preset: str | None = None
    radii_m: tuple[float, ...] = ()
    stations_crs: str | None = None
    within_m: float | None = None
    all_soundings: bool = False  # every sounding near a station is a row, as in the paper
    block_m: float | None = None
    repeats: int = REPEATS
    random_state: int = 0
    threads: int | None = None


@dataclass
class Station:
    name: str
    x: float  # in the survey's CRS
    y: float
    observed: str | None
    status: str
    distance_m: float = math.nan
    sounding: int | None = None
    edge: bool | None = None
    block: int | None = None
    predicted: str | None = None  # out of fold, in the first repeat


@dataclass(frozen=True)
class Trained:
    model: SeabedModel
    stations: list[Station]
    within_m: float

    def with_status(self, status: str) -> list[Station]:
        return [station for station in self.stations if station.status == status]

    @property
    def conflicting_soundings(self) -> int:
        labels = defaultdict(set)
        for station in self.with_status(MATCHED):
            labels[station.sounding].add(station.observed)
        return sum(len(each) > 1 for each in labels.values())


def save_seabed_model(path: Path, model: SeabedModel) -> None:
    save_model(path, "mbes", FORMAT, model.to_data())


def load_seabed_model(path: Path) -> SeabedModel:
    return load_model(path, "mbes", FORMAT, SeabedModel.from_data, Path.read_bytes)


def _placed(seabed: Seabed, table: Stations, crs: str | None, within_m: float) -> tuple[Array, Array, int]:
    """The stations' positions, by whichever reading of the table puts most of them on the survey; and how many."""
    box = seabed.soundings.box
    readings = (
        (x, y, sum(outside_by(box, *position) <= within_m for position in zip(x, y, strict=True)))
        for x, y in table.readings(seabed.survey.crs, seabed.survey.source_crs, crs)
    )
    return max(readings, key=lambda reading: reading[2])


def _none_matched(
    seabed: Seabed, table: Stations, options: TrainingOptions, within: float, nearest: float
) -> ModelError:
    start = f"No station of {table.source} is within {within:.4g} m of a sounding"
    x, y, _ = _placed(seabed, replace(table, x=table.y, y=table.x), options.stations_crs, within)
    if any(len(match(seabed.soundings, *position, within).numbers) for position in zip(x, y, strict=True)):
        first, second = table.headings
        return ModelError(
            f"{start}, but they match with their axes swapped. Exchange the headings {quoted(first)} and"
            f' {quoted(second)}, or add --columns "{second},{first}".'
        )
    distance = f"; the nearest is about {nearest:,.0f} m off" if math.isfinite(nearest) else ""
    return ModelError(f"{start}{distance}. Check the survey's CRS and --stations-crs, or raise --within.")


def _matches(seabed: Seabed, table: Stations, options: TrainingOptions, within: float) -> list[tuple[Station, Match]]:
    xs, ys, _ = _placed(seabed, table, options.stations_crs, within)
    pairs, rows = [], 0
    for name, label, x, y, given in zip(table.names, table.labels, xs, ys, table.x + table.y, strict=True):
        found = match(seabed.soundings, x, y, within, every=options.all_soundings)
        near = MATCHED if len(found.numbers) else TOO_FAR
        status = NO_POSITION if math.isnan(given) else near if label else NO_LABEL
        pairs.append((Station(name, float(x), float(y), label, status, found.distance_m), found))
        if (rows := rows + len(found.numbers)) > MOST_ROWS:
            raise ModelError(f"That gives over {MOST_ROWS:,} training rows. Lower --within, or use fewer stations.")
    if not any(station.status == MATCHED for station, _ in pairs):
        nearest = min(station.distance_m for station, _ in pairs if station.observed)
        raise _none_matched(seabed, table, options, within, nearest)
    return pairs


def _rows(
    seabed: Seabed, matched: Sequence[tuple[Station, Match]], radii: Sequence[float], threads: int | None
) -> tuple[Array, Array, Array]:
    """The predictors, station and z of each row that has features. Stations that have none are marked so."""
    owners = np.repeat(np.arange(len(matched)), [len(found.numbers) for _, found in matched])
    features = features_at(seabed.soundings, np.concatenate([found.numbers for _, found in matched]), radii, threads)
    usable, edge = has_features(features), at_edge(seabed.soundings, features, radii)
    firsts = np.searchsorted(owners, np.arange(len(matched)))
    for (station, found), first, rows in zip(matched, firsts, np.bincount(owners, usable), strict=True):
        station.status = MATCHED if rows else NO_FEATURES
        station.sounding, station.edge = int(found.numbers[0]), bool(edge[first])
    if not usable.any():
        raise ModelError(
            f"No station has {FEWEST_NEIGHBOURS} soundings, off one line, within {min(radii):.4g} m. The spacing is"
            f" {seabed.soundings.spacing:.4g} m: give a larger --radius."
        )
    z = np.concatenate([found.z for _, found in matched])
    return predictors(features[usable]), np.unique(owners[usable], return_inverse=True)[1], z[usable]


def train(
    seabed: Seabed,
    table: Stations,
    options: TrainingOptions | None = None,
    *,
    rivals: Sequence[str] = (),
    progress: Progress | None = None,
) -> Trained:
    """Match, describe and validate. `rivals` are other classifiers to score on the same folds."""
    options = options or TrainingOptions()
    check_classifier(options.classifier)
    radii = choose_radii(seabed.soundings, options.radii_m)
    within = options.within_m or default_distance(seabed.soundings)
    pairs = _matches(seabed, table, options, within)
    rows, owners, z = _rows(seabed, [pair for pair in pairs if pair[0].status == MATCHED], radii, options.threads)
    used = [station for station, _ in pairs if station.status == MATCHED]
    classes, ids = classes_for((station.observed or "" for station in used), options.preset)
    labels = np.array([ids[station.observed or ""] for station in used])
    if len(set(labels)) < 2:
        raise ModelError(
            f"A model needs two classes or more, and the {counted(len(used), 'matched station')} have only"
            f" {quoted(classes.names[labels[0]])}."
        )
    xyz = np.column_stack([np.array([(station.x, station.y) for station in used])[owners], z])
    training = Training(rows, labels[owners], owners, xyz, [station.name for station in used])
    untested = Validation(options.block_m or max(SMALLEST_BLOCK_M, *radii), 0)
    spacing = seabed.soundings.spacing
    model = SeabedModel(classes, radii, spacing, options.classifier, options.random_state, training, untested)
    model, predicted = validated(model, rivals, options, progress)
    blocks = blocks_of(xyz, model.validation.block_m)
    for station, row in zip(used, np.searchsorted(owners, np.arange(len(used))), strict=True):
        station.observed, station.block = classes.names[training.labels[row]], int(blocks[row])
        station.predicted = None if predicted is None else classes.names[predicted[row]]
    return Trained(model, [station for station, _ in pairs], within)


def validated(
    model: SeabedModel, rivals: Sequence[str], options: TrainingOptions, progress: Progress | None = None
) -> tuple[SeabedModel, Array | None]:
    """The model, scored afresh from its own rows beside other classifiers; and its out-of-fold predictions."""
    validation, predicted = validate(
        model.training,
        list(dict.fromkeys([model.classifier, *map(check_classifier, rivals)])),
        len(model.classes.names),
        options.block_m or model.validation.block_m,
        repeats=options.repeats,
        random_state=model.seed,
        threads=options.threads,
        progress=progress,
    )
    return replace(model, validation=validation), predicted

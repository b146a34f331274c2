"""From a survey and its ground-truth stations to a validated model."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from fieldkit.arguments import Names, name_list, whole_number
from fieldkit.errors import ModelError
from fieldkit.mbes import choices, inputs
from fieldkit.mbes.arithmetic.classes import classes_for
from fieldkit.mbes.arithmetic.classifiers import check_classifier
from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.arithmetic.eigen import FEWEST_NEIGHBOURS
from fieldkit.mbes.arithmetic.features import at_edge, choose_radii, features_at, has_features
from fieldkit.mbes.arithmetic.matching import NearSoundings, default_distance, match, outside_by
from fieldkit.mbes.arithmetic.model import FORMAT, SeabedModel
from fieldkit.mbes.arithmetic.predictors import Predictors, running_widths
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
    predictors: tuple[str, ...] = ()  # the groups and layers to use, if not all
    radii_m: tuple[float, ...] = ()
    bpi_m: tuple[float, ...] = ()
    stations_crs: str | None = None
    within_m: float | None = None
    all_soundings: bool = False  # every sounding near a station is a row, as in the paper
    block_m: float | None = None
    buffer_m: float | None = None
    repeats: int = REPEATS
    random_state: int = 0
    threads: int | None = None


def checked_options(
    *,
    classifier: str,
    preset: str | None,
    predictors: Names,
    radius: float | Iterable[float] | None,
    bpi: float | Iterable[float] | None,
    stations_crs: str | int | None,
    within: float | None,
    all_soundings: bool,
    block: float | None,
    buffer: float | None,
    repeats: int,
    seed: int,
    threads: int | None,
) -> TrainingOptions:
    """The options of `train` and `compare`, as a user gave them."""
    return TrainingOptions(
        classifier=check_classifier(classifier),
        preset=preset,
        predictors=tuple(name.strip() for names in name_list(predictors) for name in names.split(",") if name.strip()),
        radii_m=choices.radii_m(radius),
        bpi_m=choices.radii_m(bpi),
        stations_crs=None if stations_crs is None else str(stations_crs),
        within_m=choices.optional_length_m(within),
        all_soundings=all_soundings,
        block_m=choices.optional_length_m(block),
        buffer_m=choices.size_or_zero("--buffer", buffer),
        repeats=whole_number("--repeats", repeats, choices.FEWEST_REPEATS, choices.MOST_REPEATS),
        random_state=choices.random_seed(seed),
        threads=choices.thread_count(threads),
    )


@dataclass
class Station:
    name: str
    x: float  # in the survey's CRS
    y: float
    observed: str | None
    status: str
    near: NearSoundings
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
    def at_edge(self) -> int:
        return sum(1 for station in self.with_status(MATCHED) if station.edge)

    @property
    def conflicting_soundings(self) -> int:
        """How many soundings have stations with different labels."""
        labels = defaultdict(set)
        for station in self.with_status(MATCHED):
            labels[station.sounding].add(station.observed)
        return sum(len(each) > 1 for each in labels.values())


def save_seabed_model(path: Path, model: SeabedModel) -> None:
    save_model(path, "mbes", 1 if model.is_of_format_1 else FORMAT, model.to_data())


def load_seabed_model(path: Path) -> SeabedModel:
    return load_model(path, "mbes", FORMAT, SeabedModel.from_data, Path.read_bytes)


def _placed(seabed: Seabed, table: Stations, crs: str | None, within_m: float) -> tuple[Array, Array]:
    """The stations' x and y on the survey. If the table's CRS is in doubt, it is the one that puts most there."""

    def count_on_survey(positions: tuple[Array, Array]) -> int:
        return sum(outside_by(seabed.soundings.box, x, y) <= within_m for x, y in zip(*positions, strict=True))

    return max(table.possible_positions(seabed.survey.crs, seabed.survey.source_crs, crs), key=count_on_survey)


def _none_matched(
    seabed: Seabed, table: Stations, options: TrainingOptions, within: float, nearest: float
) -> ModelError:
    start = f"No station of {table.source} is within {within:.4g} m of a sounding"
    xs, ys = _placed(seabed, replace(table, x=table.y, y=table.x), options.stations_crs, within)
    if any(len(match(seabed.soundings, x, y, within).numbers) for x, y in zip(xs, ys, strict=True)):
        return ModelError(
            f"{start}, but they match with their axes swapped. Exchange the headings {quoted(table.x_heading)} and"
            f' {quoted(table.y_heading)}, or add --columns "{table.y_heading},{table.x_heading}".'
        )
    distance = f"; the nearest is about {nearest:,.0f} m off" if math.isfinite(nearest) else ""
    return ModelError(f"{start}{distance}. Check the survey's CRS and --stations-crs, or raise --within.")


def _status(has_position: bool, label: str | None, near: NearSoundings) -> str:
    if not has_position:
        return NO_POSITION
    if not label:
        return NO_LABEL
    return MATCHED if len(near.numbers) else TOO_FAR


def _located(seabed: Seabed, table: Stations, options: TrainingOptions, within: float) -> list[Station]:
    """Every station, with the soundings that lie at it."""
    xs, ys = _placed(seabed, table, options.stations_crs, within)
    have_position = ~np.isnan(table.x + table.y)
    stations, rows = [], 0
    for name, label, x, y, has_position in zip(table.names, table.labels, xs, ys, have_position, strict=True):
        near = match(seabed.soundings, x, y, within, every=options.all_soundings)
        stations.append(Station(name, float(x), float(y), label, _status(has_position, label, near), near))
        rows += len(near.numbers)
        if rows > MOST_ROWS:
            raise ModelError(f"That gives over {MOST_ROWS:,} training rows. Lower --within, or use fewer stations.")
    if not any(station.status == MATCHED for station in stations):
        nearest = min(station.near.distance_m for station in stations if station.observed)
        raise _none_matched(seabed, table, options, within, nearest)
    return stations


def _rows(
    seabed: Seabed, matched: Sequence[Station], predictors: Predictors, threads: int | None
) -> tuple[Array, Array, Array]:
    """The predictors, station and z of each row that has features. Stations that have none are marked so."""
    numbers, radii = [station.near.numbers for station in matched], predictors.radii_m
    owners = np.repeat(np.arange(len(matched)), list(map(len, numbers)))
    features = features_at(seabed.soundings, np.concatenate(numbers), radii, threads)
    usable, edge = has_features(features), at_edge(seabed.soundings, features, radii)
    firsts = np.searchsorted(owners, np.arange(len(matched)))
    for station, first, rows in zip(matched, firsts, np.bincount(owners, usable), strict=True):
        station.status = MATCHED if rows else NO_FEATURES
        station.sounding, station.edge = int(station.near.numbers[0]), bool(edge[first])
    if not usable.any():
        raise ModelError(
            f"No station has {FEWEST_NEIGHBOURS} soundings, off one line, within {min(radii):.4g} m. The spacing is"
            f" {seabed.soundings.spacing:.4g} m: give a larger --radius."
        )
    z = np.concatenate([station.near.z for station in matched])
    rows = inputs.rows_at(seabed, predictors, np.concatenate(numbers)[usable], features[usable], z[usable], threads)
    return rows, np.unique(owners[usable], return_inverse=True)[1], z[usable]


def train(
    seabed: Seabed,
    table: Stations,
    options: TrainingOptions,
    *,
    rivals: Sequence[str] = (),
    progress: Progress | None = None,
) -> Trained:
    """Train at the stations, and validate. `rivals` are other classifiers to score on the same folds."""
    radii = choose_radii(seabed.soundings, options.radii_m)
    within = options.within_m or default_distance(seabed.soundings)
    stations = _located(seabed, table, options, within)
    matched = [each for each in stations if each.status == MATCHED]
    nearest = np.array([each.near.numbers[0] for each in matched])
    predictors = inputs.choose_predictors(seabed, options.predictors, radii, options.bpi_m, nearest)
    rows, owners, z = _rows(seabed, matched, predictors, options.threads)
    used = [each for each in stations if each.status == MATCHED]  # without those that proved to have no features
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
    model = SeabedModel(classes, predictors, spacing, options.classifier, options.random_state, training, untested)
    model, predicted = validated(model, rivals, options, progress)
    blocks = blocks_of(xyz, model.validation.block_m)
    for station, row in zip(used, np.searchsorted(owners, np.arange(len(used))), strict=True):
        station.observed, station.block = classes.names[training.labels[row]], int(blocks[row])
        station.predicted = None if predicted is None else classes.names[predicted[row]]
    return Trained(model, stations, within)


def validated(
    model: SeabedModel, rivals: Sequence[str], options: TrainingOptions, progress: Progress | None = None
) -> tuple[SeabedModel, Array | None]:
    """The model, scored afresh from its own rows beside other classifiers; and its out-of-fold predictions."""
    block_m, buffer_m = options.block_m or model.validation.block_m, options.buffer_m
    if buffer_m is None and not options.block_m:
        buffer_m = model.validation.buffer_m
    validation, predicted = validate(
        model.training,
        list(dict.fromkeys([model.classifier, *map(check_classifier, rivals)])),
        len(model.classes.names),
        block_m,
        buffer_m=block_m / 2 if buffer_m is None else buffer_m,
        group_ends=running_widths(model.predictors.widths),
        repeats=options.repeats,
        random_state=model.seed,
        threads=options.threads,
        progress=progress,
    )
    return replace(model, validation=validation), predicted

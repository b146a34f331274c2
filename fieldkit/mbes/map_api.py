"""The functions of the Python interface that train models and make maps. `api` offers them with the rest."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from fieldkit.arguments import FilePath, Names, path_of, several
from fieldkit.errors import ModelError
from fieldkit.importers import ImportOptions
from fieldkit.importers.sources import as_table
from fieldkit.mbes import choices, maps, training
from fieldkit.mbes.arithmetic.model import SeabedModel
from fieldkit.mbes.arithmetic.validation import REPEATS
from fieldkit.mbes.findings import Findings, spacing_warnings
from fieldkit.mbes.outputs.files import MapFiles, ModelFiles, ProgressBars, no_bars
from fieldkit.mbes.outputs.validation import no_better_than_commonest
from fieldkit.mbes.readers.stations import Stations, read_stations
from fieldkit.mbes.results import ClusterResult, Comparison, MapResult, TrainedModel
from fieldkit.mbes.surveys import Seabed, StoreOrPath, open_seabed
from fieldkit.notices import notify

if TYPE_CHECKING:
    from fieldkit.importers.sources import TableData

Radii = float | Iterable[float] | None
ClusterCounts = int | str | Iterable[int]  # 3, [3, 5], range(2, 8) or "2-7"


def train(
    store: StoreOrPath,
    name: str,
    stations: "TableData | Stations",
    *,
    label: str | None = None,
    classifier: str = "forest",
    preset: str | None = None,
    predictors: Names = "all",
    radius: Radii = None,
    bpi: Radii = None,
    columns: Sequence[str] = (),
    stations_crs: str | int | None = None,
    within: float | None = None,
    all_soundings: bool = False,
    block: float | None = None,
    buffer: float | None = None,
    repeats: int = REPEATS,
    seed: int = 0,
    threads: int | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal_comma: bool | None = None,
    out: FilePath | None = None,
    stations_out: FilePath | None = None,
    figure: FilePath | None = None,
    report: FilePath | None = None,
    progress: ProgressBars = no_bars,
) -> TrainedModel:
    """Train on ground-truth stations, from a file or a pandas table, and validate by spatial block."""
    options = training.checked_options(
        classifier=classifier,
        preset=preset,
        predictors=predictors,
        radius=radius,
        bpi=bpi,
        stations_crs=stations_crs,
        within=within,
        all_soundings=all_soundings,
        block=block,
        buffer=buffer,
        repeats=repeats,
        seed=seed,
        threads=threads,
    )
    seabed, files = open_seabed(store, name), ModelFiles(*map(_file_of, (out, stations_out, figure, report)))
    files.check(seabed, [_file_of(stations)])
    reading = ImportOptions(encoding=encoding, sheet=sheet, decimal_comma=decimal_comma)
    with progress("Validating") as advance:
        trained = training.train(seabed, _as_stations(stations, reading, label, columns), options, progress=advance)
    found = Findings(seabed, trained.model, trained)
    return TrainedModel(found, files.write(found))


def classify(
    store: StoreOrPath,
    name: str,
    model: TrainedModel | FilePath,
    *,
    extrapolate: bool = False,
    force: bool = False,
    threads: int | None = None,
    min_patch: float | None = None,
    out: FilePath | None = None,
    points: FilePath | None = None,
    polygons: FilePath | None = None,
    figure: FilePath | None = None,
    report: FilePath | None = None,
    progress: ProgressBars = no_bars,
) -> MapResult:
    """Give each sounding that the model applies to a class, a confidence and an edge flag."""
    seabed, loaded = open_seabed(store, name), _as_model(model)
    files = MapFiles(*map(_file_of, (out, points, polygons, figure, report)))
    files.check(seabed, [_file_of(model)])
    if loaded.beats_commonest is False and not force:
        raise ModelError(no_better_than_commonest(loaded))
    classes = _classes(seabed, loaded, extrapolate, force, _area_m2(min_patch), choices.thread_count(threads), progress)
    found = Findings(seabed, loaded, classes=classes)
    return MapResult(found, files.write(found, progress))


def cluster(
    store: StoreOrPath,
    name: str,
    *,
    clusters: ClusterCounts = "2-7",
    noise: float | None = None,
    all_features: bool = False,
    radius: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    min_patch: float | None = None,
    out: FilePath | None = None,
    points: FilePath | None = None,
    polygons: FilePath | None = None,
    figure: FilePath | None = None,
    report: FilePath | None = None,
    progress: ProgressBars = no_bars,
) -> ClusterResult:
    """Group the bed by its shape alone, with no ground truth. Of several numbers of `clusters`, BIC chooses one."""
    counts, radius = choices.cluster_counts(clusters), choices.optional_length_m(radius)
    seed, threads = choices.random_seed(seed), choices.thread_count(threads)
    seabed, files = open_seabed(store, name), MapFiles(*map(_file_of, (out, points, polygons, figure, report)))
    files.check(seabed)
    with progress("Clustering") as advance:
        map_, mixture = maps.cluster(
            seabed,
            counts,
            radius,
            noise_m=choices.size_or_zero("--noise", noise),
            all_features=all_features,
            min_patch_m2=_area_m2(min_patch),
            random_state=seed,
            threads=threads,
            progress=advance,
        )
    found = Findings(seabed, clusters=map_, mixture=mixture)
    return ClusterResult(found, files.write(found, progress))


def compare(
    store: StoreOrPath,
    name: str,
    model: TrainedModel | FilePath | None = None,
    *,
    stations: "TableData | Stations | None" = None,
    classifiers: str | Iterable[str] = "all",
    clusters: ClusterCounts = "2-7",
    noise: float | None = None,
    all_features: bool = False,
    extrapolate: bool = False,
    force: bool = False,
    label: str | None = None,
    preset: str | None = None,
    predictors: Names = "all",
    radius: Radii = None,
    bpi: Radii = None,
    columns: Sequence[str] = (),
    stations_crs: str | int | None = None,
    within: float | None = None,
    all_soundings: bool = False,
    block: float | None = None,
    buffer: float | None = None,
    repeats: int = REPEATS,
    seed: int = 0,
    threads: int | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal_comma: bool | None = None,
    min_patch: float | None = None,
    out: FilePath | None = None,
    points: FilePath | None = None,
    polygons: FilePath | None = None,
    figure: FilePath | None = None,
    report: FilePath | None = None,
    progress: ProgressBars = no_bars,
) -> Comparison:
    """Test the classifiers on a model's own rows or on stations, and set its classes beside the clusters."""
    rivals, counts = choices.classifier_names(classifiers), choices.cluster_counts(clusters)
    noise, min_patch_m2 = choices.size_or_zero("--noise", noise), _area_m2(min_patch)
    options = training.checked_options(
        classifier="forest",
        preset=preset,
        predictors=predictors,
        radius=radius,
        bpi=bpi,
        stations_crs=stations_crs,
        within=within,
        all_soundings=all_soundings,
        block=block,
        buffer=buffer,
        repeats=repeats,
        seed=seed,
        threads=threads,
    )
    seabed, files = open_seabed(store, name), MapFiles(*map(_file_of, (out, points, polygons, figure, report)))
    files.check(seabed, [_file_of(model), _file_of(stations)])
    trained = None
    with progress("Testing classifiers") as advance:
        if model is not None:
            station_options = (
                label,
                preset,
                options.radii_m,
                options.bpi_m,
                columns,
                stations_crs,
                within,
                all_soundings,
            )
            if stations is not None or any(station_options) or options.predictors != ("all",):
                notify(
                    "The model holds its own stations and predictors, so the options that choose those are not used."
                )
            tested = _as_model(model)
            if rivals:
                tested, _ = training.validated(tested, rivals, options, advance)
        elif stations is not None:
            reading = ImportOptions(encoding=encoding, sheet=sheet, decimal_comma=decimal_comma)
            table = _as_stations(stations, reading, label, columns)
            trained = training.train(seabed, table, options, rivals=rivals, progress=advance)
            tested = trained.model
        else:
            raise ModelError("Give a model or stations to compare.")
    if tested.beats_commonest is False and not force:
        withheld = no_better_than_commonest(tested)
        if files.asks_for_map:
            raise ModelError(f"{withheld} To see the classifiers' scores alone, name no file but a --report.")
        found = Findings(seabed, tested, trained, withheld=withheld)
        return Comparison(found, files.write(found, progress))
    classes = _classes(seabed, tested, extrapolate, force, min_patch_m2, threads, progress)
    with progress("Clustering") as advance:
        groups, mixture = maps.cluster(
            seabed,
            counts,
            noise_m=noise,
            all_features=all_features,
            min_patch_m2=min_patch_m2,
            random_state=seed,
            threads=threads,
            progress=advance,
        )
    agreement, correspondence = maps.agreement(classes, groups)
    found = Findings(seabed, tested, trained, classes, groups, mixture, agreement, correspondence)
    return Comparison(found, files.write(found, progress))


def _area_m2(min_patch: float | None) -> float:
    return choices.size_or_zero("--min-patch", min_patch) or 0


def _classes(
    seabed: Seabed,
    model: SeabedModel,
    extrapolate: bool,
    force: bool,
    min_patch_m2: float,
    threads: int | None,
    progress: ProgressBars,
) -> maps.SeabedMap:
    for warning in spacing_warnings(seabed, model):
        notify(warning)
    with progress("Classifying") as advance:
        return maps.classify(
            seabed,
            model,
            extrapolate=extrapolate,
            force=force,
            min_patch_m2=min_patch_m2,
            threads=threads,
            progress=advance,
        )


def _file_of(argument: object) -> Path | None:
    """The file that an argument names or was read from, if there is one."""
    return Path(argument.source) if isinstance(argument, Stations) else path_of(argument)


def _as_model(model: TrainedModel | FilePath) -> SeabedModel:
    if isinstance(model, TrainedModel):
        return model.model
    if not isinstance(model, str | os.PathLike):
        raise ModelError(f"This takes a model from mbes.train, or the path of one, and not a {type(model).__name__}.")
    return training.load_seabed_model(Path(model))


def _as_stations(
    stations: "TableData | Stations", reading: ImportOptions, label: str | None, columns: Sequence[str]
) -> Stations:
    if isinstance(stations, Stations):
        return stations
    return read_stations(as_table(stations, reading), label, several(columns))

"""The `mbes` commands as Python functions. Each takes the store first, as a path or open.

Keywords are the commands' options, and lengths are in metres. Nothing is written unless a file is named.
"""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fieldkit.arguments import FilePath, one_of, path_of, several
from fieldkit.errors import FileError, ModelError
from fieldkit.importers import ImportOptions
from fieldkit.importers.sources import as_store, as_table
from fieldkit.mbes import choices, maps, training
from fieldkit.mbes.arithmetic.model import SeabedModel
from fieldkit.mbes.arithmetic.validation import REPEATS
from fieldkit.mbes.findings import Findings, spacing_warnings
from fieldkit.mbes.outputs.catalogue import catalogue_table, survey_facts
from fieldkit.mbes.outputs.files import MapFiles, ModelFiles, ProgressBars, no_bars, save_features
from fieldkit.mbes.outputs.points import feature_frame
from fieldkit.mbes.outputs.tables import feature_count_table
from fieldkit.mbes.readers.common import SoundingOptions
from fieldkit.mbes.readers.stations import Stations, read_stations
from fieldkit.mbes.results import ClusterResult, Comparison, MapResult, TrainedModel
from fieldkit.mbes.surveys import StoreOrPath, import_soundings, open_seabed
from fieldkit.notices import notify
from fieldkit.store.soundings import catalogue, find, folder_of

if TYPE_CHECKING:
    import pandas as pd

    from fieldkit.importers.sources import TableData

Radii = float | Iterable[float] | None
ClusterCounts = int | str | Iterable[int]  # 3, [3, 5], range(2, 8) or "2-7"


def import_(
    store: StoreOrPath,
    soundings: "FilePath | Iterable[FilePath] | pd.DataFrame",
    name: str,
    *,
    crs: str | int | None = None,
    z: str | None = None,
    z_units: str | None = None,
    xy_units: str | None = None,
    datum: str | None = None,
    band: str | int | None = None,
    columns: Sequence[str | int] = (),
    swap_xy: bool = False,
    x_is: str | None = None,
    drop_strays: bool = False,
    grid: float | None = None,
    replace: bool = False,
    decimal_comma: bool | None = None,
) -> "pd.Series[Any]":
    """Import one or more files, or a pandas table of x, y and z, as a survey.

    Gives its facts, with `changed`, what its `columns` were taken for, and any `unusual` values.
    """
    import pandas as pd

    options = SoundingOptions(
        crs=None if crs is None else str(crs),
        z=one_of("--z", z, choices.Direction),
        z_units=z_units,
        xy_units=xy_units,
        datum=datum,
        band=None if band is None else str(band),
        x_is=one_of("--x-is", x_is, ("easting", "northing")),
        columns=tuple(map(str, several(columns))),
        decimal_comma=decimal_comma,
        swap_xy=swap_xy,
        drop_strays=drop_strays,
        grid_m=choices.optional_length_m(grid),
    )
    data = soundings if isinstance(soundings, pd.DataFrame) else _sounding_files(soundings)
    imported = import_soundings(store, data, name, options, replace=replace)
    return pd.Series(survey_facts(imported.survey) | imported.facts)


def list(store: StoreOrPath) -> "pd.DataFrame":
    """A row for each sounding survey, oldest first."""
    with as_store(store) as opened:
        return catalogue_table(catalogue(opened)).frame()


def info(store: StoreOrPath, name: str) -> "pd.Series[Any]":
    """A survey's CRS, depth sign, spacing and extent."""
    import pandas as pd

    with as_store(store) as opened:
        survey = find(opened, name)
        return pd.Series(survey_facts(survey) | {"folder": str(folder_of(opened, survey.id))})


def features(
    store: StoreOrPath,
    name: str,
    *,
    radius: Radii = None,
    extras: bool = False,
    threads: int | None = None,
    out: FilePath | None = None,
) -> "pd.DataFrame":
    """Each sounding's x, y, z and shape features, in the order of the input.

    With `out` they go to that CSV file or GeoTIFF instead, and need not fit in memory. The table then counts them.
    """
    seabed, radii, threads = open_seabed(store, name), choices.radii_m(radius), choices.thread_count(threads)
    if out is None:
        return feature_frame(maps.describe(seabed, radii, extras=extras, threads=threads))
    return feature_count_table(save_features(Path(out), seabed, radii, extras=extras, threads=threads)).frame()


def train(
    store: StoreOrPath,
    name: str,
    stations: "TableData | Stations",
    *,
    label: str | None = None,
    classifier: str = "forest",
    preset: str | None = None,
    radius: Radii = None,
    columns: Sequence[str] = (),
    stations_crs: str | int | None = None,
    within: float | None = None,
    all_soundings: bool = False,
    block: float | None = None,
    repeats: int = REPEATS,
    seed: int = 0,
    threads: int | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal_comma: bool | None = None,
    out: FilePath | None = None,
    stations_out: FilePath | None = None,
    report: FilePath | None = None,
    progress: ProgressBars = no_bars,
) -> TrainedModel:
    """Train on ground-truth stations, from a file or a pandas table, and validate by spatial block."""
    options = training.checked_options(
        classifier, preset, radius, stations_crs, within, all_soundings, block, repeats, seed, threads
    )
    seabed, files = open_seabed(store, name), ModelFiles(*map(_file_of, (out, stations_out, report)))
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
    threads: int | None = None,
    out: FilePath | None = None,
    points: FilePath | None = None,
    figure: FilePath | None = None,
    report: FilePath | None = None,
    progress: ProgressBars = no_bars,
) -> MapResult:
    """Give every sounding a class, a confidence and an edge flag."""
    seabed, loaded = open_seabed(store, name), _as_model(model)
    files = MapFiles(*map(_file_of, (out, points, figure, report)))
    files.check(seabed, [_file_of(model)])
    for warning in spacing_warnings(seabed, loaded):
        notify(warning)
    with progress("Classifying") as advance:
        classes = maps.classify(seabed, loaded, threads=choices.thread_count(threads), progress=advance)
    found = Findings(seabed, loaded, classes=classes)
    return MapResult(found, files.write(found, progress))


def cluster(
    store: StoreOrPath,
    name: str,
    *,
    clusters: ClusterCounts = "2-7",
    radius: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    out: FilePath | None = None,
    points: FilePath | None = None,
    figure: FilePath | None = None,
    report: FilePath | None = None,
    progress: ProgressBars = no_bars,
) -> ClusterResult:
    """Group the bed by its shape alone, with no ground truth. Of several numbers of `clusters`, BIC chooses one."""
    counts, radius = choices.cluster_counts(clusters), choices.optional_length_m(radius)
    seed, threads = choices.random_seed(seed), choices.thread_count(threads)
    seabed, files = open_seabed(store, name), MapFiles(*map(_file_of, (out, points, figure, report)))
    files.check(seabed)
    with progress("Clustering") as advance:
        map_, mixture = maps.cluster(seabed, counts, radius, random_state=seed, threads=threads, progress=advance)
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
    label: str | None = None,
    preset: str | None = None,
    radius: Radii = None,
    columns: Sequence[str] = (),
    stations_crs: str | int | None = None,
    within: float | None = None,
    all_soundings: bool = False,
    block: float | None = None,
    repeats: int = REPEATS,
    seed: int = 0,
    threads: int | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal_comma: bool | None = None,
    out: FilePath | None = None,
    points: FilePath | None = None,
    figure: FilePath | None = None,
    report: FilePath | None = None,
    progress: ProgressBars = no_bars,
) -> Comparison:
    """Test the classifiers on a model's own rows or on stations, and set its classes beside the clusters."""
    rivals, counts = choices.classifier_names(classifiers), choices.cluster_counts(clusters)
    options = training.checked_options(
        "forest", preset, radius, stations_crs, within, all_soundings, block, repeats, seed, threads
    )
    seabed, files = open_seabed(store, name), MapFiles(*map(_file_of, (out, points, figure, report)))
    files.check(seabed, [_file_of(model), _file_of(stations)])
    trained = None
    with progress("Testing classifiers") as advance:
        if model is not None:
            station_options = (label, preset, options.radii_m, columns, stations_crs, within, all_soundings)
            if stations is not None or any(station_options):
                notify("The model holds its own stations and radii, so the options that choose those are not used.")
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
    for warning in spacing_warnings(seabed, tested):
        notify(warning)
    with progress("Mapping") as advance:
        classes = maps.classify(seabed, tested, threads=threads, progress=advance)
        groups, mixture = maps.cluster(seabed, counts, random_state=seed, threads=threads, progress=advance)
    agreement, correspondence = maps.agreement(classes, groups)
    found = Findings(seabed, tested, trained, classes, groups, mixture, agreement, correspondence)
    return Comparison(found, files.write(found, progress))


def _sounding_files(soundings: FilePath | Iterable[FilePath]) -> Sequence[Path]:
    names = several(soundings)
    if not names or not all(isinstance(name, str | os.PathLike) for name in names):
        raise FileError("Give the soundings as the path of a file, a list of paths, or a pandas table of x, y and z.")
    return [Path(name) for name in names]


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

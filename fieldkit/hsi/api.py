"""The `hsi` commands as Python functions. Keyword arguments are the commands' options; see docs/python.md."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from fieldkit.arguments import FilePath, Names, name_list, path_of
from fieldkit.errors import ModelError
from fieldkit.hsi.arithmetic.coupling import WITHIN_M
from fieldkit.hsi.arithmetic.model import MODELS
from fieldkit.hsi.arithmetic.saved import SavedModel
from fieldkit.hsi.arithmetic.validation import FOLDS
from fieldkit.hsi.curve_tables import curve_table, read_curves
from fieldkit.hsi.fitted import ScoreOptions, load_hsi_model
from fieldkit.hsi.habitat_model import HabitatModel
from fieldkit.hsi.in_use import ModelInUse, change_model_in_use, chosen_model
from fieldkit.hsi.places import Grid
from fieldkit.hsi.reaches import read_reaches, second_table
from fieldkit.hsi.scenarios import DateWindow, build_scenario
from fieldkit.hsi.score_report import scored_messages
from fieldkit.hsi.scoring import score_reaches
from fieldkit.hsi.training import TrainOptions, train_model
from fieldkit.importers import ImportOptions
from fieldkit.overwrite import check_outputs
from fieldkit.progress import Progress
from fieldkit.store import Store

if TYPE_CHECKING:
    import pandas as pd

    from fieldkit.importers.sources import Data, TableData

# The writers of files are slow to load, so each is imported by the function that needs it.


def train(
    data: "Data",
    *,
    presence: str | None = None,
    features: Names = (),
    method: str = "best",
    group: str | None = None,
    stage: str = "pooled",
    curves: "TableData | None" = None,
    curves_sheet: str | None = None,
    curves_encoding: str | None = None,
    classes: Names = (),
    restorable: Names = (),
    unrestorable: Names = (),
    drop_correlated: bool = False,
    keep_outliers: bool = False,
    models: int = MODELS,
    folds: int = FOLDS,
    crs: str | int | None = None,
    x_is: Literal["easting", "northing"] | None = None,
    seed: int = 0,
    out: FilePath | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal_comma: bool | None = None,
    progress: Progress | None = None,
) -> HabitatModel:
    """Cross-validate both methods on presences and absences, and fit the better one. `out` saves it too."""
    check_outputs([_path(out)], [_path(data), _path(curves)])
    of_curves = ImportOptions(encoding=curves_encoding, sheet=curves_sheet, decimal_comma=decimal_comma)
    options = TrainOptions(
        method=method,
        presence=presence,
        stage=stage,
        features=name_list(features),
        classes=name_list(classes),
        restorable=name_list(restorable),
        unrestorable=name_list(unrestorable),
        drop_correlated=drop_correlated,
        keep_outliers=keep_outliers,
        group=group,
        curves={} if curves is None else read_curves(second_table(curves, "curves", of_curves)),
        models=models,
        folds=folds,
        grid=Grid(_code(crs), x_is),
        seed=seed,
    )
    reaches = read_reaches(data, ImportOptions(encoding=encoding, sheet=sheet, decimal_comma=decimal_comma))
    model = train_model(reaches, options, progress)
    if out:
        model.save(out)
    return model


def score(
    data: "Data",
    model: HabitatModel | FilePath | None = None,
    *,
    untrained: bool = False,
    surveys: Names = (),
    set: Mapping[str, str | float] | None = None,
    limiting: str = "usual",
    extrapolate: bool = False,
    out: FilePath | None = None,
    report: FilePath | None = None,
    figure: FilePath | None = None,
    geojson: FilePath | None = None,
    crs: str | int | None = None,
    x_is: Literal["easting", "northing"] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal_comma: bool | None = None,
    db: Store | FilePath | None = None,
) -> "pd.DataFrame":
    """Each reach with its HSI and what limits it, in the order given. `attrs["notes"]` holds the command's messages.

    With no `model` it is the HSI of the store that is scored, or of `db`, or else the one that needs no training.
    `set` tries a restoration, as in `set={"pools": "present"}`.
    """
    from fieldkit.hsi.files import ScoreFiles

    files = ScoreFiles(_path(out), _path(report), _path(figure), _path(geojson))
    files.check([_path(data), _path(model), _path(db)])
    options = ImportOptions(encoding=encoding, sheet=sheet, decimal_comma=decimal_comma)
    fitted = None if model is None else _saved(model)  # first, in case the two were given the other way round
    reaches = read_reaches(data, options, name_list(surveys))
    changes = {name: str(value) for name, value in (set or {}).items()}
    chosen = chosen_model(fitted, _path(db) or reaches.store_path, reaches.form, untrained=untrained)
    scored = score_reaches(reaches, chosen, changes, ScoreOptions(limiting, extrapolate))
    position_headings = files.write(scored, Grid(_code(crs), x_is))
    frame = scored.table.frame()
    frame.attrs["notes"] = [*scored.no_gain, *scored.left_out, *scored_messages(scored, position_headings)]
    return frame


def couple(
    data: "Data",
    stations: "TableData | None" = None,
    *,
    within: float = WITHIN_M,
    from_: str | None = None,
    to: str | None = None,
    months: int | Iterable[int] = (),
    model: HabitatModel | FilePath | None = None,
    untrained: bool = False,
    out: FilePath | None = None,
    crs: str | int | None = None,
    x_is: Literal["easting", "northing"] | None = None,
    sheet: str | None = None,
    stations_sheet: str | None = None,
    stations_encoding: str | None = None,
    encoding: str | None = None,
    day_first: bool | None = None,
    decimal_comma: bool | None = None,
    db: Store | FilePath | None = None,
) -> "pd.DataFrame":
    """Join water-quality `stations` to the habitat surveys in `data`: a row for each site, which `score` takes.

    `attrs` holds `notes`, `unmatched_stations` and `unmatched_habitat`.
    """
    from fieldkit.hsi.files import ScoreFiles
    from fieldkit.writers.tables import write_table

    options = ImportOptions(encoding=encoding, sheet=sheet, day_first=day_first, decimal_comma=decimal_comma)
    of_stations = replace(options, encoding=stations_encoding or encoding, sheet=stations_sheet)
    window = DateWindow.parse(from_, to, [months] if isinstance(months, int | str) else months, day_first=day_first)
    target = _path(out)
    ScoreFiles(target).check([_path(data), _path(stations), _path(model), _path(db)])
    habitat, fitted = read_reaches(data, options), None if model is None else _saved(model)
    scenario = build_scenario(
        None if stations is None else read_reaches(second_table(stations, "stations", of_stations)),
        habitat,
        chosen_model(fitted, _path(db) or habitat.store_path, habitat.form, untrained=untrained),
        within_m=within,
        window=window,
        grid=Grid(_code(crs), x_is),
    )
    if target:
        write_table(target, scenario.table)
    frame = scenario.table.frame()
    frame.attrs["notes"] = [*scenario.columns_taken, *scenario.notes]
    frame.attrs["unmatched_stations"] = scenario.unmatched_stations
    frame.attrs["unmatched_habitat"] = scenario.unmatched_habitat
    return frame


def show(model: HabitatModel | FilePath, *, out: FilePath | None = None) -> HabitatModel:
    """A saved model, with its accuracy and variables. `out` is a workbook of all its tables."""
    check_outputs([_path(out)], [_path(model)])
    shown = model if isinstance(model, HabitatModel) else HabitatModel(_saved(model))
    if out:
        from fieldkit.hsi.workbook import write_model_tables

        write_model_tables(Path(out), shown.saved)
    return shown


def curves(model: HabitatModel | FilePath, *, out: FilePath | None = None) -> "pd.DataFrame":
    """A model's curves, for an expert to edit and give back to `train`."""
    from fieldkit.writers.tables import write_table

    check_outputs([_path(out)], [_path(model)])
    table = curve_table(_saved(model).model.curves)
    if out:
        write_table(Path(out), table)
    return table.frame()


def plot(model: HabitatModel | FilePath, out: FilePath, *, format: str = "png") -> list[Path]:
    """Draw a model's curves, support, accuracy, boxplots and correlations in the folder `out`. Gives the files."""
    from fieldkit.hsi.plots import write_model_plots

    return write_model_plots(Path(out), _saved(model), format)


def use(store: Store | FilePath, model: HabitatModel | FilePath | None = None, *, off: bool = False) -> ModelInUse:
    """Make a fitted model a store's HSI, or stop that with `off`. With neither, say which is in use."""
    path = _path(store)
    if path is None:
        raise ModelError(f"This takes a store or its path, and not a {type(store).__name__}.")
    if model and off:
        raise ModelError("Give a model or off=True, but not both.")
    return change_model_in_use(path, _saved(model) if model else None, off=off)


def _path(given: object) -> Path | None:
    """The file behind an argument, if it has one."""
    return given.path if isinstance(given, Store) else path_of(given)


def _code(crs: str | int | None) -> str | None:
    return None if crs is None else str(crs)


def _saved(model: HabitatModel | FilePath) -> SavedModel:
    if isinstance(model, HabitatModel):
        return model.saved
    if not isinstance(model, str | os.PathLike):
        raise ModelError(f"This takes a model from hsi.train, or its path, and not a {type(model).__name__}.")
    return load_hsi_model(Path(model))

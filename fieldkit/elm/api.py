"""The elm commands as functions. Each keyword is the command's option of that name; see docs/elm.md."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

import pandas as pd

from fieldkit.arguments import LARGEST_SEED, FilePath, Names, name_list, one_of, path_of, whole_number
from fieldkit.elm import tables, wording
from fieldkit.elm.arithmetic.model import ElmSettings, Model
from fieldkit.elm.arithmetic.network import ACTIVATIONS
from fieldkit.elm.estimators import one_thread
from fieldkit.elm.in_scores import switch
from fieldkit.elm.limits import MOST_NEURONS, MOST_REPEATS
from fieldkit.elm.plan import Plan, fitting, make_plan
from fieldkit.elm.predicting import forecast
from fieldkit.elm.prediction_report import cautions, predictions_table
from fieldkit.elm.scorer import load_elm, save_elm
from fieldkit.elm.studies import Choice
from fieldkit.elm.training import ELM_NAMES, Assessment
from fieldkit.errors import ModelError
from fieldkit.importers import ImportOptions
from fieldkit.importers.sources import as_store, store_or_table
from fieldkit.overwrite import check_outputs
from fieldkit.store import Store
from fieldkit.writers.endings import PICTURES
from fieldkit.writers.results import ResultTable
from fieldkit.writers.tables import write_table

if TYPE_CHECKING:
    from fieldkit.importers.sources import Data


class SharedOptions(TypedDict, total=False):
    """The keywords of `train`, `compare` and `explain`, whose commands share the options of the same names."""

    target: Names
    features: Names
    ignore: Names
    group: Names | None
    index: str | None
    reduce: str | None
    method: str
    shrink: bool
    activation: str | None
    neurons: int | None
    repeats: int | None
    seed: int
    plots: FilePath | None
    format: str
    report: FilePath | None
    sheet: str | None
    encoding: str | None
    decimal_comma: bool | None


class TrainedElm:
    """A model of each target, and how it did. Every table has a `target` column."""

    def __init__(self, plan: Plan, assessments: Sequence[Assessment]) -> None:
        self.model = plan.model(assessments)
        self._plan, self._assessments = plan, assessments

    def save(self, path: FilePath) -> None:
        check_outputs([Path(path)], [self._plan.source])
        save_elm(Path(path), self.model)

    @property
    def features(self) -> dict[str, list[str]]:
        """The predictors of each target."""
        return {each.target: each.features for each in self.model.targets}

    @property
    def errors(self) -> pd.DataFrame:
        """Cross-validated MAE, MAPE, RMSE and SI, of the ELM, the mean and ridge."""
        return _frame(tables.errors_table, self._assessments)

    @property
    def held_out(self) -> pd.DataFrame:
        """Each row's observed value, and its prediction by a model that never saw its site."""
        return _frame(tables.held_out_table, self._assessments)

    @property
    def calibration(self) -> pd.DataFrame:
        """Held-out rows by their chance of "Fairly poor" or worse, and the share of them that were so."""
        return _frame(tables.calibration_table, self._assessments)

    @property
    def classes(self) -> pd.DataFrame:
        """For each class, the number of rows that the held-out chances expect, and the number observed."""
        return _frame(tables.classes_table, self._assessments)

    @property
    def brier(self) -> pd.DataFrame:
        """The held-out Brier score of the chance of "Fairly poor" or worse, and that of the base rate."""
        return _frame(tables.brier_table, self._assessments)

    @property
    def split(self) -> pd.DataFrame:
        """The errors on each side of the paper's 70/30 split."""
        return _frame(tables.split_table, self._assessments)

    @property
    def sweep(self) -> pd.DataFrame:
        """A plain ELM's cross-validated MAE, by neuron count and activation."""
        return _frame(tables.sweep_table, self._assessments)

    @property
    def notes(self) -> list[str]:
        """What the command says: the columns and rows left out, the verdict, the interval and the calibration."""
        return [
            f"{each.study.target}: {sentence}"
            for each in self._assessments
            for sentence in (
                *wording.data_sentences(each),
                *wording.verdict_sentences(each),
                wording.interval_sentence(each),
                *wording.calibration_sentences(each),
            )
        ]

    def __repr__(self) -> str:
        records = " ".join(f"{each.target}: {each.record}" for each in self.model.targets)
        return f"<{ELM_NAMES[self.model.settings.method]}. {records}>"


@dataclass(frozen=True)
class Explanation:
    inputs: pd.DataFrame  # importance, VIF, the paper's rank, Sc and Sn; the most important first
    reduced: pd.DataFrame  # the errors and predictors of the whole model, and of each model of ten inputs
    reduced_sensitivity: pd.DataFrame  # of the ten chosen by slope; empty for a model with no more than ten
    notes: list[str]
    correlations: pd.DataFrame  # Pearson's r, indexed by target and column: `.loc["hbi"]` is a square matrix


def train(data: "Data", *, out: FilePath | None = None, **options: Unpack[SharedOptions]) -> TrainedElm:
    """Train a model, and cross-validate it beside the mean and ridge. It is saved only if `out` is given."""
    with _fitting(data, None, path_of(out), options) as (plan, assessments):
        trained = TrainedElm(plan, assessments)
        if out:
            trained.save(out)
    return trained


def compare(data: "Data", model: TrainedElm | FilePath | None = None, **options: Unpack[SharedOptions]) -> pd.DataFrame:
    """The cross-validated errors of the ELM and every baseline, the best first. `attrs["notes"]` has the verdicts.

    Given a `model`, its targets, predictors and settings are fitted again to `data`.
    """
    with _fitting(data, model, None, options) as (_, assessments):
        errors = _frame(tables.comparison_table, assessments)
        errors.attrs["notes"] = [
            f"{each.study.target}: {wording.verdict_sentence(each, each.best_baseline, every=True)}"
            for each in assessments
        ]
    return errors


def explain(data: "Data", model: TrainedElm | FilePath | None = None, **options: Unpack[SharedOptions]) -> Explanation:
    """Which inputs matter. Given a `model`, its targets, predictors and settings are fitted again to `data`."""
    with _fitting(data, model, None, options) as (_, assessments):
        matrices = {each.study.target: each.correlations for each in assessments}
        return Explanation(
            inputs=_frame(tables.inputs_table, assessments),
            reduced=_frame(tables.reduced_errors_table, assessments),
            reduced_sensitivity=_frame(tables.reduced_sensitivity_table, assessments),
            notes=list(dict.fromkeys(note for each in assessments for note in wording.explanation_sentences(each))),
            correlations=pd.concat(matrices, names=["target", "column"]),
        )


def predict(
    data: "Data",
    model: TrainedElm | FilePath,
    *,
    surveys: Names = (),
    set: Mapping[str, str | float] | None = None,
    extrapolate: bool = False,
    out: FilePath | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal_comma: bool | None = None,
) -> pd.DataFrame:
    """The rows with their predictions, as `--out` writes them. `attrs["notes"]` has the cautions.

    `set` asks what the model would say if every row had these answers or predictors. A change to or from a value
    outside the training range is withheld, unless you `extrapolate`.
    """
    check_outputs([path_of(out)], [path_of(model), path_of(data)])
    loaded, changes = _model(model), {key: str(value) for key, value in (set or {}).items()}
    with store_or_table(data, ImportOptions(encoding=encoding, sheet=sheet, decimal_comma=decimal_comma)) as opened:
        forecasts = forecast(loaded, opened, name_list(surveys), changes, extrapolate=extrapolate)
    table = predictions_table(forecasts)
    if out:
        write_table(Path(out), table)
    predictions = table.frame()
    predictions.attrs["notes"] = cautions(forecasts)
    return predictions


def use(store: Store | FilePath, model: TrainedElm | FilePath | None = None, *, off: bool = False) -> list[str]:
    """Show a model's predictions among a store's scores, or with `off` hide them. Gives the names of those shown."""
    if model and off:
        raise ModelError("Give a model or off=True, but not both.")
    with as_store(store) as opened:
        return switch(opened, _model(model) if model else None, off=off)


@contextmanager
def _fitting(
    data: "Data", model: TrainedElm | FilePath | None, out: Path | None, options: SharedOptions
) -> Iterator[tuple[Plan, list[Assessment]]]:
    if unknown := options.keys() - SharedOptions.__annotations__.keys():
        raise TypeError(f"Unexpected keyword argument {min(unknown)!r}.")
    choice, settings, picture_format = _choice(options), _settings(options), options.get("format", "png")
    one_of("format", picture_format, [ending.removeprefix(".") for ending in PICTURES])
    reading = ImportOptions(
        encoding=options.get("encoding"), sheet=options.get("sheet"), decimal_comma=options.get("decimal_comma")
    )
    with store_or_table(data, reading) as opened:
        plan = make_plan(opened, choice, settings, _model(model) if model else None)
    plots, report = path_of(options.get("plots")), path_of(options.get("report"))
    with fitting(plan, plots=plots, report=report, picture_format=picture_format, out=out) as assessments:
        yield plan, assessments


def _frame(table_of: Callable[[Assessment], ResultTable], assessments: Sequence[Assessment]) -> pd.DataFrame:
    with one_thread():
        return tables.for_every_target(table_of, assessments).frame()


def _model(model: TrainedElm | FilePath) -> Model:
    if not isinstance(model, TrainedElm | str | os.PathLike):
        raise ModelError(f"A model is what elm.train gives, or the path of one, and not a {type(model).__name__}.")
    return model.model if isinstance(model, TrainedElm) else load_elm(Path(model))


def _choice(options: SharedOptions) -> Choice:
    index, group = options.get("index"), options.get("group")
    one_of("index", index and index.lower(), ["hbi", "fbi"])
    return Choice(
        targets=name_list(options.get("target", ())),
        features=name_list(options.get("features", ())),
        ignore=name_list(options.get("ignore", ())),
        group=None if group is None else ",".join(name_list(group)),
        classes=index.upper() if index else None,
        reduce=one_of("reduce", options.get("reduce"), wording.RANKINGS),
    )


def _settings(options: SharedOptions) -> ElmSettings:
    method, neurons, repeats = options.get("method", "ensemble"), options.get("neurons"), options.get("repeats")
    one_of("method", method, ELM_NAMES)
    return ElmSettings(
        method,
        activation=one_of("activation", options.get("activation"), ACTIVATIONS),
        neurons=None if neurons is None else whole_number("neurons", neurons, 1, MOST_NEURONS),
        seed=whole_number("seed", options.get("seed", 0), 0, LARGEST_SEED),
        repeats=None if repeats is None else whole_number("repeats", repeats, 1, MOST_REPEATS),
        shrink=bool(options.get("shrink", True)),
    )

"""Applying a trained model to a table or to surveys, as they are or with some changes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from fieldkit.elm.arithmetic.model import Model, Predictions, TargetModel
from fieldkit.elm.arithmetic.network import Floats
from fieldkit.elm.cells import numbers
from fieldkit.elm.inputs import INPUTS, TOTAL_INPUT, key_of, reads_points
from fieldkit.elm.surveys import (
    drawn_predictors,
    inferred_answers,
    own_rules_behind,
    predictor_table,
    qhei_method,
    qhei_surveys,
)
from fieldkit.errors import AnswerError, ModelError
from fieldkit.importers.datatable import DataTable
from fieldkit.scoring import Rulebook
from fieldkit.scoring.marks import drawn_cells, inferred_rows, table_of_draws
from fieldkit.store import Store
from fieldkit.store.forms import find_form
from fieldkit.survey.form import EXTRA
from fieldkit.survey.numbers import parse_number
from fieldkit.survey.survey import Survey, effective, parse_edits
from fieldkit.survey.wording import counted, quoted, some_of, suggestion

InferredByColumn = dict[str, list[str]]  # for one row: the inferred answers that each column is made from


@dataclass(frozen=True)
class _Inputs:
    """Rows by the model's predictors; and for each row that has inferred ones, draws by predictors."""

    rows: Floats
    draws: dict[int, Floats] = field(default_factory=dict)

    def add_draws(self, model: Model, row: int, drawn: DataTable, order: Sequence[int]) -> None:
        """`drawn` has a row for each distinct draw, and `order` says which of them each draw is."""
        ways = np.tile(self.rows[row], (len(drawn), 1))
        for place, heading in enumerate(map(drawn.find, model.features)):
            if heading:
                ways[:, place] = numbers(drawn, [heading])[:, 0]
        has_new_gap = (np.isnan(ways) & ~np.isnan(self.rows[row])).any(axis=1)
        if whole := [way for way in order if not has_new_gap[way]]:
            self.draws[row] = ways[whole]

    def with_numbers(self, numbers_by_place: Mapping[int, float]) -> "_Inputs":
        """With some predictors set to one number in every row and every draw."""
        changed = _Inputs(self.rows.copy(), {row: drawn.copy() for row, drawn in self.draws.items()})
        for each in (changed.rows, *changed.draws.values()):
            each[:, list(numbers_by_place)] = list(numbers_by_place.values())
        return changed

    def predict(self, model: Model, target: TargetModel) -> Predictions:
        own = [model.features.index(name) for name in target.features]
        draws = {row: drawn.take(own, axis=1) for row, drawn in self.draws.items()}
        return target.predict(self.rows.take(own, axis=1), draws)


@dataclass(frozen=True)
class Forecast:
    """One target's predictions."""

    model: TargetModel
    result: Predictions
    before: Floats | None  # the predictions without the changes of a what-if
    inferred: list[list[str]]  # for each row, the inferred answers that its prediction rests on
    unsupported: NDArray[np.bool_]  # rows by predictors: changed to or from outside the training range
    own_rules: str | None = None  # the project's QHEI rule file, if that scored some of its inputs

    @property
    def change(self) -> Floats:
        """What a what-if does to each prediction. NaN where the training data cannot say."""
        assert self.before is not None
        return np.where(self.unsupported.any(axis=1), np.nan, self.result.value - self.before)

    @property
    def prefix(self) -> str:
        """What the names of its columns start with."""
        return self.model.target.removeprefix(EXTRA)


@dataclass(frozen=True)
class Forecasts:
    table: DataTable  # as it is, without the changes
    inferred: list[InferredByColumn]
    targets: list[Forecast]
    changes: Mapping[str, str]


def forecast(
    model: Model,
    data: Store | DataTable,
    surveys: Sequence[str],
    changes: Mapping[str, str],
    *,
    extrapolate: bool = False,
) -> Forecasts:
    """`changes` asks what the model would say if every row had these values. Nothing is stored."""
    if surveys and not isinstance(data, Store):
        raise ModelError("Surveys can be chosen from a store, but not from a table.")
    found = _for_surveys(model, data, surveys, changes) if isinstance(data, Store) else _for_table(model, data, changes)
    if not extrapolate:
        return found
    targets = [replace(each, unsupported=np.zeros_like(each.unsupported)) for each in found.targets]
    return replace(found, targets=targets)


def _for_table(model: Model, data: DataTable, changes: Mapping[str, str]) -> Forecasts:
    inferred: list[InferredByColumn] = [{} for _ in range(len(data))]
    for name in filter(None, map(data.find, model.features)):
        for row in inferred_rows(data, name):
            inferred[row][name] = [name]
    inputs = _inputs(model, data)
    if marked := sorted({name for row in inferred for name in row}):
        for row, draws in drawn_cells(data, marked, find_form("qhei", None)):
            inputs.add_draws(model, row, *table_of_draws(data, row, draws))
    found = _forecasts(model, data, inputs, inputs.with_numbers(_set_numbers(model, data, changes)), inferred, changes)
    own_file = _own_rules_noted(data)
    targets = [
        replace(each, own_rules=own_file) if reads_points(each.model.features) else each for each in found.targets
    ]
    return replace(found, targets=targets)


def _own_rules_noted(table: DataTable) -> str | None:
    """A table that `elm predict` wrote from a store says whose rules scored its points."""
    noted = (cell for name, cells in table.columns.items() if name.endswith("_own_rules") for cell in cells)
    return next(filter(None, noted), None)


def _for_surveys(model: Model, store: Store, names: Sequence[str], changes: Mapping[str, str]) -> Forecasts:
    """`changes` may hold answers, such as channel.sinuosity=high, or inputs, such as X7=4."""
    surveys, rulebook = qhei_surveys(store, names), Rulebook.beside(store.path)
    table = predictor_table(model.features, surveys, rulebook, str(store.path))
    changed = inputs = _survey_inputs(model, table, surveys, rulebook)
    edited = surveys
    if changes:
        direct = {key: text for key, text in changes.items() if key.upper() in INPUTS or key.lower() == TOTAL_INPUT}
        answers = {key: text for key, text in changes.items() if key not in direct}
        edited = [survey.with_values(effective(survey, parse_edits(survey, answers))) for survey in surveys]
        _check_read(model, surveys[-1], rulebook, answers)
        edited_table = predictor_table(model.features, edited, rulebook, table.source)
        changed = _survey_inputs(model, edited_table, edited, rulebook)
        changed = changed.with_numbers(_set_numbers(model, edited_table, direct))
    wanted = ["id", "site", "date", *(each.target for each in model.targets), *model.features]
    shown = {name: table.columns[name] for name in map(table.find, wanted) if name}
    inferred = [inferred_answers(survey, list(shown), rulebook) for survey in surveys]
    if changes:  # clearing an answer can bring an inferred one into use
        for row, survey in zip(inferred, edited, strict=True):
            for name, keys in inferred_answers(survey, list(shown), rulebook).items():
                row[name] = sorted({*row.get(name, ()), *keys})
    found, form = _forecasts(model, table, inputs, changed, inferred, changes), surveys[-1].form
    targets = [replace(each, own_rules=own_rules_behind(each.model.features, rulebook, form)) for each in found.targets]
    return replace(found, table=replace(table, columns=shown), targets=targets)


def _survey_inputs(model: Model, table: DataTable, surveys: Sequence[Survey], rulebook: Rulebook) -> _Inputs:
    inputs = _inputs(model, table)
    for row, survey in enumerate(surveys):
        if inferred_answers(survey, model.features, rulebook):
            inputs.add_draws(model, row, *drawn_predictors(model.features, survey, rulebook))
    return inputs


def _forecasts(
    model: Model,
    table: DataTable,
    as_it_is: _Inputs,
    with_changes: _Inputs,
    inferred: list[InferredByColumn],
    changes: Mapping[str, str],
) -> Forecasts:
    targets = []
    for target in model.targets:
        now = as_it_is.predict(model, target)
        result, before = (with_changes.predict(model, target), now.value) if changes else (now, None)
        is_changed = (as_it_is.rows != with_changes.rows)[:, [model.features.index(name) for name in target.features]]
        unsupported = is_changed & (now.outside | result.outside)
        read = set(map(table.require, target.features))
        rests_on = [
            [] if math.isnan(value) else sorted({key for name in read & row.keys() for key in row[name]})
            for value, row in zip(result.value, inferred, strict=True)
        ]
        targets.append(Forecast(target, result, before, rests_on, unsupported))
    if all(np.isnan(each.result.value).all() for each in targets):
        first = targets[0]
        gaps = some_of([first.model.features[n] for n in np.flatnonzero(first.result.filled[0])], 12)
        raise ModelError(f"Nothing can be predicted: every row lacks most of the model's predictors, such as {gaps}.")
    return Forecasts(table, inferred, targets, changes)


def _inputs(model: Model, table: DataTable) -> _Inputs:
    if missing := [name for name in model.features if not table.find(name)]:
        hint = suggestion(missing[0], table.columns.keys() - set(model.features))
        raise ModelError(
            f"{table.source} lacks {counted(len(missing), 'predictor')} that the model needs: {some_of(missing, 12)}."
            f"{hint} Supply what is missing, or train again with --ignore."
        )
    return _Inputs(numbers(table, [table.require(name) for name in model.features]))


def _set_numbers(model: Model, table: DataTable, changes: Mapping[str, str]) -> dict[int, float]:
    """The number that each changed predictor is to have, by its place in the model."""
    used = [table.find(name) or name for name in model.features]
    settled: dict[int, float] = {}
    for key, text in changes.items():
        if (column := table.find(key) or key) not in used:
            hint = suggestion(key, model.features) or f" It reads {some_of(model.features, 12)}."
            raise ModelError(f"The model does not read {quoted(key)}, so setting it would change nothing.{hint}")
        try:
            settled |= {place: float(parse_number(text)) for place, name in enumerate(used) if name == column}
        except AnswerError as error:
            raise AnswerError(f"--set {key}: {error}.") from None
    return settled


def _check_read(model: Model, survey: Survey, rulebook: Rulebook, answers: Mapping[str, str]) -> None:
    read = {key_of(name, survey.form) for name in model.features}
    if reads_points(model.features):
        read |= qhei_method(rulebook, survey.form).reads.keys()
    if unread := [key for key in answers if survey.form.require(key).key not in read]:
        raise ModelError(f"The model does not read {some_of(unread)}, so setting it would change nothing.")

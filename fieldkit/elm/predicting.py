"""Applying a trained model to a table or to surveys, as they are or with some changes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fieldkit.elm.arithmetic.model import Model, Predictions, TargetModel
from fieldkit.elm.arithmetic.network import Floats
from fieldkit.elm.cells import inferred_rows, numbers
from fieldkit.elm.inputs import INPUTS, TOTAL_INPUT, key_of, reads_points
from fieldkit.elm.surveys import inferred_answers, own_rules_behind, predictor_table, qhei_method, qhei_surveys
from fieldkit.errors import AnswerError, ModelError
from fieldkit.importers.datatable import DataTable
from fieldkit.scoring import Rulebook
from fieldkit.store import Store
from fieldkit.survey.form import EXTRA
from fieldkit.survey.numbers import format_number, parse_number
from fieldkit.survey.survey import Survey, parse_edits
from fieldkit.survey.wording import counted, quoted, some_of, suggestion

InferredByColumn = dict[str, list[str]]  # for one row: the inferred answers that each column is made from


@dataclass(frozen=True)
class Forecast:
    """One target's predictions."""

    model: TargetModel
    result: Predictions
    before: Floats | None  # the predictions without the changes of a what-if
    inferred: list[list[str]]  # for each row, the inferred answers that its prediction rests on
    own_rules: str | None = None  # the project's QHEI rule file, if that scored some of its inputs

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


def forecast(model: Model, data: Store | DataTable, surveys: Sequence[str], changes: Mapping[str, str]) -> Forecasts:
    """`changes` asks what the model would say if every row had these values. Nothing is stored."""
    if isinstance(data, Store):
        return _for_surveys(model, data, surveys, changes)
    if surveys:
        raise ModelError("Surveys can be chosen from a store, but not from a table.")
    inferred: list[InferredByColumn] = [{} for _ in range(len(data))]
    for name in filter(None, map(data.find, model.features)):
        for row in inferred_rows(data, name):
            inferred[row][name] = [name]
    found = _forecasts(model, data, _with_numbers(model, data, changes), inferred, changes)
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
    changed = table = predictor_table(model.features, surveys, rulebook, str(store.path))
    edited = surveys
    if changes:
        direct = {key: text for key, text in changes.items() if key.upper() in INPUTS or key.lower() == TOTAL_INPUT}
        answers = {key: text for key, text in changes.items() if key not in direct}
        edited = [survey.with_values(parse_edits(survey, answers)) for survey in surveys]
        _check_read(model, surveys[-1], rulebook, answers)
        changed = _with_numbers(model, predictor_table(model.features, edited, rulebook, table.source), direct)
    wanted = ["id", "site", "date", *(each.target for each in model.targets), *model.features]
    shown = {name: table.columns[name] for name in map(table.find, wanted) if name}
    inferred = [inferred_answers(survey, list(shown), rulebook) for survey in surveys]
    if changes:  # clearing an answer can bring an inferred one into use
        for row, survey in zip(inferred, edited, strict=True):
            for name, keys in inferred_answers(survey, list(shown), rulebook).items():
                row[name] = sorted({*row.get(name, ()), *keys})
    found, form = _forecasts(model, table, changed, inferred, changes), surveys[-1].form
    targets = [replace(each, own_rules=own_rules_behind(each.model.features, rulebook, form)) for each in found.targets]
    return replace(found, table=replace(table, columns=shown), targets=targets)


def _forecasts(
    model: Model, table: DataTable, changed: DataTable, inferred: list[InferredByColumn], changes: Mapping[str, str]
) -> Forecasts:
    as_it_is = _inputs(model, table)
    with_changes = _inputs(model, changed) if changes else as_it_is
    targets = []
    for target in model.targets:
        own = [model.features.index(name) for name in target.features]
        result, before = target.predict(as_it_is.take(own, axis=1)), None
        if changes:
            result, before = target.predict(with_changes.take(own, axis=1)), result.value
        read = set(map(table.require, target.features))
        rests_on = [
            [] if math.isnan(value) else sorted({key for name in read & row.keys() for key in row[name]})
            for value, row in zip(result.value, inferred, strict=True)
        ]
        targets.append(Forecast(target, result, before, rests_on))
    if all(np.isnan(each.result.value).all() for each in targets):
        first = targets[0]
        gaps = some_of([first.model.features[n] for n in np.flatnonzero(first.result.filled[0])], 12)
        raise ModelError(f"Nothing can be predicted: every row lacks most of the model's predictors, such as {gaps}.")
    return Forecasts(table, inferred, targets, changes)


def _inputs(model: Model, table: DataTable) -> Floats:
    if missing := [name for name in model.features if not table.find(name)]:
        hint = suggestion(missing[0], table.columns.keys() - set(model.features))
        raise ModelError(
            f"{table.source} lacks {counted(len(missing), 'predictor')} that the model needs: {some_of(missing, 12)}."
            f"{hint} Supply what is missing, or train again with --ignore."
        )
    return numbers(table, [table.require(name) for name in model.features])


def _with_numbers(model: Model, table: DataTable, changes: Mapping[str, str]) -> DataTable:
    """The table with some predictors set to one number in every row."""
    used = {table.find(name) or name for name in model.features}
    for key, text in changes.items():
        if (column := table.find(key) or key) not in used:
            hint = suggestion(key, model.features) or f" It reads {some_of(model.features, 12)}."
            raise ModelError(f"The model does not read {quoted(key)}, so setting it would change nothing.{hint}")
        try:
            table = table.with_columns({column: [format_number(parse_number(text))] * len(table)})
        except AnswerError as error:
            raise AnswerError(f"--set {key}: {error}.") from None
    return table


def _check_read(model: Model, survey: Survey, rulebook: Rulebook, answers: Mapping[str, str]) -> None:
    read = {key_of(name, survey.form) for name in model.features}
    if reads_points(model.features):
        read |= qhei_method(rulebook, survey.form).reads.keys()
    if unread := [key for key in answers if survey.form.require(key).key not in read]:
        raise ModelError(f"The model does not read {some_of(unread)}, so setting it would change nothing.")

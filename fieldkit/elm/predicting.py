"""Applying a saved model to a table or to surveys, and showing it among a store's scores."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from fieldkit.elm.arithmetic.model import FORMAT, KIND, Model, Predictions, TargetModel
from fieldkit.elm.arithmetic.network import Floats
from fieldkit.elm.scorer import INPUTS, SCREENING, TOTAL_INPUT, WATERSHED, key_of
from fieldkit.elm.studies import numbers, qhei_method, qhei_surveys, qhei_table
from fieldkit.errors import AnswerError, FileError, ModelError
from fieldkit.importers.datatable import DataTable
from fieldkit.modelfile import save_model
from fieldkit.overwrite import remove, replacing, together
from fieldkit.scoring import Rulebook
from fieldkit.scoring.biotic_classes import class_limits, quality_class
from fieldkit.scoring.own_rules import OwnRules
from fieldkit.store import Store, project
from fieldkit.store.project_folder import RULES
from fieldkit.survey.numbers import format_number, parse_number
from fieldkit.survey.survey import Survey, parse_edits
from fieldkit.survey.wording import counted, quoted, some_of, suggestion

_MODEL_COPY = "elm-model.json"
_SWITCH = "# Written by 'fieldkit elm use'. 'fieldkit elm use --off' removes it."


@dataclass(frozen=True)
class Forecast:
    """One target's predictions."""

    model: TargetModel
    result: Predictions
    before: Floats | None = None  # the predictions without the changes of a what-if

    def grade(self, row: int) -> str | None:
        value = self.result.value[row]
        return quality_class(value, self.model.classes)[0] if self.model.classes and np.isfinite(value) else None

    def outside(self, row: int) -> list[str]:
        return [self.model.features[n] for n in np.flatnonzero(self.result.outside[row])]

    def filled(self, row: int) -> list[str]:
        return [self.model.features[n] for n in np.flatnonzero(self.result.filled[row])]


@dataclass(frozen=True)
class Forecasts:
    table: DataTable  # as it is, without the changes
    targets: list[Forecast]
    changes: Mapping[str, str] = field(default_factory=dict)


def _features(model: Model) -> list[str]:
    return list(dict.fromkeys(name for target in model.targets for name in target.features))


def _inputs(target: TargetModel, table: DataTable) -> Floats:
    if missing := [name for name in target.features if not table.find(name)]:
        hint = suggestion(missing[0], table.columns.keys() - set(target.features))
        raise ModelError(
            f"{table.source} lacks {counted(len(missing), 'predictor')} that the model needs: {some_of(missing, 12)}."
            f"{hint} Supply what is missing, or train again with --ignore."
        )
    return numbers(table, [table.require(name) for name in target.features])


def _forecasts(model: Model, table: DataTable, changed: DataTable, changes: Mapping[str, str]) -> Forecasts:
    targets = []
    for target in model.targets:
        result = target.predict(_inputs(target, table))
        if changes:
            targets.append(Forecast(target, target.predict(_inputs(target, changed)), result.value))
        else:
            targets.append(Forecast(target, result))
    if all(np.isnan(each.result.value).all() for each in targets):
        gaps = some_of(targets[0].filled(0), 12)
        raise ModelError(f"Nothing can be predicted: every row lacks most of the model's predictors, such as {gaps}.")
    return Forecasts(table, targets, changes)


def _with_numbers(model: Model, table: DataTable, changes: Mapping[str, str]) -> DataTable:
    """The table with some predictors set to one number in every row."""
    features = _features(model)
    used = {table.find(name) or name for name in features}
    for key, text in changes.items():
        if (column := table.find(key) or key) not in used:
            hint = suggestion(key, features) or f" It reads {some_of(features, 12)}."
            raise ModelError(f"The model does not read {quoted(key)}, so setting it would change nothing.{hint}")
        try:
            table = table.with_columns({column: [format_number(parse_number(text))] * len(table)})
        except AnswerError as error:
            raise AnswerError(f"--set {key}: {error}.") from None
    return table


def predict_table(model: Model, table: DataTable, changes: Mapping[str, str] | None = None) -> Forecasts:
    """`changes` asks what the model would say if these predictors had these values in every row."""
    return _forecasts(model, table, _with_numbers(model, table, changes or {}), changes or {})


def _survey_inputs(model: Model, store: Store, surveys: Sequence[Survey], rulebook: Rulebook) -> DataTable:
    table = qhei_table(surveys, rulebook, str(store.path), inferred=True)
    form, blank = surveys[-1].form, [""] * len(surveys)
    keys = {name: key_of(name, form) for name in _features(model) if name not in (*INPUTS, TOTAL_INPUT)}
    held = {name: key for name, key in keys.items() if key in table.columns or key in form.fields}
    return table.with_columns({name: table.columns.get(key, blank) for name, key in held.items()})


def predict_surveys(
    model: Model, store: Store, names: Sequence[str] = (), changes: Mapping[str, str] | None = None
) -> Forecasts:
    """`changes` may hold answers, such as channel.sinuosity=high, or inputs, such as X7=4. Nothing is stored."""
    surveys, rulebook, changes = qhei_surveys(store, names), Rulebook.beside(store.path), changes or {}
    changed = table = _survey_inputs(model, store, surveys, rulebook)
    if changes:
        direct = {key: text for key, text in changes.items() if key.upper() in INPUTS or key.lower() == TOTAL_INPUT}
        answers = {key: text for key, text in changes.items() if key not in direct}
        edited = [survey.with_values(parse_edits(survey, answers)) for survey in surveys]
        _check_read(model, surveys[-1], rulebook, answers)
        changed = _with_numbers(model, _survey_inputs(model, store, edited, rulebook), direct)
    forecasts = _forecasts(model, table, changed, changes)
    shown = ["id", "site", "date", *(each.target for each in model.targets), *_features(model)]
    columns = {name: table.columns[name] for name in map(table.find, shown) if name}
    return replace(forecasts, table=replace(table, columns=columns))


def _check_read(model: Model, survey: Survey, rulebook: Rulebook, answers: Mapping[str, str]) -> None:
    features = _features(model)
    read = {key_of(name, survey.form) for name in features}
    if any(name == TOTAL_INPUT or name in INPUTS.keys() - WATERSHED.keys() for name in features):
        read |= qhei_method(rulebook, survey.form).reads.keys()
    if unread := [key for key in answers if survey.form.require(key).key not in read]:
        raise ModelError(f"The model does not read {some_of(unread)}, so setting it would change nothing.")


def _switches(own: OwnRules) -> list[Path]:
    names = sorted(name for name in own.files if name.startswith("elm-") and name.endswith(".toml"))
    return [own.folder / name for name in names if _SWITCH.encode() in own.files[name][:200]]


def in_use(store_path: Path) -> list[str]:
    """The names of the predictions that appear among the store's scores."""
    return [path.stem for path in _switches(OwnRules.beside(store_path))]


def stop_using(store_path: Path, keep: Sequence[Path] = ()) -> None:
    """Remove only what `use_model` wrote."""
    folder = project.catch_up_at(store_path) / RULES
    with together():
        for path in {*_switches(OwnRules.beside(store_path)), folder / _MODEL_COPY} - set(keep):
            remove(path, f"{KIND} model")
    with suppress(OSError):  # it is left when it holds anything else
        folder.rmdir()


def use_model(model: Model, store: Store) -> list[str]:
    """Copy the model beside the store's rules, in place of any earlier one, with a rule file for each target."""
    table = _survey_inputs(model, store, qhei_surveys(store), Rulebook.beside(store.path))
    if missing := [name for name in _features(model) if not table.find(name)]:
        raise ModelError(f"This model cannot score QHEI surveys. They lack its predictors {some_of(missing)}.")
    folder = project.catch_up_at(store.path) / RULES
    rules = {folder / f"{_rule_name(target)}.toml": _rule_text(target, n) for n, target in enumerate(model.targets)}
    if foreign := [path for path in rules if path.exists() and path not in _switches(OwnRules.beside(store.path))]:
        raise FileError(f"{foreign[0]} is a rule file of your own, so it is left alone. Rename it first.")
    with together():
        save_model(folder / _MODEL_COPY, KIND, FORMAT, model.to_data(), make_folder=True)
        for path, text in rules.items():
            with replacing(path, f"{KIND} model") as draft:
                draft.write_text(text, encoding="utf-8")
        stop_using(store.path, keep=[*rules, folder / _MODEL_COPY])
    return [path.stem for path in rules]


def _rule_name(model: TargetModel) -> str:
    return "elm-" + re.sub(r"[\W_]+", "-", model.target.casefold().removeprefix("extra.")).strip("-")


def _rule_text(model: TargetModel, place: int) -> str:
    short = model.classes or model.target.removeprefix("extra.")
    settings = {
        "name": _rule_name(model),
        "title": f"{short} predicted by an Extreme Learning Machine",
        "short": short,
        "form": "qhei",
        "method": "elm",
        "order": 900 + place,  # after the QHEI, whose points it reads
        "model": _MODEL_COPY,
        "target": model.target,
        "trust": f"Predicted from habitat, and not measured. {model.record} {SCREENING}",
    }
    lines = [_SWITCH, *(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in settings.items())]
    if model.classes:
        limits = (f'    {{ from = {start}, class = "{grade}" }},' for start, grade in class_limits(model.classes))
        lines += ["classes.list = [", *limits, "]"]
    return "\n".join(lines) + "\n"

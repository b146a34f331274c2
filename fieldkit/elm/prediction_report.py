"""Predictions as a result table, and the views of it for files, JSON and the terminal."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fieldkit.elm.arithmetic.network import Floats
from fieldkit.elm.predicting import Forecast, Forecasts
from fieldkit.elm.scorer import NO_SKILL, SCREENING, classes_of
from fieldkit.importers.datatable import DataTable
from fieldkit.importers.roles import Role, has_role, what_was_taken
from fieldkit.scoring.biotic_classes import quality_class
from fieldkit.survey.form import EXTRA
from fieldkit.survey.wording import counted, one_line, some_of
from fieldkit.writers.results import Basis, Column, ResultTable
from fieldkit.writers.terminal import INFERRED_MARK
from fieldkit.writers.text import BLANK, Line, aside, heading

WHAT_IF = (
    "This is association, not cause. The model shows how sites that already have these values tend to differ. It does"
    " not show what restoring this reach would do, and a change to one input alone may describe no real stream."
)


def target_table(each: Forecast) -> ResultTable:
    """One target's predictions. It has the column `inferred` only if some prediction rests on an inferred value."""
    model, result = each.model, each.result
    values: list[float] = result.value.tolist()

    def figures(name: str, label: str, numbers: Floats, sign: str = "") -> Column:
        shown_as = f"{sign}.{model.decimals}f"
        return Column(name, numbers.tolist(), "number", label, shown_as=shown_as, basis=Basis.PREDICTED)

    def predictors(name: str, marked: NDArray[np.bool_]) -> Column:
        return Column(name, [[model.features[n] for n in row.nonzero()[0]] for row in marked])

    bases = list(map(_basis, values, each.inferred))
    columns = [
        replace(figures("predicted", "Predicted", result.value), basis=bases, if_empty="withheld"),
        figures("low", "90%\nlow", result.low),
        figures("high", "90%\nhigh", result.high),
    ]
    if model.classes:
        grades = [None if math.isnan(value) else quality_class(value, model.classes)[0] for value in values]
        columns.append(
            Column("predicted_class", grades, heading="Class", basis=Basis.PREDICTED, classes=classes_of(model))
        )
    if each.before is not None:
        columns += [figures("before", "Now", each.before), figures("change", "Change", result.value - each.before, "+")]
    columns += [predictors("outside_range", result.outside), predictors("gaps", result.filled)]
    if any(each.inferred):
        columns.append(Column("inferred", each.inferred))
    return ResultTable(model.target, columns)


def _basis(value: float, inferred: list[str]) -> Basis:
    if math.isnan(value):
        return Basis.WITHHELD
    return Basis.INFERRED if inferred else Basis.PREDICTED


def _changes(forecasts: Forecasts) -> str:
    return ", ".join(f"{key}={value}" for key, value in forecasts.changes.items())


def predictions_table(forecasts: Forecasts) -> ResultTable:
    """The table as it was, with each target's columns after it. They replace those of an earlier prediction."""
    columns = {name: _own_column(forecasts, name) for name in forecasts.table.columns}
    if forecasts.changes:
        columns["what_if"] = Column("what_if", [_changes(forecasts)] * len(forecasts.table))
    for each in forecasts.targets:
        target = each.model.target.removeprefix(EXTRA)
        for earlier_mark in (f"{target}_predicted_basis", f"{target}_inferred"):
            columns.pop(earlier_mark, None)
        for column in target_table(each).columns:
            name = f"{target}_{column.name}"
            columns[name] = replace(column, name=name)
    return ResultTable("Predictions", list(columns.values()))


def _own_column(forecasts: Forecasts, name: str) -> Column:
    column = forecasts.table.as_result(name)
    if f"{name}_basis" in forecasts.table.columns or not any(name in row for row in forecasts.inferred):
        return column
    return replace(column, basis=[Basis.INFERRED if name in row else Basis.OBSERVED for row in forecasts.inferred])


def _label_headings(table: DataTable) -> dict[Role, str]:
    """The columns that say which row is which."""
    likeliest = {role: table.heading_for(role) for role in (Role.ID, Role.SITE, Role.DATE)}
    return {role: name for role, name in likeliest.items() if name and has_role(name, role)}


def _labels(table: DataTable) -> dict[Role, list[str]]:
    return {
        role: table.dates_to_show(name) if role is Role.DATE else table.columns[name]
        for role, name in _label_headings(table).items()
    }


def columns_taken(forecasts: Forecasts) -> str:
    table = forecasts.table
    labels = {f"the {role}": [name] for role, name in _label_headings(table).items()}
    features = dict.fromkeys(table.find(name) for each in forecasts.targets for name in each.model.features)
    return what_was_taken(table.columns, labels | {"predictors": list(features)})


def predictions_json(forecasts: Forecasts) -> Iterator[dict[str, Any]]:
    labels = _labels(forecasts.table)
    records = {each.model.target: target_table(each).records() for each in forecasts.targets}
    for row in range(len(forecasts.table)):
        data: dict[str, Any] = {"row": row + 1} | {role.value: cells[row] or None for role, cells in labels.items()}
        data["predictions"] = {target: rows[row] for target, rows in records.items()}
        if forecasts.changes:
            data |= {"what_if": dict(forecasts.changes), "caution": WHAT_IF}
        yield data


def _row_names(table: DataTable) -> list[str]:
    """Each row's site, with its date where that is needed to tell visits apart."""
    labels, places = _labels(table), table.places
    sites = [site or place for site, place in zip(labels.get(Role.SITE, places), places, strict=True)]
    if len(set(sites)) == len(sites):
        return sites
    return [f"{site} {when}".strip() for site, when in zip(sites, labels.get(Role.DATE, places), strict=True)]


def _doubts(each: Forecast) -> Column:
    """For the terminal, which has room only to count the doubtful inputs."""
    cells = []
    for outside, gaps in zip(each.result.outside.sum(axis=1), each.result.filled.sum(axis=1), strict=True):
        counts = []
        if outside:
            counts.append(f"{outside} outside")
        if gaps:
            counts.append(counted(int(gaps), "gap"))
        cells.append(counts)
    return Column("Inputs", cells)


def prediction_printout(forecasts: Forecasts) -> Iterator[Line | ResultTable]:
    sites = Column("Site", _row_names(forecasts.table))
    what_if = f", if {_changes(forecasts)}" if forecasts.changes else ""
    for each in forecasts.targets:
        yield heading(one_line(f"{each.model.target} (predicted){what_if}"))
        figures = target_table(each).only("before", "predicted", "change", "low", "high", "predicted_class")
        doubts = _doubts(each)
        table = replace(figures, columns=[sites, *figures.columns, doubts])
        yield table if any(doubts.cells) else table.without(doubts.name)
        if inferred := _inferred_answers(each):
            yield aside(one_line(f"{INFERRED_MARK} rests on inferred values: {some_of(inferred)}."))
        yield BLANK


def _inferred_answers(each: Forecast) -> list[str]:
    return sorted({key for keys in each.inferred for key in keys})


def cautions(forecasts: Forecasts) -> list[str]:
    """What must be read with the predictions, wherever they go."""
    names, said = _row_names(forecasts.table), []
    for each in forecasts.targets:
        record = f"{each.model.target}: {each.model.record}"
        said.append(record if each.model.beats_mean else f"{record} {NO_SKILL}")
    for each in forecasts.targets:
        said += _cautions_on_inputs(each, names)
    said.append(SCREENING)
    if forecasts.changes:
        said.append(WHAT_IF)
    return [one_line(text) for text in dict.fromkeys(said)]


def _cautions_on_inputs(each: Forecast, names: list[str]) -> Iterator[str]:
    def caution(what: str, inputs: list[str], rows: list[str]) -> str:
        return f"{what}: {some_of(inputs)}; in {counted(len(rows), 'row')} ({some_of(rows, 3)})."

    if rows := [name for name, keys in zip(names, each.inferred, strict=True) if keys]:
        yield caution("Inferred, so the prediction does not rest on observations alone", _inferred_answers(each), rows)
    result, withheld = each.result, np.isnan(each.result.value)[:, None]
    marked_cells = {
        "Outside the training range, so the prediction is less sure": result.outside & ~withheld,
        "Missing, so the training median is used and the interval is wider": result.filled & ~withheld,
        "Withheld, because most predictors are missing": result.filled & withheld,
    }
    for what, marked in marked_cells.items():
        if rows := [names[row] for row in np.flatnonzero(marked.any(axis=1))]:
            yield caution(what, [each.model.features[n] for n in np.flatnonzero(marked.any(axis=0))], rows)

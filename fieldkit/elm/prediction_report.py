"""Predictions as a result table, and the views of it for files, JSON and the terminal."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fieldkit.elm.arithmetic.network import Floats
from fieldkit.elm.chances import POOR, Chances, class_names
from fieldkit.elm.predicting import Forecast, Forecasts
from fieldkit.elm.scorer import lack_of_skill
from fieldkit.importers.datatable import DataTable
from fieldkit.importers.roles import Role, has_role, what_was_taken
from fieldkit.scoring.likely_class import percent
from fieldkit.survey.wording import counted, one_line, some_of
from fieldkit.writers.results import Basis, Column, ResultTable
from fieldkit.writers.terminal import INFERRED_MARK
from fieldkit.writers.text import BLANK, Line, aside, heading

WHAT_IF = (
    "This is association, not cause. The model shows how sites that already have these values tend to differ. It does"
    " not show what restoring this reach would do, and a change to one input alone may describe no real stream."
)

_MOST_ROWS_WITH_CHANCES = 12  # in the terminal
_OCCASIONAL_COLUMNS = ("predicted_basis", "inferred", "own_rules")


def target_table(each: Forecast) -> ResultTable:
    """One target's predictions. It has the columns `inferred` and `own_rules` only if they have something to say."""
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
        columns += _class_columns(Chances.of(result.value, result.width, model.classes))
    if each.before is not None:
        change = replace(figures("change", "Change", each.change, "+"), if_empty="withheld")
        columns += [figures("before", "Now", each.before), change]
    columns += [predictors("outside_range", result.outside), predictors("gaps", result.filled)]
    if any(each.inferred):
        columns.append(Column("inferred", each.inferred))
    if each.own_rules:
        columns.append(Column("own_rules", [each.own_rules] * len(values)))
    return ResultTable(model.target, columns)


def _chance_name(grade: str) -> str:
    return "chance_" + grade.lower().replace(" ", "_")


def _class_columns(chances: Chances) -> list[Column]:
    """A row has a class or a range of classes, and never both."""

    def chance(name: str, label: str, cells: Floats) -> Column:
        return Column(name, cells.round(6).tolist(), "number", label, shown_as=".0%", basis=Basis.PREDICTED)

    likely = chances.likely()
    grades = [each.only if each else None for each in likely]
    ranges = [str(each) if each and not each.only else None for each in likely]
    return [
        Column("predicted_class", grades, heading="Class", basis=Basis.PREDICTED, classes=list(chances.by_class)),
        Column("class_range", ranges, basis=Basis.PREDICTED),
        chance("p_poor", POOR.replace(" or", "\nor"), chances.poor),
        *(chance(_chance_name(name), name.replace(" ", "\n"), cells) for name, cells in chances.by_class.items()),
    ]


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
        for earlier_mark in _OCCASIONAL_COLUMNS:
            columns.pop(f"{each.prefix}_{earlier_mark}", None)
        for column in target_table(each).columns:
            name = f"{each.prefix}_{column.name}"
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


def _in_percent(column: Column) -> Column:
    cells = [percent(cell) if isinstance(cell, float) and not math.isnan(cell) else None for cell in column.cells]
    return replace(column, cells=cells)


def _for_the_terminal(each: Forecast, sites: Column) -> Iterator[Line | ResultTable]:
    table, doubts, classes = target_table(each), _doubts(each), class_names(each.model.classes)
    figures = [sites, *table.only("before", "predicted", "change", "low", "high").columns]
    inputs = [doubts] if any(doubts.cells) else []
    if not classes:
        yield replace(table, columns=[*figures, *inputs])
        return
    named, ranges = table["predicted_class"], table["class_range"]
    either = [grade or several for grade, several in zip(named.cells, ranges.cells, strict=True)]
    verdicts = [replace(named, cells=either), _in_percent(table["p_poor"])]
    if each.before is None:
        yield replace(table, columns=[*figures, *verdicts, *inputs])
    else:  # too wide for one table
        yield replace(table, columns=[*figures, *inputs])
        yield BLANK
        yield replace(table, columns=[sites, *verdicts])
    if len(table) <= _MOST_ROWS_WITH_CHANCES:
        yield BLANK
        chances = [_in_percent(table[_chance_name(name)]) for name in classes]
        yield replace(table, columns=[replace(sites, heading="Chance of\neach class"), *chances])
    else:
        yield aside("For the chance of each class, give --out FILE.")


def prediction_printout(forecasts: Forecasts) -> Iterator[Line | ResultTable]:
    sites = Column("Site", _row_names(forecasts.table))
    what_if = f", if {_changes(forecasts)}" if forecasts.changes else ""
    for each in forecasts.targets:
        marks = "predicted, own rules" if each.own_rules else "predicted"
        yield heading(one_line(f"{each.model.target} ({marks}){what_if}"))
        yield from _for_the_terminal(each, sites)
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
        said.append(f"{record} {lack_of_skill(each.model) or ''}".rstrip())
        if each.own_rules:
            said.append(f"The QHEI points that the model reads follow the project's own rules, {each.own_rules}.")
    for each in forecasts.targets:
        said += _cautions_on_inputs(each, names)
    if forecasts.changes:
        said.append(WHAT_IF)
    return [one_line(text) for text in dict.fromkeys(said)]


def _cautions_on_inputs(each: Forecast, names: list[str]) -> Iterator[str]:
    def caution(what: str, inputs: list[str], rows: list[str]) -> str:
        return f"{what}: {some_of(inputs)}; in {counted(len(rows), 'row')} ({some_of(rows, 3)})."

    if rows := [name for name, keys in zip(names, each.inferred, strict=True) if keys]:
        yield caution("Inferred, so the prediction does not rest on observations alone", _inferred_answers(each), rows)
    result, withheld = each.result, np.isnan(each.result.value)[:, None]
    so = "so the interval is wider" if each.model.widens_outside else "so the prediction is less sure"
    marked_cells = {
        f"Outside the training range, {so}": result.outside & ~withheld,
        "No change is claimed to or from a value outside the training range (--extrapolate gives it)": each.unsupported,
        "Missing, so the training median is used and the interval is wider": result.filled & ~withheld,
        "Withheld, because most predictors are missing": result.filled & withheld,
    }
    for what, marked in marked_cells.items():
        if rows := [names[row] for row in np.flatnonzero(marked.any(axis=1))]:
            yield caution(what, [each.model.features[n] for n in np.flatnonzero(marked.any(axis=0))], rows)

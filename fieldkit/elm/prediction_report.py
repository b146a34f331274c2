"""Predictions as a table, as JSON and in words."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from fieldkit.elm.predicting import Forecast, Forecasts
from fieldkit.elm.scorer import NO_SKILL, SCREENING
from fieldkit.inverts.counts import SITE_NAMES, first_column
from fieldkit.survey.wording import counted, one_line, some_of
from fieldkit.writers.temporary import Columns, table_lines
from fieldkit.writers.text import BLANK, Line, heading

WHAT_IF = (
    "This is association, not cause. The model shows how sites that already have these values tend to differ. It does"
    " not show what restoring this reach would do, and a change to one input alone may describe no real stream."
)


def _figure(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def _cells(each: Forecast, row: int) -> dict[str, Any]:
    value, low, high = (_figure(figures[row]) for figures in each.result[:3])
    cells: dict[str, Any] = {"predicted": value, "low": low, "high": high}
    if each.model.classes:
        cells["predicted_class"] = each.grade(row)
    if each.before is not None:
        cells |= {"before": _figure(each.before[row]), "change": _figure(each.result.value[row] - each.before[row])}
    return cells | {"outside_range": each.outside(row), "gaps": each.filled(row)}


def _changes(forecasts: Forecasts) -> str:
    return ", ".join(f"{key}={value}" for key, value in forecasts.changes.items())


def prediction_columns(forecasts: Forecasts) -> Columns:
    """The table as it was, with each target's columns after it."""
    table = forecasts.table
    columns: dict[str, Any] = dict(table.columns)
    if forecasts.changes:
        columns["what_if"] = [_changes(forecasts)] * len(table)
    for each in forecasts.targets:
        rows = [_cells(each, row) for row in range(len(table))]
        for name in rows[0]:
            cells = [", ".join(row[name]) if isinstance(row[name], list) else row[name] for row in rows]
            columns[f"{each.model.target.removeprefix('extra.')}_{name}"] = cells
    return columns


def _labels(forecasts: Forecasts) -> dict[str, list[str]]:
    table = forecasts.table
    found = {"id": table.find("id"), "site": first_column(table, SITE_NAMES), "date": table.find("date")}
    labels = {name: table.columns[column] for name, column in found.items() if column}
    return labels | ({"date": table.dates_to_show(found["date"])} if found["date"] else {})


def predictions_json(forecasts: Forecasts) -> Iterator[dict[str, Any]]:
    labels = _labels(forecasts)
    for row in range(len(forecasts.table)):
        data: dict[str, Any] = {"row": row + 1} | {name: cells[row] or None for name, cells in labels.items()}
        data["predictions"] = {each.model.target: _cells(each, row) for each in forecasts.targets}
        yield data | ({"what_if": dict(forecasts.changes), "caution": WHAT_IF} if forecasts.changes else {})


def _row_names(forecasts: Forecasts) -> list[str]:
    """Each row's site, with its date where that is needed to tell visits apart."""
    labels, places = _labels(forecasts), forecasts.table.places
    sites = [site or place for site, place in zip(labels.get("site", places), places, strict=True)]
    if len(set(sites)) == len(sites):
        return sites
    return [f"{site} {when}".strip() for site, when in zip(sites, labels.get("date", places), strict=True)]


def prediction_lines(forecasts: Forecasts) -> Iterator[Line]:
    names = _row_names(forecasts)
    for each in forecasts.targets:
        what_if = f", if {_changes(forecasts)}" if forecasts.changes else ""
        yield heading(one_line(f"{each.model.target} (predicted){what_if}"))
        rows = [{"site": name} | _shown(each, row) for row, name in enumerate(names)]
        headings = [heading for heading in rows[0] if any(row[heading] for row in rows)]
        yield from table_lines(headings, [[row[heading] for heading in headings] for row in rows])
        yield BLANK


def _shown(each: Forecast, row: int) -> dict[str, str]:
    cells, places = _cells(each, row), each.model.decimals

    def shown(name: str, sign: str = "") -> str:
        return "" if cells.get(name) is None else f"{cells[name]:{sign}z.{places}f}"

    withheld = cells["predicted"] is None
    flags = [f"{len(cells['outside_range'])} outside"] * bool(cells["outside_range"])
    flags += [counted(len(cells["gaps"]), "gap")] * bool(cells["gaps"])
    return {
        "now": shown("before"),
        "predicted": "withheld" if withheld else shown("predicted"),
        "change": shown("change", "+"),
        "90% interval": "" if withheld else f"{shown('low')} to {shown('high')}",
        "class": cells.get("predicted_class") or "",
        "inputs": ", ".join(flags),
    }


def cautions(forecasts: Forecasts) -> list[str]:
    """What must be read with the predictions, wherever they go."""
    names, said = _row_names(forecasts), []
    for model in (each.model for each in forecasts.targets):
        said.append(f"{model.target}: {model.record}" + f" {NO_SKILL}" * (not model.beats_mean))
    for each in forecasts.targets:
        result, model = each.result, each.model
        withheld = np.isnan(result.value)
        for marks, what in (
            (result.outside & ~withheld[:, None], "Outside the training range, so the prediction is less sure"),
            (result.filled & ~withheld[:, None], "Missing, so the training median is used and the interval is wider"),
            (result.filled & withheld[:, None], "Withheld, because most predictors are missing"),
        ):
            if rows := [names[row] for row in np.flatnonzero(marks.any(axis=1))]:
                which = some_of([model.features[n] for n in np.flatnonzero(marks.any(axis=0))])
                said.append(f"{what}: {which}; in {counted(len(rows), 'row')} ({some_of(rows, 3)}).")
    return [one_line(text) for text in dict.fromkeys([*said, SCREENING, *[WHAT_IF] * bool(forecasts.changes)])]

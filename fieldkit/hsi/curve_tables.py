"""Curves as a table that an expert can edit: a row for each trapezoid, each class, or each point of a spline."""

import math
from collections.abc import Mapping, Sequence

from fieldkit.errors import FileError
from fieldkit.hsi.arithmetic.curves import ClassCurve, Curve, Spline, Trapezoid
from fieldkit.hsi.spelling import class_name
from fieldkit.importers.datatable import DataTable
from fieldkit.importers.roles import what_was_taken
from fieldkit.survey.wording import bare_name, quoted, some_of
from fieldkit.writers.results import Column, ResultTable

_CORNERS = ("a1", "a2", "a3", "a4")
_NUMBERS = (*_CORNERS, "x", "si")
_HEADINGS = ("variable", *_CORNERS, "class", "x", "si")


def curve_table(curves: Mapping[str, Curve]) -> ResultTable:
    rows: list[Mapping[str, str | float]] = []
    for name, curve in curves.items():
        if isinstance(curve, Trapezoid):
            rows.append({"variable": name, **dict(zip(_CORNERS, curve.corners, strict=True))})
        else:
            places: Sequence[str | float] = curve.knots if isinstance(curve, Spline) else curve.classes
            heading = "x" if isinstance(curve, Spline) else "class"
            pairs = zip(places, curve.suitabilities, strict=True)
            rows += [{"variable": name, heading: place, "si": round(si, 4)} for place, si in pairs]
    columns = [
        Column(name, [row.get(name) for row in rows], "number" if name in _NUMBERS else "text") for name in _HEADINGS
    ]
    return ResultTable("Curves", columns).without_empty_columns()


def curve_columns_taken(table: DataTable) -> str:
    return what_was_taken(table.columns, {"the curves": map(table.find, _HEADINGS)})


def read_curves(table: DataTable) -> dict[str, Curve]:
    blank = [math.nan] * len(table)
    numbers = {name: table.numbers(found) if (found := table.find(name)) else blank for name in _NUMBERS}
    classes = table.columns.get(table.find("class") or "", [""] * len(table))
    rows: dict[str, list[int]] = {}
    spellings: dict[str, str] = {}
    for row, name in enumerate(table.columns[table.require("variable")]):
        if not name:
            raise FileError(f"{table.source}, {table.places[row]}, names no variable.")
        rows.setdefault(spellings.setdefault(bare_name(name), name), []).append(row)
    curves = {}
    for name, own in rows.items():
        try:
            curves[name] = _curve(
                [class_name(classes[row]) for row in own], {key: [numbers[key][row] for row in own] for key in numbers}
            )
        except ValueError as error:
            places = some_of([table.places[row] for row in own], 3)
            raise FileError(f"{table.source}, the curve of {quoted(name)} ({places}): {error}.") from None
    return curves


def _curve(classes: list[str], numbers: dict[str, list[float]]) -> Curve:
    filled = {name for name, values in numbers.items() if not all(map(math.isnan, values))}
    if any(classes) and filled <= {"si"}:
        return ClassCurve(tuple(classes), tuple(numbers["si"]))
    if not any(classes) and filled == {"x", "si"}:
        knots, suitabilities = zip(*sorted(zip(numbers["x"], numbers["si"], strict=True)), strict=True)
        return Spline(knots, suitabilities)
    if classes == [""] and filled and filled <= set(_CORNERS):
        return Trapezoid(tuple(numbers[corner][0] for corner in _CORNERS))
    raise ValueError("give one row with a1 to a4, or rows with class and si, or rows with x and si")

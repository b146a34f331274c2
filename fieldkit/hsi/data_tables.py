"""A model's training data as tables: presences against absences, and the screening of correlated variables."""

import numpy as np

from fieldkit.hsi.arithmetic.evidence import Spread, Tally
from fieldkit.hsi.arithmetic.saved import SavedModel
from fieldkit.survey.form import EXTRA
from fieldkit.writers.results import Cell, Column, ResultTable

_QUANTILES = {"minimum": 0, "lower_quartile": 0.25, "median": 0.5, "upper_quartile": 0.75, "maximum": 1}


def spread_table(saved: SavedModel) -> ResultTable:
    """The figures behind the boxplots, and the range in which a gain may be claimed."""
    rows: list[dict[str, Cell]] = []
    for name, seen in saved.evidence.items():
        if isinstance(seen, Spread):
            low, high = seen.supported
            sides = {"presences": (seen.presences, seen.at_presences), "absences": (seen.absences, seen.at_absences)}
            for side, (count, points) in sides.items():
                row: dict[str, Cell] = {"variable": name.removeprefix(EXTRA), "at": side, "records": count}
                if points:
                    row |= {title: float(np.quantile(points, share)) for title, share in _QUANTILES.items()}
                rows.append(row | {"supported_from": low, "supported_to": high})
    columns = [Column(name, [row[name] for row in rows]) for name in ("variable", "at")]
    columns.append(Column("records", [row["records"] for row in rows], "number", shown_as=",.0f"))
    for name in (*_QUANTILES, "supported_from", "supported_to"):
        columns.append(Column(name, [row.get(name) for row in rows], "number", shown_as=".6g"))
    return ResultTable("Presence and absence", columns)


def class_table(saved: SavedModel) -> ResultTable:
    tallies = {name.removeprefix(EXTRA): seen for name, seen in saved.evidence.items() if isinstance(seen, Tally)}
    columns = [
        Column("variable", [name for name, seen in tallies.items() for _ in seen.classes]),
        Column("class", [name for seen in tallies.values() for name in seen.classes]),
        Column("presences", [count for seen in tallies.values() for count in seen.presences], "number"),
        Column("absences", [count for seen in tallies.values() for count in seen.absences], "number"),
    ]
    return ResultTable("Classes", columns)


def correlation_table(saved: SavedModel) -> ResultTable:
    """Every pair of variables, strongest first."""
    pairs = sorted(saved.training.correlations, key=lambda pair: -abs(pair.r))
    dropped = [
        [name.removeprefix(EXTRA) for name in (pair.variable, pair.other) if name in saved.training.left_out]
        for pair in pairs
    ]
    columns = [
        Column("variable", [pair.variable.removeprefix(EXTRA) for pair in pairs]),
        Column("with", [pair.other.removeprefix(EXTRA) for pair in pairs]),
        Column("r", [pair.r for pair in pairs], "number", shown_as="z.2f"),
        Column("records", [pair.records for pair in pairs], "number", shown_as=",.0f"),
        Column("correlated", ["yes" if pair.is_strong else "no" for pair in pairs]),
        Column("dropped", dropped),
    ]
    return ResultTable("Correlations", columns)

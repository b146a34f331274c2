"""The tables of train, compare and explain, each described once for the terminal, JSON, the workbook and pandas."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fieldkit.elm.arithmetic.explain import Sensitivity
from fieldkit.elm.arithmetic.measures import Errors
from fieldkit.elm.training import Assessment
from fieldkit.elm.wording import RANKINGS
from fieldkit.writers.results import Basis, Column, ResultTable

Figures = Iterable[float | None]

_MOST_PLACES = 9
_QUARTILES = {"lowest": 0, "lower_quartile": 25, "median": 50, "upper_quartile": 75, "highest": 100}


def _numbers(name: str, heading: str, values: Figures, shown_as: str, if_empty: str = "-") -> Column:
    cells = [None if value is None else float(value) for value in values]
    return Column(name, cells, "number", heading, shown_as=shown_as, if_empty=if_empty)


def _aligned(name: str, heading: str, values: Figures, digits: int, if_empty: str = "-") -> Column:
    """Numbers on one scale. All are shown to the places that give a typical one `digits` significant figures."""
    cells = list(values)
    sizes = [abs(cell) for cell in cells if cell and math.isfinite(cell)]
    places = digits - 1 - math.floor(math.log10(np.median(sizes))) if sizes else 0
    shown_as = f",.{max(places, 0)}f" if places <= _MOST_PLACES else f".{digits}g"
    return _numbers(name, heading, cells, shown_as, if_empty)


def _error_columns(measured: Iterable[Errors]) -> list[Column]:
    rows = list(measured)
    return [
        _aligned("mae", "MAE", [row.mae for row in rows], 4),
        _aligned("mape", "MAPE %", [row.mape for row in rows], 3),
        _aligned("rmse", "RMSE", [row.rmse for row in rows], 4),
        _aligned("si", "SI", [row.si for row in rows], 3),
    ]


def _errors(title: str, by_model: Mapping[str, Errors]) -> ResultTable:
    return ResultTable(title, [Column("model", list(by_model), heading="Held out"), *_error_columns(by_model.values())])


def errors_table(each: Assessment) -> ResultTable:
    """The ELM beside the mean and ridge."""
    return _errors("Errors", each.errors())


def comparison_table(each: Assessment) -> ResultTable:
    """The ELM and every baseline, the lowest RMSE first."""
    measured = each.errors(every=True)
    return _errors("Comparison", {name: measured[name] for name in sorted(measured, key=lambda n: measured[n].rmse)})


def split_table(each: Assessment) -> ResultTable:
    sides = each.split
    return ResultTable(
        "Split",
        [
            Column("side", list(sides), heading="70/30 split"),
            Column("rows", [side.rows for side in sides.values()], "number", "Rows", shown_as=",.0f"),
            *_error_columns(side.errors for side in sides.values()),
        ],
    )


def sweep_table(each: Assessment) -> ResultTable:
    """A plain ELM's cross-validated MAE, with a row for each neuron count and a column for each activation."""
    sizes = list(each.sweep["sigmoid"])
    curves = [_aligned(name, f"MAE,\n{name}", [curve[size] for size in sizes], 3) for name, curve in each.sweep.items()]
    return ResultTable("Sweep", [Column("neurons", sizes, "number", "Neurons"), *curves])


def _sensitivity_columns(each: Assessment, found: Sensitivity, inputs: Sequence[int]) -> list[Column]:
    """Each input has its own unit, so most of these figures cannot share their decimal places."""
    labels = each.study.labels
    return [
        Column("input", [each.study.features[n] for n in inputs]),
        Column("label", [labels[n] for n in inputs], heading="Input"),
        _numbers("median", "Median", found.median, "g"),
        _numbers("step", "Step", found.step, "g"),
        _aligned("change", "Change", found.change, 2),
        _numbers("sc", "Sc", found.marginal, "#.2g"),
        _numbers("sn", "Sn", found.normalised, "z.3f"),
    ]


def inputs_table(each: Assessment) -> ResultTable:
    """A row for each input, the most important first. An infinite VIF is empty, with `collinear` true."""
    importance, shown_as = each.importance, f"z.{each.target_model.decimals + 1}f"
    ranks = np.argsort(np.argsort(-each.paper_scores, kind="stable")) + 1
    columns = [
        *_sensitivity_columns(each, each.sensitivity, range(len(each.study.features))),
        _numbers("importance", "Importance", importance.rise, shown_as),
        _numbers("importance_se", "SE", importance.standard_error, shown_as),
        _numbers("vif", "VIF", each.vif, ".1f", if_empty="infinite"),
        Column("collinear", np.isinf(each.vif).tolist(), "number"),
        _aligned("paper_score", "Paper's score", each.paper_scores, 3),
        Column("paper_rank", ranks.tolist(), "number", "Paper's\nrank"),
    ]
    return ResultTable("Inputs", columns).at(np.argsort(-importance.rise, kind="stable").tolist())


def reduced_errors_table(each: Assessment) -> ResultTable:
    """The whole model, and then each model of ten inputs, with the predictors that it keeps."""
    features = each.study.features
    whole = {f"all {len(features)} inputs": each.errors()[each.name]}
    table = _errors("Reduced", whole | {f"ten, by {RANKINGS[model.ranking]}": model.errors for model in each.reduced})
    kept = [features, *([features[n] for n in model.columns] for model in each.reduced)]
    return replace(table, columns=[*table.columns, Column("features", kept)])


def reduced_sensitivity_table(each: Assessment) -> ResultTable:
    """Of the ten inputs chosen by slope. It is empty for a model that has no more than ten."""
    columns = _sensitivity_columns(each, each.reduced_sensitivity, each.reduced[0].columns) if each.reduced else []
    return ResultTable("Reduced model", columns)


def statistics_table(each: Assessment) -> ResultTable:
    study = each.study
    values = np.column_stack([study.inputs, study.observed])
    return ResultTable(
        "Statistics",
        [
            Column("column", [*study.labels, study.target], heading="Column"),
            Column("gaps", np.isnan(values).sum(axis=0).tolist(), "number", "Gaps"),
            _numbers("mean", "Mean", np.nanmean(values, axis=0), "g"),
            _numbers("sd", "SD", np.nanstd(values, axis=0, ddof=1), "g"),
            *(
                _numbers(name, name.replace("_", " ").capitalize(), np.nanpercentile(values, percent, axis=0), "g")
                for name, percent in _QUARTILES.items()
            ),
        ],
    )


def held_out_table(each: Assessment) -> ResultTable:
    """Each row's prediction by a model that never saw its site."""
    shown_as = f".{each.target_model.decimals}f"
    return ResultTable(
        "Held out",
        [
            Column("row", each.study.places, heading="Row"),
            _numbers("observed", "Observed", each.study.observed, shown_as),
            replace(_numbers("predicted", "Predicted, held out", each.predicted, shown_as), basis=Basis.PREDICTED),
            _numbers("residual", "Residual", each.residuals, shown_as),
        ],
    )


def for_every_target(table_of: Callable[[Assessment], ResultTable], assessments: Sequence[Assessment]) -> ResultTable:
    """One kind of table for all the targets, one under another, with the target's name in a first column."""
    tables = {each.study.target: table for each in assessments if len(table := table_of(each))}
    if not tables:
        return ResultTable("", [])
    first = next(iter(tables.values()))
    columns = [Column("target", [name for name, table in tables.items() for _ in range(len(table))], heading="Target")]
    for column in first.columns:
        parts = [table[column.name] for table in tables.values()]
        finest = max(part.shown_as for part in parts)  # ".3f" sorts after ".2f"
        columns.append(replace(column, cells=[cell for part in parts for cell in part.cells], shown_as=finest))
    return ResultTable(first.title, columns)

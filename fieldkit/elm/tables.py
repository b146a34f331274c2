"""The tables of train, compare and explain, each described once for the terminal, JSON, the workbook and pandas."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fieldkit.elm.arithmetic.measures import Errors
from fieldkit.elm.chances import POOR
from fieldkit.elm.training import Assessment
from fieldkit.elm.wording import RANKINGS
from fieldkit.writers.results import Basis, Cell, Column, ResultTable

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


def calibration_table(each: Assessment) -> ResultTable:
    """Held-out rows by the chance of "Fairly poor" or worse that they were given, and how many of them were so."""
    bands = each.calibration.bands if each.calibration else []
    return ResultTable(
        "Calibration",
        [
            Column("band", [f"{100 * b.lowest:.0f}-{b.highest:.0%}" for b in bands], heading=f"Chance of\n{POOR}"),
            Column("rows", [band.rows for band in bands], "number", "Rows,\nheld out", shown_as=",.0f"),
            _numbers("chance", "Mean\nchance", [band.chance for band in bands], ".0%"),
            _numbers("share_poor", "Share that\nwere so", [band.poor / band.rows for band in bands], ".0%"),
        ],
    )


def brier_table(each: Assessment) -> ResultTable:
    found = each.calibration
    scores = {each.name: found.brier, "base rate": found.base_rate_brier} if found else {}
    return ResultTable("Brier", [Column("model", list(scores)), _numbers("brier", "Brier", scores.values(), ".3f")])


def classes_table(each: Assessment) -> ResultTable:
    """For each class, the number of rows that its held-out chances add up to, and the number observed."""
    if not (found := each.calibration):
        return ResultTable("Classes", [])
    by_class = found.chances.by_class
    return ResultTable(
        "Classes",
        [
            Column("class", list(by_class), heading="Class"),
            _numbers("expected", "Rows expected", [chances.sum() for chances in by_class.values()], ",.1f"),
            Column("observed", [found.observed.count(name) for name in by_class], "number", "Rows observed"),
        ],
    )


def correlations_table(each: Assessment) -> ResultTable:
    labels = list(map(each.study.label, each.correlations.columns))
    # The columns are named by number, since a user's heading could be any word, "column" included.
    columns = [_numbers(f"r{n}", labels[n], row, "z.2f") for n, row in enumerate(each.correlations.to_numpy())]
    return ResultTable("Correlations", [Column("column", labels, heading="Pearson's r"), *columns])


def _sensitivity_columns(each: Assessment) -> list[Column]:
    """Each input has its own unit, so most of these figures cannot share their decimal places."""
    found = each.sensitivity
    return [
        Column("input", each.study.features),
        Column("label", each.study.labels, heading="Input"),
        _numbers("median", "Median", found.median, "g"),
        _numbers("step", "Step", found.step, "g"),
        _aligned("change", "Change", found.change, 2),
        _numbers("sc", "Sc", found.marginal, "#.2g"),
        _numbers("sn", "Sn", found.normalised, "z.3f"),
    ]


def _vif_column(each: Assessment) -> Column:
    return _numbers("vif", "VIF", each.vif, ".1f", if_empty="infinite")


def inputs_table(each: Assessment) -> ResultTable:
    """A row for each input, the most important first. An infinite VIF is empty, with `collinear` true."""
    importance, shown_as = each.importance, f"z.{each.target_model.decimals + 1}f"
    ranks = np.argsort(np.argsort(-each.paper_scores, kind="stable")) + 1
    columns = [
        *_sensitivity_columns(each),
        _numbers("r", "r", each.correlations.to_numpy()[: len(each.study.features), -1], "z.2f"),
        _numbers("importance", "Importance", importance.rise, shown_as),
        _numbers("importance_se", "SE", importance.standard_error, shown_as),
        _vif_column(each),
        Column("collinear", np.isinf(each.vif).tolist(), "number"),
        _aligned("paper_score", "Paper's score", each.paper_scores, 3),
        Column("paper_rank", ranks.tolist(), "number", "Paper's\nrank"),
    ]
    return ResultTable("Inputs", columns).at(np.argsort(-importance.rise, kind="stable").tolist())


def reduced_errors_table(each: Assessment) -> ResultTable:
    """The whole model, and then each model of ten inputs, with the predictors that it keeps."""
    features = each.study.features
    whole = {f"all {len(features)} inputs": each.errors()[each.name]}
    tens = {f"ten, by {RANKINGS[ranking]}": ten.errors()[ten.name] for ranking, ten in each.reduced.items()}
    table = _errors("Reduced", whole | tens)
    kept = [features, *(ten.study.features for ten in each.reduced.values())]
    return replace(table, columns=[*table.columns, Column("features", kept)])


def reduced_sensitivity_table(each: Assessment) -> ResultTable:
    """Of the ten inputs chosen by slope. It is empty for a model that has no more than ten."""
    if not each.reduced:
        return ResultTable("Reduced model", [])
    ten = each.reduced["slope"]
    return ResultTable("Reduced model", [*_sensitivity_columns(ten), _vif_column(ten)])


def reduced_held_out_table(each: Assessment) -> ResultTable:
    columns = held_out_table(each.reduced["slope"]).columns if each.reduced else []
    return ResultTable("Reduced, held out", columns)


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
    columns = [
        Column("row", each.study.places, heading="Row"),
        _numbers("observed", "Observed", each.study.observed, shown_as),
        replace(_numbers("predicted", "Predicted, held out", each.predicted, shown_as), basis=Basis.PREDICTED),
        _numbers("residual", "Residual", each.residuals, shown_as),
    ]
    if found := each.calibration:
        columns += [
            Column("observed_class", found.observed, heading="Observed class"),
            Column("likely_classes", list(map(str, found.likely)), heading="Likely classes", basis=Basis.PREDICTED),
            replace(_numbers("p_poor", f"Chance of {POOR}", found.chances.poor, ".0%"), basis=Basis.PREDICTED),
        ]
    if own_rules := each.study.own_rules:
        columns.append(Column("own_rules", [own_rules] * len(each.predicted), heading="Own rules"))
    return ResultTable("Held out", columns)


def for_every_target(table_of: Callable[[Assessment], ResultTable], assessments: Sequence[Assessment]) -> ResultTable:
    """One kind of table for all the targets, one under another, with the target's name in a first column."""
    tables = {each.study.target: table for each in assessments if len(table := table_of(each))}
    if not tables:
        return ResultTable("", [])
    columns = [Column("target", [name for name, table in tables.items() for _ in range(len(table))], heading="Target")]
    for name in dict.fromkeys(name for table in tables.values() for name in table.names):
        parts = [table[name] for table in tables.values() if name in table.names]
        cells: list[Cell] = []
        for table in tables.values():  # only a target with classes has their columns
            cells += table[name].cells if name in table.names else [None] * len(table)
        finest = max(part.shown_as for part in parts)  # ".3f" sorts after ".2f"
        if_empty = parts[0].if_empty if len(parts) == len(tables) else ""
        columns.append(replace(parts[0], cells=cells, shown_as=finest, if_empty=if_empty))
    return ResultTable(next(iter(tables.values())).title, columns)

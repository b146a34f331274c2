"""What train, compare and explain print: for people, and as JSON."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from fieldkit.elm import tables, wording
from fieldkit.elm.arithmetic.baselines import MEAN, RIDGE
from fieldkit.elm.training import Assessment
from fieldkit.survey.wording import counted, one_line
from fieldkit.writers.results import ResultTable
from fieldkit.writers.text import BLANK, Line, aside, heading, strong

Printout = Iterator[Line | ResultTable]

_WIDEST_MATRIX = 8  # columns of correlations that fit a terminal


def _zeros(each: Assessment) -> int:
    return int((each.study.observed == 0).sum())


def _was_swept(each: Assessment) -> bool:
    return each.settings.method == "plain" and each.settings.neurons is None


def _opening(each: Assessment) -> Printout:
    yield heading(wording.title(each))
    yield from (Line(one_line(sentence), indent=2) for sentence in wording.data_sentences(each))
    yield BLANK


def _errors(each: Assessment, table: ResultTable) -> Printout:
    yield table
    if zeros := _zeros(each):
        yield aside(f"MAPE skips {counted(zeros, 'row')} whose observed value is 0.", indent=2)
    yield BLANK


def training_printout(each: Assessment, *, split: bool) -> Printout:
    yield from _opening(each)
    yield from _errors(each, tables.errors_table(each))
    yield from (strong(sentence, indent=2) for sentence in wording.verdict_sentences(each))
    yield Line(wording.interval_sentence(each), indent=2)
    if each.calibration:
        yield BLANK
        yield tables.calibration_table(each)
        yield from (Line(sentence, indent=2) for sentence in wording.calibration_sentences(each))
    if _was_swept(each):
        yield BLANK
        yield strong("Sweep: MAE on folds inside the training rows")
        yield tables.sweep_table(each)
    if each.settings.method == "plain":
        network = each.fitted.network_
        yield Line(f"The model has {counted(len(network.biases), f'{network.activation} neuron')}.", indent=2)
    if split:
        yield BLANK
        yield tables.split_table(each)
        yield aside("One split is a noisy guide, and errors on training rows are no guide at all.", indent=2)
    yield BLANK


def comparison_printout(each: Assessment) -> Printout:
    yield from _opening(each)
    yield from _errors(each, tables.comparison_table(each))
    yield strong(wording.verdict_sentence(each, each.best_baseline, every=True), indent=2)
    yield BLANK


def explanation_printout(each: Assessment) -> Printout:
    yield from _opening(each)
    yield tables.inputs_table(each).only("label", "importance", "importance_se", "r", "vif", "paper_rank", "sc", "sn")
    yield from (Line(one_line(sentence), indent=2) for sentence in wording.explanation_sentences(each))
    if each.verdict(MEAN) != "better":
        yield strong(f"{wording.verdict_sentence(each, MEAN)} So none of this says much about the streams.", indent=2)
    yield BLANK
    if len(each.correlations) <= _WIDEST_MATRIX:
        yield _numbered(tables.correlations_table(each))
    else:
        yield aside("For the whole correlation matrix, give --report or --plots.", indent=2)
    yield BLANK
    if each.reduced:
        yield from _reduced_printout(each)
    elif not each.reduction:
        yield Line("There is no reduced model, since this one has no more than ten inputs.", indent=2)
    yield BLANK


def _numbered(matrix: ResultTable) -> ResultTable:
    """A terminal has no room for the names across the top, so rows and columns share numbers."""
    names, *columns = matrix.columns
    numbered = replace(names, cells=[f"{n} {name}" for n, name in enumerate(names.cells, 1)])
    return replace(matrix, columns=[numbered, *(replace(each, heading=str(n)) for n, each in enumerate(columns, 1))])


def _reduced_printout(each: Assessment) -> Printout:
    yield strong("Reduced model, with its ten inputs chosen afresh inside each fold")
    yield tables.reduced_errors_table(each).without("features")
    yield Line("On all the rows they choose these. To save such a model, train with its option.", indent=2)
    for ranking, ten in each.reduced.items():
        yield Line(one_line(f"--reduce {ranking}: {', '.join(ten.study.features)}"), indent=4)
    yield BLANK
    yield strong("The ten by slope")
    yield tables.errors_table(each.reduced["slope"])
    yield BLANK
    yield tables.reduced_sensitivity_table(each).without("input", "step")


def _by_first_column(table: ResultTable) -> dict[str, Any]:
    return {record.pop(table.names[0]): record for record in table.records()}


def _calibration_json(each: Assessment) -> dict[str, Any] | None:
    if not (found := each.calibration):
        return None
    return {
        "brier": found.brier,
        "base_rate_brier": found.base_rate_brier,
        "beats_base_rate": found.verdict == "better",
        "class_coverage": found.class_coverage,
        "rows_with_one_class": found.named,
        "bands": tables.calibration_table(each).records(),
        "classes": _by_first_column(tables.classes_table(each)),
    }


def training_json(each: Assessment, *, split: bool = False) -> dict[str, Any]:
    study, network, normality_p = each.study, each.fitted.network_, each.normality_p
    data = {
        "target": study.target,
        "rows": len(study.observed),
        "sites": study.site_count,
        "group": study.group,
        "features": study.features,
        "left_out": {name: reason for reason, names in study.left_out.items() for name in names},
        "gaps_filled": study.gaps,
        "repeats": each.trial.repeats,
        "model": each.name,
        "activation": network.activation,
        "neurons": len(network.biases),
        "errors": _by_first_column(tables.errors_table(each)),
        "mape_skipped": _zeros(each),
        "beats_mean": each.verdict(MEAN) == "better",
        "beats_ridge": each.verdict(RIDGE) == "better",
        "nonlinear_share": each.fitted.nonlinear_share_ if each.shrinks else 1.0,
        "saves_the_mean": each.saves_the_mean,
        "own_rules": study.own_rules,
        "half_width": each.target_model.half_width,
        "coverage": each.coverage,
        "calibration": _calibration_json(each),
        "normality_p": normality_p if math.isfinite(normality_p) else None,
        "notes": [*study.notes, *wording.verdict_sentences(each), *wording.calibration_sentences(each)],
    }
    if _was_swept(each):
        data["sweep"] = each.sweep
    if split:
        data["split"] = _by_first_column(tables.split_table(each))
    return data


def comparison_json(each: Assessment) -> dict[str, Any]:
    return training_json(each) | {
        "errors": _by_first_column(tables.comparison_table(each)),
        "best_baseline": each.best_baseline,
        "beats_best_baseline": each.verdict(each.best_baseline) == "better",
    }


def explanation_json(each: Assessment) -> dict[str, Any]:
    _whole, *rows = tables.reduced_errors_table(each).without("model").records()
    reduced: list[dict[str, Any]] = []
    for ranking, row in zip(each.reduced, rows, strict=True):
        features = row.pop("features")
        reduced.append({"ranking": ranking, "features": features, "errors": row})
    if reduced:
        reduced[0]["comparison"] = _by_first_column(tables.errors_table(each.reduced["slope"]))
        reduced[0]["sensitivity"] = tables.reduced_sensitivity_table(each).records()
    return training_json(each) | {
        "inputs": tables.inputs_table(each).records(),
        "correlations": each.correlations.astype(object).where(each.correlations.notna(), None).to_dict(),
        "reduced": reduced,
        "caution": wording.ASSOCIATION,
    }

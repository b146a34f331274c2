"""A fitted model's accuracy and variables: as tables, in words and as JSON."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from fieldkit.hsi.arithmetic.curves import ClassCurve, Trapezoid
from fieldkit.hsi.arithmetic.ensemble import MOST_DRAWN, entropy
from fieldkit.hsi.arithmetic.metrics import TITLES, Metrics, auc_label, mean_and_sd
from fieldkit.hsi.arithmetic.saved import SavedModel
from fieldkit.hsi.arithmetic.screening import CORRELATED_FROM
from fieldkit.hsi.arithmetic.search import MOST_FOR_EXACT_SEARCH
from fieldkit.hsi.data_tables import class_table, correlation_table, spread_table
from fieldkit.hsi.restoration import supported_range, unrestorable
from fieldkit.hsi.variables import by_reason
from fieldkit.survey.form import EXTRA
from fieldkit.survey.wording import counted, some_of
from fieldkit.writers.results import Cell, Column, ResultTable
from fieldkit.writers.text import BLANK, Line, aside, heading, strong

MeanAndSd = dict[str, Metrics]

_MOST_PAIRS = 8


def cross_validated(saved: SavedModel) -> dict[str, MeanAndSd]:
    """Each method's figures over the folds, with the saved method first."""
    folds = saved.training.folds
    return {name: mean_and_sd(folds[name]) for name in sorted(folds, key=lambda name: name != saved.model.method)}


def accuracy_table(figures: dict[str, MeanAndSd]) -> ResultTable:
    """A row for each method. Each measure is followed by its standard deviation."""
    columns = [Column("method", list(figures))]
    for name, title in TITLES.items():
        means = [each["mean"][name] for each in figures.values()]
        columns.append(Column(name, means, "number", title, shown_as="z.2f", if_empty="undefined"))
        sds = [each["sd"][name] for each in figures.values()]
        columns.append(Column(f"{name}_sd", sds, "number", f"{title} SD", shown_as="z.2f"))
    return ResultTable("Accuracy", columns)


def _accuracy_to_read(figures: dict[str, MeanAndSd]) -> ResultTable:
    """To fit a terminal, the standard deviations go in a row under their means."""
    table = accuracy_table(figures)
    labels: list[str] = []
    cells: dict[str, list[Cell]] = {name: [] for name in TITLES}
    for row, method in enumerate(figures):
        labels.append(method)
        for name in TITLES:
            cells[name].append(table[name].cells[row])
        spread = {name: table[f"{name}_sd"].cells[row] for name in TITLES}
        if any(sd is not None for sd in spread.values()):
            labels.append("± SD")
            for name, sd in spread.items():
                cells[name].append(sd)
    measures = [replace(table[name], cells=cells[name]) for name in TITLES]
    return replace(table, columns=[Column("method", labels), *measures])


def _best(saved: SavedModel, name: str) -> str:
    """A variable's best values. Those of a smooth curve are sought only in the range that the data support."""
    curve = saved.model.curves[name]
    if isinstance(curve, Trapezoid):
        low, best_from, best_to, high = (f"{corner:.4g}" for corner in curve.corners)
        return f"{best_from} to {best_to} (limits {low}, {high})"
    if isinstance(curve, ClassCurve):
        top = max(curve.suitabilities)
        return some_of([each for each, si in zip(curve.classes, curve.suitabilities, strict=True) if si == top], 2)
    places = np.unique(np.clip(curve.knots, *supported_range(saved, name)))
    best = places[np.isclose(curve(places), curve(places).max())]
    text = " to ".join(dict.fromkeys(f"{place:.4g}" for place in (best[0], best[-1])))
    if len(best) == 1 and best[0] in (places[0], places[-1]):
        text += " (the lowest supported)" if best[0] == places[0] else " (the highest supported)"
    return text


def weights(saved: SavedModel) -> dict[str, float]:
    """The variables, with the weightiest first: by support, or by influence in an additive model."""
    weight = saved.model.support or saved.training.influence
    ranked = sorted(saved.model.curves, key=lambda name: -weight.get(name, 0))
    return {name: weight.get(name, 0) for name in ranked}


def variable_table(saved: SavedModel) -> ResultTable:
    ranked = weights(saved)
    columns = [Column("variable", [name.removeprefix(EXTRA) for name in ranked])]
    if saved.model.support:
        columns.append(Column("support", list(ranked.values()), "number", shown_as=".1%"))
        columns.append(Column("entropy", list(map(entropy, ranked.values())), "number", shown_as="z.2f"))
    else:
        columns.append(Column("influence", list(ranked.values()), "number", shown_as="z.2f"))
    best = {name: _best(saved, name) for name in ranked}
    for name in best.keys() & saved.training.given_curves:
        best[name] += " (given)"
    return ResultTable("Variables", [*columns, Column("best", list(best.values()))])


def _validation_lines(saved: SavedModel) -> Iterator[Line | ResultTable]:
    training, method, tested = saved.training, saved.model.method, cross_validated(saved)
    folds = counted(len(training.folds[method]), "fold")
    yield heading(f"Cross-validated, in {folds} by {training.folds_by.removeprefix(EXTRA)}")
    yield _accuracy_to_read({f"{name} (saved)" if name == method else name: tested[name] for name in tested})
    if training.why_saved:
        yield strong(f"The {method} model was saved: {training.why_saved}.")
    if (auc := saved.auc) is None:
        return
    yield strong(f"On records that it has not seen, this model is {auc_label(auc)} (AUC {auc:.2f}).")
    for name, summary in tested.items():
        if not training.why_saved and (summary["mean"]["auc"] or 0) >= auc + 0.02:
            yield Line(f"The {name} method did better here. Training without --method saves the better one.")


def _correlation_lines(saved: SavedModel) -> Iterator[Line | ResultTable]:
    if not saved.training.correlations:
        return
    strong_pairs = sum(pair.is_strong for pair in saved.training.correlations)
    yield BLANK
    if not strong_pairs:
        yield Line(f"No two variables have a rank correlation of {CORRELATED_FROM} or more.")
        return
    yield heading(f"Correlated variables (Spearman's r of {CORRELATED_FROM} or more)")
    table = correlation_table(saved).at(range(min(strong_pairs, _MOST_PAIRS)))
    yield table.without("correlated").without_empty_columns()
    if strong_pairs > _MOST_PAIRS:
        yield aside(f"... and {strong_pairs - _MOST_PAIRS:,} more. 'fieldkit hsi show MODEL --out FILE.xlsx' has all.")


def model_tables(saved: SavedModel) -> list[ResultTable]:
    """The sheets of a model's workbook."""
    data = (spread_table(saved), class_table(saved), correlation_table(saved))
    return [accuracy_table(cross_validated(saved)), variable_table(saved), *(table for table in data if len(table))]


def _sampling(saved: SavedModel) -> dict[str, Any]:
    training = saved.training
    exact = len(saved.model.curves) <= MOST_FOR_EXACT_SEARCH
    drawn = min(MOST_DRAWN, training.complete_presences, training.complete_absences)
    return {"search": "exact" if exact else "genetic", "drawn": drawn} if saved.model.support else {}


def model_lines(saved: SavedModel) -> Iterator[Line | ResultTable]:
    training, model = saved.training, saved.model
    yield from _validation_lines(saved)
    yield BLANK
    yield variable_table(saved)
    if not model.support:
        yield aside("Influence is the standard deviation of a variable's part in the log odds.")
    if fixed := [name.removeprefix(EXTRA) for name in unrestorable(saved)]:
        yield Line(f"Cannot be restored: {', '.join(fixed)}.")
    if saved.is_no_better_than_chance:
        yield strong("So weak a model gives an index, but no verdict, limiting factor or gain.")
    else:
        yield strong(f"A reach is suitable above an HSI of {model.threshold:g}.")
    yield from _correlation_lines(saved)
    yield BLANK
    yield heading("Fit to training data, which flatters")
    yield _accuracy_to_read({model.method: training.fit})
    yield BLANK
    yield heading(f"Records of {training.target} in {training.source}")
    yield Line(f"{training.presences:,} presences and {training.absences:,} absences; seed {training.seed}.")
    if training.unknown:
        yield Line(f"Not used: {counted(training.unknown, 'visit')} not fished, or with no result.")
    if sampling := _sampling(saved):
        yield Line(f"Complete: {training.complete_presences:,} presences and {training.complete_absences:,} absences.")
        drew = f"{counted(training.models, 'model')}, by {sampling['search']} search, each on {sampling['drawn']}"
        yield Line(f"{drew} of both.")
    if training.left_out:
        yield Line("Columns left out (--features chooses your own):")
    for reason, names in by_reason(training.left_out).items():
        shown = [name if name.removeprefix(EXTRA) in saved.keys else name.removeprefix(EXTRA) for name in names]
        yield Line(f"{reason}: {some_of(shown, 8)}", indent=2)
    yield from (Line(f"Note: {note}") for note in training.notes)


def model_json(saved: SavedModel) -> dict[str, Any]:
    model, training = saved.model, asdict(saved.training)
    folds, support = training.pop("folds"), model.support
    methods = {name: mean_and_sd(runs) | {"folds": runs} for name, runs in folds.items()}
    return {
        "method": model.method,
        "cross_validated": methods[model.method]["mean"],
        "methods": methods,
        "threshold": model.threshold,
        "features": list(model.curves),
        "support": support,
        "entropy": support and {name: entropy(share) for name, share in support.items()},
        "curves": {name: asdict(curve) for name, curve in model.curves.items()},
        "fit_to_training_data": training.pop("fit"),
        **_sampling(saved),
        **training,
        "unrestorable": unrestorable(saved),
        "correlations": correlation_table(saved).records(),
        "spreads": spread_table(saved).records(),
        "class_counts": class_table(saved).records(),
    }

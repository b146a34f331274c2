"""Habitat models, their scores and scenarios, in words and as JSON."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

from fieldkit.hsi.arithmetic.curves import ClassCurve, Curve, Integers, Trapezoid
from fieldkit.hsi.arithmetic.ensemble import MOST_DRAWN, entropy
from fieldkit.hsi.arithmetic.metrics import TITLES, Metrics, auc_label, mean_and_sd
from fieldkit.hsi.arithmetic.saved import SavedModel
from fieldkit.hsi.arithmetic.search import MOST_FOR_EXACT_SEARCH
from fieldkit.hsi.scenarios import Scenario
from fieldkit.hsi.scoring import Scored
from fieldkit.hsi.variables import by_reason
from fieldkit.survey.form import EXTRA
from fieldkit.survey.wording import counted, some_of
from fieldkit.writers.temporary import json_rows, table_lines
from fieldkit.writers.text import BLANK, Line, aside, heading, strong

LENIENT, STRICT = 0.2, 0.8  # the paper counts the sites above each

_BLANK: Line = BLANK
_MOST_ROWS = 20


def _figure(value: float | None, missing: str = "") -> str:
    return missing if value is None or math.isnan(value) else f"{value:z.2f}"


def _metric_rows(title: str, summary: dict[str, Metrics]) -> list[list[str]]:
    rows = [[title, *(_figure(summary["mean"][name], "undefined") for name in TITLES)]]
    if any(value is not None for value in summary["sd"].values()):
        rows.append(["± SD", *(_figure(summary["sd"][name]) for name in TITLES)])
    return rows


def _best(curve: Curve) -> str:
    if isinstance(curve, Trapezoid):
        low, best_from, best_to, high = (f"{corner:.4g}" for corner in curve.corners)
        return f"{best_from} to {best_to} (limits {low}, {high})"
    top = max(curve.suitabilities)
    if isinstance(curve, ClassCurve):
        return some_of([name for name, si in zip(curve.classes, curve.suitabilities, strict=True) if si == top], 2)
    best = [knot for knot, si in zip(curve.knots, curve.suitabilities, strict=True) if math.isclose(si, top)]
    if best[0] == curve.knots[0]:
        return f"{best[-1]:.4g} or less"
    return f"{best[0]:.4g}" + " or more" * (best[-1] == curve.knots[-1])


def weights(saved: SavedModel) -> dict[str, float]:
    """The variables, with the weightiest first: by support, or by influence in an additive model."""
    weight = saved.model.support or saved.training.influence
    return dict(sorted(((name, weight.get(name, 0)) for name in saved.model.curves), key=lambda each: -each[1]))


def _variable_lines(saved: SavedModel) -> Iterator[Line]:
    model, rows = saved.model, []
    for name, weight in weights(saved).items():
        figures = [f"{weight:.1%}", _figure(entropy(weight))] if model.support else [_figure(weight)]
        given = " (given)" * (name in saved.training.given_curves)
        rows.append([name.removeprefix(EXTRA), *figures, _best(model.curves[name]) + given])
    yield from table_lines(["variable", *(["support", "entropy"] if model.support else ["influence"]), "best"], rows)
    if not model.support:
        yield aside("Influence is the standard deviation of a variable's part in the log odds.")


def _validation_lines(saved: SavedModel) -> Iterator[Line]:
    training, method = saved.training, saved.model.method
    tested = {name: mean_and_sd(training.folds[name]) for name in sorted(training.folds, key=lambda n: n != method)}
    folds = counted(len(training.folds[method]), "fold")
    yield heading(f"Cross-validated, in {folds} by {training.folds_by.removeprefix(EXTRA)}")
    rows = [row for name in tested for row in _metric_rows(name + " (saved)" * (name == method), tested[name])]
    yield from table_lines(["method", *TITLES.values()], rows)
    auc = tested[method]["mean"]["auc"]
    if auc is not None:
        yield strong(f"On records that it has not seen, this model is {auc_label(auc)} (AUC {auc:.2f}).")
    for name, summary in tested.items():
        if auc is not None and (summary["mean"]["auc"] or 0) >= auc + 0.02:
            yield Line(f"The {name} method did better here. To save it instead: --method {name}")


def _sampling(saved: SavedModel) -> dict[str, Any]:
    training = saved.training
    exact = len(saved.model.curves) <= MOST_FOR_EXACT_SEARCH
    drawn = min(MOST_DRAWN, training.complete_presences, training.complete_absences)
    return {"search": "exact" if exact else "genetic", "drawn": drawn} if saved.model.support else {}


def model_lines(saved: SavedModel) -> Iterator[Line]:
    training, model = saved.training, saved.model
    yield from _validation_lines(saved)
    yield _BLANK
    yield from _variable_lines(saved)
    yield strong(f"A reach is suitable above an HSI of {model.threshold:g}.")
    yield _BLANK
    yield heading("Fit to training data, which flatters")
    yield from table_lines(["method", *TITLES.values()], _metric_rows(model.method, training.fit))
    yield _BLANK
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
    }


def summary_sentences(scored: Scored) -> list[str]:
    hsi, verdicts = scored.figures.hsi, Counter(scored.verdicts)
    unscored = int(np.isnan(hsi).sum())
    counts = [
        f"{verdicts['suitable']:,} suitable (above {scored.threshold:g})",
        f"{verdicts['unsuitable']:,} unsuitable",
    ]
    counts += [f"{verdicts[''] - unscored:,} with no verdict"] * (verdicts[""] > unscored)
    counts += [f"{unscored:,} with no HSI"] * bool(unscored)
    sentences = [
        f"{counted(len(hsi), 'survey' if scored.source.surveys else 'row')}: {', '.join(counts)}.",
        f"Above {LENIENT} (lenient): {(hsi > LENIENT).sum():,}. Above {STRICT} (strict): {(hsi > STRICT).sum():,}.",
    ]
    rows = zip(scored.limiting, scored.verdicts, strict=True)
    if limits := Counter(name for names, verdict in rows if verdict == "unsuitable" for name in names):
        ranked = [f"{name} {count:,}" for name, count in limits.most_common()]
        sentences.append(f"What limits the unsuitable: {some_of(ranked)}.")
    return sentences


def _reach_rows(scored: Scored) -> tuple[str, Integers, dict[str, list[str]]]:
    """A title, the rows in the order of interest, and the columns to show."""
    figures = scored.figures
    columns = {"site": scored.names, "date": scored.source.dates}
    columns["HSI"] = list(map(_figure, figures.hsi))
    if scored.restored:
        ranks = ["" if math.isnan(rank) else f"{rank:.0f}" for rank in scored.ranks]
        columns = {"rank": ranks, **columns, "after": list(map(_figure, scored.restored.figures.hsi))}
        columns["gain"] = ["" if math.isnan(gain) else f"{gain:+.2f}" for gain in scored.gain]
        columns["verdict after"] = scored.restored.verdicts
        columns["then limited by"] = [some_of(names, 1) for names in scored.restored.limiting]
        changes = ", ".join(f"{name.removeprefix(EXTRA)}={value}" for name, value in scored.changes.items())
        return f"With {changes}: greatest gain first", np.argsort(scored.ranks, kind="stable"), columns
    columns |= {"SD": list(map(_figure, figures.uncertainty)), "worst": list(map(_figure, figures.worst))}
    columns |= {"verdict": scored.verdicts, "limited by": [some_of(names, 1) for names in scored.limiting]}
    columns["not\nobserved"] = [names[0] if len(names) == 1 else str(len(names) or "") for names in scored.not_observed]
    return "Lowest HSI first", np.argsort(figures.hsi, kind="stable"), columns


def _suitability_lines(scored: Scored) -> Iterator[Line]:
    support = scored.support or {}
    rows = [
        [name, _figure(si, "not observed"), f"{support[name]:.1%}" if support else ""]
        for name, si in zip(scored.variables, scored.figures.suitability[0], strict=True)
    ]
    yield from table_lines(["variable", "suitability", "support" * bool(support)], rows)


def scored_lines(scored: Scored) -> Iterator[Line]:
    title, order, columns = _reach_rows(scored)
    shown = order[:_MOST_ROWS]
    columns = {heading: cells for heading, cells in columns.items() if any(cells[row] for row in shown)}
    yield heading(f"{title} ({scored.name})")
    yield from table_lines(list(columns), [[cells[row] for cells in columns.values()] for row in shown])
    if len(order) > len(shown):
        yield aside(f"... and {len(order) - len(shown):,} more. --out writes them all.")
    if len(order) == 1:
        yield _BLANK
        yield from _suitability_lines(scored)
    yield _BLANK
    yield from (Line(sentence) for sentence in summary_sentences(scored))
    if scored.restored:
        pairs_of_verdicts = Counter(zip(scored.verdicts, scored.restored.verdicts, strict=True))
        won, lost = pairs_of_verdicts["unsuitable", "suitable"], pairs_of_verdicts["suitable", "unsuitable"]
        yield strong(f"With the change, {won:,} would become suitable and {lost:,} unsuitable.")
        yield aside("A gain is what the curves imply, not a measured effect of restoration.")
    yield aside(f"How far to trust it: {scored.trust}")


def scored_messages(scored: Scored) -> list[str]:
    remarks = scored.remark_counts.most_common()
    messages = [f"{counted(count, 'row')}: {remark}" for remark, count in remarks[:10]]
    return [*scored.notes, *messages, *["There are more remarks in the column hsi_notes."] * (len(remarks) > 10)]


def scored_json(scored: Scored) -> list[dict[str, Any]]:
    source, results = scored.source, scored.results()
    who = {"id": source.cells("id")} if source.surveys else {}
    who |= {"site": scored.names, "date": source.dates}
    figures = {name: cells for name, cells in results.items() if name.startswith("hsi")}
    suitabilities = json_rows({name: results[f"si_{name}"] for name in scored.variables})
    return [
        row
        | {"hsi_limiting": scored.limiting[n], "hsi_not_observed": scored.not_observed[n]}
        | {"hsi_notes": scored.remarks[n], "suitability": suitabilities[n], "threshold": scored.threshold}
        for n, row in enumerate(json_rows({**who, **figures}))
    ]


def scenario_lines(scenario: Scenario) -> Iterator[Line]:
    sites = len(scenario.columns["site"])
    if "habitat_site" not in scenario.columns:
        yield strong(f"One scenario row for each of {counted(sites, 'site')}.")
        return
    yield strong(f"Matched {len(scenario.matches):,} of {counted(sites, 'station')}.")
    rows = [[name, match.site, f"{match.distance_m:.1f}"] for name, match in scenario.matches.items()]
    if rows:
        yield from table_lines(["station", "habitat site", "distance, m"], rows[:_MOST_ROWS])
    if len(rows) > _MOST_ROWS:
        yield aside(f"... and {len(rows) - _MOST_ROWS:,} more.")
    if scenario.unmatched_stations:
        yield Line(f"Stations kept with no habitat survey: {some_of(scenario.unmatched_stations, 12)}.")
    if scenario.unmatched_habitat:
        yield Line(f"Habitat sites that serve no station: {some_of(scenario.unmatched_habitat, 12)}.")


def scenario_json(scenario: Scenario) -> dict[str, Any]:
    return {
        "sites": json_rows(scenario.columns),
        "matched": len(scenario.matches),
        "unmatched_stations": scenario.unmatched_stations,
        "unmatched_habitat": scenario.unmatched_habitat,
        "notes": scenario.notes,
    }

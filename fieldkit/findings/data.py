"""The findings as JSON. Beside each bare value are the marks that `score` gives it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from fieldkit.findings.compare import Comparison, ScoreChange
from fieldkit.findings.context import Context
from fieldkit.findings.pressures import Pressure
from fieldkit.findings.rank import Ranking
from fieldkit.findings.trend import Trend
from fieldkit.findings.verify import Verification
from fieldkit.findings.what_if import Options, WhatIf
from fieldkit.findings.wording import NOT_A_FORECAST
from fieldkit.scoring import Score
from fieldkit.scoring.wording import basis_of, score_json, survey_json
from fieldkit.survey.survey import Survey

Data = dict[str, Any]


def _score(survey: Survey, score: Score) -> Data:
    return score_json(survey, score, explain=False) | {"basis": basis_of(score).value}


def _scores(survey: Survey, scores: Mapping[str, Score]) -> Data:
    return {name: _score(survey, score) for name, score in scores.items()}


def _values(scores: Mapping[str, Score]) -> Data:
    return {name: score.value for name, score in scores.items()}


def _pressures(found: Sequence[Pressure]) -> list[Data]:
    return [pressure._asdict() for pressure in found]


def rank_json(rankings: Sequence[Ranking]) -> Iterator[Data]:
    for ranking in rankings:
        for site in ranking.sites:
            yield {
                **survey_json(site.survey),
                "score": ranking.rules.score,
                **_score(site.survey, site.score),
                "next_class": site.next_class,
                "to_next_class": site.to_next_class,
                "pressures": _pressures(site.pressures),
            }


def _before(survey: Survey, scores: Mapping[str, Score]) -> Data:
    before = {"before": _values(scores), "before_scores": _scores(survey, scores)}
    return survey_json(survey) | before | {"note": NOT_A_FORECAST}


def _after(result: WhatIf) -> Data:
    return {
        "after": _values(result.after),
        "after_scores": _scores(result.copy, result.after),
        "changes": result.changes,
        "new_checks": [finding.id for finding in result.new_checks],
    }


def what_if_json(result: WhatIf) -> Data:
    done = [
        {"name": each.name, "own_file": each.own_file, "applies": each not in result.idle} for each in result.measures
    ]
    return _before(result.survey, result.before) | _after(result) | {"done": done}


def options_json(options: Options) -> Data:
    measures = []
    for result in options.ranked:
        [measure] = result.measures
        measures.append({"name": measure.name, "title": measure.title, "own_file": measure.own_file} | _after(result))
    fewest = options.fewest and {"measures": [each.name for each in options.fewest.measures]} | _after(options.fewest)
    found = {"score": options.by, "measures": measures, "next_class": options.next_class, "fewest": fewest}
    return _before(options.survey, options.before) | found


def _change(change: ScoreChange) -> Data:
    rules = change.after.rules
    data: Data = {
        "before": change.before.value,
        "after": change.after.value,
        "change": change.change,
        "direction": change.direction,
        "within_interval": change.could_be_inference,
        "estimate": rules.estimate,
        "predicted": rules.predicted,
        "own_rules": rules.own_rules,
        "sub_scores": {part.name: part.value for part in change.sub_scores},
        "pressures": _pressures(change.pressures),
    }
    for when, score in (("before", change.before), ("after", change.after)):
        data |= {f"{when}_class": score.grade or score.class_range, f"{when}_basis": basis_of(score).value}
        if score.low is not None:
            data |= {f"{when}_low": score.low, f"{when}_high": score.high}
    return data


def trend_json(trend: Trend) -> Data:
    visits = [
        survey_json(visit.survey)
        | {
            "scores": _scores(visit.survey, visit.scores),
            "changes": {name: _change(change) for name, change in visit.changes.items()},
        }
        for visit in trend.visits
    ]
    latest = trend.visits[-1].survey
    return {"site": latest.site, "form": latest.form.name, "visits": visits}


def compare_json(comparison: Comparison) -> Data:
    scores = {
        name: _change(change) | {"causes": list(map(asdict, change.causes))}
        for name, change in comparison.scores.items()
    }
    return {
        "before": comparison.before.id,
        "after": comparison.after.id,
        "before_status": comparison.before.status,
        "after_status": comparison.after.status,
        "reversed": comparison.walked_the_other_way,
        "habitat_changes": len(comparison.habitat_cells),
        "scores": scores,
        "cells": comparison.cells,
    }


def context_json(contexts: Sequence[Context]) -> Data:
    first, *others = map(_context, contexts)
    return survey_json(contexts[0].survey) | first | {"other_scores": others}


def _context(found: Context) -> Data:
    data = {"score": found.score.rules.score, **_score(found.survey, found.score), "percentile": found.percentile}
    if found.score.low is not None:
        data["percentile_low"], data["percentile_high"] = map(found.percentile_of, (found.score.low, found.score.high))
    sites = [
        survey_json(site.survey)
        | {"value": site.score.value, "basis": basis_of(site.score).value, "distance": site.distance}
        for site in found.sites
    ]
    alike_in = found.likeness.keys if found.likeness else None
    return data | {"median": found.median, "alike_in": alike_in, "needs": found.needs, "sites": sites}


def verification_json(verification: Verification) -> Data:
    parts = {
        name: {
            "surveys": len(each.trials),
            "agree": each.agreed,
            "mean_difference": each.mean_difference,
            "misses": [
                {"id": miss.id, "site": miss.site, "computed": miss.computed, "recorded": miss.recorded}
                for miss in each.misses
            ],
            "shared_rules": [shared._asdict() for shared in each.shared_rules],
        }
        for name, each in verification.agreements.items()
    }
    rules = verification.rules
    return {
        "score": rules.score,
        "form": rules.form,
        "estimate": rules.estimate,
        "own_rules": rules.own_rules,
        "surveys": len(verification.compared),
        "drafts": sum(survey.status == "draft" for survey in verification.compared),
        "left_out": dict(verification.left_out),
        "parts": parts,
    }

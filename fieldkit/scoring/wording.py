"""Scores in words and as JSON. The shell, the screens and the workbook all say the same thing."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from fieldkit.scoring.catch import summarise_catch
from fieldkit.scoring.likely_class import percent
from fieldkit.scoring.result import Part, RuleSet, Score
from fieldkit.survey.form import RECORDED
from fieldkit.survey.species import JUVENILE_CM
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted, some_of
from fieldkit.writers.results import Basis
from fieldkit.writers.text import Line, aside, strong

NOT_OFFICIAL = "Built-in scores follow the published methods as far as those could be confirmed. No score is official."


def basis_of(score: Score) -> Basis:
    if score.value is None:
        return Basis.WITHHELD
    if score.inferred:
        return Basis.INFERRED
    if score.rules.predicted:
        return Basis.PREDICTED
    return Basis.RECORDED if score.recorded else Basis.OBSERVED


def why_withheld(survey: Survey, *scores: Score, limit: int = 6) -> str:
    """The reason that some scores have no value, with the first of their gaps by name."""
    gaps = {key for score in scores for key in score.gaps}
    disputed = [key for key in survey.conflicts if key in gaps]
    unanswered = [key for key in survey.form.fields if key in gaps and key not in survey.conflicts]
    reasons = list(dict.fromkeys(fault for score in scores for fault in score.faults))
    if disputed:
        reasons.append(f"In conflict: {some_of(disputed, limit)}.")
    if unanswered and limit < len(unanswered) and survey.recorded:
        reasons.append(f"It has recorded scores, but lacks {len(unanswered)} observations, such as {unanswered[0]}.")
    elif unanswered:
        reasons.append(f"{counted(len(unanswered), 'gap')}: {some_of(unanswered, limit)}.")
    return " ".join(reasons)


def remarks(score: Score) -> list[str]:
    """What must be read beside a value."""
    said = list(score.caveats)
    if score.inferred:
        said.append(f"Inferred: {some_of(score.inferred, 4)}.")
    if score.class_chances and (score.class_range or score.rules.predicted):
        chances = (f"{grade}: {percent(chance)}" for grade, chance in score.class_chances.items() if chance >= 0.005)
        said.append(f"Chance of class {', '.join(chances)}.")
    said += score.notes
    if score.limiting:
        said.append(f"Limited by {', '.join(score.limiting)}.")
    if score.skipped:
        said.append(f"Not observed: {', '.join(score.skipped)}.")
    return said


def _recorded_score(survey: Survey, key: str) -> str:
    return f"{survey.form.fields[key].label.removeprefix('Recorded ')} {survey.recorded[key]}"


def recorded_text(survey: Survey) -> str:
    """The recorded totals; or, where an archive gives only sub-scores, a count of those."""
    said = []
    without_total = 0
    for key in survey.recorded:
        total_key, _, _ = key.rpartition(".")  # recorded.qhei, for recorded.qhei.pool
        if key.count(".") == 1:
            said.append(_recorded_score(survey, key))
        elif total_key not in survey.answers:
            without_total += 1
    if without_total:
        said.append(f"{counted(without_total, 'sub-score')} without a total")
    return ", ".join(said)


def headline(score: Score) -> str:
    """A score in one line: its name, value, interval, marks and class."""
    if score.value is None:
        text = f"{score.rules.label}: withheld"
    else:
        value = score.rules.show(score.value)
        if score.interval_text:
            value = f"about {value}, 90% interval {score.interval_text}"
        text = f"{score.rules.label}: {value}"
        if score.provisional:
            text += " (provisional)"
        if score.inferred:
            text += " (partly inferred)"
    if score.short_grade or score.grade:
        text += f", {score.grade_text}"
    return text


def parts_to_list(score: Score) -> Sequence[Part]:
    """A prediction's parts are the ends of its interval, which need no repeating if they stand beside its value."""
    return () if score.rules.predicted and score.interval_text else score.parts


def score_lines(
    survey: Survey, scores: Mapping[str, Score], *, explain: bool, juvenile_cm: float = JUVENILE_CM
) -> Iterator[Line]:
    """One survey's scores, catch and recorded scores. With `explain`, every point has its line."""
    for score in scores.values():
        yield from _explained_lines(survey, score) if explain else _brief_lines(survey, score)
    if catch := summarise_catch(survey, juvenile_cm):
        yield strong(f"Catch: {catch}")
    if survey.recorded:
        yield strong("Recorded with the survey, not computed:")
        for key in survey.recorded:
            yield Line(_recorded_score(survey, key), indent=2)


def _brief_lines(survey: Survey, score: Score) -> Iterator[Line]:
    yield strong(headline(score))
    if score.gaps or score.faults:
        yield Line(why_withheld(survey, score), indent=2)
    if score.value is None:
        return
    if parts := parts_to_list(score):
        scored = [part for part in parts if part.value is not None]
        yield Line(", ".join(f"{part.title.lower()} {score.rules.show(part.value)}" for part in scored), indent=2)
    for remark in remarks(score):
        yield Line(remark, indent=2)


def _explained_lines(survey: Survey, score: Score) -> Iterator[Line]:
    show = score.rules.show
    yield strong(f"{score.rules.title}, {headline(score)}")
    if score.provisional:
        yield Line(why_withheld(survey, score), indent=2)
    elif score.gaps or score.faults:
        yield Line(why_withheld(survey, score, limit=len(score.gaps)), indent=2)
    if score.value is None:
        return
    for part in score.parts:
        yield strong(f"{part.title}: {show(part.value) or 'not observed'}", indent=2)
        for award in part.awards:
            yield Line(f"{show(award.points):>5}  {award.reason}", indent=4)
    for remark in remarks(score):
        yield Line(remark, indent=2)
    yield aside(f"How far to trust it: {score.rules.trust}", indent=2)


def _number(value: float | str | None) -> float | str | None:
    """A whole number without its `.0`."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def score_json(survey: Survey, score: Score, *, explain: bool) -> dict[str, Any]:
    rules = score.rules
    data: dict[str, Any] = {
        "value": _number(score.value),
        "class": score.grade,
        "class_name": score.grade_name or score.grade,
        "rule_set": rules.name,
        "own_rules": rules.own_rules,
        "estimate": rules.estimate,
        "predicted": rules.predicted,
        "sub_scores": {part.name: _number(part.value) for part in score.parts},
        "gaps": score.gaps,
        "inferred": score.inferred,
        "notes": score.caveats + score.notes if score.value is not None else [why_withheld(survey, score)],
    }
    if rules.is_suitability:
        data |= {"limiting": score.limiting, "not_observed": score.skipped}
    data |= score.details
    if score.inferred:
        data |= {"low": _number(score.low), "high": _number(score.high)}
    if score.inferred or score.class_chances:
        data["class_chances"] = dict(score.class_chances)
    if score.inferred or score.class_range:
        data["class_range"] = score.class_range
    if explain:
        data["working"] = [
            {"part": part.name, "points": _number(award.points), "reason": award.reason}
            for part in score.parts
            for award in part.awards
        ]
    return data


def survey_json(survey: Survey) -> dict[str, Any]:
    return {
        "id": survey.id,
        "form": survey.form.name,
        "site": survey.site,
        "date": survey.date,
        "status": survey.status,
    }


def scored_json(
    survey: Survey, scores: Mapping[str, Score], *, explain: bool, juvenile_cm: float = JUVENILE_CM
) -> dict[str, Any]:
    data = survey_json(survey)
    data["scores"] = {name: score_json(survey, score, explain=explain) for name, score in scores.items()}
    data["recorded"] = {key.removeprefix(RECORDED): _number(float(value)) for key, value in survey.recorded.items()}
    if catch := summarise_catch(survey, juvenile_cm):
        data["catch"] = asdict(catch)
    return data


def summary_cell(score: Score, *, graded: bool = True) -> str:
    """A score for one cell of a table. A `~` marks one that rests on inferred values, with [its interval]."""
    if score.value is None:
        return "withheld"
    value = score.rules.show(score.value)
    if score.inferred:
        value = f"~{value}"
    if score.interval_text:
        value += f" [{score.interval_text}]"
    if score.short_grade is None or not graded:
        return value
    return f"{value} {score.short_grade}" if score.grade == score.value else f"{value} ({score.short_grade})"


def estimate_lines(scores: Mapping[str, Score]) -> Iterator[Line]:
    """The scores that rest on inferred cells, for commands that show no others."""
    return (Line(headline(score), indent=2) for score in scores.values() if score.low is not None)


def estimates_json(survey: Survey, scores: Mapping[str, Score]) -> dict[str, Any]:
    """The same for --json: nothing, for a survey that has none."""
    estimates = {name: score_json(survey, each, explain=False) for name, each in scores.items() if each.low is not None}
    return {"estimates": estimates} if estimates else {}


def rule_set_json(rules: RuleSet) -> dict[str, Any]:
    names = ("score", "name", "title", "short", "form", "trust", "estimate", "predicted", "on_request", "graded")
    decimals = 2 if rules.is_suitability else None
    return {name: getattr(rules, name) for name in names} | {"decimals": decimals, "own_file": rules.own_file}

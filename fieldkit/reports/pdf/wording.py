"""Scores and surveys in a client's words, with no key or name of fieldkit's own. Every figure keeps its marks."""

from collections.abc import Sequence
from dataclasses import replace

from fieldkit.findings.compare import ScoreChange
from fieldkit.findings.pressures import Pressure
from fieldkit.findings.rank import Ranking
from fieldkit.findings.tables import basis_of
from fieldkit.findings.wording import change_text, interval_text, pressures_text
from fieldkit.scoring import RuleSet, Score
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted
from fieldkit.writers.pdf import shortened
from fieldkit.writers.pdf_tables import day_in_words
from fieldkit.writers.results import Column

LONGEST_IN_A_TABLE = 80

_LEAST_SHOWN = 0.01  # an HSI that must still rise is never shown as needing 0.00


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def name_of(survey: Survey, most: int = LONGEST_IN_A_TABLE) -> str:
    return shortened(survey.site or f"Unnamed site {survey.id}", most)


def day_of(survey: Survey) -> str:
    day = day_in_words(survey.date) if survey.date else "undated"
    return f"{day} (draft)" if survey.status == "draft" else day


def title_of(rules: RuleSet) -> str:
    """As in Habitat Modification Score (HMS), with any marks."""
    short = [] if rules.short.casefold() in rules.title.casefold() else [rules.short]
    beside = ", ".join([*short, *rules.mark_words])
    return capitalised(rules.title) + (f" ({beside})" if beside else "")


def value_text(score: Score) -> str:
    return "withheld" if score.value is None else score.rules.show(score.value)


def value_with_interval(score: Score) -> str:
    interval = interval_text(score) if score.value is not None else ""
    return f"{value_text(score)} ({interval})" if interval else value_text(score)


def class_text(score: Score) -> str:
    return "" if score.value is None else score.grade_text


def value_column(name: str, heading: str, scores: Sequence[Score]) -> Column:
    if any(interval_text(score) for score in scores):
        heading += " (90% interval)"
    return Column(name, list(map(value_with_interval, scores)), "number", heading, basis=list(map(basis_of, scores)))


def class_column(name: str, heading: str, scores: Sequence[Score]) -> Column:
    scale = next((score.scale for score in scores if score.scale), ())
    grades = [None if score.value is None else score.grade for score in scores]
    return Column(name, list(map(class_text, scores)), heading=heading, classes=scale, grades=grades)


def score_column(name: str, scores: Sequence[Score], *, with_intervals: bool = True) -> Column:
    """For where there is little room: each value with the symbol of its class."""
    rules = next((score.rules for score in scores if score.value is not None), scores[0].rules)
    values, classes = value_column(name, rules.short_label, scores), class_column(name, "", scores)
    if not with_intervals:
        values = replace(values, cells=list(map(value_text, scores)), heading=rules.short_label)
    return replace(values, kind="text", classes=classes.classes, grades=classes.grades)


def gap_text(gap: float | None, rules: RuleSet) -> str:
    """The points to the next class."""
    return "" if gap is None else rules.show(max(gap, _LEAST_SHOWN))


def causes_text(found: Sequence[Pressure], rules: RuleSet) -> str:
    return ", ".join(f"{name} ({rules.show(points)})" for name, points in found)


def meaning_of_pressures(ranking: Ranking) -> str:
    rules = ranking.pressure_rules
    return ranking.pressures_are.replace(rules.name, rules.short)


def change_in_words(change: ScoreChange) -> str:
    verdict = "unclear" if change.could_be_inference else change.direction or ""
    return ", ".join(filter(None, (change_text(change.before, change.after), verdict)))


def reasons_column(changes: Sequence[ScoreChange | None], rules: RuleSet) -> Column:
    """`rules` are those of the pressures."""
    reasons = [pressures_text(change.pressures, rules, as_change=True) if change else None for change in changes]
    return Column("why", reasons, heading="Pressures that grew (+) or eased (-)")


def why_withheld(score: Score) -> str:
    count = len(score.gaps)
    gaps = f"{counted(count, 'answer')} that it needs {'is' if count == 1 else 'are'} missing or disputed."
    return " ".join(score.faults) or gaps

"""Scores and surveys in a client's words, with no key or name of fieldkit's own. Every figure keeps its marks."""

from collections.abc import Sequence
from dataclasses import replace

from fieldkit.findings.compare import ScoreChange
from fieldkit.findings.wording import change_text, interval_text, pressures_text, sub_scores_text
from fieldkit.scoring import RuleSet, Score
from fieldkit.scoring.wording import basis_of
from fieldkit.survey.survey import Survey
from fieldkit.writers.pdf import shortened
from fieldkit.writers.pdf_tables import day_in_words
from fieldkit.writers.results import Column

LONGEST_IN_A_TABLE = 80


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def name_of(survey: Survey, most: int = LONGEST_IN_A_TABLE) -> str:
    return shortened(survey.site or f"Unnamed site {survey.id}", most)


def day_of(survey: Survey) -> str:
    day = day_in_words(survey.date) if survey.date else "undated"
    return f"{day} (draft)" if survey.status == "draft" else day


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


def change_in_words(change: ScoreChange) -> str:
    verdict = "unclear" if change.could_be_inference else change.direction or ""
    return ", ".join(filter(None, (change_text(change.before, change.after), verdict)))


def reasons_column(changes: Sequence[ScoreChange | None], rules: RuleSet) -> Column:
    """`rules` are those of the pressures. Where they tell little of a change, the parts of the score are given."""

    def reasons(change: ScoreChange) -> str:
        if change.is_told_by_pressures or not change.sub_scores:
            return pressures_text(change.pressures, rules, as_change=True)
        return f"points for {sub_scores_text(change)}"

    heading = "Pressures that grew (+) or eased (-)"
    if not all(change.is_told_by_pressures for change in changes if change):
        heading += ", or points gained and lost"
    return Column("why", [reasons(change) if change else None for change in changes], heading=heading)

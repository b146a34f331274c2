"""The words that all findings share. Every figure keeps its marks."""

from collections.abc import Iterable, Iterator, Sequence

from fieldkit.findings.pressures import Pressure
from fieldkit.findings.scores import number
from fieldkit.scoring import RuleSet, Score
from fieldkit.scoring.wording import summary_cell, why_withheld
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted, some_of
from fieldkit.writers.text import Line, aside

NOT_A_FORECAST = "This is the index's arithmetic, not a forecast of how the river would respond."


def signed(points: float, rules: RuleSet) -> str:
    return f"+{rules.show(points)}" if points > 0 else rules.show(points)


def change_text(before: Score, after: Score) -> str:
    """The difference between two values as they are shown. Empty if there is none."""
    if number(before) is None or number(after) is None:
        return ""
    change = round(float(after.rules.show(after.value)) - float(before.rules.show(before.value)), 9)
    return signed(change, after.rules) if change else ""


def interval_text(score: Score) -> str:
    """The 90% interval of an estimate or a prediction, if it has one."""
    if score.low is None and "low" in score.details:
        return f"{score.details['low']} to {score.details['high']}"
    return score.interval_text


def score_cell(score: Score) -> str:
    """A value with its class, its interval if it is inferred or predicted, and a word if it is recorded."""
    cell = summary_cell(score)
    if not score.interval_text and interval_text(score):
        cell += f" [{interval_text(score)}]"
    return f"{cell} recorded" if score.recorded and score.value is not None else cell


def site_name(survey: Survey, score: Score | None = None) -> str:
    """With the marks that a figure beside it has no room for."""
    marks = ["draft"] if survey.status == "draft" else []
    if score and score.recorded and score.value is not None:
        marks.append("recorded")
    return (survey.site or survey.id) + (f" ({', '.join(marks)})" if marks else "")


def survey_title(survey: Survey) -> str:
    return f"{survey.title} (draft)" if survey.status == "draft" else survey.title


def pressures_text(found: Sequence[Pressure], rules: RuleSet, *, limit: int = 3, as_change: bool = False) -> str:
    said = [f"{name} {signed(points, rules) if as_change else rules.show(points)}" for name, points in found]
    return some_of(said, limit)


def footnotes(scored: Iterable[tuple[Survey, Score]]) -> Iterator[Line]:
    """Why scores are withheld, and what must be read beside the others. Each is said once."""
    sites: dict[str, dict[str, None]] = {}
    for survey, score in scored:
        withheld = [f"Withheld. {why_withheld(survey, score, limit=3)}"] if score.value is None else []
        for remark in withheld or score.caveats:
            sites.setdefault(remark, {})[survey.site or survey.id] = None
    for remark, names in sites.items():
        yield aside(f"{', '.join(names) if len(names) < 3 else counted(len(names), 'site')}: {remark}")

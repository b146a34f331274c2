"""The words that all findings share. Every figure keeps its marks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from fieldkit.findings.compare import ScoreChange
from fieldkit.findings.measures import Measure
from fieldkit.findings.pressures import Pressure
from fieldkit.findings.scores import number
from fieldkit.scoring import RuleSet, Score
from fieldkit.scoring.matrix import Matrix
from fieldkit.scoring.method import Method
from fieldkit.scoring.wording import summary_cell, why_withheld
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted, listed_with_and, some_of
from fieldkit.writers.text import Line, aside

NOT_A_FORECAST = "This is the index's arithmetic, not a forecast of how the river would respond."
ON_MEASURES = f"A measure's score is that of a copy of the survey, changed as if the work were done. {NOT_A_FORECAST}"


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


def score_in_words(score: Score) -> str:
    """A value for a sentence, as in 93 (class 5, severely modified). Its marks are words too."""
    grade = score.grade if score.grade and score.grade_text.startswith(f"{score.grade} (") else score.grade_text
    interval = interval_text(score)
    marks = [grade, "partly inferred" if score.inferred else "", "as recorded" if score.recorded else ""]
    beside = "; ".join(filter(None, (*marks, interval and f"90% interval {interval}")))
    return score.rules.show(score.value) + (f" ({beside})" if beside else "")


def score_title(rules: RuleSet, remark: str = "") -> str:
    """As in Habitat Modification Score (HMS), with any marks."""
    short = [] if rules.short.casefold() in rules.title.casefold() else [rules.short]
    beside = "; ".join(filter(None, (", ".join([*short, *rules.mark_words]), remark)))
    return rules.title[:1].upper() + rules.title[1:] + (f" ({beside})" if beside else "")


def class_names(method: Method) -> dict[str, str]:
    """Each class in words, best first. An HMS of class 1 is "pristine or semi-natural", since it may be either."""
    named = method.names.items() if isinstance(method, Matrix) else method.classes.classes
    words = {}
    for grade in method.scale:
        name = " or ".join(dict.fromkeys(name for each, name in named if each == grade and name))
        numbered = f"class {grade}" if grade[0].isdigit() or grade.isupper() else grade
        says_which = grade in name.replace(",", " ").split()
        words[grade] = name if says_which else f"{name} ({numbered})" if name else numbered
    return words


def in_class(name: str) -> str:
    """What follows "is": a site is "unsuitable", but "in band 2"."""
    return f"in {name}" if name.startswith(("class ", "band ")) else name


def counts_in_words(counts: Mapping[str, int]) -> str:
    """As in "1 is worse and 2 are better". A count of 0 is left out."""
    said = [f"{count:,} {'is' if count == 1 else 'are'} {words}" for words, count in counts.items() if count]
    if len(said) > 1 and any(", " in each for each in said):
        return f"{'; '.join(said[:-1])}; and {said[-1]}"
    return listed_with_and(said)


def measure_in_words(measure: Measure) -> str:
    """For the middle of a sentence."""
    return measure.title[:1].lower() + measure.title[1:] + (" (the team's own measure)" if measure.own_file else "")


def sub_scores_text(change: ScoreChange, limit: int = 3) -> str:
    rules = change.after.rules
    return some_of([f"{part.title.lower()} {signed(part.value or 0, rules)}" for part in change.sub_scores], limit)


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


def causes_text(found: Sequence[Pressure], rules: RuleSet) -> str:
    """For a client, as in culverts (32), weirs (3)."""
    return ", ".join(f"{name} ({rules.show(points)})" for name, points in found)


def withheld_in_words(score: Score) -> str:
    """Why there is no score, for a client, to whom the keys of the gaps would mean nothing."""
    count = len(score.gaps)
    gaps = f"{counted(count, 'answer')} that it needs {'is' if count == 1 else 'are'} missing or disputed."
    return " ".join(score.faults) or gaps


def footnotes(scored: Iterable[tuple[Survey, Score]]) -> Iterator[Line]:
    """Why scores are withheld, and what must be read beside the others. Each is said once."""
    sites: dict[str, dict[str, None]] = {}
    for survey, score in scored:
        withheld = [f"Withheld. {why_withheld(survey, score, limit=3)}"] if score.value is None else []
        for remark in withheld or score.caveats:
            sites.setdefault(remark, {})[survey.site or survey.id] = None
    for remark, names in sites.items():
        yield aside(f"{', '.join(names) if len(names) < 3 else counted(len(names), 'site')}: {remark}")

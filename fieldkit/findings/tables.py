"""The findings as result tables."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from fieldkit.findings.context import Context
from fieldkit.findings.rank import Ranking
from fieldkit.findings.trend import Trend
from fieldkit.findings.verify import Verification
from fieldkit.findings.what_if import Options, WhatIf
from fieldkit.findings.wording import (
    change_text,
    interval_text,
    pressures_text,
    score_cell,
    site_name,
    sub_scores_text,
)
from fieldkit.scoring import RuleSet, Score
from fieldkit.scoring.wording import basis_of, summary_cell
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import shown
from fieldkit.writers.results import Column, ResultTable

_MOST_REASONS = 4
_SHORT_CLASS = len("1 to 2")


def _heading(rules: RuleSet) -> str:
    return f"{rules.score}\n{rules.marks.strip()}".strip()


def _score_columns(scores: Sequence[Score], rules: RuleSet) -> list[Column]:
    """The values with their classes, and the intervals of any that have one."""
    bases, scale = list(map(basis_of, scores)), next((score.scale for score in scores if score.scale), ())
    heading = _heading(rules)
    if any(isinstance(score.value, str) for score in scores):
        cells = [None if score.value is None else summary_cell(score).removeprefix("~") for score in scores]
        return [Column("value", cells, heading=heading, if_empty="withheld", basis=bases)]
    grades, intervals = [score.short_grade for score in scores], list(map(interval_text, scores))
    values = Column(
        "value",
        [score.value for score in scores],
        "number",
        heading,
        shown_as=".2f" if rules.is_suitability else "",
        if_empty="withheld",
        basis=bases,
    )
    if all(len(grade or "") <= _SHORT_CLASS for grade in grades):
        beside = Column("interval", intervals, heading="90%\ninterval")
        return [replace(values, classes=scale, grades=grades), *([beside] if any(intervals) else [])]
    # A class in words has a column that can wrap, and a window has no room for another.
    words = [
        " ".join(filter(None, (grade, interval and f"[{interval}]")))
        for grade, interval in zip(grades, intervals, strict=True)
    ]
    return [values, Column("class", words, heading="class\n[90% interval]" if any(intervals) else None, classes=scale)]


def rank_table(ranking: Ranking, *, most_pressures: int = 3) -> ResultTable:
    sites, rules = ranking.sites, ranking.rules
    scores = [site.score for site in sites]
    columns = [
        Column("site", [site_name(site.survey, site.score) for site in sites]),
        Column("date", [site.survey.date for site in sites], "date"),
        *_score_columns(scores, rules),
    ]
    gaps = [site.gap_as_shown for site in sites]
    if any(gaps):
        shown_as, bases = ".2f" if rules.is_suitability else "", list(map(basis_of, scores))
        columns.append(Column("to_next_class", gaps, "number", "to next\nclass", shown_as=shown_as, basis=bases))
    causes = [pressures_text(site.pressures, ranking.pressure_rules, limit=most_pressures) for site in sites]
    if any(causes):
        columns.append(Column("pressures", causes))
    return ResultTable(f"{ranking.form.name} ranking", columns)


def measures_table(options: Options, names: Sequence[str]) -> ResultTable:
    """A row for each measure, with what it would make of the named scores. One that stays the same is left empty."""
    labels = [each.measures[0] for each in options.ranked]
    columns = [Column("measure", [f"{each.name} (own)" if each.own_file else each.name for each in labels])]
    for name in names:
        before = options.before[name]
        cells = [_after_cell(before, each.after[name]) for each in options.ranked]
        columns.append(Column(name, cells, heading=_heading(before.rules)))
    return ResultTable("Measures", [*columns, Column("title", [each.title for each in labels], heading="what is done")])


def _after_cell(before: Score, after: Score) -> str:
    if score_cell(before) == score_cell(after):
        return "withheld" if after.value is None else "same"
    return f"{score_cell(after)} {change_text(before, after)}".rstrip()


def changes_table(result: WhatIf) -> ResultTable:
    rows = [[key, shown(result.survey.answers.get(key)), shown(new)] for key, new in result.changes.items()]
    return ResultTable.of_text("Changed answers", ["key", "now", "in the copy"], rows)


def trend_table(trends: Sequence[Trend], name: str) -> ResultTable:
    """A row for each visit but a site's first, for sites of one form. The sites that lately fell most come first."""
    rows = []
    for trend in sorted(trends, key=lambda trend: trend.visits[-1].changes[name].gain or 0):
        for earlier, later in pairwise(trend.visits):
            change = later.changes[name]
            rules, verdict = change.after.rules, "unclear" if change.could_be_inference else change.direction
            rows.append(
                [
                    later.survey.site,
                    f"{_visit_date(earlier.survey)} to {_visit_date(later.survey)}",
                    f"{score_cell(change.before)} -> {score_cell(change.after)}",
                    f"{change_text(change.before, change.after)} {verdict or ''}".strip(),
                    pressures_text(change.pressures, rules, limit=_MOST_REASONS, as_change=True),
                    sub_scores_text(change, _MOST_REASONS),
                ]
            )
    headings = ["site", "visits", "score", "change", "pressures", "sub-scores"]
    return ResultTable.of_text(f"Change in {name}", headings, rows)


def _visit_date(survey: Survey) -> str:
    return f"{survey.date} (draft)" if survey.status == "draft" else str(survey.date)


def like_sites_table(found: Context) -> ResultTable:
    return ResultTable(
        "Like sites",
        [
            Column("site", [site_name(site.survey, site.score) for site in found.sites]),
            Column("date", [site.survey.date for site in found.sites], "date"),
            *_score_columns([site.score for site in found.sites], found.score.rules),
        ],
    )


def agreement_table(verification: Verification) -> ResultTable:
    found = list(verification.agreements.values())
    return ResultTable(
        f"Agreement of {verification.rules.name}",
        [
            Column("part", [each.title for each in found], heading="sub-score"),
            Column("surveys", [len(each.trials) for each in found], "number"),
            Column("agree", [each.agreed for each in found], "number"),
            Column("share", [each.agreed / len(each.trials) for each in found], "number", shown_as=".0%"),
            Column(
                "mean_difference",
                [each.mean_difference for each in found],
                "number",
                heading="computed less\nrecorded, mean",
                shown_as="+.1f",
            ),
        ],
    )

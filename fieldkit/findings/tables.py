"""The findings as result tables."""

from collections.abc import Sequence
from itertools import pairwise

from fieldkit.findings.context import Context
from fieldkit.findings.rank import Ranking
from fieldkit.findings.trend import Trend
from fieldkit.findings.verify import Verification
from fieldkit.findings.what_if import Options, WhatIf
from fieldkit.findings.wording import change_text, interval_text, pressures_text, score_cell, signed, site_name
from fieldkit.scoring import RuleSet, Score
from fieldkit.scoring.wording import summary_cell
from fieldkit.survey.wording import shown, some_of
from fieldkit.writers.results import Basis, Column, ResultTable

_LEAST_SHOWN = 0.01  # an HSI that must still rise is never shown as needing 0.00


def basis_of(score: Score) -> Basis:
    if score.value is None:
        return Basis.WITHHELD
    if score.inferred:
        return Basis.INFERRED
    if score.rules.predicted:
        return Basis.PREDICTED
    return Basis.RECORDED if score.recorded else Basis.OBSERVED


def _heading(rules: RuleSet) -> str:
    return f"{rules.name}\n{rules.marks.strip()}".strip()


def _score_columns(scores: Sequence[Score], rules: RuleSet) -> list[Column]:
    """The values with their classes, and the intervals of any that have one."""
    bases, scale = list(map(basis_of, scores)), next((score.scale for score in scores if score.scale), ())
    heading = _heading(rules)
    if any(isinstance(score.value, str) for score in scores):
        cells = [None if score.value is None else summary_cell(score).removeprefix("~") for score in scores]
        return [Column("value", cells, heading=heading, if_empty="withheld", basis=bases)]
    values, grades = [score.value for score in scores], [score.short_grade for score in scores]
    shown_as = ".2f" if rules.is_suitability else ""
    column = Column("value", values, "number", heading, "", shown_as, "withheld", bases, scale, grades)
    intervals = [interval_text(score) for score in scores]
    return [column, Column("interval", intervals, heading="90%\ninterval")] if any(intervals) else [column]


def rank_table(ranking: Ranking, *, most_pressures: int = 3) -> ResultTable:
    sites, rules = ranking.sites, ranking.rules
    scores = [site.score for site in sites]
    columns = [
        Column("site", [site_name(site.survey, site.score) for site in sites]),
        Column("date", [site.survey.date for site in sites], "date"),
        *_score_columns(scores, rules),
    ]
    gaps = [None if site.to_next_class is None else max(site.to_next_class, _LEAST_SHOWN) for site in sites]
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
    """A row for each visit but a site's first, for sites of one form."""
    rows = []
    for trend in trends:
        for earlier, later in pairwise(trend.visits):
            change, rules = later.changes[name], later.changes[name].after.rules
            ends = [
                f"{visit.survey.date}{' (draft)' if visit.survey.status == 'draft' else ''}"
                for visit in (earlier, later)
            ]
            verdict = "unclear" if change.could_be_inference else change.direction
            amount = f"{change_text(change.before, change.after)} {verdict or ''}".strip()
            parts = [f"{part.title.lower()} {signed(part.value or 0, rules)}" for part in change.sub_scores]
            why = [f"sub-scores: {some_of(parts, 3)}"] if parts else []
            if change.pressures:
                why.insert(0, pressures_text(change.pressures, rules, as_change=True))
            values = f"{score_cell(change.before)} -> {score_cell(change.after)}"
            rows.append([later.survey.site, " to ".join(ends), values, amount, "; ".join(why)])
    table = ResultTable.of_text(f"Change in {name}", ["site", "visits", name, "change", "pressures"], rows)
    return table.without_empty_columns()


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

"""The report's tables of findings: the sites worst first, and what has changed."""

from collections.abc import Iterator, Sequence

from fieldkit.findings.summary import Summary
from fieldkit.findings.tables import trend_table
from fieldkit.findings.wording import causes_text, interval_text, site_name, withheld_in_words
from fieldkit.reports.client.results import FormResults, score_heading
from fieldkit.reports.client.tab_plan import RANKING, Tab
from fieldkit.reports.styled_cells import class_cell, score_basis, score_cell
from fieldkit.writers.cells import typed
from fieldkit.writers.tabs import Table
from fieldkit.writers.workbook import Row, Styled

RANKING_WIDTHS = (22, 11, 10, 22, 8, 35)

_MOST_PRESSURES = 3


def ranking_headings(summary: Summary) -> Row:
    ranking = summary.ranking
    rules = ranking.rules
    return [
        "Site, worst first",
        "Latest visit",
        Styled(score_heading(rules), "figure heading"),
        rules.class_label,
        Styled(f"{rules.short} to next class", "figure heading"),
        f"Main pressures, with {ranking.pressures_are}",
    ]


def ranking_rows(summary: Summary, most: int | None = None) -> Iterator[Row]:
    """The sites as `fieldkit rank` has them, with each class in words."""
    ranking = summary.ranking
    for site in ranking.sites[:most]:
        survey, cause = site.survey, causes_text(site.pressures[:_MOST_PRESSURES], ranking.pressure_rules)
        score, value = site.score, score_cell(site.score)
        if interval := interval_text(score):
            value = Styled(
                f"{'~' if score.inferred else ''}{score.rules.show(score.value)} [{interval}]", f"words+{value.style}"
            )
        if score.value is None:
            cause = withheld_in_words(score)
        figure = "index" if score.rules.is_suitability else "figure"
        to_go = None if site.gap_as_shown is None else Styled(site.gap_as_shown, f"{figure}+{score_basis(score)}")
        name = site_name(survey, score)
        yield [
            Styled(name, "words+draft") if survey.status == "draft" else name,
            typed(survey.form.fields["date"], survey.date),
            value,
            class_cell(score),
            to_go,
            cause or None,
        ]


def ranking_tabs(forms: Sequence[FormResults], most_listed: int) -> Iterator[Tab]:
    """Each ranking that is too long for the summary, and each form's changes. Each kind has one tab."""
    summaries = [each.summary for each in forms if each.summary]
    if long := [_ranking(summary) for summary in summaries if len(summary.ranking.sites) > most_listed]:
        yield Tab(RANKING, long, "Ranking")
    if changes := [_changes(summary) for summary in summaries if summary.trends]:
        yield Tab(RANKING, changes, "Change")


def _ranking(summary: Summary) -> Table:
    rules, widths = summary.ranking.rules, (30, 12, 16, 30, 12, 70)
    holds = f"Every site, worst first by {rules.full_label}."
    headings, rows = ranking_headings(summary), ranking_rows(summary)
    return Table(f"{rules.form} ranking", holds, headings, widths, rows, printed_columns=len(widths))


def _changes(summary: Summary) -> Table:
    rules, widths = summary.ranking.rules, (26, 24, 26, 16, 36, 36)
    columns = trend_table(summary.trends, rules.score).columns
    headings: Row = ["Site, greatest decline first", "Visits", score_heading(rules), f"Change in {rules.short_label}"]
    headings += [f"Change in {rules.short} pressures", f"Change in {rules.short} sub-scores"]
    rows = map(list, zip(*(column.typed() for column in columns), strict=True))
    holds = f"How {rules.full_label} has changed at each site that was surveyed before, and why."
    return Table(f"{rules.form} change", holds, headings, widths, rows, printed_columns=len(widths))

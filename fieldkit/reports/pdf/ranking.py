"""The tables of all the sites: worst first, and by their change since the last visit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fieldkit.findings.rank import RankedSite, Ranking
from fieldkit.findings.report import trend_sentence
from fieldkit.findings.tables import basis_of
from fieldkit.reports.pdf import wording
from fieldkit.reports.pdf.study import Study, Topic
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted, some_of
from fieldkit.writers.blocks import Block, Heading, Prose, Table
from fieldkit.writers.pdf import shortened
from fieldkit.writers.results import Column, ResultTable
from fieldkit.writers.text import Line, aside

MOST_ROWS = 500

_MOST_UNCHANGED_NAMED = 30


def site_table(study: Study, title: str, surveys: Sequence[Survey], columns: Sequence[Column]) -> Table:
    """With the page of each site that has one."""
    sites = list(map(study.site_of, surveys))
    table = ResultTable(title, columns).without_empty_columns()
    return Table(table, [site.anchor if site.has_page else None for site in sites])


def _who(study: Study, surveys: Sequence[Survey]) -> list[Column]:
    return [
        Column("site", list(map(wording.name_of, surveys))),
        Column("river", [shortened(study.site_of(survey).river or "", 50) for survey in surveys]),
        Column("date", list(map(wording.day_of, surveys)), heading="Surveyed"),
    ]


def ranking_table(
    study: Study, ranking: Ranking, sites: Sequence[RankedSite], names: Sequence[str], *, most_pressures: int = 3
) -> Table:
    """The columns are those named. `score` is the value with its class, for where there is little room."""
    surveys, scores, rules = [site.survey for site in sites], [site.score for site in sites], ranking.rules
    site_names, *where = _who(study, surveys)
    if "date" not in names:
        marked = [wording.name_of(each, 44) + (" (draft)" if each.status == "draft" else "") for each in surveys]
        site_names = replace(site_names, cells=marked)
    value, grade = wording.value_column("value", rules.short_label, scores), wording.class_column("class", "Class", scores)
    gaps = [wording.gap_text(site.to_next_class, rules) for site in sites]
    causes = [wording.causes_text(site.pressures, ranking.pressure_rules, most_pressures) for site in sites]
    columns = [
        site_names,
        *where,
        value,
        grade,
        replace(value, name="score", kind="text", classes=grade.classes, grades=grade.grades),
        Column("gap", gaps, "number", "To next class", basis=list(map(basis_of, scores))),
        Column("pressures", causes, heading="Main pressures"),
    ]
    return site_table(study, "Ranking", surveys, ResultTable("", columns).only(*names).columns)


def pressures_key(ranking: Ranking, sites: Sequence[RankedSite]) -> list[Line]:
    if not any(site.pressures for site in sites):
        return []
    return [aside(f"The figures beside the pressures are {wording.meaning_of_pressures(ranking)}.")]


def ranking_blocks(study: Study, topic: Topic) -> Iterator[Block]:
    """Every site by its latest visit. Where the form has no scores, they are only listed."""
    if topic.summary and topic.has_scores:
        ranking = topic.summary.ranking
        sites = ranking.sites[:MOST_ROWS]
        yield ranking_table(study, ranking, sites, ("site", "river", "date", "value", "class", "gap", "pressures"))
        yield from pressures_key(ranking, sites)
    else:
        yield site_table(study, "Sites", topic.latest[:MOST_ROWS], _who(study, topic.latest[:MOST_ROWS]))
    if len(topic.latest) > MOST_ROWS:
        yield aside(f"These are the first {MOST_ROWS} of {len(topic.latest):,} sites.")


def change_blocks(study: Study, topic: Topic) -> Iterator[Block]:
    """The sites that fell most come first."""
    if not (topic.summary and topic.has_scores and topic.summary.trends):
        return
    ranking, changes = topic.summary.ranking, topic.changes
    pairs = [(trend.visits[-2].survey, trend.visits[-1].survey) for trend in topic.summary.trends]
    yield Heading(wording.title_of(ranking.rules), 2)
    yield Prose(trend_sentence([changes[now.id] for _, now in pairs]), 10.5)
    unchanged = [wording.name_of(now) for _, now in pairs if changes[now.id].direction == "no change"]
    changed = [(earlier, now) for earlier, now in pairs if changes[now.id].direction != "no change"]
    changed.sort(key=lambda pair: (changes[pair[1].id].gain is None, changes[pair[1].id].gain or 0))
    if shown := changed[:MOST_ROWS]:
        latest = [now for _, now in shown]
        found = [changes[survey.id] for survey in latest]
        columns = [
            Column("site", list(map(wording.name_of, latest))),
            Column("earlier", [wording.day_of(earlier) for earlier, _ in shown], heading="Earlier visit"),
            wording.value_column("before", "Then", [change.before for change in found]),
            Column("latest", list(map(wording.day_of, latest)), heading="Latest visit"),
            wording.value_column("after", "Now", [change.after for change in found]),
            wording.class_column("class", "Class now", [change.after for change in found]),
            Column("change", list(map(wording.change_in_words, found))),
            Column("why", [wording.reasons_for(change, ranking.pressure_rules) for change in found]),
        ]
        yield site_table(study, "Change", latest, columns)
    if len(changed) > MOST_ROWS:
        yield aside(f"The table leaves out the last {counted(len(changed) - MOST_ROWS, 'site')}.")
    if unchanged:
        yield aside(f"Unchanged: {some_of(unchanged, _MOST_UNCHANGED_NAMED)}.")

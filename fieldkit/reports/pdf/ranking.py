"""The tables of all the sites: worst first, and by their change since the last visit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fieldkit.findings.rank import RankedSite, Ranking
from fieldkit.findings.report import trend_sentence
from fieldkit.findings.wording import causes_text, score_title
from fieldkit.reports.pdf import wording
from fieldkit.reports.pdf.study import Study, Topic, natural_order
from fieldkit.reports.pdf.wildlife import catch_columns
from fieldkit.scoring.wording import basis_of
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import some_of
from fieldkit.writers.blocks import Block, Heading, Prose, Table
from fieldkit.writers.pdf import shortened
from fieldkit.writers.pdf_tables import first_rows
from fieldkit.writers.results import Column, ResultTable
from fieldkit.writers.text import aside

_MOST_UNCHANGED_NAMED = 30


def site_table(
    study: Study, surveys: Sequence[Survey], columns: Sequence[Column], beneath: Sequence[str] = ()
) -> Table:
    """With the page of each site that has one, and perhaps a line beneath its name."""
    anchors = [site.anchor if site.has_page else None for site in map(study.site_of, surveys)]
    table = ResultTable("Sites", columns).without_empty_columns()
    return Table(table, anchors, beneath={"site": beneath} if beneath else {})


def _river(study: Study, survey: Survey) -> str:
    return shortened(study.site_of(survey).river or "", 50)


def ranking_table(study: Study, ranking: Ranking, sites: Sequence[RankedSite], *, is_narrow: bool = False) -> Table:
    """A narrow one has each class only as the map's symbol."""
    surveys, scores, rules = [site.survey for site in sites], [site.score for site in sites], ranking.rules
    value = wording.value_column("value", rules.short_label, scores)
    grade = wording.class_column("class", "Class", scores)
    causes = [causes_text(site.pressures[: 2 if is_narrow else 3], ranking.pressure_rules) for site in sites]
    pressures = Column("pressures", causes, heading="Main pressures")
    if is_narrow:
        names = [wording.name_of(each, 44) + (" (draft)" if each.status == "draft" else "") for each in surveys]
        value = replace(wording.score_column("value", scores), heading=value.heading)
        return site_table(
            study,
            surveys,
            [Column("site", names, heading="Worst first" if len(sites) > 1 else "Site"), value, pressures],
        )
    gaps = ["" if site.gap_as_shown is None else rules.show(site.gap_as_shown) for site in sites]
    gap = Column("gap", gaps, "number", "To next class", basis=list(map(basis_of, scores)))
    where = [", ".join(filter(None, (_river(study, survey), wording.day_of(survey)))) for survey in surveys]
    columns = [Column("site", list(map(wording.name_of, surveys))), value, grade, gap, pressures]
    note = f"The figures beside the pressures are {ranking.pressures_are}." if any(causes) else ""
    return replace(site_table(study, surveys, columns, where), note=note)


def ranking_blocks(study: Study, topic: Topic) -> Iterator[Block]:
    """Every site by its latest visit. Where the form has no scores, they are only listed."""
    if topic.summary and topic.has_scores:
        ranking = topic.summary.ranking
        yield from first_rows(ranking_table(study, ranking, ranking.sites))
    else:
        yield from first_rows(visits_table(study, topic.latest))


def visits_table(study: Study, surveys: Sequence[Survey]) -> Table:
    columns = [
        Column("site", list(map(wording.name_of, surveys))),
        Column("river", [_river(study, survey) for survey in surveys]),
        Column("date", list(map(wording.day_of, surveys)), heading="Latest visit"),
    ]
    return site_table(study, surveys, [*columns, *catch_columns(study, surveys)])


def change_blocks(study: Study, topic: Topic) -> Iterator[Block]:
    """The sites that fell most come first."""
    if not (topic.summary and topic.has_scores and topic.summary.trends):
        return
    ranking, changes = topic.summary.ranking, topic.changes
    pairs = [(trend.visits[-2].survey, trend.visits[-1].survey) for trend in topic.summary.trends]
    yield Heading(score_title(ranking.rules), 2)
    yield Prose(trend_sentence([changes[now.id] for _, now in pairs]), 10, leads=True)
    same = [now for _, now in pairs if changes[now.id].direction == "no change"]
    unchanged = list(map(wording.name_of, sorted(same, key=natural_order)))
    changed = [(earlier, now) for earlier, now in pairs if changes[now.id].direction != "no change"]
    changed.sort(key=lambda pair: (changes[pair[1].id].gain is None, changes[pair[1].id].gain or 0))
    if changed:
        latest = [now for _, now in changed]
        found = [changes[survey.id] for survey in latest]
        columns = [
            Column("site", list(map(wording.name_of, latest))),
            wording.value_column("before", "Then", [change.before for change in found]),
            wording.value_column("after", "Now", [change.after for change in found]),
            wording.class_column("class", "Class now", [change.after for change in found]),
            Column("change", list(map(wording.change_in_words, found))),
            wording.reasons_column(found, ranking.pressure_rules),
        ]
        visits = [f"{wording.day_of(earlier)} to {wording.day_of(now)}" for earlier, now in changed]
        yield from first_rows(site_table(study, latest, columns, visits))
    if unchanged:
        yield aside(f"Unchanged: {some_of(unchanged, _MOST_UNCHANGED_NAMED)}.")

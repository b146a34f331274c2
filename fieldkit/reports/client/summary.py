"""The report's first sheet: the findings and the ranking, then every score in brief, the contents and the charts."""

import datetime
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from statistics import median
from typing import NamedTuple

from fieldkit import __version__
from fieldkit.findings.scores import class_place, place_of
from fieldkit.findings.summary import Summary
from fieldkit.findings.wording import ON_MEASURES
from fieldkit.reports.client.charts import Charts
from fieldkit.reports.client.quality_sheets import add_key
from fieldkit.reports.client.ranking import RANKING_WIDTHS, ranking_headings, ranking_rows
from fieldkit.reports.client.results import FormResults, Result
from fieldkit.reports.styled_cells import class_fill, score_basis
from fieldkit.reports.template import Template
from fieldkit.scoring import Score
from fieldkit.scoring.catch import figure
from fieldkit.scoring.wording import NOT_OFFICIAL
from fieldkit.survey.wording import counted, some_of
from fieldkit.writers.workbook import Book, SheetWriter, Styled

_LOGO_PX, _LOGO_WIDTH_PX = 64, 230
_MOST_CAVEATS, _SHORT_LIST, _UNDER_A_HEADING, _TALL_ROW_PT = 8, 15, 4, 46


class Entry(NamedTuple):
    """A line of the contents."""

    sheet: SheetWriter
    row: int
    name: str
    holds: str


def start_summary(book: Book) -> SheetWriter:
    sheet = SheetWriter(book, "Summary", RANKING_WIDTHS)
    sheet.set_in_pages()
    sheet.sheet.hide_gridlines(2)
    return sheet


def write_summary(
    sheet: SheetWriter,
    forms: Sequence[FormResults],
    template: Template,
    scope: str,
    notes: Sequence[str],
    contents: Sequence[Entry],
) -> list[str]:
    """Returns a sentence for each chart that was left out."""
    _add_title(sheet, forms, template, scope)
    has_measures = any(each.summary and each.summary.best_measure for each in forms)
    for note in (NOT_OFFICIAL, *([ON_MEASURES] if has_measures else []), *notes):
        sheet.say(note)
    for each in forms:
        with _part(sheet, each.form.title):
            for sentence in (
                *(each.summary.sentences() if each.summary else [_states(each.results)]),
                *_fish_results(each),
            ):
                sheet.say(sentence, "")
    for summary in (each.summary for each in forms if each.summary):
        _add_ranking(sheet, summary, template.most_listed)
    for each in forms:
        if each.examples:
            with _part(sheet, f"{each.form.title}: every score, at the latest visits"):
                sheet.say(_states(each.results), "")
                _add_spread(sheet, each)
                _add_caveats(sheet, each)
    sheet.append([])
    with sheet.kept_together():
        add_key(sheet)
    if contents:
        with _part(sheet, "The other sheets"):
            for entry in contents:
                sheet.link(*entry)
    sheet.append([])
    return Charts(sheet).draw(template.charts, forms)


@contextmanager
def _part(sheet: SheetWriter, heading: str) -> Iterator[None]:
    sheet.append([], height=6)
    with sheet.kept_together():
        sheet.merge(sheet.start_row(20), 0, 1, len(sheet.widths), heading, "subtitle")
        yield


def _add_title(sheet: SheetWriter, forms: Sequence[FormResults], template: Template, scope: str) -> None:
    if template.logo:
        sheet.picture(template.logo, height_px=_LOGO_PX, most_width_px=_LOGO_WIDTH_PX, in_flow=False)
    row, columns = sheet.start_row(52 if template.logo else 32), len(sheet.widths)
    sheet.merge(row, 0, 1, columns - 1 if template.logo else columns, template.title, "title")
    if template.subtitle:
        sheet.say(template.subtitle, "bold")
    dates = sorted(filter(None, (result.survey.date for each in forms for result in each.results)))
    span = f" Surveyed {' to '.join(dict.fromkeys([dates[0], dates[-1]]))}." if dates else ""
    sheet.say(f"{scope}{span} Written on {datetime.date.today().isoformat()} by fieldkit {__version__}.", "")


def _add_ranking(sheet: SheetWriter, summary: Summary, most_listed: int) -> None:
    """Every site; or where they are many, the worst."""
    rules, sites = summary.ranking.rules, len(summary.ranking.sites)
    listed = sites if sites <= most_listed else min(_SHORT_LIST, most_listed)
    rows = ranking_rows(summary, listed)
    with _part(sheet, f"Sites ranked by {rules.title}{rules.marks}"):
        if listed < sites:
            sheet.say(f"These are the worst {listed} of {sites:,}. The table '{rules.form} ranking' has them all.")
        sheet.append_wrapped(ranking_headings(summary), "heading", margin=2)
        for row in islice(rows, _UNDER_A_HEADING):  # the rest may run on to the next page
            sheet.append_wrapped(row)
    for row in rows:
        if sheet.room_pt < _TALL_ROW_PT:
            sheet.page_break()
            sheet.append_wrapped(ranking_headings(summary), "heading", margin=2)
        sheet.append_wrapped(row)


def _states(results: Sequence[Result]) -> str:
    states = Counter(result.survey.status for result in results)
    sites = len({place_of(result.survey) for result in results})
    words = {"approved": "approved", "complete": "complete", "draft": "in draft"}
    listed = ", ".join(f"{states[state]:,} {word}" for state, word in words.items() if states[state])
    return f"{counted(len(results), 'survey')} at {counted(sites, 'site')}: {listed}."


def _add_spread(sheet: SheetWriter, each: FormResults) -> None:
    """A line for each score, and beside it how many sites are in each class."""
    figures = [Styled(name, "figure heading") for name in ("Scored", "Withheld", "Lowest, median and highest", "Sites")]
    sheet.append_wrapped(["Score", *figures, "Class of that score"], "heading")
    for name, example in each.examples.items():
        rules = example.rules
        scores = [score for result in each.latest if (score := result.scores.get(name)) and score.value is not None]
        values = [score.value for score in scores if isinstance(score.value, int | float)]
        kinds = {score_basis(score) for score in scores}
        spread = Styled(_spread(values, rules.show), f"words+figure+{kinds.pop() if len(kinds) == 1 else ''}")
        start = [
            Styled(rules.full_label, "words+bold"),
            *map(_count, (len(scores), len(each.latest) - len(scores))),
            spread,
        ]
        first, *others = _class_counts(scores) if rules.graded and scores else [[_count(None), Styled(None, "")]]
        _append_ruled(sheet, [*start, *first])
        for cells in others:
            sheet.append_wrapped([*[None] * len(start), *cells])
    for key in (key for key in each.form.recorded_keys if key.count(".") == 1):
        if totals := [float(result.survey.answers[key]) for result in each.latest if key in result.survey.answers]:
            label = Styled(each.form.fields[key].label, "words+bold")
            spread = Styled(_spread(totals, "{:g}".format), "figure+recorded")
            _append_ruled(sheet, [label, _count(len(totals)), _count(None), spread, *[_count(None)] * 2])


def _count(count: int | None) -> Styled:
    return Styled(count, "figure")


def _append_ruled(sheet: SheetWriter, cells: Sequence[Styled]) -> None:
    sheet.append_wrapped([Styled(value, f"{style}+ruled off") for value, style in cells])


def _spread(values: Sequence[float], show: Callable[[float], str]) -> str | None:
    return ", ".join(map(show, (min(values), median(values), max(values)))) if values else None


def _class_counts(scores: Sequence[Score]) -> list[list[Styled]]:
    """The number of sites and the name of each class, best first. Pristine and semi-natural are counted apart."""

    def words(score: Score) -> str:
        if score.class_range:
            return f"{score.class_range} (not sure which)"
        if score.grade and score.grade == score.value:
            return f"{score.grade}, {score.grade_name}"
        return (score.grade_text if score.grade and score.grade.isdigit() else score.grade) or "no class"

    def place(name: str) -> tuple[float, bool, str]:
        found = class_place(examples[name])
        return math.inf if found is None else found, not examples[name].class_range, name

    counts, examples = Counter(map(words, scores)), {words(score): score for score in scores}
    return [
        [_count(counts[name]), Styled(name, f"words{class_fill(examples[name])}")] for name in sorted(counts, key=place)
    ]


def _add_caveats(sheet: SheetWriter, each: FormResults) -> None:
    sites: dict[str, list[str]] = {}
    for result in each.latest:
        for caveat in dict.fromkeys(caveat for score in result.scores.values() for caveat in score.caveats):
            sites.setdefault(caveat, []).append(result.survey.site or result.survey.id)
    for caveat in sorted(sites, key=lambda caveat: -len(sites[caveat]))[:_MOST_CAVEATS]:
        which = sites[caveat]
        sheet.say(f"{some_of(which) if len(which) < 3 else counted(len(which), 'site')}: {caveat}")
    if recorded := sum(bool(result.survey.recorded) for result in each.results):
        sheet.say(f"{counted(recorded, 'survey')} came with published scores, which are shown apart as recorded.")


def _fish_results(each: FormResults) -> Iterator[str]:
    """All the fish in a sentence, and brown trout in another. Only firm estimates go into the range of densities."""
    if census := each.census:
        caught: Counter[str] = Counter()
        for found in (found for visit in census.visits for found in visit.populations):
            if found.catch:
                caught[found.catch.title] += found.abundance.caught
        commonest = some_of([f"{number:,} {title}" for title, number in caught.most_common()], 3)
        total = f"Fish caught in {counted(len(census.visits), 'visit')}: {caught.total():,}."
        yield f"{total} By species: {commonest}." if caught else total
    if known := [result.catch for result in each.results if result.catch and result.catch.trout != "unknown"]:
        present = sum(catch.trout == "present" for catch in known)
        said = f"Brown trout were found in {present:,} of {counted(len(known), 'visit')}."
        if firm := sorted(c.per_100m2 for c in known if c.per_100m2 and c.estimate and not c.why_rough):
            said += f" Per 100 m2, from {counted(len(firm), 'firm estimate')}: "
            spread = f"{figure(firm[0])} to {figure(firm[-1])}, with a median of " if len(firm) > 1 else ""
            said += f"{spread}{figure(median(firm))}."
        if weak := sum(catch.trout == "present" and bool(catch.why_rough or catch.why_minimum) for catch in known):
            said += f" In {counted(weak, 'visit')} the number is rough, or only a minimum."
        yield said

"""The report that a client reads, as a PDF, laid out from `templates/report.toml`."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from fieldkit.errors import DefinitionError, FileError
from fieldkit.findings.wording import ON_MEASURES, score_title
from fieldkit.progress import Progress
from fieldkit.reports.client import Written
from fieldkit.reports.pdf.first_page import MOST_TOPICS, SiteMaps, first_page, lists_every_site, masthead, sentences
from fieldkit.reports.pdf.methods import method_blocks
from fieldkit.reports.pdf.photos import Album, open_album
from fieldkit.reports.pdf.profiles import profile_blocks
from fieldkit.reports.pdf.ranking import change_blocks, ranking_blocks
from fieldkit.reports.pdf.site_page import site_page
from fieldkit.reports.pdf.study import Site, Study
from fieldkit.reports.pdf.underlay import Underlay
from fieldkit.reports.template import Template, template_beside
from fieldkit.scoring import Rulebook
from fieldkit.store import Store
from fieldkit.store.selection import ids_by_form
from fieldkit.writers.blocks import TEXT_WIDTH, Block, Bullets, Heading, Page, Together
from fieldkit.writers.endings import DOCUMENTS, check_ending
from fieldkit.writers.pdf import text_height, write_document
from fieldkit.writers.pdf_tables import MOST_ROWS
from fieldkit.writers.text import Line, aside

SECTIONS = ("summary", "scores", "results", "methods")  # those of the template that a PDF has
MOST_SURVEYS = 5000

_FOOTER = "Made with fieldkit. No score here is official."
_STEPS, _READ, _LAID_OUT = 1000, 50, 900  # of the progress: all, and how many are done at the end of each stage


class _Steps:
    def __init__(self, progress: Progress | None) -> None:
        self._progress, self._done = progress, 0

    def reach(self, done: float) -> None:
        self._done = round(done)
        self.tick()

    def tick(self) -> None:
        if self._progress:
            self._progress(self._done, _STEPS)


def write_pdf(
    store: Store,
    path: Path,
    *,
    form: str | None = None,
    ids: Iterable[str] | None = None,
    chosen_by: str = "",
    rulebook: Rulebook | None = None,
    template: Template | None = None,
    progress: Progress | None = None,
) -> Written:
    """`chosen_by` says how `ids` were picked. Raising from `progress` stops it, and nothing is written."""
    check_ending(path, DOCUMENTS)
    rulebook, template = rulebook or Rulebook.beside(store.path), template or template_beside(store.path)
    by_form, steps = ids_by_form(store, form, ids), _Steps(progress)
    chosen = [id_ for of_a_form in by_form.values() for id_ in of_a_form]
    _check(path, template, len(chosen))
    surveys = []
    for survey in store.surveys(chosen):
        surveys.append(survey)
        steps.reach(_READ * len(surveys) / len(chosen))
    study = Study(store, surveys, rulebook, steps.tick)
    study.give_pages(template.most_site_pages if "results" in template.sections else 0)
    with ExitStack() as opened:
        with_pages = [site for site in study.sites if site.has_page]
        album, underlay = opened.enter_context(open_album(with_pages, store.folder)), Underlay(template.map, opened)
        pages = _site_pages(study, with_pages, album, underlay, steps)
        blocks = _in_order(study, template, chosen_by, pages, SiteMaps(study, underlay))
        write_document(path, "report", template.title, blocks, replace(template.look, footer=_FOOTER), steps.tick)
    notes = [*_left_out(study, template), *album.notes(), *underlay.notes()]
    return Written({name: len(of_a_form) for name, of_a_form in by_form.items()}, notes)


def _check(path: Path, template: Template, surveys: int) -> None:
    if not set(SECTIONS) & set(template.sections):
        raise DefinitionError(f"For a PDF, the template's 'sections' must list some of {', '.join(SECTIONS)}.")
    if surveys > MOST_SURVEYS:
        raise FileError(
            f"{surveys:,} surveys are too many for a PDF, which takes {MOST_SURVEYS:,}. Choose some by river, site or"
            f" date, or write {path.with_suffix('.xlsx')}, which takes any number."
        )


def _site_pages(study: Study, sites: Sequence[Site], album: Album, underlay: Underlay, steps: _Steps) -> Iterator[Page]:
    """Each is made only when it is wanted, so that one is typeset while the next ones' photos are read."""
    for number, site in enumerate(sites):
        yield site_page(study, site, album, underlay, section="" if number else "Site by site")
        steps.reach(_READ + (_LAID_OUT - _READ) * (number + 1) / len(sites))


def _in_order(
    study: Study, template: Template, chosen_by: str, pages: Iterator[Page], maps: SiteMaps
) -> Iterator[Block | Page]:
    title, sections = masthead(study, template, chosen_by), template.sections
    parts: dict[str, Iterable[Block | Page]] = {
        "scores": _scores(study, template, maps),
        "results": pages,
        "methods": method_blocks(study),
    }
    caveat = [aside(ON_MEASURES)] if "methods" not in sections and study.has_measures else []
    if "summary" in sections:
        page = first_page(study, template, title, maps)
        parts["summary"] = [replace(page, blocks=[*page.blocks, *caveat])]
    elif caveat:
        parts["results"] = _with_at_the_top(caveat[0], pages)
    blocks = (block for section in sections for block in parts.get(section, ()))
    return blocks if "summary" in sections else _with_at_the_top(title, blocks)


def _with_at_the_top(top: Block, blocks: Iterator[Block | Page]) -> Iterator[Block | Page]:
    first = next(blocks, None)
    if isinstance(first, Page):
        yield replace(first, blocks=[top, *first.blocks])
    else:
        yield from (top, first) if first is not None else (top,)
    yield from blocks


def _scores(study: Study, template: Template, maps: SiteMaps) -> Iterator[Block]:
    """The ranking, with a larger map where that of page one was crowded; the profiles; and the change."""
    is_short = lists_every_site(study) or (len(study.sites) == 1 and len(study.topics) <= MOST_TOPICS)
    if not (is_short and "summary" in template.sections):
        yield Heading("Ranking" if any(topic.has_scores for topic in study.topics) else "Sites")
        if note := _without_pages(study, template):
            yield Line(note)
        for number, topic in enumerate(study.topics):
            opening: list[Block] = [Heading(topic.form.title, 2)]
            if topic.summary and topic.has_scores:
                opening = [Heading(score_title(topic.summary.ranking.rules), 2, "worst first, by the latest visit")]
            if number >= MOST_TOPICS:
                opening.append(Bullets(sentences(study, topic)))
            yield from (*opening, *ranking_blocks(study, topic))
            placed = len(study.points[topic.form.name])
            height = text_height(template.look) * min(0.22 + placed / 400, 0.7)
            if placed and maps.would_show_more(topic, TEXT_WIDTH, height):
                heading = Heading("Where the sites are", 3, topic.form.title)
                yield Together([heading, *maps.blocks(topic, TEXT_WIDTH, height)], floats=True)
    profiles = [block for topic in study.topics for block in profile_blocks(study, topic, template.charts)]
    yield from [Heading("River profiles"), *profiles] if profiles else ()
    if len(study.sites) == 1 and study.sites[0].has_page:  # which has its history
        return
    changes = [block for topic in study.topics for block in change_blocks(study, topic)]
    yield from [Heading("Change since the last visit"), *changes] if changes else ()


def _without_pages(study: Study, template: Template) -> str:
    given = sum(site.has_page for site in study.sites)
    if "results" not in template.sections or given == len(study.sites):
        return ""
    which = "worst" if any(topic.has_scores for topic in study.topics) else "first"
    return f"Of the {len(study.sites):,} sites, there is a page for only the {which} {given:,}."


def _left_out(study: Study, template: Template) -> Iterator[str]:
    if note := _without_pages(study, template):
        yield f"{note} For others, choose by river or site, or raise most_site_pages in report.toml."
    if "scores" in template.sections and any(len(topic.latest) > MOST_ROWS for topic in study.topics):
        yield f"A ranking stops at {MOST_ROWS} sites. A workbook lists them all."

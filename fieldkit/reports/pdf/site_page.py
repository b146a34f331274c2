"""One page for each site, whatever forms and visits it has."""

from collections.abc import Iterator, Sequence

from fieldkit.reports.pdf import site_scores, wildlife
from fieldkit.reports.pdf.maps import map_around
from fieldkit.reports.pdf.photos import Album
from fieldkit.reports.pdf.strip import strip_blocks
from fieldkit.reports.pdf.study import Site, Study, Topic
from fieldkit.reports.pdf.underlay import Underlay
from fieldkit.reports.pdf.wording import name_of
from fieldkit.survey.codes import codes_in
from fieldkit.survey.form import RECORDED
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import one_line, printable
from fieldkit.writers.blocks import Block, Bookmark, Columns, Fact, Facts, Heading, Masthead, Page, Prose
from fieldkit.writers.pdf import shortened
from fieldkit.writers.results import Basis
from fieldkit.writers.text import aside

_SMALL_MAP, _LARGER_MAP, _MAP_SHAPE = 168, 222, 5 / 6  # their widths, and height over width
_MEASURES_WIDTH = 280
_MOST_ABREAST = 3  # forms
_LONGEST_NOTES, _MOST_LINES = 1200, 8  # for all the forms together
_ROWS_OF_OBSERVATIONS = 12
_SAID_ELSEWHERE = ("site", "date", "time", "surveyor", "river", "notes", "hbi", "richness", "trout_recorded")


def site_page(study: Study, site: Site, album: Album, underlay: Underlay, *, section: str = "") -> Page:
    """`section` is for the first of these pages."""
    topics = [topic for topic in study.topics if topic.form.name in site.visits]
    photos, remark = album.of(site)
    if len(topics) == 1:
        body = _one_form(study, site, topics[0], underlay, has_photos=bool(photos))
    else:
        body = _abreast(study, site, topics, underlay)
    masthead = _masthead(site, topics[0])
    blocks = [masthead, *body]
    blocks += [Heading("Photos", 3)] if photos or remark else []
    blocks += [aside(remark)] if remark else []
    return Page(blocks, photos, bookmark=Bookmark(masthead.title, site.anchor, section))


def _with_map(
    blocks: list[Block], study: Study, site: Site, topic: Topic, underlay: Underlay, width: float
) -> list[Block]:
    points = study.points[topic.form.name]
    if site.anchor not in points:
        return blocks
    others = [point for anchor, point in points.items() if anchor != site.anchor]
    beside: list[Block] = [map_around(points[site.anchor], others, width, width * _MAP_SHAPE, underlay)]
    beside += [aside(shortened(underlay.credit, 200))] if underlay.credit else []
    return [Columns([blocks, beside], width)]


def _one_form(study: Study, site: Site, topic: Topic, underlay: Underlay, *, has_photos: bool) -> Iterator[Block]:
    visits = site.visits[topic.form.name]
    survey = visits[-1]
    strip, scores = list(strip_blocks(survey)), list(site_scores.score_blocks(study, topic, survey, is_narrow=False))
    yield from _with_map(scores, study, site, topic, underlay, _SMALL_MAP if strip or has_photos else _LARGER_MAP)
    pressures = list(site_scores.pressure_blocks(topic, survey, most=7))
    measures = list(site_scores.measure_blocks(study, topic, survey, most=4))
    yield from [Columns([pressures, measures], _MEASURES_WIDTH)] if pressures else measures
    yield from site_scores.history_blocks(study, topic, visits, most=5 if strip else 10, is_narrow=False)
    yield from strip or _observations(topic, survey)
    yield from wildlife.fish_blocks(study, site, most_species=8)
    yield from wildlife.invertebrate_blocks(site)
    yield from _notes([survey], _LONGEST_NOTES)


def _abreast(study: Study, site: Site, topics: Sequence[Topic], underlay: Underlay) -> Iterator[Block]:
    """Each form has a column, and shorter lists."""
    columns = []
    for topic in topics:
        study.tick()
        visits = site.visits[topic.form.name]
        columns.append(
            [
                *site_scores.score_blocks(study, topic, visits[-1], is_narrow=True),
                *site_scores.pressure_blocks(topic, visits[-1], most=4),
                *site_scores.measure_blocks(study, topic, visits[-1], most=2),
                *site_scores.history_blocks(study, topic, visits, most=3, is_narrow=True),
                *([] if topic.summary else _observations(topic, visits[-1], abreast=1)),
            ]
        )
    yield from (Columns(columns[first : first + _MOST_ABREAST]) for first in range(0, len(columns), _MOST_ABREAST))
    latest = [site.visits[topic.form.name][-1] for topic in topics]
    for survey in latest:
        yield from strip_blocks(survey)
    rest = [*wildlife.fish_blocks(study, site, most_species=4), *wildlife.invertebrate_blocks(site)]
    rest += _notes(latest, _LONGEST_NOTES // 2)
    yield from _with_map(rest, study, site, topics[0], underlay, _SMALL_MAP)


def _masthead(site: Site, topic: Topic) -> Masthead:
    survey = site.visits[topic.form.name][-1]
    said = [shortened(site.river or "", 100), shortened(site.position or "No position recorded", 60)]
    if topic.summary and len(scored := topic.summary.scored) > 1:
        values = [each.score.value for each in scored]
        if (value := topic.ranked[survey.id].score.value) is not None:
            place = f"{'equal ' if values.count(value) > 1 else ''}{values.index(value) + 1:,} of {len(scored):,}"
            said.append(f"Ranked {place} by {topic.summary.ranking.rules.short_label}, where 1 is the worst")
    return Masthead(name_of(survey, 200), remark="  ·  ".join(filter(None, said)), size=20)


def _observations(topic: Topic, survey: Survey, abreast: int = 3) -> Iterator[Block]:
    """The answers themselves, where they are few, or where no score stands for them."""
    facts, most = [], _ROWS_OF_OBSERVATIONS * abreast
    for key, cell in survey.form.fields.items():
        is_wanted = (
            cell.kind not in ("file", "position") and key not in _SAID_ELSEWHERE and not key.startswith(RECORDED)
        )
        if is_wanted and (answer := survey.answers.get(key)):
            if cell.codes:
                answer = ", ".join(cell.codes.meanings.get(code, code) for code in codes_in(answer))
            basis = Basis.INFERRED if key in survey.inferred else Basis.OBSERVED
            facts.append(Fact(shortened(cell.label, 60), shortened(f"{answer} {cell.unit}", 80), basis))
    if facts and (len(facts) <= most or not topic.summary):
        said = [f"the first {most} of {len(facts)}"] if len(facts) > most else []
        said += ["~ is inferred"] if survey.inferred else []
        yield Heading("Observations", 3, "; ".join(said))
        yield Facts(facts[:most], abreast)


def _notes(surveys: Sequence[Survey], most_letters: int) -> Iterator[Block]:
    notes = dict.fromkeys(printable(survey.answers["notes"]) for survey in surveys if "notes" in survey.answers)
    if not notes:
        return
    most = most_letters // len(notes)
    yield Heading("Notes from the field", 3, "shortened to fit the page" if max(map(len, notes)) > most else "")
    for text in notes:
        if text.count("\n") >= _MOST_LINES // len(notes):
            text = one_line(text)
        yield Prose(text if len(text) <= most else f"{text[:most].rstrip()}…", 9)

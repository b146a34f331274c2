"""One page for each site, whatever forms and visits it has."""

from collections.abc import Iterator, Sequence

from fieldkit.reports.pdf import site_scores, wildlife
from fieldkit.reports.pdf.maps import map_around
from fieldkit.reports.pdf.photos import Album
from fieldkit.reports.pdf.strip import strip_blocks
from fieldkit.reports.pdf.study import Site, Study, Topic
from fieldkit.reports.pdf.underlay import Underlay
from fieldkit.reports.pdf.wording import day_of, name_of
from fieldkit.survey.codes import codes_in
from fieldkit.survey.form import RECORDED
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import one_line, printable
from fieldkit.writers.blocks import Block, Columns, Fact, Facts, Heading, Masthead, Page, Prose
from fieldkit.writers.pdf import shortened
from fieldkit.writers.results import Basis
from fieldkit.writers.text import aside

_MAP_WIDTH, _MAP_HEIGHT = 168, 156
_MOST_ROWS = {1: 6, 2: 4}  # of each list, by the number of forms; and 3 for more
_LONGEST_NOTES, _MOST_LINES = 1200, 8  # for all the forms together
_MOST_OBSERVATIONS = 36
_SAID_ELSEWHERE = ("site", "date", "time", "surveyor", "river", "notes", "hbi", "richness", "trout_recorded")


def site_page(study: Study, site: Site, album: Album, underlay: Underlay, *, section: str = "") -> Page:
    """`section` is for the first of these pages."""
    topics = [topic for topic in study.topics if topic.form.name in site.visits]
    latest = [(topic, site.visits[topic.form.name][-1]) for topic in topics]
    most = _MOST_ROWS.get(len(topics), 3)
    scores = [block for each in latest for block in site_scores.score_blocks(study, *each, with_parts=len(topics) == 1)]
    beside = _map(study, site, topics[0], underlay)
    blocks: list[Block] = [_masthead(site, *latest[0], section)]
    blocks += [Columns(scores, beside, _MAP_WIDTH)] if beside else scores
    for topic, survey in latest:
        study.tick()
        pressures = list(site_scores.pressure_blocks(topic, survey, most + 1))
        measures = list(site_scores.measure_blocks(study, topic, survey, min(most, 4)))
        blocks += [Columns(pressures, measures, 280)] if pressures and measures else [*pressures, *measures]
    for topic in topics:
        blocks += site_scores.history_blocks(study, topic, site.visits[topic.form.name], most)
    strips = [block for _, survey in latest for block in strip_blocks(survey)]
    blocks += [*strips, *wildlife.fish_blocks(study, site, most + 2), *wildlife.invertebrate_blocks(site)]
    if len(topics) == 1 and not strips:
        blocks += _observations(*latest[0])
    blocks += _notes([survey for _, survey in latest])
    photos, remark = album.of(site)
    blocks += [Heading("Photos", 3)] if photos or remark else []
    return Page([*blocks, *([aside(remark)] if remark else [])], photos)


def _masthead(site: Site, topic: Topic, survey: Survey, section: str) -> Masthead:
    said = [shortened(site.river or "", 100), shortened(site.position or "No position recorded", 60)]
    if topic.summary and len(scored := topic.summary.scored) > 1:
        values = [each.score.value for each in scored]
        if (value := topic.ranked[survey.id].score.value) is not None:
            place = f"{'equal ' if values.count(value) > 1 else ''}{values.index(value) + 1:,} of {len(scored):,}"
            said.append(f"Ranked {place} by {topic.summary.ranking.rules.short_label}, where 1 is the worst")
    return Masthead(name_of(survey, 200), remark="  ·  ".join(filter(None, said)), anchor=site.anchor, section=section)


def _map(study: Study, site: Site, topic: Topic, underlay: Underlay) -> list[Block]:
    points = study.points[topic.form.name]
    if site.anchor not in points:
        return []
    others = [point for anchor, point in points.items() if anchor != site.anchor]
    drawing = map_around(points[site.anchor], others, _MAP_WIDTH, _MAP_HEIGHT, underlay)
    return [drawing, *([aside(shortened(underlay.credit, 200))] if underlay.credit else [])]


def _observations(topic: Topic, survey: Survey) -> Iterator[Block]:
    """The answers themselves, where they are few, or where no score stands for them."""
    facts = []
    for key, cell in survey.form.fields.items():
        is_wanted = cell.kind not in ("file", "position") and key not in _SAID_ELSEWHERE and not key.startswith(RECORDED)
        if is_wanted and (answer := survey.answers.get(key)):
            if cell.codes:
                answer = ", ".join(cell.codes.meanings.get(code, code) for code in codes_in(answer))
            basis = Basis.INFERRED if key in survey.inferred else Basis.OBSERVED
            facts.append(Fact(shortened(cell.label, 60), shortened(f"{answer} {cell.unit}", 80), basis))
    if facts and (len(facts) <= _MOST_OBSERVATIONS or not topic.summary):
        said = [f"the first {_MOST_OBSERVATIONS} of {len(facts)}"] if len(facts) > _MOST_OBSERVATIONS else []
        said += ["~ is inferred"] if survey.inferred else []
        yield Heading("Observations", 3, "; ".join(said))
        yield Facts(facts[:_MOST_OBSERVATIONS], abreast=3)


def _notes(surveys: Sequence[Survey]) -> Iterator[Block]:
    noted = [survey for survey in surveys if survey.answers.get("notes")]
    for survey in noted:
        text, most = printable(survey.answers["notes"]), _LONGEST_NOTES // len(noted)
        if text.count("\n") >= _MOST_LINES // len(noted):
            text = one_line(text)
        said = [survey.form.title] if len(surveys) > 1 else []
        said += [day_of(survey), *(["shortened to fit the page"] if len(text) > most else [])]
        yield Heading("Surveyor's notes", 3, "; ".join(said))
        yield Prose(text if len(text) <= most else f"{text[:most].rstrip()}…", 9)

"""Each river's profile: its sites' scores in their order downstream, with the visit before."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from fieldkit.findings.scores import high_is_good, methods_of, number
from fieldkit.findings.wording import class_names, score_title
from fieldkit.reports.pdf.points import Point, labelled_markers, legend_of, point_of
from fieldkit.reports.pdf.study import Study, Topic, natural_order
from fieldkit.reports.template import ChartPlan
from fieldkit.scoring import Score
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted, folded
from fieldkit.writers.blocks import HALF_WIDTH, TEXT_WIDTH, Block, Columns, Heading, Together
from fieldkit.writers.drawing import FAINT, GREY, Drawing, Label, Marker, Shape, Stroke, Symbol, round_numbers
from fieldkit.writers.pdf import shortened
from fieldkit.writers.text import aside

_MOST_RIVERS = 24  # for each score
_MOST_IN_HALF_WIDTH = 12  # sites
_HEIGHT, _LEFT, _TOP, _BOTTOM = 124, 24, 14, 24  # points
_EARLIER = Symbol("dot", "#FFFFFF")


@dataclass(frozen=True)
class _Reach:
    survey: Survey
    score: Score
    value: float
    earlier: float | None  # at the visit before
    distance: float | None


def profile_blocks(study: Study, topic: Topic, plans: Sequence[ChartPlan]) -> Iterator[Block]:
    """For the score that the sites are ranked by, and any that the template asks for."""
    if not topic.has_scores:
        return
    methods = methods_of(topic.form, study.rulebook)
    ours = [plan for plan in plans if plan.kind == "profile" and methods.keys() & plan.scores]
    by_score = {topic.leading[0]: ours[0] if ours else ChartPlan("profile", (), "", False)}
    by_score |= {name: plan for plan in ours for name in plan.scores if name in methods}
    for name, plan in by_score.items():
        rivers = _rivers(study, topic, name, plan)
        if not rivers:
            continue
        shown = sorted(sorted(rivers, key=lambda river: -len(rivers[river]))[:_MOST_RIVERS], key=str.casefold)
        reaches = [reach for river in shown for reach in rivers[river]]
        rules = reaches[0].score.rules if len({each.score.rules for each in reaches}) == 1 else methods[name].rules
        remarks = ["higher is better" if high_is_good(methods[name]) else "lower is better"]
        if recorded := sum(bool(reach.score.recorded) for reach in reaches):
            remarks.append(f"as recorded in the source at {counted(recorded, 'site')}")
        legend = legend_of("", class_names(methods[name]), [_point(reach, 0, 0) for reach in reaches])
        before = [(_EARLIER, "the visit before")] if any(reach.earlier is not None for reach in reaches) else []
        yield Heading(score_title(rules), 2, "; ".join(remarks))
        yield replace(legend, entries=[*legend.entries, *before], leads=True)
        top = 1 if rules.is_suitability else max(map(_highest, reaches)) or 1
        yield from _in_rows([_chart(river, rivers[river], plan, top, is_alone=len(shown) == 1) for river in shown])
        if len(rivers) > len(shown):
            yield aside(f"There is no profile here of {counted(len(rivers) - len(shown), 'river')} with fewer sites.")


def _rivers(study: Study, topic: Topic, name: str, plan: ChartPlan) -> dict[str, list[_Reach]]:
    """Those with two scored sites or more, each worst first."""
    on_rivers: dict[str, list[Survey]] = {}
    for survey in topic.latest:
        if river := study.site_of(survey).river:
            on_rivers.setdefault(folded(river), []).append(survey)
    rivers = {}
    for surveys in (each for each in on_rivers.values() if len(each) > 1):
        reaches = [reach for survey in surveys if (reach := _reach(study, survey, name, plan.along))]
        if len(reaches) > 1:
            rivers[study.site_of(surveys[0]).river or ""] = reaches
    return rivers


def _reach(study: Study, survey: Survey, name: str, along: str) -> _Reach | None:
    score = study.scores(survey).get(name)
    if not score or (value := number(score)) is None:
        return None
    visits = study.site_of(survey).visits[survey.form.name]
    earlier = study.scores(visits[-2]).get(name) if len(visits) > 1 and visits[-2].date else None
    measured = [
        each for each in visits if along in each.answers and (cell := each.form.find(along)) and cell.is_numeric
    ]
    distance = float(measured[-1].answers[along]) if measured else None
    return _Reach(survey, score, value, number(earlier) if earlier else None, distance)


def _highest(reach: _Reach) -> float:
    return max(reach.value, reach.earlier or 0, float(reach.score.high or 0))


def _point(reach: _Reach, x: float, y: float) -> Point:
    return point_of(round(x, 2), round(y, 2), reach.survey, reach.score)


def _in_rows(charts: Sequence[Drawing]) -> Iterator[Block]:
    narrow = [chart for chart in charts if chart.width == HALF_WIDTH]
    yield from (Together([chart]) for chart in charts if chart.width != HALF_WIDTH)
    for first in range(0, len(narrow), 2):
        yield Columns([narrow[first : first + 1], narrow[first + 1 : first + 2]])


def _chart(river: str, reaches: Sequence[_Reach], plan: ChartPlan, top: float, *, is_alone: bool) -> Drawing:
    """Only sites that have distances are joined by a line, since only their order is known."""
    width = TEXT_WIDTH if is_alone or len(reaches) > _MOST_IN_HALF_WIDTH else HALF_WIDTH
    floor, lowest = _HEIGHT - _BOTTOM, min(0, *(reach.value for reach in reaches))

    def y_of(value: float) -> float:
        return floor - 6 - (value - lowest) / (top - lowest) * (floor - _TOP - 14)

    shapes: list[Shape] = [Label(0, 4, shortened(river, round(width / 5.5)), 7.5, "start", bold=True)]
    for value in round_numbers(lowest, top, 6):
        shapes.append(Stroke([(_LEFT, y_of(value)), (width, y_of(value))], FAINT, 0.4))
        shapes.append(Label(_LEFT - 3, y_of(value), f"{value:g}", 5.8, "end", GREY))
    measured = [reach for reach in reaches if reach.distance is not None]
    is_measured = len({reach.distance for reach in measured}) > 1 and len(measured) > len(reaches) / 2
    start, length = _LEFT + 14, width - _LEFT - 28
    if is_measured:
        distances = [reach.distance or 0 for reach in measured]
        least, most = min(distances), max(distances)
        upstream, downstream = (most, least) if plan.from_mouth else (least, most)
        ticks = round_numbers(least, most, width / 35)
        xs = [start + (each - upstream) / (downstream - upstream) * length for each in (*distances, *ticks)]
        for tick, x in zip(ticks, xs[len(measured) :], strict=True):
            shapes += [Stroke([(x, floor), (x, floor + 2)], GREY), Label(x, floor + 7, f"{tick:g}", 5.8, colour=GREY)]
        caption = f"{measured[0].survey.form.require(plan.along).full_label}; flow →"
        if len(measured) < len(reaches):
            caption += f"; {counted(len(reaches) - len(measured), 'site')} with none left out"
        reaches = measured
    else:
        order = sorted(natural_order(reach.survey) for reach in reaches)
        xs = [start + (order.index(natural_order(reach.survey)) + 0.5) / len(reaches) * length for reach in reaches]
        caption = "Sites in order of name: their distances along the river are not known"
    shapes.append(Stroke([(_LEFT, floor), (width, floor)], GREY))
    shapes.append(Label((_LEFT + width) / 2, floor + (17 if is_measured else 8), caption, 5.8, colour=GREY))
    points = [_point(reach, x, y_of(reach.value)) for reach, x in zip(reaches, xs, strict=False)]
    if is_measured:
        shapes.append(Stroke(sorted((point.x, point.y) for point in points), "#8A8A8A", 0.8))
    for reach, point in zip(reaches, points, strict=True):
        if reach.score.low is not None and reach.score.high is not None:
            ends = [(point.x, y_of(float(end))) for end in (reach.score.low, reach.score.high)]
            shapes.append(Stroke(ends, "#BBBBBB", 2))
        if reach.earlier is not None:
            shapes.append(Stroke([(point.x, point.y), (point.x, y_of(reach.earlier))], GREY, 0.3))
            shapes.append(Marker(point.x, y_of(reach.earlier), _EARLIER, 3))
    markers, _ = labelled_markers(points, 3.2 if len(points) < 60 else 2.2, (_LEFT, _TOP - 3, width, floor))
    return Drawing(width, _HEIGHT, [*shapes, *markers])

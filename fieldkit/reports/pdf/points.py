"""Sites as the points of a map or a chart: a symbol for the class of each, its name, and the legend."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from fieldkit.reports.pdf.wording import name_of
from fieldkit.scoring import Score
from fieldkit.survey.survey import Survey
from fieldkit.writers.blocks import Legend
from fieldkit.writers.drawing import GREY, Label, Marker, Shape, Stroke, Symbol, class_symbol, text_width
from fieldkit.writers.labels import Box, LabelPlacer

_PLAIN, _BETWEEN, _WITHHELD, _UNSURE = Symbol("dot"), Symbol("plus"), Symbol("cross", GREY), Symbol("ring")
_LONGEST_NAME = 24
_NAME_SIZE = 5.8
_GAPS = (1, 7, 14)
_ALWAYS_NAMED = 3


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    name: str
    symbol: Symbol
    is_unsure: bool  # a draft, or partly inferred
    is_prominent: bool = False
    clearance: float = 0  # that its name keeps, if that is more than its marker's radius


def symbol_of(score: Score | None) -> Symbol:
    if score is None:
        return _PLAIN
    if score.value is None:
        return _WITHHELD
    return class_symbol(score.grade, score.scale) or (_BETWEEN if score.class_range else _PLAIN)


def point_of(x: float, y: float, survey: Survey, score: Score | None) -> Point:
    is_unsure = survey.status == "draft" or bool(score and score.inferred)
    has_value = score is not None and score.value is not None
    return Point(x, y, name_of(survey, _LONGEST_NAME), symbol_of(score), is_unsure and has_value)


def legend_of(title: str, class_names: dict[str, str], points: Sequence[Point]) -> Legend:
    """Every class, best first, and whichever other symbols these points have."""
    entries = [(class_symbol(grade, list(class_names)) or _PLAIN, name) for grade, name in class_names.items()]
    others = {_BETWEEN: "between classes", _WITHHELD: "withheld", _PLAIN: "no class" if class_names else "site"}
    used = {point.symbol for point in points}
    entries += [(symbol, name) for symbol, name in others.items() if symbol in used]
    if any(point.is_unsure for point in points):
        entries.append((_UNSURE, "draft or partly inferred"))
    return Legend(title, entries)


def labelled_markers(
    points: Sequence[Point], radius: float, frame: Box, taken: Iterable[Box] = (), most_named: int = 60
) -> tuple[list[Shape], int]:
    """The shapes, with the first point on top; and how many names found no room. The first few may hide a marker."""
    ring = radius * 1.2 + 1.6
    circles = [(point.x, point.y, point.clearance or (ring if point.is_unsure else radius)) for point in points]
    placer = LabelPlacer(frame, circles, taken, _GAPS)
    named = [point for point in points if point.name]
    ties, labels = list[Shape](), list[Shape]()
    for number, point in enumerate(named[:most_named]):
        size = _NAME_SIZE + 1 if point.is_prominent else _NAME_SIZE
        extent = text_width(point.name, size, point.is_prominent) + 3, size + 2
        if place := placer.place((point.x, point.y), extent, may_cover=number < _ALWAYS_NAMED):
            labels.append(Label(place.x, place.y, point.name, size, bold=point.is_prominent, backed=True))
            ties += [Stroke([(point.x, point.y), place.tie], GREY, 0.3)] if place.tie else []
    markers: list[Shape] = []
    for point in reversed(points):
        markers.append(Marker(point.x, point.y, point.symbol, radius))
        markers += [Marker(point.x, point.y, _UNSURE, ring)] if point.is_unsure else []
    return [*ties, *markers, *labels], len(named) - len(labels)

"""Maps of sites, with a scale and labels that do not collide. Groups that lie far apart each have a close-up."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fieldkit.reports.pdf.points import Point, labelled_markers
from fieldkit.reports.pdf.underlay import Underlay
from fieldkit.reports.pdf.view import Degrees, View, middle_of, offsets_m
from fieldkit.writers.drawing import (
    FAINT,
    GREY,
    Drawing,
    Label,
    Marker,
    Shape,
    Stroke,
    Symbol,
    round_numbers,
    round_step,
    text_width,
)
from fieldkit.writers.labels import Box

_GAP = 4  # points, between panels
_CELLS = 12  # across a map. Sites with an empty one between them are in different groups
_TIGHT = 1 / 5  # of a map: a group that is smaller than this is worth a close-up
_FEWEST_IN_A_GROUP = 3
_NEIGHBOURS, _NEIGHBOURHOOD_M = 5, 15_000  # a site's own map reaches to so many others, if they are so near
_MOST_DRAWN_NEARBY, _MOST_NAMED_NEARBY = 60, 8
_EVEN_SCALE_DEGREES = 6  # of latitude. On a taller map the scale bar says where it is true
_CROWDED, _NAMED_IN_A_CROWD = 1000, 12  # with fewer square points than this for each site, only so many are named
_TINY = 5


@dataclass(frozen=True)
class SiteMap:
    drawing: Drawing
    unnamed: int  # how many sites found no room for their names


class _Panel(NamedTuple):
    x: float
    y: float
    width: float
    height: float


def _places(sites: Sequence[Point]) -> Degrees:
    return np.array([(site.x, site.y) for site in sites])


def map_of(sites: Sequence[Point], width: float, height: float, underlay: Underlay) -> SiteMap:
    """Each site's x and y are its longitude and latitude. The first are drawn on top, and named first."""
    places = _places(sites)
    groups = [
        group for group in _groups(places, np.arange(len(sites))) if _FEWEST_IN_A_GROUP <= len(group) < len(sites)
    ]
    groups = sorted(groups, key=len, reverse=True)[: 5 if height > 400 else 3]
    overview, *close_ups = _panels(len(groups), width, height)
    whole, drawings, unnamed = list(sites), [], 0
    for letter, group, panel in zip("ABCDE", groups, close_ups, strict=False):
        view = View.holding(places[group], panel.width, panel.height)
        close_up = _draw(view, [sites[row] for row in group], underlay, title=letter)
        drawings.append(replace(close_up.drawing, x=panel.x, y=panel.y))
        unnamed += close_up.unnamed
        for row in group:
            whole[row] = replace(sites[row], name="")
        whole[group[0]] = replace(sites[group[0]], name=letter, is_prominent=True)
    whole.sort(key=lambda site: not site.is_prominent)
    first = _draw(View.holding(places, overview.width, overview.height), whole, underlay)
    return SiteMap(Drawing(width, height, [first.drawing, *drawings]), unnamed + first.unnamed)


def map_around(site: Point, others: Sequence[Point], width: float, height: float, underlay: Underlay) -> Drawing:
    sites = [replace(site, is_prominent=True), *others]
    distances = np.linalg.norm(offsets_m(_places(sites), site.x, site.y), axis=1)
    nearest = np.argsort(distances, kind="stable")[:_MOST_DRAWN_NEARBY]
    sites = [sites[row] if n <= _MOST_NAMED_NEARBY else replace(sites[row], name="") for n, row in enumerate(nearest)]
    held = int((distances[nearest[: _NEIGHBOURS + 1]] <= _NEIGHBOURHOOD_M).sum())
    view = View.holding(_places(sites[:held]), width, height, (site.x, site.y))
    return _draw(view, sites, underlay, ringed=True).drawing


def _groups(places: Degrees, rows: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    """These rows as one group; or as several, if a good part of them would be lost in a blot on one map."""
    from scipy import ndimage

    metres = offsets_m(places[rows], *middle_of(places[rows]))
    extent = np.ptp(metres, axis=0).max()
    if extent < _NEIGHBOURHOOD_M / 3:
        return [rows]
    cells = tuple(((metres - metres.min(axis=0)) / extent * _CELLS).astype(int).T)
    occupied = np.zeros((_CELLS + 1, _CELLS + 1), bool)
    occupied[cells] = True
    numbers = ndimage.label(occupied, np.ones((3, 3)))[0][cells]
    parts = [numbers == number for number in np.unique(numbers)]
    tight = [part for part in parts if np.ptp(metres[part], axis=0).max() < _TIGHT * extent]
    if sum(part.sum() for part in tight if part.sum() >= _FEWEST_IN_A_GROUP) < len(rows) / 2 or len(parts) > _CELLS:
        return [rows]
    return [group for part in parts for group in _groups(places, rows[part])]


def _panels(close_ups: int, width: float, height: float) -> list[_Panel]:
    """That of all the sites, and then the close-ups, of which the first is largest."""
    if close_ups == 0:
        return [_Panel(0, 0, width, height)]
    narrow = width * (0.5 if close_ups > 2 else 0.36)
    in_the_right = (close_ups + 1) // 2

    def column(x: float, across: float, count: int) -> list[_Panel]:
        down = (height + _GAP) / count
        return [_Panel(x, row * down, across, down - _GAP) for row in range(count)]

    overview, *left = column(0, narrow - _GAP, close_ups + 1 - in_the_right)
    return [overview, *column(narrow, width - narrow, in_the_right), *left]


def _draw(view: View, sites: Sequence[Point], underlay: Underlay, title: str = "", ringed: bool = False) -> SiteMap:
    on_page = view.on_page(_places(sites)).round(2).tolist()
    points = [replace(site, x=x, y=y) for site, (x, y) in zip(sites, on_page, strict=True)]
    points = [point for point in points if 0 <= point.x <= view.width and 0 <= point.y <= view.height]
    scale, scale_box = _scale_bar(view)
    corners = [Label(view.width - 4, 7, "N↑", 6.5, "end", backed=True)]
    corners += [Label(4, 8, title, 8, "start", bold=True, backed=True)] if title else []
    taken = [scale_box, *map(_box_of, corners)]
    lines, degrees = _graticule(view, taken)
    room = view.width * view.height / len(points)
    radius = float(np.clip(math.sqrt(room) / 9, 1.6, 4))
    if ringed:
        points[0] = replace(points[0], clearance=7.5)
    most_named = len(points) if room > _CROWDED else _NAMED_IN_A_CROWD
    frame = (2, 2, view.width - 2, view.height - 2)
    markers, unnamed = labelled_markers(points, radius, frame, [*taken, *map(_box_of, degrees)], most_named)
    halo = [Marker(points[0].x, points[0].y, Symbol("halo"), 7.5)] if ringed else []
    shapes = [*underlay.under(view), *lines, *degrees, *markers, *halo, *scale, *corners]
    return SiteMap(Drawing(view.width, view.height, shapes, framed=True), unnamed)


def _box_of(label: Label) -> Box:
    width = text_width(label.text, label.size, label.bold)
    left = label.x - {"start": 0, "middle": width / 2, "end": width}[label.anchor]
    return left - 1, label.y - label.size * 0.7, left + width + 1, label.y + label.size * 0.7


def _scale_bar(view: View) -> tuple[list[Shape], Box]:
    metres = round_step(view.metres_a_point * min(view.width / 3, 90))
    words = f"{metres / 1000:,g} km" if metres >= 1000 else f"{metres:g} m"
    _, south, _, north = view.bounds
    if north - south > _EVEN_SCALE_DEGREES:
        words += f" at {_in_degrees(round(view.latitude), 'NS')}"
    right, y = view.width - 6, view.height - 6
    left = right - metres / view.metres_a_point
    label = Label(right - 2, y - 6, words, 6, "end", backed=True)
    bar = Stroke([(left, y - 3), (left, y), (right, y), (right, y - 3)], thickness=0.8)
    return [label, bar], (min(left, _box_of(label)[0]) - 2, y - 11, view.width, view.height)


def _in_degrees(degrees: float, hemispheres: str) -> str:
    degrees = round((degrees + 180) % 360 - 180, 6)
    return f"{abs(degrees):g}°{hemispheres[degrees < 0] if degrees else ''}"


def _graticule(view: View, taken: Sequence[Box]) -> tuple[list[Stroke], list[Label]]:
    lines, labels = [], list[Label]()
    for line, label in _meridians_and_parallels(view):
        lines.append(line)
        left, top, right, bottom = _box_of(label)
        is_inside = left > 0 and top > 0 and right < view.width and bottom < view.height
        others = [*taken, *map(_box_of, labels)]
        if is_inside and not any(
            left < box[2] and right > box[0] and top < box[3] and bottom > box[1] for box in others
        ):
            labels.append(label)
    return lines, labels


def _meridians_and_parallels(view: View) -> Iterator[tuple[Stroke, Label]]:
    west, south, east, north = view.bounds
    for latitude in round_numbers(max(south, -90), min(north, 90), 1 + view.height / 60):
        y = (north - latitude) / (north - south) * view.height
        label = Label(2, y - 4, _in_degrees(latitude, "NS"), _TINY, "start", GREY)
        yield Stroke([(0, y), (view.width, y)], FAINT, 0.3), label
    for longitude in round_numbers(west, east, 1 + view.width / 70):
        x = (longitude - west) / (east - west) * view.width
        label = Label(x + 2, view.height - 4.5, _in_degrees(longitude, "EW"), _TINY, "start", GREY)
        yield Stroke([(x, 0), (x, view.height)], FAINT, 0.3), label

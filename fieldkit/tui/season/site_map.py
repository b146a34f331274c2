"""A small map of the sites, in characters, with north at the top."""

import math
from collections.abc import Mapping

from fieldkit.tui.colours import state_style
from fieldkit.tui.paint import Spans
from fieldkit.tui.season.overview import Point

_KM_PER_DEGREE = 111.2
_NEAR_KM = 150  # sites farther off than this would squeeze a catchment into one character
_LEAST_KM_PER_COLUMN = 0.05
_SCALES_KM = (0.2, 0.5, 1, 2, 5, 10, 20, 50, 100)
# In the order in which they cover each other, with the mark for a terminal that has only ASCII.
_MARKS = {"": "·.", "done": "●*", "not accessible": "xx", "to do": "○o", "draft": "++"}


class SiteMap:
    """The frame stays put for as long as the selected site is in it, so moving down a list only moves the mark."""

    def __init__(self, points: Mapping[str, Point], centre: str, width: int, height: int) -> None:
        self.points, self.width, self.height = points, width, height
        origin = points.get(centre) or next(iter(points.values()))
        across = _KM_PER_DEGREE * math.cos(math.radians(origin.latitude))
        near = {}
        for name, (latitude, longitude, _) in points.items():
            east, north = (longitude - origin.longitude) * across, (latitude - origin.latitude) * _KM_PER_DEGREE
            if abs(east) < _NEAR_KM and abs(north) < _NEAR_KM:
                near[name] = east, north
        eastings, northings = zip(*near.values(), strict=True)
        west, east, south, north = min(eastings), max(eastings), min(northings), max(northings)
        columns, rows = width - 3, height - 2  # a character is about twice as tall as it is wide
        self.km_per_column = km = max((east - west) / columns, (north - south) / (2 * rows), _LEAST_KM_PER_COLUMN)
        left, top = (west + east - columns * km) / 2, (south + north) / 2 + rows * km
        self.places = {name: (round((top - y) / (2 * km)), 1 + round((x - left) / km)) for name, (x, y) in near.items()}
        order = list(_MARKS)
        by_state = sorted(near, key=lambda name: order.index(points[name].state))
        self._states = {self.places[name]: points[name].state for name in by_state}

    def suits(self, points: Mapping[str, Point], site: str, width: int, height: int) -> bool:
        is_same = points is self.points and (width, height) == (self.width, self.height)
        return is_same and (site in self.places or site not in points)

    def lines(self, site: str, *, ascii_only: bool) -> list[Spans]:
        def mark(state: str) -> tuple[str, str]:
            return _MARKS[state][ascii_only], state_style(state) if state else "faint"

        marks = {place: mark(state) for place, state in self._states.items()}
        if site in self.places:
            marks[self.places[site]] = ("@", "cursor")
        lines: list[Spans] = [[] for _ in range(self.height - 1)]
        edges = [0] * len(lines)
        for y, x in sorted(marks):
            lines[y] += [(" " * (x - edges[y]), ""), marks[y, x]] if x > edges[y] else [marks[y, x]]
            edges[y] = x + 1
        km = max((each for each in _SCALES_KM if each / self.km_per_column <= 12), default=_SCALES_KM[0])
        legend: Spans = [(f"|{'─' * (round(km / self.km_per_column) - 1)}| {km:g} km ", "faint")]
        for state in ("done", "draft", "to do"):
            legend += [(" ", ""), mark(state), (f" {state}", "faint")]
        return [*lines, legend]

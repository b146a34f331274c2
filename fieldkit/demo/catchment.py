"""The courses of nine constructed rivers. They lie in a square of the British grid, but none of them exists."""

import json
import math
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

from fieldkit.survey.positions import parse_position

Point = tuple[float, float]  # kilometres east and north of the square's corner

_SQUARE = "NY"
_STEPS = 240


@dataclass(frozen=True)
class River:
    name: str
    source: Point
    mouth: Point
    bow_km: float  # how far its valley swings to the left of the straight line

    @cached_property
    def course(self) -> list[Point]:
        east, north = self.mouth[0] - self.source[0], self.mouth[1] - self.source[1]
        straight_km = math.hypot(east, north)
        points = []
        for step in range(_STEPS + 1):
            share = step / _STEPS
            km = share * straight_km
            bends_km = 0.9 * math.sin(km / 1.9 + self.bow_km) + 0.35 * math.sin(km / 0.7) + 0.12 * math.sin(km / 0.27)
            aside = (self.bow_km + bends_km) * math.sin(math.pi * share) / straight_km
            points.append(
                (self.source[0] + share * east - aside * north, self.source[1] + share * north + aside * east)
            )
        return points

    @cached_property
    def _distances_km(self) -> list[float]:
        return [0, *accumulate(math.dist(*ends) for ends in pairwise(self.course))]

    @property
    def length_km(self) -> float:
        return self._distances_km[-1]

    def point(self, km: float) -> Point:
        """The place that is so far downstream of the source."""
        step = max(bisect_left(self._distances_km, km), 1)
        (east, north), (next_east, next_north) = self.course[step - 1 : step + 1]
        share = (km - self._distances_km[step - 1]) / (self._distances_km[step] - self._distances_km[step - 1])
        return east + share * (next_east - east), north + share * (next_north - north)

    def place(self, form: str, km: float) -> dict[str, str]:
        """The answers by which a form says where its site is."""
        position = _grid_reference(self.point(km))
        if form == "qhei":
            return {"river": self.name, "position": position, "river_mile": _figure((self.length_km - km) / 1.609)}
        if form == "trout":
            return {"river": self.name, "position": position, "distance_from_spring": _figure(km)}
        return {
            "river": self.name,
            "position.spot1": _grid_reference(self.point(km - 0.25)),
            "position.spot6": position,
            "position.end": _grid_reference(self.point(km + 0.25)),
            "spot1_end": "upstream",
            "map.source_distance_km": _figure(km),
        }


def _figure(value: float) -> str:
    return f"{round(value, 1):g}"


def _grid_reference(point: Point) -> str:
    return f"{_SQUARE} {round(100 * point[0]):04} {round(100 * point[1]):04}"


WATER = River("Constructed Water", (52, 44), (86, 26), -2)
BURN = River("Constructed Burn", (74, 50), WATER.point(34), 2)
TROUT_STREAMS = (
    River("Constructed Gill", (48, 30), WATER.point(14), -1),
    River("Constructed Dike", (61, 53), WATER.point(17), 1.5),
    River("Constructed Sike", (55, 22), WATER.point(24), -1.5),
    River("Constructed Leat", (88, 49), BURN.point(12), 1),
)
FARM_STREAMS = (
    River("Constructed Creek", (62, 18), WATER.point(31), -1.5),
    River("Constructed Fork", (93, 42), WATER.point(39), -1),
    River("Constructed Run", (72, 14), WATER.point(41), -1.5),
)


def river_lines() -> str:
    """Every river's course, as GeoJSON."""
    features = []
    for river in (WATER, BURN, *TROUT_STREAMS, *FARM_STREAMS):
        places = (parse_position(_grid_reference(point)).latitude_longitude() for point in river.course)
        line = [[round(longitude, 5), round(latitude, 5)] for latitude, longitude in places]
        geometry = {"type": "LineString", "coordinates": line}
        features.append({"type": "Feature", "properties": {"name": river.name}, "geometry": geometry})
    return json.dumps({"type": "FeatureCollection", "features": features})

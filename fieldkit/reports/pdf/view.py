"""The part of the earth that a map shows. North is up, and the scale is true at its middle latitude."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

Degrees = NDArray[np.float64]  # a row of longitude and latitude for each place

METRES_A_DEGREE = 111_195  # of latitude, on a sphere of the earth's mean radius

_LEAST_ACROSS_M = 1500
_MARGIN = 22  # points, between the outermost site and the frame


def offsets_m(places: Degrees, longitude: float, latitude: float) -> NDArray[np.float64]:
    """How far east and north of a place each of the others lies, going the shorter way round the earth."""
    east = ((places[:, 0] - longitude + 180) % 360 - 180) * _narrowing(latitude)
    return METRES_A_DEGREE * np.column_stack([east, places[:, 1] - latitude])


def _narrowing(latitude: float) -> float:
    return max(math.cos(math.radians(latitude)), 0.01)


def middle_of(places: Degrees) -> tuple[float, float]:
    """Longitudes run east from the widest gap between them, so that sites may lie on both sides of 180 degrees."""
    longitudes = np.sort(places[:, 0])
    gaps = np.diff(longitudes, append=longitudes[0] + 360)
    opposite = longitudes[gaps.argmax()] + gaps.max() / 2
    return float(opposite % 360 - 180), float(places[:, 1].min() + places[:, 1].max()) / 2


@dataclass(frozen=True)
class View:
    longitude: float  # of its middle
    latitude: float
    metres_a_point: float
    width: float
    height: float

    @classmethod
    def holding(cls, places: Degrees, width: float, height: float, middle: tuple[float, float] | None = None) -> Self:
        middle = middle or middle_of(places)
        across_m, down_m = 2 * np.abs(offsets_m(places, *middle)).max(axis=0)
        margin = min(_MARGIN, min(width, height) / 5)
        scale = max(across_m / (width - 2 * margin), down_m / (height - 2 * margin), _LEAST_ACROSS_M / width)
        return cls(*middle, float(scale), width, height)

    def on_page(self, places: Degrees) -> NDArray[np.float64]:
        offsets = offsets_m(places, self.longitude, self.latitude) / self.metres_a_point
        return np.column_stack([self.width / 2 + offsets[:, 0], self.height / 2 - offsets[:, 1]])

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """West, south, east and north."""
        degrees_a_point = self.metres_a_point / METRES_A_DEGREE
        across, down = self.width / 2 * degrees_a_point / _narrowing(self.latitude), self.height / 2 * degrees_a_point
        return self.longitude - across, self.latitude - down, self.longitude + across, self.latitude + down

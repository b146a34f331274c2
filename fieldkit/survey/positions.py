"""Positions. The text is kept as typed; this module checks it, and finds its latitude and longitude."""

import math
import re
from dataclasses import dataclass

from fieldkit.errors import AnswerError
from fieldkit.survey.wording import quoted

EXAMPLES = "TQ 0263 9897, O 159 346, 51.68 -0.52, 51 40 48N 0 31 05W, or 103218 170627 EPSG:31370"

WGS84, BRITISH_GRID, IRISH_GRID = 4326, 27700, 29903

_LETTERS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"  # a five-by-five square, row by row from the north-west; no I
_GRID_REFERENCE = re.compile(r"([A-HJ-Z]{1,2}) *([0-9]+) *([0-9]*)")
_EPSG = re.compile(r"\(?EPSG[: ]*([0-9]{4,6})\)?")
_NUMBER = r"[0-9]+(?:[.,][0-9]+)?"
_SIGNED = rf"([+-]?{_NUMBER}(?:E[+-][0-9]{{1,2}})?)\u00b0?"  # spreadsheets write 5.18E+01
_PAIR = re.compile(rf"{_SIGNED}(?:[,;/]? +|[;/]){_SIGNED}")
_TIGHT_PAIR = re.compile(r"([+-]?[0-9]+\.[0-9]+|[0-9]{4,}),([+-]?[0-9]+\.[0-9]+|[0-9]{4,})")
_ANGLE_MARKS = re.compile(r"[\u00b0\u00ba'\"\u2019\u201d\u2032\u2033:;]|,(?![0-9])|(?<=[NSEW]),")
_ANGLE = rf"({_NUMBER}(?: +{_NUMBER}){{0,2}})"
_LETTER_LAST = re.compile(rf"{_ANGLE} *([NSEW]) *{_ANGLE} *([NSEW])")
_LETTER_FIRST = re.compile(rf"([NSEW]) *{_ANGLE} *([NSEW]) *{_ANGLE}")


@dataclass(frozen=True)
class Position:
    """Easting and northing, or longitude and latitude, in the system that `epsg` names."""

    x: float
    y: float
    epsg: int

    def latitude_longitude(self) -> tuple[float, float]:
        """WGS84 degrees. A grid reference gives the south-west corner of its square."""
        if self.epsg == WGS84:
            return self.y, self.x
        from fieldkit.survey.coordinates import to_degrees  # slow to import, and most commands convert nothing

        longitude, latitude = to_degrees(self.epsg).transform(self.x, self.y)
        return latitude, longitude


def parse_position(text: str) -> Position:
    """Read a British or Irish grid reference, degrees, or an easting and a northing with an EPSG code."""
    upper = " ".join(text.upper().replace("\u2212", "-").split())
    try:
        if match := _GRID_REFERENCE.fullmatch(upper):
            return _grid_reference(*match.groups())
        if match := _EPSG.search(upper):
            return _projected(_EPSG.sub("", upper).strip(" ,;"), int(match[1]))
        return _degrees(upper)
    except ValueError as error:
        raise AnswerError(f"{quoted(text)} is not a position: {error}") from None


def check_position(text: str) -> None:
    """Refuse a new position that cannot be read, or that lies outside the area of its coordinate system."""
    position = parse_position(text)
    if _EPSG.search(text.upper()):
        from fieldkit.survey.coordinates import misplacement  # slow to import

        if fault := misplacement(position.epsg, position.x, position.y):
            raise AnswerError(f"{quoted(text)} {fault}")


def parse_angle(text: str, hemispheres: str) -> float:
    """A latitude or longitude alone, in degrees or in degrees, minutes and seconds. `hemispheres` is NS or EW."""
    bare = " ".join(_ANGLE_MARKS.sub(" ", text.upper().replace("\u2212", "-")).split())
    match = re.fullmatch(rf"([-+{hemispheres}]?) *{_ANGLE} *([{hemispheres}]?)", bare)
    try:
        if not match or (match[1] and match[3]):
            raise ValueError(f"write it as 51.68 or 51 40 48{hemispheres[0]}")
        return -_angle(match[2]) if (match[1] or match[3]) in ("-", hemispheres[1]) else _angle(match[2])
    except ValueError as error:
        raise AnswerError(f"{quoted(text)} is not an angle: {error}") from None


def distance_m(one: Position, other: Position) -> float:
    import pyproj

    (latitude, longitude), (other_latitude, other_longitude) = one.latitude_longitude(), other.latitude_longitude()
    return float(pyproj.Geod(ellps="WGS84").inv(longitude, latitude, other_longitude, other_latitude)[2])


def _square(letter: str) -> tuple[int, int]:
    row, column = divmod(_LETTERS.index(letter), 5)
    return column, 4 - row


def _grid_reference(letters: str, first: str, second: str) -> Position:
    figures = first + second
    if len(figures) not in (6, 8, 10) or (second and len(first) != len(second)):
        raise ValueError("a grid reference has 6, 8 or 10 figures, half east and half north")
    east, north = _square(letters[-1])
    if len(letters) == 2:
        big_east, big_north = _square(letters[0])
        east, north = east + 5 * (big_east - 2), north + 5 * (big_north - 1)  # the origin is in square S
        if not (0 <= east < 7 and 0 <= north < 13):
            raise ValueError(f"{letters} is not a square of the British grid")
    half = len(figures) // 2
    step_m = 10 ** (5 - half)
    return Position(
        east * 100_000 + int(figures[:half]) * step_m,
        north * 100_000 + int(figures[half:]) * step_m,
        BRITISH_GRID if len(letters) == 2 else IRISH_GRID,
    )


def _pair(text: str) -> tuple[float, float]:
    match = _PAIR.fullmatch(text) or _TIGHT_PAIR.fullmatch(text)
    if not match:
        raise ValueError(f"write it as {EXAMPLES}")
    return float(match[1].replace(",", ".")), float(match[2].replace(",", "."))


def _projected(numbers: str, epsg: int) -> Position:
    position = Position(*_pair(numbers), epsg)
    latitude, longitude = position.latitude_longitude()
    if not (math.isfinite(latitude) and abs(latitude) <= 90 and abs(longitude) <= 180):
        raise ValueError(f"it lies outside EPSG:{epsg}; give the easting, then the northing")
    return position


def _degrees(text: str) -> Position:
    bare = " ".join(_ANGLE_MARKS.sub(" ", text).split())
    if match := _LETTER_LAST.fullmatch(bare):
        angles = {match[2]: match[1], match[4]: match[3]}
    elif match := _LETTER_FIRST.fullmatch(bare):
        angles = {match[1]: match[2], match[3]: match[4]}
    else:
        angles = {}
    if not angles:
        latitude, longitude = _pair(text)
    elif len(angles.keys() & "NS") == len(angles.keys() & "EW") == 1:
        latitude = _angle(angles.get("N", "0")) - _angle(angles.get("S", "0"))
        longitude = _angle(angles.get("E", "0")) - _angle(angles.get("W", "0"))
    else:
        raise ValueError("one angle needs N or S, and the other E or W")
    if abs(latitude) > 90 or abs(longitude) > 180:
        raise ValueError(
            "latitude is at most 90 and longitude 180; for an easting and a northing add a code, as in EPSG:27700"
        )
    return Position(longitude, latitude, WGS84)


def _angle(text: str) -> float:
    degrees, *finer = (float(part.replace(",", ".")) for part in text.split())
    if any(part >= 60 for part in finer):
        raise ValueError("minutes and seconds are under 60")
    return degrees + sum(part / 60.0**place for place, part in enumerate(finer, 1))

"""Where the names of a chart's points can go. Excel would print them over one another."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

MOST_LABELS = 30

_LETTER_PX, _LINE_PX, _MARKER_PX = 5.8, 13, 4  # for type of 7 points


class _Box(NamedTuple):
    left: float
    right: float
    bottom: float
    top: float

    def overlaps(self, other: "_Box") -> bool:
        is_level = self.bottom < other.top and other.bottom < self.top
        return is_level and self.left < other.right and other.left < self.right


def round_limits(values: Sequence[float]) -> tuple[float, float]:
    """The ends of an axis from 0, which leave a little room past the values."""
    highest = max(*values, 0) * 1.05 or 1
    step = 10 ** math.floor(math.log10(highest / 2))
    return math.floor(min(*values, 0) / step) * step, math.ceil(highest / step) * step


def _boxes_round(x: float, y: float, name: str) -> Iterator[tuple[str, _Box]]:
    width, gap, half = _LETTER_PX * len(name), _MARKER_PX + 1, _LINE_PX / 2
    yield "above", _Box(x - width / 2, x + width / 2, y + gap, y + gap + _LINE_PX)
    yield "right", _Box(x + gap, x + gap + width, y - half, y + half)
    yield "left", _Box(x - gap - width, x - gap, y - half, y + half)
    yield "below", _Box(x - width / 2, x + width / 2, y - gap - _LINE_PX, y - gap)


def sides_for_labels(
    points_px: Sequence[tuple[float, float]], names: Sequence[str], width_px: float, height_px: float
) -> dict[int, str]:
    """The side for each name that finds room, by its place in `names`. Earlier names choose first.

    Points are measured from the bottom left of the plot. Those beyond the last name are only kept clear of.
    """
    places = {(round(x), round(y)) for x, y in points_px}
    taken = [_Box(x - _MARKER_PX, x + _MARKER_PX, y - _MARKER_PX, y + _MARKER_PX) for x, y in places]
    sides: dict[int, str] = {}
    for place, ((x, y), name) in enumerate(zip(points_px, names[: 4 * MOST_LABELS], strict=False)):
        for side, box in _boxes_round(x, y, name):
            is_inside = box.left >= 0 and box.right <= width_px and box.bottom >= 0 and box.top <= height_px + _LINE_PX
            if is_inside and len(sides) < MOST_LABELS and not any(map(box.overlaps, taken)):
                sides[place] = side
                taken.append(box)
                break
    return sides

"""How many fish there are of each length."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from fieldkit.scoring.fishing import Fish

_WIDTHS_CM = (0.5, 1.0, 2.0, 5.0, 10.0)
_MOST_BINS = 30


class Bin(NamedTuple):
    from_cm: float
    to_cm: float  # a fish of just this length is in the next bin
    fish: int


def length_frequency(fish: Sequence[Fish]) -> list[Bin]:
    """The narrowest round bins that are few enough to read, from the shortest fish to the longest."""
    measured = [(each.length_cm, each.number) for each in fish if each.length_cm is not None]
    if not measured:
        return []
    span_cm = max(measured)[0] - min(measured)[0]
    width = next((width for width in _WIDTHS_CM if span_cm / width < _MOST_BINS), _WIDTHS_CM[-1])
    counts: Counter[int] = Counter()
    for length_cm, number in measured:
        counts[int(length_cm // width)] += number
    return [Bin(n * width, (n + 1) * width, counts[n]) for n in range(min(counts), max(counts) + 1)]

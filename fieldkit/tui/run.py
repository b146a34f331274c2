"""The run: the cells that have been keyed one after another, with the keys of each, so that they can be shifted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

_LONGEST = 60


class Place(NamedTuple):
    key: str  # of the cursor's cell
    depth: int  # of the draft's undo steps


@dataclass(frozen=True)
class Stroke:
    start: Place
    keys: tuple[str, ...]


class Run:
    """Anything but keying straight on, such as a move or an undo, leaves another place, and so starts a new run."""

    def __init__(self) -> None:
        self._strokes: list[Stroke] = []
        self._end: Place | None = None

    def strokes(self, here: Place) -> list[Stroke]:
        return self._strokes if here == self._end else []

    def add(self, start: Place, keys: Sequence[str], end: Place) -> None:
        self._strokes = [*self.strokes(start)[-_LONGEST:], Stroke(start, tuple(keys))]
        self._end = end

    def extend(self, start: Place, keys: Sequence[str], end: Place) -> None:
        """More keys for the cell just filled."""
        if self._end and self._strokes and self._end.depth == start.depth and self._strokes[-1].start.key == start.key:
            last = self._strokes.pop()
            self._strokes.append(Stroke(last.start, (*last.keys, *keys)))
            self._end = end

    @property
    def end(self) -> Place | None:
        return self._end

"""Which changes of a record had seen which."""

import itertools
import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from graphlib import TopologicalSorter

from fieldkit.store.change import Change

Write = tuple[str, str | None]  # a change's id, and the value that it gave a key

_STRETCH = 500  # changes


class Descent:
    """Each change is one bit, and a set of changes is an integer. A change's `lineage` is itself and all it saw."""

    def __init__(self, changes: Iterable[Change]) -> None:
        self.changes = _by_time(changes)
        self.order = _parents_first(self.changes)
        self.bits = {id_: 1 << place for place, id_ in enumerate(self.order)}
        self.lineage: dict[str, int] = {}
        for id_ in self.order:
            self.lineage[id_] = self.bits[id_] | self.seen_by(self.changes[id_].parents)

    def seen_by(self, ids: Iterable[str]) -> int:
        seen = 0
        for id_ in ids:
            seen |= self.lineage[id_]
        return seen

    def latest(self, writes: Sequence[Write], within: int = -1) -> list[Write]:
        """Of the writes to one key, parents first, those in the set `within` that no later one there has seen."""
        latest, unseen = [], within
        for write in reversed(writes):
            if self.bits[write[0]] & unseen:
                latest.append(write)
                unseen &= ~self.lineage[write[0]]
                if not unseen & (self.bits[write[0]] - 1):  # the rest come before it, and so have lower bits
                    break
        return latest


def distinct_values(writes: Sequence[Write]) -> list[str | None]:
    if len(writes) == 1:
        return [writes[0][1]]
    return sorted({value for _, value in writes}, key=lambda value: (value is None, value))


def heads_of(changes: Iterable[Change]) -> tuple[str, ...]:
    """The changes that no other has seen."""
    ids, parents = set(), set[str]()
    for change in changes:
        ids.add(change.id)
        parents.update(change.parents)
    return tuple(sorted(ids - parents))


def leading_to(heads: Iterable[str], changes: Sequence[Change]) -> list[Change]:
    """These changes and all that they saw, in the given order."""
    by_id, wanted, found = {change.id: change for change in changes}, list(heads), set()
    while wanted:
        if (id_ := wanted.pop()) not in found:
            found.add(id_)
            wanted += by_id[id_].parents
    return [change for change in changes if change.id in found]


def stretches(changes: Iterable[Change]) -> Iterator[Descent]:
    """A long history in parts, in which every change has seen all the parts before.

    The sets of one Descent grow with its length, so it would take quadratic time and memory.
    """
    by_id = _by_time(changes)
    order = [by_id[id_] for id_ in _parents_first(by_id)]
    places = {change.id: place for place, change in enumerate(order)}
    last_parents = [max(map(places.__getitem__, change.parents), default=-1) for change in order]
    earliest_from_here = list(itertools.accumulate(reversed(last_parents), min))[::-1]
    start, heads = 0, set[str]()
    for end, change in enumerate(order, 1):
        heads.difference_update(change.parents)
        heads.add(change.id)
        if end == len(order) or (end - start >= _STRETCH and len(heads) == 1 and earliest_from_here[end] == end - 1):
            yield Descent(_without_parents_before(start, each, places) for each in order[start:end])
            start = end


def _without_parents_before(start: int, change: Change, places: Mapping[str, int]) -> Change:
    parents = tuple(parent for parent in change.parents if places[parent] >= start)
    return change if parents == change.parents else change._replace(parents=parents)


def _by_time(changes: Iterable[Change]) -> dict[str, Change]:
    return {change.id: change for change in sorted(changes, key=operator.attrgetter("at", "id"))}


def _parents_first(by_id: Mapping[str, Change]) -> list[str]:
    """The given order, which is by time, unless a wrong clock has put a change before its parent."""
    seen: set[str] = set()
    for id_, change in by_id.items():
        if not seen.issuperset(change.parents):
            return list(TopologicalSorter({id_: change.parents for id_, change in by_id.items()}).static_order())
        seen.add(id_)
    return list(by_id)

"""Which changes of a record had seen which."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from graphlib import TopologicalSorter

from fieldkit.store.change import Change

Write = tuple[str, str | None]  # a change's id, and the value that it gave a key


class Descent:
    """Each change is one bit, and a set of changes is an integer. A change's `lineage` is itself and all it saw."""

    def __init__(self, changes: Iterable[Change]) -> None:
        self.changes = {change.id: change for change in sorted(changes, key=operator.attrgetter("at", "id"))}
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
                if not unseen:
                    break
        return latest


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


def _parents_first(by_id: Mapping[str, Change]) -> list[str]:
    """The given order, which is by time, unless a wrong clock has put a change before its parent."""
    seen: set[str] = set()
    for id_, change in by_id.items():
        if not seen.issuperset(change.parents):
            return list(TopologicalSorter({id_: change.parents for id_, change in by_id.items()}).static_order())
        seen.add(id_)
    return list(by_id)

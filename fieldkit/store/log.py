"""Changes, and the state that a set of them adds up to. No SQL and no clock: only descent decides."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter

from fieldkit.survey.survey import Values

# What a record is, as opposed to what was observed. No form's key can start with @.
KIND = "@kind"
FORM = "@form"
DELETED = "@deleted"


def canonical(data: object) -> str:
    """The one JSON spelling of a value. Change ids are hashes of it, so it is part of the file format."""
    return json.dumps(data, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


@dataclass(frozen=True)
class Change:
    id: str
    record: str
    parents: tuple[str, ...]
    author: str
    device: str
    at: str
    origin: str
    reason: str | None
    values_json: str

    @property
    def values(self) -> dict[str, str | None]:
        values: dict[str, str | None] = json.loads(self.values_json)
        return values


def make_change(
    record: str,
    parents: Sequence[str],
    values: Values,
    *,
    author: str,
    device: str,
    at: str,
    origin: str,
    reason: str | None = None,
) -> Change:
    """A change whose id is the hash of all that it holds, so two files that share an id share the change."""
    parents, values_json = tuple(sorted(parents)), canonical(values)
    content = canonical([record, parents, author, device, at, origin, reason]) + values_json
    id_ = hashlib.sha256(content.encode()).hexdigest()[:32]
    return Change(id_, record, parents, author, device, at, origin, reason, values_json)


@dataclass(frozen=True)
class State:
    values: dict[str, str]
    conflicts: dict[str, list[str | None]]
    heads: tuple[str, ...]


def replay(changes: Iterable[Change]) -> State:
    """The state of one record, the same in whatever order its changes are given.

    A key's value comes from the changes to it that no other change to it descends from. Where those disagree the
    key is in conflict, and has no value. A deletion is in conflict with any edit that it had not seen.
    """
    by_id = {change.id: change for change in changes}
    order = TopologicalSorter({id_: change.parents for id_, change in by_id.items()}).static_order()
    # Each change is one bit, and a set of changes is an integer.
    lineage: dict[str, int] = {}
    latest: dict[str, list[tuple[int, str | None]]] = {}
    edits = seen_by_deletion = 0
    deletions: dict[int, int] = {}
    for place, id_ in enumerate(order):
        bit = seen = 1 << place
        for parent in by_id[id_].parents:
            seen |= lineage[parent]
        lineage[id_] = seen
        for key, value in by_id[id_].values.items():
            latest[key] = [write for write in latest.get(key, ()) if not write[0] & seen] + [(bit, value)]
            if key == DELETED:
                deletions[bit] = seen
            elif not key.startswith("@"):
                edits |= bit
    for bit, value in latest.get(DELETED, ()):
        if value:
            seen_by_deletion |= deletions[bit]
    if seen_by_deletion and edits & ~seen_by_deletion:
        latest[DELETED].append((0, None))

    values, conflicts = {}, {}
    for key, writes in sorted(latest.items()):
        distinct = sorted({value for _, value in writes}, key=lambda value: (value is None, value))
        if len(distinct) > 1:
            conflicts[key] = distinct
        elif distinct[0] is not None:
            values[key] = distinct[0]
    parents = {parent for change in by_id.values() for parent in change.parents}
    return State(values, conflicts, tuple(sorted(by_id.keys() - parents)))

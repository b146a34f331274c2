"""Changes, and the state that a set of them adds up to. No SQL and no clock: only descent decides."""

import hashlib
import json
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from graphlib import TopologicalSorter
from typing import NamedTuple

from fieldkit.survey.survey import Values

# What a record is, as opposed to what was observed. No form's key can start with @.
KIND = "@kind"
FORM = "@form"
DELETED = "@deleted"
APPROVED = "@approved"


# The one JSON spelling of a value. Change ids are hashes of it, so it is part of the file format.
canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False, check_circular=False).encode


class Change(NamedTuple):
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
    change = Change("", record, tuple(sorted(parents)), author, device, at, origin, reason, canonical(values))
    return change._replace(id=change_id(change))


def change_id(change: Change) -> str:
    head = canonical(
        [change.record, change.parents, change.author, change.device, change.at, change.origin, change.reason]
    )
    return hashlib.sha256(f"{head}{change.values_json}".encode()).hexdigest()[:32]


@dataclass(frozen=True)
class State:
    values: dict[str, str]
    conflicts: dict[str, list[str | None]]
    heads: tuple[str, ...]
    writers: dict[str, list[str]]  # for each key in conflict, the changes at odds


Write = tuple[str, str | None]  # a change's id, and the value that it gave a key
Witness = Callable[[Change, str, list[str | None], str | None], None]  # a change, a key, its old values, its new one


def _distinct(values: Iterable[str | None]) -> list[str | None]:
    return sorted(set(values), key=lambda value: (value is None, value))


def _parents_first(by_id: Mapping[str, Change]) -> list[str]:
    """The given order, which is by time, unless a wrong clock has put a change before its parent."""
    seen: set[str] = set()
    for id_, change in by_id.items():
        if not seen.issuperset(change.parents):
            return list(TopologicalSorter({id_: change.parents for id_, change in by_id.items()}).static_order())
        seen.add(id_)
    return list(by_id)


def replay(changes: Iterable[Change], witness: Witness | None = None) -> State:
    """The state of one record, the same in whatever order its changes are given.

    A key's value comes from the changes to it that no other change to it descends from. Where those disagree the
    key is in conflict, and has no value. A deletion is in conflict with any edit that it had not seen, and an
    approval lapses with one.
    """
    by_id = {change.id: change for change in sorted(changes, key=operator.attrgetter("at", "id"))}
    order = _parents_first(by_id)
    # Each change is one bit, and a set of changes is an integer.
    bits = {id_: 1 << place for place, id_ in enumerate(order)}
    lineage: dict[str, int] = {}
    writes: dict[str, list[Write]] = {}
    edits = 0
    for id_ in order:
        seen = bits[id_]
        for parent in by_id[id_].parents:
            seen |= lineage[parent]
        lineage[id_] = seen
        for key, value in by_id[id_].values.items():
            earlier = writes.setdefault(key, [])
            if witness:
                old = _latest([write for write in earlier if bits[write[0]] & seen], bits, lineage)
                witness(by_id[id_], key, _distinct(value for _, value in old), value)
            earlier.append((id_, value))
            if not key.startswith("@"):
                edits |= bits[id_]

    latest = {key: each if len(each) == 1 else _latest(each, bits, lineage) for key, each in writes.items()}
    if not any(value and not edits & ~lineage[id_] for id_, value in latest.get(APPROVED, ())):
        latest.pop(APPROVED, None)
    if deletions := [lineage[id_] for id_, value in latest.get(DELETED, ()) if value]:
        unseen = edits & ~reduce(operator.or_, deletions)
        if unseen:
            latest[DELETED].append((order[unseen.bit_length() - 1], None))

    values, conflicts, writers = {}, {}, {}
    for key, each in sorted(latest.items()):
        distinct = _distinct(value for _, value in each) if len(each) > 1 else [each[0][1]]
        if len(distinct) > 1:
            conflicts[key], writers[key] = distinct, [id_ for id_, _ in each]
        elif distinct[0] is not None:
            values[key] = distinct[0]
    parents = {parent for change in by_id.values() for parent in change.parents}
    return State(values, conflicts, tuple(sorted(by_id.keys() - parents)), writers)


def _latest(writes: Sequence[Write], bits: Mapping[str, int], lineage: Mapping[str, int]) -> list[Write]:
    """Of the writes to one key, in an order that puts parents first, those that no later one has seen."""
    latest, seen = [], 0
    for write in reversed(writes):
        if not bits[write[0]] & seen:
            latest.append(write)
            seen |= lineage[write[0]]
    return latest

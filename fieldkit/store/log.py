"""The state that a set of changes adds up to. No SQL and no clock: only descent decides."""

from collections.abc import Iterable
from dataclasses import dataclass

from fieldkit.store.change import APPROVED, DELETED, Change
from fieldkit.store.descent import Descent, Write, distinct_values, heads_of


@dataclass(frozen=True)
class State:
    values: dict[str, str]
    conflicts: dict[str, list[str | None]]
    heads: tuple[str, ...]
    writers: dict[str, list[str]]  # for each key in conflict, the changes at odds


def replay(changes: Iterable[Change]) -> State:
    """The state of one record, the same in whatever order its changes are given.

    A key's value comes from the changes to it that no other change to it descends from. Where those disagree the
    key is in conflict, and has no value. A deletion is in conflict with any edit that it had not seen, and an
    approval lapses with one.
    """
    descent = Descent(changes)
    writes: dict[str, list[Write]] = {}
    edits = 0
    for id_ in descent.order:
        change = descent.changes[id_]
        for key, value in change.values.items():
            writes.setdefault(key, []).append((id_, value))
            if not key.startswith("@"):
                edits |= descent.bits[id_]

    latest = {key: each if len(each) == 1 else descent.latest(each) for key, each in writes.items()}
    if not any(value and not edits & ~descent.lineage[id_] for id_, value in latest.get(APPROVED, ())):
        latest.pop(APPROVED, None)
    deletions = [id_ for id_, value in latest.get(DELETED, ()) if value]
    if deletions and (unseen := edits & ~descent.seen_by(deletions)):
        latest[DELETED].append((descent.order[unseen.bit_length() - 1], None))

    values, conflicts, writers = {}, {}, {}
    for key, each in sorted(latest.items()):
        distinct = distinct_values(each)
        if len(distinct) > 1:
            conflicts[key], writers[key] = distinct, [id_ for id_, _ in each]
        elif distinct[0] is not None:
            values[key] = distinct[0]
    return State(values, conflicts, heads_of(descent.changes.values()), writers)

"""Who changed what, and going back to how things were. Going back is itself a change, so it loses nothing."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from fieldkit.errors import StoreError
from fieldkit.store.change import APPROVED, DELETED, Change
from fieldkit.store.descent import Descent, Write, distinct_values, leading_to, stretches
from fieldkit.store.log import replay
from fieldkit.store.store import Store
from fieldkit.survey.form import INFERRED, ORIGINAL
from fieldkit.survey.photos import with_links
from fieldkit.survey.survey import CHANCES, Survey, Values, parse_edits
from fieldkit.survey.wording import quoted


@dataclass(frozen=True)
class Event:
    """One cell of one change."""

    change: str
    at: str
    author: str
    device: str
    origin: str
    reason: str | None
    key: str
    old: list[str | None]  # more than one where it settled a conflict
    new: str | None


def event_of(change: Change, key: str, old: list[str | None], new: str | None) -> Event:
    return Event(change.id, change.at, change.author, change.device, change.origin, change.reason, key, old, new)


def history(store: Store, survey: Survey, key: str | None = None) -> list[Event]:
    """Every change to a survey or to one of its cells, each after those that it builds on."""
    events = []
    for change, changed, old, new in _cells_changed(store.history(survey)):
        confirms = new is None and changed == f"{INFERRED}{key}"  # the mark's removal is the only trace of that
        if (key in (None, changed) or confirms) and (not changed.startswith("@") or changed in (DELETED, APPROVED)):
            events.append(event_of(change, changed, old, new))
    return events


def _cells_changed(changes: Sequence[Change]) -> Iterator[tuple[Change, str, list[str | None], str | None]]:
    """Each change with each of its keys, the values that its writer saw there, and the new value."""
    from_earlier: dict[str, list[Write]] = {}
    for descent in stretches(changes):
        writes: dict[str, list[Write]] = {}
        for id_ in descent.order:
            change = descent.changes[id_]
            for key, value in change.values.items():
                here = writes.setdefault(key, [])
                seen = descent.latest(here, descent.lineage[id_]) or from_earlier.get(key, [])
                yield change, key, distinct_values(seen), value
                here.append((id_, value))
        from_earlier |= {key: descent.latest(each) for key, each in writes.items()}


def sides(store: Store, survey: Survey) -> dict[str, list[Event]]:
    """For each key in conflict, who entered each of its values, and when."""
    changes = {change.id: change for change in store.history(survey)}
    writers = replay(changes.values()).writers
    return {
        key: sorted(
            (event_of(changes[id_], key, [], changes[id_].values.get(key)) for id_ in writers[key]),
            key=lambda e: (e.new is None, e.new or "", e.at),
        )
        for key in survey.conflicts
        if key in writers
    }


def as_chosen(store: Store, survey: Survey, values: Values) -> Values:
    """Values that settle conflicts, with the notes of each that is inferred on every side that holds it.

    Choosing between two guesses observes nothing. Any other value is an observation, as always.
    """
    descent = Descent(store.history(survey))
    writers, chosen = replay(descent.changes.values()).writers, dict(values)
    for key in (key for key, value in values.items() if value and key in writers):
        notes = []
        for writer in (id_ for id_ in writers[key] if descent.changes[id_].values.get(key) == values[key]):
            rivals = sum(descent.bits[id_] for id_ in writers[key] if id_ != writer)
            side = replay(change for id_, change in descent.changes.items() if not descent.lineage[id_] & rivals)
            held = side.values | {name: min(filter(None, both)) for name, both in side.conflicts.items()}
            notes.append({name: held.get(name) for name in (INFERRED + key, CHANCES + key)})
        if notes and all(each[INFERRED + key] for each in notes):
            chosen |= notes[0]
    return chosen


def revert(
    store: Store, survey: Survey, change_id: str, key: str | None = None, *, reason: str | None = None
) -> Survey:
    """Put a survey, or one cell of it, back as it stood just after a change."""
    changes = store.history(survey)
    wanted = [change.id for change in changes if change_id and change.id.startswith(change_id.lower())]
    if len(wanted) != 1:
        raise StoreError(f"{quoted(change_id)} is not one change of {survey.title}. 'fieldkit history' lists them.")
    then = replay(leading_to(wanted, changes))
    keys = {name for name in (*then.values, *survey.answers, *survey.conflicts) if not name.startswith("@")}
    if key:
        keys = {name for name in keys if name in (key, ORIGINAL + key, INFERRED + key, CHANCES + key)}
    # A cell that was in conflict then had no value to go back to.
    values = {name: then.values.get(name) for name in keys if name not in then.conflicts}
    with store.transaction():
        survey = store.set_deleted(survey, False) if survey.deleted else survey
        survey = store.edit(survey, values, origin="revert", reason=reason)
        return store.set_deleted(survey, True, reason) if DELETED in then.values and not key else survey


def resolve(store: Store, survey: Survey, texts: Mapping[str, str], *, keep: bool | None = None) -> Survey:
    """Enter values for cells that are in conflict. `keep` settles a deletion that met an edit."""
    values = with_links(survey, parse_edits(survey, texts), store.folder)
    named = [key for key in values if not key.startswith(ORIGINAL)]
    if keep is not None:
        named.append(DELETED)
    if settled := [key.lstrip("@") for key in named if key not in survey.conflicts]:
        raise StoreError(f"{survey.title} has no conflict over '{settled[0]}'. 'fieldkit conflicts' lists them.")
    with store.transaction():
        survey = store.edit(survey, as_chosen(store, survey, values), origin="resolve")
        return survey if keep is None else store.set_deleted(survey, not keep, "settling a conflict")

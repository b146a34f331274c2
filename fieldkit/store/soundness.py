"""Whether a store's file, its log and its cache are what they should be."""

import hashlib
import json
from collections.abc import Collection, Iterable, Iterator

from fieldkit.errors import DamagedStoreError
from fieldkit.store.log import FORM, Change, change_id
from fieldkit.store.store import Store, cache_row
from fieldkit.survey.wording import some_of


def damaged(store: Store, faults: list[str]) -> DamagedStoreError:
    return DamagedStoreError(
        f"{store.path} is damaged: {some_of(faults, 3)}. Keep it as it is, and use a backup of it instead."
    )


def check_file(store: Store) -> None:
    """Raise if SQLite finds a fault, or a form is not the text that its hash stands for."""
    faults = [" ".join(fault.split()) for (fault,) in store.rows("PRAGMA integrity_check(3)") if fault != "ok"]
    for hash_, name, definition in () if faults else store.rows("SELECT hash, name, definition FROM form"):
        if hashlib.sha256(str(definition).encode()).hexdigest() != hash_:
            faults.append(f"the {name} form has been altered")
    if faults:
        raise damaged(store, faults)


def verified(store: Store, changes: Iterable[Change], known: Collection[str]) -> Iterator[Change]:
    """Pass the changes on, raising at one that is not what its id stands for or whose parents are not `known`."""
    for change in changes:
        if change_id(change) != change.id:
            raise damaged(store, [f"change {change.id[:8]} of {change.record} has been altered"])
        if not all(parent in known for parent in change.parents):
            raise damaged(store, [f"changes before {change.id[:8]} of {change.record} are missing"])
        yield change


def check_log(store: Store) -> int:
    """Check the file and every change in it. Returns how many changes there are."""
    check_file(store)
    return sum(1 for _ in verified(store, store.all_changes(), store.change_ids()))


def rebuild_cache(store: Store) -> list[str]:
    """Work out every record afresh from the log. Returns the ids of those that the cache had wrong."""
    wrong = []
    with store.transaction():
        roots = store.rows("SELECT record, values_json FROM change WHERE parents = '[]' ORDER BY rowid")
        records = dict.fromkeys(record for record, values in roots if FORM in json.loads(values))
        strays = [id_ for (id_,) in store.rows("SELECT id FROM survey") if id_ not in records]
        for id_ in strays:
            store.rows("DELETE FROM survey WHERE id = ?", [id_])
        for id_ in records:
            row = cache_row(survey := store.rebuild(id_))
            if store.rows(f"SELECT {', '.join(row)} FROM survey WHERE id = ?", [id_]) != [tuple(row.values())]:
                wrong.append(store.cache(survey).id)
    return [*strays, *wrong]

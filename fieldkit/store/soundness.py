"""Whether a store's file, its log and its cache are what they should be."""

import json

from fieldkit.errors import DamagedCacheError
from fieldkit.store import cache
from fieldkit.store.change import FORM
from fieldkit.store.store import Store


def check_file(store: Store) -> None:
    """Raise if SQLite finds a fault, or a form is not the text that its hash stands for."""
    faults = [" ".join(fault.split()) for (fault,) in store.rows("PRAGMA integrity_check(3)") if fault != "ok"]
    if faults:
        raise store.damaged(*faults)
    store.forms()


def check_log(store: Store) -> int:
    """Check the file and every change in it. Returns how many changes there are."""
    check_file(store)
    ids = store.change_ids()
    store.check_parents(store.all_changes(), ids)
    return len(ids)


def mend_cache(store: Store) -> bool:
    """Rebuild the cache if any of it is damaged. True if it was."""
    try:
        for _ in store.cached_rows(entry.id for entry in store.all_entries()):
            pass
    except DamagedCacheError:
        rebuild_cache(store)
        return True
    return False


def rebuild_cache(store: Store) -> list[str]:
    """Work out every record afresh from the log. Returns the ids of those that the cache had wrong."""
    with store.transaction():
        # Damaged text may not be UTF-8, so it is read here as bytes.
        store.db.text_factory = lambda text: text.decode(errors="replace")
        try:
            return _rebuild(store)
        finally:
            store.db.text_factory = str


def _rebuild(store: Store) -> list[str]:
    wrong = []
    strays = dict(store.rows("SELECT id, rowid FROM survey"))
    roots = store.changes_where("WHERE parents = '[]' ORDER BY rowid")
    for record in dict.fromkeys(root.record for root in roots if FORM in root.values):
        for survey in store.rebuild(record):
            strays.pop(survey.id, None)
            held = store.rows(f"SELECT {cache.ALL_COLUMNS} FROM survey WHERE id = ?", [survey.id])
            touched = cache.parts_of(held[0])[0].touched if held else None
            row = cache.row_for(survey, touched if isinstance(touched, int) else store.version())
            if held != [row]:
                if held and cache.is_sound(held[0]):
                    _check_not_cut_short(store, record, json.loads(cache.parts_of(held[0])[1].heads))
                store.put_in_cache([row])
                wrong.append(survey.id)
    for rowid in strays.values():
        store.rows("DELETE FROM survey WHERE rowid = ?", [rowid])
    store.rows("DELETE FROM tally WHERE name NOT IN ('project:', 'soundings:')")
    store.rows("INSERT INTO tally SELECT 'survey', count(*) FROM survey")
    return [*map(str, strays), *wrong]


def _check_not_cut_short(store: Store, record: str, heads: list[str]) -> None:
    """A sound row of the cache that is ahead of the log is the only copy of those answers."""
    if not {change.id for change in store.record(record)}.issuperset(heads):
        raise store.damaged(f"the latest changes of {record} are missing")

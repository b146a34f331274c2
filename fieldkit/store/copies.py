"""Copies of a store: a private one to read someone else's through, and a verified snapshot of one's own."""

import json
import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

from fieldkit.errors import DamagedCacheError, DamagedStoreError, StoreError
from fieldkit.notices import notify
from fieldkit.progress import Progress, unwatched
from fieldkit.store import cache, connection
from fieldkit.store.identity import record_of
from fieldkit.store.news import News, Source, uncached_news
from fieldkit.store.opening import open_store
from fieldkit.store.project import PROJECT
from fieldkit.store.seal import is_sealed
from fieldkit.store.soundings import SOUNDINGS
from fieldkit.store.soundness import check_file, check_log, mend_cache, rebuild_cache
from fieldkit.store.store import Store

_CHANGES_A_STEP = 2000


@contextmanager
def copy_of(path: Path) -> Iterator[Store]:
    """A private, checked copy of someone's store. Even migrating it, or undoing a torn write, leaves theirs alone."""
    if not path.is_file():
        raise StoreError(f"There is no store at {path}.")
    if not path.stat().st_size:
        raise StoreError(f"{path} is empty.")
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy.db")
        try:
            shutil.copyfile(path, copy)
            if not (sealed := is_sealed(copy)) and Path(f"{path}-journal").exists():
                shutil.copyfile(f"{path}-journal", f"{copy}-journal")
        except OSError as error:
            raise StoreError(f"Cannot copy {path} to {Path(folder).parent} to read it: {error.strerror}.") from None
        with open_store(copy, stands_for=path) as store:
            store.rows("PRAGMA cache_size = -2000")  # in kB; a merge has many open at once
            if not sealed:
                check_file(store)
                mend_cache(store)
            yield store


@contextmanager
def source_at(path: Path) -> Iterator[Source]:
    """Someone's store, to take changes from. A sealed one needs no mending or migrating, so it is read where it is."""
    sealed = is_current = False
    with suppress(OSError):
        sealed = is_sealed(path)
        is_current = connection.format_of(path) == connection.FORMAT_VERSION
    with _read_in_place(path) if sealed and is_current else copy_of(path) as store:
        yield Source(store, is_sealed=sealed)


def _read_in_place(path: Path) -> Store:
    uri = re.sub("^file://(?!/)", "file:////", path.resolve().as_uri())  # as SQLite wants a network share
    with connection.explained(path):
        return Store(sqlite3.connect(f"{uri}?mode=ro&immutable=1", uri=True, isolation_level=None), path)


def extend_snapshot(snapshot: Store, source: Source, progress: Progress) -> None:
    """Give a snapshot the changes that it lacks, each of them checked."""
    with snapshot.transaction():
        news = News(snapshot, [source])
        _copy_forms(snapshot, source.store)
        for prefix in (PROJECT, SOUNDINGS):
            snapshot.insert_changes(uncached_news(snapshot, [source], prefix))
        for done, (record, held, new) in enumerate(news):
            progress(done, len(news.records))
            snapshot.insert_changes(new)
            snapshot.refresh(record, [*held, *new])


def fill_snapshot(snapshot: Store, store: Store, progress: Progress = unwatched) -> None:
    """Copy a store into a new one, checking all that is read.

    The log only grows, so it can be copied a little at a time. SQLite's own ways either lock the store throughout, or
    start again at each cell that is keyed.
    """
    with snapshot.transaction():
        began_at = store.version()
        try:
            entries = store.all_entries()
            _copy_forms(snapshot, store)
            snapshot.put_in_cache(store.cached_rows(entry.id for entry in entries))
            cache_is_sound = True
        except DamagedCacheError:
            check_file(store)
            cache_is_sound = False
        unread, done = store.all_changes(), 0
        while batch := list(islice(unread, _CHANGES_A_STEP)):
            progress(done, began_at)
            snapshot.insert_changes(batch)
            done += len(batch)
        _copy_forms(snapshot, store)
        _check_whole(snapshot, store)
        if cache_is_sound:
            for (record,) in store.rows("SELECT DISTINCT record FROM change WHERE rowid > ?", [began_at]):
                if not record.startswith((PROJECT, SOUNDINGS)) and (changes := snapshot.record(record)):
                    snapshot.refresh(record, changes)
        else:
            rebuild_cache(snapshot)
            notify(f"Some answers in {store.path} are damaged, though not in its backup. Run 'fieldkit doctor'.")


def _copy_forms(snapshot: Store, store: Store) -> None:
    for form in store.forms():
        snapshot.add_form(form)


def _check_whole(snapshot: Store, store: Store) -> None:
    """No change was passed over: each is a parent of another, or the cache or a tally vouches for it."""
    ids = snapshot.change_ids()
    for (parents,) in snapshot.rows("SELECT parents FROM change WHERE parents != '[]'"):
        if not ids.issuperset(json.loads(parents)):
            raise store.damaged("some earlier changes are missing")
    for id_, heads in snapshot.rows("SELECT id, heads FROM survey"):
        if not ids.issuperset(json.loads(heads)):
            raise store.damaged(f"the latest changes of {record_of(id_)} are missing")
    for prefix in (PROJECT, SOUNDINGS):
        store.records(prefix)


def verify_snapshot(file: Path, name: Path) -> int:
    """Read a snapshot back. Returns how many changes it holds."""
    try:
        with open_store(file, stands_for=name) as snapshot:
            for row in snapshot.cached_rows(entry.id for entry in snapshot.all_entries()):
                snapshot.form(cache.parts_of(row)[0].form_hash)
            return check_log(snapshot)
    except DamagedStoreError:
        raise StoreError(f"{name} did not read back as it was written. Its disk may be faulty: try another.") from None

"""Verified snapshots of a store, and going back to one. No store is ever overwritten by one that lacks its changes."""

import datetime
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from fieldkit.errors import DamagedStoreError, FileError, StoreError
from fieldkit.overwrite import replacing
from fieldkit.store import connection
from fieldkit.store.photos import bring_photos
from fieldkit.store.soundness import check_file, check_log
from fieldkit.store.store import Store, open_store

_KEPT = 10
_EVERY_S = 30 * 60


def backups_folder(store_path: Path) -> Path:
    return store_path.with_name(f"{store_path.stem}-backups")


def _dated(store_path: Path, occasion: str) -> Path:
    return backups_folder(store_path) / f"{occasion}-{datetime.datetime.now():%Y%m%d-%H%M%S-%f}.db"


def backup(store: Store, target: Path) -> int:
    """Write a snapshot, and read it back. Returns how many changes it holds."""
    if target.is_dir():
        raise FileError(f"{target} is a folder. Name the file too, as in {target / store.path.name}.")
    if not connection.is_blank(target):
        if target.samefile(store.path):
            raise FileError(f"{target} is the store itself. Give the backup another name.")
        try:
            with copy_of(target) as earlier:
                contained = earlier.change_ids() <= store.change_ids()
        except StoreError:
            raise FileError(
                f"{target} is not a sound store of this release, so it is kept. Choose another name."
            ) from None
        if not contained:
            raise FileError(f"{target} holds changes that {store.path} lacks, so it is kept. Choose another name.")
    before = store.change_ids()
    with replacing(target, make_folder=True) as draft:
        store.rows("VACUUM INTO ?", [str(draft)])
        with open_store(draft) as snapshot:
            snapshot.path = store.path  # a fault found here is one that was copied
            if not before <= snapshot.change_ids():
                raise FileError(f"The snapshot for {target} is incomplete, so it was not kept.")
            return check_log(snapshot)


def backup_before(store: Store, occasion: str) -> Path:
    """A snapshot in the store's own folder of backups, where only the latest few of each occasion are kept."""
    target = _dated(store.path, occasion)
    backup(store, target)
    with suppress(OSError):
        for old in sorted(set(target.parent.glob(f"{occasion}-*.db")) - {target})[: 1 - _KEPT]:
            old.unlink()
    return target


def backup_if_due(store: Store) -> bool:
    """The rotating backup that the form screens make."""
    made = [path.stat().st_mtime for path in backups_folder(store.path).glob("auto-*.db")]
    due = not any(-1 <= time.time() - moment < _EVERY_S for moment in made)
    if due:
        backup_before(store, "auto")
    return due


@contextmanager
def copy_of(path: Path) -> Iterator[Store]:
    """A private, checked copy of someone's store. Even migrating it, or undoing a torn write, leaves theirs alone."""
    if not path.is_file():
        raise StoreError(f"There is no store at {path}.")
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, path.name)
        try:
            for suffix in ("", "-journal"):
                if Path(f"{path}{suffix}").exists():
                    shutil.copyfile(f"{path}{suffix}", f"{copy}{suffix}")
            store = open_store(copy)
        except OSError as error:
            raise StoreError(f"Cannot read {path}: {error.strerror}.") from None
        except StoreError as error:
            empty = not copy.stat().st_size
            raise StoreError(f"{path} is empty." if empty else str(error).replace(str(copy), str(path))) from None
        with store:
            store.path = path
            check_file(store)
            yield store


def restore(store_path: Path, snapshot_path: Path) -> Path | None:
    """Make the store what a snapshot holds. Returns where the file that it replaces was put, if there was one."""
    with copy_of(snapshot_path) as snapshot:
        check_log(snapshot)
        kept = None
        if not connection.is_blank(store_path):
            kept = _dated(store_path, "before-restore")
            try:
                with open_store(store_path) as current:
                    backup(current, kept)
            except DamagedStoreError:
                _set_aside(store_path, kept)
        # SQLite's own copy, into the live file: it waits for other windows, and is all or nothing.
        with connection.explained(store_path), closing(sqlite3.connect(store_path)) as target:
            target.execute("BEGIN EXCLUSIVE").connection.rollback()
            snapshot.db.conn.backup(target)
        with open_store(store_path) as restored:
            bring_photos(snapshot, restored)
    return kept


def _set_aside(store_path: Path, kept: Path) -> None:
    try:
        kept.parent.mkdir(exist_ok=True)
        for suffix in ("", "-journal"):
            if Path(f"{store_path}{suffix}").exists():
                Path(f"{store_path}{suffix}").rename(f"{kept}{suffix}")
    except OSError as error:
        raise FileError(
            f"Cannot move {store_path} aside: {error.strerror}. Close any window that has it open."
        ) from None

"""Backups of a whole project, and going back to one. No store is ever overwritten by one that lacks its changes."""

import datetime
import sqlite3
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from fieldkit.errors import DamagedStoreError, FileError, StoreError
from fieldkit.notices import notify
from fieldkit.overwrite import replacing, same_content, together
from fieldkit.progress import Progress, unwatched
from fieldkit.store import connection, project
from fieldkit.store.change import RENAMING
from fieldkit.store.copies import copy_of, extend_snapshot, fill_snapshot, verify_snapshot
from fieldkit.store.news import Source
from fieldkit.store.opening import open_store
from fieldkit.store.photos import Brought, bring_photos, find_files
from fieldkit.store.soundings import bring_soundings
from fieldkit.store.soundness import check_log
from fieldkit.store.store import Store

_KEPT = 10


@dataclass
class Backup:
    changes: int = 0
    photos: Brought = field(default_factory=Brought)
    changed_photos: list[str] = field(default_factory=list)  # since the backup that this one replaces
    soundings: int = 0  # surveys whose arrays it holds
    missing_soundings: list[str] = field(default_factory=list)


def backups_folder(store_path: Path) -> Path:
    return store_path.with_name(f"{store_path.stem}-backups")


def _dated(store_path: Path, occasion: str) -> Path:
    return backups_folder(store_path) / f"{occasion}-{datetime.datetime.now():%Y%m%d-%H%M%S-%f}.db"


def _work_in(store: Store) -> set[str]:
    """The ids of all that a store holds, less the names for photos, which are made again wherever they are needed."""
    rows = store.rows("SELECT id FROM change WHERE origin != ? UNION ALL SELECT hash FROM form", [RENAMING])
    return {id_ for (id_,) in rows}


def backup(
    store: Store, target: Path, *, photos: bool = True, soundings: bool = True, progress: Progress = unwatched
) -> Backup:
    """Write a snapshot and read it back, with the photos and soundings beside it. All of them change, or none."""
    if target.is_dir():
        raise FileError(f"{target} is a folder. Name the file too, as in {target / store.path.name}.")
    result = Backup()
    with ExitStack() as stack:
        earlier = [] if connection.is_blank(target) else [_earlier_backup(store, target, stack)]
        project.catch_up(store)
        with together(), replacing(target, superseded=True, make_folder=True) as draft:
            with open_store(draft, create=True, stands_for=target) as snapshot:
                fill_snapshot(snapshot, store, progress)
                if photos:
                    held, files = find_files(earlier), find_files([snapshot], store.folder)
                    changed = [
                        files[link] for link in files if link in held and not same_content(files[link], held[link])
                    ]
                    result.changed_photos = list(dict.fromkeys(file.name for file in changed))
                    result.photos = bring_photos(snapshot, held | files, is_backup=True)
                if soundings:
                    result.soundings, result.missing_soundings = bring_soundings(store, snapshot)
            result.changes = verify_snapshot(draft, target)
    return result


def _earlier_backup(store: Store, target: Path, stack: ExitStack) -> Store:
    """The store that a backup is about to replace, provided that it holds nothing which would be lost."""
    if target.samefile(store.path):
        raise FileError(f"{target} is the store itself. Give the backup another name.")
    try:
        earlier = stack.enter_context(copy_of(target))
    except StoreError:
        raise FileError(f"{target} is not a sound store of this release, so it is kept. Choose another name.") from None
    if not _work_in(earlier) <= _work_in(store):
        raise FileError(f"{target} holds changes that {store.path} lacks, so it is kept. Choose another name.")
    return earlier


def backup_before(store: Store, occasion: str) -> Path:
    """A snapshot in the store's own folder of backups, where only the latest few of each occasion are kept."""
    target = dated_snapshot(store, occasion)
    retire_older(target, occasion)
    return target


def dated_snapshot(store: Store, occasion: str) -> Path:
    target = _dated(store.path, occasion)
    with replacing(target, make_folder=True) as draft:
        with open_store(draft, create=True, stands_for=target) as snapshot:
            fill_snapshot(snapshot, store)
        verify_snapshot(draft, target)
    return target


def retire_older(latest: Path, occasion: str) -> None:
    others = sorted(set(latest.parent.glob(f"{occasion}-*.db")) - {latest})
    for number, old in enumerate(others[: 1 - _KEPT]):
        _retire(old, [latest, others[number + 1]])


def backup_before_sync(store: Store) -> Path:
    """One snapshot, which gains only what is new since the last sync, so that it takes no longer as a project grows."""
    target, source = backups_folder(store.path) / "before-sync.db", Source(store, is_checked=True)
    if not connection.is_blank(target):
        with suppress(DamagedStoreError), open_store(target) as snapshot:
            if not Source(snapshot).is_ahead_of(store):
                extend_snapshot(snapshot, source, unwatched)
                return target
        _set_aside(target, _dated(store.path, "kept-before-sync"))  # it is damaged, or from before a restore
    with replacing(target, make_folder=True) as draft, open_store(draft, create=True, stands_for=target) as snapshot:
        extend_snapshot(snapshot, source, unwatched)
    return target


def _retire(old: Path, newer: list[Path]) -> None:
    """Remove an old backup only if a sound one holds all that it does. Otherwise it is set aside for good."""
    with suppress(OSError):
        if _holds_all_of(newer[0], old) or any(_holds_all_of(each, old) and _is_sound(each) for each in newer[1:]):
            old.unlink()
        else:
            old.rename(old.with_name(f"kept-{old.name}"))


def _holds_all_of(newer: Path, old: Path) -> bool:
    """It reads the two files as they are, whatever their formats."""
    lacking = (
        "SELECT 1 FROM old.change WHERE id NOT IN (SELECT id FROM main.change)"
        " UNION ALL SELECT 1 FROM old.form WHERE hash NOT IN (SELECT hash FROM main.form) LIMIT 1"
    )
    with suppress(sqlite3.Error), closing(sqlite3.connect(newer)) as db:
        db.execute("ATTACH ? AS old", [str(old)])
        return db.execute(lacking).fetchone() is None
    return False


def _is_sound(path: Path) -> bool:
    with suppress(StoreError), copy_of(path) as store:
        check_log(store)
        return True
    return False


def restore(store_path: Path, snapshot_path: Path) -> Path | None:
    """Make the project what a backup holds. Returns where the store that it replaces was put, if there was one."""
    if not store_path.parent.is_dir():
        raise FileError(f"Cannot restore to {store_path}: its folder does not exist.")
    with copy_of(snapshot_path) as snapshot:
        check_log(snapshot)
        files, kept, is_damaged = find_files([snapshot]), None, False
        if not connection.is_blank(store_path):
            try:
                with open_store(store_path) as current:
                    project.catch_up(current)
                    files = find_files([current]) | files
                    kept = _dated(store_path, "before-restore")
                    backup(current, kept, photos=False, soundings=False)
            except DamagedStoreError:
                kept, is_damaged = _dated(store_path, "before-restore"), True
        _settle_project_files(snapshot, store_path.parent)
        with together():
            with open_store(snapshot.file, stands_for=store_path) as restored:
                bring_photos(restored, files, pools=[snapshot.folder])
                _, missing = bring_soundings(snapshot, restored, replace=True)
                project.put_in_folder(restored)
            if kept and is_damaged:
                _set_aside(store_path, kept)
            # SQLite's own copy, into the live file: it waits for other windows, and is all or nothing.
            with connection.explained(store_path), closing(sqlite3.connect(store_path)) as target:
                target.execute("BEGIN EXCLUSIVE").connection.rollback()
                snapshot.db.backup(target)
    for name in missing:
        notify(f"Neither the backup nor the project has sound copies of the soundings of {name}. Import them again.")
    return kept


def _settle_project_files(snapshot: Store, folder: Path) -> None:
    """Add the files that lie beside a backup. One of format 1 knows nothing of them, so the project's own then stay."""
    if not snapshot.folder.samefile(folder):
        project.take_edits(snapshot, snapshot, project.parts(snapshot.folder, snapshot))
    if connection.format_of(snapshot.path) == 1:
        ours = {name: part for name, part in project.parts(folder, snapshot).items() if not part.heads}
        project.take_edits(snapshot, snapshot, ours)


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

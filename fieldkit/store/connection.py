"""Opening a store file safely, and saying plainly what SQLite's errors mean."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlite_utils import Database

from fieldkit.errors import DamagedStoreError, StoreError
from fieldkit.store import schema

_CAUSES = {
    sqlite3.SQLITE_BUSY: "{} is locked by another program. Close that, or let it finish, and try again.",
    sqlite3.SQLITE_FULL: "The disk that holds {} is full. Free some space and try again.",
    sqlite3.SQLITE_IOERR: "{} cannot be written or read: its disk is full, faulty or unplugged.",
    sqlite3.SQLITE_READONLY: "{} is read-only, or was moved while it was open.",
    sqlite3.SQLITE_CANTOPEN: "{} cannot be opened. Check that its folder exists, and that you may write there.",
    sqlite3.SQLITE_NOTADB: "{} is not a fieldkit store.",
    sqlite3.SQLITE_CORRUPT: "{} is damaged. Keep it as it is, and use a backup of it instead.",
}


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        # Python itself raises, with no code, at text that is not UTF-8.
        kind = DamagedStoreError if code in (0, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT) else StoreError
        raise kind(_CAUSES[code].format(path) if code in _CAUSES else f"{path} cannot be used: {error}.") from error


@contextmanager
def transaction(db: Database, path: Path) -> Iterator[None]:
    """All or nothing, with the write lock taken first, so that what is read inside stays true."""
    with explained(path):
        if db.conn.in_transaction:
            yield
            return
        db.execute("BEGIN IMMEDIATE")
        try:
            yield
            db.commit()
        finally:
            db.rollback()


def is_blank(path: Path) -> bool:
    """No store is here yet. An empty file is what a first command leaves if it is killed."""
    return not path.exists() or (path.is_file() and path.stat().st_size == 0)


def connect(path: Path, *, create: bool, wait_s: float) -> Database:
    if not create and is_blank(path):
        raise StoreError(
            f"There is no store at {path}. Start one with 'fieldkit new' or 'fieldkit import', or name another"
            " with --db."
        )
    if path.is_dir():
        raise StoreError(f"{path} is a folder, not a fieldkit store.")
    with explained(path):
        db = Database(sqlite3.connect(path, timeout=wait_s), execute_plugins=False)
        try:
            _prepare(db, path, create=create)
        except BaseException:
            db.close()
            raise
    return db


def _prepare(db: Database, path: Path, *, create: bool) -> None:
    # The rollback journal stays: a file in WAL mode that is copied to a stick can lose its latest rows.
    db.execute("PRAGMA foreign_keys = ON")
    db.execute("PRAGMA synchronous = FULL")
    db.execute("PRAGMA cache_size = -64000")  # in kB; a large write that outgrows the cache locks readers out early
    application, version = (db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version"))
    if application != schema.APPLICATION_ID and not (create and is_blank(path)):
        raise DamagedStoreError(_CAUSES[sqlite3.SQLITE_NOTADB].format(path))
    applied = len(schema.migrations.applied(db))
    if max(version, applied) > schema.FORMAT_VERSION:
        raise StoreError(
            f"{path} was written by a newer fieldkit (store format {max(version, applied)}; this release reads up"
            f" to {schema.FORMAT_VERSION}). Upgrade fieldkit to open it."
        )
    if version < schema.FORMAT_VERSION:
        with transaction(db, path):
            schema.migrations.apply(db)

"""Opening a store file safely, and saying plainly what SQLite's errors mean."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from fieldkit.errors import DamagedStoreError, ReadOnlyStoreError, StoreError
from fieldkit.overwrite import STORE_MARK

APPLICATION_ID = int.from_bytes(STORE_MARK)
FORMAT_VERSION = 2

_CAUSES = {
    sqlite3.SQLITE_BUSY: "{} is locked by another program. Close that, or let it finish, and try again.",
    sqlite3.SQLITE_FULL: "The disk that holds {} is full. Free some space and try again.",
    sqlite3.SQLITE_IOERR: "{} cannot be written or read: its disk is full, faulty or unplugged.",
    sqlite3.SQLITE_READONLY: "{} is read-only, or was moved while it was open.",
    sqlite3.SQLITE_CANTOPEN: "{} cannot be opened. Check that its folder exists, and that you may write there.",
    sqlite3.SQLITE_NOTADB: "{} is not a fieldkit store. If it was one, it is damaged: 'fieldkit restore' a backup.",
    sqlite3.SQLITE_CORRUPT: "{} is damaged. Keep it as it is, and use a backup of it instead.",
}


_KINDS = {
    0: DamagedStoreError,  # Python itself raises, with no code, at text that is not UTF-8
    sqlite3.SQLITE_ERROR: DamagedStoreError,  # such as a table or column that is not there
    sqlite3.SQLITE_NOTADB: DamagedStoreError,
    sqlite3.SQLITE_CORRUPT: DamagedStoreError,
    sqlite3.SQLITE_READONLY: ReadOnlyStoreError,
}


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, UnicodeDecodeError) as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        message = _CAUSES[code].format(path) if code in _CAUSES else f"{path} cannot be used: {str(error)[:120]}."
        raise _KINDS.get(code, StoreError)(message) from error


@contextmanager
def transaction(db: sqlite3.Connection, path: Path) -> Iterator[None]:
    """All or nothing, with the write lock taken first, so that what is read inside stays true."""
    with explained(path):
        if db.in_transaction:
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


def is_store(path: Path) -> bool:
    """Whether a path is meant as a store: it has a store's mark, or else a database's ending."""
    with suppress(OSError), path.open("rb") as file:
        if file.read(72)[68:] == STORE_MARK:
            return True
    return path.suffix.lower() == ".db"


def format_of(file: Path) -> int:
    """From the file's header, so that it is not opened as a store, which would migrate it."""
    with file.open("rb") as opened:
        return int.from_bytes(opened.read(64)[60:])


def connect(file: Path, name: Path, *, create: bool, wait_s: float) -> sqlite3.Connection:
    """Messages call the file by `name`."""
    if not create and is_blank(file):
        raise StoreError(
            f"There is no store at {name}. Start one with 'fieldkit new' or 'fieldkit import', or name another"
            " with --db."
        )
    if file.is_dir():
        raise StoreError(f"{name} is a folder, not a fieldkit store.")
    with explained(name):
        db = sqlite3.connect(file, timeout=wait_s, isolation_level=None)
        try:
            _check_format(db, name, may_be_new=create)
            # A commit must outlast a power cut. In the usual DELETE mode it is the removal of the journal, which
            # SQLite cannot make Windows flush. In TRUNCATE mode it is a write, which is flushed everywhere.
            # WAL mode is no answer: a file in it that is copied to a stick can lose its latest rows.
            db.execute("PRAGMA journal_mode = TRUNCATE")
            db.execute("PRAGMA synchronous = FULL")
            db.execute("PRAGMA foreign_keys = ON")
            db.execute("PRAGMA cache_size = -64000")  # in kB; a write that outgrows the cache locks readers out early
        except BaseException:
            db.close()
            raise
    return db


def _check_format(db: sqlite3.Connection, name: Path, *, may_be_new: bool) -> None:
    application, version, pages = db.execute(
        "SELECT * FROM pragma_application_id, pragma_user_version, pragma_page_count"
    ).fetchone()
    if may_be_new and not pages:
        return
    if application != APPLICATION_ID:
        raise DamagedStoreError(_CAUSES[sqlite3.SQLITE_NOTADB].format(name))
    [applied] = db.execute("SELECT count(*) FROM _sqlite_migrations").fetchone()
    if max(version, applied) > FORMAT_VERSION:
        raise StoreError(
            f"{name} was written by a newer fieldkit (store format {max(version, applied)}; this release reads up"
            f" to {FORMAT_VERSION}). Upgrade fieldkit to open it."
        )


def moved_into_memory(db: sqlite3.Connection, name: Path) -> sqlite3.Connection:
    with explained(name), closing(db):
        db.backup(memory := sqlite3.connect(":memory:", isolation_level=None))
    return memory


def close(db: sqlite3.Connection, file: Path) -> None:
    """Close, and tidy away the empty journal. It is removed only under the write lock, when nobody is using it."""
    db.close()
    journal = Path(f"{file}-journal")
    with suppress(OSError, sqlite3.Error):
        if journal.stat().st_size == 0 and file.exists():
            with closing(sqlite3.connect(file, timeout=0)) as lock:
                lock.execute("BEGIN IMMEDIATE")
                journal.unlink()

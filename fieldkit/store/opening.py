"""Opening a store, and bringing one of an older format up to date."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from fieldkit.errors import ReadOnlyStoreError
from fieldkit.store import connection
from fieldkit.store.photos import adopt_format_1_photos
from fieldkit.store.soundness import check_file, rebuild_cache
from fieldkit.store.store import Store


def open_store(path: Path | str, *, create: bool = False, wait_s: float = 3.0, stands_for: Path | None = None) -> Store:
    """Open a store, waiting up to `wait_s` for each lock. Only `create` makes a file.

    A draft or a private copy `stands_for` another file: messages name that one, and photos are looked for beside it.
    """
    file = Path(path)
    store = Store(connection.connect(file, stands_for or file, create=create, wait_s=wait_s), file, stands_for)
    try:
        if store.format() < connection.FORMAT_VERSION:
            try:
                _upgrade(store, is_own=stands_for is None)
            except ReadOnlyStoreError:  # such as last year's archive, which must still open
                store.db = connection.moved_into_memory(store.db, store.path)
                _upgrade(store, is_own=False)
                store.rows("PRAGMA query_only = ON")
    except BaseException:
        store.close()
        raise
    return store


def store_if_any(path: Path) -> AbstractContextManager[Store | None]:
    """For what also works before a project has a store. None is made."""
    return nullcontext() if connection.is_blank(path) else open_store(path)


def _upgrade(store: Store, *, is_own: bool) -> None:
    from fieldkit.store.schema import migrate

    with store.transaction():
        was = store.format()  # another window may have got here first
        if was == 1:
            check_file(store)
        migrate(store.db)
        if was == 1:
            rebuild_cache(store)  # its answers had no seals, so they are worked out again and not trusted
            adopt_format_1_photos(store, is_own=is_own)

"""The store: one SQLite file whose truth is an append-only log. The format is in docs/store.md."""

from fieldkit.store.cache import Entry
from fieldkit.store.identity import new_id
from fieldkit.store.opening import open_store, store_if_any
from fieldkit.store.store import Store

__all__ = ["Entry", "Store", "new_id", "open_store", "store_if_any"]

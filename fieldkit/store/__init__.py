"""The store: one SQLite file whose truth is an append-only log. The format is in docs/store.md."""

from fieldkit.store.store import Entry, Store, new_id, open_store

__all__ = ["Entry", "Store", "new_id", "open_store"]

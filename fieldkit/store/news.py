"""What one store has that another lacks. It is found from each record's latest changes, and read a record at a time."""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property

from fieldkit.store import cache
from fieldkit.store.change import Change
from fieldkit.store.identity import record_of
from fieldkit.store.project import PROJECT
from fieldkit.store.soundings import SOUNDINGS
from fieldkit.store.store import Store


class Source:
    """A store that changes are taken from."""

    def __init__(self, store: Store, *, is_sealed: bool = False, is_checked: bool = False) -> None:
        self.store = store
        self.is_sealed = is_sealed  # it is a laptop's copy from a sync, and no file beside it is its own
        self.is_checked = is_checked or is_sealed  # so what is not new in it need not be read

    @cached_property
    def heads(self) -> dict[str, list[str]]:
        """The latest changes of each survey, site and second entry, by its record."""
        heads: dict[str, list[str]] = {}
        for row in self.store.cached_rows(entry.id for entry in self.store.all_entries()):
            entry, held = cache.parts_of(row)
            heads.setdefault(record_of(entry.id), []).extend(json.loads(held.heads))
        return heads

    def records_ahead_of(self, store: Store) -> list[str]:
        return [record for record, heads in self.heads.items() if not all(holds(store, head) for head in heads)]

    def is_ahead_of(self, store: Store) -> bool:
        uncached = any(uncached_news(store, [self], prefix) for prefix in (PROJECT, SOUNDINGS))
        forms = {form.hash for form in self.store.forms()} - {form.hash for form in store.forms()}
        return bool(uncached or forms or self.records_ahead_of(store))

    def record(self, record: str) -> list[Change]:
        """All of a record's changes, each checked against its id."""
        changes = self.store.record(record)
        if not {change.id for change in changes}.issuperset(self.heads[record]):
            raise self.store.damaged(f"the latest changes of {record} are missing")
        return changes


def holds(store: Store, change_id: str) -> bool:
    return bool(store.rows("SELECT 1 FROM change WHERE id = ?", [change_id]))


def uncached_news(store: Store, sources: Sequence[Source], prefix: str) -> list[Change]:
    """The changes to the project's files and settings, or to its soundings, that a store lacks."""
    theirs = {c.id: c for source in sources for changes in source.store.records(prefix).values() for c in changes}
    return [change for change in theirs.values() if not holds(store, change.id)]


class News:
    """The surveys, sites and second entries in which some sources are ahead of a store."""

    def __init__(self, store: Store, sources: Sequence[Source]) -> None:
        self._store = store
        self._to_read: dict[str, list[Source]] = {}
        self.records: dict[str, None] = {}  # in the order that they came
        for source in sources:
            ahead = source.records_ahead_of(store)
            self.records |= dict.fromkeys(ahead)
            # Nothing is taken from a file with damage anywhere in it.
            for record in ahead if source.is_checked or not ahead else source.heads:
                self._to_read.setdefault(record, []).append(source)

    def __iter__(self) -> Iterator[tuple[str, list[Change], list[Change]]]:
        """Each record, with the changes that the store has of it, and those that it lacks."""
        for record, sources in self._to_read.items():
            theirs = {change.id: change for source in sources for change in source.record(record)}
            if record in self.records:
                held = self._store.record(record)
                for change in held:
                    theirs.pop(change.id, None)
                yield record, held, list(theirs.values())

"""Reading a store: its forms, its surveys from the cache, and its log."""

import platform
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import orjson

from fieldkit.errors import DamagedCacheError, DamagedStoreError, StoreError
from fieldkit.store import cache, connection
from fieldkit.store.cache import Entry
from fieldkit.store.change import (
    Change,
    canonical,
    change_id,
)
from fieldkit.store.descent import leading_to
from fieldkit.store.identity import record_of, separate
from fieldkit.store.naming import entry_named
from fieldkit.store.records import as_shown, survey_from
from fieldkit.store.rows import RowNumbers, has_branches
from fieldkit.survey.definition import SITES, definition_hash, parse_form
from fieldkit.survey.form import Form
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import some_of

# Rows read under one lock, so that a long report or a backup does not hold up a form that is being keyed.
_SURVEYS_AT_ONCE, _CHANGES_AT_ONCE = 200, 2000
CHANGE_COLUMNS = ", ".join(Change._fields)


class Reader:
    """Whatever is read is checked against its hash or seal first. A damaged store raises; it never misleads."""

    def __init__(self, db: sqlite3.Connection, file: Path, stands_for: Path | None = None) -> None:
        self.db = db
        self.file = file
        self.path = stands_for or file
        self.device = platform.node()
        self._forms: dict[str, Form] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        connection.close(self.db, self.file)

    @property
    def folder(self) -> Path:
        """The project's folder."""
        return self.path.parent

    def format(self) -> int:
        return int(self.rows("PRAGMA user_version")[0][0])

    def version(self) -> int:
        """A number that grows with every change, whoever makes it."""
        return int(self.rows("SELECT coalesce(max(rowid), 0) FROM change")[0][0])

    def set_wait(self, seconds: float) -> None:
        self.rows(f"PRAGMA busy_timeout = {round(seconds * 1000)}")

    def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        with connection.explained(self.path):
            return self.db.execute(sql, parameters).fetchall()

    def damaged(self, *faults: str) -> DamagedStoreError:
        return DamagedStoreError(
            f"{self.path} is damaged: {some_of(faults, 3)}. Keep it as it is, and use a backup of it instead."
        )

    def _damaged_cache(self) -> DamagedCacheError:
        return DamagedCacheError(
            f"{self.path} is damaged: some answers are not what was saved. 'fieldkit doctor' works them out again"
            " from the history."
        )

    # Forms

    def form(self, hash_: str) -> Form:
        if hash_ not in self._forms:
            for name, version, text in self.rows("SELECT name, version, definition FROM form WHERE hash = ?", [hash_]):
                if definition_hash(str(text)) == hash_:
                    form = parse_form(text, f"the stored {name} form")  # no file is named, so many share one parse
                    if (form.name, form.version) == (name, version):
                        self._forms[hash_] = form
            if hash_ not in self._forms:
                raise self.damaged("a form has been altered")
        return self._forms[hash_]

    def forms(self) -> list[Form]:
        """Every definition, in the order that they came."""
        return [self.form(hash_) for (hash_,) in self.rows("SELECT hash FROM form ORDER BY rowid")]

    def latest_forms(self) -> dict[str, tuple[int, str]]:
        """The version and hash of the newest definition held under each name; of rivals, the first held."""
        rows = self.rows("SELECT name, version, hash FROM form WHERE name != ? ORDER BY version, rowid DESC", [SITES])
        if not all(isinstance(name, str) and isinstance(version, int) for name, version, _ in rows):
            raise self.damaged("a form has been altered")
        return {name: (version, hash_) for name, version, hash_ in rows}

    # Reading surveys

    def all_entries(self) -> list[Entry]:
        """Surveys, sites and second entries, deleted or not, in the order they came into this file."""
        tally = "SELECT count FROM tally WHERE name = 'survey'"
        rows = self.rows(f"SELECT {cache.ENTRY_COLUMNS}, ({tally}) FROM survey ORDER BY rowid")
        entries = list(filter(None, map(cache.entry_in, rows)))
        counts = [rows[0][-1]] if rows else [count for (count,) in self.rows(tally)]
        if counts != [len({entry.id for entry in entries})] or len(entries) != len(rows):
            raise self._damaged_cache()
        return entries

    def entries(self, form: str | None = None, *, deleted: bool = False, kind: str = "survey") -> list[Entry]:
        """`deleted` takes in the deleted ones too."""
        return [
            e for e in self.all_entries() if e.kind == kind and form in (None, e.form) and (deleted or not e.deleted)
        ]

    def cached_rows(self, ids: Iterable[str]) -> Iterator[Sequence[object]]:
        """The cache's rows for those of these ids that are stored."""
        wanted = list(ids)
        for start in range(0, len(wanted), _SURVEYS_AT_ONCE):
            batch = wanted[start : start + _SURVEYS_AT_ONCE]
            found = self.rows(
                f"SELECT {cache.ALL_COLUMNS} FROM survey WHERE id IN (?{', ?' * (len(batch) - 1)})", batch
            )
            if not all(map(cache.is_sound, found)):
                raise self._damaged_cache()
            rows = {row[1]: row for row in found}
            # The search goes through an index, which could be damaged too.
            if (missing := set(batch) - rows.keys()) and any(entry.id in missing for entry in self.all_entries()):
                raise self._damaged_cache()
            yield from (rows[id_] for id_ in batch if id_ in rows)

    def surveys(self, ids: Iterable[str] | None = None) -> Iterator[Survey]:
        """These surveys, or all that are not deleted, a few at a time so that memory stays flat."""
        for row in self.cached_rows([entry.id for entry in self.entries()] if ids is None else ids):
            entry, held = cache.parts_of(row)
            yield Survey(
                entry.id,
                self.form(entry.form_hash),
                orjson.loads(held.answers_json),
                orjson.loads(held.conflicts_json),
                tuple(orjson.loads(held.heads)),
                deleted=bool(entry.deleted),
                approved=entry.status == "approved",
                kind=entry.kind,
                known_status=entry.status,
            )

    def survey(self, name: str, *, deleted: bool = False) -> Survey:
        """The survey with this id, or else the only one that the name fits."""
        found = next(self.surveys([name]), None)
        if found and found.deleted and not deleted:
            raise StoreError(f"{found.title} was deleted. 'fieldkit undelete {found.id}' brings it back.")
        if found:
            return found
        entry = entry_named(name, self.entries(deleted=deleted), self.entries(kind="site"))
        return next(self.surveys([entry.id]))

    def in_conflict(self) -> list[str]:
        return [entry.id for entry in self.all_entries() if entry.in_conflict and not entry.deleted]

    def last_keyed(self) -> tuple[Survey, str] | None:
        """The survey that was last started at this keyboard, and when."""
        rows = self.rows(
            "SELECT record, at FROM change JOIN survey ON survey.id = record"
            " WHERE origin = 'keyed' AND device = ? AND parents = '[]' AND kind = 'survey' AND NOT deleted"
            " ORDER BY change.rowid DESC LIMIT 1",
            [self.device],
        )
        return (self.survey(rows[0][0]), rows[0][1]) if rows else None

    def visits_imported(self, origin: str) -> list[tuple[str, str | None, str | None]]:
        """The id of each survey that one file brought in, with the site and date that it gave."""
        visit = "json_extract(values_json, '$.site'), json_extract(values_json, '$.date')"
        return self.rows(f"SELECT record, {visit} FROM change WHERE origin = ? AND parents = '[]'", [origin])

    def is_up_to_date(self, survey: Survey) -> bool:
        """Whether this view of a survey has every change that the store has."""
        stored = self.rows("SELECT heads FROM survey WHERE id = ?", [survey.id]) or [("[]",)]
        return stored == [(canonical(survey.heads),)]

    # Reading the log

    def changes_where(self, which: str, parameters: Sequence[object] = ()) -> list[Change]:
        changes = []
        for id_, record, parents, *rest in self.rows(f"SELECT {CHANGE_COLUMNS} FROM change {which}", parameters):
            try:
                change = Change(id_, record, tuple(orjson.loads(parents)), *rest)
                sound = isinstance(change.values_json, str) and change_id(change) == id_
            except (ValueError, TypeError):
                sound = False
            if not sound:
                raise self.damaged(f"change {str(id_)[:8]} of {record} has been altered")
            changes.append(change)
        return changes

    def check_parents(self, changes: Iterable[Change], known: set[str]) -> None:
        for change in changes:
            if not known.issuperset(change.parents):
                raise self.damaged(f"changes before {change.id[:8]} of {change.record} are missing")

    def record(self, record: str) -> list[Change]:
        """A record's whole history, in the order it came into this file."""
        changes = self.changes_where("WHERE record = ? ORDER BY rowid", [record])
        self.check_parents(changes, {change.id for change in changes})
        return changes

    def records(self, prefix: str) -> dict[str, list[Change]]:
        """The records of the project, or of the soundings, by what follows their prefix. These have no cache."""
        tally = "SELECT count FROM tally WHERE name = ?"
        before = self.rows(tally, [prefix])
        changes = self.changes_where("WHERE record GLOB ? ORDER BY rowid", [f"{prefix}*"])
        ids = {change.id for change in changes}
        if before != [(len(ids),)] and before == self.rows(tally, [prefix]):
            raise self.damaged("some of the project's changes are missing")
        self.check_parents(changes, ids)
        records: dict[str, list[Change]] = {}
        for change in changes:
            records.setdefault(change.record.removeprefix(prefix), []).append(change)
        return records

    def changes(self, id_: str) -> list[Change]:
        """A survey's changes, as they are stored."""
        return self._separated(record_of(id_)).get(id_, [])

    def _separated(self, record: str, changes: Sequence[Change] | None = None) -> dict[str, list[Change]]:
        return separate(record, changes or self.record(record), lambda hash_: self.form(hash_).name)

    def _changes_of(self, survey: Survey) -> list[Change]:
        changes = self.changes(survey.id)
        if not {change.id for change in changes}.issuperset(survey.heads):
            raise self.damaged(f"the latest changes of {survey.id} are missing")
        return changes

    def history(self, survey: Survey) -> list[Change]:
        """A survey's changes, with the row numbers and file names that it has now."""
        return as_shown(self._changes_of(survey), survey.form)

    def as_at(self, survey: Survey, heads: Iterable[str]) -> Survey:
        """The survey as it was seen by someone who had these changes and no later ones."""
        return survey_from(survey.id, leading_to(heads, self._changes_of(survey)), self.form)

    def renaming(self, heads: Sequence[str], now: Survey) -> Callable[[str], str]:
        """What each key of the view at earlier heads is called now. Rows can move when someone else's arrive."""
        changes = self._changes_of(now)
        if not (has_branches(changes) and {change.id for change in changes}.issuperset(heads)):
            return lambda key: key
        numbers = RowNumbers(changes, now.form)
        view = numbers.view_at(heads)
        return lambda key: numbers.keys_now(key, view)[0]

    def all_changes(self) -> Iterator[Change]:
        for start in range(0, self.version(), _CHANGES_AT_ONCE):
            yield from self.changes_where("WHERE rowid > ? AND rowid <= ?", [start, start + _CHANGES_AT_ONCE])

    def change_ids(self) -> set[str]:
        return {id_ for (id_,) in self.rows("SELECT id FROM change")}

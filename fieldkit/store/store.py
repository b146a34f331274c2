"""A store as the rest of fieldkit uses it: reading, and appending changes."""

import datetime
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from fieldkit.errors import StoreError
from fieldkit.preferences import author_name
from fieldkit.store import cache, connection
from fieldkit.store.change import (
    APPROVED,
    CHECKSUM,
    DELETED,
    FORM,
    KIND,
    ROWS_APART,
    Change,
    canonical,
    make_change,
)
from fieldkit.store.identity import new_id, record_of, site_id
from fieldkit.store.reading import CHANGE_COLUMNS, Reader
from fieldkit.store.records import survey_from
from fieldkit.survey.fields import Field
from fieldkit.survey.form import Form
from fieldkit.survey.photos import linked_checksum
from fieldkit.survey.survey import Survey, Values, effective

_PUT = (
    f"INSERT INTO survey ({cache.ALL_COLUMNS}) VALUES (?{', ?' * cache.ALL_COLUMNS.count(',')})"
    f" ON CONFLICT (id) DO UPDATE SET {', '.join(f'{c} = excluded.{c}' for c in cache.ALL_COLUMNS.split(', '))}"
)


class Store(Reader):
    def __init__(self, db: sqlite3.Connection, file: Path, stands_for: Path | None = None) -> None:
        super().__init__(db, file, stands_for)
        self.author = author_name()
        self.last_written = ""  # the id of the latest change made through this connection

    def transaction(self) -> AbstractContextManager[None]:
        """Make several writes one."""
        return connection.transaction(self.db, self.path)

    def add(
        self,
        form: Form,
        answers: Mapping[str, str],
        *,
        origin: str,
        id_: str | None = None,
        conflicts: Mapping[str, Sequence[str | None]] | None = None,
    ) -> Survey:
        """Start a survey from parsed answers. `conflicts` re-creates unsettled values that an export held."""
        with self.transaction():
            survey = first = self.write(
                Survey(id_ or self._id_for(form, answers), form, {}, kind=form.kind), [(origin, answers)]
            )
            for key, values in (conflicts or {}).items():
                for value in values:
                    survey = self.write(first, [(origin, {key: value})])
        return survey

    def _id_for(self, form: Form, answers: Mapping[str, str]) -> str:
        named = site_id(answers.get("site", ""))
        return named if form.kind == "site" and not self.record(named) else new_id()

    def add_form(self, form: Form) -> bool:
        """False if the store has this definition already."""
        self._forms.setdefault(form.hash, form)
        with self.transaction():
            if self.rows("SELECT 1 FROM form WHERE hash = ?", [form.hash]):
                return False
            self.rows("INSERT INTO form VALUES (?, ?, ?, ?)", [form.hash, form.name, form.version, form.definition])
        return True

    def edit(self, survey: Survey, values: Values, *, origin: str, reason: str | None = None) -> Survey:
        """Change some answers of a survey, as one change. Values that it already has are left alone."""
        values = effective(survey, values)
        return self.write(survey, [(origin, values)], reason) if values else survey

    def set_deleted(self, survey: Survey, deleted: bool, reason: str | None = None) -> Survey:
        """Deleting only hides a survey. Its changes stay in the log."""
        return self.write(survey, [("delete", {DELETED: "yes"}) if deleted else ("undelete", {DELETED: None})], reason)

    def approve(self, survey: Survey) -> Survey:
        """The approval holds until the survey is changed, here or in a store that is later merged."""
        if survey.status == "draft":
            raise StoreError(f"{survey.title} is still a draft. 'fieldkit check {survey.id}' says why.")
        return survey if survey.approved else self.write(survey, [("approve", {APPROVED: "yes"})])

    def write(self, survey: Survey, steps: Sequence[tuple[str, Values]], reason: str | None = None) -> Survey:
        """Append one change for each (origin, values), on top of the survey as the writer last saw it.

        If it has moved on since, nothing is overwritten: a cell that both sides changed becomes a conflict.
        """
        reason = Field("reason", "Reason").parse(reason or "")
        with self.transaction():
            up_to_date = self.is_up_to_date(survey)
            record = record_of(survey.id)
            if not up_to_date and not {change.id for change in self.record(record)}.issuperset(survey.heads):
                raise StoreError(f"{self.path} was restored from a backup while this survey was open.")
            for origin, values in steps:
                survey = self._append(survey, origin, values, reason)
            if up_to_date:
                self.put_in_cache([cache.row_for(survey, self.version())])
                return survey
            return next(each for each in self.refresh(record) if set(each.heads) & set(survey.heads))

    def foresee(self, survey: Survey, values: Values, origin: str) -> Survey:
        """What `write` would make of these values, with nothing stored."""
        change = self._new_change(record_of(survey.id), survey.heads, values, origin, None)
        return survey_from(survey.id, [*self._changes_of(survey), change], self.form)

    def _append(self, survey: Survey, origin: str, values: Values, reason: str | None) -> Survey:
        edited = any(not key.startswith("@") for key in values)
        if survey.deleted and DELETED not in values:
            raise StoreError(f"{survey.title} was deleted. Undelete it before changing it.")
        if survey.approved and not reason and (edited or values.get(DELETED)):
            raise StoreError(f"{survey.title} is approved. To change it, give a reason: --reason TEXT.")
        logged = dict(values)
        for key in survey.form.file_keys_among(values.keys()):
            if (link := values[key]) and (checksum := linked_checksum(link, self.folder)):
                logged[CHECKSUM + key] = checksum
        if not survey.heads:
            self.add_form(survey.form)
            logged |= {KIND: survey.kind, FORM: survey.form.hash}
        change = self.log(record_of(survey.id), survey.heads, logged, origin, reason)
        after = survey.with_values(values)
        deleted = after.answers.pop(DELETED, None) is not None
        approved = bool(after.answers.pop(APPROVED, None)) or (survey.approved and not edited)
        return replace(after, heads=(change.id,), deleted=deleted, approved=approved)

    def log(
        self, record: str, parents: Sequence[str], values: Values, origin: str, reason: str | None = None
    ) -> Change:
        change = self._new_change(record, parents, values, origin, reason)
        self.insert_changes([change])
        self.last_written = change.id
        return change

    def _new_change(
        self, record: str, parents: Sequence[str], values: Values, origin: str, reason: str | None
    ) -> Change:
        at = datetime.datetime.now(datetime.UTC).isoformat(timespec="microseconds")
        if len(parents) > 1:
            values = {**values, ROWS_APART: "apart"}
        return make_change(
            record, parents, values, author=self.author, device=self.device, at=at, origin=origin, reason=reason
        )

    def insert_changes(self, changes: Iterable[Change]) -> None:
        rows = ((id_, record, canonical(parents), *rest) for id_, record, parents, *rest in changes)
        with self.transaction():
            self.db.executemany(
                f"INSERT OR IGNORE INTO change ({CHANGE_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows
            )

    # The cache

    def rebuild(self, record: str, changes: Sequence[Change] | None = None) -> list[Survey]:
        """A record's surveys, nearly always one, worked out afresh from its changes. Those are read unless given."""
        return [survey_from(id_, own, self.form) for id_, own in self._separated(record, changes).items()]

    def refresh(self, record: str, changes: Sequence[Change] | None = None) -> list[Survey]:
        """As `rebuild`, and the cache is brought up to date."""
        surveys, touched = self.rebuild(record, changes), self.version()
        ids = {survey.id for survey in surveys}
        cached = self.rows("SELECT id FROM survey WHERE id >= ?1 AND id <= ?1 || '~g'", [record])
        self.drop_from_cache(id_ for (id_,) in cached if record_of(id_) == record and id_ not in ids)
        self.put_in_cache(cache.row_for(survey, touched) for survey in surveys)
        return surveys

    def put_in_cache(self, rows: Iterable[Sequence[object]]) -> None:
        with self.transaction():
            self.db.executemany(_PUT, rows)

    def drop_from_cache(self, ids: Iterable[str]) -> None:
        for id_ in ids:
            self.rows("DELETE FROM survey WHERE id = ?", [id_])
            self.rows("UPDATE tally SET count = count - 1 WHERE name = 'survey'")

"""Reading surveys from the store, and appending changes to it."""

import datetime
import hashlib
import json
import platform
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from sqlite_utils import Database

from fieldkit.errors import DamagedStoreError, StoreError
from fieldkit.preferences import author_name
from fieldkit.store import connection
from fieldkit.store.log import APPROVED, DELETED, FORM, KIND, Change, canonical, make_change, replay
from fieldkit.survey.definition import SITES, parse_form
from fieldkit.survey.fields import Field
from fieldkit.survey.form import ORIGINAL, Form
from fieldkit.survey.survey import Survey, Values, effective
from fieldkit.survey.wording import quoted, some_of, suggestion

_LETTERS = "bcdfghjkmnpqrstvwxz"
_BATCH = 200  # surveys read under one lock, so that a long report does not hold up a form being keyed
_SURVEY = "SELECT id, form_hash, answers_json, conflicts_json, heads, deleted, status, kind FROM survey"
_CHANGE = "id, record, parents, author, device, at, origin, reason, values_json"


class Entry(NamedTuple):
    """A survey as lists show it, which is read without its answers."""

    id: str
    form: str
    site: str | None
    date: str | None
    status: str
    percent: int
    deleted: bool
    touched: int  # greater for a survey that was changed later in this file


def new_id() -> str:
    """Ten characters that start with a letter and hold no E, so that no spreadsheet reads them as a number."""
    return secrets.choice(_LETTERS) + "".join(secrets.choice(_LETTERS + "23456789") for _ in range(9))


def open_store(path: Path | str, *, create: bool = False, wait_s: float = 3.0) -> "Store":
    """Open a store, waiting up to `wait_s` for each lock. Only `create` makes a file."""
    return Store(connection.connect(Path(path), create=create, wait_s=wait_s), Path(path))


class Store:
    def __init__(self, db: Database, path: Path) -> None:
        self.db = db
        self.path = path
        self.author = author_name()
        self.device = platform.node()
        self._forms: dict[str, Form] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.db.close()

    def version(self) -> int:
        """A number that grows with every change, whoever makes it."""
        return int(self.rows("SELECT coalesce(max(rowid), 0) FROM change")[0][0])

    def transaction(self) -> AbstractContextManager[None]:
        """Make several writes one."""
        return connection.transaction(self.db, self.path)

    def set_wait(self, seconds: float) -> None:
        self.rows(f"PRAGMA busy_timeout = {round(seconds * 1000)}")

    def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        with connection.explained(self.path):
            return self.db.execute(sql, parameters).fetchall()

    # Forms

    def form(self, hash_: str) -> Form:
        if hash_ not in self._forms:
            [(name, definition)] = self.rows("SELECT name, definition FROM form WHERE hash = ?", [hash_])
            self._forms[hash_] = parse_form(definition, f"the {name} form in {self.path.name}")
        return self._forms[hash_]

    def latest_forms(self) -> dict[str, tuple[int, str]]:
        """The version and hash of the newest definition held under each name; of rivals, the first held."""
        rows = self.rows("SELECT name, version, hash FROM form WHERE name != ? ORDER BY version, rowid DESC", [SITES])
        return {name: (version, hash_) for name, version, hash_ in rows}

    def entered_with_another(self, form: Form) -> dict[str, Form]:
        """By id, the definition of each survey that was entered with another version of this form."""
        rows = self.rows("SELECT id, form_hash FROM survey WHERE form = ? AND form_hash != ?", [form.name, form.hash])
        return {id_: self.form(hash_) for id_, hash_ in rows}

    # Reading

    def entries(self, form: str | None = None, *, deleted: bool = False, kind: str = "survey") -> list[Entry]:
        """The surveys, in the order they came into this file. `deleted` takes in the deleted ones too."""
        rows = self.rows(
            "SELECT id, form, site, date, status, percent, deleted, touched FROM survey"
            " WHERE kind = ? AND form = coalesce(?, form) AND (? OR NOT deleted) ORDER BY rowid",
            [kind, form, deleted],
        )
        return [Entry(*row) for row in rows]

    def surveys(self, ids: Iterable[str] | None = None) -> Iterator[Survey]:
        """These surveys, or all that are not deleted, a few at a time so that memory stays flat."""
        wanted = [entry.id for entry in self.entries()] if ids is None else list(ids)
        for start in range(0, len(wanted), _BATCH):
            batch = wanted[start : start + _BATCH]
            rows = {row[0]: row for row in self.rows(f"{_SURVEY} WHERE id IN ({','.join('?' * len(batch))})", batch)}
            yield from (self._survey(rows[id_]) for id_ in batch if id_ in rows)

    def _survey(self, row: Sequence[Any]) -> Survey:
        id_, form_hash, answers, conflicts, heads, deleted, status, kind = row
        form = self.form(form_hash)
        try:
            return Survey(
                id_,
                form,
                json.loads(answers),
                json.loads(conflicts),
                tuple(json.loads(heads)),
                bool(deleted),
                status == "approved",
                kind,
                status,
            )
        except ValueError:
            raise StoreError(f"{self.path} is damaged: survey {id_} cannot be read.") from None

    def survey(self, name: str, *, deleted: bool = False) -> Survey:
        """The survey with this id, the only one at this site, or the only one whose id starts so."""
        found = next(self.surveys([name]), None)
        if found and found.deleted and not deleted:
            raise StoreError(f"{found.title} was deleted. 'fieldkit undelete {found.id}' brings it back.")
        if found:
            return found
        entries, folded = self.entries(deleted=deleted), name.strip().casefold()
        matches = (
            [entry for entry in entries if entry.site == name]
            or [entry for entry in entries if entry.site and entry.site.casefold() == folded]
            or [entry for entry in entries if folded and entry.id.casefold().startswith(folded)]
            or [entry for entry in self.entries(kind="site") if entry.site and entry.site.casefold() == folded]
        )
        if len(matches) > 1:
            choices = [f"{entry.id} ({entry.form}, {entry.date or 'no date'})" for entry in matches]
            raise StoreError(f"{quoted(name)} fits {len(matches)} surveys. Give an id: {some_of(choices)}.")
        if not matches:
            hint = suggestion(name, {entry.site for entry in entries if entry.site}) or " 'fieldkit list' shows them."
            raise StoreError(f"No survey has the id or site {quoted(name)}.{hint}")
        return next(self.surveys([matches[0].id]))

    def changes(self, record: str) -> list[Change]:
        """A record's whole history, in the order it came into this file."""
        return self._changes("WHERE record = ? ORDER BY rowid", [record])

    def _changes(self, which: str, parameters: Sequence[object]) -> list[Change]:
        rows = self.rows(f"SELECT {_CHANGE} FROM change {which}", parameters)
        try:
            return [Change(id_, record, tuple(json.loads(parents)), *rest) for id_, record, parents, *rest in rows]
        except (ValueError, TypeError):
            raise DamagedStoreError(f"{self.path} is damaged: a change cannot be read.") from None

    def all_changes(self) -> Iterator[Change]:
        for start in range(0, self.version(), 10 * _BATCH):
            yield from self._changes("WHERE rowid > ? AND rowid <= ? ORDER BY rowid", [start, start + 10 * _BATCH])

    def change_ids(self) -> set[str]:
        return {id_ for (id_,) in self.rows("SELECT id FROM change")}

    def former_sites(self) -> dict[str, str]:
        """By id, the spelling that a record's site had before it was joined to another."""
        query = (
            "SELECT id, json_extract(answers_json, ?) AS was FROM survey"
            " WHERE instr(answers_json, ?) AND was IS NOT NULL"
        )
        return dict(self.rows(query, [f'$."{ORIGINAL}site"', f'"{ORIGINAL}site"']))

    def in_conflict(self) -> list[str]:
        return [id_ for (id_,) in self.rows("SELECT id FROM survey WHERE conflicts_json != '{}' AND NOT deleted")]

    def last_keyed(self) -> tuple[Survey, str] | None:
        """The survey that was last started at this keyboard, and when."""
        rows = self.rows(
            "SELECT record, at FROM change JOIN survey ON survey.id = record"
            " WHERE origin = 'keyed' AND device = ? AND parents = '[]' AND kind = 'survey' AND NOT deleted"
            " ORDER BY change.rowid DESC LIMIT 1",
            [self.device],
        )
        return (self.survey(rows[0][0]), rows[0][1]) if rows else None

    def heads(self, id_: str) -> tuple[str, ...]:
        rows = self.rows("SELECT heads FROM survey WHERE id = ?", [id_])
        return tuple(json.loads(rows[0][0])) if rows else ()

    # Writing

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
        """A site's id comes from its name, so that one list imported on three laptops merges into one."""
        named = f"site-{hashlib.sha256(answers.get('site', '').casefold().encode()).hexdigest()[:10]}"
        return named if form.kind == "site" and not self.heads(named) else new_id()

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
            up_to_date = self.heads(survey.id) == survey.heads
            if not up_to_date and not set(survey.heads) <= {change.id for change in self.changes(survey.id)}:
                raise StoreError(f"{self.path} was restored from a backup while this survey was open.")
            for origin, values in steps:
                survey = self._append(survey, origin, values, reason)
            return self.cache(survey if up_to_date else self.rebuild(survey.id))

    def _append(self, survey: Survey, origin: str, values: Values, reason: str | None) -> Survey:
        edited = any(not key.startswith("@") for key in values)
        if survey.deleted and DELETED not in values:
            raise StoreError(f"{survey.title} was deleted. Undelete it before changing it.")
        if survey.approved and not reason and (edited or values.get(DELETED)):
            raise StoreError(f"{survey.title} is approved. To change it, give a reason: --reason TEXT.")
        logged = dict(values)
        if not survey.heads:
            self.add_form(survey.form)
            logged |= {KIND: survey.kind, FORM: survey.form.hash}
        change = self.log(survey.id, survey.heads, logged, origin, reason)
        after = survey.with_values(values)
        deleted = after.answers.pop(DELETED, None) is not None
        approved = bool(after.answers.pop(APPROVED, None)) or (survey.approved and not edited)
        return replace(after, heads=(change.id,), deleted=deleted, approved=approved)

    def log(
        self, record: str, parents: Sequence[str], values: Values, origin: str, reason: str | None = None
    ) -> Change:
        at = datetime.datetime.now(datetime.UTC).isoformat(timespec="microseconds")
        change = make_change(
            record, parents, values, author=self.author, device=self.device, at=at, origin=origin, reason=reason
        )
        self.insert_changes([change])
        return change

    def insert_changes(self, changes: Iterable[Change]) -> None:
        rows = ((id_, record, canonical(parents), *rest) for id_, record, parents, *rest in changes)
        with self.transaction():
            self.db.conn.executemany(
                f"INSERT OR IGNORE INTO change ({_CHANGE}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows
            )

    def rebuild(self, id_: str, changes: Sequence[Change] | None = None) -> Survey:
        """A survey worked out afresh from its changes, without the cache. They are read unless given."""
        state = replay(changes or self.changes(id_))
        # One id can be imported on two laptops under different versions of a form. The later one is used.
        forms = [self.form(hash_) for hash_ in state.conflicts.get(FORM) or [state.values[FORM]] if hash_]
        if len({form.name for form in forms}) > 1:
            raise StoreError(f"The id {quoted(id_)} belongs to surveys of two forms, which cannot be one survey.")
        return Survey(
            id_,
            max(forms, key=lambda form: (form.version, form.hash)),
            {key: value for key, value in state.values.items() if not key.startswith("@")},
            {key: values for key, values in state.conflicts.items() if key not in (FORM, KIND)},
            state.heads,
            DELETED in state.values,
            APPROVED in state.values,
            state.values.get(KIND, "survey"),
        )

    def cache(self, survey: Survey) -> Survey:
        row = cache_row(survey) | {"touched": self.version()}
        self.db.execute(
            f"INSERT INTO survey (id, {', '.join(row)}) VALUES (?{', ?' * len(row)})"
            f" ON CONFLICT (id) DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in row)}",
            [survey.id, *row.values()],
        )
        return survey


def cache_row(survey: Survey) -> dict[str, object]:
    return {
        "kind": survey.kind,
        "form": survey.form.name,
        "form_hash": survey.form.hash,
        "site": survey.site or next(filter(None, survey.conflicts.get("site", ())), None),
        "date": survey.date,
        "status": survey.status,
        "percent": survey.review.percent,
        "deleted": survey.deleted,
        "heads": canonical(survey.heads),
        "conflicts_json": canonical(survey.conflicts),
        "answers_json": canonical(survey.answers),
    }

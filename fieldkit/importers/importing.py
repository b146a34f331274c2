"""Bringing a file's surveys into a store: all of them or none, and never twice."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from fieldkit.errors import AnswerError, FileError
from fieldkit.importers.parsing import ImportOptions, ImportRefusedError, Incoming, ParsedFile, parse_file
from fieldkit.progress import Progress
from fieldkit.store import Entry, Store, open_store
from fieldkit.store.connection import is_blank
from fieldkit.store.forms import find_form, find_form_at, form_names
from fieldkit.survey.form import EXTRA, INFERRED, Form
from fieldkit.survey.survey import Survey, parse_edits
from fieldkit.survey.wording import quoted, some_of


@dataclass(frozen=True)
class Difference:
    place: str
    id: str
    title: str
    cells: dict[str, tuple[str | None, str | None]]  # key: the stored value, and the file's
    deleted: bool  # the stored survey was deleted; updating brings it back


@dataclass
class ImportResult:
    form: str
    source: str
    map: str | None
    extras: list[str]
    notes: list[str]
    dry_run: bool  # nothing was stored
    added: list[str] = field(default_factory=list)  # ids; in a dry run, where each is in the file
    drafts: int = 0  # among those added
    unchanged: int = 0
    updated: list[Difference] = field(default_factory=list)
    differing: list[Difference] = field(default_factory=list)  # not applied


def import_file(
    store_path: Path,
    form_name: str,
    path: Path,
    options: ImportOptions | None = None,
    *,
    update: bool = False,
    dry_run: bool = False,
    reason: str | None = None,
    progress: Progress | None = None,
) -> ImportResult:
    """Import a CSV or XLSX file. The store is created only once the whole file has been found good."""
    form = find_form_at(form_name, store_path)
    parsed = parse_file(path, form, options or ImportOptions(), _other_versions(store_path, form))
    if not (options and options.map):
        _check_form(path, form, parsed)
    repeats, ids = _check_identities(path, parsed)
    result = ImportResult(
        form.name, parsed.table.source, parsed.mapping.name or None, parsed.extras, parsed.notes, dry_run
    )
    if repeats:
        result.notes.append(f"Passed over exact repeats: {some_of(list(repeats))}.")
    with (_rehearsal if dry_run else _transaction)(store_path) as store:
        importer = _Importer(store, form, f"import:{path.name}", ids, result, reason)
        for number, incoming in enumerate(parsed, 1):
            if incoming.place not in repeats:
                importer.take(incoming, update=update)
            if progress:
                progress(number, len(parsed))
        if importer.problems:
            raise ImportRefusedError(path, importer.problems)
    return result


@contextmanager
def _transaction(store_path: Path) -> Iterator[Store]:
    with open_store(store_path, create=True) as store, store.transaction():
        yield store


class _RehearsedError(Exception):
    """Rolls a dry run back."""


@contextmanager
def _rehearsal(store_path: Path) -> Iterator[Store]:
    """The real import, undone at its end, so that a dry run finds every fault that the real one would."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, store_path.name) if is_blank(store_path) else store_path
        with suppress(_RehearsedError), _transaction(path) as store:
            yield store
            raise _RehearsedError


def _check_form(path: Path, form: Form, parsed: ParsedFile) -> None:
    """Refuse a file whose columns are mostly another form's."""
    matched = max(len(parsed.columns) - len(parsed.extras), 10)
    for name in form_names(None) if len(parsed.extras) > matched else ():
        other = find_form(name, None)
        if name != form.name and sum(bool(other.match(key.removeprefix(EXTRA))) for key in parsed.extras) > matched:
            advice = f"Import it as {name}; or to keep them as extra columns, add --map none."
            raise FileError(f"Most of the columns of {path} belong to the {name} form, not {form.name}. {advice}")


def _other_versions(store_path: Path, form: Form) -> dict[str, Form]:
    if is_blank(store_path):
        return {}
    with open_store(store_path) as store:
        return store.entered_with_another(form)


def _visit(incoming: Incoming) -> tuple[str | None, str | None]:
    values, defaults = incoming.values, incoming.defaults
    return values.get("site") or defaults.get("site"), values.get("date") or defaults.get("date")


def _check_identities(path: Path, parsed: ParsedFile) -> tuple[dict[str, None], set[str]]:
    """The places of records that repeat an earlier one exactly, and the file's ids. Other clashes are refused."""
    first: dict[object, tuple[str, int]] = {}
    repeats: dict[str, None] = {}
    problems = []
    for incoming in parsed:
        site, _ = visit = _visit(incoming)
        content = hash(tuple(incoming.values.values()))
        place, earlier = first.setdefault(incoming.id or visit, (incoming.place, content))
        if not (incoming.id or site):
            problems.append(f"{incoming.place}: the site is empty. Fill it in, or remove what is not a survey.")
        elif place != incoming.place and earlier == content:
            repeats[incoming.place] = None
        elif place != incoming.place:
            same = f"the id {quoted(incoming.id)}" if incoming.id else "the same site and date"
            problems.append(
                f"{incoming.place}: it has {same} as {place}, but other values. Remove one, or if they are two"
                " surveys give each its own 'id'."
            )
    if problems:
        raise ImportRefusedError(path, problems)
    return repeats, {identity for identity in first if isinstance(identity, str)}


class _Importer:
    def __init__(
        self, store: Store, form: Form, origin: str, ids: set[str], result: ImportResult, reason: str | None
    ) -> None:
        self.reason = reason
        self.store, self.form, self.origin, self.result = store, form, origin, result
        self.problems: list[str] = []
        self.by_id = {entry.id: entry for entry in store.entries(deleted=True, kind=form.kind)}
        self.by_visit: dict[tuple[str | None, str | None], list[Entry]] = {}
        former = store.former_sites()
        for entry in self.by_id.values():
            # A stored survey that a record names by id is not also there for another record to match. A deleted
            # survey may be imported afresh, but a site that was joined to another must not come back.
            if entry.form == form.name and (form.kind == "site" or not entry.deleted) and entry.id not in ids:
                for site in filter(None, {entry.site, former.get(entry.id)}):
                    self.by_visit.setdefault((site, entry.date), []).append(entry)

    def take(self, incoming: Incoming, *, update: bool) -> None:
        entries = [self.by_id[incoming.id]] if incoming.id in self.by_id else self.by_visit.get(_visit(incoming), [])
        if entries and entries[0].form != self.form.name:
            self.problems.append(
                f"{incoming.place}: the id {quoted(entries[0].id)} belongs to a {entries[0].form} survey."
            )
            return
        stored = list(self.store.surveys(entry.id for entry in entries))
        differences = [_difference(incoming, survey) for survey in stored]
        same = [survey for survey, found in zip(stored, differences, strict=True) if not (found.cells or found.deleted)]
        if same:
            self.result.unchanged += 1
            self._matched(incoming, same[0])
        elif not stored:
            answers = _answered(incoming.defaults.items()) | _answered(incoming.values.items())
            added = self.store.add(
                self.form, answers, origin=self.origin, id_=incoming.id, conflicts=incoming.conflicts
            )
            self.result.added.append(incoming.place if self.result.dry_run else added.id)
            self.result.drafts += added.status == "draft"
        elif len(stored) > 1:
            ids = some_of([survey.id for survey in stored])
            self.problems.append(f"{incoming.place}: its site and date fit several surveys ({ids}). Give it an 'id'.")
        else:
            self._matched(incoming, stored[0])
            (self.result.updated if update else self.result.differing).append(differences[0])
            if update:
                self._update(incoming, stored[0], differences[0])

    def _matched(self, incoming: Incoming, survey: Survey) -> None:
        others = self.by_visit.get(_visit(incoming), [])
        others[:] = [entry for entry in others if entry.id != survey.id]

    def _update(self, incoming: Incoming, survey: Survey, difference: Difference) -> None:
        values = {key: value for key, value in incoming.values.items() if _applies(key, incoming, survey)}
        if survey.form.hash != self.form.hash:
            self.problems += _misfits(
                incoming.place, survey, {key: values[key] for key in difference.cells if key in values}
            )
        if not self.problems:
            self.store.edit(
                self.store.set_deleted(survey, False) if survey.deleted else survey,
                values,
                origin=self.origin,
                reason=self.reason,
            )


def _answered(values: Iterable[tuple[str, str | None]]) -> dict[str, str]:
    return {key: value for key, value in values if value is not None}


def _applies(key: str, incoming: Incoming, survey: Survey) -> bool:
    return key not in incoming.conflicts and not _is_stale_mark(key, incoming, survey)


def _is_stale_mark(key: str, incoming: Incoming, survey: Survey) -> bool:
    """Whether a file's "inferred" mark is on a value that someone has since corrected or confirmed."""
    cell = key.removeprefix(INFERRED)
    if cell == key or not incoming.values[key] or cell not in incoming.values or cell not in survey.answers:
        return False
    same_value = incoming.values[cell] == survey.answers[cell]
    if key in survey.answers:  # corrected in the file, where the old mark was left beside it
        return not same_value and incoming.values[key] == survey.answers[key]
    return same_value  # confirmed in the store, after the file was written


def _stored(survey: Survey, key: str) -> str | None:
    if key in survey.conflicts:
        return "in conflict: " + " or ".join(value or "(empty)" for value in survey.conflicts[key])
    return survey.answers.get(key)


def _difference(incoming: Incoming, survey: Survey) -> Difference:
    """Only the file's columns are compared. An empty cell differs from an answer."""
    cells = {
        key: (_stored(survey, key), value)
        for key, value in incoming.values.items()
        if (value != survey.answers.get(key) or key in survey.conflicts) and _applies(key, incoming, survey)
    }
    return Difference(incoming.place, survey.id, survey.title, cells, survey.deleted)


def _misfits(place: str, survey: Survey, values: dict[str, str | None]) -> list[str]:
    """A survey keeps the version of the form that it was entered with, which must accept what is added."""
    try:
        parse_edits(survey, {key: value or "" for key, value in values.items()})
    except AnswerError as error:
        return [f"{place}: it was entered with version {survey.form.version} of the form. {error}"]
    return []

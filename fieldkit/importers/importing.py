"""Bringing a file's surveys into a store: all of them or none, and never twice."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from fieldkit.errors import AnswerError, FileError
from fieldkit.importers.incoming import ImportRefusedError, Incoming, ParsedFile
from fieldkit.importers.matching import Claim, Matcher, visit_of
from fieldkit.importers.options import ImportOptions
from fieldkit.importers.parsing import parse_files
from fieldkit.importers.saved_answers import with_saved_answers
from fieldkit.importers.updating import as_the_file_had_it, earlier_edits, edits_in, without_leftovers
from fieldkit.importers.uses import ColumnUse
from fieldkit.progress import Progress
from fieldkit.store import Store, open_store, store_if_any
from fieldkit.store.change import DELETED, IMPORT
from fieldkit.store.connection import is_blank
from fieldkit.store.forms import find_form, form_names
from fieldkit.store.settings import read_settings
from fieldkit.survey.form import EXTRA, REFERENCE, Form
from fieldkit.survey.survey import Survey, answered, effective, parse_edits
from fieldkit.survey.wording import counted, quoted, some_of


@dataclass(frozen=True)
class Difference:
    place: str
    id: str
    title: str
    cells: dict[str, tuple[str | None, str | None]]  # key: the stored value, and the file's
    deleted: bool  # the stored survey was deleted
    conflicts: list[str] = field(default_factory=list)  # keys that were changed both in the file and in the store


@dataclass
class ImportResult:
    form: str
    source: str
    map: str | None
    extras: list[str]
    notes: list[str]
    columns: list[ColumnUse]
    unusual: list[str]
    dry_run: bool  # nothing was stored
    added: list[str] = field(default_factory=list)  # ids; in a dry run, where each is in the file
    drafts: int = 0  # among those added
    unchanged: int = 0
    updated: list[Difference] = field(default_factory=list)
    differing: list[Difference] = field(default_factory=list)  # not applied
    outdated: list[Difference] = field(default_factory=list)  # changed only in the store, so never applied


def import_file(
    store_path: Path,
    form_name: str,
    path: Path | Sequence[Path],
    options: ImportOptions | None = None,
    *,
    update: bool = False,
    dry_run: bool = False,
    reason: str | None = None,
    progress: Progress | None = None,
) -> ImportResult:
    """Import a file, or one of visits with one of their catch. The store is created only once all is found good."""
    with store_if_any(store_path) as existing:
        form, versions = _forms(form_name, existing)
        options = replace(with_saved_answers(options or ImportOptions()), project=read_settings(existing))
    paths = [path] if isinstance(path, Path) else list(path)
    parsed = parse_files(paths, form, options, versions)
    path = parsed.table.sheet.path if parsed.table.sheet.path in paths else paths[0]
    if not options.map:
        _check_form(path, form, parsed)
    repeats, claims = _check_identities(path, parsed, form)
    result = ImportResult(
        form.name,
        parsed.table.sheet.source,
        parsed.mapping.name or None,
        parsed.extras,
        parsed.cells.notes,
        parsed.uses,
        parsed.cells.unusual,
        dry_run,
    )
    if repeats:
        result.notes.append(f"Passed over exact repeats: {some_of(list(repeats))}.")
    with (_rehearsal if dry_run else _transaction)(store_path) as store:
        importer = _Importer(store, form, IMPORT + path.name, parsed, claims, result, reason)
        for number, incoming in enumerate(parsed, 1):
            if incoming.place not in repeats:
                importer.take(incoming, update=update)
            if progress:
                progress(number, len(parsed))
        if importer.problems:
            raise ImportRefusedError(path, importer.problems)
    if importer.namesakes:
        result.notes.append(
            f"{counted(len(importer.namesakes), 'id')} in this file, as at {importer.namesakes[0]}, came before with"
            " another site, date or river, so those are taken as other surveys. To correct those, use 'fieldkit set'."
        )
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
    matched = max(len(parsed.cells.columns) - len(parsed.extras), 10)
    for name in form_names(None) if len(parsed.extras) > matched else ():
        other = find_form(name, None)
        if name != form.name and sum(bool(other.match(key.removeprefix(EXTRA))) for key in parsed.extras) > matched:
            advice = f"Import it as {name}; or to keep them as extra columns, add --map none."
            raise FileError(f"Most of the columns of {path} belong to the {name} form, not {form.name}. {advice}")


def _forms(name: str, store: Store | None) -> tuple[Form, dict[str, Form]]:
    """The form for new surveys; and by id or reference, that of each survey entered with another version of it."""
    form, versions = find_form(name, store), {}
    for entry in store.entries(form.name, deleted=True, kind=form.kind) if store else ():
        if store and entry.form_hash != form.hash:
            versions[entry.id] = store.form(entry.form_hash)
    return form, versions


def _check_identities(path: Path, parsed: ParsedFile, form: Form) -> tuple[dict[str, None], list[Claim]]:
    """The places of records that repeat an earlier one exactly, and who the others are. Other clashes are refused."""
    first: dict[Claim | str, tuple[str, int]] = {}
    repeats: dict[str, None] = {}
    claims, problems = [], []
    for record, incoming in enumerate(parsed.outlines()):
        claims.append(claim := Claim(incoming.id, visit_of(incoming)))
        is_named = incoming.has_issued_id or incoming.version
        place, earlier = first.setdefault(claim.id if claim.id and is_named else claim, (incoming.place, record))
        if not (incoming.id or claim.visit.site):
            problems.append(f"{incoming.place}: the site is empty. Fill it in, or remove what is not a survey.")
        elif place != incoming.place and parsed.are_alike(earlier, record):
            repeats[incoming.place] = None
        elif place != incoming.place and form.kind == "site":
            problems.append(f"{incoming.place}: it has the name of {place}, but other values. Rename or remove one.")
        elif place != incoming.place:
            same = f"the id {quoted(incoming.id)}" if incoming.id else "the same site and date"
            problems.append(
                f"{incoming.place}: it has {same} as {place}, but other values. Remove one, or if they are two"
                " surveys give each its own 'id'."
            )
    if problems:
        raise ImportRefusedError(path, problems)
    return repeats, claims


class _Importer:
    def __init__(
        self,
        store: Store,
        form: Form,
        origin: str,
        parsed: ParsedFile,
        claims: list[Claim],
        result: ImportResult,
        reason: str | None,
    ) -> None:
        self.store, self.form, self.origin, self.result, self.reason = store, form, origin, result, reason
        self.matcher = Matcher(store, form, origin, claims)
        self.earlier_edits = earlier_edits(store, parsed, origin)
        self.problems: list[str] = []
        self.namesakes: list[str] = []  # places of new surveys whose ids another file has used

    def take(self, incoming: Incoming, *, update: bool) -> None:
        entries = self.matcher.candidates(incoming)
        if entries and entries[0].form != self.form.name:
            self.problems.append(
                f"{incoming.place}: the id {quoted(entries[0].id)} belongs to a {entries[0].form} survey."
            )
            return
        stored = list(self.store.surveys(entry.id for entry in entries))
        if same := [survey for survey in stored if not (survey.deleted or edits_in(incoming, survey))]:
            self.result.unchanged += 1
            self.matcher.matched(incoming, same[0].id)
        elif not stored:
            self._add(incoming)
        elif len(stored) > 1:
            ids = some_of([survey.id for survey in stored])
            self.problems.append(f"{incoming.place}: it fits several surveys. Give it one of their ids as 'id': {ids}.")
        else:
            self.matcher.matched(incoming, stored[0].id)
            self._compare(incoming, stored[0], update=update)

    def _add(self, incoming: Incoming) -> None:
        namesakes = self.matcher.namesakes(incoming)
        site, date = visit_of(incoming)
        doubtful = [e for e in namesakes if (e.site and not site) or (e.date and not date and e.site == site)]
        if doubtful:
            self.problems.append(
                f"{incoming.place}: its id, {quoted(incoming.id or '')}, is only a number in this file. Give it a site"
                f" and date; or, if it is {doubtful[0].site}, the id {doubtful[0].id}."
            )
            return
        if incoming.whole_sections and not site:
            self.problems.append(
                f"{incoming.place}: its visit, {quoted(incoming.id or '')}, has no site. Name the file of visits after"
                " this one, in the same command."
            )
            return
        answers = answered(incoming.defaults) | answered(incoming.values)
        if incoming.id and not incoming.has_issued_id:
            answers.setdefault(REFERENCE, incoming.id)
        id_ = self.matcher.id_for(incoming)
        added = self.store.add(self.form, answers, origin=self.origin, id_=id_, conflicts=incoming.conflicts)
        self.result.added.append(incoming.place if self.result.dry_run else added.id)
        self.result.drafts += added.status == "draft"
        if namesakes:
            self.namesakes.append(incoming.place)

    def _compare(self, incoming: Incoming, survey: Survey, *, update: bool) -> None:
        incoming = without_leftovers(self.store, survey, incoming)
        earlier = as_the_file_had_it(
            self.store, survey, incoming, self.origin, is_continued=self.earlier_edits.is_continued
        )
        edits = {} if earlier.deleted else edits_in(incoming, earlier)
        values = effective(earlier, edits) | self.earlier_edits.in_doubt(survey.id)
        after = self.store.foresee(earlier, values, self.origin) if values else survey
        edited = _difference(incoming.place, survey, after)
        if edited.cells:
            (self.result.updated if update else self.result.differing).append(edited)
        if edited.cells and update:
            if survey.form.hash != self.form.hash:
                self.problems += _misfits(incoming.place, survey, edits)
            if not self.problems:
                self.store.write(earlier, [(self.origin, values)], self.reason)
        left = {k: (_stored(survey, k), v) for k, v in edits_in(incoming, after).items() if k not in edited.cells}
        if left or (survey.deleted and not edited.cells):
            self.result.outdated.append(Difference(incoming.place, survey.id, survey.title, left, survey.deleted))
        elif not edited.cells:
            self.result.unchanged += 1


def _stored(survey: Survey, key: str) -> str | None:
    if key in survey.conflicts:
        return "in conflict: " + " or ".join(value or "(empty)" for value in survey.conflicts[key])
    return survey.answers.get(key)


def _difference(place: str, before: Survey, after: Survey) -> Difference:
    held = [*before.answers, *before.conflicts, *after.answers, *after.conflicts]
    keys = [cell.key for cell in after.form.fields_for(key for key in held if key != DELETED)]
    cells = {key: (_stored(before, key), _stored(after, key)) for key in keys}
    conflicts = [key.lstrip("@") for key in after.conflicts if after.conflicts[key] != before.conflicts.get(key)]
    changed = {key: (old, new) for key, (old, new) in cells.items() if old != new}
    return Difference(place, before.id, before.title, changed, before.deleted, conflicts)


def _misfits(place: str, survey: Survey, values: dict[str, str | None]) -> list[str]:
    """A survey keeps the version of the form that it was entered with, which must accept what is added."""
    try:
        parse_edits(survey, {key: value or "" for key, value in values.items()})
    except AnswerError as error:
        return [f"{place}: it was entered with version {survey.form.version} of the form. {error}"]
    return []

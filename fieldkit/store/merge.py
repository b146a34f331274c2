"""Merging other laptops' stores: a union of changes, so it is the same in any order and when repeated."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from fieldkit.overwrite import replacing, together
from fieldkit.store import project
from fieldkit.store.backup import backup_before
from fieldkit.store.cache import Entry
from fieldkit.store.change import Change
from fieldkit.store.connection import is_blank
from fieldkit.store.copies import copy_of
from fieldkit.store.identity import record_of
from fieldkit.store.opening import open_store
from fieldkit.store.photos import bring_photos, find_files, links
from fieldkit.store.settings import SETTINGS, read_settings
from fieldkit.store.soundings import SOUNDINGS, catalogue
from fieldkit.store.soundness import check_file
from fieldkit.store.store import Store
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import squash


@dataclass
class Merge:
    changes: int = 0
    added: list[str] = field(default_factory=list)  # surveys, by title
    changed: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    sites: int = 0
    forms: list[str] = field(default_factory=list)
    conflicts: dict[str, list[str]] = field(default_factory=dict)  # the new ones: keys, by the record's title
    twins: list[list[str]] = field(default_factory=list)  # ids of surveys that look like one sheet keyed twice
    no_twin_left: list[list[str]] = field(default_factory=list)  # the same, where every copy is now deleted
    rival_forms: list[str] = field(default_factory=list)  # versions that stand for two definitions
    project: list[str] = field(default_factory=list)  # own rules, models, the template and settings that changed
    rows_from_both: list[str] = field(default_factory=list)  # surveys to which both sides had added rows
    photos: int = 0
    renamed_photos: int = 0
    missing_photos: list[str] = field(default_factory=list)
    left_behind: list[str] = field(default_factory=list)  # records whose data are not in the file: soundings
    backup: Path | None = None


class _PreviewOnlyError(Exception):
    """Undoes the transaction of a preview."""


def twins(store: Store, *, deleted: bool = False) -> list[list[Entry]]:
    """Surveys of one form and date whose sites are spelt alike."""
    visits: dict[tuple[str, str, str | None], list[Entry]] = {}
    for entry in store.entries(deleted=deleted):
        if entry.site:
            visits.setdefault((entry.form, squash(entry.site), entry.date), []).append(entry)
    return [entries for entries in visits.values() if len(entries) > 1]


def merge_into(path: Path, paths: Sequence[Path], *, preview: bool = False) -> Merge:
    """As `merge`, into a store that may not exist yet. Only a merge that succeeds creates it."""
    if not is_blank(path):
        with open_store(path) as store:
            return merge(store, paths, preview=preview)
    with ExitStack() as stack:
        draft = (
            Path(stack.enter_context(TemporaryDirectory()), "new.db")
            if preview
            else stack.enter_context(replacing(path))
        )
        return merge(stack.enter_context(open_store(draft, create=True, stands_for=path)), paths, preview=preview)


def merge(store: Store, paths: Sequence[Path], *, preview: bool = False) -> Merge:
    """Take in every change of the other stores, in one transaction, after a backup. Their files are only read."""
    result = Merge()
    with ExitStack() as stack:
        sources = [stack.enter_context(copy_of(path)) for path in paths]
        check_file(store)
        have = store.change_ids()
        news = [change for source in sources for change in _news(source, have, result)]
        if news and store.version() and not preview:
            project.catch_up(store)
            result.backup = backup_before(store, "before-merge")
        # The files go into place just before the changes are committed: a photo that is copied for a merge that then
        # fails is harmless, and a missing one is not.
        with suppress(_PreviewOnlyError), store.transaction(), together():
            files = find_files([store, *sources])
            _take_project(store, sources, [c for c in news if c.record.startswith(project.PROJECT)], result)
            _take_surveys(store, sources, [c for c in news if not c.record.startswith(project.PROJECT)], result)
            photos = bring_photos(store, files, copy=not preview)
            theirs = {link.path for source in sources for link in links(source)}
            result.changes, result.photos, result.renamed_photos = len(news), photos.copied, photos.renamed
            result.missing_photos = [path for path in dict.fromkeys(photos.missing) if path in theirs]
            if preview:
                raise _PreviewOnlyError
            project.put_in_folder(store)
    return result


def _news(source: Store, have: set[str], result: Merge) -> list[Change]:
    """The source's changes that are not in `have`, which gains them. Each is checked against its id."""
    ids = source.change_ids()
    if ids <= have:
        return []
    news = [change for change in source.all_changes() if change.id not in have]
    source.check_parents(news, ids)
    unmerged = {change.record for change in news if change.record.startswith(SOUNDINGS)}
    result.left_behind += [each.name for each in catalogue(source) if SOUNDINGS + each.id in unmerged]
    news = [change for change in news if change.record not in unmerged]
    have.update(change.id for change in news)
    return news


def _take_project(store: Store, sources: Sequence[Store], changes: Sequence[Change], result: Merge) -> None:
    before, settings = project.parts(store.folder, store), read_settings(store)
    store.insert_changes(changes)
    project.take_edits(store, store, before)
    for source in sources:
        if not source.folder.samefile(store.folder):  # or else the files beside it are this project's own
            project.take_edits(store, source, project.parts(source.folder, source))
    for name, versions in project.versions_in_log(store).items():
        earlier = [version.contents for version in before[name].versions] if name in before else [{}]
        if any(version.contents not in earlier for version in versions) or len(versions) < len(earlier):
            if len(versions) > 1:
                result.conflicts[name] = [f"{len(versions)} versions"]
            else:
                result.project.append(name)
    now = read_settings(store)
    if new := [key for key in now.conflicts if key not in settings.conflicts]:
        result.conflicts[SETTINGS] = new
    elif now.values != settings.values:
        result.project.append(SETTINGS)


def _take_surveys(store: Store, sources: Sequence[Store], changes: Sequence[Change], result: Merge) -> None:
    for form in (form for source in sources for form in source.forms()):
        if store.add_form(form):
            result.forms.append(f"{form.name} version {form.version}")
            if sum((other.name, other.version) == (form.name, form.version) for other in store.forms()) > 1:
                result.rival_forms.append(result.forms[-1])
    touched: dict[str, list[Change]] = {}
    for change in changes:
        touched.setdefault(change.record, []).append(change)
    held: dict[str, list[str]] = {}
    for entry in store.all_entries():
        held.setdefault(record_of(entry.id), []).append(entry.id)
    store.insert_changes(changes)
    for record, news in touched.items():
        earlier = list(store.surveys(held.get(record, ())))
        for after in store.refresh(record, None if earlier else news):
            own = {change.id for change in store.changes(after.id)} if earlier else set()
            before = next((survey for survey in earlier if own.issuperset(survey.heads)), None)
            if not before or before.heads != after.heads:
                _describe(before, after, result)
            if before and _both_added_rows(store, before, after, news):
                result.rows_from_both.append(after.title)
    for entries in twins(store, deleted=True):
        ids, left = [entry.id for entry in entries], [entry.id for entry in entries if not entry.deleted]
        if len(left) != 1 and not touched.keys().isdisjoint(map(record_of, ids)):
            (result.twins if left else result.no_twin_left).append(left or ids)


def _describe(before: Survey | None, after: Survey, result: Merge) -> None:
    if new := [key for key in after.conflicts if not before or key not in before.conflicts]:
        result.conflicts[after.title] = new
    if after.kind == "site":
        result.sites += 1
    elif after.kind == "survey" and not after.deleted:
        (result.changed if before else result.added).append(after.title)
    elif after.kind == "survey" and before and not before.deleted:
        result.deleted.append(after.title)


def _both_added_rows(store: Store, before: Survey, after: Survey, news: Sequence[Change]) -> bool:
    """Whether a row of either side had to take a new number."""
    if len(after.heads) < 2:
        return False
    shown = {change.id: change.values.keys() for change in store.history(after)}
    if any(change.id in shown and shown[change.id] != change.values.keys() for change in news):
        return True
    renamed = store.renaming(before.heads, after)
    return any(renamed(key) != key for key in before.answers)

"""Merging other laptops' stores: a union of changes, so it is the same in any order and when repeated."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from fieldkit.overwrite import replacing, together
from fieldkit.progress import Progress, stage, unwatched
from fieldkit.store import project
from fieldkit.store.backup import dated_snapshot, retire_older
from fieldkit.store.cache import Entry
from fieldkit.store.change import Change
from fieldkit.store.connection import is_blank
from fieldkit.store.copies import source_at
from fieldkit.store.identity import record_of
from fieldkit.store.news import News, Source, uncached_news
from fieldkit.store.opening import open_store
from fieldkit.store.photos import bring_photos, find_files, linked_paths
from fieldkit.store.settings import SETTINGS, read_settings
from fieldkit.store.soundings import SOUNDINGS, catalogue
from fieldkit.store.soundness import check_file
from fieldkit.store.store import Store
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import squash

_OCCASION = "before-merge"


@dataclass
class Work:
    """What passes from one store to another."""

    added: list[str] = field(default_factory=list)  # surveys, by title
    changed: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    second_entries: int = 0
    sites: int = 0
    forms: list[str] = field(default_factory=list)
    project: list[str] = field(default_factory=list)  # own rules, models, the template and settings that changed
    photos: int = 0

    def count(self, survey: Survey, *, was_there: bool) -> None:
        if survey.kind == "site":
            self.sites += 1
        elif survey.kind == "second":
            self.second_entries += 1
        elif not survey.deleted:
            (self.changed if was_there else self.added).append(survey.title)
        elif was_there:
            self.deleted.append(survey.title)


@dataclass
class Merge(Work):
    changes: int = 0
    conflicts: dict[str, list[str]] = field(default_factory=dict)  # the new ones: keys, by the record's title
    twins: list[list[str]] = field(default_factory=list)  # ids of surveys that look like one sheet keyed twice
    no_twin_left: list[list[str]] = field(default_factory=list)  # the same, where every copy is now deleted
    rival_forms: list[str] = field(default_factory=list)  # versions that stand for two definitions
    rows_from_both: list[str] = field(default_factory=list)  # surveys to which both sides had added rows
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


def merge_into(path: Path, paths: Sequence[Path], *, preview: bool = False, progress: Progress = unwatched) -> Merge:
    """As `merge`, into a store that may not exist yet. Only a merge that succeeds creates it."""
    with receiving(path, preview=preview) as store:
        return merge(store, paths, preview=preview, progress=progress)


@contextmanager
def receiving(path: Path, *, preview: bool = False) -> Iterator[Store]:
    """The store at a path; or a new one, which is put there only if all goes well."""
    with ExitStack() as stack:
        if not is_blank(path):
            file = path
        elif preview:
            file = Path(stack.enter_context(TemporaryDirectory()), "new.db")
        else:
            file = stack.enter_context(replacing(path))
        is_new = file != path
        yield stack.enter_context(open_store(file, create=is_new, stands_for=path if is_new else None))


def merge(store: Store, paths: Sequence[Path], *, preview: bool = False, progress: Progress = unwatched) -> Merge:
    """Take in every change of the other stores, in one transaction, after a backup. Their files are only read."""
    with ExitStack() as stack:
        sources = []
        for done, path in enumerate(paths):
            stage(progress, 0, 20)(done, len(paths))
            sources.append(stack.enter_context(source_at(path)))
        check_file(store)
        back_up = partial(dated_snapshot, occasion=_OCCASION)
        result = take_in(store, sources, back_up, preview=preview, progress=stage(progress, 20, 100))
    if result.backup:
        retire_older(result.backup, _OCCASION)
    return result


def take_in(
    store: Store, sources: Sequence[Source], back_up: Callable[[Store], Path], *, preview: bool, progress: Progress
) -> Merge:
    result, news = Merge(), News(store, sources)
    project_news = uncached_news(store, sources, project.PROJECT)
    unmerged = {change.record for change in uncached_news(store, sources, SOUNDINGS)}
    for source in sources:
        result.left_behind += [each.name for each in catalogue(source.store) if SOUNDINGS + each.id in unmerged]
    if needs_backup := bool(news.records or project_news) and store.version() and not preview:
        project.catch_up(store)
    with_own_files = [source.store for source in sources if not source.is_sealed]
    # The files go into place just before the changes are committed: a photo that is copied for a merge that then
    # fails is harmless, and a missing one is not.
    with suppress(_PreviewOnlyError), store.transaction(), together():
        result.backup = back_up(store) if needs_backup else None
        files = find_files([store, *with_own_files])
        _take_project(store, with_own_files, project_news, result)
        _take_forms(store, sources, result)
        _take_surveys(store, news, result, progress)
        photos = bring_photos(store, files, pools=[source.store.folder for source in sources], copy=not preview)
        result.photos, result.renamed_photos = photos.copied, photos.renamed
        if photos.missing:
            theirs = {path for source in sources for _, paths in linked_paths(source.store) for path in paths}
            result.missing_photos = [path for path in dict.fromkeys(photos.missing) if path in theirs]
        if preview:
            raise _PreviewOnlyError
        project.put_in_folder(store)
    return result


def _take_project(store: Store, sources: Sequence[Store], changes: Sequence[Change], result: Merge) -> None:
    before, settings = project.parts(store.folder, store), read_settings(store)
    store.insert_changes(changes)
    result.changes += len(changes)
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


def _take_forms(store: Store, sources: Sequence[Source], result: Merge) -> None:
    for form in (form for source in sources for form in source.store.forms()):
        if store.add_form(form):
            result.forms.append(f"{form.name} version {form.version}")
            if sum((other.name, other.version) == (form.name, form.version) for other in store.forms()) > 1:
                result.rival_forms.append(result.forms[-1])


def _take_surveys(store: Store, news: News, result: Merge, progress: Progress) -> None:
    ids_by_record: dict[str, list[str]] = {}
    for entry in store.all_entries():
        ids_by_record.setdefault(record_of(entry.id), []).append(entry.id)
    for done, (record, held, new) in enumerate(news):
        progress(done, len(news.records))
        earlier = list(store.surveys(ids_by_record.get(record, ())))
        store.insert_changes(new)
        result.changes += len(new)
        for after in store.refresh(record, [*held, *new]):
            own = {change.id for change in store.changes(after.id)} if earlier else set()
            before = next((survey for survey in earlier if own.issuperset(survey.heads)), None)
            if not before or before.heads != after.heads:
                _describe(before, after, result)
            if before and _both_added_rows(store, before, after, new):
                result.rows_from_both.append(after.title)
    for entries in twins(store, deleted=True):
        ids, left = [entry.id for entry in entries], [entry.id for entry in entries if not entry.deleted]
        if len(left) != 1 and not news.records.keys().isdisjoint(map(record_of, ids)):
            (result.twins if left else result.no_twin_left).append(left or ids)


def _describe(before: Survey | None, after: Survey, result: Merge) -> None:
    if new := [key for key in after.conflicts if not before or key not in before.conflicts]:
        result.conflicts[after.title] = new
    if not (before and before.deleted and after.deleted):
        result.count(after, was_there=before is not None)


def _both_added_rows(store: Store, before: Survey, after: Survey, news: Sequence[Change]) -> bool:
    """Whether a row of either side had to take a new number."""
    if len(after.heads) < 2:
        return False
    shown = {change.id: change.values.keys() for change in store.history(after)}
    if any(change.id in shown and shown[change.id] != change.values.keys() for change in news):
        return True
    renamed = store.renaming(before.heads, after)
    return any(renamed(key) != key for key in before.answers)

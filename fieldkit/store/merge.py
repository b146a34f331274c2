"""Merging other laptops' stores: a union of changes, so it is the same in any order and when repeated."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from fieldkit.overwrite import replacing
from fieldkit.store.backup import backup_before, copy_of
from fieldkit.store.connection import is_blank
from fieldkit.store.log import FORM, Change
from fieldkit.store.photos import bring_photos
from fieldkit.store.soundness import check_file, verified
from fieldkit.store.store import Entry, Store, open_store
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
    photos: int = 0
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
        return merge(stack.enter_context(open_store(draft, create=True)), paths, preview=preview)


def merge(store: Store, paths: Sequence[Path], *, preview: bool = False) -> Merge:
    """Take in every change of the other stores, in one transaction, after a backup. Their files are only read."""
    result = Merge()
    with ExitStack() as stack:
        sources = [stack.enter_context(copy_of(path)) for path in paths]
        check_file(store)
        have = store.change_ids()
        news = [_news(source, have, result) for source in sources]
        if any(news) and store.version() and not preview:
            result.backup = backup_before(store, "before-merge")
        # Photos first: one that is copied for a merge that then fails is harmless, and a missing one is not.
        for source in sources:
            copied, missing = bring_photos(source, store, count_only=preview)
            result.photos, result.missing_photos = result.photos + copied, result.missing_photos + missing
        with suppress(_PreviewOnlyError), store.transaction():
            _take(store, sources, [change for changes in news for change in changes], result)
            if preview:
                raise _PreviewOnlyError
    return result


def _news(source: Store, have: set[str], result: Merge) -> list[Change]:
    """The source's changes that are not in `have`, which gains them. Each is checked against its id."""
    ids = source.change_ids()
    if ids <= have:
        return []
    with_forms = {record for (record,) in source.rows("SELECT id FROM survey")}
    news = []
    for change in verified(source, (change for change in source.all_changes() if change.id not in have), ids):
        if change.record in with_forms or (not change.parents and FORM in change.values):
            with_forms.add(change.record)
            news.append(change)
        elif not change.parents:
            result.left_behind.append(change.values.get("name") or change.record)
    have.update(change.id for change in news)
    return news


def _take(store: Store, sources: Sequence[Store], changes: Sequence[Change], result: Merge) -> None:
    for source in sources:
        for (hash_,) in source.rows("SELECT hash FROM form"):
            if store.add_form(form := source.form(hash_)):
                result.forms.append(f"{form.name} version {form.version}")
                if len(store.rows("SELECT 1 FROM form WHERE name = ? AND version = ?", [form.name, form.version])) > 1:
                    result.rival_forms.append(result.forms[-1])
    known = {record for (record,) in store.rows("SELECT DISTINCT record FROM change")}
    store.insert_changes(changes)
    result.changes = len(changes)
    touched: dict[str, list[Change]] = {}
    for change in changes:
        touched.setdefault(change.record, []).append(change)
    for id_, news in touched.items():
        before = next(store.surveys([id_]), None)
        after = store.cache(store.rebuild(id_, None if id_ in known else news))
        if new := [key for key in after.conflicts if not before or key not in before.conflicts]:
            result.conflicts[after.title] = new
        if after.kind == "site":
            result.sites += 1
        elif after.kind == "survey" and not after.deleted:
            (result.changed if before else result.added).append(after.title)
        elif after.kind == "survey" and before and not before.deleted:
            result.deleted.append(after.title)
    for entries in twins(store, deleted=True):
        ids, left = [entry.id for entry in entries], [entry.id for entry in entries if not entry.deleted]
        if len(left) != 1 and not touched.keys().isdisjoint(ids):
            (result.twins if left else result.no_twin_left).append(left or ids)

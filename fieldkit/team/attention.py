"""What in a project is waiting for someone."""

from collections.abc import Iterator
from typing import NamedTuple

from fieldkit.progress import Progress, unwatched
from fieldkit.store import Entry, Store, project
from fieldkit.store.change import DELETED
from fieldkit.store.photos import linked_paths
from fieldkit.store.settings import SETTINGS, read_settings
from fieldkit.survey.photos import linked_file
from fieldkit.survey.survey import STATUSES
from fieldkit.survey.wording import some_of
from fieldkit.team.second_entry import compared, second_entries

STATES = ("conflict", *STATUSES)
KINDS = ("conflict", "second entry", "missing photo", "draft", "review")  # the most pressing first


class Need(NamedTuple):
    kind: str
    id: str  # of a survey or a listed site; or the name of a part of the project, which has no form
    form: str
    site: str | None
    date: str | None
    detail: str


def state_of(entry: Entry) -> str:
    """A survey's status, except that a draft with a conflict is called a conflict."""
    return "conflict" if entry.in_conflict else entry.status


def _need(kind: str, entry: Entry, detail: str) -> Need:
    return Need(kind, entry.id, entry.form, entry.site, entry.date, detail)


def needing_attention(store: Store, *, progress: Progress = unwatched) -> list[Need]:
    """In the order of KINDS. A survey is not up for review while its second entry or a photo is wanting."""
    entries = {entry.id: entry for entry in store.all_entries() if not entry.deleted}
    needs: list[Need] = []
    finders = (_conflicts, _second_entries, _missing_photos)
    for done, find in enumerate(finders):
        progress(done, len(finders))
        needs += find(store, entries)
    held_up = {need.id for need in needs}
    surveys = [entry for entry in entries.values() if entry.kind == "survey"]
    for entry in surveys:
        if state_of(entry) == "draft":
            detail = f"{entry.percent}% answered" if entry.percent < 100 else "has an error or a warning to look at"
            needs.append(_need("draft", entry, detail))
    ready = [entry for entry in surveys if entry.status == "complete" and entry.id not in held_up]
    return needs + [_need("review", entry, "complete, and not yet approved") for entry in ready]


def _conflicts(store: Store, entries: dict[str, Entry]) -> Iterator[Need]:
    for survey in store.surveys(entry.id for entry in entries.values() if entry.in_conflict):
        if DELETED in survey.conflicts:
            detail = "deleted on one laptop, and edited on another"
        else:
            detail = f"two values in {some_of(list(survey.conflicts), 2)}"
        yield _need("conflict", entries[survey.id], detail)
    if keys := list(read_settings(store).conflicts):
        yield Need("conflict", SETTINGS, "", "Settings", None, f"two values in {some_of(keys, 2)}")
    for name, part in project.parts(store.folder, store).items():
        if part.in_conflict:
            yield Need("conflict", name, "", name, None, f"{len(part.versions)} versions")


def _second_entries(store: Store, entries: dict[str, Entry]) -> Iterator[Need]:
    seconds = second_entries(store)
    for survey in store.surveys(seconds):
        if not (survey.conflicts or seconds[survey.id].conflicts):
            comparison = compared(survey, seconds[survey.id])
            if comparison.is_unfinished or comparison.differences:
                yield _need("second entry", entries[survey.id], comparison.summary.removeprefix("is "))


def _missing_photos(store: Store, entries: dict[str, Entry]) -> Iterator[Need]:
    for entry, paths in linked_paths(store):
        if missing := [path for path in paths if not linked_file(path, store.folder)]:
            yield _need("missing photo", entry, some_of(missing, 2))

"""Syncing through a stick or a shared folder: take in every other laptop's copy, then leave this one's."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from fieldkit.errors import DamagedStoreError, FileError, StoreError
from fieldkit.progress import Progress, stage, unwatched
from fieldkit.store import Store, open_store, project
from fieldkit.store.backup import backup_before_sync
from fieldkit.store.connection import is_blank
from fieldkit.store.copies import source_at
from fieldkit.store.identity import record_of
from fieldkit.store.merge import Merge, Work, receiving, take_in
from fieldkit.store.news import Source, holds
from fieldkit.store.photo_pool import Pool, put_in_pool
from fieldkit.store.photos import links_with_files
from fieldkit.store.sealed_copies import checked, leave_copy
from fieldkit.survey.wording import counted, some_of
from fieldkit.team.departures import laptop_mark, note_departure, state_mark
from fieldkit.team.kinship import COPIES, contents_of, is_copy, of_this_project
from fieldkit.team.report import arrival_lines, work_lines
from fieldkit.team.upkeep import warn_of_faulty_rules
from fieldkit.writers.text import Line, aside, strong


@dataclass
class Sync:
    file: Path  # this laptop's copy
    came: Merge = field(default_factory=Merge)
    went: Work = field(default_factory=Work)  # what no copy in the folder had
    read: list[str] = field(default_factory=list)  # the other copies that were merged
    passed_over: dict[str, str] = field(default_factory=dict)  # why, by the file's name
    unrelated: dict[str, str] = field(default_factory=dict)  # what each holds; these were passed over too
    was_damaged: bool = False  # this laptop's earlier copy
    copies_below: list[str] = field(default_factory=list)  # folders within it that hold copies, if it has no other
    started: Path | None = None  # the store, if this sync made it
    failure: str | None = None  # why this laptop's copy could not be left


def sync(
    store_path: Path,
    folder: Path,
    *,
    cautious: bool = False,
    join: Collection[str] = (),
    progress: Progress = unwatched,
) -> Sync:
    """Merge the sound copies in a folder, and leave this laptop's there. A laptop with no store yet gets one.

    Copies that may be another project's are passed over, unless they are named in `join`. A caller that means to ask
    about them is `cautious`. Nothing is left in a folder that holds only such copies.
    """
    files = _stores_in(folder, store_path)
    with ExitStack() as stack:
        with receiving(store_path) as store:
            result, found = Sync(_own_file(store, folder, files)), {}
            for done, file in enumerate(files):
                stage(progress, 0, 30)(done, len(files))
                if source := _opened(file, stack, result):
                    found[file] = source
            if is_blank(store_path):
                _check_start(found, store_path, result)
                result.started = store_path.resolve()
            own = found.pop(result.file, None)
            ours = of_this_project(store, found, result.file, join, cautious=cautious)
            result.read = [file.name for file in found if file in ours]
            result.unrelated = {file.name: contents_of(each.store) for file, each in found.items() if file not in ours}
            sources = [_without_loose_files(source) for source in (*ours.values(), own) if source]
            result.came = take_in(store, sources, backup_before_sync, preview=False, progress=stage(progress, 30, 60))
        if not (ours or result.file in files) and any(map(is_copy, found)):
            result.failure = f"{folder} may be another project's folder. Give each project a folder of its own."
        else:
            with open_store(store_path) as store:
                _send(store, sources, own, result, progress)
    if not result.read:
        result.copies_below = sorted({file.parent.name for file in folder.glob(f"*/{COPIES}")})
    if result.came.project:
        warn_of_faulty_rules(store_path)
    return result


def _stores_in(folder: Path, store_path: Path) -> list[Path]:
    try:
        if folder.is_file():
            raise FileError(f"{folder} is a file. Name the folder that the laptops share.")
        if not folder.is_dir():
            raise FileError(f"There is no folder {folder}. Check that the stick is in, or make the folder first.")
        if folder.resolve() == store_path.resolve().parent:
            raise FileError(f"{folder} is the project's own folder. Name one on a stick, or one that the team shares.")
        files = [file for file in folder.iterdir() if file.suffix.lower() == ".db" and file.is_file()]
    except OSError as error:
        raise FileError(f"Cannot read {folder}: {error.strerror}.") from None
    # Windows leaves Thumbs.db in folders, and a Mac leaves a ._ file beside each of its own.
    return sorted(file for file in files if not file.name.startswith(".") and file.name.lower() != "thumbs.db")


def _own_file(store: Store, folder: Path, files: Sequence[Path]) -> Path:
    """It is known by its mark, so it stays the same file when its user's name changes."""
    ending = f"-{laptop_mark(store)}.db"
    who = "-".join(re.sub(r"\W+", "_", name).strip("_")[:13] or "laptop" for name in (store.author, store.device))
    return next((file for file in files if file.name.endswith(ending)), folder / f"{who}{ending}")


def _opened(file: Path, stack: ExitStack, result: Sync) -> Source | None:
    """None for a file that cannot be trusted. This laptop's own copy is given up only if it is damaged."""
    try:
        if is_blank(file):
            raise DamagedStoreError
        return checked(stack.enter_context(source_at(file)))
    except DamagedStoreError:
        if file == result.file:
            result.was_damaged = True
        elif is_copy(file):
            result.passed_over[file.name] = "It is damaged, or only partly copied. Its laptop's next sync mends it."
        else:
            result.passed_over[file.name] = "It is damaged, or is not a fieldkit store."
    except StoreError as error:
        if file == result.file:
            raise
        result.passed_over[file.name] = str(error)
    return None


def _without_loose_files(source: Source) -> Source:
    """The rules and templates that lie in the folder are not a laptop's, even if its copy's seal has been broken."""
    return Source(source.store, is_sealed=True) if is_copy(source.store.path) and not source.is_sealed else source


def _check_start(found: Collection[Path], store_path: Path, result: Sync) -> None:
    if not found:
        folder, faults = result.file.parent, "".join(f" {name}: {why}" for name, why in result.passed_over.items())
        raise StoreError(f"There is no store at {store_path}, and {folder} has no sound copy to start from.{faults}")


def _send(store: Store, sources: Sequence[Source], own: Source | None, result: Sync, progress: Progress) -> None:
    """The photos go first, so that no copy names a picture which is not there."""
    folder, state = result.file.parent, state_mark(store)
    went = _what_goes(store, sources)
    try:
        pool = Pool([folder])
        files = {link.pool_mark: file for link, file in links_with_files(store, store.folder)}
        lacking = {mark: file for mark, file in files.items() if not pool.has(mark, file)}
        for mark, file in lacking.items():
            stage(progress, 60, 80)(went.photos, len(lacking))
            put_in_pool(folder, mark, file)
            went.photos += 1
        leave_copy(store, result.file, own, stage(progress, 80, 100))
    except (FileError, StoreError) as error:
        result.failure = str(error)
    except OSError as error:
        result.failure = f"Cannot write to {folder}: {error.strerror}. Check that the stick is in."
    else:
        result.went = went
        note_departure(store, folder, state, is_sync=True)


def _what_goes(store: Store, sources: Sequence[Source]) -> Work:
    def is_new(change_id: str) -> bool:
        return not any(holds(source.store, change_id) for source in sources)

    went, heads = Work(), Source(store).heads
    ids = [entry.id for entry in store.all_entries() if any(map(is_new, heads.get(record_of(entry.id), ())))]
    for survey in store.surveys(ids):
        went.count(survey, was_there=any(record_of(survey.id) in source.heads for source in sources))
    theirs = {form.hash for source in sources for form in source.store.forms()}
    went.forms = [f"{f.name} version {f.version}" for f in store.forms() if f.hash not in theirs and f.kind == "survey"]
    parts = store.records(project.PROJECT).items()
    went.project = [name for name, changes in parts if any(is_new(change.id) for change in changes)]
    return went


def sync_lines(result: Sync) -> Iterator[Line]:
    came, folder = result.came, result.file.parent
    if result.started:
        yield strong(f"There was no store here, so one was started: {result.started}")
    if came.changes or came.forms or came.photos or came.project or came.conflicts:
        yield strong(f"Came from {some_of(result.read or [result.file.name], 3)}:")
        if not any(work_lines(came)):
            yield Line(counted(came.changes, "change"), indent=2)
    elif result.read:
        yield strong(f"Nothing new came from {some_of(result.read, 3)}.")
    elif result.unrelated or result.passed_over:
        yield strong("Nothing came.")
    else:
        yield strong(f"Nothing came: {folder} has no other laptop's copy to merge.")
    yield from arrival_lines(replace(came, backup=None, left_behind=[]))
    if result.copies_below:
        yield Line(f"There are copies in {folder / result.copies_below[0]}. Did you mean to sync with that folder?")
    for name, why in result.passed_over.items():
        yield strong(f"Passed over {name}. {why}")
    for name, contents in result.unrelated.items():
        yield strong(f"Passed over {name}, which may be another project's.")
        yield Line(f"It shares no survey with this one. It has {contents}.", indent=2)
    if result.failure:
        yield strong(f"Your own work has not left this laptop. {result.failure}")
        return
    went = list(work_lines(result.went))
    yield strong(f"Went to {result.file}:" if went else f"Nothing new went. All your work is in {result.file}.")
    yield from went
    if result.was_damaged:
        yield Line("Your earlier copy there was damaged, and has been replaced. If that recurs, use another stick.")
    if came.backup:
        yield aside(f"The store as it was is in {came.backup}")

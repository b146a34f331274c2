"""Merging, backing up and restoring, as both the commands and the screens do them."""

from pathlib import Path
from typing import NamedTuple

from fieldkit.errors import DefinitionError
from fieldkit.notices import notify
from fieldkit.progress import Progress, unwatched
from fieldkit.scoring import Rulebook
from fieldkit.store import Store, backup, project
from fieldkit.store.merge import Merge, merge_into
from fieldkit.store.synced import syncing_service
from fieldkit.team.departures import note_departure, state_mark


class Restored(NamedTuple):
    kept: Path | None  # where the store that was replaced is now
    sentence: str


def merge_stores(
    store_path: Path, files: list[Path], *, preview: bool = False, progress: Progress = unwatched
) -> Merge:
    merge = merge_into(store_path, files, preview=preview, progress=progress)
    if not preview:
        warn_of_faulty_rules(store_path)
    return merge


def warn_of_faulty_rules(store_path: Path) -> None:
    try:
        Rulebook.beside(store_path)
    except DefinitionError as error:
        notify(f"The project's rules need attention before anything can be scored. {error}")


def back_up(
    store: Store, file: Path, *, photos: bool = True, soundings: bool = True, progress: Progress = unwatched
) -> backup.Backup:
    """A backup on another disk, or in a cloud's folder, counts as the work leaving this laptop."""
    project.catch_up(store)
    state = state_mark(store)
    made = backup.backup(store, file, photos=photos, soundings=soundings, progress=progress)
    if file.stat().st_dev != store.path.stat().st_dev or syncing_service(file):
        note_departure(store, file.parent, state, is_sync=False)
    return made


def restore(store_path: Path, file: Path) -> Restored:
    kept = backup.restore(store_path, file)
    where = f" The store that it replaced is {kept}. If that is sound, merging it brings its changes back."
    return Restored(kept, f"Restored {file}.{where if kept else ''}")

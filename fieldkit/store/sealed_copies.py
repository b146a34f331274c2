"""Keeping a sealed copy of a store up to date. It only ever gains changes, and is replaced whole or not at all."""

import shutil
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from fieldkit.errors import FileError
from fieldkit.overwrite import discard_drafts_of, replacing
from fieldkit.progress import Progress
from fieldkit.store.copies import copy_of, extend_snapshot
from fieldkit.store.news import Source
from fieldkit.store.opening import open_store
from fieldkit.store.project import PROJECT
from fieldkit.store.seal import is_sealed, seal
from fieldkit.store.soundings import SOUNDINGS
from fieldkit.store.store import Store


def checked(source: Source) -> Source:
    """Raise unless all of a source is sound. A seal vouches for that; without one, every change is read."""
    if not source.is_checked:
        for record in source.heads:
            source.record(record)
        for prefix in (PROJECT, SOUNDINGS):
            source.store.records(prefix)
        source.is_checked = True
    return source


def leave_copy(store: Store, target: Path, earlier: Source | None, progress: Progress) -> None:
    """Make `target` hold all that a store does. `earlier` is what it holds now, if that is sound, and gets closed."""
    discard_drafts_of(target)
    source = Source(store, is_checked=True)
    if earlier:
        is_up_to_date = earlier.is_sealed and not source.is_ahead_of(earlier.store)
        earlier.store.close()  # Windows cannot replace a file that is open
        if is_up_to_date:
            return
    with ExitStack() as stack:
        if earlier:
            snapshot = stack.enter_context(copy_of(target))
            checked(Source(snapshot, is_sealed=is_sealed(snapshot.file)))
        else:
            file = Path(stack.enter_context(TemporaryDirectory()), "copy.db")
            snapshot = stack.enter_context(open_store(file, create=True))
        snapshot.rows("PRAGMA synchronous = OFF")  # it is a private file, until it is copied
        snapshot.rows("PRAGMA cache_size = -64000")
        extend_snapshot(snapshot, source, progress)
        with replacing(target, superseded=True) as draft:
            seal(snapshot.file)
            shutil.copyfile(snapshot.file, draft)
            if not is_sealed(draft):
                raise FileError(f"{target} did not read back as it was written. Its disk may be faulty: try another.")

"""Finding the photo files that a store's surveys link to, and bringing them along to another store's folder."""

import filecmp
import hashlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from fieldkit.overwrite import replacing
from fieldkit.store.store import Store

_PICTURES = (".jpg", ".jpeg", ".png", ".heic", ".tif", ".tiff", ".webp")


class Link(NamedTuple):
    survey: str
    key: str
    path: str

    @property
    def inside(self) -> Path | None:
        """The link as a path under the store's folder, if it is one."""
        path = PureWindowsPath(self.path)  # which takes either slash
        return None if path.anchor or ".." in path.parts or ":" in self.path else Path(*path.parts)

    def own_place(self, store: Store) -> Path:
        """Where its file goes when it comes from elsewhere, or its name is taken, as IMG_0001.jpg will be."""
        folder = hashlib.sha256("\n".join(self).encode()).hexdigest()[:12]
        name = PureWindowsPath(self.path).name.replace(":", "").strip(". ")
        return store.path.parent / "merged-photos" / folder / (name or "photo")


def links(store: Store, *, deleted: bool = False) -> Iterator[Link]:
    for survey in store.surveys(entry.id for entry in store.entries(deleted=deleted)):
        form = survey.form
        for key in (*form.file_keys, *sorted(survey.answers.keys() - form.fields.keys()), *survey.conflicts):
            if (cell := form.find(key)) and cell.kind == "file":
                paths = survey.conflicts.get(key, [survey.answers.get(key)])
                yield from (Link(survey.id, key, path) for path in paths if path)


def find_photo(store: Store, link: Link, *, anywhere: bool = True) -> Path | None:
    """Without `anywhere`, only under the store's folder: someone else's store must not name files on this disk."""
    places = [link.own_place(store)]
    # A path to another computer is not looked at, since Windows would go to the network for it.
    if link.inside or (anywhere and not link.path.startswith(("\\\\", "//"))):
        places.append(store.path.parent / (link.inside or link.path))
    return next(filter(os.path.isfile, places), None)


def bring_photos(
    source: Store, store: Store, *, mirror: bool = False, count_only: bool = False
) -> tuple[int, list[str]]:
    """Copy the source's photos beside the store. Returns how many, and the links to files that were not found.

    A photo that the store already links to and has is left alone, unless it is to `mirror` its own source, as a
    backup does. No other picture is ever overwritten.
    """
    known = set() if mirror else set(links(store, deleted=True))
    copied, missing = 0, []
    for link in links(source, deleted=True):
        theirs = find_photo(source, link, anywhere=mirror)
        ours = find_photo(store, link, anywhere=not mirror or source.path.parent.samefile(store.path.parent))
        if not theirs:
            missing += [] if ours else [link.path]
        elif not ours or (link not in known and not filecmp.cmp(theirs, ours, shallow=False)):
            copied += 1
            # Only pictures go straight into the folder, where any other file might be taken for rules or a store.
            inside = link.inside if not ours and link.path.lower().endswith(_PICTURES) else None
            if not count_only:
                with replacing(
                    store.path.parent / inside if inside else link.own_place(store), make_folder=True
                ) as draft:
                    shutil.copyfile(theirs, draft)
    return copied, missing

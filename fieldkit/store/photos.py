"""Finding the photo files that a store's surveys link to, and bringing them along in a merge."""

import filecmp
import hashlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from fieldkit.output import replacing
from fieldkit.store.store import Store

_PICTURES = (".jpg", ".jpeg", ".png", ".heic", ".tif", ".tiff", ".webp")


def links(store: Store) -> Iterator[tuple[str, str]]:
    """Each survey's id, with each file that it links to."""
    for survey in store.surveys():
        form = survey.form
        for key in (*form.file_keys, *(survey.answers.keys() - form.fields.keys()), *survey.conflicts):
            if (cell := form.find(key)) and cell.kind == "file":
                yield from ((survey.id, link) for link in survey.conflicts.get(key, [survey.answers.get(key)]) if link)


def _inside(link: str) -> Path | None:
    """The link as a path under the store's folder. A merge reads and writes nothing outside the two folders."""
    path = PureWindowsPath(link)  # which takes either slash
    return None if path.anchor or ".." in path.parts or ":" in link else Path(*path.parts)


def _own_place(store: Store, survey_id: str, link: Path) -> Path:
    """Where a survey's photo goes when another has its name, as every camera's IMG_0001.jpg does."""
    return store.path.parent / "merged-photos" / hashlib.sha256(survey_id.encode()).hexdigest()[:10] / link


def find_photo(store: Store, survey_id: str, link: str) -> Path | None:
    inside = _inside(link)
    places = (
        [_own_place(store, survey_id, inside), store.path.parent / inside] if inside else [store.path.parent / link]
    )
    # A path to another computer is not looked at, since Windows would go to the network for it.
    return next((place for place in places if not link.startswith(("\\\\", "//")) and os.path.isfile(place)), None)  # noqa: PTH113


def bring_photos(source: Store, store: Store) -> tuple[int, list[str]]:
    """Copy the source's photos beside the store. Returns how many were copied, and the links to files not found."""
    copied, missing = 0, []
    for survey_id, link in links(source):
        inside = _inside(link)
        theirs, ours = find_photo(source, survey_id, link) if inside else None, find_photo(store, survey_id, link)
        if not (inside and theirs):
            missing += [] if ours else [link]
        elif not ours or not filecmp.cmp(theirs, ours, shallow=False):
            # Only pictures go straight into the folder, where any other file might be taken for rules or a store.
            free = not ours and inside.suffix.lower() in _PICTURES
            target = store.path.parent / inside if free else _own_place(store, survey_id, inside)
            if not target.exists():
                with replacing(target, make_folder=True) as draft:
                    shutil.copyfile(theirs, draft)
                copied += 1
    return copied, missing

"""Taking photos along with a store, so that each survey still names its own picture.

Every camera makes an IMG_0007.JPG. Where two pictures would share a name, each link is given a name of its own. That
is a change which any laptop would write alike, and it is no edit: approvals and deletions stand.
"""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import NamedTuple
from weakref import WeakKeyDictionary

import orjson

from fieldkit.overwrite import copy_file, same_content, together
from fieldkit.store import cache
from fieldkit.store.cache import Entry
from fieldkit.store.change import CHECKSUM, IMPORT, RENAMED, RENAMING, Change, make_change
from fieldkit.store.identity import record_of
from fieldkit.store.photo_pool import Pool
from fieldkit.store.records import new_file_names
from fieldkit.store.store import Store
from fieldkit.survey.form import ROW, Form
from fieldkit.survey.photos import PHOTOS, is_picture, linked_checksum, linked_file, marked_name, place_of

_CHECKSUM = re.compile("[0-9a-f]{16}")


class Link(NamedTuple):
    survey: str
    path: str
    change: Change  # the one that made the link
    key: str  # as that change has it

    @property
    def identity(self) -> tuple[str, str]:
        """The same in every store, whatever the file is called there."""
        return self.change.id, self.key

    @property
    def first_path(self) -> str:
        return self.change.values[self.key] or ""

    @property
    def own_name(self) -> str:
        return marked_name(self.first_path, self._digest)

    @property
    def checksum(self) -> str | None:
        """Of its file when it was linked, if the file was there then."""
        return self.change.values.get(CHECKSUM + self.key)

    @property
    def pool_mark(self) -> str:
        checksum = self.checksum or ""
        return checksum if _CHECKSUM.fullmatch(checksum) else self._digest[:16]

    @property
    def _digest(self) -> str:
        return hashlib.sha256(" ".join(self.identity).encode()).hexdigest()

    def renaming(self, path: str) -> Change:
        values = {RENAMED + self.key: path}
        record, parents = self.change.record, [self.change.id]
        return make_change(record, parents, values, author="", device="", at=self.change.at, origin=RENAMING)


Files = dict[tuple[str, str], Path]  # by a link's identity

# A merge asks for a store's links several times. They are kept by each survey's id and latest changes.
_links_read: WeakKeyDictionary[Store, dict[tuple[str, str], list[Link]]] = WeakKeyDictionary()


@dataclass
class Brought:
    copied: int = 0  # from another folder
    renamed: int = 0
    missing: list[str] = field(default_factory=list)  # links whose files were not found


def _key_endings(form: Form) -> list[str]:
    """One of these is in any JSON that holds a link."""
    return [f'{key.rpartition(ROW)[2]}":' for key in form.file_keys]


def _may_have_links(store: Store, *, deleted: bool) -> Iterator[tuple[Entry, cache.Answers]]:
    """The surveys whose answers hold a key for a file, found without parsing those of the others."""
    entries = [entry for entry in store.all_entries() if deleted or not entry.deleted]
    endings = {hash_: _key_endings(store.form(hash_)) for hash_ in {entry.form_hash for entry in entries}}
    for row in store.cached_rows(entry.id for entry in entries if endings[entry.form_hash]):
        entry, held = cache.parts_of(row)
        if any(ending in held.answers_json or ending in held.conflicts_json for ending in endings[entry.form_hash]):
            yield entry, held


def _paths_in(held: cache.Answers, form: Form) -> list[str]:
    answers, conflicts = orjson.loads(held.answers_json), orjson.loads(held.conflicts_json)
    keys = form.file_keys_among(answers.keys() | conflicts.keys())
    return sorted({path for key in keys for path in conflicts.get(key, [answers.get(key)]) if path})


def linked_paths(store: Store) -> Iterator[tuple[Entry, list[str]]]:
    """Each survey with the paths that it links to. Those with none may be left out."""
    for entry, held in _may_have_links(store, deleted=False):
        yield entry, _paths_in(held, store.form(entry.form_hash))


def links(store: Store, *, deleted: bool = False) -> Iterator[Link]:
    known = _links_read.setdefault(store, {})
    for entry, held in _may_have_links(store, deleted=deleted):
        if (version := (entry.id, held.heads)) not in known:
            form = store.form(entry.form_hash)
            known[version] = list(_links_to(_paths_in(held, form), store, entry.id, form))
        yield from known[version]


def _links_to(paths: Sequence[str], store: Store, survey: str, form: Form) -> Iterator[Link]:
    endings = _key_endings(form)
    holds_a_link = " OR ".join(["instr(values_json, ?)"] * len(endings))
    if record_of(survey) == survey:
        changes = store.changes_where(f"WHERE record = ? AND ({holds_a_link}) ORDER BY rowid", [survey, *endings])
    else:
        changes = store.changes(survey)
    names = new_file_names(changes)
    for change in changes:
        for key, path in (change.values | names.get(change.id, {})).items():
            if path and path in paths and form.is_file(key) and change.values.get(key):
                yield Link(survey, path, change, key)


def links_with_files(store: Store, folder: Path) -> Iterator[tuple[Link, Path]]:
    for link in links(store, deleted=True):
        file = linked_file(link.path, folder)
        if file and file.stat().st_size and _may_be_followed(link):
            yield link, file


def find_files(stores: Iterable[Store], folder: Path | None = None) -> Files:
    """Each link's file, from the first of the stores that has it in its own folder, or else in the one given."""
    files: Files = {}
    for store in stores:
        for link, file in links_with_files(store, folder or store.folder):
            files.setdefault(link.identity, file)
    return files


def bring_photos(
    store: Store, files: Files, *, pools: Iterable[Path] = (), is_backup: bool = False, copy: bool = True
) -> Brought:
    """Put the file of each of the store's links in its folder, with a new name for any that needs one.

    One that is not among `files` is looked for among the photos that syncs have left in the folders `pools`.
    """
    by_name: dict[PureWindowsPath, list[Link]] = {}  # which ignores case and the kind of slash, as a stick does
    for link in links(store, deleted=True):
        by_name.setdefault(PureWindowsPath(link.path), []).append(link)
    every_link = [link for sharing in by_name.values() for link in sharing]
    given_up = {PureWindowsPath(link.first_path) for link in every_link if link.path != link.first_path}
    pool = Pool(pools)
    files = files | {
        link.identity: file
        for link in every_link
        if link.identity not in files and _may_be_followed(link) and (file := pool.sound_file(link.pool_mark))
    }
    spoken_for = {name for name, sharing in by_name.items() if any(link.identity in files for link in sharing)}
    files = files | {
        link.identity: file
        for link in every_link
        if link.identity not in files
        and (file := _own_file_here(link, store, is_spoken_for=is_backup or PureWindowsPath(link.path) in spoken_for))
    }
    brought, renamings, copies = Brought(), [], {}
    for name, sharing in by_name.items():
        if name not in given_up and all(files.get(link.identity) == store.folder / link.path for link in sharing):
            continue  # it is in its place
        has_clash = name in given_up or _clash(sharing, files, store.folder)
        for link in sharing:
            path, file = link.path, files.get(link.identity)
            if has_clash and path == link.first_path and place_of(path, store.folder):
                renamings.append(link.renaming(path := link.own_name))
            place = place_of(path, store.folder)
            if file and place and not same_content(file, place):
                if place not in copies and file != place_of(link.path, store.folder):
                    brought.copied += 1
                copies[place] = file
            elif not linked_file(path, store.folder) and not any(
                path == o.path and o.identity in files for o in sharing
            ):
                brought.missing.append(link.path)
    _rename(store, renamings)
    with together():
        for place, file in copies.items() if copy else ():
            copy_file(file, place)
    brought.renamed = len(renamings)
    return brought


def _may_be_followed(link: Link) -> bool:
    """A table may come from anyone, so a link that was imported leads to nothing but a picture."""
    return is_picture(link.path) or not link.change.origin.startswith(IMPORT)


def _own_file_here(link: Link, store: Store, *, is_spoken_for: bool) -> Path | None:
    """For a link that came without its file: the file of that name in the folder, if that can be shown to be it."""
    if link.checksum:
        is_own = link.checksum == linked_checksum(link.path, store.folder) and _may_be_followed(link)
    else:  # it was linked before its file was there, or in format 1
        is_own = not is_spoken_for and link.change.device == store.device and is_picture(link.path)
    return linked_file(link.path, store.folder) if is_own else None


def _clash(sharing: Sequence[Link], files: Files, folder: Path) -> bool:
    """Whether some of the links that share a name would lead to a file that is not theirs."""
    path = sharing[0].path
    with_files = [link for link in sharing if link.identity in files]
    without = [link for link in sharing if link.identity not in files]
    here = linked_file(path, folder)
    if not with_files:
        return here is not None
    first = here or files[with_files[0].identity]
    if not all(same_content(first, files[link.identity]) for link in with_files):
        return True
    # A survey that was imported on two laptops means the same picture on both, even if only one has it.
    surveys = {link.survey for link in with_files}
    if any(link.survey not in surveys or not link.change.origin.startswith(IMPORT) for link in without):
        return True
    # Outside the folder of photos, any other kind of file might be taken for rules or a store.
    return not (here or is_picture(path) or PureWindowsPath(path).parts[0] == PHOTOS)


def _rename(store: Store, renamings: Sequence[Change]) -> None:
    if renamings:
        with store.transaction():
            store.insert_changes(renamings)
            for record in dict.fromkeys(change.record for change in renamings):
                store.refresh(record)


def adopt_format_1_photos(store: Store, *, is_own: bool) -> None:
    """Format 1 had links that only fieldkit could follow. Each is given the name of its file in the project.

    A merge put a picture whose name was taken under `merged-photos`, and left its link alone. A picture that was keyed
    here could lie anywhere on this computer; for the user's `is_own` store, it is now copied in.
    """
    renamings = []
    for link in links(store, deleted=True):
        folder = hashlib.sha256(f"{link.change.record}\n{link.key}\n{link.path}".encode()).hexdigest()[:12]
        merged = f"merged-photos/{folder}/{PureWindowsPath(link.path).name.replace(':', '').strip('. ') or 'photo'}"
        made_here = is_own and link.change.device == store.device and link.change.origin in ("keyed", "set")
        is_elsewhere = not place_of(link.path, store.folder) and not link.path.startswith(("\\\\", "//"))
        if linked_file(merged, store.folder):
            renamings.append(link.renaming(merged))
        elif made_here and is_elsewhere and is_picture(link.path) and os.path.isfile(store.folder / link.path):  # noqa: PTH113
            copy_file(store.folder / link.path, store.folder / link.own_name)
            renamings.append(link.renaming(link.own_name))
    _rename(store, renamings)

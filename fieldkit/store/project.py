"""The project's own files in the log, so that they go wherever the store goes.

People edit them in the project's folder. An edit is in force at once, and is written to the log before any backup or
merge. Two edits that had not seen each other are a conflict.
"""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from fieldkit.errors import StoreError
from fieldkit.overwrite import remove, replacing, together
from fieldkit.store.change import Change, canonical
from fieldkit.store.descent import Descent, heads_of, leading_to
from fieldkit.store.opening import store_if_any
from fieldkit.store.project_folder import (
    Contents,
    Placed,
    as_text,
    digest,
    from_text,
    part_of,
    read_parts,
    read_placed,
    write_placed,
)
from fieldkit.store.store import Store
from fieldkit.survey.photos import is_picture, place_of
from fieldkit.survey.wording import quoted

PROJECT = "project:"  # how the records of the project's files and settings start

_FILES = "files"
_SAVED, FOUND = "saved", "found"  # origins: by the store's own laptop, or beside it when another merged it


class Version(NamedTuple):
    contents: Contents
    change: Change | None  # None for an edit that is not in the log yet


@dataclass(frozen=True)
class ProjectPart:
    name: str
    versions: list[Version]  # several when it is in conflict
    here: Contents  # what the folder holds
    heads: tuple[str, ...]
    edited_from: tuple[str, ...] | None  # if the folder holds an edit, the changes that it was made on top of

    @property
    def in_conflict(self) -> bool:
        return len(self.versions) > 1

    @property
    def contents(self) -> Contents:
        """What is in force. In a conflict nothing is; this is then a version by which to name what is at stake."""
        versions = [version.contents for version in self.versions if version.contents]
        return self.here if self.here in versions else next(iter(versions), {})


def _versions(part: str, changes: Sequence[Change]) -> list[Version]:
    """The different texts that nobody has gone on from. A text is one version, however many laptops have noted it."""
    descent = Descent(changes)
    texts = {change.id: change.values.get(_FILES) for change in changes}
    left_behind = {parent for change in changes for parent in change.parents if texts[parent] != texts[change.id]}
    heads = [change for change in descent.changes.values() if change.id in heads_of(changes)]

    def is_outdated(head: Change) -> bool:
        unseen = [id_ for id_ in left_behind if not descent.bits[id_] & descent.lineage[head.id]]
        return texts[head.id] in [texts[id_] for id_ in unseen]

    latest: dict[str | None, Change] = {}
    for head in [head for head in heads if not is_outdated(head)] or heads:
        latest.setdefault(texts[head.id], head)
    return [Version(from_text(text, part), change) for text, change in latest.items()]


def _part(name: str, changes: Sequence[Change], here: Contents, placed: Placed | None) -> ProjectPart:
    versions, heads = _versions(name, changes), heads_of(changes)
    knows_folder = placed is not None and {change.id for change in changes}.issuperset(placed.changes)
    untouched = digest(here) == (placed.digest if placed else digest({}))
    if here in [version.contents for version in versions] or (untouched and changes) or not (here or changes):
        return ProjectPart(name, versions, here, heads, None)
    edited_from = tuple(placed.changes) if placed and knows_folder else ()
    if not (here or edited_from):  # a removal, of something that this store never put there
        return ProjectPart(name, versions, here, heads, None)
    edit = Change("edit", "", edited_from, "", "", "~", "", None, canonical({_FILES: as_text(here)}))
    versions = [Version(v.contents, None if v.change is edit else v.change) for v in _versions(name, [*changes, edit])]
    return ProjectPart(name, versions, here, heads, edited_from)


def _logs(store: Store) -> dict[str, list[Change]]:
    return {name: changes for name, changes in store.records(PROJECT).items() if _FILES in changes[0].values}


def parts(folder: Path, store: Store | None) -> dict[str, ProjectPart]:
    """Each part as it stands, going by the log and the folder together. Nothing is written."""
    logs, on_disk, placed = _logs(store) if store else {}, read_parts(folder), read_placed(folder)
    names = sorted({*logs, *on_disk})
    return {name: _part(name, logs.get(name, []), on_disk.get(name, {}), placed.get(name)) for name in names}


def _whereabouts(store: Store) -> str:
    return hashlib.sha256(str(store.path.resolve()).encode()).hexdigest()[:16]


def _was_found_beside(store: Store, change: Change, known: Collection[str]) -> bool:
    """Whether a merge found this version beside this very store at some time, and the store has not heard of that."""
    whereabouts, _, last = (change.reason or "").partition(" ")
    if change.origin != FOUND or whereabouts != _whereabouts(store) or change.id in known:
        return False
    return bool(store.rows("SELECT 1 FROM change WHERE id = ?", [last]))


def take_edits(store: Store, edited: Store, standing: Mapping[str, ProjectPart]) -> None:
    """Write to `store`, which has all the changes of `edited`, the edits that are `standing` in that one's folder.

    What a folder holds now also outdates whatever an earlier merge found in it.
    """
    for name, changes in (dict.fromkeys(standing, ()) | _logs(store)).items():
        part = standing.get(name, ProjectPart(name, [], {}, (), None))
        known = {change.id for change in leading_to(part.heads, changes)}
        found = [change for change in changes if _was_found_beside(edited, change, known)]
        current = [version for version in _versions(name, changes) if version.change in found]
        if part.edited_from is not None:
            contents, parents = part.here, part.edited_from
            is_news = edited is store or [version.contents for version in current] != [contents]
        else:
            contents, change = part.versions[0] if part.versions else Version({}, None)
            parents = (change.id,) if change else ()
            is_news = any(
                version.contents not in [contents, *(v.contents for v in part.versions)] for version in current
            )
        if is_news:
            last = edited.rows("SELECT id FROM change ORDER BY rowid DESC LIMIT 1") or [("",)]
            origin, reason = (_SAVED, None) if edited is store else (FOUND, f"{_whereabouts(edited)} {last[0][0]}")
            seen = {*parents, *(change.id for change in found)}
            store.log(PROJECT + name, list(seen), {_FILES: as_text(contents)}, origin, reason)


def versions_in_log(store: Store) -> dict[str, list[Version]]:
    return {name: _versions(name, changes) for name, changes in _logs(store).items()}


def put_in_folder(store: Store) -> None:
    """Make the folder hold what the log says. Of a part in conflict it keeps the version that it has."""
    logs, on_disk, was_placed = _logs(store), read_parts(store.folder), read_placed(store.folder)
    placed = {}
    with together():
        for name in sorted({*logs, *on_disk}):
            changes, here = logs.get(name, []), on_disk.get(name, {})
            versions = [version.contents for version in _versions(name, changes)]
            wanted = here if here in versions else next(iter(versions), {})
            is_logged = any(change.values.get(_FILES) == as_text(here) for change in changes)
            _replace(store.folder, here, wanted, is_logged=is_logged)
            if changes:
                placed[name] = Placed(digest(wanted), list(heads_of(changes)))
        if placed != was_placed:
            write_placed(store.folder, placed)


def _replace(folder: Path, here: Contents, wanted: Contents, *, is_logged: bool) -> None:
    for path in {*here, *wanted}:
        place, superseded = place_of(path, folder), is_logged and path in here
        if place is None or here.get(path) == wanted.get(path):
            continue
        if path in wanted:
            with replacing(place, superseded=superseded, make_folder=True) as draft:
                draft.write_bytes(wanted[path])
        elif path.endswith((".toml", ".json")):  # a logo is left, since it may have other uses
            remove(place, superseded=superseded)


def catch_up(store: Store) -> None:
    """Write the folder's edits to the log, and what the log has beyond those to the folder."""
    standing = parts(store.folder, store)
    if any(part.edited_from is not None for part in standing.values()):
        with store.transaction():
            take_edits(store, store, parts(store.folder, store))
    put_in_folder(store)


def catch_up_at(store_path: Path) -> Path:
    """As `catch_up`, for a project that may have no store yet. Returns its folder, which is then ready to edit."""
    with store_if_any(store_path) as store:
        if store:
            catch_up(store)
    return store_path.parent


def part_named(name: str) -> str | None:
    """The part that someone means by its name, or by the path of one of its files."""
    path = name.replace("\\", "/")
    return None if is_picture(path) else part_of(path) or part_of(f"{path}.toml")


def choose_version(store: Store, name: str, number: int) -> None:
    """Settle a conflict for one of the versions, which are numbered from 1."""
    catch_up(store)
    with store.transaction():
        part = parts(store.folder, store).get(name)
        if not (part and part.in_conflict):
            raise StoreError(f"{quoted(name)} is not in conflict. 'fieldkit conflicts' lists what is.")
        if not 1 <= number <= len(part.versions):
            raise StoreError(f"{name} has versions 1 to {len(part.versions)}. 'fieldkit conflicts' shows them.")
        store.log(PROJECT + name, part.heads, {_FILES: as_text(part.versions[number - 1].contents)}, "resolve")
        put_in_folder(store)

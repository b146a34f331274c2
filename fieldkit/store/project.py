"""The project's own files in the log, so that they go wherever the store goes.

People edit them in the project's folder. An edit is in force at once, and is written to the log before any backup or
merge. Two edits that had not seen each other are a conflict.
"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from fieldkit.errors import StoreError
from fieldkit.overwrite import remove, replacing, together
from fieldkit.store.change import Change, canonical
from fieldkit.store.descent import Descent, heads_of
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
class Part:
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
    """The different texts that nobody has gone on from. The same edit, made or noted on two laptops, is one edit."""
    descent = Descent(changes)
    edits: dict[str, str] = {}
    for id_ in descent.order:
        change = descent.changes[id_]
        facts = [change.values.get(_FILES), sorted({edits[parent] for parent in change.parents})]
        edits[id_] = hashlib.sha256(canonical(facts).encode()).hexdigest()
    outdated = {edits[parent] for change in changes for parent in change.parents}
    latest: dict[str | None, Change] = {}
    for change in descent.changes.values():
        if edits[change.id] not in outdated:
            latest.setdefault(change.values.get(_FILES), change)
    return [Version(from_text(text, part), change) for text, change in latest.items()]


def _part(name: str, changes: Sequence[Change], here: Contents, placed: Placed | None) -> Part:
    versions, heads = _versions(name, changes), heads_of(changes)
    knows_folder = placed is not None and {change.id for change in changes}.issuperset(placed.changes)
    untouched = digest(here) == (placed.digest if placed else digest({}))
    if here in [version.contents for version in versions] or (untouched and changes) or not (here or changes):
        return Part(name, versions, here, heads, None)
    edited_from = tuple(placed.changes) if placed and knows_folder else ()
    if not (here or edited_from):  # a removal, of something that this store never put there
        return Part(name, versions, here, heads, None)
    edit = Change("edit", "", edited_from, "", "", "~", "", None, canonical({_FILES: as_text(here)}))
    versions = [Version(v.contents, None if v.change is edit else v.change) for v in _versions(name, [*changes, edit])]
    return Part(name, versions, here, heads, edited_from)


def _logs(store: Store) -> dict[str, list[Change]]:
    return {name: changes for name, changes in store.records(PROJECT).items() if _FILES in changes[0].values}


def parts(folder: Path, store: Store | None) -> dict[str, Part]:
    """Each part as it stands, going by the log and the folder together. Nothing is written."""
    logs, on_disk, placed = _logs(store) if store else {}, read_parts(folder), read_placed(folder)
    names = sorted({*logs, *on_disk})
    return {name: _part(name, logs.get(name, []), on_disk.get(name, {}), placed.get(name)) for name in names}


def _whereabouts(store: Store) -> str:
    return hashlib.sha256(str(store.path.resolve()).encode()).hexdigest()[:16]


def _found_beside(store: Store, changes: Sequence[Change]) -> list[Change]:
    """Of some changes, the versions that a merge found beside this very store at some time, and it has not seen."""
    found = []
    for change in changes:
        whereabouts, _, last = (change.reason or "").partition(" ")
        if change.origin == FOUND and whereabouts == _whereabouts(store):
            held = store.rows("SELECT id FROM change WHERE id IN (?, ?)", [last, change.id])
            if held == [(last,)]:
                found.append(change)
    return found


def take_edits(store: Store, edited: Store, standing: Mapping[str, Part]) -> None:
    """Write to `store`, which has all the changes of `edited`, the edits that are `standing` in that one's folder."""
    for name, part in standing.items():
        if part.edited_from is None:
            continue
        text = as_text(part.here)
        if edited is store:
            store.log(PROJECT + name, part.edited_from, {_FILES: text}, _SAVED)
            continue
        changes = store.record(PROJECT + name)
        earlier = _found_beside(edited, changes)
        if not any(change.id in heads_of(changes) and change.values.get(_FILES) == text for change in earlier):
            last = edited.rows("SELECT id FROM change ORDER BY rowid DESC LIMIT 1") or [("",)]
            parents = [*part.edited_from, *(change.id for change in earlier)]
            store.log(PROJECT + name, parents, {_FILES: text}, FOUND, f"{_whereabouts(edited)} {last[0][0]}")


def take_changes(store: Store, changes: Sequence[Change]) -> None:
    """Take in other laptops' changes. What one of them once found in this folder has been outdated here since."""
    found, ours = _found_beside(store, changes), _logs(store)
    store.insert_changes(changes)
    for record in dict.fromkeys(change.record for change in found):
        own = ours.get(name := record.removeprefix(PROJECT), [])
        versions = _versions(name, own)
        if len(versions) < 2 and len(_versions(name, store.record(record))) > len(versions):
            parents = [*heads_of(own), *(change.id for change in found if change.record == record)]
            store.log(record, parents, {_FILES: as_text(versions[0].contents if versions else {})}, _SAVED)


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

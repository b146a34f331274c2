"""The guard that every file is written through. It destroys nothing, and a command's files change all or none.

A file is written as a draft beside its target, and renamed into place at the end. What was there is replaced only if
it is fieldkit's own untouched output of the same kind. Anything else is first kept under a dated name. A CSV file has
nowhere to carry a mark, so own output is known by its checksum, from a list in the user's profile.
"""

import datetime
import filecmp
import hashlib
import itertools
import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from fieldkit.errors import FileError
from fieldkit.folders import profile_folder
from fieldkit.notices import notify

STORE_MARK = b"FKIT"  # SQLite keeps an application's id at byte 68 of the file

_OWN_OUTPUTS = "outputs.txt"
_KEPT_COPY = re.compile(r" before \d{4}-\d\d-\d\d \d{6}( \(\d+\))?$")


@dataclass
class _File:
    target: Path
    kind: str | None
    superseded: bool
    draft: Path | None  # None when the target is to be removed
    existed: bool = False
    keep: bool = False  # what is there now is someone's work
    earlier: Path | None = None  # a copy of what is there now


@dataclass
class _Batch:
    files: list[_File] = field(default_factory=list)
    new_folders: list[Path] = field(default_factory=list)  # outermost first


_batch: ContextVar[_Batch | None] = ContextVar("batch", default=None)


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Before a long calculation: each output has a folder, and is neither an input nor another output."""
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise FileError(f"This command already uses {path}, and would write over it. Choose another name.")
        if not path.parent.is_dir():
            raise FileError(f"Cannot write {path}: its folder does not exist.")
        taken.add(path.resolve())


def is_kept_copy(path: Path) -> bool:
    return _KEPT_COPY.search(path.stem) is not None


@contextmanager
def together() -> Iterator[None]:
    """The files written inside this block all change at its end, or none does."""
    with _current_batch():
        yield


@contextmanager
def replacing(
    target: Path, kind: str | None = None, *, superseded: bool = False, make_folder: bool = False
) -> Iterator[Path]:
    """Give a path to write, which takes the place of `target` if all goes well.

    `kind` names the output, as in "hbi results". With none, whatever is there is kept. `superseded` is for a caller
    which has made sure that all the target holds is held elsewhere.
    """
    with _current_batch() as batch, _explained(target):
        if make_folder:
            batch.new_folders += [folder for folder in reversed(target.parents) if not folder.exists()]
            target.parent.mkdir(parents=True, exist_ok=True)
        _check_target(target, superseded=superseded)
        draft = _hidden_beside(target)
        draft.touch()  # fail now, not after a long calculation
        try:
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
        except BaseException:
            _discard(draft)
            raise
        batch.files.append(_File(target, kind, superseded, draft))


def same_content(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other) or filecmp.cmp(one, other, shallow=False)
    except OSError:
        return False


def copy_file(source: Path, target: Path) -> None:
    with replacing(target, make_folder=True) as draft:
        shutil.copyfile(source, draft)


def remove(target: Path, kind: str | None = None, *, superseded: bool = False) -> None:
    """Remove a file, under the same rules as for replacing it."""
    if target.exists():
        with _current_batch() as batch:
            batch.files.append(_File(target, kind, superseded, None))


@contextmanager
def _current_batch() -> Iterator[_Batch]:
    if outer := _batch.get():
        yield outer
        return
    token = _batch.set(batch := _Batch())
    try:
        yield batch
        _put_in_place(batch.files)
    finally:
        _batch.reset(token)
        for file in batch.files:
            _discard(file.draft)
        for folder in reversed(batch.new_folders):
            with suppress(OSError):  # it stays if anything was put in it
                folder.rmdir()


def _put_in_place(files: list[_File]) -> None:
    own = _own_outputs()
    checksums = {_checksum(file.draft, file.kind) for file in files if file.draft and file.kind}
    # The last file never has to be put back, so it needs no copy. That place goes to the largest.
    files = sorted(files, key=lambda file: file.target.stat().st_size if file.target.is_file() else 0)
    changed: list[_File] = []
    try:
        for file in files:
            with _explained(file.target):
                _copy_earlier(file, own, may_be_put_back=file is not files[-1])
        for file in files:
            with _explained(file.target):
                if file.draft:
                    file.draft.replace(file.target)
                else:
                    file.target.unlink()
            changed.append(file)
    except BaseException:
        for file in files:
            if file in changed:
                _put_back(file)
            else:
                _discard(file.earlier)
        raise
    _remember(checksums - own)
    for file in files:
        if file.keep:
            notify(f"{file.target} may have held someone's work, so it is kept as {file.earlier}.")
        else:
            _discard(file.earlier)


def _copy_earlier(file: _File, own: set[str], *, may_be_put_back: bool) -> None:
    target = file.target
    _check_target(target, superseded=file.superseded)
    file.existed = target.exists()
    if not file.existed:
        return
    file.keep = not (
        file.superseded
        or (file.kind and _checksum(target, file.kind) in own)
        or (file.draft and same_content(file.draft, target))
    )
    if file.keep or may_be_put_back:
        file.earlier = _dated_beside(target) if file.keep else _hidden_beside(target)
        shutil.copy2(target, file.earlier)
    if file.keep and file.earlier:
        with file.earlier.open("rb+") as copy:
            os.fsync(copy.fileno())


def _put_back(file: _File) -> None:
    try:
        if file.earlier:
            file.earlier.replace(file.target)
        elif not file.existed:
            file.target.unlink()
    except OSError:
        notify(f"{file.target} could not be put back as it was. What it held is in {file.earlier or 'no file'}.")


def _check_target(target: Path, *, superseded: bool) -> None:
    """Opening it for writing fails if it is protected, or on Windows if another program has it open."""
    if target.is_dir():
        raise FileError(f"Cannot write {target}: it is a folder.")
    if target.exists():
        with target.open("rb+") as file:
            if file.read(72)[68:] == STORE_MARK and not superseded:
                raise FileError(f"{target} is a fieldkit store, so it is left alone. Choose another name.")


def _hidden_beside(target: Path) -> Path:
    return target.parent / f".{target.name[:40]}.{secrets.token_hex(4)}.part"


def discard_drafts_of(target: Path) -> None:
    """Remove what a stick that was pulled out still holds of an earlier try at writing a file."""
    with suppress(OSError):
        for file in target.parent.glob(".*.part"):
            if file.name.startswith(f".{target.name[:40]}."):
                file.unlink()


def _dated_beside(target: Path) -> Path:
    dated = f"{target.stem} before {datetime.datetime.now():%Y-%m-%d %H%M%S}"
    stems = itertools.chain([dated], (f"{dated} ({number})" for number in itertools.count(2)))
    return next(path for path in map(target.with_stem, stems) if not path.exists())


def _discard(path: Path | None) -> None:
    if path:
        with suppress(OSError):
            path.unlink()


def _checksum(path: Path, kind: str) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha256(kind.encode())).hexdigest()[:32]


def _own_outputs() -> set[str]:
    """Without the list, nothing counts as fieldkit's own, which costs a dated copy and loses nothing."""
    with suppress(OSError, ValueError):
        return set((profile_folder() / _OWN_OUTPUTS).read_text(encoding="ascii").split())
    return set()


def _remember(checksums: set[str]) -> None:
    if checksums:
        with suppress(OSError):
            profile_folder().mkdir(parents=True, exist_ok=True)
            with (profile_folder() / _OWN_OUTPUTS).open("a", encoding="ascii") as file:
                file.write("".join(f"{checksum}\n" for checksum in checksums))


@contextmanager
def _explained(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if isinstance(error, PermissionError):
            cause = "it is open in another program, or protected. If it is open in Excel or QGIS, close it"
        elif isinstance(error, FileNotFoundError):
            cause = "its folder does not exist"
        else:
            cause = (error.strerror or str(error)).lower()
        kept = " The earlier file is unchanged." if os.path.isfile(target) else ""  # noqa: PTH113  (it never raises)
        raise FileError(f"Cannot write {target}: {cause}.{kept}") from error

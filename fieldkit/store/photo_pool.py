"""The one folder of photos that all the laptops' copies on a stick share.

A picture is put there once, by whichever laptop has it first. Its name says which link it is for, and then gives the
checksum of its bytes, so no picture can take another's place and a damaged one is known.
"""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from fieldkit.notices import notify
from fieldkit.overwrite import discard_drafts_of, replacing
from fieldkit.survey.photos import checksum_of

POOL = "fieldkit-photos"


class Pool:
    def __init__(self, folders: Iterable[Path]) -> None:
        self._files: dict[str, list[Path]] = {}
        for folder in dict.fromkeys(folders):
            for file in sorted((folder / POOL).glob("[0-9a-f]*-*")):
                self._files.setdefault(file.name.partition("-")[0], []).append(file)

    def sound_file(self, mark: str) -> Path | None:
        for file in self._files.get(mark, ()):
            with suppress(OSError):
                if file.name.startswith(f"{mark}-{checksum_of(file)}"):
                    return file
            notify(f"{file} is damaged. Delete it, and the laptop that has the photo will leave it again.")
        return None

    def has(self, mark: str, file: Path) -> bool:
        return any(held.stat().st_size == file.stat().st_size for held in self._files.get(mark, ()))


def put_in_pool(folder: Path, mark: str, file: Path) -> None:
    target = folder / POOL / f"{mark}-{checksum_of(file)}{PureWindowsPath(file).suffix[:10].lower()}"
    discard_drafts_of(target)
    target.parent.mkdir(exist_ok=True)  # but never the folder itself, which may be a stick that has been pulled out
    with replacing(target, superseded=True) as draft:
        shutil.copyfile(file, draft)

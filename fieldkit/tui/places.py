"""Where a user's files are likely to be, and paths as they are typed, pasted or dragged into a terminal."""

import os
import re
import shlex
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import platformdirs

# Where macOS and Linux mount what is plugged in.
_MOUNTED_UNDER = ("/Volumes", "/media", "/run/media", "/mnt")


class Place(NamedTuple):
    name: str
    folder: Path
    is_stick: bool = False


def drives() -> list[Place]:
    """USB sticks and camera cards, then on Windows the other drives, among which it counts USB hard disks."""
    import psutil

    found = []
    with suppress(OSError, psutil.Error):
        for partition in psutil.disk_partitions():
            mount, options = partition.mountpoint, partition.opts.split(",")
            if not partition.fstype:  # a card reader with no card
                continue
            if "removable" in options:
                found.append(Place(f"USB {mount[:2]}", Path(mount), is_stick=True))
            elif "fixed" in options:
                found.append(Place(f"Drive {mount[:2]}", Path(mount)))
            elif any(str(parent) in _MOUNTED_UNDER for parent in PurePosixPath(mount).parents):
                found.append(Place(f"USB {PurePosixPath(mount).name}", Path(mount), is_stick=True))
    return sorted(found, key=lambda place: not place.is_stick)


def stick_or(folder: Path) -> Path:
    return next((place.folder for place in drives() if place.is_stick), folder)


def places(project: Path) -> list[Place]:
    own = {
        "Desktop": platformdirs.user_desktop_path(),
        "Documents": platformdirs.user_documents_path(),
        "Downloads": platformdirs.user_downloads_path(),
        "Pictures": platformdirs.user_pictures_path(),
        "Home": Path.home(),
    }
    plugged = drives()
    return [
        Place("This project", project),
        *(place for place in plugged if place.is_stick),
        *(Place(name, folder) for name, folder in own.items() if is_folder(folder)),
        *(place for place in plugged if not place.is_stick),
    ]


def is_folder(path: Path) -> bool:
    """False, and no error, for a name that is too long or a folder that may not be entered."""
    return os.path.isdir(path)  # noqa: PTH112


def is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113


def typed_path(text: str, folder: Path) -> Path:
    """Explorer puts a copied path in quotes, macOS escapes its spaces, and some terminals give a file: address."""
    text = text.strip().removeprefix("& ")
    if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'":
        text = text[1:-1]
    elif os.sep == "/" and "\\" in text and not os.path.lexists(folder / text):
        with suppress(ValueError):
            text = " ".join(shlex.split(text))
    if text.startswith("file://"):
        escaped = re.sub(r"^file://[^/]*(/(?=[A-Za-z]:))?", "", text).encode()
        text = re.sub(rb"%([0-9A-Fa-f]{2})", lambda code: bytes([int(code[1], 16)]), escaped).decode(errors="replace")
    if os.sep == "\\" and re.fullmatch("[A-Za-z]:", text):
        text += os.sep
    return Path(os.path.abspath(folder / os.path.expanduser(text)))  # noqa: PTH100, PTH111  (these never raise)

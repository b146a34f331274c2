"""The projects that were opened lately. They are noted in the user's profile."""

from contextlib import suppress
from pathlib import Path

from fieldkit.errors import FileError
from fieldkit.folders import profile_folder
from fieldkit.overwrite import replacing
from fieldkit.tui.places import is_file

_FILE = "recent.txt"
_MOST = 9


def _noted() -> list[str]:
    with suppress(OSError, ValueError):
        return (profile_folder() / _FILE).read_text(encoding="utf-8").splitlines()
    return []


def recent_projects() -> list[Path]:
    """The latest first. One on a stick that is not plugged in is left out, but not forgotten."""
    return [Path(line) for line in _noted() if is_file(Path(line))]


def remember_project(store_path: Path) -> None:
    """A profile that cannot be written costs a line of a list, so that is not an error."""
    before = _noted()
    lines = list(dict.fromkeys([str(store_path.resolve()), *before]))[:_MOST]
    if lines != before:
        file = profile_folder() / _FILE
        with suppress(FileError, ValueError), replacing(file, superseded=True, make_folder=True) as draft:
            draft.write_text("\n".join(lines), encoding="utf-8")


def project_name(store_path: Path) -> str:
    """Its folder's, unless its store has a name of its own."""
    return store_path.resolve().parent.name if store_path.name == "fieldkit.db" else store_path.stem

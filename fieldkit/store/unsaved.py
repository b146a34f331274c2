"""A file, outside any store, for what a window holds and has not saved. It outlives a closed terminal or a kill.

It is SQLite for the sake of the lock, which tells on any system whether that window is still open.
"""

import secrets
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from fieldkit.folders import profile_folder

_PATTERN = "fieldkit-unsaved-*.sqlite"
_ROOM_BYTES = 256_000  # taken at the start, since a full disk is one reason for having something unsaved


def rescue_folders() -> tuple[Path, Path]:
    return profile_folder(), Path(tempfile.gettempdir())


class UnsavedFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._db = sqlite3.connect(path, timeout=0, isolation_level=None)
        try:
            for setting in ("locking_mode = EXCLUSIVE", "journal_mode = MEMORY", "synchronous = OFF"):
                self._db.execute(f"PRAGMA {setting}")
            self._db.executescript("BEGIN EXCLUSIVE; CREATE TABLE IF NOT EXISTS note (name PRIMARY KEY, text); COMMIT")
            self.notes: dict[str, str] = dict(self._db.execute("SELECT name, text FROM note"))
        except sqlite3.Error:
            self._db.close()
            raise

    @classmethod
    def new(cls) -> "UnsavedFile | None":
        """None if no disk will take one."""
        for folder in rescue_folders():
            with suppress(OSError, sqlite3.Error):
                folder.mkdir(parents=True, exist_ok=True)
                path = folder / _PATTERN.replace("*", secrets.token_hex(6))
                path.touch(mode=0o600, exist_ok=False)
                file = cls(path)
                file.write("room", " " * _ROOM_BYTES)
                file.write("room", "")
                return file
        return None

    @classmethod
    def left_behind(cls) -> Iterator["UnsavedFile"]:
        """The files of windows that are gone."""
        for path in [path for folder in rescue_folders() for path in sorted(folder.glob(_PATTERN))]:
            try:
                file = cls(path)
            except sqlite3.Error:
                continue
            yield file

    def write(self, name: str, text: str) -> bool:
        with suppress(sqlite3.Error):
            if self.notes.get(name, "") != text:
                self._db.execute("INSERT OR REPLACE INTO note VALUES (?, ?)", [name, text])
                self.notes[name] = text
        return self.notes.get(name, "") == text

    def close(self, *, keep: bool) -> None:
        self._db.close()
        if not keep:
            with suppress(OSError):
                self._path.unlink()

"""The rotating backup that the screens make. It runs as a process of its own, so that it never holds up a key."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from fieldkit.errors import FieldkitError
from fieldkit.notices import listening
from fieldkit.store import open_store, project
from fieldkit.store.backup import backup_before, backups_folder

_EVERY_S = 30 * 60
_ABANDONED_AFTER_S = 24 * 3600


class AutoBackup:
    def __init__(self, store_path: Path) -> None:
        self._path = store_path
        self._process: subprocess.Popen[bytes] | None = None
        self._failure = ""

    def start_if_due(self) -> bool:
        if self._process or not _is_due(self._path):
            return False
        try:
            # In a session of its own it finishes even if the terminal is closed.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(self._path.resolve())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            self._failure = f"It could not start: {error.strerror}."
        return True

    def news(self, wait_s: float = 0) -> str | None:
        """What the user must know of a backup that has just ended, if anything."""
        said = ""
        with suppress(subprocess.TimeoutExpired):
            if self._process and self._process.wait(wait_s) is not None:
                said = self._process.communicate()[0].decode(errors="replace").strip()
                if self._process.returncode:
                    self._failure = said or "It was stopped."
                self._process = None
        failure, self._failure = self._failure, ""
        return f"Your cells are saved, but the automatic backup failed. {failure}" if failure else said or None


def _is_due(store_path: Path) -> bool:
    """A recent draft is a backup that another window is making."""
    folder = backups_folder(store_path)
    with suppress(OSError):
        made = [path.stat().st_mtime + _EVERY_S for path in folder.glob("auto-*.db")]
        begun = [path.stat().st_mtime + 60 for path in folder.glob(".auto-*.part")]
        return not any(0 < until - time.time() <= _EVERY_S + 1 for until in (*made, *begun))
    return False


def back_up(store_path: Path) -> None:
    with suppress(OSError):
        for draft in backups_folder(store_path).glob(".auto-*.part*"):
            if time.time() - draft.stat().st_mtime > _ABANDONED_AFTER_S:
                draft.unlink()
    with open_store(store_path, wait_s=60) as store:
        project.catch_up(store)
        backup_before(store, "auto")


def _report(text: str) -> None:
    with suppress(OSError):  # the screens may have been closed
        sys.stdout.buffer.write(f"{text}\n".encode(errors="replace"))
        sys.stdout.flush()


if __name__ == "__main__":
    try:
        with listening(_report):
            back_up(Path(sys.argv[1]))
    except FieldkitError as error:
        _report(str(error))
        sys.exit(1)

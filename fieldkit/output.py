"""Writing a file so that a failure leaves the old one whole."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fieldkit.errors import FileError


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Before a long calculation: each output has a folder, and is neither an input nor another output."""
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise FileError(f"This command already uses {path}, and would write over it. Choose another name.")
        if not path.parent.is_dir():
            raise FileError(f"Cannot write {path}: its folder does not exist.")
        taken.add(path.resolve())


@contextmanager
def replacing(target: Path, *, make_folder: bool = False) -> Iterator[Path]:
    """Give a path beside `target` to write, and rename it into place if all goes well."""
    draft = target.parent / f".{target.name}.{os.getpid()}.part"
    try:
        if make_folder:
            target.parent.mkdir(parents=True, exist_ok=True)
        draft.touch()  # fail now, not after a long calculation
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    except OSError as error:
        if isinstance(error, PermissionError):
            cause = "it is open in another program, or protected. If it is open in Excel, close it and try again"
        elif isinstance(error, FileNotFoundError):
            cause = "its folder does not exist"
        else:
            cause = (error.strerror or str(error)).lower()
        kept = " The earlier file is unchanged." if target.is_file() else ""
        raise FileError(f"Cannot write {target}: {cause}.{kept}") from error
    finally:
        with suppress(OSError):
            draft.unlink()

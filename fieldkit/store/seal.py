"""A checksum after the last page of a laptop's copy, which says that all of it was checked when it was written.

SQLite takes a file's length from its header, so a sealed copy is still an ordinary store.
"""

import os
import zlib
from pathlib import Path
from typing import BinaryIO

_MARK = b"fieldkit seal 1:"
_LENGTH = len(_MARK) + 4
_BLOCK_BYTES = 2**18


def _seal_of(file: BinaryIO, length: int) -> bytes:
    checksum = 0
    file.seek(0)
    for start in range(0, length, _BLOCK_BYTES):
        checksum = zlib.crc32(file.read(min(_BLOCK_BYTES, length - start)), checksum)
    return _MARK + checksum.to_bytes(4)


def _split(file: BinaryIO) -> tuple[int, bytes]:
    """The length of the store itself, and the seal after it, if there is one."""
    length = file.seek(0, os.SEEK_END)
    file.seek(max(length - _LENGTH, 0))
    ending = file.read()
    return (length - _LENGTH, ending) if ending.startswith(_MARK) else (length, b"")


def seal(path: Path) -> None:
    with path.open("rb+") as file:
        length, _ = _split(file)
        ending = _seal_of(file, length)
        file.seek(length)
        file.write(ending)


def is_sealed(path: Path) -> bool:
    """Whether every byte of a file is as it was when it was sealed."""
    with path.open("rb") as file:
        length, ending = _split(file)
        return bool(ending) and ending == _seal_of(file, length)

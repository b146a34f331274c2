"""The files beside a store that decide what a client is told: own rules, models in use and the report's template.

They are taken in parts, since some only make sense together: a model with its rule files, a template with its logo.
"""

import base64
import hashlib
import json
import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from fieldkit.errors import FileError
from fieldkit.overwrite import is_kept_copy, replacing
from fieldkit.store.change import canonical
from fieldkit.survey.photos import is_picture, linked_file

RULES = "rules"
TEMPLATE = "report.toml"

Contents = dict[str, bytes]  # by path under the project's folder; empty for a part that has been removed

_PLACED = ".fieldkit-files.json"
_RULE_FILE = re.compile(rf'{RULES}/[^/\\:*?"<>|\x00-\x1f]+\.(toml|json)', re.IGNORECASE)


class Placed(NamedTuple):
    """How a part last stood in this folder. A part that differs from that has been edited here."""

    digest: str
    changes: list[str]


def part_of(path: str) -> str | None:
    """The part that a file belongs to. None for a name that no such file may have."""
    if path == TEMPLATE or is_picture(path):
        return TEMPLATE
    if not _RULE_FILE.fullmatch(path):
        return None
    stem = path.rpartition(".")[0].casefold()
    return f"{RULES}/elm" if stem.startswith(f"{RULES}/elm-") else stem


def read_parts(folder: Path) -> dict[str, Contents]:
    rule_files = sorted(f"{RULES}/{file.name}" for file in (folder / RULES).glob("*") if not is_kept_copy(file))
    parts: dict[str, Contents] = {}
    for path in (TEMPLATE, *filter(_RULE_FILE.fullmatch, rule_files)):
        if (part := part_of(path)) and (file := linked_file(path, folder)):
            # Saving a file unchanged in Notepad must not make a second version of it.
            parts.setdefault(part, {})[path] = _read(file).removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
    if TEMPLATE in parts and (logo := logo_named_in(parts[TEMPLATE][TEMPLATE])) and (file := linked_file(logo, folder)):
        parts[TEMPLATE][logo] = _read(file)
    return parts


def logo_named_in(template: bytes) -> str | None:
    with suppress(ValueError):  # a faulty template is reported when it is used
        logo = tomllib.loads(template.decode()).get("logo")
        if isinstance(logo, str) and is_picture(logo):
            return PureWindowsPath(logo).as_posix()
    return None


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise FileError(f"Cannot read {file}: {error.strerror}.") from None


def as_text(contents: Contents) -> str | None:
    """The log holds only text."""
    return canonical({path: base64.b64encode(data).decode() for path, data in contents.items()}) if contents else None


def from_text(text: str | None, part: str) -> Contents:
    """The text may come from someone else's store, so it can name no file but this part's."""
    with suppress(ValueError, TypeError, AttributeError):
        files = json.loads(text or "{}")
        return {path: base64.b64decode(data) for path, data in files.items() if part_of(path) == part}
    return {}


def digest(contents: Contents) -> str:
    return hashlib.sha256((as_text(contents) or "").encode()).hexdigest()[:32]


def read_placed(folder: Path) -> dict[str, Placed]:
    """Without this note, a file that differs from the store's is taken for a second version, which loses nothing."""
    with suppress(OSError, ValueError, TypeError, AttributeError):
        return {part: Placed(*each) for part, each in json.loads((folder / _PLACED).read_bytes()).items()}
    return {}


def write_placed(folder: Path, placed: Mapping[str, Placed]) -> None:
    with replacing(folder / _PLACED, superseded=True) as draft:
        draft.write_text(json.dumps(placed), encoding="utf-8")

"""Saved models: plain JSON with a kind and a format version, never a pickle."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from fieldkit import __version__
from fieldkit.errors import ModelError
from fieldkit.overwrite import replacing

T = TypeVar("T")
Reader = Callable[[Path], bytes]


def save_model(path: Path, kind: str, version: int, data: Mapping[str, Any], *, make_folder: bool = False) -> None:
    header = {"fieldkit_model": kind, "format": version, "written_by": __version__}
    with replacing(path, f"{kind} model", make_folder=make_folder) as draft:
        draft.write_text(json.dumps(header | dict(data), allow_nan=False), encoding="utf-8")


def load_model(path: Path, kind: str, newest: int, build: Callable[[dict[str, Any]], T], read: Reader) -> T:
    """Read a model of this kind, in any format up to `newest`, and `build` it from its data."""
    try:
        data = json.loads(read(path))
        found, version = data["fieldkit_model"], int(data["format"])
    except OSError as error:
        raise ModelError(f"Cannot read the model {path}: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ModelError(f"{path} is not a fieldkit model, or is cut short.") from None
    if found != kind:
        raise ModelError(f"{path} is a model for 'fieldkit {found}', not for 'fieldkit {kind}'.")
    if version > newest:
        raise ModelError(f"{path} was saved by a newer fieldkit (model format {version}). Upgrade fieldkit to use it.")
    try:
        return build(data)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ModelError(f"The model {path} is damaged ({type(error).__name__}: {error}).") from None

"""The arguments of the Python interface, taken and checked alike by every method. It loads nothing heavy."""

import math
import os
from collections.abc import Iterable
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from fieldkit.errors import ModelError

FilePath = str | os.PathLike[str]
Names = str | Iterable[str]

LARGEST_SEED = 2**32 - 1


def path_of(argument: object) -> Path | None:
    """The file that an argument names. A pandas table, a model or None names none."""
    return Path(argument) if isinstance(argument, str | os.PathLike) and argument else None


def several(value: Any) -> list[Any]:
    """An argument that takes a list may be given one value, or None."""
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def name_list(names: Names) -> list[str]:
    return [str(name) for name in several(names)]


def one_of(option: str, value: str | None, known: Iterable[str]) -> str | None:
    if value is not None and value not in list(known):
        raise ModelError(f"Give {option} one of {', '.join(known)}, and not {value!r}.")
    return value


def whole_number(option: str, value: object, least: int, most: float = math.inf) -> int:
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        limits = f"of at least {least}" if most == math.inf else f"from {least} to {most:,}"
        raise ModelError(f"Give {option} a whole number {limits}, and not {value!r}.")
    return int(value)


def share(option: str, value: object, least: float = 0) -> float:
    if not (isinstance(value, Real) and least <= float(value) <= 1):
        raise ModelError(f"Give {option} a number from {least} to 1, and not {value!r}.")
    return float(value)

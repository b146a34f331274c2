"""Errors for Python callers. A message that names an option, as `--z down`, names its keyword instead: `z="down"`."""

import inspect
import re
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

from fieldkit.errors import FieldkitError

_VALUE = r'up|down|easting|northing|local|m|ft|us-ft|EPSG:\d+|X,Y(?:,Z)?|"[^"]+"|\d+(?:[-.]\d+)?'
_OPTION = re.compile(rf"(?<![^\s(])--([a-z][a-z-]*)(?: ({_VALUE})(?![\w-]| to ))?")
_OPPOSITES = {"decimal_point": "decimal_comma=False"}


def _as_python(value: str) -> str:
    if re.fullmatch(r"[\d.]+", value):
        return value
    items = [f'"{item}"' for item in value.strip('"').split(",")]
    return items[0] if len(items) == 1 else f"[{', '.join(items)}]"


def in_keywords(message: str, functions: Iterable[Callable[..., Any]]) -> str:
    """Only the options that these functions take are respelt, so a user's own text stays as it is."""
    defaults = {name: each.default for one in functions for name, each in inspect.signature(one).parameters.items()}

    def respelt(found: re.Match[str]) -> str:
        name, value = found[1].replace("-", "_"), found[2]
        keyword = next((each for each in (name, f"{name}_") if each in defaults), None)
        if not keyword:
            return _OPPOSITES.get(name, found[0])
        if defaults[keyword] is False or keyword == "decimal_comma":
            return f"{keyword}=True {value}" if value else f"{keyword}=True"
        return f"{keyword}={_as_python(value)}" if value else f"`{keyword}`"

    return _OPTION.sub(respelt, message)


def for_python(function: Callable[..., Any], family: Iterable[Callable[..., Any]]) -> Callable[..., Any]:
    """The function, with its errors in keywords. A remedy may name a keyword of another of its `family`."""

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        try:
            return function(*arguments, **keywords)
        except FieldkitError as error:
            error.args = (in_keywords(str(error), family),)
            raise

    return call

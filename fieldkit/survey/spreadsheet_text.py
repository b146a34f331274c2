"""Keeping text as text in CSV. Excel runs a cell that starts with = + - or @, unless an apostrophe comes first."""

import re

_RISKY = re.compile(r"'*[=+\-@]")
_HARMLESS = re.compile(r"-|-[0-9]+(\.[0-9]+)?")


def defuse(text: str) -> str:
    return f"'{text}" if _RISKY.match(text) and not _HARMLESS.fullmatch(text) else text


def undefuse(text: str) -> str:
    return text[1:] if text.startswith("'") and _RISKY.match(text) else text

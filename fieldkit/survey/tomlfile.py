"""Typed reading of TOML, with errors that locate the fault. Forms, rule sets and maps all use it."""

import io
import math
import tomllib
from collections.abc import Callable, Collection, Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any, TypeVar

from fieldkit.errors import DefinitionError
from fieldkit.file_kinds import kind_of
from fieldkit.survey.wording import suggestion

T = TypeVar("T")

_COMMENTARY = "evidence"  # allowed in every table, and read by no program


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def _is_text(value: object) -> bool:
    return isinstance(value, str)


def _list_of(test: Callable[[object], bool]) -> Callable[[object], bool]:
    return lambda value: isinstance(value, list) and all(map(test, value))


class TomlTable:
    """One TOML table. It remembers which settings were read, so that `finish` can refuse misspelt ones.

    A getter with no default requires its setting.
    """

    def __init__(self, data: dict[str, Any], place: str) -> None:
        self.data = data
        self.place = place
        self._asked = {_COMMENTARY}
        self._children: dict[str, TomlTable] = {}

    def __contains__(self, name: str) -> bool:
        self._asked.add(name)
        return name in self.data

    def __iter__(self) -> Iterator[str]:
        return (name for name in self.data if name != _COMMENTARY)

    def fault(self, problem: str) -> DefinitionError:
        return DefinitionError(f"{self.place}: {problem}")

    def get(self, name: str, test: Callable[[Any], bool], wanted: str, default: Any = None) -> Any:
        if name not in self:
            if default is None:
                raise self.fault(f"'{name}' is missing; it should be {wanted}.")
            return default
        if not test(self.data[name]):
            raise self.fault(f"'{name}' is {self.data[name]!r}; it should be {wanted}.")
        return self.data[name]

    def text(self, name: str, default: str | None = None) -> str:
        return str(self.get(name, _is_text, "text in quotes", default))

    def choice(self, name: str, choices: Collection[str], default: str | None = None) -> str:
        wanted = "one of " + ", ".join(choices)
        return str(self.get(name, lambda value: _is_text(value) and value in choices, wanted, default))

    def flag(self, name: str, default: bool = False) -> bool:
        return bool(self.get(name, lambda value: isinstance(value, bool), "true or false", default))

    def number(self, name: str, default: float | None = None) -> float:
        number: float = self.get(name, _is_number, "a number", default)
        return number

    def integer(self, name: str, default: int | None = None) -> int:
        return int(self.get(name, lambda value: type(value) is int, "a whole number", default))

    def texts(self, name: str, default: tuple[str, ...] | None = None) -> tuple[str, ...]:
        return tuple(self.get(name, _list_of(_is_text), "a list of texts", default))

    def numbers(self, name: str, length: int | None = None) -> tuple[float, ...]:
        def test(value: Any) -> bool:
            return _list_of(_is_number)(value) and length in (None, len(value))

        return tuple(self.get(name, test, f"a list of {length} numbers" if length else "a list of numbers"))

    def steps(self, name: str) -> tuple[tuple[float, float], ...]:
        """Pairs of numbers whose first members rise: the breakpoints of a curve or a points table."""

        def test(value: Any) -> bool:
            if not value or not _list_of(_list_of(_is_number))(value) or {len(p) for p in value} != {2}:
                return False
            starts = [pair[0] for pair in value]
            return starts == sorted(set(starts))

        return tuple(map(tuple, self.get(name, test, "pairs in rising order, such as [[1, 1], [4, 3]]")))

    def each(self, name: str, read: Callable[["TomlTable", str], T], *, required: bool = True) -> dict[str, T]:
        """A table of like values, such as `table.each("points", TomlTable.number)`."""
        table = self.table(name, required=required)
        return {entry: read(table, entry) for entry in table}

    def table(self, name: str, *, required: bool = True) -> "TomlTable":
        data = self.get(name, lambda value: isinstance(value, dict), "a table", None if required else {})
        return self._children.setdefault(name, TomlTable(data, f"{self.place} > {name}"))

    def tables(self, name: str) -> list["TomlTable"]:
        """An array of tables, each placed by its key, id or title."""
        entries = self.get(name, _list_of(lambda value: isinstance(value, dict)), "a list of tables", [])
        tables = []
        for number, data in enumerate(entries, 1):
            known_as = next((f" '{data[k]}'" for k in ("key", "title", "id", "name") if k in data), "")
            table = TomlTable(data, f"{self.place} > {name} {number}{known_as}")
            tables.append(self._children.setdefault(f"{name} {number}", table))
        return tables

    def finish(self) -> None:
        """Refuse any setting, at any depth, that nothing has read."""
        for name in self.data:
            if name not in self._asked:
                raise self.fault(f"'{name}' is not a setting here.{suggestion(name, self._asked, 0.6)}")
        for child in self._children.values():
            child.finish()


def parse_toml(text: str, source: str) -> TomlTable:
    try:
        return TomlTable(tomllib.loads(text), source)
    except tomllib.TOMLDecodeError as error:
        raise DefinitionError(f"{source} is not valid TOML: {error}.") from None


def read_definition(path: Traversable) -> str:
    try:
        return decode_definition(path.read_bytes(), str(path))
    except OSError as error:
        raise DefinitionError(f"Cannot read {path}: {error.strerror}.") from None


def decode_definition(data: bytes, source: str) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError:
        if kind := kind_of(Path(source)):
            raise DefinitionError(f"{source} is {kind}. Forms, rules and maps are TOML text files.") from None
        raise DefinitionError(f"{source} is not UTF-8 text. Save it again as UTF-8.") from None


def packaged(package: str, *folders: str) -> dict[str, Traversable]:
    """The TOML files that ship in a folder, by name."""
    entries = sorted(files(package).joinpath(*folders or ["."]).iterdir(), key=lambda entry: entry.name)
    return {entry.name.removesuffix(".toml"): entry for entry in entries if entry.name.endswith(".toml")}

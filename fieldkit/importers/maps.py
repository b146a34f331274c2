"""Import maps: how another source's headings and values become a form's. The settings are in docs/files.md."""

import fnmatch
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from importlib.resources.abc import Traversable
from operator import itemgetter
from pathlib import Path

from fieldkit.errors import AnswerError, DefinitionError
from fieldkit.survey.form import Form
from fieldkit.survey.tomlfile import TomlTable, packaged, parse_toml, read_definition
from fieldkit.survey.wording import quoted, squash

ANSWERS = "answers"  # the table of a map that stands for options. `saved_answers` reads and writes it
PLACEHOLDER = re.compile(r"\{([^{}]+)\}")


@dataclass(frozen=True)
class ImportMap:
    name: str = ""
    title: str = ""
    signatures: tuple[frozenset[str], ...] = ()  # a file with all the headings of one of these is this source
    spellings: dict[str, str] = field(default_factory=dict)  # squashed heading: the one that `columns` knows it by
    columns: dict[str, tuple[str, ...]] = field(default_factory=dict)  # squashed heading: the keys that it fills
    values: dict[str, dict[str, str]] = field(default_factory=dict)  # key pattern: folded value: its replacement
    missing: frozenset[str] = frozenset()
    build: dict[str, str] = field(default_factory=dict)  # key: text with {heading} in it
    defaults: dict[str, str] = field(default_factory=dict)  # the same, for new surveys alone
    sums: dict[str, tuple[str, ...]] = field(default_factory=dict)
    in_order_without: frozenset[str] | None = None
    empty_extent: str = ""
    keep_other_columns: bool = True  # as extras
    day_first: bool | None = None
    keep_as_extras: tuple[str, ...] = ()  # keys whose bad cells are kept as written

    @property
    def headings(self) -> set[str]:
        """Every squashed heading that the map speaks of."""
        templates = (*self.build.values(), *self.defaults.values())
        named = [
            *(h for text in templates for h in PLACEHOLDER.findall(text)),
            *(h for s in self.sums.values() for h in s),
        ]
        return {*self.columns, *self.spellings, *map(squash, named)}

    def respelt(self, headings: Iterable[str]) -> list[str]:
        """The squashed headings, with unknown ones taken by position if the source keeps a fixed order."""
        squashed = [self.spellings.get(name, name) for name in map(squash, headings)]
        if self.in_order_without is None:
            return squashed
        places = [n for n, heading in enumerate(squashed) if heading not in self.in_order_without]
        expected = dict(zip(places, self.columns, strict=False))
        in_order = all(squashed[n] == name or squashed[n] not in self.columns for n, name in expected.items())
        if len(places) != len(self.columns) or not in_order:
            return squashed
        return [expected.get(n, heading) for n, heading in enumerate(squashed)]

    def replacements(self, key: str) -> dict[str, str]:
        replacements = dict.fromkeys(self.missing, "")
        for pattern, values in self.values.items():
            if fnmatch.fnmatchcase(key, pattern):
                replacements |= values
        return replacements


def packaged_maps() -> dict[str, Traversable]:
    return packaged("fieldkit.templates", "maps")


def maps_to_try(name: str | None, form: Form) -> list[ImportMap]:
    """The map that was asked for, or else the shipped ones for this form, any of which a file may match."""
    shipped = packaged_maps()
    if name == "none":
        return []
    if name is None:
        tables = {name: parse_toml(read_definition(path), path.name) for name, path in shipped.items()}
        suited = [(name, table) for name, table in tables.items() if table.text("form") == form.name]
        return [_read_map(name, table, form, strict=False) for name, table in suited]
    path = Path(name) if Path(name).is_file() else shipped.get(name.removesuffix(".toml"))
    if path is None:
        raise DefinitionError(f"There is no map {quoted(name)}. Give a .toml file, or one of: {', '.join(shipped)}.")
    return [_read_map(path.name.removesuffix(".toml"), parse_toml(read_definition(path), path.name), form, strict=True)]


def recognise(maps: Iterable[ImportMap], headings: Collection[str]) -> ImportMap:
    """The map whose signature these headings hold most of, or one that changes nothing."""
    squashed = set(map(squash, headings))
    fitting = [(len(signature), each) for each in maps for signature in each.signatures if signature <= squashed]
    return max(fitting, key=itemgetter(0))[1] if fitting else ImportMap()


def _read_map(name: str, root: TomlTable, form: Form, *, strict: bool) -> ImportMap:
    """Unless `strict`, keys are not checked here: a team's own version of a form may lack some."""
    if root.text("form", form.name) != form.name:
        raise root.fault(f"this map is for the {root.text('form')} form, not {form.name}.")

    def key(table: TomlTable, name: str) -> str:
        try:
            return name if name == "id" or not strict else form.require(name).key
        except AnswerError as error:
            raise table.fault(str(error)) from None

    def targets(table: TomlTable, heading: str) -> tuple[str, ...]:
        names = table.texts(heading) if isinstance(table.data[heading], list) else (table.text(heading),)
        return tuple(key(table, name) for name in names if name)

    def replacements(table: TomlTable, pattern: str) -> dict[str, str]:
        if "*" not in pattern and not form.find(pattern) and strict:
            raise table.fault(f"the {form.name} form has no key '{pattern}'. Put a key with dots in quotes.")
        return {old.casefold(): new for old, new in table.each(pattern, TomlTable.text).items()}

    def templates(setting: str) -> dict[str, str]:
        return {key(root, name): text for name, text in root.each(setting, TomlTable.text, required=False).items()}

    root.text("credit", "")
    root.get(ANSWERS, lambda value: isinstance(value, dict), "a table", {})
    result = ImportMap(
        name=name,
        title=root.text("title", name),
        signatures=tuple(
            frozenset(map(squash, headings))
            for name in ("signature", "other_signature")
            if (headings := root.texts(name, ()))
        ),
        spellings={
            squash(other): squash(usual)
            for other, usual in root.each("spellings", TomlTable.text, required=False).items()
        },
        columns={squash(heading): keys for heading, keys in root.each("columns", targets, required=False).items()},
        values=root.each("values", replacements, required=False),
        missing=frozenset(value.casefold() for value in root.texts("missing", ())),
        build=templates("build"),
        defaults=templates("defaults"),
        sums={key(root, name): parts for name, parts in root.each("sums", TomlTable.texts, required=False).items()},
        in_order_without=frozenset(map(squash, root.texts("in_order_without"))) if "in_order_without" in root else None,
        empty_extent=root.choice("empty_extent", ("absent", "unanswered"), ""),
        keep_other_columns=root.flag("keep_other_columns", True),
        day_first=root.flag("day_first") if "day_first" in root else None,
        keep_as_extras=root.texts("keep_as_extras", ()),
    )
    root.finish()
    return result

"""Read a form from its TOML, and check it. The settings are described in docs/forms.md.

Stores keep these definitions, so whatever is valid in format 1 must load in every later release.
"""

import fnmatch
import hashlib
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from importlib.resources.abc import Traversable

from fieldkit.errors import AnswerError
from fieldkit.survey.codes import CodeList, read_code_list
from fieldkit.survey.conditions import Condition, all_of, any_of, parse_clause
from fieldkit.survey.fields import KINDS, NEEDS, Field, Span
from fieldkit.survey.form import (
    ACCEPTED,
    COMPUTED,
    CONFLICT,
    EXTRA,
    INFERRED,
    MOST_ROWS,
    ORIGINAL,
    ROW,
    SPECIES,
    Check,
    Form,
    FormLine,
    Section,
)
from fieldkit.survey.tomlfile import TomlTable, packaged, parse_toml, read_definition
from fieldkit.survey.wording import squash, suggestion

FORMAT = 1
SITES = "sites"  # the form of the site list

_NAME = re.compile(r"[a-z][a-z0-9_-]{0,19}")
_KEY = re.compile(r"[A-Za-z]\w*(\.(\w+|\{n\}(?=\.)))*", re.ASCII)
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_RESERVED = (EXTRA, ORIGINAL, INFERRED, ACCEPTED, COMPUTED, CONFLICT, "id.", "form.")
_MOST_CHECKS = 5000
_USUAL_ROWS = 999  # a clause on repeating rows is compiled for more than these only when a survey needs it

Bindings = Mapping[str, str]


def packaged_forms() -> dict[str, Traversable]:
    return packaged("fieldkit.forms")


def definition_hash(definition: str) -> str:
    return hashlib.sha256(definition.encode()).hexdigest()


def read_form(path: Traversable) -> Form:
    return parse_form(read_definition(path), path.name)


@lru_cache(maxsize=32)
def parse_form(definition: str, source: str) -> Form:
    """Build a form, or raise a DefinitionError that says where in `source` the fault is."""
    root = parse_toml(definition, source)
    if root.integer("format") != FORMAT:
        raise root.fault(f"this release reads forms of format {FORMAT}; a later format needs a newer fieldkit.")
    name = root.text("name")
    if not _NAME.fullmatch(name):
        raise root.fault("'name' should be up to 20 lower-case letters, digits, - or _.")
    reader = _Reader(root)
    sections = tuple(reader.section(table) for table in root.tables("section"))
    form = Form(name, root.integer("version"), root.text("title"), definition, definition_hash(definition), sections)
    form.kind = root.choice("kind", ("survey", "site"), "survey")
    if (form.kind == "site") != (name == SITES):
        raise root.fault(f"the name '{SITES}' and the kind 'site' are kept for the list of sites.")
    for key, kind in (("site", "text"), ("date", "date"), ("surveyor", "text"))[: 3 if form.kind == "survey" else 1]:
        if key not in form.fields or form.fields[key].kind != kind:
            raise root.fault(f"every form needs a field '{key}' of type {kind}.")
    reader.add_conditions(form)
    for section, table in zip(sections, root.tables("section"), strict=True):
        if section.repeats and "asked_when" in table:
            form.prompts[section] = all_of(reader.clauses(form, table, "asked_when", {}))
    root.finish()
    return form


def _fill(template: str, bindings: Bindings) -> str:
    return _PLACEHOLDER.sub(lambda name: bindings.get(name[1], name[0]), template)


class _Reader:
    def __init__(self, root: TomlTable) -> None:
        self.root = root
        self.lists = root.each("codes", lambda t, name: read_code_list(t.table(name)), required=False)
        self.keys: set[str] = set()
        self.keyable: set[str] = set()  # the lists in which no code's keys were found to hide another's
        self.conditional: list[tuple[TomlTable, str, Bindings]] = []
        self.matches: dict[tuple[str, int], list[Field]] = {}

    def named_list(self, table: TomlTable, setting: str) -> tuple[str, CodeList]:
        name = table.text(setting)
        if name not in self.lists:
            raise table.fault(f"there is no [codes.{name}].{suggestion(name, self.lists)}")
        return name, self.lists[name]

    def section(self, table: TomlTable) -> Section:
        need, repeats = table.choice("need", NEEDS, "required"), table.flag("repeats")
        columns: list[tuple[Bindings, str]] = [({}, "")]
        headings: tuple[str, ...] = ()
        if "columns" in table:
            name, codes = self.named_list(table, "columns")
            columns = [({name: code.value}, f", {code.meaning}") for code in codes.codes]
            last = table.text("last_column", "")
            headings = (*codes.meanings, *([last] if last else []))
        has_last = len(headings) > len(columns)
        lines = [
            line for entry in table.tables("field") for line in self.lines(entry, need, columns, has_last=has_last)
        ]
        cells = [cell for line in lines for cell in line.fields if cell]
        if not cells:
            raise table.fault("a section needs at least one [[section.field]].")
        starts = {cell.key.partition(ROW)[0] if ROW in cell.key else None for cell in cells}
        if (repeats and (headings or len(starts) > 1)) or (None in starts) == repeats or len(starts) > 1:
            raise table.fault(
                f"a section with 'repeats' has no columns, and keys that start alike, as in catch.{ROW}.count;"
                f" no other key has {ROW}."
            )
        if repeats:
            headings, lines = tuple(line.label for line in lines), [FormLine("", tuple(cells))]
        return Section(
            id=table.text("id", ""),
            title=table.text("title"),
            page=table.text("page", "1"),
            lines=tuple(lines),
            columns=headings,
            has_last=has_last,
            across=table.flag("across") or repeats,
            repeats=repeats,
            archive=table.flag("archive"),
            gap_check=table.text("gap_check", ""),
        )

    def lines(
        self, table: TomlTable, need: str, columns: Sequence[tuple[Bindings, str]], *, has_last: bool
    ) -> Iterator[FormLine]:
        """The lines that one [[section.field]] stands for: one, or one for each entry of a list."""
        items: list[tuple[Bindings, str, str]]
        if "each" in table:
            name, codes = self.named_list(table, "each")
            prefix = f"{table.text('label')}: "
            items = [({name: c.value}, c.meaning[0].upper() + c.meaning[1:], prefix + c.meaning) for c in codes.codes]
        else:
            items = [({}, table.text("short", table.text("label")), table.text("label"))]
        heading = table.text("heading", "")
        for item, short, label in items:
            cells: list[Field | None] = [
                self.field(table, {**item, **column}, label + suffix, need) for column, suffix in columns
            ]
            if has_last and "last" in table:
                last = table.table("last")
                cells.append(self.field(last, item, last.text("label", f"{label}, whole site"), need))
            elif has_last:
                cells.append(None)
            yield FormLine(short, tuple(cells), heading)
            heading = ""

    def field(self, table: TomlTable, bindings: Bindings, label: str, need: str) -> Field:
        key = _fill(table.text("key"), bindings)
        if not _KEY.fullmatch(key) or f"{key}.".startswith(_RESERVED):
            raise table.fault(
                f"'{key}' cannot be a key. Use letters, digits and _ in parts joined by dots; a name in braces"
                f" must be the section's 'columns' or the field's 'each'; {' '.join(_RESERVED)} are reserved."
            )
        if squash(key) in self.keys:
            raise table.fault(f"the key '{key}' is used twice, or differs from another only in case or dots.")
        self.keys.add(squash(key))
        if ("when" in table) | ("optional_if" in table):
            if ROW in key:
                raise table.fault("a field of a repeating row cannot have 'when' or 'optional_if'.")
            self.conditional.append((table, key, bindings))
        cell = Field(
            key=key,
            label=label,
            kind=table.choice("type", KINDS, "code" if "codes" in table else "text"),
            need=table.choice("need", NEEDS, need),
            help=table.text("help", ""),
            carry=table.flag("carry"),
            header=table.flag("header"),
            procedural=table.flag("procedural"),
        )
        if cell.kind == "code":
            cell = self.coded(cell, table)
        elif cell.is_numeric:
            cell = _numeric(cell, table)
        if "default" not in table:
            return cell
        try:
            return replace(cell, default=cell.parse(table.text("default")) or "")
        except AnswerError as error:
            raise table.fault(f"the default {error}.") from None

    def coded(self, cell: Field, table: TomlTable) -> Field:
        name, codes = self.named_list(table, "codes")
        for one, other in () if name in self.keyable else itertools.permutations(codes.codes, 2):
            if other.typed.upper().startswith(one.typed.upper()):
                raise table.fault(
                    f"in [codes.{name}], typing {other.typed} would enter {one.value} first. Give {other.value}"
                    f' its own keys, as in ["{other.value}", "{other.meaning}", "keys"].'
                )
        self.keyable.add(name)
        if cell.key == SPECIES:
            codes = replace(codes, names_fish=True)
        most = table.integer("most", 0 if table.flag("many") else 1)
        return replace(cell, codes=codes, most=most, extendable=table.flag("extendable"), absent=codes.absent)

    def add_conditions(self, form: Form) -> None:
        for table, key, bindings in self.conditional:
            if "when" in table:
                form.applies[key] = all_of(self.clauses(form, table, "when", bindings))
            if "optional_if" in table:
                form.excused[key] = any_of(self.clauses(form, table, "optional_if", bindings))
        checks: dict[str, Check] = {}
        for table in self.root.tables("check"):
            level = table.choice("level", ("warning", "error"), "warning")
            for bindings in itertools.islice(self.cases(table), _MOST_CHECKS + 1):
                check = Check(
                    _fill(table.text("id"), bindings),
                    level,
                    _fill(table.text("message"), bindings),
                    all_of(self.clauses(form, table, "when", bindings)),
                )
                if checks.setdefault(check.id, check) is not check or not re.fullmatch(r"[\w.-]+", check.id):
                    raise table.fault(f"the id '{check.id}' must be unique, and of letters, digits and dots.")
            if len(checks) > _MOST_CHECKS:
                raise table.fault(f"a form can have at most {_MOST_CHECKS:,} checks.")
        form.checks = tuple(checks.values())

    def cases(self, table: TomlTable) -> Iterator[Bindings]:
        """Every way to fill a check's braces: each of its `cases`, with each combination of `each`."""

        def values(each: TomlTable, name: str) -> Sequence[str]:
            named = isinstance(each.data[name], str)
            return list(self.named_list(each, name)[1].meanings) if named else each.texts(name)

        each = table.each("each", values, required=False)
        for case in [{name: case.text(name) for name in case} for case in table.tables("cases")] or [{}]:
            for combination in itertools.product(*each.values()):
                yield case | dict(zip(each, combination, strict=True))

    def clauses(self, form: Form, table: TomlTable, setting: str, bindings: Bindings) -> list[Condition]:
        conditions = []
        for clause in table.texts(setting) or [""]:
            try:
                conditions.append(self.clause(form, _fill(clause, bindings)))
            except ValueError as error:
                raise table.fault(f"in '{_fill(clause, bindings)}', {error}.") from None
        return conditions

    def clause(self, form: Form, text: str) -> Condition:
        def compiled(rows: int) -> Condition:
            return parse_clause(
                text,
                lambda patterns: [cell for each in patterns.split(",") for cell in self.matching(form, each, rows)],
            )

        usual = compiled(_USUAL_ROWS)
        if len(usual.keys) < _USUAL_ROWS:
            return usual
        longest = cache(lambda: compiled(MOST_ROWS))
        return Condition(
            lambda answers: (longest() if len(answers) > _USUAL_ROWS else usual).holds(answers), usual.keys
        )

    def matching(self, form: Form, pattern: str, rows: int) -> list[Field]:
        if pattern in form.fields:
            return [form.fields[pattern]]
        if (pattern, rows) not in self.matches:
            found = [form.fields[key] for key in filter(re.compile(fnmatch.translate(pattern)).match, form.fields)]
            for section in form.sections:
                for cell in section.fields if section.repeats else ():
                    if cell.key.replace(ROW, "*") == pattern:
                        keys = (cell.key.replace(ROW, str(n)) for n in range(1, rows + 1))
                        found += [replace(cell, key=key) for key in keys]
            if not found:
                raise ValueError(f"no field matches '{pattern}'")
            self.matches[pattern, rows] = found
        return self.matches[pattern, rows]


def _numeric(cell: Field, table: TomlTable) -> Field:
    low = next((table.number(name) for name in ("above", "min") if name in table), None)
    high = table.number("max") if "max" in table else None
    usual = table.numbers("usual", 2) if "usual" in table else None
    if (low is not None and high is not None and low > high) or (usual and usual[0] > usual[1]):
        raise table.fault("a range must run from low to high.")
    return replace(
        cell,
        unit=table.text("unit", ""),
        other_units=table.each("other_units", TomlTable.number, required=False),
        limits=Span(low, high, low_excluded="above" in table),
        usual=Span(usual[0], usual[1]) if usual else None,
        absent="0" if table.flag("none_is_zero") else "",
    )

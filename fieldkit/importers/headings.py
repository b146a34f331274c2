"""Which key each column of a table fills."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from fieldkit.errors import AnswerError, FileError
from fieldkit.importers.maps import PLACEHOLDER, ImportMap
from fieldkit.importers.roles import Role, has_role, heading_for
from fieldkit.importers.table import FileColumn, FileTable, Meaning
from fieldkit.survey.form import COMPUTED, CONFLICT, EXTRA, VERSION, Form, extra_key
from fieldkit.survey.numbers import format_number, parse_number
from fieldkit.survey.wording import quoted, some_of, squash, suggestion

ID, FORM = "id", "form"
NOT_A_NUMBER = ("na", "n/a")  # how R and people write a missing number; in a text field these are text

_DECIMAL_COMMA = re.compile(r"[+-]?[0-9]+(,[0-9]+)?")


def key_for(heading: str, forms: Sequence[Form]) -> str | None:
    """`forms` are versions of one form, the current one first."""
    heading = heading.strip()
    if squash(heading) in (ID, FORM):
        return squash(heading)
    if heading.lower().startswith(COMPUTED) or heading.lower() == VERSION:
        return heading.lower()
    prefix = CONFLICT if heading.lower().startswith(CONFLICT) else ""
    return next((prefix + cell.key for form in forms if (cell := form.match(heading[len(prefix) :]))), None)


def meaning_for(forms: Sequence[Form], maps: Iterable[ImportMap]) -> Meaning:
    mapped = set[str]().union(*(each.headings for each in maps))

    def meaning(heading: str) -> str | None:
        if key := key_for(heading, forms):
            return key
        return squash(heading) if squash(heading) in mapped or has_role(heading, Role.SITE) else None

    return meaning


@dataclass
class Assignment:
    columns: dict[str, FileColumn] = field(default_factory=dict)
    defaults: dict[str, FileColumn] = field(default_factory=dict)
    extras: list[str] = field(default_factory=list)  # headings that nothing accounts for
    notes: list[str] = field(default_factory=list)


def assign(table: FileTable, forms: Sequence[Form], mapping: ImportMap) -> Assignment:
    result = Assignment()
    names = mapping.respelt(column.heading for column in table.columns)
    by_name = dict(zip(names, table.columns, strict=True))
    summed = {squash(heading) for headings in mapping.sums.values() for heading in headings}
    unmatched = []
    for name, column in zip(names, table.columns, strict=True):
        keys = mapping.columns.get(name, () if name in summed else None)
        if keys is None and (key := key_for(column.heading, forms)):
            keys = () if key.startswith(COMPUTED) else (key,)
        if keys is None:
            unmatched.append(column)
        for key in keys or ():
            _claim(result, key, column)
    for key, template in mapping.build.items():
        result.columns[key] = _built(key, template, by_name, table, mapping)
        if parts := [quoted(by_name[squash(name)].heading) for name in PLACEHOLDER.findall(template)]:
            result.notes.append(f"Made {key} from {some_of(parts)}.")
    for key, headings in mapping.sums.items():
        result.columns[key] = _summed(key, [_source(h, by_name, mapping) for h in headings], table)
    result.defaults = {key: _built(key, text, by_name, table, mapping) for key, text in mapping.defaults.items()}
    if "site" not in result.columns | result.defaults:
        spare = {column.heading: column for column in unmatched}
        if site := spare.get(heading_for(Role.SITE, spare) or ""):
            unmatched.remove(site)
            result.columns["site"] = site
            result.notes.append(f"Took {quoted(site.heading)} as the site.")
        elif ID not in result.columns:
            found = some_of([quoted(column.heading) for column in table.columns])
            raise FileError(f"There is no heading 'site' or 'id' among {found}. Add one, or give --map.")
    for column in unmatched:
        if any(column.cells):
            key = extra_key(column.heading)
            _claim(result, key, column)
            result.extras.append(key)
            if hint := suggestion(key.removeprefix(EXTRA), forms[0].fields, 0.86):
                result.notes.append(f"{quoted(column.heading)} is not a field of the form.{hint}")
    return result


def with_decimal_points(cells: Sequence[str]) -> list[str]:
    """A column that is all numbers with decimal commas, respelt with points. Any other is left alone."""
    if all(_DECIMAL_COMMA.fullmatch(cell) for cell in set(cells) if cell):
        return [cell.replace(",", ".") for cell in cells]
    return list(cells)


def _claim(result: Assignment, key: str, column: FileColumn) -> None:
    other = result.columns.setdefault(key, column)
    if other.cells != column.cells:
        headings = f"{quoted(other.heading)} and {quoted(column.heading)}"
        raise FileError(f"The headings {headings} both mean {key}, and their values differ. Rename or remove one.")


def _source(heading: str, by_name: dict[str, FileColumn], mapping: ImportMap) -> FileColumn:
    if squash(heading) not in by_name:
        raise FileError(f"The map {mapping.name} needs a column {quoted(heading)}, which the file lacks.")
    return by_name[squash(heading)]


def _built(key: str, template: str, by_name: dict[str, FileColumn], table: FileTable, mapping: ImportMap) -> FileColumn:
    """A column made from a template. It is empty wherever a column that the template names is."""
    sources = {h: with_decimal_points(_source(h, by_name, mapping).cells) for h in PLACEHOLDER.findall(template)}
    missing = {"", *mapping.missing, *(NOT_A_NUMBER if key == "position" else ())}

    def cell(record: int) -> str:
        if any(cells[record].casefold() in missing for cells in sources.values()):
            return ""
        return PLACEHOLDER.sub(lambda name: sources[name[1]][record], template)

    return FileColumn(key, [cell(record) for record in range(len(table.places))], 0)


def _summed(key: str, sources: Sequence[FileColumn], table: FileTable) -> FileColumn:
    def cell(record: int) -> str:
        parts = [source.cells[record] for source in sources]
        try:
            return format_number(sum(parse_number(part) for part in parts)) if any(parts) else ""
        except AnswerError:
            return " + ".join(part or "(empty)" for part in parts)  # which the field refuses, showing the parts

    return FileColumn(key, [cell(record) for record in range(len(table.places))], 0)

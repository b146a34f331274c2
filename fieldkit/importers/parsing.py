"""A file's cells as answers. Every cell is parsed, and every bad one named, before anything is stored."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NoReturn, cast

from fieldkit.errors import AmbiguousError, AnswerError, FieldkitError, FileError
from fieldkit.importers.extents import ADVICE, EmptyExtent, among_ticks, find_empty, is_extent, is_left_empty_for_none
from fieldkit.importers.headings import FORM, ID, NOT_A_NUMBER, Assignment, assign, meaning_for, with_decimal_points
from fieldkit.importers.maps import ImportMap, maps_to_try, recognise
from fieldkit.importers.table import FileColumn, FileTable, read_table
from fieldkit.store.identity import heads_in, is_issued
from fieldkit.store.settings import ProjectSettings
from fieldkit.survey.dates import parse_time, settle_day_order, split_time
from fieldkit.survey.fields import Conventions, Field
from fieldkit.survey.form import CONFLICT, EXTRA, ORIGINAL, VERSION, Form
from fieldkit.survey.numbers import MarkMeaning, decimal_marks
from fieldkit.survey.wording import counted, quoted

_LONGEST_ID = 100
_MONTH = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_MADE_A_DATE = re.compile(rf"(19|20)\d\d-[01]\d-[0-3]\d|\d\d?-{_MONTH}|{_MONTH}-\d\d")

Cells = list[str | None]


class ImportRefusedError(FieldkitError):
    def __init__(self, path: Path, problems: list[str]) -> None:
        super().__init__(
            "\n".join([f"Nothing was imported. {path} has {counted(len(problems), 'problem')}:", *problems])
        )
        self.problems = problems


@dataclass(frozen=True)
class ImportOptions:
    map: str | None = None  # a file, the name of a shipped map, or "none"; by default a known source is recognised
    encoding: str | None = None
    sheet: str | None = None
    day_first: bool | None = None
    decimal_comma: bool | None = None
    empty_extent: EmptyExtent | None = None
    project: ProjectSettings = field(default_factory=ProjectSettings)  # for what neither the file nor an option settles


@dataclass(frozen=True)
class Incoming:
    """One survey of a file. `values` has a key for each of the file's columns, with None for an empty cell."""

    place: str
    id: str | None
    values: dict[str, str | None]
    defaults: dict[str, str | None]
    conflicts: dict[str, list[str | None]]
    has_issued_id: bool  # rather than a reference of the source's own
    is_export: bool
    version: tuple[str, ...]  # of an export: how the ids of the survey's latest changes started


@dataclass
class ParsedFile:
    table: FileTable
    mapping: ImportMap
    extras: list[str]
    notes: list[str]
    columns: dict[str, Cells] = field(default_factory=dict)
    defaults: dict[str, Cells] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.table.places)

    def __iter__(self) -> Iterator[Incoming]:
        disputed = [key for key in self.columns if key.startswith(CONFLICT)]
        for record, cells in enumerate(zip(*self.columns.values(), strict=True)):
            values = dict(zip(self.columns, cells, strict=True))
            id_, names_its_form = values.pop(ID, None), bool(values.pop(FORM, None))
            version = heads_in(values.pop(VERSION, None) or "")
            conflicts = {key.removeprefix(CONFLICT): json.loads(both) for key in disputed if (both := values.pop(key))}
            conflicts = {key: both for key, both in conflicts.items() if not values.get(key)}  # a value settles one
            defaults = {key: cells[record] for key, cells in self.defaults.items()}
            vouched_for = names_its_form or ID in self.mapping.build
            has_issued_id = bool(id_ and vouched_for and is_issued(id_))
            is_export = bool(id_ and names_its_form)
            yield Incoming(
                self.table.record_at(record), id_, values, defaults, conflicts, has_issued_id, is_export, version
            )


def parse_file(path: Path, form: Form, options: ImportOptions, versions: Mapping[str, Form]) -> ParsedFile:
    """`versions` gives, by id, the forms of surveys that are to be read with their own rather than with `form`."""
    maps = maps_to_try(options.map, form)
    forms = [form, *dict.fromkeys(versions.values())]
    preferred = (form.name, f"{form.name} data")
    table = read_table(
        path,
        meaning_for(forms, maps),
        encoding=options.encoding,
        code_page=options.project.code_page,
        sheet=options.sheet,
        preferred=preferred,
    )
    mapping = maps[0] if options.map and maps else recognise(maps, [column.heading for column in table.columns])
    try:
        assignment = assign(table, forms, mapping)
    except FileError as error:
        raise FileError(f"{path}: {error}") from None
    if not table.places:
        raise FileError(f"{path} has headings, but no surveys.")
    parsed = ParsedFile(table, mapping, assignment.extras, [*table.notes, *assignment.notes])
    parser = _Parser(parsed, form, options, assignment)
    if versions and ID in assignment.columns:
        parser.own_forms = {n: versions[id_] for n, id_ in enumerate(assignment.columns[ID].cells) if id_ in versions}
    for key, column in assignment.columns.items():
        parsed.columns[key] = parser.column(key, column)
    parsed.defaults = {key: parser.column(key, column) for key, column in assignment.defaults.items()}
    parser.keep_what_parsing_dropped()
    parser.settle_empty_extents()
    parser.point_out_names_that_became_dates()
    if parser.problems:
        raise ImportRefusedError(path, [problem for _, problem in sorted(parser.problems, key=lambda each: each[0])])
    return parsed


def conventions_for(numbers: Iterable[str], separator: str | None, options: ImportOptions) -> Conventions:
    """What `1,500` and `1.500` mean in a file, going by the numbers in it that can be read only one way."""
    marks = decimal_marks(numbers) if options.decimal_comma is None else {"," if options.decimal_comma else "."}
    comma: MarkMeaning = "decimal" if marks == {","} else "thousands" if marks == {"."} else None
    point: MarkMeaning = "decimal"
    if separator is not None and (marks == {","} or (separator == ";" and not marks)):
        point = "thousands" if options.decimal_comma else None  # a workbook's own numbers always have a point
    return Conventions(options.day_first, comma, point)


class _Parser:
    def __init__(self, parsed: ParsedFile, form: Form, options: ImportOptions, assignment: Assignment) -> None:
        self.parsed, self.form, self.options, self.assignment = parsed, form, options, assignment
        self.own_forms: dict[int, Form] = {}  # by record
        self.problems: list[tuple[int, str]] = []
        self.conventions = conventions_for(self._written_numbers(), parsed.table.separator, options)

    def _written_numbers(self) -> Iterator[str]:
        semicolons = self.parsed.table.separator == ";"
        for key, column in self.assignment.columns.items():
            cell = self.form.find(key)
            if cell and (cell.is_numeric or (semicolons and key.startswith(EXTRA))):
                yield from (cell.without_unit(text)[0] for text in set(column.cells))

    def column(self, key: str, column: FileColumn) -> Cells:
        cells = (
            with_decimal_points(column.cells)
            if key.startswith(EXTRA) and self.conventions.comma == "decimal"
            else column.cells
        )
        replacements = self.parsed.mapping.replacements(key)
        texts = {text: replacements.get(text.casefold(), text) for text in set(cells)}
        day_first = settle_day_order(texts.values()) if self.options.day_first is None else self.options.day_first
        if day_first is None:
            day_first = self.options.project.day_first

        def read(form: Form, written: Iterable[str]) -> dict[str, str | AnswerError | None]:
            parse = self._parser_for(form, key, day_first)
            results: dict[str, str | AnswerError | None] = {}
            for each in written:
                try:
                    results[each] = parse(texts[each]) if texts[each] else None
                except AnswerError as error:
                    results[each] = error
            return results

        results = read(self.form, texts)
        values = list(map(results.get, cells))
        for record, form in self.own_forms.items():
            values[record] = read(form, [cells[record]])[cells[record]]
        if self.own_forms or any(isinstance(result, AnswerError) for result in results.values()):
            self._report(key, column, [(n, value) for n, value in enumerate(values) if isinstance(value, AnswerError)])
        return cast(Cells, values)  # an error left in it refuses the whole file

    def _parser_for(self, form: Form, key: str, day_first: bool | None) -> Callable[[str], str | None]:
        if key == ID:
            return _id
        if key == VERSION:
            return str
        if key == FORM:
            return self._form_name
        cell = form.find(key.removeprefix(CONFLICT))
        if cell is None:
            return partial(_no_such_field, form, key)
        if key.startswith(CONFLICT):
            return lambda text: _conflict(cell, text)
        conventions = replace(self.conventions, day_first=day_first)
        return lambda text: None if cell.is_numeric and text.lower() in NOT_A_NUMBER else cell.parse(text, conventions)

    def _form_name(self, text: str) -> str:
        if text.lower() != self.form.name:
            raise AnswerError(f"this is a {quoted(text)} survey, and is being imported as {self.form.name}")
        return text

    def _report(self, key: str, column: FileColumn, errors: list[tuple[int, AnswerError]]) -> None:
        """Every bad cell; but only the first ambiguous one, since one option settles them all."""
        ambiguous = [record for record, error in errors if isinstance(error, AmbiguousError)]
        for record, error in errors:
            advice = ""
            if isinstance(error, AmbiguousError):
                if record != ambiguous[0]:
                    continue
                cell = self.form.find(key)
                flags = (
                    "--day-first or --month-first"
                    if cell and cell.kind == "date"
                    else "--decimal-comma or --decimal-point"
                )
                advice = f" Settle {'it' if len(ambiguous) == 1 else f'all {len(ambiguous):,} like it'} with {flags}."
            self.problems.append((record, f"{self.parsed.table.cell_at(record, column)}: {error}.{advice}"))

    def settle_empty_extents(self) -> None:
        parsed, meaning = self.parsed, self.options.empty_extent or self.parsed.mapping.empty_extent
        fields = [
            f for f in self.form.fields.values() if f.key in self.assignment.columns and is_left_empty_for_none(f)
        ]
        written = {cell.key: self.assignment.columns[cell.key].cells for cell in fields}
        for cell in fields if meaning == "absent" else ():
            # A cell that a map calls missing was not left empty. Nor was one in conflict.
            disputed = parsed.columns.get(CONFLICT + cell.key) or [None] * len(parsed)
            cells = zip(parsed.columns[cell.key], written[cell.key], disputed, strict=True)
            parsed.columns[cell.key] = [value if text or both else cell.absent for value, text, both in cells]
        if meaning or {ID, FORM} <= parsed.columns.keys():  # fieldkit's own exports write every absence
            return
        doubtful, gaps = find_empty({cell.key: parsed.columns[cell.key] for cell in fields if is_extent(cell)})
        doubtful += among_ticks(written)
        for record, key in doubtful[:1] or gaps[:1]:
            where = parsed.table.cell_at(record, self.assignment.columns[key])
            if doubtful:
                cause = "this cell is empty among ticks, which on paper means absent, but may mean not answered"
                self.problems.append((record, f"{where}: {cause}. Settle it for the whole file with {ADVICE}."))
            else:
                parsed.notes.append(
                    f"Empty extent cells in {counted(len(gaps), 'survey')}, as at {where}, are left unanswered, since"
                    " absences are written elsewhere. If they mean absent, add --empty-extent absent --update."
                )

    def point_out_names_that_became_dates(self) -> None:
        for column in filter(None, map(self.assignment.columns.get, (ID, "site"))):
            if dated := [record for record, text in enumerate(column.cells) if _MADE_A_DATE.fullmatch(text)]:
                where, text = self.parsed.table.cell_at(dated[0], column), column.cells[dated[0]]
                self.parsed.notes.append(
                    f"{where}: {quoted(text)} looks like a date, as Excel makes of a name such as 1-2. If it is wrong,"
                    " format those cells as text and type them again."
                )

    def keep_what_parsing_dropped(self) -> None:
        """An alias that says more than its code, and a time of day that was written with the date."""
        columns = self.parsed.columns
        for key, column in self.assignment.columns.items():
            cell = self.form.find(key)
            if cell and cell.codes and cell.codes.kept and any(map(cell.original, set(column.cells))):
                columns.setdefault(ORIGINAL + key, list(map(cell.original, column.cells)))
        if "date" in self.assignment.columns and not self.problems:
            times = {text: _time_of_day(text) for text in set(self.assignment.columns["date"].cells)}
            if any(times.values()):
                key = "time" if "time" in self.form.fields and "time" not in columns else f"{EXTRA}time_of_date"
                columns.setdefault(key, list(map(times.get, self.assignment.columns["date"].cells)))


def _time_of_day(date: str) -> str | None:
    written = split_time(date)[1]
    time = parse_time(written) if written else None
    return None if time == "00:00" else time


def _no_such_field(form: Form, key: str, text: str) -> NoReturn:
    raise AnswerError(f"{quoted(text)} is for {key}, which version {form.version} of the {form.name} form lacks")


def _id(text: str) -> str:
    if len(text) > _LONGEST_ID or not text.isprintable():
        raise AnswerError(f"{quoted(text)} cannot be an id; use up to {_LONGEST_ID} printable characters")
    return text


def _conflict(cell: Field, text: str) -> str:
    """An exported conflict: a JSON list of the values at odds."""
    try:
        values = [cell.parse(value or "") for value in json.loads(text)] if text.startswith("[") else []
    except (ValueError, TypeError, RecursionError):
        values = []
    if len(set(values)) < 2:
        raise AnswerError(f'{quoted(text)} is not a list of the values in conflict, such as ["RP", "SM"]')
    return json.dumps(values)

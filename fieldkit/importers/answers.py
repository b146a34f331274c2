"""A table's cells as answers. Every cell is parsed, and every bad one named, before anything is stored."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NoReturn, cast

from fieldkit.errors import AmbiguousError, AmbiguousYearError, AnswerError
from fieldkit.importers.conventions import conventions_for, day_order_for, local_times, utc_note, with_decimal_points
from fieldkit.importers.extents import ADVICE, among_ticks, find_empty, is_extent, is_left_empty_for_none
from fieldkit.importers.headings import Assignment
from fieldkit.importers.maps import ImportMap
from fieldkit.importers.options import ImportOptions
from fieldkit.importers.spellings import FORM, ID, is_from_a_phone
from fieldkit.importers.table import FileColumn, FileTable
from fieldkit.survey.checks import oddity
from fieldkit.survey.dates import from_utc, is_in_utc
from fieldkit.survey.fields import Conventions, Field
from fieldkit.survey.form import CONFLICT, EXTRA, ORIGINAL, VERSION, Form
from fieldkit.survey.numbers import NOT_A_NUMBER, is_number
from fieldkit.survey.species import identify
from fieldkit.survey.wording import counted, quoted

_LONGEST_ID = 100
_RARE = 0.01  # of a column's cells. More than that is a wrong unit, and not a slip
_MONTH = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_MADE_A_DATE = re.compile(rf"(19|20)\d\d-[01]\d-[0-3]\d|\d\d?-{_MONTH}|{_MONTH}-\d\d")
_BEYOND_A_LIMIT = re.compile(r"[<>≤≥]=? ?[0-9.,]*[0-9]\D{0,12}")  # of detection, as in <0.1

Cells = list[str | None]


@dataclass
class ParsedCells:
    columns: dict[str, Cells] = field(default_factory=dict)  # by key, with None for an empty cell
    defaults: dict[str, Cells] = field(default_factory=dict)
    problems: list[tuple[int, str]] = field(default_factory=list)  # each with its record
    can_be_kept: bool = False  # some of the problems are cells that could be kept as extras
    unusual: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def parse_cells(
    table: FileTable,
    assignment: Assignment,
    form: Form,
    mapping: ImportMap,
    options: ImportOptions,
    versions: Mapping[str, Form],
) -> ParsedCells:
    """`versions` gives, by id, the forms of surveys that are to be read with their own rather than with `form`."""
    parser = _Parser(table, assignment, form, mapping, options)
    if versions and ID in assignment.columns:
        parser.own_forms = {n: versions[id_] for n, id_ in enumerate(assignment.columns[ID].cells) if id_ in versions}
    parsed = parser.parsed
    for key, column in assignment.columns.items():
        parsed.columns[key] = parser.column(key, column)
    parsed.defaults = {key: parser.column(key, column) for key, column in assignment.defaults.items()}
    parser.keep_what_parsing_dropped()
    parser.settle_times()
    parser.settle_empty_extents()
    parser.point_out_names_that_became_dates()
    parser.point_out_doubtful_records()
    return parsed


class _Parser:
    def __init__(
        self, table: FileTable, assignment: Assignment, form: Form, mapping: ImportMap, options: ImportOptions
    ) -> None:
        self.table, self.assignment, self.form, self.mapping, self.options = table, assignment, form, mapping, options
        self.parsed = ParsedCells()
        self.own_forms: dict[int, Form] = {}  # by record
        self.kept: dict[str, Cells] = {}  # the cells that are not answers, by the key of the extra that holds them
        self.is_export = {ID, FORM} <= assignment.columns.keys()
        self.conventions = self._conventions()

    def _conventions(self) -> Conventions:
        separator, numbers = self.table.sheet.separator, []
        for key, column in self.assignment.columns.items():
            cell = self.form.find(key)
            if cell and (cell.is_numeric or (separator == ";" and key.startswith(EXTRA))):
                numbers.append({cell.without_unit(text)[0] for text in set(column.cells)})
        dates = self.assignment.columns["date"].cells if "date" in self.assignment.columns else []
        # Phones write a decimal point everywhere, and so does fieldkit in an export that is still in commas.
        has_points = (self.is_export and separator == ",") or is_from_a_phone(
            [each.heading for each in self.table.columns]
        )
        return conventions_for(numbers, dates, None if has_points else separator, self.options)

    def column(self, key: str, column: FileColumn) -> Cells:
        cells = column.cells
        if key.startswith(EXTRA) and self.conventions.comma == "decimal":
            cells = with_decimal_points(cells)
        replacements = self.mapping.replacements(key)
        texts = {text: replacements.get(text.casefold(), text) for text in set(cells)}
        conventions = replace(self.conventions, unit=self.assignment.units.get(key, ""))
        cell = self.form.find(key)
        if cell and cell.kind == "date":
            order = day_order_for(texts.values(), f"{column.heading} {column.unit}", self.options)
            conventions = replace(conventions, day_first=order.day_first, year_first=order.year_first)

        def read(form: Form, written: Iterable[str]) -> dict[str, str | AnswerError | None]:
            parse = self._parser_for(form, key, conventions)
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
            errors = {n: value for n, value in enumerate(values) if isinstance(value, AnswerError)}
            self._report(key, column, errors)
            values = [None if n in errors else value for n, value in enumerate(values)]
        if cell:
            self._list_unusual(cell, column, cast(Cells, values))
        return cast(Cells, values)

    def _parser_for(self, form: Form, key: str, conventions: Conventions) -> Callable[[str], str | None]:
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
        missing = (*NOT_A_NUMBER, *([] if cell.absent else ["-"])) if cell.is_numeric else ()
        return lambda text: None if text.lower() in missing else cell.parse(text, conventions)

    def _form_name(self, text: str) -> str:
        if text.lower() != self.form.name:
            raise AnswerError(f"this is a {quoted(text)} survey, and is being imported as {self.form.name}")
        return text

    def _report(self, key: str, column: FileColumn, errors: Mapping[int, AnswerError]) -> None:
        """Every bad cell; but only the first ambiguous one, since one option settles them all."""
        cell = self.form.find(key)
        ambiguous = [record for record, error in errors.items() if isinstance(error, AmbiguousError)]
        keeps_any = self.options.keep_as_extras or key in self.mapping.keep_as_extras
        keeps_numbers = key in self.assignment.forgiving and len(errors) <= _RARE * len(self.table)
        for record, error in errors.items():
            where, text = self.table.cell_at(record, column), column.cells[record]
            if isinstance(error, AmbiguousError):
                if record == ambiguous[0]:
                    how_many = "it" if len(ambiguous) == 1 else f"all {len(ambiguous):,} like it"
                    advice = f"Settle {how_many} with {_options_that_settle(error, cell)}."
                    self.parsed.problems.append((record, f"{where}: {error}. {advice}"))
                continue
            can_be_kept = cell is not None and cell.kind != "text" and _is_storable(text)
            is_a_limit = cell is not None and cell.is_numeric and _BEYOND_A_LIMIT.fullmatch(text)
            if can_be_kept and (keeps_any or is_a_limit or (keeps_numbers and is_number(text))):
                self.kept.setdefault(EXTRA + key, [None] * len(self.table))[record] = text
                self.parsed.unusual.append(f"{where}: {quoted(text)} is kept as written, in an extra column.")
            else:
                self.parsed.problems.append((record, f"{where}: {error}."))
                self.parsed.can_be_kept |= can_be_kept

    def _list_unusual(self, cell: Field, column: FileColumn, values: Cells) -> None:
        """Numbers outside their usual range, each time; and words that are not on their list, once each."""
        if cell.usual:
            reasons = {value: oddity(cell, value) for value in set(values) if value}
            for record, value in enumerate(values if any(reasons.values()) else ()):
                if value and reasons[value]:
                    self.parsed.unusual.append(f"{self.table.cell_at(record, column)}: {reasons[value]}.")
        elif cell.codes and cell.extendable and cell.most == 1:
            for value in dict.fromkeys(values):
                if value and value not in cell.codes.meanings and not (cell.codes.names_fish and identify(value)):
                    where = self.table.cell_at(values.index(value), column)
                    self.parsed.unusual.append(f"{where}: {quoted(value)} is not a name that is known.")

    def keep_what_parsing_dropped(self) -> None:
        """An alias that says more than its code, and the cells that are kept as written."""
        columns = self.parsed.columns
        for key, column in self.assignment.columns.items():
            cell = self.form.find(key)
            if cell and cell.codes and cell.codes.kept and any(map(cell.original, set(column.cells))):
                columns.setdefault(ORIGINAL + key, list(map(cell.original, column.cells)))
        for key, kept in self.kept.items():
            columns[key] = [new or old for new, old in zip(kept, columns.get(key, kept), strict=True)]

    def settle_times(self) -> None:
        """Keep a time of day that was written with the date, and bring what is in UTC to the project's time zone."""
        columns, written, zone = self.parsed.columns, self.assignment.columns, self.options.project.time_zone
        if "date" not in written:
            return
        local = local_times(written["date"].cells, columns["date"], zone)
        columns["date"], moved = local.dates, local.from_utc
        if "time" in written:
            for record, text in enumerate(written["time"].cells):
                date, time = columns["date"][record], columns["time"][record]
                if date and time and is_in_utc(text) and not local.times[record]:
                    columns["date"][record], columns["time"][record] = from_utc(date, time, zone)
                    moved += 1
        if any(local.times):
            has_field = "time" in self.form.fields and "time" not in columns
            columns.setdefault("time" if has_field else f"{EXTRA}time_of_date", local.times)
        if moved:
            self.parsed.notes.append(utc_note(moved, zone))

    def settle_empty_extents(self) -> None:
        parsed, meaning = self.parsed, self.options.empty_extent or self.mapping.empty_extent
        fields = [
            f for f in self.form.fields.values() if f.key in self.assignment.columns and is_left_empty_for_none(f)
        ]
        written = {cell.key: self.assignment.columns[cell.key].cells for cell in fields}
        for cell in fields if meaning == "absent" else ():
            # A cell that a map calls missing was not left empty. Nor was one in conflict.
            disputed = parsed.columns.get(CONFLICT + cell.key) or [None] * len(self.table)
            cells = zip(parsed.columns[cell.key], written[cell.key], disputed, strict=True)
            parsed.columns[cell.key] = [value if text or both else cell.absent for value, text, both in cells]
        if meaning or self.is_export or parsed.can_be_kept:  # exports write every absence, and a bad cell is not empty
            return
        doubtful, gaps = find_empty({cell.key: parsed.columns[cell.key] for cell in fields if is_extent(cell)})
        doubtful += among_ticks(written)
        for record, key in doubtful[:1] or gaps[:1]:
            where = self.table.cell_at(record, self.assignment.columns[key])
            if doubtful:
                cause = "this cell is empty among ticks, which on paper means absent, but may mean not answered"
                parsed.problems.append((record, f"{where}: {cause}. Settle it for the whole file with {ADVICE}."))
            else:
                parsed.notes.append(
                    f"Empty extent cells in {counted(len(gaps), 'survey')}, as at {where}, are left unanswered, since"
                    " absences are written elsewhere. If they mean absent, add --empty-extent absent --update."
                )

    def point_out_doubtful_records(self) -> None:
        """One that has a site but no date, among others that have both; and one that a phone's reviewer rejected."""
        columns = self.parsed.columns
        sites, dates = columns.get("site", ()), columns.get("date", ())
        if not self.is_export and sites and 2 * sum(map(bool, dates)) > len(dates):
            undated = [n for n, text in enumerate(self.assignment.columns["date"].cells) if sites[n] and not text]
            self.parsed.unusual += [
                f"{self.table.record_at(n)}: {quoted(sites[n] or '')} has no date." for n in undated
            ]
        for record, state in enumerate(columns.get(f"{EXTRA}reviewstate", ())):
            if state == "rejected":
                self.parsed.unusual.append(f"{self.table.record_at(record)}: it was rejected in ODK's review.")

    def point_out_names_that_became_dates(self) -> None:
        for column in filter(None, map(self.assignment.columns.get, (ID, "site"))):
            if dated := [record for record, text in enumerate(column.cells) if _MADE_A_DATE.fullmatch(text)]:
                where, text = self.table.cell_at(dated[0], column), column.cells[dated[0]]
                self.parsed.notes.append(
                    f"{where}: {quoted(text)} looks like a date, as Excel makes of a name such as 1-2. If it is wrong,"
                    " format those cells as text and type them again."
                )


def _options_that_settle(error: AmbiguousError, cell: Field | None) -> str:
    if isinstance(error, AmbiguousYearError):
        return "--year-first or --day-first"
    return "--day-first or --month-first" if cell and cell.kind == "date" else "--decimal-comma or --decimal-point"


def _is_storable(text: str) -> bool:
    try:
        return bool(Field(EXTRA, "").parse(text))
    except AnswerError:
        return False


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

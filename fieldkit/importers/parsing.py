"""Files as surveys: which sheets hold them, what each column is, and the answers of each."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from fieldkit.errors import FieldkitError, FileError
from fieldkit.importers import catches, repeats
from fieldkit.importers.answers import ParsedCells, parse_cells
from fieldkit.importers.files import sheets_in
from fieldkit.importers.headings import Assigner, Assignment, meaning_for, said_of
from fieldkit.importers.layout import Meaning
from fieldkit.importers.maps import ImportMap, maps_to_try, recognise
from fieldkit.importers.options import ImportOptions
from fieldkit.importers.repeats import Row
from fieldkit.importers.roles import Role, has_role
from fieldkit.importers.sheets import Sheet, choose_sheet, sheet_named, sheets_not_used
from fieldkit.importers.spellings import FORM, ID
from fieldkit.importers.survey_layout import best_row, headings_found, survey_table
from fieldkit.importers.table import FileColumn, FileTable
from fieldkit.importers.uses import ColumnUse, column_uses
from fieldkit.store.identity import heads_in, is_issued
from fieldkit.survey.form import CONFLICT, MOST_ROWS, VERSION, Form, Section
from fieldkit.survey.wording import as_argument, counted, quoted, some_of, squash


class ImportRefusedError(FieldkitError):
    def __init__(self, path: Path, problems: list[str], advice: str = "") -> None:
        lines = [f"Nothing was imported. {path} has {counted(len(problems), 'problem')}:", *problems, advice]
        super().__init__("\n".join(filter(None, lines)))
        self.problems = problems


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
    whole_sections: tuple[str, ...] = ()  # how the keys start of the repeating sections that it gives every row of


@dataclass
class ParsedFile:
    table: FileTable  # of the visits
    mapping: ImportMap
    cells: ParsedCells
    extras: list[str]
    uses: list[ColumnUse]
    rows: dict[Section, list[list[Row]]] = field(default_factory=dict)  # of each visit, from tables of their own

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Iterator[Incoming]:
        columns = self.cells.columns
        disputed = [key for key in columns if key.startswith(CONFLICT)]
        for record, cells in enumerate(zip(*columns.values(), strict=True)):
            values = dict(zip(columns, cells, strict=True))
            id_, names_its_form = values.pop(ID, None), bool(values.pop(FORM, None))
            version = heads_in(values.pop(VERSION, None) or "")
            conflicts = {key.removeprefix(CONFLICT): json.loads(both) for key in disputed if (both := values.pop(key))}
            conflicts = {key: both for key, both in conflicts.items() if not values.get(key)}  # a value settles one
            for section, rows in self.rows.items():
                values.update(repeats.numbered(rows[record], section))
            vouched_for = names_its_form or ID in self.mapping.build
            yield Incoming(
                self.table.record_at(record),
                id_,
                values,
                {key: cells[record] for key, cells in self.cells.defaults.items()},
                conflicts,
                has_issued_id=bool(id_ and vouched_for and is_issued(id_)),
                is_export=bool(id_ and names_its_form),
                version=version,
                whole_sections=tuple(map(repeats.start_of, self.rows)),
            )


def parse_files(paths: Sequence[Path], form: Form, options: ImportOptions, versions: Mapping[str, Form]) -> ParsedFile:
    """One file of visits, and any that hold their repeating rows.

    `versions` gives, by id, the forms of surveys that are to be read with their own rather than with `form`.
    """
    maps = maps_to_try(options.map, form)
    forms = [form, *dict.fromkeys(versions.values())]
    known = meaning_for(forms, maps, options)
    with ExitStack() as files:
        fit = partial(headings_found, known=known)
        sheets = [sheet for path in paths for sheet in files.enter_context(sheets_in(path, fit, options))]
        table, row_tables = _find_tables(sheets, form, known, options)
        unused = sheets_not_used(sheets, [each.sheet for each in (table, *row_tables)])
    for path in paths[1:] and paths:
        if path.suffix.lower() != ".zip" and path not in {each.sheet.path for each in (table, *row_tables)}:
            raise FileError(f"{path} does not hold the visits or the catch of the other file. Import it by itself.")
    _check_named_headings([table, *row_tables], options)
    mapping = maps[0] if options.map and maps else recognise(maps, [column.heading for column in table.columns])
    if options.day_first is None:
        options = replace(options, day_first=mapping.day_first)
    reader = _Reader(forms, mapping, options, versions)
    parsed = reader.read(table, row_tables)
    parsed.cells.notes[:0] = unused
    if parsed.cells.problems:
        problems = [problem for _, problem in sorted(parsed.cells.problems, key=lambda each: each[0])]
        advice = "To import the rest, and keep such cells as written in extra columns, add --keep-as-extras."
        raise ImportRefusedError(table.sheet.path, problems, advice if parsed.cells.can_be_kept else "")
    return parsed


def _find_tables(
    sheets: Sequence[Sheet], form: Form, known: Meaning, options: ImportOptions
) -> tuple[FileTable, list[FileTable]]:
    """The table of visits, and those of their repeating rows."""

    def headings(sheet: Sheet) -> list[str]:
        count, header = best_row(sheet.first_rows, known)
        return sheet.first_rows[header] if count else []

    preferred = (form.name, f"{form.name} data")
    shown = [sheet for sheet in sheets if not sheet.is_aside] if len(sheets) > 1 else []
    named = sheet_named(sheets, *filter(None, [options.sheet, *preferred]))
    if named and {ID, FORM} <= {cell for row in named.first_rows for cell in row[:2]}:
        shown = []  # fieldkit's own workbooks hold each survey whole on one sheet
    of_rows = [sheet for sheet in shown if repeats.section_in(headings(sheet), form)]
    of_visits = [
        sheet
        for sheet in shown
        if sheet not in of_rows and any(has_role(cell, Role.DATE, Role.KEY, Role.ID) for cell in headings(sheet))
    ]
    if not of_visits or (options.sheet and named not in of_visits):
        of_rows = []
    chosen = choose_sheet(
        of_visits if of_rows else sheets, partial(headings_found, known=known), options.sheet, preferred
    )
    tables = [survey_table(sheet, known) for sheet in (chosen, *of_rows)]
    if of_rows:
        is_one_file = len({table.sheet.path for table in tables}) == 1
        names = [f"sheet {quoted(each.sheet.title)}" if is_one_file else each.sheet.path.name for each in tables]
        tables = [replace(table, prefix=f"{name}, ") for table, name in zip(tables, names, strict=True)]
    if not tables[0].places:
        raise FileError(f"{chosen.path} has headings, but no surveys.")
    return tables[0], tables[1:]


def _check_named_headings(tables: Sequence[FileTable], options: ImportOptions) -> None:
    headings = [column.heading for table in tables for column in table.columns]
    for name in (*options.columns, *options.units):
        if squash(name) not in map(squash, headings):
            raise FileError(f"{tables[0].sheet.path} has no column {quoted(name)}. It has {some_of(headings, 12)}.")


@contextmanager
def _in_file(table: FileTable) -> Iterator[None]:
    try:
        yield
    except FileError as error:
        raise FileError(f"{table.sheet.path}: {error}") from None


@dataclass
class _RowsRead:
    section: Section
    rows: list[Row]  # one for each of the table's, which is empty if it says only that nothing was caught
    has_content: list[bool]  # False for a row that holds only a visit
    assignment: Assignment
    cells: ParsedCells
    rest: FileTable  # the table without the section's columns


class _Reader:
    def __init__(
        self, forms: Sequence[Form], mapping: ImportMap, options: ImportOptions, versions: Mapping[str, Form]
    ) -> None:
        self.forms, self.form, self.mapping, self.options, self.versions = forms, forms[0], mapping, options, versions

    def read(self, table: FileTable, row_tables: Sequence[FileTable]) -> ParsedFile:
        own_rows = None if table.transposed else self._rows(table)
        visits = own_rows.rest if own_rows else table
        links = {each: repeats.linking_columns(visits, each) for each in row_tables}
        with _in_file(table):
            assignment = Assigner(visits, self.forms, self._with_ids(visits, links, own_rows)).visits(self.mapping)
        catches.count_listed_passes(assignment)
        cells = parse_cells(visits, assignment, self.form, self.mapping, self.options, self.versions)
        cells.notes[:0] = [*table.notes, *assignment.notes]
        parsed = ParsedFile(visits, self.mapping, cells, assignment.extras, [])
        assignments = [assignment]
        if own_rows:
            self._gather_visits(parsed, own_rows, assignment)
            assignments.append(own_rows.assignment)
        parsed.uses = column_uses(table, assignments, self.form)
        for row_table, link in links.items():
            self._join(parsed, row_table, link)
        self._finish_rows(parsed)
        return parsed

    def _with_ids(
        self, visits: FileTable, links: Mapping[FileTable, tuple[FileColumn, FileColumn] | None], rows: _RowsRead | None
    ) -> ImportOptions:
        """The column that ties rows to their visits gives those visits' ids, unless another does."""
        naming = [link[0] for link in links.values() if link]
        if rows:
            naming = [c for c in visits.columns if has_role(c.heading, Role.KEY) and len(set(c.cells)) < len(visits)]
        told = self.options.columns
        if not naming or ID in told.values() or said_of(naming[0], told.items()) is not None:
            return self.options
        own_id = next((column for column in visits.columns if column.heading.strip().lower() == ID), None)
        if own_id and (not rows or len(set(own_id.cells)) < len(visits)):
            return self.options
        return replace(
            self.options, columns={**told, naming[0].heading: ID, **({own_id.heading: ""} if own_id else {})}
        )

    def _rows(self, table: FileTable) -> _RowsRead | None:
        headings = [said_of(column, self.options.columns.items()) or column.heading for column in table.columns]
        section = repeats.section_in([h for h in headings if squash(h) not in self.mapping.headings], self.form)
        if section is None:
            return None
        assigner = Assigner(table, self.forms, self.options)
        with _in_file(table):
            assignment = assigner.rows(section)
            is_a_repeat = any(has_role(heading, Role.PARENT_KEY) for heading in headings)
            catches.settle_length_unit(assignment, self.form, is_from_a_phone=is_a_repeat)
        used = list(assignment.columns.values())
        has_content = [any(cells) for cells in zip(*(column.cells for column in used), strict=True)] or [False] * len(
            table
        )
        catches.clear_empty_catches(assignment)
        cells = parse_cells(table, assignment, self.form, self.mapping, self.options, {})
        rows: list[Row] = [{} for _ in range(len(table))]
        for key, values in cells.columns.items():
            for row, value in zip(rows, values, strict=True):
                if value:
                    row[key] = value
        rest = replace(table, columns=[column for column in table.columns if column not in used])
        return _RowsRead(section, rows, has_content, assignment, cells, rest)

    def _gather_visits(self, parsed: ParsedFile, read: _RowsRead, assignment: Assignment) -> None:
        table, cells = parsed.table, parsed.cells
        visits = repeats.visits_among_rows(cells.columns, len(table))
        gathered = repeats.one_row_for_each_visit(cells.columns, visits)
        for key, (one, other) in gathered.clashes.items():
            column = assignment.columns.get(key)
            where = table.cell_at(other, column) if column else table.record_at(other)
            leave_out = f", or add --column {as_argument(f'{column.heading}=')} to leave it out" if column else ""
            cause = f"{table.record_at(one)} gives the same visit another {key}"
            cells.problems.append((other, f"{where}: {cause}. If they are two visits, give each an 'id'{leave_out}."))
        for key in gathered.left_out:
            assignment.columns.pop(key, None)
        parsed.extras = [key for key in parsed.extras if key not in gathered.left_out]
        cells.columns = gathered.columns
        cells.defaults = repeats.one_row_for_each_visit(cells.defaults, visits).columns
        parsed.table = replace(table, places=[table.places[rows[0]] for rows in visits])
        visit_of = {row: visit for visit, rows in enumerate(visits) for row in rows}
        self._attach(parsed, read, [visit_of[row] for row in range(len(table))])

    def _join(self, parsed: ParsedFile, table: FileTable, link: tuple[FileColumn, FileColumn] | None) -> None:
        read = self._rows(table)
        if read is None or not table.places:
            parsed.cells.notes.append(f"{table.prefix.removesuffix(', ')} has no rows to add.")
            return
        if link:
            visits, naming = repeats.visits_by_key(*link), [link[1]]
        else:
            with _in_file(table):
                names = Assigner(read.rest, self.forms, self.options).names()
            cells = parse_cells(table, names, self.form, self.mapping, self.options, {})
            read.cells.problems += cells.problems
            visits, naming = (
                repeats.visits_by_site(parsed.cells.columns, cells.columns, table),
                list(names.columns.values()),
            )
        if orphans := [table.record_at(row) for row, visit in enumerate(visits) if visit is None]:
            fault = f"{counted(len(orphans), 'row')} with no visit among those given, as at {orphans[0]}"
            if self.options.sheet:
                parsed.cells.notes.append(f"Passed over {fault}.")
            else:
                read.cells.problems.append((0, f"There are {fault}. Add the visit, or correct the row."))
        parsed.cells.notes += table.notes
        parsed.uses += column_uses(table, [read.assignment, Assignment(parts={"its visit": naming})], self.form)
        self._attach(parsed, read, visits)

    def _attach(self, parsed: ParsedFile, read: _RowsRead, visits: Sequence[int | None]) -> None:
        rows = parsed.rows.setdefault(read.section, [[] for _ in range(len(parsed))])
        for row, has_content, visit in zip(read.rows, read.has_content, visits, strict=True):
            if has_content and visit is not None:
                rows[visit].append(row)
        parsed.cells.problems += read.cells.problems
        parsed.cells.can_be_kept |= read.cells.can_be_kept
        parsed.cells.unusual += read.cells.unusual
        parsed.cells.notes += [*read.assignment.notes, *read.cells.notes]

    def _finish_rows(self, parsed: ParsedFile) -> None:
        for section, visits in parsed.rows.items():
            if section is self.form.catch:
                catches.note_the_fishing(parsed.cells, visits, self.form)
            for visit, rows in enumerate(visits):
                rows[:] = [row for row in rows if row.keys() - {catches.PASS}]
                if len(rows) > MOST_ROWS:
                    limit = f"{len(rows):,} rows, and the limit is {MOST_ROWS:,}"
                    advice = "Give fish of one length one row, with their count."
                    parsed.cells.problems.append((visit, f"{parsed.table.record_at(visit)}: it has {limit}. {advice}"))
        if not parsed.rows and FORM not in parsed.cells.columns:
            catches.note_fishing_across(parsed.cells, self.form)

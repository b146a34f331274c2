"""Reading a table of visits, and joining to each visit its repeating rows, wherever those are."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from fieldkit.errors import FileError
from fieldkit.importers import catches, links, repeats
from fieldkit.importers.answers import Cells, ParsedCells, parse_cells
from fieldkit.importers.catch_columns import with_a_row_for_each_count
from fieldkit.importers.headings import Assigner, Assignment, said_of
from fieldkit.importers.incoming import ParsedFile
from fieldkit.importers.links import Link
from fieldkit.importers.maps import ImportMap
from fieldkit.importers.options import ImportOptions
from fieldkit.importers.repeats import Row
from fieldkit.importers.roles import Role, has_role
from fieldkit.importers.spellings import FORM, ID
from fieldkit.importers.table import FileColumn, FileTable
from fieldkit.importers.uses import column_uses
from fieldkit.survey.form import MOST_ROWS, ROW, Form, Section
from fieldkit.survey.wording import as_argument, counted, folded, quoted, squash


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


class TableReader:
    def __init__(
        self, forms: Sequence[Form], mapping: ImportMap, options: ImportOptions, versions: Mapping[str, Form]
    ) -> None:
        self.forms, self.form, self.mapping, self.options, self.versions = forms, forms[0], mapping, options, versions
        self.joined: dict[tuple[Section, int], dict[str, str]] = {}  # by visit and pass, the sheet that gave its rows
        self.visits_title = ""

    def read(self, table: FileTable, row_tables: Sequence[FileTable]) -> ParsedFile:
        table, self.visits_title = self._spread(table), table.sheet.title
        row_tables = list(map(self._spread, row_tables))
        own_rows = None if table.transposed else self._rows(table)
        visits = own_rows.rest if own_rows else table
        linked = {each: links.linking_columns(visits, each, self.options) for each in row_tables}
        with _in_file(table):
            assignment = Assigner(visits, self.forms, self._with_ids(visits, linked, own_rows)).visits(self.mapping)
        catches.count_listed_passes(assignment)
        cells = parse_cells(visits, assignment, self.form, self.mapping, self.options, self.versions)
        cells.notes[:0] = [*table.notes, *assignment.notes]
        parsed = ParsedFile(visits, self.mapping, cells, assignment.extras, [])
        assignments = [assignment]
        if own_rows:
            self._gather_visits(parsed, own_rows, assignment)
            assignments.append(own_rows.assignment)
        parsed.uses = column_uses(table, assignments, self.form)
        for row_table, link in linked.items():
            self._join(parsed, row_table, link)
        self._finish_rows(parsed)
        return parsed

    def _spread(self, table: FileTable) -> FileTable:
        if self.mapping.name or table.transposed or not self.form.catch:
            return table
        told = [column for column in table.columns if said_of(column, self.options.columns.items()) is not None]
        return with_a_row_for_each_count(table, self.form, told)

    def _with_ids(
        self, visits: FileTable, linked: Mapping[FileTable, Link | None], rows: _RowsRead | None
    ) -> ImportOptions:
        """The column that ties rows to their visits gives those visits' ids, unless another does."""
        naming = [link.visits for link in linked.values() if link]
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
        told = {heading: key.replace(".1.", f".{ROW}.") for heading, key in self.options.columns.items()}
        headings = [said_of(column, told.items()) or column.heading for column in table.columns]
        section = repeats.section_in([h for h in headings if squash(h) not in self.mapping.headings], self.form)
        if section is None:
            return None
        assigner = Assigner(table, self.forms, self.options)
        is_a_repeat = any(has_role(heading, Role.PARENT_KEY) for heading in headings)
        with _in_file(table):
            assignment = assigner.rows(section)
            if section is self.form.catch:
                catches.settle_columns(assignment, assigner.unexplained(), self.form, is_from_a_phone=is_a_repeat)
        used = list(assignment.columns.values())
        if not used or (len(used) == 1 and not (is_a_repeat or table.prefix)):
            return None  # a lone column of species may say only what the visit was for
        has_content = [any(cells) for cells in zip(*(column.cells for column in used), strict=True)]
        if section is self.form.catch:
            catches.tidy_cells(assignment)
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
        visits = repeats.visits_among_rows(cells.columns, read.rows)
        gathered = repeats.one_row_for_each_visit(cells.columns, visits)
        for key, (one, other) in gathered.clashes.items():
            column = assignment.columns.get(key)
            parts = assignment.parts.get(key) or ([column] if column else [])
            where = table.cell_at(other, column) if column else table.record_at(other)
            options = " ".join(f"--column {as_argument(f'{part.heading}=')}" for part in parts)
            leave_out = f", or add {options} to leave it out" if options else ""
            cause = f"{table.record_at(one)} gives the same visit another {key}"
            cells.problems.append(
                (other, f"{where}: {cause}. If they are two visits, give each an 'id' such as v1{leave_out}.")
            )
        for key in gathered.left_out:
            assignment.columns.pop(key, None)
        parsed.extras = [key for key in parsed.extras if key not in gathered.left_out]
        cells.columns = gathered.columns
        cells.defaults = repeats.one_row_for_each_visit(cells.defaults, visits).columns
        parsed.table = replace(table, places=[table.places[rows[0]] for rows in visits])
        visit_of = {row: visit for visit, rows in enumerate(visits) for row in rows}
        self._attach(parsed, read, [visit_of[row] for row in range(len(table))])

    def _join(self, parsed: ParsedFile, table: FileTable, link: Link | None) -> None:
        read = self._rows(table)
        if read is None or not table.places:
            parsed.cells.notes.append(f"{table.prefix.removesuffix(', ')} has no rows to add.")
            return
        visits, naming = self._visits_of(parsed, read, link)
        if orphans := [table.record_at(row) for row, visit in enumerate(visits) if visit is None]:
            fault = f"{counted(len(orphans), 'row')} whose visit is not among those given, as at {orphans[0]}"
            if self.options.sheet:
                parsed.cells.notes.append(f"Passed over {fault}.")
            else:
                read.cells.problems.append((0, f"It has {fault}. Add the visit, or correct the row."))
        self._refuse_a_second_copy(table, read, visits)
        parsed.cells.notes += table.notes
        parsed.uses += column_uses(table, [read.assignment, Assignment(parts={"its visit": naming})], self.form)
        self._attach(parsed, read, visits)

    def _visits_of(
        self, parsed: ParsedFile, read: _RowsRead, link: Link | None
    ) -> tuple[list[int | None], list[FileColumn]]:
        """The visit of each row, and the columns that told it. A key must be borne out by any site and date."""
        table = read.rest
        with _in_file(table):
            names = Assigner(table, self.forms, self.options).names()
        cells = parse_cells(table, names, self.form, self.mapping, self.options, {})
        read.cells.problems += cells.problems
        own = {key: cells.columns[key] for key in names.columns}
        if not link:
            theirs: dict[str, Cells] = {key: parsed.cells.columns[key] for key in own if key in parsed.cells.columns}
            shared = links.shared_names(parsed.table, table)
            for each in shared:
                theirs[each.rows.heading], own[each.rows.heading] = list(each.visits.cells), list(each.rows.cells)
            return links.visits_by_site(theirs, own, table), [*names.columns.values(), *(each.rows for each in shared)]
        visits = links.visits_by_key(link)
        for key in own.keys() & parsed.cells.columns.keys():
            of_visit = [None if visit is None else parsed.cells.columns[key][visit] for visit in visits]
            pairs = enumerate(zip(own[key], of_visit, strict=True))
            others = (row for row, (one, other) in pairs if one and other and folded(one) != folded(other))
            if (row := next(others, None)) is not None:
                leave_out = as_argument(f"{link.rows.heading}=")
                fault = f"its {quoted(link.rows.heading)} names a visit with another {key}"
                advice = f"Correct it, or add --column {leave_out} to go by site and date."
                read.cells.problems.append((row, f"{table.record_at(row)}: {fault}. {advice}"))
        return visits, [link.rows, *names.columns.values()]

    def _refuse_a_second_copy(self, table: FileTable, read: _RowsRead, visits: Sequence[int | None]) -> None:
        """A sheet that sums up another would double the catch. Sheets for different passes do not."""
        pairs = zip(read.rows, visits, strict=True)
        title, given = (
            table.sheet.title,
            {(visit, row.get(catches.PASS, "")) for row, visit in pairs if visit is not None},
        )
        for visit, number in sorted(given):
            sheets = self.joined.setdefault((read.section, visit), {})
            others = [
                other for each, other in sheets.items() if other != title and (each == number or not (each and number))
            ]
            if others:
                raise FileError(
                    f"{table.sheet.path}: {quoted(others[0])} and {quoted(title)} both hold rows of one visit. Name the"
                    f" sheets to read, as in --sheet {as_argument(f'{self.visits_title},{others[0]}')}."
                )
            sheets[number] = title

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
                if FORM not in parsed.cells.columns:
                    catches.carry_passes_down(visits)
                catches.note_the_fishing(parsed.cells, visits, self.form)
            for visit, rows in enumerate(visits):
                rows[:] = [row for row in rows if row.keys() - {catches.PASS}]
                if len(rows) > MOST_ROWS:
                    limit = f"{len(rows):,} rows, and the limit is {MOST_ROWS:,}"
                    advice = "Give fish of one length one row, with their count."
                    parsed.cells.problems.append((visit, f"{parsed.table.record_at(visit)}: it has {limit}. {advice}"))
        if not parsed.rows and FORM not in parsed.cells.columns:
            catches.note_fishing_across(parsed.cells, self.form)

"""Files as surveys: which of their sheets hold the visits, and which the visits' repeating rows."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from fieldkit.errors import FileError
from fieldkit.importers.files import sheets_in
from fieldkit.importers.headings import meaning_for
from fieldkit.importers.incoming import ImportRefusedError, ParsedFile
from fieldkit.importers.joining import TableReader
from fieldkit.importers.layout import Meaning
from fieldkit.importers.links import with_their_passes
from fieldkit.importers.maps import maps_to_try, recognise
from fieldkit.importers.options import ImportOptions
from fieldkit.importers.repeats import section_in
from fieldkit.importers.roles import Role, has_role
from fieldkit.importers.sheets import Sheet, choose_sheet, sheet_named, sheets_not_used
from fieldkit.importers.spellings import FORM, ID
from fieldkit.importers.survey_layout import best_row, headings_found, survey_table
from fieldkit.importers.table import FileTable
from fieldkit.survey.form import Form
from fieldkit.survey.wording import quoted, some_of, squash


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
        table, row_tables, used = _find_tables(sheets, form, known, options)
    for path in paths if len(paths) > 1 else ():
        if path.suffix.lower() != ".zip" and path not in {sheet.path for sheet in used}:
            raise FileError(f"{path} does not hold the visits or the catch of the other file. Import it by itself.")
    _check_named_headings([table, *row_tables], options)
    mapping = maps[0] if options.map and maps else recognise(maps, [column.heading for column in table.columns])
    if options.day_first is None:
        options = replace(options, day_first=mapping.day_first)
    parsed = TableReader(forms, mapping, options, versions).read(table, row_tables)
    parsed.cells.notes[:0] = sheets_not_used(sheets, used)
    if parsed.cells.problems:
        problems = [problem for _, problem in sorted(parsed.cells.problems, key=lambda each: each[0])]
        advice = "To import the rest, and keep such cells as written in extra columns, add --keep-as-extras."
        raise ImportRefusedError(table.sheet.path, problems, advice if parsed.cells.can_be_kept else "")
    return parsed


def _find_tables(
    sheets: Sequence[Sheet], form: Form, known: Meaning, options: ImportOptions
) -> tuple[FileTable, list[FileTable], list[Sheet]]:
    """The table of visits, those of their repeating rows, and all the sheets that they came from."""

    def headings(sheet: Sheet) -> list[str]:
        count, header = best_row(sheet.first_rows, known)
        return sheet.first_rows[header] if count else []

    def has(sheet: Sheet, *roles: Role) -> bool:
        return any(has_role(heading, *roles) for heading in headings(sheet))

    preferred, fit = (form.name, f"{form.name} data"), partial(headings_found, known=known)
    asked = _sheets_asked_for(sheets, options.sheet)
    own = next(iter(asked), None) or sheet_named(sheets, *preferred)
    if len(sheets) == 1 or (own and {ID, FORM} <= {cell for row in own.first_rows for cell in row[:2]}):
        shown = []  # fieldkit's own workbooks hold each survey whole on one sheet
    else:
        shown = [sheet for sheet in sheets if sheet in asked or not sheet.is_aside]
    repeats = [sheet for sheet in shown if has(sheet, Role.PARENT_KEY)]
    of_rows = [
        sheet for sheet in shown if sheet in (asked or shown) or sheet in repeats if section_in(headings(sheet), form)
    ]

    def could_hold_visits(sheet: Sheet) -> bool:
        """A list of sites does not, where the fish have dates."""
        is_enough = has(sheet, Role.SITE) and not any(has(each, Role.DATE, Role.PERIOD) for each in of_rows)
        return has(sheet, Role.DATE, Role.PERIOD, Role.KEY, Role.ID) or is_enough

    of_visits = [
        sheet for sheet in asked or shown if sheet not in (*of_rows, *repeats) and (asked or could_hold_visits(sheet))
    ]
    if of_visits and (of_rows or repeats):
        chosen = choose_sheet(of_visits, fit, None, preferred)
    else:
        chosen, of_rows = choose_sheet(asked or sheets, fit, None, preferred), []
    table, *row_tables = (survey_table(sheet, known) for sheet in (chosen, *of_rows))
    if not table.places:
        raise FileError(f"{chosen.path} has headings, but no surveys.")
    if not of_rows:
        return table, [], [chosen]
    between = [survey_table(sheet, known) for sheet in repeats if sheet not in of_rows]
    row_tables, passes = with_their_passes(row_tables, between, form)
    is_one_file = all(sheet.path == chosen.path for sheet in of_rows)
    table, *row_tables = (
        replace(each, prefix=f"sheet {quoted(each.sheet.title)}, " if is_one_file else f"{each.sheet.path.name}, ")
        for each in (table, *row_tables)
    )
    return table, row_tables, [chosen, *of_rows, *passes]


def _sheets_asked_for(sheets: Sequence[Sheet], wanted: str | None) -> list[Sheet]:
    """One title, or several with commas between them."""
    if wanted is None:
        return []
    titles = [wanted] if sheet_named(sheets, wanted) else wanted.split(",")
    return list(dict.fromkeys(choose_sheet(sheets, len, title) for title in titles))


def _check_named_headings(tables: Sequence[FileTable], options: ImportOptions) -> None:
    headings = [column.heading for table in tables for column in table.columns]
    for name in (*options.columns, *options.units):
        if squash(name) not in map(squash, headings):
            raise FileError(f"{tables[0].sheet.path} has no column {quoted(name)}. It has {some_of(headings, 12)}.")

"""The table of tolerances that a user asks for: a shipped one, or their own."""

from dataclasses import replace
from pathlib import Path

from fieldkit.errors import FileError
from fieldkit.importers.datatable import DataTable, read_data_table
from fieldkit.importers.files import sheets_in
from fieldkit.importers.options import ImportOptions
from fieldkit.importers.roles import Role, has_role, what_was_taken
from fieldkit.importers.sheets import Sheet, sheet_named
from fieldkit.inverts.arithmetic.indices import SHIPPED_TABLES, Tolerances, index_for, shipped_tolerances
from fieldkit.inverts.arithmetic.names import name_key
from fieldkit.inverts.columns import Columns, CountColumns, refuse_rows, tolerances_in
from fieldkit.inverts.taxon_columns import TaxonColumns
from fieldkit.survey.wording import as_argument, quoted, some_of, squash


def find_tolerances(name: str | None, sheet: str | None, counts: Path | None, options: ImportOptions) -> Tolerances:
    """A shipped table by its name, with or without its year; or a file; or a sheet of the workbook of `counts`."""
    for shipped in SHIPPED_TABLES:
        if name and not sheet and squash(name) in (squash(shipped), shipped.partition("-")[0]):
            return shipped_tolerances(shipped)
    is_a_file = name is not None and Path(name).is_file()
    path = Path(name) if name and is_a_file else counts
    wanted = sheet if is_a_file or not name else name
    sheets: list[Sheet] = []
    if path:
        with sheets_in(path, len, options) as sheets:
            chosen = sheet_named(sheets, wanted) if wanted else _sheet_of_tolerances(sheets)
    if not path or not (chosen or (is_a_file and len(sheets) == 1)):
        known = [*SHIPPED_TABLES, "a file"]
        if len(sheets) > 1:
            known.append(f"one of the sheets {some_of([each.title for each in sheets], 30)}")
        raise FileError(f"There is no tolerance table {quoted(wanted or name or '')}. Use {', or '.join(known)}.")
    title = chosen.title if chosen and len(sheets) > 1 else None
    table = read_data_table(path, replace(options, sheet=title))
    tolerances = read_tolerances(table, f"{path.name}, sheet {quoted(title)}" if title else path.name)
    notes = table.notes
    if title and counts and path.samefile(counts):
        notes = [f"The sheet {quoted(title)}, though not used for counts, gives the tolerances."]
    return replace(tolerances, notes=[*notes, *tolerances.notes])


def _sheet_of_tolerances(sheets: list[Sheet]) -> Sheet:
    def with_heading(role: Role) -> list[Sheet]:
        return [each for each in sheets if any(has_role(cell, role) for row in each.first_rows[:10] for cell in row)]

    likely = with_heading(Role.TOLERANCE) or with_heading(Role.VALUE) or sheets
    if len(likely) > 1:
        raise FileError(
            f"{sheets[0].path} may have tolerances on the sheets {some_of([each.title for each in likely], 30)}. Choose"
            f" one, as in --tolerances-sheet {as_argument(likely[-1].title)}."
        )
    return likely[0]


def read_tolerances(table: DataTable, name: str) -> Tolerances:
    """A table with the columns taxon and tolerance. An `order` column lets its taxa count towards EPT."""
    columns = Columns(table, CountColumns())
    order = next(iter(columns.fitting(Role.ORDER)), None) or table.find("group")
    taxa = TaxonColumns(columns)
    if not columns.take("the taxon", taxa.headings):
        table.require("taxon")
        raise FileError(f"{table.source} has numbers under 'taxon'. Give the names of the taxa there.")
    tolerance = (columns.fitting(Role.TOLERANCE) or columns.fitting(Role.VALUE) or [table.require("tolerance")])[0]
    values: dict[str, float] = {}
    orders: dict[str, str] = {}
    seen: dict[str, float] = {}
    for row, (names, value) in enumerate(zip(taxa.names(table), tolerances_in(table, tolerance), strict=True)):
        if not (names and name_key(lowest := names[-1])):
            continue
        if order and table.columns[order][row]:
            orders[lowest] = table.columns[order][row]
        if value is not None:
            if seen.setdefault(name_key(lowest), value) != value:
                refuse_rows(table, [row], f"{quoted(lowest)} is listed twice, with different tolerances")
            values[lowest] = value
    if not values:
        raise FileError(f"{table.source} holds no tolerances.")
    ranks = [each for each in taxa.headings if each != order] or taxa.headings
    taken = what_was_taken(table.columns, {"the taxon": ranks, "the order": [order], "the tolerance": [tolerance]})
    return Tolerances(name, index_for(values), values, orders, [f"Tolerances in {name}: {taken}"])

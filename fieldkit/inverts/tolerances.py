"""The table of tolerances that a user asks for: a shipped one, or their own."""

from collections.abc import Callable
from pathlib import Path

from fieldkit.errors import FileError
from fieldkit.importers.datatable import DataTable, read_data_table
from fieldkit.importers.roles import Role, what_was_taken
from fieldkit.inverts.arithmetic.indices import SHIPPED_TABLES, Tolerances, index_for, name_key, shipped_tolerances
from fieldkit.inverts.columns import RANKS, column_for, columns_named, refuse_rows, taxon_names, tolerances_in
from fieldkit.survey.wording import quoted


def find_tolerances(name: str, tell: Callable[[str], None] | None = None) -> Tolerances:
    """A shipped table by its name, with or without its year; or the user's own by its path."""
    for shipped in SHIPPED_TABLES:
        if name_key(name) in (name_key(shipped), shipped.partition("-")[0]):
            return shipped_tolerances(shipped)
    if not Path(name).is_file():
        raise FileError(f"There is no tolerance table {quoted(name)}. Use {', '.join(SHIPPED_TABLES)}, or a file.")
    return read_tolerances(read_data_table(Path(name)), Path(name).name, tell)


def read_tolerances(table: DataTable, name: str, tell: Callable[[str], None] | None = None) -> Tolerances:
    """A table with the columns taxon and tolerance. An `order` column lets its taxa count towards EPT.

    `tell` is told what each column was taken for.
    """
    taxon = column_for(table, Role.TAXON)
    ranks = [taxon] if taxon else columns_named(table, RANKS) or [table.require("taxon")]
    tolerance = column_for(table, Role.TOLERANCE) or table.require("tolerance")
    order = table.find("order") or table.find("group")
    values: dict[str, float] = {}
    orders: dict[str, str] = {}
    seen: dict[str, float] = {}
    for row, (names, value) in enumerate(zip(taxon_names(table, ranks), tolerances_in(table, tolerance), strict=True)):
        if not names:
            continue
        lowest = names[-1]
        if order and table.columns[order][row]:
            orders[lowest] = table.columns[order][row]
        if value is not None:
            if seen.setdefault(name_key(lowest), value) != value:
                refuse_rows(table, [row], f"{quoted(lowest)} is listed twice, with different tolerances")
            values[lowest] = value
    if not values:
        raise FileError(f"{table.source} holds no tolerances.")
    if tell:
        uses = {"the taxon": ranks, "the tolerance": [tolerance], "the order": [order] if order else []}
        tell(f"Tolerances in {name}: {what_was_taken(table.columns, uses)}")
    return Tolerances(name, index_for(values), values, orders)

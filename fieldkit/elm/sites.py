"""Which rows are visits to one site. Cross-validation keeps those together."""

from collections.abc import Sequence

import numpy as np

from fieldkit.elm.arithmetic.network import Integers
from fieldkit.importers.datatable import DataTable
from fieldkit.importers.roles import Role, headings_for

LEAST_SITES = 5


def site_columns(table: DataTable, group: str | None) -> list[str]:
    """The columns that `--group` names; by default the likeliest site column, and any other that joins more rows.

    One that would leave too few sites, as plots numbered 1 to 4 within every site would, does not name sites.
    """
    if group is not None:
        if group.casefold() == "none":
            return []
        names = [group] if table.find(group) else group.split(",")
        return [table.require(name.strip()) for name in names]
    candidates = headings_for(Role.SITE, table.columns)
    chosen = candidates[:1]
    for name in candidates[1:]:
        if LEAST_SITES <= _site_count(table, [*chosen, name]) < _site_count(table, chosen):
            chosen.append(name)
    return chosen


def site_numbers(table: DataTable, columns: Sequence[str]) -> Integers:
    """A number for each row's site. Rows that agree in any of these columns share one. A blank agrees with none."""
    earlier_visit = list(range(len(table)))

    def first_visit(row: int) -> int:
        while earlier_visit[row] != row:
            row = earlier_visit[row]
        return row

    for column in columns:
        first_rows: dict[str, int] = {}
        for row, name in enumerate(table.columns[column]):
            if name:
                first, second = sorted((first_visit(row), first_visit(first_rows.setdefault(name.casefold(), row))))
                earlier_visit[second] = first
    firsts = [first_visit(row) for row in range(len(table))]
    return np.asarray(np.unique(firsts, return_inverse=True)[1], np.intp)


def _site_count(table: DataTable, columns: Sequence[str]) -> int:
    return len(np.unique(site_numbers(table, columns)))

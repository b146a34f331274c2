"""Columns of Y and N that leave a row out, or keep it from counting towards richness."""

from collections.abc import Sequence

from fieldkit.errors import FileError
from fieldkit.importers.datatable import DataTable
from fieldkit.importers.roles import Role, has_role
from fieldkit.inverts.arithmetic.names import lineage
from fieldkit.inverts.columns import Columns, is_blank, option, refuse_rows
from fieldkit.inverts.taxon_columns import Names
from fieldkit.survey.wording import quoted

_YES = ("y", "yes", "true", "t", "1", "-1", "x", "\u2713", "tak", "prawda")
_NO = ("n", "no", "false", "f", "0", "-", "nie", "fałsz")
_NOT_DISTINCT = "marking rows to leave out of richness"


def _flag(cell: str, heading: str) -> bool | None:
    """A cell may also repeat its heading's word, or give the opposite one: Exclude, Non-target, Keep."""
    text = cell.casefold().removesuffix(".0")
    if text in _YES or text in _NO:
        return text in _YES
    if has_role(cell, Role.EXCLUDED, Role.NON_TARGET, Role.INCLUDED):
        return has_role(cell, Role.INCLUDED) == has_role(heading, Role.INCLUDED)
    return None


def flags_in(table: DataTable, heading: str) -> list[bool | None]:
    cells = table.columns[heading]
    flags = {cell: _flag(cell, heading) for cell in set(cells)}
    unreadable = [row for row, cell in enumerate(cells) if flags[cell] is None and not is_blank(cell)]
    refuse_rows(table, unreadable, f"{heading} should be Y or N. To pass over it, add {option(heading, 'ignore')}")
    return [flags[cell] for cell in cells]


def _holding_flags(columns: Columns, role: Role) -> list[str]:
    cells = columns.table.columns
    return [name for name in columns.fitting(role) if any(_flag(cell, name) is not None for cell in set(cells[name]))]


def excluded_rows(columns: Columns, names: Sequence[Names] | None) -> set[int]:
    """The rows that flags leave out. `names` are their taxa, or None where each row is a sample.

    Beside a column of non-target taxa, `Exclude` is from richness alone, as in the R package BioMonTools.
    """
    table = columns.table
    non_target, included = _holding_flags(columns, Role.NON_TARGET), _holding_flags(columns, Role.INCLUDED)
    if names is None:  # a column of numbers headed Terrestrial holds counts
        non_target, included = ([n for n in each if not table.is_numeric(n)] for each in (non_target, included))
    excluded = _holding_flags(columns, Role.EXCLUDED)
    if names is not None:
        has_non_target = any("target" in name.lower() for name in (*columns.fitting(Role.NON_TARGET), *included))
        of_richness = [name for name in excluded if has_non_target or has_role(name, Role.METRIC)]
        columns.take(_NOT_DISTINCT, [*columns.told("not-distinct"), *of_richness])
        excluded = [name for name in excluded if name not in of_richness]
        for heading in excluded:
            _check_not_of_richness(table, heading, names)
    rows = set()
    for heading in columns.take("marking rows to leave out", [*columns.told("exclude"), *non_target, *excluded]):
        rows |= {row for row, flag in enumerate(flags_in(table, heading)) if flag}
    for heading in columns.take("marking rows to keep", included):
        flags = flags_in(table, heading)
        if False not in flags:
            blank = [row for row, flag in enumerate(flags) if flag is None]
            refuse_rows(table, blank, f"no Y or N under {heading}. To keep every row, add {option(heading, 'ignore')}")
        rows |= {row for row, flag in enumerate(flags) if flag is False}
    return rows


def _check_not_of_richness(table: DataTable, heading: str, names: Sequence[Names]) -> None:
    flagged = {names[row] for row, flag in enumerate(flags_in(table, heading)) if flag}
    groups = {group for each in set(names) - flagged for group in lineage(each)[1:]}
    if flagged and all(groups.intersection(lineage(each)[:1]) for each in flagged):
        raise FileError(
            f"{table.source}: {quoted(heading)} marks only groups whose members are listed too. To leave them out of"
            f" richness alone, add {option(heading, 'not-distinct')}; or out of everything,"
            f" {option(heading, 'exclude')}."
        )


def distinct_flags(columns: Columns) -> list[bool | None]:
    """Whether each row counts towards richness, where the file says."""
    table = columns.table
    heading = columns.take_first("the distinct taxa", columns.fitting(Role.DISTINCT))
    distinct: list[bool | None] = flags_in(table, heading) if heading else [None] * len(table)
    for other in columns.uses.get(_NOT_DISTINCT, ()):
        distinct = [False if flag else each for each, flag in zip(distinct, flags_in(table, other), strict=True)]
    return distinct

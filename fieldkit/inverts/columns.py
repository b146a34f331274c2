"""The columns of a table of counts: what a user has said of them, what each was taken for, and their cells."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from fieldkit.errors import FileError
from fieldkit.importers.datatable import DataTable
from fieldkit.importers.roles import Role, headings_for, without_unit
from fieldkit.survey.numbers import NOT_A_NUMBER
from fieldkit.survey.wording import as_argument, quoted, some_of, squash

USES = ("counts", "sample", "site", "date", "factor", "fraction", "percent", "exclude", "not-distinct", "ignore")

_DASHES = ("-", "\u2013", "\u2014", ".")
_COUNT_LIKE = re.compile(r"-|[-+<>~\d.,\s]*\d([eE][-+]?\d+)?\+?")


@dataclass(frozen=True)
class CountColumns:
    """Headings that a user has named, where the usual ones are not used."""

    taxon: str | None = None
    count: str | None = None
    sample: Sequence[str] = ()
    ignore: Sequence[str] = ()
    uses: Mapping[str, str] = field(default_factory=dict)  # one of USES, by the heading of a column or of a row

    def use_of(self, heading: str) -> str | None:
        if heading in self.uses:
            return self.uses[heading]
        return next((use for name, use in self.uses.items() if _same_heading(name, heading)), None)

    def check(self, table: DataTable) -> None:
        for name, use in self.uses.items():
            if use not in USES:
                raise FileError(f"{quoted(name)} cannot be taken as {quoted(use)}. Use one of {', '.join(USES)}.")
            if not any(_same_heading(name, cell) for cells in table.columns.values() for cell in set(cells)):
                table.require(name)


def _same_heading(one: str, other: str) -> bool:
    return one == other or squash(one) == squash(other) != ""


def option(heading: str, use: str) -> str:
    """What to type to say what a column is."""
    return f"--column {as_argument(f'{heading}={use}')}"


class Columns:
    """Hands out a table's columns, each once, and keeps the account that the user is given."""

    def __init__(self, table: DataTable, chosen: CountColumns) -> None:
        self.table, self.chosen = table, chosen
        ignored = set(map(table.require, chosen.ignore))
        told = {*chosen.sample, chosen.taxon or "", chosen.count or ""} - {""}
        reserved = ignored | set(map(table.require, told))
        self.spare = [name for name in table.columns if name not in reserved and not chosen.use_of(name)]
        self.uses: dict[str, list[str]] = {use: [] for use in ("the sample", "the site", "the date")}
        self.notes: list[str] = []

    def told(self, use: str) -> list[str]:
        return [name for name in self.table.columns if self.chosen.use_of(name) == use]

    def fitting(self, role: Role) -> list[str]:
        """The spare columns with a role, likeliest first. `Site (upper)` beside `Site (lower)` has none."""
        headings = headings_for(role, self.spare)
        alike = Counter(map(without_unit, headings))
        return [each for each in headings if "(" not in each or alike[without_unit(each)] == 1]

    def take(self, use: str, headings: Iterable[str]) -> list[str]:
        taken = list(headings)
        self.uses.setdefault(use, []).extend(taken)
        self.spare = [name for name in self.spare if name not in taken]
        return taken

    def take_first(self, use: str, headings: Sequence[str]) -> str | None:
        return next(iter(self.take(use, headings[:1])), None)

    def drop_rows(self, rows: Iterable[int]) -> None:
        if dropped := set(rows):
            kept = [row for row in range(len(self.table)) if row not in dropped]
            if not kept:
                raise FileError(" ".join([f"{self.table.source} has no counts of animals.", *self.notes]))
            columns = {name: [cells[row] for row in kept] for name, cells in self.table.columns.items()}
            self.table = replace(self.table, columns=columns, places=[self.table.places[row] for row in kept])

    def leave_out(self, rows: Collection[int], why: str, names: Sequence[str]) -> None:
        """Drop rows, and say so. `names` has a name for every row."""
        self.pass_over(why, [names[row] or self.table.places[row] for row in sorted(rows)])
        self.drop_rows(rows)

    def pass_over(self, why: str, names: Iterable[str]) -> None:
        if listed := list(dict.fromkeys(names)):
            self.notes.append(f"Left out, {why}: {some_of(listed, 20)}.")


def is_blank(cell: str) -> bool:
    return not cell or cell.lower() in NOT_A_NUMBER


def holds_numbers(cells: Iterable[str]) -> bool:
    return any(map(_COUNT_LIKE.fullmatch, cells))


def refuse_rows(table: DataTable, rows: Sequence[int], fault: str) -> None:
    if rows:
        raise FileError(f"{table.source}, {some_of([table.places[row] for row in rows])}: {fault}.")


def counts_in(table: DataTable, column: str) -> list[float]:
    """An empty cell, NA or a dash is none."""
    dashless = table.with_columns({column: ["" if cell in _DASHES else cell for cell in table.columns[column]]})
    counts = [0 if math.isnan(count) else count for count in dashless.numbers(column)]
    negative = [row for row, count in enumerate(counts) if count < 0]
    refuse_rows(table, negative, f"a negative count under {quoted(column)}")
    return counts


def tolerances_in(table: DataTable, column: str) -> list[float | None]:
    dashless = table.with_columns({column: ["" if cell in _DASHES else cell for cell in table.columns[column]]})
    values = dashless.numbers(column)
    outside = [row for row, value in enumerate(values) if value < 0 or value > 10]
    refuse_rows(table, outside, f"{column} should be 0 to 10")
    return [None if math.isnan(value) else value for value in values]

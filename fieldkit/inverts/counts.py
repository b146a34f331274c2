"""Taxon counts in the three layouts that laboratories use, and a user's own table of tolerances."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fieldkit.errors import FileError
from fieldkit.importers.datatable import DataTable
from fieldkit.importers.headings import NOT_A_NUMBER
from fieldkit.inverts.arithmetic.indices import Taxon, Tolerances, index_for, name_key
from fieldkit.survey.wording import quoted, some_of, squash

_RANKS = ("phylum", "class", "subclass", "order", "suborder", "family", "subfamily", "tribe", "genus", "species")
_TAXON = ("taxon", "taxa", "taxon name", "taxa name", "scientific name", "final id", "organism")
_COUNT = ("count", "counts", "abundance", "individuals", "number", "n", "quantity", "qty", "no of individuals")
_TOLERANCE = ("tolerance", "tolerance value", "tol", "tol val", "tv", "ptv")
_SAMPLE = ("sample id", "sample", "sample code", "sample name", "sample number", "sample no")
_REPLICATE = ("replicate", "rep")
_DATE = ("date", "sample date", "survey date", "collection date", "date collected", "sampling date")
_PERIOD = ("year", "season", "month", "visit")
SITE_NAMES = (
    *("site", "site id", "site name", "site code", "site number", "site no"),
    *("station", "station id", "station name", "station code", "reach", "reach id", "storet"),
)
_TOTALS = ("total", "totals", "grandtotal", "sum", "totalindividuals", "totalcount", "totalabundance")
# Words in the heading of a number that stands beside the counts in a wide table, and is not one of them.
_NOT_A_COUNT = re.compile(
    r"id|no|code|tsn|taxon|grand|total|count|individuals|sum|year|month|day|visit|time|lat|latitude|lon|long|longitude|easting|northing|ph|temp"
    r"|temperature|depth|width|elevation|altitude|area|oxygen|conductivity|mile|hbi|fbi|qhei|richness|ept|pct|%"
)
_COUNT_LIKE = re.compile(r"-|[-+\d.,\s]*\d([eE][-+]?\d+)?")
_FLAGS = dict.fromkeys(("y", "yes", "true", "1"), True) | dict.fromkeys(("n", "no", "false", "0"), False)


class Sample(NamedTuple):
    name: str
    site: str | None
    date: str | None
    taxa: list[Taxon]


@dataclass(frozen=True)
class CountColumns:
    """Headings that a user has named, where the usual ones are not used."""

    taxon: str | None = None
    count: str | None = None
    sample: Sequence[str] = ()
    ignore: Sequence[str] = ()


@dataclass(frozen=True)
class Counts:
    samples: list[Sample]
    layout: str  # how it was read, for the user
    has_tolerances: bool


def first_column(table: DataTable, names: Iterable[str]) -> str | None:
    return next(filter(None, map(table.find, names)), None)


def read_counts(table: DataTable, chosen: CountColumns | None = None) -> Counts:
    """A row for each taxon in each sample; or taxa in rows and samples in columns; or the other way round."""
    chosen = chosen or CountColumns()
    ignored = set(map(table.require, chosen.ignore))
    kept = {name: cells for name, cells in table.columns.items() if name not in ignored}
    table = DataTable(table.source, kept, table.places, table.conventions)
    taxon = table.require(chosen.taxon) if chosen.taxon else first_column(table, _TAXON)
    ranks = [*(name for name in map(table.find, _RANKS) if name and name != taxon), *filter(None, [taxon])]
    labels = _Labels(table, chosen.sample)
    tolerance, distinct = first_column(table, _TOLERANCE), table.find("distinct")
    spare = [name for name in table.columns if name not in (*ranks, *labels.columns, tolerance, distinct)]
    count = table.require(chosen.count) if chosen.count else first_column(table, _COUNT)
    if not ranks:
        return _samples_in_rows(table, labels, [name for name in spare if name != count])
    names, flags = _names(table, ranks), _flags(table, distinct)
    groups = _names(table, [name for name in map(table.find, ("phylum", "class", "order")) if name])
    rows = [row for row, name in enumerate(names) if not name or squash(name[-1]) not in _TOTALS]
    tolerances = _tolerances(table, tolerance) if tolerance else [None] * len(table)

    def taxa(counts: Sequence[float], among: Iterable[int]) -> list[Taxon]:
        present = [row for row in among if counts[row]]
        _refuse(table, [row for row in present if not names[row]], "a count, but no taxon")
        return [Taxon(names[row], counts[row], tolerances[row], flags[row], groups[row]) for row in present]

    if not count and not labels.columns:
        columns, passed = _count_columns(table, spare, all)  # a sample may be called Long Creek
        samples = [Sample(name, None, None, taxa(_counts(table, name), rows)) for name in columns]
        return Counts(samples, f"a taxon in each row and a sample in each column{passed}", bool(tolerance))
    if not count:
        raise FileError(f"{table.source} has no column headed 'count'. Name the column of counts with --count.")
    _refuse(
        table,
        [r for r in rows if names[r] and table.columns[count][r].lower() in ("", *NOT_A_NUMBER)],
        f"no {count}; write 0 for none",
    )
    if not labels.columns:
        _check_one_sample(table, names, [name for name in spare if name != count])
    counts = _counts(table, count)
    samples = [Sample(*label, taxa(counts, among)) for label, among in labels.rows(rows).items()]
    by = f"; samples by {', '.join(labels.columns)}" if labels.columns else ""
    return Counts(samples, f"a row for each taxon in a sample{by}", bool(tolerance))


class _Labels:
    """The columns that tell one sample from another."""

    def __init__(self, table: DataTable, chosen: Sequence[str]) -> None:
        self.table, self.site, self.date = table, first_column(table, SITE_NAMES), first_column(table, _DATE)
        usual = [first_column(table, _SAMPLE) or self.site, *map(table.find, (*_PERIOD, *_REPLICATE))]
        self.naming = [table.require(name) for name in chosen] or [name for name in usual if name]
        self.columns = list(dict.fromkeys(filter(None, (*self.naming, self.site, self.date))))

    def rows(self, among: Sequence[int]) -> dict[tuple[str, str | None, str | None], list[int]]:
        """The rows of each sample, under its name, site and date."""
        table, blank = self.table, [None] * len(self.table)
        for name in self.columns:
            empty = [row for row in among if not table.columns[name][row]]
            if len(empty) < len(among) and name in (*self.naming[:1], *self.columns[:1]):
                _refuse(table, empty, f"no {name}; fill it in on every row")
        sites, dates = table.columns[self.site] if self.site else blank, table.dates(self.date) if self.date else blank
        samples: dict[tuple[str, str | None, str | None], list[int]] = defaultdict(list)
        for row in among:
            name = " ".join(filter(None, (table.columns[column][row] for column in self.naming)))
            samples[name or "sample", sites[row] or None, dates[row]].append(row)
        for label, rows in samples.items():
            # Merged cells leave a site or date on the first row alone, which would split the sample in two.
            if None in label and any(_fills(other, label) for other in samples):
                _refuse(table, rows, "no site or date, though other rows of that sample have one; fill it in")
        return samples


def _fills(full: Sequence[str | None], partial: Sequence[str | None]) -> bool:
    return full[0] == partial[0] and full != partial and all(b in (None, a) for a, b in zip(full, partial, strict=True))


def _samples_in_rows(table: DataTable, labels: _Labels, spare: Sequence[str]) -> Counts:
    first = next(iter(table.columns), "")
    if not labels.columns and first and (first == "column A" or not table.is_numeric(first)):
        if index_for(table.columns[first]) == "FBI":  # the names of families, under a heading that does not say so
            return read_counts(table, CountColumns(taxon=first))
        labels, spare = _Labels(table, [first]), [name for name in spare if name != first]
    if first_column(table, _COUNT) and not any(map(table.is_numeric, spare)):
        raise FileError(f"{table.source} has no column headed 'taxon'. Name the column of taxa with --taxon.")
    columns, passed = _count_columns(table, spare, any)
    counts = {name: _counts(table, name) for name in columns}
    groups = labels.rows(range(len(table))) if labels.columns else {}
    # Each row is a sample of its own: two rows with one label are replicates, and are not added together.
    rows = {row: label for label, among in groups.items() for row in among}
    samples = [
        Sample(*rows.get(row, (place, None, None)), [Taxon((name,), counts[name][row]) for name in columns])
        for row, place in enumerate(table.places)
    ]
    return Counts(samples, f"a sample in each row and a taxon in each column{passed}", False)


def _count_columns(
    table: DataTable, spare: Sequence[str], of_words: Callable[[Iterable[object]], bool]
) -> tuple[list[str], str]:
    """The columns of counts in a wide table, and a note on the rest. `of_words` is `any` or `all` of a heading's."""
    columns = [
        name
        for name in spare
        if not of_words(map(_NOT_A_COUNT.fullmatch, re.findall(r"[^\W_]+|%", name.casefold())))
        and name != "column A"
        and (name_key(name).endswith("idae") or any(map(_COUNT_LIKE.fullmatch, table.columns[name])))
    ]
    if not columns:
        raise FileError(
            f"{table.source} has no counts that fieldkit can find. It needs the columns taxon and count; or a column"
            " of taxa and one for each sample; or a row for each sample and a column for each taxon."
        )
    passed = [name for name in spare if name not in columns and any(table.columns[name])]
    return columns, f"; passed over {some_of(passed)}" if passed else ""


def _check_one_sample(table: DataTable, names: Sequence[tuple[str, ...]], spare: Sequence[str]) -> None:
    """Several samples under a heading that is not known must not be added up as one."""
    varying = [name for name in spare if len(set(table.columns[name])) > 1]
    if varying and len(set(names)) < len(names):
        raise FileError(
            f"{table.source} lists some taxa twice, and has no column headed 'sample' or 'site'. If one of"
            f" {some_of(varying)} tells samples apart, give it with --sample; if not, give them to --ignore."
        )


def _refuse(table: DataTable, rows: Sequence[int], fault: str) -> None:
    if rows:
        raise FileError(f"{table.source}, {some_of([table.places[row] for row in rows])}: {fault}.")


def _names(table: DataTable, ranks: Sequence[str]) -> list[tuple[str, ...]]:
    """Each row's names from the highest rank down. A bare epithet under `species` is joined to its genus."""
    genus, species, names = table.find("genus"), table.find("species"), []
    for row in range(len(table)):
        cells = {rank: table.columns[rank][row] for rank in ranks}
        cells = {rank: cell for rank, cell in cells.items() if squash(cell) not in ("", "na")}
        if genus in cells and species in cells and (" " not in cells[species] or cells[species][0].islower()):
            cells[species] = f"{cells[genus]} {cells[species].removeprefix(cells[genus])}".strip()
        names.append(tuple(cells.values()))
    return names


def _counts(table: DataTable, column: str) -> list[float]:
    dashless = table.with_columns({column: ["" if cell == "-" else cell for cell in table.columns[column]]})
    counts = [0 if math.isnan(count) else count for count in dashless.numbers(column)]
    _refuse(table, [row for row, count in enumerate(counts) if count < 0], f"a negative count under {quoted(column)}")
    return counts


def _flags(table: DataTable, column: str | None) -> list[bool | None]:
    cells = [cell.casefold() for cell in table.columns[column]] if column else [""] * len(table)
    _refuse(table, [row for row, cell in enumerate(cells) if cell and cell not in _FLAGS], f"{column} should be Y or N")
    return [_FLAGS.get(cell) for cell in cells]


def _tolerances(table: DataTable, column: str) -> list[float | None]:
    values = table.numbers(column)
    _refuse(table, [row for row, value in enumerate(values) if value < 0 or value > 10], f"{column} should be 0 to 10")
    return [None if math.isnan(value) else value for value in values]


def read_tolerances(table: DataTable, name: str) -> Tolerances:
    """A table with the columns taxon and tolerance. An `order` column lets its taxa count towards EPT."""
    taxon = first_column(table, _TAXON)
    ranks = [taxon] if taxon else [rank for rank in map(table.find, _RANKS) if rank] or [table.require("taxon")]
    column = first_column(table, _TOLERANCE) or table.require("tolerance")
    order = first_column(table, ("order", "group"))
    values: dict[str, float] = {}
    orders: dict[str, str] = {}
    seen: dict[str, float] = {}
    for row, (names, value) in enumerate(zip(_names(table, ranks), _tolerances(table, column), strict=True)):
        if names and order and table.columns[order][row]:
            orders[names[-1]] = table.columns[order][row]
        if names and value is not None:
            if seen.setdefault(name_key(names[-1]), value) != value:
                _refuse(table, [row], f"{quoted(names[-1])} is listed twice, with different tolerances")
            values[names[-1]] = value
    if not values:
        raise FileError(f"{table.source} holds no tolerances.")
    return Tolerances(name, index_for(values), values, orders)

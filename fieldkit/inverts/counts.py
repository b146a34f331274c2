"""Taxon counts in the three layouts that laboratories use."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from fieldkit.errors import FileError
from fieldkit.importers.datatable import DataTable
from fieldkit.importers.roles import Role, has_role, headings_for
from fieldkit.inverts.arithmetic.indices import Taxon, index_for
from fieldkit.inverts.columns import (
    RANKS,
    UNHEADED,
    column_for,
    columns_named,
    could_be_sample,
    could_be_taxon,
    counts_in,
    flags_in,
    holding_counts,
    refuse_rows,
    taxon_names,
    tolerances_in,
)
from fieldkit.survey.numbers import NOT_A_NUMBER
from fieldkit.survey.wording import some_of

ColumnUses = dict[str, Sequence[str | None]]  # headings, by what they were taken for


class SampleLabel(NamedTuple):
    name: str
    site: str | None = None
    date: str | None = None

    @property
    def title(self) -> str:
        return f"{self.name} {self.date}" if self.date else self.name

    def lacks_part_of(self, other: "SampleLabel") -> bool:
        """Whether this is the other label, without its site or its date."""
        agrees = self.name == other.name and self.site in (None, other.site) and self.date in (None, other.date)
        return agrees and self != other


@dataclass(frozen=True)
class Sample:
    label: SampleLabel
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
    uses: ColumnUses
    has_tolerances: bool = False


def read_counts(table: DataTable, chosen: CountColumns) -> Counts:
    """A row for each taxon in each sample; or taxa in rows and samples in columns; or the other way round."""
    ignored = set(map(table.require, chosen.ignore))
    table = replace(table, columns={name: cells for name, cells in table.columns.items() if name not in ignored})
    taxon = table.require(chosen.taxon) if chosen.taxon else column_for(table, Role.TAXON)
    count = table.require(chosen.count) if chosen.count else column_for(table, Role.COUNT)
    ranks = [name for name in columns_named(table, RANKS) if name != taxon]
    if taxon:
        ranks.append(taxon)
    labels = _LabelColumns(table, chosen.sample)
    used = (*ranks, *labels.columns, count, column_for(table, Role.TOLERANCE), table.find("distinct"))
    spare = [name for name in table.columns if name not in used]
    if not ranks:
        return _samples_in_rows(table, labels, spare)
    taxa = _TaxonRows(table, ranks)
    if count:
        return _long_table(table, taxa, labels, count, spare)
    if labels.columns:
        raise FileError(f"{table.source} has no column headed 'count'. Name the column of counts with --count.")
    return _samples_in_columns(table, taxa, spare)


class _TaxonRows:
    """What each row says of its taxon, in a table that has a taxon in each row."""

    def __init__(self, table: DataTable, ranks: Sequence[str]) -> None:
        tolerance, distinct = column_for(table, Role.TOLERANCE), table.find("distinct")
        self.table, self.has_tolerances = table, tolerance is not None
        self.uses: ColumnUses = {"the taxon": ranks, "the tolerance": [tolerance], "the distinct taxa": [distinct]}
        self.names = taxon_names(table, ranks)
        self.groups = taxon_names(table, columns_named(table, ("phylum", "class", "order")))
        self.distinct = flags_in(table, distinct) if distinct else [None] * len(table)
        self.tolerances = tolerances_in(table, tolerance) if tolerance else [None] * len(table)
        totals = {name for name in {names[-1] for names in self.names if names} if has_role(name, Role.TOTAL)}
        self.rows = [row for row, names in enumerate(self.names) if not names or names[-1] not in totals]

    def counted(self, counts: Sequence[float], rows: Iterable[int]) -> list[Taxon]:
        """The taxa of those rows whose count is not zero."""
        present = [row for row in rows if counts[row]]
        refuse_rows(self.table, [row for row in present if not self.names[row]], "a count, but no taxon")
        return [
            Taxon(self.names[row], counts[row], self.tolerances[row], self.distinct[row], self.groups[row])
            for row in present
        ]


class _LabelColumns:
    """The columns that tell one sample from another."""

    def __init__(self, table: DataTable, chosen: Sequence[str]) -> None:
        self.table = table
        self.site = column_for(table, Role.SITE)
        self.date = column_for(table, Role.DATE)
        usual = [
            column_for(table, Role.SAMPLE) or self.site,
            *headings_for(Role.PERIOD, table.columns),
            *headings_for(Role.REPLICATE, table.columns),
        ]
        self.naming = [table.require(name) for name in chosen] or [name for name in usual if name]
        self.columns = list(dict.fromkeys(filter(None, (*self.naming, self.site, self.date))))
        self.uses: ColumnUses = {"the sample": self.naming, "the site": [self.site], "the date": [self.date]}

    def rows_by_sample(self, rows: Sequence[int]) -> dict[SampleLabel, list[int]]:
        table, blank = self.table, [None] * len(self.table)
        if self.columns:
            first = self.columns[0]
            empty = [row for row in rows if not table.columns[first][row]]
            if len(empty) < len(rows):
                refuse_rows(table, empty, f"no {first}; fill it in on every row")
        sites = table.columns[self.site] if self.site else blank
        dates = table.dates(self.date) if self.date else blank
        samples: dict[SampleLabel, list[int]] = defaultdict(list)
        for row in rows:
            name = " ".join(filter(None, (table.columns[column][row] for column in self.naming)))
            samples[SampleLabel(name or "sample", sites[row] or None, dates[row])].append(row)
        namesakes: dict[str, list[SampleLabel]] = defaultdict(list)
        for label in samples:
            namesakes[label.name].append(label)
        for label, its_rows in samples.items():
            # Merged cells leave a site or date on the first row alone, which would split the sample in two.
            if None in label and any(map(label.lacks_part_of, namesakes[label.name])):
                refuse_rows(table, its_rows, "no site or date, though other rows of that sample have one; fill it in")
        return samples


def _long_table(table: DataTable, taxa: _TaxonRows, labels: _LabelColumns, count: str, spare: Sequence[str]) -> Counts:
    uncounted = [
        row for row in taxa.rows if taxa.names[row] and table.columns[count][row].lower() in ("", *NOT_A_NUMBER)
    ]
    refuse_rows(table, uncounted, f"no {count}; write 0 for none")
    if not labels.columns:
        _check_one_sample(table, taxa.names, spare)
    counts = counts_in(table, count)
    samples = [Sample(label, taxa.counted(counts, rows)) for label, rows in labels.rows_by_sample(taxa.rows).items()]
    uses = labels.uses | taxa.uses | {"the count": [count]}
    return Counts(samples, "a row for each taxon in a sample", uses, taxa.has_tolerances)


def _check_one_sample(table: DataTable, names: Sequence[tuple[str, ...]], spare: Sequence[str]) -> None:
    """Several samples under a heading that is not known must not be added up as one."""
    varying = [name for name in spare if len(set(table.columns[name])) > 1]
    if varying and len(set(names)) < len(names):
        raise FileError(
            f"{table.source} lists some taxa twice, and has no column headed 'sample' or 'site'. If one of"
            f" {some_of(varying)} tells samples apart, give it with --sample; if not, give them to --ignore."
        )


def _samples_in_columns(table: DataTable, taxa: _TaxonRows, spare: Sequence[str]) -> Counts:
    columns = holding_counts(table, [name for name in spare if could_be_sample(name)])
    samples = [Sample(SampleLabel(name), taxa.counted(counts_in(table, name), taxa.rows)) for name in columns]
    uses = taxa.uses | {"samples": columns}
    return Counts(samples, "a taxon in each row and a sample in each column", uses, taxa.has_tolerances)


def _samples_in_rows(table: DataTable, labels: _LabelColumns, spare: Sequence[str]) -> Counts:
    first = next(iter(table.columns), "")
    if not labels.columns and first and (first == UNHEADED or not table.is_numeric(first)):
        if index_for(table.columns[first]) == "FBI":  # the names of families, under a heading that does not say so
            return read_counts(table, CountColumns(taxon=first))
        labels, spare = _LabelColumns(table, [first]), [name for name in spare if name != first]
    if column_for(table, Role.COUNT) and not any(map(table.is_numeric, spare)):
        raise FileError(f"{table.source} has no column headed 'taxon'. Name the column of taxa with --taxon.")
    columns = holding_counts(table, [name for name in spare if could_be_taxon(name)])
    counts = {name: counts_in(table, name) for name in columns}
    label_of = {row: SampleLabel(place) for row, place in enumerate(table.places)}
    if labels.columns:
        label_of = {row: label for label, rows in labels.rows_by_sample(range(len(table))).items() for row in rows}
    # Each row is a sample of its own: two rows with one label are replicates, and are not added together.
    samples = [
        Sample(label_of[row], [Taxon((name,), counts[name][row]) for name in columns]) for row in range(len(table))
    ]
    return Counts(samples, "a sample in each row and a taxon in each column", labels.uses | {"taxa": columns})

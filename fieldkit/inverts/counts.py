"""Taxon counts in the three layouts that laboratories use."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from fieldkit.errors import FileError
from fieldkit.importers.datatable import DataTable
from fieldkit.importers.roles import Role, has_role, is_numbering, words_of
from fieldkit.importers.table import unheaded
from fieldkit.inverts.arithmetic.indices import Taxon
from fieldkit.inverts.arithmetic.names import could_be_an_animal, is_a_taxon, lineage, name_key
from fieldkit.inverts.columns import (
    Columns,
    CountColumns,
    counts_in,
    holds_numbers,
    is_blank,
    option,
    refuse_rows,
    tolerances_in,
)
from fieldkit.inverts.flags import distinct_flags, excluded_rows
from fieldkit.inverts.labels import LabelColumns, SampleLabel, heading_labels
from fieldkit.inverts.not_animals import could_be_sample, is_sum, not_animals, sums_among
from fieldkit.inverts.subsamples import factors, take_subsample_columns, unscaled_column
from fieldkit.inverts.taxon_columns import TaxonColumns, holds_taxa
from fieldkit.survey.numbers import is_number
from fieldkit.survey.wording import as_argument, folded, quoted, some_of

_AS_FLAGGED = "as flagged in the file"
_AS_OTHER = "as totals, indices or other things that are not animals"


@dataclass(frozen=True)
class Sample:
    label: SampleLabel
    taxa: list[Taxon]  # scaled up, where they come from a sub-sample
    counted: float  # the individuals that were really seen


@dataclass(frozen=True)
class Counts:
    samples: list[Sample]
    layout: str  # how it was read, for the user
    uses: Mapping[str, Sequence[str]]  # headings, by what they were taken for
    notes: list[str]


def read_counts(
    table: DataTable, chosen: CountColumns, *, own_tolerances: bool = True, listed: Iterable[str] = ()
) -> Counts:
    """A row for each taxon in each sample; or taxa in rows and samples in columns; or the other way round.

    `own_tolerances` reads the table's column of them, if it has one. `listed` are more names that are surely taxa.
    """
    chosen.check(table)
    columns, listed = Columns(table, chosen), set(map(name_key, listed))
    taxon_columns = TaxonColumns(columns)
    if taxon_columns.headings:
        samples, layout = _TaxaInRows(columns, taxon_columns, listed, own_tolerances=own_tolerances).read()
    else:
        samples, layout = _samples_in_rows(columns, listed), "a sample in each row and a taxon in each column"
    return Counts(_without_sums(samples, columns), layout, columns.uses, columns.notes)


def _sample(label: SampleLabel, taxa: Sequence[Taxon], scale: Sequence[float]) -> Sample:
    scaled = [
        taxon if factor == 1 else taxon._replace(individuals=round(taxon.individuals * factor, 9))
        for taxon, factor in zip(taxa, scale, strict=True)
    ]
    return Sample(label, scaled, sum(taxon.individuals for taxon in taxa))


def _without_sums(samples: list[Sample], columns: Columns) -> list[Sample]:
    """Totals and subtotals that only their figures give away."""
    counts: dict[str, list[float]] = defaultdict(lambda: [0.0] * len(samples))
    names = {}
    for place, sample in enumerate(samples):
        for taxon in sample.taxa:
            counts[taxon.names[-1]][place] += taxon.individuals
            names[taxon.names[-1]] = taxon.names
    sums = [name for name in sums_among(counts, names) if columns.chosen.use_of(name) != "counts"]
    if not sums:
        return samples
    columns.pass_over("as the sum of other taxa in every sample", sums)
    columns.uses["taxa"] = [name for name in columns.uses.get("taxa", ()) if name not in sums]
    kept = []
    for sample in samples:
        taxa = [taxon for taxon in sample.taxa if taxon.names[-1] not in sums]
        before, after = (sum(taxon.individuals for taxon in each) for each in (sample.taxa, taxa))
        kept.append(Sample(sample.label, taxa, sample.counted * after / before if before else 0))
    return kept


def _no_counts(table: DataTable) -> FileError:
    return FileError(
        f"{table.source} has no counts that fieldkit can find. It needs the columns taxon and count; or a column of"
        " taxa and one for each sample; or a row for each sample and a column for each taxon."
    )


class _TaxaInRows:
    """A long table, or a wide one with a sample in each column."""

    def __init__(self, columns: Columns, taxon_columns: TaxonColumns, listed: set[str], *, own_tolerances: bool):
        self.columns, self.taxon_columns = columns, taxon_columns
        columns.take("the taxon", taxon_columns.headings)
        self._drop_rows_that_say_nothing()
        self.other_rows = self._take_other_rows(listed)
        names = taxon_columns.names(columns.table)
        columns.leave_out(excluded_rows(columns, names), _AS_FLAGGED, [each[-1] if each else "" for each in names])
        table, chosen = columns.table, columns.chosen
        counts = [table.require(chosen.count)] if chosen.count else columns.fitting(Role.COUNT)[:1]
        columns.spare = [name for name in columns.spare if name not in counts]
        self.scales = take_subsample_columns(columns)
        self.labels = LabelColumns(columns)
        self.labels.drop_totals()
        self.taxa = self._taxa(own_tolerances=own_tolerances)
        self.count = counts[0] if counts and not columns.told("counts") else None
        is_a_guess = bool(counts) and not (chosen.count or has_role(counts[0], Role.COUNT))
        if is_a_guess and not self.labels.headings and self._sample_columns():
            self.count = None  # N beside S and E is a sample
        if not self.count:
            columns.spare += counts

    def _drop_rows_that_say_nothing(self) -> None:
        table = self.columns.table
        named = [table.columns[heading] for heading in self.taxon_columns.headings]
        nameless = [row for row, cells in enumerate(zip(*named, strict=True)) if not any(cells)]
        empty = [row for row in nameless if not any(is_number(cells[row]) for cells in table.columns.values())]
        self.columns.leave_out(empty, "as having no taxon and no count", table.places)

    def _take_other_rows(self, listed: set[str]) -> dict[str, dict[str, str]]:
        """Leave out the rows that are not animals, and give their cells by the row's name and the column's."""
        table, chosen = self.columns.table, self.columns.chosen
        names = [each[-1] if each else "" for each in self.taxon_columns.names(table)]
        others = {name for name in not_animals(set(names) - {""}) if name_key(name) not in listed or is_a_taxon(name)}
        told = {name: use for name in set(names) if (use := chosen.use_of(name))}
        others = {name for name in (*others, *told) if told.get(name) != "counts"}
        rows = [row for row, name in enumerate(names) if name in others]
        self.columns.drop_rows(rows)
        return {names[row]: {heading: cells[row] for heading, cells in table.columns.items()} for row in rows}

    def _taxa(self, *, own_tolerances: bool) -> list[Taxon]:
        """Each row's taxon, with no count yet."""
        columns, table = self.columns, self.columns.table
        filled = [
            name
            for name in columns.fitting(Role.TOLERANCE)
            if own_tolerances and holds_numbers(set(table.columns[name]) - {"-"})
        ]
        tolerance = columns.take_first("the tolerance", filled)
        rows = zip(
            self.taxon_columns.names(table),
            tolerances_in(table, tolerance) if tolerance else [None] * len(table),
            distinct_flags(columns),
            self.taxon_columns.groups(table),
            strict=True,
        )
        return [Taxon(names, 0, value, distinct, groups) for names, value, distinct, groups in rows]

    def _sample_columns(self) -> list[str]:
        table = self.columns.table
        found = [
            name
            for name in self.columns.spare
            if name != unheaded(1) and holds_numbers(table.columns[name]) and could_be_sample(name, table.columns[name])
        ]
        return [name for name in table.columns if name in found or name in self.columns.told("counts")]

    def _counted(self, label: SampleLabel, counts: list[float], scale: list[float], rows: Iterable[int]) -> Sample:
        present = [row for row in rows if counts[row]]
        refuse_rows(self.columns.table, [row for row in present if not self.taxa[row].names], "a count, but no taxon")
        taxa = [self.taxa[row]._replace(individuals=counts[row]) for row in present]
        return _sample(label, taxa, [scale[row] for row in present])

    def read(self) -> tuple[list[Sample], str]:
        if self.count:
            found = self._long_table(self.count), "a row for each taxon in a sample"
        else:
            found = self._samples_in_columns(), "a taxon in each row and a sample in each column"
        self.columns.pass_over(_AS_OTHER, self.other_rows)
        return found

    def _long_table(self, count: str) -> list[Sample]:
        table = self.columns.table
        uncounted = [row for row, cell in enumerate(table.columns[count]) if self.taxa[row].names and is_blank(cell)]
        refuse_rows(table, uncounted, f"no {count}; write 0 for none")
        samples = self.labels.rows_by_sample()
        self._check_samples_are_apart(samples.values())
        scale = factors(self.columns, self.scales, samples.values())
        [count] = self.columns.take("the count", [unscaled_column(self.columns, count, scale) or count])
        counts = counts_in(table, count)
        return [self._counted(label, counts, scale, rows) for label, rows in samples.items()]

    def _check_samples_are_apart(self, samples: Iterable[Sequence[int]]) -> None:
        """Several samples under a heading that is not known must not be added up as one."""
        table = self.columns.table
        repeats: dict[tuple[int, tuple[str, ...]], list[int]] = defaultdict(list)
        for place, rows in enumerate(samples):
            for row in rows:
                repeats[place, lineage(self.taxa[row].names)[:1]].append(row)
        twice = [rows for rows in repeats.values() if len(rows) > 1]
        for heading in self.columns.spare if twice else ():
            cells = table.columns[heading]
            is_of_the_row = has_role(heading, Role.SPECIMEN, Role.NOTE, Role.TAXON, Role.TOLERANCE, Role.TOTAL)
            numbers_the_rows = len(set(cells)) == len(cells) and (table.is_numeric(heading) or len(cells) > 3)
            if is_of_the_row or numbers_the_rows or holds_taxa(cells):
                continue
            if any(len({folded(cells[row]) for row in rows} - {""}) > 1 for rows in twice):
                apart = option(heading, "sample")
                if not self.labels.naming and "," not in heading:
                    apart = f"--sample {as_argument(heading)}"
                raise FileError(
                    f"{table.source} lists some taxa twice in a sample, and they differ in {quoted(heading)}. If that"
                    f" tells samples apart, add {apart}; to add the rows together,"
                    f" {option(heading, 'ignore')}."
                )

    def _samples_in_columns(self) -> list[Sample]:
        columns, table = self.columns, self.columns.table
        counts = {name: counts_in(table, name) for name in self._checked(self._sample_columns())}
        counts = {
            name: counts[name] for name in counts if name in columns.told("counts") or not _is_total(name, counts)
        }
        headings = columns.take("samples", counts)
        rows = {name: [cells[heading] for heading in headings] for name, cells in self.other_rows.items()}
        about = replace(table, columns=rows, places=[f"column {quoted(name)}" for name in headings], units={})
        about_columns = Columns(about, CountColumns(uses=columns.chosen.uses))
        of_sample = factors(about_columns, take_subsample_columns(about_columns))
        labels = heading_labels(about_columns, table, headings)
        columns.notes += about_columns.notes
        for use, taken in about_columns.uses.items():
            columns.notes += [f"Took the row {quoted(name)} as {use}." for name in taken]
            self.other_rows = {name: cells for name, cells in self.other_rows.items() if name not in taken}
        parts = self.labels.rows_by_sample()
        of_row = factors(columns, self.scales)
        return [
            self._counted(self._joined(part, label), counts[heading], [factor * each for each in of_row], part_rows)
            for part, part_rows in parts.items()
            for heading, label, factor in zip(headings, labels, of_sample, strict=True)
        ]

    def _joined(self, of_rows: SampleLabel, of_column: SampleLabel) -> SampleLabel:
        name = f"{of_rows.name} {of_column.name}" if self.labels.naming else of_column.name
        return SampleLabel(name, of_rows.site or of_column.site, of_rows.date or of_column.date)

    def _checked(self, headings: list[str]) -> list[str]:
        """Beside a column of sites, several numbered columns are replicates. Any other may hold anything."""
        table = self.columns.table
        if told := self.columns.told("counts"):
            return told if self.labels.headings else headings
        numeric = headings or [name for name in self.columns.spare if table.is_numeric(name)]
        are_numbered = len(headings) > 1 and all(any(map(str.isdigit, name)) for name in headings)
        if not numeric:
            raise _no_counts(table)
        if not headings or (self.labels.headings and not are_numbered):
            advice = f"If {quoted(numeric[0])} holds the counts, add --count {as_argument(numeric[0])}"
            if len(headings) > 1:
                advice += f"; if each is a sample, {' '.join(option(name, 'counts') for name in headings)}"
            raise FileError(f"{table.source} has no column headed 'count'. {advice}.")
        return headings


def _is_total(heading: str, counts: Mapping[str, Sequence[float]]) -> bool:
    """A column that is the sum of all the others, for three taxa or more."""
    line = counts[heading]
    others = (each for name, each in counts.items() if name != heading)
    is_at_an_end = heading in (next(iter(counts)), list(counts)[-1])
    return is_at_an_end and len(counts) > 2 and sum(map(bool, line)) > 2 and is_sum(line, others)


def _samples_in_rows(columns: Columns, listed: set[str]) -> list[Sample]:
    scales, labels, table = take_subsample_columns(columns), LabelColumns(columns), columns.table
    if not labels.naming and not labels.site:
        words = [name for name in columns.spare[:1] if name == unheaded(1) or not table.is_numeric(name)]
        ids = [name for name in columns.spare if words_of(name) and is_numbering(words_of(name)[-1])]
        labels.naming = columns.take("the sample", [name for name in words or ids if not is_a_taxon(name)][:1])
    first = table.columns[labels.headings[0]] if labels.headings else [""] * len(table)
    columns.leave_out(excluded_rows(columns, None), _AS_FLAGGED, first)
    labels.drop_totals()
    headings = columns.take("taxa", _taxon_headings(columns, listed))
    table = columns.table
    empty = [row for row in range(len(table)) if not any(table.columns[name][row] for name in headings)]
    columns.leave_out(empty, "as having no counts", table.places)
    table = columns.table
    counts, scale = {name: counts_in(table, name) for name in headings}, factors(columns, scales)
    label_of = {row: SampleLabel(place) for row, place in enumerate(table.places)}
    if labels.headings:
        label_of = {row: label for label, rows in labels.rows_by_sample().items() for row in rows}
    # Each row is a sample of its own: two rows with one label are replicates, and are not added together.
    samples = []
    for row in range(len(table)):
        taxa = [Taxon((name,), counts[name][row]) for name in headings if counts[name][row]]
        samples.append(_sample(label_of[row], taxa, [scale[row]] * len(taxa)))
    return samples


def _taxon_headings(columns: Columns, listed: set[str]) -> list[str]:
    """The columns of animals. One that lies outside the run of known taxa, and is named like none, is asked about."""
    table, told = columns.table, columns.told("counts")
    others = not_animals(columns.spare)
    sure = {name for name in columns.spare if name_key(name) in listed and not is_a_taxon(name)}
    sure |= {name for name in columns.spare if is_a_taxon(name) and name not in others} | set(told)
    numeric = {name for name in columns.spare if name not in others and holds_numbers(table.columns[name])}
    headings = [name for name in table.columns if name in sure or name in numeric - {unheaded(1)}]
    if not sure and (columns.chosen.count or columns.fitting(Role.COUNT)):
        texts = [name for name in columns.spare if not table.is_numeric(name)]
        if texts:
            advice = f"If {quoted(texts[0])} holds the taxa, add --taxon {as_argument(texts[0])}"
            raise FileError(f"{table.source} has no column headed 'taxon'. {advice}.")
    places = [place for place, name in enumerate(headings) if name in sure or could_be_an_animal(name)]
    if not headings or not (places or columns.uses["the sample"] or columns.uses["the date"]):
        raise _no_counts(table)
    outside = [name for place, name in enumerate(headings) if places and not places[0] <= place <= places[-1]]
    counts = {name: counts_in(table, name) for name in headings if name not in outside} if outside else {}
    totals = [name for name in outside if is_sum(counts_in(table, name), counts.values(), least=2)]
    if doubtful := [name for name in outside if name not in totals]:
        raise FileError(
            f"{table.source} has numbers that may not be animals, under {some_of(list(map(quoted, doubtful)))}. To"
            f" leave them out, add {' '.join(option(name, 'ignore') for name in doubtful)}; or to count them,"
            f" {' '.join(option(name, 'counts') for name in doubtful)}."
        )
    return [name for name in headings if name not in totals]

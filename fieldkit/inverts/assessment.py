"""Invertebrate indices for a table of counts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from fieldkit.importers.datatable import DataTable
from fieldkit.importers.roles import what_was_taken
from fieldkit.inverts.arithmetic.indices import (
    SHIPPED_TABLES,
    Indices,
    Scorer,
    Tolerances,
    index_for,
    name_key,
    near_matches,
    shipped_tolerances,
)
from fieldkit.inverts.counts import CountColumns, SampleLabel, read_counts


class UnknownTaxon(NamedTuple):
    """A name with no tolerance."""

    name: str
    individuals: float
    near_matches: list[str]
    listed_in: str | None  # a shipped table that does have it


@dataclass(frozen=True)
class AssessedSample:
    label: SampleLabel
    indices: Indices


@dataclass(frozen=True)
class Assessed:
    samples: list[AssessedSample]
    how_read: list[str]  # sentences on the table's layout and columns
    tolerances: Tolerances
    convention: str
    ten_max: bool
    unknown: list[UnknownTaxon]


def assess_counts(
    table: DataTable,
    tolerances: Tolerances | None,
    columns: CountColumns,
    *,
    convention: str,
    ten_max: bool,
    index: str | None,
) -> Assessed:
    """Without `tolerances`, the file's own column of them is used, or else Hilsenhoff's. Tables are never blended."""
    counts = read_counts(table, columns)
    uses = counts.uses
    if tolerances is not None:
        uses = uses | {"the tolerance": []}
    elif counts.has_tolerances:
        taxa = (taxon for sample in counts.samples for taxon in sample.taxa)
        scored = (taxon.names[-1] for taxon in taxa if taxon.tolerance is not None)
        tolerances = Tolerances("the file's own", index_for(scored), None)
    else:
        tolerances = shipped_tolerances(SHIPPED_TABLES[0])
    if index:
        tolerances = replace(tolerances, index=index.upper())
    scorer = Scorer(tolerances, convention, ten_max=ten_max)
    samples = [AssessedSample(sample.label, scorer.score(sample.taxa)) for sample in counts.samples]
    how_read = [f"Layout: {counts.layout}.", what_was_taken(table.columns, uses)]
    return Assessed(samples, how_read, tolerances, convention, ten_max, _unknown_taxa(samples, tolerances))


def _unknown_taxa(samples: Sequence[AssessedSample], tolerances: Tolerances) -> list[UnknownTaxon]:
    """The most numerous first."""
    totals: dict[str, float] = defaultdict(float)
    for sample in samples:
        for row in sample.indices.working:
            if row.tolerance is None:
                totals[row.taxon] += row.individuals
    others = [] if tolerances.values is None else [name for name in SHIPPED_TABLES if name != tolerances.name]
    listed_in = {name_key(taxon): name for name in others for taxon in shipped_tolerances(name).values or ()}
    return [
        UnknownTaxon(name, totals[name], near_matches(name, tolerances), listed_in.get(name_key(name)))
        for name in sorted(totals, key=totals.__getitem__, reverse=True)
    ]

"""Invertebrate indices for a table of counts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from fieldkit.importers.datatable import DataTable
from fieldkit.importers.roles import what_was_taken
from fieldkit.inverts.arithmetic.british import BritishIndex, british_index
from fieldkit.inverts.arithmetic.indices import (
    LEAST_SCORED_PCT,
    SHIPPED_TABLES,
    Indices,
    Scorer,
    Tolerances,
    index_for,
    near_matches,
    shipped_tolerances,
)
from fieldkit.inverts.columns import CountColumns
from fieldkit.inverts.counts import read_counts
from fieldkit.inverts.labels import SampleLabel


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
    counted: float  # the individuals that were really seen, before any sub-sample was scaled up
    british: dict[str, BritishIndex]


@dataclass(frozen=True)
class Assessed:
    samples: list[AssessedSample]
    how_read: list[str]  # sentences on the table's layout and columns
    tolerances: Tolerances
    convention: str
    ten_max: bool
    min_scored: float
    also: Sequence[str]  # the British indices that were asked for
    unknown: list[UnknownTaxon]


def assess_counts(
    table: DataTable,
    tolerances: Tolerances | None,
    columns: CountColumns,
    *,
    convention: str,
    ten_max: bool,
    index: str | None,
    min_scored: float = LEAST_SCORED_PCT,
    also: Sequence[str] = (),
) -> Assessed:
    """Without `tolerances`, the file's own column of them is used, or else Hilsenhoff's. Tables are never blended."""
    listed = (tolerances and tolerances.values) or ()
    counts = read_counts(table, columns, own_tolerances=tolerances is None, listed=listed)
    if tolerances is None:
        own = [taxon.names[-1] for sample in counts.samples for taxon in sample.taxa if taxon.tolerance is not None]
        tolerances = (
            Tolerances("the file's own", index_for(own), None) if own else shipped_tolerances(SHIPPED_TABLES[0])
        )
    if index:
        tolerances = replace(tolerances, index=index.upper())
    scorer = Scorer(tolerances, convention, ten_max=ten_max, min_scored=min_scored)
    samples = [
        AssessedSample(
            each.label, scorer.score(each.taxa), each.counted, {name: british_index(name, each.taxa) for name in also}
        )
        for each in counts.samples
    ]
    how_read = [f"Layout: {counts.layout}.", what_was_taken(table.columns, counts.uses), *counts.notes]
    how_read += tolerances.notes
    unknown = _unknown_taxa(samples, tolerances)
    return Assessed(samples, how_read, tolerances, convention, ten_max, min_scored, also, unknown)


def _unknown_taxa(samples: Sequence[AssessedSample], tolerances: Tolerances) -> list[UnknownTaxon]:
    """The most numerous first."""
    totals: dict[str, float] = defaultdict(float)
    for sample in samples:
        for row in sample.indices.working:
            if row.tolerance is None:
                totals[row.taxon] += row.individuals
    others = [] if tolerances.values is None else [name for name in SHIPPED_TABLES if name != tolerances.name]
    scorers = {name: Scorer(shipped_tolerances(name)) for name in others}

    def listed_in(name: str) -> str | None:
        return next((table for table in others if scorers[table].listed_tolerance((name,)).listed_as), None)

    return [
        UnknownTaxon(name, totals[name], near_matches(name, tolerances), listed_in(name))
        for name in sorted(totals, key=totals.__getitem__, reverse=True)
    ]

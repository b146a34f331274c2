"""Invertebrate indices for a table of counts, and their attachment to QHEI surveys."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from fieldkit.errors import FileError
from fieldkit.importers.datatable import DataTable, read_data_table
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
from fieldkit.inverts.counts import CountColumns, Sample, read_counts, read_tolerances
from fieldkit.scoring.biotic_classes import INDEX_COLUMN
from fieldkit.store import Store
from fieldkit.survey.form import EXTRA
from fieldkit.survey.numbers import format_number
from fieldkit.survey.survey import parse_edits
from fieldkit.survey.wording import quoted


class Unknown(NamedTuple):
    """A name with no tolerance."""

    name: str
    individuals: float
    near_matches: list[str]
    listed_in: str | None  # a shipped table that does have it


@dataclass(frozen=True)
class Assessed:
    samples: list[tuple[Sample, Indices]]
    layout: str
    tolerances: Tolerances
    convention: str
    ten_max: bool
    unknown: list[Unknown]


def find_tolerances(name: str) -> Tolerances:
    """A shipped table by its name, or the user's own by its path."""
    for shipped in SHIPPED_TABLES:
        if name_key(name) in (name_key(shipped), shipped.partition("-")[0]):
            return shipped_tolerances(shipped)
    if not Path(name).is_file():
        raise FileError(f"There is no tolerance table {quoted(name)}. Use {', '.join(SHIPPED_TABLES)}, or a file.")
    return read_tolerances(read_data_table(Path(name)), Path(name).name)


def assess_counts(
    table: DataTable,
    tolerances: Tolerances | None = None,
    *,
    columns: CountColumns | None = None,
    convention: str = "scored",
    ten_max: bool = False,
    index: str | None = None,
) -> Assessed:
    """Without `tolerances`, the file's own column of them is used, or else Hilsenhoff's. Tables are never blended."""
    counts = read_counts(table, columns)
    if tolerances is None and counts.has_tolerances:
        scored = (t.names[-1] for sample in counts.samples for t in sample.taxa if t.tolerance is not None)
        tolerances = Tolerances("the file's own", index_for(scored), None)
    tolerances = tolerances or shipped_tolerances(SHIPPED_TABLES[0])
    tolerances = replace(tolerances, index=index or tolerances.index)
    scorer = Scorer(tolerances, convention, ten_max=ten_max)
    samples = [(sample, scorer.score(sample.taxa)) for sample in counts.samples]
    return Assessed(samples, counts.layout, tolerances, convention, ten_max, _unknown(samples, tolerances))


def _unknown(samples: list[tuple[Sample, Indices]], tolerances: Tolerances) -> list[Unknown]:
    totals: dict[str, float] = defaultdict(float)
    for _, indices in samples:
        for line in indices.lines:
            if line.tolerance is None:
                totals[line.taxon] += line.individuals
    others = [] if tolerances.values is None else [name for name in SHIPPED_TABLES if name != tolerances.name]
    listed_in = {name_key(taxon): name for name in others for taxon in shipped_tolerances(name).values or ()}
    return [
        Unknown(name, count, near_matches(name, tolerances), listed_in.get(name_key(name)))
        for name, count in sorted(totals.items(), key=lambda item: -item[1])
    ]


@dataclass
class Attached:
    changed: list[str] = field(default_factory=list)  # surveys, by title
    unchanged: list[str] = field(default_factory=list)
    differing: list[str] = field(default_factory=list)  # they hold other results, which were kept
    unmatched: list[str] = field(default_factory=list)  # samples, by name
    ambiguous: list[str] = field(default_factory=list)  # they share a site and date


def attach(store: Store, assessed: Assessed, *, update: bool = False, reason: str | None = None) -> Attached:
    """Write each sample's results into the QHEI surveys of its site and date. Only `update` replaces other values."""
    if not any(sample.site and sample.date for sample, _ in assessed.samples):
        raise FileError("Attaching needs a site and a date for each sample. Add the columns site and date to the file.")
    ids = defaultdict(list)
    for entry in store.entries("qhei"):
        if entry.site and entry.date:
            ids[entry.site.casefold(), entry.date].append(entry.id)
    visits = [((sample.site or "").casefold(), sample.date or "") for sample, _ in assessed.samples]
    samples_at, result = Counter(visits), Attached()
    with store.transaction():
        for visit, (sample, indices) in zip(visits, assessed.samples, strict=True):
            if visit not in ids or samples_at[visit] > 1:
                named = " ".join(filter(None, (sample.name, sample.date)))
                (result.ambiguous if visit in ids else result.unmatched).append(named)
                continue
            for survey in list(store.surveys(ids[visit])):
                values = parse_edits(survey, _answers(indices, assessed.tolerances.index))
                differing = {key for key, value in values.items() if survey.answers.get(key) != value}
                if not differing:
                    result.unchanged.append(survey.title)
                elif update or not (differing & survey.answers.keys() or values.keys() & survey.conflicts.keys()):
                    store.edit(survey, values, origin="hbi", reason=reason)
                    result.changed.append(survey.title)
                else:
                    result.differing.append(survey.title)
    return result


def _answers(indices: Indices, index: str) -> dict[str, str]:
    figures = {
        "hbi": indices.hbi,
        "richness": indices.richness,
        f"{EXTRA}pct_ept": indices.pct_ept,
        f"{EXTRA}ept_richness": indices.ept_richness,
    }
    texts = {key: "" if value is None else format_number(round(value, 4)) for key, value in figures.items()}
    return texts | {EXTRA + INDEX_COLUMN: "" if indices.hbi is None else index}

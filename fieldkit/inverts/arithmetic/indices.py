"""Hilsenhoff's biotic indices, richness, EPT and diversity, from one sample's counts of invertebrates."""

import difflib
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

from fieldkit.inverts.arithmetic.names import (
    ancestors,
    is_above_genus,
    is_known,
    lineage,
    name_key,
    rule_file,
    shipped_names,
    split_from,
)
from fieldkit.scoring.biotic_classes import quality_class
from fieldkit.survey.tomlfile import TomlTable

SHIPPED_TABLES = ("hilsenhoff-1988", "nysdec-2009")
LEAST_INDIVIDUALS = 100
LEAST_SCORED_PCT = 50  # of the individuals, below which the index is withheld

_EPT = frozenset({"ephemeroptera", "plecoptera", "trichoptera"})
_TEN_MAX = 10


class Taxon(NamedTuple):
    """One row of a sample."""

    names: tuple[str, ...]  # from the highest rank given to the lowest
    individuals: float
    tolerance: float | None = None  # its own, when the file has a column of them
    distinct: bool | None = None  # whether it counts towards richness, when the file says
    groups: tuple[str, ...] = ()  # those of its names that the file gives as a phylum, class or order


@dataclass(frozen=True)
class Tolerances:
    name: str
    index: str  # FBI for family values, HBI for genus and species values
    values: Mapping[str, float] | None  # by name; None when each row carries its own
    orders: Mapping[str, str] = field(default_factory=dict)  # by name, where a user's table gives them
    notes: Sequence[str] = ()  # how a user's table was read


class TaxonWorking(NamedTuple):
    """One taxon's part in the working."""

    taxon: str
    individuals: float
    weight: float  # the same, unless capped at 10
    tolerance: float | None
    tolerance_of: str | None  # the name under which the table gave it
    distinct: bool
    ept: bool | None  # None when its order is not known


@dataclass(frozen=True)
class Indices:
    individuals: float
    richness: int
    working: list[TaxonWorking]
    hbi: float | None = None  # None when it is withheld, because too few individuals have a tolerance
    grade: str | None = None
    pollution: str | None = None  # organic
    pct_scored: float | None = None
    pct_ept: float | None = None  # None when the order of most individuals is not known
    ept_richness: int | None = None
    shannon: float | None = None
    dominance: float | None = None  # the commonest taxon's share of the individuals, from 0 to 1


@cache
def shipped_tolerances(name: str) -> Tolerances:
    table = rule_file("tolerances", name)
    values = {taxon: value for group in table for taxon, value in table.each(group, TomlTable.number).items()}
    return Tolerances(name, "FBI", values)


def index_for(names: Iterable[str]) -> str:
    """FBI when most of the names that have a tolerance are of families or higher groups; else HBI."""
    coarse = [is_above_genus(key) for key in set(map(name_key, names))]
    return "FBI" if sum(coarse) > 0.75 * len(coarse) else "HBI"


def near_matches(name: str, tolerances: Tolerances) -> list[str]:
    """What a name that is not known may be a misspelling of."""
    if is_known(name) or not name_key(name):
        return []
    by_key = {known.lower(): known for known in (*shipped_names(), *(tolerances.values or ()))}
    alike = [key for key in by_key if key[0] == name_key(name)[0]]
    close = (difflib.get_close_matches(key, alike, n=3, cutoff=0.83) for key in lineage((name,)))
    return [by_key[key] for key in next(filter(None, close), [])]


def hbi_fraction(working: Sequence[TaxonWorking], convention: str) -> tuple[float, float]:
    """The sum of count x tolerance, and the number of individuals that it is divided by."""
    total = sum(row.weight * row.tolerance for row in working if row.tolerance is not None)
    divisor = sum(row.weight for row in working if row.tolerance is not None or convention == "all")
    return total, divisor


def shannon(counts: Sequence[float]) -> float | None:
    """Shannon's diversity, with natural logarithms."""
    total = sum(counts)
    return sum(count / total * math.log(total / count) for count in counts) if counts else None


class _FoundTolerance(NamedTuple):
    value: float | None
    listed_as: str | None  # the name under which the table gave it


_NO_TOLERANCE = _FoundTolerance(None, None)


class Scorer:
    """`convention` says what the sum of count x tolerance is divided by: the `scored` individuals, or `all`."""

    def __init__(
        self,
        tolerances: Tolerances,
        convention: str = "scored",
        *,
        ten_max: bool = False,
        min_scored: float = LEAST_SCORED_PCT,
    ) -> None:
        if convention not in ("scored", "all"):
            raise ValueError(f"convention is {convention!r}; it should be 'scored' or 'all'.")
        self.tolerances, self.convention, self.cap = tolerances, convention, _TEN_MAX if ten_max else math.inf
        self.min_scored = min_scored
        self._values = {
            name_key(name): _FoundTolerance(value, name) for name, value in (tolerances.values or {}).items()
        }
        self._orders = {name_key(name): name_key(order) for name, order in tolerances.orders.items()}
        self._too_broad = {"", *ancestors("plecoptera")}  # to say whether an animal is EPT
        self._is_ept = cache(self._find_ept)
        self.listed_tolerance = cache(self._find_listed)

    def _find_ept(self, names: tuple[str, ...], groups: tuple[str, ...]) -> bool | None:
        keys = lineage(names)
        orders = [self._orders[key] for key in keys if key in self._orders]
        if not _EPT.isdisjoint((*keys, *orders)):
            return True
        # The file may put it in a phylum, class or order that the shipped table lacks.
        placed = {*filter(is_known, keys), *map(name_key, groups), *orders} - self._too_broad
        return False if placed else None

    def _find_listed(self, names: tuple[str, ...]) -> _FoundTolerance:
        """The table's value for a name, or else for the nearest group above it."""
        keys = (each for key in lineage(names) for each in (key, split_from(key)) if each)
        return next((self._values[key] for key in keys if key in self._values), _NO_TOLERANCE)

    def _tolerance(self, taxon: Taxon) -> _FoundTolerance:
        if self.tolerances.values is None:
            return _FoundTolerance(taxon.tolerance, None)
        return self.listed_tolerance(taxon.names)

    def _working(self, taxa: Sequence[Taxon]) -> list[list[TaxonWorking]]:
        """The lines of each taxon. A group is not a distinct taxon if the sample also holds one of its members."""
        rows_by_key: dict[str, list[Taxon]] = defaultdict(list)
        groups = {""}  # nor are animals that have no name
        for taxon in taxa:
            if taxon.individuals > 0:
                key, *above = lineage(taxon.names) or ("",)
                rows_by_key[key].append(taxon)
                groups.update(above)
        return [list(self._taxon_working(rows, key not in groups)) for key, rows in rows_by_key.items()]

    def _taxon_working(self, rows: Sequence[Taxon], distinct: bool) -> Iterable[TaxonWorking]:
        """Rows of one taxon are added together, unless their tolerances differ, as a larva's and an adult's may."""
        total = sum(row.individuals for row in rows)
        counts: dict[_FoundTolerance, float] = defaultdict(float)
        for row in rows:
            counts[self._tolerance(row)] += row.individuals
        if all(row.distinct is False for row in rows) or any(row.distinct for row in rows):
            distinct = any(row.distinct for row in rows)
        fullest = max(rows, key=lambda row: len(row.names))
        name, ept = rows[0].names[-1], self._is_ept(fullest.names, fullest.groups)
        for tolerance, count in counts.items():
            weight = count if total <= self.cap else count * self.cap / total
            yield TaxonWorking(name, count, weight, tolerance.value, tolerance.listed_as, distinct, ept)
            distinct = False  # the taxon counts once towards richness

    def score(self, taxa: Sequence[Taxon]) -> Indices:
        by_taxon = self._working(taxa)
        working = [row for rows in by_taxon for row in rows]
        individuals = sum(row.individuals for row in working)
        if not individuals:
            return Indices(individuals=0, richness=0, ept_richness=0, working=[])
        scored = sum(row.individuals for row in working if row.tolerance is not None)
        named = [sum(row.individuals for row in rows) for rows in by_taxon if name_key(rows[0].taxon)]
        distinct = [sum(row.individuals for row in rows) for rows in by_taxon if rows[0].distinct]
        indices = Indices(
            individuals=individuals,
            richness=len(distinct),
            pct_scored=100 * scored / individuals,
            working=working,
            shannon=shannon(distinct),
            dominance=max(named) / individuals if named else None,
        )
        if scored and round(100 * scored / individuals, 9) >= self.min_scored:
            total, divisor = hbi_fraction(working, self.convention)
            grade, pollution = quality_class(total / divisor, self.tolerances.index)
            indices = replace(indices, hbi=total / divisor, grade=grade, pollution=pollution)
        if sum(row.individuals for row in working if row.ept is None) <= individuals / 2:
            ept = [row for row in working if row.ept]
            pct_ept = 100 * sum(row.individuals for row in ept) / individuals
            indices = replace(indices, pct_ept=pct_ept, ept_richness=sum(row.distinct for row in ept))
        return indices

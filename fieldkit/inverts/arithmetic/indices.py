"""Hilsenhoff's biotic indices, richness and EPT, from one sample's counts of invertebrates."""

import difflib
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

from fieldkit.scoring.biotic_classes import quality_class
from fieldkit.survey.tomlfile import TomlTable, packaged, parse_toml, read_definition
from fieldkit.survey.wording import squash

SHIPPED_TABLES = ("hilsenhoff-1988", "nysdec-2009")
LEAST_INDIVIDUALS = 100

_EPT = frozenset({"ephemeroptera", "plecoptera", "trichoptera"})
_TEN_MAX = 10
_ABOVE_GENUS = ("idae", "inae", "ini")  # the endings of a family, a subfamily and a tribe
_MIDGES = ("chironominae", "chironomini", "diamesinae", "orthocladiinae", "prodiamesinae", "tanypodinae", "tanytarsini")
_TOO_BROAD = frozenset({"animalia", "arthropoda", "hexapoda", "insecta"})  # to say whether an animal is EPT
_NOT_INSECTS = frozenset(
    [
        "annelida",
        "arachnida",
        "bivalvia",
        "cladocera",
        "copepoda",
        "crustacea",
        "gastropoda",
        "hydrachnidia",
        "mollusca",
        "nematomorpha",
        "ostracoda",
        "platyhelminthes",
        "porifera",
        "turbellaria",
    ]
)
# Words that say how far a name was taken, or which life stage it was, and make no new taxon.
_QUALIFIER = re.compile(
    r"\b(spp?\b\.?(?!\s*\w)|(indet|undet|unid|gen|larvae?|pupae?|adults?|nymphs?|juveniles?|immature)\b\.?)", re.I
)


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
    orders: Mapping[str, str] = field(default_factory=dict)  # by name, beyond those that ship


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
    hbi: float | None = None  # None when no individual has a tolerance
    grade: str | None = None
    pollution: str | None = None  # organic
    pct_scored: float | None = None
    pct_ept: float | None = None  # None when the order of most individuals is not known
    ept_richness: int | None = None


def _shipped(name: str) -> TomlTable:
    return parse_toml(read_definition(packaged("fieldkit.forms", "tolerances")[name]), f"{name}.toml")


@cache
def shipped_tolerances(name: str) -> Tolerances:
    table = _shipped(name)
    groups = {group: table.each(group, TomlTable.number) for group in table}
    values = {taxon: value for members in groups.values() for taxon, value in members.items()}
    return Tolerances(name, "FBI", values, {taxon: group for group, members in groups.items() for taxon in members})


def name_key(name: str) -> str:
    """`Baetis sp.`, `BAETIS` and `Baetis (larvae)` are one name."""
    return squash(_QUALIFIER.sub("", name.replace("_", " "))) or squash(name)


@cache
def _shipped_orders() -> dict[str, str]:
    return {name_key(t): name_key(o) for name in SHIPPED_TABLES for t, o in shipped_tolerances(name).orders.items()}


def index_for(names: Iterable[str]) -> str:
    """FBI when most of the names that have a tolerance are of families or higher groups; else HBI."""
    higher = _shipped_orders().keys() | _shipped_orders().values()
    coarse = [key.endswith(_ABOVE_GENUS) or key in higher for key in set(map(name_key, names))]
    return "FBI" if sum(coarse) > 0.75 * len(coarse) else "HBI"


def near_matches(name: str, tolerances: Tolerances) -> list[str]:
    by_key = {name_key(known): known for known in tolerances.values or ()}
    return [by_key[key] for key in difflib.get_close_matches(name_key(name), by_key, n=3, cutoff=0.85)]


def hbi_fraction(working: Sequence[TaxonWorking], convention: str) -> tuple[float, float]:
    """The sum of count x tolerance, and the number of individuals that it is divided by."""
    total = sum(row.weight * row.tolerance for row in working if row.tolerance is not None)
    divisor = sum(row.weight for row in working if row.tolerance is not None or convention == "all")
    return total, divisor


class _FoundTolerance(NamedTuple):
    value: float | None
    listed_as: str | None  # the name under which the table gave it


_NO_TOLERANCE = _FoundTolerance(None, None)


class Scorer:
    """`convention` says what the sum of count x tolerance is divided by: the `scored` individuals, or `all`."""

    def __init__(self, tolerances: Tolerances, convention: str = "scored", *, ten_max: bool = False) -> None:
        if convention not in ("scored", "all"):
            raise ValueError(f"convention is {convention!r}; it should be 'scored' or 'all'.")
        self.tolerances, self.convention, self.cap = tolerances, convention, _TEN_MAX if ten_max else math.inf
        self._values = {
            name_key(name): _FoundTolerance(value, name) for name, value in (tolerances.values or {}).items()
        }
        self._orders = _shipped_orders() | {name_key(t): name_key(order) for t, order in tolerances.orders.items()}
        self._known_orders = _EPT | set(self._orders.values())
        self._lineage = cache(self._trace)

    def _trace(self, names: tuple[str, ...]) -> tuple[str, ...]:
        """A taxon's name, then those of the groups that hold it: as given, and as far as the tables know."""
        keys = []
        for name in reversed(names):
            keys += [name_key(name), name_key(re.split(r"[\s_(]", name)[0])]  # a species gives its genus too
        if any(key in _MIDGES for key in keys):
            keys.insert(max(n for n, key in enumerate(keys) if key in _MIDGES) + 1, "chironomidae")
        return tuple(key for key in dict.fromkeys(keys) if key)

    def _order(self, lineage: Sequence[str]) -> str | None:
        named = [key for key in lineage if key in self._known_orders]
        return next(iter(named or [self._orders[key] for key in lineage if key in self._orders]), None)

    def _is_ept(self, taxon: Taxon) -> bool | None:
        if order := self._order(self._lineage(taxon.names)):
            return order in _EPT
        # The file may put it in a phylum, class or order that the tables lack.
        placed = set(map(name_key, taxon.groups)) - _TOO_BROAD or _NOT_INSECTS.intersection(self._lineage(taxon.names))
        return False if placed else None

    def _tolerance(self, taxon: Taxon) -> _FoundTolerance:
        """The row's own; or the table's for its name, or else for the nearest group above it."""
        if self.tolerances.values is None:
            return _FoundTolerance(taxon.tolerance, None)
        listed = (self._values[key] for key in self._lineage(taxon.names) if key in self._values)
        return next(listed, _NO_TOLERANCE)

    def _working(self, taxa: Sequence[Taxon]) -> list[TaxonWorking]:
        rows_by_name: dict[str, list[Taxon]] = defaultdict(list)
        for taxon in taxa:
            if taxon.individuals > 0:
                rows_by_name[self._lineage(taxon.names)[0]].append(taxon)
        # A group is not a distinct taxon if the sample also holds one of its members.
        groups: set[str | None] = set()
        for name, rows in rows_by_name.items():
            for lineage in (self._lineage(row.names) for row in rows):
                order = self._order(lineage) if any(key.endswith(_ABOVE_GENUS) for key in lineage) else None
                groups |= {*lineage, order} - {name}
        return [each for name, rows in rows_by_name.items() for each in self._taxon_working(rows, name not in groups)]

    def _taxon_working(self, rows: Sequence[Taxon], distinct: bool) -> Iterable[TaxonWorking]:
        """Rows of one taxon are added together, unless their tolerances differ, as a larva's and an adult's may."""
        total = sum(row.individuals for row in rows)
        counts: dict[_FoundTolerance, float] = defaultdict(float)
        for row in rows:
            counts[self._tolerance(row)] += row.individuals
        if flags := [row.distinct for row in rows if row.distinct is not None]:
            distinct = any(flags)
        name, ept = rows[0].names[-1], self._is_ept(max(rows, key=lambda row: len(row.names)))
        for tolerance, count in counts.items():
            weight = count if total <= self.cap else count * self.cap / total
            yield TaxonWorking(name, count, weight, tolerance.value, tolerance.listed_as, distinct, ept)
            distinct = False  # the taxon counts once towards richness

    def score(self, taxa: Sequence[Taxon]) -> Indices:
        working = self._working(taxa)
        individuals = sum(row.individuals for row in working)
        if not individuals:
            return Indices(individuals=0, richness=0, ept_richness=0, working=[])
        scored = [row for row in working if row.tolerance is not None]
        indices = Indices(
            individuals=individuals,
            richness=sum(row.distinct for row in working),
            pct_scored=100 * sum(row.individuals for row in scored) / individuals,
            working=working,
        )
        if scored:
            total, divisor = hbi_fraction(working, self.convention)
            grade, pollution = quality_class(total / divisor, self.tolerances.index)
            indices = replace(indices, hbi=total / divisor, grade=grade, pollution=pollution)
        if sum(row.individuals for row in working if row.ept is None) <= individuals / 2:
            ept = [row for row in working if row.ept]
            pct_ept = 100 * sum(row.individuals for row in ept) / individuals
            indices = replace(indices, pct_ept=pct_ept, ept_richness=sum(row.distinct for row in ept))
        return indices

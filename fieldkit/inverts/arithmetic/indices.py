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


class Line(NamedTuple):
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
    hbi: float | None  # None when no individual has a tolerance
    grade: str | None
    pollution: str | None  # organic
    individuals: float
    pct_scored: float | None
    richness: int
    pct_ept: float | None  # None when the order of most individuals is not known
    ept_richness: int | None
    lines: list[Line]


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


class Scorer:
    """`convention` says what the sum of count x tolerance is divided by: the `scored` individuals, or `all`."""

    def __init__(self, tolerances: Tolerances, convention: str = "scored", *, ten_max: bool = False) -> None:
        if convention not in ("scored", "all"):
            raise ValueError(f"convention is {convention!r}; it should be 'scored' or 'all'.")
        self.tolerances, self.convention, self.cap = tolerances, convention, _TEN_MAX if ten_max else math.inf
        self._values = {name_key(name): (value, name) for name, value in (tolerances.values or {}).items()}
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

    def _lines(self, taxa: Sequence[Taxon]) -> list[Line]:
        alike: dict[str, list[Taxon]] = defaultdict(list)
        for taxon in taxa:
            if taxon.individuals > 0:
                alike[self._lineage(taxon.names)[0]].append(taxon)
        holders: set[str | None] = set()
        for key, rows in alike.items():
            for lineage in (self._lineage(row.names) for row in rows):
                order = self._order(lineage) if any(name.endswith(_ABOVE_GENUS) for name in lineage) else None
                holders |= {*lineage, order} - {key}
        return [line for key, rows in alike.items() for line in self._taxon_lines(rows, key not in holders)]

    def _taxon_lines(self, rows: Sequence[Taxon], distinct: bool) -> Iterable[Line]:
        """Rows of one taxon are added together, unless their tolerances differ, as a larva's and an adult's may."""
        total, flags = sum(row.individuals for row in rows), [row.distinct for row in rows if row.distinct is not None]
        counts: dict[tuple[float | None, str | None], float] = defaultdict(float)
        for row in rows:
            listed = (self._values[key] for key in self._lineage(row.names) if key in self._values)
            own = self.tolerances.values is None
            counts[(row.tolerance, None) if own else next(listed, (None, None))] += row.individuals
        distinct, ept = any(flags) if flags else distinct, self._is_ept(max(rows, key=lambda row: len(row.names)))
        for n, ((tolerance, source), count) in enumerate(counts.items()):
            weight = count if total <= self.cap else count * self.cap / total
            yield Line(rows[0].names[-1], count, weight, tolerance, source, distinct and not n, ept)

    def score(self, taxa: Sequence[Taxon]) -> Indices:
        lines = self._lines(taxa)
        total, richness = sum(line.individuals for line in lines), sum(line.distinct for line in lines)
        if not total:
            return Indices(None, None, None, 0, None, 0, None, 0, [])
        scored = [line for line in lines if line.tolerance is not None]
        pct_scored = 100 * sum(line.individuals for line in scored) / total
        indices = Indices(None, None, None, total, pct_scored, richness, None, None, lines)
        if scored:
            divisor = sum(line.weight for line in (scored if self.convention == "scored" else lines))
            hbi = sum(line.weight * (line.tolerance or 0) for line in scored) / divisor
            grade, pollution = quality_class(hbi, self.tolerances.index)
            indices = replace(indices, hbi=hbi, grade=grade, pollution=pollution)
        if 2 * sum(line.individuals for line in lines if line.ept is None) <= total:
            ept = [line for line in lines if line.ept]
            pct_ept = 100 * sum(line.individuals for line in ept) / total
            indices = replace(indices, pct_ept=pct_ept, ept_richness=sum(line.distinct for line in ept))
        return indices

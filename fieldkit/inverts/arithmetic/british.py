"""BMWP and WHPT, with their average score per taxon and number of taxa."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from fieldkit.arguments import one_of
from fieldkit.inverts.arithmetic.indices import Taxon
from fieldkit.inverts.arithmetic.names import ancestors, is_known, lineage, name_key, rule_file
from fieldkit.survey.tomlfile import TomlTable

BRITISH_INDICES = ("bmwp", "whpt")


@dataclass(frozen=True)
class _Rules:
    from_counts: Sequence[float]  # where each of a taxon's values starts
    values: Mapping[str, Sequence[float]]  # by scoring taxon
    scores_as: Mapping[str, str]  # the scoring taxon, by the key of each family in it
    too_broad: frozenset[str]  # groups that hold a scoring taxon


class ScoringTaxon(NamedTuple):
    """One line of the working."""

    taxon: str
    individuals: float
    value: float
    recorded_as: list[str]


@dataclass(frozen=True)
class BritishIndex:
    working: list[ScoringTaxon]
    not_scoring: list[str]  # names that the index gives no value
    unplaced: list[str]  # names that are not known, or are too broad to score
    total: float | None = None  # None when it is withheld
    ntaxa: int | None = None
    aspt: float | None = None


def british_names(names: Sequence[str]) -> list[str]:
    """The indices that a user asks for, in any case and order."""
    wanted = [one_of("--with", name.lower(), BRITISH_INDICES) for name in names]
    return [name for name in BRITISH_INDICES if name in wanted]


@cache
def _rules(index: str) -> _Rules:
    table = rule_file("inverts", index)
    values = table.each("values", TomlTable.numbers)
    including = table.each("including", TomlTable.texts)
    scores_as = {name_key(family): taxon for taxon in values for family in (taxon, *including.get(taxon, ()))}
    too_broad = frozenset(group for key in scores_as for group in ancestors(key))
    return _Rules(table.numbers("from_counts"), values, scores_as, too_broad)


def _scoring_taxon(names: tuple[str, ...], rules: _Rules) -> str | None:
    """The index's own families come before the file's: Ancylus scores as Ancylidae, though it is now a planorbid."""
    keys = (*lineage(names[-1:]), *lineage(names))
    return next((rules.scores_as[key] for key in keys if key in rules.scores_as), None)


def british_index(index: str, taxa: Sequence[Taxon]) -> BritishIndex:
    """It is withheld when most of the sample's names cannot be placed, since each would be missing from the total."""
    rules = _rules(index)
    pooled: dict[str, list[Taxon]] = defaultdict(list)
    not_scoring, unplaced = {}, {}
    for taxon in (each for each in taxa if each.individuals > 0):
        key = next(iter(lineage(taxon.names)), "")
        if scoring := _scoring_taxon(taxon.names, rules):
            pooled[scoring].append(taxon)
        elif any(is_known(name) and name_key(name) not in rules.too_broad for name in taxon.names):
            not_scoring[key] = taxon.names[-1]
        else:
            unplaced[key] = taxon.names[-1]
    working = []
    for scoring, rows in pooled.items():
        individuals = round(sum(row.individuals for row in rows), 6)
        band = max(bisect_right(rules.from_counts, individuals) - 1, 0)
        names = list(dict.fromkeys(row.names[-1] for row in rows))
        working.append(ScoringTaxon(scoring, individuals, rules.values[scoring][band], names))
    lists = working, list(not_scoring.values()), list(unplaced.values())
    if len(unplaced) > len(working) + len(not_scoring):
        return BritishIndex(*lists)
    total = round(sum(row.value for row in working), 1)
    return BritishIndex(*lists, total=total, ntaxa=len(working), aspt=total / len(working) if working else None)

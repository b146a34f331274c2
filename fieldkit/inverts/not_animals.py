"""Telling animals from the totals, ids, indices and measurements that stand among them."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence

from fieldkit.importers.footers import is_summary
from fieldkit.importers.roles import COORDINATES, Role, has_role, is_numbering, words_of
from fieldkit.inverts.arithmetic.names import (
    has_common_name,
    has_latin_ending,
    is_a_taxon,
    is_above_family,
    lineage,
    name_key,
)
from fieldkit.inverts.labels import LABEL_ROLES
from fieldkit.inverts.subsamples import is_about_subsampling

_OTHER_NUMBERS = (
    *(Role.ID, Role.TAXON, Role.COUNT, Role.TOTAL, Role.PERIOD, Role.TIME, Role.DEPTH, Role.TOLERANCE, Role.ORDER),
    *(Role.METRIC, Role.MEASUREMENT, Role.SERIAL, Role.SHARE, *COORDINATES),
)
_OTHER_HEADINGS = (
    *_OTHER_NUMBERS,
    *LABEL_ROLES,
    *(Role.GROUPING, Role.SURVEYOR, Role.NOTE, Role.FACTOR, Role.NON_TARGET),
    *(Role.PHYLUM, Role.FAMILY, Role.GENUS, Role.SPECIES),
)
_LEAST_FOR_A_PATTERN = 3  # numbers that must agree before a sum or a sequence is believed


def _is_other_number(word: str) -> bool:
    """A single letter says nothing here: there may be a sample X, or a Baetis sp. Y."""
    return len(word) > 1 and (is_numbering(word) or has_role(word, *_OTHER_NUMBERS))


def not_animals(names: Collection[str]) -> set[str]:
    """Those of a table's names that plainly head something else.

    `Total Diptera` is a subtotal where the table lists flies, and is the count of flies where it does not.
    """
    taxa = [name for name in names if is_a_taxon(name)]
    totals = {name for name in taxa if has_role(name, Role.TOTAL)}
    listed = {key for name in taxa if name not in totals for key in lineage((name,))}
    found = {name for name in totals if name_key(name) in listed}
    for name in names:
        if "%" in name or has_role(name, Role.METRIC, Role.SHARE) or (name not in taxa and _is_plainly_other(name)):
            found.add(name)
    return found


def _is_plainly_other(name: str) -> bool:
    """`Water temp` and `No. of taxa` are, but not `Long-toed beetle`, or a species that Day described."""
    if is_summary(name) or has_role(name, Role.TOTAL) or name.casefold() in ("n", "#"):
        return True
    words = words_of(name)
    if has_common_name(name) or (has_latin_ending(words) and not _is_other_number(words[0])):
        return has_role(name, *_OTHER_HEADINGS, whole=True)
    return has_role(name, *_OTHER_HEADINGS) or is_about_subsampling(name) or any(map(_is_other_number, words))


def could_be_sample(heading: str, cells: Sequence[str]) -> bool:
    """`Taxon ID`, `BMWP score` and `Alder total` are not samples, but `Long Creek` and `Mile 4` may be."""
    words = words_of(heading)
    if "%" in heading or is_summary(heading) or has_role(heading, Role.TOLERANCE):
        return False
    if len(cells) > _LEAST_FOR_A_PATTERN and list(cells) == [str(n) for n in range(1, len(cells) + 1)]:
        return False
    if any(map(str.isdigit, heading)):
        return not any(has_role(word, Role.METRIC) for word in words if len(word) > 1)
    if not words or all(map(_is_other_number, words)):
        return False
    last = words[-1]
    return len(last) == 1 or not (
        is_numbering(last) or has_role(last, Role.TOTAL, Role.METRIC, Role.SERIAL, Role.VALUE)
    )


def is_sum(line: Sequence[float], parts: Iterable[Sequence[float]], *, least: int = _LEAST_FOR_A_PATTERN) -> bool:
    """Whether a line of counts is the sum of the others, in at least `least` counts that are not zero."""
    added = list(parts)
    adds_up = all(math.isclose(total, sum(each)) for total, *each in zip(line, *added, strict=True))
    return adds_up and sum(count > 0 for part in added for count in part) >= least


def sums_among(counts: Mapping[str, Sequence[float]], names: Mapping[str, tuple[str, ...]]) -> list[str]:
    """The names that are the sum of all the taxa, or of their own members, in every sample."""
    taxa = [name for name in counts if is_a_taxon(name)]
    groups = {name: lineage(names[name])[1:] for name in taxa}
    found = []
    for name in taxa:
        if is_above_family(key := name_key(name)):
            members = [counts[other] for other in taxa if key in groups[other]]
            if members and is_sum(counts[name], members):
                found.append(name)
    animals = [name for name in counts if name not in found]
    in_all = [sum(each) for each in zip(*(counts[name] for name in animals), strict=True)]
    for name in animals:
        is_half = all(math.isclose(2 * count, total) for count, total in zip(counts[name], in_all, strict=True))
        others = (counts[other] for other in animals if other != name)
        if is_half and not is_a_taxon(name) and len(animals) > 2 and is_sum(counts[name], others):
            found.append(name)
    return found

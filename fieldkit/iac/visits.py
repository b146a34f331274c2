"""Which records are visits to one site."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fieldkit.survey.wording import folded

_MOST_AT_ONE_SITE = 0.9  # of the records


@dataclass(frozen=True)
class Visits:
    site_numbers: list[int]  # for each record
    columns: list[str]  # those that told the sites apart; none if no record names its site


def group_visits(site_columns: Mapping[str, Sequence[str]], records: int) -> Visits:
    """Records are at one site if any of these columns gives them the same name, whatever its case.

    The column with the most names always counts. Another is passed over if it would put nearly every record at one
    site, as plots that are numbered 1, 2 and 3 within each site would.
    """
    names = {heading: [folded(cell) for cell in cells] for heading, cells in site_columns.items()}
    filled = [heading for heading in names if any(names[heading])]
    site_numbers = list(range(records))
    used: list[str] = []
    for heading in sorted(filled, key=lambda heading: len(set(names[heading]) - {""}), reverse=True):
        joined = _join_sites(site_numbers, names[heading])
        if not used or max(Counter(joined).values()) <= _MOST_AT_ONE_SITE * records:
            site_numbers = joined
            used.append(heading)
    return Visits(site_numbers, used)


def _join_sites(site_numbers: Sequence[int], names: Sequence[str]) -> list[int]:
    """Give one number to the sites that have a name in common (union-find)."""
    joined_to = list(range(len(site_numbers)))

    def root(site: int) -> int:
        while joined_to[site] != site:
            joined_to[site] = joined_to[joined_to[site]]
            site = joined_to[site]
        return site

    first_with_name: dict[str, int] = {}
    for site, name in zip(site_numbers, names, strict=True):
        if name:
            joined_to[root(site)] = root(first_with_name.setdefault(name, site))
    return [root(site) for site in site_numbers]

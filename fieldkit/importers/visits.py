"""Which rows are visits to one site. Every validation keeps those together, or it would test what it has seen."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from fieldkit.survey.wording import bare_name

FEWEST_SITES = 5
_MOST_AT_ONE_SITE = 0.9  # of the rows


@dataclass(frozen=True)
class Visits:
    site_numbers: list[int]  # for each row, counted from 0 in the order of their first visits
    columns: list[str]  # those that told the sites apart; none if no row names its site


def group_visits(site_columns: Mapping[str, Sequence[str]], rows: int) -> Visits:
    """The sites by every column that could name them, given likeliest first.

    The column with the most names always counts. Another is passed over if it would put nearly every row at one site,
    as plots numbered 1, 2 and 3 within each site would. So is a less likely one that would leave only a few sites, as
    a `location` that is upstream or downstream would.
    """
    names = {heading: len(set(cells) - {""}) for heading, cells in site_columns.items() if any(cells)}
    sites, used = list(range(rows)), set[str]()
    for heading in sorted(names, key=names.__getitem__, reverse=True):
        joined = _join(sites, site_columns[heading])
        visits = Counter(joined)
        is_one_site = max(visits.values()) > _MOST_AT_ONE_SITE * rows
        is_too_coarse = len(visits) < FEWEST_SITES and heading != next(iter(names))
        if not used or joined == sites or not (is_one_site or is_too_coarse):
            sites = joined
            used.add(heading)
    return Visits(sites, [heading for heading in site_columns if heading in used])


def site_numbers(columns: Iterable[Sequence[str]], rows: int) -> list[int]:
    """Rows are at one site if any of these columns gives them the same name. A blank agrees with none."""
    sites = list(range(rows))
    for names in columns:
        sites = _join(sites, names)
    return sites


def _join(sites: Sequence[int], names: Sequence[str]) -> list[int]:
    """Give one number to the sites that have a name in common (union-find)."""
    joined_to = list(range(len(sites)))

    def root(site: int) -> int:
        while joined_to[site] != site:
            joined_to[site] = joined_to[joined_to[site]]
            site = joined_to[site]
        return site

    first_with_name: dict[str, int] = {}
    for site, name in zip(sites, map(bare_name, names), strict=True):
        if name:
            joined_to[root(site)] = root(first_with_name.setdefault(name, site))
    numbers: dict[int, int] = {}
    return [numbers.setdefault(root(site), len(numbers)) for site in sites]

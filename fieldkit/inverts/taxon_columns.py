"""The columns that name a row's taxon. Of all the names that a row gives, the finest wins."""

from collections import defaultdict
from collections.abc import Sequence

from fieldkit.importers.datatable import DataTable
from fieldkit.importers.roles import Role, has_role
from fieldkit.inverts.arithmetic.names import (
    is_a_taxon,
    is_above_genus,
    is_only_a_tag,
    lineage,
    name_key,
    name_keys,
)
from fieldkit.inverts.columns import Columns

Names = tuple[str, ...]  # from the highest rank down

_NAMES_TO_JUDGE_BY = 500
_RANKS = (Role.PHYLUM, Role.ORDER, Role.FAMILY, Role.GENUS, Role.SPECIES)


class TaxonColumns:
    """`headings` is empty if the table has no taxon in each row."""

    def __init__(self, columns: Columns) -> None:
        table = columns.table
        ranks = [name for role in _RANKS for name in columns.fitting(role) if not table.is_numeric(name)]
        headed = [name for name in columns.fitting(Role.TAXON) if not table.is_numeric(name)]
        others = [name for name in columns.spare if name not in (*ranks, *headed) and not has_role(name, Role.NOTE)]
        by_content = [name for name in (*headed, *others) if holds_taxa(table.columns[name])]
        if columns.chosen.taxon:
            by_content = [table.require(columns.chosen.taxon)]
        # A common name or a code serves only where nothing else names the taxon.
        headed = [name for name in headed if not ranks or has_role(name, Role.TAXON)]
        self.ranks, self.named = ranks, by_content or headed[:1]
        if not (self.named or any(holds_taxa(table.columns[name]) for name in ranks)) and _has_taxa_as_headings(table):
            self.ranks = []  # a sample's class, or the order in which it was taken
        self.headings = [*self.ranks, *self.named]

    def names(self, table: DataTable) -> list[Names]:
        """Each row's names. A row that has only `unknown` or the like keeps that word."""
        rows = list(zip(*(table.columns[heading] for heading in self.headings), strict=True))
        ranked = {cells: self._ranked(cells) for cells in set(rows)}
        members: dict[str, set[str]] = defaultdict(set)
        for cells, names in ranked.items():
            if self.named and names:
                members[cells[len(self.ranks)]].add(name_key(names[-1]))
        found = {}
        for cells, names in ranked.items():
            given = list(filter(name_keys, cells[len(self.ranks) :]))
            for name in given:
                # A second column of names may refine the first, but not overrule it.
                if name == given[0] or name_key(names[-1]) in lineage((name,)):
                    names = _with_name(names, name, is_group=len(members[name]) > 1)
            found[cells] = names or tuple(filter(None, cells))[:1]
        return [found[cells] for cells in rows]

    def groups(self, table: DataTable) -> list[Names]:
        """Each row's phylum, class and order."""
        higher = [table.columns[name] for name in self.ranks if has_role(name, Role.PHYLUM, Role.ORDER)]
        return list(zip(*higher, strict=True)) if higher else [()] * len(table)

    def _ranked(self, cells: Sequence[str]) -> Names:
        names: Names = ()
        for heading, cell in zip(self.ranks, cells, strict=False):
            if not name_keys(cell):
                continue
            if has_role(heading, Role.SPECIES) and (not names or is_above_genus(name_key(names[-1]))):
                names += tuple(filter(_is_a_genus, cells[len(self.ranks) :]))[:1]
            if names and is_only_a_tag(cell):
                cell = f"{names[-1]} {cell}"
            elif names and has_role(heading, Role.SPECIES):
                cell = _species(names[-1], cell)
            names += (cell,)
        return names


def holds_taxa(cells: Sequence[str]) -> bool:
    names = [
        name
        for name in list(dict.fromkeys(cells))[:_NAMES_TO_JUDGE_BY]
        if any(map(str.isalpha, name)) and name_keys(name)
    ]
    return 2 * sum(map(is_a_taxon, names)) >= len(names) > 0


def _is_a_genus(name: str) -> bool:
    return is_a_taxon(name) and len(name_keys(name)) == 1 and not is_above_genus(name_key(name))


def _has_taxa_as_headings(table: DataTable) -> bool:
    return any(map(is_a_taxon, table.columns))


def _species(above: str, cell: str) -> str:
    """`rhodani` and `B. rhodani` are joined to their genus."""
    genus, (first, *rest) = name_keys(above)[-1], cell.replace("_", " ").replace(". ", ".").replace(".", ". ").split()
    if rest and first.casefold() == f"{genus[0]}.":
        return f"{genus.capitalize()} {' '.join(rest)}"
    is_whole = genus in name_keys(cell) or (first[0].isupper() and len(name_keys(cell)) > 1 and cell != cell.upper())
    if is_whole or (is_a_taxon(cell) and first[0].isupper()):
        return cell
    return f"{genus.capitalize()} {cell[0].lower()}{cell[1:]}"


def _with_name(names: Names, name: str, *, is_group: bool) -> Names:
    """Put a name of no stated rank in its place. `is_group` says that the file gives it to several taxa."""
    if not names:
        return (name,)
    if name_key(name) in lineage(names):
        return names
    if is_only_a_tag(name):
        return (*names, f"{names[-1]} {name}")
    finest = name_key(names[-1])
    if finest in lineage((name,)):
        is_finer = True
    elif is_a_taxon(name):
        is_finer = is_above_genus(finest) or not is_above_genus(name_key(name))
    else:  # a common name, or a genus that is not known
        is_finer = is_above_genus(finest) and not is_group
    return (*names, name) if is_finer else (name, *names)

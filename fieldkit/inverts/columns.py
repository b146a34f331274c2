"""Finding and reading the columns of a table of taxa: names, counts and tolerances."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from fieldkit.errors import FileError
from fieldkit.importers.datatable import DataTable
from fieldkit.importers.roles import COORDINATES, Role, has_role, headings_for, without_unit, words_of
from fieldkit.inverts.arithmetic.indices import name_key
from fieldkit.survey.wording import quoted, some_of, squash

UNHEADED = "column A"  # what the reader calls a first column that has no heading
RANKS = ("phylum", "class", "subclass", "order", "suborder", "family", "subfamily", "tribe", "genus", "species")

# Numbers that stand beside the counts in a wide table: by their role, or by a word of their heading.
_OTHER_ROLES = (Role.ID, Role.TAXON, Role.COUNT, Role.TOTAL, Role.PERIOD, Role.DEPTH, *COORDINATES)
_MEASUREMENTS = ("day", "time", "ph", "temp", "temperature", "width", "altitude", "area", "oxygen", "conductivity")
_INDICES = ("hbi", "fbi", "qhei", "richness", "ept", "pct")
_SERIAL_NUMBERS = ("no", "code", "tsn", "mile")
_OTHER_WORDS = frozenset((*_MEASUREMENTS, *_INDICES, *_SERIAL_NUMBERS))
_COUNT_LIKE = re.compile(r"-|[-+\d.,\s]*\d([eE][-+]?\d+)?")
_FLAGS = dict.fromkeys(("y", "yes", "true", "1"), True) | dict.fromkeys(("n", "no", "false", "0"), False)


def column_for(table: DataTable, role: Role) -> str | None:
    """The column with a role. `Site (upper)` beside `Site (lower)` has none: those are samples of a wide table."""
    headings = headings_for(role, table.columns)
    alike = Counter(map(without_unit, headings))
    return next((each for each in headings if "(" not in each or alike[without_unit(each)] == 1), None)


def columns_named(table: DataTable, names: Sequence[str]) -> list[str]:
    return [heading for heading in map(table.find, names) if heading]


def _is_other_number(word: str) -> bool:
    """A single letter says nothing here: there may be a sample X, or a Baetis sp. Y."""
    return word in _OTHER_WORDS or (len(word) > 1 and has_role(word, *_OTHER_ROLES))


def could_be_taxon(heading: str) -> bool:
    """Not if any word of it names another kind of number, as in `Water temp`."""
    if "%" in heading or has_role(heading, *_OTHER_ROLES):
        return False
    return not any(map(_is_other_number, words_of(heading)))


def could_be_sample(heading: str) -> bool:
    """`Taxon ID` and `Grand Total` are not samples, but `Long Creek` and `Mile 4` may be."""
    if any(map(str.isdigit, heading)):
        return True
    return not has_role(heading, Role.TOTAL) and not all(map(_is_other_number, words_of(heading)))


def holding_counts(table: DataTable, headings: Sequence[str]) -> list[str]:
    """Those of a wide table's columns that hold a number or a dash, or are headed by a family's name."""
    columns = [
        name
        for name in headings
        if name != UNHEADED
        and (name_key(name).endswith("idae") or any(map(_COUNT_LIKE.fullmatch, table.columns[name])))
    ]
    if not columns:
        raise FileError(
            f"{table.source} has no counts that fieldkit can find. It needs the columns taxon and count; or a column"
            " of taxa and one for each sample; or a row for each sample and a column for each taxon."
        )
    return columns


def refuse_rows(table: DataTable, rows: Sequence[int], fault: str) -> None:
    if rows:
        raise FileError(f"{table.source}, {some_of([table.places[row] for row in rows])}: {fault}.")


def taxon_names(table: DataTable, ranks: Sequence[str]) -> list[tuple[str, ...]]:
    """Each row's names from the highest rank down. A bare epithet under `species` is joined to its genus."""
    genus, species, names = table.find("genus"), table.find("species"), []
    for row in range(len(table)):
        cells = {rank: table.columns[rank][row] for rank in ranks}
        cells = {rank: cell for rank, cell in cells.items() if squash(cell) not in ("", "na")}
        if genus in cells and species in cells and (" " not in cells[species] or cells[species][0].islower()):
            cells[species] = f"{cells[genus]} {cells[species].removeprefix(cells[genus])}".strip()
        names.append(tuple(cells.values()))
    return names


def counts_in(table: DataTable, column: str) -> list[float]:
    """An empty cell, NA or a dash is none."""
    dashless = table.with_columns({column: ["" if cell == "-" else cell for cell in table.columns[column]]})
    counts = [0 if math.isnan(count) else count for count in dashless.numbers(column)]
    negative = [row for row, count in enumerate(counts) if count < 0]
    refuse_rows(table, negative, f"a negative count under {quoted(column)}")
    return counts


def flags_in(table: DataTable, column: str) -> list[bool | None]:
    cells = [cell.casefold() for cell in table.columns[column]]
    unreadable = [row for row, cell in enumerate(cells) if cell and cell not in _FLAGS]
    refuse_rows(table, unreadable, f"{column} should be Y or N")
    return [_FLAGS.get(cell) for cell in cells]


def tolerances_in(table: DataTable, column: str) -> list[float | None]:
    values = table.numbers(column)
    outside = [row for row, value in enumerate(values) if value < 0 or value > 10]
    refuse_rows(table, outside, f"{column} should be 0 to 10")
    return [None if math.isnan(value) else value for value in values]

"""The one table reader: finds the headings in a sheet, whichever way round it is laid out."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from itertools import zip_longest
from pathlib import Path

from fieldkit.errors import FileError
from fieldkit.importers.sheets import Rows, Sheet, read_sheet
from fieldkit.survey.wording import counted, quoted, some_of, squash

Meaning = Callable[[str], str | None]  # the key that a heading stands for, if the caller knows it

_TITLE_ROWS = 50
_SUMMARY_WORDS = ("total", "totals", "grandtotal", "sum", "mean", "average")
_DATE_LIKE = re.compile(r"\d[-/. ]\w+[-/. ]\d")
_CORNER_WORDS = ("key", "field", "attribute", "variable")


@dataclass(frozen=True)
class FileColumn:
    heading: str
    cells: list[str]
    place: int  # its column in the file, or its row when each record is a column; from 1


@dataclass(frozen=True)
class FileTable:
    columns: list[FileColumn]
    places: list[int]  # where each record is in the file
    transposed: bool  # a record in each column, and a field in each row
    source: str
    separator: str | None
    notes: list[str] = field(default_factory=list)

    def record_at(self, record: int) -> str:
        return f"column {_letters(self.places[record])}" if self.transposed else f"row {self.places[record]}"

    def cell_at(self, record: int, column: FileColumn) -> str:
        if not column.place:  # built by a map
            return f"{self.record_at(record)} ({column.heading})"
        row, letter = (column.place, self.places[record]) if self.transposed else (self.places[record], column.place)
        return f"row {row}, column {_letters(letter)} ({column.heading})"


def _letters(column: int) -> str:
    return (_letters((column - 1) // 26) if column > 26 else "") + chr(ord("A") + (column - 1) % 26)


def read_table(
    path: Path,
    meaning: Meaning,
    *,
    encoding: str | None = None,
    code_page: str | None = None,
    sheet: str | None = None,
    preferred: tuple[str, ...] = (),
) -> FileTable:
    """Read a CSV or XLSX table. The headings are the row, or the first column, where `meaning` knows most."""
    known = cache(lambda cell: meaning(cell) if 0 < len(cell) < 200 else None)

    def best_row(rows: Rows) -> tuple[int, int]:
        """The greatest number of known headings in a row, and the first row that has it."""
        filled = [number for number, row in enumerate(rows[:5000]) if any(row)][:_TITLE_ROWS]
        counts = {number: len(set(map(known, set(rows[number]))) - {None}) for number in filled}
        return max(((count, number) for number, count in counts.items()), key=lambda best: best[0], default=(0, 0))

    def first_column(rows: Rows) -> tuple[int, int]:
        """The same for the first columns, where a worksheet has its keys."""
        return best_row([[row[n] for row in rows[:2000] if len(row) > n] for n in range(4)])

    def fit(rows: Rows) -> int:
        wide = [row for row in rows if len(row) > 1]  # a wrong separator leaves one cell in each row
        return max(best_row(rows)[0], first_column(wide)[0])

    read = read_sheet(path, fit, encoding=encoding, code_page=code_page, sheet=sheet, preferred=preferred)
    if not any(read.rows):
        raise FileError(f"{path} is empty.")
    (across, header), (down, key_column) = best_row(read.rows), first_column(read.rows)
    if not across and not down:
        first = [quoted(cell) for cell in next(row for row in read.rows if row) if cell]
        raise FileError(
            f"{path} has no headings that this form knows; it starts with {some_of(first)}. Name the columns by the"
            " form's keys, or give --map."
        )
    return _by_column(path, read, key_column, known) if down > across else by_row(path, read, header)


def by_row(path: Path, read: Sheet, header: int) -> FileTable:
    headings = read.rows[header]
    places = [n + 1 for n in range(header + 1, len(read.rows)) if any(read.rows[n]) and read.rows[n] != headings]
    notes = _titles(sum(map(any, read.rows[:header])))
    while len(places) > 1 and len(headings) > 2 and _is_footer(read.rows[places[-1] - 1]):
        notes.append(f"Passed over row {places[-1]}, a footer: {quoted(read.rows[places.pop() - 1][0])}.")
    records = [read.rows[place - 1] for place in places]
    if read.separator and (long := [str(place) for place in places if len(read.rows[place - 1]) > len(headings)]):
        raise FileError(
            f"{path}: row {some_of(long)} has more cells than there are headings. Give every column a heading, and"
            f" put quotation marks round a value that holds {quoted(read.separator)}."
        )
    columns = [
        FileColumn(heading or f"column {_letters(place)}", cells, place)
        for place, (heading, *cells) in enumerate(zip_longest(headings, *records, fillvalue=""), 1)
        if heading or any(cells)
    ]
    return FileTable(columns, places, False, read.source, read.separator, notes)


def _is_footer(row: list[str]) -> bool:
    """A lone note under the table, or a line of totals. One word alone, or a row with a date, may be a record."""
    if len(row) == 1:
        return not re.fullmatch(r"[\w./-]+", row[0])
    return squash(row[0]) in _SUMMARY_WORDS and not any(map(_DATE_LIKE.search, row))


def _by_column(path: Path, read: Sheet, key_column: int, known: Meaning) -> FileTable:
    for row in read.rows:
        # Section letters or labels may stand to the left of the keys. A record there would be lost.
        if row[key_column:] and known(row[key_column]) == "date" and any(map(_DATE_LIKE.search, row[:key_column])):
            raise FileError(
                f"{path} has data to the left of its keys, in column {_letters(key_column + 1)}. Move the keys first."
            )
    rows = [(place, row[key_column:]) for place, row in enumerate(read.rows, 1) if any(row[key_column:])]
    keyed = [row for _, row in rows if known(row[0])]
    labels = sum(len(row) > 1 and known(row[1]) == known(row[0]) for row in keyed)
    named_label = any(squash(row[0]) in _CORNER_WORDS and row[1:2] and squash(row[1]) == "label" for _, row in rows)
    named_label |= any(row[1:2] and known(row[0]) == known(row[1]) == "date" for row in keyed)  # no date reads "Date"
    start = 2 if named_label or 2 * labels > len(keyed) else 1
    width = max(len(row) for row in keyed)
    # Above the first known key, only a row with a value for every record is data. The rest is titles.
    first = next(n for n, (_, row) in enumerate(rows) if known(row[0]) or _is_full(row, start, width))
    rows, titles = rows[first:], first
    width = max(len(row) for _, row in rows)
    used = [n for n in range(start, width) if any(len(row) > n and row[n] for _, row in rows)]
    columns = []
    for place, row in rows:
        row += [""] * (width - len(row))
        cells = row[start:] if len(used) == width - start else [row[n] for n in used]
        if any(cells) or known(row[0]):  # anything else is a section heading
            columns.append(FileColumn(row[0] or f"row {place}", cells, place))
    return FileTable(columns, [key_column + n + 1 for n in used], True, read.source, read.separator, _titles(titles))


def _is_full(row: list[str], start: int, width: int) -> bool:
    return len(row) == width > start and all(row) and squash(row[0]) not in _CORNER_WORDS


def _titles(rows: int) -> list[str]:
    return [f"Passed over {counted(rows, 'title row')} above the data."] if rows else []

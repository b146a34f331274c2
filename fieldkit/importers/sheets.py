"""A sheet of any file as rows of text, its limits, and which sheet to read. `NA` and `007` stay as written."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path

from fieldkit.errors import FileError
from fieldkit.survey.fields import LONGEST_TEXT
from fieldkit.survey.wording import quoted, some_of

MOST_BYTES = 200_000_000
MOST_UNZIPPED_BYTES = 2_000_000_000
MOST_ROWS = 250_000
MOST_CELLS = 25_000_000
FIRST_ROWS = 60  # by which a sheet is judged

Rows = list[list[str]]
Fit = Callable[[Rows], int]  # how well some rows match what the caller is looking for


@dataclass(eq=False)
class Sheet:
    """A CSV file, a sheet of a workbook, or a layer of a GIS file. It is read when it is first needed."""

    path: Path
    title: str
    source: str  # how it is read, for the user: "encoding utf-8" or "sheet 'Data'"
    read: Callable[[], Iterable[list[str]]]
    separator: str | None = None  # of a CSV file
    is_aside: bool = False  # hidden in its workbook, or a GPS track, so it is read only by name
    notes: list[str] = field(default_factory=list)

    @cached_property
    def first_rows(self) -> Rows:
        """None are given for a sheet that cannot be read. That matters only if it is chosen."""
        with suppress(FileError):
            return _within_limits(self.path, islice(self.read(), FIRST_ROWS))
        return []

    @cached_property
    def rows(self) -> Rows:
        return _within_limits(self.path, self.read())


def letters(column: int) -> str:
    """A column's name in a spreadsheet. A is 1."""
    return (letters((column - 1) // 26) if column > 26 else "") + chr(ord("A") + (column - 1) % 26)


def check_bytes(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise FileError(f"{path} is over the limit of {MOST_BYTES // 10**6} MB. Split it.")


def check_unzipped_bytes(path: Path, size: int) -> None:
    if size > MOST_UNZIPPED_BYTES:
        raise FileError(f"{path} unpacks to over {MOST_UNZIPPED_BYTES // 10**9} GB. Split it.")


def check_size(path: Path, rows: int, cells: float) -> None:
    if rows > MOST_ROWS or cells > MOST_CELLS:
        raise FileError(f"{path} is over the limit of {MOST_ROWS:,} rows or {MOST_CELLS:,} cells. Split it.")


def check_extent(path: Path, last_row: int, last_column: int) -> None:
    """A workbook's reader holds every cell up to the last row and column that are used, filled or not."""
    if last_row * last_column > MOST_CELLS:
        raise FileError(
            f"{path} reaches to row {last_row:,} and column {letters(last_column)}, which is over the limit of"
            f" {MOST_CELLS:,} cells. Delete any stray cell far from the table, or split it."
        )


def _within_limits(path: Path, rows: Iterable[list[str]]) -> Rows:
    kept: Rows = []
    cells = filled = 0
    for row in rows:
        while row and not row[-1]:
            row.pop()
        kept.append(row)
        cells, filled = cells + len(row), filled + bool(row)
        check_size(path, filled, cells if len(kept) <= 2**21 else math.inf)
        if row and len(max(row, key=len)) > LONGEST_TEXT:
            raise FileError(f"{path}, row {len(kept)}, has a cell over the limit of {LONGEST_TEXT:,} characters.")
    return kept


def sheet_named(sheets: Sequence[Sheet], *names: str) -> Sheet | None:
    by_title = {sheet.title.casefold().strip(): sheet for sheet in reversed(sheets)}
    return next((by_title[name] for name in (name.casefold().strip() for name in names) if name in by_title), None)


def choose_sheet(sheets: Sequence[Sheet], fit: Fit, wanted: str | None, preferred: Sequence[str] = ()) -> Sheet:
    """The sheet that was asked for, or that has a preferred name, or else the only one that fits."""
    if wanted is not None and not (len(sheets) == 1 and sheets[0].separator):
        if sheet := sheet_named(sheets, wanted):
            return sheet
        raise FileError(f"{sheets[0].path} has no sheet {quoted(wanted)}. It has: {_titles(sheets)}.")
    shown = [sheet for sheet in sheets if not sheet.is_aside] or list(sheets)
    if len(shown) == 1:
        return shown[0]
    if best := sheet_named(shown, *preferred):
        rivals = [best, *(sheet for sheet in shown if sheet is not best and _has_same_headings(sheet, best))]
    else:
        fits = {sheet: fit(sheet.first_rows) for sheet in shown}
        unread = [sheet for sheet in shown if not sheet.first_rows and any(sheet.rows)]  # raises its own fault
        best = max(shown, key=fits.__getitem__)
        rivals = [sheet for sheet in shown if sheet in unread or (fits[sheet] > 1 and 2 * fits[sheet] > fits[best])]
    if len(rivals) > 1 and len({sheet.path for sheet in rivals}) > 1:
        raise FileError(f"{some_of([str(sheet.path) for sheet in rivals])} are alike. Import them one at a time.")
    if len(rivals) > 1:
        raise FileError(f"{best.path} has data on the sheets {_titles(rivals)}. Choose one with --sheet.")
    return rivals[0] if rivals else best


def sheets_not_used(sheets: Sequence[Sheet], used: Sequence[Sheet]) -> list[str]:
    """A note that names them, if there are any."""
    others = [quoted(sheet.title) for sheet in sheets if sheet not in used]
    return [f"{'Sheets' if len(others) > 1 else 'Sheet'} not used: {some_of(others, 30)}."] if others else []


def _titles(sheets: Sequence[Sheet]) -> str:
    return some_of([sheet.title for sheet in sheets], 30)


def _has_same_headings(one: Sheet, other: Sheet) -> bool:
    """Along their top, or down their side as in the template and the worksheet."""
    ours, theirs = ([row for row in sheet.first_rows[:12] if row] for sheet in (one, other))
    if not (ours and theirs):
        return False
    side = [row[0] for row in theirs]
    if side[:2] == ["site", "date"]:
        return side == [row[0] for row in ours]
    top = list(filter(None, theirs[0]))
    return len(top) > 1 and top == list(filter(None, ours[0]))

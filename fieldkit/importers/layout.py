"""A table with a record in each row: its headings, which may take several rows, and the rows that are its data."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise, zip_longest

from fieldkit.errors import FileError
from fieldkit.importers.footers import data_rows
from fieldkit.importers.parameters import has_a_parameter_in_each_row, spread_parameters, with_own_units_and_signs
from fieldkit.importers.roles import Role, changes_meaning, has_role
from fieldkit.importers.sheets import Rows, Sheet, letters
from fieldkit.importers.table import FileColumn, FileTable, unheaded
from fieldkit.survey.dates import is_date
from fieldkit.survey.numbers import NOT_A_NUMBER, is_number
from fieldkit.survey.units import find_unit
from fieldkit.survey.wording import counted, quoted, some_of, squash

Meaning = Callable[[str], str | None]  # the key that a heading stands for, if the caller knows it

_ROWS_TO_JUDGE_BY = 50
_MOST_HEADING_ROWS = 4
_NO_UNIT = ("", "unit", "units", "su", "ph", "phunits", "text", "na", "none", "count", "yn", "hhmm")
_DATE_PATTERNS = ("ddmmyyyy", "mmddyyyy", "yyyymmdd", "ddmmyy", "mmddyy")


def nothing_known(_: str) -> None:
    return None


@dataclass
class _Headings:
    """The rows that head a table, each padded to its width."""

    names: list[str]
    first: int  # their rows in the sheet, from 0
    last: int
    above: list[str] = field(default_factory=list)
    units: list[str] = field(default_factory=list)
    dates: list[str] = field(default_factory=list)


def first_full_row(rows: Rows) -> int:
    """Where the headings start in a table that could hold anything: the first row that is nearly full."""
    filled = [sum(map(bool, row)) for row in rows[:200]]
    most = max(filled)
    for number, count in enumerate(filled):
        if 1.25 * count >= most or len(rows[number]) > count == most - 1 > 0:  # R leaves the first heading empty
            return number
        if count > 1 and _is_lower_heading(rows, number, number + 1, nothing_known):
            return number
    return 0


def by_row(sheet: Sheet, header: int, known: Meaning = nothing_known) -> FileTable:
    """The table whose headings are at this row of the sheet, and perhaps at those beside it."""
    rows = sheet.rows
    headings = _find_headings(rows, header, known)
    notes = [*sheet.notes, *titles_note(sum(map(any, rows[: headings.first])))]
    if headings.first < headings.last:
        notes.append(f"Took rows {headings.first + 1} to {headings.last + 1} together as the headings.")
    places, passed_over = data_rows(rows, headings.last + 1, rows[headings.first : headings.last + 1])
    records = [rows[place - 1] for place in places]
    _refuse_split_cells(sheet, len(headings.names), places)
    names = _joined(headings, known)
    columns = []
    for index, (name, *cells) in enumerate(zip_longest(names, *records, fillvalue="")):
        if name or any(cells):
            unit, above, date = (_at(row, index) for row in (headings.units, headings.above, headings.dates))
            columns.append(FileColumn(name or unheaded(index + 1), cells, index + 1, unit, above, date))
    for column in columns:
        if not column.has_heading and column.place > 1:
            strays = [f"{letters(column.place)}{p}" for p, cell in zip(places, column.cells, strict=True) if cell]
            notes.append(f"There is no heading above {some_of(strays, 3)}.")
    table = FileTable(sheet, columns, places, notes=notes + passed_over)
    return spread_parameters(table) if has_a_parameter_in_each_row(names) else with_own_units_and_signs(table)


def titles_note(rows: int) -> list[str]:
    return [f"Passed over {counted(rows, 'title row')} above the data."] if rows else []


def is_units_row(cells: Sequence[str]) -> bool:
    """Whether these cells, which lie beside the headings, name units and hold no data."""
    named = [cell for cell in cells if squash(cell) not in (*_NO_UNIT, *_DATE_PATTERNS) or cell == "%"]
    units = [cell for cell in named if find_unit(cell)]
    if any(is_number(cell) or is_date(cell) for cell in named):
        return False
    is_labelled = bool(cells) and (not cells[0] or cells[0] not in named or cells[0] in units)
    # A, C, F, G, K and M are also codes, so one such letter beside other words says nothing.
    return bool(units) and 2 * len(units) >= len(named) and (is_labelled or len(set(units)) > 1)


def unit_in(cell: str) -> str:
    """A cell of a row of units, or nothing if it says that there is none."""
    return "" if squash(cell) in _NO_UNIT and cell not in ("%", "‰") else cell.strip("()[] ")


def _at(row: Sequence[str], index: int) -> str:
    return row[index] if index < len(row) else ""


def _find_headings(rows: Rows, header: int, known: Meaning) -> _Headings:
    headings = _Headings(list(rows[header]), header, header)
    if header and _is_upper_heading(rows[header - 1], rows[header], known):
        headings.above, headings.first = _spread(rows[header - 1], rows[header]), header - 1
    for number in range(header + 1, min(header + _MOST_HEADING_ROWS, len(rows) - 1)):
        row, numeric = rows[number], _numeric_columns(rows, number + 1)
        if not headings.units and is_units_row(row) and _lies_over_numbers(rows, number):
            headings.units = list(map(unit_in, row))
        elif not headings.dates and len(numeric) > 0 and _is_dates_row(row, numeric):
            headings.dates = [cell if index in numeric else "" for index, cell in enumerate(row)]
        elif not headings.above and _is_lower_heading(rows, header, number, known):
            headings.above, headings.names = _spread(headings.names, row), list(row)
        elif not headings.units and _has_words_only_over_numbers(row, numeric):
            headings.units = list(map(unit_in, row))  # which are asked about, since none is known
        else:
            break
        headings.last = number
    headings.names += [""] * (len(headings.above) - len(headings.names))
    return headings


def _figures(cell: str) -> bool:
    return is_number(cell.lstrip("<>≤≥~ ").rstrip("% "))


def _numeric_columns(rows: Rows, start: int) -> list[int]:
    """The columns in which most cells from this row on are numbers."""
    sample = list(islice(filter(None, islice(rows, start, None)), _ROWS_TO_JUDGE_BY))
    return [
        index
        for index, cells in enumerate(zip_longest(*sample, fillvalue=""))
        if 2 * sum(map(_figures, cells)) > sum(cell.lower() not in ("", "-", *NOT_A_NUMBER) for cell in cells)
    ]


def _lies_over_numbers(rows: Rows, number: int) -> bool:
    below = rows[number + 1 : number + _ROWS_TO_JUDGE_BY]
    units = [index for index, cell in enumerate(rows[number]) if find_unit(cell)]
    return not rows[number][0] or any(_figures(_at(row, index)) for row in below for index in units)


def _has_words_only_over_numbers(row: list[str], numeric: list[int]) -> bool:
    filled = {index: cell for index, cell in enumerate(row) if cell}
    are_words = all(cell.lstrip("°(")[:1].isalpha() and cell.lower() not in NOT_A_NUMBER for cell in filled.values())
    return bool(filled) and are_words and 0 not in filled and set(numeric).issuperset(filled)


def _is_dates_row(row: list[str], numeric: list[int]) -> bool:
    cells = [cell for index in numeric if (cell := _at(row, index))]
    return 2 * len(cells) > len(numeric) and all(is_date(cell) and not is_number(cell) for cell in cells)


def _known_count(upper: Sequence[str], lower: Sequence[str], known: Meaning) -> int:
    names = _joined(_Headings([*lower, *[""] * (len(upper) - len(lower))], 0, 0, _spread(upper, lower)), known)
    return len(set(map(known, names)) - {None})


def _spans_columns(upper: Sequence[str], lower: Sequence[str]) -> bool:
    """Whether an upper heading stands over several lower ones, by being merged or by leaving the next cells empty."""
    return any(one and one == other for one, other in pairwise(_spread(upper, lower)))


def _is_upper_heading(upper: list[str], lower: list[str], known: Meaning) -> bool:
    labels = [cell for cell in upper if cell]
    if not labels or labels == upper[:1] or any(label.endswith(":") for label in labels):
        return False
    names = [cell for cell in lower if cell]
    fills_a_gap = any(above and not _at(lower, index) for index, above in enumerate(upper))
    if len(set(names)) < len(names) or (len(labels) > 1 and (fills_a_gap or not upper[0])):
        return True
    is_merged = any(one and one == other for one, other in pairwise(upper))
    return is_merged or _known_count(upper, lower, known) > _known_count([], lower, known)


def _is_lower_heading(rows: Rows, header: int, number: int, known: Meaning) -> bool:
    upper, lower = rows[header], rows[number] if number < len(rows) - 1 else []
    if not lower or any(_figures(cell) or is_date(cell) for cell in lower):
        return False
    if known is not nothing_known and _known_count(upper, lower, known) > _known_count([], upper, known):
        return True
    numeric = _numeric_columns(rows, number + 1)
    named = [index for index in numeric if _at(lower, index).lower() not in ("", "-", *NOT_A_NUMBER)]
    if len(named) < 2 or not all(index in named or _at(upper, index) for index in numeric):
        return False
    return _spans_columns(upper, lower) or has_role(lower[0], Role.TAXON, Role.REPLICATE, Role.SAMPLE, whole=True)


def _spread(upper: Sequence[str], lower: Sequence[str]) -> list[str]:
    """An upper row with each heading carried rightwards, as a merged cell is saved in CSV."""
    spread, carried = [], ""
    for above, below in zip_longest(upper, lower, fillvalue=""):
        spread.append(above or (carried if below else ""))
        carried = spread[-1] if below and below != above else ""
    return spread


def _joined(headings: _Headings, known: Meaning) -> list[str]:
    """One heading for each column: its own, if that is enough to tell it apart, or else with the one above it."""
    twice = {name for name, count in Counter(headings.names).items() if count > 1}
    names = []
    for index, name in enumerate(headings.names):
        above = _at(headings.above, index)
        both = f"{above} {name}"
        if not (name and above) or above == name:
            names.append(name or above)
        elif find_unit(name) and known(above):
            names.append(f"{above} ({name.strip('()[]')})")
        elif known(both) or known(both := f"{name} {above}"):
            names.append(both)
        elif name in twice or changes_meaning(above):
            names.append(f"{above} {name}")
        else:
            names.append(name)
    twice = {name for name, count in Counter(names).items() if count > 1}
    return [f"{name} {_at(headings.dates, n)}".strip() if name in twice else name for n, name in enumerate(names)]


def _refuse_split_cells(sheet: Sheet, width: int, places: list[int]) -> None:
    """In a CSV file, a cell straight after the last heading may be half of one that held the separator."""
    split = [f"{letters(width + 1)}{place}" for place in places if _at(sheet.rows[place - 1], width)]
    if sheet.separator and split:
        raise FileError(
            f"{sheet.path}: there is no heading above {some_of(split)}. Give that column a heading, or clear it. If it"
            f" is the end of a value that holds {quoted(sheet.separator)}, put quotation marks round the value."
        )

"""Finding a form's headings in a sheet, whichever way round it is laid out."""

import re
from dataclasses import replace
from itertools import pairwise

from fieldkit.errors import FileError
from fieldkit.importers.footers import is_summary
from fieldkit.importers.layout import Meaning, by_row, is_units_row, titles_note, unit_in
from fieldkit.importers.parameters import has_a_parameter_in_each_row
from fieldkit.importers.roles import Role, has_role
from fieldkit.importers.sheets import Rows, Sheet, letters
from fieldkit.importers.table import FileColumn, FileTable
from fieldkit.survey.dates import is_date
from fieldkit.survey.form import ROW
from fieldkit.survey.numbers import is_number
from fieldkit.survey.wording import quoted, some_of, squash

_TITLE_ROWS = 50
_DATE_LIKE = re.compile(r"\d[-/. ]\w+[-/. ]\d")
_CORNER_WORDS = ("key", "field", "attribute", "variable")


def best_row(rows: Rows, known: Meaning) -> tuple[int, int]:
    """The greatest number of known headings in a row, and the first row that has it."""
    filled = [number for number, row in enumerate(rows[:5000]) if any(row)][:_TITLE_ROWS]
    counts = {number: len(set(map(known, set(rows[number]))) - {None}) for number in filled}
    return max(((count, number) for number, count in counts.items()), key=lambda best: best[0], default=(0, 0))


def _best_column(rows: Rows, known: Meaning) -> tuple[int, int]:
    """The same for the first columns, where a worksheet has its keys."""
    return best_row([[row[n] for row in rows[:2000] if len(row) > n] for n in range(4)], known)


def headings_found(rows: Rows, known: Meaning) -> int:
    wide = [row for row in rows if len(row) > 1]  # a wrong separator leaves one cell in each row
    return max(best_row(rows, known)[0], _best_column(wide, known)[0])


def survey_table(sheet: Sheet, known: Meaning) -> FileTable:
    """The headings are the row, or the first column, in which most are known."""
    rows = sheet.rows
    if not any(rows):
        raise FileError(f"{sheet.path} is empty.")
    for number, row in enumerate(rows[:_TITLE_ROWS]):
        if len(row) < 100 and has_a_parameter_in_each_row(row):
            return by_row(sheet, number, known)
    (across, header), (down, key_column) = best_row(rows, known), _best_column(rows, known)
    if not across and not down:
        first = [quoted(cell) for cell in next(row for row in rows if row) if cell]
        raise FileError(
            f"{sheet.path} has no headings that this form knows; it starts with {some_of(first)}. Name the columns by"
            " the form's keys, or say what each is with --column HEADING=KEY."
        )
    row_fields = {key for key in map(known, rows[header]) if key and ROW in key}
    is_a_row_of_data = down == across and 2 * sum(map(is_number, rows[header])) > len(rows[header])
    if (down > across or is_a_row_of_data) and len(row_fields) < 2:
        return _by_column(sheet, key_column, known)
    return _with_the_block_above(by_row(sheet, header, known), rows[:header], known)


def _with_the_block_above(table: FileTable, above: Rows, known: Meaning) -> FileTable:
    """A crew's sheet for one visit gives `Site:`, `Date:` and so on above its table of fish."""
    labels = [
        (label, value)
        for row in above
        for label, value in pairwise(filter(None, row))
        if known(label) and not known(value)
    ]
    keys = {known(column.heading) for column in table.columns}
    if not any(has_role(label, Role.SITE) for label, _ in labels) or any(
        has_role(each.heading, Role.SITE, Role.ID) for each in table.columns
    ):
        return table
    block = [
        FileColumn(label.rstrip(": "), [value] * len(table), 0) for label, value in labels if known(label) not in keys
    ]
    return replace(
        table, columns=[*block, *table.columns], notes=[note for note in table.notes if "title row" not in note]
    )


def _by_column(sheet: Sheet, key_column: int, known: Meaning) -> FileTable:
    for row in sheet.rows:
        # Section letters or labels may stand to the left of the keys. A record there would be lost.
        if row[key_column:] and known(row[key_column]) == "date" and any(map(_DATE_LIKE.search, row[:key_column])):
            raise FileError(
                f"{sheet.path} has data to the left of its keys, in column {letters(key_column + 1)}. Move the keys"
                " first."
            )
    rows = [(place, row[key_column:]) for place, row in enumerate(sheet.rows, 1) if any(row[key_column:])]
    _name_the_top_rows([row for _, row in rows], known)
    keyed = [row for _, row in rows if known(row[0])]
    labels = sum(len(row) > 1 and known(row[1]) == known(row[0]) for row in keyed)
    named_label = any(squash(row[0]) in _CORNER_WORDS and row[1:2] and squash(row[1]) == "label" for _, row in rows)
    named_label |= any(row[1:2] and known(row[0]) == known(row[1]) == "date" for row in keyed)  # no date reads "Date"
    start = 2 if named_label or 2 * labels > len(keyed) else 1
    width = max(len(row) for row in keyed)
    # Above the first known key, only a row with a value for every record is data. The rest is titles.
    first = next((n for n, (_, row) in enumerate(rows) if _starts_the_data(row, start, width, known)), 0)
    rows, notes = rows[first:], [*sheet.notes, *titles_note(first)]
    width = max(len(row) for _, row in rows)
    for _, row in rows:
        row += [""] * (width - len(row))
    sites = next((row for _, row in rows if known(row[0]) == "site"), [""] * width)
    has_units = start < width - 1 and not unit_in(sites[start]) and is_units_row([row[start] for _, row in rows])
    used = [n for n in range(start + 1 if has_units else start, width) if any(row[n] for _, row in rows)]
    naming = [row for _, row in rows if known(row[0]) in ("date", "id")]
    if totals := [n for n in used[1:] if is_summary(sites[n]) and not any(row[n] for row in naming)]:
        used = [n for n in used if n not in totals]
        notes.append(f"Passed over totals in column {some_of([letters(key_column + n + 1) for n in totals])}.")
    columns = []
    for place, row in rows:
        cells = row[start:] if len(used) == width - start else [row[n] for n in used]
        if any(cells) or known(row[0]):  # anything else is a section heading
            columns.append(FileColumn(row[0] or f"row {place}", cells, place, unit_in(row[start]) if has_units else ""))
    return FileTable(sheet, columns, [key_column + n + 1 for n in used], transposed=True, notes=notes)


def _name_the_top_rows(rows: Rows, known: Meaning) -> None:
    """Samples' names, and the dates under them, often have no heading at the side."""
    has_date = any(has_role(row[0], Role.DATE) for row in rows)
    has_site = any(has_role(row[0], Role.SITE, Role.ID) for row in rows)
    for row in rows[:3]:
        cells = list(filter(None, row[1:]))
        if not cells or (row[0] and not has_role(row[0], Role.PARAMETER, Role.SAMPLE)):
            continue
        if not has_date and all(is_date(cell) and not is_number(cell) for cell in cells):
            row[0], has_date = "date", True
        elif not has_site:
            row[0], has_site = "site", True


def _starts_the_data(row: list[str], start: int, width: int, known: Meaning) -> bool:
    is_full = len(row) == width > start and all(row)
    return squash(row[0]) not in _CORNER_WORDS and bool(known(row[0]) or is_full)

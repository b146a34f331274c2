"""A blank workbook for colleagues without fieldkit. It is the worksheet with drop-down lists, so import reads it."""

import datetime
import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from fieldkit.reports.code_list import add_code_sheet
from fieldkit.reports.worksheet import FROZEN, add_heading, start_sheet, under_headings
from fieldkit.survey.fields import LONGEST_TEXT, Field
from fieldkit.survey.form import Form
from fieldkit.writers.endings import WORKBOOKS, check_ending
from fieldkit.writers.workbook import Book, SheetWriter, Styled, new_workbook

SURVEYS, REPEATED_ROWS = 200, 40

_PRINTED_SURVEYS = 4
_LONGEST_PROMPT, _LONGEST_TITLE = 255, 32  # Excel's limits


def write_blank_workbook(form: Form, path: Path) -> None:
    check_ending(path, WORKBOOKS)
    with new_workbook(path, "blank workbook") as book:
        book.workbook.set_properties({"comments": "A fieldkit template, to be filled in"})
        sheet = start_sheet(book, form, SURVEYS)
        sheet.printed_columns = 2 + _PRINTED_SURVEYS
        _add_guide(book, form)
        ranges = add_code_sheet(book, form).ranges
        for cell in under_headings(form, _fields(form)):
            if isinstance(cell, str):
                add_heading(sheet, cell)
            else:
                _add_row(sheet, cell, _validation(cell, ranges))


def _fields(form: Form) -> Iterator[Field]:
    """Links to files mean nothing on another computer, so they are left out."""
    for section in form.sections:
        if section.archive or (section.repeats and any(cell.kind == "file" for cell in section.fields)):
            continue
        rows = [form.row(section, n + 1) for n in range(REPEATED_ROWS)] if section.repeats else [section.fields]
        yield from (cell for row in rows for cell in row if cell.kind != "file")


def _add_row(sheet: SheetWriter, cell: Field, validation: Mapping[str, Any]) -> None:
    # In a cell that is not formatted as text, Excel turns 007 into 7, 1-2 into a date and +RI into a formula.
    style = "day" if cell.kind == "date" else "left" if cell.is_numeric else "left+text"
    sheet.sheet.set_row(sheet.rows, None, sheet.book.format(f"{style}+band" if cell.key in FROZEN else style))
    sheet.sheet.data_validation(sheet.rows, 2, sheet.rows, len(sheet.widths) - 1, validation)
    label = f"{cell.full_label} [optional]" if cell.need == "optional" else cell.full_label
    sheet.append([Styled(cell.key, "heading" if cell.key in FROZEN else "faint"), Styled(label, _weight(cell))])


def _weight(cell: Field) -> str:
    return "heading" if cell.key in FROZEN else "faint" if cell.need == "optional" else "left"


def _prompt(cell: Field) -> str:
    if not cell.codes:
        return f"{cell.accepts[0].upper()}{cell.accepts[1:]}. {cell.help}"
    several = "" if cell.most == 1 else "Join several with +. "
    meanings = "; ".join(
        value if value.replace("_", " ") == meaning else f"{value} {meaning}"
        for value, meaning in cell.codes.meanings.items()
    )
    fits = len(several + meanings) < _LONGEST_PROMPT
    return f"{several}{meanings if fits else 'The sheet Codes says what each code means'}. {cell.help}"


def _validation(cell: Field, ranges: Mapping[int, str]) -> dict[str, Any]:
    rule: dict[str, Any] = {"validate": "length", "criteria": "<=", "value": LONGEST_TEXT}
    if cell.codes:  # a list cannot check several codes in one cell, or other words; import does
        rule = {"validate": "list", "source": ranges[id(cell.codes)]}
        rule["show_error"] = cell.most == 1 and not cell.extendable
    elif cell.is_numeric:
        low, high = cell.limits.low, cell.limits.high
        rule = {"validate": "integer" if cell.kind == "integer" else "decimal", "criteria": "between"}
        rule |= {"minimum": -(10**9) if low is None else low, "maximum": 10**9 if high is None else high}
    elif cell.kind == "date":
        rule = {"validate": "date", "criteria": ">=", "value": datetime.date(1901, 1, 1)}
    return rule | {
        "input_title": textwrap.shorten(cell.label, _LONGEST_TITLE, placeholder="..."),
        "input_message": textwrap.shorten(_prompt(cell), _LONGEST_PROMPT, placeholder="..."),
        "error_message": textwrap.shorten(f"This takes {cell.accepts}.", _LONGEST_PROMPT, placeholder="..."),
    }


def _add_guide(book: Book, form: Form) -> None:
    sheet = SheetWriter(book, "Read me", [100])
    sheet.fit_page_width(portrait=True)
    sheet.append([f"{form.title}: how to fill it in"], "section")
    for sentence in (
        f"Enter each survey in its own column of the sheet '{form.name}', from column C. Start with the site and date.",
        "Select a cell to see what it takes. Pick a code from its list, or type it. Join several codes with +.",
        "An empty cell means 'not answered'. For something that you looked for and did not find, enter the code for"
        " absent or none, or a count of 0. To fill a run of cells, select them, type the code and press Ctrl+Enter.",
        "Do not change columns A and B. Rows marked [optional] may be left empty.",
        f"To read it into fieldkit: fieldkit import {form.name} FILE.xlsx",
    ):
        sheet.say(sentence, "")
    sheet.say(f"This is version {form.version} of the form. It is not an official sheet.")

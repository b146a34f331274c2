"""The sheets that say what a form's codes and keys mean."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from xlsxwriter.utility import quote_sheetname

from fieldkit.survey.codes import CodeList
from fieldkit.survey.fields import Field
from fieldkit.survey.form import Form
from fieldkit.survey.wording import some_of
from fieldkit.writers.tabs import Table, write_alone
from fieldkit.writers.workbook import Book, Row, SheetWriter, Styled


class CodeSheet(NamedTuple):
    sheet: SheetWriter
    ranges: dict[int, str]  # by the identity of a code list, the cells that hold its codes


def uses_of_codes(form: Form) -> Iterator[tuple[CodeList, list[str]]]:
    """Each of a form's code lists, and the names of what it is used for."""
    uses: dict[int, tuple[CodeList, dict[str, None]]] = {}
    for section in form.sections:
        for line in section.lines:
            for cell in line.fields:
                if cell and cell.codes:
                    name = cell.label.partition(":")[0].partition(", ")[0]
                    uses.setdefault(id(cell.codes), (cell.codes, {}))[1][name] = None
    return ((codes, list(names)) for codes, names in uses.values())


def code_table(forms: Iterable[Form]) -> Table:
    rows: list[Row] = []
    for form in forms:
        for codes, names in uses_of_codes(form):
            first, *others = codes.codes
            rows.append(
                [
                    Styled(text, "words+ruled off")
                    for text in (form.name, some_of(names, 10), first.value, first.meaning)
                ]
            )
            used_for = some_of(names, 2 if len("".join(names[:2])) < 40 else 1)
            again = [Styled(form.name, "faint"), Styled(used_for, "faint")]  # so that the filter finds every code
            rows += [[*again, code.value, code.meaning] for code in others]
    headings: Row = ["Form", "Used for", "Code", "Meaning"]
    return Table("Codes", "What each code in the data means.", headings, [8, 52, 22, 46], rows, frozen_columns=0)


def add_code_sheet(book: Book, form: Form) -> CodeSheet:
    sheet, ranges, last = write_alone(book, code_table([form])), {}, 1
    sheet.fit_page_width(portrait=True)
    for codes, _ in uses_of_codes(form):
        first, last = last + 1, last + len(codes.codes)
        ranges[id(codes)] = f"={quote_sheetname(sheet.title)}!$C${first}:$C${last}"
    return CodeSheet(sheet, ranges)


def field_table(fields: Iterable[tuple[Form, Field]]) -> Table:
    rows: list[Row] = [[form.name, field.key, field.label, field.unit or None] for form, field in fields]
    headings: Row = ["Form", "Key", "Meaning", "Unit"]
    return Table("Fields", "What each column of the data means.", headings, [8, 36, 62, 10], rows, frozen_columns=0)

"""The sheets that say what a form's codes and keys mean."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from xlsxwriter.utility import quote_sheetname

from fieldkit.survey.codes import CodeList
from fieldkit.survey.fields import Field
from fieldkit.survey.form import Form
from fieldkit.survey.wording import some_of
from fieldkit.writers.workbook import Book, SheetWriter, Styled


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


def add_code_sheet(book: Book, forms: Iterable[Form]) -> CodeSheet:
    sheet, ranges = SheetWriter(book, "Codes", [8, 52, 22, 46], freeze="A2"), {}
    sheet.fit_page_width(portrait=True)
    sheet.append(["Form", "Used for", "Code", "Meaning"], "heading")
    for form in forms:
        for codes, names in uses_of_codes(form):
            first, used_for = sheet.rows + 1, some_of(names, 2 if len("".join(names[:2])) < 40 else 1)
            for code in codes.codes:
                if sheet.rows < first:
                    sheet.append_wrapped([form.name, some_of(names, 10), code.value, code.meaning], "words+ruled off")
                else:  # repeated, so that the filter finds every code of a list
                    again = [Styled(form.name, "faint"), Styled(used_for, "faint")]
                    sheet.append_wrapped([*again, code.value, code.meaning])
            ranges[id(codes)] = f"={quote_sheetname(sheet.title)}!$C${first}:$C${sheet.rows}"
    sheet.filter_from(1)
    return CodeSheet(sheet, ranges)


def add_field_sheet(book: Book, fields: Iterable[tuple[Form, Field]]) -> SheetWriter:
    sheet = SheetWriter(book, "Fields", [8, 36, 62, 10], freeze="A2")
    sheet.fit_page_width(portrait=True)
    sheet.append(["Form", "Key", "Meaning", "Unit"], "heading")
    for form, field in fields:
        sheet.append_wrapped([form.name, field.key, field.label, field.unit or None])
    sheet.filter_from(1)
    return sheet

"""Forms to print: a sheet for each survey, paged like the paper form, or a blank one for a wet day."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from fieldkit.errors import FileError
from fieldkit.progress import Progress
from fieldkit.reports.code_list import add_code_sheet
from fieldkit.reports.paper.blocks import PAGE
from fieldkit.reports.paper.pages import Page, lay_out
from fieldkit.reports.template import Template
from fieldkit.scoring import Rulebook, Score
from fieldkit.store import Store
from fieldkit.survey.form import Form
from fieldkit.survey.survey import Survey
from fieldkit.writers.endings import WORKBOOKS, check_ending
from fieldkit.writers.workbook import FOR_PAPER, Book, SheetWriter, new_workbook

MOST_SHEETS = 1000

# In points. A sheet is fitted to the page's width, so a full page is shrunk by making its columns wider.
_HEIGHT = {"A4": 735, "Letter": 665}
_COLUMN_WIDTH, _LINE, _TALLEST_LINE, _TITLE, _FOOT = 5.6, 11, 26, 20, 14

_KEY = "Empty: not answered.  - or NO: absent.  NV: not visible.  P: present.  E: extensive.  ~ inferred."
_BLANK_KEY = (
    "Ring or write the codes. Write - for what you looked for and did not find: an empty box means 'not answered'."
)


def write_forms(
    store: Store,
    path: Path,
    ids: Sequence[str],
    rulebook: Rulebook,
    template: Template,
    progress: Progress | None = None,
) -> None:
    check_ending(path, WORKBOOKS)
    check_number(len(ids))
    with new_workbook(path, "printed forms", template.look, streamed=False, typeface=FOR_PAPER) as book:
        for done, survey in enumerate(store.surveys(ids), 1):
            add_form_sheet(book, survey, rulebook.score(survey), template)
            if progress:
                progress(done, len(ids))


def check_number(surveys: int) -> None:
    if surveys > MOST_SHEETS:
        advice = "Choose fewer with --river, --site or --date."
        raise FileError(f"That is {surveys:,} printable forms, and the limit is {MOST_SHEETS:,}. {advice}")


def write_blank_form(form: Form, path: Path, template: Template) -> None:
    """The form, and the key to its codes."""
    check_ending(path, WORKBOOKS)
    pages = lay_out(Survey("", form, {}), {}, template.blank.get(form.name), blank=True)
    with new_workbook(path, "blank form", template.look, streamed=False, typeface=FOR_PAPER) as book:
        _write(book, f"{form.name} form", form.title, pages, None)
        add_code_sheet(book, form)


def add_form_sheet(book: Book, survey: Survey, scores: Mapping[str, Score], template: Template) -> SheetWriter:
    pages = lay_out(survey, scores, template.printed.get(survey.form.name))
    title = f"{(survey.site or survey.id)[:20]} {survey.date or ''}"
    return _write(book, title, survey.form.title, pages, survey)


def _write(book: Book, name: str, title: str, pages: Sequence[Page], survey: Survey | None) -> SheetWriter:
    height = _HEIGHT[book.look.paper]
    stretch = max(1, (max(page.lines for page in pages) * _LINE + _TITLE + _FOOT) / height)
    sheet = SheetWriter(book, name, [(_COLUMN_WIDTH + 5 / 7) * stretch - 5 / 7] * PAGE)
    sheet.fit_page_width(portrait=True)
    sheet.sheet.hide_gridlines(2)
    sheet.sheet.set_footer(f"&L&8 {book.look.footer}")  # each form numbers its own pages
    for number, page in enumerate(pages, 1):
        sheet.page_break()
        _write_title(sheet, title, f"Page {number} of {len(pages)}", survey)
        room = (height * stretch - _TITLE - _FOOT) / page.lines
        _write_boxes(sheet, page, min(room, _TALLEST_LINE))
        sheet.sheet.set_row(sheet.rows, _FOOT)
        sheet.merge(sheet.rows, 0, 1, PAGE, _KEY if survey else _BLANK_KEY, "paper line+remark")
        sheet.rows += 1
    return sheet


def _write_title(sheet: SheetWriter, title: str, page: str, survey: Survey | None) -> None:
    state = survey.status if survey else ""
    boxes: Iterable[tuple[int, int, str, str]] = (
        (0, 7, title, "paper title"),
        (7, 6, survey.title if survey else "Site and date:", "paper line+bold+shrunk"),
        (
            13,
            1,
            state.upper() if state == "draft" else state,
            "paper line+figure+shrunk+draft" if state == "draft" else "paper line+figure+shrunk",
        ),
        (14, 2, page, "paper line+figure"),
    )
    sheet.sheet.set_row(sheet.rows, _TITLE)
    for column, columns, text, style in boxes:
        sheet.merge(sheet.rows, column, 1, columns, text, style)
    sheet.rows += 1


def _write_boxes(sheet: SheetWriter, page: Page, line_height: float) -> None:
    # A row is a whole number of pixels high, at three quarters of a point each. Some get one more, to fill the page.
    edges_px = [int(line * line_height / 0.75) for line in range(page.lines + 1)]
    for row, (top_px, bottom_px) in enumerate(pairwise(edges_px), sheet.rows):
        sheet.sheet.set_row(row, 0.75 * (bottom_px - top_px))
    for line, start, block in page.blocks:
        row = sheet.rows + line
        for strip in block.strips:
            column = start
            for box in strip.boxes:
                sheet.merge(row, column, strip.lines, box.columns, box.value, box.style)
                column += box.columns
            row += strip.lines
    sheet.rows += page.lines

"""The workbook for a client, laid out from `templates/report.toml`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from fieldkit.progress import Progress
from fieldkit.reports.catch_layout import fish_table, without_catch
from fieldkit.reports.client import quality_sheets, score_sheets, summary
from fieldkit.reports.client.catch_sheets import fish_tabs
from fieldkit.reports.client.ranking import ranking_tabs
from fieldkit.reports.client.results import FormResults, gather
from fieldkit.reports.client.summary import Entry
from fieldkit.reports.client.tab_plan import CATCH, CODES, DATA, MOST_TABS, Tab, within
from fieldkit.reports.code_list import code_table, field_table
from fieldkit.reports.export import data_table
from fieldkit.reports.paper import add_form_sheet, check_number
from fieldkit.reports.selection import Dataset, datasets
from fieldkit.reports.template import Template, template_beside
from fieldkit.scoring import Rulebook
from fieldkit.store import Store
from fieldkit.survey.wording import counted
from fieldkit.writers.cells import typed
from fieldkit.writers.endings import WORKBOOKS, check_ending
from fieldkit.writers.tabs import Table, write_tab
from fieldkit.writers.workbook import FOR_PAPER, Book, Row, new_workbook

_MOST_FISH_IN_A_ROW = 40  # longer catches have a sheet of their own, with a fish in each row


@dataclass(frozen=True)
class Written:
    surveys: dict[str, int]  # by form
    notes: list[str]  # what was left out


def write_report(
    store: Store,
    path: Path,
    *,
    form: str | None = None,
    ids: Iterable[str] | None = None,
    chosen_by: str = "",
    printable: bool | None = None,
    rulebook: Rulebook | None = None,
    template: Template | None = None,
    progress: Progress | None = None,
) -> Written:
    """`chosen_by` says how `ids` were picked. `printable` overrules the template on whether to add the forms."""
    check_ending(path, WORKBOOKS)
    rulebook, template = rulebook or Rulebook.beside(store.path), template or template_beside(store.path)
    chosen = datasets(store, form, ids, progress, passes=3, hold=True)
    total, held = sum(len(data.ids) for data in chosen), len(store.entries())
    sections, notes = _sections(template, total, printable)
    forms = gather(store, chosen, rulebook, template)
    scope = f"{total:,} of the {held:,} surveys" if total < held else counted(total, "survey")
    scope += f" in {store.path.name}, with {chosen_by.replace(',', ', ')}." if chosen_by else f" in {store.path.name}."
    is_streamed = "forms" not in sections
    with new_workbook(path, "report", template.look, streamed=is_streamed, typeface=FOR_PAPER) as book:
        first = None
        contents: list[Entry] = []
        for tab in _plan(sections, forms, template):
            if tab.kind == "summary":
                first = summary.start_summary(book)
            elif tab.kind == "methods":
                sheet = quality_sheets.add_methods_sheet(book, forms, rulebook)
                contents.append(
                    Entry(sheet, 0, sheet.title, "Each rule set, how far it is confirmed, and its version.")
                )
            elif tab.kind == "forms":
                contents += _form_sheets(book, forms, template)
            else:
                placed = write_tab(book, tab.title, tab.tables)
                contents += [Entry(sheet, row, table.title, table.holds) for table, sheet, row in placed]
        if first:
            notes += summary.write_summary(first, forms, template, scope, notes, contents)
    return Written({data.form.name: len(data.ids) for data in chosen}, notes)


def _sections(template: Template, surveys: int, printable: bool | None) -> tuple[list[str], list[str]]:
    sections, notes = list(template.sections), []
    if printable and "forms" not in sections:
        sections.append("forms")
    if printable is None and "forms" in sections and surveys > template.most_printed:
        notes.append(f"Printable forms are left out above {template.most_printed:,} surveys; --printable adds them.")
    if notes or printable is False:
        sections = [section for section in sections if section != "forms"]
    if "forms" in sections:
        check_number(surveys)
    return sections, notes


def _plan(sections: Sequence[str], forms: Sequence[FormResults], template: Template) -> list[Tab]:
    """The tabs, in order. Those that are not made of tables go by their section's name."""
    has_results = "results" in sections
    makers: dict[str, Callable[[], Iterable[Tab]]] = {
        "summary": lambda: chain([Tab("summary", [])], ranking_tabs(forms, template.most_listed)),
        "methods": lambda: [Tab("methods", [])],
        "forms": lambda: [Tab("forms", [])],
        "scores": lambda: score_sheets.score_tabs(forms, sub_scores=has_results),
        "results": lambda: chain(() if "scores" in sections else makers["scores"](), fish_tabs(forms)),
        "inferred": lambda: quality_sheets.inferred_tabs(forms),
        "working": lambda: score_sheets.working_tabs(forms),
        "findings": lambda: quality_sheets.check_tabs(forms),
        "data": lambda: _data_tabs(forms),
        "codes": lambda: _code_tabs(forms),
    }
    tabs = [tab for section in sections if section in makers for tab in makers[section]()]  # the rest are the PDF's
    room = MOST_TABS - 1  # the charts' data takes one
    return within(tabs, room + 1 if "forms" in sections else room)


def _has_long_catch(data: Dataset) -> bool:
    section = data.form.catch
    return section is not None and len(data.form.rows_in(section, data.answered)) > _MOST_FISH_IN_A_ROW


def _in_data_sheet(data: Dataset) -> Dataset:
    return without_catch(data) if _has_long_catch(data) else data


def _data_tabs(forms: Sequence[FormResults]) -> Iterator[Tab]:
    for each in forms:
        table = data_table(f"{each.form.name} data", _in_data_sheet(each.data))
        if _has_long_catch(each.data):
            yield Tab(DATA, [replace(table, holds="Every answer but the catch, with a survey in each row.")])
            yield Tab(CATCH, [_catch_table(each.data)])
        else:
            yield Tab(DATA, [table])


def _catch_table(data: Dataset) -> Table:
    visits = replace(data, fields=[field for field in data.fields if field.key in ("id", "site", "date")])
    fields, texts = fish_table(data, visits)
    headings: Row = [field.key for field in fields]
    rows: Iterator[Row] = (list(map(typed, fields, row)) for row in texts)
    holds = "The catch, with a fish in each row."
    return Table(
        f"{data.form.name} catch", holds, headings, [18] * len(fields), rows, frozen_columns=3, is_wrapped=False
    )


def _code_tabs(forms: Sequence[FormResults]) -> Iterator[Tab]:
    yield Tab(CODES, [code_table(each.form for each in forms)])
    yield Tab(CODES, [field_table((each.form, cell) for each in forms for cell in _in_data_sheet(each.data).fields)])


def _form_sheets(book: Book, forms: Sequence[FormResults], template: Template) -> Iterator[Entry]:
    for each in forms:
        sheets = [add_form_sheet(book, result.survey, result.scores, template) for result in each.results]
        holds = f"{each.form.title}: {counted(len(sheets), 'form')} to print, a sheet each, starting here."
        yield Entry(sheets[0], 0, sheets[0].title, holds)

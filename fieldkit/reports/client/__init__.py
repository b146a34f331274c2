"""The workbook for a client, laid out from `templates/report.toml`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from fieldkit.progress import Progress
from fieldkit.reports.catch_layout import without_catch, write_fish_sheet
from fieldkit.reports.client import quality_sheets, score_sheets, summary
from fieldkit.reports.client.catch_sheets import catch_sheets
from fieldkit.reports.client.results import FormResults, gather
from fieldkit.reports.client.score_sheets import Sheets
from fieldkit.reports.code_list import add_code_sheet, add_field_sheet
from fieldkit.reports.export import write_data_sheet
from fieldkit.reports.paper import add_form_sheet, check_number
from fieldkit.reports.selection import Dataset, datasets
from fieldkit.reports.template import Template, template_beside
from fieldkit.scoring import Rulebook
from fieldkit.store import Store
from fieldkit.survey.wording import counted
from fieldkit.writers.endings import WORKBOOKS, check_ending
from fieldkit.writers.workbook import Book, SheetWriter, new_workbook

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
    chosen = datasets(store, form, ids, progress, passes=4)
    total, held = sum(len(data.ids) for data in chosen), len(store.entries())
    sections, notes = _sections(template, total, printable)
    forms = [gather(data, rulebook, template) for data in chosen]
    scope = f"{total:,} of the {held:,} surveys" if total < held else counted(total, "survey")
    scope += f" in {store.path.name}, with {chosen_by}." if chosen_by else f" in {store.path.name}."
    with new_workbook(path, "report", template.look, streamed="forms" not in sections) as book:
        writers: dict[str, Callable[[], Sheets]] = {
            "scores": lambda: score_sheets.score_sheets(book, forms),
            "results": lambda: chain(score_sheets.method_sheets(book, forms), catch_sheets(book, forms)),
            "inferred": lambda: quality_sheets.inferred_sheet(book, forms),
            "working": lambda: score_sheets.working_sheets(book, forms),
            "findings": lambda: quality_sheets.findings_sheet(book, forms),
            "methods": lambda: quality_sheets.methods_sheet(book, forms, rulebook),
            "data": lambda: _data_sheets(book, forms),
            "codes": lambda: _code_sheets(book, forms),
            "forms": lambda: _form_sheets(book, forms, template),
        }
        first = None
        contents: list[tuple[SheetWriter, str]] = []
        for section in sections:
            if section == "summary":
                first = summary.start_summary(book)
            else:
                contents += writers[section]()
        if first:
            notes += summary.write_summary(first, forms, template, scope, notes)
            summary.add_contents(first, contents)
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


def _has_long_catch(data: Dataset) -> bool:
    section = data.form.catch
    return section is not None and len(data.form.rows_in(section, data.answered)) > _MOST_FISH_IN_A_ROW


def _in_data_sheet(data: Dataset) -> Dataset:
    return without_catch(data) if _has_long_catch(data) else data


def _data_sheets(book: Book, forms: Sequence[FormResults]) -> Sheets:
    for each in forms:
        name, data = each.form.name, each.data
        sheet = write_data_sheet(book, f"{name} data", _in_data_sheet(data))
        if _has_long_catch(data):
            yield sheet, "Every answer but the catch, with a survey in each row."
            visits = replace(data, fields=[field for field in data.fields if field.key in ("id", "site", "date")])
            yield write_fish_sheet(book, f"{name} catch", data, visits), "The catch, with a fish in each row."
        else:
            yield sheet, "Every answer, with a survey in each row."


def _code_sheets(book: Book, forms: Sequence[FormResults]) -> Sheets:
    yield add_code_sheet(book, [each.form for each in forms]).sheet, "What each code in the data means."
    fields = ((each.form, cell) for each in forms for cell in _in_data_sheet(each.data).fields)
    yield add_field_sheet(book, fields), "What each column of the data means."


def _form_sheets(book: Book, forms: Sequence[FormResults], template: Template) -> Sheets:
    for each in forms:
        scores = {result.survey.id: result.scores for result in each.results}
        sheets = [add_form_sheet(book, survey, scores[survey.id], template) for survey in each.data.surveys()]
        yield sheets[0], f"{each.form.title}: {counted(len(sheets), 'form')} to print, a sheet each, starting here."

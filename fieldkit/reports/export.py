"""Exports that `import` reads back: CSV or XLSX, with a survey in each row or in each column."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal

from fieldkit.errors import FileError
from fieldkit.progress import Progress
from fieldkit.reports.selection import Dataset, datasets
from fieldkit.reports.styled_cells import answer_cell
from fieldkit.reports.worksheet import worksheet_rows, write_worksheet
from fieldkit.scoring import Rulebook
from fieldkit.store import Store
from fieldkit.writers.cells import typed, write_csv
from fieldkit.writers.endings import WORKBOOKS, check_ending, has_ending
from fieldkit.writers.workbook import Book, Row, SheetWriter, Styled, new_workbook

EXPORTS = (".csv", *WORKBOOKS)  # the formats that import reads back

Layout = Literal["table", "rhs"]


def export_file(
    store: Store,
    path: Path,
    *,
    form: str | None = None,
    ids: Iterable[str] | None = None,
    layout: Layout = "table",
    rulebook: Rulebook | None = None,
    progress: Progress | None = None,
) -> dict[str, int]:
    """Write the surveys, and return how many of each form. A workbook has a sheet for each form."""
    check_ending(path, EXPORTS)
    chosen = datasets(store, form, ids, progress)
    rulebook = rulebook or Rulebook.beside(store.path)
    if has_ending(path, WORKBOOKS):
        with new_workbook(path, "export") as book:
            for data in chosen:
                if layout == "table":
                    write_data_sheet(book, data.form.name, data)
                else:
                    write_worksheet(book, data, rulebook)
    elif len(chosen) > 1:
        names = ", ".join(data.form.name for data in chosen)
        advice = "Write .xlsx, or pick one with --form or the home screen's filter."
        raise FileError(f"A CSV file holds one form, and these surveys are of {names}. {advice}")
    else:
        write_csv(path, _table_rows(chosen[0]) if layout == "table" else worksheet_rows(chosen[0], rulebook), "export")
    return {data.form.name: len(data.ids) for data in chosen}


def _table_rows(data: Dataset) -> Iterator[Sequence[str | None]]:
    yield [field.key for field in data.fields]
    yield from map(data.cells, data.surveys())


def write_data_sheet(book: Book, title: str, data: Dataset) -> SheetWriter:
    """A survey in each row, under the fields' keys. A draft's id is marked."""
    widths = [max(len(field.key) + 4, 22 if field.kind in ("text", "position") else 12) for field in data.fields]
    widths[:2] = 13, 8
    places = {field.key: place for place, field in enumerate(data.fields)}
    sheet = SheetWriter(book, title, widths, freeze="D2")
    sheet.sheet.repeat_columns(0, 2)
    sheet.sheet.set_print_scale(60)
    sheet.append(places, "heading")
    for survey in data.surveys():
        row: Row = list(map(typed, data.fields, data.cells(survey)))
        for key in (*survey.inferred, *survey.recorded):
            row[places[key]] = answer_cell(survey, data.fields[places[key]], "")
        if survey.status == "draft":
            row[0] = Styled(survey.id, "draft")
        sheet.append(row)
    sheet.filter_from(1)
    return sheet

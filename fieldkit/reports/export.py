"""Exports that `import` reads back: CSV or XLSX, with a survey in each row or in each column, or a fish in each row."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Literal

from fieldkit.errors import FileError
from fieldkit.progress import Progress
from fieldkit.reports.catch_layout import check_settled, fish_table, visit_columns, write_fish_sheet
from fieldkit.reports.selection import Dataset, datasets
from fieldkit.reports.styled_cells import answer_cell
from fieldkit.reports.worksheet import worksheet_rows, write_worksheet
from fieldkit.scoring import Rulebook
from fieldkit.store import Store
from fieldkit.survey.fields import Field
from fieldkit.writers.cells import typed, write_csv
from fieldkit.writers.endings import WORKBOOKS, check_ending, has_ending
from fieldkit.writers.tabs import Table, write_alone
from fieldkit.writers.workbook import MOST_COLUMNS, Book, Row, Styled, new_workbook

EXPORTS = (".csv", *WORKBOOKS)  # the formats that import reads back

Layout = Literal["table", "rhs", "fish"]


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
    if layout == "fish":
        chosen = _with_catches(chosen)
    rulebook = rulebook or Rulebook.beside(store.path)
    if has_ending(path, WORKBOOKS):
        with new_workbook(path, "export") as book:
            for data in chosen:
                if layout == "fish":
                    write_fish_sheet(book, data.form.name, data, visit_columns(data))
                elif layout == "table":
                    _check_width(data)
                    _write_data_sheet(book, data)
                else:
                    write_worksheet(book, data, rulebook)
    elif len(chosen) > 1:
        names = ", ".join(data.form.name for data in chosen)
        advice = "Write .xlsx, or pick one with --form or the home screen's filter."
        raise FileError(f"A CSV file holds one form, and these surveys are of {names}. {advice}")
    elif layout == "fish":
        fields, rows = fish_table(chosen[0], visit_columns(chosen[0]))
        write_csv(path, chain([[field.key for field in fields]], rows), "export")
    else:
        write_csv(path, _table_rows(chosen[0]) if layout == "table" else worksheet_rows(chosen[0], rulebook), "export")
    return {data.form.name: len(data.ids) for data in chosen}


def _with_catches(chosen: Sequence[Dataset]) -> list[Dataset]:
    with_catches = [data for data in chosen if data.form.catch]
    if not with_catches:
        raise FileError("None of these surveys has a catch, so there are no fish to write. Leave out --layout fish.")
    for data in with_catches:
        check_settled(data)
    return with_catches


def _check_width(data: Dataset) -> None:
    if data.form.catch and len(data.fields) > MOST_COLUMNS:
        raise FileError(
            f"A catch is too long for one row of a workbook. Write the {data.form.name} surveys with --layout fish."
        )


def _table_rows(data: Dataset) -> Iterator[Sequence[str | None]]:
    yield data.keys
    yield from map(data.cells, data.surveys())


def _write_data_sheet(book: Book, data: Dataset) -> None:
    sheet = write_alone(book, data_table(data.form.name, data)).sheet
    sheet.repeat_columns(0, 2)
    sheet.set_print_scale(60)


def data_table(title: str, data: Dataset) -> Table:
    """A survey in each row, under the fields' keys."""
    widths = [max(len(field.key) + 4, 22 if field.kind in ("text", "position") else 12) for field in data.fields]
    widths[:2] = 13, 8
    holds = "Every answer, with a survey in each row."
    return Table(title, holds, [*data.keys], widths, _data_rows(data), frozen_columns=3, is_wrapped=False)


def _data_rows(data: Dataset) -> Iterator[Row]:
    """A draft's id is marked, and so is each answer that was not observed."""
    places = {key: place for place, key in enumerate(data.keys)}
    not_text = [(place, field) for place, field in enumerate(data.fields) if _may_be_typed(field)]
    for survey in data.surveys():
        cells = data.cells(survey)
        row: Row = [*cells]
        for place, field in not_text:
            row[place] = typed(field, cells[place])
        for key in (key for key in (*survey.inferred, *survey.recorded) if key in places):
            row[places[key]] = answer_cell(survey, data.fields[places[key]], "")
        if survey.status == "draft":
            row[0] = Styled(survey.id, "draft")
        yield row


def _may_be_typed(field: Field) -> bool:
    """Most fields hold codes, which stay text and need no look."""
    return field.codes is None or field.is_numeric

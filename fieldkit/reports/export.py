"""Exports that `import` reads back: CSV or XLSX, with a survey in each row or in each column."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal

from openpyxl import Workbook

from fieldkit.errors import FileError
from fieldkit.reports.cells import SheetWriter, Styled, Value, new_workbook, typed, write_csv
from fieldkit.reports.selection import Dataset, datasets
from fieldkit.reports.tables import check_table_name
from fieldkit.scoring import Rulebook
from fieldkit.store import Store
from fieldkit.survey.fields import Field
from fieldkit.survey.form import COMPUTED, INFERRED
from fieldkit.survey.numbers import format_number

Layout = Literal["table", "rhs"]


def export_file(
    store: Store,
    path: Path,
    *,
    form: str | None = None,
    ids: Iterable[str] | None = None,
    layout: Layout = "table",
    rulebook: Rulebook | None = None,
) -> dict[str, int]:
    """Write the surveys, and return how many of each form. A workbook has a sheet for each form."""
    suffix = path.suffix.lower()
    check_table_name(path)
    chosen = datasets(store, form, ids)
    rulebook = rulebook or Rulebook.beside(store.path)
    if suffix == ".xlsx":
        with new_workbook(path) as book:
            for data in chosen:
                if layout == "table":
                    write_data_sheet(book, data.form.name, data)
                else:
                    _write_worksheet(book, data, rulebook)
    elif len(chosen) > 1:
        names = ", ".join(data.form.name for data in chosen)
        advice = "Write .xlsx, or pick one with --form or the home screen's filter."
        raise FileError(f"A CSV file holds one form, and these surveys are of {names}. {advice}")
    elif layout == "table":
        write_csv(path, _table_rows(chosen[0]))
    else:
        write_csv(path, ([field.key, field.label, *cells] for field, cells in _field_rows(chosen[0], rulebook)))
    return {data.form.name: len(data.ids) for data in chosen}


def _table_rows(data: Dataset) -> Iterator[Sequence[str | None]]:
    yield [field.key for field in data.fields]
    yield from map(data.cells, data.surveys())


def _marked(values: Iterable[Value], inferred: Iterable[object]) -> list[Value | Styled]:
    return [Styled(value, "inferred") if mark else value for value, mark in zip(values, inferred, strict=True)]


def write_data_sheet(book: Workbook, title: str, data: Dataset) -> None:
    """A survey in each row, under the fields' keys."""
    widths = [max(len(field.key) + 4, 22 if field.kind in ("text", "position") else 12) for field in data.fields]
    widths[:2] = 13, 8
    sheet = SheetWriter(book, title, widths, freeze="D2")
    sheet.append((field.key for field in data.fields), "heading")
    for survey in data.surveys():
        values = map(typed, data.fields, data.cells(survey))
        sheet.append(
            _marked(values, [field.key in survey.inferred for field in data.fields]) if survey.inferred else values
        )
    sheet.filter_from(1)


def _field_rows(data: Dataset, rulebook: Rulebook) -> Iterator[tuple[Field, Sequence[str | None]]]:
    """The RHS worksheet: a field in each row, the site first, and the scores at the foot."""
    columns = []
    scores: dict[str, tuple[Field, list[str | None]]] = {}
    for place, survey in enumerate(data.surveys()):
        columns.append([cell and sys.intern(cell) for cell in data.cells(survey)])
        for name, score in rulebook.score(survey).items():
            if name not in scores:
                label = f"{score.rules.title}, {score.rules.label}"
                scores[name] = Field(COMPUTED + name, label, "number"), [None] * len(data.ids)
            value = "withheld" if score.value is None else score.value
            if score.inferred and score.value is not None:
                value = f"{score.rules.show(score.value)} (partly inferred)"
            scores[name][1][place] = value if isinstance(value, str) else format_number(round(value, 6))
    rows = list(zip(data.fields, zip(*columns, strict=True), strict=True))
    yield from sorted(rows, key=lambda row: {"site": 0, "date": 1}.get(row[0].key, 2))
    yield from scores.values()


def _write_worksheet(book: Workbook, data: Dataset, rulebook: Rulebook) -> None:
    sheet = SheetWriter(book, data.form.name, [34, 56, *[18] * len(data.ids)], freeze="C2")
    rows = {field.key: (field, cells) for field, cells in _field_rows(data, rulebook)}
    for field, cells in rows.values():
        marks = rows[INFERRED + field.key][1] if INFERRED + field.key in rows else [None] * len(cells)
        values = [field.key, field.label, *_marked((typed(field, cell) for cell in cells), marks)]
        sheet.append(
            values, "heading" if field.key == "site" else "bold" if field.key.startswith(COMPUTED) else "words"
        )

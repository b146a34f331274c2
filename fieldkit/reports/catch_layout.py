"""Surveys with a fish in each row, as crews keep them: the visit's answers are repeated beside each fish."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fieldkit.errors import FileError
from fieldkit.reports.selection import Dataset
from fieldkit.scoring.fishing import catch_rows
from fieldkit.survey.fields import Field
from fieldkit.survey.form import CONFLICT, ORIGINAL, ROW, VERSION
from fieldkit.writers.cells import typed
from fieldkit.writers.workbook import Book, SheetWriter

_USUAL = ("pass", "species", "count", "length_cm", "weight_g")


def _in_catch(data: Dataset, key: str) -> bool:
    row = data.form.row_key(key.removeprefix(CONFLICT))
    return row is not None and row.section == "catch."


def without_catch(data: Dataset) -> Dataset:
    """Only the visits' own columns. The version goes too, since it would tell import that the fish were removed."""
    fields = [field for field in data.fields if field.key != VERSION and not _in_catch(data, field.key)]
    return replace(data, fields=fields)


def check_settled(data: Dataset) -> None:
    if any(key.startswith(CONFLICT) and _in_catch(data, key) for key in data.answered):
        raise FileError("A catch is in conflict, which a fish in each row cannot show. 'fieldkit conflicts' lists it.")


def _fish_fields(data: Dataset) -> list[Field]:
    """The usual five, and then any others that a team's own form has."""
    own = {cell.key.partition(f"{ROW}.")[2]: cell for cell in (data.form.catch.fields if data.form.catch else ())}
    return [replace(own.get(name) or Field(name, name), key=name) for name in dict.fromkeys((*_USUAL, *own))]


def fish_table(data: Dataset, visits: Dataset) -> tuple[list[Field], Iterator[Sequence[str | None]]]:
    """The columns of `visits` and then the fish's, and the rows. A visit with no catch has one row."""
    fields = _fish_fields(data)

    def rows() -> Iterator[Sequence[str | None]]:
        for survey in data.surveys():
            visit = visits.cells(survey)
            for number, row in (catch_rows(survey) or {0: {}}).items():
                if written := survey.answers.get(f"{ORIGINAL}catch.{number}.species"):
                    row["species"] = written
                yield [*visit, *(row.get(field.key) or None for field in fields)]

    return [*visits.fields, *fields], rows()


def visit_columns(data: Dataset) -> Dataset:
    """The columns that some visit answers. Empty ones, repeated for every fish, would only be in the way."""
    kept = {"id", "form", "site", "date", VERSION, *data.answered}
    return replace(
        data, fields=[field for field in data.fields if field.key in kept and not _in_catch(data, field.key)]
    )


def write_fish_sheet(book: Book, title: str, data: Dataset, visits: Dataset) -> SheetWriter:
    fields, rows = fish_table(data, visits)
    widths = [max(len(field.key) + 4, 20 if field.key in ("site", "species") else 13) for field in fields]
    sheet = SheetWriter(book, title, widths, freeze="D2")
    sheet.append([field.key for field in fields], "heading")
    for row in rows:
        sheet.append(map(typed, fields, row))
    sheet.filter_from(1)
    return sheet

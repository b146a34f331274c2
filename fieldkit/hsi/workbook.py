"""Workbooks: a model's tables, and the limiting factors, laid out and shaded as Table 3 of Boets et al. 2018."""

import math
from dataclasses import replace
from pathlib import Path

from fieldkit.hsi.arithmetic.saved import SavedModel
from fieldkit.hsi.limits import (
    NONE_LOW,
    SHADING_KEY,
    Limits,
    about,
    gains_caution,
    gains_title,
    limits_of,
    ranked_gains,
)
from fieldkit.hsi.model_report import model_tables
from fieldkit.hsi.places import Places
from fieldkit.hsi.scored import Scored
from fieldkit.writers.endings import WORKBOOKS, check_ending
from fieldkit.writers.results import Basis, Column
from fieldkit.writers.tables import add_table_sheet, append_table
from fieldkit.writers.workbook import Book, Row, SheetWriter, Styled, new_workbook

_ABOUT_WIDTH, _WORDS_WIDTH = 110, 26
_INFERRED_KEY = "Purple italics: it rests on an inferred value."


def write_model_tables(path: Path, saved: SavedModel) -> None:
    check_ending(path, WORKBOOKS)
    with new_workbook(path, "hsi model tables") as book:
        for table in model_tables(saved):
            in_words = [replace(column, name=column.label.replace("_", " ")) for column in table.columns]
            add_table_sheet(book, replace(table, columns=in_words)).fit_page_width()


def write_limiting_factors(path: Path, scored: Scored, places: Places) -> None:
    with new_workbook(path, "limiting factors") as book:
        _write_limits(book, scored, places)
        if scored.restored:
            _write_gains(book, scored)
        add_table_sheet(book, replace(scored.table, title="All reaches"))
        _write_about(book, scored)


def _cells(column: Column, style: str) -> list[Styled]:
    """Only an inferred value is set apart, so that the paper's shading stands out."""
    return [
        Styled(value, f"{style}+inferred" if basis is Basis.INFERRED and value is not None else style)
        for value, basis in zip(column.typed(), column.bases, strict=True)
    ]


def _shaded(column: Column, limits: Limits) -> list[Styled]:
    return [
        Styled(cell.value, f"{cell.style}+limiting") if (column.name, row) in limits.shaded else cell
        for row, cell in enumerate(_cells(column, "index"))
    ]


def _key(scored: Scored) -> str:
    key = f"Predicted by {scored.model.name}. {SHADING_KEY}"
    if any(scored.inferred):
        key += f" {_INFERRED_KEY}"
    return f"{key} See the sheet 'About'."


def _write_limits(book: Book, scored: Scored, places: Places) -> None:
    model, limits = scored.model, limits_of(scored)
    where, indices, rows = list(limits.where), limits.indices, limits.rows
    if places.placed.any():
        where += [
            Column(name, figures[rows].tolist(), "number") for name, figures in (("X", places.x), ("Y", places.y))
        ]
    titles = [column.label for column in limits.suitabilities]
    widths = [min(max(*map(len, scored.reaches.names), 8) + 3, 40), *[12] * (len(where) - 1), *[13] * len(indices)]
    widths += [max(*map(len, title.split()), 8) + 3 for title in titles]

    sheet = SheetWriter(book, "Limiting factors", [*widths, 21, *[_WORDS_WIDTH] * len(limits.lists)], freeze="B5")
    sheet.fit_page_width()
    sheet.append([limits.title], "section")
    sheet.append([_key(scored)], "remark")
    shares = [Styled(share, "share") for share in model.support.values()]
    sheet.append([Styled("Support", "bold"), *[None] * (len(where) + len(indices) - 1), *shares] if shares else [])
    centred = [Styled(title, "figure heading") for title in (*(column.label for column in indices), *titles)]
    in_words = [limits.verdicts, *limits.lists]
    headings: Row = [*(column.label for column in where), *centred, *(column.label for column in in_words)]
    sheet.append(headings, "heading", height=34 if max(map(len, titles)) < 24 else 50)

    body = [_cells(column, "words") for column in where]
    body += [_cells(column, "index") for column in indices]
    body += [_shaded(column, limits) for column in limits.suitabilities]
    body += [_cells(column, "words") for column in in_words]
    for cells in zip(*body, strict=True):
        sheet.append_wrapped(cells)
    sheet.filter_from(4)
    if not rows:
        sheet.append([NONE_LOW], "remark")


def _write_gains(book: Book, scored: Scored) -> None:
    gains = ranked_gains(scored)
    sheet = SheetWriter(book, gains.title, [8, 24, 12, *[10] * (len(gains.columns) - 5), 21, 30], freeze="A4")
    sheet.fit_page_width()
    sheet.append([gains_title(scored)], "section")
    caution = gains_caution(scored)
    sheet.append([f"{caution} {_INFERRED_KEY}" if any(scored.inferred) else caution], "remark")
    append_table(sheet, gains)
    sheet.filter_from(3)


def _write_about(book: Book, scored: Scored) -> None:
    sheet = SheetWriter(book, "About", [_ABOUT_WIDTH])
    sheet.fit_page_width()
    for title, texts in about(scored).items():
        sheet.append([title], "section")
        for text in texts:
            sheet.append([text], "words", height=15 * math.ceil(len(text) / _ABOUT_WIDTH) + 2)
        sheet.append([])

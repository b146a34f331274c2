"""Workbooks: a model's tables, and the limiting factors, laid out and shaded as Table 3 of Boets et al. 2018."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from fieldkit.hsi.arithmetic.metrics import exceeds
from fieldkit.hsi.arithmetic.saved import SavedModel
from fieldkit.hsi.model_report import model_tables
from fieldkit.hsi.places import Places
from fieldkit.hsi.restoration import GAIN_CAUTION
from fieldkit.hsi.score_report import gains_table, summary_sentences
from fieldkit.hsi.scored import Scored
from fieldkit.survey.wording import counted
from fieldkit.writers.endings import WORKBOOKS, check_ending
from fieldkit.writers.results import Basis, Column, ResultTable
from fieldkit.writers.tables import add_table_sheet, append_table
from fieldkit.writers.workbook import Book, Row, SheetWriter, Styled, new_workbook

SHADED_BELOW = 0.25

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


def _headed(table: ResultTable, **headings: str) -> list[Column]:
    """These columns, under the workbook's headings. A column that the table lacks is passed over."""
    return [replace(column, heading=headings[column.name]) for column in table.only(*headings).columns]


def _cells(column: Column, style: str) -> list[Styled]:
    """Only an inferred value is set apart, so that the paper's shading stands out."""
    return [
        Styled(value, f"{style}+inferred" if basis is Basis.INFERRED and value is not None else style)
        for value, basis in zip(column.typed(), column.bases, strict=True)
    ]


def _shaded(column: Column, holds_back: list[bool]) -> list[Styled]:
    return [
        Styled(cell.value, f"{cell.style}+limiting")
        if is_limit and isinstance(cell.value, float) and cell.value < SHADED_BELOW
        else cell
        for cell, is_limit in zip(_cells(column, "index"), holds_back, strict=True)
    ]


def _key(scored: Scored) -> str:
    shaded = f"a suitability (SI) under {SHADED_BELOW} that holds the reach back"
    key = f"Predicted by {scored.model.name}. Shaded: {shaded}. Empty: not observed."
    if any(scored.inferred):
        key += f" {_INFERRED_KEY}"
    return f"{key} See the sheet 'About'."


def _write_limits(book: Book, scored: Scored, places: Places) -> None:
    model, hsi = scored.model, scored.ratings.figures.hsi
    is_low = ~np.isnan(hsi) & ~exceeds(hsi, model.threshold)
    rows = [row for row in np.argsort(hsi, kind="stable").tolist() if is_low[row]]

    where = _headed(scored.identity.without_empty_columns(), site="Site", date="Date")
    if places.placed.any():
        where += [Column("X", places.x.tolist(), "number"), Column("Y", places.y.tolist(), "number")]
    indices = _headed(scored.indices, hsi="HSI", hsi_low="90% low", hsi_high="90% high")
    if model.is_fitted:
        indices += _headed(scored.indices, hsi_uncertainty="Uncertainty", hsi_worst="Worst case")
    shown = [each or "none" for each in scored.verdicts_or_ranges()]
    verdicts = replace(scored.indices["hsi_verdict"], heading="Verdict", cells=shown)
    lists = _headed(scored.indices, hsi_limiting="Limiting factor")
    if any(scored.ratings.unrestorable):
        lists += _headed(scored.indices, hsi_unrestorable="Cannot be restored")
    lists += _headed(scored.indices, hsi_not_observed="Not observed", hsi_inferred="Inferred")
    titles = [f"SI {name.replace('_', ' ')}" for name in model.variables]
    widths = [min(max(*map(len, scored.reaches.names), 8) + 3, 40), *[12] * (len(where) - 1), *[13] * len(indices)]
    widths += [max(*map(len, title.split()), 8) + 3 for title in titles]

    sheet = SheetWriter(book, "Limiting factors", [*widths, 21, *[_WORDS_WIDTH] * len(lists)], freeze="B5")
    sheet.fit_page_width()
    sheet.append([f"Reaches with an HSI of {model.threshold:g} or less, lowest first"], "section")
    sheet.append([_key(scored)], "remark")
    shares = [Styled(share, "share") for share in model.support.values()]
    sheet.append([Styled("Support", "bold"), *[None] * (len(where) + len(indices) - 1), *shares] if shares else [])
    centred = [Styled(title, "figure heading") for title in (*(column.label for column in indices), *titles)]
    headings: Row = [*(column.label for column in where), *centred, *(column.label for column in (verdicts, *lists))]
    sheet.append(headings, "heading", height=34 if max(map(len, titles)) < 24 else 50)

    body = [_cells(column.at(rows), "words") for column in where]
    body += [_cells(column.at(rows), "index") for column in indices]
    for name, column in scored.suitabilities.items():
        body.append(_shaded(column.at(rows), [name in scored.ratings.holding_back[row] for row in rows]))
    body += [_cells(column.at(rows), "words") for column in (verdicts, *lists)]
    for cells in zip(*body, strict=True):
        sheet.append_wrapped(cells)
    sheet.filter_from(4)
    if not rows:
        sheet.append(["No reach is at or under the threshold."], "remark")


def _write_gains(book: Book, scored: Scored) -> None:
    gains = gains_table(scored).at(range(int(np.isfinite(scored.ranks).sum())))
    labels = [column.label.replace("\n", " ") for column in gains.columns]
    columns = [replace(c, heading=label[0].upper() + label[1:]) for c, label in zip(gains.columns, labels, strict=True)]
    sheet = SheetWriter(book, gains.title, [8, 24, 12, *[10] * (len(columns) - 5), 21, 30], freeze="A4")
    sheet.fit_page_width()
    sheet.append([f"With {', '.join(f'{name} = {value}' for name, value in scored.changes.items())}"], "section")
    caution = " ".join(scored.no_gain or [*scored.left_out, GAIN_CAUTION])
    sheet.append([f"{caution} {_INFERRED_KEY}" if any(scored.inferred) else caution], "remark")
    append_table(sheet, replace(gains, columns=columns))
    sheet.filter_from(3)


def _write_about(book: Book, scored: Scored) -> None:
    sheet = SheetWriter(book, "About", [_ABOUT_WIDTH])
    sheet.fit_page_width()
    remarks = [f"{counted(count, 'row')}: {remark}" for remark, count in scored.remark_counts.most_common(30)]
    sections = {
        "Results": summary_sentences(scored),
        "How far to trust them": [scored.model.trust, *scored.notes, *remarks],
        "Terms": [
            "HSI: habitat suitability index, from 0 to 1. SI: the suitability of one variable.",
            "Uncertainty and worst case: the standard deviation and the minimum over a fitted model's members.",
            "Limiting factor: the variable that holds the reach back most. Many reaches have none.",
            "Cannot be restored: the same, among variables such as altitude, which no work on the river changes.",
        ],
    }
    for title, texts in sections.items():
        sheet.append([title], "section")
        for text in texts:
            sheet.append([text], "words", height=15 * math.ceil(len(text) / _ABOUT_WIDTH) + 2)
        sheet.append([])

"""The model workbook: a summary, each table of train, compare and explain, and the plots."""

import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from fieldkit import __version__
from fieldkit.elm import tables, wording
from fieldkit.elm.plots import PLOTS, stems
from fieldkit.elm.scorer import SCREENING
from fieldkit.elm.training import Assessment
from fieldkit.writers.results import Column, ResultTable
from fieldkit.writers.tables import append_table
from fieldkit.writers.workbook import Book, SheetWriter, new_workbook

_PIXELS_AN_INCH = 80
_SUMMARY_WIDTHS = (40, 14, 14, 14, 14, 14)
_SHEETS = (
    tables.inputs_table,
    tables.reduced_sensitivity_table,
    tables.statistics_table,
    tables.sweep_table,
    tables.held_out_table,
)


def _width(column: Column) -> int:
    if column.kind == "number":
        return max(len(column.label) + 5, 13)
    return min(max(map(len, [column.label, *column.for_people()])), 50) + 3


def _add_sheet(book: Book, table: ResultTable) -> None:
    sheet = SheetWriter(book, table.title, list(map(_width, table.columns)), freeze="A2")
    sheet.fit_page_width()
    append_table(sheet, table)
    sheet.filter_from(1)


def _say(sheet: SheetWriter, sentences: Iterable[str]) -> None:
    for sentence in sentences:
        sheet.say(sentence, "words")


def _add_errors(sheet: SheetWriter, caption: str, table: ResultTable) -> None:
    sheet.append([])
    sheet.append([caption], "bold")
    append_table(sheet, table)


def _add_summary(book: Book, assessments: Sequence[Assessment], source: str) -> None:
    sheet = SheetWriter(book, "Summary", _SUMMARY_WIDTHS)
    sheet.fit_page_width(portrait=True)
    sheet.append(["Stream health model"], "section")
    _say(sheet, [f"From {source}, with seed {assessments[0].settings.seed}, by fieldkit {__version__}. {SCREENING}"])
    for each in assessments:
        sheet.append([])
        sheet.append([wording.title(each)], "section")
        _say(sheet, [*wording.verdict_sentences(each), wording.verdict_sentence(each, each.best_baseline, every=True)])
        _say(sheet, [wording.interval_sentence(each), *wording.data_sentences(each)])
        _add_errors(sheet, "All on the same folds", tables.comparison_table(each))
        _add_errors(sheet, "One random split", tables.split_table(each))
        if each.reduced:
            _add_errors(sheet, "Reduced inside each fold", tables.reduced_errors_table(each).without("features"))
            for model in each.reduced:
                chosen = ", ".join(each.study.labels[n] for n in model.columns)
                _say(sheet, [f"On all the rows, {wording.RANKINGS[model.ranking]} keeps {chosen}."])
        sheet.append([])
        sheet.append(["Reading the sheet 'Inputs'"], "bold")
        _say(sheet, wording.explanation_sentences(each))


def _add_plots(book: Book, title: str, each: Assessment) -> None:
    sheet = SheetWriter(book, title, [130])
    sheet.fit_page_width(portrait=True)
    sheet.sheet.hide_gridlines(2)
    for draw in PLOTS.values():
        figure, png = draw(each), io.BytesIO()
        figure.savefig(png, format="png")
        sheet.page_break()  # so that printing never cuts a plot in two
        sheet.picture(png.getvalue(), height_px=_PIXELS_AN_INCH * figure.get_figheight())


def write_model_workbook(path: Path, assessments: Sequence[Assessment], source: str) -> None:
    with new_workbook(path, "elm report") as book:
        _add_summary(book, assessments, source)
        for table_of in _SHEETS:
            if len(table := tables.for_every_target(table_of, assessments)):
                _add_sheet(book, table.without("input", "collinear"))
        for each, stem in zip(assessments, stems(assessments), strict=True):
            _add_plots(book, f"{stem} plots", each)

"""The model workbook: a summary, each table of train, compare and explain, and the plots."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from fieldkit import __version__
from fieldkit.elm import tables, wording
from fieldkit.elm.plots import figures, stems
from fieldkit.elm.scorer import SCREENING
from fieldkit.elm.training import Assessment
from fieldkit.writers.results import Column, ResultTable
from fieldkit.writers.tables import append_table
from fieldkit.writers.workbook import Book, SheetWriter, new_workbook

_PIXELS_AN_INCH, _WIDEST_PX = 80, 900
_SUMMARY_WIDTHS = (40, 16, 16, 20, 14, 14)
_MATRIX_WIDTH, _MATRIX_PERCENT = 6, 80
_SHEETS = (
    tables.inputs_table,
    tables.reduced_sensitivity_table,
    tables.statistics_table,
    tables.sweep_table,
    tables.held_out_table,
    tables.reduced_held_out_table,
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


def _add_matrix(book: Book, title: str, table: ResultTable) -> None:
    """The columns go by their rows' numbers, to be narrow. A wide matrix runs on over pages, each with the names."""
    names, *columns = table.columns
    names = replace(names, cells=[f"{number}. {name}" for number, name in enumerate(names.cells, 1)])
    columns = [replace(column, heading=str(number)) for number, column in enumerate(columns, 1)]
    sheet = SheetWriter(book, title, [_width(names), *[_MATRIX_WIDTH] * len(columns)], freeze="B2")
    append_table(sheet, replace(table, columns=[names, *columns]))
    sheet.sheet.set_print_scale(_MATRIX_PERCENT)
    sheet.sheet.repeat_rows(0)
    sheet.sheet.repeat_columns(0)


def _say(sheet: SheetWriter, sentences: Iterable[str]) -> None:
    for sentence in sentences:
        sheet.say(sentence, "words")


def _add_table(sheet: SheetWriter, caption: str, table: ResultTable) -> None:
    sheet.append([])
    sheet.append([caption], "bold")
    append_table(sheet, table)


def _add_reduced(sheet: SheetWriter, each: Assessment) -> None:
    _add_table(sheet, "Reduced inside each fold", tables.reduced_errors_table(each).without("features"))
    for ranking, ten in each.reduced.items():
        _say(sheet, [f"On all the rows, {wording.RANKINGS[ranking]} keeps {', '.join(ten.study.labels)}."])
    _add_table(sheet, "The ten by slope: all on the same folds", tables.comparison_table(each.reduced["slope"]))
    _add_table(sheet, "The ten by slope: one random split", tables.split_table(each.reduced["slope"]))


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
        _add_table(sheet, "All on the same folds", tables.comparison_table(each))
        _add_table(sheet, "One random split", tables.split_table(each))
        if each.calibration:
            _add_table(sheet, "Calibration, held out", tables.calibration_table(each))
            _say(sheet, wording.calibration_sentences(each))
            _add_table(sheet, "Each class, held out", tables.classes_table(each))
        if each.reduced:
            _add_reduced(sheet, each)
        sheet.append([])
        sheet.append(["Reading the sheet 'Inputs'"], "bold")
        _say(sheet, wording.explanation_sentences(each))


def _add_plots(book: Book, title: str, each: Assessment) -> None:
    sheet = SheetWriter(book, title, [130])
    sheet.fit_page_width(portrait=True)
    sheet.sheet.hide_gridlines(2)
    for _, figure in figures(each):
        png = io.BytesIO()
        figure.savefig(png, format="png")
        sheet.page_break()  # so that printing never cuts a plot in two
        sheet.picture(png.getvalue(), height_px=_PIXELS_AN_INCH * figure.get_figheight(), most_width_px=_WIDEST_PX)


def write_model_workbook(path: Path, assessments: Sequence[Assessment], source: str) -> None:
    with new_workbook(path, "elm report") as book:
        _add_summary(book, assessments, source)
        for table_of in _SHEETS:
            if len(table := tables.for_every_target(table_of, assessments)):
                _add_sheet(book, table.without("input", "collinear"))
        for each, stem in zip(assessments, stems(assessments), strict=True):
            _add_matrix(book, f"{stem} matrix", tables.correlations_table(each))
            _add_plots(book, f"{stem} plots", each)

"""The model workbook: a summary, each table of train, compare and explain, and the plots."""

import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from fieldkit import __version__
from fieldkit.elm import report as words
from fieldkit.elm.arithmetic.measures import Errors
from fieldkit.elm.plots import PLOTS, stems
from fieldkit.elm.scorer import SCREENING
from fieldkit.elm.training import Assessment
from fieldkit.writers.workbook import Book, SheetWriter, Styled, new_workbook

Row = Mapping[str, Any]

_PIXELS_AN_INCH = 80
_SUMMARY_WIDTHS = (44, 16, 16, 16, 16)
_WORDS = ("Target", "Input", "Column", "Row")  # the headings of columns that hold no figures
_INPUT_HEADINGS = {
    "label": "Input",
    "importance": "Importance",
    "importance_se": "Its SE",
    "vif": "VIF",
    "paper_score": "Paper's score",
    "paper_rank": "Paper's rank",
    "median": "Median",
    "step": "Step",
    "change": "Change",
    "sc": "Sc",
    "sn": "Sn",
}


def _figure(value: Any) -> Styled:
    if isinstance(value, float):
        value = float(f"{value:.4g}") if abs(value) < 1000 else round(value)
    return Styled(value, "figure")


def _add_rows(book: Book, title: str, by_target: Mapping[str, Iterable[Row]]) -> None:
    rows = [{"Target": target, **row} for target, each in by_target.items() for row in each]
    if not rows:
        return
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    widths = {h: min(max(len(h), *(len(row[h]) for row in rows)), 50) + 3 for h in headings if h in _WORDS}
    sheet = SheetWriter(book, title, [widths.get(h, max(len(h) + 5, 13)) for h in headings], freeze="A2")
    sheet.fit_page_width()
    sheet.append(Styled(heading, "heading" if heading in _WORDS else "figure heading") for heading in headings)
    for row in rows:
        sheet.append(row[heading] if heading in _WORDS else _figure(row.get(heading)) for heading in headings)
    sheet.filter_from(1)


def _input_rows(rows: Iterable[Row]) -> Iterable[Row]:
    for row in rows:
        cells = {**row, "vif": "infinite"} if row.get("collinear") else row
        yield {heading: cells[key] for key, heading in _INPUT_HEADINGS.items() if key in cells}


def _statistics(each: Assessment) -> Iterable[Row]:
    study = each.study
    for label, values in (*zip(study.labels, study.inputs.T, strict=True), (study.target, study.observed)):
        present = values[~np.isnan(values)]
        row = {"Column": label, "Gaps": len(values) - len(present), "Mean": present.mean(), "SD": present.std(ddof=1)}
        names = ("Lowest", "Lower quartile", "Median", "Upper quartile", "Highest")
        yield row | dict(zip(names, np.percentile(present, [0, 25, 50, 75, 100]), strict=True))


def _reduced(each: Assessment) -> Iterable[Row]:
    if not each.reduced:
        return ()
    return _input_rows(words.sensitivity_rows(each, each.reduced_sensitivity, each.reduced[0].columns))


def _sweep(each: Assessment) -> Iterable[Row]:
    for size in each.sweep["sigmoid"]:
        yield {"Neurons": size} | {f"MAE, {name}": curve[size] for name, curve in each.sweep.items()}


def _held_out(each: Assessment) -> Iterable[Row]:
    for cells in zip(each.study.places, each.study.observed, each.predicted, each.residuals, strict=True):
        yield dict(zip(("Row", "Observed", "Predicted, held out", "Residual"), cells, strict=True))


def _say(sheet: SheetWriter, sentences: Iterable[str]) -> None:
    for sentence in sentences:
        sheet.say(sentence, "words")


def _add_errors(sheet: SheetWriter, corner: str, measured: Mapping[str, Errors]) -> None:
    sheet.append([])
    sheet.append([corner, *(Styled(name, "figure heading") for name in ("MAE", "MAPE %", "RMSE", "SI"))], "heading")
    for name, errors in measured.items():
        sheet.append([name, *map(_figure, errors)])


def _add_summary(book: Book, assessments: Sequence[Assessment], source: str) -> None:
    sheet = SheetWriter(book, "Summary", _SUMMARY_WIDTHS)
    sheet.fit_page_width(portrait=True)
    sheet.append(["Stream health model"], "section")
    _say(sheet, [f"From {source}, with seed {assessments[0].settings.seed}, by fieldkit {__version__}. {SCREENING}"])
    for each in assessments:
        sheet.append([])
        sheet.append([words.title(each)], "section")
        _say(sheet, [*words.verdict_sentences(each), words.verdict_sentence(each, each.best_baseline, every=True)])
        _say(sheet, [words.interval_sentence(each), *words.data_sentences(each)])
        _add_errors(sheet, "Held out, all on the same folds", words.ranked_errors(each))
        _add_errors(sheet, "One 70/30 split", {f"{side}, {n:,} rows": e for side, (n, e) in each.split.items()})
        if each.reduced:
            _add_errors(sheet, "Reduced inside each fold", words.reduced_errors(each))
            for model in each.reduced:
                chosen = ", ".join(each.study.labels[n] for n in model.columns)
                _say(sheet, [f"On all the rows, {words.RANKINGS[model.ranking]} keeps {chosen}."])
        sheet.append([])
        sheet.append(["Reading the sheet 'Inputs'"], "bold")
        _say(sheet, words.explanation_sentences(each))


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
        for title, rows_of in (
            ("Inputs", lambda each: _input_rows(words.input_rows(each))),
            ("Reduced model", _reduced),
            ("Statistics", _statistics),
            ("Sweep", _sweep),
            ("Held out", _held_out),
        ):
            _add_rows(book, title, {each.study.target: rows_of(each) for each in assessments})
        for each, stem in zip(assessments, stems(assessments), strict=True):
            _add_plots(book, f"{stem} plots", each)

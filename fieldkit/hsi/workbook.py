"""The limiting-factor table, laid out and shaded as Table 3 of Boets et al. 2018."""

import math
from pathlib import Path

import numpy as np

from fieldkit.hsi.arithmetic.metrics import exceeds
from fieldkit.hsi.places import Places
from fieldkit.hsi.report import summary_sentences
from fieldkit.hsi.scoring import Scored
from fieldkit.survey.wording import counted
from fieldkit.writers.cells import Value, date_or_text
from fieldkit.writers.temporary import add_table_sheet
from fieldkit.writers.workbook import Book, SheetWriter, Styled, new_workbook

SHADED_BELOW = 0.25

_ABOUT_WIDTH, _WORDS_WIDTH = 110, 26


def write_limiting_factors(path: Path, scored: Scored, places: Places) -> None:
    with new_workbook(path, "limiting factors") as book:
        _write_limits(book, scored, places)
        if scored.restored:
            _write_gains(book, scored)
        add_table_sheet(book, "All reaches", scored.columns())
        _write_about(book, scored)


def _index(value: float, style: str = "index") -> Styled:
    return Styled(None if math.isnan(value) else float(value), style)


def _write_limits(book: Book, scored: Scored, places: Places) -> None:
    figures, source = scored.figures, scored.source
    dates = source.dates
    who: dict[str, list[Value]] = {"Site": list(scored.names)}
    if any(dates):
        who["Date"] = list(map(date_or_text, dates))
    if places.placed.any():
        who |= {"X": [_index(x).value for x in places.x], "Y": [_index(y).value for y in places.y]}
    spread = {} if np.isnan(figures.worst).all() else {"Uncertainty": figures.uncertainty, "Worst case": figures.worst}
    indices = {"HSI": figures.hsi, **spread}
    words = {"Verdict": 12, "Limiting factor": _WORDS_WIDTH, "Not observed": _WORDS_WIDTH}
    titles = [f"SI {name.replace('_', ' ')}" for name in scored.variables]
    widths = [min(max(*map(len, scored.names), 8) + 3, 40), *[12] * (len(who) - 1), *[13] * len(indices)]
    widths += [max(*map(len, title.split()), 8) + 3 for title in titles]

    sheet = SheetWriter(book, "Limiting factors", [*widths, *words.values()], freeze="B5")
    sheet.fit_page_width()
    sheet.append([f"Reaches with an HSI of {scored.threshold:g} or less, lowest first"], "section")
    which = " for a variable in over half of the models" * bool(scored.support and max(scored.support.values()) > 0.5)
    key = f"Shaded: a suitability (SI) under {SHADED_BELOW}{which}. Empty: not observed."
    sheet.append([f"Predicted by {scored.name}. {key} See the sheet 'About'."], "remark")
    shares = [Styled(share, "share") for share in (scored.support or {}).values()]
    sheet.append([Styled("Support", "bold"), *[None] * (len(who) + len(indices) - 1), *shares] if shares else [])
    centred = [Styled(title, "figure heading") for title in (*indices, *titles)]
    sheet.append([*who, *centred, *words], "heading", height=34 if max(map(len, titles)) < 24 else 50)

    low = ~np.isnan(figures.hsi) & ~exceeds(figures.hsi, scored.threshold)
    for row in (row for row in np.argsort(figures.hsi, kind="stable") if low[row]):
        suitabilities = [
            _index(si, "index+limiting" if si < SHADED_BELOW and name in scored.well_supported else "index")
            for name, si in zip(scored.variables, figures.suitability[row], strict=True)
        ]
        said = [scored.verdicts[row] or "none", ", ".join(scored.limiting[row]), ", ".join(scored.not_observed[row])]
        lines = math.ceil(max(map(len, said)) / (_WORDS_WIDTH - 4))
        numbers = [_index(values[row]) for values in indices.values()]
        cells = [*(column[row] for column in who.values()), *numbers, *suitabilities, *(text or None for text in said)]
        sheet.append(cells, "words", height=15 * lines if lines > 1 else None)
    sheet.filter_from(4)
    if not low.any():
        sheet.append(["No reach is at or under the threshold."], "remark")


def _write_gains(book: Book, scored: Scored) -> None:
    assert scored.restored is not None
    sheet = SheetWriter(book, "Restoration", [8, 24, 12, 10, 10, 10, 16, 30], freeze="A4")
    sheet.fit_page_width()
    sheet.append([f"With {', '.join(f'{name} = {value}' for name, value in scored.changes.items())}"], "section")
    sheet.append(["A gain is what the curves imply, not a measured effect of restoration."], "remark")
    figures = [Styled(title, "figure heading") for title in ("HSI", "After", "Gain")]
    sheet.append(["Rank", "Site", "Date", *figures, "Verdict after", "Then limited by"], "heading")
    dates, after = scored.source.dates, scored.restored
    for row in np.argsort(scored.ranks, kind="stable")[: np.isfinite(scored.ranks).sum()]:
        values = map(_index, (scored.figures.hsi[row], after.figures.hsi[row], scored.gain[row]))
        who = [int(scored.ranks[row]), scored.names[row], date_or_text(dates[row])]
        sheet.append([*who, *values, after.verdicts[row] or None, ", ".join(after.limiting[row]) or None], "words")
    sheet.filter_from(3)


def _write_about(book: Book, scored: Scored) -> None:
    sheet = SheetWriter(book, "About", [_ABOUT_WIDTH])
    sheet.fit_page_width()
    remarks = [f"{counted(count, 'row')}: {remark}" for remark, count in scored.remark_counts.most_common(30)]
    sections = {
        "Results": summary_sentences(scored),
        "How far to trust them": [scored.trust, *scored.notes, *remarks],
        "Terms": [
            "HSI: habitat suitability index, from 0 to 1. SI: the suitability of one variable.",
            "Uncertainty and worst case: the standard deviation and the minimum over a fitted model's members.",
            "Limiting factor: the lowest SI under 1; in an ensemble, among variables in over half of the models.",
        ],
    }
    for title, texts in sections.items():
        sheet.append([title], "section")
        for text in texts:
            sheet.append([text], "words", height=15 * math.ceil(len(text) / _ABOUT_WIDTH) + 2)
        sheet.append([])

"""A result table as `templates/pdf/tables.typ` takes it: its cells with their marks, and each column's needs."""

import datetime
from dataclasses import replace
from typing import Any

from fieldkit.writers.blocks import Block, Table
from fieldkit.writers.drawing import class_symbol, text_width
from fieldkit.writers.results import Basis, Column
from fieldkit.writers.text import aside

MOST_ROWS = 500
TABLE_SIZE = 7  # points
LONGEST_WORD = 22  # letters. A longer one may break anywhere

_BENEATH_SIZE = 6.3
_SYMBOL_WIDTH, _MARK_WIDTH = 10, 6
_WIDEST, _NEVER_WRAPPED = 330, 62  # points
_KEY = {
    Basis.INFERRED: "rests on inferred values",
    Basis.PREDICTED: "predicted by a model, not measured",
    Basis.RECORDED: "as recorded in the source, not worked out here",
}


def day_in_words(date: str) -> str:
    """As in 3 Jun 2026. Anything but a whole date stays as it is."""
    try:
        day = datetime.date.fromisoformat(date)
    except ValueError:
        return date
    return f"{day.day} {day:%b %Y}"


def first_rows(block: Table) -> list[Block]:
    """No more of a table than anyone would read on paper, with a line that says so."""
    if len(block.table) <= MOST_ROWS:
        return [block]
    shown = replace(block, table=block.table.at(range(MOST_ROWS)), anchors=block.anchors[:MOST_ROWS])
    return [shown, aside(f"These are the first {MOST_ROWS} of {len(block.table):,} rows.")]


def table_data(block: Table) -> dict[str, Any]:
    columns, cells, bases = [], [], set()
    for column in block.table.columns:
        about, of_column = _column(column, block)
        columns.append(about)
        cells.append(of_column)
        bases |= {about["basis"], *(cell["basis"] for cell in of_column if isinstance(cell, dict))}
    if any(block.anchors):
        width = text_width("Page", TABLE_SIZE, True)
        columns.append({"heading": "Page", "basis": None, "is_number": True, "least": width, "most": width})
        cells.append([{"anchor": anchor} if anchor else "" for anchor in block.anchors])
    key = [(basis, meaning) for basis, meaning in _KEY.items() if basis in bases]
    return {"columns": columns, "rows": list(zip(*cells, strict=True)), "key": key, "note": block.note}


def _column(column: Column, block: Table) -> tuple[dict[str, Any], list[str | dict[str, Any]]]:
    texts, bases = column.for_people(), column.bases
    grades = column.grades or texts
    if column.kind == "date":
        texts = list(map(day_in_words, texts))
    elif column.kind == "number" and column.grades:
        texts = [f"{text} ({grade})" if grade else text for text, grade in zip(texts, grades, strict=True)]
    # A column that is all predicted has that mark once, on its heading.
    all_predicted = set(bases) - {Basis.WITHHELD} == {Basis.PREDICTED}
    cells: list[str | dict[str, Any]] = []
    least = most = 0.0
    for row, (text, basis, grade) in enumerate(zip(texts, bases, grades, strict=True)):
        if not text or (all_predicted and basis is Basis.PREDICTED):
            basis = Basis.OBSERVED
        symbol, shaded = class_symbol(grade, column.classes), (column.name, row) in block.shaded
        beneath = block.beneath[column.name][row] if column.name in block.beneath else ""
        cell = {"text": text, "basis": basis, "symbol": symbol, "shaded": shaded, "beneath": beneath}
        cells.append(cell if basis is not Basis.OBSERVED or symbol or shaded or beneath else text)
        beside = 1 + (_SYMBOL_WIDTH if symbol else 0) + (_MARK_WIDTH if basis in _KEY else 0)
        whole = max(text_width(line, TABLE_SIZE, shaded) for line in text.split("\n"))
        unwrapped = min(whole, _WIDEST / 2 if "\n" in text else _NEVER_WRAPPED)
        least = max(least, beside + max(unwrapped, _widest_word(text, bold=shaded)))
        least = max(least, min(text_width(beneath, _BENEATH_SIZE) + 1, 2 * _NEVER_WRAPPED))
        most = max(most, beside + min(whole, _WIDEST))
    heading = " ".join(column.label.split())
    heading = heading[:1].upper() + heading[1:]
    least = max(least, _widest_word(heading, bold=True) + (_MARK_WIDTH if all_predicted else 1))
    heading_width = text_width(heading, TABLE_SIZE, True)
    least = max(least, min(0.6 * heading_width, _NEVER_WRAPPED))
    about = {
        "heading": heading,
        "basis": Basis.PREDICTED if all_predicted else None,
        "is_number": column.kind == "number" and not column.classes,
        "least": least,
        "most": max(most, least, min(heading_width + 1, _NEVER_WRAPPED + 10)),
    }
    return about, cells


def _widest_word(text: str, *, bold: bool) -> float:
    unbreakable = (word for word in text.split() if len(word) <= LONGEST_WORD)
    return max((text_width(word, TABLE_SIZE, bold) for word in unbreakable), default=0)

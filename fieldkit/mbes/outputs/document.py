"""The seabed report as a PDF: the map, the areas, and how far to trust them."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from fieldkit.mbes.findings import Findings
from fieldkit.mbes.outputs import tables, validation
from fieldkit.mbes.outputs.figure import map_figure, station_figure
from fieldkit.mbes.outputs.report import CAUTION
from fieldkit.mbes.outputs.workbook import data_tables, facts_of, scores_note
from fieldkit.writers.blocks import Block, Fact, Facts, Heading, Masthead, Picture, Table
from fieldkit.writers.pdf import shortened, write_document
from fieldkit.writers.pdf_tables import first_rows
from fieldkit.writers.plots import figure_png
from fieldkit.writers.results import Column, ResultTable
from fieldkit.writers.text import aside
from fieldkit.writers.workbook import HouseStyle

_MOST_ABREAST, _IN_A_PIECE = 9, 7  # columns. A wider table is cut into pieces, which each start with its first column


def write_pdf_report(path: Path, found: Findings) -> None:
    title, model = f"Seabed of {shortened(found.seabed.survey.name, 150)}", found.model
    blocks: list[Block] = [Masthead(title, CAUTION)]
    if found.maps or found.trained:
        blocks.append(Picture(figure_png(map_figure(found) if found.maps else station_figure(found))))
    if found.classes:
        blocks += _table(tables.area_table(found.classes))
    blocks += [
        Heading("The survey, and how far to trust the results", 2),
        Facts([Fact(*each) for each in facts_of(found)]),
    ]
    if model and model.validation.confusion:
        blocks += _table(validation.scores_in_words(model))
        blocks.append(aside(scores_note(model)))
    for table in data_tables(found, with_stations=False):
        blocks += _table(table)
    write_document(path, "seabed report", title, blocks, HouseStyle(footer=CAUTION))


def _table(table: ResultTable) -> Iterator[Block]:
    first, *rest = map(_headed_in_words, table.without("colour").columns)
    yield Heading(table.title, 2)
    abreast = _MOST_ABREAST if len(rest) <= _MOST_ABREAST else _IN_A_PIECE
    for start in range(0, len(rest), abreast):
        yield from first_rows(Table(replace(table, columns=[first, *rest[start : start + abreast]])))


def _headed_in_words(column: Column) -> Column:
    """The terminal heads some columns with only the number of a class, for want of room."""
    has_words = column.heading and not column.heading.isdecimal()
    return column if has_words else replace(column, heading=column.name.replace("_", " "))

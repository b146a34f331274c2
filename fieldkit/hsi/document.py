"""The report of limiting factors as a PDF: the results, the map, and the paper's table."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from fieldkit.hsi.limits import NONE_LOW, SHADING_KEY, about, gains_caution, gains_title, limits_of, ranked_gains
from fieldkit.hsi.places import Places
from fieldkit.hsi.scored import Scored
from fieldkit.hsi.site_map import map_figure
from fieldkit.writers.blocks import Block, Bullets, Heading, Masthead, Picture, Table
from fieldkit.writers.pdf import write_document
from fieldkit.writers.pdf_tables import first_rows
from fieldkit.writers.plots import figure_png
from fieldkit.writers.results import Column, ResultTable
from fieldkit.writers.text import Line, aside

_TITLE = "Habitat suitability"
_MOST_VARIABLES_ABREAST = 8


def write_pdf_report(path: Path, scored: Scored, places: Places) -> None:
    (first_title, results), *others = about(scored).items()
    results = [sentence for sentence in results if not sentence.startswith("--")]  # advice on the command
    blocks: list[Block] = [
        Masthead(_TITLE, f"Predicted by {scored.model.name}"),
        Heading(first_title, 2),
        Bullets(results),
    ]
    if places.placed.any():
        blocks.append(Picture(figure_png(map_figure(scored, places))))
    blocks += _limits(scored)
    if scored.restored:
        blocks += [
            Heading(gains_title(scored), 2),
            Line(gains_caution(scored)),
            *first_rows(Table(ranked_gains(scored))),
        ]
    for title, texts in others:
        blocks += [Heading(title, 2), *map(Line, texts)]
    write_document(path, "limiting factors", _TITLE, blocks)


def _two_places(columns: Sequence[Column]) -> list[Column]:
    return [replace(column, shown_as=".2f", if_empty="") for column in columns]


def _limits(scored: Scored) -> Iterator[Block]:
    """The variables have tables of their own, since a page is narrower than a sheet."""
    limits = limits_of(scored)
    yield Heading(limits.title, 2)
    if not limits.rows:
        yield Line(NONE_LOW)
        return
    lists = [replace(each, cells=[text.replace("_", " ") for text in each.for_people()]) for each in limits.lists]
    columns = [*limits.where, *_two_places(limits.indices), limits.verdicts, *lists]
    yield from first_rows(Table(ResultTable(limits.title, columns).without_empty_columns()))
    yield Heading("The suitability of each variable at those reaches", 2)
    support = [f"{name.replace('_', ' ')} {share:.1%}" for name, share in scored.model.support.items()]
    yield aside(SHADING_KEY + (f" Support: {', '.join(support)}." if support else ""))
    variables = _two_places(limits.suitabilities)
    abreast = math.ceil(len(variables) / math.ceil(len(variables) / _MOST_VARIABLES_ABREAST))
    for first in range(0, len(variables), abreast):
        table = ResultTable("Suitabilities", [*limits.where, *variables[first : first + abreast]])
        yield from first_rows(Table(table, shaded=limits.shaded))

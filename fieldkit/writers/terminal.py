"""Lines and result tables in the terminal, through Rich. In a pipe they are plain, and not wrapped."""

import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style
from rich.table import Table
from rich.text import Text

from fieldkit.survey.wording import one_line, printable
from fieldkit.writers.results import Basis, Column, ResultTable, is_empty
from fieldkit.writers.text import Line

INFERRED_MARK = "~"

_CLASS_COLOURS = ("blue", "green", "yellow", "dark_orange", "red")  # best first, as the Water Framework Directive's
_BASIS_STYLES = {Basis.INFERRED: "italic", Basis.WITHHELD: "dim"}
_WIDEST_PADDED = 40  # a longer cell runs on, so that one note does not push every row wide
_SHORTEST_WRAPPED = 16
_MOST_RICH_ROWS = 300  # Rich lays out about a thousand rows a second, and such a table is for scrolling, not reading
_PIPE_WIDTH = 80


@dataclass(frozen=True)
class _Shown:
    """A column as text."""

    heading: list[str]
    cells: list[str]
    styles: list[str]
    is_number: bool

    @property
    def width(self) -> int:
        return max(map(cell_len, (*self.heading, *self.cells)))


def print_blocks(console: Console, blocks: Iterable[Line | ResultTable]) -> None:
    page: list[Segment] = []
    width = console.width if console.is_terminal else None
    for block in blocks:
        if isinstance(block, Line):
            page.append(Segment(_wrapped(block, width), Style.parse(block.style)))
        elif not block.columns:
            continue
        elif table := _rich_table(columns := _shown(block), console):
            console.print(Segments(page), crop=False)
            console.print(table)
            page = []
        else:
            page += _aligned(columns, console)
    console.print(Segments(page), crop=False)


def _wrapped(line: Line, width: int | None) -> str:
    margin, text = " " * line.indent, printable(line.text)
    if width and line.indent + len(text) > width:
        return textwrap.fill(text, width, initial_indent=margin, subsequent_indent=margin + "  ") + "\n"
    return f"{margin}{text}\n"


def _shown(table: ResultTable) -> list[_Shown]:
    depth = max(column.label.count("\n") for column in table.columns) + 1
    shown = []
    for column in table.columns:
        heading = [printable(part) for part in column.label.split("\n")]
        heading += [""] * (depth - len(heading))
        shown.append(_Shown(heading, _texts(column), _styles(column), column.kind == "number"))
    return shown


def _texts(column: Column) -> list[str]:
    texts = [printable(one_line(text)) for text in column.for_people()]
    for row, basis in enumerate(column.bases):
        if basis is Basis.INFERRED and not is_empty(column.cells[row]):
            texts[row] = INFERRED_MARK + texts[row]
    if not any(column.grades):
        return texts
    grades = [f" ({printable(grade)})" if grade else "" for grade in column.grades]
    width = max(map(len, grades))
    return [
        text if is_empty(cell) else text + grade.ljust(width)
        for cell, text, grade in zip(column.cells, texts, grades, strict=True)
    ]


def _styles(column: Column) -> list[str]:
    last = max(len(column.classes) - 1, 1)
    colours = {name: _CLASS_COLOURS[round(place * 4 / last)] for place, name in enumerate(column.classes)}
    classes = column.grades or column.cells
    return [
        f"{colours.get(name, '') if isinstance(name, str) else ''} {_BASIS_STYLES.get(basis, '')}".strip()
        for name, basis in zip(classes, column.bases, strict=True)
    ]


def _rich_table(columns: list[_Shown], console: Console) -> Table | None:
    """None where Rich should not lay it out: in a pipe, for very many rows, or if figures would have to be cut."""
    if not console.is_terminal or len(columns[0].cells) > _MOST_RICH_ROWS:
        return None
    widths = [column.width for column in columns]
    can_wrap = [not column.is_number and column.width > _SHORTEST_WRAPPED for column in columns]
    least = sum(_SHORTEST_WRAPPED if wraps else width for width, wraps in zip(widths, can_wrap, strict=True))
    if least + len(columns) - 1 > console.width:
        return None
    has_room = any(can_wrap) or sum(widths) + 2 * (len(columns) - 1) <= console.width
    gap = 1 if has_room and least + 2 * (len(columns) - 1) <= console.width else 0
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, gap, 0, 0))
    cells = []
    for column, wraps in zip(columns, can_wrap, strict=True):
        # Numbers are padded here, since Rich would strip the spaces after a class, which keep the figures in line.
        width = column.width if column.is_number else 0
        table.add_column(Text("\n".join(_on_the_right(column.heading, width))), no_wrap=not wraps, overflow="fold")
        cells.append(map(Text, _on_the_right(column.cells, width), column.styles))
    for row in zip(*cells, strict=True):
        table.add_row(*row)
    return table


def _on_the_right(texts: Iterable[str], width: int) -> list[str]:
    return [" " * (width - cell_len(text)) + text for text in texts]


def _aligned(columns: list[_Shown], console: Console) -> Iterator[Segment]:
    widths = [min(column.width, _WIDEST_PADDED) for column in columns]
    window = console.width if console.is_terminal else _PIPE_WIDTH
    gap = " " if sum(widths) + len(widths) <= window < sum(widths) + 2 * len(widths) - 2 else "  "
    padded = []
    for column, width in zip(columns, widths, strict=True):
        texts = [*column.heading, *column.cells]
        padded.append(
            _on_the_right(texts, width) if column.is_number else [t + " " * (width - cell_len(t)) for t in texts]
        )
    styles = [["bold"] * len(column.heading) + column.styles for column in columns]
    is_terminal = console.is_terminal
    for texts_of_row, styles_of_row in zip(zip(*padded, strict=True), zip(*styles, strict=True), strict=True):
        if is_terminal:
            for number, (text, style) in enumerate(zip(texts_of_row, styles_of_row, strict=True)):
                yield Segment(gap + text if number else text, Style.parse(style))
            yield Segment.line()
        else:
            yield Segment(gap.join(texts_of_row).rstrip() + "\n")

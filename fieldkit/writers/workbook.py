"""The one writer of workbooks, on XlsxWriter. Text is only ever written as text."""

import datetime
import io
import math
import re
import tempfile
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from operator import call
from pathlib import Path
from typing import Any, NamedTuple

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.image import Image
from xlsxwriter.utility import quote_sheetname

from fieldkit.errors import FileError
from fieldkit.overwrite import replacing
from fieldkit.writers.cells import Value
from fieldkit.writers.quick_sheet import CellMaker, QuickSheet
from fieldkit.writers.styles import INK, made_up_style, styles

MOST_ROWS, MOST_COLUMNS = 1_048_576, 16_384
PAPERS = {"A4": 9, "Letter": 1}  # Excel's numbers for them
ROW_PX = 20

_TALLEST_PT, _LONGEST_TITLE, _MOST_REMEMBERED = 409, 31, 20_000
_PAGE_SHAPES = {"A4": 1.38, "Letter": 1.25}  # height over width inside the margins, less a little
_LETTERS_TO_A_FIGURE = 1.1  # a column's width is in figures, which are wider than most letters
_NOT_IN_A_TITLE = re.compile(r"[\[\]:*?/\\\s]+")


class Styled(NamedTuple):
    value: Value
    style: str


Row = list[Value | Styled]


class Typeface(NamedTuple):
    """A column's width is counted in figures of this. Those of both faces below are 7 pixels wide."""

    name: str
    size: int
    line_pt: float
    row_pt: float
    zoom: int


USUAL = Typeface("Calibri", 11, 15, 15, 100)
# Where Calibri is missing, its stand-in widens every column by a third, and so shrinks a page that is fitted to its
# width. Verdana and its stand-in, DejaVu Sans, are equally wide.
FOR_PAPER = Typeface("Verdana", 8, 10.5, 13.5, 120)


@dataclass(frozen=True)
class HouseStyle:
    ink: str = INK
    paper: str = "A4"
    footer: str = ""


@lru_cache(maxsize=65536)
def lines_needed(text: str, width: float) -> int:
    """How many lines a text takes in a cell that is `width` characters wide."""
    if "\n" in text:
        return sum(lines_needed(line, width) for line in text.split("\n"))
    return 1 if len(text) <= width else len(textwrap.wrap(text, max(int(width), 1))) or 1


@lru_cache
def _line_counter(width: float) -> Callable[[Value | Styled], int]:
    @lru_cache(maxsize=2048)
    def count(cell: Value | Styled) -> int:
        value = cell.value if isinstance(cell, Styled) else cell
        return lines_needed(value, _LETTERS_TO_A_FIGURE * width) if isinstance(value, str) else 1

    return count


class Book:
    def __init__(self, workbook: Any, look: HouseStyle, typeface: Typeface) -> None:
        self.workbook, self.look, self.typeface = workbook, look, typeface
        self.sheets: list[SheetWriter] = []
        self._styles = styles(look.ink)
        self._formats: dict[str, Any] = {"": None}
        self._maker = CellMaker()
        self._makers: dict[str, Callable[[Value | Styled], str]] = {}

    def format(self, style: str) -> Any:
        if style not in self._formats:
            properties: dict[str, Any] = {}
            for name in sorted(filter(None, style.split("+")), key=lambda name: name.startswith("on ")):
                properties |= self._styles[name] if name in self._styles else made_up_style(name)
            self._formats[style] = self.workbook.add_format({"valign": "top", **properties})
        return self._formats[style]

    def write(self, sheet: Any, row: int, column: int, value: Value, style: str) -> None:
        if isinstance(value, str) and value:
            sheet.write_string(row, column, value, self.format(style))
        elif isinstance(value, datetime.date):
            sheet.write_datetime(row, column, value, self.format(f"day+{style}"))
        elif isinstance(value, str | None) or not math.isfinite(value):
            sheet.write_blank(row, column, None, self.format(style))
        else:
            sheet.write_number(row, column, value, self.format(style))

    def cell_maker(self, style: str) -> Callable[[Value | Styled], str]:
        """What gives the XML of a cell, in a row of this style."""
        if style not in self._makers:
            self._makers[style] = lru_cache(_MOST_REMEMBERED)(partial(self._cell, style))
        return self._makers[style]

    def _cell(self, style: str, cell: Value | Styled) -> str:
        if cell is None and "heading" not in style:
            return ""
        value, style = cell if isinstance(cell, Styled) else (cell, style)
        return self._maker.xml_of(partial(self.write, value=value, style=style))

    def free_title(self, wanted: str) -> str:
        """A name that Excel accepts for a new sheet: `Wye u/s` becomes `Wye u s`, and then `Wye u s (2)`."""
        clean = _NOT_IN_A_TITLE.sub(" ", "".join(c if c.isprintable() else " " for c in wanted))
        taken = {"history", *(sheet.title.casefold() for sheet in self.sheets)}  # Excel keeps History for itself
        for number in range(1, len(taken) + 2):
            ending = f" ({number})" if number > 1 else ""
            start = clean.encode("utf-16-le")[: 2 * (_LONGEST_TITLE - len(ending))].decode("utf-16-le", "ignore")
            title = (start.strip(" '") or "Sheet") + ending
            if title.casefold() not in taken:
                break
        return title


class SheetWriter:
    """A sheet that is written row by row. Its print area is whatever has been written when the workbook closes."""

    def __init__(self, book: Book, title: str, widths: Sequence[float], *, freeze: str | None = None) -> None:
        if len(widths) > MOST_COLUMNS:
            raise FileError(f"That takes {len(widths):,} columns, and Excel has {MOST_COLUMNS:,}. Use CSV instead.")
        self.book, self.title, self.widths = book, book.free_title(title), widths
        self.sheet: Any = book.workbook.add_worksheet(self.title, QuickSheet)
        self.rows, self.printed_columns = 0, len(widths)
        self.printed_rows: int | None = None  # all of them
        self._breaks: list[int] = []
        self._page_pt, self._used_pt, self._written_pt = math.inf, 0.0, 0.0
        self._line_counters: dict[int, list[Callable[[Value | Styled], int]]] = {}  # by margin, one for each column
        book.sheets.append(self)
        for column, width in enumerate(widths):
            self.sheet.set_column(column, column, width)
        if freeze:
            self.sheet.freeze_panes(freeze)
        self.sheet.set_default_row(book.typeface.row_pt)
        self.sheet.set_zoom(book.typeface.zoom)
        self.sheet.set_landscape()
        self.sheet.set_paper(PAPERS[book.look.paper])
        self.sheet.set_margins(left=0.5, right=0.5, top=0.5, bottom=0.65)
        self.sheet.set_footer(f"&L&8 {book.look.footer.replace('&', '&&')}&R&8 &A, page &P of &N")
        self.sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})  # ids such as 007 are text on purpose

    def fit_page_width(self, *, portrait: bool = False) -> None:
        self.sheet.fit_to_pages(1, 0)
        if portrait:
            self.sheet.set_portrait()

    def append(self, values: Iterable[Value | Styled], style: str = "", height: float | None = None) -> None:
        if self.rows == MOST_ROWS:
            raise FileError(f"The sheet '{self.title}' would pass Excel's {MOST_ROWS:,} rows. Choose fewer surveys.")
        cells = list(map(self.book.cell_maker(style), values))
        self.sheet.write_made_row(self.start_row(height), cells, len(cells))

    def start_row(self, height: float | None = None) -> int:
        """The number of a new row, for cells that are put or merged into it."""
        row = self.rows
        if height:
            self.sheet.set_row(row, height := min(height, _TALLEST_PT))
        height = height or self.book.typeface.row_pt
        if height > self.room_pt:
            self.page_break()
        self.rows, self._used_pt, self._written_pt = row + 1, self._used_pt + height, self._written_pt + height
        return row

    def append_wrapped(self, values: Sequence[Value | Styled], style: str = "words", *, margin: int = 1) -> None:
        """A row that is tall enough for its longest text."""
        if margin not in self._line_counters:
            self._line_counters[margin] = [_line_counter(width - margin) for width in self.widths]
        self.append(values, style, self._height(max(map(call, self._line_counters[margin], values), default=1)))

    def _height(self, lines: int) -> float | None:
        return self.book.typeface.line_pt * lines + 3 if lines > 1 else None

    def put(self, row: int, column: int, value: Value, style: str = "") -> None:
        self.book.write(self.sheet, row, column, value, style)

    def merge(self, row: int, column: int, rows: int, columns: int, value: Value, style: str) -> None:
        """A value in a block of cells. In a streamed workbook the block must be one row high."""
        if rows * columns > 1:
            self.sheet.merge_range(row, column, row + rows - 1, column + columns - 1, "", self.book.format(style))
        self.put(row, column, value, style)

    def say(self, text: str, style: str = "remark", *, first: Styled | None = None) -> None:
        """A sentence across the sheet's width, or across what `first` leaves of it."""
        start = int(first is not None)
        lines = lines_needed(text, _LETTERS_TO_A_FIGURE * sum(self.widths[start:]))
        row = self.start_row(self._height(lines))
        if first:
            self.put(row, 0, *first)
        self.merge(row, start, 1, len(self.widths) - start, text, f"words+{style}")

    def link(self, other: "SheetWriter", row: int, name: str, text: str) -> None:
        """A line of contents: the name of a table, which leads to its row of another sheet, and what it holds."""
        target = f"internal:{quote_sheetname(other.title)}!A{row + 1}"
        self.say(text, "", first=Styled(None, ""))
        self.sheet.write_url(self.rows - 1, 0, target, self.book.format("link"), name)

    def picture(self, data: bytes, *, height_px: float, most_width_px: float = math.inf, in_flow: bool = True) -> None:
        """A PNG or JPEG at the next row. Unless it is `in_flow`, it goes top right and takes up no rows."""
        image = Image(io.BytesIO(data))
        natural_width, natural_height = image.width * 96 / image.x_dpi, image.height * 96 / image.y_dpi
        scale = min(height_px / natural_height, most_width_px / natural_width)
        options = {"x_scale": scale, "y_scale": scale, "object_position": 2}
        if in_flow:
            self.sheet.insert_image(self.rows, 0, image, options)
            self.rows += math.ceil(height_px / ROW_PX) + 1
        else:
            offset = round(self.width_px - scale * natural_width) - 4
            self.sheet.insert_image(0, 0, image, options | {"x_offset": offset})

    @property
    def width_px(self) -> int:
        return sum(round(7 * width) + 5 for width in self.widths)  # Excel's rule

    def page_break(self) -> None:
        if self.rows:
            self._breaks.append(self.rows)
        self._used_pt = 0

    def set_in_pages(self) -> None:
        """Fit the sheet to the width of upright paper, and break its pages here rather than in the printer."""
        self.fit_page_width(portrait=True)
        self._page_pt = _PAGE_SHAPES[self.book.look.paper] * 0.75 * self.width_px

    @property
    def room_pt(self) -> float:
        """What is left of this page, on a sheet that is set in pages."""
        return self._page_pt - self._used_pt

    @contextmanager
    def kept_together(self) -> Iterator[None]:
        """On a sheet that is set in pages, start a new page here if what follows would run over this one."""
        start, top_pt, breaks = self.rows, self._written_pt, len(self._breaks)
        yield
        if self._breaks[breaks:] and self._written_pt - top_pt <= self._page_pt:
            self._breaks[breaks:], self._used_pt = [start], self._written_pt - top_pt

    def filter_from(self, heading_row: int) -> None:
        self.sheet.autofilter(heading_row - 1, 0, self.rows - 1, len(self.widths) - 1)
        self.sheet.repeat_rows(heading_row - 1)

    def finish(self) -> None:
        self.sheet.print_area(
            0, 0, max(min(self.rows, self.printed_rows or self.rows), 1) - 1, self.printed_columns - 1
        )
        self.sheet.set_h_pagebreaks(self._breaks)


@contextmanager
def new_workbook(
    target: Path, kind: str, look: HouseStyle | None = None, *, streamed: bool = True, typeface: Typeface = USUAL
) -> Iterator[Book]:
    """A streamed workbook's memory does not grow with it, but it keeps a file open for each sheet."""
    with replacing(target, kind) as path, tempfile.TemporaryDirectory() as scratch, path.open("wb") as file:
        options = {"constant_memory": streamed, "tmpdir": scratch, "use_zip64": True}
        font = {"font_name": typeface.name, "font_size": typeface.size}
        workbook = Workbook(file, options | {"default_format_properties": font})
        workbook.set_properties({"comments": "Written by fieldkit"})
        book = Book(workbook, look or HouseStyle(), typeface)
        try:
            yield book
            for sheet in book.sheets:
                sheet.finish()
            workbook.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError, which `replacing` explains
        finally:
            for sheet in book.sheets if streamed else ():
                sheet.sheet.row_data_fh.close()  # Windows cannot delete an open file

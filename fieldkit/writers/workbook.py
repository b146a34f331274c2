"""The one writer of workbooks, on XlsxWriter. Text is only ever written as text."""

import datetime
import io
import math
import re
import tempfile
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.image import Image
from xlsxwriter.utility import quote_sheetname

from fieldkit.errors import FileError
from fieldkit.overwrite import replacing
from fieldkit.writers.cells import Value
from fieldkit.writers.quick_sheet import QuickSheet
from fieldkit.writers.styles import INK, styles

MOST_ROWS, MOST_COLUMNS = 1_048_576, 16_384
PAPERS = {"A4": 9, "Letter": 1}  # Excel's numbers for them
ROW_PX = 20

_LINE_PT, _TALLEST_PT, _LONGEST_TITLE = 15, 409, 31
_PAGE_SHAPES = {"A4": 1.42, "Letter": 1.28}  # height over width inside the margins, less a little
_LETTERS_TO_A_FIGURE = 1.1  # a column's width is in figures, which are wider than most letters
_NOT_IN_A_TITLE = re.compile(r"[\[\]:*?/\\\s]+")


class Styled(NamedTuple):
    value: Value
    style: str


Row = list[Value | Styled]


@dataclass(frozen=True)
class HouseStyle:
    ink: str = INK
    paper: str = "A4"
    footer: str = ""


@lru_cache(maxsize=65536)
def lines_needed(text: str, width: float) -> int:
    """How many lines a text takes in a cell that is `width` characters wide."""
    if len(text) <= width and "\n" not in text:
        return 1
    return sum(len(textwrap.wrap(part, max(int(width), 1))) or 1 for part in text.split("\n"))


class Book:
    def __init__(self, workbook: Any, look: HouseStyle) -> None:
        self.workbook, self.look = workbook, look
        self.sheets: list[SheetWriter] = []
        self._styles = styles(look.ink)
        self._formats: dict[str, Any] = {"": None}

    def format(self, style: str) -> Any:
        if style not in self._formats:
            properties: dict[str, Any] = {}
            for name in filter(None, style.split("+")):
                properties |= {"num_format": name.removeprefix("as ")} if name.startswith("as ") else self._styles[name]
            self._formats[style] = self.workbook.add_format({"valign": "top", **properties})
        return self._formats[style]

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
        self._breaks: list[int] = []
        book.sheets.append(self)
        for column, width in enumerate(widths):
            self.sheet.set_column(column, column, width)
        if freeze:
            self.sheet.freeze_panes(freeze)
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
        if height:
            self.sheet.set_row(self.rows, min(height, _TALLEST_PT))
        row, write_string, plain = self.rows, self.sheet.write_string, self.book.format(style)
        for column, value in enumerate(values):
            if type(value) is str and value:  # nine cells in ten
                write_string(row, column, value, plain)
            elif isinstance(value, Styled):
                self.put(row, column, value.value, value.style)
            elif value is not None or "heading" in style:
                self.put(row, column, value, style)
        self.rows += 1

    def append_wrapped(self, values: Sequence[Value | Styled], style: str = "words", *, margin: int = 1) -> None:
        """A row that is tall enough for its longest text."""
        texts = (value.value if isinstance(value, Styled) else value for value in values)
        widths = zip(texts, self.widths, strict=False)
        lines = max(
            (
                lines_needed(text, _LETTERS_TO_A_FIGURE * (width - margin))
                for text, width in widths
                if isinstance(text, str)
            ),
            default=1,
        )
        self.append(values, style, _LINE_PT * lines + 2 if lines > 1 else None)

    def put(self, row: int, column: int, value: Value, style: str = "") -> None:
        if isinstance(value, str) and value:
            self.sheet.write_string(row, column, value, self.book.format(style))
        elif isinstance(value, datetime.date):
            self.sheet.write_datetime(row, column, value, self.book.format(f"day+{style}"))
        elif isinstance(value, str | None) or not math.isfinite(value):
            self.sheet.write_blank(row, column, None, self.book.format(style))
        else:
            self.sheet.write_number(row, column, value, self.book.format(style))

    def merge(self, row: int, column: int, rows: int, columns: int, value: Value, style: str) -> None:
        """A value in a block of cells. In a streamed workbook the block must be one row high."""
        if rows * columns > 1:
            self.sheet.merge_range(row, column, row + rows - 1, column + columns - 1, "", self.book.format(style))
        self.put(row, column, value, style)

    def say(self, text: str, style: str = "remark", *, first: Styled | None = None) -> None:
        """A sentence across the sheet's width, or across what `first` leaves of it."""
        start = int(first is not None)
        lines = lines_needed(text, _LETTERS_TO_A_FIGURE * sum(self.widths[start:]))
        self.sheet.set_row(self.rows, min(_LINE_PT * lines + 2 if lines > 1 else _LINE_PT, _TALLEST_PT))
        if first:
            self.put(self.rows, 0, *first)
        self.merge(self.rows, start, 1, len(self.widths) - start, text, f"words+{style}")
        self.rows += 1

    def link(self, other: "SheetWriter", text: str) -> None:
        """A line of contents: another sheet's name, which leads to it, and what it holds."""
        target = f"internal:{quote_sheetname(other.title)}!A1"
        self.say(text, "", first=Styled(None, ""))
        self.sheet.write_url(self.rows - 1, 0, target, self.book.format("link"), other.title)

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
        return sum(round(7 * width) + 5 for width in self.widths)  # Excel's rule, for Calibri 11

    def page_break(self) -> None:
        if self.rows:
            self._breaks.append(self.rows)

    @contextmanager
    def kept_together(self) -> Iterator[None]:
        """On a portrait sheet fitted to its width, start a new page here if what follows would run over this one."""
        start, rows_on_a_page = self.rows, int(_PAGE_SHAPES[self.book.look.paper] * self.width_px / ROW_PX)
        yield
        page_top = start - (start - max(self._breaks, default=0)) % rows_on_a_page
        if start > page_top and self.rows > page_top + rows_on_a_page:
            self._breaks.append(start)

    def filter_from(self, heading_row: int) -> None:
        self.sheet.autofilter(heading_row - 1, 0, self.rows - 1, len(self.widths) - 1)
        self.sheet.repeat_rows(heading_row - 1)

    def finish(self) -> None:
        self.sheet.print_area(0, 0, max(self.rows, 1) - 1, self.printed_columns - 1)
        self.sheet.set_h_pagebreaks(self._breaks)


@contextmanager
def new_workbook(target: Path, kind: str, look: HouseStyle | None = None, *, streamed: bool = True) -> Iterator[Book]:
    """A streamed workbook's memory does not grow with it, but it keeps a file open for each sheet."""
    with replacing(target, kind) as path, tempfile.TemporaryDirectory() as scratch, path.open("wb") as file:
        workbook = Workbook(file, {"constant_memory": streamed, "tmpdir": scratch, "use_zip64": True})
        workbook.set_properties({"comments": "Written by fieldkit"})
        book = Book(workbook, look or HouseStyle())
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

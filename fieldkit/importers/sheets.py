"""CSV and XLSX files as rows of text. Nothing is interpreted here: `NA` and `007` stay as they were written."""

import csv
import datetime
import io
import math
import re
import sys
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from fieldkit.errors import FileError
from fieldkit.survey.fields import LONGEST_TEXT
from fieldkit.survey.numbers import format_number
from fieldkit.survey.spreadsheet_text import undefuse
from fieldkit.survey.wording import quoted

MOST_BYTES = 200_000_000
MOST_UNZIPPED_BYTES = 2_000_000_000
MOST_ROWS = 250_000
MOST_CELLS = 25_000_000

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "cp1250")  # and the project's code page
_SEPARATORS = ",;\t|"
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 60, 5_000_000
_ROW_WITH_A_VALUE = re.compile(rb"</c>(?:<c [^<>]*/>)*+</row>")
_ESCAPED = re.compile(r"_x([0-9A-Fa-f]{4})_")

Rows = list[list[str]]
Fit = Callable[[Rows], int]  # how well some rows match what the caller is looking for


@dataclass(frozen=True)
class Sheet:
    rows: Rows
    source: str  # how it was read, for the user: "utf-8" or "sheet 'Data'"
    separator: str | None  # None for a workbook


def read_sheet(
    path: Path,
    fit: Fit,
    *,
    encoding: str | None = None,
    code_page: str | None = None,
    sheet: str | None = None,
    preferred: Sequence[str] = (),
) -> Sheet:
    """Read a file with the separator, or from the sheet, that fits best. `preferred` sheets win when present."""
    suffix = path.suffix.lower()
    if suffix in (".xls", ".ods", ".numbers", ".xlsb", ".zip", ".db", ".pdf"):
        raise FileError(f"{path} is a {suffix} file. Save the table as .xlsx or .csv.")
    try:
        if path.stat().st_size > MOST_BYTES:
            raise FileError(f"{path} is over the limit of {MOST_BYTES // 10**6} MB. Split it.")
        if suffix in (".xlsx", ".xlsm"):
            return _workbook(path, fit, sheet, preferred)
        return _delimited(path, fit, encoding, code_page)
    except FileNotFoundError:
        raise FileError(f"There is no file {path}.") from None
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror or error}.") from None


def _within_limits(path: Path, rows: Iterable[list[str]]) -> Rows:
    kept: Rows = []
    cells = filled = 0
    for row in rows:
        while row and not row[-1]:
            row.pop()
        kept.append(row)
        cells, filled = cells + len(row), filled + bool(row)
        _check_size(path, filled, cells if len(kept) <= 2**21 else math.inf)
        if row and len(max(row, key=len)) > LONGEST_TEXT:
            raise FileError(f"{path}, row {len(kept)}, has a cell over the limit of {LONGEST_TEXT:,} characters.")
    return kept


def _check_size(path: Path, rows: int, cells: float) -> None:
    if rows > MOST_ROWS or cells > MOST_CELLS:
        raise FileError(f"{path} is over the limit of {MOST_ROWS:,} rows or {MOST_CELLS:,} cells. Split it.")


def _delimited(path: Path, fit: Fit, encoding: str | None, code_page: str | None) -> Sheet:
    import chardet

    data = path.read_bytes()
    likely = {*_ENCODINGS, code_page or "cp1252"}
    encoding = encoding or chardet.detect(data, max_bytes=len(data) or 1, include_encodings=likely)["encoding"]
    try:
        text = data.decode(encoding or "").removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        tried = f" in the encoding {encoding}" if encoding else ""
        raise FileError(f"{path} is not text{tried}. Save it as CSV or .xlsx, or give --encoding.") from None
    del data

    def records(text: str, separator: str, *, strict: bool) -> Any:
        return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)

    def sample(separator: str) -> int:
        try:
            return fit(list(islice(records(text[:_SAMPLE_CHARACTERS], separator, strict=False), _SAMPLE_ROWS)))
        except csv.Error:
            return 0

    separator = max(_SEPARATORS, key=sample)
    _check_size(path, 0, text.count(separator) - 2 * text.count(separator * 2))  # no more than its filled cells
    reader, line = records(text, separator, strict=True), 1

    def rows() -> Iterator[list[str]]:
        nonlocal line
        for row in reader:
            line = reader.line_num + 1
            # Interning makes the millions of repeated codes in a large file cost a pointer each.
            yield [sys.intern(undefuse(cell) if cell[:1] == "'" else cell) for cell in map(str.strip, row)]

    try:
        return Sheet(_within_limits(path, rows()), f"encoding {(encoding or '').lower()}", separator)
    except csv.Error as error:
        cause = f"a quotation mark is not closed or is out of place, or a cell is over {LONGEST_TEXT:,} characters"
        raise FileError(f"{path} cannot be read from line {line}: {cause} ({error}).") from None


def _workbook(path: Path, fit: Fit, wanted: str | None, preferred: Sequence[str]) -> Sheet:
    try:
        # openpyxl warns of styles and validations that it skips.
        with zipfile.ZipFile(path) as archive, warnings.catch_warnings(action="ignore"):
            if sum(entry.file_size for entry in archive.infolist()) > MOST_UNZIPPED_BYTES:
                raise FileError(f"{path} unpacks to over {MOST_UNZIPPED_BYTES // 10**9} GB. Split it.")
            _count_cells(path, archive, [wanted] if wanted else preferred)
            return _best_sheet(path, fit, wanted, preferred)
    except (FileError, OSError):
        raise
    except Exception as error:  # a damaged workbook can fail anywhere in the zip and XML readers
        raise FileError(f"{path} is not a sound .xlsx workbook, or it has a password ({error}).") from None


def _count_cells(path: Path, archive: zipfile.ZipFile, names: Sequence[str]) -> None:
    """Refuse an outsize sheet by counting its tags, which is far quicker than reading its cells.

    Where the workbook has one of the sheets that `names` asks for, the others will not be read, and may be any size.
    """
    from openpyxl.reader.workbook import WorkbookParser

    parser = WorkbookParser(archive, "xl/workbook.xml")
    parser.parse()
    parts = {sheet.name.casefold(): link.target for sheet, link in parser.find_sheets()}
    named = [parts[name.casefold()] for name in names if name.casefold() in parts]
    for part in named[:1] or parts.values():
        rows = cells = 0
        with archive.open(part) as xml:
            while piece := xml.read(2**22):
                rows += len(_ROW_WITH_A_VALUE.findall(piece))
                cells += piece.count(b"</v>") + piece.count(b"</is>")
                _check_size(path, rows, cells)


def _best_sheet(path: Path, fit: Fit, wanted: str | None, preferred: Sequence[str]) -> Sheet:
    import openpyxl

    with path.open("rb") as file:
        sheets = {sheet.title: sheet for sheet in openpyxl.load_workbook(file, read_only=True).worksheets}
        by_name = {title.casefold(): title for title in sheets}
        if wanted is not None and wanted.casefold() not in by_name:
            raise FileError(f"{path} has no sheet {quoted(wanted)}. It has: {', '.join(sheets)}.")
        title = next((by_name[n.casefold()] for n in (wanted, *preferred) if n and n.casefold() in by_name), None)
        if title is None:
            fits = {title: fit(list(islice(_cells(sheet, []), _SAMPLE_ROWS))) for title, sheet in sheets.items()}
            title = max(fits, key=lambda title: fits[title])
            rivals = [name for name, score in fits.items() if score > 1 and 2 * score > fits[title]]
            if len(rivals) > 1:
                raise FileError(f"{path} has data on the sheets {', '.join(rivals)}. Choose one with --sheet.")
        elif wanted is None and (copies := _copies(title, sheets)):
            raise FileError(f"{path} has data on the sheets {title}, {', '.join(copies)}. Choose one with --sheet.")
        formulas: list[tuple[int, int]] = []
        rows = _within_limits(path, _cells(sheets[title], formulas))
        if formulas:
            _fill_formulas(path, openpyxl.load_workbook(file, read_only=True, data_only=True)[title], rows, formulas)
            if all(rows[number][column] == "0" for number, column in formulas) and _is_uncalculated(path):
                advice = "Open it in Excel, or recalculate it in LibreOffice, and save it again."
                raise FileError(f"{path} holds formulas with no saved result, only a placeholder of 0. {advice}")
    return Sheet(rows, f"sheet {quoted(title)}", None)


def _copies(title: str, sheets: dict[str, Any]) -> list[str]:
    """The other sheets that have this one's headings, along their top or down their side."""

    def edges(sheet: Any) -> tuple[list[str], list[str]]:
        rows = [row for row in islice(_cells(sheet, []), 12) if any(row)]
        return list(filter(None, rows[0] if rows else ())), [row[0] for row in rows]

    top, side = edges(sheets[title])
    by_column = side[:1] == ["site"] and side[1:2] == ["date"]  # the template and the worksheet
    others = {name: edges(sheet) for name, sheet in sheets.items() if name != title}
    return [name for name, (t, s) in others.items() if (s == side if by_column else len(t) > 1 and t == top)]


def _is_uncalculated(path: Path) -> bool:
    """A program that writes formulas, but cannot work them out, asks the spreadsheet to do so on opening."""
    with zipfile.ZipFile(path) as archive:
        return b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")


def _cells(sheet: Any, formulas: list[tuple[int, int]]) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs write a wrong size, which would cut the table short
    for number, row in enumerate(sheet.iter_rows()):
        formulas += [(number, column) for column, cell in enumerate(row) if cell.data_type == "f"]
        yield [sys.intern(_text(cell)) for cell in row]


def _fill_formulas(path: Path, sheet: Any, rows: Rows, formulas: Iterable[tuple[int, int]]) -> None:
    """Replace each formula with the result that the spreadsheet saved for it."""
    columns: dict[int, list[int]] = {}
    for number, column in formulas:
        columns.setdefault(number, []).append(column)
    sheet.reset_dimensions()
    for number, row in enumerate(sheet.iter_rows()):
        for column in columns.get(number, ()):
            if row[column].value is None and row[column].data_type == "n":
                raise FileError(
                    f"{path}, row {number + 1}, column {column + 1} holds a formula with no saved result. Open the"
                    " workbook in Excel or LibreOffice, and save it again."
                )
            rows[number][column] = _text(row[column])


def _text(cell: Any) -> str:
    """A cell as its user sees it, without the rounding of its format."""
    value = cell.value
    if value is None or isinstance(value, str):
        # Excel writes a carriage return as _x000D_, and openpyxl leaves that to its caller.
        return (
            _ESCAPED.sub(lambda code: chr(int(code[1], 16)), value) if value and "_x" in value else value or ""
        ).strip()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        if re.fullmatch(r"00+", cell.number_format) and value == int(value):
            return str(int(value)).zfill(len(cell.number_format))
        if re.fullmatch(r"[0#.,]+ ?%", cell.number_format):
            return format_number(float(f"{value * 100:.15g}")) + "%"
        return format_number(value if isinstance(value, int) else float(f"{value:.15g}"))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value)

"""What calamine does not tell of a sheet, and must be known before its values are loaded.

That is its size; the cells that show 0.5 as `50%` or 7 as `007`; formulas that have no saved result; and in ODS, the
merged cells. XLSX and XLSB are as in ECMA-376 and [MS-XLSB], and ODS as in OpenDocument 1.3.
"""

import io
import posixpath
import re
import struct
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from xml.etree import ElementTree

from fieldkit.errors import FileError
from fieldkit.importers import sheets
from fieldkit.importers.sheets import check_extent, check_size, check_unzipped_bytes

PERCENT = "%"
CellRange = tuple[tuple[int, int], tuple[int, int]]  # the first row and column, and the last; from 0

_BUILT_IN_PERCENTAGES = {9: "0%", 10: "0.00%"}
_PIECE_BYTES = 2**22


@dataclass
class SheetDetails:
    formats: dict[int, dict[int, str]] = field(default_factory=dict)  # by row and column: PERCENT, or zeros as "000"
    merged: list[CellRange] | None = None  # None where calamine knows them

    def note(self, row: int, column: int, shown_as: str | None) -> None:
        if shown_as:
            self.formats.setdefault(row, {})[column] = shown_as


def details_reader(path: Path, data: bytes) -> Callable[[str], SheetDetails]:
    """A function that gives the details of a sheet by its title."""
    if not data.startswith(b"PK"):
        return partial(_xls_details, data)
    archive = zipfile.ZipFile(io.BytesIO(data))
    check_unzipped_bytes(path, sum(entry.file_size for entry in archive.infolist()))
    if "content.xml" in archive.namelist():
        return _ods_details(path, archive).__getitem__  # calamine loads every sheet of these at once
    return partial(_xlsb_details if "xl/workbook.bin" in archive.namelist() else _xlsx_details, path, archive)


@cache
def _shown_as(number_format: str) -> str | None:
    code = re.sub(r'\[[^\]]*\]|[_*].|"[^"]*"|\\', "", number_format.partition(";")[0]).strip()
    if re.fullmatch(r"[+0#?.,]+ ?%", code) and "\\%" not in number_format:
        return PERCENT
    return code if re.fullmatch(r"00+", code) else None


def _styles_shown(format_ids: list[int], codes: Mapping[int, str]) -> dict[int, str]:
    """By a style's number, how it shows a value, where that matters."""
    every = _BUILT_IN_PERCENTAGES | dict(codes)
    return {style: shown for style, id_ in enumerate(format_ids) if (shown := _shown_as(every.get(id_, "")))}


def _part(archive: zipfile.ZipFile, links: str, link_id: str) -> str:
    [target] = (
        link.attrib["Target"] for link in ElementTree.fromstring(archive.read(links)) if link.get("Id") == link_id
    )
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


# XLSX. Searching its text for these tags is many times quicker than parsing it.

_PREFIX = re.compile(rb"<(/?)\w+:")
_FORMULA = re.compile(rb"<f(?: [^<>]*)?(?:/>|>[^<]*</f>)\s*(?:<v>([^<]+)</v>)?")
_REFERENCE = re.compile(rb'<c [^<>]*?\br="([A-Z]+[0-9]+)"')


def _xlsx_details(path: Path, archive: zipfile.ZipFile, title: str) -> SheetDetails:
    workbook = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    [entry] = (each.attrib for each in workbook.iterfind(".//{*}sheet") if each.get("name") == title)
    [link_id] = (value for name, value in entry.items() if name.endswith("}id"))
    part = _part(archive, "xl/_rels/workbook.xml.rels", link_id)
    styles, details, results = _xlsx_styles(archive), SheetDetails(), set()
    styled = re.compile(rb' s="(%s)"[^<>/]*>' % "|".join(map(str, styles)).encode())
    has_details = False
    for piece in _within_limits(path, _pieces(archive, part)):  # all of it, before any details fill the memory
        has_details = has_details or bool(_FORMULA.search(piece) or (styles and styled.search(piece)))
    for piece in _pieces(archive, part) if has_details else ():
        for cell in styled.finditer(piece) if styles else ():
            if piece.startswith(b"<c ", piece.rfind(b"<", 0, cell.start())):
                details.note(*_place(piece, cell.start()), styles[int(cell[1])])
        for formula in _FORMULA.finditer(piece):
            results.add(formula[1])
            if not formula[1] and b't="str"' not in piece[piece.rfind(b"<c ", 0, formula.start()) : formula.start()]:
                row, column = _place(piece, formula.start())
                raise FileError(
                    f"{path}, row {row + 1}, column {sheets.letters(column + 1)} holds a formula with no saved result."
                    " Open the workbook in Excel or LibreOffice, and save it again."
                )
    # A program that writes formulas, but cannot work them out, asks the spreadsheet to do so on opening.
    if results == {b"0"} and workbook.find("{*}calcPr[@fullCalcOnLoad='1']") is not None:
        advice = "Open it in Excel, or recalculate it in LibreOffice, and save it again."
        raise FileError(f"{path} holds formulas with no saved result, only a placeholder of 0. {advice}")
    return details


def _pieces(archive: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    """A sheet's text in pieces of whole rows, without the prefix that some programs give each tag."""
    rest, has_prefix = b"", None
    with archive.open(part) as xml:
        while more := xml.read(_PIECE_BYTES):
            has_prefix = b":worksheet" in more[:500] if has_prefix is None else has_prefix
            rows, end, rest = (rest + more).rpartition(b"row>")
            yield _PREFIX.sub(rb"<\1", rows + end) if has_prefix else rows + end
            rest = rest[-_PIECE_BYTES * 8 :]


def _place(piece: bytes, inside: int) -> tuple[int, int]:
    """The row and column of the cell at this place in the text."""
    from openpyxl.utils import coordinate_to_tuple

    reference = _REFERENCE.match(piece, piece.rfind(b"<c ", 0, inside + 1))
    if not reference:
        raise ValueError("a cell does not say where it is")
    row, column = coordinate_to_tuple(reference[1].decode())
    return row - 1, column - 1


def _within_limits(path: Path, pieces: Iterable[bytes]) -> Iterator[bytes]:
    rows = cells = last_column = 0
    for piece in pieces:
        cells += piece.count(b"</c>")
        has_places = _REFERENCE.search(piece) is not None
        for text in piece.split(b"</row>")[:-1]:
            if (last_value := text.rfind(b"</c>")) >= 0:
                rows += 1
                check_size(path, rows, cells)
                if has_places:
                    row, column = _place(text, last_value)
                    check_extent(path, row + 1, last_column := max(last_column, column + 1))
        yield piece


def _xlsx_styles(archive: zipfile.ZipFile) -> dict[int, str]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    root = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = {int(each.attrib["numFmtId"]): each.attrib["formatCode"] for each in root.iterfind("{*}numFmts/{*}numFmt")}
    return _styles_shown([int(each.get("numFmtId", 0)) for each in root.iterfind("{*}cellXfs/{*}xf")], codes)


# XLS. It holds at most 65,536 rows of 256 cells, which is within the limits.


def _xls_details(data: bytes, title: str) -> SheetDetails:
    import xlrd

    details = SheetDetails()
    with xlrd.open_workbook(file_contents=data, formatting_info=True, on_demand=True, logfile=io.StringIO()) as book:
        codes = {id_: each.format_str or "" for id_, each in book.format_map.items()}
        styles = _styles_shown([style.format_key for style in book.xf_list], codes)
        sheet = book.sheet_by_name(title)
        for row in range(sheet.nrows):
            for column, cell in enumerate(sheet.row(row)):
                details.note(row, column, styles.get(cell.xf_index))
    return details


# XLSB

_ROW, _VALUES, _FORMAT, _STYLE, _SHEET, _CELL_STYLES_START = 0, range(2, 12), 44, 47, 156, 617  # kinds of record
_RECORD_START = re.compile(rb"([\x80-\xff]?[\x00-\x7f])([\x80-\xff]{0,3}[\x00-\x7f])")
_LEAST_CELL_BYTES = 14


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Each record's kind and content. The kind and the length are written seven bits to a byte."""

    @cache
    def number(written: bytes) -> int:
        return sum((byte & 0x7F) << 7 * place for place, byte in enumerate(written))

    end = 0
    while start := _RECORD_START.match(data, end):
        end = start.end() + number(start[2])
        yield number(start[1]), data[start.end() : end]


def _wide_text(content: bytes, start: int) -> str:
    return content[start + 4 : start + 4 + 2 * struct.unpack_from("<I", content, start)[0]].decode("utf-16-le")


def _xlsb_details(path: Path, archive: zipfile.ZipFile, title: str) -> SheetDetails:
    entries = [content for kind, content in _records(archive.read("xl/workbook.bin")) if kind == _SHEET]
    links = {_wide_text(entry, 12 + 2 * len(link := _wide_text(entry, 8))): link for entry in entries}
    part = _part(archive, "xl/_rels/workbook.bin.rels", links[title])
    check_size(path, 0, archive.getinfo(part).file_size / _LEAST_CELL_BYTES)
    styles, details = _xlsb_styles(archive), SheetDetails()
    row = last_column = 0
    filled_rows: set[int] = set()
    for kind, content in _records(archive.read(part)):
        if kind == _ROW:
            [row] = struct.unpack_from("<I", content)
            check_size(path, len(filled_rows), 0)
        elif kind in _VALUES:
            column, style = struct.unpack_from("<IH", content)
            filled_rows.add(row)
            last_column = max(last_column, column)
            details.note(row, column, styles.get(style))
    check_extent(path, max(filled_rows, default=0) + 1, last_column + 1)
    return details


def _xlsb_styles(archive: zipfile.ZipFile) -> dict[int, str]:
    codes: dict[int, str] = {}
    format_ids: list[int] = []
    for kind, content in _records(archive.read("xl/styles.bin") if "xl/styles.bin" in archive.namelist() else b""):
        if kind == _FORMAT:
            codes[struct.unpack_from("<H", content)[0]] = _wide_text(content, 2)
        elif kind == _CELL_STYLES_START:
            format_ids = []  # those before were the named styles'
        elif kind == _STYLE:
            format_ids.append(struct.unpack_from("<H", content, 2)[0])
    return _styles_shown(format_ids, codes)


# ODS

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


def _ods_details(path: Path, archive: zipfile.ZipFile) -> dict[str, SheetDetails]:
    cells = 0
    with archive.open("content.xml") as xml:
        while piece := xml.read(_PIECE_BYTES):
            check_size(path, 0, cells := cells + piece.count(b"office:value-type="))
    by_title: dict[str, SheetDetails] = {}
    details = SheetDetails(merged=[])
    row = filled_rows = last_column = 0
    with archive.open("content.xml") as xml:
        for _, element in ElementTree.iterparse(xml):
            if element.tag == f"{_TABLE}table-row":
                rows = range(row, row + _times(element, "rows-repeated"))
                if filled := list(_ods_cells(element)):
                    check_size(path, filled_rows := filled_rows + len(rows), 0)
                    check_extent(path, rows.stop, last_column := max(last_column, filled[-1][0].stop))
                    _note_ods_cells(details, rows, filled)
                row = rows.stop
                element.clear()
            elif element.tag == f"{_TABLE}table":
                by_title[element.attrib[f"{_TABLE}name"]] = details
                details, row, filled_rows, last_column = SheetDetails(merged=[]), 0, 0, 0
    return by_title


def _times(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _ods_cells(row: ElementTree.Element) -> Iterator[tuple[range, ElementTree.Element]]:
    """The cells that hold something, each with the columns that it is repeated in."""
    columns = range(0)
    for cell in row:
        columns = range(columns.stop, columns.stop + _times(cell, "columns-repeated"))
        if _VALUE_TYPE in cell.attrib or len(cell):
            yield columns, cell
        elif f"{_TABLE}formula" in cell.attrib:
            raise ValueError("it holds a formula with no saved result")


def _note_ods_cells(details: SheetDetails, rows: range, cells: list[tuple[range, ElementTree.Element]]) -> None:
    """ODS keeps what each cell shows, beside its value."""
    for columns, cell in cells:
        down, across = _times(cell, "rows-spanned"), _times(cell, "columns-spanned")
        if down * across > 1 and details.merged is not None:
            details.merged += [((row, columns.start), (row + down - 1, columns.start + across - 1)) for row in rows]
        shown = cell.findtext("{*}p") or ""
        if cell.get(_VALUE_TYPE) == "percentage":
            shown_as = PERCENT
        elif cell.get(_VALUE_TYPE) == "float" and re.fullmatch(r"0[0-9]+", shown):
            shown_as = "0" * len(shown)
        else:
            continue
        for row in rows:
            for column in columns:
                details.note(row, column, shown_as)

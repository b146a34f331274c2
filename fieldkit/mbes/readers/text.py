"""XYZ text in its dialects. These files run to gigabytes, past what the table reader holds, so they are streamed."""

import csv
import gzip
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import chardet
import numpy as np

from fieldkit.errors import AmbiguousError, AnswerError, FileError
from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.readers.columns import (
    NAME_THEM,
    AxisColumns,
    asked_columns,
    first_columns,
    headed_columns,
    names_an_axis,
    with_columns,
    without_index,
)
from fieldkit.mbes.readers.common import MOST_POINTS, FileSoundings, SoundingOptions, is_no_data
from fieldkit.mbes.readers.headings import units_mentioned
from fieldkit.survey.numbers import MarkMeaning, decimal_marks, parse_number
from fieldkit.survey.units import find_unit
from fieldkit.survey.wording import counted, one_line, quoted

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
_SEPARATORS = (";", "\t", "|", None, ",")  # None is any run of blanks
_SAMPLE_LINES = 1000
_BLOCK_BYTES = 2**23
_READ_AHEAD_BYTES = 2**17  # that gzip may have read, but not yet unpacked
_PIECE_LINES = 20_000
_LONGEST_LINE = 10_000
_LONGEST_HEADING = 120
_BRACKETS = r"[(\[][^()\[\]]*[)\]]"
_SPACED_HEADING = re.compile(rf'"[^"]*"|[^\s(\[]+(?:\s*{_BRACKETS})*|{_BRACKETS}')
_COMMENT_MARKS = "#/%! "
_SPREADSHEET_ERROR = re.compile(r"#(DIV/0!|N/A|VALUE!|REF!|NUM!|NAME\?|NULL!|#{3,12})[,;|\t ]+-?\d")
_NUMBER = re.compile(r"[+\-\u2212]?(\d[\d.,' \u00a0\u202f\u2019]*\d|\d|[.,]\d+)\.?([eE][+-]?\d+)?")


def _split(line: str, separator: str | None) -> list[str]:
    if separator is None:
        return [cell.strip('"') for cell in line.split()]
    cells = (
        next(csv.reader([line], delimiter=separator, skipinitialspace=True)) if '"' in line else line.split(separator)
    )
    return [cell.strip() for cell in cells]


def _count_numbers(cells: Iterable[str]) -> int:
    return sum(1 for cell in cells if _NUMBER.fullmatch(cell))


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("#") and not _SPREADSHEET_ERROR.match(line.lstrip())


def _is_data(line: str, separator: str | None, least: int = 3) -> bool:
    return _count_numbers(_split(line, separator)) >= least and not _is_comment(line)


@dataclass(frozen=True)
class _Dialect:
    separator: str | None
    columns: AxisColumns
    width: int
    comma: MarkMeaning
    point: MarkMeaning

    def read_clean(self, lines: list[str]) -> Array | None:
        """All the lines in one quick call, or None if any needs a closer look."""
        text = "".join(lines)
        if self.separator == "," and text.count(",") != len(lines) * (self.width - 1):
            return None
        if "#" in text and _SPREADSHEET_ERROR.search(text):
            return None
        if self.comma == "decimal":
            if self.separator == "," or "." in text:
                return None
            lines = text.replace(",", ".").split("\n")
        with suppress(ValueError):
            if any(line.strip() and not line.lstrip().startswith("#") for line in lines):
                return np.loadtxt(lines, delimiter=self.separator, usecols=self.columns, quotechar='"', ndmin=2)
        return None

    def read_line(self, line: str) -> list[float] | None:
        cells = _split(line.partition(" #")[0], self.separator)
        if self.separator == "," and any(cells[self.width :]):  # a decimal comma has split a value in two
            return None
        with suppress(AnswerError, IndexError):
            return [float(parse_number(cells[n], comma=self.comma, point=self.point)) for n in self.columns]
        return None


def _heading_cells(line: str, separator: str | None) -> list[str]:
    """Where blanks part the headings, a unit in brackets stays with its own."""
    line = line.lstrip(_COMMENT_MARKS)
    cells = _split(line, separator) if separator else [cell.strip('"') for cell in _SPACED_HEADING.findall(line)]
    return [one_line(cell)[:_LONGEST_HEADING] for cell in cells]


def _headings(lines: Sequence[str], separator: str | None, width: int) -> list[str]:
    """The line above the data that names most axes, which may be a comment, with the units from any line under it."""
    best: list[str] = []
    most, below = -1, len(lines)
    for number, line in enumerate(lines, 1):
        for cells in (_heading_cells(line, each) for each in (*_SEPARATORS, separator)):
            if not 3 <= len(cells) <= width + 1:
                continue
            known = sum(map(names_an_axis, cells))
            if known >= most and (len(cells) == width or known >= 3):
                best, most, below = cells if len(cells) == width or cells[-1] else cells[:-1], known, number
    for line in lines[below:]:
        units = _heading_cells(line, separator)
        is_remark = line.lstrip().startswith(tuple(_COMMENT_MARKS))
        if len(units) == len(best) and (any(map(find_unit, units)) or not is_remark):
            pairs = zip(best, (unit.strip("()[]-=_ ") for unit in units), strict=True)
            best = [f"{heading} ({unit})" if unit else heading for heading, unit in pairs]
    return best


def _numbers_the_columns(row: list[str]) -> bool:
    """Whether a line is the headings that pandas gives a bare array: 0, 1, 2."""
    cells = row if row[0] else row[1:]
    return cells == [str(number) for number in range(len(cells))]


def _counts_rows(cells: list[str]) -> bool:
    return all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells)


def _columns(path: Path, headings: list[str], rows: list[list[str]], options: SoundingOptions) -> AxisColumns:
    width = len(rows[0])
    if options.columns:
        return asked_columns(path, headings, width, options.columns)
    numeric = [n for n in range(width) if _count_numbers(row[n] for row in rows) > len(rows) / 2]
    if headed := headed_columns(path, headings, numeric, options.z):
        return headed
    numeric = without_index(headings, numeric)
    if len(numeric) > 3:
        firsts = [row[numeric[0]] for row in rows if _NUMBER.fullmatch(row[numeric[0]])]
        if _counts_rows(firsts) or (all(map(str.isdecimal, firsts)) and "." not in "".join(chain(*rows))):
            cause = "The first may be a point number, or decimal commas may have split the values"
            raise FileError(f"{path} has {len(numeric)} columns of numbers, and none is headed x. {cause}. {NAME_THEM}")
    return first_columns(path, headings, numeric)


def _marks(path: Path, cells: list[str], decimal_comma: bool | None) -> tuple[MarkMeaning, MarkMeaning]:
    marks = decimal_marks(cells)
    if decimal_comma is None and marks != {","} and marks != {"."}:
        for cell in cells:
            try:
                parse_number(cell)
            except AmbiguousError as error:
                raise FileError(f"{path}: {error}. Settle it with --decimal-comma or --decimal-point.") from None
            except AnswerError:
                continue
    if decimal_comma or (decimal_comma is None and marks == {","}):
        return "decimal", "thousands"
    return "thousands", "decimal"


def _sniff(path: Path, sample: list[str], options: SoundingOptions) -> tuple[_Dialect, int, list[str]]:
    """The dialect, how many lines come before the data, and the headings."""
    separator = max(_SEPARATORS, key=lambda each: sum(_is_data(line, each) for line in sample))
    places = [n for n, line in enumerate(sample) if _is_data(line, separator)]
    if not places:
        first = next((f" It starts {quoted(line.strip())}." for line in sample if line.strip()), " It is empty.")
        raise FileError(f"{path} holds no soundings: no line has numbers for x, y and z.{first}")
    rows = {n: _split(sample[n], separator) for n in places}
    width = Counter(map(len, rows.values())).most_common(1)[0][0]
    rows = {n: row for n, row in rows.items() if len(row) == width}
    start = next(n for n in places if n in rows or _NUMBER.fullmatch(_split(sample[n], separator)[0]))
    while start and _is_data(sample[start - 1], separator, 2) and len(_split(sample[start - 1], separator)) == width:
        start -= 1  # a spoilt first line is to be reported, not taken for a title
    headings = _headings(sample[:start], separator, width)
    if not headings and len(rows) > 1 and _numbers_the_columns(top := rows.get(start, ["?"])):
        headings = [f"column {place}" if cell else "" for place, cell in enumerate(top, 1)]
        del rows[start]
        start += 1
    if len(headings) == width - 1 and _counts_rows([row[0] for row in rows.values()]) and len(rows) > 1:
        headings = ["", *headings] if next(iter(rows.values()))[0] == "1" else headings  # R heads no row numbers
    if separator == "," and headings and any(any(row[len(headings) :]) for row in rows.values()):
        raise FileError(f"{path} has more values on a line than headings. Are commas both separator and decimal mark?")
    columns = _columns(path, headings, list(rows.values()), options)
    if max(columns) >= width:
        raise FileError(f"{path} has more headings than values on a line. Give x, y and z by number with --columns.")
    comma, point = _marks(path, [row[n] for row in rows.values() for n in columns], options.decimal_comma)
    return _Dialect(separator, columns, width, comma, point), start, headings


def _check_length(path: Path, zipped: bool) -> None:
    """Refuse too long a file before it fills the memory. Its lines are counted only if its start suggests as much."""
    with path.open("rb") as raw:
        file = gzip.GzipFile(fileobj=raw) if zipped else raw
        count = file.read(_BLOCK_BYTES).count(b"\n")
        if count * path.stat().st_size <= MOST_POINTS * (raw.tell() - _READ_AHEAD_BYTES):
            return
        while count <= MOST_POINTS and (block := file.read(_BLOCK_BYTES)):
            count += block.count(b"\n")
    if count > MOST_POINTS:
        raise _too_long(path)


def _too_long(path: Path) -> FileError:
    return FileError(f"{path} is over the limit of {MOST_POINTS:,} points. Split it, or export it as a grid.")


def _lines(path: Path, zipped: bool) -> Iterator[str]:
    opener = gzip.open if zipped else open
    try:
        _check_length(path, zipped)
        with opener(path, "rb") as binary:
            encoding = chardet.detect(binary.read(2**16), include_encodings=_ENCODINGS)["encoding"]
        if not encoding:
            raise FileError(f"{path} is not XYZ text, GeoTIFF, ESRI ASCII, BAG, LAS or LAZ.")
        with opener(path, "rt", encoding=encoding, errors="replace") as text:
            yield from iter(lambda: str(text.readline(_LONGEST_LINE)), "")
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise FileError(f"{path} is cut short or damaged: it cannot be unzipped to its end. Copy it again.") from None


def _check_last_line(path: Path, dialect: _Dialect, lines: list[str], number: int) -> None:
    """Refuse a file that stops in mid-line. A clipped number still parses, so its decimals are checked too."""
    *before, last = (_split(line, dialect.separator) for line in lines[-200:])
    if lines[-1].endswith("\n") or not last or not re.match(r"[+-]?\d", last[0]):
        return
    decimals = {len(re.sub(r"^[^.,]*", "", row[-1])) for row in before if len(row) == dialect.width}
    clipped = len(before) >= 20 and len(decimals) == 1 and len(re.sub(r"^[^.,]*", "", last[-1])) < min(decimals)
    if dialect.read_line(lines[-1]) is None or (clipped and len(last) == max(dialect.columns) + 1):
        raise FileError(
            f"{path} is cut short (truncated): line {number:,} ends at {quoted(lines[-1])}. Copy the file again, or"
            " delete that line to import the rest."
        )


def read_text(path: Path, options: SoundingOptions, *, zipped: bool = False) -> FileSoundings:
    lines = _lines(path, zipped)
    sample = list(islice(lines, _SAMPLE_LINES))
    dialect, number, headings = _sniff(path, sample, options)
    above = " ".join(sample[:number])
    lines, pieces, count = chain(sample[number:], lines), [], 0
    tail: list[str] = []
    bad, first_bad = 0, ""
    while piece := list(islice(lines, _PIECE_LINES)):
        if (xyz := dialect.read_clean(piece)) is None:
            rows = []
            for place, line in enumerate(piece, number + 1):
                if not line.strip(" \t\n,;|\x1a") or _is_comment(line):
                    continue
                if row := dialect.read_line(line):
                    rows.append(row)
                else:
                    bad, first_bad = bad + 1, first_bad or f"line {place:,}: {quoted(line.strip())}"
            xyz = np.array(rows).reshape(-1, 3)
        pieces.append(xyz[np.isfinite(xyz[:, 0] + xyz[:, 1]) & ~is_no_data(xyz[:, 2])])
        number, count, tail = number + len(piece), count + len(xyz), tail[-200:] + piece[-200:]
        if count > MOST_POINTS:
            raise _too_long(path)
    _check_last_line(path, dialect, tail, number)
    unreadable = f"{counted(bad, 'unreadable line')} in {path.name}; the first is {first_bad}."
    if bad > count:
        raise FileError(f"Most lines are not soundings: there are {unreadable}")
    # A title with as many words as there are columns looks like headings, and is not to be quoted as them.
    is_headed = any(map(names_an_axis, headings)) or not all(map(str.isdecimal, options.columns))
    source = FileSoundings(path, np.concatenate(pieces), units_mentioned=units_mentioned(above))
    source = with_columns(source, headings if is_headed else [], dialect.width, dialect.columns)
    if bad:
        source.notes.append(f"Passed over {unreadable}")
    if gaps := count - len(source.values):
        source.notes.append(f"Passed over {counted(gaps, 'line')} in {path.name} with a no-data value.")
    return source

"""CSV files, and text with any other separator."""

import csv
import io
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from fieldkit.errors import FileError
from fieldkit.importers.options import ImportOptions
from fieldkit.importers.sheets import FIRST_ROWS, Fit, Sheet, check_size
from fieldkit.survey.fields import LONGEST_TEXT
from fieldkit.survey.spreadsheet_text import undefuse
from fieldkit.survey.wording import quoted, some_of

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "cp1250")  # and the project's code page
_SEPARATORS = ",;\t|"
_SAMPLE_CHARACTERS = 5_000_000
_ACCENTED_WORD = re.compile(r"[A-Za-z]{0,20}[^\x00-\x7f][^\s,;|\"]{0,20}")


def encoding_of(data: bytes, options: ImportOptions) -> str:
    import chardet

    likely = {*_ENCODINGS, options.project.code_page or "cp1252"}
    return (
        options.encoding or chardet.detect(data, max_bytes=len(data) or 1, include_encodings=likely)["encoding"] or ""
    )


def delimited_sheet(path: Path, title: str, data: bytes, fit: Fit, options: ImportOptions) -> Sheet:
    """The file with the separator that fits best."""
    encoding = encoding_of(data, options)
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        tried = f" in the encoding {encoding}" if encoding else ""
        raise FileError(f"{path} is not text{tried}. Save it as CSV or .xlsx, or give --encoding.") from None

    def sample(separator: str) -> int:
        try:
            return fit(list(islice(_records(text[:_SAMPLE_CHARACTERS], separator, strict=False), FIRST_ROWS)))
        except csv.Error:
            return 0

    separator = max(_SEPARATORS, key=sample)
    check_size(path, 0, text.count(separator) - 2 * text.count(separator * 2))  # no more than its filled cells
    notes = [] if options.encoding or encoding.lower().startswith(("utf", "ascii")) else _accented_words(text)
    return Sheet(
        path, title, f"encoding {encoding.lower()}", lambda: _rows(path, text, separator), separator, notes=notes
    )


def _accented_words(text: str) -> list[str]:
    """Nothing but its reader can tell whether a code page is the right one."""
    words = dict.fromkeys(word[0] for word in islice(_ACCENTED_WORD.finditer(text[:_SAMPLE_CHARACTERS]), 200))
    if not words:
        return []
    read = some_of([quoted(word) for word in words], 4)
    return [f"Accented words were read as {read}. If they are wrong, give --encoding cp1250 or --encoding cp1252."]


def _records(text: str, separator: str, *, strict: bool) -> Any:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)


def _rows(path: Path, text: str, separator: str) -> Iterator[list[str]]:
    reader, line = _records(text, separator, strict=True), 1
    text_of = cache(lambda cell: undefuse(cell.strip()))  # which makes a repeated code cost only a pointer
    try:
        for row in reader:
            line = reader.line_num + 1
            yield list(map(text_of, row))
    except csv.Error as error:
        cause = f"a quotation mark is not closed or is out of place, or a cell is over {LONGEST_TEXT:,} characters"
        raise FileError(f"{path} cannot be read from line {line}: {cause} ({error}).") from None

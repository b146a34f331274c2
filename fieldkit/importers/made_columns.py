"""Columns that are made from a file's own: by a map's template or sum, from a date's parts, or by marking UTC."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from fieldkit.errors import AnswerError
from fieldkit.importers.conventions import with_decimal_points
from fieldkit.importers.maps import PLACEHOLDER, ImportMap
from fieldkit.importers.table import FileColumn
from fieldkit.survey.numbers import NOT_A_NUMBER, format_number, parse_number

_ENDS_IN_A_TIME = re.compile(r"(?i)(^|[ T])\d\d?:\d\d(:[\d.]+)? ?([ap]m)?$")


def from_template(
    key: str, template: str, parts: Mapping[str, FileColumn], mapping: ImportMap, rows: int
) -> FileColumn:
    """It is empty wherever a column that the template names is."""
    sources = {heading: with_decimal_points(column.cells) for heading, column in parts.items()}
    missing = {"", *mapping.missing, *(NOT_A_NUMBER if key.startswith("position") else ())}

    def cell(record: int) -> str:
        if any(cells[record].casefold() in missing for cells in sources.values()):
            return ""
        return PLACEHOLDER.sub(lambda name: sources[name[1]][record], template)

    return FileColumn(key, list(map(cell, range(rows))), 0)


def summed(key: str, sources: Sequence[FileColumn]) -> FileColumn:
    def cell(parts: tuple[str, ...]) -> str:
        with suppress(AnswerError):
            return format_number(sum(parse_number(part) for part in parts)) if any(parts) else ""
        return " + ".join(part or "(empty)" for part in parts)  # which the field refuses, showing the parts

    return FileColumn(key, [cell(parts) for parts in zip(*(source.cells for source in sources), strict=True)], 0)


def dates_of(year: FileColumn, month: FileColumn, day: FileColumn) -> FileColumn:
    dates = zip(year.cells, month.cells, day.cells, strict=True)
    return FileColumn("date", ["-".join(parts) if any(parts) else "" for parts in dates], 0)


def marked_as_utc(column: FileColumn) -> FileColumn:
    return replace(column, cells=[f"{cell} UTC" if _ENDS_IN_A_TIME.search(cell) else cell for cell in column.cells])

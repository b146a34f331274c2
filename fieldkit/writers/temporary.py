"""TEMPORARY: the old ways of spelling a table, until each package describes its results. Then delete this file."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from fieldkit.importers.datatable import DataTable
from fieldkit.writers import geojson, tables
from fieldkit.writers.endings import check_ending
from fieldkit.writers.results import Column, ResultTable

Columns = Mapping[str, Sequence[str | float | None]]


def _table(title: str, columns: Columns) -> ResultTable:
    return ResultTable(
        title,
        [
            DataTable("", {n: c}, []).as_result(n) if all(isinstance(x, str) for x in c) else Column(n, c)
            for n, c in columns.items()
        ],
    )  # type: ignore


def table_lines(headings: Sequence[str], rows: Sequence[Sequence[str]], indent: int = 0) -> Iterator[Any]:
    yield ResultTable("", [Column(str(n), [row[n] for row in rows], heading=text) for n, text in enumerate(headings)])


def check_table_name(path: Path) -> None:
    check_ending(path, tables.TABLE_FORMATS)


def write_table(path: Path, columns: Columns, title: str) -> None:
    tables.write_table(path, _table(title, columns))


def add_table_sheet(book: Any, title: str, columns: Columns) -> None:
    tables.add_table_sheet(book, _table(title, columns))


def json_rows(columns: Columns) -> list[dict[str, Any]]:
    return _table("", columns).records()


def write_points(path: Path, x: Iterable[float], y: Iterable[float], columns: Columns, kind: str) -> None:
    geojson.write_points(path, x, y, ResultTable(kind, [Column(n, c) for n, c in columns.items()]))

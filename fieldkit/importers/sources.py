"""What the Python interface takes as data: a path, a pandas table or a store."""

import datetime
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fieldkit.arguments import FilePath
from fieldkit.errors import FileError
from fieldkit.importers.datatable import DataTable, read_data_table
from fieldkit.importers.options import ImportOptions
from fieldkit.store import Store, open_store
from fieldkit.store.connection import is_store
from fieldkit.survey.fields import Conventions
from fieldkit.survey.wording import quoted

if TYPE_CHECKING:
    import pandas as pd

    TableData = FilePath | pd.DataFrame | DataTable
    Data = TableData | Store  # a path may be a store's, or a table's


def as_table(data: "TableData", options: ImportOptions | None = None) -> DataTable:
    if isinstance(data, DataTable):
        return data
    if isinstance(data, str | os.PathLike):
        return read_data_table(Path(data), options)
    if not hasattr(data, "columns"):
        raise FileError(
            f"This takes the path of a CSV, workbook or GIS file, or a pandas table, and not a {type(data).__name__}."
        )
    return _from_frame(data, options or ImportOptions())


@contextmanager
def as_store(data: FilePath | Store) -> Iterator[Store]:
    """A store that is given open is left open."""
    if isinstance(data, Store):
        yield data
    elif isinstance(data, str | os.PathLike):
        with open_store(Path(data)) as store:
            yield store
    else:
        raise FileError(f"This takes a store or its path, and not a {type(data).__name__}.")


@contextmanager
def store_or_table(data: "Data", options: ImportOptions | None = None) -> Iterator[Store | DataTable]:
    if isinstance(data, Store) or (isinstance(data, str | os.PathLike) and is_store(Path(data))):
        with as_store(data) as store:
            yield store
    else:
        yield as_table(data, options)


def _from_frame(frame: "pd.DataFrame", options: ImportOptions) -> DataTable:
    """An index that has a name is a column too, as the ids of `survey_frame` are."""
    places = [f"row {label}" for label in frame.index]
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(level=named)
    columns: dict[str, list[str]] = {}
    for heading, column in frame.items():
        if (name := str(heading).strip()) in columns:
            raise FileError(f"The table has more than one column headed {quoted(name)}. Rename or remove one.")
        columns[name] = ["" if gap else _text(value) for value, gap in zip(column.tolist(), column.isna(), strict=True)]
    if not places:
        raise FileError("The table has no rows.")
    return DataTable("The table", columns, places, Conventions.chosen(options.day_first, options.decimal_comma))


def _text(value: Any) -> str:
    """A value as a CSV file would hold it."""
    if isinstance(value, bool):
        return "1" if value else "0"
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    if isinstance(value, datetime.date):
        return value.isoformat()[:10]
    return str(value).strip()

"""Surveys as a pandas table, for analysis in Python."""

import re

import pandas as pd

from fieldkit.reports.selection import datasets
from fieldkit.store import Store
from fieldkit.survey.form import EXTRA, VERSION


def survey_frame(store: Store, form: str) -> pd.DataFrame:
    """A row for each survey, by id. Number fields and wholly numeric extras are numbers; the rest is text."""
    [data] = datasets(store, form)
    frame = pd.DataFrame(map(data.cells, data.surveys()), columns=[field.key for field in data.fields])
    for field in data.fields:
        column = frame[field.key]
        if field.kind == "date":
            frame[field.key] = pd.to_datetime(column, format="ISO8601")
        elif field.is_numeric or (field.key.startswith(EXTRA) and all(map(_is_number, column.dropna().unique()))):
            frame[field.key] = pd.to_numeric(column)
    return frame.set_index("id").drop(columns=VERSION)


def _is_number(text: str) -> bool:
    """A leading zero marks a name, such as 007."""
    return re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?", text) is not None

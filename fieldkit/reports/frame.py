"""Surveys and their scores as pandas tables, for analysis in Python."""

import re

import pandas as pd

from fieldkit.arguments import FilePath, Names, name_list
from fieldkit.importers.sources import as_store
from fieldkit.reports.listings import ScoreOverview
from fieldkit.reports.selection import datasets
from fieldkit.scoring import Rulebook
from fieldkit.store import Store
from fieldkit.store.selection import ids_by_form
from fieldkit.survey.form import EXTRA, VERSION


def survey_frame(store: Store | FilePath, form: str) -> pd.DataFrame:
    """A row for each survey, by id. Number fields and wholly numeric extras are numbers; the rest is text."""
    with as_store(store) as opened:
        [data] = datasets(opened, form)
        frame = pd.DataFrame(map(data.cells, data.surveys()), columns=[field.key for field in data.fields])
    for field in data.fields:
        column = frame[field.key]
        if field.kind == "date":
            frame[field.key] = pd.to_datetime(column, format="ISO8601")
        elif field.is_numeric or (field.key.startswith(EXTRA) and all(map(_is_number, column.dropna().unique()))):
            frame[field.key] = pd.to_numeric(column)
    return frame.set_index("id").drop(columns=VERSION)


def score_frame(store: Store | FilePath, form: str, *, also: Names = ()) -> pd.DataFrame:
    """A row for each survey, by id, with its scores and their classes. `also` names rule sets, as --with does."""
    overview = ScoreOverview()
    with as_store(store) as opened:
        rulebook = Rulebook.beside(opened.path, name_list(also))
        [ids] = ids_by_form(opened, form).values()
        for survey in opened.surveys(ids):
            overview.add(survey, rulebook.score(survey))
    frame = overview.data().frame().set_index("id")
    frame.attrs["notes"] = [line.text for line in overview.footnotes()]
    return frame


def _is_number(text: str) -> bool:
    """A leading zero marks a name, such as 007."""
    return re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?", text) is not None

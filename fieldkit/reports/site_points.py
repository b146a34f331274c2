"""Sites and their scores for a GIS: a point for each visit."""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path

from fieldkit.reports.filters import river_of
from fieldkit.reports.styled_cells import score_basis
from fieldkit.scoring import Rulebook, Score
from fieldkit.store import Store
from fieldkit.survey.positions import parse_position
from fieldkit.survey.survey import Survey
from fieldkit.team.sites import listed_answer, site_list
from fieldkit.writers.gis import write_points
from fieldkit.writers.results import Column, ResultTable

Properties = dict[str, str | float | None]


def write_site_points(store: Store, path: Path, ids: Iterable[str], rulebook: Rulebook) -> list[str]:
    """Write a GIS file, and return the titles of the surveys that have no position. Their geometry is null."""
    sites, places, rows, unplaced = site_list(store), [], [], []
    latest: dict[tuple[str, str], Properties] = {}
    for survey in store.surveys(ids):
        position = position_of(survey, sites)
        places.append(parse_position(position).latitude_longitude() if position else (math.nan, math.nan))
        unplaced += [] if position else [survey.title]
        row = _properties(survey, rulebook.score(survey), river_of(survey, sites))
        visit = survey.form.name, (survey.site or survey.id).casefold()
        if (survey.date or "") >= str(latest.get(visit, {}).get("date") or ""):
            latest[visit] = row
        rows.append(row)
    for row in latest.values():
        row["latest"] = True
    names = dict.fromkeys(name for row in rows for name in row)
    table = ResultTable("Sites", [Column(name, [row.get(name) for row in rows]) for name in names])
    write_points(path, (longitude for _, longitude in places), (latitude for latitude, _ in places), table)
    return unplaced


def position_of(survey: Survey, sites: Mapping[str, Survey]) -> str | None:
    """The middle one of the survey's positions, which for RHS is spot-check 6; else its site's on the list."""
    keys = [key for key, cell in survey.form.fields.items() if cell.kind == "position" and key in survey.answers]
    return survey.answers[keys[len(keys) // 2]] if keys else listed_answer(survey, sites, "position")


def _rounded(value: float | str | None) -> float | str | None:
    return round(value, 6) if isinstance(value, float) else value


def _properties(survey: Survey, scores: Mapping[str, Score], river: str | None) -> Properties:
    row: Properties = {"site": survey.site, "river": river, "date": survey.date, "form": survey.form.name}
    row |= {"status": survey.status, "id": survey.id, "latest": False}
    for name, score in scores.items():
        row[name] = _rounded(score.value)
        if score.rules.graded:
            row[f"{name}.class"] = score.grade
        if score.class_range:
            row[f"{name}.class_range"] = score.class_range
        if score.low is not None:
            row[f"{name}.low"], row[f"{name}.high"] = _rounded(score.low), _rounded(score.high)
        marks = [mark for mark in score.rules.mark_words if mark != "predicted" or score.value is not None]
        basis = [score_basis(score), *marks]
        row[f"{name}.basis"] = ", ".join(dict.fromkeys(basis))
    return row | {key: float(value) for key, value in survey.recorded.items()}

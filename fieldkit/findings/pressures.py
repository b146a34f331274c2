"""Why a site scores as it does, by cause and in plain words."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from fieldkit.errors import DefinitionError
from fieldkit.findings.edits import Edit, read_edit, read_when
from fieldkit.findings.scores import high_is_good, methods_of, number, shipped, sources_of
from fieldkit.scoring import Rulebook, Score
from fieldkit.scoring.hqa import Hqa
from fieldkit.scoring.method import Method
from fieldkit.scoring.points import Points
from fieldkit.scoring.qhei import Qhei
from fieldkit.scoring.rhs import ModificationMethod
from fieldkit.scoring.suitability import Minimum
from fieldkit.survey.conditions import Condition
from fieldkit.survey.form import Form
from fieldkit.survey.survey import Survey

ALLOWANCE = "allowance for inferred cells"  # what an estimate adds to the answers as they stand
NOT_ITEMISED = "not itemised in the record"

_SLIGHT_SHORTFALL = 0.05  # a variable that suits this nearly is no pressure


class Pressure(NamedTuple):
    name: str
    points: float


def pressures(survey: Survey, scores: Mapping[str, Score], name: str, rulebook: Rulebook) -> list[Pressure]:
    """The pressures behind one of a survey's scores, largest first. A status has those of its HMS.

    Those of an HMS add up to it. For a habitat score each has the points that lifting it alone would gain, and for a
    suitability index each has its variable's shortfall from 1.
    """
    methods = methods_of(survey.form, rulebook)
    method = methods[sources_of(methods[name])[0]]
    score = scores[method.rules.score]
    if number(score) is None:
        return []
    totals: dict[str, float] = defaultdict(float)
    for pressure in _found(survey, score, method):
        totals[pressure.name] += pressure.points
    found = [Pressure(cause, round(points, 9)) for cause, points in totals.items() if round(points, 9)]
    return sorted(found, key=lambda pressure: -pressure.points)


def meaning_of_points(method: Method) -> str:
    if method.rules.is_suitability:
        return "how far each variable's suitability falls short of 1"
    if high_is_good(method):
        return f"the points of {method.rules.short} that mending each alone would gain"
    return f"the points of {method.rules.short} that each causes"


def _found(survey: Survey, score: Score, method: Method) -> Iterator[Pressure]:
    if isinstance(method, ModificationMethod):
        yield from _modifications(score)
    elif score.rules.is_suitability:
        yield from _shortfalls(survey, score, method)
    elif isinstance(method, Points) and not high_is_good(method):
        yield from (Pressure(part.title.lower(), part.value or 0) for part in score.parts)
    elif isinstance(method, Points):
        yield from _under_the_cap(score, {part.name: part.cap for part in method.parts})
    elif isinstance(method, Hqa) and not score.recorded:
        yield from _lacking(survey, method)
    elif isinstance(method, Qhei):
        yield from _lacking(survey, method)
        recorded = [metric for metric in method.ticked_metrics if metric.name in score.recorded]
        yield from _under_the_cap(score, {metric.name: metric.cap for metric in recorded})


def _modifications(score: Score) -> list[Pressure]:
    if score.recorded:
        causes = [(part.name, part.value or 0) for part in score.parts]
    else:
        causes = [(award.cause, award.points) for part in score.parts for award in part.awards if award.cause]
    found = [Pressure(_plain_names().get(cause, cause.replace("_", " ")), points) for cause, points in causes]
    rest = (number(score) or 0) - sum(pressure.points for pressure in found)
    return [*found, Pressure(ALLOWANCE if score.inferred else NOT_ITEMISED, rest)]


def _shortfalls(survey: Survey, score: Score, method: Method) -> Iterator[Pressure]:
    if isinstance(method, Minimum):  # its parts are life stages, which share variables
        suitabilities = {a.reason.partition(":")[0].partition(" ")[2]: a.points for p in score.parts for a in p.awards}
    else:
        suitabilities = {part.name: part.value for part in score.parts if part.value is not None}
    if score.rules.predicted:  # a fitted curve may be low even where the fish thrive, so the model says what limits
        unrestorable = score.details.get("unrestorable")
        limits = [*score.limiting, *(unrestorable if isinstance(unrestorable, list) else ())]
        suitabilities = {variable: value for variable, value in suitabilities.items() if variable in limits}
    for variable, suitability in suitabilities.items():
        if 1 - suitability >= _SLIGHT_SHORTFALL:
            names = () if score.rules.predicted else _variable_names(survey.form, variable)
            plain = (name for name, when in names if when.holds(survey.answers))
            label = cell.label if (cell := survey.form.fields.get(variable)) else variable.replace("_", " ")
            yield Pressure(next(plain, label.lower()), 1 - suitability)


def _under_the_cap(score: Score, caps: Mapping[str, float | None]) -> Iterator[Pressure]:
    for part in score.parts:
        if (cap := caps.get(part.name)) is not None and part.value is not None:
            yield Pressure(f"{part.title.lower()} shortfall", cap - part.value)


def _lacking(survey: Survey, method: Method) -> Iterator[Pressure]:
    as_it_is = number(method.score(survey.answers, {})) or 0
    for name, edit in _liftings(survey.form):
        if changes := edit.changes(survey.answers):
            lifted = number(method.score(survey.answers | changes, {})) or 0
            yield Pressure(name, max(lifted - as_it_is, 0))


@cache
def _plain_names() -> dict[str, str]:
    table = shipped("pressures").table("causes")
    return {cause: name for name in table for cause in table.texts(name)}


@cache
def _variable_names(form: Form, variable: str) -> list[tuple[str, Condition]]:
    try:
        tables = shipped("pressures").table("variables").tables(variable)
        return [(table.text("name"), read_when(table, form)) for table in tables]
    except DefinitionError:  # a team's own form, which lacks the fields that these names go by
        return []


@cache
def _liftings(form: Form) -> list[tuple[str, Edit]]:
    liftings = []
    for table in shipped("pressures").tables("pressure"):
        if table.text("form") == form.name:
            with suppress(DefinitionError):  # a team's version of the form may lack its fields
                liftings.append((table.text("name"), read_edit(table, form, {})))
    return liftings

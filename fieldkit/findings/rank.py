"""Sites, worst first, by their latest visit."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from fieldkit.findings.pressures import Pressure, meaning_of_points, pressures
from fieldkit.findings.scores import (
    leading_first,
    merit,
    methods_of,
    next_class,
    place_of,
    scores_or_recorded,
    sources_of,
    to_next_class,
    visits_by_site,
)
from fieldkit.scoring import Rulebook, RuleSet, Score
from fieldkit.survey.form import Form
from fieldkit.survey.survey import Survey


@dataclass(frozen=True)
class RankedSite:
    survey: Survey
    score: Score
    next_class: str | None
    to_next_class: float | None
    pressures: list[Pressure]


@dataclass(frozen=True)
class Ranking:
    form: Form
    rules: RuleSet
    pressure_rules: RuleSet  # the score whose points the pressures are. It differs only for a status
    pressures_are: str  # what their points mean, in words
    sites: list[RankedSite]  # worst first, and then those whose score is withheld


def rank(
    surveys: Iterable[Survey], rulebook: Rulebook, *, by: str | None = None, headline: Sequence[str] = ()
) -> list[Ranking]:
    """A ranking for each form that has the score `by`; or without that, for each form by its leading score."""
    latest: dict[str, list[Survey]] = {}
    for visits in visits_by_site(surveys):
        latest.setdefault(visits[-1].form.name, []).append(visits[-1])
    rankings = []
    for of_one_form in latest.values():
        form = max((survey.form for survey in of_one_form), key=lambda form: form.version)
        names = [name for name in leading_first(form, rulebook, headline) if by in (None, name)]
        if not names:
            continue
        scored = [(survey, scores_or_recorded(survey, rulebook)) for survey in of_one_form]
        # An archive may hold only another score than the leading one.
        known = (name for name in names if any(scores[name].value is not None for _, scores in scored))
        rankings.append(_ranking(form, next(known, names[0]), scored, rulebook))
    places = {name: place for place, name in enumerate(headline)}
    return sorted(rankings, key=lambda ranking: (places.get(ranking.rules.score, len(places)), -len(ranking.sites)))


def _ranking(
    form: Form, name: str, scored: Sequence[tuple[Survey, Mapping[str, Score]]], rulebook: Rulebook
) -> Ranking:
    methods = methods_of(form, rulebook)
    method, sources = methods[name], sources_of(methods[name])

    def worst_first(survey: Survey, scores: Mapping[str, Score]) -> tuple[bool, list[float], str]:
        return scores[name].value is None, [merit(scores[n], methods[n]) for n in (name, *sources)], place_of(survey)

    sites = []
    for survey, scores in sorted(scored, key=lambda each: worst_first(*each)):
        score = scores[name]
        behind = [] if score.value is None else pressures(survey, scores, name, rulebook)
        sites.append(RankedSite(survey, score, next_class(score), to_next_class(score, method), behind))
    return Ranking(form, method.rules, methods[sources[0]].rules, meaning_of_points(methods[sources[0]]), sites)

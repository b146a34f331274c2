"""Sites, worst first, by their latest visit."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from fieldkit.findings.pressures import Pressure, meaning_of_points, pressures
from fieldkit.findings.scores import (
    Known,
    high_is_good,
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
from fieldkit.scoring.method import Method
from fieldkit.survey.form import Form
from fieldkit.survey.survey import Survey


@dataclass(frozen=True)
class RankedSite:
    survey: Survey
    score: Score
    next_class: str | None
    to_next_class: float | None
    pressures: list[Pressure]

    @property
    def gap_as_shown(self) -> float | None:
        """An HSI that must still rise is never shown as needing 0.00."""
        return None if self.to_next_class is None else max(self.to_next_class, 0.01)


@dataclass(frozen=True)
class Ranking:
    form: Form
    rules: RuleSet
    pressure_rules: RuleSet  # the score whose points the pressures are. It differs only for a status
    pressures_are: str  # what their points mean, in words
    sites: list[RankedSite]  # worst first, and then those whose score is withheld

    @property
    def scored(self) -> list[RankedSite]:
        return [site for site in self.sites if site.score.value is not None]


def rank(
    surveys: Iterable[Survey],
    rulebook: Rulebook,
    *,
    by: str | None = None,
    headline: Sequence[str] = (),
    known: Known | None = None,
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
        scored = [(survey, scores_or_recorded(survey, rulebook, known)) for survey in of_one_form]
        name = _to_lead([scores for _, scores in scored], names, headline, methods_of(form, rulebook))
        rankings.append(_ranking(form, name, scored, rulebook))
    places = {name: place for place, name in enumerate(headline)}
    return sorted(rankings, key=lambda ranking: (places.get(ranking.rules.score, len(places)), -len(ranking.sites)))


def _to_lead(
    sites: Sequence[Mapping[str, Score]], names: Sequence[str], headline: Sequence[str], methods: Mapping[str, Method]
) -> str:
    """The first score that is at least half as common as the commonest, since an archive may lack the usual one.

    Another edition of the first comes before the rest. The project's headline scores give way only if no site has any.
    """
    held = {name: sum(scores[name].value is not None for scores in sites) for name in names}
    editions = [name for name in names if high_is_good(methods[name]) == high_is_good(methods[names[0]])]
    choices = [name for name in headline if held.get(name)] or [*editions, *names]
    return next(name for name in choices if 2 * held[name] >= max(held[choice] for choice in choices))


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
    # A recorded score is no estimate, so the heading keeps that mark only if some score is computed.
    marks = {site.score.rules for site in sites if site.score.value is not None}
    rules = marks.pop() if len(marks) == 1 else method.rules
    return Ranking(form, rules, methods[sources[0]].rules, meaning_of_points(methods[sources[0]]), sites)

"""A site's percentile among the sites most like it. It approximates the Environment Agency's context analysis."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import median, pstdev
from typing import NamedTuple

from fieldkit.errors import AnswerError
from fieldkit.findings.scores import (
    high_is_good,
    leading_scores,
    methods_of,
    number,
    place_of,
    scores_or_recorded,
    shipped,
    visits_by_site,
)
from fieldkit.scoring import Rulebook, Score
from fieldkit.scoring.matrix import Matrix
from fieldkit.scoring.wording import why_withheld
from fieldkit.survey.form import REFERENCE
from fieldkit.survey.numbers import parse_number
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted

FEWEST_SITES = 30  # our own choice
MOST_SITES = 150  # as in the Agency's context analysis
_NEAREST_SHARE = 1 / 3  # of a team's own sites, which may be of any kind of river; our own choice


class Likeness(NamedTuple):
    title: str
    keys: Sequence[str]
    is_index: bool  # its values are on one scale already


class LikeSite(NamedTuple):
    survey: Survey
    score: Score
    distance: float


@dataclass(frozen=True)
class Context:
    survey: Survey
    score: Score
    high_is_good: bool
    needs: str | None = None  # why there is no percentile
    likeness: Likeness | None = None
    sites: Sequence[LikeSite] = ()  # the nearest first
    candidates: int = 0  # the sites that they were chosen from

    @property
    def values(self) -> list[float]:
        return [number(site.score) or 0 for site in self.sites]

    @property
    def percentile(self) -> float | None:
        return self.percentile_of(self.score.value)

    @property
    def median(self) -> float | None:
        return median(self.values) if self.sites else None

    def percentile_of(self, value: float | str | None) -> float | None:
        """The sites below a value and half of those equal to it, out of 100."""
        if not self.sites or not isinstance(value, int | float):
            return None
        below = sum(other < value for other in self.values)
        return 100 * (below + self.values.count(value) / 2) / len(self.sites)


def context(
    survey: Survey, others: Iterable[Survey], rulebook: Rulebook, *, by: str | None = None, headline: Sequence[str] = ()
) -> list[Context]:
    """One for each leading score that has a figure. Each other site counts once, by its latest visit that has it."""
    form, scores = survey.form, scores_or_recorded(survey, rulebook)
    methods = methods_of(form, rulebook)
    has_figure = [name for name, method in methods.items() if not isinstance(method, Matrix)]
    if by and by not in has_figure:
        raise AnswerError(f"{by} is only a class, so it has no percentile. Use one of {', '.join(has_figure)}.")
    leading = leading_scores(form, rulebook, [name for name in headline if name in has_figure], "leading_in_context")
    names = [by] if by else [name for name in leading if scores[name].value is not None] or leading[:1]
    sites = visits_by_site(other for other in others if other.form.name == form.name)
    own = [visit for visits in sites if place_of(visits[0]) == place_of(survey) for visit in visits]
    sites = [visits for visits in sites if place_of(visits[0]) != place_of(survey)]
    return [_context([*own, survey], scores[name], high_is_good(methods[name]), sites, rulebook) for name in names]


def _context(
    own: Sequence[Survey], score: Score, high_is_good: bool, sites: Sequence[Sequence[Survey]], rulebook: Rulebook
) -> Context:
    survey, name = own[-1], score.rules.score
    if score.value is None:
        return Context(
            survey, score, high_is_good, f"Its own score is withheld. {why_withheld(survey, score, limit=3)}"
        )
    tables = [table for table in shipped("pressures").tables("likeness") if table.text("form") == survey.form.name]
    likenesses = [Likeness(table.text("title"), table.texts("keys"), table.flag("is_index")) for table in tables]
    if not likenesses:
        return Context(survey, score, high_is_good, f"Nothing says which {survey.form.name} sites are alike.")
    found, keys = None, likenesses[-1].keys
    for likeness in likenesses:
        if (here := _position(own, likeness)) is None:
            continue
        near = _by_distance(here, sites, likeness)
        wanted = len(near) if likeness.is_index else max(FEWEST_SITES, round(len(near) * _NEAREST_SHARE))
        scored = (_latest_scored(visits, name, distance, rulebook) for distance, visits in near)
        like = list(islice(filter(None, scored), min(wanted, MOST_SITES)))
        if len(like) >= FEWEST_SITES:
            return Context(survey, score, high_is_good, None, likeness, like, len(near))
        if found is None or len(like) >= found:
            found, keys = len(like), likeness.keys
    needs = f"It needs {FEWEST_SITES} other sites with {name} and with {', '.join(keys)}"
    if found is None:
        lacking = [key for key in keys if key not in survey.answers] or keys
        needs = f"This survey lacks {', '.join(lacking)}, which 'fieldkit set' enters. {needs}."
    else:
        needs += f", and has {counted(found, 'such site')}."
    if any(likeness.is_index and likeness.keys != keys for likeness in likenesses):
        needs += " An Environment Agency archive will do instead, if the survey has extra.pca1 and extra.pca2."
    return Context(survey, score, high_is_good, needs)


def _position(visits: Sequence[Survey], likeness: Likeness) -> list[float] | None:
    """A site's values, each from its latest visit that observed it. Sizes and slopes are alike by ratio."""
    values = []
    for key in likeness.keys:
        texts = (visit.answers[key] for visit in reversed(visits) if key in visit.observed)
        try:
            value = float(parse_number(next(texts, ""), point="decimal"))
        except AnswerError:
            return None
        values.append(value if likeness.is_index else math.asinh(value))
    return values


def _by_distance(
    here: Sequence[float], sites: Sequence[Sequence[Survey]], likeness: Likeness
) -> list[tuple[float, Sequence[Survey]]]:
    placed = [(position, visits) for visits in sites if (position := _position(visits, likeness))]
    columns = zip(here, *(position for position, _ in placed), strict=True)
    spreads = [1 if likeness.is_index else pstdev(column) or 1 for column in columns]
    near = []
    for position, visits in placed:
        apart = [(there - own) / spread for there, own, spread in zip(position, here, spreads, strict=True)]
        near.append((round(math.hypot(*apart), 12), visits))
    return sorted(near, key=lambda each: (each[0], _source_id(each[1][-1])))


def _source_id(survey: Survey) -> tuple[int, str]:
    """Ties go by the archive's own id, with numbers in order of size."""
    id_ = survey.answers.get(REFERENCE, survey.id)
    return len(id_), id_


def _latest_scored(visits: Sequence[Survey], name: str, distance: float, rulebook: Rulebook) -> LikeSite | None:
    for visit in reversed(visits):
        if (score := scores_or_recorded(visit, rulebook)[name]).value is not None:
            return LikeSite(visit, score, distance)
    return None

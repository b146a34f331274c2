"""What the surveys of each form come to, in a few sentences. The PDF and the workbook both open on this."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from fieldkit.findings.compare import ScoreChange
from fieldkit.findings.pressures import ALLOWANCE, NOT_ITEMISED
from fieldkit.findings.rank import RankedSite, Ranking, rank
from fieldkit.findings.report import trend_sentence
from fieldkit.findings.scores import Known, class_place, high_is_good, methods_of, number
from fieldkit.findings.trend import Trend, trends
from fieldkit.findings.what_if import WhatIf, rank_measures
from fieldkit.findings.wording import (
    class_names,
    counts_in_words,
    in_class,
    measure_in_words,
    score_in_words,
    score_title,
    site_name,
)
from fieldkit.scoring import Rulebook
from fieldkit.scoring.method import Method
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted, listed_with_and

_MOST_CAUSES = 3
_NO_CAUSES = (ALLOWANCE, NOT_ITEMISED)


@dataclass(frozen=True)
class Summary:
    ranking: Ranking
    method: Method  # of the ranking's score
    trends: list[Trend]  # of the sites with two visits or more, led by that score
    best_measure: WhatIf | None  # for the worst site

    @property
    def scored(self) -> list[RankedSite]:
        return self.ranking.scored

    @property
    def class_names(self) -> dict[str, str]:
        return class_names(self.method)

    def sentences(self) -> list[str]:
        if not self.scored:
            return [f"No site has a score for {self.ranking.rules.short_label} yet."]
        worst = " ".join(filter(None, (self._worst(), self._remedy())))
        reasons = [worst, self._greatest_pressures()] if len(self.scored) > 1 else [self._greatest_pressures(), worst]
        said = (self._classes(), *reasons, *self._change(), self._reservations())
        return [sentence for sentence in said if sentence]

    def _classes(self) -> str:
        rules, scores = self.ranking.rules, [site.score for site in self.scored]
        better = "higher" if high_is_good(self.method) else "lower"
        has_figures = number(scores[0]) is not None
        title = score_title(rules, f"{better} is better" if has_figures else "")
        if len(scores) == 1:
            return f"For {title}, {site_name(self.scored[0].survey)} has {score_in_words(scores[0])}."
        opening = f"{counted(len(scores), 'site')} scored by {title}"
        if all(class_place(score) is None for score in scores):
            ends = dict.fromkeys(rules.show(score.value) for score in (scores[0], scores[-1]))
            return f"The {opening} {'range from' if len(ends) > 1 else 'all have'} {' to '.join(ends)}."
        grades = Counter(score.grade for score in scores)
        counts = {in_class(name): grades[grade] for grade, name in reversed(self.class_names.items())}
        counts["between classes"] = sum(bool(score.class_range) for score in scores)
        counts["without a class"] = len(scores) - sum(counts.values())
        return f"Of {opening}, {counts_in_words(counts)}."

    def _worst(self) -> str:
        worst, level = self.scored[0], _sharing_the_worst(self.ranking)
        if class_place(worst.score) == 0 or len(level) == len(self.scored):
            return ""
        figure = f"{self.ranking.rules.short_label} {score_in_words(worst.score)}"
        if len(level) > _MOST_CAUSES:
            return f"{counted(len(level), 'site')} share the worst score, {figure}."
        if len(level) > 1:
            return f"The worst are {listed_with_and([site_name(site.survey) for site in level])}, at {figure}."
        causes = _causes(worst)[:_MOST_CAUSES]
        why = f", chiefly from {listed_with_and(causes)}" if causes else ""
        return f"The worst is {site_name(worst.survey)}, at {figure}{why}."

    def _remedy(self) -> str:
        if not self.best_measure:
            return ""
        after = self.best_measure.after[self.ranking.rules.score]
        measure = measure_in_words(self.best_measure.measures[0])
        return f"The one measure that would help it most is to {measure}, giving {score_in_words(after)}."

    def _greatest_pressures(self) -> str:
        points: Counter[str] = Counter()
        sites: Counter[str] = Counter()
        for site in self.scored:
            causes = _causes(site)
            points.update({name: cost for name, cost in site.pressures if name in causes})
            sites.update(causes)
        names = [name for name, _ in points.most_common(_MOST_CAUSES)]
        if not names:
            return ""
        if len(self.scored) == 1:
            return f"Its {'one pressure is' if len(names) == 1 else 'greatest pressures are'} {listed_with_and(names)}."
        names = [f"{name} ({counted(sites[name], 'site')})" for name in names]
        return f"Over all the sites, most harm to the score comes from {listed_with_and(names)}."

    def _change(self) -> Iterator[str]:
        name = self.ranking.rules.score
        latest = [(trend.visits[-1].survey, trend.visits[-1].changes[name]) for trend in self.trends]
        if not latest:
            return
        yield trend_sentence([change for _, change in latest])
        declines = [each for each in latest if each[1].direction == "worse" and not each[1].could_be_inference]
        if declines:
            survey, change = min(declines, key=lambda each: each[1].gain or 0)
            figures = f"went from {score_in_words(change.before)} to {score_in_words(change.after)}"
            opening = f"The {'greatest ' if len(declines) > 1 else ''}decline is at {site_name(survey)}"
            yield f"{opening}, where {change.after.rules.short_label} {figures}{_why_worse(change)}."

    def _reservations(self) -> str:
        scored, said = self.scored, []
        if withheld := len(self.ranking.sites) - len(scored):
            sites = f"{counted(withheld, 'more site')} {'has' if withheld == 1 else 'have'}"
            said.append(f"{sites} no {self.ranking.rules.short}, as answers are missing or disputed.")
        counts = {
            "partly inferred": sum(bool(site.score.inferred) for site in scored),
            "as recorded in the source": sum(bool(site.score.recorded) for site in scored),
            "from a draft survey": sum(site.survey.status == "draft" for site in scored),
        }
        if len(scored) > 1:  # a lone score has its marks beside it
            if of_all := [mark for mark, count in counts.items() if count == len(scored)]:
                said.append(f"Every score is {listed_with_and(of_all)}.")
            if of_some := {mark: count for mark, count in counts.items() if 0 < count < len(scored)}:
                said.append(f"Of the scores, {counts_in_words(of_some)}.")
        return " ".join(said)


def _causes(site: RankedSite) -> list[str]:
    return [name for name, points in site.pressures if points > 0 and name not in _NO_CAUSES]


def _sharing_the_worst(ranking: Ranking) -> list[RankedSite]:
    scored = ranking.scored
    return [site for site in scored if site.score.value == scored[0].score.value]


def _why_worse(change: ScoreChange) -> str:
    if not change.is_told_by_pressures:
        parts = [part.title.lower() for part in change.sub_scores if (part.value or 0) * (change.change or 0) > 0]
        return f", chiefly in its points for {listed_with_and(parts[:_MOST_CAUSES])}" if parts else ""
    grown = [cause for cause, points in change.pressures if points > 0 and cause not in _NO_CAUSES]
    return f", owing to {listed_with_and(grown[:_MOST_CAUSES])}" if grown else ""


def _best_measure(ranking: Ranking, rulebook: Rulebook) -> WhatIf | None:
    """Only where one site is the worst. Measures change observations, so a score that was recorded has none."""
    worst, name = _sharing_the_worst(ranking), ranking.rules.score
    if len(worst) != 1 or worst[0].score.recorded or class_place(worst[0].score) == 0:
        return None
    return next(iter(rank_measures(worst[0].survey, rulebook, by=name).improving([name], rulebook)), None)


def summaries(
    surveys: Iterable[Survey], rulebook: Rulebook, headline: Sequence[str] = (), known: Known | None = None
) -> list[Summary]:
    """One for each form that has a score, with the project's headline first."""
    surveys, found = list(surveys), []
    for ranking in rank(surveys, rulebook, headline=headline, known=known):
        of_form = (survey for survey in surveys if survey.form.name == ranking.form.name)
        method = methods_of(ranking.form, rulebook)[ranking.rules.score]
        changes = trends(of_form, rulebook, by=ranking.rules.score, known=known)
        found.append(Summary(ranking, method, changes, _best_measure(ranking, rulebook)))
    return found

"""What the surveys of each form come to, in a few sentences. The PDF and the workbook both open on this."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from fieldkit.findings.pressures import ALLOWANCE, NOT_ITEMISED
from fieldkit.findings.rank import RankedSite, Ranking, rank
from fieldkit.findings.report import trend_sentence
from fieldkit.findings.scores import Known, class_place, methods_of
from fieldkit.findings.trend import Trend, trends
from fieldkit.findings.wording import score_cell, site_name
from fieldkit.scoring import Rulebook
from fieldkit.scoring.method import Method
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted, listed_with_and

_MOST_CAUSES = 3
_NO_CAUSES = (ALLOWANCE, NOT_ITEMISED)


@dataclass(frozen=True)
class Summary:
    ranking: Ranking
    trends: list[Trend]  # of the sites with two visits or more, led by the ranking's score
    class_names: dict[str, str]  # every class of that score in words, best first

    @property
    def scored(self) -> list[RankedSite]:
        return [site for site in self.ranking.sites if site.score.value is not None]

    def sentences(self) -> list[str]:
        said = (self._classes(), self._worst(), self._commonest_pressures(), *self._change(), self._reservations())
        return [sentence for sentence in said if sentence]

    def _classes(self) -> str:
        rules, scored = self.ranking.rules, self.scored
        if not scored:
            return f"No site has a score for {rules.short_label} yet."
        counts = Counter(site.score.grade for site in scored)
        said = [f"{counts[grade]:,} {name}" for grade, name in reversed(self.class_names.items()) if counts[grade]]
        if unsure := sum(bool(site.score.class_range) for site in scored):
            said.append(f"{unsure:,} between classes")
        opening = f"{counted(len(scored), 'site')} {'was' if len(scored) == 1 else 'were'} scored by {rules.title}"
        return f"{opening}{rules.marks}: {'; '.join(said)}." if said else f"{opening}{rules.marks}."

    def _worst(self) -> str:
        if len(self.scored) < 2:
            return ""
        worst = self.scored[0]
        level = [site for site in self.scored if site.score.value == worst.score.value]
        if class_place(worst.score) == 0 or len(level) == len(self.scored):
            return ""
        figure = f"{self.ranking.rules.short} {score_cell(worst.score)}"
        if len(level) > 1:
            return f"{counted(len(level), 'site')} share the worst score, {figure}."
        causes = _causes(worst)[:_MOST_CAUSES]
        why = f", chiefly from {listed_with_and(causes)}" if causes else ""
        return f"The worst is {site_name(worst.survey)}, at {figure}{why}."

    def _commonest_pressures(self) -> str:
        """Those that cost most points over all the sites."""
        points: Counter[str] = Counter()
        sites: Counter[str] = Counter()
        for site in self.scored:
            points.update({name: cost for name, cost in site.pressures if name in _causes(site)})
            sites.update(_causes(site))
        names = [name for name, _ in points.most_common(_MOST_CAUSES)]
        if len(self.scored) > 1:
            names = [f"{name} ({counted(sites[name], 'site')})" for name in names]
        if not names:
            return ""
        return f"The greatest {'pressure is' if len(names) == 1 else 'pressures are'} {listed_with_and(names)}."

    def _change(self) -> Iterator[str]:
        name = self.ranking.rules.score
        latest = [(trend.visits[-1].survey, trend.visits[-1].changes[name]) for trend in self.trends]
        if not latest:
            return
        yield f"Surveyed before: {trend_sentence([change for _, change in latest])}"
        clear = [(survey, change) for survey, change in latest if change.gain and not change.could_be_inference]
        survey, change = min(clear, key=lambda each: each[1].gain or 0, default=latest[0])
        if clear and change.direction == "worse":
            grown = [cause for cause, points in change.pressures if points > 0 and cause not in _NO_CAUSES]
            why = f", from {listed_with_and(grown[:_MOST_CAUSES])}" if grown else ""
            figures = f"{change.after.rules.short} {score_cell(change.before)} to {score_cell(change.after)}"
            yield f"The greatest decline is at {site_name(survey)}: {figures}{why}."

    def _reservations(self) -> str:
        sites, scored = self.ranking.sites, self.scored
        counts = {
            "withheld for want of answers": len(sites) - len(scored) if scored else 0,
            "partly inferred": sum(bool(site.score.inferred) for site in scored),
            "as recorded in the source": sum(bool(site.score.recorded) for site in scored),
            "from a draft": sum(site.survey.status == "draft" for site in scored),
        }
        said = [f"{count:,} {'is' if count == 1 else 'are'} {words}" for words, count in counts.items() if count]
        return f"Of the sites' scores, {listed_with_and(said)}." if said else ""


def _causes(site: RankedSite) -> list[str]:
    return [name for name, points in site.pressures if points > 0 and name not in _NO_CAUSES]


def summaries(
    surveys: Iterable[Survey], rulebook: Rulebook, headline: Sequence[str] = (), known: Known | None = None
) -> list[Summary]:
    """One for each form that has a score, with the project's headline first."""
    surveys, found = list(surveys), []
    for ranking in rank(surveys, rulebook, headline=headline, known=known):
        of_form = (survey for survey in surveys if survey.form.name == ranking.form.name)
        method = methods_of(ranking.form, rulebook)[ranking.rules.score]
        changes = trends(of_form, rulebook, by=ranking.rules.score, known=known)
        found.append(Summary(ranking, changes, class_names(method)))
    return found


def class_names(method: Method) -> dict[str, str]:
    """Each class in words, best first. An HMS of class 1 is "pristine or semi-natural", since it may be either."""
    words = {}
    for grade in method.scale:
        names = dict.fromkeys(each.name for each in method.classes.classes if each.grade == grade and each.name)
        numbered = f"class {grade}" if grade[0].isdigit() or grade.isupper() else grade
        words[grade] = f"{' or '.join(names)} ({numbered})" if names else numbered
    return words

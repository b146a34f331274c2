"""What the report is about: the sites, their visits, and what each form's surveys come to."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest

from fieldkit.findings.compare import ScoreChange
from fieldkit.findings.rank import RankedSite
from fieldkit.findings.scores import leading_scores, place_of, scores_or_recorded, visits_by_site
from fieldkit.findings.summary import Summary, summaries
from fieldkit.fish.populations import Census, Visit, take_census
from fieldkit.reports.filters import river_of
from fieldkit.reports.pdf.points import Point, point_of
from fieldkit.reports.site_points import position_of
from fieldkit.scoring import Rulebook, Score
from fieldkit.store import Store
from fieldkit.store.settings import read_settings
from fieldkit.survey.form import Form
from fieldkit.survey.positions import parse_position
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import folded
from fieldkit.team.sites import site_list
from fieldkit.writers.waiting import waited_for


@dataclass
class Site:
    anchor: str
    visits: dict[str, list[Survey]] = field(default_factory=dict)  # by form, earliest first
    river: str | None = None
    position: str | None = None  # as it was written
    has_page: bool = False

    @property
    def latest_first(self) -> list[Survey]:
        every = [survey for visits in self.visits.values() for survey in reversed(visits)]
        return sorted(every, key=lambda survey: survey.date or "", reverse=True)

    @cached_property
    def degrees(self) -> tuple[float, float] | None:
        """Longitude and latitude."""
        if not self.position:
            return None
        latitude, longitude = parse_position(self.position).latitude_longitude()
        return (longitude, latitude) if abs(latitude) <= 90 else None


@dataclass(frozen=True)
class Topic:
    """The surveys of one form."""

    form: Form
    summary: Summary | None  # None for a form that has no score
    latest: list[Survey]  # each site's last visit, worst first
    leading: list[str]  # the scores to tell of, of which the sites are ranked by the first

    @cached_property
    def ranked(self) -> dict[str, RankedSite]:
        """By the id of the survey."""
        return {site.survey.id: site for site in self.summary.ranking.sites} if self.summary else {}

    @cached_property
    def changes(self) -> dict[str, ScoreChange]:
        """In the first score since the visit before, by the id of the survey."""
        trends = self.summary.trends if self.summary else ()
        return {visit.survey.id: visit.changes[self.leading[0]] for trend in trends for visit in trend.visits[1:]}

    @property
    def has_scores(self) -> bool:
        return bool(self.summary and self.summary.scored)


class Study:
    def __init__(self, store: Store, surveys: Sequence[Survey], rulebook: Rulebook, tick: Callable[[], None]) -> None:
        """`tick` is called often during anything slow."""
        self.surveys, self.rulebook, self.tick, self.folder = surveys, rulebook, tick, store.folder
        self.settings = read_settings(store)
        self._scores: dict[str, dict[str, Score]] = {}
        self._sites = _sites(store, surveys)
        self.topics = self._topics(waited_for(lambda: summaries(surveys, rulebook, self.settings.headline), tick))
        with_catch = [survey.id for survey in surveys if survey.form.catch]
        self.census: Census | None = take_census(store, with_catch) if with_catch else None
        self.fishings: dict[str, Visit] = {visit.id: visit for visit in self.census.visits} if self.census else {}

    def _topics(self, found: Sequence[Summary]) -> list[Topic]:
        topics = []
        for summary in found:
            ranking = summary.ranking
            leading = [ranking.rules.score, *leading_scores(ranking.form, self.rulebook, self.settings.headline)]
            latest = [site.survey for site in ranking.sites]
            topics.append(Topic(ranking.form, summary, latest, list(dict.fromkeys(leading))))
        with_scores = {topic.form.name for topic in topics}
        for name in sorted({survey.form.name for survey in self.surveys} - with_scores):
            latest = [site.visits[name][-1] for site in self.sites if name in site.visits]
            topics.append(Topic(latest[0].form, None, latest, []))
        return sorted(topics, key=lambda topic: not topic.has_scores)

    @cached_property
    def sites(self) -> list[Site]:
        """By river, and then by name."""

        def in_order(site: Site) -> tuple[bool, str, str]:
            return not site.river, folded(site.river), natural_order(site.latest_first[0])

        return sorted(self._sites.values(), key=in_order)

    def site_of(self, survey: Survey) -> Site:
        return self._sites[place_of(survey)]

    def scores(self, survey: Survey) -> dict[str, Score]:
        if survey.id not in self._scores:
            self.tick()
            self._scores[survey.id] = scores_or_recorded(survey, self.rulebook)
        return self._scores[survey.id]

    @property
    def scores_read(self) -> list[Score]:
        """All that the pages so far have asked for."""
        return [score for scores in self._scores.values() for score in scores.values()]

    @property
    def has_measures(self) -> bool:
        """Whether some page may say what a measure would do."""
        has_pages = any(site.has_page for site in self.sites)
        scored = [topic.summary for topic in self.topics if topic.summary and topic.has_scores]
        return any(has_pages or summary.best_measure for summary in scored)

    def give_pages(self, most: int) -> None:
        """To the worst sites, taking each form's in turn."""
        in_turn = (
            survey for rank in zip_longest(*(topic.latest for topic in self.topics)) for survey in rank if survey
        )
        for place in list(dict.fromkeys(map(place_of, in_turn)))[: max(most, 0)]:
            self._sites[place].has_page = True

    @cached_property
    def points(self) -> dict[str, dict[str, Point]]:
        """The sites that have a position, worst first: by form, and then by anchor."""
        points: dict[str, dict[str, Point]] = {topic.form.name: {} for topic in self.topics}
        for topic in self.topics:
            for survey in topic.latest:
                if (site := self.site_of(survey)).degrees:
                    score = topic.ranked[survey.id].score if topic.has_scores else None
                    points[topic.form.name][site.anchor] = point_of(*site.degrees, survey, score)
        return points


def natural_order(survey: Survey) -> str:
    """A key by which site 2 comes before site 10."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(12), place_of(survey))


def _sites(store: Store, surveys: Sequence[Survey]) -> dict[str, Site]:
    sites, listed = dict[str, Site](), site_list(store)
    for visits in visits_by_site(surveys):
        site = sites.setdefault(place_of(visits[0]), Site(f"site-{len(sites)}"))
        site.visits[visits[0].form.name] = visits
    for site in sites.values():
        for survey in site.latest_first:
            site.river = site.river or river_of(survey, listed)
            site.position = site.position or position_of(survey, listed)
    return sites

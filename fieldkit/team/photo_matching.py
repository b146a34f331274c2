"""Which of a day's surveys a picture belongs to. Where the evidence allows two answers, none is given."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fieldkit.survey.positions import Position, distance_m
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import folded, some_of

EARLY = datetime.timedelta(minutes=15)  # pictures are taken on arriving, before the form is begun
LONGEST_VISIT = datetime.timedelta(hours=2)
SHORTEST_VISIT = datetime.timedelta(minutes=30)
NEAR_ONE_POINT_M = 600  # a reach is up to 500 m long, and its one position may be at either end
NEAR_SEVERAL_POINTS_M = 300
_GPS_ERROR_M = 50
_WALKING_DISTANCE_M = 2000  # from a site, as far as its surveyor's car may be
_FEWEST_TO_TELL = 2  # pictures or surveys; one may fit another hour by chance

BY_TIME = "by its time"


@dataclass(frozen=True, eq=False)
class Visit:
    survey: Survey
    start: datetime.datetime | None
    points: list[Position]  # its own; or else its site's on the list

    @property
    def name(self) -> str:
        return f"{self.survey.site or self.survey.id} ({self.survey.form.name})"

    @property
    def surveyor(self) -> str | None:
        return folded(self.survey.answers.get("surveyor"))

    def metres_from(self, position: Position) -> float:
        return min(distance_m(point, position) for point in self.points)

    def is_near(self, position: Position) -> bool:
        return self.metres_from(position) <= (NEAR_SEVERAL_POINTS_M if len(self.points) > 1 else NEAR_ONE_POINT_M)


class Verdict(NamedTuple):
    visit: Visit | None
    why: str
    candidates: Sequence[Visit] = ()  # among which a person could choose


def match(taken: datetime.datetime, position: Position | None, visits: Sequence[Visit]) -> Verdict:
    """`visits` are those of the picture's day."""
    under_way = [visit for visit in visits if _is_under_way(visit, taken, visits)]
    if position is None:
        return _by_time(taken, visits, under_way)
    placed = sorted((visit for visit in visits if visit.points), key=lambda visit: visit.metres_from(position))
    unplaced = [visit for visit in visits if not visit.points]
    if near := [visit for visit in placed if visit.is_near(position)]:
        return _by_place(position, near, unplaced, under_way)
    verdict = _by_time(taken, unplaced, [visit for visit in under_way if visit in unplaced])
    within_a_walk = [visit for visit in placed if visit.metres_from(position) <= _WALKING_DISTANCE_M]
    if verdict.visit and (rivals := [visit for visit in within_a_walk if visit in under_way or not visit.start]):
        why = f"its time fits {verdict.visit.name}, but it was taken near {_names(rivals)}"
        return Verdict(None, why, [verdict.visit, *rivals])
    if verdict.visit or not placed or any(visit in unplaced for visit in under_way):
        return verdict
    nearest = next((visit for visit in placed if visit in under_way), placed[0])
    which = "which was being surveyed then" if nearest in under_way else "the nearest of that day"
    return Verdict(None, f"{_far(nearest.metres_from(position))} from {nearest.name}, {which}", visits)


def likely_clock_error(
    times: Sequence[datetime.datetime], visits_by_day: Mapping[str, Sequence[Visit]]
) -> datetime.timedelta | None:
    """An hour ahead or behind, as when summer time is forgotten, if the pictures would then fit the surveys better."""

    def fit(ahead: datetime.timedelta) -> tuple[int, int]:
        """How many pictures fall within a survey, and how many surveys get one."""
        pictures, surveys = 0, set[Visit]()
        for taken in times:
            visits = visits_by_day.get(taken.date().isoformat(), ())
            if under_way := [visit for visit in visits if _is_under_way(visit, taken - ahead, visits)]:
                pictures += 1
                surveys.update(under_way if len(under_way) == 1 else ())
        return pictures, len(surveys)

    pictures, surveys = fit(datetime.timedelta(0))
    for ahead in (datetime.timedelta(hours=1), datetime.timedelta(hours=-1)):
        pictures_then, surveys_then = fit(ahead)
        fits_more = pictures_then >= pictures + _FEWEST_TO_TELL and surveys_then >= surveys
        reaches_more = pictures_then >= pictures and surveys_then > surveys >= _FEWEST_TO_TELL
        if fits_more or reaches_more:
            return ahead
    return None


def _is_under_way(visit: Visit, taken: datetime.datetime, visits: Sequence[Visit]) -> bool:
    """A visit ends, at the latest, when its surveyor starts on another site."""
    if not (visit.start and visit.start - EARLY <= taken <= visit.start + LONGEST_VISIT):
        return False
    return not any(
        other.start
        and visit.start < other.start <= taken
        and other.surveyor == visit.surveyor
        and folded(other.survey.site) != folded(visit.survey.site)
        for other in visits
    )


def _by_time(taken: datetime.datetime, visits: Sequence[Visit], under_way: Sequence[Visit]) -> Verdict:
    untimed = [visit for visit in visits if not visit.start]
    if len(under_way) > 1:
        return Verdict(None, f"its time fits {_names(under_way)}", under_way)
    if under_way and (start := under_way[0].start):
        # Someone who has only just begun one survey cannot be at another, but anyone else can.
        is_all_one_persons = all(visit.surveyor == under_way[0].surveyor for visit in untimed)
        if not untimed or (is_all_one_persons and taken <= start + SHORTEST_VISIT):
            return Verdict(under_way[0], BY_TIME)
        return Verdict(
            None, f"its time fits {under_way[0].name}, but may fit {_names(untimed)}", [*under_way, *untimed]
        )
    if untimed:
        return Verdict(None, f"only its date fits {_names(untimed)}, for which no time is keyed", untimed)
    return Verdict(None, "no survey of that day was under way at its time", visits)


def _by_place(position: Position, near: list[Visit], unplaced: list[Visit], under_way: list[Visit]) -> Verdict:
    """`near` has the nearest first."""
    limit_m = 2 * near[0].metres_from(position) + _GPS_ERROR_M
    sites = {folded(visit.survey.site) for visit in near if visit.metres_from(position) <= limit_m}
    closest = [visit for visit in (*near, *unplaced) if folded(visit.survey.site) in sites]
    timely = [visit for visit in under_way if visit in closest]
    # It may have been taken on the next reach, by someone who was then surveying that.
    rivals = [visit for visit in under_way if visit not in closest and visit in (*near, *unplaced)]
    if len(timely) == 1:
        return Verdict(timely[0], "by its time and position")
    if len(closest) > 1:
        return Verdict(None, f"its position fits {_names(timely or closest)}", timely or closest)
    is_beside_it = closest[0].metres_from(position) <= NEAR_SEVERAL_POINTS_M
    if rivals and (closest[0].start or not is_beside_it or any(visit in near for visit in rivals)):
        return Verdict(None, f"its position fits {closest[0].name}, but its time {_names(rivals)}", closest + rivals)
    return Verdict(closest[0], "by its date and position")


def _names(visits: Sequence[Visit]) -> str:
    names = [visit.name for visit in visits]
    return " or ".join(names) if len(names) < 3 else some_of(names, 2)


def _far(metres: float) -> str:
    return f"{metres / 1000:,.1f} km" if metres >= 1000 else f"{round(metres, -1):.0f} m"

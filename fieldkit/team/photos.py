"""Adding a camera's pictures to the surveys that they were taken at: first a plan, and then the links."""

import datetime
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from fieldkit.errors import AnswerError, FileError
from fieldkit.progress import Progress, unwatched
from fieldkit.store import Store
from fieldkit.store.photo_pool import POOL
from fieldkit.store.photos import links
from fieldkit.store.settings import read_settings
from fieldkit.survey.photos import link_to, linked_checksum, marked_name, photo_values
from fieldkit.survey.positions import WGS84, Position, distance_m, parse_position
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted, some_of
from fieldkit.team.camera import READABLE, UNREADABLE, Picture, Track, read_picture
from fieldkit.team.photo_matching import BY_TIME, Visit, likely_clock_error, match
from fieldkit.team.sites import FAR_M, listed_answer, site_list
from fieldkit.writers.results import Column, ResultTable
from fieldkit.writers.text import Line, aside, strong

LINK, LINKED, DOUBTFUL, FAULTY = "link", "already linked", "doubtful", "unreadable"

_ORIGIN = "photos"
_STRAY = "its time fits {}, but it is far from other pictures of that time"
_MOST_NAMES = 6  # of the doubtful pictures that share a reason; a card may hold last year's holiday


@dataclass(frozen=True)
class Match:
    picture: Picture
    state: str
    why: str
    survey: Survey | None = None
    candidates: Sequence[Survey] = ()  # for a doubtful one

    def doubted(self, why: str) -> "Match":
        """What would have been linked is left for a person to choose."""
        if self.state != LINK or not self.survey:
            return self
        return Match(self.picture, DOUBTFUL, why, candidates=[self.survey])


class Offer(NamedTuple):
    """A position for a survey that has none, from the most central of its pictures."""

    survey: Survey
    key: str
    position: str
    picture: str


class Added(NamedTuple):
    photos: int
    surveys: int
    positions: int


@dataclass(frozen=True)
class PhotoPlan:
    matches: list[Match]
    notes: list[str] = field(default_factory=list)
    likely_clock_ahead: datetime.timedelta | None = None

    @property
    def to_link(self) -> list[Match]:
        return [each for each in self.matches if each.state == LINK]

    @property
    def offers(self) -> list[Offer]:
        return [offer for survey, pictures in _by_survey(self.matches) if (offer := _offer(survey, pictures))]

    def choosing(self, doubtful: Match, survey: Survey) -> "PhotoPlan":
        chosen = Match(doubtful.picture, LINK, "as you chose", survey)
        return replace(self, matches=[chosen if each is doubtful else each for each in self.matches])

    def favouring(self, survey: Survey) -> "PhotoPlan":
        """The plan with each doubtful picture that could be this survey's given to it."""
        plan = self
        for each in self.matches:
            if any(candidate.id == survey.id for candidate in each.candidates):
                plan = plan.choosing(each, survey)
        return plan


def plan_photos(
    store: Store,
    folder: Path,
    *,
    tracks: Sequence[Path] = (),
    clock_ahead: datetime.timedelta | None = None,
    reason: str | None = None,
    progress: Progress = unwatched,
) -> PhotoPlan:
    """Match the pictures in and under a folder. Any GPX files there serve, unless `tracks` are named.

    A camera's clock that nobody has vouched for, with a `clock_ahead`, is doubted if it seems to be an hour out.
    """
    files, zone = _files_under(folder), read_settings(store).time_zone
    paths = [file for file in files if file.suffix.lower() in (*READABLE, *UNREADABLE)]
    if not paths:
        raise FileError(f"There are no pictures in {folder}, or in the folders within it.")
    routes, notes = [Track(path) for path in tracks], []
    for path in [] if tracks else [file for file in files if file.suffix.lower() == ".gpx"]:
        try:
            routes.append(Track(path))
            notes.append(f"The track {path.name} places the pictures that have no position of their own.")
        except FileError as error:
            notes.append(f"{error} It was not used.")
    pictures, top = [], os.path.commonpath([path.parent for path in paths])
    for done, path in enumerate(paths):
        progress(done, len(paths))
        name = path.relative_to(top).as_posix()
        try:
            pictures.append(read_picture(path, name, zone, clock_ahead or datetime.timedelta(0), routes))
        except OSError as error:
            pictures.append(Picture(path, name, fault=f"it cannot be read: {(error.strerror or 'a fault').lower()}"))
    pictures.sort(key=lambda picture: (picture.taken or datetime.datetime.max, picture.name))
    visits = _visits_by_day(store, {picture.taken.date().isoformat() for picture in pictures if picture.taken})
    matches = list(_matches(store, pictures, visits, may_change_approved=bool(reason)))
    matches = _without_those_removed(store, _without_strays(matches))
    times = [picture.taken for picture in pictures if picture.taken and not picture.has_own_position]
    if clock_ahead is None and (ahead := likely_clock_error(times, visits)):
        why = f"the camera's clock seems to be an hour {'fast' if ahead > datetime.timedelta(0) else 'slow'}"
        matches = [each if each.picture.has_own_position else each.doubted(why) for each in matches]
        return PhotoPlan(matches, notes, ahead)
    return PhotoPlan(matches, notes)


def _files_under(folder: Path) -> list[Path]:
    if not folder.is_dir():
        advice = "Name the folder that it is in." if folder.is_file() else "Check that the card or camera is in."
        raise FileError(f"There is no folder {folder}. {advice}")

    def is_hidden(file: Path) -> bool:
        return any(part.startswith((".", "$")) or part == POOL for part in file.relative_to(folder).parts)

    try:
        return sorted(file for file in folder.rglob("*") if not is_hidden(file) and file.is_file())
    except OSError as error:
        raise FileError(f"Cannot read {error.filename or folder}: {error.strerror}.") from None


def _linked(store: Store) -> dict[str, str]:
    """The id of the survey that each picture is linked to, by its checksum."""
    checksums = ((link.checksum or linked_checksum(link.path, store.folder), link.survey) for link in links(store))
    return {checksum: id_ for checksum, id_ in checksums if checksum}


def _matches(
    store: Store, pictures: Sequence[Picture], visits: Mapping[str, list[Visit]], *, may_change_approved: bool
) -> Iterator[Match]:
    linked = _linked(store)
    surveys = {survey.id: survey for survey in store.surveys({linked.get(p.checksum, "") for p in pictures} - {""})}
    seen: dict[str, str] = {}
    for picture in pictures:
        if picture.checksum in linked:
            yield Match(picture, LINKED, "", surveys[linked[picture.checksum]])
        elif picture.fault:
            yield Match(picture, FAULTY, picture.fault)
        elif (first := seen.setdefault(picture.checksum, picture.name)) != picture.name:
            yield Match(picture, DOUBTFUL, f"it is a copy of {first}")
        else:
            yield _match(picture, visits, may_change_approved=may_change_approved)


def _match(picture: Picture, visits: Mapping[str, list[Visit]], *, may_change_approved: bool) -> Match:
    def is_open(visit: Visit) -> bool:
        return may_change_approved or not visit.survey.approved

    if not picture.taken:
        return Match(picture, DOUBTFUL, "it does not say when it was taken")
    if not (that_day := visits.get(day := picture.taken.date().isoformat())):
        return Match(picture, DOUBTFUL, f"no survey is dated {day}")
    visit, why, candidates = match(picture.taken, picture.position, that_day)
    if not visit:
        return Match(picture, DOUBTFUL, why, candidates=[each.survey for each in candidates if is_open(each)])
    if not visit.survey.form.find("photo.1.file"):
        return Match(picture, DOUBTFUL, f"it fits {visit.name}, whose form has no room for a photo")
    if not is_open(visit):
        return Match(picture, DOUBTFUL, f"it fits {visit.name}, which is approved, so adding it needs a reason")
    return Match(picture, LINK, why, visit.survey)


def _without_strays(matches: list[Match]) -> list[Match]:
    """Of the pictures that only their time ties to a survey, those that were taken far from the rest are doubtful."""
    strays = {
        name for _, pictures in _by_survey(matches) for name in _placed(pictures).keys() - _main_cluster(pictures)
    }
    return [
        each.doubted(_STRAY.format(each.survey.site))
        if each.survey and each.why == BY_TIME and each.picture.name in strays
        else each
        for each in matches
    ]


def _without_those_removed(store: Store, matches: list[Match]) -> list[Match]:
    """A picture that someone has taken off a survey is not put back by the next evening's card."""
    removed = set()
    for survey, pictures in _by_survey([each for each in matches if each.state == LINK]):
        ever_held = {value for change in store.changes(survey.id) for value in change.values.values()}
        removed |= {each.name for each in pictures if marked_name(each.path.name, each.checksum) in ever_held}
    return [
        each.doubted(f"it was taken off {each.survey.site} before")
        if each.survey and each.picture.name in removed
        else each
        for each in matches
    ]


def _placed(pictures: Sequence[Picture]) -> dict[str, Position]:
    return {picture.name: picture.position for picture in pictures if picture.position}


def _main_cluster(pictures: Sequence[Picture]) -> list[str]:
    """The names of the most central picture, and then of those near it. None, unless they are most of the pictures."""
    placed = _placed(pictures)
    if not placed:
        return []
    central = min(placed, key=lambda name: sum(distance_m(placed[name], there) for there in placed.values()))
    near = [name for name in placed if name != central and distance_m(placed[central], placed[name]) <= FAR_M]
    return [central, *near] if 2 * (len(near) + 1) > len(placed) else []


def _visits_by_day(store: Store, days: set[str]) -> dict[str, list[Visit]]:
    sites = site_list(store)
    visits: dict[str, list[Visit]] = {}
    for survey in store.surveys(entry.id for entry in store.entries() if entry.date in days):
        own = [survey.answers[key] for key in _position_keys(survey) if key in survey.answers]
        texts = own or filter(None, [listed_answer(survey, sites, "position")])
        points = [Position(*parse_position(text).latitude_longitude()[::-1], WGS84) for text in texts]
        cell = survey.form.fields.get("time")
        time = survey.answers.get("time") if cell and cell.kind == "time" else None
        start = datetime.datetime.fromisoformat(f"{survey.date}T{time}") if time else None
        visits.setdefault(survey.date or "", []).append(Visit(survey, start, points))
    return visits


def _position_keys(survey: Survey) -> list[str]:
    return [key for key, cell in survey.form.fields.items() if cell.kind == "position"]


def _by_survey(matches: Sequence[Match]) -> list[tuple[Survey, list[Picture]]]:
    groups: dict[str, tuple[Survey, list[Picture]]] = {}
    for each in matches:
        if each.survey:
            groups.setdefault(each.survey.id, (each.survey, []))[1].append(each.picture)
    return list(groups.values())


def _offer(survey: Survey, pictures: Sequence[Picture]) -> Offer | None:
    """It is for the middle one of the form's positions."""
    keys = _position_keys(survey)
    if not keys or any(key in survey.answers or key in survey.conflicts for key in keys):
        return None
    if not (cluster := _main_cluster(pictures)):
        return None
    position = _placed(pictures)[cluster[0]]
    return Offer(survey, keys[len(keys) // 2], f"{position.y:.5f} {position.x:.5f}", cluster[0])


def add_photos(
    store: Store, plan: PhotoPlan, *, positions: bool = False, reason: str | None = None, progress: Progress = unwatched
) -> Added:
    """Copy the pictures into the project, and then link all of them or none. `positions` takes the offers too."""
    linked, copies = _linked(store), {}
    matches = [each for each in plan.to_link if each.picture.checksum not in linked]
    for done, each in enumerate(matches):  # before the store is locked, since this is the slow part
        progress(done, len(matches))
        try:
            copies[each.picture.name] = link_to(str(each.picture.path.resolve()), store.folder)
        except AnswerError as error:
            raise FileError(f"No photo was linked: {error}. Check that the card or camera is in.") from None
    groups, placed = _by_survey(matches), 0
    with store.transaction():
        for planned, pictures in groups:
            survey, values = store.survey(planned.id), dict[str, str | None]()
            for picture in pictures:
                values |= photo_values(survey.with_values(values), copies[picture.name], store.folder, None)
            store.edit(survey, values, origin=_ORIGIN, reason=reason)
        for offer in plan.offers if positions else ():
            survey = store.survey(offer.survey.id)
            if offer.key not in survey.answers and (reason or not survey.approved):
                why = reason or f"from {offer.picture}"
                store.edit(survey, {offer.key: offer.position}, origin=_ORIGIN, reason=why)
                placed += 1
    return Added(len(matches), len(groups), placed)


def plan_lines(plan: PhotoPlan) -> Iterator[Line | ResultTable]:
    """The surveys that gain pictures, and then the pictures that are left, by their reason."""
    yield from map(aside, plan.notes)
    if groups := _by_survey(plan.to_link):
        yield ResultTable(
            "Photos",
            [
                Column("site", [survey.site or survey.id for survey, _ in groups]),
                Column("form", [survey.form.name for survey, _ in groups]),
                Column("date", [survey.date for survey, _ in groups], "date"),
                Column("taken", [_span(pictures) for _, pictures in groups]),
                Column("photos", [_first_and_last(pictures) for _, pictures in groups]),
            ],
        )
    for state, heading in ((DOUBTFUL, "Doubtful, so left unlinked:"), (FAULTY, "Not read:")):
        left: dict[str, list[str]] = {}
        for each in (each for each in plan.matches if each.state == state):
            left.setdefault(each.why, []).append(each.picture.name)
        yield from [strong(heading)] if left else []
        for why, names in left.items():
            yield Line(f"{some_of(names, _MOST_NAMES if state == DOUBTFUL else len(names))}: {why}.", indent=2)
    for offer in plan.offers:
        yield Line(f"{offer.survey.title} has no position. {offer.picture} was taken at {offer.position}.")
    counts = Counter(each.state for each in plan.matches)
    words = {LINK: "to link", LINKED: "linked already", DOUBTFUL: "doubtful", FAULTY: "unreadable"}
    parts = [f"{counts[state]:,} {word}" for state, word in words.items() if counts[state]]
    yield strong(f"{counted(len(plan.matches), 'picture')}: {some_of(parts)}.")


def _span(pictures: Sequence[Picture]) -> str:
    times = sorted(f"{picture.taken:%H:%M}" for picture in pictures if picture.taken)
    return "-".join(dict.fromkeys(times[:1] + times[-1:]))


def _first_and_last(pictures: Sequence[Picture]) -> str:
    first, last = pictures[0].path.name, pictures[-1].path.name
    return {1: first, 2: f"{first}, {last}"}.get(len(pictures), f"{len(pictures)}, from {first} to {last}")


def added_sentence(added: Added) -> str:
    linked = f"Linked {counted(added.photos, 'photo')} to {counted(added.surveys, 'survey')}."
    placed = f" Gave {counted(added.positions, 'survey')} a position." if added.positions else ""
    return (linked if added.photos else "No photo was added.") + placed

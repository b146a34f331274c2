"""Which stores in a folder are of this project. They carry no project's name, so it is judged from what they hold."""

from collections.abc import Collection, Mapping, Sequence
from enum import Enum, auto
from itertools import combinations
from pathlib import Path

from fieldkit.errors import StoreError
from fieldkit.store import Store
from fieldkit.store.identity import record_of
from fieldkit.store.news import Source
from fieldkit.survey.positions import distance_m, parse_position
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted, listed_with_and, squash
from fieldkit.team.departures import last_departure
from fieldkit.team.sites import FAR_M

COPIES = "*-" + "[0-9a-f]" * 8 + "*.db"  # a cloud folder adds words such as "conflicted copy"


class Kinship(Enum):
    SAME = auto()
    DIFFERENT = auto()
    UNKNOWN = auto()  # as with two new laptops of one team, before their first sync


def share_a_survey(one: Store, other: Store) -> bool:
    """An id alone does not show it, since the earliest stores took their ids from imported files."""
    ours, theirs = ({record_of(e.id) for e in store.all_entries() if e.kind == "survey"} for store in (one, other))
    return any(
        not {change.id for change in one.record(record)}.isdisjoint(change.id for change in other.record(record))
        for record in ours & theirs
    )


def kinship(one: Store, other: Store) -> Kinship:
    """One site's name in common shows nothing, since many projects have a Site 1. Most of a site list does."""
    if share_a_survey(one, other):
        return Kinship.SAME
    have_lists = [bool(store.entries(kind="site")) for store in (one, other)]
    if not any(have_lists):
        return Kinship.UNKNOWN
    ours, theirs = _sites(one), _sites(other)
    common = [name for name in ours.keys() & theirs.keys() if _could_be_one_site(ours[name], theirs[name])]
    if 2 * len(common) > min(len(ours), len(theirs)):
        return Kinship.SAME
    return Kinship.DIFFERENT if all(have_lists) else Kinship.UNKNOWN


def _sites(store: Store) -> dict[str, Survey]:
    """The site list, by name; or without one, a survey of each site."""
    ids = {squash(entry.site): entry.id for entry in store.entries(kind="site") or store.entries() if entry.site}
    return dict(zip(ids, store.surveys(ids.values()), strict=True))


def _could_be_one_site(one: Survey, other: Survey) -> bool:
    """Positions decide, since a river can be spelt in several ways."""
    here, there = one.answers.get("position"), other.answers.get("position")
    if here and there:
        return distance_m(parse_position(here), parse_position(there)) <= FAR_M
    ours, theirs = (squash(site.answers.get("river", "")) for site in (one, other))
    return ours in theirs or theirs in ours


def is_copy(file: Path) -> bool:
    """Whether a sync wrote it. Any other store is a backup, which may be last year's, of the same sites."""
    return file.match(COPIES)


def of_this_project(
    store: Store, found: Mapping[Path, Source], own_file: Path, join: Collection[str], *, cautious: bool
) -> dict[Path, Source]:
    """The stores that are named or are plainly the project's, and those that are plainly of one project with them.

    A project that has met no other laptop may have nothing in common with its team. Unless the caller is `cautious`,
    it joins the first folder that it is given, if no site list there speaks against that.
    """
    has_work = {file: source for file, source in found.items() if source.store.all_entries()}
    copies = [source.store for file, source in has_work.items() if is_copy(file)]
    named = [source.store for file, source in has_work.items() if file.name in join]
    if not store.all_entries():
        starts = named or copies or [source.store for source in has_work.values()][:1]
        if not named:
            _check_one_project(starts)
        kin = _with_their_kin(starts, has_work)
    else:
        kin = _with_their_kin([store, *named], has_work)
        is_first_meeting = not any(copy in kin for copy in copies) and not _syncs_elsewhere(store, own_file)
        if is_first_meeting and not cautious and not _two_projects([store, *copies]):
            kin = _with_their_kin([*kin, *copies], has_work)
    return {file: source for file, source in found.items() if source.store in kin or file not in has_work}


def _with_their_kin(stores: Sequence[Store], found: Mapping[Path, Source]) -> list[Store]:
    kin = list(stores)
    for known in kin:  # which grows as it is read
        for file, other in ((file, source.store) for file, source in found.items() if source.store not in kin):
            is_kin = kinship(known, other) is Kinship.SAME if is_copy(file) else share_a_survey(known, other)
            if is_kin:
                kin.append(other)
    return kin


def _syncs_elsewhere(store: Store, own_file: Path) -> bool:
    departure = last_departure(store)
    return bool(departure and departure.sync_folder) and not own_file.exists()


def _two_projects(stores: Sequence[Store]) -> tuple[Store, Store] | None:
    return next((pair for pair in combinations(stores, 2) if kinship(*pair) is Kinship.DIFFERENT), None)


def _check_one_project(stores: Sequence[Store]) -> None:
    if pair := _two_projects(stores):
        one, other = pair
        raise StoreError(
            f"{one.path.parent} holds two projects: {one.path.name} has {contents_of(one)}, and {other.path.name} has"
            f" {contents_of(other)}. Start from yours with 'fieldkit merge FILE', and then sync."
        )


def contents_of(store: Store) -> str:
    sites = list(dict.fromkeys(entry.site for entry in store.all_entries() if entry.site and not entry.deleted))
    return counted(len(store.entries()), "survey") + (
        f", with sites such as {listed_with_and(sites[:3])}" if sites else ""
    )

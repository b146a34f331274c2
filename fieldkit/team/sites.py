"""A team's list of sites: how each is getting on, visits that are far from theirs, and sites spelt two ways."""

import difflib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from fieldkit.errors import StoreError
from fieldkit.store import Entry, Store
from fieldkit.store.settings import read_settings
from fieldkit.survey.dates import period
from fieldkit.survey.form import ORIGINAL
from fieldkit.survey.positions import distance_m, parse_position
from fieldkit.survey.survey import Survey, parse_edits
from fieldkit.survey.wording import quoted, squash, suggestion

FAR_M = 1000  # twice the length of an RHS site
STATES = ("to do", "draft", "not accessible", "done")


@dataclass(frozen=True)
class SiteProgress:
    site: str
    river: str | None
    assignee: str | None
    state: str
    listed: bool
    surveys: list[str]
    flags: list[str]
    last_visit: str | None  # in any season


@dataclass(frozen=True)
class Season:
    first: str
    last: str
    name: str
    is_set: bool

    def __contains__(self, date: str | None) -> bool:
        """A survey with no date yet is being keyed now."""
        return date is None or self.first <= date <= self.last


def season_of(store: Store) -> Season:
    """The project's season; or while none is set, the year of the latest visit."""
    settings = read_settings(store)
    if settings.season:
        return Season(*settings.season, settings.values["season"].replace("..", " to "), is_set=True)
    this_year = settings.today()[:4]
    years = {entry.date[:4] for entry in store.entries() if entry.date}
    year = max((year for year in years if year <= this_year), default=this_year)  # a later one is a slip
    return Season(*period(year), year, is_set=False)


def site_list(store: Store) -> dict[str, Survey]:
    """The listed sites, by name in lower case."""
    entries = [entry for entry in store.entries(kind="site") if entry.site]
    sites = store.surveys(entry.id for entry in entries)
    # A site whose name is in conflict goes by one of its spellings until that is settled.
    return {
        (e.site or "").casefold(): replace(s, answers=s.answers | {"site": e.site or ""})
        for e, s in zip(entries, sites, strict=True)
    }


def find_site(store: Store, name: str) -> Survey:
    sites = site_list(store)
    if name.casefold() not in sites:
        hint = suggestion(name, [site.site or "" for site in sites.values()]) or " 'fieldkit sites' shows the list."
        raise StoreError(f"There is no site {quoted(name)} on the list.{hint}")
    return store.survey(sites[name.casefold()].id)


def edit_site(store: Store, name: str, texts: Mapping[str, str]) -> None:
    site = find_site(store, name)
    values = parse_edits(site, texts)
    if "site" in values and (values["site"] or "").casefold() != name.casefold():
        raise StoreError("A site's name is what ties its surveys to it. To change it, use 'fieldkit sites join'.")
    store.edit(site, values, origin="set")


def listed_answer(survey: Survey, sites: Mapping[str, Survey], key: str) -> str | None:
    """What the list says of a survey's site."""
    site = sites.get((survey.site or "").casefold())
    return site.answers.get(key) if site else None


def far_from_site(survey: Survey, sites: dict[str, Survey]) -> str | None:
    """A sentence, if any of a survey's positions is far from where the list puts its site."""
    if not (position := listed_answer(survey, sites, "position")):
        return None
    there = parse_position(position)
    cells = [cell for cell in survey.form.fields.values() if cell.kind == "position" and cell.key in survey.answers]
    for cell in cells:
        if (metres := distance_m(there, parse_position(survey.answers[cell.key]))) > FAR_M:
            name = listed_answer(survey, sites, "site")
            return f"{cell.label} is {metres / 1000:.1f} km from where the list puts {name}."
    return None


def _state(site: Survey | None, visits: list[Entry]) -> str:
    if any(visit.status != "draft" for visit in visits):
        return "done"
    if site and site.answers.get("accessible") == "no":
        return "not accessible"
    return "draft" if visits else "to do"


def progress(store: Store, form: str | None = None, *, flags: bool = True) -> list[SiteProgress]:
    """Every listed site, then every other that was visited this season. Only the season's visits count.

    Without `flags` no survey's answers are read, which is much quicker.
    """
    sites, season = site_list(store), season_of(store)
    visits: dict[str, list[Entry]] = {name: [] for name in sites}
    last_visits: dict[str, str] = {}
    for entry in store.entries(form):
        name = (entry.site or "").casefold()
        if name and entry.date in season:
            visits.setdefault(name, []).append(entry)
        last_visits[name] = max(last_visits.get(name, ""), entry.date or "")
    spellings: dict[str, str] = {}
    rows = []
    for folded, entries in visits.items():
        site = sites.get(folded)
        name = (site.site if site else entries[0].site) or ""
        answers = site.answers if site else {}
        rows.append(
            SiteProgress(
                site=name,
                river=answers.get("river"),
                assignee=answers.get("assignee"),
                state=_state(site, entries),
                listed=bool(site),
                surveys=[entry.id for entry in entries],
                flags=list(_flags(store, name, entries, sites, spellings)) if flags else [],
                last_visit=last_visits.get(folded) or None,
            )
        )
    return rows


def _flags(
    store: Store, name: str, visits: list[Entry], sites: dict[str, Survey], spellings: dict[str, str]
) -> Iterator[str]:
    """What looks wrong at one site. `spellings` holds those of the sites before it, and gains this one's."""
    site = sites.get(name.casefold())
    for survey in store.surveys(visit.id for visit in visits if site and "position" in site.answers):
        if far := far_from_site(survey, sites):
            yield f"{survey.date or survey.id}: {far}"
    if (other := spellings.setdefault(squash(name), name)) != name:
        yield f"Another spelling of {other}?"
    elif sites and not site:
        close = difflib.get_close_matches(name.casefold(), sites, n=1, cutoff=0.8)
        yield "Not on the list." + (f" Another spelling of {sites[close[0]].site}?" if close else "")
    if site and site.conflicts:
        yield f"In conflict: fieldkit conflicts {site.id}"


def join(store: Store, wrong: str, right: str, reason: str | None = None) -> int:
    """Give every survey of one spelling the other. Returns how many were changed."""
    with store.transaction():
        sites, entries = site_list(store), store.entries()
        listed, kept = sites.get(wrong.casefold()), sites.get(right.casefold())
        moved = [
            entry.id
            for entry in entries
            if entry.site and entry.site != right and entry.site.casefold() == wrong.casefold()
        ]
        if not (moved or listed):
            raise StoreError(f"No survey or listed site is named {quoted(wrong)}.")
        if not (listed or kept or any(entry.site == right for entry in entries)):
            raise StoreError(
                f"No survey or listed site is named {quoted(right)}. To rename one survey, use 'fieldkit set'."
            )
        for survey in list(store.surveys(moved)):
            store.edit(
                survey,
                {"site": kept.site if kept else right, f"{ORIGINAL}site": survey.site},
                origin="join",
                reason=reason,
            )
        if listed and not kept:
            store.edit(listed, {"site": right, f"{ORIGINAL}site": listed.site}, origin="join")
        elif listed and kept and listed.id != kept.id:
            store.edit(
                kept, {key: value for key, value in listed.answers.items() if key not in kept.answers}, origin="join"
            )
            store.set_deleted(listed, True)
    return len(moved)

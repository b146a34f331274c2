"""A team's list of sites: how each is getting on, visits that are far from theirs, and sites spelt two ways."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass, replace

from fieldkit.errors import StoreError
from fieldkit.store import Entry, Store
from fieldkit.store.settings import read_settings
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


def progress(store: Store, form: str | None = None) -> list[SiteProgress]:
    """Every listed site, then every other that has been visited. Only the visits of the project's season count."""
    sites = site_list(store)
    visits: dict[str, list[Entry]] = {name: [] for name in sites}
    settings = read_settings(store)
    for entry in store.entries(form):
        if entry.site and settings.in_season(entry.date):
            visits.setdefault(entry.site.casefold(), []).append(entry)
    spellings: dict[str, str] = {}
    rows = []
    for folded, entries in visits.items():
        site = sites.get(folded)
        name = (site.site if site else entries[0].site) or ""
        flags = [
            f"{s.date or s.id}: {far}"
            for s in store.surveys(e.id for e in entries if site)
            if (far := far_from_site(s, sites))
        ]
        if (other := spellings.setdefault(squash(name), name)) != name:
            flags.append(f"Another spelling of {other}?")
        elif sites and not site:
            close = difflib.get_close_matches(folded, sites, n=1, cutoff=0.8)
            flags.append("Not on the list." + (f" Another spelling of {sites[close[0]].site}?" if close else ""))
        flags += [f"In conflict: fieldkit conflicts {site.id}"] if site and site.conflicts else []
        answers = site.answers if site else {}
        state = _state(site, entries)
        rows.append(
            SiteProgress(
                name, answers.get("river"), answers.get("assignee"), state, bool(site), [e.id for e in entries], flags
            )
        )
    return rows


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

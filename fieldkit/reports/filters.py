"""Choosing surveys by form, river, site, date and status."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from fieldkit.errors import StoreError
from fieldkit.store import Entry, Store
from fieldkit.store.naming import entry_named
from fieldkit.store.selection import check_form_name
from fieldkit.survey.dates import period
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import folded, quoted, some_of, suggestion
from fieldkit.team.attention import STATES, state_of
from fieldkit.team.sites import listed_answer, site_list


def river_of(survey: Survey, sites: Mapping[str, Survey]) -> str | None:
    """The survey's own river, or else its site's on the list."""
    return survey.answers.get("river") or listed_answer(survey, sites, "river")


@dataclass(frozen=True)
class Filter:
    """Rivers, sites and statuses are comma-separated. Dates are as `period` reads them, and both ends count."""

    form: str | None = None
    river: str | None = None
    site: str | None = None
    date: str | None = None
    start: str | None = None
    end: str | None = None
    status: str | None = None

    def __str__(self) -> str:
        named = {"form": self.form, "river": self.river, "site": self.site, "date": self.date}
        named |= {"from": self.start, "to": self.end, "status": self.status}
        return "; ".join(f"{name} {value}" for name, value in named.items() if value)

    def _wanted(self) -> str:
        """As it reads after "No survey has"."""
        named = {"form": self.form, "river": self.river, "site": self.site, "date": self.date, "status": self.status}
        said = [f"{name} {value}" for name, value in named.items() if value]
        if self.start and self.end:
            said.append(f"a date from {self.start} to {self.end}")
        elif self.start or self.end:
            said.append(f"a date of {self.start} or later" if self.start else f"a date of {self.end} or earlier")
        return " and ".join(said)

    def entries(self, store: Store, names: Sequence[str] = (), *, deleted: bool = False) -> list[Entry]:
        """The surveys that pass; of those in `names`, if any are given. A river or site that nobody has is an error."""
        every = store.entries(deleted=deleted)
        by_id = {entry.id: entry for entry in every}
        form = check_form_name(store, self.form)
        entries = [by_id[id_] for id_ in self._named(store, names, by_id, form)] if names else every
        entries = [entry for entry in entries if form in (None, entry.form) and bool(entry.deleted) == deleted]
        if self.status:
            statuses = _known("status", self.status, STATES)
            entries = [entry for entry in entries if entry.status in statuses or state_of(entry) in statuses]
        if self.site:
            sites = _known("site", self.site, (entry.site for entry in (*every, *store.entries(kind="site"))))
            entries = [entry for entry in entries if folded(entry.site) in sites]
        for first in (period(text)[0] for text in (self.date, self.start) if text):
            entries = [entry for entry in entries if entry.date and entry.date >= first]
        for last in (period(text)[1] for text in (self.date, self.end) if text):
            entries = [entry for entry in entries if entry.date and entry.date <= last]
        if self.river:
            listed = site_list(store)
            on = {survey.id: river_of(survey, listed) for survey in listed.values()}
            on |= {survey.id: river_of(survey, listed) for survey in store.surveys(by_id)}
            rivers = _known("river", self.river, on.values())
            entries = [entry for entry in entries if folded(on[entry.id]) in rivers]
        return entries

    @staticmethod
    def _named(store: Store, names: Sequence[str], by_id: Mapping[str, Entry], form: str | None) -> Iterable[str]:
        """The form tells apart two surveys of one site and day."""
        ids = []
        for name in names:
            with suppress(StoreError):
                if form and name not in by_id:
                    name = entry_named(name, store.entries(form), []).id
            survey = store.survey(name)
            if survey.id not in by_id:
                raise StoreError(f"{survey.site} has no survey yet.")
            ids.append(survey.id)
        return dict.fromkeys(ids)

    def ids(self, store: Store, names: Sequence[str] = ()) -> list[str]:
        """As `entries`, for a file that is to be written, so finding none is an error."""
        ids = [entry.id for entry in self.entries(store, names)]
        if not ids:
            raise StoreError(f"No survey has {self._wanted()}." if str(self) else f"{store.path} has no surveys yet.")
        return ids


def _known(what: str, listed: str, present: Iterable[str | None]) -> set[str]:
    """The names in a list, folded. A name that holds a comma can be given alone."""
    known = {folded(name): name for name in present if name}
    wanted = [listed] if folded(listed) in known else [name for name in listed.split(",") if name.strip()]
    for name in wanted:
        if folded(name) not in known:
            names = list(known.values())
            hint = suggestion(name, names, 0.6) or (f" There are: {some_of(names)}." if names else "")
            raise StoreError(f"There is no {what} {quoted(name.strip())}.{hint}")
    return set(map(folded, wanted))

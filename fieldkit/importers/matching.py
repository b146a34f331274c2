"""Which stored survey, if any, a record of a file is."""

from collections.abc import Sequence
from typing import NamedTuple

from fieldkit.importers.incoming import Incoming
from fieldkit.importers.updating import edits_in
from fieldkit.store import Entry, Store
from fieldkit.store.identity import id_from, is_issued, new_id, record_of
from fieldkit.survey.form import Form
from fieldkit.survey.wording import folded


class Visit(NamedTuple):
    site: str | None
    date: str | None


def visit_of(incoming: Incoming) -> Visit:
    values, defaults = incoming.values, incoming.defaults
    return Visit(values.get("site") or defaults.get("site"), values.get("date") or defaults.get("date"))


def _counts_rows(reference: str, *, has_site: bool) -> bool:
    """A bare number means nothing outside its own file: every other file has a 1 too.

    So has it an S1, which is doubted as well where the stored survey has not even a site to show what it is.
    """
    return reference.replace(".", "", 1).isdecimal() or (not has_site and reference[-1:].isdigit())


class Claim(NamedTuple):
    """What a record says of which survey it is."""

    id: str | None
    visit: Visit


class Matcher:
    """An id that fieldkit issued names its survey. Any other counts only while the site and date bear it out."""

    def __init__(self, store: Store, form: Form, origin: str, claims: Sequence[Claim]) -> None:
        self.store, self.form, self.origin = store, form, origin
        self.by_id = {entry.id: entry for entry in store.entries(deleted=True, kind=form.kind)}
        of_form = [entry for entry in self.by_id.values() if entry.form == form.name]
        self.by_reference: dict[str, list[Entry]] = {}
        for entry in of_form:
            # In format 1 a file's own id became the survey's.
            if reference := entry.reference or (None if is_issued(record_of(entry.id)) else record_of(entry.id)):
                self.by_reference.setdefault(reference, []).append(entry)
        # A survey that one record names is not also there for another to match by its site and date.
        named = {claim.id for claim in claims if claim.id and is_issued(record_of(claim.id))}
        named |= {
            e.id for c in claims for e in self.by_reference.get(c.id or "", ()) if Visit(e.site, e.date) == c.visit
        }
        self.visits = {claim.visit for claim in claims}
        self.first_visits: dict[Visit, list[str]] = {}
        for id_, site, date in store.visits_imported(origin):
            self.first_visits.setdefault(Visit(site, date), []).append(id_)
        self.by_visit: dict[Visit, list[Entry]] = {}
        for entry in of_form:
            # A deleted survey may be imported afresh, but a site that was joined to another must not come back.
            if (form.kind == "site" or not entry.deleted) and entry.id not in named:
                for site in filter(None, {entry.site, entry.former_site}):
                    self.by_visit.setdefault(Visit(site, entry.date), []).append(entry)

    def candidates(self, incoming: Incoming) -> list[Entry]:
        visited = self.by_visit.get(visit_of(incoming), [])
        if incoming.id and self.form.kind != "site":  # another file's survey, with an id of its own, is another survey
            visited = [
                e for e in visited if not e.reference or self._is_from_this_file(e) or self._is_same(incoming, e)
            ]
        return self._named(incoming) or visited or self._corrected_or_deleted(incoming)

    def _is_from_this_file(self, entry: Entry) -> bool:
        return any(change.origin == self.origin for change in self.store.changes(entry.id))

    def _is_same(self, incoming: Incoming, entry: Entry) -> bool:
        return not any(edits_in(incoming, survey) for survey in self.store.surveys([entry.id]))

    def _corrected_or_deleted(self, incoming: Incoming) -> list[Entry]:
        """The survey that this very file once brought in as this visit. A changed record replaces a deleted one."""
        entries = [self.by_id[id_] for id_ in self.first_visits.get(visit_of(incoming), ()) if id_ in self.by_id]
        return [
            entry
            for entry in entries
            if entry.form == self.form.name
            and not (incoming.id or entry.reference)
            and (self._is_same(incoming, entry) if entry.deleted else Visit(entry.site, entry.date) not in self.visits)
        ][-1:]

    def matched(self, incoming: Incoming, id_: str) -> None:
        others = self.by_visit.get(visit_of(incoming), [])
        others[:] = [entry for entry in others if entry.id != id_]

    def namesakes(self, incoming: Incoming) -> list[Entry]:
        """The surveys that came with the same id as this record."""
        return [entry for entry in self.by_reference.get(incoming.id or "", ()) if not entry.deleted]

    def id_for(self, incoming: Incoming) -> str | None:
        """A new survey's id. One record, imported on two laptops, gets the same on both, and so merges into one."""
        if incoming.has_issued_id:
            return incoming.id
        if not incoming.id or self.form.kind == "site":
            return None
        derived = self._derived_id(incoming)
        return new_id() if derived in self.by_id else derived

    def _derived_id(self, incoming: Incoming) -> str:
        visit = visit_of(incoming)
        facts = (
            [*visit, folded(incoming.values.get("river"))]
            if all(visit)
            else {key: value for key, value in incoming.values.items() if value}
        )
        return id_from(self.form.name, incoming.id, facts)

    def _named(self, incoming: Incoming) -> list[Entry]:
        if not incoming.id:
            return []
        if incoming.id in self.by_id and is_issued(record_of(incoming.id)):
            return [self.by_id[incoming.id]]
        if exported := self._exported(incoming):
            return exported
        if (derived := self._derived_id(incoming)) in self.by_id:
            return [self.by_id[derived]]
        namesakes = [entry for entry in self.by_reference.get(incoming.id, []) if self._bears_out(incoming, entry)]
        return [entry for entry in namesakes if visit_of(incoming) == (entry.site, entry.date)] or namesakes

    def _exported(self, incoming: Incoming) -> list[Entry]:
        """The survey with a format 1 id of which this record is fieldkit's own export."""
        if not incoming.version or is_issued(record_of(incoming.id or "")):
            return []
        entries = self.by_reference.get(record_of(incoming.id or ""), [])
        return [e for e in entries if any(c.id.startswith(incoming.version) for c in self.store.changes(e.id))]

    def _bears_out(self, incoming: Incoming, entry: Entry) -> bool:
        """Whether the site, date and river let a record be the survey that came with its id, as it was or as it is."""
        [survey] = self.store.surveys([entry.id])
        is_same_file = self._is_from_this_file(entry)
        for answers in (survey.answers, self.store.changes(entry.id)[0].values):
            known = [key for key in ("site", "date", "river") if incoming.values.get(key) and answers.get(key)]
            at_odds = {key for key in known if folded(incoming.values[key]) != folded(answers[key])}
            if at_odds - {"river"} or (at_odds and not is_same_file):
                continue
            if {"site", "date"} <= set(known) or (is_same_file and "site" in known):
                return True
            if not _counts_rows(incoming.id or "", has_site=bool(answers.get("site"))):
                return True
        return False

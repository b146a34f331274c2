"""What the home screen knows of a project. The surveys are listed at once, and the rest is read behind the screen."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from fieldkit.errors import FieldkitError
from fieldkit.store import Entry, Store
from fieldkit.store.labels import Labels, labels_of
from fieldkit.survey.checks import label_of
from fieldkit.survey.positions import parse_position
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import some_of
from fieldkit.team.attention import Need, needing_attention, state_of
from fieldkit.team.departures import departure_sentence, last_departure
from fieldkit.team.sites import SiteProgress, progress, season_of, site_list
from fieldkit.tui.jobs import Job
from fieldkit.tui.season.listing import Row, natural
from fieldkit.tui.wording import searchable

_NO_LABELS = Labels(-1, "", "", "")


@dataclass(frozen=True)
class Names:
    """Each survey's river and surveyor, and the site list. Filtering and sorting need no more than these."""

    labels: Mapping[str, Labels] = field(default_factory=dict)
    sites: Mapping[str, Survey] = field(default_factory=dict)
    departure: str = ""
    is_all_synced: bool = False

    def of(self, id_: str, site: str | None) -> tuple[str, str]:
        """A survey with no river of its own has that of its site on the list."""
        labels = self.labels.get(id_, _NO_LABELS)
        if labels.river or not (listed := self.sites.get((site or "").casefold())):
            return labels.river, labels.surveyor
        return listed.answers.get("river", ""), labels.surveyor


class Point(NamedTuple):
    latitude: float
    longitude: float
    state: str


@dataclass(frozen=True)
class Overview:
    season: str = ""
    sites: Sequence[Row] = ()
    attention: Sequence[Row] = ()
    points: Mapping[str, Point] = field(default_factory=dict)  # by the site's name in lower case

    @cached_property
    def done(self) -> int:
        return sum(row.state == "done" for row in self.sites)

    @cached_property
    def conflicts(self) -> int:
        return sum(row.state == "conflict" for row in self.attention)


def survey_rows(entries: Sequence[Entry], names: Names) -> list[Row]:
    """The one that was changed last comes first."""
    rows = []
    for entry in sorted(entries, key=lambda entry: -entry.touched):
        id_, site, date, form, state = entry.id, entry.site or "", entry.date or "", entry.form, state_of(entry)
        river, surveyor = names.of(id_, site)
        note = f"{entry.percent}%" if state == "draft" else ""
        text = searchable(f"{site} {river} {date} {form} {surveyor} {state}")
        rows.append(Row(id_, id_, site, river, date, form, surveyor, state, note, entry.touched, text))
    return rows


def read_names(job: Job, entries: Sequence[Entry], before: Names) -> Names:
    """Only the surveys that have changed since `before` are read."""
    changed = [entry for entry in entries if before.labels.get(entry.id, _NO_LABELS).touched != entry.touched]
    with job.store() as store:
        labels = {**before.labels, **dict(job.tracked(labels_of(store, changed), len(changed)))}
        departure = last_departure(store)
        names = Names(
            labels, site_list(store), departure_sentence(store), bool(departure and not departure.has_newer_work)
        )
    for entry in changed:
        natural(entry.site or "")  # so that the first sort is as quick as the next
    return names


def read_overview(job: Job, entries: Sequence[Entry], names: Names) -> Overview:
    with job.store() as store:
        season, sites = season_of(store), {each.site.casefold(): each for each in progress(store, flags=False)}
        needs = [_in_words(need, store) for need in needing_attention(store, progress=job.step)]
    latest = {(e.site or "").casefold(): e for e in sorted(entries, key=lambda e: e.date or "") if not e.deleted}
    touched = {entry.id: entry.touched for entry in entries}
    attention = []
    for kind, id_, form, site, date, detail in needs:
        river, surveyor = names.of(id_, site)
        cells = (site or "", river, date or "", form, surveyor, kind, detail)
        attention.append(Row(f"{kind} {id_}", id_, *cells, touched.get(id_, 0), searchable(" ".join(cells))))
    rows = [_site_row(sites[name], latest.get(name), names) for name in sorted(sites, key=natural)]
    return Overview(season.name, rows, attention, _points(entries, names, sites))


def _in_words(need: Need, store: Store) -> Need:
    """The cells of a conflict are named by their labels."""
    if need.kind != "conflict" or not need.form:
        return need
    survey = store.survey(need.id, deleted=True)
    keys = list(survey.conflicts)
    labels = [label_of(survey.form, key) for key in keys]
    return need._replace(detail=need.detail.replace(some_of(keys, 2), some_of(labels, 2)))


def _site_row(site: SiteProgress, latest: Entry | None, names: Names) -> Row:
    """Its surveyor is whoever it is assigned to, or else whoever was there last."""
    river, surveyor = names.of(latest.id, site.site) if latest else ("", "")
    note = "not on the list" if names.sites and not site.listed else ""
    cells = (
        site.site,
        site.river or river,
        site.last_visit or "",
        "",  # a visit with any form makes it done
        site.assignee or surveyor,
        site.state,
        note,
    )
    id_, touched = (latest.id, latest.touched) if latest else ("", 0)
    return Row(site.site.casefold(), id_, *cells, touched, searchable(" ".join(cells)))


def _points(entries: Sequence[Entry], names: Names, sites: Mapping[str, SiteProgress]) -> dict[str, Point]:
    """Where the list puts each site, or else where a survey of it does."""
    visited = ((e.site, names.labels.get(e.id, _NO_LABELS).position) for e in entries if not e.deleted)
    listed = ((site.site, site.answers.get("position")) for site in names.sites.values())
    positions = {site.casefold(): position for site, position in (*visited, *listed) if site and position}
    points = {}
    for name, position in positions.items():
        with suppress(FieldkitError):
            latitude, longitude = parse_position(position).latitude_longitude()
            if abs(latitude) <= 90 and abs(longitude) <= 360:
                points[name] = Point(latitude, longitude, sites[name].state if name in sites else "")
    return points

"""One scenario row for each site: water-quality stations, with the habitat surveys that lie beside them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from fieldkit.errors import FileError
from fieldkit.hsi.arithmetic.coupling import WITHIN_M, Match, Site, nearest_sites, typical_class
from fieldkit.hsi.arithmetic.curves import ClassCurve, Column, holds_numbers, observed
from fieldkit.hsi.arithmetic.saved import SavedModel
from fieldkit.hsi.places import UNSTATED, Places, find_places, system_name
from fieldkit.hsi.reaches import Source
from fieldkit.hsi.scorer import bare_name
from fieldkit.hsi.scoring import Scorer, variables_of
from fieldkit.hsi.variables import is_label, not_habitat
from fieldkit.survey.form import EXTRA
from fieldkit.survey.wording import counted, quoted, some_of, squash

_RIVER = ("river", "river_name", "stream", "stream_name", "watercourse")


@dataclass(frozen=True)
class Window:
    """ISO dates, both included, and months of any year."""

    first: str | None = None
    last: str | None = None
    months: Collection[int] = ()

    def __bool__(self) -> bool:
        return bool(self.first or self.last or self.months)

    def __contains__(self, date: str | None) -> bool:
        if date is None or (self.months and int(date[5:7]) not in self.months):
            return False
        return (self.first or date) <= date <= (self.last or date)


@dataclass(frozen=True)
class Scenario:
    columns: dict[str, list[str | float | None]]  # a row for each base site
    matches: dict[str, Match]
    unmatched_stations: list[str]
    unmatched_habitat: list[str]
    notes: list[str]


@dataclass
class _Network:
    """One table's sites."""

    source: Source
    places: Places
    rows: dict[str, list[int]] = field(default_factory=dict)  # each site's, in the window or not
    in_window: dict[str, list[int]] = field(default_factory=dict)

    def first(self, site: str, heading: str | None) -> str:
        cells = self.source.cells(heading)
        return next((cells[row] for row in self.rows[site] if cells[row]), "")

    def placed_row(self, site: str) -> int:
        return next((row for row in self.rows[site] if np.isfinite(self.places.x[row] + self.places.y[row])), -1)

    def positions(self) -> dict[str, list[str | float | None]]:
        """Coordinates are written as numbers: as typed, 100.000 could mean something else in the new file."""
        headings, rows = self.places.headings, [max(self.placed_row(site), own[0]) for site, own in self.rows.items()]
        cells: dict[str, Sequence[str | float]] = {heading: self.source.cells(heading) for heading in headings}
        if len(headings) > 1:
            cells[headings[0]], cells[headings[1]] = self.places.x.tolist(), self.places.y.tolist()
        return {heading: [column[row] for row in rows] for heading, column in cells.items()}

    def sites(self, within_m: float, notes: list[str]) -> list[Site]:
        points_m, river = self.places.points_m(), self.source.first_of(_RIVER)
        sites, moved, unplaced = [], [], []
        for name, rows in self.rows.items():
            row = self.placed_row(name)
            sites.append(
                site := Site(name, squash(bare_name(self.first(name, river))), points_m[rows[0] if row < 0 else row])
            )
            unplaced += [name] * (row < 0)
            moved += [name] * bool((np.linalg.norm(points_m[rows] - site.point_m, axis=1) > within_m).any())
        if unplaced:
            notes.append(f"No position in {self.places.source}, so never matched: {some_of(unplaced)}.")
        if moved:
            notes.append(f"Visits lie over {within_m:g} m apart, and the first position is used: {some_of(moved)}.")
        return sites


def _network(source: Source, window: Window, crs: str | None, notes: list[str]) -> _Network:
    table, network = source.table, _Network(source, find_places(source, crs))
    heading = source.site_heading or table.find("id")
    if heading is None:
        raise FileError(
            f"{table.source} needs a column 'site' or 'station'. It has {some_of(list(table.columns), 12)}."
        )
    if nameless := [place for place, name in zip(table.places, table.columns[heading], strict=True) if not name]:
        raise FileError(f"{table.source} names no site at {some_of(nameless, 3)}. Fill in {quoted(heading)}.")
    inside = [True] * len(table)
    if window and source.date_heading:
        inside = [date in window for date in table.dates(source.date_heading)]
        notes.append(f"{sum(inside):,} of the {counted(len(table), 'row')} of {table.source} lie in the date window.")
    elif window:
        notes.append(f"{table.source} has no dates, so the window does not apply to it.")
    spellings: dict[str, str] = {}
    for row, written in enumerate(table.columns[heading]):
        name = spellings.setdefault(bare_name(written), written)
        network.rows.setdefault(name, []).append(row)
        network.in_window.setdefault(name, []).extend([row] * inside[row])
    return network


def _check_systems(networks: Sequence[_Network]) -> None:
    places = [network.places for network in networks]
    for each in places:
        each.require("Coupling")
    if len({system for each in places for system in each.systems}) > 1:
        found = "; ".join(f"{each.source} has {', '.join(map(system_name, each.systems))}" for each in places)
        advice = " If bare x and y are in the other's system, say so with --crs."
        unstated = any(UNSTATED in each.systems for each in places)
        raise FileError(f"The coordinate systems are mixed: {found}. Convert them to one.{advice * unstated}")
    for each in places:
        if each.systems == [UNSTATED] and each.could_be_degrees[each.placed].all():
            raise FileError(
                f"The x and y of {each.source} could be degrees, and coordinate systems must not be mixed. Name the"
                " system of both tables with --crs: EPSG:4326 for degrees."
            )


@dataclass
class _Variable:
    heading: str
    columns: dict[int, Column] = field(default_factory=dict)  # by network
    suitability: Mapping[str, float] = field(default_factory=dict)


def _variables(networks: Sequence[_Network], scorer: Scorer) -> dict[str, _Variable]:
    """The habitat columns of both tables. Two headings for one field of the form are one variable."""
    variables: dict[str, _Variable] = {}
    rated = _class_suitabilities(scorer)
    for number, source in enumerate(network.source for network in networks):
        inputs = {h: name for name, keys in variables_of(scorer).items() for h in source.headings_for(name, keys)}
        for heading in source.table.columns:
            if heading not in inputs and not_habitat(source, heading):
                continue
            own = source.field_of(heading)
            column = source.column(heading, as_classes=inputs.get(heading) in rated)
            if not observed(column).any() or (not own and heading not in inputs and is_label(source, heading, column)):
                continue
            key = own.key if own else EXTRA + squash(heading.removeprefix(EXTRA))
            if number in variables.get(key, _Variable("")).columns:
                key = heading
            variable = variables.setdefault(key, _Variable(heading))
            if any(holds_numbers(other) != holds_numbers(column) for other in variable.columns.values()):
                raise FileError(f"{quoted(heading)} is numbers in one table and classes in the other. Rename one.")
            variable.columns[number] = column
            variable.suitability = variable.suitability or rated.get(inputs.get(heading, key), {})
    if not variables:
        raise FileError("There is no habitat or water-quality column to make a scenario from.")
    return variables


def _class_suitabilities(scorer: Scorer) -> dict[str, Mapping[str, float]]:
    if not isinstance(scorer, SavedModel):
        return {variable.key: variable.classes for variable in scorer.variables if variable.classes}
    return {
        name: dict(zip(curve.classes, curve.suitabilities, strict=True))
        for name, curve in scorer.model.curves.items()
        if isinstance(curve, ClassCurve)
    }


def _typical(key: str, variable: _Variable, rows: Sequence[list[int]]) -> str | float | None:
    pooled = np.concatenate([column[rows[number]] for number, column in variable.columns.items()])
    seen = pooled[observed(pooled)].tolist()
    if not seen:
        return None
    return fmean(seen) if holds_numbers(pooled) else typical_class(key, seen, variable.suitability)


def couple(
    stations: Source | None,
    habitat: Source,
    scorer: Scorer,
    *,
    within_m: float = WITHIN_M,
    window: Window | None = None,
    crs: str | None = None,
) -> Scenario:
    """With no stations, the habitat surveys' own sites are the base. `scorer` says which of two classes is worse."""
    notes: list[str] = []
    networks = [_network(source, window or Window(), crs, notes) for source in (stations, habitat) if source]
    base, surveyed = networks[0], networks[-1]
    if not any(rows for network in networks for rows in network.in_window.values()):
        raise FileError("No observation lies in the date window.")
    names, matches = list(base.rows), {}
    columns: dict[str, list[str | float | None]] = {"site": list(names)}
    if river := base.source.first_of(_RIVER):
        columns["river"] = [base.first(name, river) for name in names]
    columns |= base.positions()
    rows = {name: [base.in_window[name]] for name in names}
    if stations:
        _check_systems(networks)
        sites = [site for site in surveyed.sites(within_m, notes) if surveyed.in_window[site.name]]
        matches = nearest_sites(base.sites(within_m, notes), sites, within_m)
        for name in names:
            rows[name].append(surveyed.in_window[matches[name].site] if name in matches else [])
        columns["habitat_site"] = [matches[name].site if name in matches else None for name in names]
        columns["habitat_distance_m"] = [round(matches[n].distance_m, 1) if n in matches else None for n in names]
        columns["station_visits"] = [len(rows[name][0]) for name in names]
        if not matches:
            notes.append("Nothing matched. Check the river names, and that both tables use one coordinate system.")
    columns["habitat_visits"] = [len(rows[name][-1]) for name in names]
    for key, variable in _variables(networks, scorer).items():
        columns.setdefault(variable.heading, [_typical(key, variable, rows[name]) for name in names])
    for network in networks:
        source = network.source
        read = {source.site_heading, source.date_heading, source.first_of(_RIVER), *network.places.headings}
        others = [name for name in source.table.columns if name not in {*read, *columns} and not_habitat(source, name)]
        if others and not source.surveys:
            notes.append(f"Not habitat, and left out of the scenario: {some_of(others)}.")
    serving = {match.site for match in matches.values()}
    unmatched = [name for name in names if name not in matches], [name for name in surveyed.rows if name not in serving]
    return Scenario(columns, matches, *(unmatched if stations else ([], [])), notes)

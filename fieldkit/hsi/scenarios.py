"""One scenario row for each site: water-quality stations, with the habitat surveys that lie beside them."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

import numpy as np

from fieldkit.errors import AnswerError, FileError
from fieldkit.hsi.arithmetic.coupling import WITHIN_M, NearestSite, Site, nearest_sites, typical_class
from fieldkit.hsi.arithmetic.curves import ClassCurve, Values, holds_numbers, observed
from fieldkit.hsi.arithmetic.saved import SavedModel
from fieldkit.hsi.places import UNSTATED, Grid, Places, find_places, system_name
from fieldkit.hsi.reaches import Reaches
from fieldkit.hsi.scoring import AnyModel, inputs_of
from fieldkit.hsi.units import converted
from fieldkit.hsi.variables import is_label, not_habitat
from fieldkit.importers.roles import Role
from fieldkit.scoring.chances import DRAWS, chances_text
from fieldkit.scoring.marks import drawn_cells, table_of_draws
from fieldkit.survey.dates import period
from fieldkit.survey.form import EXTRA
from fieldkit.survey.numbers import format_number
from fieldkit.survey.survey import CHANCES
from fieldkit.survey.wording import bare_name, counted, quoted, some_of, squash
from fieldkit.writers.results import Basis, Column, Kind, ResultTable


@dataclass(frozen=True)
class DateWindow:
    """ISO dates, both included, and months of any year."""

    first: str | None = None
    last: str | None = None
    months: Collection[int] = ()

    @classmethod
    def parse(
        cls, first: str | None, last: str | None, months: Iterable[int | str], *, day_first: bool | None
    ) -> "DateWindow":
        """`first` and `last` may each be a day, a month or a year."""
        first_day = last_day = None
        if first:
            first_day, _ = period(str(first), day_first=day_first)
        if last:
            _, last_day = period(str(last), day_first=day_first)
        if first_day and last_day and first_day > last_day:
            raise AnswerError("--from is after --to.")
        texts = list(map(str, months))
        if not all(month.isdecimal() and 1 <= int(month) <= 12 for month in texts):
            raise AnswerError("--months takes numbers from 1 to 12, such as 6,7,8.")
        return cls(first_day, last_day, set(map(int, texts)))

    def __bool__(self) -> bool:
        return bool(self.first or self.last or self.months)

    def __contains__(self, date: str | None) -> bool:
        if date is None or (self.months and int(date[5:7]) not in self.months):
            return False
        return (self.first or date) <= date <= (self.last or date)


@dataclass(frozen=True)
class Scenario:
    table: ResultTable  # a row for each station, or with no stations for each surveyed site
    has_stations: bool
    matches: dict[str, NearestSite]
    unmatched_stations: list[str]
    unmatched_habitat: list[str]
    notes: list[str]
    columns_taken: list[str]


@dataclass(eq=False)
class _Network:
    """One table's sites."""

    reaches: Reaches
    places: Places
    site_heading: str
    river_heading: str | None
    rows: dict[str, list[int]] = field(default_factory=dict)  # each site's, in the window or not
    in_window: dict[str, list[int]] = field(default_factory=dict)
    pooled_rows: dict[str, list[int]] = field(default_factory=dict)  # those that go into each site of the scenario
    variable_headings: list[str] = field(default_factory=list)

    def river(self, site: str) -> str:
        cells = self.reaches.cells(self.river_heading)
        return next((cells[row] for row in self.rows[site] if cells[row]), "")

    def position_row(self, site: str) -> int:
        """A site's first row that has a position, or else its first row."""
        rows = self.rows[site]
        return next((row for row in rows if self.places.placed[row]), rows[0])

    def position_columns(self) -> list[Column]:
        """Coordinates are written as numbers: as typed, 100.000 could mean something else in the new file."""
        table, rows = self.reaches.table, [self.position_row(site) for site in self.rows]
        columns = [
            Column(name, table.numbers(name), "number") if table.is_numeric(name) else Column(name, table.columns[name])
            for name in self.places.headings
        ]
        return [column.at(rows) for column in columns]

    def sites(self, within_m: float, notes: list[str]) -> list[Site]:
        points_m = self.places.points_m()
        sites, moved, unplaced = [], [], []
        for name, rows in self.rows.items():
            row = self.position_row(name)
            sites.append(Site(name, squash(bare_name(self.river(name))), points_m[row]))
            if not self.places.placed[row]:
                unplaced.append(name)
            if (np.linalg.norm(points_m[rows] - points_m[row], axis=1) > within_m).any():
                moved.append(name)
        if unplaced:
            notes.append(f"No position in {self.places.source}, so never matched: {some_of(unplaced)}.")
        if moved:
            notes.append(f"Visits lie over {within_m:g} m apart, and the first position is used: {some_of(moved)}.")
        return sites

    def headings_by_use(self) -> dict[str, Sequence[str | None]]:
        return {
            "the site": [self.site_heading],
            "the date": [self.reaches.date_heading],
            "the river": [self.river_heading],
            "the position": self.places.headings,
            "variables": self.variable_headings,
        }

    def not_habitat(self) -> list[str]:
        """The columns that have no place in a scenario."""
        read = {heading for headings in self.headings_by_use().values() for heading in headings}
        read.update(self.reaches.inferred_marks)
        return [name for name in self.reaches.table.columns if name not in read and not_habitat(self.reaches, name)]


def _network(reaches: Reaches, window: DateWindow, grid: Grid, notes: list[str]) -> _Network:
    table, places = reaches.table, find_places(reaches, grid)
    heading = reaches.site_heading or table.heading_for(Role.ID)
    if heading is None:
        raise FileError(
            f"{table.source} needs a column 'site' or 'station'. It has {some_of(list(table.columns), 12)}."
        )
    if nameless := [place for place, name in zip(table.places, table.columns[heading], strict=True) if not name]:
        raise FileError(f"{table.source} names no site at {some_of(nameless, 3)}. Fill in {quoted(heading)}.")
    inside = [True] * len(table)
    if window and reaches.date_heading:
        inside = [date in window for date in table.dates(reaches.date_heading)]
        notes.append(f"{sum(inside):,} of the {counted(len(table), 'row')} of {table.source} lie in the date window.")
    elif window:
        notes.append(f"{table.source} has no dates, so the window does not apply to it.")
    network = _Network(reaches, places, heading, table.heading_for(Role.RIVER))
    spellings: dict[str, str] = {}
    for row, written in enumerate(table.columns[heading]):
        name = spellings.setdefault(bare_name(written), written)
        network.rows.setdefault(name, []).append(row)
    network.in_window = {name: [row for row in rows if inside[row]] for name, rows in network.rows.items()}
    return network


def _check_systems(places: Sequence[Places]) -> None:
    for each in places:
        each.require("Coupling")
    if len({system for each in places for system in each.systems}) > 1:
        found = "; ".join(f"{each.source} has {', '.join(map(system_name, each.systems))}" for each in places)
        message = f"The coordinate systems are mixed: {found}. Convert them to one."
        if any(UNSTATED in each.systems for each in places):
            message += " If bare x and y are in the other's system, say so with --crs."
        raise FileError(message)
    for each in places:
        if each.systems == [UNSTATED] and each.could_be_degrees[each.placed].all():
            raise FileError(
                f"The x and y of {each.source} could be degrees, and coordinate systems must not be mixed. Name the"
                " system of both tables with --crs: EPSG:4326 for degrees."
            )


@dataclass
class _Variable:
    key: str
    heading: str
    values: dict[_Network, Values] = field(default_factory=dict)
    draws: dict[_Network, dict[int, Values]] = field(default_factory=dict)  # of each inferred cell, by its row
    suitability: Mapping[str, float] = field(default_factory=dict)  # of each class, where the model has a view

    def _pooled(self, site: str) -> Values:
        return np.concatenate([values[network.pooled_rows[site]] for network, values in self.values.items()])

    def _typical(self, pooled: Values) -> str | float | None:
        seen = pooled[observed(pooled)].tolist()
        if not seen:
            return None
        return fmean(seen) if holds_numbers(pooled) else typical_class(self.key, seen, self.suitability)

    def _chances(self, site: str) -> str:
        """What the site's value may really be, if any of those pooled is inferred. Scoring draws from this."""
        cells = [self.draws[network].get(row) for network in self.values for row in network.pooled_rows[site]]
        if all(drawn is None for drawn in cells):
            return ""
        pooled = zip(self._pooled(site), cells, strict=True)
        draws = np.column_stack([np.full(DRAWS, value) if drawn is None else drawn for value, drawn in pooled])
        outcomes = (each for each in map(self._typical, draws) if each is not None)
        return chances_text(Counter(each if isinstance(each, str) else format_number(each) for each in outcomes))

    def as_results(self, sites: Sequence[str]) -> list[Column]:
        """Its column; and if it is inferred at any site, that of its chances."""
        kind: Kind = "number" if any(map(holds_numbers, self.values.values())) else "text"
        chances = list(map(self._chances, sites))
        bases = [Basis.INFERRED if each else Basis.OBSERVED for each in chances]
        column = Column(self.heading, [self._typical(self._pooled(site)) for site in sites], kind, basis=bases)
        return [column, Column(CHANCES + self.heading, chances)] if any(chances) else [column]


def _draws(reaches: Reaches, heading: str, values: Values, to_heading: str) -> dict[int, Values]:
    """The draws of each inferred cell of a column, in the spelling and unit that its `values` have."""
    own, draws = reaches.field_of(heading), {}
    for row, cells in drawn_cells(reaches.table, [heading], reaches.form):
        table, order = table_of_draws(reaches.table, row, cells)
        drawn = replace(reaches, table=table)
        if holds_numbers(values):
            draws[row] = drawn.numbers_as(to_heading, [heading], own)[order]
        else:
            draws[row] = drawn.column(heading, as_classes=True)[order]
    return draws


def _variables(networks: Sequence[_Network], model: AnyModel) -> list[_Variable]:
    """The habitat columns of both tables. Two headings for one field of the form are one variable."""
    variables: dict[str, _Variable] = {}
    rated = _class_suitabilities(model)
    for network in networks:
        reaches = network.reaches
        inputs = {h: name for name, keys in inputs_of(model).items() for h in reaches.headings_for(name, keys)}
        for heading in reaches.table.columns:
            if heading not in inputs and not_habitat(reaches, heading):
                continue
            own = reaches.field_of(heading)
            values = reaches.column(heading, as_classes=inputs.get(heading) in rated)
            if not observed(values).any() or (not own and heading not in inputs and is_label(reaches, heading, values)):
                continue
            key = own.key if own else EXTRA + squash(heading.removeprefix(EXTRA))
            if key in variables and network in variables[key].values:
                key = heading
            variable = variables.setdefault(key, _Variable(key, heading))
            if any(holds_numbers(other) != holds_numbers(values) for other in variable.values.values()):
                raise FileError(f"{quoted(heading)} is numbers in one table and classes in the other. Rename one.")
            if holds_numbers(values):
                values = converted(values, own, heading, variable.heading)
            variable.values[network] = values
            variable.draws[network] = _draws(reaches, heading, values, variable.heading)
            variable.suitability = variable.suitability or rated.get(inputs.get(heading, key), {})
            network.variable_headings.append(heading)
    if not variables:
        raise FileError("There is no habitat or water-quality column to make a scenario from.")
    return list(variables.values())


def _class_suitabilities(model: AnyModel) -> dict[str, Mapping[str, float]]:
    if not isinstance(model, SavedModel):
        return {variable.key: variable.classes for variable in model.variables if variable.classes}
    return {
        name: dict(zip(curve.classes, curve.suitabilities, strict=True))
        for name, curve in model.model.curves.items()
        if isinstance(curve, ClassCurve)
    }


def _match_stations(stations: _Network, habitat: _Network, within_m: float, notes: list[str]) -> dict[str, NearestSite]:
    _check_systems([stations.places, habitat.places])
    sites = [site for site in habitat.sites(within_m, notes) if habitat.in_window[site.name]]
    matches = nearest_sites(stations.sites(within_m, notes), sites, within_m)
    if not matches:
        notes.append("Nothing matched. Check the river names, and that both tables use one coordinate system.")
    return matches


def _match_columns(stations: _Network, matches: Mapping[str, NearestSite]) -> list[Column]:
    nearest = [matches.get(name) for name in stations.rows]
    distances_m = [round(each.distance_m, 1) if each else None for each in nearest]
    return [
        Column("habitat_site", [each.site if each else None for each in nearest], heading="habitat site"),
        Column("habitat_distance_m", distances_m, "number", "distance", unit="m", shown_as=".1f"),
        Column("station_visits", list(map(len, stations.pooled_rows.values())), "number"),
    ]


def build_scenario(
    stations: Reaches | None,
    habitat: Reaches,
    model: AnyModel,
    *,
    within_m: float = WITHIN_M,
    window: DateWindow | None = None,
    grid: Grid,
) -> Scenario:
    """With no stations, each surveyed site gets a row. `model` says which of two classes is worse."""
    if not within_m >= 0:
        raise AnswerError("--within takes a distance of 0 m or more.")
    notes: list[str] = []
    networks = [_network(reaches, window or DateWindow(), grid, notes) for reaches in (stations, habitat) if reaches]
    base, surveyed = networks[0], networks[-1]
    if not any(rows for network in networks for rows in network.in_window.values()):
        raise FileError("No observation lies in the date window.")
    names = list(base.rows)
    base.pooled_rows = base.in_window
    columns = [Column("site", names)]
    if base.river_heading:
        columns.append(Column("river", list(map(base.river, names))))
    columns += base.position_columns()

    matches, unmatched_stations, unmatched_habitat = {}, [], []
    if stations:
        matches = _match_stations(base, surveyed, within_m, notes)
        surveyed.pooled_rows = {
            name: surveyed.in_window[matches[name].site] if name in matches else [] for name in names
        }
        columns += _match_columns(base, matches)
        serving = {nearest.site for nearest in matches.values()}
        unmatched_stations = [name for name in names if name not in matches]
        unmatched_habitat = [name for name in surveyed.rows if name not in serving]
    columns.append(Column("habitat_visits", list(map(len, surveyed.pooled_rows.values())), "number"))

    for variable in _variables(networks, model):
        if all(column.name != variable.heading for column in columns):
            columns += variable.as_results(names)
    table = ResultTable("Scenario", columns)
    for network in networks:
        if not network.reaches.surveys and (others := [h for h in network.not_habitat() if h not in table.names]):
            notes.append(f"Not habitat, and left out of the scenario: {some_of(others)}.")
    if inferred := [column.name for column in columns if Basis.INFERRED in column.bases]:
        notes.append(f"At some sites these rest on inferred values, and are marked so: {', '.join(inferred)}.")
    taken = [said for network in networks for said in network.reaches.columns_taken(network.headings_by_use())]
    return Scenario(table, stations is not None, matches, unmatched_stations, unmatched_habitat, notes, taken)

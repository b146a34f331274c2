"""A set of records with the networks that read it. In a grid, each spot-check is a record of its own.

Spot-check 3 of one river says nothing special about spot-check 3 of another. So a grid cell is recalled from all
spot-checks, given the rest of its column, the nearest answers along the river each way, and the site's other fields.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fieldkit.iac.arithmetic.dynamics import Parameters
from fieldkit.iac.arithmetic.evaluation import Trial, try_field
from fieldkit.iac.arithmetic.matching import Kinship
from fieldkit.iac.arithmetic.network import Network
from fieldkit.iac.arithmetic.records import UNKNOWN, Cluster, Indices
from fieldkit.iac.arithmetic.suggestions import Stretch, Suggestion, suggest, suspects

Cell = tuple[int, str]  # a record and a field

_MOST_DONORS = 20_000
_MOST_HIDDEN = 0.25  # of a field's answers, as other visits to the sites being tried
_COUNT_BANDS = np.array([0, 1, 2, 2, 3], np.int32)  # at no spot-check, one, two or three, and more


@dataclass(frozen=True)
class _Target:
    """Some fields as one cluster of one network. Its record number is `record * len(fields) + field`."""

    name: str
    fields: Sequence[str]
    cluster: Cluster
    network: Network

    @cached_property
    def rows(self) -> NDArray[np.int32]:
        """The answers, with a row for each record and a column for each field."""
        return self.cluster.answers.reshape(-1, len(self.fields))

    @cached_property
    def persistence(self) -> float:
        """The chance that a spot-check repeats the one before: how much more often neighbours agree than far ones."""
        near, far = (_agreement(self.rows, apart) for apart in (1, max(len(self.fields) // 2, 2)))
        return max(near - far, 0) / (1 - far) if far < 1 else 0

    def in_its_stretch(self, number: int, suggestion: Suggestion) -> Suggestion:
        """The suggestion for a gap, with its `stretch` unless there are answers on both sides of it, or on neither."""
        record, place = divmod(number, len(self.fields))
        answered = np.flatnonzero(self.rows[record] != UNKNOWN).tolist()
        if not answered or {place - 1, place + 1} <= set(answered):
            return suggestion
        nearest = min(answered, key=lambda other: abs(other - place))
        beside = self.fields[place + 1 if nearest > place else place - 1]
        values, counts = self.cluster.values, self.cluster.counts
        usual = dict(zip(values, (counts / counts.sum()).tolist(), strict=True))
        stretch = Stretch(beside, values[self.rows[record, nearest]], self.persistence, usual, len(self.rows))
        return replace(suggestion, stretch=stretch)


@dataclass(frozen=True, eq=False)
class Database:
    clusters: dict[str, Cluster]
    grid: Mapping[str, Sequence[str]] = field(default_factory=dict)  # each row's fields, in order along the river
    parameters: Parameters = field(default_factory=Parameters)
    sites: Indices | None = None  # given these, a record is never recalled from another visit to its site
    random_state: int = 0

    def __len__(self) -> int:
        return len(next(iter(self.clusters.values())).answers) if self.clusters else 0

    def _network(self, clusters: Sequence[Cluster], places: int) -> Network:
        survey = np.repeat(np.arange(len(self)), places)
        kinship = None if self.sites is None else Kinship(self.sites[survey], survey)
        # A form with a grid has hundreds of fields, so each gets a smaller share of the time.
        effort = {"width": 16, "trials": 100, "most_donors": _MOST_DONORS} if self.grid else {}
        return Network(clusters, self.parameters, kinship=kinship, random_state=self.random_state, **effort)

    @cached_property
    def _targets(self) -> list[_Target]:
        in_grid = {name for names in self.grid.values() for name in names}
        plain = [cluster for name, cluster in self.clusters.items() if name not in in_grid]
        rows = [_stacked(row, [self.clusters[name] for name in names]) for row, names in self.grid.items()]
        places = max(map(len, self.grid.values()), default=1)
        whole = self._network([*plain, *(tally for row in rows for tally in _tallies(row, places))], 1)
        targets = [_Target(cluster.name, [cluster.name], cluster, whole) for cluster in plain]
        if rows:
            beside = [neighbour for row in rows for neighbour in _neighbours(row, places)]
            site = [cluster.with_answers(np.repeat(_small(cluster), places)) for cluster in plain if cluster.size > 1]
            # Of fields that say equally little, the first are consulted. A missing spot-check still has neighbours.
            spots = self._network([*beside, *rows, *site], places)
            targets += [_Target(row.name, self.grid[row.name], row, spots) for row in rows]
        return targets

    def _grouped(self, cells: Sequence[Cell]) -> Iterator[tuple[_Target, Indices]]:
        records: dict[str, list[int]] = {}
        for record, name in cells:
            records.setdefault(name, []).append(record)
        for target in self._targets:
            size = len(target.fields)
            numbers = [r * size + place for place, name in enumerate(target.fields) for r in records.get(name, ())]
            if numbers:
                yield target, np.array(numbers)

    @staticmethod
    def _as_cell(target: _Target, number: int, suggestion: Suggestion) -> tuple[Cell, Suggestion]:
        size = len(target.fields)
        supporters = list(dict.fromkeys(supporter // size for supporter in suggestion.supporters))
        return (number // size, target.fields[number % size]), replace(suggestion, supporters=supporters)

    def prepare(self) -> None:
        """Weigh the fields for every target now, rather than as each is first needed."""
        for target in self._targets:
            if target.cluster.size and target.network.context(target.cluster):
                target.network.tune(target.cluster)

    def suggest(self, cells: Sequence[Cell]) -> Iterator[tuple[Cell, Suggestion]]:
        """Suggestions for those of the cells that have a basis for one."""
        for target, numbers in self._grouped(cells):
            for number, suggestion in suggest(target.network, target.cluster, numbers):
                if suggestion:
                    yield self._as_cell(target, number, target.in_its_stretch(number, suggestion))

    def suspects(self, cells: Sequence[Cell], min_confidence: float) -> Iterator[tuple[Cell, Suggestion]]:
        for target, numbers in self._grouped(cells):
            for number, suggestion in suspects(target.network, target.cluster, numbers, min_confidence):
                yield self._as_cell(target, number, suggestion)

    def usual_share(self, cell: Cell) -> float:
        """How common a cell's answer is in its field; in a grid, at any spot-check."""
        record, name = cell
        target = next(target for target in self._targets if name in target.fields)
        cluster = target.cluster
        answer = cluster.answers[record * len(target.fields) + target.fields.index(name)]
        return float(cluster.counts[answer] / cluster.counts.sum())

    def without(self, cells: Sequence[Cell]) -> "Database":
        answers = {name: cluster.answers.copy() for name, cluster in self.clusters.items()}
        for record, name in cells:
            answers[name][record] = UNKNOWN
        return replace(self, clusters={name: self.clusters[name].with_answers(answers[name]) for name in answers})

    def trials(self, cells: Sequence[Cell]) -> Iterator[Trial]:
        """Take these answers out, all at once, and try to recall them."""
        truths = {target.name: target.cluster.answers for target in self._targets}
        for target, numbers in self.without(cells)._grouped(cells):
            for cluster, tried in self._turns(target, numbers):
                truth = truths[target.name][tried].astype(np.intp)
                yield from try_field(target.network, cluster, tried, truth, target.name)

    def _turns(self, target: _Target, numbers: Indices) -> Iterator[tuple[Cluster, Indices]]:
        """Some of the records to try, with the target as it would be if no other visit to their sites answered it.

        Those visits would otherwise count in its weights, blend and overall shares. Sites take turns, so that most
        records are always left to recall from.
        """
        cluster, places = target.cluster, len(target.fields)
        if self.sites is None:
            yield cluster, numbers
            return
        site_of = np.repeat(self.sites, places)
        is_other_visit = np.repeat(~np.isin(np.arange(len(self)), numbers // places), places)
        answered = cluster.answers != UNKNOWN
        sites = np.unique(site_of[numbers])
        to_hide = np.bincount(site_of[is_other_visit & answered], minlength=site_of.max() + 1)[sites]
        for turn in _in_turns(sites.tolist(), to_hide.tolist(), _MOST_HIDDEN * np.count_nonzero(answered)):
            at_these = np.isin(site_of, turn)
            answers = np.where(at_these & is_other_visit, UNKNOWN, cluster.answers)
            yield cluster.with_answers(answers), numbers[at_these[numbers]]


def _in_turns(sites: Sequence[int], sizes: Sequence[int], most: float) -> Iterator[list[int]]:
    """Groups of sites whose sizes add up to no more than `most`, unless one site is larger by itself."""
    turn: list[int] = []
    total = 0
    for site, size in zip(sites, sizes, strict=True):
        if total and size and total + size > most:
            yield turn
            turn, total = [], 0
        turn.append(site)
        total += size
    yield turn


def _small(cluster: Cluster) -> NDArray[np.int32]:
    """Its answers in the narrowest type that holds them, since each is about to be repeated for every spot-check."""
    return cluster.answers.astype(np.min_scalar_type(-len(cluster.values) - 1))


def _stacked(name: str, clusters: Sequence[Cluster]) -> Cluster:
    """One row of a grid as one cluster, with a record for each survey and place."""
    kind, distinct = clusters[0].kind, {value for cluster in clusters for value in cluster.values}
    values = sorted(distinct, key=float) if kind == "number" else sorted(distinct)
    columns = [np.array([*map(values.index, c.values), UNKNOWN], np.int32)[c.answers] for c in clusters]
    return Cluster(name, kind, values, np.stack(columns, axis=1).ravel())


def _agreement(rows: NDArray[np.int32], apart: int) -> float:
    """How often two answers that are this many places apart are the same."""
    one, other = rows[:, :-apart], rows[:, apart:]
    both = (one != UNKNOWN) & (other != UNKNOWN)
    return float((one == other)[both].mean()) if both.any() else 0


def _neighbours(row: Cluster, places: int) -> Iterator[Cluster]:
    """The nearest answer before each place, and the nearest after it.

    Within a stretch of gaps only the nearer one counts. Two that agree across it would be taken to settle the matter.
    """
    answers, here = row.answers.reshape(-1, places), np.arange(places, dtype=np.int16)
    nearest, distance = {}, {}
    for side, step in (("before", 1), ("after", -1)):
        walked = answers[:, ::step]
        latest = np.maximum.accumulate(np.where(walked != UNKNOWN, here, -places), axis=1)
        source = np.pad(latest[:, :-1], ((0, 0), (1, 0)), constant_values=-places)
        found = np.where(source < 0, UNKNOWN, np.take_along_axis(walked, np.maximum(source, 0), axis=1))
        nearest[side], distance[side] = found[:, ::step], (here - source)[:, ::step]
    before, after = distance["before"], distance["after"]
    for side, counts in (("before", before <= after), ("after", (after < before) | (after == 1))):
        yield row.with_answers(np.where(counts, nearest[side], UNKNOWN).ravel(), f"{row.name} {side}")


def _tallies(row: Cluster, places: int) -> Iterator[Cluster]:
    """For each code of a row, at how many of a survey's spot-checks it stands: what the sweep-up goes by."""
    if row.kind == "number":
        return
    answers = row.answers.reshape(-1, places)
    unseen = (answers == UNKNOWN).all(axis=1)
    for code in sorted({code for value in row.values for code in value.split("+")}):
        has = np.array([*(code in value.split("+") for value in row.values), False])
        bands = _COUNT_BANDS[np.minimum(has[answers].sum(axis=1), len(_COUNT_BANDS) - 1)]
        yield Cluster(f"{row.name} {code}", "number", ("0", "1", "2", "3"), np.where(unseen, UNKNOWN, bands))

"""Estimates of the scores that an incomplete survey cannot have. They are shown apart, and never stored."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from fieldkit.iac.arithmetic.dynamics import Floats
from fieldkit.iac.arithmetic.network import Network
from fieldkit.iac.arithmetic.records import Cluster, clusters_from
from fieldkit.iac.arithmetic.suggestions import Suggestion, suggest
from fieldkit.iac.datasets import Dataset
from fieldkit.scoring import Rulebook, Score
from fieldkit.scoring.method import Method
from fieldkit.store import Store
from fieldkit.survey.survey import Survey

DRAWS = 400
_ENOUGH_OBSERVED = 0.5  # of the fields that a score reads; with fewer, the score's own cluster is read instead
_LEAST_SHARE = 0.02  # of an alternative answer that is tried when ranking gaps
_RECORDED_AS = {"hqa-1998": "recorded.hqa", "hms-1998": "recorded.hms_1998", "qhei": "recorded.qhei"}


@dataclass(frozen=True)
class Estimate:
    rule_set: str
    basis: str  # "draws" of the gaps, or the scores of "similar surveys"
    value: float | str
    low: float | None  # the 90% interval
    high: float | None
    classes: dict[str, float]


@dataclass(frozen=True)
class Outlook:
    """What a survey's withheld scores are likely to be, and which gaps matter most to them."""

    estimates: dict[str, Estimate] = field(default_factory=dict)
    # The points expected to be at stake: by gap, with the most first, and then by score.
    worth: dict[str, dict[str, float]] = field(default_factory=dict)


def _rescore(methods: Sequence[Method], answers: Mapping[str, str]) -> dict[str, Score]:
    scores: dict[str, Score] = {}
    for method in methods:
        scores[method.rules.score] = method.score(answers, scores)
    return scores


def _interval(values: Floats, weights: Floats) -> tuple[float, float, float]:
    """The median, and the central run of values whose share is nearest to 90%, but at least 85%.

    Scores are whole numbers, so the run from the 5th to the 95th percentile would nearly always hold more.
    """
    distinct, places = np.unique(values, return_inverse=True)
    shares = np.bincount(places, weights)
    low, middle, high = np.searchsorted(np.cumsum(shares), [0.05, 0.5, 0.95]).tolist()
    runs = [(first, last) for first in {low, min(low + 1, middle)} for last in {high, max(high - 1, middle)}]
    held = {(first, last): share for first, last in runs if (share := shares[first : last + 1].sum()) >= 0.85}
    low, high = min(held, key=lambda run: abs(held[run] - 0.9))
    return float(distinct[middle]), float(distinct[low]), float(distinct[high])


def _summary(
    label: str, basis: str, values: Sequence[float | str], grades: Sequence[str | None], weights: Sequence[float]
) -> Estimate:
    classes: dict[str, float] = {}
    total = sum(weights)
    for grade, weight in zip(grades, weights, strict=True):
        if grade and weight:
            classes[grade] = classes.get(grade, 0) + weight / total
    likeliest = {grade: classes[grade] for grade in sorted(classes, key=classes.__getitem__, reverse=True)}
    if isinstance(values[0], str):
        return Estimate(label, basis, next(iter(likeliest)), None, None, likeliest)
    return Estimate(label, basis, *_interval(np.array(values, float), np.array(weights) / total), likeliest)


class Estimator:
    """Estimates a score by drawing its gaps many times, or, if too little was observed, from similar surveys."""

    def __init__(self, store: Store, dataset: Dataset, rulebook: Rulebook) -> None:
        self.store, self.dataset, self.rulebook = store, dataset, rulebook
        self._direct_networks: dict[str, tuple[Network, Cluster]] = {}

    def _methods(self, survey: Survey) -> list[Method]:
        """The scores that gaps withhold. An index that skips what was not observed needs no estimate."""
        methods = self.rulebook.methods(survey.form)
        usable = [m for m in methods if not self.rulebook.dispute(m.rules)]
        return [m for m in usable if not (m.rules.estimate or m.rules.predicted or m.rules.is_suitability)]

    def outlook(self, survey: Survey, record: int, suggestions: Mapping[str, Suggestion]) -> Outlook:
        methods = self._methods(survey)
        now = _rescore(methods, survey.answers)
        # A cell in conflict is for someone to settle, so a score that reads one is not estimated.
        gaps_of = {method: now[method.rules.score].gaps for method in methods}
        withheld = [method for method, gaps in gaps_of.items() if gaps and survey.conflicts.keys().isdisjoint(gaps)]
        drawable = set()
        for method in withheld:
            # A status reads no field itself, only other scores.
            gaps, reads = now[method.rules.score].gaps, method.reads or {key for m in methods for key in m.reads}
            if suggestions.keys() >= set(gaps) and len(gaps) <= (1 - _ENOUGH_OBSERVED) * len(reads):
                drawable.add(method.rules.score)
        gaps_drawn = {key: suggestions[key] for name in sorted(drawable) for key in now[name].gaps}

        def rescore(filled: dict[str, str]) -> dict[str, Score]:
            return _rescore(methods, survey.answers | filled)

        draws = self._draws(gaps_drawn, rescore, record)
        estimates = {}
        for method in withheld:
            name = method.rules.score
            scored = [(s.value, s.grade) for draw in draws if (s := draw[name]).value is not None and not s.gaps]
            if name in drawable and scored:
                values, grades = zip(*scored, strict=True)
                estimates[name] = _summary(method.rules.label, "draws", values, grades, [1] * len(values))
            elif method.reads and (reading := self._direct(name, record)):
                numbers = [float(value) for value in reading.values]
                grades = tuple(grade for grade, _ in map(method.classes.of, numbers))
                estimates[name] = _summary(
                    method.rules.label, "similar surveys", numbers, grades, reading.shares.tolist()
                )
        return Outlook(estimates, _worth(gaps_drawn, rescore, drawable))

    def _draws(
        self, gaps: Mapping[str, Suggestion], rescore: Callable[[dict[str, str]], dict[str, Score]], record: int
    ) -> list[dict[str, Score]]:
        """The real scoring rules, applied to many fillings of the gaps, each drawn from its inferred shares."""
        generator = np.random.default_rng([self.dataset.database.random_state, record])
        columns = [
            generator.choice(each.values, DRAWS, p=each.shares / each.shares.sum()).tolist() for each in gaps.values()
        ]
        return [rescore(dict(zip(gaps, drawn, strict=True))) for drawn in zip(*columns, strict=True)]

    @cached_property
    def _known_scores(self) -> list[dict[str, str]]:
        """Each survey's scores from its observations alone, or else as they were recorded."""
        rows = []
        for survey in self.store.surveys(self.dataset.ids):
            row = {name: survey.answers[key] for name, key in _RECORDED_AS.items() if key in survey.answers}
            scores = _rescore(self._methods(survey), survey.observed)
            rows.append(row | {name: str(s.value) for name, s in scores.items() if not s.gaps and s.parts})
        return rows

    def _direct(self, name: str, record: int) -> Suggestion | None:
        """The Łódź study's way: the score is one more cluster, recalled like any other."""
        if name not in self._direct_networks:
            database = self.dataset.database
            target = clusters_from({name: "number"}, ([row.get(name)] for row in self._known_scores))[name]
            clusters = list(database.clusters.values())
            network = Network(
                clusters, database.parameters, width=len(clusters), trials=200, random_state=database.random_state
            )
            self._direct_networks[name] = network, target
        network, target = self._direct_networks[name]
        [(_, suggestion)] = suggest(network, target, np.array([record]))
        return suggestion


def _worth(
    gaps: Mapping[str, Suggestion], rescore: Callable[[dict[str, str]], dict[str, Score]], names: Collection[str]
) -> dict[str, dict[str, float]]:
    """For each gap, how many points its answer is expected to differ by from its likeliest one."""
    likeliest = {key: each.value for key, each in gaps.items()}
    base = {
        name: s.value for name, s in rescore(likeliest).items() if name in names and isinstance(s.value, int | float)
    }
    worth = {}
    for key, each in gaps.items():
        stakes = dict.fromkeys(base, 0.0)
        for value, share in zip(each.values, each.shares.tolist(), strict=True):
            if share >= _LEAST_SHARE and value != each.value:
                other = rescore(likeliest | {key: value})
                for name, points in base.items():
                    stakes[name] += share * abs(float(other[name].value or 0) - points)
        if any(stakes.values()):
            worth[key] = stakes
    return {key: worth[key] for key in sorted(worth, key=lambda key: -sum(worth[key].values()))}

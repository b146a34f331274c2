"""Estimates of the scores that an incomplete survey cannot have. They are shown apart, and never stored."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from fieldkit.iac.arithmetic.network import Network
from fieldkit.iac.arithmetic.records import Cluster, clusters_from
from fieldkit.iac.arithmetic.suggestions import Suggestion, suggest
from fieldkit.iac.datasets import Dataset
from fieldkit.scoring import Rulebook, Score
from fieldkit.scoring.estimating import central_interval, with_estimates
from fieldkit.scoring.likely_class import likely_classes
from fieldkit.scoring.method import Method
from fieldkit.store import Store
from fieldkit.survey.survey import Survey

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
    grade: str | None  # its class, if one is likely enough
    class_range: str | None  # or else the range of classes
    classes: dict[str, float]  # the chance of each, the likeliest first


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


def _drawn(score: Score) -> Estimate:
    assert score.value is not None
    low, high = (None, None) if isinstance(score.value, str) else (float(score.low or 0), float(score.high or 0))
    classes = _likeliest_first(score.class_chances)
    return Estimate(score.rules.label, "draws", score.value, low, high, score.grade, score.class_range, classes)


def _from_similar_surveys(method: Method, reading: Suggestion) -> Estimate:
    shares = dict(zip(map(float, reading.values), (reading.shares / reading.shares.sum()).tolist(), strict=True))
    chances = dict.fromkeys(method.scale, 0.0)
    for value, share in shares.items():
        if grade := method.classes.of(value)[0]:
            chances[grade] += share
    grade = class_range = None
    if any(chances.values()):
        likely = likely_classes(chances)
        grade, class_range = likely.only, None if likely.only else str(likely)
    interval, classes = central_interval(shares), _likeliest_first(chances)
    return Estimate(method.rules.label, "similar surveys", *interval, grade, class_range, classes)


def _likeliest_first(chances: Mapping[str, float]) -> dict[str, float]:
    return {grade: chances[grade] for grade in sorted(chances, key=chances.__getitem__, reverse=True) if chances[grade]}


class Estimator:
    """Estimates a score as if every suggestion were accepted, or, if too little was observed, from similar surveys."""

    def __init__(self, store: Store, dataset: Dataset, rulebook: Rulebook) -> None:
        self.store, self.dataset, self.rulebook = store, dataset, rulebook
        self._direct_networks: dict[str, tuple[Network, Cluster]] = {}

    def _methods(self, survey: Survey) -> list[Method]:
        """The scores that gaps withhold. An index that skips what was not observed needs no estimate."""
        methods = self.rulebook.methods(survey.form)
        usable = [m for m in methods if not self.rulebook.dispute(m.rules)]
        return [m for m in usable if not (m.rules.estimate or m.rules.predicted or m.rules.is_suitability)]

    def outlook(self, survey: Survey, record: int, suggestions: Mapping[str, Suggestion], accepted: Survey) -> Outlook:
        """`accepted` is the survey as it would be with all the suggestions, whose scores are these same estimates."""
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

        drawn_methods = [method for method in methods if method.rules.score in drawable or method not in withheld]
        drawn = with_estimates(accepted, drawn_methods, self.rulebook.score_as_entered(accepted)) if drawable else {}
        estimates = {}
        for method in withheld:
            name = method.rules.score
            if name in drawable and drawn[name].low is not None:
                estimates[name] = _drawn(drawn[name])
            elif method.reads and (reading := self._direct(name, record)):
                estimates[name] = _from_similar_surveys(method, reading)
        return Outlook(estimates, _worth(gaps_drawn, rescore, drawable))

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

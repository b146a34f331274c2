"""From a cluster's shares to an answer that a person can weigh."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fieldkit.iac.arithmetic.dynamics import Floats
from fieldkit.iac.arithmetic.network import Network, Recall
from fieldkit.iac.arithmetic.records import UNKNOWN, Cluster, Indices

_SUPPORTERS = 5
_MOST_SHARES = 1000
_FAR_OUT = 5  # times the width of its 90% range: how far outside it a number must be to be suspect


@dataclass(frozen=True)
class Stretch:
    """How a gap in a stretch of unobserved spot-checks hangs on the rest of its row."""

    beside: str  # the next field on the way to the nearest answer along the river
    nearest_answer: str
    persistence: float  # the chance that a spot-check in this row simply repeats its neighbour
    usual_shares: Mapping[str, float]  # of the row's values, in all surveys
    surveys: int


@dataclass(frozen=True)
class Suggestion:
    value: str
    confidence: float  # for a measurement, that the truth is in the same fifth of the data
    runner_up: str | None
    runner_up_confidence: float
    low: str | None  # a number's 90% range
    high: str | None
    supporters: list[int]  # the most active records that have this answer
    values: Sequence[str]  # with `shares`, the whole reading
    shares: Floats
    stretch: Stretch | None = None


def suggest(network: Network, target: Cluster, records: Indices) -> Iterator[tuple[int, Suggestion | None]]:
    """Each record with its suggestion, or None where no other record gives a basis for one."""
    for recall in network.recall(target, records):
        yield from zip(recall.records.tolist(), _read(target, recall), strict=True)


def _read(target: Cluster, recall: Recall) -> Iterator[Suggestion | None]:
    values, class_of = target.values, target.class_of
    for shares, labels, activity in zip(recall.shares, recall.labels, recall.activity, strict=True):
        if not shares.any():
            yield None
            continue
        low = high = runner_up = None
        second = 0.0
        if target.kind == "number":
            cumulative = np.cumsum(shares)
            lowest, best, highest = np.searchsorted(cumulative, np.array([0.05, 0.5, 0.95]) * cumulative[-1])
            low, high = values[lowest], values[highest]
        if not target.is_continuous:
            best, *others = np.argsort(-shares, kind="stable")[:2]
            if others and shares[others[0]] > 0:
                runner_up, second = values[others[0]], float(shares[others[0]])
        agreeing = labels[(class_of[target.answers[labels]] == class_of[best]) & (activity > 0)]
        confidence = float(shares[class_of == class_of[best]].sum())
        kept = (values, shares) if len(values) <= _MOST_SHARES else _heaviest(values, shares)
        yield Suggestion(values[best], confidence, runner_up, second, low, high, agreeing[:_SUPPORTERS].tolist(), *kept)


def _heaviest(values: Sequence[str], shares: Floats) -> tuple[list[str], Floats]:
    places = np.sort(np.argpartition(shares, -_MOST_SHARES)[-_MOST_SHARES:])
    return [values[place] for place in places], shares[places]


def is_right(target: Cluster, suggestion: Suggestion, truth: int) -> bool:
    return bool(target.class_of[target.values.index(suggestion.value)] == target.class_of[truth])


def suspects(
    network: Network, target: Cluster, records: Indices, min_confidence: float
) -> Iterator[tuple[int, Suggestion]]:
    """The records whose own answer the others contradict, each with what they suggest instead."""
    for record, suggestion in suggest(network, target, records[target.answers[records] != UNKNOWN]):
        if suggestion is None:
            continue
        answer = target.answers[record]
        if target.is_continuous and suggestion.low and suggestion.high:
            low, high, number = float(suggestion.low), float(suggestion.high), float(target.values[answer])
            spread = max(high - low, abs(float(suggestion.value)) / 2)
            if spread and max(low - number, number - high) > _FAR_OUT * spread:
                yield record, suggestion
        elif suggestion.confidence >= min_confidence and not is_right(target, suggestion, answer):
            yield record, suggestion

"""The values that an option may take, checked alike for the commands and for Python. It loads nothing heavy."""

from collections.abc import Iterable
from enum import StrEnum
from numbers import Integral, Real

from fieldkit.arguments import LARGEST_SEED, several, whole_number
from fieldkit.errors import ModelError

FEWEST_REPEATS, MOST_REPEATS = 3, 100
MOST_CLUSTERS = 20
MOST_THREADS = 256


class Direction(StrEnum):
    up = "up"
    down = "down"


class Classifier(StrEnum):
    forest = "forest"
    knn = "knn"
    svm = "svm"
    bayes = "bayes"
    adaboost = "adaboost"
    boosting = "boosting"


def thread_count(threads: int | None) -> int | None:
    return None if threads is None else whole_number("--threads", threads, 1, MOST_THREADS)


def random_seed(seed: int) -> int:
    return whole_number("--seed", seed, 0, LARGEST_SEED)


def length_m(length: object) -> float:
    if not (isinstance(length, Real) and 1e-3 <= float(length) <= 1e6):
        raise ModelError(f"{length!r} is not a length from 0.001 to 1,000,000 m.")
    return float(length)


def optional_length_m(length: float | None) -> float | None:
    return None if length is None else length_m(length)


def radii_m(radius: float | Iterable[float] | None) -> tuple[float, ...]:
    return tuple(map(length_m, several(radius)))


def cluster_counts(clusters: int | str | Iterable[int]) -> list[int]:
    """The numbers of clusters to try, from one number, several, or a range written as 2-7."""
    counts = several(clusters)
    if isinstance(clusters, str):
        low, _, high = (part.strip() for part in clusters.partition("-"))
        high = high or low
        if low.isdecimal() and high.isdecimal() and int(high) <= MOST_CLUSTERS:
            counts = list(range(int(low), int(high) + 1))
    if not counts or not all(isinstance(count, Integral) and 2 <= int(count) <= MOST_CLUSTERS for count in counts):
        raise ModelError(f"Give --clusters a number from 2 to {MOST_CLUSTERS}, or a range such as 2-7.")
    return sorted(set(map(int, counts)))


def classifier_names(classifiers: str | Iterable[str] | None) -> list[str]:
    known, names = [each.value for each in Classifier], several(classifiers)
    if names == ["all"]:
        return known
    if names == ["none"]:
        return []
    if not set(names) <= set(known):
        raise ModelError(f"Give --classifiers all, none, or some of {', '.join(known)}.")
    return names

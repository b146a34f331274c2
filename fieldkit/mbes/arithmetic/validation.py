"""How well a classifier does where it has seen no station.

Neighbouring stations share most of their soundings, so a random split rewards memory. Whole squares of the map are held
out instead, and the squares are shifted and the test repeated to show how much the score owes to luck.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean
from typing import Any, Self

import numpy as np
from sklearn.model_selection import GroupKFold

from fieldkit.mbes.arithmetic.classifiers import TREES, fit
from fieldkit.mbes.arithmetic.compiled import Array, on_all_cores
from fieldkit.progress import Progress

FOLDS = 5
REPEATS = 10
SMALLEST_BLOCK_M = 100.0
BASELINES = {"majority": "commonest class", "depth": "depth alone", "position": "position alone"}
_BASELINE_TREES = 60  # plenty for one or two inputs


@dataclass(frozen=True)
class Training:
    rows: Array
    labels: Array
    stations: Array  # which station each row belongs to
    xyz: Array  # the station's position, so that its rows share a block, and the row's own z
    station_names: list[str]

    @property
    def weights(self) -> Array:
        """Each station's rows share a weight of 1."""
        return np.asarray(1 / np.bincount(self.stations)[self.stations])


@dataclass(frozen=True)
class Score:
    """One value for each repeat."""

    accuracies: list[float]
    balanced: list[float]

    @property
    def accuracy(self) -> float:
        return fmean(self.accuracies)

    @property
    def balanced_accuracy(self) -> float:
        return fmean(self.balanced)

    @property
    def spread(self) -> float:
        return max(self.balanced) - min(self.balanced)


@dataclass(frozen=True)
class Validation:
    block_m: float
    blocks: int
    blocked: dict[str, Score] = field(default_factory=dict)  # by classifier or baseline; empty with too few blocks
    random_split: dict[str, Score] = field(default_factory=dict)
    confusion: list[list[float]] = field(default_factory=list)  # stations observed by predicted; mean of the repeats

    def lead(self, classifier: str) -> float:
        best = max(self.blocked[name].balanced_accuracy for name in BASELINES)
        return self.blocked[classifier].balanced_accuracy - best

    def beats_baselines(self, classifier: str) -> bool:
        return classifier in self.blocked and self.lead(classifier) > self.blocked[classifier].spread + 1e-12

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        blocked, random_split = (
            {
                name: Score([*map(float, score["accuracies"])], [*map(float, score["balanced"])])
                for name, score in data[key].items()
            }
            for key in ("blocked", "random_split")
        )
        if blocked and not all(blocked[name].balanced for name in (*BASELINES, *blocked)):
            raise ValueError("a score has no repeats")
        confusion = [[*map(float, row)] for row in data["confusion"]]
        return cls(float(data["block_m"]), int(data["blocks"]), blocked, random_split, confusion)


def blocks_of(xyz: Array, block_m: float, shift: Array | float = 0.0) -> Array:
    """Each row's square, counted from the stations' own corner so that the map's origin does not matter."""
    squares = np.floor((xyz[:, :2] - xyz[:, :2].min(axis=0)) / block_m + shift + 1e-9)
    return np.asarray(np.unique(squares, axis=0, return_inverse=True)[1].reshape(-1))


def _folds(groups: Array, random_state: np.random.RandomState) -> Array:
    folds = np.empty(len(groups), np.int64)
    splits = GroupKFold(FOLDS, shuffle=True, random_state=random_state).split(groups, groups=groups)
    for fold, (_, held_out) in enumerate(splits):
        folds[held_out] = fold
    return folds


def _blocked_folds(xyz: Array, block_m: float, repeats: int, random_state: np.random.RandomState) -> list[Array]:
    """The first repeat has the unshifted squares, as has any whose shift would leave too few."""
    unshifted = blocks_of(xyz, block_m)
    shifted = [blocks_of(xyz, block_m, random_state.random_sample(2)) for _ in range(repeats - 1)]
    return [_folds(b if b.max() >= FOLDS - 1 else unshifted, random_state) for b in (unshifted, *shifted)]


def _out_of_fold(training: Training, name: str, folds: Array, random_state: int) -> Array:
    position = training.xyz[:, :2] - training.xyz[:, :2].min(axis=0)  # float32 would round a northing to 0.5 m
    baseline_rows = {"majority": np.zeros_like(position), "depth": training.xyz[:, 2:], "position": position}
    rows = baseline_rows.get(name, training.rows)
    classifier, trees = ("forest", _BASELINE_TREES) if name in BASELINES else (name, TREES)
    predicted, weights = np.empty_like(training.labels), training.weights
    for fold in range(FOLDS):
        seen = folds != fold
        fitted = fit(classifier, rows[seen], training.labels[seen], weights[seen], random_state, trees)
        predicted[~seen] = fitted.predict(rows[~seen])[0]
    return predicted


def confusion_of(training: Training, predicted: Array, classes: int) -> Array:
    return np.bincount(training.labels * classes + predicted, training.weights, classes**2).reshape(classes, classes)


def score_of(confusions: Sequence[Array]) -> Score:
    present = confusions[0].sum(axis=1) > 0
    return Score(
        [float(each.trace() / each.sum()) for each in confusions],
        [float((each.diagonal()[present] / each.sum(axis=1)[present]).mean()) for each in confusions],
    )


def validate(
    training: Training,
    classifiers: Sequence[str],
    classes: int,
    block_m: float,
    *,
    repeats: int = REPEATS,
    random_state: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> tuple[Validation, Array | None]:
    """Score classifiers and baselines on the same folds.

    The confusion matrix is the first classifier's, as are the out-of-fold predictions, which are of the first repeat.
    """
    blocks = int(blocks_of(training.xyz, block_m).max()) + 1
    if blocks < FOLDS:
        return Validation(block_m, blocks), None
    random = np.random.RandomState(random_state)
    at_random = _folds(np.arange(len(training.labels)), random)
    splits = [*_blocked_folds(training.xyz, block_m, repeats, random), at_random]
    names = [*classifiers, *BASELINES]
    jobs = [partial(_out_of_fold, training, name, folds, random_state) for folds in splits for name in names]
    predictions = on_all_cores(lambda job: job(), jobs, threads, progress)
    confusions = {
        name: [confusion_of(training, predicted, classes) for predicted in predictions[place :: len(names)]]
        for place, name in enumerate(names)
    }
    validation = Validation(
        block_m,
        blocks,
        {name: score_of(each[:-1]) for name, each in confusions.items()},
        {name: score_of(each[-1:]) for name, each in confusions.items()},
        np.mean(confusions[names[0]][:-1], axis=0).tolist(),
    )
    return validation, predictions[0]

"""How well a classifier does where it has seen no station.

Neighbouring stations share most of their soundings, so a random split rewards memory. Whole squares of the map are held
out instead, with a buffer round their stations in which none is learned from. The squares are shifted and the test is
repeated, to show how much the score owes to luck.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean
from typing import Any, Self

import numpy as np
from scipy.spatial import KDTree

from fieldkit.mbes.arithmetic.classifiers import fit
from fieldkit.mbes.arithmetic.compiled import Array, on_all_cores
from fieldkit.progress import Progress

FOLDS = 5
REPEATS = 10
SMALLEST_BLOCK_M = 100.0
BASELINES = {"majority": "commonest class", "depth": "depth alone", "position": "position alone"}
TREES = 60  # fewer than in a map's forest, since it is grown for every fold and every group of predictors
_BASELINE_TREES = 30  # plenty for one or two inputs
_STANDARD_ERRORS = 2  # by which a model must lead the commonest class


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
    precisions: list[float] = field(default_factory=list)  # weighted by class size; a model of format 1 has none

    @property
    def precision(self) -> float | None:
        return fmean(self.precisions) if self.precisions else None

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
    buffer_m: float | None = None  # a model of format 1 was tested without one
    groups: dict[str, Score] = field(default_factory=dict)  # with each group of predictors and those before it

    @property
    def commonest(self) -> float:
        """The balanced accuracy of always naming one class. Folds can make the baseline itself score lower."""
        return max(
            self.blocked["majority"].balanced_accuracy, 1 / int(np.count_nonzero(np.sum(self.confusion, axis=1)))
        )

    @property
    def luck(self) -> float:
        """How far above that a model may score by guessing, if it names each class as often as this one does."""
        observed, named = np.sum(self.confusion, axis=1), np.sum(self.confusion, axis=0) / np.sum(self.confusion)
        present = observed > 0
        variances = (named * (1 - named))[present] / observed[present]
        return float(_STANDARD_ERRORS * np.sqrt(variances.sum()) / present.sum())

    def beats_commonest(self, score: Score) -> bool:
        return score.balanced_accuracy > self.commonest + self.luck + 1e-12

    def lead(self, classifier: str) -> float:
        best = max(self.blocked[name].balanced_accuracy for name in BASELINES)
        return self.blocked[classifier].balanced_accuracy - best

    def beats_baselines(self, classifier: str) -> bool:
        return classifier in self.blocked and self.lead(classifier) > self.blocked[classifier].spread + 1e-12

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        blocked, random_split, groups = (
            {
                name: Score(**{measure: [*map(float, values)] for measure, values in score.items()})
                for name, score in scores.items()
            }
            for scores in (data["blocked"], data["random_split"], data.get("groups", {}))
        )
        confusion = [[*map(float, row)] for row in data["confusion"]]
        scores = [*(blocked[name] for name in BASELINES), *blocked.values(), *groups.values()] if blocked else []
        if scores and not (all(score.balanced for score in scores) and np.sum(confusion) > 0):
            raise ValueError("a score has no repeats")
        buffer_m = None if data.get("buffer_m") is None else float(data["buffer_m"])
        return cls(float(data["block_m"]), int(data["blocks"]), blocked, random_split, confusion, buffer_m, groups)


@dataclass(frozen=True)
class Fold:
    """Which rows are learned from, and which are tested."""

    seen: Array
    tested: Array


@dataclass(frozen=True)
class _Trial:
    name: str  # of a classifier or a baseline
    columns: int | None  # how many it is shown, if not all
    splits: list[list[Fold]]  # one for each repeat


def blocks_of(xyz: Array, block_m: float, shift: Array | float = 0.0) -> Array:
    """Each row's square, counted from the stations' own corner so that the map's origin does not matter."""
    squares = np.floor((xyz[:, :2] - xyz[:, :2].min(axis=0)) / block_m + shift + 1e-9)
    return np.asarray(np.unique(squares, axis=0, return_inverse=True)[1].reshape(-1))


def _folds(groups: Array, random_state: np.random.RandomState) -> Array:
    """Each row's fold. The groups are numbered from 0, and are shared out at random."""
    folds = np.empty(groups.max() + 1, np.int64)
    for fold, held_out in enumerate(np.array_split(random_state.permutation(len(folds)), FOLDS)):
        folds[held_out] = fold
    return folds[groups]


def _blocked_folds(xyz: Array, block_m: float, repeats: int, random_state: np.random.RandomState) -> list[Array]:
    """The first repeat has the unshifted squares, as has any whose shift would leave too few."""
    unshifted = blocks_of(xyz, block_m)
    shifted = [blocks_of(xyz, block_m, random_state.random_sample(2)) for _ in range(repeats - 1)]
    return [_folds(b if b.max() >= FOLDS - 1 else unshifted, random_state) for b in (unshifted, *shifted)]


def buffered(xyz: Array, folds: Array, buffer_m: float) -> list[Fold]:
    """Each fold is tested on what was learned from the others, less their stations within the buffer of its own."""
    split = []
    for tested in (folds == fold for fold in range(FOLDS)):
        seen = ~tested
        if buffer_m:
            seen &= KDTree(np.unique(xyz[tested, :2], axis=0)).query(xyz[:, :2])[0] > buffer_m
        split.append(Fold(seen, tested))
    return split


def _out_of_fold(training: Training, name: str, columns: int | None, split: Sequence[Fold], random_state: int) -> Array:
    """The predictions of a baseline, or of a classifier that is shown the first so many columns."""
    position = training.xyz[:, :2] - training.xyz[:, :2].min(axis=0)  # float32 would round a northing to 0.5 m
    baseline_rows = {"majority": np.zeros_like(position), "depth": training.xyz[:, 2:], "position": position}
    rows = baseline_rows.get(name, training.rows[:, :columns])
    classifier, trees = ("forest", _BASELINE_TREES) if name in BASELINES else (name, TREES)
    predicted, weights = np.empty_like(training.labels), training.weights
    for fold in split:
        fitted = fit(classifier, rows[fold.seen], training.labels[fold.seen], weights[fold.seen], random_state, trees)
        predicted[fold.tested] = fitted.predict(rows[fold.tested])[0]
    return predicted


def precision_by_class(confusion: Array) -> Array:
    """Of the stations that were given each class, the share that had it. NaN for a class that was never given."""
    named = confusion.sum(axis=0)
    return np.asarray(np.divide(confusion.diagonal(), named, out=np.full(len(named), np.nan), where=named > 0))


def confusion_of(training: Training, predicted: Array, classes: int) -> Array:
    return np.bincount(training.labels * classes + predicted, training.weights, classes**2).reshape(classes, classes)


def score_of(confusions: Sequence[Array]) -> Score:
    present = confusions[0].sum(axis=1) > 0
    return Score(
        [float(each.trace() / each.sum()) for each in confusions],
        [float((each.diagonal()[present] / each.sum(axis=1)[present]).mean()) for each in confusions],
        [float(np.nansum(precision_by_class(each) * each.sum(axis=1)) / each.sum()) for each in confusions],
    )


def validate(
    training: Training,
    classifiers: Sequence[str],
    classes: int,
    block_m: float,
    *,
    buffer_m: float = 0,
    group_ends: Mapping[str, int] | None = None,
    repeats: int = REPEATS,
    random_state: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> tuple[Validation, Array | None]:
    """Score classifiers and baselines on the same folds.

    The confusion matrix is the first classifier's, as are the out-of-fold predictions, which are of the first repeat.
    That classifier is also scored on the columns up to each of the `group_ends`.
    """
    blocks = int(blocks_of(training.xyz, block_m).max()) + 1
    untested = Validation(block_m, blocks, buffer_m=buffer_m)
    if blocks < FOLDS:
        return untested, None
    random = np.random.RandomState(random_state)
    at_random = buffered(training.xyz, _folds(np.arange(len(training.labels)), random), 0)
    splits = [
        buffered(training.xyz, folds, buffer_m) for folds in _blocked_folds(training.xyz, block_m, repeats, random)
    ]
    splits = [split for split in splits if all(fold.seen.any() for fold in split)]
    if not splits:
        return untested, None
    names, ends = [*classifiers, *BASELINES], dict(group_ends or {})
    trials = [
        *(_Trial(name, None, splits) for name in names),
        *(_Trial(name, None, [at_random]) for name in names),
        *(_Trial(names[0], end, splits) for end in [*ends.values()][:-1]),
    ]
    jobs = [
        partial(_out_of_fold, training, trial.name, trial.columns, split, random_state)
        for trial in trials
        for split in trial.splits
    ]
    predictions = on_all_cores(lambda job: job(), jobs, threads, progress)
    confusions = [confusion_of(training, predicted, classes) for predicted in predictions]
    in_turn = iter(confusions)
    scores = (score_of([next(in_turn) for _ in trial.splits]) for trial in trials)
    blocked, random_split = ({name: next(scores) for name in names} for _ in range(2))
    groups = dict(zip(ends, [*scores, blocked[names[0]]], strict=False))
    confusion = np.mean(confusions[: len(splits)], axis=0).tolist()
    return Validation(block_m, blocks, blocked, random_split, confusion, buffer_m, groups), predictions[0]

"""How often hidden answers come back right, beside two simple ways of guessing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fieldkit.iac.arithmetic.matching import Matcher
from fieldkit.iac.arithmetic.network import Network
from fieldkit.iac.arithmetic.records import Cluster, Indices
from fieldkit.iac.arithmetic.suggestions import is_right, suggest

NEIGHBOURS = (1, 5, 15)
METHODS = ("iac", "commonest", *(f"nearest_{count}" for count in NEIGHBOURS))
_BANDS = (0, 0.5, 0.7, 0.9)


class Trial(NamedTuple):
    field: str
    confidence: float | None  # None when the network declined, which counts as wrong
    right: tuple[bool, ...]  # for each of METHODS

    @property
    def network_was_right(self) -> bool:
        return self.right[METHODS.index("iac")]


def _vote(target: Cluster, donors: Indices) -> int:
    """The commonest value, with ties to the nearer donor; for a measurement, the median."""
    answers = target.answers[donors]
    if target.is_continuous:
        return int(np.sort(answers)[(len(answers) - 1) // 2])
    return int(answers[np.argmax(np.bincount(answers)[answers])])


def try_field(network: Network, target: Cluster, records: Indices, truth: Indices, name: str) -> list[Trial]:
    """Recall answers that have been taken out of the network. Nearest records match on every field alike."""
    donors, context = network.donors(target), network.context(target)
    if not len(donors) or not context:
        return [Trial(name, None, (False,) * len(METHODS))] * len(records)
    commonest, matcher = _vote(target, donors), Matcher(context, np.ones(len(context)), donors, network.kinship)
    guesses = []
    for chunk in np.array_split(records, 1 + len(records) * len(donors) // 8_000_000):
        for nearest, matches in zip(*matcher.best(chunk, max(NEIGHBOURS)), strict=True):
            allowed = nearest[matches >= 0]
            guesses.append(
                [commonest, *(_vote(target, allowed[:n]) if len(allowed) else commonest for n in NEIGHBOURS)]
            )
    trials = []
    for (_, suggestion), guessed, answer in zip(suggest(network, target, records), guesses, truth, strict=True):
        others = (target.class_of[guessed] == target.class_of[answer]).tolist()
        right = suggestion is not None and is_right(target, suggestion, answer)
        trials.append(Trial(name, suggestion.confidence if suggestion else None, (right, *others)))
    return trials


@dataclass(frozen=True)
class Band:
    confidence_from: float
    cells: int
    mean_confidence: float
    accuracy: float


@dataclass(frozen=True)
class Evaluation:
    cells: int
    declined: int
    accuracy: dict[str, float]
    calibration: list[Band]
    fields: dict[str, dict[str, float]]  # for each: its number of cells, and each method's accuracy


def summarise(trials: Sequence[Trial]) -> Evaluation:
    def accuracy(some: Sequence[Trial]) -> dict[str, float]:
        return dict(zip(METHODS, np.mean([trial.right for trial in some], axis=0).tolist(), strict=True))

    answered = [trial for trial in trials if trial.confidence is not None]
    band_of = np.searchsorted(_BANDS, np.array([trial.confidence for trial in answered], float), side="right") - 1
    bands = []
    for band, start in enumerate(_BANDS):
        if inside := [answered[place] for place in np.flatnonzero(band_of == band)]:
            mean_confidence, right = np.array([(t.confidence, t.network_was_right) for t in inside]).mean(axis=0)
            bands.append(Band(start, len(inside), float(mean_confidence), float(right)))
    by_field: dict[str, list[Trial]] = {}
    for trial in trials:
        by_field.setdefault(trial.field, []).append(trial)
    fields = {name: {"cells": len(some), **accuracy(some)} for name, some in by_field.items()}
    return Evaluation(len(trials), len(trials) - len(answered), accuracy(trials), bands, fields)

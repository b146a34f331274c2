"""Whether the chances of the classes came true, at sites that were held out."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fieldkit.elm.arithmetic.baselines import BASELINES, MEAN
from fieldkit.elm.arithmetic.network import Floats
from fieldkit.elm.arithmetic.validation import HeldOut, Trial, Verdict
from fieldkit.elm.chances import Chances, poor_classes
from fieldkit.scoring.biotic_classes import quality_class
from fieldkit.scoring.likely_class import LikelyClasses

_BAND_LIMITS = (0, 0.05, 0.2, 0.5, 0.8, 1)


class Band(NamedTuple):
    """The rows that were given a like chance of "Fairly poor" or worse."""

    lowest: float
    highest: float
    rows: int
    chance: float  # their mean
    poor: int  # how many of them were so


@dataclass(frozen=True)
class Calibration:
    """The Brier scores are means over the repeats. The rest is of the first repeat, so that each row counts once."""

    chances: Chances
    likely: list[LikelyClasses]
    observed: list[str]  # each row's class
    is_poor: Floats  # 1 or 0
    brier: float  # the mean squared error of the chance of "Fairly poor" or worse
    base_rate_brier: float  # the same, for giving every row the share of such rows in its training fold
    verdict: Verdict

    @property
    def bands(self) -> list[Band]:
        """Those that have any rows."""
        band_of_row = np.digitize(self.chances.poor, _BAND_LIMITS[1:-1])
        return [
            Band(lowest, highest, int(rows.sum()), float(self.chances.poor[rows].mean()), int(self.is_poor[rows].sum()))
            for n, (lowest, highest) in enumerate(pairwise(_BAND_LIMITS))
            if (rows := band_of_row == n).any()
        ]

    @property
    def class_coverage(self) -> float:
        """The share of the rows whose class or range held the observed class."""
        return float(np.mean([name in given.classes for name, given in zip(self.observed, self.likely, strict=True)]))

    @property
    def named(self) -> int:
        """The number of rows that were given a single class."""
        return sum(given.only is not None for given in self.likely)


def calibration(trial: Trial, held_out: HeldOut, index: str) -> Calibration:
    observed = [str(quality_class(value, index)[0]) for value in trial.target]
    is_poor = np.isin(observed, poor_classes(index)).astype(float)
    repeats = [Chances.of(values, widths, index) for values, widths in zip(*held_out, strict=True)]
    of_poor = replace(trial, target=is_poor)
    ours, base_rate = np.array([each.poor for each in repeats]), of_poor.held_out(BASELINES[MEAN])
    return Calibration(
        chances=repeats[0],
        likely=list(filter(None, repeats[0].likely())),
        observed=observed,
        is_poor=is_poor,
        brier=float(((ours - is_poor) ** 2).mean()),
        base_rate_brier=float(((base_rate - is_poor) ** 2).mean()),
        verdict=of_poor.verdict(ours, base_rate),
    )

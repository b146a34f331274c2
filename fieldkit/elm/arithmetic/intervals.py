"""How unsure a prediction is: the width of its 90% interval, and the chance that the truth is in each class."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fieldkit.elm.arithmetic.network import Floats, Network

_NORMAL_90 = 1.645  # SDs either side of the mean
_NARROWEST = 1e-9  # a model that made no error still needs an SD to divide by


class TrainingRange(NamedTuple):
    lowest: Floats  # of each input; NaN for one that was all gaps
    highest: Floats

    @classmethod
    def of(cls, inputs: Floats) -> "TrainingRange":
        return cls(np.fmin.reduce(inputs), np.fmax.reduce(inputs))


def effect_covariance(network: Network, training_inputs: Floats) -> Floats:
    return np.atleast_2d(np.cov(network.effects(training_inputs), rowvar=False))


def widened_for_gaps(widths: Floats, inputs: Floats, covariance: Floats) -> Floats:
    """A filled gap widens its row's interval, by the spread that the unknown input gives to the prediction."""
    gaps = np.isnan(inputs)
    unknown = np.maximum(((gaps @ covariance) * gaps).sum(axis=1), 0)
    return np.asarray(np.hypot(widths, _NORMAL_90 * np.sqrt(unknown)))


def widened_outside(widths: Floats, inputs: Floats, network: Network, known: TrainingRange) -> Floats:
    """No data support what the network adds beyond the training range, so all of that counts as one more SD."""
    below, above = inputs < known.lowest, inputs > known.highest
    rows, added = (below | above).any(axis=1), np.zeros(len(inputs))
    if rows.any():
        at_the_edge = np.select([below, above], [known.lowest, known.highest], inputs)
        added[rows] = network.predict(inputs[rows]) - network.predict(at_the_edge[rows])
    return np.asarray(np.hypot(widths, _NORMAL_90 * added))


def widened_for_draws(widths: Floats, values: Floats) -> float:
    """One row's width, from those of the draws of its inferred inputs. The two doubts are independent."""
    return math.hypot(math.sqrt(np.mean(widths**2)), _NORMAL_90 * float(np.std(values)))


def chances_between(values: Floats, widths: Floats, limits: Sequence[float]) -> Floats:
    """Rows by classes: the chance of lying below the first limit, between each two, and above the last.

    The error is taken to be normal, with the SD that gives each row's 90% interval its half-width.
    """
    sds = np.maximum(widths, _NARROWEST) / _NORMAL_90
    scores = (np.array(limits) - values[:, None]) / sds[:, None]
    below = np.reshape([math.erfc(-score / math.sqrt(2)) / 2 for score in scores.flat], scores.shape)
    return np.diff(below, prepend=0, append=1)

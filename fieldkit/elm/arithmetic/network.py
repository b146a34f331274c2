"""A fitted network as plain arrays, with the scaling of its inputs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]

ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {
    "sigmoid": lambda z: 0.5 + 0.5 * np.tanh(0.5 * z),  # equal to 1 / (1 + e^-z), and it cannot overflow
    "sine": np.sin,
    "hard-limit": lambda z: (z >= 0).astype(float),
    "triangular": lambda z: np.maximum(0, 1 - np.abs(z)),
    "radial": lambda z: np.exp(-(z**2)),
    "tanh": np.tanh,
}

_SKEWED, _FURTHEST_SD = 2, 4
_BATCH = 256  # rows at a time, so that memory does not grow with the table


def medians(inputs: Floats) -> Floats:
    """Each column's median without its gaps; 0 for a column that is all gaps."""
    return np.asarray(np.nanmedian(np.where(np.isnan(inputs).all(axis=0), 0, inputs), axis=0))


def _logged(inputs: Floats, logged: NDArray[np.bool_]) -> Floats:
    return np.where(logged, np.log1p(np.maximum(inputs, 0)), inputs)


def _spread(inputs: Floats) -> Floats:
    # Rounding leaves a constant column such as 0.1 with an SD near 1e-17, so its range decides.
    return np.where(np.ptp(inputs, axis=0) > 0, inputs.std(axis=0), 1)


@dataclass(frozen=True)
class Scaling:
    """Fill gaps, take log(1 + x) where marked, centre, divide and clip. All of it is learnt from training rows."""

    fill: Floats
    logged: NDArray[np.bool_]
    centre: Floats
    spread: Floats
    clip: float | None

    @classmethod
    def standard(cls, inputs: Floats) -> "Scaling":
        """Standard scores within 4 SD, after a log of inputs that are never negative and have skewness over 2."""
        fill = medians(inputs)
        filled = np.where(np.isnan(inputs), fill, inputs)
        scores = (filled - filled.mean(axis=0)) / _spread(filled)
        logged = (filled.min(axis=0) >= 0) & ((scores * scores * scores).mean(axis=0) > _SKEWED)
        filled = _logged(filled, logged)
        return cls(fill, logged, filled.mean(axis=0), _spread(filled), _FURTHEST_SD)

    @classmethod
    def by_range(cls, inputs: Floats) -> "Scaling":
        """From -1 at the training minimum to 1 at the maximum, as the customary ELM has it."""
        fill = medians(inputs)
        filled = np.where(np.isnan(inputs), fill, inputs)
        half = np.ptp(filled, axis=0) / 2
        return cls(fill, np.zeros(len(fill), bool), filled.min(axis=0) + half, np.where(half > 0, half, 1), None)

    def __call__(self, inputs: Floats) -> Floats:
        scaled = (_logged(np.where(np.isnan(inputs), self.fill, inputs), self.logged) - self.centre) / self.spread
        return scaled if self.clip is None else np.clip(scaled, -self.clip, self.clip)


@dataclass(frozen=True)
class Network:
    """y = intercept + g(Z weights + biases) beta + Z direct, where Z is the scaled inputs.

    The mean of an ensemble is one such network, with its members' neurons side by side.
    """

    scaling: Scaling
    activation: str
    weights: Floats  # inputs by neurons
    biases: Floats
    beta: Floats
    direct: Floats
    intercept: float

    def _batches(self, scaled: Floats) -> Iterator[Floats]:
        for start in range(0, len(scaled), _BATCH):
            yield scaled[start : start + _BATCH] @ self.weights + self.biases

    def predict(self, inputs: Floats) -> Floats:
        scaled, activate = self.scaling(inputs), ACTIVATIONS[self.activation]
        if not self.beta.any():  # shrunk to the linear fit, so the neurons need not be worked out
            return np.asarray(self.intercept + scaled @ self.direct)
        hidden = np.concatenate([np.empty(0), *(activate(sums) @ self.beta for sums in self._batches(scaled))])
        return np.asarray(self.intercept + hidden + scaled @ self.direct)

    def effects(self, inputs: Floats) -> Floats:
        """Rows by inputs: each scaled input's distance from its mean, times the network's mean slope along it."""
        scaled, activate, step = self.scaling(inputs), ACTIVATIONS[self.activation], 0.05
        rises = sum((activate(sums + step) - activate(sums - step)).sum(axis=0) for sums in self._batches(scaled))
        slopes = self.weights @ (self.beta * rises / (2 * step * len(scaled))) + self.direct
        return np.asarray((scaled - scaled.mean(axis=0)) * slopes)

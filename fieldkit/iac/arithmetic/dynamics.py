"""The equations of an Interactive Activation and Competition network, and their resting point.

    out_j = max(a_j, 0)
    net_i = sum over j != i of w_ij * out_j + ext_i
    da_i  = (max - a_i) * net_i - decay * (a_i - rest)     if net_i > 0
    da_i  = (a_i - min) * net_i - decay * (a_i - rest)     otherwise

Taken in whole steps, as the Łódź study prints them, they flip between the limits for ever. Their resting point can
be solved for instead.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fieldkit.errors import ModelError

Floats = NDArray[np.float64]

START = 0.2  # every node's first activation
IMPULSE = 1.0  # the external input to a known value
SAMPLES_PER_CYCLE = 10

_SETTLED = 0.0005  # the most that any activation still moves in a cycle
_MOST_CYCLES = 200


@dataclass(frozen=True)
class Parameters:
    decay: float = 0.25
    rest: float = -0.1
    min: float = -0.2
    max: float = 1.0

    def __post_init__(self) -> None:
        if not (0 < self.decay <= 10 and -10 <= self.min <= self.rest <= 0 < self.max <= 10):
            raise ModelError("The network needs 0 < decay <= 10, and -10 <= min <= rest <= 0 < max <= 10.")
        if self.held <= 0:
            raise ModelError("With this decay and rest, a known value never becomes active. Lower the decay.")

    @property
    def held(self) -> float:
        """The output of a known value's node."""
        return float(self.resting(np.array(IMPULSE)))

    def resting(self, net: Floats) -> Floats:
        """Where a node comes to rest under a constant net input."""
        limit = np.where(net > 0, self.max, self.min)
        return np.asarray((limit * np.abs(net) + self.decay * self.rest) / (np.abs(net) + self.decay))

    def change(self, activation: Floats, net: Floats) -> Floats:
        room = np.where(net > 0, self.max - activation, activation - self.min)
        return room * net - self.decay * (activation - self.rest)


def _bisect(too_low: Callable[[Floats], NDArray[np.bool_]], high: Floats, steps: int) -> tuple[Floats, Floats]:
    """Narrow the range from 0 to `high` around the point where `too_low` stops holding, and give its two ends."""
    low = np.zeros_like(high)
    for _ in range(steps):
        middle = (low + high) / 2
        below = too_low(middle)
        low, high = np.where(below, middle, low), np.where(below, high, middle)
    return low, high


def settle(excitation: Floats, parameters: Parameters, *, rough: bool = False) -> Floats:
    """The outputs at which clusters come to rest. Each row is one cluster, whose nodes all inhibit each other.

    A node's net input is E - T + out, where T is its cluster's total output. Given T, its resting output is a root
    of a quadratic, and their sum falls as T rises, so T is found by bisection. The sum falls in jumps, because a
    node that cannot stay above the quadratic's fold goes out. Where T lands on a jump, the nodes there rest on the
    lower root, which a second bisection finds.

    Close rivals can leave more than one resting point. This is the one with the most nodes active. `rough` is several
    times as quick: T is found to 1 part in 4,000, and the nodes at the jump share what is left of it.
    """
    p, steps = parameters, 12 if rough else 40
    span = p.decay * (p.max - p.rest)
    fold_output = max(p.max - span**0.5, 0.0)

    def drive_for(output: Floats | float) -> Floats:
        """E - T at which a node rests with this output."""
        return np.asarray(span / (p.max - output) - p.decay - output)

    def upper_root(drive: Floats) -> Floats:
        sum_of_roots = p.max - p.decay - drive
        return (sum_of_roots + np.sqrt(np.maximum(sum_of_roots**2 + 4 * (p.max * drive + p.decay * p.rest), 0))) / 2

    def outputs(total: Floats, among: NDArray[np.bool_] | None = None) -> Floats:
        drive = excitation - total
        return np.where(drive >= fold if among is None else among, upper_root(drive), 0)

    fold = float(drive_for(fold_output))
    ceiling = np.maximum(excitation.max(axis=1, keepdims=True) - fold, 0) + 1
    low, high = _bisect(lambda total: outputs(total).sum(axis=1, keepdims=True) > total, ceiling, steps)
    strong = excitation - high >= fold
    marginal = (excitation - low >= fold) & ~strong
    count = marginal.sum(axis=1, keepdims=True)
    if rough:
        active = outputs(high, strong)
        remainder = (high - active.sum(axis=1, keepdims=True)) / np.maximum(count, 1)
        return np.where(marginal, np.clip(remainder, 0, fold_output), np.maximum(active, 0))
    level = np.where(marginal, excitation, 0).max(axis=1, keepdims=True)

    def short_of_total(output: Floats) -> NDArray[np.bool_]:
        total = level - drive_for(output)
        return np.asarray(outputs(total, strong).sum(axis=1, keepdims=True) + count * output < total)

    weak, _ = _bisect(short_of_total, np.full_like(high, fold_output), steps)
    weak = np.where(count > 0, weak, 0)
    # With the marginal nodes settled, or out, the total follows for the strong ones.
    _, total = _bisect(
        lambda total: outputs(total, strong).sum(axis=1, keepdims=True) + count * weak > total, high, steps
    )
    return np.where(marginal, weak, np.maximum(outputs(total, strong), 0))


def integrate(net_input: Callable[[Floats], Floats], nodes: int, parameters: Parameters, cycles: int | None) -> Floats:
    """Activations through time, a row for each sample, by steps small enough to be stable.

    `net_input` gives every node's net input from every node's output. With no `cycles`, it runs until all have settled.
    """
    activation = np.full(nodes, min(START, parameters.max))
    history = [activation]
    for _ in range((cycles or _MOST_CYCLES) * SAMPLES_PER_CYCLE):
        left = 1 / SAMPLES_PER_CYCLE
        while left > 1e-12:
            net = net_input(np.maximum(activation, 0))
            # The fastest rate in the network is bounded by a node's own input plus the pull of every active rival.
            rate = np.abs(net).max() + parameters.decay + (parameters.max - parameters.min) * (activation > 0).sum()
            step = min(left, 0.5 / rate)
            activation, left = activation + step * parameters.change(activation, net), left - step
        history.append(activation)
        if cycles is None and np.abs(activation - history[-2]).max() * SAMPLES_PER_CYCLE < _SETTLED:
            break
    return np.array(history)

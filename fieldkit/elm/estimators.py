"""The two ELMs as scikit-learn regressors. NaN in the inputs is a gap, and is filled with the training median."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_consistent_length, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import ThreadpoolController

from fieldkit.elm.arithmetic.measures import CLEAR_GAIN, half_width, site_folds, standard_errors_above_zero
from fieldkit.elm.arithmetic.network import ACTIVATIONS, Floats, Integers, Network, Scaling
from fieldkit.elm.arithmetic.ridge import Ridge, fit_ridge, rows_by_site

SWEPT_NEURONS = (5, 10, 15, 20, 30, 40, 60, 80, 120, 160)

_thread_pools = cache(ThreadpoolController)  # finding the libraries takes longer than a small fit


def one_thread() -> AbstractContextManager[object]:
    """These matrices are small. On a busy computer, threads that wait for each other make a fit many times slower."""
    limits: AbstractContextManager[object] = _thread_pools().limit(limits=1, user_api="blas")
    return limits


class Elm(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """After `fit`, `network_` holds the arrays and `half_width_` is half the width of the 90% interval."""

    network_: Network
    half_width_: float
    random_state: Any

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """`groups` names each row's site. A site's rows are then held out together, in tuning and for the interval."""
        inputs, target = validate_data(
            self, X, y, dtype=np.float64, y_numeric=True, ensure_all_finite="allow-nan", ensure_min_samples=2
        )
        check_consistent_length(target, groups)
        sites = np.arange(len(target)) if groups is None else np.unique(np.asarray(groups), return_inverse=True)[1]
        if not sites.any():
            raise ValueError("groups names one site only, so none can be held out.")
        generator = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        with one_thread():
            self.network_, residuals = self._fit(inputs, target.astype(float), sites, generator)
        self.half_width_ = half_width(residuals)
        return self

    def _fit(
        self, inputs: Floats, target: Floats, sites: Integers, generator: np.random.Generator
    ) -> tuple[Network, Floats]:
        """The network, and a held-out residual for each row."""
        raise NotImplementedError

    def predict(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        inputs = validate_data(self, X, reset=False, dtype=np.float64, ensure_all_finite="allow-nan")
        return self.network_.predict(inputs)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _check(activations: Sequence[str], **counts: tuple[int, int]) -> None:
    if unknown := set(activations) - ACTIVATIONS.keys():
        raise ValueError(f"activation is {unknown.pop()!r}; it should be one of {', '.join(ACTIVATIONS)}.")
    for name, (count, least) in counts.items():
        if count < least:
            raise ValueError(f"{name} is {count}; it should be at least {least}.")


class EnsembleElm(Elm):
    """The mean of several ridge ELMs with direct links, each with its penalty chosen by leave-one-out error.

    With no neurons, only the direct links remain: that is ridge regression. With `shrink`, the model is a blend of that
    linear fit and the members, and `nonlinear_share_` is the members' part in it.
    """

    def __init__(
        self,
        members: int = 10,
        neurons: int = 200,
        activation: str = "sigmoid",
        random_state: Any = 0,
        shrink: bool = True,
    ) -> None:
        self.members = members
        self.neurons = neurons
        self.activation = activation
        self.random_state = random_state
        self.shrink = shrink

    def _fit(
        self, inputs: Floats, target: Floats, sites: Integers, generator: np.random.Generator
    ) -> tuple[Network, Floats]:
        _check([self.activation], members=(self.members, 1), neurons=(self.neurons, 0))
        scaling, activate = Scaling.standard(inputs), ACTIVATIONS[self.activation]
        scaled, site_rows, width = scaling(inputs), rows_by_site(sites), inputs.shape[1]
        weights = generator.normal(0, 2 / np.sqrt(width), (self.members, width, self.neurons))
        biases = generator.normal(0, 1, (self.members, self.neurons))
        fits = [
            fit_ridge(np.hstack([activate(scaled @ w + b), scaled]), target, site_rows)
            for w, b in zip(weights, biases, strict=True)
        ]
        self.penalties_ = np.array([fit.penalty for fit in fits])
        coefficients = np.array([fit.coefficients for fit in fits]) / self.members
        network = Network(
            scaling,
            self.activation,
            np.hstack(list(weights)),
            biases.ravel(),
            beta=coefficients[:, : self.neurons].ravel(),
            direct=coefficients[:, self.neurons :].sum(axis=0),
            intercept=float(np.mean([fit.intercept for fit in fits])),
        )
        residuals = np.mean([fit.residuals for fit in fits], axis=0)
        self.nonlinear_share_ = 1.0
        if not self.shrink or not self.neurons:
            return network, residuals
        linear = fit_ridge(scaled, target, site_rows)
        share = self.nonlinear_share_ = nonlinear_share(residuals, linear.residuals, sites)
        return _blend(network, linear, share), share * residuals + (1 - share) * linear.residuals


def nonlinear_share(residuals: Floats, linear_residuals: Floats, sites: Integers) -> float:
    """0 until the neurons' left-out errors are clearly smaller than the linear fit's, and then rising towards 1.

    Absolute errors are compared, since with squared ones a single odd site would decide.
    """
    sureness = standard_errors_above_zero(np.abs(linear_residuals) - np.abs(residuals), sites)
    return 1 - (CLEAR_GAIN / sureness) ** 2 if sureness > CLEAR_GAIN else 0.0


def _blend(network: Network, linear: Ridge, share: float) -> Network:
    return replace(
        network,
        beta=share * network.beta,
        direct=share * network.direct + (1 - share) * linear.coefficients,
        intercept=share * network.intercept + (1 - share) * linear.intercept,
    )


class MeanOnly(Elm):
    """The training mean at every site, as a network that can be saved."""

    random_state = 0  # it draws nothing

    def _fit(
        self, inputs: Floats, target: Floats, sites: Integers, generator: np.random.Generator
    ) -> tuple[Network, Floats]:
        width, nothing = inputs.shape[1], np.empty(0)
        mean = fit_ridge(np.zeros_like(inputs), target, rows_by_site(sites))
        network = Network(
            Scaling.standard(inputs), "sigmoid", np.empty((width, 0)), nothing, nothing, np.zeros(width), mean.intercept
        )
        return network, mean.residuals


class PlainElm(Elm):
    """The paper's ELM: one hidden layer, the pseudo-inverse, no penalty and no intercept.

    Where `neurons` or `activation` is None, it is swept, and chosen by MAE on folds inside the training rows.
    `sweep_` holds those errors by activation and neuron count.
    """

    def __init__(self, neurons: int | None = None, activation: str | None = "sigmoid", random_state: Any = 0) -> None:
        self.neurons = neurons
        self.activation = activation
        self.random_state = random_state

    def _fit(
        self, inputs: Floats, target: Floats, sites: Integers, generator: np.random.Generator
    ) -> tuple[Network, Floats]:
        activations = list(ACTIVATIONS) if self.activation is None else [self.activation]
        folds = site_folds(sites, generator)
        swept = [size for size in SWEPT_NEURONS if size < min(len(train) for train, _ in folds)] or [1]
        sizes = swept if self.neurons is None else [self.neurons]
        _check(activations, neurons=(sizes[0], 1))
        # Each size takes the first neurons of one draw, so that the sweep judges the very neurons that are kept.
        weights, biases = generator.uniform(-1, 1, (inputs.shape[1], sizes[-1])), generator.uniform(0, 1, sizes[-1])
        residuals = {(name, size): np.empty(len(target)) for name in activations for size in sizes}
        for train, test in folds:
            sums = Scaling.by_range(inputs[train])(inputs) @ weights + biases
            for name in activations:
                hidden = ACTIVATIONS[name](sums)
                for size in sizes:
                    beta = _least_squares(hidden[train, :size], target[train])
                    residuals[name, size][test] = target[test] - hidden[test, :size] @ beta
        self.sweep_ = {setting: float(np.abs(misses).mean()) for setting, misses in residuals.items()}
        name, size = min(self.sweep_, key=self.sweep_.__getitem__)
        scaling, weights, biases = Scaling.by_range(inputs), weights[:, :size].copy(), biases[:size]
        beta = _least_squares(ACTIVATIONS[name](scaling(inputs) @ weights + biases), target)
        return Network(scaling, name, weights, biases, beta, np.zeros(inputs.shape[1]), 0.0), residuals[name, size]


def _least_squares(hidden: Floats, target: Floats) -> Floats:
    """beta = H+ y, without forming the pseudo-inverse."""
    return np.asarray(np.linalg.lstsq(hidden, target)[0], dtype=float)

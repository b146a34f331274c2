"""What an ELM is measured against. Each baseline does all its filling, scaling and tuning on the rows it is given."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LassoCV, LinearRegression
from sklearn.svm import SVR, NuSVR

from fieldkit.elm.arithmetic.measures import Split, site_folds
from fieldkit.elm.arithmetic.network import Floats, Integers, Scaling
from fieldkit.elm.estimators import EnsembleElm

Predictor = Callable[[Floats], Floats]
Learner = Callable[[Floats, Floats, Integers, int], Predictor]  # from inputs, target, sites and a seed

MEAN, RIDGE = "mean predictor", "ridge"
_MOST_COMPONENTS = 10
_LASSO = np.logspace(-3, 0, 25)  # with a standardised target, a penalty of 1 leaves no input in


def forest(seed: int) -> Any:
    return RandomForestRegressor(100, min_samples_leaf=3, max_features=1 / 3, random_state=seed)


def _mean(inputs: Floats, target: Floats, sites: Integers, seed: int) -> Predictor:
    return lambda new: np.full(len(new), target.mean())


def _ridge(inputs: Floats, target: Floats, sites: Integers, seed: int) -> Predictor:
    return EnsembleElm(members=1, neurons=0).fit(inputs, target, sites).network_.predict


def _standardised(fit: Callable[[Floats, Floats, list[Split], int], Predictor]) -> Learner:
    """A learner that sees the ensemble's scaled inputs, a standardised target, and inner folds by site."""

    def learn(inputs: Floats, target: Floats, sites: Integers, seed: int) -> Predictor:
        scaling, mean, spread = Scaling.standard(inputs), target.mean(), target.std()
        if not np.ptp(target) or not np.ptp(scaling(inputs), axis=0).any():
            return _mean(inputs, target, sites, seed)
        predict = fit(scaling(inputs), (target - mean) / spread, site_folds(sites, np.random.default_rng(seed)), seed)
        return lambda new: mean + spread * predict(scaling(new))

    return learn


def _pseudo_inverse(scaled: Floats, target: Floats, folds: list[Split], seed: int) -> Predictor:
    beta = np.linalg.pinv(scaled - scaled.mean(axis=0), rtol=1e-10) @ target
    return lambda new: (new - scaled.mean(axis=0)) @ beta


def _partial_least_squares(scaled: Floats, target: Floats, folds: list[Split], seed: int) -> Predictor:
    def fitted(rows: Integers, components: int) -> Predictor:
        # Components past the rank would divide by zero.
        components = min(components, int(np.linalg.matrix_rank(scaled[rows] - scaled[rows[0]])))
        if not components or not np.ptp(target[rows]):
            return _mean(scaled, target[rows], rows, seed)
        predict: Predictor = PLSRegression(components, scale=False).fit(scaled[rows], target[rows]).predict
        return predict

    def error(components: int) -> float:
        return sum(float(((fitted(fit, components)(scaled[out]) - target[out]) ** 2).sum()) for fit, out in folds)

    return fitted(np.arange(len(target)), min(range(1, min(scaled.shape[1], _MOST_COMPONENTS) + 1), key=error))


BASELINES: dict[str, Learner] = {
    MEAN: _mean,
    RIDGE: _ridge,
    "linear regression": _standardised(lambda x, y, folds, seed: LinearRegression().fit(x, y).predict),
    "SVR": _standardised(lambda x, y, folds, seed: SVR(C=1, epsilon=0.1).fit(x, y).predict),
    "nu-SVR": _standardised(lambda x, y, folds, seed: NuSVR(C=1, nu=0.5).fit(x, y).predict),
    "lasso": _standardised(
        lambda x, y, folds, seed: LassoCV(alphas=_LASSO, cv=folds, max_iter=100_000).fit(x, y).predict
    ),
    "pseudo-inverse": _standardised(_pseudo_inverse),
    "PLS": _standardised(_partial_least_squares),
    "random forest": _standardised(lambda x, y, folds, seed: forest(seed).fit(x, y).predict),
}

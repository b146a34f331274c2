"""Which inputs a model leans on: collinearity, rankings, the reduced model and sensitivity."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from fieldkit.elm.arithmetic.baselines import Predictor
from fieldkit.elm.arithmetic.network import Floats, Integers, Network, medians
from fieldkit.elm.arithmetic.validation import Trial
from fieldkit.elm.estimators import Elm, PlainElm

Ranking = Callable[[Trial, Elm, Integers], Floats]  # from some rows, a score for each input; the highest comes first

REDUCED_INPUTS = 10
_SHUFFLES, _MOST_SHUFFLED_ROWS = 3, 400


def _filled(inputs: Floats) -> Floats:
    return np.where(np.isnan(inputs), medians(inputs), inputs)


def variance_inflation(inputs: Floats) -> Floats:
    """1 / (1 - R^2) of each input on the rest. Infinite for exact collinearity, and NaN for a constant."""
    filled = _filled(inputs)
    varies = np.ptp(filled, axis=0) > 0
    centred = filled[:, varies] - filled[:, varies].mean(axis=0)
    # R has the columns' lengths and angles, in no more rows than there are columns.
    columns = np.asarray(np.linalg.qr(centred / np.linalg.norm(centred, axis=0), mode="r"))
    factors = np.full(inputs.shape[1], np.nan)
    for n, place in enumerate(np.flatnonzero(varies)):
        others, own = np.delete(columns, n, axis=1), columns[:, n]
        unexplained = ((own - others @ np.linalg.lstsq(others, own, rcond=1e-10)[0]) ** 2).sum()
        factors[place] = 1 / unexplained if unexplained > 1e-12 else np.inf
    return factors


def coefficient_scores(network: Network, inputs: Floats) -> Floats:
    """The paper's |W beta| over the coefficient of variation. 0 for a constant input, or one with a mean of 0."""
    filled = _filled(inputs)
    weighted = np.abs(network.weights @ network.beta * filled.mean(axis=0))
    varies = np.ptp(filled, axis=0) > 0
    return np.asarray(np.divide(weighted, filled.std(axis=0), out=np.zeros(len(weighted)), where=varies))


def paper_ranking(trial: Trial, estimator: Elm, rows: Integers) -> Floats:
    """Taken from one plain ELM, as in the paper: the model itself if it is one, else a swept sigmoid ELM."""
    plain = estimator if isinstance(estimator, PlainElm) else PlainElm(random_state=estimator.random_state)
    elm, columns = trial.fit(plain, rows)
    return coefficient_scores(elm.network_, trial.inputs[np.ix_(rows, columns)])


def slope_ranking(trial: Trial, estimator: Elm, rows: Integers) -> Floats:
    """The model's mean slope along each input, for one SD of it. Unlike the paper's, it hardly moves with the seed."""
    elm, columns = trial.fit(estimator, rows)
    return np.asarray(elm.network_.effects(trial.inputs[np.ix_(rows, columns)]).std(axis=0))


RANKINGS: dict[str, Ranking] = {"slope": slope_ranking, "paper": paper_ranking}


def reduced(trial: Trial, estimator: Elm, ranking: Ranking) -> Trial:
    """The paper's model 2: the same rows and folds, in each of which the ten best inputs are chosen afresh."""

    @cache
    def best(rows: tuple[int, ...]) -> Integers:
        return np.argsort(-ranking(trial, estimator, np.array(rows, np.intp)), kind="stable")[:REDUCED_INPUTS]

    return replace(trial, choose=lambda rows: best(tuple(rows.tolist())))


class Importance(NamedTuple):
    rise: Floats  # in held-out RMSE, when one input is shuffled
    standard_error: Floats  # over the folds


def permutation_importance(trial: Trial, estimator: Elm) -> Importance:
    """Of the inputs that a fit to all the rows reads. One that a fold did not choose has no importance there."""
    generator, rises = np.random.default_rng(trial.seed), []
    # The first row of the mask shuffles nothing, and each later row shuffles one input.
    width = trial.inputs.shape[1]
    masks = np.vstack([np.zeros(width, bool), np.eye(width, dtype=bool)[trial.columns(trial.every_row)]])
    for _, train, test in trial.folds:
        fit, rows = trial.fit(estimator, train), generator.permutation(test)[:_MOST_SHUFFLED_ROWS]
        inputs, target = np.tile(trial.inputs[rows], (_SHUFFLES, 1)), np.tile(trial.target[rows], _SHUFFLES)
        donors = trial.inputs[np.concatenate([generator.permutation(rows) for _ in range(_SHUFFLES)])]
        rmse = np.sqrt([((fit.predict(np.where(mask, donors, inputs)) - target) ** 2).mean() for mask in masks])
        rises.append(rmse[1:] - rmse[0])
    # Repeats reuse the same rows, so they do not add to the number of independent folds.
    return Importance(np.mean(rises, axis=0), np.std(rises, axis=0, ddof=1) / np.sqrt(len(rises) / trial.repeats))


class Sensitivity(NamedTuple):
    median: Floats
    step: Floats
    change: Floats
    marginal: Floats  # Sc
    normalised: Floats  # Sn; NaN where the median, or the prediction at the medians, is 0


def sensitivity(predict: Predictor, inputs: Floats) -> Sensitivity:
    """From the medians, raise one input at a time by 10% of its median, or of its SD when the median is 0."""
    median = medians(inputs)
    step = 0.1 * np.where(median != 0, np.abs(median), _filled(inputs).std(axis=0))
    base = predict(median[None, :])[0]
    change = predict(median + np.diag(step)) - base
    marginal = np.divide(change, step, out=np.full(len(step), np.nan), where=step > 0)
    normalised = np.divide(marginal * median, base, out=np.full(len(step), np.nan), where=(median != 0) & (base != 0))
    return Sensitivity(median, step, change, marginal, normalised)

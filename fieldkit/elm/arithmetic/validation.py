"""Cross-validation: every model on the same folds, and a plain verdict on the ELM."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from sklearn.base import clone

from fieldkit.elm.arithmetic.baselines import Learner
from fieldkit.elm.arithmetic.measures import Errors, errors, paper_split, site_folds
from fieldkit.elm.arithmetic.network import Floats, Integers
from fieldkit.elm.estimators import Elm

Verdict = Literal["better", "level", "not better"]


class HeldOut(NamedTuple):
    predicted: Floats  # repeats by rows
    coverage: float  # the share of the rows that fell inside their 90% interval


class SplitSide(NamedTuple):
    rows: int
    errors: Errors


class Fold(NamedTuple):
    repeat: int
    train: Integers  # the rows to fit on
    test: Integers  # the rows held out


def fit_copy(estimator: Elm, inputs: Floats, target: Floats, sites: Integers) -> Elm:
    fitted: Elm = clone(estimator).fit(inputs, target, sites)
    return fitted


@dataclass(frozen=True)
class Trial:
    """One target's rows, and the folds on which every model is tried."""

    inputs: Floats
    target: Floats
    sites: Integers
    seed: int = 0
    repeats: int = 1
    on_fold: Callable[[], None] = lambda: None

    @cached_property
    def folds(self) -> list[Fold]:
        generator = np.random.default_rng(self.seed)
        return [Fold(repeat, *split) for repeat in range(self.repeats) for split in site_folds(self.sites, generator)]

    def fit(self, estimator: Elm, rows: Integers) -> Elm:
        self.on_fold()
        return fit_copy(estimator, self.inputs[rows], self.target[rows], self.sites[rows])

    def held_out(self, learner: Learner) -> Floats:
        """Repeats by rows: each row's prediction by a model that never saw its site."""
        predicted = np.empty((self.repeats, len(self.target)))
        for repeat, train, test in self.folds:
            self.on_fold()
            predict = learner(self.inputs[train], self.target[train], self.sites[train], self.seed)
            predicted[repeat, test] = predict(self.inputs[test])
        return predicted

    def held_out_elm(self, estimator: Elm) -> HeldOut:
        """As `held_out`, with a check of the interval."""
        predicted, widths = np.empty((2, self.repeats, len(self.target)))
        for repeat, train, test in self.folds:
            fitted = self.fit(estimator, train)
            predicted[repeat, test], widths[repeat, test] = fitted.predict(self.inputs[test]), fitted.half_width_
        return HeldOut(predicted, float((np.abs(predicted - self.target) <= widths).mean()))

    def split_errors(self, estimator: Elm) -> dict[str, SplitSide]:
        """The paper's 70/30 split: the number of rows on each side, and their errors."""
        train, test = paper_split(self.sites, np.random.default_rng(self.seed))
        fitted = self.fit(estimator, train)
        return {
            side: SplitSide(len(rows), errors(self.target[rows], fitted.predict(self.inputs[rows])))
            for side, rows in (("train", train), ("test", test))
        }

    def verdict(self, ours: Floats, theirs: Floats) -> Verdict:
        """A lower RMSE is only "level" until the gain, taken site by site, is over twice its standard error."""
        if errors(self.target, ours).rmse >= errors(self.target, theirs).rmse:
            return "not better"
        gains = ((theirs - self.target) ** 2 - (ours - self.target) ** 2).mean(axis=0)
        by_site = np.bincount(np.unique(self.sites, return_inverse=True)[1], gains)
        return "better" if by_site.mean() > 2 * by_site.std(ddof=1) / np.sqrt(len(by_site)) else "level"

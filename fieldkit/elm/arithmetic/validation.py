"""Cross-validation: every model on the same folds, and a plain verdict on the ELM."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from sklearn.base import clone

from fieldkit.elm.arithmetic.baselines import Learner
from fieldkit.elm.arithmetic.intervals import TrainingRange, effect_covariance, widened_for_gaps, widened_outside
from fieldkit.elm.arithmetic.measures import (
    CLEAR_GAIN,
    Errors,
    errors,
    paper_split,
    site_folds,
    standard_errors_above_zero,
)
from fieldkit.elm.arithmetic.network import Floats, Integers
from fieldkit.elm.estimators import Elm

Verdict = Literal["better", "level", "not better"]


class HeldOut(NamedTuple):
    predicted: Floats  # repeats by rows
    widths: Floats  # half of each 90% interval, as a saved model would give it


class SplitSide(NamedTuple):
    rows: int
    errors: Errors


class Fold(NamedTuple):
    repeat: int
    train: Integers  # the rows to fit on
    test: Integers  # the rows held out


class Fit(NamedTuple):
    elm: Elm
    columns: Integers  # the inputs that it reads

    def predict(self, inputs: Floats) -> Floats:
        return self.elm.network_.predict(inputs.take(self.columns, axis=1))


@dataclass(frozen=True)
class Trial:
    """One target's rows, and the folds on which every model is tried.

    `choose` picks inputs from the rows that it is given. Each fold then makes its own choice, without its test rows.
    """

    inputs: Floats
    target: Floats
    sites: Integers
    seed: int = 0
    repeats: int = 1
    on_fold: Callable[[], None] = lambda: None
    choose: Callable[[Integers], Integers] | None = None
    _fits: dict[object, Fit] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def folds(self) -> list[Fold]:
        generator = np.random.default_rng(self.seed)
        return [Fold(repeat, *split) for repeat in range(self.repeats) for split in site_folds(self.sites, generator)]

    @property
    def every_row(self) -> Integers:
        return np.arange(len(self.target))

    def columns(self, rows: Integers) -> Integers:
        """The inputs of a model that is fitted to these rows."""
        return self.choose(rows) if self.choose else np.arange(self.inputs.shape[1])

    def fit(self, estimator: Elm, rows: Integers) -> Fit:
        """Each fit is made once, since errors, importance and rankings all ask for the same ones."""
        key = (type(estimator), *estimator.get_params().values(), rows.tobytes())
        if key not in self._fits:
            self.on_fold()
            columns = self.columns(rows)
            elm = clone(estimator).fit(self.inputs[np.ix_(rows, columns)], self.target[rows], self.sites[rows])
            self._fits[key] = Fit(elm, columns)
        return self._fits[key]

    def held_out(self, learner: Learner) -> Floats:
        """Repeats by rows: each row's prediction by a model that never saw its site."""
        predicted = np.empty((self.repeats, len(self.target)))
        for repeat, train, test in self.folds:
            self.on_fold()
            inputs = self.inputs.take(self.columns(train), axis=1)
            predict = learner(inputs[train], self.target[train], self.sites[train], self.seed)
            predicted[repeat, test] = predict(inputs[test])
        return predicted

    def held_out_elm(self, estimator: Elm) -> HeldOut:
        """As `held_out`, with the intervals."""
        predicted, widths = np.empty((2, self.repeats, len(self.target)))
        for repeat, train, test in self.folds:
            elm, columns = self.fit(estimator, train)
            known, new = self.inputs[np.ix_(train, columns)], self.inputs[np.ix_(test, columns)]
            width = np.full(len(test), elm.half_width_)
            if np.isnan(new).any():
                width = widened_for_gaps(width, new, effect_covariance(elm.network_, known))
            predicted[repeat, test] = elm.network_.predict(new)
            widths[repeat, test] = widened_outside(width, new, elm.network_, TrainingRange.of(known))
        return HeldOut(predicted, widths)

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
        if np.allclose(ours, theirs, rtol=1e-9, atol=0):  # one model, apart from rounding
            return "not better"
        if errors(self.target, ours).rmse >= errors(self.target, theirs).rmse:
            return "not better"
        gains = ((theirs - self.target) ** 2 - (ours - self.target) ** 2).mean(axis=0)
        return "better" if standard_errors_above_zero(gains, self.sites) > CLEAR_GAIN else "level"

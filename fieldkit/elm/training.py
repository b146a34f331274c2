"""Training, comparing and explaining a model of each target. Each result is worked out when it is first asked for."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.stats import shapiro

from fieldkit.elm.arithmetic import explain
from fieldkit.elm.arithmetic.baselines import BASELINES, MEAN, RIDGE
from fieldkit.elm.arithmetic.measures import Errors, errors
from fieldkit.elm.arithmetic.model import ElmSettings, TargetModel
from fieldkit.elm.arithmetic.network import Floats
from fieldkit.elm.arithmetic.validation import HeldOut, SplitSide, Trial, Verdict, fit_copy
from fieldkit.elm.estimators import Elm, EnsembleElm, PlainElm
from fieldkit.elm.studies import Study

ELM_NAMES = {"ensemble": "ELM ensemble", "plain": "plain ELM"}

_FEW_ROWS, _REPEATS_WHEN_FEW = 300, 3  # with few rows, one shuffle of the folds decides too much
_MOST_FOR_SHAPIRO = 5000


def estimator_for(settings: ElmSettings) -> Elm:
    if settings.method == "plain":
        return PlainElm(settings.neurons, settings.activation, settings.seed)
    given = {"neurons": settings.neurons, "activation": settings.activation}
    ensemble: Elm = EnsembleElm(random_state=settings.seed).set_params(**{k: v for k, v in given.items() if v})
    return ensemble


class Reduced(NamedTuple):
    """The paper's model 2, with its inputs chosen by one ranking."""

    ranking: str
    columns: list[int]  # chosen on all the rows; each fold makes its own choice
    errors: Errors


@dataclass(frozen=True)
class Assessment:
    """One target's model, and every result that tests or explains it."""

    study: Study
    settings: ElmSettings = field(default_factory=ElmSettings)
    on_fold: Callable[[], None] = lambda: None

    @property
    def name(self) -> str:
        return ELM_NAMES[self.settings.method]

    @cached_property
    def estimator(self) -> Elm:
        return estimator_for(self.settings)

    @cached_property
    def trial(self) -> Trial:
        study = self.study
        repeats = self.settings.repeats or (_REPEATS_WHEN_FEW if len(study.observed) < _FEW_ROWS else 1)
        return Trial(study.inputs, study.observed, study.sites, self.settings.seed, repeats, self.on_fold)

    @cached_property
    def fitted(self) -> Elm:
        return fit_copy(self.estimator, self.study.inputs, self.study.observed, self.study.sites)

    # How well it predicts

    @cached_property
    def _held_out_elm(self) -> HeldOut:
        return self.trial.held_out_elm(self.estimator)

    @property
    def coverage(self) -> float:
        """The share of held-out rows inside their 90% interval."""
        return self._held_out_elm.coverage

    @cached_property
    def held_out(self) -> dict[str, Floats]:
        """By model: the ELM, the mean and ridge."""
        return {self.name: self._held_out_elm.predicted} | {n: self.trial.held_out(BASELINES[n]) for n in (MEAN, RIDGE)}

    @cached_property
    def compared(self) -> dict[str, Floats]:
        """The same with every other baseline, and the other kind of ELM."""
        other = next(method for method in ELM_NAMES if method != self.settings.method)
        rest = {name: self.trial.held_out(learn) for name, learn in BASELINES.items() if name not in self.held_out}
        rival = self.trial.held_out_elm(estimator_for(ElmSettings(other, "sigmoid", seed=self.settings.seed))).predicted
        return self.held_out | rest | {ELM_NAMES[other]: rival}

    def errors(self, *, every: bool = False) -> dict[str, Errors]:
        return {n: errors(self.study.observed, p) for n, p in (self.compared if every else self.held_out).items()}

    def verdict(self, rival: str) -> Verdict:
        theirs = self.held_out[rival] if rival in self.held_out else self.compared[rival]
        return self.trial.verdict(self.held_out[self.name], theirs)

    @property
    def best_baseline(self) -> str:
        measured = self.errors(every=True)
        return min(BASELINES, key=lambda name: measured[name].rmse)

    @property
    def predicted(self) -> Floats:
        """Each row's held-out prediction in the first repeat. A mean of the repeats would flatter the model."""
        return np.asarray(self.held_out[self.name][0])

    @property
    def residuals(self) -> Floats:
        return self.study.observed - self.predicted

    @property
    def normality_p(self) -> float:
        """Shapiro-Wilk's p for the held-out residuals; for an even sample of them past the test's own limit."""
        step = math.ceil(len(self.residuals) / _MOST_FOR_SHAPIRO)
        return float(shapiro(self.residuals[::step]).pvalue)

    @cached_property
    def split(self) -> dict[str, SplitSide]:
        return self.trial.split_errors(self.estimator)

    @cached_property
    def sweep(self) -> dict[str, dict[int, float]]:
        """A plain ELM's cross-validated MAE, by activation and neuron count."""
        study, settings = self.study, self.settings
        swept = settings.method == "plain" and not settings.neurons and not settings.activation
        plain = self.fitted if swept else PlainElm(None, None, settings.seed)
        if not swept:
            plain.fit(study.inputs, study.observed, study.sites)
        curves: dict[str, dict[int, float]] = {}
        for (activation, neurons), mae in plain.sweep_.items():
            curves.setdefault(activation, {})[neurons] = mae
        return curves

    # What it leans on

    @cached_property
    def vif(self) -> Floats:
        return explain.variance_inflation(self.study.inputs)

    @cached_property
    def importance(self) -> explain.Importance:
        return explain.permutation_importance(self.trial, self.estimator)

    @cached_property
    def paper_scores(self) -> Floats:
        return explain.paper_ranking(self.estimator, self.study.inputs, self.study.observed, self.study.sites)

    @cached_property
    def sensitivity(self) -> explain.Sensitivity:
        return explain.sensitivity(self.fitted.predict, self.study.inputs)

    @cached_property
    def reduced(self) -> list[Reduced]:
        """Empty when there are no more than ten inputs anyway."""
        study = self.study
        if len(study.features) <= explain.REDUCED_INPUTS:
            return []
        return [
            Reduced(
                name,
                explain.best_inputs(ranking(self.estimator, study.inputs, study.observed, study.sites)).tolist(),
                errors(study.observed, self.trial.held_out(explain.reduced(self.estimator, ranking))),
            )
            for name, ranking in (("slope", explain.slope_ranking), ("paper", explain.paper_ranking))
        ]

    @cached_property
    def reduced_sensitivity(self) -> explain.Sensitivity:
        """Of the model reduced by slope."""
        inputs = self.study.inputs[:, self.reduced[0].columns]
        fitted = fit_copy(self.estimator, inputs, self.study.observed, self.study.sites)
        return explain.sensitivity(fitted.predict, inputs)

    @cached_property
    def target_model(self) -> TargetModel:
        study, network, measured = self.study, self.fitted.network_, self.errors()
        return TargetModel(
            target=study.target,
            features=study.features,
            network=network,
            half_width=self.fitted.half_width_,
            lowest=np.nanmin(study.inputs, axis=0),
            highest=np.nanmax(study.inputs, axis=0),
            effect_covariance=np.atleast_2d(np.cov(network.effects(study.inputs), rowvar=False)),
            floor=0 if study.classes or (_is_count(study) and study.observed.min() >= 0) else None,
            ceiling=10 if study.classes else None,
            classes=study.classes,
            rows=len(study.observed),
            rmse=measured[self.name].rmse,
            mean_rmse=measured[MEAN].rmse,
            ridge_rmse=measured[RIDGE].rmse,
            beats_mean=self.verdict(MEAN) == "better",
        )


def _is_count(study: Study) -> bool:
    """Whether the target is of a kind that is never negative."""
    return any(word in study.target.casefold() for word in ("rich", "taxa", "count", "pct", "%", "abundance"))

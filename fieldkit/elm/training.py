"""Training, comparing and explaining a model of each target. Each result is worked out when it is first asked for."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.stats import shapiro

from fieldkit.elm.arithmetic import explain
from fieldkit.elm.arithmetic.baselines import BASELINES, MEAN, RIDGE
from fieldkit.elm.arithmetic.intervals import TrainingRange, effect_covariance
from fieldkit.elm.arithmetic.measures import Errors, errors
from fieldkit.elm.arithmetic.model import ElmSettings, TargetModel
from fieldkit.elm.arithmetic.network import Floats
from fieldkit.elm.arithmetic.validation import HeldOut, SplitSide, Trial, Verdict
from fieldkit.elm.calibration import Calibration, calibration
from fieldkit.elm.estimators import Elm, EnsembleElm, MeanOnly, PlainElm
from fieldkit.elm.studies import Study

ELM_NAMES = {"ensemble": "ELM ensemble", "plain": "plain ELM"}

_FEW_ROWS, _REPEATS_WHEN_FEW = 300, 3  # with few rows, one shuffle of the folds decides too much
_MOST_FOR_SHAPIRO = 5000


def estimator_for(settings: ElmSettings) -> Elm:
    if settings.method == "plain":
        return PlainElm(settings.neurons, settings.activation, settings.seed)
    given = {"neurons": settings.neurons, "activation": settings.activation}
    ensemble: Elm = EnsembleElm(random_state=settings.seed, shrink=settings.shrink)
    ensemble.set_params(**{name: value for name, value in given.items() if value})
    return ensemble


@dataclass(frozen=True)
class Reduction:
    """How the paper's model 2 was made from a larger one."""

    ranking: str
    trial: Trial  # it holds every input, and chooses among them inside each fold


@dataclass(frozen=True)
class Assessment:
    """One target's model, and every result that tests or explains it."""

    study: Study
    settings: ElmSettings = field(default_factory=ElmSettings)
    on_fold: Callable[[], None] = lambda: None
    reduction: Reduction | None = None

    @property
    def name(self) -> str:
        return ELM_NAMES[self.settings.method]

    @cached_property
    def estimator(self) -> Elm:
        return estimator_for(self.settings)

    @cached_property
    def trial(self) -> Trial:
        if self.reduction:
            return self.reduction.trial
        study = self.study
        repeats = self.settings.repeats or (_REPEATS_WHEN_FEW if len(study.observed) < _FEW_ROWS else 1)
        return Trial(study.inputs, study.observed, study.sites, self.settings.seed, repeats, self.on_fold)

    @cached_property
    def fitted(self) -> Elm:
        return self.trial.fit(self.estimator, self.trial.every_row).elm

    # How well it predicts

    @cached_property
    def _held_out_elm(self) -> HeldOut:
        return self.trial.held_out_elm(self.estimator)

    @cached_property
    def held_out(self) -> dict[str, Floats]:
        """By model: the ELM, the mean and ridge."""
        return {self.name: self._held_out_elm.predicted} | {n: self.trial.held_out(BASELINES[n]) for n in (MEAN, RIDGE)}

    @property
    def shrinks(self) -> bool:
        return self.settings.method == "ensemble" and self.settings.shrink

    @cached_property
    def saves_the_mean(self) -> bool:
        """A model that is worse than the mean at held-out sites gives way to it."""
        return self.shrinks and self.verdict(MEAN) == "not better"

    @cached_property
    def _held_out_saved(self) -> HeldOut:
        return self.trial.held_out_elm(MeanOnly()) if self.saves_the_mean else self._held_out_elm

    @property
    def coverage(self) -> float:
        """The share of held-out rows inside the saved model's 90% interval."""
        predicted, widths = self._held_out_saved
        return float((np.abs(predicted - self.study.observed) <= widths).mean())

    @cached_property
    def calibration(self) -> Calibration | None:
        """Of the saved model. None for a target that has no classes."""
        return calibration(self.trial, self._held_out_saved, self.study.classes) if self.study.classes else None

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
        plain = self.trial.fit(PlainElm(None, None, self.settings.seed), self.trial.every_row).elm
        curves: dict[str, dict[int, float]] = {}
        for (activation, neurons), mae in plain.sweep_.items():
            curves.setdefault(activation, {})[neurons] = mae
        return curves

    # What it leans on

    @cached_property
    def vif(self) -> Floats:
        return explain.variance_inflation(self.study.inputs)

    @cached_property
    def correlations(self) -> pd.DataFrame:
        """Pearson's r of the inputs and targets, each pair over the rows that have both. This target is last."""
        study = self.study
        values = np.column_stack([study.inputs, *study.other_targets.values(), study.observed])
        return pd.DataFrame(values, columns=[*study.features, *study.other_targets, study.target]).corr(min_periods=3)

    @cached_property
    def importance(self) -> explain.Importance:
        return explain.permutation_importance(self.trial, self.estimator)

    @cached_property
    def paper_scores(self) -> Floats:
        return explain.paper_ranking(self.trial, self.estimator, self.trial.every_row)

    @cached_property
    def sensitivity(self) -> explain.Sensitivity:
        return explain.sensitivity(self.fitted.predict, self.study.inputs)

    @property
    def can_be_reduced(self) -> bool:
        return len(self.study.features) > explain.REDUCED_INPUTS

    def reduced_by(self, ranking: str) -> "Assessment":
        """The model of ten inputs. Its study has those that are chosen on all the rows."""
        study, trial = self.study, explain.reduced(self.trial, self.estimator, explain.RANKINGS[ranking])
        columns = trial.columns(trial.every_row)
        ten = replace(study, features=[study.features[n] for n in columns], inputs=study.inputs.take(columns, axis=1))
        return replace(self, study=ten, reduction=Reduction(ranking, trial))

    @cached_property
    def reduced(self) -> dict[str, "Assessment"]:
        """By ranking. Empty when there are no more than ten inputs anyway."""
        return {ranking: self.reduced_by(ranking) for ranking in explain.RANKINGS} if self.can_be_reduced else {}

    @cached_property
    def target_model(self) -> TargetModel:
        study, measured, known = self.study, self.errors(), TrainingRange.of(self.study.inputs)
        saved = self.trial.fit(MeanOnly(), self.trial.every_row).elm if self.saves_the_mean else self.fitted
        return TargetModel(
            target=study.target,
            features=study.features,
            network=saved.network_,
            half_width=saved.half_width_,
            lowest=known.lowest,
            highest=known.highest,
            effect_covariance=effect_covariance(saved.network_, study.inputs),
            floor=0 if study.classes or (_is_count(study) and study.observed.min() >= 0) else None,
            ceiling=10 if study.classes else None,
            classes=study.classes,
            rows=len(study.observed),
            rmse=measured[MEAN if self.saves_the_mean else self.name].rmse,
            mean_rmse=measured[MEAN].rmse,
            ridge_rmse=measured[RIDGE].rmse,
            beats_mean=self.verdict(MEAN) == "better",
        )


def _is_count(study: Study) -> bool:
    """Whether the target is of a kind that is never negative."""
    return any(word in study.target.casefold() for word in ("rich", "taxa", "count", "pct", "%", "abundance"))

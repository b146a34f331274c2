"""A fitted model with the record of its training, as plain data. docs/hsi-method.md describes the format."""

from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np

from fieldkit.hsi.arithmetic.additive import Additive
from fieldkit.hsi.arithmetic.curves import ClassCurve, Curve, Floats, Spline, Trapezoid
from fieldkit.hsi.arithmetic.ensemble import Ensemble
from fieldkit.hsi.arithmetic.evidence import Evidence, Spread, Tally
from fieldkit.hsi.arithmetic.limits import Limits
from fieldkit.hsi.arithmetic.metrics import TITLES, Metrics, auc_label, mean_and_sd
from fieldkit.hsi.arithmetic.model import Model
from fieldkit.hsi.arithmetic.screening import Correlation

KIND, FORMAT = "hsi", 1

_SHAPES: dict[str, type[Curve]] = {"trapezoid": Trapezoid, "spline": Spline, "classes": ClassCurve}


@dataclass(frozen=True)
class Training:
    source: str
    from_store: bool
    target: str  # what was present or absent
    seed: int
    models: int
    presences: int
    absences: int
    unknown: int  # visits that were not fished, or have no result; none of them was used
    complete_presences: int
    complete_absences: int
    given_curves: list[str]
    left_out: dict[str, str]  # columns, with the reason
    folds_by: str
    folds: dict[str, list[Metrics]]  # each method's held-out figures
    fit: dict[str, Metrics]  # the mean and SD of the fit to the training data
    influence: dict[str, float]  # of an additive model's variables
    notes: list[str]
    why_saved: str = ""  # how the method was chosen, unless the user chose it
    restorable: dict[str, bool] = field(default_factory=dict)  # where the user said so
    correlations: list[Correlation] = field(default_factory=list)  # of every pair, before any variable was dropped


@dataclass(frozen=True)
class SavedModel:
    model: Model
    keys: dict[str, list[str]]  # where a survey holds each variable; the first that is answered counts
    training: Training
    evidence: dict[str, Evidence]  # empty in a model from an earlier release

    @cached_property
    def limits(self) -> Limits:
        return Limits(self.model, self.evidence, self.training.given_curves)

    @cached_property
    def auc(self) -> float | None:
        """On records that it had not seen."""
        return mean_and_sd(self.training.folds[self.model.method])["mean"]["auc"]

    @property
    def is_no_better_than_chance(self) -> bool:
        return self.auc is not None and self.auc <= 0.5

    @property
    def trust(self) -> str:
        training, method, auc = self.training, self.model.method, self.auc
        kind = "Follows the method of Boets et al. 2018" if method == "ensemble" else "fieldkit's own additive method"
        counts = f"{training.presences:,} presences and {training.absences:,} absences"
        tested = "It could not be cross-validated"
        if auc is not None:
            tested = f"Cross-validated by {training.folds_by}, its AUC is {auc:.2f} ({auc_label(auc)})"
        return (
            f"{kind}, fitted to {counts} of {training.target} in {training.source}. {tested}. It is an index, not a"
            " probability, and is untested beyond those data."
        )

    def to_data(self) -> dict[str, Any]:
        model, shapes = self.model, {kind: shape for shape, kind in _SHAPES.items()}
        variables = [
            {"name": name, "keys": self.keys[name], "shape": shapes[type(curve)], **asdict(curve)}
            for name, curve in model.curves.items()
        ]
        data: dict[str, Any] = {"method": model.method, "threshold": model.threshold, "variables": variables}
        if isinstance(model, Ensemble):
            data["subsets"] = ["".join(map(str, subset)) for subset in model.subsets.astype(int)]
        elif isinstance(model, Additive):
            data["best_log_odds"], data["typical"] = model.best_log_odds.tolist(), model.typical.tolist()
            data["shifts"] = {name: shifts.tolist() for name, shifts in model.shifts.items()}
        data["data"] = {name: asdict(seen) for name, seen in self.evidence.items()}
        return data | {"training": asdict(self.training)}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "SavedModel":
        curves = {str(variable["name"]): _curve(variable) for variable in data["variables"]}
        keys = {str(variable["name"]): list(map(str, variable["keys"])) for variable in data["variables"]}
        threshold = float(data["threshold"])
        if not curves or not 0 <= threshold <= 1:
            raise ValueError("it needs variables, and a threshold from 0 to 1")
        model = {"ensemble": _ensemble, "additive": _additive}[data["method"]](curves, threshold, data)
        training = _training(data["training"])
        runs = [*training.folds[model.method], training.fit["mean"], training.fit["sd"]]
        _numbers([[run[name] or 0 for name in TITLES] for run in runs], (len(runs), len(TITLES)))
        _numbers([training.presences + training.absences + training.unknown + training.models], (1,))
        evidence = {name: _evidence(curves[name], seen) for name, seen in data.get("data", {}).items()}
        return cls(model, keys, training, evidence)


def _training(data: dict[str, Any]) -> Training:
    parts = {each.name: data[each.name] for each in fields(Training) if each.name in data}
    parts["restorable"] = dict(parts.get("restorable", {}))
    parts["correlations"] = [
        Correlation(str(name), str(other), float(r), int(records))
        for name, other, r, records in parts.get("correlations", ())
    ]
    return Training(**parts)


def _evidence(curve: Curve, data: dict[str, Any]) -> Evidence:
    parts: dict[str, Any] = {name: tuple(each) if isinstance(each, list) else each for name, each in data.items()}
    return Tally(**parts) if isinstance(curve, ClassCurve) else Spread(**parts)


def _curve(variable: dict[str, Any]) -> Curve:
    shape = _SHAPES[variable["shape"]]
    parts: dict[str, Any] = {each.name: tuple(variable[each.name]) for each in fields(shape)}
    parts["band"] = tuple(map(tuple, parts["band"]))
    return shape(**parts)


def _numbers(values: object, shape: tuple[int, ...]) -> Floats:
    numbers = np.array(values, dtype=float)
    if numbers.shape != shape or not numbers.size or not np.isfinite(numbers).all():
        raise ValueError("a list of numbers has the wrong length, or holds something else")
    return numbers


def _ensemble(curves: dict[str, Curve], threshold: float, data: dict[str, Any]) -> Model:
    bits = [["01".index(bit) for bit in subset] for subset in data["subsets"]]
    return Ensemble(curves, threshold, _numbers(bits, (len(bits), len(curves))) > 0)


def _additive(curves: dict[str, Curve], threshold: float, data: dict[str, Any]) -> Model:
    models = len(data["best_log_odds"])
    shifts = {
        name: _numbers(data["shifts"][name], (models, len(curve.suitabilities)))
        for name, curve in curves.items()
        if name in data["shifts"] and not isinstance(curve, Trapezoid)
    }
    best, typical = _numbers(data["best_log_odds"], (models,)), _numbers(data["typical"], (len(curves),))
    return Additive(curves, threshold, best, typical, shifts)

"""Loading, saving and applying a fitted model. A table's rows and a single survey are both rated here."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from fieldkit.hsi.arithmetic.curves import ClassCurve, Curve, Spline, Values, ValuesByName
from fieldkit.hsi.arithmetic.metrics import exceeds
from fieldkit.hsi.arithmetic.model import Assessment, Model
from fieldkit.hsi.arithmetic.saved import FORMAT, KIND, SavedModel
from fieldkit.modelfile import Reader, load_model, save_model
from fieldkit.survey.form import EXTRA
from fieldkit.survey.wording import quoted, some_of

VERDICTS = ("suitable", "unsuitable")

NOTHING_OBSERVED = "No HSI: none of the model's variables was observed."
FEW_OBSERVED = "Fewer than half of the model's variables were observed."
NO_VERDICT = "No verdict: too little of what the model relies on was observed."
WEAK_SUPPORT = "No variable is in over half of the models, so any that is used may be named as limiting."


@dataclass(frozen=True)
class Ratings:
    """What a model says of some reaches. Each list has an item for each reach."""

    figures: Assessment
    verdicts: list[str]  # "" where there is none
    limiting: list[list[str]]
    not_observed: list[list[str]]
    remarks: list[list[str]]


def load_hsi_model(path: Path, read: Reader = Path.read_bytes) -> SavedModel:
    return load_model(path, KIND, FORMAT, SavedModel.from_data, read)


def save_hsi_model(path: Path, saved: SavedModel) -> None:
    save_model(path, KIND, FORMAT, saved.to_data())


def labels_of(model: Model) -> dict[str, str]:
    """What to call each variable in results: its name without `extra.`, unless two would then be alike."""
    labels = {name: name.removeprefix(EXTRA) for name in model.curves}
    return labels if len(set(labels.values())) == len(labels) else {name: name for name in labels}


def apply_fitted(model: Model, values: ValuesByName) -> Ratings:
    """Variables that were not observed are skipped, and named, because skipping can flatter a reach.

    There is no verdict where the variables observed hold under half of the model's support.
    """
    labels, figures = labels_of(model), model.assess(values)
    ratings = Ratings(figures, [], [], [], [[] for _ in figures.hsi])
    for name, curve in model.curves.items():
        for row, remark in _unfamiliar_values(labels[name], curve, values[name]).items():
            ratings.remarks[row].append(remark)

    support = model.support or dict.fromkeys(model.curves, 1.0)
    half_of_support = sum(support.values()) / 2
    is_suitable = exceeds(figures.hsi, model.threshold).tolist()
    for row, suitability in enumerate(figures.suitability.tolist()):
        skipped = [name for name, si in zip(model.curves, suitability, strict=True) if math.isnan(si) and support[name]]
        remarks, verdict = ratings.remarks[row], ""
        if len(skipped) == len(model.used):
            remarks.append(NOTHING_OBSERVED)
        else:
            if len(skipped) > len(model.used) / 2:
                remarks.append(FEW_OBSERVED)
            if skipped and round(sum(support[name] for name in skipped) - half_of_support, 12) > 0:
                remarks.append(NO_VERDICT)
            else:
                verdict = "suitable" if is_suitable[row] else "unsuitable"
        ratings.verdicts.append(verdict)
        ratings.limiting.append([labels[name] for name in model.limiting(suitability)])
        ratings.not_observed.append([labels[name] for name in skipped])
    return ratings


def unseen_class(variable: str, name: str, known: Collection[str]) -> str:
    return f"The model has never seen {variable} {quoted(name)}, so it is skipped. It knows {some_of(list(known), 8)}."


def _unfamiliar_values(label: str, curve: Curve, values: Values) -> dict[int, str]:
    """A remark for each row whose value the training data did not cover."""
    if isinstance(curve, ClassCurve):
        return {
            row: unseen_class(label, name, curve.classes)
            for row, name in enumerate(values.tolist())
            if name and name not in curve.classes
        }
    if isinstance(curve, Spline):
        low, high = curve.span
        remark = f"The {label} is outside the training data ({low:g} to {high:g}), so the nearer end is used."
        return {row: remark for row, number in enumerate(values.tolist()) if number < low or number > high}
    return {}

"""Loading, saving and applying a fitted model. A table's rows and a single survey are both rated here."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from fieldkit.errors import ModelError
from fieldkit.hsi.arithmetic.curves import ClassCurve, Flags, Floats, Spline, Values, ValuesByName
from fieldkit.hsi.arithmetic.metrics import exceeds
from fieldkit.hsi.arithmetic.model import Assessment, Model
from fieldkit.hsi.arithmetic.saved import FORMAT, KIND, SavedModel
from fieldkit.hsi.restoration import unrestorable
from fieldkit.modelfile import Reader, load_model, save_model
from fieldkit.scoring.suitability import lowest
from fieldkit.survey.form import EXTRA
from fieldkit.survey.wording import quoted, some_of

NOTHING_OBSERVED = "No HSI: none of the model's variables was observed."
FEW_OBSERVED = "Fewer than half of the model's variables were observed."
NO_VERDICT = "No verdict: too little of what the model relies on was observed."
NO_BETTER_THAN_CHANCE = "No verdict: on records that it had not seen, the model was no better than chance."
FAR_OUTSIDE = "No verdict: the reach is unlike any that the model learnt from."
WEAK_SUPPORT = "No variable is in over half of the models, so any that is used may be named as limiting."


@dataclass(frozen=True)
class ScoreOptions:
    limiting: str = "usual"  # or "lowest": the lowest suitability under 1, at every reach
    extrapolate: bool = False  # give verdicts and gains that the training data do not support

    def __post_init__(self) -> None:
        if self.limiting not in ("usual", "lowest"):
            raise ModelError(f"The rule for limiting factors is usual or lowest, and not {quoted(str(self.limiting))}.")


@dataclass(frozen=True)
class Ratings:
    """What a model says of some reaches. Each list has an item for each reach."""

    figures: Assessment
    remarks: list[list[str]]
    verdicts: list[str] = field(default_factory=list)  # "" where there is none
    holding_back: list[Collection[str]] = field(default_factory=list)  # every variable that does
    limiting: list[list[str]] = field(default_factory=list)  # the worst of those that can be restored
    unrestorable: list[list[str]] = field(default_factory=list)  # the worst of those that cannot
    not_observed: list[list[str]] = field(default_factory=list)


def load_hsi_model(path: Path, read: Reader = Path.read_bytes) -> SavedModel:
    return load_model(path, KIND, FORMAT, SavedModel.from_data, read)


def save_hsi_model(path: Path, saved: SavedModel) -> None:
    save_model(path, KIND, FORMAT, saved.to_data())


def labels_of(model: Model) -> dict[str, str]:
    """What to call each variable in results: its name without `extra.`, unless two would then be alike."""
    labels = {name: name.removeprefix(EXTRA) for name in model.curves}
    return labels if len(set(labels.values())) == len(labels) else {name: name for name in labels}


def unseen_class(variable: str, name: str, known: Collection[str]) -> str:
    return f"The model has never seen {variable} {quoted(name)}, so it is skipped. It knows {some_of(list(known), 8)}."


@dataclass(frozen=True)
class Rater:
    """Applies a fitted model. Variables that were not observed are skipped, and named, since that can flatter."""

    saved: SavedModel
    options: ScoreOptions = field(default_factory=ScoreOptions)

    @cached_property
    def labels(self) -> dict[str, str]:
        return labels_of(self.saved.model)

    @cached_property
    def _support(self) -> dict[str, float]:
        return self.saved.model.support or dict.fromkeys(self.labels, 1.0)

    @cached_property
    def _set_apart(self) -> set[str]:
        names = [] if self.options.limiting == "lowest" else unrestorable(self.saved)
        return {self.labels[name] for name in names}

    @cached_property
    def _is_refuted(self) -> bool:
        return self.saved.is_no_better_than_chance and not self.options.extrapolate

    def rate(self, values: ValuesByName) -> Ratings:
        model, labels, apart = self.saved.model, self.labels, self._set_apart
        figures = model.assess(values)
        ratings = Ratings(figures, [[] for _ in figures.hsi])
        far_rows = {row for name in labels for row in self._remark_on_unfamiliar(name, values[name], ratings.remarks)}
        are_suitable = exceeds(figures.hsi, model.threshold)
        holding_back = self._holding_back(figures.suitability, values, are_suitable)
        blanks: list[list[str]] = [[] for _ in figures.hsi]
        names = list(labels)
        for row, column in np.argwhere(np.isnan(figures.suitability)).tolist():
            if names[column] in model.used:
                blanks[row].append(names[column])
        for row, (skipped, low, is_suitable) in enumerate(
            zip(blanks, holding_back, are_suitable.tolist(), strict=True)
        ):
            if len(model.used) / 2 < len(skipped) < len(model.used):
                ratings.remarks[row].append(FEW_OBSERVED)
            if reason := self._why_no_verdict(skipped, is_doubtful=is_suitable and row in far_rows):
                ratings.remarks[row].append(reason)
                ratings.verdicts.append("")
            else:
                ratings.verdicts.append("suitable" if is_suitable else "unsuitable")
            low = {labels[name]: share for name, share in low.items()}
            ratings.holding_back.append(low)
            ratings.limiting.append(lowest({name: low[name] for name in low if name not in apart}) if low else [])
            ratings.unrestorable.append(lowest({name: low[name] for name in low if name in apart}) if low else [])
            ratings.not_observed.append([labels[name] for name in skipped])
        return ratings

    def _why_no_verdict(self, skipped: Collection[str], *, is_doubtful: bool) -> str | None:
        support = self._support
        if len(skipped) == len(self.saved.model.used):
            return NOTHING_OBSERVED
        if skipped and round(sum(support[name] for name in skipped) - sum(support.values()) / 2, 12) > 0:
            return NO_VERDICT
        if self._is_refuted:
            return NO_BETTER_THAN_CHANCE
        return FAR_OUTSIDE if is_doubtful and not self.options.extrapolate else None

    def _holding_back(self, suitability: Floats, values: ValuesByName, are_suitable: Flags) -> list[dict[str, float]]:
        model = self.saved.model
        if self.options.limiting == "lowest":
            rows = (dict(zip(model.curves, row, strict=True)) for row in suitability.tolist())
            return [{name: row[name] for name in model.may_limit if row[name] < 1} for row in rows]
        if self._is_refuted:
            return [{} for _ in are_suitable]
        return self.saved.limits.holding_back(suitability, values, are_suitable)

    def _remark_on_unfamiliar(self, name: str, values: Values, remarks: list[list[str]]) -> list[int]:
        """Remark on each value that the training data did not cover.

        Gives the rows that lie further outside the data than those are wide, where a level curve means nothing.
        """
        curve, label, far_rows = self.saved.model.curves[name], self.labels[name], []
        if isinstance(curve, ClassCurve):
            for row, text in enumerate(values.tolist()):
                if text and text not in curve.classes:
                    remarks[row].append(unseen_class(label, text, curve.classes))
        elif isinstance(curve, Spline) and name not in self.saved.training.given_curves:
            low, high = curve.span
            for row, number in enumerate(values.tolist()):
                if number < low or number > high:
                    outside = f"The {label} is outside the training data ({low:g} to {high:g})"
                    remarks[row].append(f"{outside}, so the nearer end is used.")
                    if max(low - number, number - high) > high - low:
                        far_rows.append(row)
        return far_rows

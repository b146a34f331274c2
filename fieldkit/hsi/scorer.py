"""A fitted habitat suitability model, as the `hsi` of `score`, `report` and the form screen."""

import math
import unicodedata
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from fieldkit.errors import AnswerError, ModelError
from fieldkit.hsi.arithmetic.curves import ClassCurve, Curve, Spline
from fieldkit.hsi.arithmetic.metrics import exceeds
from fieldkit.hsi.arithmetic.model import Assessment, Model
from fieldkit.hsi.arithmetic.saved import FORMAT, KIND, SavedModel
from fieldkit.modelfile import Reader, load_model, save_model
from fieldkit.scoring.method import Method
from fieldkit.scoring.result import Award, Part, Score
from fieldkit.survey.conditions import Answers
from fieldkit.survey.fields import Field
from fieldkit.survey.form import EXTRA
from fieldkit.survey.numbers import format_number, parse_number
from fieldkit.survey.tomlfile import TomlTable
from fieldkit.survey.wording import folded, quoted, some_of

_MISSING = ("na", "n/a", "nan", "#n/a")


def load_hsi_model(path: Path, read: Reader = Path.read_bytes) -> SavedModel:
    return load_model(path, KIND, FORMAT, SavedModel.from_data, read)


def save_hsi_model(path: Path, saved: SavedModel) -> None:
    save_model(path, KIND, FORMAT, saved.to_data())


def bare_name(text: str) -> str:
    """A name, whatever its case, spacing, final full stop or way of encoding accents."""
    return folded(unicodedata.normalize("NFKC", text)).rstrip(".")


def class_name(text: str, known: Collection[str] = (), field: Field | None = None) -> str:
    """One spelling for a class: 1.0 is 1, and a form's aliases stand for `known` codes."""
    name = bare_name(text)
    if name in known:
        return name
    if not name or name in _MISSING:
        return ""
    with suppress(AnswerError):
        if field and field.codes and (code := (field.parse(name) or "").casefold()) in known:
            return code
    with suppress(AnswerError):
        return format_number(parse_number(name))
    return name


def unseen_class(variable: str, name: str, known: Collection[str]) -> str:
    return f"The model has never seen {variable} {quoted(name)}, so it is skipped. It knows {some_of(list(known), 8)}."


def beyond_training(variable: str, curve: Spline) -> str:
    low, high = curve.span
    return f"The {variable} is outside the training data ({low:g} to {high:g}), so the nearer end is used."


TOO_LITTLE = "No verdict: too little of what the model relies on was observed."


def verdicts(model: Model, assessed: Assessment) -> list[str]:
    """Empty where the variables observed hold under half of the model's support: skipping the rest could flatter."""
    weights = np.array([(model.support or {}).get(name, 1) for name in model.curves])
    enough = 2 * (~np.isnan(assessed.suitability) @ weights) >= weights.sum()
    words = np.where(exceeds(assessed.hsi, model.threshold), "suitable", "unsuitable")
    return list(np.where(enough & ~np.isnan(assessed.hsi), words, "").tolist())


class FittedHsi(Method):
    """Variables that were not observed are skipped, and named, because skipping can flatter a reach."""

    is_suitability = True
    predicted = True
    grades_itself = True

    def prepare(self, table: TomlTable) -> None:
        try:
            saved = load_hsi_model(self.own.folder / table.text("model"), self.own.read)
        except ModelError as error:
            raise table.fault(f"{error} To go back to the shipped HSI: fieldkit hsi use --off") from None
        self.model, self.sources = saved.model, {name: saved.keys[name] for name in saved.model.used}
        self.fields = {
            name: next((self.field(key) for key in keys if key in self.form.fields), None)
            for name, keys in self.sources.items()
        }
        self.labels = {name: name.removeprefix(EXTRA) for name in self.sources}

    def _value(self, name: str, curve: Curve, text: str, caveats: list[str]) -> str | float:
        if isinstance(curve, ClassCurve):
            value = class_name(text, curve.classes, self.fields.get(name))
            if value and value not in curve.classes:
                caveats.append(unseen_class(self.labels[name], value, curve.classes))
            return value
        if not text or text.lower() in _MISSING:
            return math.nan
        try:
            number = float(parse_number(text))
        except AnswerError as error:
            caveats.append(f"The {self.labels[name]} is skipped: {error}.")
            return math.nan
        if isinstance(curve, Spline) and not curve.span[0] <= number <= curve.span[1]:
            caveats.append(beyond_training(self.labels[name], curve))
        return number

    def _reason(self, name: str, text: str) -> str:
        field, support = self.fields[name], self.model.support
        answer = f"{text} {field.unit if field else ''}".rstrip()
        return answer if support is None else f"{answer}; in {100 * support[name]:.3g}% of the models"

    def score(self, answers: Answers, earlier: Mapping[str, Score]) -> Score:
        model, labels = self.model, self.labels
        texts = {name: next((answers[k] for k in keys if k in answers), "") for name, keys in self.sources.items()}
        caveats: list[str] = []
        assessed = model.assess(
            {
                name: np.array([self._value(name, curve, texts.get(name, ""), caveats)])
                for name, curve in model.curves.items()
            }
        )
        suitability, parts = assessed.suitability[0].tolist(), []
        for name, si in zip(model.curves, suitability, strict=True):
            if name in labels:
                awards = [] if math.isnan(si) else [Award(si, self._reason(name, texts[name]))]
                parts.append(Part(labels[name], labels[name], si if awards else None, awards))
        skipped = [part.name for part in parts if part.value is None]
        hsi, uncertainty, worst, models = (float(figure[0]) for figure in assessed[1:])
        if math.isnan(hsi):
            faults = [f"None of the model's variables was observed: {some_of(skipped)}.", *caveats]
            return Score(self.rules, None, parts, faults=faults, skipped=skipped)
        [verdict] = verdicts(model, assessed)
        caveats += [TOO_LITTLE] * (not verdict)
        notes = [f"Uncertainty {uncertainty:.2f}, worst case {worst:.2f}; suitable above {model.threshold:g}."]
        if not model.well_supported:
            notes.append("No variable is in over half of the models, so any that is used may be named as limiting.")
        return Score(
            self.rules,
            hsi,
            parts,
            grade=verdict or None,
            notes=notes,
            caveats=caveats,
            limiting=[labels[name] for name in model.limiting(suitability)],
            skipped=skipped,
            details={"uncertainty": uncertainty, "worst": worst, "models": int(models), "threshold": model.threshold},
        )

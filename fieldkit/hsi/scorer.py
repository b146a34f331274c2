"""A fitted habitat suitability model, as the `hsi` of `score`, `report` and the form screen."""

import math
from collections.abc import Mapping

import numpy as np

from fieldkit.errors import AnswerError, ModelError
from fieldkit.hsi.arithmetic.curves import ClassCurve
from fieldkit.hsi.fitted import NOTHING_OBSERVED, WEAK_SUPPORT, apply_fitted, labels_of, load_hsi_model
from fieldkit.hsi.spelling import MISSING, class_name
from fieldkit.scoring.method import Method
from fieldkit.scoring.result import Award, Part, Score
from fieldkit.scoring.suitability import VERDICTS
from fieldkit.survey.conditions import Answers
from fieldkit.survey.numbers import parse_number
from fieldkit.survey.tomlfile import TomlTable
from fieldkit.survey.wording import some_of


class FittedHsi(Method):
    """Hands one survey's answers to `apply_fitted`, and gives its rating as a score with working."""

    is_suitability = True
    predicted = True
    grades_itself = True

    def prepare(self, table: TomlTable) -> None:
        try:
            saved = load_hsi_model(self.own.folder / table.text("model"), self.own.read)
        except ModelError as error:
            raise table.fault(f"{error} To go back to the shipped HSI: fieldkit hsi use --off") from None
        self.model, self.labels = saved.model, labels_of(saved.model)
        self.survey_keys = {name: saved.keys[name] for name in saved.model.used}
        self.fields = {
            name: next((self.field(key) for key in keys if key in self.form.fields), None)
            for name, keys in self.survey_keys.items()
        }
        self.extra_keys = {key for keys in self.survey_keys.values() for key in keys} - self.form.fields.keys()

    def depends_on(self, key: str, earlier: Mapping[str, Score]) -> bool:
        return key in self.reads or key in self.extra_keys

    def _value(self, name: str, text: str, caveats: list[str]) -> str | float:
        curve = self.model.curves[name]
        if isinstance(curve, ClassCurve):
            return class_name(text, curve.classes, self.fields.get(name))
        if text.lower() in MISSING:
            return math.nan
        try:
            return float(parse_number(text))
        except AnswerError as error:
            caveats.append(f"The {self.labels[name]} is skipped: {error}.")
            return math.nan

    def _part(self, name: str, text: str, suitability: float) -> Part:
        label, field, support = self.labels[name], self.fields[name], self.model.support
        if math.isnan(suitability):
            return Part(label, label, None, [])
        reason = f"{text} {field.unit}".rstrip() if field else text
        if support is not None:
            reason += f"; in {100 * support[name]:.3g}% of the models"
        return Part(label, label, suitability, [Award(suitability, reason)])

    def score(self, answers: Answers, earlier: Mapping[str, Score]) -> Score:
        model = self.model
        texts = {name: next((answers[k] for k in keys if k in answers), "") for name, keys in self.survey_keys.items()}
        caveats: list[str] = []
        values = {name: np.array([self._value(name, texts.get(name, ""), caveats)]) for name in model.curves}
        ratings = apply_fitted(model, values)
        figures, skipped = ratings.figures, ratings.not_observed[0]
        caveats += [remark for remark in ratings.remarks[0] if remark != NOTHING_OBSERVED]
        suitability = dict(zip(model.curves, figures.suitability[0].tolist(), strict=True))
        parts = [self._part(name, text, suitability[name]) for name, text in texts.items()]
        hsi, uncertainty, worst = figures.hsi.item(), figures.uncertainty.item(), figures.worst.item()
        if math.isnan(hsi):
            faults = [f"None of the model's variables was observed: {some_of(skipped)}.", *caveats]
            return Score(self.rules, None, parts, faults=faults, skipped=skipped, scale=VERDICTS)
        notes = [f"Uncertainty {uncertainty:.2f}, worst case {worst:.2f}; suitable above {model.threshold:g}."]
        if not model.well_supported:
            notes.append(WEAK_SUPPORT)
        models = int(figures.models.item())
        return Score(
            self.rules,
            hsi,
            parts,
            grade=ratings.verdicts[0] or None,
            notes=notes,
            caveats=caveats,
            limiting=ratings.limiting[0],
            skipped=skipped,
            scale=VERDICTS,
            details={"uncertainty": uncertainty, "worst": worst, "models": models, "threshold": model.threshold},
        )

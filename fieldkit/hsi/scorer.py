"""A fitted habitat suitability model, as the `hsi` of `score`, `report` and the form screen."""

import math
from collections.abc import Mapping

import numpy as np

from fieldkit.errors import AnswerError, ModelError
from fieldkit.hsi.arithmetic.curves import ClassCurve, Values
from fieldkit.hsi.fitted import NOTHING_OBSERVED, WEAK_SUPPORT, Rater, load_hsi_model
from fieldkit.hsi.spelling import MISSING, class_name
from fieldkit.hsi.units import converted
from fieldkit.scoring.method import Method
from fieldkit.scoring.result import Award, Part, Score
from fieldkit.scoring.suitability import VERDICTS, allow_for_the_catch
from fieldkit.survey.conditions import Answers
from fieldkit.survey.numbers import parse_number
from fieldkit.survey.tomlfile import TomlTable
from fieldkit.survey.wording import some_of


class FittedHsi(Method):
    """Hands one survey's answers to a `Rater`, and gives its rating as a score with working."""

    is_suitability = True
    predicted = True
    grades_itself = True
    scale = VERDICTS

    def prepare(self, table: TomlTable) -> None:
        try:
            saved = load_hsi_model(self.own.folder / table.text("model"), self.own.read)
        except ModelError as error:
            raise table.fault(f"{error} To go back to the shipped HSI: fieldkit hsi use --off") from None
        self.rater = Rater(saved)
        self.model, self.labels = saved.model, self.rater.labels
        self.survey_keys = {name: saved.keys[name] for name in saved.model.used}
        self.fields = {
            name: next((self.field(key) for key in keys if key in self.form.fields), None)
            for name, keys in self.survey_keys.items()
        }
        self.extra_keys = {key for keys in self.survey_keys.values() for key in keys} - self.form.fields.keys()

    def depends_on(self, key: str, earlier: Mapping[str, Score]) -> bool:
        return key in self.reads or key in self.extra_keys

    def _values(self, name: str, key: str, text: str, caveats: list[str]) -> Values:
        """One answer, as a column in the model's spelling and unit."""
        curve, field = self.model.curves[name], self.fields.get(name)
        if isinstance(curve, ClassCurve):
            return np.array([class_name(text, curve.classes, field)])
        if text.lower() not in MISSING:
            try:
                return converted(np.array([float(parse_number(text))]), field, key, name)
            except AnswerError as error:
                caveats.append(f"The {self.labels[name]} is skipped: {error}.")
        return np.array([math.nan])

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
        keys = {name: next((k for k in keys if k in answers), "") for name, keys in self.survey_keys.items()}
        texts = {name: answers.get(key, "") for name, key in keys.items()}
        caveats: list[str] = []
        values = {name: self._values(name, keys.get(name, ""), texts.get(name, ""), caveats) for name in model.curves}
        ratings = self.rater.rate(values)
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
        if unrestorable := ratings.unrestorable[0]:
            notes.append(f"Held back by {', '.join(unrestorable)}, which cannot be restored.")
        models = int(figures.models.item())
        score = Score(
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
        score.unused = {key for each in self.survey_keys.values() for key in each} - set(keys.values())
        score.details["unrestorable"] = unrestorable
        allow_for_the_catch(score, self.form, answers)
        return score

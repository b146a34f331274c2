"""Predictions of a trained ELM, shown beside a QHEI survey's scores and marked apart from them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from fieldkit.elm.arithmetic.model import FORMAT, KIND, Model, TargetModel
from fieldkit.elm.arithmetic.network import Floats
from fieldkit.elm.chances import POOR, Chances, class_names
from fieldkit.elm.inputs import (
    GRADIENT_SOURCES,
    POINTS_INPUTS,
    TOTAL_INPUT,
    input_label,
    is_made_from,
    key_of,
    paper_inputs,
    passed_over,
    reads_points,
    usual_spelling,
)
from fieldkit.errors import AnswerError, ModelError
from fieldkit.modelfile import Reader, load_model, save_model
from fieldkit.scoring.likely_class import likely_classes, percent
from fieldkit.scoring.method import Method
from fieldkit.scoring.own_rules import OwnRules
from fieldkit.scoring.result import Award, Part, Score
from fieldkit.survey.conditions import Answers
from fieldkit.survey.numbers import parse_number
from fieldkit.survey.tomlfile import TomlTable
from fieldkit.survey.wording import some_of

SCREENING = "A prediction is a screening aid, and does not replace a sample."
_NOT_FOR_RANKING = "Do not rely on it to tell sites apart."


def load_elm(path: Path, read: Reader = Path.read_bytes) -> Model:
    return load_model(path, KIND, FORMAT, Model.from_data, read)


def save_elm(path: Path, model: Model) -> None:
    save_model(path, KIND, FORMAT, model.to_data())


def lack_of_skill(model: TargetModel) -> str | None:
    """What must be said with each prediction of a model that does not beat the mean."""
    if model.beats_mean:
        return None
    if model.gives_the_mean:
        return f"Habitat predicted it no better than the mean, so every site is given the mean. {_NOT_FOR_RANKING}"
    return f"In cross-validation this model did no better than the mean, beyond chance. {_NOT_FOR_RANKING}"


def _model_named_in(table: TomlTable, own: OwnRules) -> TargetModel:
    path, target = own.folder / table.text("model"), table.text("target")
    for each in load_elm(path, own.read).targets:
        if each.target == target:
            return each
    raise ModelError(f"The model {path} does not predict {target}.")


class Predicted(Method):
    """As with any score, a gap in what it reads withholds it. Only `elm predict` fills gaps."""

    predicted = True

    @staticmethod
    def built_on(table: TomlTable, own: OwnRules) -> Sequence[str]:
        try:
            return ["qhei"] if reads_points(_model_named_in(table, own).features) else []
        except ModelError:  # `prepare` reports it
            return []

    def prepare(self, table: TomlTable) -> None:
        self.model: TargetModel | None = None
        try:
            self.model = _model_named_in(table, self.own)
        except ModelError as error:  # a lost model must not keep anyone from keying and scoring
            self.fault = f"{error} Run 'fieldkit elm use' again, with a model or with --off."
        self.features = list(map(usual_spelling, self.model.features)) if self.model else []
        self.scale = class_names(self.model.classes) if self.model else []
        self.needs_points = reads_points(self.features)
        self.answer_keys = {name: key_of(name, self.form) for name in self.features if name not in POINTS_INPUTS}
        self.readers_of = {
            key: [name for name in self.features if is_made_from(name, key, self.form, qhei_reads_it=True)]
            for key in GRADIENT_SOURCES
        }
        self.reads = dict.fromkeys(self.answer_keys.values())

    def depends_on(self, key: str, earlier: Mapping[str, Score]) -> bool:
        """This is asked only of inferred answers, and the QHEI's score lists those that it read."""
        qhei_reads_it = "qhei" in earlier and key in earlier["qhei"].inferred
        return any(is_made_from(name, key, self.form, qhei_reads_it=qhei_reads_it) for name in self.features)

    def score(self, answers: Answers, earlier: Mapping[str, Score]) -> Score:
        score = Score(self.rules, None, self._interval(None, None), scale=self.scale)
        if self.model is None:
            score.faults.append(self.fault)
            return score
        score.unused = self._unused(answers)
        known = self._inputs(answers, earlier.get("qhei"), score)
        if not score.gaps and not score.faults:
            score.inputs = [known[name] for name in self.features]
            self._predict(self.model, score)
            if caveat := lack_of_skill(self.model):
                score.caveats.append(f"{self.rules.short}: {caveat}")
            if score.details["outside_range"]:
                outside = f"Some inputs are outside the range that the {self.rules.short} model learnt from."
                score.caveats.append(outside)
        return score

    def own_estimate(self, accepted: Score, draws: Sequence[Score]) -> Score:
        assert self.model is not None
        score = replace(accepted)
        self._predict(self.model, score, {0: np.array([draw.inputs for draw in draws], dtype=float)})
        score.low, score.high = (part.value for part in score.parts)
        return score

    def _unused(self, answers: Answers) -> list[str]:
        """The answers that are passed over by every input that can be made from them."""
        return [
            key for key, names in self.readers_of.items() if all(key in passed_over(name, answers) for name in names)
        ]

    def _inputs(self, answers: Answers, qhei: Score | None, score: Score) -> dict[str, float]:
        """The model's inputs. What is lacking goes into the score's gaps and faults."""
        components = qhei.details.get("components") if qhei else None
        known = paper_inputs(components if isinstance(components, dict) else {}, answers)
        if qhei and self.needs_points:
            score.gaps += qhei.gaps
            score.faults += qhei.faults
            if isinstance(qhei.value, int | float):
                known[TOTAL_INPUT] = qhei.value
        unticked = [name for name in self.features if name not in known and name not in self.answer_keys]
        if unticked and not score.gaps and not score.faults:
            score.faults.append(f"The model needs the ticks behind {some_of(unticked)}; recorded scores will not do.")
        for name, key in self.answer_keys.items():
            try:
                if name not in known:
                    known[name] = float(parse_number(answers.get(key, "")))
            except AnswerError:
                if key in self.form.fields and key not in answers:
                    score.gaps.append(key)
                else:
                    score.faults.append(f"The model needs a number in {key}.")
        return known

    def _predict(self, model: TargetModel, score: Score, draws: Mapping[int, Floats] | None = None) -> None:
        result = model.predict(np.array([score.inputs], dtype=float), draws)
        value, low, high = (
            round(float(figures[0]), model.decimals) for figures in (result.value, result.low, result.high)
        )
        outside = [name for name, beyond in zip(self.features, result.outside[0], strict=True) if beyond]
        score.value, score.parts, score.notes = value, self._interval(low, high), []
        score.details = {"low": low, "high": high, "outside_range": outside}
        if model.classes:
            self._add_classes(Chances.of(result.value, result.width, model.classes), score)
        if outside:
            score.notes.append(f"Beyond the model's training data: {some_of(list(map(input_label, outside)))}.")

    @staticmethod
    def _add_classes(chances: Chances, score: Score) -> None:
        by_class, poor = chances.in_row(0), float(chances.poor[0])
        likely = likely_classes(by_class)
        score.grade, score.class_range = likely.only, None if likely.only else str(likely)
        score.class_chances = {name: round(chance, 4) for name, chance in by_class.items()}
        score.details["p_poor"] = round(poor, 4)
        score.notes.append(f"Chance of {POOR}: {percent(poor)}.")

    @staticmethod
    def _interval(low: float | None, high: float | None) -> list[Part]:
        reason = "about one site in 20 is {} than this, going by the errors on sites that were held out"
        return [
            Part(name, f"90% {name}", end, [] if end is None else [Award(end, reason.format(f"{name}er"))])
            for name, end in (("low", low), ("high", high))
        ]

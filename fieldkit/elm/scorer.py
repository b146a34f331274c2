"""Predictions of a trained ELM, shown beside a QHEI survey's scores and marked apart from them."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from fieldkit.elm.arithmetic.model import FORMAT, KIND, Model, TargetModel
from fieldkit.errors import AnswerError, ModelError
from fieldkit.modelfile import Reader, load_model
from fieldkit.scoring.method import Method
from fieldkit.scoring.qhei import COMPONENTS, GRADIENT_INPUT, HECTARES_IN_A_SQUARE_MILE, drainage_mi2
from fieldkit.scoring.result import Award, Part, Score
from fieldkit.survey.conditions import Answers
from fieldkit.survey.form import Form, extra_key
from fieldkit.survey.numbers import parse_number
from fieldkit.survey.tomlfile import TomlTable
from fieldkit.survey.wording import some_of, squash

AREA_INPUT = "X22"
WATERSHED = {
    AREA_INPUT: ("drainage area", "watershed.drainage_ha"),
    "X23": ("shape factor", "watershed.shape_factor"),
    "X24": ("main channel slope", "watershed.slope_pct"),
    "X25": ("% water", "watershed.water_pct"),
    "X26": ("% treed", "watershed.treed_pct"),
    "X27": ("% community", "watershed.community_pct"),
    "X28": ("% agriculture", "watershed.agriculture_pct"),
    "X29": ("base flow index", "watershed.base_flow_index"),
    "X30": ("1:2-year flood", "watershed.flood_2yr_m3s"),
    "X31": ("low flow 7Q2", "watershed.low_flow_7q2_m3s"),
}
INPUTS = {name: words[0] for name, words in (COMPONENTS | {GRADIENT_INPUT: ("gradient score",)} | WATERSHED).items()}
TOTAL_INPUT = "qhei"

SCREENING = "A prediction is a screening aid, and does not replace a sample."
NO_SKILL = "In cross-validation this model did no better than the mean, beyond chance. Do not rely on it."


def load_elm(path: Path, read: Reader = Path.read_bytes) -> Model:
    return load_model(path, KIND, FORMAT, Model.from_data, read)


def input_label(name: str) -> str:
    """`X7 sinuosity` for one of the paper's inputs. Any other name stays as it is."""
    return f"{name} {INPUTS[name]}" if name in INPUTS else name


def paper_inputs(components: Mapping[str, float], answers: Answers) -> dict[str, float]:
    """As many of X1-X31 as a survey has. The sheet's drainage area stands in for the watershed's."""
    inputs = dict(components) | {name: float(answers[key]) for name, (_, key) in WATERSHED.items() if key in answers}
    if AREA_INPUT not in inputs and (area := drainage_mi2(answers)) is not None:
        inputs[AREA_INPUT] = float(area * HECTARES_IN_A_SQUARE_MILE)
    return inputs


def key_of(feature: str, form: Form) -> str:
    """The key of the answer that holds a predictor, for one that is not made of QHEI points."""
    if feature in WATERSHED:
        return WATERSHED[feature][1]
    cell = form.match(feature)
    return cell.key if cell else extra_key(feature)


def _usual_spelling(feature: str) -> str:
    """A model that learnt from a table may know X7 as x7."""
    return next((name for name in (*INPUTS, TOTAL_INPUT) if squash(name) == squash(feature)), feature)


class Predicted(Method):
    """As with any score, a gap in what it reads withholds it. Only `elm predict` fills gaps."""

    predicted = True

    def prepare(self, table: TomlTable) -> None:
        path, target = self.own.folder / table.text("model"), table.text("target")
        self.model: TargetModel | None = None
        fault = f"The model {path} does not predict {target}."
        try:
            self.model = next((each for each in load_elm(path, self.own.read).targets if each.target == target), None)
        except ModelError as error:  # a lost model must not keep anyone from keying and scoring
            fault = str(error)
        self.fault = f"{fault} Run 'fieldkit elm use' again, with a model or with --off."
        features = self.features = list(map(_usual_spelling, self.model.features if self.model else []))
        from_points = [name for name in features if name in (*COMPONENTS, GRADIENT_INPUT, TOTAL_INPUT)]
        self.needs_points = bool(from_points)
        self.sources = {name: key_of(name, self.form) for name in features if name not in from_points}
        self.reads = dict.fromkeys(self.sources.values())

    def score(self, answers: Answers, earlier: Mapping[str, Score]) -> Score:
        score = Score(self.rules, None, self._interval(None, None))
        if self.model is None:
            score.faults.append(self.fault)
            return score
        known = self._inputs(answers, earlier.get("qhei"), score)
        if not score.gaps and not score.faults:
            self._predict(self.model, known, score)
        return score

    def _inputs(self, answers: Answers, qhei: Score | None, score: Score) -> dict[str, float]:
        """The model's inputs. What is lacking goes into the score's gaps and faults."""
        components = qhei.details.get("components") if qhei else None
        known = paper_inputs(components if isinstance(components, dict) else {}, answers)
        if qhei and self.needs_points:
            score.gaps += qhei.gaps
            score.faults += qhei.faults
            if isinstance(qhei.value, int | float):
                known[TOTAL_INPUT] = qhei.value
        unticked = [name for name in self.features if name not in known and name not in self.sources]
        if unticked and not score.gaps and not score.faults:
            score.faults.append(f"The model needs the ticks behind {some_of(unticked)}; recorded scores will not do.")
        for name, key in self.sources.items():
            try:
                if name not in known:
                    known[name] = float(parse_number(answers.get(key, "")))
            except AnswerError:
                if key in self.form.fields and key not in answers:
                    score.gaps.append(key)
                else:
                    score.faults.append(f"The model needs a number in {key}.")
        return known

    def _predict(self, model: TargetModel, known: Mapping[str, float], score: Score) -> None:
        result = model.predict(np.array([[known[name] for name in self.features]], dtype=float))
        value, low, high = (round(float(figures[0]), model.decimals) for figures in result[:3])
        outside = [name for name, beyond in zip(self.features, result.outside[0], strict=True) if beyond]
        score.value, score.parts = value, self._interval(low, high)
        score.details = {"low": low, "high": high, "outside_range": outside}
        score.grade = self.classes.of(value)[0]
        score.notes.append(SCREENING)
        if not model.beats_mean:
            score.caveats.append(f"{self.rules.short}: {NO_SKILL}")
        if outside:
            score.caveats.append(f"Some inputs are outside the range that the {self.rules.short} model learnt from.")
            score.notes.append(f"Outside it: {some_of(list(map(input_label, outside)))}.")

    @staticmethod
    def _interval(low: float | None, high: float | None) -> list[Part]:
        reason = "about one site in 20 is {} than this, going by the errors on sites that were held out"
        return [
            Part(name, f"90% {name}", end, [] if end is None else [Award(end, reason.format(f"{name}er"))])
            for name, end in (("low", low), ("high", high))
        ]

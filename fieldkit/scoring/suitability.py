"""Habitat suitability without training: a curve per variable, joined by geometric mean or by minimum."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from fieldkit.scoring.catch import summarise_catch
from fieldkit.scoring.method import Method, Steps
from fieldkit.scoring.result import Award, Part, Score
from fieldkit.survey.conditions import Answers
from fieldkit.survey.form import Form
from fieldkit.survey.survey import Survey
from fieldkit.survey.tomlfile import TomlTable

TROUT_CAUGHT = "low, but trout caught"
VERDICTS = ("suitable", TROUT_CAUGHT, "unsuitable")  # best first
CAUGHT_CAVEAT = "Trout were caught here, whatever the index says of the habitat."

_LIMITING_BELOW = 0.8  # for a rule file that does not say


def trapezoid(x: float, corners: Sequence[float]) -> float:
    """Equation 1 of Boets et al. 2018. The plateau is tested first, so an upright side never divides by zero."""
    a1, a2, a3, a4 = corners
    if a2 <= x <= a3:
        return 1.0
    if x <= a1 or x >= a4:
        return 0.0
    if x < a2:
        return (x - a1) / (a2 - a1)
    return (a4 - x) / (a4 - a3)


def geometric_mean(suitabilities: Sequence[float]) -> float:
    """Their equation 2. One suitability of 0 makes it 0, as intended."""
    return math.pow(math.prod(suitabilities), 1 / len(suitabilities))


def interpolate(x: float, curve: Steps) -> float:
    """Straight lines between the breakpoints, and the end values beyond them."""
    for (x0, y0), (x1, y1) in pairwise(curve):
        if x0 <= x < x1:
            return y0 + (y1 - y0) * (x - x0) / (x1 - x0)
    first_x, first_y = curve[0]
    _, last_y = curve[-1]
    return first_y if x < first_x else last_y


def lowest(suitabilities: Mapping[str, float], below: float = 1) -> list[str]:
    """All of the variables that tie for the lowest suitability, if that is under `below`."""
    least = min(suitabilities.values(), default=below)
    return [name for name, value in suitabilities.items() if round(least, 12) < below and math.isclose(value, least)]


def caught_trout(form: Form, answers: Answers) -> bool:
    catch = summarise_catch(Survey("", form, dict(answers)))
    return catch is not None and catch.trout == "present"


def allow_for_the_catch(score: Score, form: Form, answers: Answers) -> None:
    """A reach in which the visit caught trout is never called plainly unsuitable."""
    if score.grade == "unsuitable" and caught_trout(form, answers):
        score.grade = TROUT_CAUGHT
        score.caveats.insert(0, CAUGHT_CAVEAT)


def _check_suitabilities(table: TomlTable, values: Sequence[float]) -> None:
    if not all(0 <= value <= 1 for value in values):
        raise table.fault("a suitability must be from 0 to 1.")


class Variable:
    """One variable of the geometric mean: a suitability for each of its classes, or a trapezoid for a number."""

    def __init__(self, method: Method, table: TomlTable) -> None:
        self.key = table.text("key")
        self.advice_only = table.flag("advice_only")  # it is reported, but is no part of the index
        self.classes = method.points(table, "classes", self.key, every=True) if "classes" in table else {}
        _check_suitabilities(table, list(self.classes.values()))
        self.field = method.field(self.key, numeric=not self.classes)
        self.corners = () if self.classes else table.numbers("trapezoid", 4)
        if list(self.corners) != sorted(self.corners):
            raise table.fault("the four corners of 'trapezoid' must not fall.")
        self.beyond = table.text("beyond", "")  # what to say of a value from the last corner up
        self.stand_in = ""  # a field of classes, such as a velocity judged by eye, for when nothing was measured
        self.stand_in_values: dict[str, float] = {}
        if self.corners and "stand_in" in table:
            stand_in = table.table("stand_in")
            self.stand_in = stand_in.text("key")
            self.stand_in_values = method.points(stand_in, "values", self.stand_in, every=True)

    def assess(self, answers: Answers) -> Award | None:
        """Its suitability, or None if it was not observed."""
        if self.key in answers:
            answer = answers[self.key]
            if self.classes:
                return Award(self.classes[answer], answer)
            return self._on_trapezoid(float(answer), f"{answer} {self.field.unit}")
        if self.stand_in in answers:
            judged = answers[self.stand_in]
            assumed = self.stand_in_values[judged]
            return self._on_trapezoid(assumed, f"not measured; {assumed:g} {self.field.unit} assumed for '{judged}'")
        return None

    def _on_trapezoid(self, x: float, observation: str) -> Award:
        _, best_from, best_to, upper_limit = self.corners
        remark = self.beyond if self.beyond and x >= upper_limit else f"best from {best_from:g} to {best_to:g}"
        return Award(trapezoid(x, self.corners), f"{observation}; {remark}")


class GeometricMean(Method):
    """After Boets et al. 2018. A variable that was not observed is skipped, and named: skipping can flatter a reach."""

    is_suitability = True
    grades_itself = True
    scale = VERDICTS

    def prepare(self, table: TomlTable) -> None:
        self.threshold = table.number("threshold")
        self.fewest_for_verdict = table.integer("fewest_for_verdict")
        self.fewest_for_index = max(table.integer("fewest_for_index", self.fewest_for_verdict), 1)
        self.limiting_below = table.number("limiting_below", _LIMITING_BELOW)
        _check_suitabilities(table, [self.limiting_below])
        self.variables = [Variable(self, entry) for entry in table.tables("variable")]
        self.modelled = [variable.key for variable in self.variables if not variable.advice_only]

    def score(self, answers: Answers, earlier: Mapping[str, Score]) -> Score:
        parts, notes, caveats, skipped = [], [], [], []
        suitabilities: dict[str, float] = {}
        for variable in self.variables:
            key, award = variable.key, variable.assess(answers)
            if variable.advice_only:
                if award:
                    notes.append(f"Advice, outside the index: {award.reason} {key} suits {award.points:.2f}.")
            elif award is None:
                parts.append(Part(key, key.capitalize(), None, []))
                skipped.append(key)
            else:
                parts.append(Part(key, key.capitalize(), award.points, [award]))
                suitabilities[key] = award.points
                if key not in answers:
                    caveats.append(f"The {key} is assumed from its class, not measured.")
                if variable.beyond and award.reason.endswith(variable.beyond):
                    notes.append(f"The {key} is {variable.beyond}.")
        if len(suitabilities) < self.fewest_for_index:
            too_few = f"{self._only(len(suitabilities)).capitalize()}, and the index needs {self.fewest_for_index}."
            return Score(self.rules, None, parts, gaps=skipped, faults=[too_few], skipped=skipped, scale=self.scale)
        hsi = geometric_mean(list(suitabilities.values()))
        score = Score(self.rules, hsi, parts, notes=notes, caveats=caveats, skipped=skipped, scale=self.scale)
        read = {each.key if each.key in answers else each.stand_in for each in self.variables if not each.advice_only}
        score.unused = self.reads.keys() - read
        score.limiting = lowest(suitabilities, self.limiting_below)
        self._give_verdict(score, hsi, observed=len(suitabilities))
        allow_for_the_catch(score, self.form, answers)
        return score

    def _only(self, observed: int) -> str:
        how_many = f"only {observed}" if observed else "none"
        return f"{how_many} of the {len(self.modelled)} variables observed"

    def _give_verdict(self, score: Score, hsi: float, observed: int) -> None:
        if observed < self.fewest_for_verdict:
            needs = f"a verdict needs {self.fewest_for_verdict}"
            score.caveats.insert(0, f"No verdict: {self._only(observed)}, and {needs}.")
            return
        # Rounding at the twelfth place only removes the error of the root: the mean of three 0.6s is 0.6.
        score.grade = "suitable" if round(hsi, 12) > self.threshold else "unsuitable"
        if self.rules.show(hsi) == self.rules.show(self.threshold):
            near = f"It rounds to {self.threshold:g}, which it must exceed to be suitable."
            score.caveats.append(f"{near} Unrounded, it is {hsi:.5f}.")


@dataclass(frozen=True)
class SecondCurve:
    """A curve that is used instead while another field is above a limit, as for oxygen in warm water."""

    key: str
    above: float
    curve: Steps
    caution: str


class RaleighVariable:
    """One of the Raleigh model's variables, such as V3. With several keys, the worst of them counts."""

    def __init__(self, method: Method, name: str, table: TomlTable) -> None:
        self.name = name
        self.fields = [method.field(key, numeric="classes" not in table) for key in table.texts("keys")]
        if not self.fields:
            raise table.fault("'keys' is empty.")
        self.classes = method.points(table, "classes", self.fields[0].key, every=True) if "classes" in table else {}
        self.curve = () if self.classes else table.steps("curve")
        _check_suitabilities(table, [*self.classes.values(), *(suitability for _, suitability in self.curve)])
        self.second: SecondCurve | None = None
        if "instead" in table:
            instead = table.table("instead")
            key = method.field(instead.text("key"), numeric=True).key
            self.second = SecondCurve(key, instead.number("above"), instead.steps("curve"), instead.text("caution", ""))
            _check_suitabilities(table, [suitability for _, suitability in self.second.curve])

    def second_curve_in_use(self, answers: Answers) -> SecondCurve | None:
        if self.second and float(answers[self.second.key]) > self.second.above:
            return self.second
        return None

    def assess(self, answers: Answers) -> Award | None:
        """Its suitability; or None if it was not observed, or if the field that chooses its curve was not."""
        if self.second and self.second.key not in answers:
            return None
        second = self.second_curve_in_use(answers)
        curve = second.curve if second else self.curve
        awards = []
        for field in self.fields:
            if answer := answers.get(field.key):
                suitability = self.classes[answer] if self.classes else interpolate(float(answer), curve)
                awards.append(Award(suitability, f"{self.name} {field.label}: {answer} {field.unit}".rstrip()))
        return min(awards, default=None)


class Minimum(Method):
    """After Raleigh et al. 1986. Each life stage is as good as its worst variable, and the reach as its worst stage."""

    is_suitability = True

    def prepare(self, table: TomlTable) -> None:
        variables = table.table("variables")
        self.variables = {name: RaleighVariable(self, name, variables.table(name)) for name in variables}
        self.stages = table.each("stages", TomlTable.texts)
        self.never_observed = table.texts("never_observed", ())
        in_stages = {name for names in self.stages.values() for name in names}
        if in_only_one := in_stages.symmetric_difference(self.variables):
            raise table.fault(f"{', '.join(sorted(in_only_one))} must be in both [variables] and [stages].")

    def score(self, answers: Answers, earlier: Mapping[str, Score]) -> Score:
        assessed = {name: award for name, variable in self.variables.items() if (award := variable.assess(answers))}
        parts = []
        for stage, names in self.stages.items():
            awards = [assessed[name] for name in names if name in assessed]
            worst = min((award.points for award in awards), default=None)
            parts.append(Part(stage, stage.capitalize(), worst, awards))
        if not assessed:
            return Score(self.rules, None, parts, gaps=list(self.reads))
        suitabilities = {name: award.points for name, award in assessed.items()}
        score = Score(self.rules, min(suitabilities.values()), parts)
        limiting = []
        for name in lowest(suitabilities):
            name_and_label, _, _ = assessed[name].reason.partition(":")
            limiting.append(name_and_label)
            if second := self.variables[name].second_curve_in_use(answers):
                score.notes.append(second.caution)
        score.limiting = limiting
        score.skipped = [*(name for name in self.variables if name not in assessed), *self.never_observed]
        if score.skipped:
            score.caveats.append("Partial: an upper bound.")
        return score

"""Habitat suitability without training: a curve per variable, joined by geometric mean or by minimum."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

from fieldkit.scoring.method import Method, Steps
from fieldkit.scoring.result import Award, Part, Score
from fieldkit.survey.conditions import Answers
from fieldkit.survey.tomlfile import TomlTable


def trapezoid(x: float, corners: Sequence[float]) -> float:
    """Equation 1 of Boets et al. 2018. The plateau is tested first, so an upright side never divides by zero."""
    a1, a2, a3, a4 = corners
    if a2 <= x <= a3:
        return 1.0
    if x <= a1 or x >= a4:
        return 0.0
    return (x - a1) / (a2 - a1) if x < a2 else (a4 - x) / (a4 - a3)


def geometric_mean(suitabilities: Sequence[float]) -> float:
    """Their equation 2. One suitability of 0 makes it 0, as intended."""
    return math.pow(math.prod(suitabilities), 1 / len(suitabilities))


def interpolate(x: float, curve: Steps) -> float:
    """Straight lines between the breakpoints, and the end values beyond them."""
    for (x0, y0), (x1, y1) in pairwise(curve):
        if x0 <= x < x1:
            return y0 + (y1 - y0) * (x - x0) / (x1 - x0)
    return curve[0][1] if x < curve[0][0] else curve[-1][1]


def _lowest(suitabilities: Mapping[str, float]) -> list[str]:
    """The limiting variables: all that tie for the lowest suitability, if that is under 1."""
    least = min(suitabilities.values(), default=1)
    return [name for name, value in suitabilities.items() if least < 1 and math.isclose(value, least)]


def _check_suitabilities(table: TomlTable, values: Sequence[float]) -> None:
    if not all(0 <= value <= 1 for value in values):
        raise table.fault("a suitability must be from 0 to 1.")


class _Variable:
    def __init__(self, method: Method, table: TomlTable) -> None:
        self.key = table.text("key")
        self.advice_only = table.flag("advice_only")
        self.classes = method.points(table, "classes", self.key, every=True) if "classes" in table else {}
        self.field = method.field(self.key, numeric=not self.classes)
        _check_suitabilities(table, list(self.classes.values()))
        self.corners = () if self.classes else table.numbers("trapezoid", 4)
        if list(self.corners) != sorted(self.corners):
            raise table.fault("the four corners of 'trapezoid' must not fall.")
        self.beyond = table.text("beyond", "")
        self.stand_in, self.stand_in_values = "", {}
        if self.corners and "stand_in" in table:
            stand_in = table.table("stand_in")
            self.stand_in = stand_in.text("key")
            self.stand_in_values = method.points(stand_in, "values", self.stand_in, every=True)

    def assess(self, answers: Answers) -> Award | None:
        if self.key in answers and self.classes:
            return Award(self.classes[answers[self.key]], answers[self.key])
        if self.key in answers:
            x, reason = float(answers[self.key]), f"{answers[self.key]} {self.field.unit}"
        elif self.stand_in in answers:
            x = self.stand_in_values[answers[self.stand_in]]
            reason = f"not measured; {x:g} {self.field.unit} assumed for '{answers[self.stand_in]}'"
        else:
            return None
        _, best_from, best_to, limit = self.corners
        remark = self.beyond if self.beyond and x >= limit else f"best from {best_from:g} to {best_to:g}"
        return Award(trapezoid(x, self.corners), f"{reason}; {remark}")


class GeometricMean(Method):
    """Variables that were not observed are skipped, and named, because skipping can flatter a reach."""

    is_suitability = True
    grades_itself = True

    def prepare(self, table: TomlTable) -> None:
        self.threshold, self.fewest = table.number("threshold"), table.integer("fewest_for_verdict")
        self.variables = [_Variable(self, entry) for entry in table.tables("variable")]
        self.modelled = [variable.key for variable in self.variables if not variable.advice_only]

    def score(self, answers: Answers, earlier: Mapping[str, Score]) -> Score:
        parts, notes, caveats = [], [], []
        used: dict[str, float] = {}
        for variable in self.variables:
            award = variable.assess(answers)
            if variable.advice_only:
                if award:
                    notes.append(f"Advice, outside the index: {award.reason} {variable.key} suits {award.points:.2f}.")
                continue
            parts.append(
                Part(variable.key, variable.key.capitalize(), award and award.points, [award] if award else [])
            )
            if award:
                used[variable.key] = award.points
                if variable.key not in answers:
                    caveats.append(f"The {variable.key} is assumed from its class, not measured.")
                if variable.beyond and award.reason.endswith(variable.beyond):
                    notes.append(f"The {variable.key} is {variable.beyond}.")
        skipped = [key for key in self.modelled if key not in used]
        if not used:
            return Score(self.rules, None, parts, gaps=skipped, skipped=skipped)
        value = geometric_mean(list(used.values()))
        score = Score(self.rules, value, parts, notes=notes, caveats=caveats, limiting=_lowest(used), skipped=skipped)
        if len(used) < self.fewest:
            few = f"{len(used)} of the {len(self.modelled)} variables observed"
            caveats.insert(0, f"No verdict: only {few}, and a verdict needs {self.fewest}.")
            return score
        # Rounding at the twelfth place only removes the error of the root: the mean of three 0.6s is 0.6.
        score.grade = "suitable" if round(value, 12) > self.threshold else "unsuitable"
        if self.rules.show(value) == self.rules.show(self.threshold):
            near = f"It rounds to {self.threshold:g}, which it must exceed to be suitable."
            caveats.append(f"{near} Unrounded, it is {value:.5f}.")
        return score


class _Input:
    """One of the Raleigh model's variables. With several keys, the worst of them counts."""

    def __init__(self, method: Method, table: TomlTable) -> None:
        self.fields = [method.field(key, numeric="classes" not in table) for key in table.texts("keys")]
        if not self.fields:
            raise table.fault("'keys' is empty.")
        self.classes = method.points(table, "classes", self.fields[0].key, every=True) if "classes" in table else {}
        self.curve = self.other_curve = () if self.classes else table.steps("curve")
        self.chooser, self.above, self.caution = "", 0.0, ""
        if "instead" in table:
            instead = table.table("instead")
            self.chooser = method.field(instead.text("key"), numeric=True).key
            self.above, self.other_curve = instead.number("above"), instead.steps("curve")
            self.caution = instead.text("caution", "")
        _check_suitabilities(table, [*self.classes.values(), *(y for _, y in (*self.curve, *self.other_curve))])

    def uses_other_curve(self, answers: Answers) -> bool:
        return self.chooser in answers and float(answers[self.chooser]) > self.above

    def assess(self, name: str, answers: Answers) -> Award | None:
        if self.chooser and self.chooser not in answers:
            return None
        curve = self.other_curve if self.uses_other_curve(answers) else self.curve
        awards = [
            Award(
                self.classes[answer] if self.classes else interpolate(float(answer), curve),
                f"{name} {field.label}: {answer} {field.unit}".rstrip(),
            )
            for field in self.fields
            if (answer := answers.get(field.key))
        ]
        return min(awards, default=None)


class Minimum(Method):
    """Each life stage is as good as its worst variable, and the reach as its worst stage."""

    is_suitability = True

    def prepare(self, table: TomlTable) -> None:
        self.inputs = table.each("variables", lambda variables, name: _Input(self, variables.table(name)))
        self.stages = table.each("stages", TomlTable.texts)
        self.never_observed = table.texts("never_observed", ())
        if odd := self.inputs.keys() ^ {name for names in self.stages.values() for name in names}:
            raise table.fault(f"{', '.join(sorted(odd))} must be in both [variables] and [stages].")

    def score(self, answers: Answers, earlier: Mapping[str, Score]) -> Score:
        assessed = {name: award for name, each in self.inputs.items() if (award := each.assess(name, answers))}
        parts = []
        for stage, names in self.stages.items():
            awards = [assessed[name] for name in names if name in assessed]
            parts.append(Part(stage, stage.capitalize(), min((a.points for a in awards), default=None), awards))
        if not assessed:
            return Score(self.rules, None, parts, gaps=list(self.reads))
        limiting = _lowest({name: award.points for name, award in assessed.items()})
        skipped = [*(name for name in self.inputs if name not in assessed), *self.never_observed]
        caveats = ["Partial: an upper bound."] if skipped else []
        notes = [self.inputs[name].caution for name in limiting if self.inputs[name].uses_other_curve(answers)]
        value = min(award.points for award in assessed.values())
        return Score(
            self.rules,
            value,
            parts,
            notes=notes,
            caveats=caveats,
            limiting=[assessed[name].reason.partition(":")[0] for name in limiting],
            skipped=skipped,
        )

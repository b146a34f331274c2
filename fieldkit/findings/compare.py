"""Two visits: how each score changed, and which pressures and cells changed it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from fieldkit.errors import StoreError
from fieldkit.findings.pressures import ALLOWANCE, Pressure, pressures
from fieldkit.findings.scores import leading_first, leading_scores, merit, methods_of, visits_by_site
from fieldkit.scoring import Part, Rulebook, Score
from fieldkit.scoring.rhs import SPOT_CHECKS
from fieldkit.survey.form import INFERRED, Form
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import quoted

_DIRECTION = "spot1_end"
_SPOT_CHECK = re.compile(r"\bspot\.(\d+)\.")
_OF_THE_VISIT = ("date", "time", "notes", "photo", "adverse", "recorded.", "dimension.location")  # how such keys start

Cells = dict[str, tuple[str | None, str | None]]  # the earlier and the later answer, by key


@dataclass(frozen=True)
class Cause:
    key: str
    before: str | None
    after: str | None
    points: float


@dataclass(frozen=True)
class ScoreChange:
    before: Score
    after: Score
    pressures: list[Pressure]  # how far each has grown, largest change first. For an HMS they add up to the change
    gain: float | None  # above 0 for the better, whichever way the score runs; None if either is withheld
    causes: list[Cause] = field(default_factory=list)  # the cells, which add up to the change. Only `compare` has them

    @property
    def direction(self) -> str | None:
        if self.gain is None:
            return None
        if self.gain == 0:
            return "no change"
        return "better" if self.gain > 0 else "worse"

    @property
    def sub_scores(self) -> list[Part]:
        """Those that changed, each with its change as its value."""
        if self.change is None or (self.after.rules.predicted and not self.after.rules.is_suitability):
            return []
        earlier = {part.name: part.value for part in self.before.parts}
        changed = []
        for part in self.after.parts:
            if (old := earlier.get(part.name)) is not None and part.value is not None and part.value != old:
                changed.append(Part(part.name, part.title, round(part.value - old, 9), ()))
        return sorted(changed, key=lambda part: -abs(part.value or 0))

    @property
    def change(self) -> float | None:
        before, after = self.before.value, self.after.value
        return after - before if isinstance(before, int | float) and isinstance(after, int | float) else None

    @property
    def is_told_by_pressures(self) -> bool:
        """Whether they come to half of the change. A habitat score can also move in ways that no pressure names."""
        if not (self.change and self.gain) or self.after.rules.is_suitability:
            return True
        eased = -sum(pressure.points for pressure in self.pressures)
        return eased / self.gain >= 0.5

    @property
    def could_be_inference(self) -> bool:
        """Whether the two are estimates, or one is, and lie within each other's intervals."""
        if not self.change or (self.before.low is None and self.after.low is None):
            return False
        (low, high), (other_low, other_high) = _ends(self.before), _ends(self.after)
        return low <= other_high and other_low <= high


def _ends(score: Score) -> tuple[float, float]:
    low, high = (score.value, score.value) if score.low is None else (score.low, score.high)
    return float(low or 0), float(high or 0)


@dataclass(frozen=True)
class Comparison:
    before: Survey
    after: Survey
    scores: dict[str, ScoreChange]  # the leading ones first
    leading: list[str]
    cells: Cells  # spot-checks have the later visit's numbers
    walked_the_other_way: bool

    @property
    def habitat_cells(self) -> Cells:
        """The changes in what was seen, without those in who came, when and how."""
        causes = {cause.key for change in self.scores.values() for cause in change.causes}
        return {key: pair for key, pair in self.cells.items() if key in causes or _is_habitat(self.after.form, key)}


def _is_habitat(form: Form, key: str) -> bool:
    cell = form.find(key)
    if cell is None or form.section_of(key) is None or key.startswith(_OF_THE_VISIT):
        return False
    return not (cell.procedural or cell.carry or cell.header or cell.kind == "file")


def last_two_visits(site: str, surveys: Iterable[Survey]) -> tuple[Survey, Survey]:
    """Of one site's surveys, the last two of a form. Where several forms have two, that of the latest visit."""
    repeated = [visits for visits in visits_by_site(surveys) if len(visits) > 1]
    if not repeated:
        raise StoreError(f"The site {quoted(site)} does not have two visits of one form. Name two surveys.")
    *_, before, after = max(repeated, key=lambda visits: visits[-1].date or "")
    return before, after


def changed_cells(before: Survey, after: Survey) -> Cells:
    keys = [
        cell.key
        for cell in after.form.fields_for([*before.answers, *after.answers])
        if not cell.key.startswith(INFERRED)
    ]
    return {key: pair for key in keys if (pair := (before.answers.get(key), after.answers.get(key)))[0] != pair[1]}


def _turned(survey: Survey) -> Survey:
    """With its spot-checks numbered from the other end. Left and right are as seen facing downstream, and stay."""

    def turn(key: str) -> str:
        return _SPOT_CHECK.sub(lambda spot: f"spot.{len(SPOT_CHECKS) + 1 - int(spot[1])}.", key)

    answers = {turn(key): answer for key, answer in survey.answers.items()}
    return replace(survey, answers=answers, conflicts={turn(key): both for key, both in survey.conflicts.items()})


def _walked_the_other_way(before: Survey, after: Survey) -> bool:
    """By the ends that the surveys state. Where one does not, by whether turning it halves the changed cells."""
    if _DIRECTION not in after.form.fields:
        return False
    if _DIRECTION in before.answers and _DIRECTION in after.answers:
        return before.answers[_DIRECTION] != after.answers[_DIRECTION]
    as_they_are, turned = (
        sum(map(bool, map(_SPOT_CHECK.match, changed_cells(each, after)))) for each in (before, _turned(before))
    )
    return 2 * turned < as_they_are


def score_changes(
    before: Survey,
    first: Mapping[str, Score],
    after: Survey,
    last: Mapping[str, Score],
    rulebook: Rulebook,
    names: Sequence[str],
) -> dict[str, ScoreChange]:
    """How each of the named scores changed between two scored visits."""
    methods, changes = methods_of(after.form, rulebook), {}
    for name in names:
        if None in (first[name].value, last[name].value):
            changes[name] = ScoreChange(first[name], last[name], [], None)
            continue
        gain = round(merit(last[name], methods[name]) - merit(first[name], methods[name]), 9)
        grown = []
        # A recorded score names its pressures more coarsely, so they cannot be set against a computed one's.
        if not isinstance(last[name].value, str) and bool(first[name].recorded) == bool(last[name].recorded):
            old, new = dict(pressures(before, first, name, rulebook)), dict(pressures(after, last, name, rulebook))
            if last[name].skipped != first[name].skipped:  # a variable that was not observed has not been mended
                old = new = {}
            grown = [Pressure(cause, round(new.get(cause, 0) - old.get(cause, 0), 9)) for cause in old | new]
        grown = sorted((each for each in grown if each.points), key=lambda each: -abs(each.points))
        changes[name] = ScoreChange(first[name], last[name], grown, gain)
    return changes


def compare(before: Survey, after: Survey, rulebook: Rulebook, *, headline: Sequence[str] = ()) -> Comparison:
    """The cells are changed one by one in the form's order, and each is credited with what that does to a score."""
    if before.form.name != after.form.name:
        raise StoreError(f"A {before.form.name} survey cannot be compared with a {after.form.name} one.")
    names = leading_first(after.form, rulebook, headline)
    changes = score_changes(before, rulebook.score(before), after, rulebook.score(after), rulebook, names)
    other_way = _walked_the_other_way(before, after)
    aligned = _turned(before) if other_way else before
    cells = changed_cells(aligned, after)
    between, running = replace(aligned, form=after.form), rulebook.score_as_entered(before)
    for key, (old, new) in cells.items():
        between = between.with_values({key: new})
        scores = rulebook.score_as_entered(between, provisional=True)
        for name, change in changes.items():
            if change.change is not None and (
                points := float(scores[name].value or 0) - float(running[name].value or 0)
            ):
                change.causes.append(Cause(key, old, new, points))
        running = scores
    for change in changes.values():
        if change.change is not None and (change.before.inferred or change.after.inferred):
            rest = round(change.change - sum(cause.points for cause in change.causes), 9)
            change.causes.extend([Cause(ALLOWANCE, None, None, rest)] if rest else [])
    return Comparison(before, after, changes, leading_scores(after.form, rulebook, headline), cells, other_way)

"""Two visits: how each score changed, and which cells changed it."""

from dataclasses import dataclass, replace

from fieldkit.errors import StoreError
from fieldkit.scoring import Rulebook, Score
from fieldkit.store import Store
from fieldkit.survey.form import INFERRED
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import quoted

ALLOWANCE = "allowance for inferred cells"  # the cause of what an estimate adds to the answers as they stand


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
    causes: list[Cause]  # these add up to the change

    @property
    def change(self) -> float | None:
        before, after = self.before.value, self.after.value
        return after - before if isinstance(before, int | float) and isinstance(after, int | float) else None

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


def last_two_visits(store: Store, site: str, form: str | None = None) -> tuple[Survey, Survey]:
    entries = [entry for entry in store.entries(form) if (entry.site or "").casefold() == site.casefold()]
    entries.sort(key=lambda entry: entry.date or "")
    entries = [entry for entry in entries if entry.form == entries[-1].form]
    if len(entries) < 2:
        raise StoreError(f"The site {quoted(site)} does not have two visits of one form. Name two surveys.")
    before, after = store.surveys(entry.id for entry in entries[-2:])
    return before, after


def changed_cells(before: Survey, after: Survey) -> dict[str, tuple[str | None, str | None]]:
    keys = [
        cell.key
        for cell in after.form.fields_for([*before.answers, *after.answers])
        if not cell.key.startswith(INFERRED)
    ]
    return {key: pair for key in keys if (pair := (before.answers.get(key), after.answers.get(key)))[0] != pair[1]}


def compare(before: Survey, after: Survey, rulebook: Rulebook) -> dict[str, ScoreChange]:
    """The cells are changed one by one in the form's order, and each is credited with what that does to a score."""
    if before.form.name != after.form.name:
        raise StoreError(f"A {before.form.name} survey cannot be compared with a {after.form.name} one.")
    first, last = rulebook.score(before), rulebook.score(after)
    changes = {name: ScoreChange(first[name], last[name], []) for name in last}
    between, running = replace(before, form=after.form), rulebook.score_as_entered(before)
    for key, (old, new) in changed_cells(before, after).items():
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
    return changes

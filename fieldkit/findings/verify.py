"""Computed scores against recorded ones, where surveys hold both."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from fieldkit.findings.scores import TOTAL, leading_first, number, recorded_values
from fieldkit.scoring import Part, Rulebook, RuleSet, Score
from fieldkit.survey.survey import Survey

_COUNTS = re.compile(r"(?<![\w.-])\d+(\.\d+)?(?![\w.]| each)")
_MOST_SHARED_RULES = 3


class Trial(NamedTuple):
    """One survey's total or sub-score, both ways."""

    id: str
    site: str | None
    computed: float
    recorded: float
    rules: frozenset[str]  # its lines of working, without their counts

    @property
    def difference(self) -> float:
        return round(self.computed - self.recorded, 6)


class SharedRule(NamedTuple):
    rule: str
    misses: int  # how many of the misses it scored in
    agreements: int


@dataclass(frozen=True)
class Agreement:
    name: str  # of the sub-score, or TOTAL
    title: str
    trials: list[Trial] = field(default_factory=list)

    @property
    def misses(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.difference]

    @property
    def agreed(self) -> int:
        return len(self.trials) - len(self.misses)

    @property
    def mean_difference(self) -> float:
        """Computed less recorded."""
        return fmean(trial.difference for trial in self.trials)

    @property
    def shared_rules(self) -> list[SharedRule]:
        """The rules that scored in at least half of the misses, and more often there than where the two agree."""
        missed, agreed = len(self.misses), max(self.agreed, 1)
        if self.name == TOTAL and missed < 2:  # every rule of one survey would be as likely as any other
            return []
        in_misses = Counter(rule for trial in self.misses for rule in trial.rules)
        in_others = Counter(rule for trial in self.trials if not trial.difference for rule in trial.rules)
        excess = {rule: count / missed - in_others[rule] / agreed for rule, count in in_misses.items()}
        shared = [rule for rule, count in in_misses.items() if 2 * count >= missed and excess[rule] > 0]
        shared.sort(key=lambda rule: (-excess[rule], rule))
        return [SharedRule(rule, in_misses[rule], in_others[rule]) for rule in shared[:_MOST_SHARED_RULES]]


@dataclass(frozen=True)
class Verification:
    rules: RuleSet
    agreements: dict[str, Agreement] = field(default_factory=dict)
    compared: list[Survey] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)  # surveys with a recorded value, by why they do not count


def verify(surveys: Iterable[Survey], rulebook: Rulebook, *, headline: Sequence[str] = ()) -> list[Verification]:
    """One for each score that some survey has recorded. Only what was worked out from observations is compared."""
    found: dict[tuple[str, str], Verification] = {}
    for survey in (survey for survey in surveys if survey.recorded):
        scores = rulebook.score(survey)
        for name in leading_first(survey.form, rulebook, headline):
            if recorded := recorded_values(survey, name):
                verification = found.setdefault((survey.form.name, name), Verification(scores[name].rules))
                _add(verification, survey, scores[name], recorded)
    return sorted(found.values(), key=lambda each: each.rules.score not in headline)


def _add(verification: Verification, survey: Survey, score: Score, recorded: dict[str, float]) -> None:
    parts = [part for part in score.parts if part.name not in score.recorded]
    if not score.recorded:
        parts.insert(0, Part(TOTAL, "Total", number(score), [award for part in parts for award in part.awards]))
    parts = [part for part in parts if part.name in recorded and part.value is not None]
    if score.inferred or not parts:
        verification.left_out["inferred cells" if score.inferred else "too few observations"] += 1
        return
    verification.compared.append(survey)
    for part in parts:
        reasons = (_COUNTS.sub("N", award.reason) for award in part.awards)
        rules = frozenset(re.sub(r"spot-check\b(?!s| N)", "spot-checks", reason) for reason in reasons)
        trial = Trial(survey.id, survey.site, part.value or 0, recorded[part.name], rules)
        verification.agreements.setdefault(part.name, Agreement(part.name, part.title)).trials.append(trial)

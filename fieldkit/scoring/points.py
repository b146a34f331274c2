"""The "points" method: a score for any form, given wholly by its rule file. It is the sum of its parts."""

import re
from collections.abc import Mapping

from fieldkit.scoring.method import Method
from fieldkit.scoring.parts import DECIMALS, PartRule
from fieldkit.scoring.result import Award, Part, Score
from fieldkit.survey.conditions import Answers
from fieldkit.survey.tomlfile import TomlTable
from fieldkit.survey.wording import some_of

_PART_NAME = re.compile(r"\w[\w-]*")  # it becomes a key in JSON, and the end of a heading in exports
# Exports set a score and its parts beside columns of these names.
_TAKEN_BY_SURVEYS = ("id", "site", "river", "date", "form", "state", "status", "latest")
_TAKEN_BY_SCORES = ("class", "basis")


class Points(Method):
    def prepare(self, table: TomlTable) -> None:
        if self.rules.score in _TAKEN_BY_SURVEYS:
            raise table.fault(f"a score cannot be named {self.rules.score}, which is a column of exports.")
        self.parts: list[PartRule] = []
        for entry in table.tables("part"):
            if not entry.tables("component"):
                raise entry.fault("it has no [[part.component]].")
            part = PartRule(self, entry, follows_form=True)
            if not _PART_NAME.fullmatch(part.name):
                raise entry.fault(f"'name' is '{part.name}'; it should be letters, digits, _ and -.")
            if part.name in _TAKEN_BY_SCORES:
                raise entry.fault(f"a part cannot be named {part.name}, which is a column of exports.")
            if any(part.name == other.name for other in self.parts):
                raise entry.fault(f"another part is also named {part.name}.")
            self.parts.append(part)
        if not self.parts:
            raise table.fault("it has no [[part]].")
        if self.classes.classes:
            best = table.table("classes").choice("best", ("high", "low"))
            self.scale = self.classes.best_first(high_is_good=best == "high")

    def score(self, answers: Answers, earlier: Mapping[str, Score]) -> Score:
        parts = []
        gaps: set[str] = set()
        skipped: set[str] = set()
        for rule in self.parts:
            working = rule.score(answers)
            awards = [Award(round(award.points, DECIMALS), award.reason) for award in working.awards]
            points = round(sum(award.points for award in working.awards), DECIMALS)
            parts.append(Part(rule.name, rule.title, points, awards))
            gaps.update(working.gaps)
            skipped.update(working.skipped)
        # Thirds that were rounded in the parts must still add up to a whole number, so the total has fewer places.
        total = round(sum(part.value or 0 for part in parts), DECIMALS - 2)
        grade, grade_name = self.classes.of(total)
        score = Score(self.rules, total, parts, grade, grade_name, scale=self.scale)
        if not gaps and answers.keys().isdisjoint(self.reads):
            gaps = skipped  # an empty survey has no score, even if every field is optional
        score.gaps = [key for key in self.reads if key in gaps]
        if blank := [key for key in self.reads if key in skipped and key not in gaps]:
            score.caveats.append(f"Optional and unanswered, so left out: {some_of(blank)}.")
        if not any(rule.components for rule in self.parts):
            score.faults.append(f"These rules have no component for version {self.form.version} of the form.")
        return score

"""What a score is made of."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple


class Award(NamedTuple):
    """One line of working. For a suitability index, `points` is a suitability from 0 to 1."""

    points: float
    reason: str
    cause: str = ""  # for a modification, what is in the river, wherever the form records it: bank.RI, weirs


class Part(NamedTuple):
    name: str
    title: str
    value: float | None
    awards: Sequence[Award]


@dataclass(frozen=True)
class RuleSet:
    score: str  # the name of its result: hsi
    name: str  # its own name: boets2018-approx
    title: str
    short: str
    form: str
    trust: str  # how far it is confirmed
    estimate: bool
    predicted: bool  # it comes from a fitted model, and is not a measurement
    on_request: bool
    graded: bool  # it gives a class, rating or verdict
    is_suitability: bool  # an index from 0 to 1 with limiting factors, rather than a sum of points
    own_file: str | None  # the user's file, when that replaces what ships with fieldkit here or in a score it uses
    own_inputs: str | None = None  # for a prediction: the user's file, when that scored some of its inputs
    extends: str | None = None  # the rule set that it is a variant of
    inherited: frozenset[str] = frozenset()  # the settings that it takes from that one unchanged

    @property
    def own_rules(self) -> str | None:
        """The user's file of rules behind the score. The file that only switches a fitted model on is not that."""
        return self.own_inputs if self.predicted else self.own_file

    @property
    def mark_words(self) -> list[str]:
        holds = {
            "estimate": self.estimate,
            "predicted": self.predicted,
            "own rules": self.own_rules,
        }
        return [word for word, applies in holds.items() if applies]

    @property
    def marks(self) -> str:
        return f" ({', '.join(self.mark_words)})" if self.mark_words else ""

    @property
    def label(self) -> str:
        """The name to print beside a value. It always carries the estimate's mark."""
        return self.name + self.marks

    @property
    def short_label(self) -> str:
        return self.short + self.marks

    @property
    def class_label(self) -> str:
        return f"{self.short} class{self.marks}"

    @property
    def full_label(self) -> str:
        """The label after the score's usual name, where that differs: HSI, boets2018-approx."""
        return self.short_label if self.short.casefold() == self.name else f"{self.short}, {self.label}"

    def show(self, value: float | str | None) -> str:
        if value is None or isinstance(value, str):
            return value or ""
        return f"{value:.2f}" if self.is_suitability else f"{round(value, 6):g}"


@dataclass(slots=True)
class Score:
    rules: RuleSet
    value: float | str | None
    parts: Sequence[Part] = ()
    grade: str | None = None  # its class, rating or verdict: "4"
    grade_name: str | None = None  # the same in words: "significantly modified"
    notes: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)  # notes that even a one-line summary must carry
    gaps: list[str] = field(default_factory=list)  # keys that it needs, unanswered or in conflict
    faults: list[str] = field(default_factory=list)  # any other reason to withhold it
    inferred: Sequence[str] = ()  # keys that it read whose values were inferred
    recorded: Sequence[str] = ()  # names of its parts that were taken from recorded scores
    unused: Collection[str] = ()  # keys that it can read, but which gave way to other answers in this survey
    limiting: Sequence[str] = ()
    skipped: Sequence[str] = ()  # inputs not observed, where the method allows that
    details: dict[str, object] = field(default_factory=dict)  # further figures for --json, such as an interval
    scale: Sequence[str] = ()  # every class that it could have had, best first
    provisional: bool = False  # a running figure from the answers so far, for the form screen alone
    class_range: str | None = None  # in place of `grade`, when no one class is likely enough: "2 to 3"
    low: float | str | None = None  # the 90% interval of a score that reads inferred cells. `value` is its estimate
    high: float | str | None = None
    class_chances: Mapping[str, float] = field(default_factory=dict)  # of each class, for such a score or a prediction
    inputs: Sequence[float] = ()  # what a fitted model was given

    @property
    def interval_text(self) -> str:
        """Such as "49 to 55". A score that is only a class has its range of classes instead."""
        if self.low is None or isinstance(self.low, str):
            return ""
        return f"{self.rules.show(self.low)} to {self.rules.show(self.high)}"

    @property
    def short_grade(self) -> str | None:
        """What to put beside the value where there is little room: the class, or the range of classes."""
        if self.class_range:
            return None if self.class_range == self.value else self.class_range
        return self.grade_name if self.grade == self.value else self.grade

    @property
    def grade_text(self) -> str:
        """The class and its name, without saying either twice; or the range of classes."""
        if self.class_range:
            return f"class {self.class_range}" if self.class_range[0].isdigit() else self.class_range
        if self.grade is None or self.grade_name is None:
            return self.grade or ""
        if self.grade in self.grade_name or self.grade == self.value:
            return self.grade_name
        return f"class {self.grade}, {self.grade_name}"


_points_of = attrgetter("points")


def tally(name: str, title: str, awards: Sequence[Award]) -> Part:
    """A part that is the sum of its awards."""
    return Part(name, title, sum(map(_points_of, awards)), awards)

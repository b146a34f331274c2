"""One part of a points score, such as a metric of the QHEI: its components added up, between a floor and a cap."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from fieldkit.scoring.components import SETTINGS, PresentItems, read_component
from fieldkit.scoring.method import Method
from fieldkit.scoring.result import Award
from fieldkit.survey.conditions import Answers, Condition, all_of, parse_clause
from fieldkit.survey.fields import Field
from fieldkit.survey.form import Form
from fieldkit.survey.tomlfile import TomlTable

DECIMALS = 9  # sums are compared at this precision, so that 0.7 + 0.1 reaches 0.8


@dataclass(slots=True)
class Working:
    """How one survey fared in one part."""

    awards: list[Award] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)  # keys that it needs, unanswered
    skipped: list[str] = field(default_factory=list)  # keys that it can do without, unanswered
    points_by_key: dict[str, float] = field(default_factory=dict)  # each fully answered component's, under its keys


class ZeroRule(NamedTuple):
    """The whole part is 0 when this field holds this code alone."""

    key: str
    code: str
    why: str


class PartRule:
    """A part as its rule file gives it.

    With `follows_form`, a field counts only while the form's `when` holds, and is a gap only while the form requires
    it. Without, every field of every component is needed.
    """

    def __init__(self, method: Method, table: TomlTable, *, follows_form: bool, called: str = "part") -> None:
        self.form = method.form
        self.called = called  # the method's own word for a part
        self.name = table.text("name")
        self.title = table.text("title", self.name.replace("_", " ").capitalize())
        self.cap = table.number("cap") if "cap" in table else None
        self.floor = table.number("floor") if "floor" in table else None
        if self.cap is not None and self.floor is not None and self.floor > self.cap:
            raise table.fault(f"'floor' is {self.floor}, which is above the 'cap' of {self.cap}.")
        self.zero_rules = [_zero_rule(method, entry) for entry in table.tables("zero_when")]
        self.components = [
            ComponentRule(method, entry, follows_form=follows_form)
            for entry in table.tables("component")
            if _is_for_version(entry, self.form.version)
        ]
        zero_keys = [rule.key for rule in self.zero_rules]
        self.inputs = [key for each in self.components for key in each.component.keys] + zero_keys
        self._applies = self.form.applies if follows_form else {}
        self._deciding = [*zero_keys, *_deciding_keys(method, zero_keys)] if follows_form else []

    def zero_rule(self, answers: Answers) -> ZeroRule | None:
        """The rule that makes this whole part 0, if any does."""
        for rule in self.zero_rules:
            applies = self._applies.get(rule.key)
            if answers.get(rule.key) == rule.code and (applies is None or applies.holds(answers)):
                return rule
        return None

    def score(self, answers: Answers) -> Working:
        if rule := self.zero_rule(answers):
            return Working([Award(0, f"the whole {self.called} is 0: {rule.why}")])
        working = Working(gaps=_required_blanks(self.form, self._deciding, answers))
        for component in self.components:
            component.add_to(working, answers)
        raw = round(sum([award.points for award in working.awards]), DECIMALS)
        if self.cap is not None and raw > self.cap:
            working.awards.append(Award(self.cap - raw, f"raw sum {raw:g} capped at {self.cap}"))
        elif self.floor is not None and raw < self.floor:
            working.awards.append(Award(self.floor - raw, f"raw sum {raw:g} raised to the floor of {self.floor}"))
        return working


class ComponentRule:
    """A component, with the conditions that say which of its fields count and which are gaps."""

    def __init__(self, method: Method, table: TomlTable, *, follows_form: bool) -> None:
        self.form = method.form
        self.component = read_component(method, table)
        self.when = _read_when(method, table) if "when" in table else None
        self.deciding = list(self.when.keys) if self.when else []  # the answers on which those conditions depend
        self.applies: dict[str, Condition] = {}
        self.optional: bool | None = False  # None leaves it to the form
        if follows_form:
            self._refuse_items_that_cannot_be_absent(table)
            self.deciding += _deciding_keys(method, [*self.component.keys, *self.deciding])
            self.applies = {key: self.form.applies[key] for key in self.component.keys if key in self.form.applies}
            self.optional = None
        if "optional" in table:
            self.optional = table.flag("optional")

    def add_to(self, working: Working, answers: Answers) -> None:
        """Add its line of working, and its unanswered fields."""
        undecided = _required_blanks(self.form, self.deciding, answers) if self.deciding else []
        working.gaps += undecided
        counting = self.counting_keys(answers)
        answered = []
        for key in counting:
            if key in answers:
                answered.append(key)
            elif self._is_optional(key, answers):
                working.skipped.append(key)
            else:
                working.gaps.append(key)
        if answered:
            award = self.component.award(answers, answered)
            working.awards.append(award)
            if len(answered) == len(counting):
                working.points_by_key |= dict.fromkeys(answered, award.points)
        elif not counting and not undecided:
            working.awards.append(Award(0, f"{self.component.title}: does not apply"))
        elif counting and all(key in working.skipped for key in counting):
            working.awards.append(Award(0, f"{self.component.title}: optional, and unanswered"))

    def counting_keys(self, answers: Answers) -> tuple[str, ...]:
        """The fields that apply to this survey. An answer left in any other is ignored."""
        if self.when and not self.when.holds(answers):
            return ()
        if not self.applies:
            return self.component.keys
        return tuple(key for key in self.component.keys if key not in self.applies or self.applies[key].holds(answers))

    def _is_optional(self, key: str, answers: Answers) -> bool:
        if self.optional is None:
            return not _is_required(self.form, key, answers)
        return self.optional

    def _refuse_items_that_cannot_be_absent(self, table: TomlTable) -> None:
        if isinstance(self.component, PresentItems):
            for key, item in self.component.fields.items():
                if not item.absent:
                    remedy = "In the form, give its codes an 'absent', or its number 'none_is_zero'."
                    raise table.fault(f"every answer to '{key}' would count as present. {remedy}")


def _zero_rule(method: Method, table: TomlTable) -> ZeroRule:
    key = table.text("key")
    return ZeroRule(key, table.choice("is", method.codes_of(key, named_in=table)), table.text("why"))


def _is_for_version(table: TomlTable, version: int) -> bool:
    """Whether a component is meant for this version of the form. If not, its fields and codes go unchecked."""
    first, last = table.integer("from_version", version), table.integer("to_version", version)
    if first <= version <= last:
        return True
    for setting in SETTINGS:
        _ = setting in table  # asking marks a setting as known, so that only misspelt ones are refused
    return False


def _read_when(method: Method, table: TomlTable) -> Condition:
    def fields_named(keys: str) -> list[Field]:
        return [method.field(key, named_in=table) for key in keys.split(",")]

    conditions = []
    for clause in table.texts("when"):
        try:
            conditions.append(parse_clause(clause, fields_named))
        except ValueError as error:
            raise table.fault(f"in '{clause}', {error}.") from None
    return all_of(conditions)


def _deciding_keys(method: Method, keys: Iterable[str]) -> list[str]:
    """The fields that the form's `when` and `optional_if` of these fields read, then those that theirs read."""
    form = method.form
    found: dict[str, None] = {}
    waiting = list(keys)
    while waiting:
        key = waiting.pop()
        conditions = [by_key[key] for by_key in (form.applies, form.excused) if key in by_key]
        for deciding in (each for condition in conditions for each in condition.keys):
            if deciding in form.fields and deciding not in found:
                found[deciding] = None
                waiting.append(deciding)
    return list(method.keys(found))


def _is_required(form: Form, key: str, answers: Answers) -> bool:
    return form.fields[key].need == "required" and form.is_asked(form.fields[key], answers)


def _required_blanks(form: Form, keys: Iterable[str], answers: Answers) -> list[str]:
    return [key for key in keys if key not in answers and _is_required(form, key, answers)]

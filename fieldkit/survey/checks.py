"""Review a survey: its gaps, its failed checks, and so whether it is complete."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from operator import getitem

from fieldkit.survey.codes import codes_in
from fieldkit.survey.conditions import Answers
from fieldkit.survey.fields import Field
from fieldkit.survey.form import ACCEPTED, CONFLICT, Check, Form
from fieldkit.survey.numbers import format_number
from fieldkit.survey.species import identify, not_known


@dataclass(frozen=True)
class Finding:
    id: str
    level: str  # "error", "warning", or a "note", which does not keep a survey a draft
    message: str
    keys: tuple[str, ...]  # the cells that it reads; the first is the one to look at
    reason: str | None = None  # why a warning was accepted


@dataclass(frozen=True)
class Review:
    required: int
    gaps: list[str]
    findings: list[Finding]

    @property
    def open_findings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.reason is None and finding.level != "note"]

    @property
    def status(self) -> str:
        return "draft" if self.gaps or self.open_findings else "complete"

    @property
    def percent(self) -> int:
        """The share of required cells answered, rounded down so that 100 means all."""
        return 100 * (self.required - len(self.gaps)) // self.required if self.required else 100


def review(form: Form, answers: Answers, conflicts: Collection[str] = ()) -> Review:
    """`conflicts` are the keys that hold two values. They are errors rather than gaps."""
    row_cells = _row_cells(form, answers)
    required = _required(form, answers, row_cells)
    unanswered = required.difference(answers).difference(conflicts)
    in_order = chain(form.fields, (cell.key for cell in row_cells))
    gaps = [key for key in in_order if key in unanswered] if unanswered else []
    findings = [Finding(CONFLICT + key, "error", _dispute(form, key), (key,)) for key in conflicts]
    findings += errors(form, answers)
    for id_, message, keys in _warnings(form, answers, row_cells):
        findings.append(Finding(id_, "warning", message, keys, answers.get(ACCEPTED + id_)))
    findings += _unknown_fish(answers, row_cells)
    return Review(len(required), gaps, findings)


def _dispute(form: Form, key: str) -> str:
    if key.startswith("@"):
        return "The survey was deleted in one place while it was edited in another. Delete it again, or undelete it."
    return f"{label_of(form, key)} has two values. Enter the right one."


def errors(form: Form, answers: Answers) -> list[Finding]:
    """The failed checks that cannot be accepted, and that withhold any score which reads their cells."""
    return [
        Finding(check.id, "error", check.message, check.condition.keys)
        for check in _plan(form).errors
        if check.condition.holds(answers)
    ]


def label_of(form: Form, key: str) -> str:
    cell = form.find(key)
    return cell.label if cell else key.removeprefix("@")


def oddity(cell: Field, answer: str) -> str | None:
    """Why an acceptable answer deserves a second look, if it does."""
    if cell.usual and float(answer) not in cell.usual:
        unit = f" {cell.unit}".rstrip()
        return f"{format_number(float(answer))}{unit} is outside the usual {cell.usual}{unit}"
    if cell.codes and cell.codes.ordered:
        places = [list(cell.codes.meanings).index(code) for code in codes_in(answer) if code in cell.codes.meanings]
        if places and places[-1] - places[0] >= len(places):
            return f"{answer} ticks levels that are not neighbours"
    return None


def oddity_id(key: str) -> str:
    return f"unusual.{key}"


class _Plan:
    """What a review of one form must look at, worked out once."""

    def __init__(self, form: Form) -> None:
        cells = form.fields.values()
        conditional = form.applies.keys() | form.excused.keys()
        self.always_required = frozenset({cell.key for cell in cells if cell.need == "required"} - conditional)
        self.conditional = [cell for cell in cells if cell.need == "required" and cell.key in conditional]
        self.watched = [cell for cell in cells if cell.usual or (cell.codes and cell.codes.ordered)]
        self.repeating = [section for section in form.sections if section.repeats]
        self.errors = [check for check in form.checks if check.level == "error"]
        self.warnings = [check for check in form.checks if check.level == "warning"]
        self._always = [place for place, check in enumerate(self.warnings) if not check.condition.needs]
        self._needing: dict[str, _ByAnswer] = {}  # by key
        for place, check in enumerate(self.warnings):
            for key, code in check.condition.needs:
                self._needing.setdefault(key, _ByAnswer()).by_code.setdefault(code, []).append(place)

    def warnings_to_try(self, answers: Answers) -> list[Check]:
        """Most warnings are about a code that the survey does not hold, and need not be worked through."""
        places = filter(None, map(getitem, self._needing.values(), map(answers.get, self._needing)))
        return [self.warnings[place] for place in sorted(set(self._always).union(*places))]


class _ByAnswer(dict[str | None, list[int]]):
    """For one cell, the places among the warnings of those that each answer could raise."""

    def __init__(self) -> None:
        self.by_code: dict[str, list[int]] = {}

    def __missing__(self, answer: str | None) -> list[int]:
        self[answer] = [place for code in codes_in(answer) for place in self.by_code.get(code, ())]
        return self[answer]


_plan = cache(_Plan)


def _row_cells(form: Form, answers: Answers) -> list[Field]:
    beyond = form.beyond_its_fields(answers)
    sections = _plan(form).repeating if beyond else ()
    return [cell for s in sections for n in form.rows_in(s, beyond) for cell in form.row(s, n)]


def _required(form: Form, answers: Answers, row_cells: Sequence[Field]) -> frozenset[str]:
    plan = _plan(form)
    asked = [cell.key for cell in plan.conditional if form.is_asked(cell, answers)]
    in_rows = [cell.key for cell in row_cells if cell.need == "required"]
    return plan.always_required.union(asked, in_rows)


def _warnings(form: Form, answers: Answers, row_cells: Sequence[Field]) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    plan = _plan(form)
    for check in plan.warnings_to_try(answers):
        if check.condition.holds(answers):
            yield check.id, check.message, check.condition.keys
    for cell in (*plan.watched, *(cell for cell in row_cells if cell.usual or cell.codes)):
        if cell.key in answers and (why := oddity(cell, answers[cell.key])):
            yield oddity_id(cell.key), f"{cell.label}: {why}.", (cell.key,)
    for key, condition in form.applies.items():
        if key in answers and not condition.holds(answers):
            message = f"{form.fields[key].label} is answered, but the answers it depends on do not call for it."
            yield f"unasked.{key}", message, (key, *condition.keys)


def _unknown_fish(answers: Answers, row_cells: Sequence[Field]) -> Iterator[Finding]:
    keys_by_name: dict[str, list[str]] = {}
    for cell in row_cells:
        name = answers.get(cell.key) if cell.codes and cell.codes.names_fish else None
        if cell.codes and name and name not in cell.codes.meanings and not identify(name):
            keys_by_name.setdefault(name, []).append(cell.key)
    for name, keys in keys_by_name.items():
        yield Finding(f"unknown.{keys[0]}", "note", not_known([name]), tuple(keys))

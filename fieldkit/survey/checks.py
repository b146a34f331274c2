"""Review a survey: its gaps, its failed checks, and so whether it is complete."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from fieldkit.survey.codes import codes_in
from fieldkit.survey.conditions import Answers
from fieldkit.survey.fields import Field
from fieldkit.survey.form import ACCEPTED, CONFLICT, Form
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
    gaps = [key for key in required if key not in answers and key not in conflicts]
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
        self.required = [cell.key for cell in cells if cell.need == "required"]
        conditional = form.applies.keys() | form.excused.keys()
        self.conditional = [cell for cell in cells if cell.need == "required" and cell.key in conditional]
        self.watched = [cell for cell in cells if cell.usual or (cell.codes and cell.codes.ordered)]
        self.repeating = [section for section in form.sections if section.repeats]
        self.errors = [check for check in form.checks if check.level == "error"]
        self.warnings = [check for check in form.checks if check.level == "warning"]


_plan = cache(_Plan)


def _row_cells(form: Form, answers: Answers) -> list[Field]:
    beyond = answers.keys() - form.fields.keys()
    sections = _plan(form).repeating if beyond else ()
    return [cell for s in sections for n in form.rows_in(s, beyond) for cell in form.row(s, n)]


def _required(form: Form, answers: Answers, row_cells: Sequence[Field]) -> Sequence[str]:
    plan = _plan(form)
    waived = {cell.key for cell in plan.conditional if not form.is_asked(cell, answers)}
    in_rows = [cell.key for cell in row_cells if cell.need == "required"]
    return [key for key in plan.required if key not in waived] + in_rows


def _warnings(form: Form, answers: Answers, row_cells: Sequence[Field]) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    plan = _plan(form)
    for check in plan.warnings:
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

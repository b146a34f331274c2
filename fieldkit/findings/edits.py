"""The steps by which a measure edits a copy of a survey. They are data, and can run no code."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from fieldkit.errors import AnswerError
from fieldkit.survey.codes import codes_in
from fieldkit.survey.conditions import Answers, Condition, all_of, parse_clause
from fieldkit.survey.fields import Field
from fieldkit.survey.form import Form
from fieldkit.survey.numbers import format_number
from fieldkit.survey.tomlfile import TomlTable
from fieldkit.survey.wording import suggestion

_ACTIONS = ("to", "remove", "add", "by")
_BLANKS = re.compile(r"(\*|\{[a-z]+\})")

Action = Callable[[Field, str], str]  # a cell's new answer, from its old one
Groups = Mapping[str, Sequence[TomlTable]]  # steps that are used by name


@dataclass(frozen=True)
class Target:
    """A cell that a step may edit."""

    cell: Field
    when: Condition
    after: frozenset[str]  # if any are given, an earlier step must have changed one of these keys


@dataclass(frozen=True)
class Step:
    targets: Sequence[Target]
    action: Action
    first_only: bool


@dataclass(frozen=True)
class Edit:
    when: Condition
    steps: Sequence[Step]

    def changes(self, answers: Answers) -> dict[str, str]:
        """The new answers by key. A cell that was not observed stays so."""
        if not self.when.holds(answers):
            return {}
        now = dict(answers)
        changed: dict[str, str] = {}
        for step in self.steps:
            found = {}
            for target in step.targets:
                key = target.cell.key
                if key not in now or (target.after and target.after.isdisjoint(changed)):
                    continue
                if (new := step.action(target.cell, now[key])) != now[key] and target.when.holds(now):
                    found[key] = new
                    if step.first_only:
                        break
            now |= found
            changed |= found
        return {key: new for key, new in changed.items() if new != answers[key]}


def read_edit(table: TomlTable, form: Form, groups: Groups) -> Edit:
    if not table.tables("steps"):
        raise table.fault("it has no 'steps'.")
    return Edit(read_when(table, form), list(_read_steps(table.tables("steps"), form, groups)))


def read_when(table: TomlTable, form: Form, places: Mapping[str, str] | None = None) -> Condition:
    conditions = []
    for clause in table.texts("when", ()):
        try:
            conditions.append(parse_clause(_filled(clause, places or {}), lambda keys: _cells(table, form, keys)))
        except ValueError as error:
            raise table.fault(f"in '{clause}', {error}.") from None
    return all_of(conditions)


def _read_steps(tables: Sequence[TomlTable], form: Form, groups: Groups) -> Iterator[Step]:
    for table in tables:
        if "use" in table:
            name = table.choice("use", groups)
            yield from _read_steps(groups[name], form, {other: groups[other] for other in groups if other != name})
        else:
            yield _read_step(table, form)
        table.finish()


def _read_step(table: TomlTable, form: Form) -> Step:
    cells = _cells(table, form, table.text("key"))
    targets = []
    for key, places in _matches(form, table.text("key")):
        after = _cells(table, form, _filled(table.text("after"), places)) if "after" in table else []
        targets.append(Target(form.fields[key], read_when(table, form, places), frozenset(c.key for c in after)))
    try:
        return Step(targets, _read_action(table, cells), table.flag("first"))
    except AnswerError as error:
        raise table.fault(f"{error}.") from None


def _read_action(table: TomlTable, cells: Sequence[Field]) -> Action:
    if sum(name in table for name in _ACTIONS) != 1:
        raise table.fault(f"a step has one of {', '.join(_ACTIONS)}.")
    if "to" in table:
        only_from = _codes(table, "from", cells)
        answers = {cell.key: cell.parse(table.text("to")) for cell in cells}
        if None in answers.values():
            raise table.fault("'to' is empty.")
        return lambda cell, old: old if only_from and only_from.isdisjoint(codes_in(old)) else str(answers[cell.key])
    if "by" in table:
        if not all(cell.is_numeric for cell in cells):
            raise table.fault("'by' is for numbers.")
        amount = Decimal(str(table.number("by")))
        if amount % 1 and any(cell.kind == "integer" for cell in cells):
            raise table.fault("'by' must be a whole number for a count.")
        return lambda cell, old: _shifted(cell, old, amount)
    if not all(cell.codes and cell.codes.absent and cell.most == 0 for cell in cells):
        raise table.fault("'add' and 'remove' are for cells that hold any number of codes. Use 'from' and 'to'.")
    if "add" in table:
        added = [str(cell.parse(table.text("add"))) for cell in cells][0]  # noqa: RUF015 - every cell must take it
        return lambda cell, old: _with_code(cell, old, added)
    removed = _codes(table, "remove", cells)
    return lambda cell, old: "+".join(code for code in codes_in(old) if code not in removed) or _none(cell)


def _codes(table: TomlTable, name: str, cells: Sequence[Field]) -> frozenset[str]:
    for code in table.texts(name, ()):
        if not any(cell.codes and code in cell.codes.meanings for cell in cells):
            raise table.fault(f"'{name}' has {code}, but {cells[0].key} takes {cells[0].accepts}.")
    return frozenset(table.texts(name, ()))


def _none(cell: Field) -> str:
    assert cell.codes
    return cell.codes.absent


def _with_code(cell: Field, old: str, added: str) -> str:
    assert cell.codes
    kept = [] if added in cell.codes.alone else [code for code in codes_in(old) if code not in cell.codes.alone]
    return cell.codes.join([*kept, added], most=0)


def _shifted(cell: Field, old: str, amount: Decimal) -> str:
    new = Decimal(old) + amount
    return format_number(new) if float(new) in cell.limits else old


def _filled(text: str, places: Mapping[str, str]) -> str:
    for name, place in places.items():
        text = text.replace(f"{{{name}}}", place)
    return text


def _cells(table: TomlTable, form: Form, keys: str) -> list[Field]:
    for pattern in keys.split(","):
        if not _matches(form, pattern):
            raise table.fault(f"the {form.name} form has no field '{pattern}'.{suggestion(pattern, form.fields)}")
    return [form.fields[key] for key, _ in _matches(form, keys)]


@lru_cache(maxsize=2048)
def _matches(form: Form, keys: str) -> list[tuple[str, dict[str, str]]]:
    """The keys that fit, each with what stood for its {names}. A * is any text, and a {name} one word of a key."""
    if "," in keys:
        return [match for pattern in keys.split(",") for match in _matches(form, pattern)]
    if keys in form.fields:
        return [(keys, {})]
    parts = _BLANKS.split(keys)
    names = [blank[1:-1] for blank in parts[1::2] if blank != "*"]
    parts[::2] = map(re.escape, parts[::2])
    parts[1::2] = [".*" if blank == "*" else "([^.]+)" for blank in parts[1::2]]
    found = filter(None, map(re.compile("".join(parts)).fullmatch, form.fields))
    return [(match[0], dict(zip(names, match.groups(), strict=True))) for match in found]

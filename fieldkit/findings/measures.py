"""The measures in force for a form: those that ship, and a team's own."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from fieldkit.errors import DefinitionError
from fieldkit.findings.edits import Edit, Groups, read_edit
from fieldkit.findings.scores import shipped
from fieldkit.scoring import Rulebook
from fieldkit.survey.form import Form
from fieldkit.survey.tomlfile import TomlTable
from fieldkit.survey.wording import quoted, squash, suggestion


@dataclass(frozen=True)
class Measure:
    name: str
    title: str
    edit: Edit
    own_file: str | None = None  # the team's file that it is from


def measures_for(form: Form, rulebook: Rulebook) -> list[Measure]:
    """A team's measures are in its folder of rules, and replace any shipped one of the same name."""
    measures = {measure.name: measure for measure in _shipped_measures(form)}
    for own in [method.own for method in rulebook.methods(form)][:1]:
        for file, table in own.tables().items():
            if "measure" not in table:
                continue
            if file in own.disputed:
                raise table.fault("the project has two versions of these measures. 'fieldkit conflicts' shows them.")
            groups = {**_groups(shipped("measures")), **_groups(table)}
            for entry in table.tables("measure"):
                if entry.text("form") == form.name:
                    measures[entry.text("name")] = _read(entry, form, groups, file)
    return list(measures.values())


def measures_named(names: Sequence[str], form: Form, rulebook: Rulebook) -> list[Measure]:
    measures = measures_for(form, rulebook)
    by_name = {squash(measure.name): measure for measure in measures}
    for name in names:
        if squash(name) not in by_name:
            known = [measure.name for measure in measures]
            there_are = f"{suggestion(name, known)} There are: {', '.join(known) or 'none'}."
            raise DefinitionError(f"There is no measure {quoted(name)} for the {form.name} form.{there_are}")
    return [by_name[squash(name)] for name in names]


@cache
def _shipped_measures(form: Form) -> list[Measure]:
    table, measures = shipped("measures"), []
    for entry in table.tables("measure"):
        if entry.text("form") == form.name:
            with suppress(DefinitionError):  # a team's version of the form may lack its fields
                measures.append(_read(entry, form, _groups(table), None))
    return measures


def _groups(file: TomlTable) -> Groups:
    return file.each("steps", TomlTable.tables, required=False)


def _read(entry: TomlTable, form: Form, groups: Groups, file: str | None) -> Measure:
    name = entry.text("name")
    measure = Measure(name, entry.text("title", name), read_edit(entry, form, groups), file)
    entry.finish()
    return measure

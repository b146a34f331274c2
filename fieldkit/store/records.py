"""From a survey's changes, as they are stored, to the survey as it is shown."""

from collections.abc import Callable, Sequence

from fieldkit.store.change import APPROVED, DELETED, FORM, KIND, RENAMED, RENAMING, Change
from fieldkit.store.log import replay
from fieldkit.store.rows import RowNumbers, has_branches
from fieldkit.survey.form import INFERRED, REFERENCE, Form
from fieldkit.survey.survey import Survey

FindForm = Callable[[str], Form]  # by its hash


def new_file_names(changes: Sequence[Change]) -> dict[str, dict[str, str]]:
    """By the change that linked a file, and then by key, the name that the file has been given since."""
    names: dict[str, dict[str, str]] = {}
    for change in changes:
        if change.origin == RENAMING and len(change.parents) == 1:
            of_parent = names.setdefault(change.parents[0], {})
            for key, name in change.values.items():
                if name and key.startswith(RENAMED):
                    cell = key.removeprefix(RENAMED)
                    of_parent[cell] = min(name, of_parent.get(cell, name))
    return names


def form_of(changes: Sequence[Change], find_form: FindForm) -> Form:
    """One survey can be imported on two laptops under different versions of a form. The later one is used."""
    forms = (find_form(change.values.get(FORM) or "") for change in changes if not change.parents)
    return max(forms, key=lambda form: (form.version, form.hash))


def as_shown(changes: Sequence[Change], form: Form) -> list[Change]:
    """The changes with today's row numbers and file names."""
    names = new_file_names(changes)
    shown = [c.with_values(c.values | names[c.id]) if c.id in names else c for c in changes]
    if has_branches(changes) and any(start in c.values_json for start in form.row_starts for c in changes):
        return list(map(RowNumbers(changes, form).renumbered, shown))
    return shown


def survey_from(id_: str, changes: Sequence[Change], find_form: FindForm) -> Survey:
    form = form_of(changes, find_form)
    state = replay(as_shown(changes, form))
    answers = {key: value for key, value in state.values.items() if not key.startswith("@")}
    conflicts = {key: both for key, both in state.conflicts.items() if key == DELETED or not key.startswith("@")}
    # Two lists may number one site differently. That is no observation, so nobody is asked to choose.
    if references := conflicts.pop(REFERENCE, None):
        answers[REFERENCE] = min(filter(None, references))
    # Nor between two laptops' notes on one inferred cell. If either has since observed the cell, the notes go.
    for key in [key for key in conflicts if key.startswith(INFERRED)]:
        notes = conflicts.pop(key)
        if None not in notes:
            answers[key] = min(filter(None, notes))
    deleted, approved = DELETED in state.values, APPROVED in state.values
    return Survey(id_, form, answers, conflicts, state.heads, deleted, approved, state.values.get(KIND, "survey"))

"""The surveys of one form, and the columns that hold all their answers."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from fieldkit.errors import StoreError
from fieldkit.store import Store
from fieldkit.store.forms import form_names
from fieldkit.survey.fields import Field
from fieldkit.survey.form import CONFLICT, Form
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import quoted


def check_form_name(store: Store, form: str | None) -> str | None:
    if form is not None and form.lower() not in (names := form_names(store)):
        raise StoreError(f"There is no form {quoted(form)}. There are: {', '.join(names)}.")
    return form and form.lower()


def choose(store: Store, names: Sequence[str] = (), form: str | None = None) -> list[str]:
    """The ids of the named surveys, or of all; of one form if it is given."""
    form = check_form_name(store, form)
    if not names:
        return [entry.id for entry in store.entries(form)]
    return [survey.id for survey in map(store.survey, names) if form in (None, survey.form.name)]


@dataclass(frozen=True)
class Dataset:
    store: Store
    form: Form  # the latest version among the surveys
    ids: list[str]
    fields: list[Field]  # id and form, the form's own fields, then whatever else any survey holds
    answered: set[str]

    def surveys(self) -> Iterator[Survey]:
        return self.store.surveys(self.ids)

    def cells(self, survey: Survey) -> list[str | None]:
        row = {"id": survey.id, "form": survey.form.name, **survey.answers}
        row |= {CONFLICT + key: json.dumps(values, ensure_ascii=False) for key, values in survey.conflicts.items()}
        return [row.get(field.key) for field in self.fields]


def datasets(store: Store, form: str | None = None, ids: Iterable[str] | None = None) -> list[Dataset]:
    """One for each form that has surveys."""
    return [_dataset(store, each) for each in ids_by_form(store, form, ids).values()]


def ids_by_form(store: Store, form: str | None = None, ids: Iterable[str] | None = None) -> dict[str, list[str]]:
    wanted = None if ids is None else set(ids)
    by_form: dict[str, list[str]] = {name: [] for name in form_names(store)}
    for entry in store.entries(check_form_name(store, form)):
        if wanted is None or entry.id in wanted:
            by_form[entry.form].append(entry.id)
    if not any(by_form.values()):
        raise StoreError(f"{store.path} has no {f'{form} ' if form else ''}surveys yet.")
    return {name: found for name, found in by_form.items() if found}


def _dataset(store: Store, ids: list[str]) -> Dataset:
    keys: set[str] = set()
    forms = set()
    for survey in store.surveys(ids):
        keys.update(survey.answers, (CONFLICT + key for key in survey.conflicts if not key.startswith("@")))
        forms.add(survey.form)
    form = max(forms, key=lambda form: (form.version, form.hash))
    fields = [Field("id", "Id"), Field("form", "Form"), *form.fields_for(keys)]
    if len(forms) > 1:
        fields = [_common(field, forms) for field in fields]
    return Dataset(store, form, ids, fields, keys)


def _common(field: Field, forms: Iterable[Form]) -> Field:
    """A field that is not of one kind in every version of the form is handled as text."""
    kinds = {found.kind for form in forms if (found := form.find(field.key))}
    return field if len(kinds) < 2 else Field(field.key, field.label)

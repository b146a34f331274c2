"""The surveys of one form, and the columns that hold all their answers."""

import itertools
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from sys import intern

from fieldkit.progress import Progress
from fieldkit.store import Store
from fieldkit.store.identity import version_mark
from fieldkit.store.selection import ids_by_form
from fieldkit.survey.fields import Field
from fieldkit.survey.form import CONFLICT, VERSION, Form
from fieldkit.survey.survey import Survey


@dataclass(frozen=True)
class Dataset:
    store: Store
    form: Form  # the latest version among the surveys
    ids: list[str]
    fields: list[Field]  # id and form, the form's own fields, then whatever else any survey holds
    answered: set[str]
    step: Callable[[], None]  # called for each survey that is read
    held: Sequence[Survey] = ()  # the surveys themselves, where they are kept in memory

    def surveys(self) -> Iterator[Survey]:
        for survey in self.held or self.store.surveys(self.ids):
            yield survey
            self.step()

    def cells(self, survey: Survey) -> list[str | None]:
        row = {"id": survey.id, "form": survey.form.name, **survey.answers}
        row[VERSION] = version_mark(survey.heads)
        row |= {CONFLICT + key: json.dumps(values, ensure_ascii=False) for key, values in survey.conflicts.items()}
        return list(map(row.get, self.keys))

    @cached_property
    def keys(self) -> list[str]:
        return [field.key for field in self.fields]


def datasets(
    store: Store,
    form: str | None = None,
    ids: Iterable[str] | None = None,
    progress: Progress | None = None,
    passes: int = 2,
    *,
    hold: bool = False,
) -> list[Dataset]:
    """One for each form that has surveys. `progress` expects `passes` over them, of which the first is made here.

    With `hold` the store is read only once, at 15 kB of memory for each River Habitat Survey.
    """
    by_form, done = ids_by_form(store, form, ids).values(), itertools.count(1)
    total = passes * sum(map(len, by_form))

    def step() -> None:
        if progress:
            progress(next(done), total)

    return [_dataset(store, each, step, hold) for each in by_form]


def _dataset(store: Store, ids: list[str], step: Callable[[], None], hold: bool) -> Dataset:
    keys: set[str] = set()
    forms, held = set(), []
    for survey in store.surveys(ids):
        keys.update(survey.answers, (CONFLICT + key for key in survey.conflicts if not key.startswith("@")))
        forms.add(survey.form)
        if hold:  # surveys then share their keys and codes
            answers = dict(zip(map(intern, survey.answers), map(intern, survey.answers.values()), strict=True))
            held.append(replace(survey, answers=answers))
        step()
    form = max(forms, key=lambda form: (form.version, form.hash))
    fields = [
        Field("id", "Id"),
        Field("form", "Form"),
        *form.fields_for(keys),
        Field(VERSION, "Version, which import reads: leave it as it is"),
    ]
    if len(forms) > 1:
        fields = [_common(field, forms) for field in fields]
    return Dataset(store, form, ids, fields, keys, step, held)


def _common(field: Field, forms: Iterable[Form]) -> Field:
    """A field that is not of one kind in every version of the form is handled as text."""
    kinds = {found.kind for form in forms if (found := form.find(field.key))}
    return field if len(kinds) < 2 else Field(field.key, field.label)

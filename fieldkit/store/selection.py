"""The ids of a store's surveys, by form."""

from collections.abc import Iterable

from fieldkit.errors import StoreError
from fieldkit.store.forms import form_names
from fieldkit.store.store import Store
from fieldkit.survey.wording import quoted


def check_form_name(store: Store, form: str | None) -> str | None:
    if form is not None and form.lower() not in (names := form_names(store)):
        raise StoreError(f"There is no form {quoted(form)}. There are: {', '.join(names)}.")
    return form and form.lower()


def ids_by_form(store: Store, form: str | None = None, ids: Iterable[str] | None = None) -> dict[str, list[str]]:
    wanted = None if ids is None else set(ids)
    by_form: dict[str, list[str]] = {name: [] for name in form_names(store)}
    for entry in store.entries(check_form_name(store, form)):
        if wanted is None or entry.id in wanted:
            by_form[entry.form].append(entry.id)
    if not any(by_form.values()):
        raise StoreError(f"{store.path} has no {f'{form} ' if form else ''}surveys yet.")
    return {name: found for name, found in by_form.items() if found}

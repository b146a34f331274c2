"""Which form a name means: one that ships with fieldkit, one that a store holds, or a user's TOML file."""

from pathlib import Path

from fieldkit.errors import DefinitionError
from fieldkit.store.opening import store_if_any
from fieldkit.store.store import Store
from fieldkit.survey.definition import packaged_forms, read_form
from fieldkit.survey.form import Form
from fieldkit.survey.tomlfile import packaged
from fieldkit.survey.wording import quoted


def form_names(store: Store | None) -> list[str]:
    shipped = sorted(packaged_forms(), key=lambda name: (name != "rhs", name))
    return list(dict.fromkeys([*shipped, *(store.latest_forms() if store else ())]))


def find_form(name: str, store: Store | None) -> Form:
    """The form for new surveys. A stored definition outranks a shipped one only by a higher version."""
    if name.lower().endswith(".toml"):
        return read_form(Path(name))
    path = (packaged_forms() | packaged("fieldkit.forms", "lists")).get(name.lower())
    shipped = read_form(path) if path else None
    if store and (stored := store.latest_forms().get(name.lower())):
        version, hash_ = stored
        if not shipped or version > shipped.version:
            return store.form(hash_)
    if not shipped:
        known = ", ".join(form_names(store))
        raise DefinitionError(f"There is no form {quoted(name)}. Use {known}, or the path of a .toml file.")
    return shipped


def find_form_at(name: str, path: Path) -> Form:
    """As `find_form`, for a store that may not exist yet. It is not created."""
    with store_if_any(path) as store:
        return find_form(name, store)

"""Which form a name means: one that ships with fieldkit, one that a store holds, or a user's TOML file."""

from pathlib import Path
from typing import NamedTuple

from fieldkit.errors import DefinitionError
from fieldkit.overwrite import replacing
from fieldkit.scoring import Rulebook
from fieldkit.store.connection import is_blank
from fieldkit.store.store import Store, open_store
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
    if is_blank(path):
        return find_form(name, None)
    with open_store(path) as store:
        return find_form(name, store)


class Listed(NamedTuple):
    name: str
    version: int
    source: str
    surveys: int
    title: str


def _known(store_path: Path) -> dict[str, tuple[Form, str, int]]:
    """Every shipped and stored form, by hash, with where it is from and how many surveys use it."""
    forms = {form.hash: (form, "fieldkit", 0) for form in map(read_form, packaged_forms().values())}
    if not is_blank(store_path):
        with open_store(store_path) as store:
            counts = dict(
                store.rows("SELECT form_hash, count(*) FROM survey WHERE kind = 'survey' AND NOT deleted GROUP BY 1")
            )
            for (hash_,) in store.rows("SELECT hash FROM form"):
                if (form := store.form(hash_)).kind == "survey":
                    forms[hash_] = form, "fieldkit" if hash_ in forms else "this store", counts.get(hash_, 0)
    return forms


def list_forms(store_path: Path) -> list[Listed]:
    return sorted(
        Listed(form.name, form.version, source, count, form.title)
        for form, source, count in _known(store_path).values()
    )


def copy_form(name: str, store_path: Path, target: Path) -> None:
    definition = find_form_at(name, store_path).definition
    with replacing(target, "form definition") as draft:
        draft.write_text(definition, encoding="utf-8")


def check_form(path: Path, store_path: Path) -> Form:
    """A definition that loads, that its rules can score, and whose version does not already mean another text."""
    form = read_form(path)
    Rulebook.beside(store_path).methods(form)
    known = _known(store_path)
    rivals = [other.version for other, _, _ in known.values() if other.name == form.name]
    if form.hash not in known and rivals and form.version <= max(rivals):
        advice = f"Set its version to {max(rivals) + 1}, or rename it."
        raise DefinitionError(f"{path} differs from the {form.name} form that there is. {advice}")
    return form


def add_form(path: Path, store_path: Path) -> Form:
    form = check_form(path, store_path)
    with open_store(store_path, create=True) as store:
        store.add_form(form)
    return form

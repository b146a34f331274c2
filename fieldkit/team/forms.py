"""Listing, copying, checking and adding form definitions."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from fieldkit.errors import DefinitionError
from fieldkit.overwrite import replacing
from fieldkit.scoring import Rulebook
from fieldkit.store import open_store, store_if_any
from fieldkit.store.forms import find_form_at
from fieldkit.survey.definition import packaged_forms, read_form
from fieldkit.survey.form import Form
from fieldkit.survey.wording import quoted


class Listed(NamedTuple):
    name: str
    version: int
    source: str
    surveys: int
    title: str


def _known(store_path: Path) -> dict[str, tuple[Form, str, int]]:
    """Every shipped and stored form, by hash, with where it is from and how many surveys use it."""
    forms = {form.hash: (form, "fieldkit", 0) for form in map(read_form, packaged_forms().values())}
    with store_if_any(store_path) as store:
        counts = Counter(entry.form_hash for entry in (store.entries() if store else ()))
        for form in store.forms() if store else ():
            if form.kind == "survey":
                forms[form.hash] = form, "fieldkit" if form.hash in forms else "this store", counts[form.hash]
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


def check_rules(rulebook: Rulebook, store_path: Path) -> list[str]:
    """Refuse rules that do not fit a form which they score, and name those whose form does not exist."""
    forms = [form for form, _, _ in _known(store_path).values()]
    for form in forms:
        rulebook.methods(form)
    names = sorted({form.name for form in forms})
    return [
        f"{each.own_file} scores nothing: there is no form {quoted(each.form)}. There are: {', '.join(names)}."
        for each in rulebook.rule_sets
        if each.form not in names
    ]


def add_form(path: Path, store_path: Path) -> Form:
    form = check_form(path, store_path)
    with open_store(store_path, create=True) as store:
        store.add_form(form)
    return form

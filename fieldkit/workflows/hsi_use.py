"""Switching a fitted model on and off as a store's `hsi`, and finding the model that needs no training."""

import json
from pathlib import Path

from fieldkit.errors import DefinitionError
from fieldkit.hsi.saved import SavedModel
from fieldkit.overwrite import remove, replacing, together
from fieldkit.scoring import Rulebook
from fieldkit.scoring.fitted_hsi import save_hsi_model
from fieldkit.scoring.rulebook import rules_folder
from fieldkit.scoring.suitability import GeometricMean
from fieldkit.store.forms import find_form_at
from fieldkit.survey.form import Form
from fieldkit.workflows.hsi_source import FORM

_NAME, _RULE_KIND = "hsi-fitted", "hsi in use"


def _own_rules(store_path: Path) -> list[Path]:
    """The user's other rule files for this score, each read alone so that a fault in ours cannot get in the way."""
    others = [path for path in sorted(rules_folder(store_path).glob("*.toml")) if path.stem != _NAME]
    return [
        path
        for path in others
        if any(rules.own_file and (rules.form, rules.score) == (FORM, "hsi") for rules in Rulebook(path).rule_sets)
    ]


def model_in_use(store_path: Path) -> Path | None:
    rule_file = rules_folder(store_path) / f"{_NAME}.toml"
    return rule_file.with_suffix(".json") if rule_file.is_file() else None


def switch_on(store_path: Path, saved: SavedModel) -> list[str]:
    """Keep a copy of the model beside the store, so that retraining the original changes no score. Gives any notes."""
    if own := _own_rules(store_path):
        raise DefinitionError(f"{own[0]} already gives this store's HSI. Move it out of that folder first.")
    rule_file = rules_folder(store_path) / f"{_NAME}.toml"
    settings = {
        "name": f"hsi-{saved.model.method}",
        "score": "hsi",
        "title": "Habitat suitability from a fitted model",
        "short": "HSI",
        "form": FORM,
        "method": "hsi-model",
        "model": f"{_NAME}.json",
        "trust": "".join(filter(str.isprintable, saved.trust)),
    }
    lines = [f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in settings.items()]
    heading = "# Written by 'fieldkit hsi use'. To go back to the shipped HSI: fieldkit hsi use --off"
    with together(), replacing(rule_file, _RULE_KIND, make_folder=True) as draft:
        draft.write_text("\n".join([heading, *lines, "order = 10", ""]), encoding="utf-8")
        save_hsi_model(rule_file.with_suffix(".json"), saved)
    form = find_form_at(FORM, store_path)
    extras = [name for name in saved.model.used if form.fields.keys().isdisjoint(saved.keys[name])]
    notes = [f"Not on the form, so skipped unless imported or set: {', '.join(extras)}."] * bool(extras)
    fields = [(name, form.fields[key]) for name in saved.model.used for key in saved.keys[name] if key in form.fields]
    units = [f"{name} in {field.unit}" for name, field in fields if field.unit and not saved.training.from_store]
    return notes + [f"The training table must have had the form's units: {', '.join(units)}."] * bool(units)


def switch_off(store_path: Path) -> Path | None:
    """Gives the copy of the model that was in use. It is kept, since it may be the only one."""
    if model := model_in_use(store_path):
        remove(model.with_suffix(".toml"), _RULE_KIND)
    return model


def untrained_model(store_path: Path, form: Form) -> GeometricMean:
    """The shipped model, or the user's edited copy of it, whether or not a fitted model is switched on."""
    methods = (method for own in (*_own_rules(store_path), None) for method in Rulebook(own).methods(form))
    return next(method for method in methods if isinstance(method, GeometricMean) and method.rules.score == "hsi")

"""Switching a fitted model on and off as a store's `hsi`, and finding the model that a store uses."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from fieldkit.errors import DefinitionError, ModelError
from fieldkit.hsi.arithmetic.curves import ClassCurve
from fieldkit.hsi.arithmetic.saved import SavedModel
from fieldkit.hsi.fitted import load_hsi_model, save_hsi_model
from fieldkit.hsi.reaches import FORM
from fieldkit.hsi.restoration import supported_range
from fieldkit.hsi.scorer import FittedHsi
from fieldkit.hsi.units import converted
from fieldkit.overwrite import remove, replacing, together
from fieldkit.scoring import Rulebook
from fieldkit.scoring.own_rules import OwnRules
from fieldkit.scoring.suitability import GeometricMean
from fieldkit.store import project
from fieldkit.store.forms import find_form_at
from fieldkit.store.project_folder import RULES
from fieldkit.survey.form import Form

_NAME, _RULE_KIND = "hsi-fitted", "hsi in use"


@dataclass(frozen=True)
class ModelInUse:
    model: Path | None  # the store's copy of a fitted model; None for the model that needs no training
    trust: str | None
    notes: list[str]


def change_model_in_use(store_path: Path, saved: SavedModel | None, *, off: bool) -> ModelInUse:
    """Switch a model on, or the fitted one off, or neither; and say which is then in use."""
    notes = switch_on(store_path, saved) if saved else []
    if off and (kept := switch_off(store_path)):
        notes.append(f"Switched off. A copy of the model stays at {kept}.")
    path = model_in_use(store_path)
    return ModelInUse(path, load_hsi_model(path, OwnRules.beside(store_path).read).trust if path else None, notes)


def _own_hsi_rules(own: OwnRules) -> list[OwnRules]:
    """The user's other rule files for this score, each read alone so that a fault in ours cannot get in the way."""
    names = [name for name in sorted(own.files) if name.endswith(".toml") and name != f"{_NAME}.toml"]
    alone = [replace(own, files={name: own.files[name]}) for name in names]
    return [
        each
        for each in alone
        if any(rules.own_file and (rules.form, rules.score) == (FORM, "hsi") for rules in Rulebook(each).rule_sets)
    ]


def model_in_use(store_path: Path) -> Path | None:
    own = OwnRules.beside(store_path)
    return own.folder / f"{_NAME}.json" if f"{_NAME}.toml" in own.files else None


def switch_on(store_path: Path, saved: SavedModel) -> list[str]:
    """Keep a copy of the model beside the store, so that retraining the original changes no score. Gives any notes."""
    rule_file = project.catch_up_at(store_path) / RULES / f"{_NAME}.toml"
    for own in _own_hsi_rules(OwnRules.beside(store_path)):
        file = own.folder / next(iter(own.files))
        raise DefinitionError(f"{file} already gives this store's HSI. Move it out of that folder first.")
    form = find_form_at(FORM, store_path)
    _check_units(saved, form)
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
    if extras := [name for name in saved.model.used if form.fields.keys().isdisjoint(saved.keys[name])]:
        return [f"Not on the form, so skipped unless imported or set: {', '.join(extras)}."]
    return []


def _check_units(saved: SavedModel, form: Form) -> None:
    """A heading that states no unit is taken to have the form's, unless the values under it show otherwise."""
    for name in [] if saved.training.from_store else saved.model.used:
        field = next((form.fields[key] for key in saved.keys[name] if key in form.fields), None)
        if field and field.unit and field.usual and not isinstance(saved.model.curves[name], ClassCurve):
            low, high = converted(np.array(supported_range(saved, name)), field, name, field.key).tolist()
            if not any(number in field.usual for number in np.linspace(low, high)):
                raise ModelError(
                    f"The form has {field.key} in {field.unit}, usually {field.usual}, but the model's {name} would be"
                    f" {low:g} to {high:g} {field.unit}. Put the table's unit in that heading, and train again."
                )


def switch_off(store_path: Path) -> Path | None:
    """Gives the copy of the model that was in use. It is kept, since it may be the only one."""
    project.catch_up_at(store_path)
    if model := model_in_use(store_path):
        remove(model.with_suffix(".toml"), _RULE_KIND)
    return model


def chosen_model(
    given: SavedModel | None, store_path: Path | None, form: Form, *, untrained: bool = False
) -> SavedModel | GeometricMean:
    """The model that was given, or else the project's HSI, as `score` has it.

    That is the fitted model that is switched on, unless `untrained`; or else the user's or the shipped rules.
    """
    if given and untrained:
        raise ModelError("Give a model or --untrained, but not both.")
    if given:
        return given
    own = OwnRules.beside(store_path) if store_path else OwnRules()
    is_fitted = not untrained and f"{_NAME}.toml" in own.files
    rulebook = Rulebook(own if is_fitted else next(iter(_own_hsi_rules(own)), None))
    methods = (*rulebook.methods(form), *Rulebook().methods(form))
    method = next(each for each in methods if isinstance(each, FittedHsi | GeometricMean) and each.rules.score == "hsi")
    if dispute := rulebook.dispute(method.rules):
        raise DefinitionError(dispute)
    return method.rater.saved if isinstance(method, FittedHsi) else method

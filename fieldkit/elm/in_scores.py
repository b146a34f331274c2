"""Showing a model's predictions among a store's scores, by putting it with the store's rules."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from fieldkit.elm.arithmetic.model import FORMAT, KIND, Model, TargetModel
from fieldkit.elm.scorer import SCREENING
from fieldkit.elm.surveys import predictor_table, qhei_surveys
from fieldkit.errors import FileError, ModelError
from fieldkit.modelfile import save_model
from fieldkit.overwrite import remove, replacing, together
from fieldkit.scoring import Rulebook
from fieldkit.scoring.biotic_classes import class_limits
from fieldkit.scoring.own_rules import OwnRules
from fieldkit.store import Store, project
from fieldkit.store.project_folder import RULES
from fieldkit.survey.wording import some_of

_MODEL_COPY = "elm-model.json"
_FIRST_LINE = "# Written by 'fieldkit elm use'. 'fieldkit elm use --off' removes it."


def switch(store: Store, model: Model | None, *, off: bool) -> list[str]:
    """Put a model in use, or stop, or do neither. Gives the names of the predictions that now appear in scores."""
    if model:
        _use_model(model, store)
    elif off:
        _stop_using(store.path)
    return [path.stem for path in _our_rule_files(OwnRules.beside(store.path))]


def _our_rule_files(own: OwnRules) -> list[Path]:
    names = sorted(name for name in own.files if name.startswith("elm-") and name.endswith(".toml"))
    return [own.folder / name for name in names if _FIRST_LINE.encode() in own.files[name][:200]]


def _stop_using(store_path: Path, keep: Sequence[Path] = ()) -> None:
    """Remove only what `_use_model` wrote."""
    folder = project.catch_up_at(store_path) / RULES
    with together():
        for path in {*_our_rule_files(OwnRules.beside(store_path)), folder / _MODEL_COPY} - set(keep):
            remove(path, f"{KIND} model")
    with suppress(OSError):  # it is left when it holds anything else
        folder.rmdir()


def _use_model(model: Model, store: Store) -> None:
    """Copy the model beside the store's rules, in place of any earlier one, with a rule file for each target."""
    surveys = qhei_surveys(store, takes_a_table=False)
    table = predictor_table(model.features, surveys, Rulebook.beside(store.path), str(store.path))
    if missing := [name for name in model.features if not table.find(name)]:
        raise ModelError(f"This model cannot score QHEI surveys. They lack its predictors {some_of(missing)}.")
    folder = project.catch_up_at(store.path) / RULES
    rules = {folder / f"{_rule_name(target)}.toml": _rule_text(target, n) for n, target in enumerate(model.targets)}
    ours = _our_rule_files(OwnRules.beside(store.path))
    if foreign := [path for path in rules if path.exists() and path not in ours]:
        raise FileError(f"{foreign[0]} is a rule file of your own, so it is left alone. Rename it first.")
    with together():
        save_model(folder / _MODEL_COPY, KIND, FORMAT, model.to_data(), make_folder=True)
        for path, text in rules.items():
            with replacing(path, f"{KIND} model") as draft:
                draft.write_text(text, encoding="utf-8")
        _stop_using(store.path, keep=[*rules, folder / _MODEL_COPY])


def _rule_name(model: TargetModel) -> str:
    return "elm-" + re.sub(r"[\W_]+", "-", model.target.casefold().removeprefix("extra.")).strip("-")


def _rule_text(model: TargetModel, place: int) -> str:
    short = model.classes or model.target.removeprefix("extra.")
    settings = {
        "name": _rule_name(model),
        "title": f"{short} predicted by an Extreme Learning Machine",
        "short": short,
        "form": "qhei",
        "method": "elm",
        "order": 900 + place,  # after the QHEI, whose points it reads
        "model": _MODEL_COPY,
        "target": model.target,
        "trust": f"Predicted from habitat, and not measured. {model.record} {SCREENING}",
    }
    lines = [_FIRST_LINE, *(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in settings.items())]
    if model.classes:
        limits = (f'    {{ from = {start}, class = "{grade}" }},' for start, grade in class_limits(model.classes))
        lines += ["classes.list = [", *limits, "]"]
    return "\n".join(lines) + "\n"

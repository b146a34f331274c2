"""Fitting a habitat model to the store or to a table, and testing both methods on records that they have not seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePath

import numpy as np

from fieldkit.errors import FileError, ModelError
from fieldkit.hsi.arithmetic.additive import influence
from fieldkit.hsi.arithmetic.curves import (
    ClassCurve,
    Column,
    Columns,
    Curve,
    Flags,
    Floats,
    Integers,
    holds_numbers,
    observed,
)
from fieldkit.hsi.arithmetic.metrics import Metrics, mean_and_sd
from fieldkit.hsi.arithmetic.model import MODELS, Records
from fieldkit.hsi.arithmetic.saved import SavedModel, Training
from fieldkit.hsi.arithmetic.validation import FOLDS, METHODS, NO_GROUP, Fit, assign_folds, held_out
from fieldkit.hsi.places import Places, find_places, system_name
from fieldkit.hsi.reaches import Source, Stage
from fieldkit.hsi.scorer import bare_name, class_name
from fieldkit.hsi.variables import choose_features
from fieldkit.progress import Progress
from fieldkit.survey.form import extra_key
from fieldkit.survey.wording import counted, quoted, some_of

FEWEST, FEW = 10, 25  # presences, or absences: refuse below the first, and warn below the second


@dataclass(frozen=True)
class TrainOptions:
    method: str = "ensemble"
    presence: str | None = None
    stage: Stage = "pooled"
    features: Sequence[str] = ()
    classes: Sequence[str] = ()  # columns of numbers that are codes, not amounts
    group: str | None = None
    curves: Mapping[str, Curve] = field(default_factory=dict)  # used as they are, by the chosen method
    models: int = MODELS
    folds: int = FOLDS
    crs: str | None = None
    seed: int = 0


def train(source: Source, options: TrainOptions | None = None, progress: Progress = lambda *_: None) -> SavedModel:
    options, table = options or TrainOptions(), source.table
    outcomes, target = source.outcomes(options.presence, options.stage)
    what = quoted(target) if target else f"{options.stage} trout".removeprefix("pooled ")
    known = ~np.isnan(outcomes)
    present = outcomes[known] == 1
    _require_both(source, what, present, unknown=int((~known).sum()))

    group = table.require(options.group) if options.group else None
    given = _by_heading(source, options.curves)
    classes = [*map(table.require, options.classes), *(name for name in given if isinstance(given[name], ClassCurve))]
    named = [table.require(name) for name in options.features]
    columns, left_out, notes = choose_features(
        source, known, present, named=named, also=given, classes=classes, target=target, group=group
    )
    given = {name: _suited(source, name, given[name], columns, known, notes) for name in given if name in columns}
    complete = np.all([observed(column) for column in columns.values()], axis=0)
    notes += _size_notes(options.method, columns, present, complete) + _outlier_notes(columns, present)

    places = find_places(source, options.crs)
    sites, folds_by = _sites(source, places)
    records = Records(columns, present, sites[known], places.points_m()[known] if places.placed.any() else None)
    notes += _place_notes(places, known) if options.method == "ensemble" else []
    groups = _groups(source, group, known, notes) if group else records.sites
    folds = assign_folds(groups, present, options.folds, options.seed)
    if given:
        notes.append("Cross-validation cannot refit given curves. If they came from these records, it flatters them.")

    fits = {name: partial(fit, models=options.models, random_state=options.seed) for name, fit in METHODS.items()}
    fits[options.method] = partial(fits[options.method], given=given)
    model, own_fits = fits[options.method](records)
    tested = _cross_validate(records, folds, fits, progress, notes)
    training = Training(
        source=PurePath(table.source).name,
        from_store=bool(source.surveys),
        target=what,
        seed=options.seed,
        models=options.models,
        presences=int(present.sum()),
        absences=int((~present).sum()),
        unknown=int((~known).sum()),
        complete_presences=int((complete & present).sum()),
        complete_absences=int((complete & ~present).sum()),
        given_curves=list(given),
        left_out=left_out,
        folds_by=group or folds_by,
        folds=tested,
        fit=mean_and_sd(own_fits),
        influence=influence(model, columns) if model.support is None else {},
        notes=notes,
    )
    keys = {name: source.keys_of(name, numeric=holds_numbers(columns[name])) for name in model.curves}
    return SavedModel(model, keys, training)


def _require_both(source: Source, what: str, present: Flags, unknown: int) -> None:
    for noun, count in (("presence", int(present.sum())), ("absence", int((~present).sum()))):
        if count < FEWEST:
            found = f"only {counted(count, noun)}" if count else f"no {noun}s"
            unused = f" Not counted: {counted(unknown, 'visit')} not fished, or with no result for {what}."
            raise ModelError(
                f"{source.table.source} has {found} of {what}. A model needs at least {FEWEST} presences and {FEWEST}"
                f" absences.{unused * bool(unknown)} Without --model, 'fieldkit hsi score' needs no training."
            )


def _by_heading(source: Source, curves: Mapping[str, Curve]) -> dict[str, Curve]:
    found = {}
    for name, curve in curves.items():
        own = source.field_of(name)
        headings = source.headings_for(name, [extra_key(name), *([own.key] if own else [])])
        exact = [name] if name in source.table.columns else []
        found[next(iter(exact + headings), None) or source.table.require(name)] = curve
    return found


def _suited(
    source: Source, name: str, curve: Curve, columns: dict[str, Column], known: Flags, notes: list[str]
) -> Curve:
    """A given curve in the spelling of the data, which is read again as numbers if the curve is for numbers."""
    if not isinstance(curve, ClassCurve):
        columns[name] = source.numbers([name])[known]
        return curve
    seen = set(columns[name].tolist()) - {""}
    classes = tuple(class_name(each, seen, source.field_of(name)) for each in curve.classes)
    if len(set(classes)) < len(classes):
        raise FileError(f"The given curve of {name} lists one class under two spellings: {some_of(curve.classes)}.")
    if lacking := sorted(seen - set(classes)):
        notes.append(f"The given curve of {name} has no suitability for {some_of(lacking)}, which counts as missing.")
        columns[name] = np.where(np.isin(columns[name], lacking), "", columns[name])
    return replace(curve, classes=classes)


def _size_notes(method: str, columns: Columns, present: Flags, complete: Flags) -> list[str]:
    """The ensemble draws on complete records alone; the additive model uses them all."""
    usable = present[complete] if method == "ensemble" else present
    presences, absences = int(usable.sum()), int((~usable).sum())
    counts = f"{counted(presences, 'presence')} and {counted(absences, 'absence')}"
    if min(presences, absences) < FEWEST:
        gaps = sorted(((int((~observed(column)).sum()), name) for name, column in columns.items()), reverse=True)
        raise ModelError(
            f"Only {counts} are complete in every variable, and the ensemble needs {FEWEST} of each. Most gaps:"
            f" {some_of([f'{name} {count:,}' for count, name in gaps if count], 4)}. Name fewer variables with"
            " --features, or use --method additive, which takes incomplete records."
        )
    few = f"There are only {counts} to learn from. With under {FEW} of either, expect an unsteady model."
    return [few] * (min(presences, absences) < FEW)


def _outlier_notes(columns: Columns, present: Flags) -> list[str]:
    """A curve runs out to the most extreme presence, so one slip, or a -999, stretches it."""
    notes = []
    for name, column in columns.items():
        values = np.unique(column[observed(column) & present])
        if holds_numbers(column) and len(values) >= 10:
            gaps = {values[0]: values[1] - values[0], values[-1]: values[-1] - values[-2]}
            far = [value for value, gap in gaps.items() if gap > 5 * (values[-2] - values[1])]
            notes += [f"{name} {value:g} lies far from every other presence, and stretches its curve." for value in far]
    return notes


def _place_notes(places: Places, known: Flags) -> list[str]:
    if not places.placed.any():
        return ["There are no positions, so every absence is equally likely to be drawn."]
    notes = []
    if len(places.systems) > 1:
        systems = ", ".join(map(system_name, places.systems))
        notes.append(f"The positions mix coordinate systems ({systems}). All were converted to measure distances.")
    if lacking := int((~places.placed & known).sum()):
        notes.append(f"Without a position, and so drawn with a middling weight: {counted(lacking, 'record')}.")
    return notes


def _codes(labels: Sequence[object]) -> Integers:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels], dtype=np.intp)


def _sites(source: Source, places: Places) -> tuple[Integers, str]:
    """A row's site is its name, else its position, else the row itself."""
    points: list[Floats] = np.column_stack([places.x, places.y]).tolist()
    rows = enumerate(zip(source.cells(source.site_heading), places.placed, points, strict=True))
    labels = [bare_name(name) or (tuple(point) if placed else row) for row, (name, placed, point) in rows]
    return _codes(labels), "site" if source.site_heading else "position" if places.placed.any() else "row"


def _groups(source: Source, heading: str, known: Flags, notes: list[str]) -> Integers:
    names = source.classes([heading], (), None)[known]
    groups = np.where(names == "", NO_GROUP, _codes(names.tolist()))
    if len(set(groups.tolist()) - {NO_GROUP}) < 2:
        raise ModelError(f"--group needs two or more groups, and {quoted(heading)} does not have them.")
    if lacking := int((groups == NO_GROUP).sum()):
        notes.append(f"In the model, but not in the cross-validation: {counted(lacking, 'record')} with no {heading}.")
    return groups


def _cross_validate(
    records: Records,
    folds: Integers,
    fits: Mapping[str, Fit],
    progress: Progress,
    notes: list[str],
) -> dict[str, list[Metrics]]:
    count, tested = len(set(folds.tolist()) - {NO_GROUP}), {}
    for done, (method, fit) in enumerate(fits.items()):
        runs: list[Metrics] = []
        for number, run in enumerate(held_out(records, folds, fit), 1):
            runs += [run] if run else []
            progress(done * count + number, len(fits) * count)
        if untested := count - sum(run["auc"] is not None for run in runs):
            notes.append(f"{method}: {untested} of {count} folds lacked presences or absences, and gave no AUC.")
        tested[method] = runs
    return tested

"""Fitting a habitat model to the store or to a table, and testing both methods on records that they have not seen."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePath

import numpy as np

from fieldkit.arguments import LARGEST_SEED, whole_number
from fieldkit.errors import FileError, ModelError
from fieldkit.hsi.arithmetic.additive import influence
from fieldkit.hsi.arithmetic.curves import (
    ClassCurve,
    Curve,
    Flags,
    Floats,
    Integers,
    Values,
    ValuesByName,
    holds_numbers,
    observed,
)
from fieldkit.hsi.arithmetic.evidence import evidence_of
from fieldkit.hsi.arithmetic.metrics import Metrics, mean_and_sd
from fieldkit.hsi.arithmetic.model import MODELS, Records
from fieldkit.hsi.arithmetic.saved import SavedModel, Training
from fieldkit.hsi.arithmetic.screening import Correlation, correlations, outliers, redundant
from fieldkit.hsi.arithmetic.validation import FOLDS, METHODS, NO_GROUP, Fit, assign_folds, better_method, held_out
from fieldkit.hsi.habitat_model import HabitatModel
from fieldkit.hsi.places import Grid, Places, find_places, system_name
from fieldkit.hsi.reaches import STAGES, Reaches
from fieldkit.hsi.spelling import MISSING, class_name
from fieldkit.hsi.variables import Features, choose_features
from fieldkit.importers.roles import NAMES, has_role
from fieldkit.importers.visits import group_visits
from fieldkit.progress import Progress
from fieldkit.survey.form import EXTRA, extra_key
from fieldkit.survey.wording import bare_name, counted, quoted, some_of

FEWEST, FEW = 10, 25  # presences, or absences: refuse below the first, and warn below the second


@dataclass(frozen=True)
class TrainOptions:
    method: str = "best"  # whichever does better on records that it has not seen
    presence: str | None = None
    stage: str = "pooled"
    features: Sequence[str] = ()
    classes: Sequence[str] = ()  # columns of numbers that are codes, not amounts
    group: str | None = None
    curves: Mapping[str, Curve] = field(default_factory=dict)  # used as they are
    restorable: Sequence[str] = ()
    unrestorable: Sequence[str] = ()
    drop_correlated: bool = False
    keep_outliers: bool = False
    models: int = MODELS
    folds: int = FOLDS
    grid: Grid = field(default_factory=Grid)
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in ("best", *METHODS):
            raise ModelError(f"The method is best, {' or '.join(METHODS)}, and not {quoted(str(self.method))}.")
        if self.stage not in STAGES:
            raise ModelError(f"The stage is one of {', '.join(STAGES)}, and not {quoted(str(self.stage))}.")
        whole_number("models", self.models, 2, 1000)
        whole_number("folds", self.folds, 2, 20)
        whole_number("seed", self.seed, 0, LARGEST_SEED)


def train_model(reaches: Reaches, options: TrainOptions, progress: Progress | None = None) -> HabitatModel:
    if options.stage != "pooled" and (options.presence or not reaches.surveys):
        raise ModelError("--stage reads the store's catch. Otherwise, name that stage's column with --presence.")
    reaches = reaches.observed_only()
    table = reaches.table
    outcomes, target = reaches.outcomes(options.presence, options.stage)
    what = quoted(target) if target else f"{options.stage} trout".removeprefix("pooled ")
    known = ~np.isnan(outcomes)
    present = outcomes[known] == 1
    _require_both(reaches, what, present, unknown=int((~known).sum()))

    group = table.require(options.group) if options.group else None
    given = _by_heading(reaches, options.curves)
    classes = [*map(table.require, options.classes), *(name for name in given if isinstance(given[name], ClassCurve))]
    named = [table.require(name) for name in options.features]
    features = choose_features(
        reaches, known, present, named=named, also=given, classes=classes, target=target, group=group
    )
    columns, left_out, notes = features
    given = {name: _suited(reaches, name, given[name], columns, known, notes) for name in given if name in columns}
    pairs = _screen(features, present, options, keep=given)
    restorable = _restorable(reaches, options, columns)
    complete = np.all([observed(column) for column in columns.values()], axis=0)
    _check_size(options.method, columns, present, complete)

    places = find_places(reaches, options.grid)
    sites, folds_by = _sites(reaches, places, notes)
    records = Records(columns, present, sites[known], places.points_m()[known] if places.placed.any() else None)
    groups = _groups(reaches, group, known, notes) if group else records.sites
    folds = assign_folds(groups, present, options.folds, options.seed)
    if given:
        notes.append("Cross-validation cannot refit given curves. If they came from these records, it flatters them.")

    settings = {"given": given, "models": options.models, "random_state": options.seed}
    fits = {name: partial(fit, **settings) for name, fit in METHODS.items()}
    tested = _cross_validate(records, folds, fits, progress, notes)
    method, why_saved = _chosen_method(options.method, tested, present[complete])
    model, own_fits = fits[method](records)
    if method == "ensemble":
        notes[:0] = _size_notes(present[complete]) + _place_notes(places, known)
    else:
        notes[:0] = _size_notes(present)
    training = Training(
        source=PurePath(table.source).name,
        from_store=bool(reaches.surveys),
        target=what,
        seed=int(options.seed),
        models=int(options.models),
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
        why_saved=why_saved,
        restorable=restorable,
        correlations=pairs,
    )
    evidence = {name: seen for name, seen in evidence_of(records).items() if name in model.curves}
    keys = {name: reaches.keys_of(name, numeric=holds_numbers(columns[name])) for name in model.curves}
    taken: dict[str, Sequence[str | None]] = {
        "presence": [target],
        "the effort": [table.find("fished")],
        "the site": reaches.site_headings,
        "the group": [group],
        "the position": places.headings,
        "variables": list(columns),
    }
    return HabitatModel(SavedModel(model, keys, training, evidence), reaches.columns_taken(taken))


def _require_both(reaches: Reaches, what: str, present: Flags, unknown: int) -> None:
    for noun, count in (("presence", int(present.sum())), ("absence", int((~present).sum()))):
        if count < FEWEST:
            found = f"only {counted(count, noun)}" if count else f"no {noun}s"
            unused = ""
            if unknown:
                unused = f" Not counted: {counted(unknown, 'visit')} not fished, or with no result for {what}."
            raise ModelError(
                f"{reaches.table.source} has {found} of {what}. A model needs at least {FEWEST} presences and {FEWEST}"
                f" absences.{unused} 'fieldkit hsi score --untrained' needs no training."
            )


def _by_heading(reaches: Reaches, curves: Mapping[str, Curve]) -> dict[str, Curve]:
    found = {}
    for name, curve in curves.items():
        own = reaches.field_of(name)
        headings = reaches.headings_for(name, [extra_key(name), *([own.key] if own else [])])
        exact = [name] if name in reaches.table.columns else []
        found[next(iter(exact + headings), None) or reaches.table.require(name)] = curve
    return found


def _suited(
    reaches: Reaches, name: str, curve: Curve, columns: dict[str, Values], known: Flags, notes: list[str]
) -> Curve:
    """A given curve in the spelling of the data, which is read again as numbers if the curve is for numbers."""
    if not isinstance(curve, ClassCurve):
        columns[name] = reaches.numbers([name])[known]
        return curve
    seen = set(columns[name].tolist()) - {""}
    classes = tuple(class_name(each, seen, reaches.field_of(name)) for each in curve.classes)
    if len(set(classes)) < len(classes):
        raise FileError(f"The given curve of {name} lists one class under two spellings: {some_of(curve.classes)}.")
    if lacking := sorted(seen - set(classes)):
        notes.append(f"The given curve of {name} has no suitability for {some_of(lacking)}, which counts as missing.")
        columns[name] = np.where(np.isin(columns[name], lacking), "", columns[name])
    return replace(curve, classes=classes)


def _screen(features: Features, present: Flags, options: TrainOptions, keep: Collection[str]) -> list[Correlation]:
    """Blank the values that can only be slips, and drop correlated variables if asked. Gives every correlation."""
    columns = features.columns
    for name in [] if options.keep_outliers else columns:
        for value in outliers(columns[name]):
            if (observed(columns[name]) & (columns[name] != value) & present).any():
                columns[name] = np.where(columns[name] == value, np.nan, columns[name])
                features.notes.append(f"{name} {value:g} lies far from every other value, and was taken as missing.")
    pairs = correlations(columns)
    if options.drop_correlated:
        gaps = {name: int((~observed(column)).sum()) for name, column in columns.items()}
        for name, pair in redundant(pairs, gaps, keep).items():
            other = pair.other if name == pair.variable else pair.variable
            features.left_out[name] = f"correlated with {other.removeprefix(EXTRA)}"
            del columns[name]
    return pairs


def _restorable(reaches: Reaches, options: TrainOptions, variables: Collection[str]) -> dict[str, bool]:
    can, cannot = ([*map(reaches.table.require, names)] for names in (options.restorable, options.unrestorable))
    if both := [name for name in can if name in cannot]:
        raise ModelError(f"{some_of(both)} cannot be under both --restorable and --unrestorable.")
    if others := [name for name in (*can, *cannot) if name not in variables]:
        raise ModelError(f"The model has no variable {quoted(others[0])}. It has {some_of(list(variables), 20)}.")
    return {name: name in can for name in (*can, *cannot)}


def _fewer(present: Flags) -> int:
    """The number of presences or of absences, whichever is less."""
    return int(min(present.sum(), (~present).sum()))


def _counts(present: Flags) -> str:
    return f"{counted(int(present.sum()), 'presence')} and {counted(int((~present).sum()), 'absence')}"


def _check_size(method: str, columns: ValuesByName, present: Flags, complete: Flags) -> None:
    """The ensemble draws on complete records alone; the additive model uses them all."""
    if method == "ensemble" and _fewer(present[complete]) < FEWEST:
        gaps = sorted(((int((~observed(column)).sum()), name) for name, column in columns.items()), reverse=True)
        raise ModelError(
            f"Only {_counts(present[complete])} are complete in every variable, and the ensemble needs {FEWEST} of"
            f" each. Most gaps: {some_of([f'{name} {count:,}' for count, name in gaps if count], 4)}. Name fewer"
            " variables with --features, or use --method additive, which takes incomplete records."
        )


def _chosen_method(asked: str, tested: Mapping[str, list[Metrics]], present_if_complete: Flags) -> tuple[str, str]:
    """The method to save, and why, unless the user chose it."""
    if asked in METHODS:
        return asked, ""
    if _fewer(present_if_complete) < FEWEST:
        return "additive", f"the ensemble needs {FEWEST} presences and {FEWEST} absences with no gaps"
    return better_method(tested)


def _size_notes(present: Flags) -> list[str]:
    if _fewer(present) >= FEW:
        return []
    return [f"There are only {_counts(present)} to learn from. With under {FEW} of either, expect an unsteady model."]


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


def _sites(reaches: Reaches, places: Places, notes: list[str]) -> tuple[Integers, str]:
    """A number for each row's site, and what told the sites apart: their names, else their positions, else the rows."""
    points: list[Floats] = np.column_stack([places.x, places.y]).tolist()
    first = reaches.cells(reaches.site_heading)
    columns = {heading: _names(reaches, heading).tolist() for heading in reaches.site_headings[1:]}
    names = [name or (str(points[row]) if places.placed[row] else "") for row, name in enumerate(first)]
    visits = group_visits({reaches.site_heading or "position": names, **columns}, len(names))
    for heading in reaches.site_headings:
        if heading not in visits.columns and any(reaches.cells(heading)):
            notes.append(f"{heading} would join nearly all of the sites, so it is not used to group the visits.")
    sites = np.array(visits.site_numbers, dtype=np.intp)
    if reaches.site_heading:
        return sites, "site"
    return sites, "position" if places.placed.any() else "row"


def _names(reaches: Reaches, heading: str) -> Values:
    """A column of names, in which 1.1 and 1.10 differ."""
    return np.array(["" if name in MISSING else name for name in map(bare_name, reaches.cells(heading))])


def _groups(reaches: Reaches, heading: str, known: Flags, notes: list[str]) -> Integers:
    every = _names(reaches, heading) if has_role(heading, *NAMES) else reaches.classes([heading], (), None)
    names = every[known]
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
    progress: Progress | None,
    notes: list[str],
) -> dict[str, list[Metrics]]:
    count, tested = len(set(folds.tolist()) - {NO_GROUP}), {}
    for done, (method, fit) in enumerate(fits.items()):
        runs: list[Metrics] = []
        for number, run in enumerate(held_out(records, folds, fit), 1):
            if run:
                runs.append(run)
            if progress:
                progress(done * count + number, len(fits) * count)
        if untested := count - sum(run["auc"] is not None for run in runs):
            notes.append(f"{method}: {untested} of {count} folds lacked presences or absences, and gave no AUC.")
        tested[method] = runs
    return tested

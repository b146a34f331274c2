"""From a table, or the store's QHEI surveys, to the rows and predictors that a model learns from."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fieldkit.elm.arithmetic.model import too_many_gaps
from fieldkit.elm.arithmetic.network import Floats, Integers
from fieldkit.elm.predictors import AN_ID, why_not_a_predictor
from fieldkit.elm.scorer import INPUTS, TOTAL_INPUT, input_label, paper_inputs
from fieldkit.errors import FileError, ModelError, StoreError
from fieldkit.importers.datatable import DataTable, survey_table
from fieldkit.importers.headings import NOT_A_NUMBER
from fieldkit.inverts.counts import SITE_NAMES, first_column
from fieldkit.scoring import Rulebook
from fieldkit.scoring.biotic_classes import INDEX_COLUMN
from fieldkit.scoring.qhei import COMPONENTS, Qhei
from fieldkit.store import Store
from fieldkit.survey.form import Form
from fieldkit.survey.numbers import format_number
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted, quoted, some_of, squash

DEFAULT_TARGETS = ("hbi", "richness")
LEAST_ROWS, LEAST_SITES, MOST_PREDICTORS = 15, 5, 300

_LARGEST = 1e30  # far past any measurement, and small enough to be cubed
_NEAR_COPY = 0.98  # a correlation with the target
_PLACES = (*SITE_NAMES, "location", "location id", "locality", "plot", "plot id", "stn")


def qhei_surveys(store: Store, names: Sequence[str] = ()) -> list[Survey]:
    surveys = list(map(store.survey, names) if names else store.surveys(entry.id for entry in store.entries("qhei")))
    if others := [survey.title for survey in surveys if survey.form.name != "qhei"]:
        raise StoreError(f"The model reads QHEI surveys, and {some_of(others)} is not one.")
    if not surveys:
        raise StoreError(f"{store.path} has no QHEI surveys. To work on a table instead, give --table FILE.")
    return surveys


def qhei_method(rulebook: Rulebook, form: Form) -> Qhei:
    for method in rulebook.methods(form):
        if isinstance(method, Qhei):
            return method
    raise ModelError("No rule set in force gives the QHEI points that the model reads.")


def qhei_table(surveys: Sequence[Survey], rulebook: Rulebook, source: str, *, inferred: bool = False) -> DataTable:
    """The surveys' answers, followed by X1-X31 and the QHEI total."""
    rows = []
    for survey in surveys:
        answers = survey.answers if inferred else survey.observed
        method = qhei_method(rulebook, survey.form)
        total = method.score(answers, {})
        row = paper_inputs(method.component_points(answers), answers)
        rows.append(row if total.gaps or total.value is None else row | {TOTAL_INPUT: float(total.value)})
    columns = {n: [format_number(row[n]) if n in row else "" for row in rows] for n in (*INPUTS, TOTAL_INPUT)}
    return survey_table(surveys, source, inferred=inferred).with_columns(columns)


def _without_percent_signs(table: DataTable, columns: Iterable[str]) -> DataTable:
    """45% is read as 45, where the whole column is written so. Beside a bare 0.45 it stays an error."""
    bare = {}
    for name in columns:
        cells = table.columns[name]
        if all(cell.endswith("%") or cell.lower() in ("", *NOT_A_NUMBER) for cell in cells):
            bare[name] = [cell.removesuffix("%").rstrip() for cell in cells]
    return table.with_columns(bare)


def numbers(table: DataTable, columns: Sequence[str]) -> Floats:
    """Rows by columns, with NaN for a gap."""
    table = _without_percent_signs(table, columns)
    values = np.column_stack([table.numbers(name) for name in columns])
    for row, column in np.argwhere(np.abs(values) > _LARGEST)[:1]:
        raise FileError(f"{table.source}, column {quoted(columns[column])}, {table.places[row]}: it is far too large.")
    return values


@dataclass(frozen=True)
class Choice:
    """What a user has asked for. Whatever is left empty takes its default."""

    targets: Sequence[str] = ()
    features: Sequence[str] = ()
    exclude: Sequence[str] = ()
    group: str | None = None  # "none" makes every row a site of its own
    classes: str | None = None


@dataclass(frozen=True)
class Study:
    """All that one target is learnt from."""

    target: str
    features: list[str]
    inputs: Floats
    observed: Floats
    sites: Integers
    places: list[str]
    group: str | None
    classes: str | None
    left_out: dict[str, list[str]]  # columns, by the reason
    notes: list[str]
    is_qhei: bool  # so X7 means sinuosity

    @property
    def labels(self) -> list[str]:
        return list(map(input_label, self.features)) if self.is_qhei else self.features

    @property
    def site_count(self) -> int:
        return len(np.unique(self.sites))

    @property
    def gaps(self) -> dict[str, int]:
        return {name: int(n) for name, n in zip(self.features, np.isnan(self.inputs).sum(axis=0), strict=True) if n}


def studies(table: DataTable, choice: Choice, *, from_store: bool = False) -> list[Study]:
    """One for each target, from the rows that have a value of it."""
    table = _without_percent_signs(table, table.columns)
    targets = list(dict.fromkeys(map(table.require, choice.targets))) or _default_targets(table, from_store)
    excluded = set(map(table.require, choice.exclude))
    group = _group(table, choice.group)
    left_out: dict[str, list[str]] = defaultdict(list)
    features = list(dict.fromkeys(map(table.require, choice.features)))
    if both := [name for name in features if name in targets]:
        raise ModelError(f"{quoted(both[0])} is a target, so it cannot be a predictor too.")
    if not features:
        for name in INPUTS if from_store else table.columns:
            if name in (*targets, *excluded):
                continue
            reason = AN_ID if name == group else why_not_a_predictor(table, name, targets)
            (left_out[reason] if reason and not from_store else features).append(name)
    features = [name for name in features if name not in excluded]
    if len(features) > MOST_PREDICTORS:
        raise ModelError(f"{len(features):,} predictors are over the limit of {MOST_PREDICTORS}. Use --features.")
    _need_predictors(table, features, left_out)
    inputs, sites, is_qhei = numbers(table, features), _sites(table, group), COMPONENTS.keys() <= table.columns.keys()
    whole = Study("", features, inputs, np.empty(0), sites, table.places, group, None, left_out, [], is_qhei)
    return [_study(table, whole, target, choice) for target in targets]


def _default_targets(table: DataTable, from_store: bool) -> list[str]:
    targets = [name for name in map(table.find, DEFAULT_TARGETS) if name and any(table.columns[name])]
    if not targets:
        attach = " Attach some with 'fieldkit hbi FILE --attach', or name" if from_store else " Name"
        raise ModelError(f"{table.source} has no hbi or richness to learn from.{attach} another column with --target.")
    return targets


def _group(table: DataTable, name: str | None) -> str | None:
    if name is None:
        return first_column(table, _PLACES)
    return None if name.casefold() == "none" else table.require(name)


def _sites(table: DataTable, group: str | None) -> Integers:
    """A number for each row's site. A row that names none stands alone."""
    seen: dict[str | int, int] = {}
    names = table.columns[group] if group else [""] * len(table)
    return np.array([seen.setdefault(name.casefold() or row, len(seen)) for row, name in enumerate(names)], np.intp)


def _need_predictors(table: DataTable, features: Sequence[str], left_out: dict[str, list[str]]) -> None:
    if not features:
        why = "".join(f" Left out as {reason}: {some_of(names)}." for reason, names in left_out.items())
        raise ModelError(f"{table.source} has no column to predict from.{why} Name some with --features.")


def _study(table: DataTable, whole: Study, target: str, choice: Choice) -> Study:
    observed = numbers(table, [target])[:, 0]
    measured = ~np.isnan(observed)
    _need_rows(table, target, whole, measured)
    inputs, left_out = whole.inputs, {reason: list(names) for reason, names in whole.left_out.items()}
    # Rows with no predictor at all, such as surveys that hold only recorded scores, do not count against a column.
    begun = measured & ~np.isnan(inputs).all(axis=1)
    kept = []
    for n, name in enumerate(whole.features):
        if reason := _why_useless(inputs[begun, n], named=bool(choice.features)):
            left_out.setdefault(reason, []).append(name)
        else:
            kept.append(n)
    features = [whole.features[n] for n in kept]
    _need_predictors(table, features, left_out)
    rows = measured & ~too_many_gaps(inputs[:, kept])
    notes = [f"Passed over {counted(int((~measured).sum()), 'row')} with no {target}."] * (not measured.all())
    if sparse := [table.places[row] for row in np.flatnonzero(measured & ~rows)]:
        notes.append(f"Passed over {counted(len(sparse), 'row')} lacking most predictors: {some_of(sparse, 3)}.")
    _need_rows(table, target, whole, rows)
    if not np.ptp(observed[rows]):
        raise ModelError(f"{target} is {observed[rows][0]:g} in every row, so there is nothing to learn.")
    study = replace(
        whole,
        target=target,
        features=features,
        inputs=inputs[rows][:, kept],
        observed=observed[rows],
        sites=whole.sites[rows],
        places=[table.places[row] for row in np.flatnonzero(rows)],
        classes=choice.classes or _classes(table, target, np.flatnonzero(rows), observed[rows]),
        left_out=left_out,
    )
    return replace(study, notes=[*notes, *_near_copies(study)])


def _why_useless(values: Floats, *, named: bool) -> str | None:
    present = values[~np.isnan(values)]
    if not len(present):
        return "empty"
    if not np.ptp(present):
        return "constant"
    return "mostly empty" if 2 * len(present) < len(values) and not named else None


def _need_rows(table: DataTable, target: str, whole: Study, rows: np.ndarray) -> None:
    count, sites = int(rows.sum()), len(np.unique(whole.sites[rows]))
    if count < LEAST_ROWS:
        raise ModelError(
            f"Too few rows: {table.source} has {count} with {target} and most of the predictors. A model needs at"
            f" least {LEAST_ROWS}, and 50 or more to be of much use."
        )
    if sites < LEAST_SITES:
        raise ModelError(
            f"Too few sites: the column {quoted(whole.group or '')} names {sites}, and cross-validation needs"
            f" {LEAST_SITES}. If another column names the sites, give it with --group; if every row is a site of its"
            " own, give --group none."
        )


def _classes(table: DataTable, target: str, rows: Integers, observed: Floats) -> str | None:
    """HBI or FBI, for a target that is one. `fieldkit hbi` notes which beside its results."""
    index = squash(target).removeprefix("extra").upper()
    if index not in ("HBI", "FBI") or observed.min() < 0 or observed.max() > 10:
        return None
    column = table.find(INDEX_COLUMN)
    noted = {table.columns[column][row].upper() for row in rows} & {"HBI", "FBI"} if column else set()
    if len(noted) > 1:
        raise ModelError(
            f"{target} holds an HBI in some rows and an FBI in others (see {column}), and the two are not on one scale."
            " Work them all out with one tolerance table, or accept the mixture with --index hbi or --index fbi."
        )
    return noted.pop() if noted else index


def _near_copies(study: Study) -> Iterable[str]:
    for name, values in zip(study.features, study.inputs.T, strict=True):
        known = ~np.isnan(values)
        pairs = values[known], study.observed[known]
        if known.sum() >= LEAST_ROWS and np.ptp(pairs, axis=1).all() and abs(np.corrcoef(*pairs)[0, 1]) > _NEAR_COPY:
            yield f"{name} follows {study.target} almost exactly. If it is worked out from it, give it to --ignore."

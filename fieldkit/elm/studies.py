"""From a table to the rows and predictors that a model learns from."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from fieldkit.elm.arithmetic.model import too_many_gaps
from fieldkit.elm.arithmetic.network import Floats, Integers
from fieldkit.elm.cells import numbers, without_percent_signs
from fieldkit.elm.inputs import INPUTS, input_label
from fieldkit.elm.predictors import AN_ID, why_not_a_predictor
from fieldkit.errors import ModelError
from fieldkit.importers.datatable import DataTable
from fieldkit.importers.roles import Role, headings_for
from fieldkit.importers.visits import FEWEST_SITES, group_visits, site_numbers
from fieldkit.scoring.biotic_classes import INDEX_COLUMN
from fieldkit.scoring.marks import without_inferred
from fieldkit.scoring.qhei import COMPONENTS
from fieldkit.survey.wording import counted, quoted, some_of, squash

DEFAULT_TARGETS = ("hbi", "richness")
LEAST_ROWS, MOST_PREDICTORS = 15, 300

_NEAR_COPY = 0.98  # a correlation with the target. Two samples of one site agree less well than this


@dataclass(frozen=True)
class Choice:
    """What a user has asked for. Whatever is left empty takes its default."""

    targets: Sequence[str] = ()
    features: Sequence[str] = ()
    ignore: Sequence[str] = ()
    group: str | None = None  # "none" makes every row a site of its own
    classes: str | None = None
    reduce: str | None = None  # the ranking by which only ten of the predictors are kept


@dataclass(frozen=True)
class Study:
    """All that one target is learnt from."""

    target: str
    features: list[str]
    inputs: Floats
    observed: Floats
    sites: Integers
    places: list[str]
    site_columns: list[str]
    classes: str | None
    left_out: dict[str, list[str]]  # columns, by the reason
    notes: list[str]
    is_qhei: bool  # so X7 means sinuosity
    other_targets: dict[str, Floats] = field(default_factory=dict)  # in the same rows, for the correlation matrix
    own_rules: str | None = None  # the project's QHEI rule file, if that gave points to some predictor

    def label(self, name: str) -> str:
        return input_label(name) if self.is_qhei else name

    @property
    def labels(self) -> list[str]:
        return list(map(self.label, self.features))

    @property
    def group(self) -> str | None:
        """The site columns, as `--group` takes them."""
        return ",".join(self.site_columns) or None

    @property
    def site_count(self) -> int:
        return len(np.unique(self.sites))

    @property
    def gaps(self) -> dict[str, int]:
        return {name: int(n) for name, n in zip(self.features, np.isnan(self.inputs).sum(axis=0), strict=True) if n}


def studies(table: DataTable, choice: Choice, *, from_store: bool = False) -> list[Study]:
    """One for each target, from the rows that have a value of it."""
    table = without_percent_signs(without_inferred(table), table.columns)
    targets = list(dict.fromkeys(map(table.require, choice.targets))) or _default_targets(table, from_store)
    ignored = set(map(table.require, choice.ignore))
    if from_store and choice.group is None:
        by_site = ["site"] if "site" in table.columns else []
    else:
        by_site = _site_columns(table, choice.group)
    left_out: dict[str, list[str]] = defaultdict(list)
    features = list(dict.fromkeys(map(table.require, choice.features)))
    if both := [name for name in features if name in targets]:
        raise ModelError(f"{quoted(both[0])} is a target, so it cannot be a predictor too.")
    if not features and from_store:
        features = [name for name in INPUTS if name not in targets]
    elif not features:
        for name in table.columns:
            if name in (*targets, *ignored):
                continue
            if reason := AN_ID if name in by_site else why_not_a_predictor(table, name, targets):
                left_out[reason].append(name)
            else:
                features.append(name)
    features = [name for name in features if name not in ignored]
    if len(features) > MOST_PREDICTORS:
        raise ModelError(f"{len(features):,} predictors are over the limit of {MOST_PREDICTORS}. Use --features.")
    _need_predictors(table, features, left_out)
    whole = Study(
        target="",
        features=features,
        inputs=numbers(table, features),
        observed=np.empty(0),
        sites=np.array(site_numbers([table.columns[name] for name in by_site], len(table)), np.intp),
        places=table.places,
        site_columns=by_site,
        classes=None,
        left_out=left_out,
        notes=[],
        is_qhei=COMPONENTS.keys() <= table.columns.keys(),
        other_targets={target: numbers(table, [target])[:, 0] for target in targets},
    )
    return [_study(table, whole, target, choice, from_store) for target in targets]


def _site_columns(table: DataTable, group: str | None) -> list[str]:
    """Those that `--group` names, or by default those whose headings say so."""
    if group is None:
        usual = {name: table.columns[name] for name in headings_for(Role.SITE, table.columns)}
        return group_visits(usual, len(table)).columns
    if group.casefold() == "none":
        return []
    names = [group] if table.find(group) else group.split(",")
    return [table.require(name.strip()) for name in names]


def _default_targets(table: DataTable, from_store: bool) -> list[str]:
    targets = [name for name in map(table.find, DEFAULT_TARGETS) if name and any(table.columns[name])]
    if not targets:
        attach = " Attach some with 'fieldkit hbi FILE --attach', or name" if from_store else " Name"
        raise ModelError(f"{table.source} has no hbi or richness to learn from.{attach} another column with --target.")
    return targets


def _need_predictors(table: DataTable, features: Sequence[str], left_out: dict[str, list[str]]) -> None:
    if not features:
        why = "".join(f" Left out as {reason}: {some_of(names)}." for reason, names in left_out.items())
        raise ModelError(f"{table.source} has no column to predict from.{why} Name some with --features.")


def _study(table: DataTable, whole: Study, target: str, choice: Choice, from_store: bool) -> Study:
    """`whole` has every row and every candidate predictor. Keep those that are of use for this target."""
    observed = whole.other_targets[target]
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
    copies = [n for n in kept if _is_near_copy(inputs[measured, n], observed[measured])]
    if copies and len(copies) < len(kept) and not choice.features and not from_store:
        left_out["almost a copy of the target"] = [whole.features[n] for n in copies]
        kept, copies = [n for n in kept if n not in copies], []
    features = [whole.features[n] for n in kept]
    _need_predictors(table, features, left_out)
    rows = measured & ~too_many_gaps(inputs[:, kept])
    notes = [f"{whole.features[n]} follows {target} almost exactly, as if worked out from it." for n in copies]
    if not measured.all():
        notes.append(f"Passed over {counted(int((~measured).sum()), 'row')} with no {target}.")
    if sparse := [table.places[row] for row in np.flatnonzero(measured & ~rows)]:
        notes.append(f"Passed over {counted(len(sparse), 'row')} lacking most predictors: {some_of(sparse, 3)}.")
    _need_rows(table, target, whole, rows)
    if not np.ptp(observed[rows]):
        raise ModelError(f"{target} is {observed[rows][0]:g} in every row, so there is nothing to learn.")
    return replace(
        whole,
        target=target,
        features=features,
        inputs=inputs[rows][:, kept],
        observed=observed[rows],
        sites=whole.sites[rows],
        places=[table.places[row] for row in np.flatnonzero(rows)],
        classes=choice.classes or _classes(table, target, np.flatnonzero(rows), observed[rows]),
        left_out=left_out,
        notes=notes,
        other_targets={name: values[rows] for name, values in whole.other_targets.items() if name != target},
    )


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
    if sites < FEWEST_SITES:
        raise ModelError(
            f"Too few sites: the column {quoted(whole.group or '')} names {sites}, and cross-validation needs"
            f" {FEWEST_SITES}. If another column names the sites, give it with --group; if every row is a site of its"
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


def _is_near_copy(values: Floats, observed: Floats) -> bool:
    known = ~np.isnan(values)
    pairs = values[known], observed[known]
    if known.sum() < LEAST_ROWS or not np.ptp(pairs, axis=1).all():
        return False
    return bool(abs(np.corrcoef(*pairs)[0, 1]) > _NEAR_COPY)

"""Which columns describe the habitat. A model must never learn from who, when, where, the effort or the catch."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fieldkit.errors import ModelError
from fieldkit.hsi.arithmetic.curves import Flags, Values, holds_numbers, observed
from fieldkit.hsi.places import grid_pairs
from fieldkit.hsi.reaches import Reaches
from fieldkit.importers.roles import COORDINATES, NAMES, Role, has_role, words_of
from fieldkit.survey.dates import is_date
from fieldkit.survey.form import ACCEPTED, COMPUTED, CONFLICT, EXTRA, INFERRED, ORIGINAL, RECORDED, VERSION
from fieldkit.survey.wording import quoted

MOST_VARIABLES, MOST_CLASSES = 60, 100
GIVES_AWAY, CATCH = "gives the answer away", "the catch"

_LABEL = "an id, name or note"
_MOST_CLASSES_UNASKED = 30
_BOOKKEEPING = (ACCEPTED, COMPUTED, CONFLICT, INFERRED, ORIGINAL, RECORDED, VERSION, "catch.", "photo.")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


@dataclass(frozen=True)
class _NotHabitat:
    """One kind of column that does not describe habitat, and the words that show it.

    One word of `anywhere` is enough. Those of `alone` count only if the heading says nothing else: `catchment`, but
    not `catchment_area`. The spellings of the column roles count in the same two ways.
    """

    reason: str
    anywhere: frozenset[str] = frozenset()
    alone: frozenset[str] = frozenset()
    roles_anywhere: tuple[Role, ...] = ()
    roles_alone: tuple[Role, ...] = ()

    def fits(self, heading: str) -> bool:
        words = set(words_of(heading))
        if has_role(heading, *self.roles_anywhere, *self.roles_alone) or words & self.anywhere:
            return True
        if any(has_role(word, *self.roles_anywhere) for word in words - _FILLERS):
            return True
        telling = {word for word in words if word in self.alone or has_role(word, *self.roles_alone)}
        return bool(telling) and words <= telling | _FILLERS


# Table 1 of Boets et al. 2018: its 19 candidates, with the velocity class that may stand in for one of them.
_CANDIDATES = _words(
    "temperature velocity velocity_band depth width slope oxygen ph conductivity turbidity hiding substrate bank"
    " bank_slope pools riffles curvature algae submerged_plants nonsubmerged_plants"
)
_SET_ASIDE = _words("barriers brackish tidal distance_from_spring land_use transparency")

# Words that do not change what a heading is about.
_FILLERS = _words(
    "site station sample sampling survey visit reach transect record row main sub of the total start end first last"
    " code name no nr num number m km ha s sec min h"
)
_KINDS = (
    _NotHabitat("a result", anywhere=_words("hsi predicted prediction verdict"), alone=_words("uncertainty")),
    _NotHabitat("a date or time", roles_anywhere=(Role.DATE,), roles_alone=(Role.PERIOD, Role.TIME)),
    _NotHabitat(
        "a coordinate",
        alone=_words("east north grid ref reference"),
        roles_anywhere=(Role.CRS,),
        roles_alone=COORDINATES,
    ),
    _NotHabitat(
        "a fold or split",
        anywhere=_words("fold folds kfold benchmark holdout split"),
        alone=_words("cv is train training test validation set subset partition block"),
    ),
    _NotHabitat(
        "sampling effort",
        anywhere=_words("effort passes fished sampled electrofishing electrofished gear voltage visits"),
        alone=_words("area length pass runs method duration seconds minutes hours fishing"),
    ),
    _NotHabitat(
        _LABEL,
        alone=_words("code name nr number species"),
        roles_anywhere=(Role.ID, Role.SURVEYOR, Role.NOTE),
        roles_alone=(*NAMES, Role.GROUPING, Role.REPLICATE),
    ),
)
_CATCH_WORDS = _words(
    "abundance abund density dens count counts cpue biomass catch caught individuals ind present presence absence"
    " occurrence detected trout salmo fish juvenile juveniles adult adults fry parr yoy"
)
_COUNTED_HABITAT = _words(
    "wood woody debris lwd pool pools riffle riffles cover plant plants vegetation macrophyte macrophytes algae tree"
    " trees canopy boulder boulders gravel barrier barriers dam dams weir weirs road drainage human temperature"
    " shade hiding shelter"
)


def not_habitat(reaches: Reaches, heading: str, species: Collection[str] = ()) -> str | None:
    """What a column is, going by its heading, if that is not habitat."""
    own, words = reaches.field_of(heading), set(words_of(heading))
    if has_role(heading, Role.SITE) or heading in reaches.inferred_marks:
        return _LABEL
    if own and own.key in _CANDIDATES:
        return None
    if heading.startswith(_BOOKKEEPING):
        return CATCH if heading.startswith("catch.") else _LABEL
    if own and own.key == "transect_width":
        return "sampling effort"
    if heading.startswith("si_") and "hsi" in reaches.table.columns:
        return "a result"
    if words & {"x", "y"} and any(heading in pair for pair in grid_pairs(reaches.table)):
        return "a coordinate"
    if heading[1:].isdecimal():  # x1, x2 and so on
        return None
    for kind in _KINDS:
        if kind.fits(heading):
            return kind.reason
    caught = words & _CATCH_WORDS or (species and words.issuperset(species))
    return CATCH if caught and not words & _COUNTED_HABITAT else None


def is_label(reaches: Reaches, heading: str, column: Values) -> bool:
    """Whether a column's values are dates, row numbers, names or free text, whatever it is called."""
    values = column[observed(column)]
    if (texts := set(reaches.cells(heading)) - {""}) and all(map(is_date, texts)):
        return True
    if holds_numbers(column):
        return len(values) >= 10 and bool((np.diff(np.sort(values)) == 1).all())
    classes = len(np.unique(values))
    return classes > _MOST_CLASSES_UNASKED or classes > max(len(values) / 2, 10)


def gives_away(column: Values, present: Flags) -> bool:
    """Whether a column behaves as a record of the catch: the same at every absence, or with no class that has both."""
    seen = observed(column)
    at_absences = Counter(column[seen & ~present].tolist())
    differs = seen & (column != max(at_absences, key=at_absences.__getitem__)) if at_absences else seen
    share = float(differs[present].mean())
    by_chance = (1 - share) ** int((~present).sum())
    if differs[~present].mean() <= 0.01 and share >= 0.1 and by_chance < 1e-4:
        return True
    codes = np.unique(column[seen], return_inverse=True)[1]
    mixed = np.minimum(np.bincount(codes, present[seen]), np.bincount(codes, ~present[seen]))
    return not holds_numbers(column) and bool(mixed.sum() <= 0.01 * seen.sum())


def _unusable(column: Values, present: Flags) -> str | None:
    seen = observed(column)
    if 2 * seen.sum() < len(seen):
        return "more than half missing"
    if len(np.unique(column[seen])) < 2:
        return "constant"
    return None if (seen & present).any() else "missing at every presence"


class Features(NamedTuple):
    columns: dict[str, Values]  # of the rows whose outcome is known
    left_out: dict[str, str]
    notes: list[str]


def choose_features(
    reaches: Reaches,
    known: Flags,
    present: Flags,
    *,
    named: Sequence[str],
    also: Collection[str],
    classes: Collection[str],
    target: str | None,
    group: str | None,
) -> Features:
    """The `named` columns; or, with none named, `also` and every other column that describes the habitat."""
    if target in (*named, *also):
        raise ModelError(f"{quoted(target or '')} is what the model predicts, so it cannot be a feature too.")
    species = [word for word in words_of(target or "") if len(word) > 2 and word not in _CATCH_WORDS]
    chosen = Features({}, {}, [])
    for heading in dict.fromkeys(named or (name for name in reaches.table.columns if name != target)):
        asked, own = bool(named) or heading in also, reaches.field_of(heading)
        trusted = own is not None and own.key in _CANDIDATES
        reason = None if asked else not_habitat(reaches, heading, species) or _set_aside(reaches, heading, group)
        if reason is None:
            whole = reaches.column(heading, as_classes=heading in classes)
            column = whole[known]
            reason = _unusable(column, present)
        if reason is None and not (asked or trusted or heading in classes) and is_label(reaches, heading, whole):
            reason = _LABEL
        if reason is None and not trusted and gives_away(column, present):
            if asked:
                chosen.notes.append(f"{heading} seems to give the answer away, which flatters every figure.")
            else:
                reason = GIVES_AWAY
        if reason is None and not asked:
            reason = _repeats(heading, column, chosen.columns)
        if reason:
            chosen.left_out[heading] = reason
        else:
            chosen.columns[heading] = column
    _check_size(reaches, chosen)
    return chosen


def _set_aside(reaches: Reaches, heading: str, group: str | None) -> str | None:
    if heading == group:
        return "a fold or split"
    return "not modelled in the paper" if reaches.surveys and heading in _SET_ASIDE else None


def _repeats(heading: str, column: Values, chosen: dict[str, Values]) -> str | None:
    """An import may keep a column twice: in the form's field, and as it was written."""
    same = (other.dtype.kind == column.dtype.kind and _equal(other, column) for other in chosen.values())
    return "repeats another column" if heading.removeprefix(EXTRA) in chosen or any(same) else None


def _equal(one: Values, other: Values) -> bool:
    return np.array_equal(one, other, equal_nan=holds_numbers(one))


def by_reason(left_out: dict[str, str]) -> dict[str, list[str]]:
    return {why: [name for name in left_out if left_out[name] == why] for why in dict.fromkeys(left_out.values())}


def _check_size(reaches: Reaches, chosen: Features) -> None:
    if not chosen.columns:
        reasons = [f"  {why}: {', '.join(names)}" for why, names in by_reason(chosen.left_out).items()]
        advice = f"{reaches.table.source} has no habitat variable to fit. Name some with --features."
        raise ModelError("\n".join([f"{advice} Left out:", *reasons]) if reasons else advice)
    if len(chosen.columns) > MOST_VARIABLES:
        raise ModelError(f"{len(chosen.columns)} variables are over the limit of {MOST_VARIABLES}. Use --features.")
    for name, column in chosen.columns.items():
        if not holds_numbers(column) and (count := len(np.unique(column))) > MOST_CLASSES:
            raise ModelError(f"{quoted(name)} has {count:,} classes, over the limit of {MOST_CLASSES}. Is it an id?")

"""Cross-validation: curves, variables and threshold are all fitted again without the records that test them."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from fieldkit.errors import ModelError
from fieldkit.hsi.arithmetic.additive import fit_additive
from fieldkit.hsi.arithmetic.curves import Flags, Integers
from fieldkit.hsi.arithmetic.ensemble import fit_ensemble
from fieldkit.hsi.arithmetic.metrics import Metrics, evaluate, mean_and_sd
from fieldkit.hsi.arithmetic.model import Model, Records

FOLDS = 5
NO_GROUP = -1

Fit = Callable[..., tuple[Model, list[Metrics]]]
METHODS: dict[str, Fit] = {"ensemble": fit_ensemble, "additive": fit_additive}


def assign_folds(groups: Integers, present: Flags, folds: int = FOLDS, random_state: int = 0) -> Integers:
    """A fold for each record, with no group split, and presences and absences shared out as evenly as that allows.

    A record with `NO_GROUP` gets no fold: it might belong with any of them.
    """
    grouped = groups != NO_GROUP
    codes = np.unique(groups[grouped], return_inverse=True)[1]
    counts = np.array([np.bincount(codes, present[grouped]), np.bincount(codes, ~present[grouped])]).T
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    shuffled = np.random.default_rng(random_state).permutation(len(shares))
    fold_of, loads = np.zeros(len(shares), dtype=np.intp), np.zeros((folds, 2))
    for turn, group in enumerate(shuffled[np.argsort(-shares[shuffled].sum(axis=1), kind="stable")]):
        fold_of[group] = turn if turn < folds else (loads @ shares[group]).argmin()
        loads[fold_of[group]] += shares[group]
    assigned = np.full(len(groups), NO_GROUP, dtype=np.intp)
    assigned[grouped] = fold_of[codes]
    return assigned


def held_out(records: Records, folds: Integers, fit: Fit) -> Iterator[Metrics | None]:
    """Each fold's figures under a model fitted to the other folds, or None where those cannot give a model."""
    for fold in np.unique(folds[folds != NO_GROUP]):
        training, test = records[(folds != fold) & (folds != NO_GROUP)], records[folds == fold]
        try:
            model = fit(training)[0] if len(training.present) else None
        except ModelError:
            model = None
        yield evaluate(model.assess(test.columns).hsi, test.present, model.threshold) if model else None


def better_method(tested: Mapping[str, Sequence[Metrics]]) -> tuple[str, str]:
    """The method with the higher held-out AUC, and the reason in words.

    Where they tie or cannot be compared it is the additive one, which also learns from incomplete records.
    """
    ensemble, additive = (mean_and_sd(tested[name])["mean"]["auc"] for name in ("ensemble", "additive"))
    if ensemble is None or additive is None or len(tested["ensemble"]) < len(tested["additive"]):
        return "additive", "the two methods could not be compared in the same folds"
    if round(ensemble - additive, 12) == 0:
        return "additive", f"the two methods did equally well (held-out AUC {additive:.2f})"
    places = next(places for places in range(2, 14) if round(ensemble, places) != round(additive, places))
    figures = f"{max(ensemble, additive):.{places}f} against {min(ensemble, additive):.{places}f}"
    return "ensemble" if ensemble > additive else "additive", f"it had the higher held-out AUC ({figures})"

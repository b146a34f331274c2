"""How well an index tells presences from absences. A figure whose denominator is zero is None, not 0."""

from collections.abc import Iterable, Mapping
from statistics import fmean, pstdev

import numpy as np

from fieldkit.hsi.arithmetic.curves import Flags, Floats

Metrics = dict[str, float | None]

TITLES = {"auc": "AUC", "tss": "TSS", "kappa": "kappa", "cci": "CCI", "sn": "Sn", "sp": "Sp"}
THRESHOLDS = np.arange(21) / 20


def exceeds(hsi: Floats, threshold: float | Floats) -> Flags:
    """Equation 3. Rounding at the twelfth place only removes the error of the root: the mean of 0.6s is 0.6."""
    return hsi.round(12) > threshold


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def confusion_metrics(true_presences: int, false_presences: int, missed: int, true_absences: int) -> Metrics:
    a, b, c, d = true_presences, false_presences, missed, true_absences
    total, by_chance = a + b + c + d, (a + b) * (a + c) + (c + d) * (b + d)
    sn, sp = _ratio(a, a + c), _ratio(d, b + d)
    return {
        "tss": None if sn is None or sp is None else sn + sp - 1,
        "kappa": _ratio(total * (a + d) - by_chance, total**2 - by_chance),
        "cci": _ratio(a + d, total),
        "sn": sn,
        "sp": sp,
    }


def auc(hsi: Floats, present: Flags) -> float | None:
    """The chance that a presence outscores an absence, with a tie counting one half."""
    absences, presences = np.sort(hsi[~present].round(12)), hsi[present].round(12)
    beaten = np.searchsorted(absences, presences, "left") + np.searchsorted(absences, presences, "right")
    return _ratio(int(beaten.sum()) / 2, len(absences) * len(presences))


def evaluate(hsi: Floats, present: Flags, threshold: float) -> Metrics:
    """Records with no index are left out."""
    scored = ~np.isnan(hsi)
    hsi, present = hsi[scored], present[scored]
    predicted = exceeds(hsi, threshold)
    cells = (predicted & present, predicted & ~present, ~predicted & present, ~predicted & ~present)
    return {"auc": auc(hsi, present), **confusion_metrics(*(int(cell.sum()) for cell in cells))}


def best_threshold(hsi: Floats, present: Flags) -> float:
    """The one of 0, 0.05, ..., 1 with the highest TSS; of several, their lower median."""
    scored = ~np.isnan(hsi)
    predicted, present = exceeds(hsi[scored, None], THRESHOLDS), present[scored]
    # TSS times both class sizes is a whole number, so that ties are exact.
    merit = predicted[present].sum(axis=0) * (~present).sum() - predicted[~present].sum(axis=0) * present.sum()
    tied = THRESHOLDS[merit == merit.max()]
    return float(tied[(len(tied) - 1) // 2])


def mean_and_sd(runs: Iterable[Mapping[str, float | None]]) -> dict[str, Metrics]:
    """Of each figure, over the runs in which it is defined."""
    runs = list(runs)
    defined = {name: [value for run in runs if (value := run[name]) is not None] for name in TITLES}
    return {
        "mean": {name: fmean(values) if values else None for name, values in defined.items()},
        "sd": {name: pstdev(values) if len(values) > 1 else None for name, values in defined.items()},
    }


def auc_label(value: float) -> str:
    """The paper's words, which start at 0.5."""
    if value <= 0.5:
        return "no better than chance"
    return "poor" if value < 0.7 else "reasonable" if value <= 0.9 else "very good"

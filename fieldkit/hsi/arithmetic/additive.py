"""Our own second method: a logistic regression with one smooth curve for each variable, all fitted together.

    odds = best odds x SI_1 x SI_2 x ... x SI_k        HSI = odds / (1 + odds)

So a suitability is the share of the odds that a reach keeps, beside that variable's best value. The odds are those
of data with as many absences as presences, so that 0.5 is neutral however common the species is.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from fieldkit.errors import ModelError
from fieldkit.hsi.arithmetic.curves import (
    LEAST_SUITABILITY,
    ClassCurve,
    Curve,
    Floats,
    Integers,
    Spline,
    Trapezoid,
    Values,
    ValuesByName,
    band_of,
    floored_log,
    holds_numbers,
    observed,
)
from fieldkit.hsi.arithmetic.evidence import supported_ends
from fieldkit.hsi.arithmetic.metrics import Metrics, best_threshold, evaluate
from fieldkit.hsi.arithmetic.model import MODELS, Model, Records, suitabilities

_KNOT_SCORES = np.linspace(-3, 3, 17)  # knots are the quantiles at these normal scores, so units and skew do not matter
_WAVELENGTH = 1.5  # of a curve's bends, in normal scores
_PRIOR_VARIANCE = 0.25  # of a term's log odds, until the data say otherwise
_MOST_STEPS = 50


@dataclass(frozen=True, eq=False)
class Additive(Model):
    best_log_odds: Floats  # one for each resample
    typical: Floats  # each variable's mean log suitability, which stands in where it was not observed
    shifts: dict[str, Floats]  # resamples by knots or classes: how far each moves a curve's log suitability

    method = "additive"

    def member_scores(self, columns: ValuesByName, suitability: Floats) -> Floats:
        blank = np.isnan(suitability)
        log_odds = np.where(blank, self.typical, floored_log(suitability)).sum(axis=1)[:, None] + self.best_log_odds
        for name, curve in self.curves.items():
            if name in self.shifts and not isinstance(curve, Trapezoid):
                log_odds += curve.basis(columns[name]) @ self.shifts[name].T
        log_odds[blank.all(axis=1)] = np.nan
        return _logistic(log_odds)


def _logistic(log_odds: Floats) -> Floats:
    chance: Floats = (1 + np.tanh(log_odds / 2)) / 2
    return chance


@dataclass(frozen=True)
class _Term:
    """One variable's part of the regression. Its log suitabilities are `shapes` times its coefficients."""

    curve: Spline | ClassCurve
    shapes: Floats  # knots or classes by coefficients; each averages 0 over the records
    kinds: list[int]  # coefficients of one kind share a penalty: 0 for the trend or the classes, 1 for the bends


def _term(values: Values) -> _Term:
    curve: Spline | ClassCurve
    if holds_numbers(values):
        shares = [0, *map(NormalDist().cdf, _KNOT_SCORES[1:-1]), 1]
        ordered, (low, high) = np.sort(values), supported_ends(values)
        knots = np.union1d(np.quantile(values, shares, method="nearest").clip(low, high), ordered[[0, -1]])
        curve = Spline(tuple(knots.tolist()), (1.0,) * len(knots))
        held = knots.clip(low, high)  # so the curve is level where too few records lie to bend it
        ranks = (np.searchsorted(ordered, held, "left") + np.searchsorted(ordered, held, "right")) / 2
        scores = np.array([NormalDist().inv_cdf(rank / len(values)) for rank in ranks])
        sizes, bends = np.linalg.eigh(np.exp(-0.5 * ((scores[:, None] - scores) / _WAVELENGTH) ** 2))
        kept = sizes > 1e-3 * sizes.max()
        shapes, kinds = np.column_stack([scores, bends[:, kept] * np.sqrt(sizes[kept])]), [0] + [1] * kept.sum()
    else:
        classes = tuple(np.unique(values).tolist())
        curve, shapes, kinds = ClassCurve(classes, (1.0,) * len(classes)), np.eye(len(classes)), [0] * len(classes)
    return _Term(curve, shapes - curve.basis(values).mean(axis=0) @ shapes, kinds)


def _regress(
    design: Floats, offset: Floats, truth: Floats, weights: Floats, kinds: Integers
) -> tuple[Floats, Floats, Floats]:
    """Penalised Newton steps, with each kind's penalty set by MacKay's evidence rule. The first column is free.

    Gives the coefficients, their penalties, and the inverse of the penalised Hessian.
    """
    coefficients, penalties = np.zeros(design.shape[1]), np.full(design.shape[1], 1 / _PRIOR_VARIANCE)

    def loss(trial: Floats) -> float:
        log_odds = design @ trial + offset
        return float(weights @ (np.logaddexp(0, log_odds) - truth * log_odds) + penalties @ trial**2 / 2)

    for _ in range(_MOST_STEPS):
        penalties[0] = 1e-6
        chance = _logistic(design @ coefficients + offset)
        weighted = design * np.sqrt(weights * chance * (1 - chance))[:, None]
        inverse = np.linalg.inv(weighted.T @ weighted + np.diag(penalties))
        step = inverse @ (design.T @ (weights * (truth - chance)) - penalties * coefficients)
        before = loss(coefficients)
        while loss(coefficients + step) > before + 1e-9:
            step /= 2
        coefficients = coefficients + step
        if np.abs(step).max() < 1e-3:
            break
        determined = np.bincount(kinds, 1 - penalties * inverse.diagonal())
        penalties = ((determined + 1) / (np.bincount(kinds, coefficients**2) + _PRIOR_VARIANCE))[kinds]
    return coefficients, penalties, inverse.astype(float)


def _resampled_gradients(scores: Floats, penalties: Floats, sites: Integers, models: int, random_state: int) -> Floats:
    """How each resample of whole sites, with its own draw from the prior, pulls on the coefficients.

    They come in opposite pairs, so that their mean is the fit itself, whatever the seed.
    """
    generator, codes = np.random.default_rng(random_state), np.unique(sites, return_inverse=True)[1]
    by_site = np.array([np.bincount(codes, score) for score in scores.T]).T
    pulls = np.zeros((models // 2, len(penalties)))
    for pull in pulls:
        draws = np.bincount(generator.integers(len(by_site), size=len(by_site)), minlength=len(by_site))
        pull += (draws - 1) @ by_site + np.sqrt(penalties) * generator.standard_normal(len(penalties))
    return np.vstack([pulls, -pulls, np.zeros((models % 2, len(penalties)))])


def _softening(effects: list[Floats], intercept: float) -> float:
    """What to scale the log odds by, so that a variable that parts presences from absences can still rule a reach out.

    A suitability stops at `LEAST_SUITABILITY`. From odds that are too high, that would leave every reach suitable.
    Scaling keeps the order of the reaches, and the place where the odds are even.
    """
    reach = -float(np.log(LEAST_SUITABILITY))
    highest = max((float(each.max()) + intercept for each in effects if np.ptp(each) > reach), default=0)
    return min(1, reach / 2 / highest) if highest > 0 else 1


def fit_additive(
    records: Records, *, given: Mapping[str, Curve] | None = None, models: int = MODELS, random_state: int = 0
) -> tuple[Additive, list[Metrics]]:
    """The model, and its fit to the records. Incomplete records count too. A `given` curve is used as it is."""
    columns, truth, curves = records.columns, records.present.astype(float), dict(given or {})
    if not 0 < truth.mean() < 1:
        raise ModelError("A model needs both presences and absences.")
    values = {name: columns[name][observed(columns[name])] for name in records.names if name not in curves}
    terms = {name: _term(seen) for name, seen in values.items() if len(np.unique(seen)) > 1}
    if not terms and not curves:
        raise ModelError("No variable varies.")
    typical, offset = {}, np.zeros(len(truth))
    for name, curve in curves.items():
        logs = floored_log(curve(columns[name]))
        typical[name] = float(np.nan_to_num(logs).sum() / max(observed(logs).sum(), 1))
        offset += np.nan_to_num(logs - typical[name])

    blocks = [term.curve.basis(columns[name]) @ term.shapes for name, term in terms.items()]
    design = np.column_stack([np.ones(len(truth)), *blocks])
    kinds = np.array([0, *(1 + 2 * n + kind for n, term in enumerate(terms.values()) for kind in term.kinds)])
    # Visits to one site partly repeat each other. At full weight, one well-watched site would bend a curve.
    weights = 1 / np.sqrt(np.bincount(records.sites)[records.sites])
    coefficients, penalties, inverse = _regress(design, offset, truth, weights, kinds)
    scores = design * (weights * (truth - _logistic(design @ coefficients + offset)))[:, None]
    moves = _resampled_gradients(scores, penalties, records.sites, models, random_state) @ inverse  # one Newton step

    coefficients[0] -= np.log(weights @ truth / (weights @ (1 - truth)))  # to equal numbers of each
    places = {name: (kinds - 1) // 2 == number for number, name in enumerate(terms)}
    scale = _softening([term.shapes @ coefficients[places[name]] for name, term in terms.items()], coefficients[0])
    coefficients, moves = scale * coefficients, scale * moves

    shifts = {}
    for name, term in terms.items():
        own = places[name]
        effects, shifts[name] = term.shapes @ coefficients[own], (moves[:, own] @ term.shapes.T).round(4)
        typical[name] = -float(effects.max())
        suitability = np.maximum(np.exp(effects - effects.max()), LEAST_SUITABILITY)
        band = band_of(suitability * np.exp(shifts[name]))
        curves[name] = replace(term.curve, suitabilities=tuple(suitability.tolist()), band=band)
    curves = {name: curves[name] for name in columns if name in curves}
    best = coefficients[0] + moves[:, 0] - sum(typical.values())
    model = Additive(curves, 0, best.round(4), np.array([typical[name] for name in curves]), shifts)
    hsi = model.assess(columns).hsi
    model = replace(model, threshold=best_threshold(hsi, records.present))
    return model, [evaluate(hsi, records.present, model.threshold)]


def influence(model: Model, columns: ValuesByName) -> dict[str, float]:
    """How far each variable moves the log odds among these records: the standard deviation of its term."""
    logs = floored_log(suitabilities(model.curves, columns)).T
    return {name: float(np.std(row[observed(row)])) for name, row in zip(model.curves, logs, strict=True)}

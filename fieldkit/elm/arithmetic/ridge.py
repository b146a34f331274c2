"""Ridge regression whose penalty is chosen by leaving out each site in turn, in closed form."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fieldkit.elm.arithmetic.network import Floats, Integers

PENALTIES = np.logspace(-3, 5, 33)


class Ridge(NamedTuple):
    coefficients: Floats
    intercept: float
    penalty: float
    residuals: Floats  # of each row, from the fit without its site


def rows_by_site(sites: Integers) -> list[Integers]:
    """For each number of visits, an array of sites by visits that holds row numbers."""
    order = np.argsort(sites, kind="stable")
    _, starts, visits = np.unique(sites[order], return_index=True, return_counts=True)
    return [order[starts[visits == count, None] + np.arange(count)] for count in np.unique(visits)]


def fit_ridge(columns: Floats, target: Floats, site_rows: Sequence[Integers]) -> Ridge:
    """The intercept is not penalised."""
    means, mean = columns.mean(axis=0), target.mean()
    centred = columns - means
    if len(centred) > centred.shape[1]:  # the same s^2 and V as the SVD gives, several times faster
        squares, axes = np.linalg.eigh(centred.T @ centred)
    else:
        _, singular, transposed = np.linalg.svd(centred, full_matrices=False)
        squares, axes = singular**2, transposed.T
    # In these axes the fit is diagonal. The intercept is one more column, of unit length and with no penalty.
    scores = np.column_stack([centred @ axes, np.full(len(target), len(target) ** -0.5)])
    inverses = np.vstack([1 / (np.maximum(squares, 0)[:, None] + PENALTIES), np.ones(len(PENALTIES))])
    solutions = inverses * (scores.T @ (target - mean))[:, None]
    residuals = (target - mean)[:, None] - scores @ solutions
    for rows in site_rows:
        residuals[rows] = _left_out(scores[rows], inverses, residuals[rows])
    best = int(np.argmin((residuals**2).mean(axis=0)))
    coefficients = axes @ solutions[:-1, best]
    return Ridge(coefficients, float(mean - means @ coefficients), float(PENALTIES[best]), residuals[:, best])


def _left_out(scores: Floats, inverses: Floats, residuals: Floats) -> Floats:
    """Solve (I - H) r = e for each site and penalty, where H is the site's block of the hat matrix."""
    _, visits, axes = scores.shape
    if visits == 1:
        return np.asarray(residuals / (1 - scores[:, 0] ** 2 @ inverses)[:, None])
    left_out, transposed = np.empty_like(residuals), scores.transpose(0, 2, 1)
    overlap = transposed @ scores if visits > axes else None
    for n, inverse in enumerate(inverses.T):
        errors = residuals[:, :, n, None]
        if overlap is None:
            solved = np.linalg.solve(np.eye(visits) - (scores * inverse) @ transposed, errors)
        else:  # Woodbury's identity keeps the system small when a whole region is left out
            solved = errors + scores @ np.linalg.solve(np.diag(1 / inverse) - overlap, transposed @ errors)
        left_out[:, :, n] = solved[:, :, 0]
    return left_out

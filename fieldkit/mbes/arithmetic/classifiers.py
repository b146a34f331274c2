"""The random forest, and the five classifiers of the CIDCO paper, behind one way of fitting and voting."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from threading import Lock
from typing import Any

import numpy as np

from fieldkit.errors import ModelError
from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.arithmetic.forest import FlatForest
from fieldkit.mbes.arithmetic.predictors import by_gaps, gaps_filled, without
from fieldkit.mbes.arithmetic.trees import Grower, grow_trees
from fieldkit.survey.wording import quoted

TITLES = {
    "forest": "random forest",
    "knn": "nearest neighbours",
    "svm": "support vector machine",
    "bayes": "naive Bayes",
    "adaboost": "AdaBoost",
    "boosting": "gradient boosting",
}
TREES = 200


def check_classifier(name: str) -> str:
    if name not in TITLES:
        raise ModelError(f"There is no classifier {quoted(name)}. Use {', '.join(TITLES)}.")
    return name


@dataclass(frozen=True)
class Fitted:
    ids: Array  # the classes that it was shown
    votes: Callable[[Array], Array]  # each one's share of the vote, for each row

    def predict(self, rows: Array) -> tuple[Array, Array]:
        """Each row's class, and the share of the vote that it won."""
        votes = self.votes(rows) if len(rows) else np.empty((0, len(self.ids)))
        return self.ids[votes.argmax(axis=1)], votes.max(axis=1)


def fit(
    name: str,
    rows: Array,
    labels: Array,
    weights: Array,
    random_state: int,
    trees: int = TREES,
    grow: Grower = grow_trees,
) -> Fitted:
    """Fit a classifier. A sounding in a layer's gap is voted on by one that was fitted without that layer."""
    ids, filled, lock = np.unique(labels), gaps_filled(rows), Lock()

    @cache
    def fitted_without(lacking: tuple[int, ...]) -> Fitted:
        return _fit(name, without(filled, lacking), labels, weights, random_state, trees, grow)

    def votes(new: Array) -> Array:
        shares = np.empty((len(new), len(ids)))
        for alike, lacking in by_gaps(new):
            with lock:
                fitted = fitted_without(lacking)
            shares[alike] = fitted.votes(without(new[alike], lacking))
        return shares

    return Fitted(ids, votes)


def _fit(name: str, rows: Array, labels: Array, weights: Array, random_state: int, trees: int, grow: Grower) -> Fitted:
    ids = np.unique(labels)
    shares = np.bincount(labels, weights)[ids] / weights.sum()
    commonest = Fitted(ids, lambda new: np.tile(shares, (len(new), 1)))
    if len(ids) == 1 or (rows == rows[0]).all():
        return commonest
    if name == "forest":
        return Fitted(ids, FlatForest(grow(rows, labels, weights, trees, random_state)).predict_proba)
    return _fit_by_scikit_learn(name, rows, labels, weights, random_state) or commonest


def _fit_by_scikit_learn(name: str, rows: Array, labels: Array, weights: Array, random_state: int) -> Fitted | None:
    """No setting is left to scikit-learn, since a saved model is fitted afresh by any release."""
    from sklearn.ensemble import AdaBoostClassifier, GradientBoostingClassifier
    from sklearn.naive_bayes import GaussianNB
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    ids = np.unique(labels)
    if name in ("knn", "svm"):
        scale = StandardScaler().fit(rows.astype(float)).transform
        if name == "knn":
            votes = KNeighborsClassifier(min(20, len(rows))).fit(scale(rows), labels).predict_proba
        else:
            votes = _duels(SVC(C=1, gamma="scale", decision_function_shape="ovo").fit(scale(rows), labels, weights))
        return Fitted(ids, lambda new: votes(scale(new)))
    estimator = {
        "bayes": GaussianNB(),
        "adaboost": AdaBoostClassifier(n_estimators=50, random_state=random_state),
        "boosting": GradientBoostingClassifier(
            n_estimators=100, max_depth=3, learning_rate=0.1, random_state=random_state
        ),
    }[check_classifier(name)]
    try:
        return Fitted(ids, estimator.fit(rows, labels, weights).predict_proba)
    except ValueError:
        if name != "adaboost":
            raise
        return None  # AdaBoost gives up when its first stump is no better than chance


def _duels(machine: Any) -> Callable[[Array], Array]:
    """A support vector machine votes by pairs of classes. A class's share is that of its own duels that it wins."""
    count = len(machine.classes_)
    first, second = (np.eye(count)[side] for side in np.triu_indices(count, 1))

    def votes(rows: Array) -> Array:
        margins = machine.decision_function(rows)
        won = (-margins[:, None] if count == 2 else margins) > 0  # scikit-learn turns the sign for two classes
        return np.asarray((won @ first + ~won @ second) / (count - 1))

    return votes

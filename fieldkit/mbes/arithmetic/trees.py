"""Growing the trees of a random forest, after Breiman (2001): Gini's impurity, to pure leaves.

One validation grows over ten thousand small trees. scikit-learn takes twice as long to set each up as to grow it, and
holds the interpreter's lock meanwhile. Its trees also change between releases, which would change a saved model's map.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from fieldkit.mbes.arithmetic.compiled import Array, inlined, kernel

LEAF = -1


class Tree(NamedTuple):
    """A value for each node, the root first."""

    left: Array  # where a row goes that is at or below the threshold; or LEAF
    right: Array
    feature: Array
    threshold: Array
    shares: Array  # of each class
    importance: Array  # for each feature: its share of all the impurity that the tree removes


Grower = Callable[[Array, Array, Array, int, int], list[Tree]]


def _bootstrap(labels: Array, weights: Array, count: int, random: np.random.RandomState) -> Array:
    """How often each row is drawn for each tree. Every class has the same chance."""
    chances = weights / np.bincount(labels, weights)[labels]
    return random.multinomial(len(labels), chances / chances.sum(), count).astype(float)


def grow_trees(rows: Array, labels: Array, weights: Array, count: int, random_state: int) -> list[Tree]:
    random, columns = np.random.RandomState(random_state), np.ascontiguousarray(rows.T, np.float32)
    ids, classes = np.unique(labels, return_inverse=True)
    by_value, most = np.argsort(columns, axis=1, kind="stable").astype(np.int32), 2 * len(rows)
    links, threshold, shares = np.empty((3, most), np.int64), np.empty(most), np.empty((most, len(ids)))
    trees = []
    samples, seeds = _bootstrap(labels, weights, count, random), random.randint(2**31, size=count, dtype=np.int64)
    for drawn, seed in zip(samples, seeds, strict=True):
        importance = np.zeros(len(columns))
        nodes = _grow(columns, by_value, classes, drawn, seed, links, threshold, shares, importance)
        left, right, feature = links[:, :nodes].copy()
        trees.append(Tree(left, right, feature, threshold[:nodes].copy(), shares[:nodes].copy(), importance))
    return trees


def grow_trees_of_format_1(rows: Array, labels: Array, weights: Array, count: int, random_state: int) -> list[Tree]:
    """A model of format 1 was mapped with scikit-learn's trees, and must keep its classes."""
    from sklearn.tree import DecisionTreeClassifier

    random, trees = np.random.RandomState(random_state), []
    for drawn in _bootstrap(labels, weights, count, random):
        fitted = DecisionTreeClassifier(max_features="sqrt", random_state=random).fit(rows, labels, drawn)
        tree = fitted.tree_
        links = (tree.children_left, tree.children_right, tree.feature)
        trees.append(Tree(*links, tree.threshold, tree.value[:, 0], fitted.feature_importances_))
    return trees


@inlined
def _best_cut(values: Array, members: Array, classes: Array, drawn: Array, total: Array, below: Array) -> Any:
    """The purity of the best cut through one feature, and how many members lie below it. They are in its order.

    Purity is the sum over both sides of the squared class counts divided by the side's count.
    """
    weight_below = squares_below = weight_above = squares_above = 0.0
    for id_ in range(len(total)):
        below[id_] = 0
        weight_above += total[id_]
        squares_above += total[id_] ** 2
    best, cut = 0.0, 0
    for place in range(1, len(members)):
        row = members[place - 1]
        id_, times = classes[row], drawn[row]
        squares_below += times * (2 * below[id_] + times)
        squares_above -= times * (2 * (total[id_] - below[id_]) - times)
        below[id_] += times
        weight_below, weight_above = weight_below + times, weight_above - times
        purity = squares_below / weight_below + squares_above / weight_above
        if purity > best and values[row] < values[members[place]]:
            best, cut = purity, place
    return best, cut


@inlined
def _share_out(members: Array, goes_left: Array, spare: Array) -> None:
    """Put those that go left first, with each side still in order."""
    lefts = rights = 0
    for place in range(len(members)):
        row = members[place]
        members[lefts] = spare[rights] = row
        lefts += goes_left[row]
        rights += 1 - goes_left[row]
    for place in range(rights):
        members[lefts + place] = spare[place]


@kernel
def _grow(
    columns: Array,
    by_value: Array,
    classes: Array,
    drawn: Array,
    seed: int,
    links: Array,
    threshold: Array,
    shares: Array,
    importance: Array,
) -> int:
    """Fill in one tree, and give its number of nodes. Each node's rows are one stretch of every feature's order."""
    features, rows = columns.shape
    order = np.empty((features, rows + 1), np.int32)
    goes_left, spare = np.empty(rows, np.int32), np.empty(rows + 1, np.int32)
    starts, ends, candidates = np.empty(2 * rows, np.int64), np.empty(2 * rows, np.int64), np.empty(features, np.int64)
    below, state, held = np.empty(shares.shape[1]), np.uint64(seed), 0
    for feature in range(features):
        candidates[feature], held = feature, 0
        for row in by_value[feature]:
            order[feature, held] = row
            held += drawn[row] > 0
    starts[0], ends[0], nodes, node, removed = 0, held, 1, 0, 0.0
    while node < nodes:
        start, end, total = starts[node], ends[node], shares[node]
        weight = squares = 0.0
        for id_ in range(len(total)):
            total[id_] = 0
        for row in order[0, start:end]:
            total[classes[row]] += drawn[row]
        for count in total:
            weight, squares = weight + count, squares + count**2
        # The square root of the features are tried, in random order. One with a single value here does not count.
        best, chosen, cut, to_try = 0.0, LEAF, 0, int(features**0.5)
        for place in range(features if squares < weight**2 else 0):
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)  # Knuth's MMIX generator
            other = place + np.int64(state >> np.uint64(33)) % (features - place)
            feature, candidates[other] = candidates[other], candidates[place]
            candidates[place] = feature
            purity, at = _best_cut(columns[feature], order[feature, start:end], classes, drawn, total, below)
            if purity > best:
                best, chosen, cut = purity, feature, start + at
            to_try -= at > 0
            if not to_try:
                break
        links[0, node], links[1, node], links[2, node], threshold[node] = LEAF, LEAF, chosen, 0
        if chosen != LEAF:
            values, members = columns[chosen], order[chosen]
            threshold[node] = (np.float64(values[members[cut - 1]]) + values[members[cut]]) / 2
            importance[chosen] += best - squares / weight
            removed += best - squares / weight
            for place in range(start, end):
                goes_left[members[place]] = place < cut
            for feature in range(features):
                _share_out(order[feature, start:end], goes_left, spare)
            links[0, node], links[1, node] = nodes, nodes + 1
            starts[nodes], ends[nodes], starts[nodes + 1], ends[nodes + 1] = start, cut, cut, end
            nodes += 2
        for id_ in range(len(total)):
            total[id_] /= weight
        node += 1
    for feature in range(features if removed > 0 else 0):
        importance[feature] /= removed
    return nodes

"""A random forest's vote, which is most of the cost of a map.

Walking one tree for one sounding mostly waits on memory and on mispredicted branches. So eight soundings go down each
tree side by side, with no branch, until all are at leaves. A leaf leads to itself.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fieldkit.mbes.arithmetic.compiled import Array, inlined, kernel
from fieldkit.mbes.arithmetic.trees import LEAF, Tree

_ABREAST = 8
_BLOCK = 64  # soundings whose features stay in the fastest cache while every tree sees them
_NODE = np.dtype([("threshold", "f4"), ("feature", "u4"), ("onward", "u4", 2)])


@inlined
def _step(nodes: Array, block: Array, at: Any, sounding: int) -> Any:
    node = nodes[at]
    return node.onward[np.uint64(block[np.uint64(node.feature) + np.uint64(sounding)] > node.threshold)]


@kernel
def _find_leaves(block: Array, nodes: Array, roots: Array, first_leaf: int, leaves: Array) -> None:
    for tree in range(len(roots)):
        for i in range(0, _BLOCK, _ABREAST):
            a = b = c = d = e = f = g = h = roots[tree]
            while a & b & c & d & e & f & g & h < first_leaf:  # a power of two, so every leaf has this bit
                a, b = _step(nodes, block, a, i), _step(nodes, block, b, i + 1)
                c, d = _step(nodes, block, c, i + 2), _step(nodes, block, d, i + 3)
                e, f = _step(nodes, block, e, i + 4), _step(nodes, block, f, i + 5)
                g, h = _step(nodes, block, g, i + 6), _step(nodes, block, h, i + 7)
            leaves[i, tree], leaves[i + 1, tree], leaves[i + 2, tree], leaves[i + 3, tree] = a, b, c, d
            leaves[i + 4, tree], leaves[i + 5, tree], leaves[i + 6, tree], leaves[i + 7, tree] = e, f, g, h


@kernel
def _vote(rows: Array, nodes: Array, roots: Array, first_leaf: int, shares: Array, votes: Array) -> None:
    block, leaves = np.zeros(rows.shape[1] * _BLOCK, np.float32), np.empty((_BLOCK, len(roots)), np.uint32)
    for start in range(0, len(rows), _BLOCK):
        count = min(_BLOCK, len(rows) - start)
        for i in range(count):
            for feature in range(rows.shape[1]):
                block[feature * _BLOCK + i] = rows[start + i, feature]
        _find_leaves(block, nodes, roots, first_leaf, leaves)
        for i in range(count):
            for four in range(len(shares)):
                a = b = c = d = 0.0
                for tree in range(len(roots)):
                    leaf = np.uint64(leaves[i, tree] - first_leaf)
                    a, b = a + shares[four, leaf, 0], b + shares[four, leaf, 1]
                    c, d = c + shares[four, leaf, 2], d + shares[four, leaf, 3]
                votes[start + i, four] = a, b, c, d


class FlatForest:
    """All the trees in one table: the forks, and then the leaves."""

    def __init__(self, trees: Sequence[Tree]) -> None:
        sizes = [len(tree.left) for tree in trees]
        firsts = np.cumsum([0, *sizes[:-1]])
        left, right, feature, threshold, value, _ = map(np.concatenate, zip(*trees, strict=True))
        fork, offset = left != LEAF, np.repeat(firsts, sizes)
        self._first_leaf = 1 << int((~fork).sum()).bit_length()
        number = np.where(fork, fork.cumsum(), self._first_leaf + (~fork).cumsum()) - 1
        self._roots = number[firsts].astype(np.uint32)
        self._nodes = np.zeros(number.max() + 1, _NODE)
        for side, child in enumerate((left, right)):
            self._nodes["onward"][number, side] = np.where(fork, number[child + offset], number)
        self._nodes["feature"][number[fork]] = feature[fork] * _BLOCK
        # Rounded down, so that every float32 falls on the same side as it does of the float64 threshold.
        near = threshold.astype(np.float32)
        self._nodes["threshold"][number] = np.where(near > threshold, np.nextafter(near, np.float32(-np.inf)), near)
        self._classes = value.shape[1]
        shares = np.pad(value[~fork], [(0, 0), (0, -self._classes % 4)])  # summed four classes at a time
        self._shares = np.ascontiguousarray(shares.reshape(len(shares), -1, 4).swapaxes(0, 1))

    def predict_proba(self, rows: Array) -> Array:
        votes = np.empty((len(rows), len(self._shares), 4))
        _vote(np.require(rows, np.float32, ["C", "W"]), self._nodes, self._roots, self._first_leaf, self._shares, votes)
        return np.asarray(votes.reshape(len(rows), 4 * len(self._shares))[:, : self._classes] / len(self._roots))

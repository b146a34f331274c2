"""Pairing classes with clusters as the CIDCO paper does, and how far the two maps then agree."""

from dataclasses import dataclass

import numpy as np

from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.arithmetic.rasters import NO_DATA, OUTSIDE
from fieldkit.mbes.arithmetic.soundings import scratch

_PIECE = 2**20


@dataclass(frozen=True)
class Correspondence:
    counts: Array  # soundings of each class, by cluster

    @property
    def pairs(self) -> dict[int, int]:
        """Each class's cluster, taking the largest count that is left each time. Greedy is not always the best."""
        left, pairs = self.counts.copy(), {}
        while left.any():
            class_, cluster = divmod(int(left.argmax()), left.shape[1])  # a tie goes to the lowest class, then cluster
            pairs[class_] = cluster
            left[class_, :] = left[:, cluster] = 0
        return pairs

    @property
    def agreement(self) -> float:
        return float(sum(self.counts[pair] for pair in self.pairs.items()) / max(self.counts.sum(), 1))

    @property
    def adjusted_rand(self) -> float:
        """The adjusted Rand index, from the counts. scikit-learn would need every sounding's labels in memory."""
        both, classes, clusters, total = (
            sum(n * (n - 1) // 2 for n in np.ravel(counts).tolist())
            for counts in (self.counts, self.counts.sum(axis=1), self.counts.sum(axis=0), self.counts.sum())
        )
        chance = classes * clusters / max(total, 1)
        room = (classes + clusters) / 2 - chance
        return float((both - chance) / room) if room else float(total > 0)


def correspond(classes: Array, clusters: Array, shape: tuple[int, int]) -> tuple[Correspondence, Array]:
    """The table of counts, and for each sounding 1 where its class and cluster are a pair, else 0, or no id."""
    pieces = [slice(start, start + _PIECE) for start in range(0, len(classes), _PIECE)]
    counts = np.zeros(256 * 256, np.int64)
    for piece in pieces:
        counts += np.bincount(classes[piece].astype(np.int64) * 256 + clusters[piece], minlength=256 * 256)
    found = Correspondence(counts.reshape(256, 256)[: shape[0], : shape[1]])
    verdicts = np.full((256, 256), NO_DATA, np.uint8)
    verdicts[: shape[0], : shape[1]] = 0
    verdicts[OUTSIDE] = OUTSIDE
    for pair in found.pairs.items():
        verdicts[pair] = 1
    agree = scratch((len(classes),), np.uint8)
    for piece in pieces:
        agree[piece] = verdicts[classes[piece], clusters[piece]]
    return found, agree

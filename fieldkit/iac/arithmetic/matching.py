"""How alike records are, and how much each field has to say about another."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from fieldkit.iac.arithmetic.dynamics import Floats
from fieldkit.iac.arithmetic.records import UNKNOWN, Cluster, Indices

_BLOCK = 16
_MOST_COMBINATIONS = 400


@dataclass(frozen=True)
class Kinship:
    """Each record's site and survey. A record is not recalled from other surveys of its own site."""

    site: Indices
    survey: Indices


def relevance(target: Cluster, context: Sequence[Cluster], records: Indices) -> Floats:
    """Each context field's mutual information with the target, less what chance alone would give.

    It is averaged over all the records, so a field that few of them answer cannot count for much.
    """
    classes = int(target.class_of.max()) + 1
    truth = target.class_of[target.answers[records]]
    starts = np.cumsum([0, *(cluster.size + 1 for cluster in context)])
    nodes = np.stack([cluster.nodes[records] for cluster in context]) + starts[:-1, None]
    joint = np.bincount((nodes * classes + truth).ravel(), minlength=starts[-1] * classes).reshape(-1, classes)
    joint[starts[1:] - 1] = 0  # records that lack the field
    by_class = np.add.reduceat(joint, starts[:-1])
    total = np.maximum(by_class.sum(axis=1), 1)

    def entropy_terms(counts: NDArray[np.integer]) -> Floats:
        return np.asarray(counts * np.log(np.maximum(counts, 1)))

    by_node = joint.sum(axis=1)
    information = np.add.reduceat(entropy_terms(joint).sum(axis=1) - entropy_terms(by_node), starts[:-1])
    information += entropy_terms(total) - entropy_terms(by_class).sum(axis=1)
    freedom = np.maximum(np.add.reduceat(by_node > 0, starts[:-1], dtype=np.intp) - 1, 0) * (
        (by_class > 0).sum(axis=1) - 1
    )
    return np.asarray(np.maximum(information - freedom / 2, 0) / len(records))


class Matcher:
    """How well some records match each donor: the weighted share of their known values that it has, from 0 to 1."""

    def __init__(self, context: Sequence[Cluster], weights: Floats, donors: Indices, kinship: Kinship | None) -> None:
        self.context, self.weights, self.donors, self.kinship = context, weights, donors, kinship
        # Among many donors it pays to look up a few small fields at once, by the combination of their values.
        self.groups: list[list[int]] = []
        sizes: list[int] = []
        for place in sorted(range(len(context)), key=lambda place: context[place].size):
            cluster = context[place]
            if not sizes or sizes[-1] * (cluster.size + 1) > min(_MOST_COMBINATIONS, len(donors) // 50):
                self.groups.append([])
                sizes.append(1)
            self.groups[-1].append(place)
            sizes[-1] *= cluster.size + 1
        columns = np.empty((len(donors), len(sizes)), np.int32)
        for column, (first, *others), start in zip(columns.T, self.groups, np.cumsum([0, *sizes]), strict=False):
            combination = context[first].nodes
            for place in others:
                combination = combination * (context[place].size + 1) + context[place].nodes
            column[:] = combination[donors] + start
        # The one records-by-values matrix. Empty rows pad it to whole blocks.
        padded = -(-len(donors) // _BLOCK) * _BLOCK
        offsets = np.minimum(np.arange(padded + 1, dtype=np.int32), len(donors)) * len(sizes)
        self.links = sparse.csr_array(
            (np.ones(columns.size, np.float32), columns.ravel(), offsets), (padded, sum(sizes))
        )

    def matches(self, records: Indices) -> NDArray[np.float32]:
        """A row for each donor and a column for each record; -1 where the donor is the record itself, or its kin."""
        pairs = list(zip(self.context, self.weights, strict=True))
        known = np.maximum(sum(np.where(c.answers[records] != UNKNOWN, weight, 0) for c, weight in pairs), 1e-9)
        impulses = [(c.excitation[c.nodes[records]].T * (weight / known)).astype(np.float32) for c, weight in pairs]
        combined = [
            reduce(lambda one, other: (one[:, None] + other).reshape(-1, len(records)), (impulses[n] for n in group))
            for group in self.groups
        ]
        matches: NDArray[np.float32] = self.links @ np.concatenate(combined)
        matches[len(self.donors) :] = -1
        for place in np.flatnonzero(np.isin(self.donors, records, kind="table")):
            matches[place, records == self.donors[place]] = -1
        if self.kinship:
            site, survey = self.kinship.site, self.kinship.survey
            kin = (site[self.donors, None] == site[records]) & (survey[self.donors, None] != survey[records])
            matches[: len(self.donors)][kin] = -1
        return matches

    def best(self, records: Indices, count: int) -> tuple[Indices, Floats]:
        """For each record, its `count` best donors and their matches, best first."""
        matches, columns = self.matches(records), np.arange(len(records))[:, None]
        blocks = len(matches) // _BLOCK
        if blocks > 2 * count:
            # The best donors all lie in the blocks with the best maxima, and maxima are far cheaper than sorting.
            maxima = np.ascontiguousarray(matches.reshape(_BLOCK, blocks, -1).max(axis=0).T)
            chosen = np.argpartition(maxima, -count, axis=1)[:, -count:]
            places = (chosen[:, :, None] + blocks * np.arange(_BLOCK)).reshape(len(records), -1)
            candidates = matches[places, columns]
        else:
            candidates = np.ascontiguousarray(matches[: len(self.donors)].T)
            places = np.broadcast_to(np.arange(len(self.donors)), candidates.shape)
        count = min(count, len(self.donors))
        top = np.argpartition(candidates, -count, axis=1)[:, -count:]
        top = top[columns, np.argsort(-candidates[columns, top], axis=1, kind="stable")]
        best_donors = self.donors[np.minimum(places[columns, top], len(self.donors) - 1)]
        return best_donors, candidates[columns, top].astype(float)

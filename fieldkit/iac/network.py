"""Recalling one field of some records from all the others.

The known values excite the labels of the records that share them; the labels compete; and the winners excite their
own values in the missing field. Each value's share of that excitation is its confidence.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from fieldkit.iac.dynamics import Floats, Parameters, settle
from fieldkit.iac.records import UNKNOWN, Cluster, Indices

# About as many labels stay active as the gain. These gains, times the cube root of the number of records, run from
# "the nearest one or two" to "the whole neighbourhood". Their readings are blended.
_GAINS = np.array([0.3, 0.9, 2.5, 7.0])
_IMAGINED_TRIALS = np.array([4, 3, 1, 1, 0.5])  # for each gain, and for the prior
_CAUTION = 0.08  # of the share that a field's trials get wrong, held back from every confidence
_HIGHEST_GAIN = 150
_LEAST_MATCH = 1 / 3  # a record that shares less than this with every other has no basis for an answer
_SAMPLE = 3000  # records used to weigh the fields
_BLOCK = 32
_CHUNK_CELLS = 8_000_000


@dataclass(frozen=True)
class Kinship:
    """Which records may not speak for which: those of one site, unless they belong to one survey."""

    site: Indices
    survey: Indices


@dataclass(frozen=True)
class Recall:
    """The network's reading for some records. A row of `shares` is all zero where there is no basis."""

    records: Indices
    shares: Floats  # of each of the field's values
    labels: Indices  # the most active records, first to last
    activity: Floats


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
    freedom = np.maximum(np.add.reduceat((by_node > 0) * 1, starts[:-1]) - 1, 0) * ((by_class > 0).sum(axis=1) - 1)
    return np.asarray(np.maximum(information - freedom / 2, 0) / len(records))


class Matcher:
    """How well some records match each donor: the weighted share of their known values that it has, from 0 to 1."""

    def __init__(self, context: Sequence[Cluster], weights: Floats, donors: Indices, kinship: Kinship | None) -> None:
        self.context, self.weights, self.donors, self.kinship = context, weights, donors, kinship
        starts = np.cumsum([0, *(cluster.size + 1 for cluster in context)])
        nodes = np.empty((len(context), len(donors)), np.int32)
        for row, cluster, start in zip(nodes, context, starts, strict=False):
            np.add(cluster.nodes[donors], start, out=row, casting="unsafe")
        # The one records-by-values matrix. Empty rows pad it to whole blocks.
        padded = -(-len(donors) // _BLOCK) * _BLOCK
        offsets = np.minimum(np.arange(padded + 1, dtype=np.int32), len(donors)) * len(context)
        self.links = sparse.csr_array((np.ones(nodes.size, np.float32), nodes.T.ravel(), offsets), (padded, starts[-1]))

    def matches(self, records: Indices) -> NDArray[np.float32]:
        """A row for each donor and a column for each record; below 0 where a donor may not speak."""
        pairs = list(zip(self.context, self.weights, strict=True))
        impulse = np.concatenate([weight * cluster.excitation[cluster.nodes[records]].T for cluster, weight in pairs])
        known = sum(weight * (cluster.answers[records] != UNKNOWN) for cluster, weight in pairs)
        matches: NDArray[np.float32] = self.links @ (impulse / np.maximum(known, 1e-9)).astype(np.float32)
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
        return self.donors[np.minimum(places[columns, top], len(self.donors) - 1)], candidates[columns, top].astype(
            float
        )


class Network:
    """`width` is how many fields are consulted for each target, and `trials` how many records set its blend."""

    def __init__(
        self,
        clusters: Sequence[Cluster],
        parameters: Parameters,
        *,
        kinship: Kinship | None = None,
        width: int = 48,
        trials: int = 500,
        random_state: int = 0,
    ) -> None:
        self.clusters = [cluster for cluster in clusters if cluster.size]
        self.parameters, self.kinship, self.width, self.trials = parameters, kinship, width, trials
        # Ties between equal records are broken by position, so position is made a matter of chance.
        self._shuffled = np.random.default_rng(random_state).permutation(len(clusters[0].answers) if clusters else 0)
        self._tuned: dict[Cluster, tuple[list[Cluster], Floats, Floats]] = {}

    def donors(self, target: Cluster) -> Indices:
        return np.compress(target.answers[self._shuffled] != UNKNOWN, self._shuffled)

    def context(self, target: Cluster) -> list[Cluster]:
        return [cluster for cluster in self.clusters if cluster is not target]

    def recall(self, target: Cluster, records: Indices) -> Iterator[Recall]:
        """Read `target` for these records, some at a time. No record speaks for itself."""
        donors = self.donors(target)
        if not len(donors) or not self.context(target):
            nobody = np.zeros((len(records), 0), np.intp)
            yield Recall(records, np.zeros((len(records), len(target.values))), nobody, nobody.astype(float))
            return
        context, weights, blend = self.tune(target)
        matcher = Matcher(context, weights, donors, self.kinship)
        prior = self._prior(target)
        step = max(_CHUNK_CELLS // max(len(donors), len(target.values), 2000), 1)
        for start in range(0, len(records), step):
            chunk = records[start : start + step]
            labels, outputs = self._compete(matcher, chunk)
            activity = np.tensordot(blend[:-1], outputs, 1)
            rows = np.arange(len(chunk))[:, None] * len(prior)
            shares = np.bincount((rows + target.answers[labels]).ravel(), activity.ravel(), len(chunk) * len(prior))
            has_basis = activity.sum(axis=1, keepdims=True) > 0
            shares = shares.reshape(len(chunk), -1) + (blend.sum() - activity.sum(axis=1, keepdims=True)) * prior
            yield Recall(chunk, shares * has_basis, labels, activity)

    @staticmethod
    def _prior(target: Cluster) -> Floats:
        return np.asarray(target.counts / target.counts.sum())

    def _compete(self, matcher: Matcher, records: Indices) -> tuple[Indices, Floats]:
        """The leading labels, and for each gain each label's share of its cluster's output at rest."""
        gains = np.minimum(_GAINS * len(matcher.donors) ** (1 / 3), _HIGHEST_GAIN)
        rivals = (1.5 * gains).astype(int) + 8
        labels, matches = matcher.best(records, int(rivals[-1]))
        outputs = np.zeros((len(gains), *labels.shape))
        for output, gain, count in zip(outputs, gains, rivals, strict=True):
            excitation = self.parameters.held * gain * matches[:, :count]
            output[:, :count] = settle(excitation, self.parameters, steps=12, polish=False) * (excitation > 0)
        outputs *= matches[:, :1] >= _LEAST_MATCH
        return labels, outputs / np.maximum(outputs.sum(axis=2, keepdims=True), 1e-12)

    def tune(self, target: Cluster) -> tuple[list[Cluster], Floats, Floats]:
        """Which fields to consult for a target, how much each counts, and how to blend the gains."""
        if target not in self._tuned:
            donors, context = self.donors(target), self.context(target)
            information = relevance(target, context, donors[:_SAMPLE])
            # With few records the information is mostly noise, so the fields count more nearly alike.
            weights = (information / max(information.max(), 1e-9)) ** 0.7 + len(donors) ** -0.5 + 0.02
            chosen = np.argsort(-weights, kind="stable")[: self.width]
            context, weights = [context[place] for place in chosen], weights[chosen]
            self._tuned[target] = context, weights, self._blend(target, context, weights, donors)
        return self._tuned[target]

    def _blend(self, target: Cluster, context: list[Cluster], weights: Floats, donors: Indices) -> Floats:
        """The mixture of the gains and the prior that best recalls known values, each hidden in turn."""
        trials = donors[: self.trials]
        likelihood = np.ones((len(_GAINS) + 1, len(trials)))
        truth = target.class_of[target.answers[trials]]
        by_class = np.bincount(target.class_of, target.counts)
        if np.count_nonzero(by_class) > 1:
            labels, outputs = self._compete(Matcher(context, weights, donors[: 40 * self.trials], self.kinship), trials)
            likelihood[:-1] = (outputs * (target.class_of[target.answers[labels]] == truth[:, None])).sum(axis=2)
            likelihood[-1] = (by_class[truth] - 0.9) / len(donors)  # how common it is among the others
        blend = np.full(len(likelihood), 1 / len(likelihood))
        for _ in range(40):  # expectation-maximisation, with a few imagined trials to steady a small database
            credit = blend[:, None] * likelihood
            blend = (credit / credit.sum(axis=0)).sum(axis=1) + _IMAGINED_TRIALS
            blend /= blend.sum()
        # Some confidence is held back. Labels that agree by luck look as sure as any, and the harder the field the
        # more often they do. And with few records, or many values seen only once, the truth may be none of theirs.
        luck = _CAUTION * (1 - (blend @ likelihood).mean())
        novelty = (1 + np.count_nonzero(by_class == 1) / 2) / (len(donors) + 1)
        return np.asarray(blend * (1 - luck) * (1 - novelty))

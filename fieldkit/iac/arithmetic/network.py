"""Recalling one field of some records from all the others.

A label is a record's own node, and a donor is a record that has an answer in the field.

The known values excite the labels of the records that share them; the labels compete; and the winners excite their
own values in the missing field. Each value's share of that excitation is its confidence.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fieldkit.iac.arithmetic.dynamics import Floats, Parameters, settle
from fieldkit.iac.arithmetic.matching import Kinship, Matcher, relevance
from fieldkit.iac.arithmetic.records import UNKNOWN, Cluster, Indices

# About as many labels stay active as the gain. These gains, times the cube root of the number of records, run from
# "the nearest one or two" to "the whole neighbourhood". Their readings are blended.
_GAINS = np.array([0.3, 0.9, 2.5, 7.0])
_IMAGINED_TRIALS = np.array([4, 3, 1, 1, 0.5])  # for each gain, and for the prior
_CAUTION = 0.08  # of the share that a field's trials get wrong, held back from every confidence
_HIGHEST_GAIN = 150
_LEAST_MATCH = 1 / 3  # a record that shares less than this with every other has no basis for an answer
_ENOUGH_IF_UNANIMOUS = 300  # donors, for a field in which every record has the same answer
_SAMPLE = 2000  # records used to weigh the fields
_CHUNK_CELLS = 3_000_000


@dataclass(frozen=True)
class Recall:
    """The network's reading for some records. A row of `shares` is all zero where there is no basis."""

    records: Indices
    shares: Floats  # of each of the field's values
    labels: Indices  # the most active records, first to last
    activity: Floats


@dataclass(frozen=True)
class Tuning:
    """How one field is recalled."""

    context: list[Cluster]  # the fields that are consulted
    weights: Floats  # how much each of them counts
    blend: Floats  # the share of each gain's reading, and last that of the field's overall shares


class Network:
    """`width` is how many fields are consulted for each target, and `trials` how many records set its blend.

    Past `most_donors`, a random sample of the records stands for them all.
    """

    def __init__(
        self,
        clusters: Sequence[Cluster],
        parameters: Parameters,
        *,
        kinship: Kinship | None = None,
        width: int = 48,
        trials: int = 500,
        most_donors: int | None = None,
        random_state: int = 0,
    ) -> None:
        self.clusters = [cluster for cluster in clusters if cluster.size]
        self.parameters, self.kinship, self.width, self.trials = parameters, kinship, width, trials
        self.most_donors = most_donors
        # Ties between equal records are broken by position, so position is made a matter of chance.
        self._shuffled = np.random.default_rng(random_state).permutation(len(clusters[0].answers) if clusters else 0)
        self._tuned: dict[Cluster, Tuning] = {}

    def donors(self, target: Cluster) -> Indices:
        return np.compress(target.answers[self._shuffled] != UNKNOWN, self._shuffled)[: self.most_donors]

    def context(self, target: Cluster) -> list[Cluster]:
        return [cluster for cluster in self.clusters if cluster.name != target.name]

    def recall(self, target: Cluster, records: Indices) -> Iterator[Recall]:
        """Read `target` for these records, some at a time. No record is recalled from itself."""
        donors = self.donors(target)
        if not len(donors) or not self.context(target):
            nobody = np.zeros((len(records), 0), np.intp)
            yield Recall(records, np.zeros((len(records), len(target.values))), nobody, nobody.astype(float))
            return
        tuning = self.tune(target)
        blend = tuning.blend
        if np.count_nonzero(target.counts) == 1:
            donors = donors[:_ENOUGH_IF_UNANIMOUS]
        matcher = Matcher(tuning.context, tuning.weights, donors, self.kinship)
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
            yield Recall(chunk, np.where(has_basis, shares, 0), labels, activity)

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
            excitation = (self.parameters.held * gain * matches[:, :count]).astype(np.float32)
            output[:, :count] = np.where(excitation > 0, settle(excitation, self.parameters, rough=True), 0)
        outputs[:, matches[:, 0] < _LEAST_MATCH] = 0
        return labels, outputs / np.maximum(outputs.sum(axis=2, keepdims=True), 1e-12)

    def tune(self, target: Cluster) -> Tuning:
        """Which fields to consult for a target, how much each counts, and how to blend the gains."""
        if target not in self._tuned:
            donors, context = self.donors(target), self.context(target)
            information = np.zeros(len(context))
            varied = [place for place, cluster in enumerate(context) if cluster.size > 1]
            if varied and target.size > 1:
                information[varied] = relevance(target, [context[place] for place in varied], donors[:_SAMPLE])
            information[varied] += 1e-12  # other things being equal, consult a field that tells records apart
            # With few records the information is mostly noise, so the fields count more nearly alike.
            weights = (information / max(information.max(), 1e-6)) ** 0.7 + len(donors) ** -0.5 + 0.02
            chosen = np.argsort(-weights, kind="stable")[: self.width]
            context, weights = [context[place] for place in chosen], weights[chosen]
            self._tuned[target] = Tuning(context, weights, self._blend(target, context, weights, donors))
        return self._tuned[target]

    def _blend(self, target: Cluster, context: list[Cluster], weights: Floats, donors: Indices) -> Floats:
        """The mixture of the gains and the prior that best recalls known values, each hidden in turn."""
        trials = donors[: self.trials]
        likelihood = np.ones((len(_GAINS) + 1, len(trials)))
        truth = target.class_of[target.answers[trials]]
        by_class = np.bincount(target.class_of, target.counts)
        if np.count_nonzero(by_class) > 1:
            labels, outputs = self._compete(Matcher(context, weights, donors[: 40 * self.trials], self.kinship), trials)
            likelihood[:-1] = np.where(target.class_of[target.answers[labels]] == truth[:, None], outputs, 0).sum(
                axis=2
            )
            likelihood[-1] = (by_class[truth] - 0.9) / by_class.sum()  # how common it is among the others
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

"""Records as the network holds them: each field a cluster, and each of its values a node."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Kind = Literal["category", "set", "number"]
Indices = NDArray[np.intp]

UNKNOWN = -1

_NUMBER_NODES = 64  # quantile bins, for matching
_REACH = 0.2  # the share of the data over which a number's impulse fades by a factor of e
_NUMBER_CLASSES = 5  # wider ones, for saying that a number is right
_FEW_NUMBERS = 8  # up to this many distinct numbers are classes in their own right


@dataclass(frozen=True, eq=False)
class Cluster:
    name: str
    kind: Kind
    values: Sequence[str]  # for a number, in rising order
    answers: NDArray[np.int32]  # each record's place in `values`, or UNKNOWN

    @cached_property
    def is_continuous(self) -> bool:
        return self.kind == "number" and len(self.values) > _FEW_NUMBERS

    @cached_property
    def counts(self) -> Indices:
        return np.bincount(self.answers[self.answers != UNKNOWN], minlength=len(self.values))

    @cached_property
    def _ranks(self) -> NDArray[np.float64]:
        """Where each value stands among the records, from 0 to 1."""
        return np.asarray((np.cumsum(self.counts) - self.counts / 2) / max(self.counts.sum(), 1))

    def _binned(self, bins: int) -> Indices:
        if not self.is_continuous:
            return np.arange(len(self.values))
        return np.unique(np.minimum(self._ranks * bins, bins - 1).astype(np.intp), return_inverse=True)[1]

    @cached_property
    def class_of(self) -> Indices:
        """Each value's class. Two values of one class count as the same answer."""
        return self._binned(_NUMBER_CLASSES)

    @cached_property
    def node_of(self) -> Indices:
        return self._binned(_NUMBER_NODES)

    @cached_property
    def size(self) -> int:
        """How many nodes it has."""
        return int(self.node_of.max(initial=-1)) + 1

    @cached_property
    def nodes(self) -> NDArray[np.int16]:
        """Each record's node. A record without an answer has the place after the last."""
        return np.append(self.node_of, self.size).astype(np.int16)[self.answers]

    @cached_property
    def excitation(self) -> NDArray[np.float32]:
        """How much a known node (row) excites a record at each node (column), where a full match is 1.

        An unknown value excites nothing. A record that lacks the field gets what an average record would.
        """
        table = np.zeros((self.size + 1, self.size + 1), np.float32)
        per_node = np.bincount(self.node_of, self.counts, self.size)
        if self.kind == "number":  # the impulse spreads to nearby bins
            rank = np.bincount(self.node_of, self._ranks, self.size) / np.bincount(self.node_of, minlength=self.size)
            table[:-1, :-1] = np.exp(-np.abs(rank[:, None] - rank) / _REACH)
        elif self.kind == "set":  # each code is a present-or-absent cluster, and each that disagrees costs half
            sets = [set(value.split("+")) for value in self.values]
            table[:-1, :-1] = [[max(1 - len(one ^ other) / 2, 0) for other in sets] for one in sets]
        else:
            table[:-1, :-1] = np.eye(self.size)
        table[:-1, -1] = table[:-1, :-1] @ per_node / max(per_node.sum(), 1)
        return table

    def with_answers(self, answers: NDArray[np.int32], name: str | None = None) -> "Cluster":
        return replace(self, answers=answers, name=name or self.name)

    def value_at(self, record: int) -> str | None:
        return None if self.answers[record] == UNKNOWN else self.values[self.answers[record]]


def clusters_from(kinds: dict[str, Kind], rows: Iterable[Iterable[str | None]]) -> dict[str, Cluster]:
    """A cluster for each field, from rows of text in the order of `kinds`. None and "" are unknown."""
    numbering: defaultdict[str | None, int] = defaultdict(count(1).__next__, {None: 0, "": 0})
    numbered = [np.fromiter(map(numbering.__getitem__, row), np.int32, len(kinds)) for row in rows]
    texts = {number: text for text, number in numbering.items() if text}
    columns = np.array(numbered, np.int32).reshape(len(numbered), len(kinds)).T
    clusters = {}
    for (name, kind), column in zip(kinds.items(), columns, strict=True):
        distinct, places = np.unique(column, return_inverse=True)
        found = [texts.get(number) for number in distinct.tolist()]
        values = sorted(filter(None, found), key=float) if kind == "number" else sorted(filter(None, found))
        order = {value: place for place, value in enumerate(values)}
        answers = np.array([order.get(text or "", UNKNOWN) for text in found], np.int32)[places]
        clusters[name] = Cluster(name, kind, values, answers)
    return clusters

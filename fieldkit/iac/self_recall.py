"""The Łódź study's test of its network: a record's own values should make its own node win."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fieldkit.errors import ModelError
from fieldkit.iac.arithmetic.dynamics import SAMPLES_PER_CYCLE
from fieldkit.iac.arithmetic.records import UNKNOWN
from fieldkit.iac.arithmetic.search import Search, trace
from fieldkit.iac.datasets import Dataset
from fieldkit.iac.inputs import NetworkInput
from fieldkit.iac.searching import Activations, SimilarRecord, search_by
from fieldkit.writers.endings import PICTURES, check_ending

_SHOWN = 4  # nodes plotted
_SAME_MATCH = 1e-6


@dataclass(frozen=True)
class SelfRecall:
    record: int
    activation: float
    rival: SimilarRecord | None  # the best of the others

    @property
    def result(self) -> str:
        """No record can match its values better than it does, so it never loses."""
        return "ties" if self.rival and self.rival.match > 1 - _SAME_MATCH else "wins"


def recall_selves(
    data: NetworkInput, name: str | None, out: Path | None, cycles: int | None
) -> tuple[Dataset, list[SelfRecall]]:
    """The test of the named record, plotted in `out` if that is given; or of every record that has a value."""
    check_ending(out, PICTURES)
    if name is None:
        if out:
            raise ModelError("The plot is of one record. Name a survey; or in a table, a site or a row number.")
        dataset = data.dataset()
        answered = np.any([cluster.answers != UNKNOWN for cluster in dataset.database.clusters.values()], axis=0)
        return dataset, [_recall_self(dataset, record) for record in np.flatnonzero(answered).tolist()]
    dataset, record = data.with_query(name)
    if out:
        from fieldkit.iac.plotting import plot_activations  # matplotlib is slow to load

        plot_activations(trace_self_recall(dataset, record, cycles), out)
    return dataset, [_recall_self(dataset, record)]


def _recall_self(dataset: Dataset, record: int) -> SelfRecall:
    found = search_by(dataset, record, itself=True)
    own, *others = _own_rank_first(found, record)
    rivals = [SimilarRecord(int(found.labels[n]), float(found.matches[n]), float(found.outputs[n])) for n in others]
    return SelfRecall(record, float(found.outputs[own]), rivals[0] if rivals else None)


def _own_rank_first(found: Search, record: int) -> list[int]:
    """The record's rank among those found, and then the ranks of its leading rivals."""
    own = int(np.flatnonzero(found.labels == record)[0])
    return [own, *(rank for rank in range(min(_SHOWN, len(found.labels))) if rank != own)]


def trace_self_recall(dataset: Dataset, record: int, cycles: int | None) -> Activations:
    """Follow a record's own node and its leading rivals through its self-recall test."""
    found = search_by(dataset, record, itself=True)
    ranks = _own_rank_first(found, record)
    history, _ = trace(found, [], dataset.database.parameters, cycles, ranks)
    curves = {dataset.names[found.labels[rank]]: history[:, n] for n, rank in enumerate(ranks)}
    title = f"Self-recall: the values of {dataset.short_name(record)} are the query"
    return Activations(np.arange(len(history)) / SAMPLES_PER_CYCLE, {title: curves})

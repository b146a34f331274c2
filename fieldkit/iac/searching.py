"""Search by context, and the course of a search through time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fieldkit.errors import ModelError
from fieldkit.iac.arithmetic.dynamics import SAMPLES_PER_CYCLE, Floats
from fieldkit.iac.arithmetic.records import Cluster
from fieldkit.iac.arithmetic.search import Companion, Search, companions, search, trace
from fieldkit.iac.datasets import Dataset
from fieldkit.iac.inputs import NetworkInput, Query
from fieldkit.survey.wording import quoted

_SHOWN = 4  # nodes plotted from a cluster, unless they are named


@dataclass(frozen=True)
class SimilarRecord:
    record: int
    match: float  # the share of the query's values that it has
    activation: float


@dataclass(frozen=True)
class Similar:
    dataset: Dataset
    records: list[SimilarRecord]  # the most similar first
    companions: list[Companion]  # what usually goes with the query's values, in the fields that it lacks


@dataclass(frozen=True)
class Activations:
    cycles: Floats  # the time of each reading
    curves: dict[str, dict[str, Floats]]  # by cluster, then by node


def search_by(dataset: Dataset, record: int, *, itself: bool = False) -> Search:
    found = search(list(dataset.database.clusters.values()), record, dataset.database.parameters, itself=itself)
    if not found.known:
        raise ModelError(f"There is nothing to search by: {dataset.names[record]} has no codes or numbers.")
    return found


def _companions(dataset: Dataset, found: Search) -> list[Companion]:
    """Grid cells are left out: that something is at spot-check 3, rather than 4, is chance."""
    in_grid = {key for keys in dataset.database.grid.values() for key in keys}
    return companions(found, [cluster for key, cluster in dataset.database.clusters.items() if key not in in_grid])


def find_similar(data: NetworkInput, query: Query, top: int) -> Similar:
    dataset, record = data.with_query(query)
    found = search_by(dataset, record)
    records = map(SimilarRecord, found.labels[:top].tolist(), found.matches.tolist(), found.outputs.tolist())
    usual = [each for each in _companions(dataset, found) if each.share > each.usual_share]
    return Similar(dataset, list(records), usual[:top])


def trace_activations(data: NetworkInput, query: Query, nodes: Sequence[str], cycles: int | None) -> Activations:
    """Follow some nodes through a search. Each is a site, an id, `FIELD=VALUE`, or a field for its leading values.

    With none named: the leading records, and the leading values of the field that the search says most about.
    """
    dataset, record = data.with_query(query)
    found = search_by(dataset, record)
    if not len(found.labels):
        raise ModelError("No record shares anything with the query, so no node becomes active.")
    ranks: list[int] = []  # of the records to follow, among those found
    values_by_field: dict[str, list[str]] = {}
    for node in nodes:
        named = [rank for rank, each in enumerate(found.labels) if node in (dataset.ids[each], dataset.sites[each])]
        if named:
            ranks += named[:_SHOWN]
            continue
        field, _, value = node.partition("=")
        values = values_by_field.setdefault(dataset.field(field), [])
        if value:
            values.append(value)
    if not nodes:
        values_by_field = {each.field: [] for each in _companions(dataset, found)[:1]}
    ranks = ranks or list(range(min(_SHOWN, len(found.labels))))
    clusters = [dataset.database.clusters[field] for field in values_by_field]
    of_records, of_clusters = trace(found, clusters, dataset.database.parameters, cycles, ranks)
    curves = {"Records": {dataset.names[found.labels[rank]]: of_records[:, n] for n, rank in enumerate(ranks)}}
    for cluster, history in zip(clusters, of_clusters, strict=True):
        curves[cluster.name] = _value_curves(cluster, values_by_field[cluster.name], history)
    return Activations(np.arange(len(of_records)) / SAMPLES_PER_CYCLE, curves)


def _value_curves(cluster: Cluster, values: Sequence[str], history: Floats) -> dict[str, Floats]:
    """The curves of these values, or else of those that end highest. `history` has a column for each node."""
    node_of = dict(zip(cluster.values, cluster.node_of.tolist(), strict=True))
    by_folded_value = {value.casefold(): node for value, node in node_of.items()}
    if unknown := [value for value in values if value.casefold() not in by_folded_value]:
        raise ModelError(f"No record has {quoted(unknown[0])} for {cluster.name}, so it has no node.")
    chosen = [by_folded_value[value.casefold()] for value in values] or np.argsort(-history[-1])[:_SHOWN].tolist()
    names = {node: f"about {value}" if cluster.is_continuous else value for value, node in node_of.items()}
    return {names[node]: history[:, node] for node in chosen}

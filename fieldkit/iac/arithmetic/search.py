"""Search by context, as the Łódź study does it: every known value counts alike, at one gain."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fieldkit.iac.arithmetic.dynamics import IMPULSE, Floats, Parameters, integrate, settle
from fieldkit.iac.arithmetic.records import UNKNOWN, Cluster, Indices

GAIN = 5.0
_TRACED_LABELS = 200  # the rest go out within the first steps, and would only make those steps shorter


@dataclass(frozen=True)
class Search:
    known: list[Cluster]
    labels: Indices  # the records that share anything with the query, best first
    matches: Floats
    outputs: Floats


@dataclass(frozen=True)
class Companion:
    field: str
    value: str
    share: float  # among the active records
    usual_share: float  # among all records


def search(clusters: Sequence[Cluster], query: int, parameters: Parameters, *, itself: bool = False) -> Search:
    """Excite the other records with the known values of record `query`, and let them compete; with `itself`, it too."""
    known = [cluster for cluster in clusters if cluster.answers[query] != UNKNOWN]
    if not known:
        return Search([], np.zeros(0, np.intp), np.zeros(0), np.zeros(0))
    # Here a record gets nothing for a field that it lacks: it is only like the query in what it is known to share.
    matches = np.mean(
        [np.append(cluster.excitation[cluster.nodes[query], :-1], 0)[cluster.nodes] for cluster in known], axis=0
    )
    if not itself:
        matches[query] = 0
    labels = np.argsort(-matches, kind="stable")[: np.count_nonzero(matches)]
    excitation = parameters.held * GAIN * matches[labels]
    return Search(
        known, labels, matches[labels], settle(excitation[None], parameters)[0] if len(labels) else excitation
    )


def companions(found: Search, clusters: Sequence[Cluster]) -> list[Companion]:
    """What goes with the known values: each other field's leading value, those most above their usual share first."""
    results = []
    for cluster in clusters:
        answers = cluster.answers[found.labels]
        has = (answers != UNKNOWN) & (found.outputs > 0)
        if cluster in found.known or found.outputs[has].sum() <= found.outputs.sum() / 2:
            continue
        shares = np.bincount(answers[has], found.outputs[has], len(cluster.values)) / found.outputs[has].sum()
        best = int(np.searchsorted(np.cumsum(shares), 0.5) if cluster.is_continuous else np.argmax(shares))
        alike = cluster.class_of == cluster.class_of[best]
        usual = cluster.counts[alike].sum() / cluster.counts.sum()
        results.append(Companion(cluster.name, cluster.values[best], float(shares[alike].sum()), float(usual)))
    return sorted(results, key=lambda each: each.usual_share - each.share)


def trace(
    found: Search, read: Sequence[Cluster], parameters: Parameters, cycles: int | None, watched: Sequence[int]
) -> tuple[Floats, list[Floats]]:
    """The printed equations through time: the activations of the `watched` labels, and of each `read` cluster.

    The first node stands for the known values, which all have the same impulse and so move as one.
    """
    places = np.union1d(np.arange(min(len(found.labels), _TRACED_LABELS)), watched)
    labels, matches = found.labels[places], found.matches[places]
    edges = np.cumsum([1, len(labels), *(cluster.size for cluster in read)])

    def net_input(outputs: Floats) -> Floats:
        known, active, *values = np.split(outputs, edges[:-1])
        nets = [np.array([IMPULSE]), known * GAIN * matches - (active.sum() - active)]
        for cluster, own in zip(read, values, strict=True):
            nets.append(np.bincount(cluster.nodes[labels], active, cluster.size + 1)[:-1] - (own.sum() - own))
        return np.concatenate(nets)

    _, of_labels, *of_values = np.split(integrate(net_input, int(edges[-1]), parameters, cycles), edges[:-1], axis=1)
    return of_labels[:, np.searchsorted(places, watched)], of_values

"""Search by context, its course through time, and the Łódź study's `field = value` table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fieldkit.errors import ModelError
from fieldkit.iac.arithmetic.dynamics import Floats
from fieldkit.iac.arithmetic.records import UNKNOWN
from fieldkit.iac.arithmetic.search import Companion, Search, companions, search, trace
from fieldkit.iac.sources import Source
from fieldkit.scoring import Rulebook
from fieldkit.store import Store
from fieldkit.survey.wording import quoted

_SHOWN = 4  # nodes plotted from a cluster, unless they are named


@dataclass(frozen=True)
class Match:
    record: int
    match: float  # the share of the query's values that it has
    activation: float


def _search(source: Source, query: int) -> Search:
    found = search(list(source.database.clusters.values()), query, source.database.parameters)
    if not found.known:
        raise ModelError(f"There is nothing to search by: {source.names[query]} has no codes or numbers.")
    return found


def _companions(source: Source, found: Search) -> list[Companion]:
    """Grid cells are left out: that something is at spot-check 3, rather than 4, is chance."""
    in_grid = {key for keys in source.database.grid.values() for key in keys}
    return companions(found, [cluster for key, cluster in source.database.clusters.items() if key not in in_grid])


def similar(source: Source, query: int, top: int = 10) -> tuple[list[Match], list[Companion]]:
    """The records most like record `query`, and what usually goes with its values in the fields that it lacks."""
    found = _search(source, query)
    matches = zip(found.labels.tolist(), found.matches.tolist(), found.outputs.tolist(), strict=True)
    usual = [each for each in _companions(source, found) if each.share > each.usual_share]
    return [Match(*match) for match in list(matches)[:top]], usual[:top]


def activations(source: Source, query: int, nodes: Sequence[str], cycles: int) -> dict[str, dict[str, Floats]]:
    """Activation through time, by cluster and node. A node is a site, an id, `FIELD=VALUE`, or a field for its best.

    With none named: the leading records, and the leading values of the field that the search says most about.
    """
    found, clusters = _search(source, query), source.database.clusters
    if not len(found.labels):
        raise ModelError("No record shares anything with the query, so no node becomes active.")
    labels = [
        (name, [n for n, r in enumerate(found.labels) if name in (source.ids[r], source.sites[r])]) for name in nodes
    ]
    places = [place for _, named in labels for place in named[:_SHOWN]] or list(range(min(_SHOWN, len(found.labels))))
    wanted: dict[str, list[str]] = {}
    for name, _, value in (name.partition("=") for name, named in labels if not named):
        wanted.setdefault(source.field(name), []).extend([value] if value else [])
    if not nodes:
        wanted = {each.field: [] for each in _companions(source, found)[:1]}
    of_labels, of_values = trace(found, [clusters[name] for name in wanted], source.database.parameters, cycles, places)
    curves = {"Records": {source.names[found.labels[place]]: of_labels[:, n] for n, place in enumerate(places)}}
    for (name, values), history in zip(wanted.items(), of_values, strict=True):
        cluster = clusters[name]
        by_value = {
            value.casefold(): node for value, node in zip(cluster.values, cluster.node_of.tolist(), strict=True)
        }
        if unknown := [value for value in values if value.casefold() not in by_value]:
            raise ModelError(f"No record has {quoted(unknown[0])} for {name}, so it has no node.")
        chosen = [by_value[value.casefold()] for value in values] or np.argsort(-history[-1])[:_SHOWN].tolist()
        names = {node: value for value, node in zip(cluster.values, cluster.node_of.tolist(), strict=True)}
        curves[name] = {f"{'about ' * cluster.is_continuous}{names[node]}": history[:, node] for node in chosen}
    return curves


def attribute_table(
    source: Source, store: Store | None = None, rulebook: Rulebook | None = None
) -> dict[str, list[str]]:
    """A row for each record, whose cells read `field = value`. A store's scores are fields too."""
    columns = {"record": source.names}
    for name, cluster in source.database.clusters.items():
        if cluster.values:
            texts = [f"{name} = {value}" for value in cluster.values]
            columns[name] = ["" if answer == UNKNOWN else texts[answer] for answer in cluster.answers.tolist()]
    if store and rulebook:
        for record, survey in enumerate(store.surveys(source.ids)):
            for score in rulebook.score(replace(survey, answers=survey.observed)).values():
                if score.value is not None:
                    label = score.rules.label
                    columns.setdefault(label, [""] * len(source.ids))[record] = (
                        f"{label} = {score.rules.show(score.value)}"
                    )
    return columns

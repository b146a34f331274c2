"""Hiding known answers and recalling them: to find suspect entries, and to measure the network on the user's data."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fieldkit.errors import ModelError
from fieldkit.iac.arithmetic.evaluation import Evaluation, Trial, summarise
from fieldkit.iac.arithmetic.suggestions import Suggestion
from fieldkit.iac.datasets import Dataset
from fieldkit.iac.inputs import NetworkInput, TableInput
from fieldkit.importers.visits import group_visits
from fieldkit.progress import Progress

_MOST_TRIED = 300  # records with cells hidden in one round of an evaluation
_MOST_TRIED_FOR_FEW_FIELDS = 3000  # more records are then needed for as many cells
_FEW_FIELDS = 3


@dataclass(frozen=True)
class Suspect:
    record: int
    key: str
    entered: str
    expected: Suggestion


@dataclass(frozen=True)
class CheckedRecords:
    dataset: Dataset
    suspects: list[Suspect]


@dataclass(frozen=True)
class Evaluated:
    figures: Evaluation
    site_columns: list[str]  # by which other visits to a site were left out; none if they were not


def find_suspects(
    data: NetworkInput, names: Sequence[str], fields: Sequence[str], min_confidence: float
) -> list[CheckedRecords]:
    """The entries that the other records contradict, in the named records or in all. A store gives a list per form."""
    if isinstance(data, TableInput):
        dataset = data.dataset()
        rows = [dataset.row(name) for name in names] or range(len(dataset.ids))
        return [_check(dataset, rows, fields, min_confidence)]
    checked = []
    for form, ids in data.ids_by_form(names).items():
        dataset = data.dataset(form)
        checked.append(_check(dataset, dataset.records(ids), fields, min_confidence))
    return checked


def _check(dataset: Dataset, records: Iterable[int], fields: Sequence[str], min_confidence: float) -> CheckedRecords:
    contradicted = dataset.database.suspects(dataset.cells(records, fields, known=True), min_confidence)
    suspects = [Suspect(record, key, dataset.value((record, key)), each) for (record, key), each in contradicted]
    return CheckedRecords(dataset, sorted(suspects, key=lambda suspect: _plausibility(dataset, suspect)))


def _plausibility(dataset: Dataset, suspect: Suspect) -> float:
    """Lowest for the likeliest slips: far-out measurements, then values that are common but not in records like this.

    A value that is rare everywhere is unexpected in any record, which says less.
    """
    if dataset.database.clusters[suspect.key].is_continuous:
        return -1
    share = dict(zip(suspect.expected.values, suspect.expected.shares, strict=True)).get(suspect.entered, 0)
    return float((share + 1e-4) / dataset.database.usual_share((suspect.record, suspect.key)))


def evaluate_network(
    dataset: Dataset, fields: Sequence[str], *, hide: float, rounds: int, progress: Progress | None = None
) -> Evaluated:
    """In each round, hide some known cells of some records, and recall them without other visits to their sites."""
    visits = group_visits(dataset.site_columns, len(dataset.ids))
    database = replace(dataset.database, sites=np.array(visits.site_numbers, np.intp))
    generator = np.random.default_rng(database.random_state)
    most = _MOST_TRIED_FOR_FEW_FIELDS if 0 < len(fields) <= _FEW_FIELDS else _MOST_TRIED
    trials: list[Trial] = []
    for done in range(rounds):
        if progress:
            progress(done, rounds)
        tried = generator.permutation(len(database))[: max(1, min(most, len(database) // 4))]
        known = dataset.cells(tried, fields, known=True)
        trials += database.trials(
            [cell for cell, draw in zip(known, generator.random(len(known)), strict=True) if draw < hide]
        )
    if not trials:
        raise ModelError("There are too few answers to hide any. Add surveys, or raise --hide or --rounds.")
    return Evaluated(summarise(trials), visits.columns)

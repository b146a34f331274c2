"""Filling gaps, finding suspect entries, and measuring how well that works on the user's own data."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from fieldkit.errors import AnswerError, ModelError
from fieldkit.iac.arithmetic.database import Cell
from fieldkit.iac.arithmetic.evaluation import Evaluation, Trial, summarise
from fieldkit.iac.arithmetic.suggestions import Suggestion
from fieldkit.iac.estimates import Estimator, Outlook
from fieldkit.iac.sources import Source
from fieldkit.importers.datatable import DataTable
from fieldkit.progress import Progress
from fieldkit.scoring import Rulebook
from fieldkit.store import Store
from fieldkit.survey.checks import errors
from fieldkit.survey.form import INFERRED
from fieldkit.survey.survey import Survey

MIN_CONFIDENCE = 0.5
_BATCH = 250  # surveys filled together
_MOST_TRIED = 300  # records with cells hidden in one round of an evaluation


@dataclass(frozen=True)
class Filling:
    """What the network makes of one record's gaps. A gap with no basis for an answer is not in `suggestions`."""

    record: int
    gaps: list[str]
    suggestions: dict[str, Suggestion]
    outlook: Outlook | None = None

    def confident(self, min_confidence: float) -> dict[str, Suggestion]:
        return {key: each for key, each in self.suggestions.items() if each.confidence >= min_confidence}


def fill_cells(source: Source, gaps: Sequence[Cell]) -> list[Filling]:
    found = dict(source.database.suggest(gaps))
    by_record: dict[int, list[str]] = {}
    for record, key in gaps:
        by_record.setdefault(record, []).append(key)
    return [
        Filling(record, keys, {key: found[record, key] for key in keys if (record, key) in found})
        for record, keys in sorted(by_record.items())
    ]


def fill_table(
    source: Source, table: DataTable, fields: Sequence[str], min_confidence: float
) -> tuple[DataTable, list[Filling]]:
    """The table with each gap filled whose suggestion reaches `min_confidence`. Every other cell is as it was."""
    fillings = fill_cells(source, source.cells(range(len(table)), fields, known=False))
    columns = {name: list(cells) for name, cells in table.columns.items()}
    for filling in fillings:
        for name, suggestion in filling.confident(min_confidence).items():
            columns[name][filling.record] = suggestion.value
    return table.with_columns(columns), fillings


def gaps_of(survey: Survey, source: Source, fields: Sequence[str] = ()) -> list[str]:
    """The empty cells that the form calls for, or else those of the named fields. A conflict is not a gap."""
    form, answers = survey.form, survey.answers
    keys = [source.field(name) for name in fields] or [
        key for key, cell in form.fields.items() if key in source.database.clusters and form.is_asked(cell, answers)
    ]
    return [key for key in keys if key not in answers and key not in survey.conflicts and form.find(key)]


def fill_surveys(
    store: Store, source: Source, ids: Sequence[str], rulebook: Rulebook | None, fields: Sequence[str] = ()
) -> Iterator[tuple[Survey, Filling]]:
    """Suggestions for each survey; and with a rulebook, estimates of the scores that its gaps withhold."""
    records = dict(zip(ids, source.records(ids), strict=True))
    estimator = Estimator(store, source, rulebook) if rulebook else None
    for start in range(0, len(ids), _BATCH):
        surveys = {records[survey.id]: survey for survey in store.surveys(ids[start : start + _BATCH])}
        gaps = [(record, key) for record, survey in surveys.items() for key in gaps_of(survey, source, fields)]
        fillings = {filling.record: filling for filling in fill_cells(source, gaps)}
        for record, survey in surveys.items():
            filling = fillings.get(record, Filling(record, [], {}))
            outlook = estimator.outlook(survey, record, filling.suggestions) if estimator and filling.gaps else None
            yield survey, replace(filling, outlook=outlook)


def accepted_values(survey: Survey, suggestions: Mapping[str, Suggestion]) -> dict[str, str | None]:
    """The answers that accept some suggestions, each with its mark. One that the survey could not hold is left out."""
    values: dict[str, str | None] = {}
    for key, suggestion in suggestions.items():
        cell = survey.form.find(key)
        with suppress(AnswerError):  # a value from another version of the form
            if cell:
                values[key] = cell.parse(suggestion.value)
    filled = survey.with_values(values)
    unwanted = {key for error in errors(survey.form, filled.answers) for key in error.keys}
    # One suggestion can excuse another: with no riffle there is no riffle depth.
    unwanted |= {key for key in values if key in survey.form.excused and survey.form.excused[key].holds(filled.answers)}
    kept = {key: value for key, value in values.items() if key not in unwanted}
    return kept | {INFERRED + key: f"{suggestions[key].confidence:.2f}" for key in kept}


def find_suspects(
    source: Source, records: Sequence[int], fields: Sequence[str], min_confidence: float
) -> list[tuple[Cell, Suggestion]]:
    """The entries that the other records contradict, the likeliest slips first.

    Those are far-out measurements, then values that are common elsewhere but not in this company. A value that is
    rare everywhere is unexpected anywhere, which says less.
    """

    def excuse(suspect: tuple[Cell, Suggestion]) -> float:
        (record, key), suggestion = suspect
        if source.database.clusters[key].is_continuous:
            return -1
        share = dict(zip(suggestion.values, suggestion.shares, strict=True)).get(source.value((record, key)), 0)
        return float((share + 1e-4) / source.database.usual_share((record, key)))

    return sorted(source.database.suspects(source.cells(records, fields, known=True), min_confidence), key=excuse)


def evaluate(
    source: Source, fields: Sequence[str] = (), *, hide: float = 0.2, rounds: int = 5, progress: Progress | None = None
) -> Evaluation:
    """In each round, hide some known cells of some records, and recall them without other visits to their sites."""
    database = source.database
    labels = [site or f"\0{record}" for record, site in enumerate(source.sites)]
    database = replace(database, sites=np.unique(labels, return_inverse=True)[1])
    generator = np.random.default_rng(database.random_state)
    trials: list[Trial] = []
    for done in range(rounds):
        if progress:
            progress(done, rounds)
        # With few fields to test, more records are needed for as many cells.
        most = _MOST_TRIED * (10 if 0 < len(fields) <= 3 else 1)
        tried = generator.permutation(len(database))[: max(1, min(most, len(database) // 4))]
        known = source.cells(tried, fields, known=True)
        trials += database.trials(
            [cell for cell, draw in zip(known, generator.random(len(known)), strict=True) if draw < hide]
        )
    if not trials:
        raise ModelError("There are too few answers to hide any. Add surveys, or raise --hide or --rounds.")
    return summarise(trials)

"""Filling the gaps of a table or of surveys, and accepting the suggestions."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from fieldkit.errors import AnswerError
from fieldkit.iac.arithmetic.database import Cell
from fieldkit.iac.arithmetic.suggestions import Suggestion
from fieldkit.iac.chances import notes_on
from fieldkit.iac.datasets import Dataset
from fieldkit.iac.estimates import Estimator, Outlook
from fieldkit.iac.inputs import StoreInput, TableInput
from fieldkit.importers.datatable import DataTable
from fieldkit.progress import Progress
from fieldkit.scoring import Rulebook
from fieldkit.scoring.marks import BASIS_ENDING, inferred_marks, inferred_rows
from fieldkit.store import Store
from fieldkit.survey.checks import errors
from fieldkit.survey.form import INFERRED
from fieldkit.survey.survey import Survey
from fieldkit.writers.results import Basis

MIN_CONFIDENCE = 0.5
LOW_CONFIDENCE, NO_BASIS = "low confidence", "no basis"  # why a gap is left empty
_BATCH = 250  # surveys filled together


@dataclass(frozen=True)
class Filling:
    """What the network makes of one record's gaps. A gap with no basis for an answer is not in `suggestions`."""

    record: int
    gaps: list[str]
    suggestions: dict[str, Suggestion]
    outlook: Outlook | None = None

    def confident(self, min_confidence: float) -> dict[str, Suggestion]:
        return {key: each for key, each in self.suggestions.items() if each.confidence >= min_confidence}

    def declined(self, min_confidence: float) -> dict[str, str]:
        """The gaps that are left empty, each with the reason."""
        confident = self.confident(min_confidence)
        return {
            key: LOW_CONFIDENCE if key in self.suggestions else NO_BASIS for key in self.gaps if key not in confident
        }


@dataclass(frozen=True)
class FilledCell:
    record: int
    key: str
    suggestion: Suggestion


@dataclass(frozen=True)
class FilledTable:
    dataset: Dataset
    original: DataTable
    table: DataTable  # the same, but for `cells`
    cells: list[FilledCell]
    fillings: list[Filling]  # for each row that has a gap


@dataclass(frozen=True)
class FilledSurvey:
    dataset: Dataset
    survey: Survey
    filling: Filling

    def acceptable(self, min_confidence: float) -> dict[str, str | None]:
        """What accepting its suggestions would store. An approved survey is never changed."""
        return {} if self.survey.approved else accepted_values(self.survey, self.filling.confident(min_confidence))


@dataclass(frozen=True)
class StillWithheld:
    """A score that was estimated, but which the accepted suggestions did not complete."""

    survey: str
    rule_set: str
    has_suggestions: bool  # for all of its remaining gaps, however unsure


def fill_cells(dataset: Dataset, gaps: Sequence[Cell]) -> list[Filling]:
    found = dict(dataset.database.suggest(gaps))
    by_record: dict[int, list[str]] = {}
    for record, key in gaps:
        by_record.setdefault(record, []).append(key)
    return [
        Filling(record, keys, {key: found[record, key] for key in keys if (record, key) in found})
        for record, keys in sorted(by_record.items())
    ]


def filled_cells(fillings: Sequence[Filling], min_confidence: float) -> list[FilledCell]:
    return [
        FilledCell(filling.record, key, suggestion)
        for filling in fillings
        for key, suggestion in filling.confident(min_confidence).items()
    ]


def fill_table(data: TableInput, fields: Sequence[str], min_confidence: float) -> FilledTable:
    """Fill each gap whose suggestion reaches `min_confidence`. Every other cell stays as it was."""
    dataset, table = data.dataset(), data.table
    inferred = {(row, name) for name in dataset.database.clusters for row in inferred_rows(table, name)}
    unknown = dataset.cells(range(len(table)), fields, known=False)
    fillings = fill_cells(dataset, [cell for cell in unknown if cell not in inferred])
    cells = filled_cells(fillings, min_confidence)
    columns = {name: list(texts) for name, texts in table.columns.items()}
    own_marks = inferred_marks(table)  # where the table says which cells are inferred, it must stay right
    for cell in cells:
        columns[cell.key][cell.record] = cell.suggestion.value
        marks = {
            INFERRED + cell.key: f"{cell.suggestion.confidence:.2f}",
            cell.key + BASIS_ENDING: Basis.INFERRED.value,
        }
        for name in marks.keys() & own_marks:
            columns[name][cell.record] = marks[name]
    return FilledTable(dataset, table, table.with_columns(columns), cells, fillings)


def fill_store(
    data: StoreInput, names: Sequence[str], fields: Sequence[str], progress: Progress | None = None
) -> list[FilledSurvey]:
    """Suggestions for the named surveys, or else for all that have gaps. The store is not changed."""
    filled = []
    for form, ids in data.ids_by_form(names).items():
        dataset = data.dataset(form)
        for done, (survey, filling) in enumerate(fill_surveys(data.store, dataset, ids, data.rulebook, fields), 1):
            if progress:
                progress(done, len(ids))
            if filling.gaps or names:
                filled.append(FilledSurvey(dataset, survey, filling))
    return filled


def gaps_of(survey: Survey, dataset: Dataset, fields: Sequence[str] = ()) -> list[str]:
    """The empty cells that the form calls for, or else those of the named fields. A conflict is not a gap."""
    form, answers = survey.form, survey.answers
    keys = [dataset.field(name) for name in fields] or [
        key for key, cell in form.fields.items() if key in dataset.database.clusters and form.is_asked(cell, answers)
    ]
    return [key for key in keys if key not in answers and key not in survey.conflicts and form.find(key)]


def fill_surveys(
    store: Store, dataset: Dataset, ids: Sequence[str], rulebook: Rulebook | None, fields: Sequence[str] = ()
) -> Iterator[tuple[Survey, Filling]]:
    """Suggestions for each survey; and with a rulebook, estimates of the scores that its gaps withhold."""
    records = dict(zip(ids, dataset.records(ids), strict=True))
    estimator = Estimator(store, dataset, rulebook) if rulebook else None
    for start in range(0, len(ids), _BATCH):
        surveys = {records[survey.id]: survey for survey in store.surveys(ids[start : start + _BATCH])}
        gaps = [(record, key) for record, survey in surveys.items() for key in gaps_of(survey, dataset, fields)]
        fillings = {filling.record: filling for filling in fill_cells(dataset, gaps)}
        for record, survey in surveys.items():
            filling = fillings.get(record, Filling(record, [], {}))
            if estimator and filling.gaps:
                accepted = survey.with_values(accepted_values(survey, filling.suggestions))
                filling = replace(filling, outlook=estimator.outlook(survey, record, filling.suggestions, accepted))
            yield survey, filling


def accepted_values(survey: Survey, suggestions: Mapping[str, Suggestion]) -> dict[str, str | None]:
    """The answers that accept some suggestions, each with its notes. One that the survey could not hold is left out."""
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
    return kept | notes_on(survey, {key: suggestions[key] for key in kept})


def store_suggestions(store: Store, filled: Sequence[FilledSurvey], min_confidence: float) -> int:
    """Store the suggestions, marked as inferred, and say how many values that was."""
    stored = 0
    with store.transaction():
        for each in filled:
            if values := each.acceptable(min_confidence):
                store.edit(each.survey, values, origin="inferred")
                stored += sum(not key.startswith(INFERRED) for key in values)
    return stored


def still_withheld(data: StoreInput, filled: Sequence[FilledSurvey]) -> Iterator[StillWithheld]:
    """The estimated scores that are withheld from the surveys as they are now stored."""
    for each in filled:
        filling = each.filling
        if each.survey.approved or not filling.outlook or not filling.outlook.estimates:
            continue
        scores = data.rulebook.score_as_entered(data.store.survey(each.survey.id))
        for name, estimate in filling.outlook.estimates.items():
            if gaps := scores[name].gaps:
                has_suggestions = filling.suggestions.keys() >= set(gaps)
                yield StillWithheld(each.dataset.short_name(filling.record), estimate.rule_set, has_suggestions)

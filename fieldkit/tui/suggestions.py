"""Suggestions for a form's gaps. They are shown only when asked for, and entered only when accepted."""

from dataclasses import dataclass

from fieldkit.store import Store
from fieldkit.survey.survey import Survey, Values

_MOST_CONSULTED = 500  # of the latest surveys, so that the screen waits seconds at most


@dataclass(frozen=True)
class Offer:
    value: str
    words: str
    values: Values  # what accepting it enters


def offers_for(store: Store, survey: Survey) -> dict[str, Offer]:
    """An offer for each gap that the network is sure enough of, by its key."""
    # These load NumPy, which a form does not need until it is asked for suggestions.
    from fieldkit.iac.datasets import NetworkSettings, survey_dataset
    from fieldkit.iac.filling import MIN_CONFIDENCE, accepted_values, fill_cells, filled_cells, gaps_of
    from fieldkit.iac.report import suggestion_text

    entries = sorted(store.entries(survey.form.name), key=lambda entry: -entry.touched)
    others = store.surveys([entry.id for entry in entries if entry.id != survey.id][:_MOST_CONSULTED])
    dataset = survey_dataset(survey.form, [survey, *others], NetworkSettings())
    record = dataset.ids.index(survey.id)
    fillings = fill_cells(dataset, [(record, key) for key in gaps_of(survey, dataset)])
    return {
        cell.key: Offer(cell.suggestion.value, suggestion_text(dataset, record, cell.suggestion), values)
        for cell in filled_cells(fillings, MIN_CONFIDENCE)
        if (values := accepted_values(survey, {cell.key: cell.suggestion}))
    }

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
    from fieldkit.iac import filling as iac
    from fieldkit.iac import sources as iac_sources
    from fieldkit.iac.report import suggestion_text

    entries = sorted(store.entries(survey.form.name), key=lambda entry: -entry.touched)
    others = store.surveys([entry.id for entry in entries if entry.id != survey.id][:_MOST_CONSULTED])
    source = iac_sources.survey_source(survey.form, [survey, *others], iac_sources.Settings())
    fillings = iac.fill_cells(source, [(0, key) for key in iac.gaps_of(survey, source)])
    return {
        key: Offer(each.value, suggestion_text(source, 0, each), values)
        for filling in fillings
        for key, each in filling.confident(iac.MIN_CONFIDENCE).items()
        if (values := iac.accepted_values(survey, {key: each}))
    }

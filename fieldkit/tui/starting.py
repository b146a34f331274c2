"""What a new survey starts with. Observations never carry over."""

import datetime
from contextlib import suppress

from fieldkit.errors import AnswerError
from fieldkit.store import Store, new_id
from fieldkit.survey.form import Form
from fieldkit.survey.survey import Survey
from fieldkit.tui.draft import Draft


def new_draft(store: Store, form: Form, surveyor: str = "", header_of: Survey | None = None) -> Draft:
    """Offer the date and surveyor of the survey last keyed here, and the site details of `header_of`."""
    offered = {"surveyor": surveyor}
    if last := store.last_keyed():
        previous, started = last
        offered |= {
            key: value for key, value in previous.answers.items() if key in form.fields and form.fields[key].carry
        }
        # Someone who keyed the last survey on its own day is in the field, where the date to carry is today's.
        if previous.date == datetime.datetime.fromisoformat(started).astimezone().date().isoformat():
            offered["date"] = datetime.date.today().isoformat()
    if header_of:
        offered |= {
            key: value for key, value in header_of.answers.items() if key in form.fields and form.fields[key].header
        }
    answers = {}
    for key, text in offered.items():
        with suppress(AnswerError):  # another form, or version, may use the key for something else
            if value := form.fields[key].parse(text):
                answers[key] = value
    return Draft(store, Survey(new_id(), form, {}), answers)

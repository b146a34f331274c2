"""What a new survey starts with. Observations never carry over."""

import datetime
from collections.abc import Callable
from contextlib import suppress

from fieldkit.errors import AnswerError
from fieldkit.store import Store, new_id
from fieldkit.store.settings import read_settings
from fieldkit.survey.form import Form
from fieldkit.survey.survey import Survey
from fieldkit.team.sites import STATES, progress, site_list
from fieldkit.tui.draft import Draft
from fieldkit.tui.screens import Host, Item, ListScreen


def header_of_site(form: Form, other: Survey) -> dict[str, str]:
    """What another survey, or a listed site, says of the place. A list's position is not where this visit was."""
    shared = [key for key in other.answers if key in form.fields and key in other.form.fields]
    return {key: other.answers[key] for key in shared if form.fields[key].header and other.form.fields[key].header}


def new_draft(store: Store, form: Form, surveyor: str = "", header_of: Survey | None = None) -> Draft:
    """Offer the date and surveyor of the survey last keyed here, and the site details of `header_of`."""
    offered = {"surveyor": surveyor}
    if last := store.last_keyed():
        previous, started = last
        offered |= {
            key: value for key, value in previous.answers.items() if key in form.fields and form.fields[key].carry
        }
        # Someone who keyed the last survey on its own day is in the field, where the date to carry is today's.
        settings = read_settings(store)
        if previous.date == datetime.datetime.fromisoformat(started).astimezone(settings.time_zone).date().isoformat():
            offered["date"] = settings.today()
    if header_of:
        offered |= header_of_site(form, header_of)
    answers = {}
    for key, text in offered.items():
        with suppress(AnswerError):  # another form, or version, may use the key for something else
            if value := form.fields[key].parse(text):
                answers[key] = value
    return Draft(store, Survey(new_id(), form, {}), answers)


def ask_site(app: Host, form: Form, chosen: Callable[[Survey | None], None]) -> bool:
    """Offer the listed sites, with your own and those still to do first. False if there is no list."""
    store = app.existing_store()
    sites = site_list(store) if store else {}
    if not (store and sites):
        return False
    rows = [row for row in progress(store, form.name, flags=False) if row.listed]
    rows.sort(
        key=lambda row: (STATES.index(row.state), (row.assignee or "").casefold() != app.preferences.name.casefold())
    )
    items = [
        Item(", ".join(filter(None, (row.site, row.river, row.assignee, row.state))), row.site.casefold())
        for row in rows
    ]
    app.open_screen(
        ListScreen(
            "Pick the site",
            [*items, Item("A site not on the list")],
            lambda item: chosen(sites.get(str(item.value)) if item.value else None),
        )
    )
    return True

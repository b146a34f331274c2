"""The site list: starting a survey at a site, and adding, changing and joining sites."""

from collections.abc import Sequence
from functools import partial

from fieldkit.errors import AnswerError, StoreError
from fieldkit.store import Entry
from fieldkit.store.forms import find_form
from fieldkit.survey.definition import SITES
from fieldkit.survey.fields import Field
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted, quoted, shown
from fieldkit.team import sites
from fieldkit.team.attention import state_of
from fieldkit.tui.jobs import Job, run_job
from fieldkit.tui.screens import AskScreen, Item, PageScreen
from fieldkit.tui.season.context import Home, ask_form, choose, on_screen, with_reason
from fieldkit.tui.season.listing import natural
from fieldkit.tui.season.lists import ActionList
from fieldkit.writers.text import Line


def offer(home: Home) -> None:
    """What Enter gives on a site. A draft comes first, since it is probably what was wanted."""
    app, name = home.fieldkit, home.site_name()
    store = app.store()
    visits = [entry for entry in store.entries() if (entry.site or "").casefold() == name.casefold()]
    visits.sort(key=lambda entry: entry.date or "9999", reverse=True)
    listed = sites.site_list(store).get(name.casefold())

    def start() -> None:
        header = listed or store.survey(visits[0].id)
        ask_form(app, f"Start a survey of {name}", lambda form: app.start_survey(form, header))

    def opening(id_: str) -> None:
        app.open_survey(survey := store.survey(id_), "resolve" if survey.conflicts else None)

    def item_of(visit: Entry) -> Item:
        words = f"Open the {visit.form} survey of {visit.date or 'no date'}"
        return Item(words, partial(opening, visit.id), about=state_of(visit))

    items = [item_of(visit) for visit in visits if visit.status == "draft"]
    items.append(Item("Start a survey here", start))
    items += [item_of(visit) for visit in visits if visit.status != "draft"]
    if listed:
        items.append(Item("Change the site", partial(change, home), about="its river, position, assignee or access"))
    else:
        items.append(Item("Put it on the list", partial(_add_named, home, name)))
    items.append(Item("Join it to another spelling", partial(join, home)))
    choose(app, name, items)


def add(home: Home) -> None:
    text = "Give the name that its surveys will have. You can then give its river and position."
    home.fieldkit.open_screen(AskScreen("Add a site to the list", text, "Name", partial(_add_named, home)))


def _add_named(home: Home, text: str) -> None:
    store = home.fieldkit.store()
    form = find_form(SITES, store)
    if not (name := form.fields["site"].parse(text)):
        raise AnswerError("give its name, or press Esc")
    if name.casefold() in sites.site_list(store):
        raise AnswerError(f"{quoted(name)} is on the list already")
    store.add(form, {"site": name}, origin="set")
    _edit(home, name)


def change(home: Home) -> None:
    if home.site_name().casefold() not in sites.site_list(home.fieldkit.store()):
        raise StoreError(f"{quoted(home.site_name())} is not on the list. 'Add a site' in the menu puts it there")
    _edit(home, home.site_name())


def _edit(home: Home, name: str) -> None:
    app = home.fieldkit

    def ask(site: Survey, cell: Field) -> None:
        def answered(text: str) -> None:
            sites.edit_site(app.store(), name, {cell.key: text})

        accepts = " or ".join(cell.codes.meanings) if cell.codes else cell.unit or cell.kind
        text = f"It takes {'a position, such as TQ 0263 9897 or 51.68 -0.52' if accepts == 'position' else accepts}."
        app.open_screen(AskScreen(name, text, cell.label, answered, site.answers.get(cell.key, "")))

    def items() -> list[Item]:
        site = sites.find_site(app.store(), name)
        cells = [cell for key, cell in site.form.fields.items() if key != "site"]
        return [Item(cell.label, partial(ask, site, cell), about=shown(site.answers.get(cell.key))) for cell in cells]

    app.open_screen(ActionList(f"The site {name}", items, "Each change is saved as you make it."))


def join(home: Home) -> None:
    app, wrong = home.fieldkit, home.site_name()
    store = app.store()
    entries = [*store.entries(kind="site"), *store.entries()]
    is_approved = any(e.status == "approved" and (e.site or "").casefold() == wrong.casefold() for e in entries)

    def joined(right: str, reason: str | None) -> None:
        renamed = sites.join(store, wrong, right, reason)
        home.resume()
        home.message = f"Joined {wrong} to {right}. {counted(renamed, 'survey')} renamed."

    def confirm(right: str) -> None:
        go = partial(with_reason, app, partial(joined, right), is_approved=is_approved)
        items = [Item("No, leave them apart", app.top.resume), Item(f"Yes, call them both {right}", go)]
        choose(app, f"Are {wrong} and {right} one site?", items)

    names = sorted({entry.site for entry in entries if entry.site and entry.site != wrong}, key=natural)
    items = [Item(name, partial(confirm, name)) for name in names]
    choose(app, f"What is the right spelling of {wrong}?", items, "Its surveys will be given the name that you choose.")


def check(home: Home) -> None:
    def work(job: Job) -> Sequence[Line]:
        with job.store() as store:
            return [Line(f"{site.site}: {flag}") for site in sites.progress(store) for flag in site.flags]

    def show(lines: Sequence[Line]) -> None:
        well = Line("No visit of this season is far from its site or off the list, and no site is spelt in two ways.")
        home.fieldkit.open_screen(PageScreen("Checks of the sites", on_screen(lines or [well], home.fieldkit.store())))

    run_job(home.fieldkit, "Checking the sites", work, show, only_reads=True)

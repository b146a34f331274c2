"""Starting, opening and reviewing surveys, and dealing with whatever needs attention."""

from functools import partial

from fieldkit.errors import StoreError
from fieldkit.store import project
from fieldkit.store.forms import find_form
from fieldkit.store.settings import SETTINGS, read_settings
from fieldkit.survey.form import Form
from fieldkit.survey.photos import linked_file
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted
from fieldkit.team import second_entry
from fieldkit.team.conflicts import find_conflicts
from fieldkit.team.report import side_source
from fieldkit.team.review import Approval, approval_lines, approve_many
from fieldkit.tui.jobs import Job, run_job
from fieldkit.tui.screens import Item, PageScreen
from fieldkit.tui.season import findings, upkeep
from fieldkit.tui.season.context import Home, ask_form, choose, on_screen
from fieldkit.tui.season.listing import natural
from fieldkit.tui.season.lists import TickList
from fieldkit.tui.starting import ask_site
from fieldkit.tui.wording import for_screen, sentence, without_ids


def start(home: Home) -> None:
    app = home.fieldkit

    def chosen(form: Form) -> None:
        if not ask_site(app, form, lambda site: app.start_survey(form, site)):
            app.start_survey(form)

    ask_form(app, "Start a survey", chosen)


def duplicate(home: Home) -> None:
    app, survey = home.fieldkit, home.survey()
    app.start_survey(find_form(survey.form.name, app.store()), header_of=survey)


def _live(home: Home) -> Survey:
    survey = home.survey()
    if survey.deleted:
        raise StoreError("this survey is deleted. The Delete key restores it")
    return survey


def open_survey(home: Home) -> None:
    survey = _live(home)
    home.fieldkit.open_survey(survey, "resolve" if survey.conflicts else None)


# Double entry


def rekey(home: Home) -> None:
    home.fieldkit.open_survey(_live(home), "rekey")


def differences(home: Home) -> None:
    """A conflict within the second entry is settled first."""
    app, survey = home.fieldkit, _live(home)
    second = second_entry.second_entry(app.store(), survey)
    if in_conflict := next((each for each in (survey, second) if each.conflicts), None):
        app.open_survey(in_conflict, "resolve")
    elif second_entry.differences(app.store(), survey):
        app.open_survey(survey, "differences")
    elif second_entry.compare_entries(app.store(), survey).is_unfinished:
        home.message = "The two entries agree so far, but the second is unfinished."
    else:
        home.message = "The two entries agree."


def drop_second_entry(home: Home) -> None:
    store, survey = home.fieldkit.store(), _live(home)
    second = second_entry.second_entry(store, survey)
    if not second.heads or second.deleted:
        raise StoreError(f"{survey.title} has no second entry")
    store.set_deleted(second, True)
    home.resume()
    home.message = f"Dropped the second entry of {survey.title}. 'Key a second entry' in the menu brings it back."


# Approval


def approve(home: Home) -> None:
    """Of the surveys listed, those that are ready are ticked, and the others say why they are not."""
    app, ids = home.fieldkit, home.listed_ids()

    def preview(job: Job) -> Approval:
        with job.store() as store:
            return approve_many(store, ids, preview=True, progress=job.step)

    def offer(found: Approval) -> None:
        if not (found.approved or found.refused):
            home.message = "All of these are approved already."
            return
        ready = [
            Item(without_ids(s.title), s.id, about=", ".join(filter(None, (s.form.name, s.answers.get("surveyor")))))
            for s in found.approved
        ]
        items = sorted(ready, key=lambda item: natural(item.text))
        items += [Item(without_ids(survey.title), about=_why_not(survey, why)) for survey, why in found.refused]
        intro = "Changing an approved survey needs a reason."
        if found.refused:
            intro = f"Not ready, and listed last with the reason: {counted(len(found.refused), 'survey')}. {intro}"
        ticks = TickList(
            "Approve surveys", items, lambda n: f"Approve {counted(n, 'survey')}", go, ticked=True, intro=intro
        )
        app.open_screen(ticks)

    def go(chosen: list[object]) -> None:
        app.close_screen()
        _approve(home, list(map(str, chosen)))

    run_job(app, "Finding what is ready to approve", preview, offer)


def _why_not(survey: Survey, refusal: str) -> str:
    """The survey's title stands beside this."""
    said = refusal.replace(f"The second entry of {survey.title}", "its second entry").replace(survey.title, "it")
    return sentence(for_screen(said))


def _approve(home: Home, ids: list[str]) -> None:
    def work(job: Job) -> Approval:
        with job.store() as store:
            return approve_many(store, ids, progress=job.step)

    def done(approval: Approval) -> None:
        home.message = next(approval_lines(approval)).text
        if approval.refused:
            home.fieldkit.open_screen(PageScreen("Approval", on_screen(approval_lines(approval))))

    run_job(home.fieldkit, "Approving", work, done)


# What needs attention


def attend_to(home: Home, kind: str, id_: str) -> None:
    app = home.fieldkit
    store = app.store()
    if id_ == SETTINGS:
        upkeep.settings(home)
        return
    if kind == "conflict" and project.part_named(id_):
        _choose_version(home, id_)
        return
    survey = store.survey(id_)
    if kind == "review":
        _offer_review(home, survey)
    elif kind == "second entry" and second_entry.compare_entries(store, survey).is_unfinished:
        items = [
            Item("Go on keying it", partial(rekey, home)),
            Item("Settle the differences so far", partial(differences, home)),
            Item("Drop the second entry", partial(drop_second_entry, home)),
        ]
        choose(app, f"Unfinished second entry: {survey.title}", items)
    elif kind == "second entry":
        differences(home)
    elif kind == "missing photo":
        keys = survey.form.file_keys_among(survey.answers.keys())
        app.open_survey(survey, at=next((k for k in keys if not linked_file(survey.answers[k], store.folder)), None))
        app.top.tell("This photo is not in the project. A sync may bring it; or link it again, or Delete the link.")
    else:
        app.open_survey(survey, "resolve" if kind == "conflict" else None)


def _offer_review(home: Home, survey: Survey) -> None:
    items = [
        Item("Read its answers", partial(findings.answers, home)),
        Item("Approve it", partial(_approve, home, [survey.id])),
        Item("Approve many at once", partial(approve, home)),
        Item("Key a second entry", partial(rekey, home)),
        Item("Open it, to correct it", partial(open_survey, home)),
    ]
    choose(home.fieldkit, f"Review {survey.title}", items)


def _choose_version(home: Home, name: str) -> None:
    """Of the project's own rules, a model or the report's template."""
    store = home.fieldkit.store()

    def use(number: int) -> None:
        project.choose_version(store, name, number)
        home.read_again()
        home.message = f"Settled. The project uses version {number} of {name}."

    zone = read_settings(store).time_zone
    sides = [side for conflict in find_conflicts(store) if conflict.id == name for side in conflict.sides]
    items = [Item(f"{side.new} ({side_source(side, zone)})", partial(use, n)) for n, side in enumerate(sides, 1)]
    choose(home.fieldkit, f"Which version of {name} is the project to use?", items)

"""Looking after a project: sync, merging, backups, settings and the store's health."""

import datetime
from collections.abc import Collection
from functools import partial
from pathlib import Path

from fieldkit.errors import FileError
from fieldkit.store.backup import backups_folder
from fieldkit.store.connection import is_blank, is_store
from fieldkit.store.merge import Merge
from fieldkit.store.settings import read_settings
from fieldkit.store.synced import syncing_service
from fieldkit.team import settings as project
from fieldkit.team import upkeep
from fieldkit.team.departures import last_departure
from fieldkit.team.doctor import check_up
from fieldkit.team.report import backup_sentences, checkup_lines, merge_lines
from fieldkit.team.sync import Sync, sync_lines
from fieldkit.team.sync import sync as sync_with
from fieldkit.tui.jobs import Job, run_job
from fieldkit.tui.picker import PickerScreen
from fieldkit.tui.places import is_folder, stick_or
from fieldkit.tui.recent import project_name
from fieldkit.tui.screens import AskScreen, Item, PageScreen
from fieldkit.tui.season.context import Home, choose, on_screen
from fieldkit.tui.season.lists import ActionList
from fieldkit.writers.text import BLANK, Line, strong

_STORES = (".db",)
_SETTINGS = {
    "season": ("Season", "The dates whose visits make a site done: a year, or a span such as 2026-10..2027-03."),
    "headline": ("Headline scores", "The scores that lead in lists and reports, with commas between them."),
    "time_zone": ("Time zone", "A city or a zone, such as Europe/London."),
    "day_first": ("Day before month", "yes reads 3/6/26 as 3 June, and no as March 6."),
    "code_page": ("Code page", "For old CSV files: cp1252 in western Europe, or cp1250 in central Europe."),
    "stop_at_optional": ("Stop at optional fields", "yes makes keying stop at them too, such as at map data."),
    "juvenile_cm": ("Juveniles, cm", "A fish shorter than this is a juvenile."),
    "board_unit": ("Measuring board", "The unit in which the lengths of fish are keyed: mm or cm."),
}


# Sync and merging


def sync(home: Home) -> None:
    """The picker opens at the folder of the last sync, so the usual sync is one key and Enter."""
    app = home.fieldkit
    departure = last_departure(app.store())
    usual = departure.sync_folder if departure else None
    intro = "Choose the folder that the team shares, on a stick or a network. Each laptop leaves its own copy there."
    if usual and not is_folder(usual):
        intro = f"The last sync was with {usual}, which is not there now. Plug the stick in, or choose another folder."
    start = usual if usual and is_folder(usual) else stick_or(home.folder)

    def chosen(folder: Path) -> None:
        if not is_folder(folder):
            folder.mkdir()
        _sync(home, picker, folder, ())

    picker = PickerScreen("Sync", chosen, start=start, mode="folder", intro=intro, may_be_new=True, stays=True)
    app.open_screen(picker)


def join_team(home: Home) -> None:
    """The first sync of a laptop that has no project."""

    def chosen(folder: Path) -> None:
        if not any(folder.glob("*.db")):
            raise FileError(f"no laptop has synced with {folder}. Choose the folder that the team syncs with")
        _sync(home, picker, folder, ())

    intro = f"Choose the stick or the folder that the team syncs with. Its project is copied into {home.folder}"
    picker = PickerScreen("Join a team", chosen, start=stick_or(home.folder), mode="folder", intro=intro, stays=True)
    home.fieldkit.open_screen(picker)


def _sync(home: Home, picker: PickerScreen, folder: Path, join: Collection[str]) -> None:
    app, was_blank = home.fieldkit, is_blank(home.fieldkit.path)

    def done(result: Sync) -> None:
        if was_blank:
            app.open_project(app.path)
        else:
            app.finish(picker)
            home.read_again()
        lines = on_screen([BLANK, *sync_lines(result)], app.store())
        if not (result.read or result.failure) and _stays_on_this_disk(folder, home.folder):
            lines += [BLANK, strong("That folder is on the project's own disk. Sync with a stick too.")]
        keys = {}
        if result.came.conflicts and not was_blank:
            keys["Enter"] = ("go to the conflicts", partial(_leave_for_attention, home))
        if result.unrelated:
            lines += [BLANK, strong("If that is this project after all, Ctrl+S merges it.")]
            keys["^S"] = ("merge it too", partial(again, result))
        app.open_screen(PageScreen("Sync: not finished" if result.failure else "Synced", lines, keys))

    def again(result: Sync) -> None:
        def merge(name: str) -> None:
            app.close_screen()
            _sync(home, picker, folder, [*join, name])

        items = [Item(name, partial(merge, name), about=holds) for name, holds in result.unrelated.items()]
        choose(app, "Which copy belongs to this project?", items, "Once merged, its surveys go to the whole team.")

    def work(job: Job) -> Sync:
        return sync_with(job.path, folder, cautious=True, join=join, progress=job.step)

    run_job(app, "Syncing", work, done, if_cancelled="Cancelled. Nothing is lost, and the next sync will finish it.")


def _stays_on_this_disk(folder: Path, project_folder: Path) -> bool:
    return folder.stat().st_dev == project_folder.stat().st_dev and not syncing_service(folder / "copy.db")


def _leave_for_attention(home: Home) -> None:
    home.fieldkit.close_screen()
    home.show("attention")


def merge(home: Home) -> None:
    app = home.fieldkit

    def work(file: Path, job: Job, *, preview: bool) -> Merge:
        return upkeep.merge_stores(job.path, [file], preview=preview, progress=job.step)

    def chosen(file: Path) -> None:
        run_job(app, f"Reading {file.name}", partial(work, file, preview=True), partial(offer, file))

    def offer(file: Path, found: Merge) -> None:
        def go() -> None:
            app.close_screen()
            run_job(app, "Merging", partial(work, file, preview=False), merged)

        app.open_screen(
            PageScreen(f"Preview of {file.name}", on_screen(merge_lines(found, preview=True)), {"^S": ("merge it", go)})
        )

    def merged(result: Merge) -> None:
        app.finish(picker)
        home.read_again()
        app.open_screen(PageScreen("Merged", on_screen(merge_lines(result, preview=False), app.store())))

    intro = "Choose another laptop's store, or a backup. It is only read, and you will see a preview first."
    picker = PickerScreen("Merge", chosen, start=stick_or(home.folder), endings=_STORES, intro=intro, stays=True)
    app.open_screen(picker)


# Backups


def back_up(home: Home) -> None:
    app = home.fieldkit

    def work(file: Path, job: Job) -> list[str]:
        with job.store() as store:
            return list(backup_sentences(file, upkeep.back_up(store, file, progress=job.step)))

    def done(sentences: list[str]) -> None:
        app.finish(picker)
        home.read_again()
        app.open_screen(PageScreen("Backed up", on_screen([BLANK, *map(Line, sentences)])))

    picker = PickerScreen(
        "Back up the project",
        lambda file: run_job(app, "Backing up", partial(work, file), done),
        start=stick_or(backups_folder(app.path)),
        mode="save",
        name=f"{project_name(app.path)} {datetime.date.today()}.db",
        endings=_STORES,
        intro="The photos are copied beside it. A stick is safer than this laptop.",
        stays=True,
    )
    app.open_screen(picker)


def restore(home: Home) -> None:
    app = home.fieldkit

    def go(file: Path) -> None:
        app.release_store()
        run_job(app, "Restoring", lambda job: upkeep.restore(job.path, file), done, can_be_cancelled=False)

    def done(restored: upkeep.Restored) -> None:
        app.open_project(app.path)
        app.open_screen(PageScreen("Restored", on_screen([BLANK, Line(restored.sentence)])))

    def chosen(file: Path) -> None:
        if file.resolve() == app.path.resolve():
            raise FileError(f"{file.name} is the project itself. Choose a backup of it")
        if not is_store(file):
            raise FileError(f"{file.name} is not a backup. The name of one ends in .db")
        items = [Item("No, leave the project as it is", lambda: None), Item("Yes, go back to it", partial(go, file))]
        intro = "The project becomes what the backup holds. Its present store is kept among the backups."
        choose(app, f"Go back to {file.name}?", items, intro)

    intro = "Choose the backup. Those that fieldkit makes by itself are in the project's folder of backups."
    app.open_screen(
        PickerScreen(
            "Restore a backup", chosen, start=backups_folder(app.path), endings=_STORES, intro=intro, stays=True
        )
    )


def doctor(home: Home) -> None:
    def work(job: Job) -> list[Line]:
        with job.store() as store:
            return list(checkup_lines(check_up(store)))

    def done(lines: list[Line]) -> None:
        home.fieldkit.open_project(home.fieldkit.path)
        home.fieldkit.open_screen(PageScreen("The store's health", on_screen(lines, home.fieldkit.store())))

    run_job(home.fieldkit, "Checking the store", work, done, can_be_cancelled=False)


# Settings


def settings(home: Home) -> None:
    app = home.fieldkit

    def ask(key: str, label: str, text: str) -> None:
        def answered(answer: str) -> None:
            project.settings(app.path, {key: answer})

        if key == "headline":
            text += f" There are: {', '.join(dict.fromkeys(rules.score for rules in app.rulebook.rule_sets))}."
        text += f"\n\nIf it is left empty: {project.defaults()[key]}."
        app.open_screen(AskScreen(label, text, label, answered, read_settings(app.store()).values.get(key, "")))

    def items() -> list[Item]:
        found = []
        for row in project.settings_table(read_settings(app.store())).records():
            label, text = _SETTINGS.get(key := row["setting"], (key.replace("_", " ").capitalize(), ""))
            found.append(Item(label, partial(ask, key, label, text), "project", "title", row["value"]))
        look = app.look
        return [
            *found,
            Item("Your name", app.ask_name, "laptop", "faint", app.preferences.name or "(not set)"),
            Item("Sunlight theme", partial(switch, "ctrl+t"), "laptop", "faint", "on" if look.sunlight else "off"),
            Item("ASCII mode", partial(switch, "f9"), "laptop", "faint", "on" if look.ascii_only else "off"),
        ]

    def switch(key: str) -> None:
        app.route(key)
        app.top.resume()

    app.open_screen(ActionList("Settings", items, "The project's settings reach the other laptops at the next sync."))

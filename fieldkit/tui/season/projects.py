"""Choosing a project: a recent one, a new one, another, or the demo. No store is made until the user says where."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from fieldkit.errors import FileError, StoreError
from fieldkit.store.connection import is_blank
from fieldkit.store.seal import is_sealed
from fieldkit.tui.jobs import run_job
from fieldkit.tui.picker import PickerScreen
from fieldkit.tui.recent import project_name, recent_projects
from fieldkit.tui.screens import Item
from fieldkit.tui.season.context import Home, ask_form
from fieldkit.tui.season.lists import ActionList
from fieldkit.tui.season.upkeep import doctor, join_team, restore
from fieldkit.tui.wording import for_screen

_STORE = "fieldkit.db"
_DEMO = "fieldkit-demo"


def switch_project(home: Home) -> None:
    home.fieldkit.open_screen(ProjectsScreen(home, None))


class ProjectsScreen(ActionList):
    def __init__(self, home: Home, trouble: StoreError | None) -> None:
        app = home.fieldkit
        self.home, self.is_first = home, bool(trouble) or is_blank(app.path)
        if trouble:
            intro = for_screen(str(trouble)).replace(" in the menu", "")
        else:
            intro = f"There is no project in {home.folder}" if self.is_first else ""
        super().__init__("fieldkit" if self.is_first else "Projects", self._items, intro)
        self._has_trouble = bool(trouble)
        if self.is_first:
            self.hints = (("Enter", "choose"), ("^Q", "quit"), ("^N", "start a survey here"), ("type", "to filter"))

    def _items(self) -> list[Item]:
        app = self.home.fieldkit
        recent = [path for path in recent_projects() if path != app.path.resolve()]
        items = [
            Item(project_name(path), partial(app.open_project, path), "recent", "title", str(path.parent))
            for path in recent
        ]
        items += [
            Item("Start a new project", self._ask_folder, "new", "good", "here, or in a folder of your choice"),
            Item("Open a project", self._ask_store, "open", "faint", "on this laptop or on a stick"),
        ]
        if app.build_demo:
            demo = partial(self._demo, app.build_demo)
            items.append(Item("Try the demo", demo, "demo", "faint", f"constructed surveys, in a folder {_DEMO}"))
        if self.is_first:
            items.append(Item("Restore a backup", partial(restore, self.home), "restore", "faint", "into this folder"))
        if self.is_first and is_blank(app.path):
            items.append(
                Item("Join a team", partial(join_team, self.home), "sync", "faint", "copy its project from a stick")
            )
        elif self.is_first:
            items.insert(0, Item("Check the store", partial(doctor, self.home), "mend", "good", "and mend what can be"))
            items.insert(0, Item("Try again", partial(app.open_project, app.path), "open", "good", str(app.path)))
        return items

    def resume(self) -> None:
        if self.is_first and not self._has_trouble and not is_blank(self.fieldkit.path):
            self.fieldkit.finish(self)  # a survey was started, or unsaved work was put back

    def press(self, key: str) -> None:
        app = self.fieldkit
        if self.is_first and key == "escape":
            self.clear_filter(None)
            self.message = "Choose a project. Ctrl+Q quits."
        elif self.is_first and key == "ctrl+n":
            intro = f"This starts a new project, in {self.home.folder}"
            ask_form(app, "Start a survey", app.start_survey, intro)
        else:
            super().press(key)

    def _ask_folder(self) -> None:
        app = self.fieldkit

        def chosen(folder: Path) -> None:
            path = app.path if folder == self.home.folder and is_blank(app.path) else folder / _STORE
            is_new = is_blank(path)
            folder.mkdir(parents=True, exist_ok=True)
            app.open_project(path, create=True)
            app.top.tell(
                f"Started a project in {folder}" if is_new else "That folder had a project, which is now open."
            )

        intro = "Choose the folder that is to hold it, or type a name to make a new folder."
        start = self.home.folder if self.is_first else self.home.folder.parent
        picker = PickerScreen("Start a new project", chosen, start=start, mode="folder", intro=intro, may_be_new=True)
        app.open_screen(picker)

    def _ask_store(self) -> None:
        app, intro = self.fieldkit, f"A project's surveys are in one file, usually named {_STORE}."

        def chosen(path: Path) -> None:
            if path.name != _STORE and is_sealed(path):
                raise FileError(
                    f"{path.name} is a copy that a sync left, and only a sync may change it. To get its surveys,"
                    " choose 'Join a team' in a new folder, or 'Sync' in your own project"
                )
            app.open_project(path)

        app.open_screen(PickerScreen("Open a project", chosen, start=self.home.folder, endings=[".db"], intro=intro))

    def _demo(self, build: Callable[[Path], Path]) -> None:
        """It goes beside a project that is open, and never inside it."""
        folder = (self.home.folder if self.is_first else self.home.folder.parent) / _DEMO
        app = self.fieldkit
        if is_blank(folder / _STORE):
            run_job(app, "Building the demo", lambda job: build(folder), app.open_project, can_be_cancelled=False)
        else:
            app.open_project(folder / _STORE)

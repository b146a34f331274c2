"""The application: it owns the project's store, and opens the home screen and the surveys."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from fieldkit.errors import DefinitionError, FieldkitError, StoreError
from fieldkit.preferences import author_name, save_preferences
from fieldkit.scoring import Rulebook
from fieldkit.store import Store, open_store
from fieldkit.store.auto_backup import AutoBackup
from fieldkit.store.connection import is_blank
from fieldkit.store.forms import find_form
from fieldkit.store.synced import first_warning_of_syncing
from fieldkit.survey.definition import SITES
from fieldkit.survey.fields import Field
from fieldkit.survey.form import Form
from fieldkit.survey.survey import Survey
from fieldkit.team import second_entry
from fieldkit.team.sites import find_site
from fieldkit.tui.draft import Draft
from fieldkit.tui.home import HomeScreen
from fieldkit.tui.jobs import JobScreen
from fieldkit.tui.key_app import KeyApp
from fieldkit.tui.recent import remember_project
from fieldkit.tui.rescue import Leftover, leftovers
from fieldkit.tui.screens import AskScreen, Item, ListScreen
from fieldkit.tui.starting import new_draft
from fieldkit.tui.wording import for_screen

if TYPE_CHECKING:  # the home screen does not wait for the form to load
    from fieldkit.tui.form import FormScreen

_BACKUP_WAIT_S = 3
_WAIT_S = 0.15  # for a lock. Any longer and the screen would freeze; it says so and retries instead

_ABOUT_NAME = "Your name is offered as the surveyor, and recorded with each change."
_WELCOME = f"""fieldkit is for keying River Habitat Surveys, QHEI sheets and trout-reach visits, with no network.

Type a code and the cursor moves on. Each cell is saved as you enter it, so you can stop at any moment. Scores \
appear as you go, with their working.

On the home screen, Ctrl+N starts a survey, and Ctrl+P opens a menu of everything else.

{_ABOUT_NAME} You are asked only once."""


class FieldkitApp(KeyApp, inherit_bindings=False):
    """Opens a new survey of `form`, or the stored `survey`, or else the home screen.

    `task` is what to do with the survey other than edit it: "resolve", "rekey" or "differences".
    Wrong names and unusable stores raise from the constructor, before the terminal is taken over.
    """

    CSS_PATH = "app.tcss"
    TITLE = "fieldkit"

    def __init__(
        self,
        path: Path,
        *,
        form: str | None = None,
        site: str | None = None,
        survey: str | None = None,
        at: str | None = None,
        task: str | None = None,
    ) -> None:
        super().__init__()
        self.path = path
        self.trouble: StoreError | None = None  # why the home screen cannot open its store
        self.loaded: Callable[[], None] = lambda: None  # called after the first screen, and a project's first reading
        self.build_demo: Callable[[Path], Path] | None = None  # in a folder; it gives the store's path
        self.has_home = not (form or survey)
        self.last_opened: str | None = None
        self.partings: list[str] = []  # printed once the terminal is given back
        self.backups = AutoBackup(path)
        self._leftovers: list[Leftover] = []
        self._store: Store | None = None
        self._forms: list[FormScreen] = []  # those of the screens
        self._form = find_form(form, self.existing_store()) if form else None
        self._survey = self.store().survey(survey) if survey else None
        self._site = find_site(self.store(), site) if site else None
        self._errand = task
        if self._form and self._form.kind != "survey":
            raise DefinitionError(
                "Sites are not keyed in a form. Use 'fieldkit sites import' and 'fieldkit sites set'."
            )
        if self._survey and task == "differences":
            second_entry.differences(self.store(), self._survey)
        self._at = self._survey.form.require(at).key if self._survey and at else None
        if opening := self._form or (self._survey and self._survey.form):
            self.rulebook.methods(opening)
        try:
            self.existing_store()
        except StoreError as error:
            self.trouble = error

    # The project

    @cached_property
    def rulebook(self) -> Rulebook:
        """Faulty rules must not close the home screen, where a conflict between two laptops' rules is settled."""
        return Rulebook.beside(self.path)

    def forget_rules(self) -> None:
        """They are read again, as they must be after a sync or a restore."""
        vars(self).pop("rulebook", None)

    def open_project(self, path: Path, *, create: bool = False) -> None:
        """Go to the home screen of another store. If that cannot be opened, nothing changes."""
        store = open_store(path, create=create)
        store.set_wait(_WAIT_S)
        self._close_project()
        self.path, self._store, self.trouble = path, store, None
        self.backups = AutoBackup(path)
        self.forget_rules()
        while self._screens:
            self._pop()
        self._open_home()
        self._greet_project()

    def store(self, *, create: bool = False) -> Store:
        if self._store is None:
            self._store = open_store(self.path, create=create)
            self._store.set_wait(_WAIT_S)
            if self._screens:
                remember_project(self.path)
        return self._store

    def existing_store(self) -> Store | None:
        """Looking around never creates a store; starting a survey does."""
        return None if self._store is None and is_blank(self.path) else self.store()

    def on_unmount(self) -> None:
        self._close_project()

    def _close_project(self) -> None:
        for form in self._forms:
            form.safekeeper.close(keep=True)
        for leftover in self._leftovers:
            leftover.file.close(keep=True)
        self._leftovers = []
        self.release_store()

    def release_store(self) -> None:
        """Windows will not move a file that is open. It is opened again when it is next needed."""
        if self._store:
            self._store.close()
            self._store = None

    def last_words(self) -> list[str]:
        """What to print once the terminal is given back. A backup that takes long is left to finish by itself."""
        news = self.backups.news(_BACKUP_WAIT_S)
        return [*self.partings, news] if news else self.partings

    # Screens

    def on_mount(self) -> None:
        try:
            if self._form:
                self.start_survey(self._form, self._site)
            elif self._survey:
                self.open_survey(self._survey, self._errand, self._at)
            else:
                self._open_home()
                if not self.preferences.welcomed:
                    save_preferences(welcomed=True)
                    self.ask_name("Welcome to fieldkit", _WELCOME)
            if not self.trouble:
                self._greet_project()
        except FieldkitError as error:
            self.partings.append(str(error))
            self.exit(return_code=1)
        self.set_interval(1, self._tick)
        self.call_after_refresh(self.loaded)

    def _open_home(self) -> None:
        self.open_screen(home := HomeScreen())
        try:
            if self._store:
                home.read()
        except StoreError as error:
            self.trouble = error
        if self.trouble or not self._store:
            from fieldkit.tui.season.projects import ProjectsScreen

            self.open_screen(ProjectsScreen(home, self.trouble))

    def _greet_project(self) -> None:
        if warning := first_warning_of_syncing(self.path):
            self._screens[0].tell(for_screen(warning))
            self.partings.append(warning)
        if self._store:
            remember_project(self.path)
        self._leftovers = list(leftovers(self.path, self.existing_store()))
        self._offer_leftover()

    def _offer_leftover(self) -> None:
        """Esc leaves it to be offered again at the next start."""
        if not self._leftovers:
            return
        leftover = self._leftovers[-1]

        def chosen(item: Item) -> None:
            if item.value:
                self._put_back(leftover)
            self._leftovers.pop().file.close(keep=False)
            if not item.value:
                self._offer_leftover()
            elif self._leftovers:
                self.top.tell("Put back. There is more unsaved work, which will be offered at the next start.")

        choices = [Item("Put it back", True), Item("Throw it away", False)]
        self.open_screen(ListScreen("Unsaved work from last time", choices, chosen, str(leftover)))

    def _put_back(self, leftover: Leftover) -> None:
        """Its form takes the place of any other that is open. What that one holds is saved, or else kept for later."""
        draft = leftover.draft(self.store(create=True))
        for form in self._forms:
            form.safekeeper.close(keep=True)
        while self._screens and not isinstance(self.top, HomeScreen):
            self._pop()
        screen = self.open_form(draft, leftover.work.at)
        leftover.resume(screen.keyer)
        screen.safekeeper.note()

    def ask_name(self, heading: str = "Your name", text: str = _ABOUT_NAME) -> None:
        def named(name: str) -> None:
            self.preferences.name = Field("surveyor", "Surveyor").parse(name) or ""
            save_preferences(name=self.preferences.name)
            if self._store:
                self._store.author = author_name()

        self.open_screen(AskScreen(heading, text, "Your name", named, self.preferences.name))

    def _pop(self) -> None:
        self._forms = [form for form in self._forms if form is not self.top]
        super()._pop()

    def start_survey(self, form: Form, header_of: Survey | None = None) -> None:
        """Keying starts after a site that was picked from the list, and on one copied from another survey."""
        picked = header_of is not None and header_of.form.name == SITES
        draft = new_draft(self.store(create=True), form, self.preferences.name, header_of)
        self.open_form(draft, "date" if picked else None)

    def open_survey(self, survey: Survey, task: str | None = None, at: str | None = None) -> None:
        from fieldkit.tui.side_by_side import SideBySideScreen

        store = self.store()
        if task == "rekey":
            offered = {key: value for key, value in survey.answers.items() if key in ("site", "date")}
            second = second_entry.second_entry(store, survey)
            second = store.set_deleted(second, False) if second.deleted else second
            self.open_form(Draft(store, second, None if second.heads else offered))
            return
        if task == "differences":
            second_entry.differences(store, survey)  # it raises if there is nothing to set side by side
        form = self.open_form(Draft(store, survey), at)
        if task:
            form.settle(second_entry=task == "differences")
        for screen in self._screens if self.has_home else ():
            if isinstance(screen, SideBySideScreen):
                screen.settled = partial(self._leave_settled, form)

    def _leave_settled(self, form: "FormScreen") -> None:
        """A form that was opened only to settle something goes back to the home screen when that is done."""
        self.close_screen()
        if self.top is form:
            form.may_leave(self.close_screen)
        self.top.tell(f"Settled {form.draft.survey.title}.")

    def open_form(self, draft: Draft, at: str | None = None) -> "FormScreen":
        from fieldkit.tui.form import FormScreen

        self.open_screen(screen := FormScreen(draft, self.rulebook, at))
        self._forms.append(screen)
        self.last_opened = draft.survey.id
        return screen

    # Between keys

    def _after_action(self) -> None:
        for form in self._forms:
            form.safekeeper.note()
        super()._after_action()

    def _tick(self) -> None:
        if self._screens:
            self._carry_out(self.top.tick)
            if news := self.backups.news():
                self.top.tell(for_screen(news))

    def _quit(self) -> None:
        if isinstance(self.top, JobScreen):
            self.top.may_leave(self._quit)
            return
        while len(self._screens) > 1 and self.top not in self._forms:
            self._pop()
        self.top.may_leave(self.exit)

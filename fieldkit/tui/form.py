"""The form screen: which keys go to the keyer, which open other screens, and when it may be left."""

from collections.abc import Callable
from pathlib import Path

from fieldkit.errors import AnswerError, FieldkitError
from fieldkit.scoring import Rulebook
from fieldkit.scoring.wording import score_lines
from fieldkit.store.change import DELETED
from fieldkit.store.settings import change_settings, read_settings
from fieldkit.survey.photos import photo_values
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted
from fieldkit.tui import guide, messages
from fieldkit.tui.board import BoardKeyer
from fieldkit.tui.checklist import ChecklistScreen
from fieldkit.tui.draft import Draft
from fieldkit.tui.form_view import FormView
from fieldkit.tui.keys import FORM_KEYS, key_lines
from fieldkit.tui.layout import Cell
from fieldkit.tui.picker import PickerScreen
from fieldkit.tui.rescue import Safekeeper, rescue_to_csv
from fieldkit.tui.screens import AskScreen, Item, ListScreen, PageScreen
from fieldkit.tui.shifting import ShiftScreen
from fieldkit.tui.side_by_side import SideBySideScreen, conflicts_of, differences_of
from fieldkit.tui.starting import ask_site, header_of_site
from fieldkit.tui.suggestions import offers_for
from fieldkit.writers.text import Line, strong

_CHANGING = ("delete", "f2", "f6", "ctrl+z", "ctrl+y", "ctrl+p", "ctrl+o", "ctrl+r")
_IDLE_TICKS = 60  # before a backup may be made with the form open


class FormScreen(FormView):
    def __init__(self, draft: Draft, rulebook: Rulebook, at: str | None = None) -> None:
        super().__init__(draft, rulebook, at)
        self._commands = self._own_keys()
        self.keyer.screen_keys = set(self._commands)
        self._photo_folder = draft.store.folder
        self._typed_at_last_tick = ""
        self._notice_keys = self._idle_ticks = 0
        self._backed_up = draft.saved.heads
        self.safekeeper = Safekeeper(self.keyer)

    # Keys

    def press(self, key: str) -> None:
        keyer, self._idle_ticks = self.keyer, 0
        if key == "f1" or (key == "?" and not keyer.typed):
            self._show_keys()
        elif key == "ctrl+s":
            keyer.settle()
            keyer.message = "Saved." if self.draft.flush() else ""
        elif key == "escape" and not (keyer.typed or keyer.halt or keyer.held or self.draft.notice):
            self._escape()
        elif self.draft.needs_reason and (len(key) == 1 or key in _CHANGING):
            self._ask_reason()
        elif key == "ctrl+r":
            self._offer_shift()
        elif not keyer.halt and (command := self._commands.get(key)):
            if keyer.settle():
                command()
        else:
            self._key(key)
        self._react()

    def _own_keys(self) -> dict[str, Callable[[], None]]:
        working, checklist = self._show_working, self._show_checklist
        return {
            "f3": working,
            "ctrl+w": working,
            "f4": checklist,
            "ctrl+l": checklist,
            "f5": self._toggle_offers,
            "f6": self._accept_offer,
            "f7": self.settle,
            "ctrl+o": self._ask_site,
            "ctrl+g": self._ask_field,
            "ctrl+p": self._ask_photo,
            "ctrl+e": self._toggle_optional,
        }

    def _key(self, key: str) -> None:
        """News of another window stays for a good many keys, so that it is still there when the typist looks up."""
        notice = self.draft.notice
        self.keyer.press(key)
        self._notice_keys = self._notice_keys + 1 if notice and self.draft.notice is notice else 0
        if self._notice_keys and (key == "escape" or self._notice_keys > 40):
            self.draft.notice = None

    def _react(self) -> None:
        keyer = self.keyer
        if keyer.alarm:
            self.app.bell()
        if keyer.finished:
            self._show_checklist()
        keyer.alarm = keyer.finished = False

    def paste(self, text: str) -> None:
        """A paste is keyed like typing, with its line breaks as Enter. After F2 it is all one text."""
        keyer = self.keyer
        if self.draft.needs_reason:
            self._ask_reason()
            return
        names = {} if keyer.editing else {"\n": "enter", "\t": "tab"}
        with self.draft.batch():
            for done, character in enumerate(text):
                if keyer.finished:
                    if left := len(text[done:].strip()):
                        self.draft.notice = f"The form ended with {counted(left, 'character')} of the paste left over."
                    break
                keyer.press(names.get(character, character))
        self._react()

    def tick(self) -> None:
        typed = self.keyer.typed.text if self.keyer.typed else ""
        if typed and typed == self._typed_at_last_tick:
            self.keyer.park()
        self._typed_at_last_tick = typed
        self._idle_ticks += 1
        if self._idle_ticks % _IDLE_TICKS == 0:
            self._back_up()
        if not self.draft.error:
            self.draft.poll()
        elif self.draft.flush():
            self.keyer.message = "The store works again, and everything is saved."

    def _back_up(self) -> None:
        if self._backed_up != self.draft.saved.heads and self.fieldkit.backups.start_if_due():
            self._backed_up = self.draft.saved.heads

    def tell(self, notice: str) -> None:
        self.draft.notice = notice

    def complain(self, error: FieldkitError) -> None:
        super().complain(error)
        self.tell(self.complaint)

    def resume(self) -> None:
        self._react()  # a shift enters the held keys
        if self.draft.survey.deleted:  # that was chosen in settling a conflict
            self.may_leave(self.fieldkit.close_screen if self.fieldkit.has_home else self.app.exit)

    def _escape(self) -> None:
        if self.fieldkit.has_home:
            self.may_leave(self.fieldkit.close_screen)
        else:
            self.keyer.message = "Ctrl+Q quits. Every cell entered is saved."

    def may_leave(self, then: Callable[[], None]) -> None:
        keyer = self.keyer
        if not keyer.halt and not keyer.settle():
            self._react()  # what was being typed is refused; asking to leave again drops it
        elif self.draft.flush():
            self._back_up()
            self.safekeeper.close(keep=False)
            if keyer.held:
                where = f"{self.draft.survey.title}, {keyer.cell.field.label}"
                self.fieldkit.partings.append(f"Held at {where}, and never entered: {messages.held_keys(keyer)}")
            if isinstance(keyer, BoardKeyer) and keyer.unconfirmed_pass == keyer.pass_:
                self.fieldkit.partings.append(
                    f"{self.draft.survey.title}: pass {keyer.pass_} has no fish, and counts as a catch of 0."
                    f" If it was not run: fieldkit set {self.draft.survey.id} passes={keyer.pass_ - 1}"
                )
            then()
        else:

            def chosen(item: Item) -> None:
                if item.value:
                    self.fieldkit.partings.append(rescue_to_csv(self.draft))
                    self.safekeeper.close(keep=True)
                    self.draft.pending = []
                self.may_leave(then)

            choices = [Item("Try saving again", False), Item("Leave, and offer them back at the next start", True)]
            heading = f"NOT SAVED: {counted(len(self.draft.unsaved), 'cell')}"
            self.fieldkit.open_screen(ListScreen(heading, choices, chosen, self.draft.error or ""))

    def _toggle_optional(self) -> None:
        draft = self.draft
        change_settings(draft.store, {"stop_at_optional": "no" if draft.settings.stop_at_optional else "yes"})
        draft.settings = read_settings(draft.store)
        does = "stops at optional fields too" if draft.settings.stop_at_optional else "skips optional fields"
        self.keyer.message = f"Keying now {does}, in all of this project's surveys. ^E changes it back."

    # Suggestions

    def _toggle_offers(self) -> None:
        keyer = self.keyer
        if any(map(keyer.offer_at, keyer.offers)):
            keyer.offers, keyer.message = {}, ""
            return
        if self.draft.survey.kind == "second":
            keyer.message = "A second entry is blind, so it has no suggestions."
            return
        keyer.offers = offers_for(self.draft.store, self.draft.survey)
        keyer.message = f"{counted(len(keyer.offers), 'suggestion')}, in brackets. None is entered until you accept it."
        if not keyer.offers:
            keyer.message = "No suggestions: there are no gaps, or too little in the store that is like this survey."

    def _accept_offer(self) -> None:
        """Accept the suggestion under the cursor, if there is one, and go to the next."""
        keyer, cell = self.keyer, self.keyer.cell
        if offer := keyer.offer_at(cell.key):
            self.draft.put(offer.values, cell.key, origin="inferred")
        order = keyer.cursor.layout.order
        following = next((each for each in order[cell.order :] + order if keyer.offer_at(each.key)), None)
        keyer.go(following or cell)
        keyer.message = "" if following else "No suggestions are on show. F5 asks for them."

    # Other screens

    def _show_keys(self) -> None:
        field = self.keyer.cell.field
        about = [strong(f"This cell: {field.label} ({field.key})"), Line(guide.advice(self.keyer), indent=1)]
        if ticks := self.keyer.cursor.ticks:
            about += [Line(f"{entry.name:<4}  {entry.label}", indent=1) for entry in ticks.entries]
        self.fieldkit.open_screen(PageScreen("Keys", [*key_lines(FORM_KEYS), *about]))

    def _offer_shift(self) -> None:
        if self.keyer.can_shift:
            self.fieldkit.open_screen(ShiftScreen(self.keyer))
        else:
            self.keyer.message = "There is no run to shift. ^R moves cells that have just been keyed one after another."

    def _show_working(self) -> None:
        lines = score_lines(self.draft.survey, self.scores, explain=True, juvenile_cm=self.draft.settings.juvenile_cm)
        self.fieldkit.open_screen(PageScreen(f"Working: {self.draft.survey.title}", lines))

    def _show_checklist(self) -> None:
        self.fieldkit.open_screen(ChecklistScreen(self.keyer, self._go))

    def _go(self, key: str) -> None:
        if key == DELETED:
            self.settle()
        elif cell := self.keyer.cursor.layout.cells.get(key):
            self.keyer.go(cell)
        else:
            self.keyer.message = f"{key} is not on the form. Change it with 'fieldkit set'."

    def settle(self, *, second_entry: bool = False) -> None:
        """Choose between the sides of each conflict, or between the first and second entries."""
        draft = self.draft
        heading, find = ("First and second entries", differences_of) if second_entry else ("Conflicts", conflicts_of)
        self.fieldkit.open_screen(SideBySideScreen(f"{heading}: {draft.survey.title}", lambda: find(draft)))
        if second_entry and draft.needs_reason:
            self._ask_reason()

    def _ask_reason(self) -> None:
        def given(reason: str) -> None:
            if not reason:
                raise AnswerError("give a reason, or press Esc to leave the survey as it is")
            self.draft.reason = reason

        text = "This survey is approved. Changing it sends it back to review, and your reason goes into its history."
        self.fieldkit.open_screen(AskScreen("Change an approved survey", text, "Reason", given))

    def _ask_site(self) -> None:
        def chosen(site: Survey | None) -> None:
            if site:
                self.draft.put(header_of_site(self.draft.survey.form, site), "site")
                self._go("date")

        if not ask_site(self.fieldkit, self.draft.survey.form, chosen):
            self.keyer.message = "There is no list of sites. 'fieldkit sites import' brings one in."

    def _ask_field(self) -> None:
        items = [Item(f"{cell.field.label}  {cell.key}", cell.key) for cell in self.keyer.cursor.layout.order]
        intro = "Type a few words of a field's name or key, such as: flow 7"
        self.fieldkit.open_screen(ListScreen("Go to a field", items, lambda item: self._go(str(item.value)), intro))

    def _ask_photo(self) -> None:
        cell, draft = self.keyer.cell, self.draft
        section = cell.section
        in_grid = section.columns and cell.column < len(section.columns) - section.has_last
        spot = section.columns[cell.column] if in_grid and section.columns[cell.column].isdigit() else None
        where = f"spot-check {spot}" if spot else "the survey"

        def link(path: Path) -> None:
            draft.put(photo_values(draft.survey, str(path), draft.store.folder, spot), cell.key)
            if not path.is_relative_to(draft.store.folder.resolve()):
                self._photo_folder = path.parent  # the next is likely to be on the same card
            self.keyer.message = f"Linked the photo to {where}. Photos are on the last page."

        intro = "Choose the picture, or type, paste or drag its path. One from elsewhere is copied into the project."
        self.fieldkit.open_screen(PickerScreen(f"Link a photo to {where}", link, start=self._photo_folder, intro=intro))

    # The mouse

    def _point(self, cell: Cell | None) -> None:
        def go() -> None:
            if self.keyer.halt:
                self.keyer.dismiss()
            if cell and self.keyer.settle():
                self._go(cell.key)
            self._react()

        self.fieldkit.act(go)

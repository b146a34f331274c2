"""The form screen: one page of a survey, with its guide and live scores."""

from collections.abc import Callable

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal

from fieldkit.errors import AnswerError
from fieldkit.scoring import Rulebook, Score
from fieldkit.scoring.wording import score_lines
from fieldkit.store.change import DELETED
from fieldkit.survey.photos import photo_values
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted
from fieldkit.tui import guide, tally
from fieldkit.tui.board import BoardKeyer, keyer_for
from fieldkit.tui.checklist import ChecklistScreen
from fieldkit.tui.draft import Draft
from fieldkit.tui.keys import FORM_KEYS, key_lines
from fieldkit.tui.layout import Cell
from fieldkit.tui.paint import Panel, Spans, fit, key_hints
from fieldkit.tui.rescue import Safekeeper, rescue_to_csv
from fieldkit.tui.screens import AskScreen, Item, KeyScreen, ListScreen, PageScreen
from fieldkit.tui.sheet import Sheet
from fieldkit.tui.side_by_side import SideBySideScreen, conflicts_of, differences_of
from fieldkit.tui.starting import ask_site, header_of_site
from fieldkit.tui.suggestions import offers_for
from fieldkit.writers.text import Line, strong

_WIDE = 120  # from this many columns the guide and scores stand beside the page
_CHANGING = ("delete", "f2", "f6", "ctrl+z", "ctrl+y", "ctrl+p", "ctrl+o")
_IDLE_TICKS = 60  # before a backup may be made with the form open
_GUIDE_LINES, _SCORE_LINES = 5, 3
_SPECIES_AT_THE_SIDE = 4
_HINTS = (
    ("?", "keys"),
    ("^N", "next gap"),
    ("^G", "go to"),
    ("^Z", "undo"),
    ("F3", "working"),
    ("F4", "checks"),
    ("^Q", "quit"),
    ('"', "ditto"),
    ("*", "rest absent"),
    ("F5", "suggest"),
    ("^P", "photo"),
    ("^T", "sunlight"),
)


class FormScreen(KeyScreen):
    def __init__(self, draft: Draft, rulebook: Rulebook, at: str | None = None) -> None:
        super().__init__()
        self.draft, self.rulebook = draft, rulebook
        self.keyer = keyer_for(draft, at)
        self._tally = tally.Tally(self.keyer) if isinstance(self.keyer, BoardKeyer) else None
        self._commands = self._own_keys()
        self.keyer.screen_keys = set(self._commands)
        self.sheet = Sheet(self.keyer)
        self._scored: tuple[Survey, dict[str, Score]] = draft.survey, rulebook.score(draft.survey, provisional=True)
        self._tabs: list[tuple[int, str]] = []
        self._typed_at_last_tick = ""
        self._notice_keys = self._idle_ticks = 0
        self._backed_up = draft.saved.heads
        self.safekeeper = Safekeeper(self.keyer)

    def compose(self) -> ComposeResult:
        look = self.fieldkit.look
        top = Panel(look, self._draw_top, clicked=self._click_tab, id="top")
        sheet = Panel(look, self.sheet.draw, clicked=self._click_cell, scrolled=self._scroll, id="sheet")
        side = Panel(look, self._draw_side, id="side")
        foot = Panel(look, self._draw_foot, id="foot")
        self.panels = [top, sheet, side, foot]
        yield top
        yield Horizontal(sheet, side)
        yield foot

    def on_resize(self, event: events.Resize) -> None:
        self.set_class(event.size.width >= _WIDE, "wide")

    @property
    def scores(self) -> dict[str, Score]:
        if self._scored[0] is not self.draft.survey:
            self._scored = self.draft.survey, self.rulebook.score(self.draft.survey, provisional=True)
        return self._scored[1]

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

    def resume(self) -> None:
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
                self.fieldkit.partings.append(f"Held at {where}, and never entered: {guide.held_keys(keyer)}")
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
        self.fieldkit.open_screen(PageScreen("Keys", [*key_lines(FORM_KEYS), *about]))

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

        def link(path: str) -> None:
            if not path:
                raise AnswerError("give the photo's path, or press Esc")
            draft.put(photo_values(draft.survey, path, draft.store.folder, spot), cell.key)
            self.keyer.message = f"Linked the photo to {where}. Photos are on the last page."

        text = "Type or paste the file's path, or drag it here. A picture from elsewhere is copied into the project."
        self.fieldkit.open_screen(AskScreen(f"Link a photo to {where}", text, "File", link))

    # The mouse

    def _point(self, cell: Cell | None) -> None:
        def go() -> None:
            if self.keyer.halt:
                self.keyer.dismiss()
            if cell and self.keyer.settle():
                self._go(cell.key)
            self._react()

        self.fieldkit.act(go)

    def _click_cell(self, x: int, y: int) -> None:
        self._point(self.sheet.cell_at(x, y))

    def _click_tab(self, x: int, y: int) -> None:
        if y == 1 and (page := next((page for edge, page in self._tabs if x < edge), None)):
            self._point(self.keyer.cursor.layout.page_start(page))

    def _scroll(self, step: int) -> None:
        if not self.keyer.halt:
            self.fieldkit.route("down" if step > 0 else "up")

    # Drawing

    def _draw_top(self, width: int, height: int) -> list[Spans]:
        draft, layout = self.draft, self.keyer.cursor.layout
        survey, review = draft.survey, draft.survey.review
        saved = "NOT SAVED" if draft.pending else "saved" if draft.saved.heads else "new"
        state = f" {survey.status} {review.percent}% · {saved} "
        name = " · ".join(
            filter(
                None,
                (
                    survey.form.name.upper(),
                    survey.site,
                    survey.date,
                    "second entry" if survey.kind == "second" else None,
                ),
            )
        )
        bar = [(fit(f" {name}", width - len(state)), "bar"), (state, "error" if draft.pending else "bar")]
        tabs: Spans = []
        self._tabs, edge = [], 0
        for page, rows in layout.pages.items():
            ids = [row.section.id for row in rows if row.section.id[:1].isalpha()]
            label = f"{page} {ids[0][0]}-{ids[-1][-1]}" if ids else page
            current = page == self.keyer.cell.section.page
            tabs.append((f"[{label}]", "cursor") if current else (f" {label} ", "faint"))
            edge += len(label) + 2
            self._tabs.append((edge, page))
        counts = [counted(len(review.gaps), "gap")] if review.gaps else []
        for level in ("error", "warning"):
            if count := sum(finding.level == level for finding in review.open_findings):
                counts.append(counted(count, level))
        return [bar, [*tabs, (f"{', '.join(counts)} ".rjust(width - edge), "key" if review.open_findings else "faint")]]

    @property
    def _shown_tally(self) -> tally.Tally | None:
        """In the catch, it takes the place of the scores."""
        return self._tally if self._tally and self._tally.is_shown else None

    def _draw_side(self, width: int, height: int) -> list[Spans]:
        inner, catch = width - 3, self._shown_tally
        table = catch.lines(inner, _SPECIES_AT_THE_SIDE) if catch else guide.score_table(self.scores, inner)
        return guide.side_lines(self.keyer, table, inner, height)

    def _draw_foot(self, width: int, height: int) -> list[Spans]:
        """A message takes the place of the key hints, then of the scores; never of the codes."""
        lines, catch = [guide.entry_line(self.keyer, width)], self._shown_tally
        if not self.has_class("wide"):
            lines += (guide.guide_lines(self.keyer, width) + [[]] * _GUIDE_LINES)[:_GUIDE_LINES]
            if catch:
                lines += [[(" ", ""), *line] for line in catch.lines(width - 1, _SCORE_LINES - 1)][-_SCORE_LINES:]
            else:
                lines += guide.score_strip(self.scores, width, _SCORE_LINES)
        last = (guide.message_lines(self.keyer, width) or [key_hints(tally.HINTS if catch else _HINTS, width)])[:4]
        return (lines + [[]] * height)[: height - len(last)] + last

"""Typing into the cell under the cursor, and entering it. The keys that do more than that are in keyer.py."""

from dataclasses import dataclass

from fieldkit.errors import AnswerError
from fieldkit.survey.checks import oddity, oddity_id
from fieldkit.survey.codes import CodeList
from fieldkit.survey.fields import Conventions, Field
from fieldkit.survey.form import ACCEPTED, ORIGINAL
from fieldkit.survey.photos import link_to
from fieldkit.survey.wording import quoted
from fieldkit.tui.abbreviations import abbreviations
from fieldkit.tui.cursor import Cursor
from fieldkit.tui.draft import Draft
from fieldkit.tui.layout import Cell
from fieldkit.tui.line import TypedLine


@dataclass
class Halt:
    message: str
    asking: bool = False  # the value is saved, and wants confirming; otherwise it was refused
    typed: str = ""  # what made that value
    is_change: bool = False  # the cell held something else before
    is_warning: bool = False  # the review asks the same, so the answer is stored


class CellKeyer:
    def __init__(self, draft: Draft, at: str | None = None) -> None:
        self.draft = draft
        self.cursor = Cursor(draft, at)
        self.typed: TypedLine | None = None
        self.editing = False  # `typed` is the whole answer, ended by Enter, even in a cell of codes
        self.adding = False
        self.is_named = False  # the cursor came to this cell by its name, and stays until the list is ended
        self.halt: Halt | None = None
        self.held: list[str] = []
        self.refused: dict[str, str] = {}  # cells that keying went past, with what was typed in them
        self.message = ""
        self.alarm = False  # something has just been refused
        self.finished = False  # keying has just run off the end of the form
        self.filled: str | None = None  # the cell just filled, which + and > refer to
        self._tail = ""  # the rest of a word whose first letters have already entered it
        self._in_tail = False
        self._parked = False  # `typed` has been saved unfinished

    @property
    def cell(self) -> Cell:
        return self.cursor.cell

    def text_in(self, cell: Cell) -> str:
        """A cell's answer as it would be typed, in the unit that `unit_of` gives."""
        return self.draft.answers.get(cell.key, "")

    def unit_of(self, field: Field) -> str:
        return field.unit

    def carried(self, cell: Cell) -> str:
        """What an empty cell will take from the row before."""
        return ""

    @property
    def unfinished(self) -> str:
        """What is being typed, unless it is saved already or is only the start of a code."""
        text = self.typed.text if self.typed and (self.editing or not self.cell.field.codes) else ""
        return "" if text.strip() == self.text_in(self.cell) else text

    # Codes

    def _match(self, run: str, codes: CodeList) -> None:
        if run in codes.by_keys:
            self.enter_code(run, codes)
        elif value := abbreviations(self.cell.field).get(run):
            self.enter(value)
        elif not codes.could_start(run) and len(run) >= codes.usual_keys:
            # The whole width of a code is taken first, so that the keys held after it start at a code.
            other = ", or F2 for other words" if self.cell.field.extendable else ""
            self.refuse(f"{quoted(run)} is not a code here{other}")

    def enter_code(self, run: str, codes: CodeList) -> None:
        value = codes.by_keys[run]
        if self.enter(run if run in codes.kept else value) and value.upper().startswith(run) and not self.is_named:
            self._tail = value[len(run) :].lower()

    def _swallows(self, key: str) -> bool:
        """Let someone type `present` where P would do, unless its next letter could start the next answer."""
        tail, begun, self._tail, self._in_tail = self._tail, self._in_tail, "", False
        field = self.cell.field
        if not tail or key.lower() != tail[0]:
            return False
        if not begun and (
            field.codes.could_start(key.upper()) if field.codes else not field.is_numeric or key.isdigit()
        ):
            return False
        self._tail, self._in_tail = tail[1:], True
        return True

    # Entering

    def settle(self, *, advance: bool = False) -> bool:
        """Enter whatever is being typed. False if keying is halted, now or already."""
        if self.typed and not self.halt:
            text, kind = self.typed.text, self.cell.field.kind
            if self.adding and not text:
                self._cancel()
            elif kind == "date" and text.lower() in ("t", "today"):
                self.enter(self.draft.settings.today(), advance=advance)
            else:
                self.enter(text, advance=advance)
        return not self.halt

    def _parse(self, field: Field, text: str) -> str | None:
        return field.parse(
            text, Conventions(self.draft.settings.day_first_when_typed if field.kind == "date" else None)
        )

    def _values(self, field: Field, text: str) -> dict[str, str | None]:
        """What a text enters: the cell's answer, and whatever goes with it."""
        before = self.draft.answers.get(field.key, "")
        value = self._parse(field, f"{before}+{text}" if self.adding else text)
        if value and field.kind == "file" and value != before:
            value = link_to(value, self.draft.store.folder)
        has_originals = field.codes and field.codes.kept
        return {field.key: value} | ({ORIGINAL + field.key: field.original(text)} if has_originals else {})

    def enter(self, text: str, *, advance: bool = True) -> bool:
        field = self.cell.field
        try:
            values = self._values(field, text)
        except AnswerError as error:
            self.refuse(str(error))
            return False
        is_change = self.draft.put(values, field.key, amend=self._parked)
        self.typed, self.editing, self.adding, self._parked = None, False, False, False
        self.refused.pop(field.key, None)
        why = oddity(field, value) if (value := values[field.key]) else None
        if why and ACCEPTED + oddity_id(field.key) not in self.draft.answers:
            self.halt, self.alarm = Halt(why, asking=True, typed=text, is_change=is_change, is_warning=True), True
        elif doubt := self._doubt():
            self.halt, self.alarm = Halt(doubt, asking=True, typed=text, is_change=is_change), True
        elif advance:
            self._advance()
        self.filled = field.key
        return True

    def _doubt(self) -> str | None:
        """Why the cell just entered deserves a second look, going by the cells beside it."""
        return None

    def park(self) -> None:
        """Save a text that is still being typed, so that a flat battery cannot take a long note."""
        if self.typed and self.typed.text and not self.halt and self.cell.field.kind == "text":
            try:
                value = self.cell.field.parse(self.typed.text)
            except AnswerError:
                return  # it is refused, with the reason, when it is entered
            self._parked |= self.draft.put({self.cursor.key: value}, self.cursor.key, amend=self._parked)

    def _cancel(self) -> None:
        if self._parked and self.draft.is_last_step(self.cursor.key):
            self.draft.undo()
        was_adding = self.adding
        self.typed, self.editing, self.adding, self._parked = None, False, False, False
        if was_adding and self.filled and not self.is_named:
            self.cursor.key = (self.cursor.following() or self.cell).key

    def _advance(self, key: str | None = None, past: Cell | None = None) -> None:
        if self.is_named and key is None:
            return
        following = self.cursor.following(key)
        while following and past and following.order <= past.order:
            following = self.cursor.following(following.key)
        self.finished = following is None
        self.go(following or self.cell)

    def go(self, cell: Cell) -> None:
        self.cursor.key, self.filled, self.is_named = cell.key, None, False

    def refuse(self, why: str) -> None:
        self.halt, self.alarm = Halt(why[0].upper() + why[1:]), True

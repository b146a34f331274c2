"""What each key does in a form.

Keys are handled one at a time, to the end, with no widget or focus in between, so a burst or a paste cannot lose
or reorder any. A key is a character, or a name such as "enter".

A refused or unusual value halts keying at its cell. Keys that arrive after it are held, not entered, because
whoever typed them may or may not have noticed, and a wrong guess would shift every later code by one cell.
"""

from dataclasses import dataclass

from fieldkit.errors import AnswerError
from fieldkit.survey.checks import oddity, oddity_id
from fieldkit.survey.codes import CodeList
from fieldkit.survey.fields import Conventions, Field
from fieldkit.survey.form import ACCEPTED, ORIGINAL
from fieldkit.survey.photos import link_to
from fieldkit.survey.wording import counted, quoted
from fieldkit.tui import fills
from fieldkit.tui.cursor import Cursor
from fieldkit.tui.draft import Draft
from fieldkit.tui.layout import Cell
from fieldkit.tui.line import TypedLine
from fieldkit.tui.suggestions import Offer

CONFIRMED = "Confirmed at entry"

_FILLS = {"*": fills.rest_absent, "!": fills.rest_not_visible, "=": fills.copy_previous}
_LITERAL = ("text", "file")


@dataclass
class Halt:
    message: str
    asking: bool = False  # the value is saved, and wants confirming; otherwise it was refused
    typed: str = ""  # what made that value
    is_change: bool = False  # the cell held something else before
    is_warning: bool = False  # the review asks the same, so the answer is stored


class Keyer:
    def __init__(self, draft: Draft, at: str | None = None) -> None:
        self.draft = draft
        self.cursor = Cursor(draft, at)
        self.typed: TypedLine | None = None
        self.editing = False  # `typed` is the whole answer, ended by Enter, even in a cell of codes
        self.adding = False
        self.halt: Halt | None = None
        self.held: list[str] = []
        self.screen_keys: set[str] = set()  # keys that only the screen can act on
        self.refused: dict[str, str] = {}  # cells that keying went past, with what was typed in them
        self.offers: dict[str, Offer] = {}  # suggestions on show
        self.message = ""
        self.alarm = False  # something has just been refused
        self.finished = False  # keying has just run off the end of the form
        self._filled: str | None = None  # the cell just filled, which + and > refer to
        self._tail = ""  # the rest of a word whose first letters have already entered it
        self._in_tail = False
        self._parked = False  # `typed` has been saved unfinished
        self._erased = False  # Backspace has been erasing in this cell, so more of it must not go on to another
        self._resumable_at: str | None = None

    @property
    def cell(self) -> Cell:
        return self.cursor.cell

    def offer_at(self, key: str) -> Offer | None:
        return None if key in self.draft.answers or key in self.draft.survey.conflicts else self.offers.get(key)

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

    def take_up(self, typed: TypedLine | None, held: list[str]) -> None:
        """Go on from where a closed window stopped."""
        self.typed, self.editing = typed, typed is not None and self.cell.field.codes is not None
        self.held, self._resumable_at = held, self.cursor.key

    def press(self, key: str) -> None:
        self._erased = key == "backspace" and (self._erased or bool(self.typed or self.halt))
        if self.halt:
            self._press_halted(key, self.halt)
        elif key == "ctrl+k":
            self._release()
        elif not self._swallows(key):
            self.message = ""
            if self.cursor.key != self._resumable_at and key != "+":
                self._drop_held()  # the cell has been put right, and typing has gone on without them
            if self.typed:
                self._press_typing(key, self.typed)
            else:
                self._press_idle(key)

    def _press_idle(self, key: str) -> None:
        cell = self.cell
        if len(key) == 1:
            if key != " " and not self._shortcut(key, cell):
                self.typed = TypedLine()
                self._press_typing(key, self.typed)
        elif key == "enter":
            self._advance()
        elif key == "backspace":
            self._backspace(cell)
        elif key == "delete":
            self.draft.put({cell.key: None}, cell.key)
            self._filled = None
        elif key == "f2":
            self.typed, self.editing = TypedLine(self.text_in(cell)), True
        elif key in ("ctrl+z", "ctrl+y"):
            at = self.draft.undo() if key == "ctrl+z" else self.draft.redo()
            self.go(self.cursor.layout.cells.get(at or "", self.cell))
            verb = "undo" if key == "ctrl+z" else "redo"
            self.message = f"{verb.title()}ne." if at else f"Nothing to {verb}."
        elif target := self.cursor.target(key):
            self.go(target)
            if key == "ctrl+n" and not self.cursor.next_gap():
                self.message = "There are no gaps."

    def _backspace(self, cell: Cell) -> None:
        """It edits a number or a text that the cell holds. From an empty cell or a code, it goes back."""
        if self._erased:
            self.message = "Nothing is left to erase here. Shift+Tab goes back."
        elif cell.key in self.draft.answers and not cell.field.codes:
            self.typed, self.editing = TypedLine(self.text_in(cell)[:-1]), True
        else:
            self.go(self.cursor.preceding() or cell)

    def _press_typing(self, key: str, typed: TypedLine) -> None:
        codes = None if self.editing else self.cell.field.codes
        if key in ("escape", "ctrl+z") or (key == "backspace" and not typed.text and not self.editing):
            self._cancel()
        elif codes and len(key) == 1:
            if key != " ":
                typed.press(key.upper())
                self._match(typed.text, codes)
        elif (self.editing or self.cell.field.kind in _LITERAL or len(key) == 1 or key == "backspace") and typed.press(
            key
        ):
            if not (typed.text or self.editing or self.adding):
                self._cancel()
        elif key == "f2":
            self.editing, self.adding = True, False
        elif key == "enter":
            self.settle(advance=True)
        elif self.cursor.target(key) and self.settle():
            self._press_idle(key)

    # Codes

    def _match(self, run: str, codes: CodeList) -> None:
        if run in codes.by_keys:
            value = codes.by_keys[run]
            if self._enter(run if run in codes.kept else value) and value.upper().startswith(run):
                self._tail = value[len(run) :].lower()
        elif not codes.could_start(run) and len(run) >= codes.usual_keys:
            # The whole width of a code is taken first, so that the keys held after it start at a code.
            other = ", or F2 for other words" if self.cell.field.extendable else ""
            self._refuse(f"{quoted(run)} is not a code here{other}")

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

    def _shortcut(self, key: str, cell: Cell) -> bool:
        """Act on a punctuation key. In a text cell most of them are just text."""
        literal = cell.field.kind in _LITERAL
        source = self.cursor.layout.cells.get(self._filled or "", cell)
        try:
            if key == "+" and self._takes_more(source, eager=cell.field.codes is not None):
                self.cursor.key, self.typed, self.adding = source.key, TypedLine(), True
            elif key == '"' and cell.field.default and not (cell.before and cell.before.key in self.draft.answers):
                self._enter(cell.field.default)
            elif key == '"' and (cell.before or not literal):
                if not cell.before or cell.before.key not in self.draft.answers:
                    raise AnswerError("there is no previous answer to repeat")
                self._enter(self.text_in(cell.before))
            elif key == ">" and not literal:
                self._fill_row(source)
            elif key in _FILLS and not literal:
                self._fill(*_FILLS[key](self.cursor.layout, self.draft.survey, cell))
            else:
                return False
        except AnswerError as error:
            self._refuse(str(error))
        return True

    def _takes_more(self, cell: Cell, *, eager: bool) -> bool:
        """Whether + should add to a cell. Between codes it always does, so that a wrong + is refused whole."""
        field, answer = cell.field, self.draft.answers.get(cell.key)
        return bool(field.codes and answer and (eager or (field.most != 1 and answer not in field.codes.alone)))

    def _fill_row(self, source: Cell) -> None:
        values = fills.rest_of_row(self.draft.survey, source)
        self.draft.put(values, source.key)
        self.cursor.prefilled.update(values)
        if self.cursor.key in values or self.cursor.key == source.key:
            self._advance()
        self.message = f"Filled {counted(len(values), 'cell')} along the row. Keying will step over them."

    def _fill(self, values: dict[str, str], stretch: list[Cell]) -> None:
        start = self.cell
        self.draft.put(values, start.key)
        cells = [self.cursor.layout.cells[cell.key] for cell in stretch]
        left = [
            c
            for c in cells
            if c.key not in self.draft.answers and c.field.need == "required" and self.cursor.is_stop(c, start)
        ]
        if left:
            self.go(left[0])
        else:
            self._advance(
                [cell for cell in cells if cell.field.need != "optional" or cell.key == start.key][-1].key,
                past=cells[-1],
            )
        self.message = f"Filled {counted(len(values), 'cell')}."

    # Entering

    def settle(self, *, advance: bool = False) -> bool:
        """Enter whatever is being typed. False if keying is halted, now or already."""
        if self.typed and not self.halt:
            text, kind = self.typed.text, self.cell.field.kind
            if self.adding and not text:
                self._cancel()
            elif kind == "date" and text.lower() in ("t", "today"):
                self._enter(self.draft.settings.today(), advance=advance)
            else:
                self._enter(text, advance=advance)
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

    def _enter(self, text: str, *, advance: bool = True) -> bool:
        field = self.cell.field
        try:
            values = self._values(field, text)
        except AnswerError as error:
            self._refuse(str(error))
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
        self._filled = field.key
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
        if was_adding and self._filled:
            self.cursor.key = (self.cursor.following() or self.cell).key

    def _advance(self, key: str | None = None, past: Cell | None = None) -> None:
        following = self.cursor.following(key)
        while following and past and following.order <= past.order:
            following = self.cursor.following(following.key)
        self.finished = following is None
        self.go(following or self.cell)

    def go(self, cell: Cell) -> None:
        self.cursor.key, self._filled = cell.key, None

    # Halts

    def _refuse(self, why: str) -> None:
        self.halt, self.alarm = Halt(why[0].upper() + why[1:]), True

    def _press_halted(self, key: str, halt: Halt) -> None:
        if key == "ctrl+k" or (halt.asking and not self.held and key in ("enter", "y", "Y")):
            self._go_past(halt)
        elif key in ("escape", "ctrl+z", "delete"):
            self.dismiss()
            if halt.is_change and key != "escape":
                self.draft.undo()
        elif key == "backspace":
            self._retype(halt)
        else:
            self.held.append(key)
            if not halt.asking:
                self._resolve_if_plain(halt)

    def dismiss(self) -> None:
        """Give up on a halted cell, and on the keys held after it."""
        self._drop_held()
        self.halt, self.adding = None, False
        self._cancel()

    def _drop_held(self) -> None:
        self.held = []

    def _retype(self, halt: Halt) -> None:
        self.halt, self._resumable_at = None, self.cursor.key
        codes = None if self.editing else self.cell.field.codes
        if halt.is_change:
            self.draft.undo()
        if halt.asking and not self.cell.field.codes:
            self.typed = TypedLine(halt.typed)
        if self.typed:
            self.typed.press("backspace")
            if codes and not codes.could_start(self.typed.text):
                self.typed = TypedLine()  # one Backspace or two, as the hand prefers
            if not (self.typed.text or self.adding or self.editing):
                self._cancel()

    def _go_past(self, halt: Halt) -> None:
        cell, held, typed = self.cell, self.held, self.typed.text if self.typed else ""
        self.held = []
        self.dismiss()
        if halt.is_warning:
            self.draft.put({ACCEPTED + oddity_id(cell.key): CONFIRMED}, cell.key, amend=True)
        elif not halt.asking:
            self.refused[cell.key] = typed or "?"
        self._advance()
        self.held = held
        self._release()

    def _release(self) -> None:
        held, self.held = self.held, []
        for key in held:
            if self.finished:
                return
            if key in self.screen_keys:  # what follows was meant for the screen that it opens, not for the cells
                self.message, self.alarm = f"The keys held from {key} on were not entered.", True
                return
            self.press(key)

    def _resolve_if_plain(self, halt: Halt) -> None:
        """The code typed after a refused one needs no question if it fits this cell or the next, but not both."""
        here, following = self.cell.field.codes, self.cursor.following()
        there = following.field.codes if following else None
        run = "".join(key if len(key) == 1 else "\n" for key in self.held).replace(" ", "").upper()
        if not (here and there and self.typed) or self.editing:
            return
        last = self.typed.text[1:][-1:]
        if last and (here.could_start(last) or there.could_start(last)):
            return  # a letter may have been dropped or doubled, so that the held keys start in the middle of a code
        if run in here.by_keys and not there.could_start(run):
            self.halt, self.typed = None, TypedLine()
            self._release()
        elif run in there.by_keys and not here.could_start(run):
            self._go_past(halt)

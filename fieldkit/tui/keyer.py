"""What each key does in a form.

Keys are handled one at a time, to the end, with no widget or focus in between, so a burst or a paste cannot lose
or reorder any. A key is a character, or a name such as "enter".

A refused or unusual value halts keying at its cell. Keys that arrive after it are held, not entered, because
whoever typed them may or may not have noticed, and a wrong guess would shift every later code by one cell.
"""

from fieldkit.errors import AnswerError
from fieldkit.survey.checks import oddity_id
from fieldkit.survey.form import ACCEPTED
from fieldkit.survey.wording import counted
from fieldkit.tui import fills
from fieldkit.tui.cell_keyer import CellKeyer, Halt
from fieldkit.tui.draft import Draft
from fieldkit.tui.layout import Cell
from fieldkit.tui.line import TypedLine
from fieldkit.tui.naming import Naming, without_its_answer
from fieldkit.tui.run import Place, Run, Stroke
from fieldkit.tui.suggestions import Offer
from fieldkit.tui.ticklists import tick_lists

CONFIRMED = "Confirmed at entry"

_LITERAL = ("text", "file")


class Keyer(CellKeyer):
    def __init__(self, draft: Draft, at: str | None = None) -> None:
        super().__init__(draft, at)
        self.screen_keys: set[str] = set()  # keys that only the screen can act on
        self.offers: dict[str, Offer] = {}  # suggestions on show
        self._naming = Naming(self)
        self._run = Run()
        self._refused_keys: list[str] = []
        self._erased = False  # Backspace has been erasing in this cell, so more of it must not go on to another
        self._resumable_at: str | None = None

    @property
    def is_typing_a_name(self) -> bool:
        ticks, begun = self.cursor.ticks, self.typed.text if self.typed and not (self.editing or self.adding) else ""
        return bool(ticks and begun[:1].isalpha() and not (ticks.codes and ticks.codes.could_start(begun)))

    def offer_at(self, key: str) -> Offer | None:
        return None if key in self.draft.answers or key in self.draft.survey.conflicts else self.offers.get(key)

    def take_up(self, typed: TypedLine | None, held: list[str]) -> None:
        """Go on from where a closed window stopped."""
        self.typed, self.editing = typed, typed is not None and self.cell.field.codes is not None
        self.held, self._resumable_at = held, self.cursor.key

    def press(self, key: str) -> None:
        self._erased = key == "backspace" and (self._erased or bool(self.typed or self.halt))
        if self.halt:
            self._press_halted(key, self.halt)
        elif key == "ctrl+k":
            self.release()
        elif not self._swallows(key):
            self.message = ""
            if self.cursor.key != self._resumable_at and key != "+":
                self._drop_held()  # the cell has been put right, and typing has gone on without them
            self._press_and_record(key)

    def _press_and_record(self, key: str) -> None:
        start, was_adding, was_plain = self._place, self.adding, self._is_keying_in_order
        keys = [*self.waiting, key]
        if not self._naming.press(key, may_take_back=not self._erased):
            if self.typed:
                self._press_typing(key, self.typed)
            else:
                self._press_idle(key)
        if self.halt:
            self._refused_keys = keys
        elif was_plain and self._is_keying_in_order and not self.typed and (len(key) == 1 or key == "enter"):
            if was_adding:
                self._run.extend(start, keys, self._place)
            elif start != self._place:
                self._run.add(start, keys, self._place)
        if self.cursor.detour and self.cursor.detour[0] not in (self.cursor.key, self.filled):
            self.cursor.detour = None

    @property
    def _place(self) -> Place:
        return Place(self.cursor.key, self.draft.depth)

    @property
    def _is_keying_in_order(self) -> bool:
        return not (self.editing or self.is_named or self.cell.section.repeats)

    @property
    def strokes(self) -> list[Stroke]:
        """The run that leads up to the cursor, which is what could be shifted."""
        end = self._run.end
        return self._run.strokes(Place(end.key, self.draft.depth) if self.adding and end else self._place)

    @property
    def can_shift(self) -> bool:
        return bool(self.strokes) and not (self.editing or (self.halt and self.halt.asking))

    @property
    def waiting(self) -> list[str]:
        """The keys that were typed after the run and are not entered: those refused, and those held."""
        if self.halt:
            return [*self._refused_keys, *self.held]
        typed = self.typed.text if self.typed else ""
        return list(f"+{typed}" if self.adding else typed)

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
            self.filled = None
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

    # Filling

    def _shortcut(self, key: str, cell: Cell) -> bool:
        """Act on a punctuation key. In a text cell most of them are just text."""
        literal = cell.field.kind in _LITERAL
        source = self.cursor.layout.cells.get(self.filled or "", cell)
        try:
            if key == "+" and self._takes_more(source, eager=cell.field.codes is not None):
                self.cursor.key, self.typed, self.adding = source.key, TypedLine(), True
            elif key == '"' and cell.field.default and not (cell.before and cell.before.key in self.draft.answers):
                self.enter(cell.field.default)
            elif key == '"' and (cell.before or not literal):
                if not cell.before or cell.before.key not in self.draft.answers:
                    raise AnswerError("there is no previous answer to repeat")
                self.enter(self.text_in(cell.before))
            elif key == ">" and not literal:
                self._fill_row(source)
            elif key in fills.FILLS and not literal:
                self._fill(key)
            else:
                return False
        except AnswerError as error:
            self.refuse(str(error))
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

    def _fill(self, key: str) -> None:
        """From the cursor on; but in a list that is being keyed by name, from its top."""
        start, layout, ticks = self.cell, self.cursor.layout, self.cursor.ticks
        if ticks and start.key in self._naming.used_in:
            values, stretch = fills.others_in_list(key, layout, self.draft.survey, ticks)
            values = {each: value for each, value in values.items() if each not in self.refused}
        else:
            values, stretch = fills.FILLS[key](layout, self.draft.survey, start)
        self.draft.put(values, start.key)
        cells = [self.cursor.layout.cells[cell.key] for cell in stretch]
        left = [
            c
            for c in cells
            if c.key not in self.draft.answers
            and c.key not in self.refused
            and c.field.need == "required"
            and self.cursor.is_stop(c, start)
        ]
        if left:
            self.go(left[0])
        else:
            self._advance(
                [cell for cell in cells if cell.field.need != "optional" or cell.key == start.key][-1].key,
                past=cells[-1],
            )
        self.message = f"Filled {counted(len(values), 'cell')}."

    # Halts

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
            ticks = self.cursor.ticks
            if codes and not codes.could_start(self.typed.text) and not (ticks and ticks.could_start(self.typed.text)):
                self.typed = TypedLine()  # one Backspace or two, as the hand prefers
            if not (self.typed.text or self.adding or self.editing):
                self._cancel()

    def _go_past(self, halt: Halt) -> None:
        cell, held, typed = self.cell, self.held, self.typed.text if self.typed else ""
        if (ticks := self.cursor.ticks) and self.is_typing_a_name and (self.is_named or len(typed) > 1):
            held = without_its_answer(held, ticks)
        self.held = []
        self.dismiss()
        start = self._place
        if halt.is_warning:
            self.draft.put({ACCEPTED + oddity_id(cell.key): CONFIRMED}, cell.key, amend=True)
        elif not halt.asking:
            # A refused name leaves a gap in its list, which * does not fill, so that the list is looked at again.
            in_list = ticks.keys if ticks and self.is_named else ()
            self.refused[next((key for key in in_list if key not in self.draft.answers), cell.key)] = typed or "?"
        self._advance()
        if not halt.asking and self._is_keying_in_order:
            self._run.add(start, ["enter"], self._place)
        self.held = held
        self.release()

    def release(self) -> None:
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
        if not (here and there and self.typed) or self.editing or self.is_named:
            return
        next_list = tick_lists(self.draft.survey.form).get(following.key) if following else None
        if next_list and (self.typed.text in next_list.keys_by_name or self.is_typing_a_name):
            return  # a name that came too soon, or is misspelt: what follows is its answer, not the next cell's
        last = self.typed.text[1:][-1:]
        if last and (here.could_start(last) or there.could_start(last)):
            return  # a letter may have been dropped or doubled, so that the held keys start in the middle of a code
        if run in here.by_keys and not there.could_start(run):
            self.halt, self.typed = None, TypedLine()
            self.release()
        elif run in there.by_keys and not here.could_start(run):
            self._go_past(halt)

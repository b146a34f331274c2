"""Keying at a measuring board. The species and the pass carry on, so a fish is its length and Enter.

The board is the catch's blank row. Nothing is stored in it until a fish is entered, and then the whole row is one step.
"""

import re
from decimal import Decimal
from typing import TypedDict

from fieldkit.errors import AnswerError
from fieldkit.fish.arithmetic.weights import is_believable
from fieldkit.scoring.fishing import Fish, catch_rows, fulton_k
from fieldkit.store.history import history
from fieldkit.survey.fields import Field
from fieldkit.survey.form import ORIGINAL, ROW, Form
from fieldkit.survey.numbers import format_number
from fieldkit.survey.species import identify
from fieldkit.survey.wording import quoted, some_of
from fieldkit.tui.cell_keyer import Halt
from fieldkit.tui.draft import Draft
from fieldkit.tui.keyer import Keyer
from fieldkit.tui.layout import Cell
from fieldkit.tui.line import TypedLine

NEXT_PASS, PREVIOUS_PASS, OTHER_UNIT = "/", "\\", "f8"

_TURNED = "change of pass"  # its origin in the log, which tells a pass that was started from one that is only planned
_COLUMNS = ("species", "count", "length_cm", "weight_g", "pass")
_FISH = re.compile(
    r"(?P<length_cm>[0-9.,]+(?:[mc]m)?)?(?:[ +]+(?P<weight_g>[0-9.,]+g?))?(?: *[x*] *(?P<count>[0-9]+))?"
)


def keyer_for(draft: Draft, at: str | None = None) -> Keyer:
    return BoardKeyer(draft, at) if _has_board(draft.survey.form) else Keyer(draft, at)


def _has_board(form: Form) -> bool:
    """A team's own form has one too, unless its catch asks for more than the board takes."""
    cells = {cell.key: cell for cell in form.catch.fields} if form.catch else {}
    usual = [cells.pop(f"catch.{ROW}.{name}", None) for name in _COLUMNS]
    return (
        all(usual)
        and {"fished", "passes"} <= form.fields.keys()
        and all(cell.need == "optional" for cell in cells.values())
    )


def _name(cell: Cell) -> str:
    return cell.key.rpartition(".")[2]


def _passes_started(draft: Draft, last_row: int) -> set[str | None]:
    """The passes that were started at the board since that row was keyed, and since Passes was last typed in."""
    started: set[str | None] = set()
    for event in history(draft.store, draft.saved) if draft.saved.heads else ():
        if event.key == "passes" and event.origin == _TURNED:
            started.add(event.new)
        elif event.key in ("passes", f"catch.{last_row}.pass") and event.origin not in ("undo", "redo"):
            started.clear()
    return started


class BoardState(TypedDict):
    """What the board knows and the survey does not. It is written as JSON."""

    species: str | None
    written: str | None
    pass_: int
    doubts_pass: bool
    unit: str
    column: str | None  # the cursor's, if it is on the board


class BoardKeyer(Keyer):
    def __init__(self, draft: Draft, at: str | None = None) -> None:
        super().__init__(draft, at)
        self.cursor.passed_over.add("passes")  # the board counts them, so that one never run is not taken for a zero
        self.unit = draft.settings.board_unit
        number, last = max(catch_rows(draft.survey).items(), default=(0, {}))
        self.species = last.get("species") or None
        self._written = draft.answers.get(f"{ORIGINAL}catch.{number}.species")  # "SEA TROUT", for brown trout
        self.pass_ = int(last.get("pass") or 1)
        if self._passes > self.pass_ and str(self._passes) in _passes_started(draft, number):
            self.pass_ = self._passes
        self._doubts_pass = bool(last) and self._passes > self.pass_  # the later passes may or may not have been run
        self._may_end = False  # Enter has been pressed once with no fish
        self.question = ""  # whether the empty last pass was run
        self._confirmed_pass = 0
        if self.at_board and at is None:
            self._rest()

    @property
    def state(self) -> BoardState:
        return BoardState(
            species=self.species,
            written=self._written,
            pass_=self.pass_,
            doubts_pass=self._doubts_pass,
            unit=self.unit,
            column=_name(self.cell) if self.at_board else None,
        )

    def restore(self, state: BoardState) -> bool:
        """Be as a closed window was. True if that puts the cursor on the board, which new fish may have moved down."""
        self.species, self._written, self.unit = state["species"], state["written"], state["unit"]
        self.pass_, self._doubts_pass = state["pass_"], state["doubts_pass"]
        if not (state["column"] and (board := self._board())):
            return False
        self.go(board)
        self.cursor.key = self.beside(state["column"]).key
        return True

    @property
    def in_catch(self) -> bool:
        return self.cell.section is self.draft.survey.form.catch

    @property
    def at_board(self) -> bool:
        return self._is_on_board(self.cell)

    @property
    def _passes(self) -> int:
        return int(self.draft.answers.get("passes", 0))

    @property
    def unconfirmed_pass(self) -> int | None:
        """The last pass, if it has no fish and nobody has said that it was run. It may be only a closing /."""
        caught_in = [row.get("pass") for row in catch_rows(self.draft.survey).values()]
        is_empty = self._passes > 1 and all(each and int(each) < self._passes for each in caught_in)
        return self._passes if is_empty and self._passes != self._confirmed_pass else None

    def _is_on_board(self, cell: Cell) -> bool:
        return cell.section is self.draft.survey.form.catch and cell.in_blank_row

    def beside(self, name: str) -> Cell:
        return next(cell for cell in self.cell.row.cells if cell and _name(cell) == name)

    def _board(self) -> Cell | None:
        """None when the catch has as many rows as can be keyed."""
        return next(filter(self._is_on_board, reversed(self.cursor.layout.order)), None)

    # What the screen shows

    def _is_in_mm(self, field: Field) -> bool:
        return self.unit == "mm" and field.key.startswith("catch.") and field.key.endswith(".length_cm")

    def unit_of(self, field: Field) -> str:
        return "mm" if self._is_in_mm(field) else field.unit

    def text_in(self, cell: Cell) -> str:
        answer = super().text_in(cell)
        return format_number(Decimal(answer) * 10) if answer and self._is_in_mm(cell.field) else answer

    def carried(self, cell: Cell) -> str:
        if not self._is_on_board(cell):
            return ""
        return {"species": self.species or "", "pass": str(self.pass_)}.get(_name(cell), "")

    # Keys

    def go(self, cell: Cell) -> None:
        """Coming to the board from outside it, the cursor rests where the next key will go."""
        is_arriving = cell.row is not self.cell.row
        super().go(cell)
        if self.at_board and is_arriving:
            self._rest()

    def _rest(self) -> None:
        self.cursor.key = self.beside("length_cm" if self.species else "species").key

    def _press_idle(self, key: str) -> None:
        may_end, self._may_end, passes = self._may_end, False, self._passes
        is_asking, self.question = self.question and self.at_board, ""
        if is_asking and key.lower() in ("y", "n", "enter"):
            self._answer(key.lower())
        elif self.in_catch and key in (NEXT_PASS, PREVIOUS_PASS):
            self._turn_pass(1 if key == NEXT_PASS else -1)
        elif self.in_catch and key == OTHER_UNIT:
            self.unit = "cm" if self.unit == "mm" else "mm"
            self.message = f"Lengths are now keyed and shown in {self.unit}."
        elif self.in_catch and key == "delete" and _name(self.cell) == "species" and not self.at_board:
            self.draft.put({cell.key: None for cell in self.cell.row.cells if cell}, self.cursor.key)
            self.message = "That row of the catch is removed. ^Z brings it back."
        elif not (self.at_board and self._press_at_board(key, may_end=may_end)):
            super()._press_idle(key)
        if key in ("ctrl+z", "ctrl+y") and self._passes != passes:
            latest = self._passes or 1
            self.pass_ = latest if self.in_catch else min(self.pass_, latest)  # typing in Passes starts no pass

    def _press_at_board(self, key: str, *, may_end: bool) -> bool:
        """False for a key that means the same here as anywhere."""
        if key == "enter" and self.species and not may_end:
            self._may_end, self.message = True, "Press Enter again if that is the whole catch."
        elif key == "enter":
            self._end_catch()
        elif key == "backspace" and not self._erased and (last_length := self.beside("length_cm").before):
            self.go(last_length)
        elif key in ('"', "="):
            self._repeat_fish()
        elif key == "f2" or (len(key) == 1 and key != " "):
            is_species = key == "f2" or (key.isalpha() and key.lower() != "x")
            self.cursor.key = self.beside("species" if is_species else "length_cm").key
            self.typed, self.editing = TypedLine(), key == "f2"
            self._press_typing(key, self.typed)
        else:
            return False
        return True

    def _press_typing(self, key: str, typed: TypedLine) -> None:
        if self.in_catch and key == NEXT_PASS and self.cell.field.is_numeric:
            if self.settle(advance=True):  # the last fish of the pass, without its Enter
                self._press_idle(key)
            elif self.halt and self.halt.asking:
                self.held.append(key)
        else:
            super()._press_typing(key, typed)

    def _press_halted(self, key: str, halt: Halt) -> None:
        super()._press_halted(key, halt)
        if key == "escape" and halt.asking and self.in_catch:
            self._advance()  # the fish is stored, and the next must not be typed over it

    def _drop_held(self) -> None:
        if self.held and self.in_catch:
            typed = "".join(key if len(key) == 1 else "\n" for key in self.held)
            fish = [text.strip() for text in re.split(f"[\n{NEXT_PASS}]", typed) if re.search("[0-9]", text)]
            count = sum(int(batch[1]) if (batch := re.search("[xX*] *([0-9]{1,6})", text)) else 1 for text in fish)
            said = [f"{count} fish not entered: {some_of(fish, 12)}."] if fish else []
            if NEXT_PASS in typed:
                said.append(f"The {NEXT_PASS} was dropped, so this is still pass {self.pass_}.")
            self.draft.notice = " ".join(said) or self.draft.notice
        super()._drop_held()

    def _end_catch(self) -> None:
        if empty := self.unconfirmed_pass:
            self.alarm = True
            self.question = f"Pass {empty} has no fish. Was it run? Y counts it as a catch of 0; N removes it."
        else:
            self._advance(self.beside("pass").key)

    def _answer(self, key: str) -> None:
        """Enter is no answer, since a third Enter may be a slip, so it only asks again."""
        if key == "y":
            self._confirmed_pass = self._passes
        elif key == "n":
            self.draft.put({"passes": str(self._passes - 1)}, self.cursor.key, origin=_TURNED)
            self.pass_ = min(self.pass_, self._passes)
        self._end_catch()

    def _turn_pass(self, step: int) -> None:
        form, wanted = self.draft.survey.form, self.pass_ + step
        if wanted not in form.fields["passes"].limits:
            self.message, self.alarm = f"This is pass {self.pass_}, and there is no pass {wanted}.", True
            return
        passes = max(self._passes, wanted)
        has_fish = any(row.get("pass") == str(self.pass_) for row in catch_rows(self.draft.survey).values())
        if step < 0 and self.pass_ == passes and not has_fish:
            passes = wanted  # it was started by mistake
        self.pass_, self._doubts_pass = wanted, False
        self.go(self._board() or self.cell)
        self.draft.put(self._effort(passes), self.cursor.key, origin=_TURNED)
        self.message = f"Pass {wanted}." + (f" {PREVIOUS_PASS} goes back, if that was a slip." if step > 0 else "")

    def _effort(self, passes: int) -> dict[str, str | None]:
        return {"passes": str(passes), "fished": self.draft.answers.get("fished", "yes")}

    def _repeat_fish(self) -> None:
        self.cursor.key = self.beside("length_cm").key
        if self.cell.before and (length := self.text_in(self.cell.before)):
            self.enter(length)
        else:
            self.refuse("there is no previous length to repeat")

    # Entering

    def enter(self, text: str, *, advance: bool = True) -> bool:
        if not (self.at_board and _name(self.cell) == "species"):
            return super().enter(text, advance=advance)
        try:
            self.species, self._written = self.cell.field.parse(text), self.cell.field.original(text)
        except AnswerError as error:
            self.refuse(str(error))
            return False
        self.refused.pop(self.cursor.key, None)
        self._cancel()
        self._rest()
        return True

    def _doubt(self) -> str | None:
        if not (self.in_catch and _name(self.cell) in ("length_cm", "weight_g")):
            return None
        name, length_cm, weight_g = (
            self.draft.answers.get(self.beside(column).key, "") for column in ("species", "length_cm", "weight_g")
        )
        k, species = fulton_k(Fish(0, 1, None, float(length_cm or 0), float(weight_g or 0))), identify(name)
        if not k or is_believable(k, is_salmonid=bool(species and species.is_salmonid)):
            return None
        length = f"{self.text_in(self.beside('length_cm'))} {self.unit}"
        return (
            f"{weight_g} g is {'heavy' if k > 1 else 'light'} for {length} (K = {k:.2f}). Two fish need Enter between"
        )

    def refuse(self, why: str) -> None:
        if self.at_board and _name(self.cell) == "species":
            self.species = None  # or the lengths that follow would go to the species before
        super().refuse(why)

    def _advance(self, key: str | None = None, past: Cell | None = None) -> None:
        """After a fish, or a correction to one, keying goes back to the board and not along the row."""
        is_whole = self.at_board or (self.in_catch and self.beside("pass").key in self.draft.answers)
        if key is None and is_whole and (board := self._board()):
            self.go(board)
        else:
            super()._advance(key, past)

    def _parse(self, field: Field, text: str) -> str | None:
        if self._is_in_mm(field) and text[-1:].isdigit():
            if not text.strip().isdigit():
                raise AnswerError(f"{quoted(text)} is not whole millimetres; Esc and then F8 switches to cm")
            text += " mm"
        return super()._parse(field, text)

    def _values(self, field: Field, text: str) -> dict[str, str | None]:
        if not (self.at_board and text.strip()):
            return super()._values(field, text)
        if not self.species:
            raise AnswerError("no species is chosen; Esc, and type its code first, such as BT")
        if not (parts := _FISH.fullmatch(text.strip().lower())):
            raise AnswerError(f"{quoted(text)} is not a fish; type 112, or 112 15 with its weight, or 80x6 for six")
        if self._doubts_pass and self._passes > self.pass_:
            self._doubts_pass = False
            raise AnswerError(
                f"is this still pass {self.pass_} of {self._passes}? Esc, and type the fish again;"
                f" for a later pass, press {NEXT_PASS} first"
            )
        texts = {name: part or "" for name, part in parts.groupdict().items()} | {"pass": str(self.pass_)}
        cells = {name: self.beside(name) for name in _COLUMNS}
        values = {cells[name].key: self._parse(cells[name].field, part) for name, part in texts.items()}
        values[cells["count"].key] = values[cells["count"].key] or "1"
        values |= {cells["species"].key: self.species, ORIGINAL + cells["species"].key: self._written}
        return values | self._effort(max(self._passes, self.pass_))

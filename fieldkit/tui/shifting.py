"""Putting right a run in which a key was dropped or doubled, by keying it again one cell on or one cell back."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from fieldkit.errors import AnswerError
from fieldkit.tui.keyer import Keyer
from fieldkit.tui.paint import Spans, banner, fit, wrap
from fieldkit.tui.run import Stroke
from fieldkit.tui.screens import PlainScreen

_MOST_TRIED = 40  # of the keys that are waiting, to see whether a shift lets them in


@dataclass(frozen=True)
class Shift:
    """What a shift would do."""

    values: dict[str, str | None]
    gap: str | None  # the cell that was missed
    ends_at: str
    filled: str | None
    misfit: str  # why the run itself cannot be shifted so
    stops_at: str  # the label of a cell at which the waiting keys would be refused again


def try_shift(keyer: Keyer, strokes: Sequence[Stroke], *, onward: bool) -> Shift:
    """Onward, the first of these cells was missed. Otherwise its keys were one too many."""
    start, draft = strokes[0].start, keyer.draft.trial()
    draft.rewind(start.depth)
    trial = Keyer(draft, start.key)
    trial.cursor.prefilled, trial.cursor.passed_over = set(keyer.cursor.prefilled), keyer.cursor.passed_over
    keys = [key for stroke in (strokes if onward else strokes[1:]) for key in stroke.keys]
    for key in ["enter", *keys] if onward else keys:
        if not trial.halt:
            trial.press(key)
    misfit = ""
    if trial.halt or trial.typed or trial.finished or trial.cell.section.repeats:
        misfit = f"the keys do not fit {trial.cell.field.label}"
    now, after = keyer.draft.answers, draft.answers
    values = {key: after.get(key) for key in now | after if now.get(key) != after.get(key)}
    ends_at, filled = trial.cursor.key, trial.filled
    for key in takewhile(lambda key: key not in keyer.screen_keys, keyer.waiting[:_MOST_TRIED]):
        trial.press(key)
    stops_at = trial.cell.field.label if trial.halt else ""
    return Shift(values, start.key if onward else None, ends_at, filled, misfit, stops_at)


def make_shift(keyer: Keyer, shift: Shift, at: str) -> None:
    """It is one step to undo. The waiting keys are then entered, and the cursor visits a cell that was missed."""
    if shift.misfit:
        raise AnswerError(f"that cannot be the slip: {shift.misfit}")
    cells, waiting = keyer.cursor.layout.cells, keyer.waiting
    keyer.held = []
    keyer.dismiss()
    with keyer.draft.batch():
        keyer.draft.put(shift.values, at)
        keyer.go(cells[shift.ends_at])
        keyer.filled, keyer.held = shift.filled, waiting
        keyer.release()
    if shift.gap and not (keyer.halt or keyer.typed or keyer.is_named or keyer.finished):
        keyer.cursor.detour = (shift.gap, keyer.cursor.key)
        keyer.go(cells[shift.gap])
        keyer.message = "Shifted. Key the cell that was missed, and keying goes on from where you had got to."
    elif shift.gap:
        keyer.draft.notice = f"Shifted. {cells[shift.gap].field.label} was missed, and is still to be keyed."
    else:
        keyer.message = keyer.message or "Shifted one cell back."


class ShiftScreen(PlainScreen):
    heading = "Shift the run by one cell"
    hints = (("Up Down", "first wrong cell"), ("Left Right", "back or on"), ("Enter", "shift"), ("Esc", "leave it"))

    def __init__(self, keyer: Keyer) -> None:
        super().__init__()
        self.keyer, self.strokes = keyer, keyer.strokes
        self.place, self.onward = len(self.strokes) - 1, True
        self.shift = self._tried()
        if self.shift.misfit or self.shift.stops_at:
            back = try_shift(keyer, self.strokes[-1:], onward=False)
            if self.shift.misfit or not back.stops_at:
                self.onward, self.shift = False, back

    def _tried(self) -> Shift:
        return try_shift(self.keyer, self.strokes[self.place :], onward=self.onward)

    def press(self, key: str) -> None:
        if key == "enter":
            make_shift(self.keyer, self.shift, self.strokes[self.place].start.key)
        if key in ("enter", "escape"):
            self.fieldkit.close_screen()
            return
        if key in ("left", "right"):
            self.onward = key == "right"
        step = {"up": -1, "down": 1, "pageup": -10, "pagedown": 10}.get(key, 0)
        self.place = max(0, min(self.place + step, len(self.strokes) - 1))
        self.shift = self._tried()

    def body(self, width: int, height: int) -> list[Spans]:
        if self.onward:
            what = "One cell on: the cell at > was missed, and what was keyed there belongs in the next."
        else:
            what = "One cell back: the cell at > was keyed by mistake, and what followed belongs there."
        intro = f"Move > to the first cell that differs from your sheet. {what}"
        label_width = min(width - 28, 60)
        head = [[(" ", ""), *line] for line in wrap(intro, width - 2)]
        head += [[], [(f"   {fit('Cell', label_width)} {fit('Now', 11)} Would be", "title")]]
        foot = [[], *self._verdict(width)]
        return [*head, *self._rows(label_width, max(height - len(head) - len(foot), 1)), *foot]

    def _rows(self, label_width: int, room: int) -> list[Spans]:
        layout, answers, shift = self.keyer.cursor.layout, self.keyer.draft.answers, self.shift
        changed = self.keyer.draft.before_step(self.strokes[0].start.depth)
        keys = {stroke.start.key for stroke in self.strokes} | changed.keys() | shift.values.keys()
        cells = [cell for cell in layout.order if cell.key in keys]
        chosen = layout.cells[self.strokes[self.place].start.key]
        top = max(0, min(cells.index(chosen) - room // 3, len(cells) - room))
        rows = []
        for cell in cells[top : top + room]:
            after = (shift.values[cell.key] or "(empty)") if cell.key in shift.values and not shift.misfit else ""
            rows.append(
                [
                    (" > " if cell is chosen else "   ", "key"),
                    (fit(cell.field.label, label_width), "cursor" if cell is chosen else ""),
                    (f" {fit(answers.get(cell.key, ''), 11)} ", "value"),
                    (fit(after, 11), "key"),
                ]
            )
        return rows

    def _verdict(self, width: int) -> list[Spans]:
        if self.shift.misfit:
            return banner(f"This cannot be the slip: {self.shift.misfit}.", width, "error")
        if self.shift.stops_at:
            return banner(f"The keys that are waiting would be refused at {self.shift.stops_at}.", width, "warning")
        return [[(" The keys that are waiting then fit, and are entered too.", "good")]] if self.keyer.waiting else []

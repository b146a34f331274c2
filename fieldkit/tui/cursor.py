"""The cursor of a form: which cell it is on, and where keying goes next."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from fieldkit.errors import StoreError
from fieldkit.tui.draft import Draft
from fieldkit.tui.layout import Cell, Layout, shape_of
from fieldkit.tui.ticklists import TickList, tick_lists


def _place_of(cells: Sequence[Cell]) -> Cell | None:
    """Where the cursor was when these were entered together. A linked photo, or a fill along a row, does not tell."""
    in_order = sorted(cells, key=lambda cell: cell.order)
    if not cells or any(cell.field.kind == "file" for cell in cells):
        return None
    if in_order[-1].section.repeats:
        return in_order[-1]
    return in_order[0] if in_order[0].group == in_order[-1].group else None


class Cursor:
    def __init__(self, draft: Draft, at: str | None = None) -> None:
        self.draft = draft
        self.prefilled: set[str] = set()  # cells filled along a row, which keying then steps over
        self.passed_over: set[str] = set()  # cells that keying does not stop at, since something else fills them
        self.detour: tuple[str, str] | None = None  # a cell that was missed, and where keying goes on after it
        self._laid_out = draft.survey
        self._layout = Layout(draft.survey.form, self._shape())
        self.key = self._layout.order[0].key
        if at in self._layout.cells:
            self.key = at
        elif draft.saved.heads and (start := self._where_keying_stopped() or self.next_gap(inclusive=True)):
            self.key = start.key
        draft.on_rows_moved = self._follow

    def _where_keying_stopped(self) -> Cell | None:
        """The first empty cell after the one last keyed. None if there is none, or if a conflict comes first."""
        survey, cells = self.draft.survey, self.layout.cells
        changes = []
        with suppress(StoreError):
            changes = [change for change in self.draft.store.history(survey) if change.origin == "keyed"]
        latest_first = sorted(changes, key=lambda change: change.at, reverse=True)
        places = (_place_of([cells[key] for key in change.values if key in cells]) for change in latest_first)
        last = next(filter(None, places), None)
        if not last or survey.conflicts:
            return None
        if last.key not in survey.answers and self.is_stop(last, last):  # it was cleared, or undone
            return last
        ticks = tick_lists(survey.form).get(last.key)
        unended = [cells[key] for key in ticks.keys] if ticks else []  # names are keyed in any order
        onward = (*unended, *self.layout.after(last))
        return next((cell for cell in onward if cell.key not in survey.answers and self.is_stop(cell, last)), None)

    def _follow(self, renamed: Callable[[str], str]) -> None:
        key = renamed(self.key)
        if key in self.layout.cells:
            self.key = key

    def _shape(self) -> tuple[int, ...]:
        survey = self.draft.survey
        return shape_of(survey.form, survey.answers.keys() | survey.conflicts.keys())

    @property
    def layout(self) -> Layout:
        """The layout for the answers as they are now: a row is added as soon as the blank one is used."""
        if self._laid_out is not self.draft.survey:
            self._laid_out = self.draft.survey
            if (shape := self._shape()) != self._layout.shape:
                old, self._layout = self._layout, Layout(self._laid_out.form, shape)
                if self.key not in self._layout.cells:
                    self.key = next(c.key for c in old.before(old.cells[self.key]) if c.key in self._layout.cells)
        return self._layout

    @property
    def cell(self) -> Cell:
        return self.layout.cells[self.key]

    @property
    def ticks(self) -> TickList | None:
        """The list that the cursor is in."""
        return tick_lists(self.draft.survey.form).get(self.cell.key)

    def is_asked(self, cell: Cell) -> bool:
        """Whether keying stops at a cell outside the repeating rows, wherever it comes from."""
        if cell.field.need == "optional" and self.draft.settings.stop_at_optional:
            return self.applies(cell) and not cell.section.archive
        return self.layout.form.is_asked(cell.field, self.draft.answers)

    def applies(self, cell: Cell) -> bool:
        condition = self.layout.form.applies.get(cell.key)
        return not condition or cell.key in self.draft.answers or condition.holds(self.draft.answers)

    def is_stop(self, cell: Cell, start: Cell) -> bool:
        """Whether keying that has just left `start` stops at `cell`."""
        form, answers = self.layout.form, self.draft.answers
        if cell.key in self.passed_over or (cell.key in self.prefilled and cell.key in answers):
            return False
        if cell.section.repeats:
            if cell.in_blank_row:
                prompt = form.prompts.get(cell.section)
                is_asked = prompt.holds(answers) if prompt else self.draft.settings.stop_at_optional
                return cell.starts_blank_row and (is_asked or start.section is cell.section)
            return cell.field.need != "optional" or self.draft.settings.stop_at_optional
        # Someone who has gone out of their way into optional cells means to carry on through them.
        if start.field.need == cell.field.need == "optional" and start.section is cell.section:
            return self.applies(cell)
        return self.is_asked(cell)

    def following(self, key: str | None = None) -> Cell | None:
        """Where keying goes after a cell; None at the end of the form."""
        start = self.layout.cells.get(key or self.key, self.cell)
        if self.detour and self.detour[0] == start.key and self.detour[1] in self.layout.cells:
            return self.layout.cells[self.detour[1]]
        return next((cell for cell in self.layout.after(start) if self.is_stop(cell, start)), None)

    def preceding(self) -> Cell | None:
        start = self.cell
        return next((cell for cell in self.layout.before(start) if self.is_stop(cell, start)), None)

    def next_gap(self, *, inclusive: bool = False) -> Cell | None:
        """The next unanswered or disputed cell, coming round to the start if need be."""
        gaps = {*self.draft.survey.review.gaps, *self.draft.survey.conflicts}
        order, start = self.layout.order, self.cell.order + (not inclusive)
        return next((cell for cell in order[start:] + order[:start] if cell.key in gaps), None)

    def target(self, key: str) -> Cell | None:
        """Where a movement key leads; None if it is not one."""
        layout, cell = self.layout, self.cell

        def first(cells: Iterable[Cell]) -> Cell:
            return next(filter(self.applies, cells), cell)

        match key:
            case "tab":
                return first(layout.after(cell))
            case "shift+tab":
                return first(layout.before(cell))
            case "left" | "right":
                return layout.sideways(cell, 1 if key == "right" else -1)
            case "up" | "down":
                return layout.vertically(cell, 1 if key == "down" else -1)
            case "pageup" | "pagedown":
                return layout.turn_page(cell, 1 if key == "pagedown" else -1)
            case "home":
                return layout.page_start(cell.section.page)
            case "end":
                return first(each for each in reversed(layout.order) if each.section.page == cell.section.page)
            case "ctrl+n":
                return self.next_gap() or cell
        return None

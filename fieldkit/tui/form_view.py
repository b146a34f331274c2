"""How a form is drawn: the bar and tabs, one page of the survey, its guide and live scores."""

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal

from fieldkit.scoring import Rulebook, Score
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted
from fieldkit.tui import guide, messages, tally
from fieldkit.tui.board import BoardKeyer, keyer_for
from fieldkit.tui.draft import Draft
from fieldkit.tui.layout import Cell
from fieldkit.tui.paint import Panel, Spans, fit, key_hints
from fieldkit.tui.screens import KeyScreen
from fieldkit.tui.sheet import Sheet

_WIDE = 120  # from this many columns the guide and scores stand beside the page
_GUIDE_LINES, _SCORE_LINES, _MESSAGE_LINES = 5, 3, 4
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


class _Beside(Horizontal):
    BLANK = True


class FormView(KeyScreen):
    BLANK = True  # panels cover it, so Textual need not draw what lies under them

    def __init__(self, draft: Draft, rulebook: Rulebook, at: str | None = None) -> None:
        super().__init__()
        self.draft, self.rulebook = draft, rulebook
        self.keyer = keyer_for(draft, at)
        self._tally = tally.Tally(self.keyer) if isinstance(self.keyer, BoardKeyer) else None
        self.sheet = Sheet(self.keyer)
        self._scored: tuple[Survey, dict[str, Score]] = draft.survey, rulebook.score(draft.survey, provisional=True)
        self._tabs: list[tuple[int, str]] = []

    def compose(self) -> ComposeResult:
        look = self.fieldkit.look
        top = Panel(look, self._draw_top, clicked=self._click_tab, id="top")
        sheet = Panel(look, self.sheet.draw, clicked=self._click_cell, scrolled=self._scroll, id="sheet")
        side = Panel(look, self._draw_side, id="side")
        foot = Panel(look, self._draw_foot, id="foot")
        self.panels = [top, sheet, side, foot]
        yield top
        yield _Beside(sheet, side)
        yield foot

    def on_resize(self, event: events.Resize) -> None:
        self.set_class(event.size.width >= _WIDE, "wide")

    @property
    def scores(self) -> dict[str, Score]:
        if self._scored[0] is not self.draft.survey:
            self._scored = self.draft.survey, self.rulebook.score(self.draft.survey, provisional=True)
        return self._scored[1]

    # The mouse

    def _point(self, cell: Cell | None) -> None:
        raise NotImplementedError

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
            lines += guide.guide_lines(self.keyer, width, _GUIDE_LINES, self.sheet.keys_in_view)
            if catch:
                lines += [[(" ", ""), *line] for line in catch.lines(width - 1, _SCORE_LINES - 1)][-_SCORE_LINES:]
            else:
                lines += guide.score_strip(self.scores, width, _SCORE_LINES)
        last = messages.message_lines(self.keyer, width) or [key_hints(tally.HINTS if catch else _HINTS, width)]
        last = last[: min(height, _MESSAGE_LINES)]
        return (lines + [[]] * height)[: height - len(last)] + last

"""The page of a form, grids and all, as lines for one widget."""

from typing import NamedTuple

from rich.cells import cell_len

from fieldkit.survey.form import Section
from fieldkit.tui.keyer import Keyer
from fieldkit.tui.layout import Cell, Row
from fieldkit.tui.paint import Span, Spans, fit
from fieldkit.tui.ticklists import tick_lists

_LOOK_AHEAD = 2  # rows kept in view beyond the cursor
_NARROWEST, _WIDEST, _SHORTEST_LABEL = 4, 32, 19
_MEASURED_ROWS = 150  # of a repeating section, on each side of the top of the view

Columns = tuple[int, dict[int, int]]  # the label's width, and the width of each column in view


class _Drawn(NamedTuple):
    """A row's cells as text."""

    answers: tuple[str | None, ...]
    contents: list[Span]
    lengths: list[int]


class Sheet:
    def __init__(self, keyer: Keyer) -> None:
        self.keyer = keyer
        self.top = 0
        self._shown: list[tuple[Row, Columns]] = []
        self._unsaved: dict[str, str | None] = {}
        self._ticks = tick_lists(keyer.draft.survey.form)
        self._marked: set[str] = set()  # cells whose look depends on more than the answers
        self._drawn: dict[Row, _Drawn] = {}
        self._lines: dict[Row, tuple[list[Span], Columns, Spans]] = {}
        self._drawn_for: tuple[object, ...] = ()

    def draw(self, width: int, height: int) -> list[Spans]:
        cell = self.keyer.cell
        rows = self.keyer.cursor.layout.pages[cell.section.page]
        margin = min(_LOOK_AHEAD, (height - 2) // 2)
        first, last = cell.row.number - margin, cell.row.number + margin
        if ticks := self.keyer.cursor.ticks:  # as much of a list as fits, so that its names can be read
            cells = self.keyer.cursor.layout.cells
            start, end = (cells[ticks.keys[place]].row.number for place in (0, -1))
            if 0 <= end - start < height - 1 and start <= cell.row.number <= end:
                first, last = start, end
            elif cell.row.number == start < end:
                first, last = start, start + height - 2
        self.top = max(min(self.top, first - 1), last + 1 - height)
        self.top = max(0, min(self.top, len(rows) - height, cell.row.number - 1))
        visible = rows[self.top : self.top + height]
        # The top line always says which section this is, and what its columns are.
        visible[0] = (
            next(row for row in reversed(rows[: self.top + 2]) if not row.cells)
            if visible[1:] and visible[1].cells
            else visible[0]
        )
        self._take_stock()
        columns = {section: self._columns(section, rows, width) for section in {row.section for row in visible}}
        self._shown = [(row, columns[row.section]) for row in visible]
        return [self._row_line(row, sizes) if row.cells else self._title(row, *sizes) for row, sizes in self._shown]

    def _take_stock(self) -> None:
        keyer, survey = self.keyer, self.keyer.draft.survey
        self._unsaved = keyer.draft.unsaved
        self._marked = {keyer.cursor.key, *survey.conflicts, *survey.inferred}
        self._marked.update(self._unsaved, keyer.refused, keyer.offers)
        if self._drawn_for != (drawn_for := (keyer.cursor.layout, keyer.draft.settings)):
            self._drawn, self._lines, self._drawn_for = {}, {}, drawn_for

    def _drawn_row(self, row: Row) -> _Drawn:
        """A key changes a row or two, and the others are as they were drawn last."""
        answers = tuple(map(self.keyer.draft.answers.get, row.watched))
        drawn = self._drawn.pop(row, None)
        is_plain = not row.section.repeats and self._marked.isdisjoint(row.keys)
        if not (is_plain and drawn and drawn.answers == answers):
            contents = [self._content(cell) if cell else ("", "") for cell in row.cells]
            drawn = _Drawn(answers, contents, [len(text) for text, _ in contents])
        if is_plain:
            self._drawn[row] = drawn
        return drawn

    def _row_line(self, row: Row, columns: Columns) -> Spans:
        contents, last = self._drawn_row(row).contents, self._lines.get(row)
        if not (last and last[0] is contents and last[1] == columns):
            last = self._lines[row] = (contents, columns, self._line(row, contents, *columns))
        return last[2]

    @property
    def keys_in_view(self) -> list[str]:
        return [key for row, _ in self._shown for key in row.keys]

    def cell_at(self, x: int, y: int) -> Cell | None:
        if y >= len(self._shown) or not self._shown[y][0].cells:
            return None
        row, (edge, widths) = self._shown[y]
        for column, width in widths.items():
            edge += width
            if x < edge:
                return row.cells[column]
        return None

    def _columns(self, section: Section, rows: list[Row], width: int) -> Columns:
        if section.repeats:  # there may be thousands of rows
            rows = rows[max(self.top - _MEASURED_ROWS, 0) : self.top + _MEASURED_ROWS]
        own = [row for row in rows if row.section is section]
        if not section.columns:
            longest = max(cell_len(self._name(row) + row.label) for row in own if row.cells)
            label = min(max(longest + 4, 36), width - 16)
            return label, {0: width - label}
        lengths = zip(*(self._drawn_row(row).lengths for row in own if row.cells), strict=True)
        widths = {
            column: min(max(max(each) + 1, len(self._heading(section, column)) + 1, _NARROWEST), _WIDEST)
            for column, each in enumerate(lengths)
        }
        label = max(cell_len(self._name(row) + row.label) + 3 if row.cells else cell_len(row.label) + 2 for row in own)
        if len(widths) <= 3 and not section.repeats:
            label = max(label, 36)
        label = min(label, max(width - sum(widths.values()), _SHORTEST_LABEL))
        room, roomy = width - label, 7 if len(widths) > 5 else 20
        while sum(widths.values()) > room and max(widths.values()) > _NARROWEST:
            widths[max(widths, key=widths.__getitem__)] -= 1
        while sum(widths.values()) < room and min(widths.values()) < roomy:
            widths[min(widths, key=widths.__getitem__)] += 1
        cursor = self.keyer.cell
        while sum(widths.values()) > room and len(widths) > 1:  # more columns than fit: keep those by the cursor
            del widths[max(widths, key=lambda n: abs(n - (cursor.column if cursor.section is section else 0)))]
        return label, widths

    def _name(self, row: Row) -> str:
        """What keys this row by name, and a space; or nothing."""
        key = row.keys[0] if row.cells else ""
        return f"{self._ticks[key].rows[key].name} " if key in self._ticks else ""

    def _heading(self, section: Section, column: int) -> str:
        field = section.lines[0].fields[column]
        entry = self._ticks[field.key].columns.get(field.key) if field and field.key in self._ticks else None
        return f"{entry.name} {entry.label}" if entry else section.columns[column]

    def _title(self, row: Row, label: int, widths: dict[int, int]) -> Spans:
        if not row.section.columns:
            return [(" ", ""), (row.label, "title")]
        cursor = self.keyer.cell
        spans = [(" ", ""), (fit(row.label, label - 2), "title"), (" ", "")]
        for column, width in widths.items():
            current = cursor.section is row.section and cursor.column == column
            spans += [(fit(self._heading(row.section, column), width - 1), "cursor" if current else "title"), (" ", "")]
        return spans

    def _line(self, row: Row, contents: list[Span], label: int, widths: dict[int, int]) -> Spans:
        cursor = self.keyer.cell
        current = row is cursor.row
        optional = all(cell is None or cell.field.need == "optional" for cell in row.cells)
        style = "line" if current else "faint" if optional else ""
        name = self._name(row)
        spans = [(f"{'>' if current else ' '} {name}", "key"), (fit(row.label, label - 3 - len(name)) + " ", style)]
        for column, width in widths.items():
            cell = row.cells[column]
            text, style = contents[column]
            if cell is cursor:
                style = "error" if self.keyer.halt and not self.keyer.halt.asking else "cursor"
            if row.section.columns:
                marked = style not in ("", "value", "faint")  # a band of colour stops short of the next cell
                spans += [(fit(text, width - 1), style), (" ", "" if marked else style)]
            elif cell:
                spans += [(fit(text, min(max(cell_len(text), 3), width - 1)), style), (self._gloss(cell), "faint")]
        return spans

    def _gloss(self, cell: Cell) -> str:
        field, answer = cell.field, self.keyer.draft.answers.get(cell.key, "")
        meaning = field.codes.meanings.get(answer, "") if field.codes else ""
        word = answer.replace("_", " ")
        return f" {field.unit or ('' if meaning == word else meaning.removeprefix(word + ' '))}"

    def _content(self, cell: Cell) -> Span:
        keyer, survey, key = self.keyer, self.keyer.draft.survey, cell.key
        answer = survey.answers.get(key)
        if key == keyer.cursor.key and keyer.typed and not (answer and keyer.is_typing_a_name):
            return (f"{answer}+" if keyer.adding else "") + keyer.typed.text, "value"
        if key in survey.conflicts:
            return "?" + "/".join(value or "empty" for value in survey.conflicts[key]), "error"
        if key in self._unsaved:
            return f"*{keyer.text_in(cell)}", "warning"
        if key in keyer.refused:
            return f"!{answer or keyer.refused[key]}", "error"
        if key in keyer.offers and (offer := keyer.offer_at(key)):
            return f"({offer.value})", "inferred"
        if key in survey.inferred:
            return f"~{answer}", "inferred"
        if answer is not None:
            text = f"{keyer.text_in(cell)} {keyer.unit_of(cell.field)}".rstrip() if cell.section.columns else answer
            return text, "" if answer == "-" else "value"
        if cell.in_blank_row:
            return (f"({carried})" if (carried := keyer.carried(cell)) else ""), "faint"
        is_stop = key not in keyer.cursor.passed_over and keyer.cursor.is_asked(cell)
        return ("·" if is_stop else ""), "faint"

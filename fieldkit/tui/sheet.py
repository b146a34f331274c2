"""The page of a form, grids and all, as lines for one widget."""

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


class Sheet:
    def __init__(self, keyer: Keyer) -> None:
        self.keyer = keyer
        self.top = 0
        self._shown: list[tuple[Row, Columns]] = []
        self._unsaved: dict[str, str | None] = {}
        self._ticks = tick_lists(keyer.draft.survey.form)

    def draw(self, width: int, height: int) -> list[Spans]:
        cell = self.keyer.cell
        rows = self.keyer.cursor.layout.pages[cell.section.page]
        margin = min(_LOOK_AHEAD, (height - 2) // 2)
        self.top = min(self.top, cell.row.number - 1 - margin)
        self.top = max(self.top, cell.row.number + margin + 1 - height)
        self.top = max(0, min(self.top, len(rows) - height, cell.row.number - 1))
        visible = rows[self.top : self.top + height]
        # The top line always says which section this is, and what its columns are.
        visible[0] = (
            next(row for row in reversed(rows[: self.top + 2]) if not row.cells)
            if visible[1:] and visible[1].cells
            else visible[0]
        )
        self._unsaved = self.keyer.draft.unsaved
        columns = {section: self._columns(section, rows, width) for section in {row.section for row in visible}}
        self._shown = [(row, columns[row.section]) for row in visible]
        return [self._line(row, *sizes) if row.cells else self._title(row, *sizes) for row, sizes in self._shown]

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
        widths = {}
        for column in range(len(section.columns)):
            heading = self._heading(section, column)
            cells = [cell for row in own if row.cells and (cell := row.cells[column])]
            longest = max([len(self._content(cell)[0]) for cell in cells], default=0)
            widths[column] = min(max(longest + 1, len(heading) + 1, _NARROWEST), _WIDEST)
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
        cell = row.cells[0] if row.cells else None
        return f"{self._ticks[cell.key].rows[cell.key].name} " if cell and cell.key in self._ticks else ""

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

    def _line(self, row: Row, label: int, widths: dict[int, int]) -> Spans:
        current = row is self.keyer.cell.row
        optional = all(cell is None or cell.field.need == "optional" for cell in row.cells)
        style = "line" if current else "faint" if optional else ""
        name = self._name(row)
        spans = [(f"{'>' if current else ' '} {name}", "key"), (fit(row.label, label - 3 - len(name)) + " ", style)]
        for column, width in widths.items():
            cell = row.cells[column]
            text, style = self._content(cell) if cell else ("", "")
            if cell is self.keyer.cell:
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
        keyer, survey = self.keyer, self.keyer.draft.survey
        answer = survey.answers.get(cell.key)
        if cell is keyer.cell and keyer.typed:
            return (f"{answer}+" if keyer.adding else "") + keyer.typed.text, "value"
        if cell.key in survey.conflicts:
            return "?" + "/".join(value or "empty" for value in survey.conflicts[cell.key]), "error"
        if cell.key in self._unsaved:
            return f"*{keyer.text_in(cell)}", "warning"
        if cell.key in keyer.refused:
            return f"!{answer or keyer.refused[cell.key]}", "error"
        if offer := keyer.offer_at(cell.key):
            return f"({offer.value})", "inferred"
        if cell.key in survey.inferred:
            return f"~{answer}", "inferred"
        if answer is not None:
            return (
                f"{keyer.text_in(cell)} {keyer.unit_of(cell.field)}".rstrip() if cell.section.columns else answer
            ), "" if answer == "-" else "value"
        if cell.in_blank_row:
            return (f"({carried})" if (carried := keyer.carried(cell)) else ""), "faint"
        is_stop = cell.key not in keyer.cursor.passed_over and keyer.cursor.is_asked(cell)
        return ("·" if is_stop else ""), "faint"

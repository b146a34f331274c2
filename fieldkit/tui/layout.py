"""Where each cell of a survey stands: on which page and row, and in what order it is keyed."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from fieldkit.survey.fields import Field
from fieldkit.survey.form import MOST_ROWS, Form, FormLine, Section


@dataclass(eq=False)
class Cell:
    field: Field
    section: Section
    row: "Row"
    column: int
    group: object  # the stretch that "the rest of the section" covers
    order: int = 0
    before: "Cell | None" = None  # the same field at the previous spot-check, bank or repeating row
    starts_blank_row: bool = False

    @property
    def key(self) -> str:
        return self.field.key

    @property
    def in_blank_row(self) -> bool:
        first = self.row.cells[0]
        return first is not None and first.starts_blank_row


@dataclass(eq=False)
class Row:
    label: str
    section: Section
    number: int  # on its page
    cells: list[Cell | None] = field(default_factory=list)  # none for a title
    watched: tuple[str, ...] = ()  # its cells' keys, and those that decide whether they are asked

    @cached_property
    def keys(self) -> tuple[str, ...]:
        return tuple(cell.key for cell in self.cells if cell)


def shape_of(form: Form, keys: Collection[str]) -> tuple[int, ...]:
    """What a layout depends on: each repeating section's last row in use, and whether each archive one is used."""
    beyond = [key for key in keys if key not in form.fields]
    return tuple(
        max(form.rows_in(section, beyond), default=0) if section.repeats else any(f.key in keys for f in section.fields)
        for section in form.sections
        if section.repeats or section.archive
    )


class Layout:
    def __init__(self, form: Form, shape: tuple[int, ...]) -> None:
        self.form, self.shape = form, shape
        self.pages: dict[str, list[Row]] = {}
        self.order: list[Cell] = []
        sizes = iter(shape)
        for section in form.sections:
            size = next(sizes) if section.repeats or section.archive else 1
            if section.repeats:
                numbers = range(1, (size + 1 if size < MOST_ROWS else size) + 1)  # with a blank row to type into
                self._add(section, [FormLine(str(n), form.row(section, n)) for n in numbers])
                self.order[-len(section.fields)].starts_blank_row = size < MOST_ROWS
            elif size:
                self._add(section, section.lines)
        for place, cell in enumerate(self.order):
            cell.order = place
        self.cells = {cell.key: cell for cell in self.order}

    def _add(self, section: Section, lines: Sequence[FormLine]) -> None:
        page = self.pages.setdefault(section.page, [])
        grid: list[list[Cell | None]] = []
        title = section.heading
        down = bool(section.columns) and not section.across
        for number, line in enumerate(lines):
            if line.heading or not number:
                title = line.heading or title
                page.append(Row(title, section, len(page)))
            row = Row(line.label, section, len(page))
            for column, each in enumerate(line.fields):
                group = (title, column) if down else section.id or section
                cell = Cell(each, section, row, column, group) if each else None
                if cell and section.repeats:
                    cell.before = grid[-1][column] if grid else None
                elif cell and 0 < column < len(section.columns) - section.has_last:
                    cell.before = row.cells[-1]
                row.cells.append(cell)
            rules = (each.get(key) for key in row.keys for each in (self.form.applies, self.form.excused))
            row.watched = (*row.keys, *(key for rule in rules if rule for key in rule.keys))
            page.append(row)
            grid.append(row.cells)
        self.order += [cell for run in (zip(*grid, strict=True) if down else grid) for cell in run if cell]

    def after(self, cell: Cell) -> Iterator[Cell]:
        return (self.order[place] for place in range(cell.order + 1, len(self.order)))

    def before(self, cell: Cell) -> Iterator[Cell]:
        """The cells that are keyed earlier, nearest first."""
        return reversed(self.order[: cell.order])

    def sideways(self, cell: Cell, step: int) -> Cell:
        cells = cell.row.cells
        others = cells[cell.column + 1 :] if step > 0 else cells[: cell.column][::-1]
        return next(filter(None, others), cell)

    def vertically(self, cell: Cell, step: int) -> Cell:
        """The cell above or below, on the next page if need be, and in the same column where there is one."""
        rows = [row for page in self.pages.values() for row in page if row.cells]
        place = rows.index(cell.row)
        for row in rows[place + 1 :] if step > 0 else rows[:place][::-1]:
            if row.section.columns != cell.section.columns:
                return next(filter(None, row.cells))
            if found := row.cells[cell.column]:
                return found
        return cell

    def page_start(self, page: str) -> Cell:
        return next(cell for cell in self.order if cell.section.page == page)

    def turn_page(self, cell: Cell, step: int) -> Cell:
        names = list(self.pages)
        return self.page_start(names[(names.index(cell.section.page) + step) % len(names)])

"""The keys that fill many cells. Each says what to enter and where it reached; none overwrites an answer."""

from collections.abc import Callable, Iterable
from itertools import takewhile

from fieldkit.errors import AnswerError
from fieldkit.survey.fields import Field
from fieldkit.survey.survey import Survey
from fieldkit.tui.layout import Cell, Layout
from fieldkit.tui.ticklists import TickList

Fill = tuple[dict[str, str], list[Cell]]  # the answers, and the stretch of cells that was covered


def _empty(survey: Survey, cells: Iterable[Cell]) -> list[Cell]:
    return [cell for cell in cells if cell.key not in survey.answers and cell.key not in survey.conflicts]


def _unseen(field: Field) -> str:
    return next((code for code in ("NV", "NK") if field.codes and code in field.codes.meanings), "")


def _rest_of_section(layout: Layout, survey: Survey, start: Cell, code: Callable[[Field], str], name: str) -> Fill:
    if not code(start.field):
        raise AnswerError(f"this cell cannot be marked {name}")
    cells = [start, *takewhile(lambda cell: cell.group == start.group, layout.after(start))]
    wanted = [cell for cell in _empty(survey, cells) if cell is start or cell.field.need != "optional"]
    return {cell.key: code(cell.field) for cell in wanted if code(cell.field)}, cells


def rest_absent(layout: Layout, survey: Survey, start: Cell) -> Fill:
    """The paper's "none" box, from this cell on."""
    return _rest_of_section(layout, survey, start, lambda field: field.absent, "absent")


def rest_not_visible(layout: Layout, survey: Survey, start: Cell) -> Fill:
    return _rest_of_section(layout, survey, start, _unseen, "not visible")


def copy_previous(layout: Layout, survey: Survey, start: Cell) -> Fill:
    """The previous spot-check, bank or row, from this cell to the end of this one."""
    if not start.before:
        raise AnswerError("there is no previous spot-check or row to copy")

    def alongside(cell: Cell) -> bool:
        same = cell.row is start.row if start.section.across else cell.column == start.column
        return same and cell.section is start.section

    cells = [start, *takewhile(alongside, layout.after(start))]
    sources = {cell.key: cell.before.key for cell in _empty(survey, cells) if cell.before}
    return {key: survey.answers[source] for key, source in sources.items() if source in survey.answers}, cells


FILLS = {"*": rest_absent, "!": rest_not_visible, "=": copy_previous}


def others_in_list(key: str, layout: Layout, survey: Survey, ticks: TickList) -> Fill:
    """What one of those keys does from the top of a list. Its optional entries are filled like the others."""
    values, stretch = FILLS[key](layout, survey, layout.cells[ticks.keys[0]])
    for cell in _empty(survey, (layout.cells[each] for each in ticks.keys)):
        applies = survey.form.applies.get(cell.key)
        if applies and not applies.holds(survey.answers):
            values.pop(cell.key, None)
        elif cell.key not in values and key != "=":
            values |= FILLS[key](layout, survey, cell)[0]
    return values, stretch


def rest_of_row(survey: Survey, source: Cell) -> dict[str, str]:
    """A cell's answer, for the empty cells to its right. Column 11 is another question, and is left alone."""
    onward = [cell for cell in source.row.cells[source.column + 1 :] if cell and cell.before]
    if source.key not in survey.answers or source.section.repeats or not onward:
        raise AnswerError("enter a cell of a grid first, and then > repeats it along the row")
    return {cell.key: survey.answers[source.key] for cell in _empty(survey, onward)}

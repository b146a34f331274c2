"""A form's sections as blocks of ruled boxes. Widths are in grid columns, and heights in lines of text."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from fieldkit.reports.styled_cells import answer_basis, score_basis
from fieldkit.scoring import Score
from fieldkit.scoring.wording import headline, remarks
from fieldkit.survey.codes import CodeList, codes_in
from fieldkit.survey.fields import Field
from fieldkit.survey.form import FormLine, Section
from fieldkit.survey.survey import Survey
from fieldkit.writers.cells import Value, typed
from fieldkit.writers.workbook import lines_needed

PAGE, LANE = 16, 8  # a page has two lanes
CHARACTERS = 8.0  # in a column

_MOST_GRID_COLUMNS, _ROWS_IN_A_BLOCK, _BLANK_ROWS, _LONGEST_IN_A_BOX = 11, 25, 20, 160


class Box(NamedTuple):
    columns: int
    value: Value
    style: str


class Strip(NamedTuple):
    """Boxes side by side."""

    lines: int
    boxes: Sequence[Box]


@dataclass(frozen=True)
class Block:
    strips: list[Strip]
    columns: int = LANE

    @property
    def lines(self) -> int:
        return sum(strip.lines for strip in self.strips)


def _strip(*boxes: Box, at_least: int = 1) -> Strip:
    texts = (box for box in boxes if isinstance(box.value, str) and "shrunk" not in box.style)
    return Strip(max([at_least, *(lines_needed(str(box.value), box.columns * CHARACTERS) for box in texts)]), boxes)


def _heading(title: str, columns: int, names: Sequence[str] = (), each: int = 0) -> Strip:
    over_columns = (Box(each, name, "paper heading+figure+shrunk") for name in names)
    return _strip(Box(columns - each * len(names), title, "paper heading"), *over_columns)


def _is_written_as_code(codes: CodeList) -> bool:
    """On paper, `BO` and `2` are written as they are, and `shallow_vee` is spelt out."""
    return all(len(value) <= 5 and value == value.upper() for value in codes.meanings)


def _choices(cell: Field) -> str:
    assert cell.codes is not None
    if _is_written_as_code(cell.codes):
        return (" " * (5 if len(cell.codes.codes) <= 5 else 1)).join(cell.codes.meanings)  # room to ring one
    return " / ".join(cell.codes.meanings.values())


def _end_of_path(path: str, columns: int) -> str:
    """As much as fits one line. The end is the file's name."""
    room = int(columns * CHARACTERS * 1.2)
    return path if len(path) <= room else f"...{path[3 - room :]}"


def _column_widths(cells: Sequence[Field], width: int) -> list[int]:
    """Even, but that beside a file and its caption a number takes little room."""
    narrow = [_has_file(cells) and cell.is_numeric for cell in cells]
    each, spare = divmod(width - 2 * sum(narrow), narrow.count(False))
    wide = iter([each + 1] * spare + [each] * len(cells))
    return [2 if is_narrow else next(wide) for is_narrow in narrow]


def _label(line: FormLine) -> str:
    unit = next(cell.unit for cell in line.fields if cell)
    return f"{line.label} ({unit})" if unit else line.label


class Blocks:
    """Lays out one survey. A blank form has the choices to ring where a survey has its answers."""

    def __init__(self, survey: Survey, *, blank: bool) -> None:
        self.survey, self.blank = survey, blank
        self.held = survey.answers.keys() | survey.conflicts.keys()
        self.long_texts: dict[str, str] = {}  # by label, those that are too long for their boxes

    def has_answers(self, section: Section) -> bool:
        if section.repeats:
            return bool(self.survey.form.rows_in(section, self.held))
        return any(cell.key in self.held for cell in section.fields)

    def of(self, section: Section) -> Iterator[Block]:
        title = section.heading
        if section.repeats:
            yield from self._rows(section, title)
            return
        lines = self._lines_to_print(section)
        for start in range(0, len(lines), 2 * _ROWS_IN_A_BLOCK):
            some = lines[start : start + 2 * _ROWS_IN_A_BLOCK]
            if not section.columns:
                yield min((self._list(title, some, width) for width in (4, 5, 3, 6)), key=lambda block: block.lines)
            for first in range(0, len(section.columns), _MOST_GRID_COLUMNS):
                yield self._grid(title, some, section.columns, slice(first, first + _MOST_GRID_COLUMNS))

    def _lines_to_print(self, section: Section) -> Sequence[FormLine]:
        """All of them; but of a section that is optional, a filled form has only those with answers."""
        if self.blank:
            return [] if section.archive else [line for line in section.lines if not _is_file(line)]
        if any(self.survey.form.is_asked(cell, {}) for cell in section.fields):
            return section.lines
        return [line for line in section.lines if any(cell and cell.key in self.held for cell in line.fields)]

    def _answer(self, cell: Field | None, columns: int, style: str = "") -> Box:
        if cell is None:
            return Box(columns, None, "paper label")
        survey, style = self.survey, f"paper answer+{style}"
        if cell.key in survey.conflicts:
            both = " or ".join(value or "empty" for value in survey.conflicts[cell.key])
            return Box(columns, self._boxed(cell, f"{both}?"), f"{style}+withheld")
        answer = survey.answers.get(cell.key)
        value, kind = typed(cell, answer), answer_basis(survey, cell.key)
        if answer is None:
            return Box(columns, None, style)
        if cell.kind == "file":
            return Box(columns, _end_of_path(answer, columns), f"{style}+shrunk+{kind}")
        if cell.codes and not _is_written_as_code(cell.codes):
            value = "; ".join(cell.codes.meanings.get(code, code) for code in codes_in(answer))
        if kind == "inferred":
            value = f"~{value}"
        return Box(columns, self._boxed(cell, value) if isinstance(value, str) else value, f"{style}+{kind}")

    def _boxed(self, cell: Field, text: str) -> str:
        if len(text) <= _LONGEST_IN_A_BOX and text.count("\n") < 4:
            return text
        self.long_texts[cell.label] = text
        return "See the end of the form"

    def _list(self, title: str, lines: Sequence[FormLine], label_width: int) -> Block:
        strips = [_heading(title, LANE)]
        for line in lines:
            [cell], room = line.fields, 1
            answer = self._answer(cell, LANE - label_width)
            if self.blank and cell and cell.codes:
                answer = Box(answer.columns, _choices(cell), "paper answer+faint")
            elif self.blank and cell and cell.key == "notes":
                room = 4
            if line.heading:
                strips.append(_strip(Box(LANE, line.heading, "paper label+bold")))
            strips.append(_strip(Box(label_width, _label(line), "paper label"), answer, at_least=room))
        return Block(strips)

    def _grid(self, title: str, lines: Sequence[FormLine], names: Sequence[str], part: slice) -> Block:
        count = len(names[part])
        width, each = (PAGE, 1) if len(names) > 4 else (LANE, 2 if count <= 2 else 1)
        strips = [_heading(title, width, names[part], each)]
        for _, group in groupby(lines, lambda line: id(_first(line).codes)):
            run = list(group)
            for line in run:
                label, cell = _label(line), _first(line)
                if line.heading:
                    strips.append(_strip(Box(width, line.heading, "paper label+bold")))
                if self.blank and cell.codes and (len(run) > 4 or width == LANE) and line is run[0]:
                    strips.append(_strip(Box(width, f"Below, write:  {_choices(cell)}", "paper answer+faint")))
                elif self.blank and cell.codes and len(run) <= 4 and width == PAGE:
                    label = f"{label}:  {' '.join(_choices(cell).split())}"
                answers = (
                    self._answer(cell, each, "figure+shrunk" if each == 1 else "figure") for cell in line.fields[part]
                )
                strips.append(_strip(Box(width - each * count, label, "paper label"), *answers))
        return Block(strips, width)

    def _rows(self, section: Section, title: str) -> Iterator[Block]:
        form, patterns = self.survey.form, section.fields
        numbers = form.rows_in(section, self.held)
        if self.blank and not _has_file(patterns):
            numbers = list(range(1, _BLANK_ROWS + 1))
        width = LANE if len(patterns) <= 4 and not _has_file(patterns) else PAGE
        for first in range(0, len(patterns), PAGE // 2):
            some = patterns[first : first + PAGE // 2]
            widths = _column_widths(some, width)
            names = (cell.full_label for cell in some)
            labels = _strip(*(Box(columns, name, "paper label") for columns, name in zip(widths, names, strict=True)))
            for start in range(0, len(numbers), _ROWS_IN_A_BLOCK):
                rows = (form.row(section, number)[first:] for number in numbers[start : start + _ROWS_IN_A_BLOCK])
                strips = [_strip(*map(self._answer, row, widths)) for row in rows]
                yield Block([_heading(f"{title} (continued)" if start else title, width), labels, *strips], width)

    def in_full(self) -> Iterator[Block]:
        """The texts that were too long for their boxes, a line at a time so that no page cuts one."""
        for label, text in self.long_texts.items():
            lines = [line for part in text.split("\n") for line in textwrap.wrap(part, int(PAGE * CHARACTERS)) or [""]]
            for start in range(0, len(lines), _ROWS_IN_A_BLOCK):
                strips = [Strip(1, [Box(PAGE, line, "paper line")]) for line in lines[start : start + _ROWS_IN_A_BLOCK]]
                yield Block([_heading(f"{label} (continued)" if start else label, PAGE), *strips], PAGE)


def _first(line: FormLine) -> Field:
    return next(cell for cell in line.fields if cell)


def _has_file(cells: Sequence[Field]) -> bool:
    return any(cell.kind == "file" for cell in cells)


def _is_file(line: FormLine) -> bool:
    return _first(line).kind == "file"


def score_block(scores: Mapping[str, Score]) -> Block:
    """Each score; and for those that are not estimates, the sub-scores and remarks."""
    strips = [_heading("Scores, worked out by fieldkit", LANE)]
    for score in scores.values():
        rules, answer = score.rules, f"paper answer+{score_basis(score)}"
        said = headline(score).removeprefix(f"{rules.label}: ")
        strips.append(_strip(Box(4, rules.full_label, "paper label+bold"), Box(4, said, f"{answer}+bold")))
        if score.value is None or rules.estimate:
            continue
        for part in score.parts:
            if part.value is not None:
                value = round(part.value, 2 if rules.is_suitability else 6)
                strips.append(_strip(Box(4, f"   {part.title}", "paper label"), Box(4, value, answer)))
        if text := " ".join(remarks(score)):
            strips.append(_strip(Box(LANE, text, "paper answer+remark")))
    return Block(strips)

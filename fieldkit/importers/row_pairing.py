"""Which stored fish each row of a file is. A file's rows have no numbers, and sorting them is no edit."""

from collections import deque
from dataclasses import replace

from fieldkit.importers.incoming import Incoming
from fieldkit.survey.form import EXTRA, ROW, Form
from fieldkit.survey.survey import Survey

Cells = dict[str, str | None]  # by the pattern of their keys


def paired_with(incoming: Incoming, survey: Survey) -> Incoming:
    """The record with its rows under the survey's numbers for them, and with the rows that it lacks emptied."""
    values = incoming.values
    for start in incoming.whole_sections:
        ours, theirs = _rows(survey.form, values, start), _rows(survey.form, dict(survey.answers), start)
        numbers = _numbers(ours, theirs, start)
        values = {key: value for key, value in values.items() if not _is_in_a_row(survey.form, key, start)}
        values |= {key: None for key in survey.answers if key.startswith(start)}
        for own, cells in ours.items():
            values |= {pattern.replace(ROW, str(numbers[own])): value for pattern, value in cells.items()}
    return replace(incoming, values=values, whole_sections=()) if incoming.whole_sections else incoming


def _is_in_a_row(form: Form, key: str, start: str) -> bool:
    row = form.row_key(key.removeprefix(EXTRA))
    return row is not None and row.section == start


def _rows(form: Form, values: Cells, start: str) -> dict[int, Cells]:
    rows: dict[int, Cells] = {}
    for key, value in values.items():
        if (row := form.row_key(key.removeprefix(EXTRA))) and row.section == start:
            rows.setdefault(row.number, {})[key.replace(f".{row.number}.", f".{ROW}.", 1)] = value
    return dict(sorted(rows.items()))


def _numbers(ours: dict[int, Cells], theirs: dict[int, Cells], start: str) -> dict[int, int]:
    """Rows that are the same are paired first, then those that differ in one cell. The rest are new."""

    def content(cells: Cells) -> frozenset[tuple[str, str | None]]:
        return frozenset(item for item in cells.items() if item[0].startswith(start))

    alike: dict[frozenset[tuple[str, str | None]], deque[int]] = {}
    for number, cells in theirs.items():
        alike.setdefault(content(cells), deque()).append(number)
    numbers = {own: same.popleft() for own, cells in ours.items() if (same := alike.get(content(cells)))}
    unpaired = {number: content(theirs[number]) for number in sorted(theirs.keys() - set(numbers.values()))}
    last = max(theirs, default=0)
    for own in (own for own in ours if own not in numbers):
        mine = content(ours[own])
        near = (number for number, other in unpaired.items() if len({key for key, _ in mine ^ other}) == 1)
        numbers[own] = next(near, 0) or (last := last + 1)
        unpaired.pop(numbers[own], None)
    return numbers

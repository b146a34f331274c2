"""The RHS worksheet: a survey in each column and a field in each row, under the form's headings, then the scores."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from fieldkit.reports.selection import Dataset
from fieldkit.reports.styled_cells import class_cell, interval_cells, score_cell, state_cell
from fieldkit.scoring import Rulebook, Score
from fieldkit.survey.fields import Field
from fieldkit.survey.form import COMPUTED, INFERRED, RECORDED, Form
from fieldkit.survey.numbers import format_number
from fieldkit.writers.cells import Value, typed
from fieldkit.writers.workbook import Book, SheetWriter, Styled

FROZEN = ("site", "date")  # these rows come first, and stay in view
SURVEY_WIDTH = 18

_SCORES = "Scores (worked out, and passed over by import)"


def under_headings(form: Form, fields: Iterable[Field]) -> Iterator[Field | str]:
    """The fields, site and date first, with a heading wherever a section starts."""
    heading = ""
    for cell in sorted(fields, key=lambda cell: [*FROZEN, cell.key].index(cell.key)):
        section = form.section_of(cell.key)
        title = section.heading if section else "Beyond the form"
        if title != heading and cell.key not in (*FROZEN, "id", "form"):
            yield (heading := title)
        yield cell


def start_sheet(book: Book, form: Form, surveys: int) -> SheetWriter:
    sheet = SheetWriter(book, form.name, [30, 58, *[SURVEY_WIDTH] * surveys], freeze=f"C{len(FROZEN) + 1}")
    sheet.sheet.repeat_rows(0, len(FROZEN) - 1)
    sheet.sheet.repeat_columns(0, 1)
    sheet.sheet.set_portrait()
    sheet.sheet.set_print_scale(55)
    return sheet


def add_heading(sheet: SheetWriter, heading: str) -> None:
    """It stands among the labels, so that import never takes it for a key."""
    sheet.append([Styled(None, "band"), Styled(heading, "band"), *[Styled(None, "band")] * (len(sheet.widths) - 2)])


@dataclass
class _Foot:
    """The rows of scores, filled a survey at a time."""

    surveys: int
    has_inferred: bool
    rows: dict[str, tuple[str, list[Styled | None]]] = field(default_factory=dict)
    optional: set[str] = field(default_factory=set)  # rows that are left out if they stay empty

    def drop_unused_rows(self) -> None:
        for key in self.optional:
            _, cells = self.rows[key]
            if not any(cell and cell.value is not None for cell in cells):
                del self.rows[key]

    def put(self, place: int, key: str, label: str, cell: Styled) -> None:
        if COMPUTED + key not in self.rows:
            self.rows[COMPUTED + key] = label, [None] * self.surveys
        self.rows[COMPUTED + key][1][place] = cell

    def add(self, place: int, name: str, score: Score) -> None:
        rules = score.rules
        self.put(place, name, rules.full_label, score_cell(score))
        if self.has_inferred:
            parts = [part.name for part in score.parts]  # a prediction has its interval among these
            for end, cell in zip(("low", "high"), interval_cells(score), strict=True):
                key = f"{name}.interval.{end}" if end in parts else f"{name}.{end}"
                self.put(place, key, f"   90% interval, {end}{rules.marks}", cell)
                self.optional.add(COMPUTED + key)
        if rules.graded:
            grade = class_cell(score, "shrunk") if score.grade_text else Styled(None, "")
            self.put(place, f"{name}.class", f"   {rules.class_label}", grade)
        for part in score.parts:
            self.put(place, f"{name}.{part.name}", f"   {part.title}{rules.marks}", score_cell(score, part))


def _gather(data: Dataset, rulebook: Rulebook) -> tuple[dict[str, Sequence[str | None]], _Foot]:
    columns, foot = [], _Foot(len(data.ids), any(key.startswith(INFERRED) for key in data.answered))
    for place, survey in enumerate(data.surveys()):
        columns.append([cell and sys.intern(cell) for cell in data.cells(survey)])
        foot.put(place, "state", "Draft, complete or approved", state_cell(survey.status))
        for name, score in rulebook.score(survey).items():
            foot.add(place, name, score)
    foot.drop_unused_rows()
    return dict(zip((cell.key for cell in data.fields), zip(*columns, strict=True), strict=True)), foot


def _in_words(cell: Styled | None) -> str | None:
    """CSV has no styles, so a value that is not observed says so."""
    value: Value = cell.value if cell else None
    if cell is None or value is None:
        return None
    text = format_number(round(value, 6)) if isinstance(value, float) else str(value)
    return f"{text} (partly inferred)" if cell.style.endswith("inferred") else text


def worksheet_rows(data: Dataset, rulebook: Rulebook) -> Iterator[Sequence[str | None]]:
    answers, foot = _gather(data, rulebook)
    for cell in under_headings(data.form, data.fields):
        if isinstance(cell, Field):
            yield [cell.key, cell.full_label, *answers[cell.key]]
    for key, (label, cells) in foot.rows.items():
        yield [key, label.strip(), *map(_in_words, cells)]


def write_worksheet(book: Book, data: Dataset, rulebook: Rulebook) -> None:
    answers, foot = _gather(data, rulebook)
    sheet = start_sheet(book, data.form, len(data.ids))
    for cell in under_headings(data.form, data.fields):
        if isinstance(cell, str):
            add_heading(sheet, cell)
            continue
        style = "heading" if cell.key in FROZEN else "left+recorded" if cell.key.startswith(RECORDED) else "left"
        values: list[Value | Styled] = [typed(cell, answer) for answer in answers[cell.key]]
        for place, mark in enumerate(answers.get(INFERRED + cell.key, ())):
            if mark:
                values[place] = Styled(typed(cell, answers[cell.key][place]), "left+inferred")
        names = "heading" if cell.key in FROZEN else ""
        sheet.append([Styled(cell.key, names or "faint"), Styled(cell.full_label, names), *values], style)
    add_heading(sheet, _SCORES)
    for key, (label, cells) in foot.rows.items():
        weight = "" if label.startswith(" ") else "bold"
        scores = [each and Styled(each.value, f"{weight}+{each.style}+left") for each in cells]
        sheet.append([Styled(key, "faint"), Styled(label, weight), *scores])

"""The tables that list surveys, their scores, forms and fields."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from fieldkit.reports.styled_cells import score_basis
from fieldkit.scoring import Score
from fieldkit.scoring.wording import recorded_text, why_withheld
from fieldkit.store import Entry
from fieldkit.survey.fields import Field
from fieldkit.survey.form import Form
from fieldkit.survey.survey import STATUSES, Survey
from fieldkit.survey.wording import counted, some_of
from fieldkit.team.forms import Listed
from fieldkit.writers.results import Basis, Column, Kind, ResultTable
from fieldkit.writers.text import BLANK, Line, aside, heading


def survey_list(entries: Sequence[Entry]) -> ResultTable:
    return ResultTable(
        "Surveys",
        [
            Column("id", [entry.id for entry in entries]),
            Column("form", [entry.form for entry in entries]),
            Column("site", [entry.site for entry in entries]),
            Column("date", [entry.date for entry in entries], "date"),
            Column("status", [entry.status for entry in entries], classes=STATUSES[::-1]),
            Column("percent", [entry.percent for entry in entries], "number", heading="answered", unit="%"),
        ],
    )


def form_list(forms: Sequence[Listed]) -> ResultTable:
    return ResultTable(
        "Forms",
        [
            Column("name", [form.name for form in forms], heading="form"),
            Column("version", [form.version for form in forms], "number"),
            Column("source", [form.source for form in forms], heading="from"),
            Column("surveys", [form.surveys for form in forms], "number"),
            Column("title", [form.title for form in forms]),
        ],
    )


def listed_fields(form: Form) -> list[Field]:
    """Every field, with the first row standing for a repeating section."""
    rows = (form.row(section, 1) if section.repeats else section.fields for section in form.sections)
    return [cell for row in rows for cell in row]


def field_list(form: Form) -> ResultTable:
    rows = [[cell.key, cell.label, cell.kind, cell.need, cell.accepts] for cell in listed_fields(form)]
    return ResultTable.of_text("Fields", ["key", "label", "type", "need", "accepts"], rows)


class _Figure(NamedTuple):
    """As much of a score as an overview shows. The working of 10,000 surveys would fill the memory."""

    value: float | str | None
    grade: str | None
    basis: Basis
    limiting: Sequence[str]
    class_range: str | None = None
    low: float | str | None = None
    high: float | str | None = None

    @classmethod
    def of(cls, score: Score) -> "_Figure":
        grade = score.short_grade if score.grade else None
        return cls(score.value, grade, score_basis(score), score.limiting, score.class_range, score.low, score.high)


_NOT_SCORED = _Figure(None, None, Basis.WITHHELD, ())


class ScoreOverview:
    """A row for each survey of one form, and under them why any score or class is missing."""

    def __init__(self) -> None:
        self.ids: list[str] = []
        self.sites: list[str] = []
        self.dates: list[str | None] = []
        self.recorded: list[str | None] = []
        self.figures: list[dict[str, _Figure]] = []
        self.examples: dict[str, Score] = {}  # one of each score, for its rule set and its classes
        self.remarks: dict[str, list[str]] = {}  # the sites to which each applies

    def add(self, survey: Survey, scores: Mapping[str, Score]) -> None:
        self.ids.append(survey.id)
        self.sites.append(site := survey.site or survey.id)
        self.dates.append(survey.date)
        self.recorded.append(recorded_text(survey) if survey.recorded else None)
        self.figures.append(figures := {})
        for name, score in scores.items():
            figures[name] = _Figure.of(score)
            if name not in self.examples or (score.scale and not self.examples[name].scale):
                self.examples[name] = score
        for caveat in dict.fromkeys(caveat for score in scores.values() for caveat in score.caveats):
            self.remarks.setdefault(caveat, []).append(site)
        if withheld := [score for score in scores.values() if score.value is None]:
            self.remarks.setdefault(f"Withheld. {why_withheld(survey, *withheld, limit=3)}", []).append(site)

    def table(self, title: str) -> ResultTable:
        columns = [Column("site", self.sites), Column("date", self.dates, "date")]
        for name, example in self.examples.items():
            columns += _score_columns(example, [figures.get(name, _NOT_SCORED) for figures in self.figures])
        if any(self.recorded):
            columns.append(Column("recorded", self.recorded, heading="recorded, not computed", basis=Basis.RECORDED))
        return self._with_intervals(ResultTable(title, columns))

    def _with_intervals(self, table: ResultTable) -> ResultTable:
        """A survey's intervals go in a row under it, since a window has no room for them beside the figures."""
        rows: list[int] = []
        intervals: dict[int, dict[str, str]] = {}  # the cells of each such row, by column
        for row, figures in enumerate(self.figures):
            rows.append(row)
            cells = {
                name: "-".join(map(self.examples[name].rules.show, (figure.low, figure.high)))
                for name, figure in figures.items()
                if isinstance(figure.low, int | float)
            }
            if cells:
                intervals[len(rows)] = cells | {"site": "90% interval"}
                rows.append(row)
        if not intervals:
            return table
        return replace(table, columns=[_with_interval_rows(column, intervals) for column in table.at(rows).columns])

    def data(self) -> ResultTable:
        """The same for a program: each class in a column of its own, and each score's marks in its name."""
        columns = [Column("id", self.ids), Column("site", self.sites), Column("date", self.dates, "date")]
        for name, example in self.examples.items():
            rules, figures = example.rules, [each.get(name, _NOT_SCORED) for each in self.figures]
            values, bases = [figure.value for figure in figures], [figure.basis for figure in figures]
            is_class_alone = any(isinstance(value, str) for value in values)
            kind: Kind = "text" if is_class_alone else "number"
            columns.append(Column(name + rules.marks, values, kind, basis=bases))
            if any(figure.low is not None for figure in figures):
                columns.append(Column(f"{name}_low{rules.marks}", [figure.low for figure in figures], kind))
                columns.append(Column(f"{name}_high{rules.marks}", [figure.high for figure in figures], kind))
            if rules.graded:
                columns.append(Column(f"{name}_class{rules.marks}", [figure.grade for figure in figures]))
            if any(ranges := [figure.class_range for figure in figures]):
                columns.append(Column(f"{name}_class_range{rules.marks}", ranges))
        return ResultTable("Scores", columns)

    def footnotes(self) -> Iterator[Line]:
        for remark, sites in self.remarks.items():
            yield aside(f"{some_of(sites, 2) if len(sites) < 3 else counted(len(sites), 'survey')}: {remark}")


def _with_interval_rows(column: Column, intervals: Mapping[int, Mapping[str, str]]) -> Column:
    cells, bases, grades = list(column.cells), list(column.bases), list(column.grades)
    for row, texts in intervals.items():
        # An empty cell would be shown as "withheld".
        cells[row], bases[row] = texts.get(column.name, " "), Basis.OBSERVED
        if grades:
            grades[row] = None
    return replace(column, cells=cells, basis=bases, grades=grades)


def _brief_class(figure: _Figure) -> str | None:
    """A range of numbered classes is written 2-3, to save room."""
    if figure.class_range and figure.class_range[0].isdigit():
        return figure.class_range.replace(" to ", "-")
    return figure.class_range or figure.grade


def _score_columns(example: Score, figures: Sequence[_Figure]) -> Iterator[Column]:
    rules = example.rules
    under = rules.marks.strip() if rules.name == rules.score else rules.label
    column = Column(
        rules.score,
        [figure.value for figure in figures],
        "number",
        heading=f"{rules.score}\n{under}".strip(),
        shown_as=".2f" if rules.is_suitability else "",
        if_empty="withheld",
        basis=[figure.basis for figure in figures],
        classes=example.scale,
        grades=list(map(_brief_class, figures)),
    )
    if any(isinstance(figure.value, str) for figure in figures):  # a class alone, as the status is: "II good"
        words: dict[object, str] = {
            each.value: f"{each.value} {each.grade or ''}".rstrip() for each in figures if each.value
        }
        cells, classes = (
            [words.get(figure.value) for figure in figures],
            [words.get(each, each) for each in example.scale],
        )
        column = replace(column, cells=cells, kind="text", classes=classes, grades=())
    yield column
    if rules.is_suitability:
        limiting = [figure.limiting for figure in figures]
        yield Column(f"{rules.score}_limiting", limiting, heading=f"{rules.short} limited by")


def score_overview(scored: Iterable[tuple[Survey, Mapping[str, Score]]]) -> Iterator[Line | ResultTable]:
    overviews: dict[str, ScoreOverview] = {}
    for survey, scores in scored:
        overviews.setdefault(survey.form.title, ScoreOverview()).add(survey, scores)
    for title, overview in overviews.items():
        yield heading(title)
        yield overview.table(title)
        yield from overview.footnotes()
        yield BLANK

"""The tables that list surveys, their scores, forms and fields."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from fieldkit.scoring import RuleSet, Score
from fieldkit.scoring.catch import summarise_catch
from fieldkit.scoring.wording import basis_of, recorded_text, why_withheld
from fieldkit.store import Entry
from fieldkit.survey.fields import Field
from fieldkit.survey.form import Form
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted, some_of
from fieldkit.team.attention import STATES, state_of
from fieldkit.team.forms import Listed
from fieldkit.writers.results import Basis, Cell, Column, Kind, ResultTable
from fieldkit.writers.text import BLANK, Line, aside, heading, strong


def survey_list(entries: Sequence[Entry], *, for_programs: bool = False) -> ResultTable:
    """People see a conflict in place of the status. For programs the status stays `draft`, as in all other JSON."""
    statuses = [entry.status if for_programs else state_of(entry) for entry in entries]
    conflicts = [Column("conflict", [bool(entry.in_conflict) for entry in entries])] if for_programs else []
    return ResultTable(
        "Surveys",
        [
            Column("id", [entry.id for entry in entries]),
            Column("form", [entry.form for entry in entries]),
            Column("site", [entry.site for entry in entries]),
            Column("date", [entry.date for entry in entries], "date"),
            Column("status", statuses, classes=STATES[::-1]),
            Column("percent", [entry.percent for entry in entries], "number", heading="answered", unit="%"),
            *conflicts,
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
        return cls(score.value, grade, basis_of(score), score.limiting, score.class_range, score.low, score.high)

    def stacked(self, rules: RuleSet) -> tuple[str, str | None, str | None]:
        """Its value, interval and class, to go one under another."""
        interval = f"{rules.show(self.low)}-{rules.show(self.high)}" if isinstance(self.low, int | float) else None
        class_range = None if self.class_range == self.value else self.class_range
        return rules.show(self.value) or "withheld", interval, class_range or self.grade


_NOT_SCORED = _Figure(None, None, Basis.WITHHELD, ())
_TROUT = "brown trout\nper 100 m2"
_RECORDED = "recorded, not computed"


class ScoreOverview:
    """A row for each survey of one form, and under them why any score or class is missing."""

    def __init__(self) -> None:
        self.ids: list[str] = []
        self.sites: list[str] = []
        self.dates: list[str | None] = []
        self.recorded: list[str | None] = []
        self.trout: list[str | None] = []
        self.figures: list[dict[str, _Figure]] = []
        self.examples: dict[str, Score] = {}  # one of each score, for its rule set and its classes
        self.remarks: dict[str, list[str]] = {}  # the sites to which each applies

    def add(self, survey: Survey, scores: Mapping[str, Score]) -> None:
        self.ids.append(survey.id)
        self.sites.append(site := survey.site or survey.id)
        self.dates.append(survey.date)
        self.recorded.append(recorded_text(survey) if survey.recorded else None)
        catch = summarise_catch(survey)
        self.trout.append(catch.in_brief if catch else None)
        for remark in catch.remarks() if catch else ():
            self.remarks.setdefault(remark, []).append(site)
        self.figures.append(figures := {})
        for name, score in scores.items():
            figures[name] = _Figure.of(score)
            if name not in self.examples or (score.scale and not self.examples[name].scale):
                self.examples[name] = score
        for caveat in dict.fromkeys(caveat for score in scores.values() for caveat in score.caveats):
            self.remarks.setdefault(caveat, []).append(site)
        if withheld := [score for score in scores.values() if score.value is None]:
            self.remarks.setdefault(f"Withheld. {why_withheld(survey, *withheld, limit=3)}", []).append(site)

    def tables(self, title: str) -> Iterator[Line | ResultTable]:
        """Surveys with estimates have a table of their own, since a window has no room for intervals in one row."""
        estimated = [any(figure.low is not None for figure in figures.values()) for figures in self.figures]
        if plain := [row for row, has_estimates in enumerate(estimated) if not has_estimates]:
            yield self._table(title, plain)
        if rows := [row for row, has_estimates in enumerate(estimated) if has_estimates]:
            yield BLANK
            yield strong("Estimated, since they read inferred cells:")
            yield self._estimate_table(title, rows)

    def _figures_of(self, name: str, rows: Sequence[int]) -> list[_Figure]:
        return [self.figures[row].get(name, _NOT_SCORED) for row in rows]

    def _table(self, title: str, rows: Sequence[int]) -> ResultTable:
        columns = [Column("site", self.sites).at(rows), Column("date", self.dates, "date").at(rows)]
        for name, example in self.examples.items():
            columns += _score_columns(example, self._figures_of(name, rows))
        if any(self.trout):
            columns.append(Column("trout", self.trout, heading=_TROUT).at(rows))
        if any(self.recorded[row] for row in rows):
            columns.append(Column("recorded", self.recorded, heading=_RECORDED, basis=Basis.RECORDED).at(rows))
        return ResultTable(title, columns)

    def _estimate_table(self, title: str, rows: Sequence[int]) -> ResultTable:
        """Three lines for each survey: its scores, their intervals, and their classes."""
        columns = [
            Column("site", [text for row in rows for text in (self.sites[row], "90% interval", "class")]),
            Column("date", _on_first_lines(self.dates[row] for row in rows), "date"),
        ]
        for name, example in self.examples.items():
            rules, figures = example.rules, self._figures_of(name, rows)
            cells = [text for figure in figures for text in figure.stacked(rules)]
            bases = [basis for figure in figures for basis in (figure.basis, Basis.OBSERVED, Basis.OBSERVED)]
            columns.append(Column(name, cells, "number", heading=_heading(rules), basis=bases, classes=example.scale))
            if rules.is_suitability:
                columns.append(_limiting_column(rules, _on_first_lines(figure.limiting for figure in figures)))
        if any(self.trout):
            columns.append(Column("trout", _on_first_lines(self.trout[row] for row in rows), heading=_TROUT))
        if any(self.recorded[row] for row in rows):
            recorded = _on_first_lines(self.recorded[row] for row in rows)
            columns.append(Column("recorded", recorded, heading=_RECORDED, basis=Basis.RECORDED))
        return ResultTable(title, columns)

    def data(self) -> ResultTable:
        """The same for a program: each class in a column of its own, and each score's marks in its name."""
        columns = [Column("id", self.ids), Column("site", self.sites), Column("date", self.dates, "date")]
        for name, example in self.examples.items():
            rules, figures = example.rules, [each.get(name, _NOT_SCORED) for each in self.figures]
            values, bases = [figure.value for figure in figures], [figure.basis for figure in figures]
            is_class_alone = any(isinstance(value, str) for value in values)
            kind: Kind = "text" if is_class_alone else "number"
            marked = name + rules.marks
            columns.append(Column(marked, values, kind, basis=bases))
            if any(figure.low is not None for figure in figures):
                columns.append(Column(f"{marked}_low", [figure.low for figure in figures], kind))
                columns.append(Column(f"{marked}_high", [figure.high for figure in figures], kind))
            if rules.graded:
                columns.append(Column(f"{marked}_class", [figure.grade for figure in figures]))
            if any(ranges := [figure.class_range for figure in figures]):
                columns.append(Column(f"{marked}_class_range", ranges))
        return ResultTable("Scores", columns)

    def footnotes(self) -> Iterator[Line]:
        for remark, sites in self.remarks.items():
            yield aside(f"{some_of(sites, 2) if len(sites) < 3 else counted(len(sites), 'survey')}: {remark}")


def _on_first_lines(cells: Iterable[Cell]) -> list[Cell]:
    return [each for cell in cells for each in (cell, None, None)]


def _heading(rules: RuleSet) -> str:
    under = rules.marks.strip() if rules.name == rules.score else rules.label
    return f"{rules.score}\n{under}".strip()


def _limiting_column(rules: RuleSet, cells: Sequence[Cell]) -> Column:
    return Column(f"{rules.score}_limiting", cells, heading=f"{rules.short} limited by")


def _score_columns(example: Score, figures: Sequence[_Figure]) -> Iterator[Column]:
    rules = example.rules
    column = Column(
        rules.score,
        [figure.value for figure in figures],
        "number",
        heading=_heading(rules),
        shown_as=".2f" if rules.is_suitability else "",
        if_empty="withheld",
        basis=[figure.basis for figure in figures],
        classes=example.scale,
        grades=[figure.class_range or figure.grade for figure in figures],
    )
    if any(isinstance(figure.value, str) for figure in figures):  # a class alone, as the status is: "II good"
        words: dict[object, str] = {each.value: f"{each.value} {each.grade}" for each in figures if each.value}
        cells, classes = (
            [words.get(figure.value) for figure in figures],
            [words.get(each, each) for each in example.scale],
        )
        column = replace(column, cells=cells, kind="text", classes=classes, grades=())
    yield column
    if rules.is_suitability:
        yield _limiting_column(rules, [figure.limiting for figure in figures])


def score_overview(scored: Iterable[tuple[Survey, Mapping[str, Score]]]) -> Iterator[Line | ResultTable]:
    overviews: dict[str, ScoreOverview] = {}
    for survey, scores in scored:
        overviews.setdefault(survey.form.title, ScoreOverview()).add(survey, scores)
    for title, overview in overviews.items():
        yield heading(title)
        yield from overview.tables(title)
        yield from overview.footnotes()
        yield BLANK

"""What a report says of each survey, gathered in one pass over the store."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice

from fieldkit.fish.populations import Census, take_census
from fieldkit.reports.filters import river_of
from fieldkit.reports.selection import Dataset
from fieldkit.reports.styled_cells import state_cell
from fieldkit.reports.template import Template
from fieldkit.scoring import Rulebook, Score
from fieldkit.scoring.catch import Catch, summarise_catch
from fieldkit.store.settings import read_settings
from fieldkit.survey.checks import Review
from fieldkit.survey.fields import Field
from fieldkit.survey.form import INFERRED, RECORDED, Form
from fieldkit.survey.survey import Survey
from fieldkit.team.sites import far_from_site, site_list
from fieldkit.writers.cells import Value, typed
from fieldkit.writers.workbook import Book, Row, SheetWriter, Styled

WHO = {"Site": 30, "River": 26, "Date": 12, "State": 10, "Id": 13}
FIGURE_WIDTH = 15  # a column this wide or narrower holds figures, which are centred

_MEASURED_ROWS = 2000


@dataclass(frozen=True)
class Result:
    survey: Survey  # with only the answers that the report reads, so that 10,000 of them fit in memory
    river: str | None
    scores: dict[str, Score]
    review: Review
    far: str | None
    catch: Catch | None

    @property
    def who(self) -> Row:
        survey = self.survey
        date = typed(survey.form.fields["date"], survey.date)
        return [survey.site, self.river, date, state_cell(survey.status), survey.id]

    def value(self, name: str) -> float | None:
        value = self.scores[name].value if name in self.scores else None
        return None if isinstance(value, str) else value


@dataclass(frozen=True)
class FormResults:
    data: Dataset
    results: list[Result]
    beside: list[Field]

    @property
    def form(self) -> Form:
        return self.data.form

    @cached_property
    def examples(self) -> dict[str, Score]:
        """One of each score, for its rule set and the names of its parts."""
        return {name: score for result in reversed(self.results) for name, score in result.scores.items()}

    @cached_property
    def estimated(self) -> set[str]:
        """The scores that have an interval in some survey, since they read inferred cells."""
        return {name for result in self.results for name, score in result.scores.items() if score.interval_text}

    @cached_property
    def census(self) -> Census | None:
        """None where no visit has fish to count."""
        census = take_census(self.data.store, self.data.ids) if self.form.catch else None
        return census if census and census.visits else None

    def scored(self, name: str) -> Iterator[tuple[Result, Score]]:
        for result in self.results:
            if name in result.scores and result.scores[name].value is not None:
                yield result, result.scores[name]


def gather(data: Dataset, rulebook: Rulebook, template: Template) -> FormResults:
    sites, juvenile_cm = site_list(data.store), read_settings(data.store).juvenile_cm
    beside = [cell for cell in data.fields if cell.key in template.beside.get(data.form.name, ())]
    read = {"site", "date", *(cell.key for cell in beside), *(chart.along for chart in template.charts)}
    read |= {key for key in data.answered if key.startswith((INFERRED, RECORDED))}
    read |= {key.removeprefix(INFERRED) for key in read}
    results = [
        Result(
            replace(survey, answers={key: survey.answers[key] for key in survey.answers.keys() & read}),
            river_of(survey, sites),
            rulebook.score(survey),
            survey.review,
            far_from_site(survey, sites),
            summarise_catch(survey, juvenile_cm),
        )
        for survey in data.surveys()
    ]
    return FormResults(data, results, [cell for cell in beside if cell.key in data.answered])


def _width(heading: str, most: float, cells: Sequence[Value | Styled]) -> float:
    values = (cell.value if isinstance(cell, Styled) else cell for cell in cells)
    longest = max((5 if isinstance(value, float) else len(str(value or "")) for value in values), default=0)
    return min(most, max(longest + 2, *(len(word) + 4 for word in heading.split())))


def survey_table(book: Book, title: str, headings: Iterable[tuple[str, float]], rows: Iterable[Row]) -> SheetWriter:
    """A filtered sheet whose rows each start with the cells of `Result.who`. A column's width is its greatest."""
    columns = [*WHO.items(), *headings]
    rest = iter(rows)
    first = list(islice(rest, _MEASURED_ROWS))
    # Past the rows that are measured there may be a long remark, so then only the first columns are narrowed.
    narrowed = len(columns) if len(first) < _MEASURED_ROWS else len(WHO)
    widths = [
        _width(text, most, [row[n] for row in first]) if first and n < narrowed else most
        for n, (text, most) in enumerate(columns)
    ]
    sheet = SheetWriter(book, title, widths, freeze="B2")
    sheet.fit_page_width()
    centred = [width <= FIGURE_WIDTH and n >= len(WHO) for n, (_, width) in enumerate(columns)]
    sheet.append_wrapped(
        [
            Styled(text, "figure heading" if centre else "heading")
            for (text, _), centre in zip(columns, centred, strict=True)
        ],
        margin=3,  # for the filter's button
    )
    for row in chain(first, rest):
        sheet.append_wrapped(row)
    sheet.filter_from(1)
    return sheet

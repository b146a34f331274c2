"""What a report says of each survey, gathered in one pass over the store."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

from fieldkit.findings.scores import visits_by_site
from fieldkit.findings.summary import Summary, summaries
from fieldkit.fish.populations import Census, take_census
from fieldkit.reports.filters import river_of
from fieldkit.reports.selection import Dataset
from fieldkit.reports.styled_cells import state_cell
from fieldkit.reports.template import Template
from fieldkit.scoring import Part, Rulebook, RuleSet, Score
from fieldkit.scoring.catch import Catch, summarise_catch
from fieldkit.store import Store
from fieldkit.store.settings import read_settings
from fieldkit.survey.fields import Field
from fieldkit.survey.form import Form
from fieldkit.survey.survey import Survey
from fieldkit.team.sites import far_from_site, site_list
from fieldkit.writers.cells import Value, typed
from fieldkit.writers.tabs import Table
from fieldkit.writers.workbook import Row, Styled

WHO = {"Site": 30, "River": 26, "Date": 12, "State": 10, "Id": 13}
FIGURE_WIDTH = 15  # a column this wide or narrower holds figures, which are centred

_MEASURED_ROWS = 2000


@dataclass(frozen=True)
class Result:
    survey: Survey
    river: str | None
    scores: dict[str, Score]
    far: str | None
    catch: Catch | None

    @cached_property
    def who(self) -> Sequence[Value | Styled]:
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
    summary: Summary | None  # a form with no score has none

    @property
    def form(self) -> Form:
        return self.data.form

    @cached_property
    def latest(self) -> list[Result]:
        """The latest visit to each site, which is what the findings go by."""
        ids = {visits[-1].id for visits in visits_by_site(result.survey for result in self.results)}
        return [result for result in self.results if result.survey.id in ids]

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


def gather(store: Store, chosen: Sequence[Dataset], rulebook: Rulebook, template: Template) -> list[FormResults]:
    """Each form's results, in the order of the findings: the project's headline first."""
    settings, sites = read_settings(store), site_list(store)
    parts: dict[Part, Part] = {}

    def result_of(survey: Survey) -> Result:
        scores = rulebook.score(survey)
        for score in scores.values():  # surveys share the sub-scores that are alike, so that 10,000 fit in memory
            own = (Part(part.name, part.title, part.value, tuple(part.awards)) for part in score.parts)
            score.parts = [parts.setdefault(part, part) for part in own]
        catch = summarise_catch(survey, settings.juvenile_cm)
        return Result(survey, river_of(survey, sites), scores, far_from_site(survey, sites), catch)

    results = {data.form.name: list(map(result_of, data.surveys())) for data in chosen}
    every = list(chain(*results.values()))
    known = {result.survey.id: result.scores for result in every}
    found = summaries((result.survey for result in every), rulebook, settings.headline, known)
    by_form = {summary.ranking.form.name: summary for summary in found}
    order = [*by_form, *results]
    forms = []
    for data in sorted(chosen, key=lambda data: order.index(data.form.name)):
        name = data.form.name
        beside = [
            cell for cell in data.fields if cell.key in data.answered and cell.key in template.beside.get(name, ())
        ]
        forms.append(FormResults(data, results[name], beside, by_form.get(name)))
    return forms


def score_heading(rules: RuleSet, what: str = "") -> str:
    """A heading that says which score, and which edition of it, a column belongs to."""
    edition = rules.marks.strip() if rules.short.casefold() == rules.name else rules.label
    return f"{rules.short}{what}\n{edition}".strip()


def _width(heading: str, most: float, cells: Sequence[Value | Styled]) -> float:
    values = (cell.value if isinstance(cell, Styled) else cell for cell in cells)
    longest = max((5 if isinstance(value, float) else len(str(value or "")) for value in values), default=0)
    return min(most, max(longest + 2, *(len(word) + 4 for word in heading.split())))


def survey_table(
    title: str, holds: str, headings: Iterable[tuple[str, float]], rows: Iterable[Row], *, printed: int = 0
) -> Table:
    """A table whose rows each start with `Result.who`. Each further heading has its column's greatest width.

    `printed` is how many of those go on paper. With none, the table is for looking things up.
    """
    columns = [*WHO.items(), *headings]
    rest = iter(rows)
    first = list(islice(rest, _MEASURED_ROWS))
    # Past the rows that are measured there may be a long remark, so then only the first columns are narrowed.
    narrowed = len(columns) if len(first) < _MEASURED_ROWS else len(WHO)
    widths = [
        _width(text, most, [row[n] for row in first]) if first and n < narrowed else most
        for n, (text, most) in enumerate(columns)
    ]
    styled: Row = [
        Styled(text, "figure heading" if width <= FIGURE_WIDTH and n >= len(WHO) else "heading")
        for n, (text, width) in enumerate(columns)
    ]
    return Table(title, holds, styled, widths, chain(first, rest), printed_columns=printed and len(WHO) + printed)

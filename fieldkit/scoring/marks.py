"""The columns that say which cells of a table were inferred, and draws of what those cells may really hold.

Surveys and their exports have `inferred.KEY`, with `inferred.chances.KEY`. Tables of results have `NAME_basis`.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from fieldkit.importers.datatable import DataTable
from fieldkit.scoring.chances import chances_text, confidence_in, draw_fillings
from fieldkit.survey.form import INFERRED, Form
from fieldkit.survey.survey import CHANCES, Survey
from fieldkit.writers.results import Basis

BASIS_ENDING = "_basis"

_MOST_OTHER_VALUES = 20


def inferred_marks(table: DataTable) -> dict[str, str]:
    """The columns of marks and of chances, each with the heading of the column that it is about."""
    marks = {}
    for mark, cells in table.columns.items():
        if mark.startswith(INFERRED):
            marks[mark] = mark.removeprefix(CHANCES).removeprefix(INFERRED)
        elif mark.endswith(BASIS_ENDING) and set(cells) <= {"", *Basis}:
            marks[mark] = mark.removesuffix(BASIS_ENDING)
    return {mark: heading for mark, heading in marks.items() if heading in table.columns}


def inferred_rows(table: DataTable, heading: str) -> set[int]:
    """The rows in which a column has a value that is marked as inferred."""
    confidences, bases = table.columns.get(INFERRED + heading, ()), table.columns.get(heading + BASIS_ENDING, ())
    marked = {row for row, confidence in enumerate(confidences) if confidence}
    marked |= {row for row, basis in enumerate(bases) if basis == Basis.INFERRED}
    return {row for row in marked if table.columns[heading][row]}


def without_inferred(table: DataTable) -> DataTable:
    """The table with its inferred cells emptied, so that no model learns from a guess."""
    observed = {}
    for heading in set(inferred_marks(table).values()):
        rows = inferred_rows(table, heading)
        observed[heading] = ["" if row in rows else cell for row, cell in enumerate(table.columns[heading])]
    return table.with_columns(observed)


def drawn_cells(table: DataTable, headings: Iterable[str], form: Form) -> Iterator[tuple[int, dict[str, list[str]]]]:
    """Each row that has inferred cells under these headings, with the draws of each such cell.

    A column that is named by its key in `form` is drawn exactly as the survey's own cell would be.
    """
    rows_of = {heading: rows for heading in headings if (rows := inferred_rows(table, heading))}
    others = {heading: _observed_sample(table, heading, rows) for heading, rows in rows_of.items()}
    for row in sorted(set().union(*rows_of.values())):
        inferred = [heading for heading, rows in rows_of.items() if row in rows]
        answers = {heading: cells[row] for heading, cells in table.columns.items() if cells[row]}
        for heading in inferred:
            confidence = answers.setdefault(INFERRED + heading, Basis.INFERRED)
            if not form.find(heading) and CHANCES + heading not in answers and others[heading]:
                answers[CHANCES + heading] = _shared_out(answers[heading], confidence_in(confidence), others[heading])
        fillings = draw_fillings(Survey("", form, answers))
        yield row, {heading: [filling[heading] for filling in fillings] for heading in inferred}


def _observed_sample(table: DataTable, heading: str, inferred: set[int]) -> Sequence[str]:
    """A few of a column's observed values, in the proportions that it has them."""
    cells = sorted(cell for row, cell in enumerate(table.columns[heading]) if cell and row not in inferred)
    return cells[:: max(len(cells) // _MOST_OTHER_VALUES, 1)]


def _shared_out(accepted: str, confidence: float, others: Sequence[str]) -> str:
    """[Choice] For a column that no form describes, the other rows say what else a cell may hold."""
    chances = {value: (1 - confidence) * count / len(others) for value, count in Counter(others).items()}
    return chances_text(chances | {accepted: confidence + chances.get(accepted, 0)})


def table_of_draws(table: DataTable, row: int, draws: Mapping[str, Sequence[str]]) -> tuple[DataTable, list[int]]:
    """One row of a table in each distinct way that was drawn; and for each draw, which of those rows it is."""
    ways: dict[tuple[str, ...], int] = {}
    order = [ways.setdefault(way, len(ways)) for way in zip(*draws.values(), strict=True)]
    columns = {heading: [cells[row]] * len(ways) for heading, cells in table.columns.items()}
    columns |= {heading: list(cells) for heading, cells in zip(draws, zip(*ways, strict=True), strict=True)}
    return DataTable(table.source, columns, [table.places[row]] * len(ways), table.conventions), order

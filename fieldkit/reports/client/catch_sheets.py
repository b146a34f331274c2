"""The report's sheets on the catch: numbers, density and biomass; and lengths."""

from collections.abc import Sequence

from fieldkit.fish.populations import take_census
from fieldkit.fish.report import how_estimated
from fieldkit.fish.tables import entries, length_table, population_table
from fieldkit.reports.client.results import FIGURE_WIDTH, FormResults, survey_table
from fieldkit.reports.client.score_sheets import Sheets
from fieldkit.writers.results import Column, ResultTable
from fieldkit.writers.workbook import Book, SheetWriter, Styled

_WIDTHS = {"species": 26, "area_from": 40, "notes": 70}
_FIGURES = {",.0f": "figure+as #,##0", ",.1f": "figure+as #,##0.0", ".2f": "index"}
_IN_ORDER = (
    *("species", "size", "catches", "caught", "basis", "estimate", "low", "high", "per_100m2", "per_100m2_low"),
    *("per_100m2_high", "biomass_g_per_100m2", "mean_weight_g", "condition", "area_m2", "area_from", "notes"),
)


def catch_sheets(book: Book, forms: Sequence[FormResults]) -> Sheets:
    for each in forms:
        census = take_census(each.data.store, each.data.ids) if each.form.catch else None
        if not (census and census.visits):
            continue
        table = population_table(entries(census, sizes=True))
        sheet = _sheet(book, f"{each.form.name} fish", each, table, _IN_ORDER)
        yield sheet, f"Fish numbers, density, biomass and condition. {how_estimated(census)}"
        if lengths := length_table(census):
            sheet = _sheet(book, f"{each.form.name} lengths", each, lengths, ("species", "from_cm", "to_cm", "fish"))
            yield sheet, "How many fish of each length were caught."


def _sheet(book: Book, title: str, each: FormResults, table: ResultTable, names: Sequence[str]) -> SheetWriter:
    who = {result.survey.id: result.who for result in each.results}
    columns = table.only(*names).without_empty_columns().columns
    cells = zip(*map(_cells, columns), strict=True)
    rows = ([*who[id_], *row] for id_, row in zip(table["id"].for_people(), cells, strict=True))
    return survey_table(
        book, title, [(column.label, _WIDTHS.get(column.name, FIGURE_WIDTH)) for column in columns], rows
    )


def _cells(column: Column) -> list[Styled]:
    if column.name == "species":
        return [Styled(text.replace("_", " "), "words") for text in column.for_people()]
    style = "words" if column.name in _WIDTHS else _FIGURES.get(column.shown_as, "figure")
    return [Styled(value, f"{style}+{basis}") for value, basis in zip(column.typed(), column.bases, strict=True)]

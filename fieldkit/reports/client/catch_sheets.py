"""The report's sheets on the catch: numbers, density and biomass; and lengths."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fieldkit.fish.report import how_estimated
from fieldkit.fish.tables import Entry, entries, length_table, population_table
from fieldkit.reports.client.results import FIGURE_WIDTH, WHO, FormResults, survey_table
from fieldkit.reports.client.score_sheets import ROUGH_ESTIMATE
from fieldkit.reports.client.tab_plan import FISH, Tab
from fieldkit.writers.results import Cell, Column, ResultTable
from fieldkit.writers.tabs import Table
from fieldkit.writers.workbook import Styled

_WIDTHS = {"reference": 20, "species": 22, "area_from": 20, "notes": 48}
_FIGURES = {",.0f": "figure+as #,##0", ",.1f": "figure+as #,##0.0", ".2f": "index"}
_IN_ORDER = (
    *("reference", "species", "size", "basis", "catches", "caught", "estimate", "low", "high", "per_100m2"),
    *("per_100m2_low", "per_100m2_high", "biomass_g_per_100m2", "mean_weight_g", "condition", "area_m2", "area_from"),
    "notes",
)
_OF_LENGTHS = ("reference", "species", "from_cm", "to_cm", "fish")


def fish_tabs(forms: Sequence[FormResults]) -> Iterator[Tab]:
    for each in forms:
        if not (census := each.census):
            continue
        found = _in_plain_words(entries(census, sizes=True))
        how = f" {how_estimated(census)}" if census.has_estimates else ""
        table = _table(
            f"{each.form.name} fish", f"Fish numbers, density, biomass and condition.{how}", each, found, _IN_ORDER
        )
        # Each printed page repeats the columns that say what a row is, from the survey's id on.
        naming = len(found.only("reference", "species", "size", "basis").without_empty_columns().names)
        repeated = len(WHO) - 1, len(WHO) - 1 + naming
        yield Tab(FISH, [replace(table, printed_columns=len(table.widths), repeated_columns=repeated)])
        if lengths := length_table(census):
            holds = "How many fish of each length were caught."
            yield Tab(FISH, [_table(f"{each.form.name} lengths", holds, each, lengths, _OF_LENGTHS)])


def _in_plain_words(rows: Sequence[Entry]) -> ResultTable:
    """A rough estimate is called so, and an upper limit that is of no use is not given as a figure."""
    table, found = population_table(rows), [population.abundance for _, population in rows]
    cells: dict[str, Sequence[Cell]] = {"basis": [ROUGH_ESTIMATE if each.is_rough else each.basis for each in found]}
    for name in ("high", "per_100m2_high"):
        cells[name] = [
            "no useful limit" if each.estimate and not each.estimate.has_upper_limit else high
            for each, high in zip(found, table[name].cells, strict=True)
        ]
    columns = [replace(c, cells=cells[c.name], kind="text") if c.name in cells else c for c in table.columns]
    return replace(table, columns=columns)


def _table(title: str, holds: str, each: FormResults, table: ResultTable, names: Sequence[str]) -> Table:
    who = {result.survey.id: result.who for result in each.results}
    columns = table.only(*names).without_empty_columns().columns
    cells = zip(*map(_cells, columns), strict=True)
    rows = ([*who[id_], *row] for id_, row in zip(table["id"].for_people(), cells, strict=True))
    return survey_table(
        title, holds, [(column.label, _WIDTHS.get(column.name, FIGURE_WIDTH)) for column in columns], rows
    )


def _cells(column: Column) -> list[Styled]:
    if column.name == "species":
        return [Styled(text.replace("_", " "), "words") for text in column.for_people()]
    style = "words" if column.name in _WIDTHS else _FIGURES.get(column.shown_as, "figure")
    return [Styled(value, f"{style}+{basis}") for value, basis in zip(column.typed(), column.bases, strict=True)]

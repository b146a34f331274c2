"""The tables of invertebrate results, each described once for the terminal, JSON, files and pandas."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fieldkit.inverts.arithmetic.british import ScoringTaxon
from fieldkit.inverts.arithmetic.indices import LEAST_INDIVIDUALS, Indices, TaxonWorking
from fieldkit.inverts.assessment import Assessed, AssessedSample
from fieldkit.scoring.biotic_classes import INDEX_COLUMN, class_limits
from fieldkit.writers.results import Basis, Column, ResultTable

_LEAST_SCORED_PCT = 80


def warnings(sample: AssessedSample, min_scored: float) -> list[str]:
    indices, said = sample.indices, []
    if sample.counted < LEAST_INDIVIDUALS:
        said.append(f"Under {LEAST_INDIVIDUALS} individuals, which is too few for a firm index.")
    if not indices.pct_scored:
        said.append("No individual has a tolerance, so there is no index.")
    elif indices.hbi is None:
        said.append(f"The index is withheld, since under {min_scored:g}% of the individuals have a tolerance.")
    elif indices.pct_scored < _LEAST_SCORED_PCT:
        said.append(f"Under {_LEAST_SCORED_PCT}% of the individuals have a tolerance.")
    for name, index in sample.british.items():
        if index.total is None:
            said.append(f"{name.upper()} is withheld, since most names could not be placed in a family.")
    if any(row.ept is None for row in indices.working):
        effect = "is withheld" if indices.pct_ept is None else "may be too low"
        said.append(f"The order of some taxa is not known, so EPT {effect}. Add a column headed 'order'.")
    return said


def unknown_names(indices: Indices) -> list[str]:
    return [row.taxon for row in indices.working if row.tolerance is None]


def _figures(name: str, cells: Sequence[float | None], heading: str | None = None, shown_as: str = "") -> Column:
    return Column(name, cells, "number", heading=heading, shown_as=shown_as, if_empty="-")


def _withheld_if_empty(column: Column) -> Column:
    return replace(column, basis=[Basis.WITHHELD if cell is None else Basis.OBSERVED for cell in column.cells])


def _british_columns(assessed: Assessed) -> Iterator[Column]:
    for name in assessed.also:
        found, title = [sample.british[name] for sample in assessed.samples], name.upper()
        yield _withheld_if_empty(
            _figures(name, [each.total for each in found], title, ".1f" if name == "whpt" else "g")
        )
        yield _figures(f"{name}_ntaxa", [each.ntaxa for each in found], f"{title}\ntaxa")
        yield _figures(f"{name}_aspt", [each.aspt for each in found], f"{title}\nASPT", ".2f")


def british_working_table(working: Sequence[ScoringTaxon]) -> ResultTable:
    """A row for each scoring taxon. `recorded_as` is given only where the file has other names for it."""
    recorded_as = [[] if row.recorded_as == [row.taxon] else row.recorded_as for row in working]
    return ResultTable(
        "Working",
        [
            Column("taxon", [row.taxon for row in working], heading="scoring taxon"),
            _figures("individuals", [row.individuals for row in working], "count"),
            _figures("value", [row.value for row in working]),
            Column("recorded_as", recorded_as, heading="recorded as"),
        ],
    )


def sample_table(assessed: Assessed) -> ResultTable:
    """A row for each sample."""
    labels = [sample.label for sample in assessed.samples]
    indices = [sample.indices for sample in assessed.samples]
    index = assessed.tolerances.index
    classes = [name for _, name in class_limits(index)]
    individuals = [int(each.individuals) if each.individuals % 1 == 0 else each.individuals for each in indices]
    convention = f"{assessed.convention}, 10-max" if assessed.ten_max else assessed.convention
    return ResultTable(
        "Invertebrate indices",
        [
            Column("sample", [label.name for label in labels]),
            Column("site", [label.site for label in labels]),
            Column("date", [label.date for label in labels], "date"),
            _withheld_if_empty(_figures("hbi", [each.hbi for each in indices], index, ".2f")),
            Column(INDEX_COLUMN, [index] * len(labels)),
            Column("class", [each.grade for each in indices], if_empty="-", classes=classes),
            Column("organic_pollution", [each.pollution for each in indices]),
            _figures("richness", [each.richness for each in indices]),
            _figures("pct_ept", [each.pct_ept for each in indices], "%EPT", ".1f"),
            _figures("ept_richness", [each.ept_richness for each in indices], "EPT\ntaxa"),
            _figures("individuals", individuals, "count"),
            _figures("pct_scored", [each.pct_scored for each in indices], "%\nscored", ".0f"),
            _figures("shannon", [each.shannon for each in indices], "Shannon", ".2f"),
            _figures("dominance", [each.dominance for each in indices], shown_as=".0%"),
            *_british_columns(assessed),
            Column("tolerances", [assessed.tolerances.name] * len(labels)),
            Column("convention", [convention] * len(labels)),
            Column("warnings", [" ".join(warnings(each, assessed.min_scored)) for each in assessed.samples]),
        ],
    )


def working_table(working: Sequence[TaxonWorking]) -> ResultTable:
    """A row for each taxon. `tolerance_of` is given only where the tolerance is listed under another name."""
    in_words = {True: "yes", False: "no", None: None}
    listed_as = [None if row.tolerance_of == row.taxon else row.tolerance_of for row in working]
    return ResultTable(
        "Working",
        [
            Column("taxon", [row.taxon for row in working]),
            _figures("individuals", [row.individuals for row in working], "count"),
            _figures("weight", [row.weight for row in working], "counts as", ".3g"),
            _figures("tolerance", [row.tolerance for row in working]),
            Column("tolerance_of", listed_as, heading="that of"),
            _figures("product", [None if row.tolerance is None else row.weight * row.tolerance for row in working]),
            Column("distinct", [in_words[row.distinct] for row in working]),
            Column("ept", [in_words[row.ept] for row in working], heading="EPT", if_empty="?"),
        ],
    )

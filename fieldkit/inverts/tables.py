"""The tables of invertebrate results, each described once for the terminal, JSON, files and pandas."""

from collections.abc import Sequence

from fieldkit.inverts.arithmetic.indices import LEAST_INDIVIDUALS, Indices, TaxonWorking
from fieldkit.inverts.assessment import Assessed
from fieldkit.scoring.biotic_classes import INDEX_COLUMN, class_limits
from fieldkit.writers.results import Column, ResultTable

_LEAST_SCORED_PCT = 80


def warnings(indices: Indices) -> list[str]:
    said = []
    if indices.individuals < LEAST_INDIVIDUALS:
        said.append(f"Under {LEAST_INDIVIDUALS} individuals, which is too few for a firm index.")
    if indices.hbi is None:
        said.append("No individual has a tolerance, so there is no index.")
    elif (indices.pct_scored or 0) < _LEAST_SCORED_PCT:
        said.append(f"Under {_LEAST_SCORED_PCT}% of the individuals have a tolerance.")
    if any(row.ept is None for row in indices.working):
        effect = "is withheld" if indices.pct_ept is None else "may be too low"
        said.append(f"The order of some taxa is not known, so EPT {effect}. Add a column headed 'order'.")
    return said


def unknown_names(indices: Indices) -> list[str]:
    return [row.taxon for row in indices.working if row.tolerance is None]


def _figures(name: str, cells: Sequence[float | None], heading: str | None = None, shown_as: str = "") -> Column:
    return Column(name, cells, "number", heading=heading, shown_as=shown_as, if_empty="-")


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
            _figures("hbi", [each.hbi for each in indices], index, ".2f"),
            Column(INDEX_COLUMN, [index] * len(labels)),
            Column("class", [each.grade for each in indices], if_empty="-", classes=classes),
            Column("organic_pollution", [each.pollution for each in indices]),
            _figures("richness", [each.richness for each in indices]),
            _figures("pct_ept", [each.pct_ept for each in indices], "%EPT", ".1f"),
            _figures("ept_richness", [each.ept_richness for each in indices], "EPT\ntaxa"),
            _figures("individuals", individuals, "count"),
            _figures("pct_scored", [each.pct_scored for each in indices], "%\nscored", ".0f"),
            Column("tolerances", [assessed.tolerances.name] * len(labels)),
            Column("convention", [convention] * len(labels)),
            Column("warnings", [" ".join(warnings(each)) for each in indices]),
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

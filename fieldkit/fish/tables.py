"""A census as result tables."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from fieldkit.fish.arithmetic.lengths import Bin, length_frequency
from fieldkit.fish.populations import ALL_SIZES, Census, Population, Visit
from fieldkit.scoring.fishing import SpeciesCatch
from fieldkit.writers.results import Basis, Column, ResultTable

Entry = tuple[Visit, Population]


class Histogram(NamedTuple):
    visit: Visit
    catch: SpeciesCatch
    bins: list[Bin]

    @property
    def measured(self) -> str:
        measured, caught = sum(each.fish for each in self.bins), sum(each.number for each in self.catch.fish)
        return f"{measured:,} measured" if measured == caught else f"{measured:,} of {caught:,} measured"


def entries(census: Census, *, sizes: bool) -> list[Entry]:
    """Each species of each visit; with `sizes`, followed by its size classes."""
    return [
        (visit, each)
        for visit in census.visits
        for whole in visit.populations
        for each in (whole, *(whole.sizes if sizes else ()))
    ]


def _visit_columns(visits: Sequence[Visit]) -> list[Column]:
    return [
        Column("id", [visit.id for visit in visits]),
        Column("site", [visit.site for visit in visits]),
        Column("date", [visit.date for visit in visits], "date"),
        Column("reference", [visit.reference for visit in visits], heading="Reference"),
    ]


def population_table(rows: Sequence[Entry]) -> ResultTable:
    """Where there is no estimate, the density and biomass are those of the catch, and `basis` says "minimum"."""
    visits, found = [visit for visit, _ in rows], [population for _, population in rows]
    estimates = [each.abundance.estimate for each in found]
    lows = [each.low if each else None for each in estimates]
    highs = [each.high if each else None for each in estimates]
    biomass = [each.biomass_g for each in found]
    weight_bases = [Basis.INFERRED if each.is_weight_inferred else Basis.OBSERVED for each in found]
    biomass_bases = [Basis.INFERRED if each.is_biomass_inferred else Basis.OBSERVED for each in found]

    def density(amounts: Sequence[float | None]) -> list[float | None]:
        return [visit.fishing.per_100m2(amount) for visit, amount in zip(visits, amounts, strict=True)]

    def number(name: str, heading: str, cells: Sequence[float | None], shown_as: str, **more: Any) -> Column:
        return Column(name, cells, "number", heading, shown_as=shown_as, **more)

    def texts(name: str, heading: str, cell: Callable[[Population], str | Sequence[str] | None]) -> Column:
        return Column(name, list(map(cell, found)), heading=heading)

    return ResultTable(
        "Fish",
        [
            *_visit_columns(visits),
            texts("species", "Species", lambda each: each.catch.label if each.catch else None),
            texts("size", "Size", lambda each: each.size),
            texts("catches", "Catch by pass", lambda each: [str(catch) for catch in each.abundance.catches]),
            number("caught", "Caught", [each.abundance.caught for each in found], ",.0f"),
            texts("basis", "Estimate or minimum", lambda each: each.abundance.basis),
            number("estimate", "Estimate", [each.number if each else None for each in estimates], ",.0f"),
            number("se", "Standard error", [each.se if each else None for each in estimates], ".1f"),
            number("low", "95% from", lows, ",.0f"),
            number("high", "95% to", highs, ",.0f"),
            number("p", "Chance of capture", [each.p if each else None for each in estimates], ".2f"),
            number("area_m2", "Area (m2)", [visit.fishing.area.m2 for visit in visits], ",.0f"),
            Column("area_from", [v.fishing.area.source if v.fishing.area.m2 else None for v in visits], "text", "Area"),
            number("per_100m2", "Fish per 100 m2", density([each.abundance.number for each in found]), ",.1f"),
            number("per_100m2_low", "Per 100 m2, 95% from", density(lows), ",.1f"),
            number("per_100m2_high", "Per 100 m2, 95% to", density(highs), ",.1f"),
            number("mean_weight_g", "Mean weight (g)", [e.weights.mean_g for e in found], ",.1f", basis=weight_bases),
            number("biomass_g", "Biomass (g)", biomass, ",.0f", basis=biomass_bases),
            number("biomass_g_per_100m2", "Biomass (g per 100 m2)", density(biomass), ",.0f", basis=biomass_bases),
            number("condition", "Condition (K)", [each.weights.condition for each in found], ".2f"),
            Column("notes", [_remarks(*row) for row in rows], heading="Remarks"),
        ],
    )


def _remarks(visit: Visit, population: Population) -> str:
    """What is said of the whole visit is not repeated for each size class."""
    return " ".join([*population.notes, *(visit.notes if population.size == ALL_SIZES else ())])


def census_json(census: Census) -> list[dict[str, Any]]:
    """A record for each species at each visit, for all sizes together. Its size classes are in `sizes`."""
    rows = entries(census, sizes=True)
    records: list[dict[str, Any]] = []
    for (_, population), record in zip(rows, population_table(rows).records(), strict=True):
        record["catches"] = list(population.abundance.catches)
        if population.size == ALL_SIZES:
            records.append(record | {"method": census.estimator.method, "sizes": []})
        else:
            shared = ("id", "site", "date", "reference", "species", "area_m2", "area_from")
            records[-1]["sizes"].append({name: value for name, value in record.items() if name not in shared})
    return records


def histograms(visit: Visit) -> Iterator[Histogram]:
    for population in visit.populations:
        if population.catch and (bins := length_frequency(population.catch.fish)):
            yield Histogram(visit, population.catch, bins)


def length_table(census: Census) -> ResultTable:
    rows = [(each, bin_) for visit in census.visits for each in histograms(visit) for bin_ in each.bins]
    return ResultTable(
        "Fish lengths",
        [
            *_visit_columns([each.visit for each, _ in rows]),
            Column("species", [each.catch.label for each, _ in rows], heading="Species"),
            Column("from_cm", [bin_.from_cm for _, bin_ in rows], "number", "From (cm)"),
            Column("to_cm", [bin_.to_cm for _, bin_ in rows], "number", "To under (cm)"),
            Column("fish", [bin_.fish for _, bin_ in rows], "number", "Fish"),
        ],
    )

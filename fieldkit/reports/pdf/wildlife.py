"""A site's fish and invertebrates, from the latest visit that has them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from fieldkit.fish.populations import Population, Visit
from fieldkit.fish.tables import population_table
from fieldkit.reports.pdf.study import Site, Study
from fieldkit.reports.pdf.wording import capitalised, day_of
from fieldkit.scoring.biotic_classes import INDEX_COLUMN, quality_class
from fieldkit.survey.form import EXTRA
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted, listed_with_and
from fieldkit.writers.blocks import Block, Fact, Facts, Heading, Prose
from fieldkit.writers.pdf import shortened
from fieldkit.writers.results import Basis, Column, ResultTable
from fieldkit.writers.text import aside

_OF_INVERTEBRATES = {  # the name and format of each answer that `hbi --attach` leaves
    "richness": ("Taxa", "g"),
    f"{EXTRA}ept_richness": ("Mayfly, stonefly and caddis taxa", "g"),
    f"{EXTRA}pct_ept": ("Mayflies, stoneflies and caddis (%)", ".0f"),
    f"{EXTRA}shannon": ("Shannon diversity", ".2f"),
    f"{EXTRA}bmwp": ("BMWP", "g"),
    f"{EXTRA}bmwp_aspt": ("BMWP per taxon (ASPT)", ".2f"),
    f"{EXTRA}whpt": ("WHPT", ".1f"),
    f"{EXTRA}whpt_ntaxa": ("WHPT taxa", "g"),
    f"{EXTRA}whpt_aspt": ("WHPT per taxon (ASPT)", ".2f"),
}


def fish_caught(study: Study, surveys: Iterable[Survey]) -> Counter[str]:
    """By species, at all these visits together."""
    caught: Counter[str] = Counter()
    for visit in filter(None, (study.fishings.get(survey.id) for survey in surveys)):
        for population in visit.populations:
            if population.catch and population.abundance.caught:
                caught[population.catch.title] += population.abundance.caught
    return caught


def commonest_fish(caught: Counter[str]) -> str:
    return listed_with_and([f"{shortened(name, 40)} ({count:,})" for name, count in caught.most_common(3)])


def catch_columns(study: Study, surveys: Sequence[Survey]) -> list[Column]:
    catches = [fish_caught(study, [survey]) for survey in surveys]
    totals = [
        each.total() if survey.id in study.fishings else None for survey, each in zip(surveys, catches, strict=True)
    ]
    return [
        Column("caught", totals, "number", "Fish caught", shown_as=",.0f"),
        Column("species", list(map(commonest_fish, catches)), heading="Chiefly"),
    ]


def fish_blocks(study: Study, site: Site, most_species: int) -> Iterator[Block]:
    for survey in site.latest_first:
        if visit := study.fishings.get(survey.id):
            yield from _catch(survey, visit, most_species)
            return
        if found := survey.answers.get("trout_recorded"):
            yield Heading("Fish", 3, day_of(survey))
            yield Prose(f"Brown trout were recorded as {found}.")
            return


def _catch(survey: Survey, visit: Visit, most_species: int) -> Iterator[Block]:
    fishing, said = visit.fishing, [day_of(survey)]
    said += [f"{fishing.passes} {'pass' if fishing.passes == 1 else 'passes'}"] if fishing.passes else []
    said += [f"{fishing.area.m2:,.0f} m² fished"] if fishing.area.m2 else []
    yield Heading("Fish", 3, "; ".join(said))
    found = sorted((each for each in visit.populations if each.catch), key=lambda each: -each.abundance.caught)
    if not found:
        yield Prose("No fish were caught.")
        return
    shown = found[:most_species]
    table = population_table([(visit, each) for each in shown])
    columns = [
        Column("species", [capitalised(shortened(each.catch.title, 50)) for each in shown if each.catch]),
        table["caught"],
        Column("passes", [", ".join(map(str, each.abundance.catches)) for each in shown], heading="By pass"),
        Column("number", list(map(_number_in_the_reach, shown)), heading="In the reach (95% interval)"),
        _at_least(table["per_100m2"], "Per 100 m²", shown),
        _at_least(table["biomass_g_per_100m2"], "Grams per 100 m²", shown),
    ]
    yield ResultTable("Fish", columns).without_empty_columns()
    if rest := found[most_species:]:
        yield aside(f"And {sum(each.abundance.caught for each in rest):,} fish of {counted(len(rest), 'other kind')}.")


def _number_in_the_reach(population: Population) -> str:
    estimate = population.abundance.estimate
    if not estimate:
        return f"at least {population.abundance.caught:,}"
    interval = f"{estimate.low:,.0f} " + (f"to {estimate.high:,.0f}" if estimate.has_upper_limit else "or more")
    return f"{'roughly' if estimate.is_rough else 'about'} {estimate.number:,.0f} ({interval})"


def _at_least(column: Column, heading: str, populations: list[Population]) -> Column:
    """Without an estimate, a density is only that of the catch."""
    texts = zip(column.for_people(), populations, strict=True)
    cells = [text if each.abundance.estimate or not text else f"at least {text}" for text, each in texts]
    return Column(column.name, cells, "number", heading, basis=column.basis)


def invertebrate_blocks(site: Site) -> Iterator[Block]:
    for survey in site.latest_first:
        if facts := list(_invertebrates(survey)):
            is_inferred = any(fact.basis is Basis.INFERRED for fact in facts)
            yield Heading("Invertebrates", 3, day_of(survey) + ("; ~ is inferred" if is_inferred else ""))
            yield Facts(facts, abreast=2)
            return


def _invertebrates(survey: Survey) -> Iterator[Fact]:
    def figure(key: str) -> float | None:
        try:
            return float(survey.answers[key])
        except (KeyError, ValueError):
            return None

    def basis(key: str) -> Basis:
        return Basis.INFERRED if key in survey.inferred else Basis.OBSERVED

    if (hbi := figure("hbi")) is not None:
        index = "FBI" if survey.answers.get(EXTRA + INDEX_COLUMN) == "FBI" else "HBI"
        grade, _ = quality_class(hbi, index)
        name = "Family Biotic Index" if index == "FBI" else "Hilsenhoff Biotic Index"
        yield Fact(f"{name} ({index})", f"{hbi:.2f}, {(grade or '').lower()}", basis("hbi"))
    for key, (name, shown_as) in _OF_INVERTEBRATES.items():
        if (value := figure(key)) is not None:
            yield Fact(name, format(value, shown_as), basis(key))

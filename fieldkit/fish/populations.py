"""Each visit's fish, by species and size class."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real

from fieldkit.errors import ModelError
from fieldkit.fish.arithmetic.weights import FEWEST_TO_FIT, Build, Weights, fit_build, weigh
from fieldkit.scoring.catch import WRONG_UNIT, as_minimum, by_size, no_density, why_rough
from fieldkit.scoring.fishing import UNNAMED, Abundance, Fish, Fishing, SpeciesCatch, read_fishing
from fieldkit.scoring.removal import SINGLE_PASS, Estimator
from fieldkit.store import Store
from fieldkit.store.settings import read_settings
from fieldkit.survey.form import REFERENCE
from fieldkit.survey.species import LONGEST_JUVENILE_CM, Species, identify, not_known
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import folded, quoted, some_of

ALL_SIZES, UNMEASURED = "all", "not measured"

_MOST_UNMEASURED = 0.05  # of a species' catch. With more, the size classes' catches are not whole
_NOT_WEIGHED = Weights(None, 0, 0, None, ())


@dataclass(frozen=True)
class Population:
    """One species, or one size class of it, at one visit."""

    catch: SpeciesCatch | None  # None for a visit that has no fish to count
    size: str
    abundance: Abundance
    weights: Weights = _NOT_WEIGHED
    notes: list[str] = field(default_factory=list)
    sizes: Sequence["Population"] = ()

    @property
    def biomass_g(self) -> float | None:
        return self.abundance.number * self.weights.mean_g if self.weights.mean_g else None

    @property
    def is_weight_inferred(self) -> bool:
        """Whether some fish took their weight from their length, or from the mean of the others."""
        return self.weights.mean_g is not None and self.weights.weighed < self.abundance.caught

    @property
    def is_biomass_inferred(self) -> bool:
        """Whether it includes fish that were not weighed, or not even caught."""
        return self.weights.mean_g is not None and self.weights.weighed < self.abundance.number


@dataclass(frozen=True)
class Visit:
    id: str
    site: str | None
    date: str | None
    reference: str | None  # its id in the file that it came from
    title: str
    fishing: Fishing
    populations: list[Population]
    notes: list[str]


@dataclass(frozen=True)
class Census:
    visits: list[Visit]
    without_counts: list[str]  # the titles of visits that were not fished, or say only whether trout were caught
    estimator: Estimator
    juvenile_cm: float

    @property
    def has_estimates(self) -> bool:
        wholes = (whole for visit in self.visits for whole in visit.populations)
        return any(each.abundance.estimate for whole in wholes for each in (whole, *whole.sizes))


def take_census(
    store: Store,
    ids: Iterable[str],
    estimator: Estimator | None = None,
    *,
    species: Sequence[str] = (),
    juvenile_cm: float | None = None,
) -> Census:
    """Surveys with no catch on their form are passed over. Weights are fitted on all of the project's fish."""
    estimator = estimator or Estimator()
    if juvenile_cm is None:
        juvenile_cm = read_settings(store).juvenile_cm
    elif not (isinstance(juvenile_cm, Real) and 0 < juvenile_cm <= LONGEST_JUVENILE_CM):
        raise ModelError(
            f"The juvenile limit is in centimetres, over 0 and up to {LONGEST_JUVENILE_CM}, and not {juvenile_cm!r}."
        )
    with_catch = [entry.id for entry in store.entries() if store.form(entry.form_hash).catch]
    project = {each.id: (each, fishing) for each in store.surveys(with_catch) if (fishing := read_fishing(each))}
    catches = [catch for _, fishing in project.values() for catch in fishing.by_species.values()]
    counter = _Counter(estimator, juvenile_cm, _builds(catches), {_species_named(name, catches) for name in species})
    visits, without_counts = [], []
    for survey, fishing in (project[id_] for id_ in ids if id_ in project):
        answers = survey.answers
        if fishing.by_species or (answers.get("fished") == "yes" and "trout_recorded" not in answers):
            visits.append(counter.visit(survey, fishing))
        else:
            without_counts.append(survey.title)
    return Census(visits, without_counts, estimator, juvenile_cm)


def _builds(catches: Iterable[SpeciesCatch]) -> dict[Species, Build]:
    fish: dict[Species, list[Fish]] = {}
    for catch in catches:
        fish.setdefault(catch.species, []).extend(catch.fish)
    return {species: fit_build(each, is_salmonid=species.is_salmonid) for species, each in fish.items()}


def _species_named(name: str, catches: Sequence[SpeciesCatch]) -> Species:
    meant = identify(name)
    for catch in catches:
        if catch.species == meant or folded(name) in (folded(catch.label), folded(catch.title)):
            return catch.species
    caught = list({catch.species: catch.title for catch in catches}.values())
    raise ModelError(f"No catch has {quoted(name)}. " + (f"There are: {some_of(caught, 12)}." if caught else ""))


@dataclass(frozen=True)
class _Counter:
    estimator: Estimator
    juvenile_cm: float
    builds: dict[Species, Build]
    wanted: set[Species]  # none means all

    def visit(self, survey: Survey, fishing: Fishing) -> Visit:
        catches = [each for each in fishing.by_species.values() if not self.wanted or each.species in self.wanted]
        populations = [self._species(fishing, catch) for catch in catches]
        populations.sort(key=lambda each: -each.abundance.caught)
        if not populations:
            said = "None of that species was caught." if fishing.by_species else "No fish were caught."
            if fishing.is_single_pass:
                said += f" {as_minimum(SINGLE_PASS)}"
            populations = [Population(None, ALL_SIZES, fishing.abundance([], self.estimator), notes=[said])]
        notes = []
        if catches and not fishing.area.m2:
            notes.append(no_density(fishing.area.source))
        if fishing.unknown_names:
            notes.append(not_known(fishing.unknown_names))
        if unnamed := fishing.by_species.get(UNNAMED):
            notes.append(f"No species is given in {_rows([each.row for each in unnamed.fish])}.")
        if survey.answers.get("fished") == "no":
            notes.append("The visit is marked as not fished, but it has a catch.")
        reference = survey.answers.get(REFERENCE)
        title = f"{survey.title} {reference}" if reference else survey.title
        return Visit(survey.id, survey.site, survey.date, reference, title, fishing, populations, notes)

    def _species(self, fishing: Fishing, catch: SpeciesCatch) -> Population:
        whole = self._population(fishing, catch, ALL_SIZES, catch.fish)
        juveniles, adults, unmeasured = by_size(catch.fish, self.juvenile_cm)
        if not (juveniles or adults):
            return whole
        left_out = sum(each.number for each in unmeasured)
        obstacle = whole.abundance.obstacle if whole.abundance.caught and not whole.abundance.catches else None
        if left_out > _MOST_UNMEASURED * whole.abundance.caught:
            obstacle = whole.abundance.obstacle or f"{left_out:,} of the {whole.abundance.caught:,} had no length"
        classes = {f"<{self.juvenile_cm:g} cm": juveniles, f"{self.juvenile_cm:g}+ cm": adults}
        sizes = [self._population(fishing, catch, size, fish, obstacle) for size, fish in classes.items() if fish]
        if unmeasured:
            abundance = replace(fishing.abundance(unmeasured, self.estimator), estimate=None)
            sizes.append(Population(catch, UNMEASURED, abundance))
        return replace(whole, sizes=sizes)

    def _population(
        self, fishing: Fishing, catch: SpeciesCatch, size: str, fish: Sequence[Fish], obstacle: str | None = None
    ) -> Population:
        abundance, weights = fishing.abundance(fish, self.estimator), weigh(fish, self.builds[catch.species])
        if obstacle:
            abundance = replace(abundance, estimate=None, obstacle=obstacle)
        notes = [*_abundance_notes(abundance), *(_weight_notes(weights, abundance.caught) if size == ALL_SIZES else ())]
        if any(each.is_in_wrong_unit for each in fish):
            notes.append(WRONG_UNIT)
        return Population(catch, size, abundance, weights, notes)


def _abundance_notes(abundance: Abundance) -> Iterator[str]:
    if abundance.obstacle:
        yield as_minimum(abundance.obstacle)
    elif abundance.estimate and (rough := why_rough(abundance.estimate)):
        yield rough


def _weight_notes(weights: Weights, caught: int) -> Iterator[str]:
    if weights.is_in_doubt:
        yield "No biomass: too many lengths and weights disagree."
    elif weights.mean_g is None and weights.weighed + weights.fitted:
        yield f"No biomass: only {weights.weighed + weights.fitted:,} of the {caught:,} have a weight."
    elif weights.mean_g is None:
        yield f"No biomass: it needs weights, or lengths and {FEWEST_TO_FIT} of the species weighed in the project."
    if weights.suspect_rows:
        yield f"Length and weight disagree in {_rows(weights.suspect_rows)}: suspect a slip or a unit."


def _rows(numbers: Sequence[int]) -> str:
    return f"catch row{'s' if len(numbers) > 1 else ''} {some_of([str(number) for number in numbers], 4)}"

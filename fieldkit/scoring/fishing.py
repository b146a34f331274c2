"""A visit's fishing, read from its answers: the fish by species, the passes, the area, and the numbers they give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fieldkit.scoring.removal import Estimate, Estimator
from fieldkit.survey.form import ROW
from fieldkit.survey.species import NO_FISH, Species, identify
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import folded

UNNAMED = "(not named)"

_WIDTHS = {"transect_width": "the transect's width", "width": "the river's width"}
_TENFOLD_K = 100  # a tenth of the length makes K a thousand times too great, and even an eel's is over 0.1
_FEWEST_FOR_A_HABIT = 3


class Fish(NamedTuple):
    """A row of the catch: one fish, or a batch of like ones."""

    row: int
    number: int
    pass_: int | None
    length_cm: float | None
    weight_g: float | None  # of one fish
    is_in_wrong_unit: bool = False  # its length looked like centimetres given as millimetres, and is left out


def fulton_k(fish: Fish) -> float | None:
    return 100 * fish.weight_g / fish.length_cm**3 if fish.weight_g and fish.length_cm else None


@dataclass(frozen=True)
class SpeciesCatch:
    species: Species
    label: str  # the form's code, or else the name as it was first written
    is_known: bool
    fish: list[Fish]

    @property
    def title(self) -> str:
        return self.label.replace("_", " ") if self.label == self.species.name else self.label


class Area(NamedTuple):
    m2: float | None
    source: str  # where it came from, or what is missing


@dataclass(frozen=True)
class Abundance:
    """The number of some fish in the reach: an estimate, or else the catch as a minimum."""

    caught: int
    catches: Sequence[int]  # by pass; none if that is not recorded
    estimate: Estimate | None
    obstacle: str | None  # why there is no estimate

    @property
    def number(self) -> float:
        return self.estimate.number if self.estimate else self.caught

    @property
    def is_rough(self) -> bool:
        return bool(self.estimate and self.estimate.is_rough)

    @property
    def basis(self) -> str:
        return "estimate" if self.estimate else "minimum" if self.caught else "none caught"


@dataclass(frozen=True)
class Fishing:
    by_species: dict[str, SpeciesCatch]
    passes: int | None
    area: Area
    uncounted: set[int]  # rows whose count is in conflict, or is empty on a form that requires it
    fault: str | None  # what prevents any estimate

    @property
    def unknown_names(self) -> list[str]:
        return [each.label for each in self.by_species.values() if not each.is_known and each.label != UNNAMED]

    @property
    def is_single_pass(self) -> bool:
        return self.passes == 1 and not self.fault

    def per_100m2(self, amount: float | None) -> float | None:
        return 100 * amount / self.area.m2 if self.area.m2 and amount is not None else None

    def abundance(self, fish: Sequence[Fish], estimator: Estimator) -> Abundance:
        caught = sum(each.number for each in fish)
        if self.fault:
            return Abundance(caught, [], None, self.fault)
        if self.passes != 1 and any(each.pass_ is None for each in fish):
            return Abundance(caught, [], None, "the pass that caught each fish is not recorded")
        catches = [0] * (self.passes or 0)
        for each in fish:
            catches[(each.pass_ or 1) - 1] += each.number
        if self.uncounted and any(each.row in self.uncounted for each in fish):
            return Abundance(caught, catches, None, "a count is missing or in conflict")
        return Abundance(caught, catches, estimator.estimate(catches), estimator.obstacle(catches))


def catch_rows(survey: Survey) -> dict[int, dict[str, str]]:
    """Each row's answers by their last names, such as `species`, in order. A cell in conflict is an empty text."""
    rows: dict[int, dict[str, str]] = {}
    if section := survey.form.catch:
        match = section.row_key_pattern.fullmatch
        for key, answer in (survey.answers | dict.fromkeys(survey.conflicts, "")).items():
            if found := match(key):
                rows.setdefault(int(found[1]), {})[found[2]] = answer
    return dict(sorted(rows.items()))


def read_fishing(survey: Survey) -> Fishing | None:
    """None for a form with no catch."""
    if not (section := survey.form.catch):
        return None
    cells = {cell.key.partition(f"{ROW}.")[2]: cell for cell in section.fields}
    codes = cells["species"].codes.meanings if cells["species"].codes else {}
    needs_count = "count" in cells and cells["count"].need == "required"
    by_species: dict[str, SpeciesCatch] = {}
    by_name: dict[str, SpeciesCatch] = {}
    uncounted, last_pass = set(), 0
    for number, row in catch_rows(survey).items():
        name, count, pass_ = row.get("species") or UNNAMED, row.get("count"), row.get("pass")
        if name not in by_name:
            catch = _species_catch(name, codes)
            by_name[name] = by_species.setdefault(catch.species.name, catch)
        if count == "" or (count is None and needs_count):
            uncounted.add(number)
        length_cm, weight_g = _number(row.get("length_cm")), _number(row.get("weight_g"))
        fish = Fish(number, int(count or 1), int(pass_) if pass_ else None, length_cm, weight_g)
        by_name[name].fish.append(fish)
        last_pass = max(last_pass, fish.pass_ or 0)
    by_species.pop(NO_FISH.name, None)
    for catch in by_species.values():
        _drop_lengths_in_wrong_unit(catch.fish)
    passes = int(survey.answers.get("passes", last_pass))
    fault = None
    if "passes" in survey.conflicts:
        fault = "the number of passes is in conflict"
    elif last_pass > passes:
        fault = f"a fish is in pass {last_pass}, but the visit's passes is {passes}"
    return Fishing(by_species, passes or None, _area(survey), uncounted, fault)


def _drop_lengths_in_wrong_unit(fish: list[Fish]) -> None:
    """Where it is so of most weighed fish, it is so of the unweighed ones of about their length too."""
    ks = {each: k for each in fish if (k := fulton_k(each))}
    if not (wrong := {each for each, k in ks.items() if k > _TENFOLD_K}):
        return
    if len(wrong) >= max(_FEWEST_FOR_A_HABIT, len(ks) / 2):
        longest_cm = 2 * max(each.length_cm or 0 for each in wrong)
        wrong |= {each for each in fish if each.length_cm and each.length_cm <= longest_cm and not each.weight_g}
    fish[:] = [each._replace(length_cm=None, is_in_wrong_unit=True) if each in wrong else each for each in fish]


def _species_catch(name: str, codes: Mapping[str, str]) -> SpeciesCatch:
    species = identify(name) or (Species(name) if name in codes else None)
    if species is None:
        return SpeciesCatch(Species(folded(name)), name, False, [])
    return SpeciesCatch(species, species.name if species.name in codes else name, True, [])


def _number(answer: str | None) -> float | None:
    return float(answer) if answer else None


def _area(survey: Survey) -> Area:
    """As entered; or else the length sampled by the width fished, or else by the river's width.

    An inferred size is not used: a density would be out by as much as the guess, and its interval would not show it.
    """
    answers = survey.observed
    held = answers.keys() | survey.conflicts.keys()
    width = next((key for key in _WIDTHS if key in held), "width")
    used = ["sampled_area"] if "sampled_area" in held else ["sampled_length", width]
    if disputed := [key for key in used if key in survey.conflicts]:
        return Area(None, f"{disputed[0]} is in conflict")
    if missing := [key for key in used if key not in answers]:
        needs = f"it needs sampled_area, or else {' and '.join(missing)}"
        if guessed := [key for key in ("sampled_area", "sampled_length", *_WIDTHS) if key in survey.inferred]:
            needs += f"; the inferred {' and '.join(guessed)} will not do"
        return Area(None, needs)
    if "sampled_area" in answers:
        return Area(float(answers["sampled_area"]), "as entered")
    return Area(float(answers["sampled_length"]) * float(answers[width]), f"the length sampled by {_WIDTHS[width]}")

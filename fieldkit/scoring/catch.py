"""What a visit's catch says of brown trout."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from fieldkit.scoring.fishing import UNNAMED, Fish, Fishing, read_fishing
from fieldkit.scoring.removal import SINGLE_PASS, Estimate, Estimator
from fieldkit.survey.species import BROWN_TROUT, JUVENILE_CM, not_known
from fieldkit.survey.survey import Survey

WRONG_UNIT = "Lengths far too short for their weights look like centimetres given as mm, and count as not measured."


@dataclass(frozen=True)
class Catch:
    trout: str  # "present", "absent" or "unknown"
    juveniles: int | None = None  # these three are the fish caught
    adults: int | None = None
    unmeasured: int | None = None
    per_100m2: float | None = None  # of the estimate; where there is none, of the catch
    basis: str | None = None  # "estimate", "minimum" or "none caught"
    catches: Sequence[int] = ()
    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    why_minimum: str | None = None
    why_no_density: str | None = None
    unknown_names: Sequence[str] = ()
    why_rough: str | None = None
    interval_text: str | None = None
    lengths_in_wrong_unit: bool = False

    def __str__(self) -> str:
        said = f"brown trout {self.trout}"
        if self.trout == "present" and self.juveniles is not None:
            said += f": {self.juveniles} juvenile, {self.adults} adult, {self.unmeasured} not measured"
            if self.estimate is not None:
                said += f"; by pass {by_pass(self.catches)}; estimate {self.estimate:,.0f} (95%: {self.interval_text})"
            if self.per_100m2 is not None:
                mark = "a minimum of " if self.why_minimum else "roughly " if self.why_rough else ""
                said += f"; {mark}{figure(self.per_100m2)} per 100 m2"
        return " ".join([f"{said}.", *remarks]) if (remarks := list(self.remarks())) else said

    @property
    def in_brief(self) -> str:
        """For one cell of a table: the density, or else whether brown trout were there."""
        if not self.per_100m2:
            return "none in 1 pass" if self.trout == "absent" and self.why_minimum else self.trout
        return marked(figure(self.per_100m2), is_minimum=bool(self.why_minimum), is_rough=bool(self.why_rough))

    def remarks(self) -> Iterator[str]:
        if self.why_minimum:
            yield as_minimum(self.why_minimum)
        if self.why_rough:
            yield self.why_rough
        if self.lengths_in_wrong_unit:
            yield WRONG_UNIT
        if self.why_no_density:
            yield no_density(self.why_no_density)
        if self.unknown_names:
            yield not_known(self.unknown_names)


def by_pass(catches: Sequence[int]) -> str:
    return ", ".join(map(str, catches))


def figure(number: float) -> str:
    """Three significant figures, and never an exponent."""
    return f"{number:,.0f}" if number >= 99.95 else f"{number:.3g}"


def marked(text: str, *, is_minimum: bool, is_rough: bool) -> str:
    return f"min {text}" if is_minimum else f"rough {text}" if is_rough else text


def why_rough(estimate: Estimate) -> str | None:
    how = "rough" if estimate.has_upper_limit else "rough, with no useful upper limit"
    return f"The estimate is {how}: the catches are small, or fall slowly." if estimate.is_rough else None


def as_minimum(obstacle: str) -> str:
    return f"The catch is a minimum, not an estimate: {obstacle}."


def no_density(missing: str) -> str:
    return f"No density: {missing}."


def summarise_catch(survey: Survey, juvenile_cm: float = JUVENILE_CM) -> Catch | None:
    """None for a form with no catch.

    Brown trout are absent only from a visit that was fished, and whose every fish is known to be something else.
    """
    if not (fishing := read_fishing(survey)):
        return None
    answers, unknown_names = survey.answers, fishing.unknown_names
    every_species_named = UNNAMED not in fishing.by_species
    if trout := fishing.by_species.get(BROWN_TROUT):
        if every_species_named and fishing.uncounted.isdisjoint(fish.row for fish in trout.fish):
            return replace(_counted(fishing, trout.fish, juvenile_cm), unknown_names=unknown_names)
        return Catch("present", unknown_names=unknown_names)
    if answers.get("trout_recorded") == "present":
        return Catch("present", unknown_names=unknown_names)
    is_settled = every_species_named and not unknown_names and "trout_recorded" not in survey.conflicts
    if answers.get("fished") == "yes" and is_settled:
        why_minimum = SINGLE_PASS if fishing.is_single_pass else None
        return Catch("absent", 0, 0, 0, fishing.per_100m2(0), "none caught", why_minimum=why_minimum)
    return Catch("unknown", unknown_names=unknown_names)


def by_size(fish: Sequence[Fish], juvenile_cm: float) -> tuple[list[Fish], list[Fish], list[Fish]]:
    """The juveniles, the adults, and the fish that were not measured."""
    return (
        [each for each in fish if each.length_cm is not None and each.length_cm < juvenile_cm],
        [each for each in fish if each.length_cm is not None and each.length_cm >= juvenile_cm],
        [each for each in fish if each.length_cm is None],
    )


def _counted(fishing: Fishing, trout: Sequence[Fish], juvenile_cm: float) -> Catch:
    juveniles, adults, unmeasured = (sum(each.number for each in size) for size in by_size(trout, juvenile_cm))
    abundance = fishing.abundance(trout, Estimator())
    catch = Catch(
        "present",
        juveniles,
        adults,
        unmeasured,
        fishing.per_100m2(abundance.number),
        abundance.basis,
        abundance.catches,
        why_minimum=abundance.obstacle,
        why_no_density=None if fishing.area.m2 else fishing.area.source,
        lengths_in_wrong_unit=any(each.is_in_wrong_unit for each in trout),
    )
    if estimate := abundance.estimate:
        catch = replace(catch, estimate=estimate.number, low=estimate.low, high=estimate.high)
        return replace(catch, why_rough=why_rough(estimate), interval_text=estimate.interval_text())
    return catch

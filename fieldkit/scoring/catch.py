"""What a trout visit's catch rows add up to."""

from collections.abc import Sequence
from dataclasses import dataclass

from fieldkit.survey.conditions import Answers
from fieldkit.survey.survey import Survey

ADULT_FROM_CM = 15.0  # Boets et al. 2018; that 15.0 itself is adult is our choice


@dataclass(frozen=True)
class Catch:
    trout: str  # "present", "absent" or "unknown"
    juveniles: int | None = None
    adults: int | None = None
    unmeasured: int | None = None
    per_100m2: float | None = None

    def __str__(self) -> str:
        if self.trout != "present" or self.juveniles is None:
            return f"trout {self.trout}"
        density = "" if self.per_100m2 is None else f"; {self.per_100m2:.3g} per 100 m2"
        return f"trout present: {self.juveniles} juvenile, {self.adults} adult, {self.unmeasured} not measured{density}"


def summarise_catch(survey: Survey) -> Catch | None:
    """None for a form with no catch. A visit that was not fished is unknown, never an absence."""
    form, answers = survey.form, survey.answers
    section = form.section_of("catch.1.species")
    if section is None:
        return None
    rows = [f"catch.{number}" for number in form.rows_in(section, [*answers, *survey.conflicts])]
    trout_rows = [row for row in rows if answers.get(f"{row}.species") == "brown_trout"]
    every_species_named = all(f"{row}.species" in answers for row in rows)
    if trout_rows:
        if every_species_named and all(f"{row}.count" in answers for row in trout_rows):
            return _counted_catch("present", trout_rows, answers)
        return Catch("present")
    if answers.get("trout_recorded") == "present":
        return Catch("present")
    if answers.get("fished") == "yes" and every_species_named and "trout_recorded" not in survey.conflicts:
        return _counted_catch("absent", [], answers)
    return Catch("unknown")


def _counted_catch(trout: str, trout_rows: Sequence[str], answers: Answers) -> Catch:
    juveniles = adults = unmeasured = 0
    for row in trout_rows:
        count = int(answers[f"{row}.count"])
        length_cm = answers.get(f"{row}.length_cm")
        if length_cm is None:
            unmeasured += count
        elif float(length_cm) < ADULT_FROM_CM:
            juveniles += count
        else:
            adults += count
    area_m2 = answers.get("sampled_area")
    per_100m2 = 100 * (juveniles + adults + unmeasured) / float(area_m2) if area_m2 else None
    return Catch(trout, juveniles, adults, unmeasured, per_100m2)

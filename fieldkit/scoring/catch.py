"""What a trout visit's catch rows add up to."""

from dataclasses import dataclass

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
    rows = [f"catch.{number}." for number in form.rows_in(section, [*answers, *survey.conflicts])]
    trout = [row for row in rows if answers.get(row + "species") == "brown_trout"]
    unnamed = any(row + "species" not in answers for row in rows)
    if not trout:
        if answers.get("trout_recorded") == "present":
            return Catch("present")
        if answers.get("fished") != "yes" or unnamed or "trout_recorded" in survey.conflicts:
            return Catch("unknown")
    if unnamed or any(row + "count" not in answers for row in trout):
        return Catch("present")
    juveniles = adults = unmeasured = 0
    for row in trout:
        count, length = int(answers[row + "count"]), answers.get(row + "length_cm")
        if length is None:
            unmeasured += count
        elif float(length) < ADULT_FROM_CM:
            juveniles += count
        else:
            adults += count
    area = answers.get("sampled_area")
    density = 100 * (juveniles + adults + unmeasured) / float(area) if area else None
    return Catch("present" if trout else "absent", juveniles, adults, unmeasured, density)

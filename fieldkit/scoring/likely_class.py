"""When an uncertain result may be given a class. Inferred scores and predictions share this rule."""

from collections.abc import Mapping
from dataclasses import dataclass

SURE_ENOUGH = 0.8  # our own choice


@dataclass(frozen=True)
class LikelyClasses:
    """Neighbouring classes, best first, and the chance that the truth is in one of them."""

    classes: tuple[str, ...]
    chance: float

    @property
    def only(self) -> str | None:
        """The class, if one alone is likely enough."""
        return self.classes[0] if len(self.classes) == 1 else None

    def __str__(self) -> str:
        return self.only or f"{self.classes[0]} to {self.classes[-1]}"


def likely_classes(chances: Mapping[str, float]) -> LikelyClasses:
    """The shortest run of classes that is at least 80% likely; of equals, the likeliest.

    `chances` has every class, best first, and adds up to 1.
    """
    names = tuple(chances)
    for length in range(1, len(names)):
        runs = [names[start : start + length] for start in range(len(names) - length + 1)]
        chance_of = {run: sum(chances[name] for name in run) for run in runs}
        likeliest = max(runs, key=chance_of.__getitem__)
        if round(chance_of[likeliest], 9) >= SURE_ENOUGH:
            return LikelyClasses(likeliest, chance_of[likeliest])
    return LikelyClasses(names, 1.0)


def percent(chance: float) -> str:
    """No estimate is certain, so none is shown as 0% or 100%. Nor is one rounded up to the 80% that names a class."""
    if chance <= 0.005:
        return "<1%"
    if round(chance, 9) < SURE_ENOUGH:
        chance = min(chance, SURE_ENOUGH - 0.01)
    return ">99%" if chance >= 0.995 else f"{chance:.0%}"

"""The weight and condition of fish. Every limit here is our own choice, and Fulton's K is recalled."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from fieldkit.scoring.fishing import Fish, fulton_k

FEWEST_TO_FIT = 10

_LEAST_K, _MOST_K = 0.5, 2.0  # as multiples of the species' usual K
_LEAST_K_OF_ANY, _MOST_K_OF_ANY = 0.05, 5.0  # thinner than a lamprey; stouter than a carp
_LEAST_POWER, _MOST_POWER = 2.0, 4.0  # a fit outside these comes from too narrow a range of lengths
_ENOUGH_SHARE, _ENOUGH_FISH = 0.8, 30  # with a weight, for their mean to stand for the rest
_MOST_SUSPECT = 0.2  # of the fish with a weight. More is a wrong unit, and nothing says whether of length or weight


def is_believable(k: float, *, is_salmonid: bool) -> bool:
    """For a fish on its own, with no others of its species to judge it by."""
    return _LEAST_K <= k <= _MOST_K if is_salmonid else _LEAST_K_OF_ANY <= k <= _MOST_K_OF_ANY


@dataclass(frozen=True)
class Build:
    """How heavy a species is for its length: log weight = a + b·log length."""

    usual_k: float
    line: tuple[float, float] | None = None  # a and b

    def is_suspect(self, fish: Fish) -> bool:
        k = fulton_k(fish)
        return k is not None and not _LEAST_K <= k / self.usual_k <= _MOST_K

    def fitted_g(self, fish: Fish) -> float | None:
        if not (self.line and fish.length_cm):
            return None
        a, b = self.line
        return math.exp(a + b * math.log(fish.length_cm))


def fit_build(fish: Sequence[Fish], *, is_salmonid: bool) -> Build:
    """A trout's K is about 1, but an eel's is 0.2 and a carp's 2, so other species are judged by their own median."""
    ks = [k for each in fish if (k := fulton_k(each))]
    build = Build(1.0 if is_salmonid or not ks else statistics.median_low(ks))
    points = [
        (math.log(each.length_cm), math.log(each.weight_g))
        for each in fish
        if each.length_cm and each.weight_g and not build.is_suspect(each)
    ]
    if len(points) < FEWEST_TO_FIT or len({length for length, _ in points}) < 2:
        return build
    b, a = statistics.linear_regression([length for length, _ in points], [weight for _, weight in points])
    return Build(build.usual_k, (a, b)) if _LEAST_POWER <= b <= _MOST_POWER else build


@dataclass(frozen=True)
class Weights:
    mean_g: float | None  # None where too few fish have a weight
    weighed: int
    fitted: int  # fish whose weight comes from their length
    condition: float | None  # the mean of Fulton's K
    suspect_rows: Sequence[int]
    is_in_doubt: bool = False  # too many are suspect for any biomass


def weigh(fish: Sequence[Fish], build: Build) -> Weights:
    """A suspect fish has a slip in its length or its weight, so it counts as the lighter of the two readings."""
    weighed = fitted = with_k = suspect = 0
    total_g = total_k = 0.0
    suspect_rows = []
    for each in fish:
        if each.is_in_wrong_unit and each.weight_g:  # or else its weight is in milligrams
            suspect += each.number
        elif build.is_suspect(each):
            suspect_rows.append(each.row)
            suspect += each.number
        elif each.weight_g:
            weighed, total_g = weighed + each.number, total_g + each.number * each.weight_g
            if k := fulton_k(each):
                with_k, total_k = with_k + each.number, total_k + each.number * k
            continue
        if fitted_g := build.fitted_g(each):
            fitted, total_g = fitted + each.number, total_g + each.number * min(fitted_g, each.weight_g or fitted_g)
    known = weighed + fitted
    is_enough = known >= min(_ENOUGH_SHARE * sum(each.number for each in fish), _ENOUGH_FISH)
    is_in_doubt = suspect > _MOST_SUSPECT * (suspect + weighed)
    mean_g = total_g / known if known and is_enough and not is_in_doubt else None
    return Weights(mean_g, weighed, fitted, total_k / with_k if with_k else None, suspect_rows, is_in_doubt)

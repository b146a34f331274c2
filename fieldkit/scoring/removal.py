"""How many fish a closed reach held, from the catches of repeated passes of equal effort.

There are k passes with catches c1 to ck. T is their sum, X is the sum of (k - i)·ci, and p is the chance that a pass
catches a fish. Carle-Strub, Seber-LeCren and the standard errors are as the R package FSA gives them; Zippin's equation
is recalled, and checked on one published case. The likelihood interval and the limits below are our own choice.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import NormalDist
from typing import Literal, NamedTuple

MethodName = Literal["carle-strub", "zippin", "seber-lecren"]
IntervalName = Literal["likelihood", "normal"]

_Z = 1.959964  # for 95%
_SUPPORT = 2  # the usual fall in log likelihood at the ends of a 95% interval: 1.92, rounded
_ENOUGH_CAUGHT = 0.9  # of the estimate
_ROUGH, _BOUNDLESS = 2, 10  # how many times the estimate its interval reaches
_BY_CHANCE = 0.05  # a rise that is rarer than this is not put down to chance

SINGLE_PASS = "there was a single pass"


class Fit(NamedTuple):
    number: float
    se: float | None
    p: float


@dataclass(frozen=True)
class Estimate:
    number: float
    se: float | None
    p: float
    low: float
    high: float

    @property
    def is_rough(self) -> bool:
        return self.high > _ROUGH * (self.number + 1)

    @property
    def has_upper_limit(self) -> bool:
        """Whether `high` is of any use to a person."""
        return self.high <= _BOUNDLESS * (self.number + 1)

    def interval_text(self, between: str = " to ") -> str:
        return f"{self.low:,.0f}" + (f"{between}{self.high:,.0f}" if self.has_upper_limit else " or more")


def _total_and_x(catches: Sequence[int]) -> tuple[int, int]:
    return sum(catches), sum((len(catches) - i) * catch for i, catch in enumerate(catches, 1))


def is_falling(catches: Sequence[int]) -> bool:
    """Whether the catch lies more in the early passes than the late. Of two or three, the last is under the first."""
    total, x = _total_and_x(catches)
    return 2 * x > (len(catches) - 1) * total


def _clear_rise(catches: Sequence[int]) -> str | None:
    """Two passes of which the later caught more than chance allows, so that the effort or the reach must have changed.

    With equal effort, a fish of either pass is at most as likely to be in the later. This is the sign test of that,
    in its normal form, with the chance shared among all the pairs of passes.
    """
    pairs = list(combinations(enumerate(catches, 1), 2))
    for (earlier, few), (later, many) in pairs:
        if many > few and NormalDist().cdf((few - many + 1) / math.sqrt(few + many)) < _BY_CHANCE / len(pairs):
            return f"pass {later} caught clearly more than pass {earlier}"
    return None


def _first_whole(start: int, holds: Callable[[int], bool]) -> int:
    """The least number from `start` for which something holds, given that it holds for all above that."""
    low, step = start, 1
    while not holds(low + step - 1):
        low, step = low + step, 2 * step
    high = low + step - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(middle) else (middle + 1, high)
    return low


def _standard_error(number: float, p: float, passes: int) -> float | None:
    q = 1 - p
    missed = q**passes
    below = (1 - missed) ** 2 - (passes * p) ** 2 * q ** (passes - 1)
    return math.sqrt(number * (1 - missed) * missed / below) if below > 0 else None


def carle_strub(catches: Sequence[int]) -> Fit:
    """The likeliest whole number, with every p taken as equally likely beforehand (Carle and Strub 1978)."""
    (total, x), k = _total_and_x(catches), len(catches)

    def is_past_the_peak(n: int) -> bool:  # in whole numbers, so that a tie is not left to rounding
        above = (n + 1) * math.prod(k * n - x - total + 1 + k - i for i in range(1, k + 1))
        return above < (n - total + 1) * math.prod(k * n - x + 2 + k - i for i in range(1, k + 1))

    number = _first_whole(total, is_past_the_peak)
    p = total / (k * number - x)
    return Fit(number, _standard_error(number, p, k), p)


def zippin(catches: Sequence[int]) -> Fit:
    """The catches must fall. q is where the expected mean of (pass - 1) is that of the fish caught."""
    total, k = sum(catches), len(catches)
    observed = sum(i * catch for i, catch in enumerate(catches)) / total
    q, above = 0.0, 1.0
    for _ in range(50):
        middle = (q + above) / 2
        expected = sum(i * middle**i for i in range(k)) / sum(middle**i for i in range(k))
        q, above = (middle, above) if expected < observed else (q, middle)
    number = total / (1 - q**k)
    return Fit(number, _standard_error(number, 1 - q, k), 1 - q)


def seber_lecren(catches: Sequence[int]) -> Fit:
    """For two passes, of which the second caught fewer."""
    first, second = catches
    fall = first - second
    return Fit(first**2 / fall, first * second * math.sqrt(first + second) / fall**2, fall / first)


METHODS: dict[str, Callable[[Sequence[int]], Fit]] = {
    "carle-strub": carle_strub,
    "zippin": zippin,
    "seber-lecren": seber_lecren,
}


def _chance_of_falling(number: int, catches: Sequence[int]) -> float:
    """That a catch of this size would fall, if the reach held `number`. The sum of the passes is near normal."""
    (total, x), k = _total_and_x(catches), len(catches)
    weights = [(1 - total / (k * number - x)) ** i for i in range(k)]
    mean = sum(i * weight for i, weight in enumerate(weights)) / sum(weights)
    variance = sum((i - mean) ** 2 * weight for i, weight in enumerate(weights)) / sum(weights)
    if not variance:
        return 1
    return NormalDist(total * mean, math.sqrt(total * variance)).cdf((total * (k - 1) - 1) / 2)


def likelihood_interval(catches: Sequence[int]) -> tuple[int, int]:
    """The 95% likelihood-ratio interval of the number, rounded outwards.

    It reaches further above the estimate than below, as the errors do, and so holds its level for small catches. The
    likelihood is averaged over p with Jeffreys' weights: Carle-Strub's even ones would stop it short where p is low.
    Only falling catches are given an estimate, and where p is low those fell partly by luck. So the upper end goes by
    the likelihood given that they fell.
    """
    (total, x), k = _total_and_x(catches), len(catches)

    def log_likelihood(n: int) -> float:
        ways = math.lgamma(n + 1) - math.lgamma(n - total + 1)
        return ways + math.lgamma(k * n - x - total + 0.5) - math.lgamma(k * n - x + 1)

    best = _first_whole(total, lambda n: log_likelihood(n + 1) < log_likelihood(n))
    limit = log_likelihood(best) - _SUPPORT
    first_inside = _first_whole(total, lambda n: n >= best or log_likelihood(n) >= limit)

    def is_too_many(n: int) -> bool:
        luck = math.log(_chance_of_falling(n, catches)) if is_falling(catches) else 0
        return log_likelihood(n) - luck < limit

    return max(total, first_inside - 1), _first_whole(best, is_too_many)


@dataclass(frozen=True)
class Estimator:
    method: MethodName = "carle-strub"
    interval: IntervalName = "likelihood"
    allow_rising: bool = False  # Carle-Strub has a figure for catches that do not fall, though its error is huge

    def obstacle(self, catches: Sequence[int]) -> str | None:
        """Why these catches give no estimate, if they do not."""
        if len(catches) == 1:
            return SINGLE_PASS
        if not any(catches):
            return "none was caught"
        if self.method == "seber-lecren" and len(catches) > 2:
            return f"Seber-LeCren is for two passes, and there were {len(catches)}"
        if self.allow_rising and self.method == "carle-strub":
            return None
        return _clear_rise(catches) if is_falling(catches) else "the catches do not fall"

    def estimate(self, catches: Sequence[int]) -> Estimate | None:
        if self.obstacle(catches):
            return None
        number, se, p = METHODS[self.method](catches)
        if self.interval == "normal" and se is not None:
            return Estimate(number, se, p, max(sum(catches), number - _Z * se), number + _Z * se)
        low, high = likelihood_interval(catches)
        return Estimate(number, se, p, min(low, math.floor(number)), max(high, math.ceil(number)))


def is_enough(catches: Sequence[int]) -> bool:
    """Whether a crew may stop: the last pass took at most half of the first, and nine tenths of the fish are out."""
    estimate = Estimator().estimate(catches)
    return bool(estimate and 2 * catches[-1] <= catches[0] and sum(catches) >= _ENOUGH_CAUGHT * estimate.number)

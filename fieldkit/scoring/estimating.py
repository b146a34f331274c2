"""A score that reads inferred cells: the real rules, applied to many draws of those cells.

The likeliest answer in every cell is not the likeliest river. It has too little variety, so its score is biased.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from fieldkit.scoring.chances import draw_fillings
from fieldkit.scoring.likely_class import SURE_ENOUGH, likely_classes
from fieldkit.scoring.method import Method
from fieldkit.scoring.result import Award, Part, Score
from fieldkit.survey.survey import Survey

_ALLOWANCE = "allowance for the inferred cells, whose real answers may differ"
_AIM = 0.94  # more than 90%, since the chances are themselves estimates; our own choice


class Interval(NamedTuple):
    middle: float
    low: float
    high: float


def central_interval(weights: Mapping[float, float]) -> Interval:
    """The median, and a 90% interval: the central run of values that holds at least 90% of the weight.

    Scores are whole numbers, so the run from the 5th to the 95th percentile may hold nearly all. It is then trimmed.
    """
    values, total = sorted(weights), sum(weights.values())
    below = [0.0]  # the share under each value
    for value in values:
        below.append(below[-1] + weights[value] / total)
    low, middle, high = (sum(share < cut - 1e-9 for share in below[1:]) for cut in (0.05, 0.5, 0.95))
    runs = [(first, last) for first in (low, min(low + 1, middle)) for last in (high, max(high - 1, middle))]
    held = {(first, last): round(below[last + 1] - below[first], 9) for first, last in runs}
    low, high = min((run for run in runs if held[run] >= 0.9), key=lambda run: abs(held[run] - _AIM))
    return Interval(values[middle], values[low], values[high])


def with_estimates(survey: Survey, methods: Sequence[Method], scores: Mapping[str, Score]) -> dict[str, Score]:
    """The scores of the answers as they stand, with an estimate in place of each that reads inferred cells."""
    names = [name for name, score in scores.items() if score.inferred and not (score.gaps or score.faults)]
    estimated = dict(scores)
    if not names:
        return estimated
    draws = [(survey.answers | filling, dict(scores)) for filling in draw_fillings(survey)]
    for method in (method for method in methods if method.rules.score in names):
        name = method.rules.score
        known: dict[tuple[str, ...], Score] = {}  # by the answers drawn for the cells that it reads
        for answers, earlier in draws:
            read = tuple(map(answers.__getitem__, scores[name].inferred))
            if read not in known:
                known[read] = method.score(answers, earlier)
            earlier[name] = known[read]
        # A draw can call for answers that the survey lacks, such as those of a riffle. It then has no score.
        whole = [
            each for _, drawn in draws if (each := drawn[name]).value is not None and not (each.gaps or each.faults)
        ]
        whole = whole or [scores[name]]
        estimated[name] = method.own_estimate(scores[name], whole) or _estimate(scores[name], whole)
        method.explain_estimate(estimated[name], estimated)
    return estimated


def _estimate(accepted: Score, draws: Sequence[Score]) -> Score:
    score = replace(accepted, notes=list(accepted.notes))
    if isinstance(accepted.value, str):  # a class alone, as the Polish status is
        places = central_interval(Counter(accepted.scale.index(str(draw.value)) for draw in draws))
        score.low, score.high = accepted.scale[int(places.low)], accepted.scale[int(places.high)]
        _give_class(score, draws)
        score.value = score.grade or score.class_range
        return score
    interval = central_interval(Counter(float(draw.value or 0) for draw in draws))
    at_the_median = [draw for draw in draws if draw.value == interval.middle]
    score.value, score.low, score.high = at_the_median[0].value, interval.low, interval.high
    _give_class(score, draws)
    if not (score.rules.is_suitability or score.rules.predicted):
        score.parts = _estimated_parts(accepted.parts, at_the_median, draws)
    elif (alone := score.rules.show(accepted.value)) != score.rules.show(score.value):
        score.notes.append(of_the_accepted_values(alone))
    return score


def of_the_accepted_values(alone: str) -> str:
    return f"Its parts are those of the accepted values, which alone give {alone}."


def chances_of_classes(grades: Iterable[str | None], scale: Sequence[str]) -> dict[str, float]:
    """The share of each class, best first, among the draws that have one. Empty if none has."""
    counts = Counter(filter(None, grades))
    return {grade: counts[grade] / counts.total() for grade in (*scale, *counts)} if counts else {}


def _give_class(score: Score, draws: Sequence[Score]) -> None:
    """The class, if enough of the draws have it; or else the range of classes that enough of them lie in."""
    score.class_chances = chances_of_classes([draw.grade for draw in draws], score.scale)
    if not score.class_chances:
        return
    likely = likely_classes(score.class_chances)
    score.grade, score.class_range = likely.only, None if likely.only else str(likely)
    # One class can have two names, such as "pristine" and "semi-natural". The same rule holds for those.
    names = Counter(draw.grade_name for draw in draws if draw.grade_name and draw.grade == likely.only)
    sure = [name for name, count in names.items() if count >= SURE_ENOUGH * len(draws)]
    score.grade_name = " or ".join(sure or sorted(names)) or None


def _estimated_parts(accepted: Sequence[Part], at_the_median: Sequence[Score], draws: Sequence[Score]) -> list[Part]:
    """Sub-scores that add up to the estimate: those of the draw with that total whose parts are nearest the means.

    The working stays that of the answers on the form, with one more line for the difference.
    """
    means = [fmean(draw.parts[place].value or 0 for draw in draws) for place in range(len(accepted))]

    def distance(draw: Score) -> float:
        return round(sum(((part.value or 0) - mean) ** 2 for part, mean in zip(draw.parts, means, strict=True)), 9)

    parts = []
    for part, typical in zip(accepted, min(at_the_median, key=distance).parts, strict=True):
        allowance = round((typical.value or 0) - (part.value or 0), 9)
        awards = [*part.awards, Award(allowance, _ALLOWANCE)] if allowance else part.awards
        parts.append(part._replace(value=typical.value, awards=awards))
    return parts

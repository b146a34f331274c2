"""A score's classes and their limits, as the methods of the PDF and of the workbook give them."""

from collections.abc import Iterable

from fieldkit.findings.scores import high_is_good, threshold_of
from fieldkit.findings.wording import class_names
from fieldkit.scoring import Score
from fieldkit.scoring.method import Classes, Method
from fieldkit.scoring.qhei import Qhei
from fieldkit.scoring.suitability import VERDICTS


def class_limits(method: Method, scores: Iterable[Score]) -> str:
    """A line for each class, best first. `scores` are any that the report holds."""
    threshold = threshold_of(method, scores)
    lines = [f"{name}{_limit(method, grade, threshold)}" for grade, name in class_names(method).items()]
    if isinstance(method, Qhei):
        lines.append(f"A headwater drains up to {method.headwater_mi2:g} square miles.")
    return "\n".join(lines) or f"none; {'higher' if high_is_good(method) else 'lower'} is better"


def _limit(method: Method, grade: str, threshold: float | None) -> str:
    if threshold is not None:
        return f": over {threshold:.2f}" if grade == VERDICTS[0] else f": {threshold:.2f} or less"
    if isinstance(method, Qhei):
        larger, headwater = (_start(method.ratings[size], grade) for size in ("larger", "headwater"))
        return f": from {larger}" + (f" (headwater {headwater})" if headwater not in ("", larger) else "")
    start = _start(method.classes, grade)
    return f": from {start}" if start else ""


def _start(classes: Classes, grade: str) -> str:
    starts = (limit for limit, each in zip(classes.limits, classes.classes, strict=True) if each.grade == grade)
    return next((f"{limit:g}" for limit in starts), "")

"""The HSI of a reach that has inferred cells: the estimate from many draws of them, as `score` gives it."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from fieldkit.hsi.fitted import Ratings
from fieldkit.hsi.reaches import Reaches
from fieldkit.scoring.estimating import central_interval, chances_of_classes, of_the_accepted_values
from fieldkit.scoring.likely_class import likely_classes
from fieldkit.scoring.marks import drawn_cells, table_of_draws
from fieldkit.scoring.suitability import VERDICTS


class Estimate(NamedTuple):
    low: float
    high: float
    verdict_range: str  # "" where one verdict is likely enough


def put_in_estimates(
    ratings: Ratings, reaches: Reaches, headings: Iterable[str], rows: set[int], rate: Callable[[Reaches], Ratings]
) -> dict[int, Estimate]:
    """Replace the index and verdict of these rows, which read inferred cells under `headings`. Gives the intervals."""
    estimates = {}
    for row, draws in drawn_cells(reaches.table, headings, reaches.form):
        if row not in rows or math.isnan(accepted := ratings.figures.hsi[row]):
            continue
        table, order = table_of_draws(reaches.table, row, draws)
        drawn = rate(replace(reaches, table=table))
        values = drawn.figures.hsi.tolist()
        if not (scored := [way for way in order if not math.isnan(values[way])]):
            continue
        interval = central_interval(Counter(values[way] for way in scored))
        ratings.figures.hsi[row], verdict_range = interval.middle, ""
        if chances := chances_of_classes([drawn.verdicts[way] for way in scored], VERDICTS):
            likely = likely_classes(chances)
            ratings.verdicts[row], verdict_range = likely.only or "", "" if likely.only else str(likely)
        if f"{accepted:.2f}" != f"{interval.middle:.2f}":
            ratings.remarks[row].append(of_the_accepted_values(f"{accepted:.2f}"))
        estimates[row] = Estimate(interval.low, interval.high, verdict_range)
    return estimates

"""Plots of a model's training data: presences against absences, and how alike the variables are."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from fieldkit.hsi.arithmetic.evidence import Spread, Tally
from fieldkit.hsi.arithmetic.saved import SavedModel
from fieldkit.hsi.arithmetic.screening import CORRELATED_FROM, Correlation
from fieldkit.hsi.model_report import weights
from fieldkit.hsi.panels import BLUE, ORANGE, class_axis, label, number_axis, panels, shared_legend
from fieldkit.writers.plots import correlation_figure


def boxplots_figure(saved: SavedModel) -> Figure:
    names = [name for name in weights(saved) if name in saved.evidence]
    figure, axes_of = panels(names, "Presences against absences: median, quartiles and extremes")
    for name, axes in axes_of.items():
        seen = saved.evidence[name]
        if isinstance(seen, Spread):
            _draw_boxes(axes, seen)
        else:
            _draw_counts(axes, seen)
        axes.set_title(label(name), fontsize=10)
    shared_legend(figure)
    return figure


def _draw_boxes(axes: Axes, seen: Spread) -> None:
    number_axis(axes, "y", (*seen.at_presences, *seen.at_absences))
    drawn = axes.boxplot(
        [seen.at_presences, seen.at_absences],
        whis=(0, 100),
        widths=0.55,
        patch_artist=True,
        medianprops={"color": "black", "linewidth": 2},
    )
    for box, colour in zip(drawn["boxes"], (BLUE, ORANGE), strict=True):
        box.set_facecolor(colour)
    axes.set_xticks([1, 2], [f"present\nn = {seen.presences:,}", f"absent\nn = {seen.absences:,}"])


def _draw_counts(axes: Axes, seen: Tally) -> None:
    """Classes have no box. Each has its share of the presences, and of the absences."""
    rows = [seen.classes.index(name) for name in class_axis(axes, seen.classes, seen)]
    sides = {"presences": (seen.presences, -0.2, BLUE), "absences": (seen.absences, 0.2, ORANGE)}
    for name, (counts, offset, colour) in sides.items():
        shares = 100 * np.array(counts)[rows] / max(sum(counts), 1)
        axes.bar(np.arange(len(rows)) + offset, shares, 0.38, color=colour, label=name)
    axes.yaxis.set_major_locator(MaxNLocator(4))
    axes.set_ylabel("% of each", fontsize=8)


def correlations_figure(pairs: Sequence[Correlation]) -> Figure:
    names = list(dict.fromkeys(name for pair in pairs for name in (pair.variable, pair.other)))
    matrix = np.full((len(names), len(names)), np.nan)
    for pair in pairs:
        one, other = names.index(pair.variable), names.index(pair.other)
        matrix[one, other] = matrix[other, one] = pair.r
    figure = correlation_figure(matrix, list(map(label, names)), "Spearman's r", outlined_from=CORRELATED_FROM)
    figure.suptitle(f"Rank correlations, outlined from {CORRELATED_FROM}")
    return figure

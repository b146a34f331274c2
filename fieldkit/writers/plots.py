"""What every plot shares: its colours, and how it is saved. No window is ever opened."""

import io
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from numpy.typing import NDArray

from fieldkit.overwrite import replacing
from fieldkit.writers.endings import PICTURES, check_ending
from fieldkit.writers.labels import LabelPlacer

_GAPS_PT = (1, 9, 18)  # between a marker and its label, the nearest first
_MOST_WITH_FIGURES = 20  # variables, above which only the outlined correlations are written out


def new_figure(width_in: float = 8, height_in: float = 5) -> Figure:
    return Figure(figsize=(width_in, height_in), dpi=130, layout="constrained")


def plain(text: str) -> str:
    """A user's text for a label, where matplotlib would read $...$ as mathematics."""
    return text.replace("$", r"\$")


def save_figure(figure: Figure, path: Path, kind: str, *, make_folder: bool = False) -> None:
    check_ending(path, PICTURES)
    with replacing(path, kind, make_folder=make_folder) as draft:
        figure.savefig(draft, format=path.suffix.lower().removeprefix("."))


def figure_png(figure: Figure) -> bytes:
    """For a page of a PDF."""
    figure.savefig(png := io.BytesIO(), format="png", dpi=200)
    return png.getvalue()


def _marks(axes: Axes) -> NDArray[np.float64]:
    """A row for each scattered marker: its x, y and radius on the page, in pixels."""
    rows = [np.zeros((0, 3))]
    for each in axes.collections:
        if isinstance(each, PathCollection):
            centres = each.get_offset_transform().transform(np.ma.filled(each.get_offsets(), np.nan))
            radii = np.sqrt(np.resize(each.get_sizes(), len(centres))) / 2 * axes.figure.dpi / 72
            rows.append(np.column_stack([centres, radii]))
    return np.vstack(rows)


def label_points(axes: Axes, xs: Iterable[float], ys: Iterable[float], labels: Iterable[str], size: float = 8) -> None:
    """Label points, the most important first. A label that finds no place clear of the others is left out.

    A label keeps off the markers where it can, if need be by standing further away on a line.
    Call this when all else is drawn, since it goes by where things lie on the page.
    """
    figure = axes.get_figure(root=True)
    assert figure
    figure.draw_without_rendering()
    legend, pixels_a_point = axes.get_legend(), figure.dpi / 72
    taken = [each.get_window_extent().extents for each in (*axes.texts, *([legend] if legend else []))]
    placer = LabelPlacer(axes.bbox.extents, _marks(axes), taken, [gap * pixels_a_point for gap in _GAPS_PT])
    style: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": size, "in_layout": False}
    for x, y, label in zip(xs, ys, labels, strict=True):
        text = axes.annotate(plain(label), (x, y), xytext=(0, 0), textcoords="offset points", **style)
        point = axes.transData.transform((x, y))
        place = placer.place(point, text.get_window_extent().padded(1).size)
        if place is None:
            text.remove()
            continue
        text.set_position(tuple(((place.x, place.y) - point) / pixels_a_point))
        if place.tie:
            end = axes.transData.inverted().transform(place.tie)
            axes.add_artist(Line2D([x, end[0]], [y, end[1]], color="0.4", linewidth=0.5, zorder=0.9, in_layout=False))


def correlation_figure(
    matrix: NDArray[np.float64], labels: Sequence[str], measure: str, *, outlined_from: float = math.inf
) -> Figure:
    """The lower half of a matrix of correlations, with the positive ones blue. The labels must be `plain` already."""
    size = len(labels) - 1
    half = np.where(np.tri(size, dtype=bool), matrix[1:, :-1], np.nan)
    has_figures = len(labels) <= _MOST_WITH_FIGURES or math.isfinite(outlined_from)
    side_in = max(3, size * (0.45 if has_figures else 0.19))
    figure = new_figure(side_in + 4, side_in + 3)
    axes = figure.add_subplot()
    cells = axes.imshow(half, cmap="RdBu", vmin=-1, vmax=1, aspect="auto", interpolation="none")
    for (row, column), r in np.ndenumerate(half):
        if is_strong := abs(r) >= outlined_from:
            axes.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, fill=False, linewidth=2, clip_on=False))
        if is_strong or (len(labels) <= _MOST_WITH_FIGURES and not math.isnan(r)):
            colour = "white" if abs(r) > 0.6 else "black"
            axes.text(column, row, f"{r:z.2f}", ha="center", va="center", fontsize=8, color=colour)
    axes.set_xticks(range(size), labels[:-1], rotation=90, fontsize=8)
    axes.set_yticks(range(size), labels[1:], fontsize=8)
    axes.spines[:].set_visible(False)
    figure.colorbar(cells, ax=axes, ticks=[-1, -0.5, 0, 0.5, 1], shrink=0.8, label=measure)
    return figure

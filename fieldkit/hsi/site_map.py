"""The map of scored reaches."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path

from fieldkit.hsi.arithmetic.curves import Floats
from fieldkit.hsi.panels import GREY, short
from fieldkit.hsi.places import UNSTATED, Places, system_name
from fieldkit.hsi.scored import FOUND_VERDICTS, Scored
from fieldkit.writers.plots import label_points, new_figure, plain
from fieldkit.writers.results import Basis
from fieldkit.writers.styles import COLOURS

_MOST_NAMED, _CROWD = 30, 200
_FOUND_MARKERS = dict(zip(FOUND_VERDICTS, "^v", strict=True))


def map_figure(scored: Scored, places: Places) -> Figure:
    """Colour for HSI, size for uncertainty, and a triangle where a low reach held the species."""
    figure, figures = new_figure(8, 7), scored.ratings.figures
    axes = figure.add_subplot()
    x, y = _map_axes(axes, places)
    ends = np.array([[np.nanmin(x), np.nanmin(y)], [np.nanmax(x), np.nanmax(y)]])
    axes.update_datalim(ends + np.array([[-0.05, -0.05], [0.15, 0.05]]) * np.ptp(ends, axis=0))  # room for names
    spread = np.nan_to_num(figures.uncertainty)
    widest = max(float(spread.max()), 0.01)
    scale = float(np.clip(8 / math.sqrt(places.placed.sum()), 0.15, 1))

    def area(uncertainty: Floats) -> Floats:
        return scale * (40 + 110 * uncertainty / widest) if spread.any() else scale * (uncertainty + 80)

    # Large marks go under small ones. Not in a crowd, where that would bury the uncertain, and often poor, reaches.
    order = np.argsort(-spread, kind="stable") if len(spread) <= _CROWD else np.arange(len(spread))
    order = order[~np.isnan(figures.hsi[order])]
    marks = axes.scatter(
        x[order],
        y[order],
        area(spread[order]),
        figures.hsi[order],
        cmap="viridis",
        vmin=0,
        vmax=1,
        ec="black",
        lw=scale**2 / 2,  # in a crowd, outlines would hide the colours
    )
    verdicts = scored.ratings.verdicts
    outlines = {verdict: _outline(marker) for verdict, marker in _FOUND_MARKERS.items()}
    circle = _outline("o")
    marks.set_paths([outlines.get(verdicts[row], circle) for row in order])
    bar = figure.colorbar(
        marks, ax=axes, label=f"HSI (suitable above the line, {scored.model.threshold:g})", shrink=0.7
    )
    bar.ax.axhline(scored.model.threshold, color=COLOURS[3], linewidth=3)
    if (unscored := np.isnan(figures.hsi) & places.placed).any():
        axes.scatter(x[unscored], y[unscored], 40 * scale, GREY, marker="x", label="no HSI")
    if (inferred := np.array([basis is Basis.INFERRED for basis in scored.bases]) & places.placed).any():
        label = "rests on inferred values"
        axes.scatter(x[inferred], y[inferred], 2 * area(spread[inferred]), "none", marker="s", ec="black", label=label)
    for verdict, marker in _FOUND_MARKERS.items():
        if ((np.array(verdicts) == verdict) & places.placed).any():
            axes.scatter([], [], 60, GREY, marker=marker, ec="black", lw=0.5, label=verdict)
    for uncertainty in np.array([0, widest / 2, widest]) if spread.any() else ():
        axes.scatter([], [], area(uncertainty), "white", ec="black", label=f"uncertainty {uncertainty:.2f}")
    if axes.get_legend_handles_labels()[1]:
        figure.legend(loc="outside lower center", ncols=3, frameon=False, borderpad=1)
    axes.set_title(f"Habitat suitability, predicted by\n{plain(short(scored.model.name, 50))}")
    lowest_first = [row for row in np.argsort(figures.hsi, kind="stable") if places.placed[row]]
    sites = dict.fromkeys((x[row], y[row], short(scored.reaches.names[row], 20)) for row in lowest_first)
    if len(sites) <= _MOST_NAMED:
        eastings, northings, names = zip(*sites, strict=True)
        label_points(axes, eastings, northings, names)
    return figure


def _outline(marker: str) -> Path:
    style = MarkerStyle(marker)
    return style.get_path().transformed(style.get_transform())


def _map_axes(axes: Axes, places: Places) -> tuple[Floats, Floats]:
    axes.ticklabel_format(useOffset=False, style="plain")
    axes.locator_params(nbins=5)
    if places.is_flat:
        system = "" if places.systems == [UNSTATED] else f", m ({system_name(places.systems[0])})"
        axes.set(xlabel=f"X{system}", ylabel=f"Y{system}")
        axes.set_aspect(1, adjustable="datalim")
        return places.x, places.y
    longitude, latitude = places.longitude_latitude()
    axes.set(xlabel="Longitude", ylabel="Latitude")
    axes.set_aspect(1 / max(math.cos(math.radians(np.nanmean(latitude))), 0.05), adjustable="datalim")
    return longitude, latitude

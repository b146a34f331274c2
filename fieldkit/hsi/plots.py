"""Plots of a fitted habitat model, and the map of scored reaches."""

import math
from itertools import pairwise
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, PercentFormatter

from fieldkit.hsi.arithmetic.coupling import WORST_FIRST
from fieldkit.hsi.arithmetic.curves import ClassCurve, Curve, Floats, Spline, Trapezoid
from fieldkit.hsi.arithmetic.ensemble import entropy
from fieldkit.hsi.arithmetic.metrics import TITLES, mean_and_sd
from fieldkit.hsi.arithmetic.saved import SavedModel
from fieldkit.hsi.model_report import weights
from fieldkit.hsi.places import UNSTATED, Places, system_name
from fieldkit.hsi.scored import Scored
from fieldkit.overwrite import together
from fieldkit.survey.form import EXTRA
from fieldkit.writers.endings import PICTURES, check_ending
from fieldkit.writers.plots import new_figure, plain, save_figure
from fieldkit.writers.results import Basis
from fieldkit.writers.styles import COLOURS

_BLUE, _ORANGE, _GREY = COLOURS[0], COLOURS[1], "#999999"
_MOST_NAMED, _CROWD = 30, 200


def _label(name: str) -> str:
    return plain(name.removeprefix(EXTRA)[:32])


def write_model_plots(folder: Path, saved: SavedModel, kind: str = "png") -> list[Path]:
    plots = {"curves": curves_figure, "support": support_figure, "metrics": metrics_figure}
    paths = [folder / f"{name}.{kind}" for name in plots]
    check_ending(paths[0], PICTURES)
    with together():
        for path, draw in zip(paths, plots.values(), strict=True):
            save_figure(draw(saved), path, "hsi plot", make_folder=True)
    return paths


def curves_figure(saved: SavedModel) -> Figure:
    model, ranked = saved.model, weights(saved)
    columns = min(len(ranked), 3 if len(ranked) <= 9 else 4)
    rows = math.ceil(len(ranked) / columns)
    figure = new_figure(max(3 * columns, 6.5), 2.4 * rows + 0.6)
    figure.suptitle(f"Suitability curves of the {model.method} model, with 95% bootstrap bands")
    figure.supylabel("Suitability")
    for number, (name, weight) in enumerate(ranked.items(), 1):
        axes = figure.add_subplot(rows, columns, number)
        _draw_curve(axes, model.curves[name])
        standing = f"support {weight:.1%}" if model.support else f"influence {weight:.2f}"
        if name in saved.training.given_curves:
            standing += ", given"
        axes.set_title(f"{_label(name)}\n{standing}", fontsize=10)
        axes.set_ylim(0, 1.08 if model.support else 1.3)
        axes.spines[["top", "right"]].set_visible(False)
    return figure


def _draw_curve(axes: Axes, curve: Curve) -> None:
    if isinstance(curve, ClassCurve):
        order = next((each for each in WORST_FIRST.values() if {*curve.classes} <= {*each}), curve.classes)
        ranked = sorted(curve.classes, key=order.index)  # the form's own order, where these are its classes
        places, names = [*map(ranked.index, curve.classes)], [plain(name[:14]) for name in curve.classes]
        axes.bar(places, curve.suitabilities, color=_BLUE, width=0.7)
        slanted = sum(map(len, names)) > 22
        axes.set_xticks(places, names, rotation=35 if slanted else 0, ha="right" if slanted else "center")
        if curve.band:
            low_edge, high_edge = curve.band
            axes.vlines(places, low_edge, high_edge, color="black")
        return
    low, high = curve.span
    middle = float(np.median(curve.knots)) if isinstance(curve, Spline) else 0
    if low >= 0 and 0 < 8 * middle < high:  # a long tail would squeeze the rest of the curve against the axis
        axes.set_xscale("symlog", linthresh=10 ** math.floor(math.log10(middle)))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{x:g}"))
        axes.set_xlabel("log scale", fontsize=8, labelpad=0)
    corners = curve.knots if isinstance(curve, Spline) else np.concatenate([curve.corners, *curve.band])
    x = np.unique(np.concatenate([np.linspace(*pair, 20) for pair in pairwise(np.sort(corners))]))
    if curve.band:
        axes.fill_between(x, *_band(curve, x), color=_BLUE, alpha=0.25, linewidth=0)
    axes.plot(x, curve(x), color=_BLUE, marker="o" if low == high else "")


def _band(curve: Trapezoid | Spline, x: Floats) -> tuple[Floats, Floats]:
    low, high = curve.band
    if isinstance(curve, Spline):
        lower, upper = (np.exp(np.interp(x, curve.knots, np.log(np.maximum(edge, 1e-9)))) for edge in curve.band)
        return lower, upper

    def between(rising: tuple[float, ...], falling: tuple[float, ...]) -> Floats:
        """The rising side from one end of the band, and the falling side from the other."""
        far = float(x.max() - x.min()) + 1
        up = Trapezoid((*rising[:2], x.max() + far, x.max() + far))
        down = Trapezoid((x.min() - far, x.min() - far, *falling[2:]))
        return np.minimum(up(x), down(x))

    return between(high, low), between(low, high)


def support_figure(saved: SavedModel) -> Figure:
    ranked = weights(saved)
    figure, places = new_figure(8, 0.32 * len(ranked) + 1.6), range(len(ranked))
    axes = figure.add_subplot(1, 2 if saved.model.support else 1, 1)
    axes.barh(places, list(ranked.values()), color=_BLUE)
    axes.set_yticks(places, list(map(_label, ranked)))
    axes.invert_yaxis()
    if saved.model.support is None:
        axes.set(title="Influence of each variable", xlabel="Standard deviation of its part in the log odds")
        return figure
    axes.axvline(0.5, color="black", linestyle="--", linewidth=1)
    axes.set(title="Support", xlabel="Models that hold the variable", xlim=(0, 1))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    beside = figure.add_subplot(1, 2, 2, sharey=axes)
    beside.barh(places, [entropy(share) for share in ranked.values()], color=_ORANGE)
    beside.set(title="Entropy", xlabel="0: the models agree; 1: they are split", xlim=(0, 1))
    beside.tick_params(labelleft=False)
    return figure


def metrics_figure(saved: SavedModel) -> Figure:
    training, figure = saved.training, new_figure(8, 4.8)
    axes, places = figure.add_subplot(), np.arange(len(TITLES))
    series = {f"{name}, cross-validated": mean_and_sd(runs) for name, runs in training.folds.items()}
    series[f"{saved.model.method}, fit to training data"] = training.fit
    for number, ((label, summary), colour) in enumerate(zip(series.items(), (_BLUE, _ORANGE, _GREY), strict=False)):
        mean, sd = (np.array([summary[part][name] for name in TITLES], dtype=float) for part in ("mean", "sd"))
        hatch = ("", "..", "//")[number]
        axes.bar(places + 0.27 * (number - 1), mean, 0.25, yerr=sd, color=colour, hatch=hatch, ec="white", label=label)
    axes.hlines(0.5, -0.45, 0.45, color="black", linestyle="--", linewidth=1, label="AUC by chance")
    axes.set_xticks(places, list(TITLES.values()))
    axes.set_ylim(top=1.05)
    axes.set(title=f"Accuracy, with folds by {_label(training.folds_by)}", ylabel="Mean and standard deviation")
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure


def map_figure(scored: Scored, places: Places) -> Figure:
    """Colour for HSI and size for uncertainty."""
    figure, figures = new_figure(8, 7), scored.ratings.figures
    axes = figure.add_subplot()
    x, y = _map_axes(axes, places)
    ends = np.array([[np.nanmin(x), np.nanmin(y)], [np.nanmax(x), np.nanmax(y)]])
    axes.update_datalim(ends + np.array([[-0.05, -0.05], [0.15, 0.05]]) * np.ptp(ends, axis=0))  # room for names
    spread = np.nan_to_num(figures.uncertainty)
    widest = max(float(spread.max()), 0.01)
    scale = float(np.clip(8 / math.sqrt(places.placed.sum()), 0.15, 1))

    def area(uncertainty: Floats) -> Floats:
        return scale * (40 + 300 * uncertainty / widest) if spread.any() else scale * (uncertainty + 120)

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
        lw=scale / 2,
    )
    bar = figure.colorbar(
        marks, ax=axes, label=f"HSI (suitable above the line, {scored.model.threshold:g})", shrink=0.7
    )
    bar.ax.axhline(scored.model.threshold, color=COLOURS[3], linewidth=3)
    if (unscored := np.isnan(figures.hsi) & places.placed).any():
        axes.scatter(x[unscored], y[unscored], 40 * scale, _GREY, marker="x", label="no HSI")
    if (inferred := np.array([basis is Basis.INFERRED for basis in scored.bases]) & places.placed).any():
        label = "rests on inferred values"
        axes.scatter(x[inferred], y[inferred], 2 * area(spread[inferred]), "none", marker="s", ec="black", label=label)
    for uncertainty in np.array([0, widest / 2, widest]) if spread.any() else ():
        axes.scatter([], [], area(uncertainty), "white", ec="black", label=f"uncertainty {uncertainty:.2f}")
    if axes.get_legend_handles_labels()[1]:
        figure.legend(loc="outside lower center", ncols=4, frameon=False, borderpad=1)
    if places.placed.sum() <= _MOST_NAMED:
        for name, east, north in {(scored.reaches.names[row], x[row], y[row]) for row in np.flatnonzero(places.placed)}:
            axes.annotate(plain(name[:20]), (east, north), (9, 6), textcoords="offset points", fontsize=8)
    axes.set_title(f"Habitat suitability, predicted by {plain(scored.model.name)}")
    return figure


def _map_axes(axes: Axes, places: Places) -> tuple[Floats, Floats]:
    axes.ticklabel_format(useOffset=False, style="plain")
    if places.is_flat:
        system = "" if places.systems == [UNSTATED] else f", m ({system_name(places.systems[0])})"
        axes.set(xlabel=f"X{system}", ylabel=f"Y{system}")
        axes.set_aspect(1, adjustable="datalim")
        return places.x, places.y
    longitude, latitude = places.longitude_latitude()
    axes.set(xlabel="Longitude", ylabel="Latitude")
    axes.set_aspect(1 / max(math.cos(math.radians(np.nanmean(latitude))), 0.05), adjustable="datalim")
    return longitude, latitude

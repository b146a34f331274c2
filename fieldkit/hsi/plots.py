"""Plots of a fitted habitat model."""

from itertools import pairwise
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from fieldkit.hsi.arithmetic.curves import ClassCurve, Floats, Spline, Trapezoid
from fieldkit.hsi.arithmetic.ensemble import entropy
from fieldkit.hsi.arithmetic.evidence import Spread, Tally
from fieldkit.hsi.arithmetic.limits import LIMITS_BELOW
from fieldkit.hsi.arithmetic.metrics import TITLES, mean_and_sd
from fieldkit.hsi.arithmetic.saved import SavedModel
from fieldkit.hsi.data_plots import boxplots_figure, correlations_figure
from fieldkit.hsi.model_report import weights
from fieldkit.hsi.panels import BLUE, GREY, ORANGE, class_axis, label, number_axis, panels, shared_legend
from fieldkit.overwrite import together
from fieldkit.writers.endings import PICTURES, check_ending
from fieldkit.writers.plots import new_figure, save_figure


def model_figures(saved: SavedModel) -> dict[str, Figure]:
    figures = {"curves": curves_figure(saved), "support": support_figure(saved), "metrics": metrics_figure(saved)}
    if saved.evidence:
        figures["boxplots"] = boxplots_figure(saved)
    if saved.training.correlations:
        figures["correlations"] = correlations_figure(saved.training.correlations)
    return figures


def write_model_plots(folder: Path, saved: SavedModel, kind: str = "png") -> list[Path]:
    check_ending(folder / f"curves.{kind}", PICTURES)
    figures = {folder / f"{name}.{kind}": figure for name, figure in model_figures(saved).items()}
    with together():
        for path, figure in figures.items():
            save_figure(figure, path, "hsi plot", make_folder=True)
    return list(figures)


def curves_figure(saved: SavedModel) -> Figure:
    model, ranked = saved.model, weights(saved)
    figure, axes_of = panels(ranked, f"Suitability curves of the {model.method} model, with 95% bootstrap bands")
    figure.supylabel("Suitability")
    for name, axes in axes_of.items():
        curve, seen = model.curves[name], saved.evidence.get(name)
        if isinstance(curve, ClassCurve):
            _draw_classes(axes, curve, seen if isinstance(seen, Tally) else None)
        else:
            _draw_curve(axes, curve, seen if isinstance(seen, Spread) else None)
        if name in model.may_limit:
            level = LIMITS_BELOW * saved.limits.usual[name]
            axes.axhline(level, color="black", linestyle=":", linewidth=1, label="may limit below this")
        standing = f"support {ranked[name]:.1%}" if model.support else f"influence {ranked[name]:.2f}"
        if name in saved.training.given_curves:
            standing += ", given"
        axes.set_title(f"{label(name)}\n{standing}", fontsize=10)
        axes.set(ylim=(-0.26 if seen else 0, 1.08 if model.support else 1.3), yticks=[0, 0.5, 1])
    shared_legend(figure)
    return figure


def _draw_classes(axes: Axes, curve: ClassCurve, seen: Tally | None) -> None:
    """Under each bar are its presences and absences, as wide as their share of the commonest class's records."""
    names = class_axis(axes, curve.classes, seen)
    rows, places = [curve.classes.index(name) for name in names], np.arange(len(names))
    axes.bar(places, np.array(curve.suitabilities)[rows], color=BLUE, width=0.7)
    axes.set_xlim(-0.6, len(names) - 0.4)  # or the bars of records would pin the first class to the axis
    if curve.band:
        low_edge, high_edge = np.array(curve.band)[:, rows]
        axes.vlines(places, low_edge, high_edge, color="black")
    if seen:
        most = max(seen.records.values())
        for counts, height, colour in ((seen.presences, -0.08, BLUE), (seen.absences, -0.19, ORANGE)):
            count_of = dict(zip(seen.classes, counts, strict=True))
            widths = [0.7 * count_of.get(name, 0) / most for name in names]
            axes.barh(height, widths, 0.08, left=places - 0.35, color=colour)


def _draw_data(axes: Axes, seen: Spread) -> None:
    """A tick for each record, or for each hundredth of many, and grey where there are too few to go by."""
    rugs = {"presences": (seen.at_presences, -0.08, BLUE), "absences": (seen.at_absences, -0.19, ORANGE)}
    for name, (points, height, colour) in rugs.items():
        axes.plot(points, np.full(len(points), height), "|", color=colour, alpha=0.6, markersize=7, label=name)
    (left, right), (low, high) = axes.get_xlim(), seen.supported
    for thin in ((left, low), (high, right)):
        axes.axvspan(*thin, color=GREY, alpha=0.25, linewidth=0, label="too few records to claim a gain")
    axes.set_xlim(left, right)


def _draw_curve(axes: Axes, curve: Trapezoid | Spline, seen: Spread | None) -> None:
    low, high = curve.span
    data = (*seen.at_presences, *seen.at_absences) if seen else ()
    number_axis(axes, "x", (*data, *(curve.knots if isinstance(curve, Spline) else curve.corners)))
    corners = curve.knots if isinstance(curve, Spline) else np.concatenate([curve.corners, *curve.band])
    corners = np.sort([*corners, min(data, default=low), max(data, default=high)])
    x = np.unique(np.concatenate([np.linspace(*pair, 20) for pair in pairwise(corners)]))
    if curve.band:
        axes.fill_between(x, *_band(curve, x), color=BLUE, alpha=0.25, linewidth=0)
    axes.plot(x, curve(x), color=BLUE, marker="o" if len(x) == 1 else "")
    if seen:
        _draw_data(axes, seen)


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
    figure, places = new_figure(9, 0.32 * len(ranked) + 1.6), range(len(ranked))
    axes = figure.add_subplot(1, 2 if saved.model.support else 1, 1)
    axes.barh(places, list(ranked.values()), color=BLUE)
    axes.set_yticks(places, list(map(label, ranked)))
    axes.invert_yaxis()
    if saved.model.support is None:
        axes.set(title="Influence of each variable", xlabel="Standard deviation of its part in the log odds")
        return figure
    axes.axvline(0.5, color="black", linestyle="--", linewidth=1)
    axes.set(title="Support", xlabel="Models that hold the variable", xlim=(0, 1))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    beside = figure.add_subplot(1, 2, 2, sharey=axes)
    beside.barh(places, [entropy(share) for share in ranked.values()], color=ORANGE)
    beside.set(title="Entropy", xlabel="0: the models agree; 1: they are split", xlim=(0, 1))
    beside.tick_params(labelleft=False)
    return figure


def metrics_figure(saved: SavedModel) -> Figure:
    training, figure = saved.training, new_figure(8, 4.8)
    axes, places = figure.add_subplot(), np.arange(len(TITLES))
    series = {f"{name}, cross-validated": mean_and_sd(runs) for name, runs in training.folds.items()}
    series[f"{saved.model.method}, fit to training data"] = training.fit
    for number, ((name, summary), colour) in enumerate(zip(series.items(), (BLUE, ORANGE, GREY), strict=False)):
        mean, sd = (np.array([summary[part][each] for each in TITLES], dtype=float) for part in ("mean", "sd"))
        hatch = ("", "..", "//")[number]
        axes.bar(places + 0.27 * (number - 1), mean, 0.25, yerr=sd, color=colour, hatch=hatch, ec="white", label=name)
    axes.hlines(0.5, -0.45, 0.45, color="black", linestyle="--", linewidth=1, label="AUC by chance")
    axes.set_xticks(places, list(TITLES.values()))
    axes.set_ylim(top=1.05)
    axes.set(title=f"Accuracy, with folds by {label(training.folds_by)}", ylabel="Mean and standard deviation")
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure

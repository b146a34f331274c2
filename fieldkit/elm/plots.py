"""The paper's plots, drawn from held-out predictions and never from training ones."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, PercentFormatter, StrMethodFormatter
from scipy.stats import binomtest, norm

from fieldkit.elm.arithmetic.network import Floats
from fieldkit.elm.chances import POOR
from fieldkit.elm.training import Assessment
from fieldkit.elm.wording import marked_target, significant
from fieldkit.overwrite import together
from fieldkit.survey.wording import counted, one_line
from fieldkit.writers.plots import correlation_figure, label_points, new_figure, plain, save_figure
from fieldkit.writers.styles import COLOURS

_ACROSS = 6  # violins in a row
_MOST_BARS = 40
_ALPHA = 0.05


def _short(text: str, most_ems: float) -> str:
    """A user's name for a label. One that is too wide loses its middle, since like names tend to differ at the end."""
    text = one_line(text)
    font, shown, kept = FontProperties(size=10), text, min(len(text), 2 * math.ceil(most_ems))
    while text_to_path.get_text_width_height_descent(shown, font, ismath=False)[0] > 10 * most_ems:
        kept -= 2
        shown = f"{text[: kept // 2 + 1]}\u2026{text[-(kept // 2) :]}"
    return plain(shown)


def _target(each: Assessment) -> str:
    return _short(each.study.target, 12)


def _title(each: Assessment, what: str) -> str:
    return f"{marked_target(each, _target(each))}\n{what}"


def _new_axes(width_in: float = 8, height_in: float = 5) -> tuple[Figure, Axes]:
    """Few ticks across, so that long numbers keep apart."""
    figure = new_figure(width_in, height_in)
    axes = figure.subplots()
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    return figure, axes


def violins(each: Assessment) -> Figure:
    study = each.study
    columns = [*zip(study.labels, study.inputs.T, strict=True), (f"Target: {study.target}", study.observed)]
    across = min(_ACROSS, len(columns))
    down = math.ceil(len(columns) / across)
    figure = new_figure(max(2.1 * across, 6), 1.5 * down + 1.2)
    for n, (label, values) in enumerate(columns, 1):
        axes, present = figure.add_subplot(down, across, n), values[~np.isnan(values)]
        if np.ptp(present):
            axes.violinplot(present, positions=[0], widths=1, showextrema=False)
        axes.hlines(np.percentile(present, [25, 75]), -0.5, 0.5, "black", ":", linewidth=0.8)
        axes.hlines(np.median(present), -0.5, 0.5, "black", "--", linewidth=0.8)
        axes.set_title(_short(label, 11.5), fontsize=8)
        axes.set_xticks([])
        axes.tick_params(labelsize=7)
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))  # an exponent above the axis would hit the title
    figure.suptitle(_title(each, "Each input on its own scale, with its median and quartiles"))
    return figure


def sweep(each: Assessment) -> Figure:
    figure, axes = _new_axes()
    for colour, marker, (name, curve) in zip(COLOURS, "osD^vP", each.sweep.items(), strict=False):
        axes.plot(list(curve), list(curve.values()), color=colour, marker=marker, markersize=4, label=name)
    if each.settings.method != "plain":
        axes.axhline(each.errors()[each.name].mae, color="black", linestyle="--", linewidth=1, label=each.name)
    axes.set(xlabel="Hidden neurons", ylabel="Cross-validated MAE", title=_title(each, "Neuron sweep of the plain ELM"))
    if axes.get_ylim()[1] > 5 * min(min(curve.values()) for curve in each.sweep.values()):
        axes.set_yscale("log")  # overfitted networks would flatten the rest
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        low, high = axes.get_ylim()
        axes.yaxis.set_minor_locator(LogLocator(subs=(1.5, 2, 3, 5, 7)))
        axes.yaxis.set_minor_formatter(StrMethodFormatter("{x:g}") if high < 20 * low else NullFormatter())
    figure.legend(loc="outside right center")
    return figure


def _dots(each: Assessment) -> dict[str, Any]:
    return {"s": 18 if len(each.residuals) < 300 else 8, "alpha": 0.6, "color": COLOURS[0], "linewidths": 0}


def observed_against_predicted(each: Assessment) -> Figure:
    (figure, axes), target, width = _new_axes(6, 6), _target(each), each.fitted.half_width_
    ends = np.percentile([each.study.observed, each.predicted], [0, 100])
    axes.fill_between(ends, ends - width, ends + width, color="0.9", label="90% interval")
    axes.plot(ends, ends, color="black", linewidth=1, label="1:1")
    axes.scatter(each.predicted, each.study.observed, **_dots(each))
    limits = ends + np.array([-0.03, 0.03]) * np.ptp(ends)
    axes.set(xlabel=f"Predicted {target}, held out", ylabel=f"Observed {target}", xlim=limits, ylim=limits)
    axes.set_title(_title(each, f"{each.name}, RMSE {significant(each.errors()[each.name].rmse)}"))
    axes.legend(loc="upper left")
    return figure


def residuals(each: Assessment) -> Figure:
    figure, axes = _new_axes()
    axes.axhline(0, color="black", linewidth=1)
    axes.scatter(each.predicted, each.residuals, **_dots(each))
    axes.set(xlabel=f"Predicted {_target(each)}", ylabel="Observed minus predicted")
    axes.set_title(_title(each, "Held-out residuals"))
    return figure


def residual_distribution(each: Assessment) -> Figure:
    (figure, axes), misses, p = _new_axes(), each.residuals, each.normality_p
    edges = np.histogram_bin_edges(misses, min(40, round(1.3 * math.sqrt(len(misses)))))
    axes.hist(misses, edges.tolist(), color=COLOURS[0], edgecolor="white")
    along = np.linspace(edges[0], edges[-1], 200)
    bell = len(misses) * (edges[1] - edges[0]) * norm.pdf(along, misses.mean(), misses.std())
    axes.plot(along, bell, color="black", label="normal, with the same mean and SD")
    test = f"Shapiro-Wilk p = {p:.2g}: {'not normal' if p < _ALPHA else 'consistent with normal'} at {_ALPHA}"
    axes.set(xlabel="Observed minus predicted", ylabel="Rows")
    axes.set_title(_title(each, f"Held-out residuals. {test}"))
    figure.legend(loc="outside lower center")
    return figure


def _bars(each: Assessment, lengths: Floats, errors: Floats | None = None) -> tuple[Figure, Axes]:
    """A bar for each input, the highest at the top. Of very many, only the longest are drawn."""
    known = np.flatnonzero(~np.isnan(lengths))
    shown = known[np.argsort(-np.abs(lengths[known]), kind="stable")[:_MOST_BARS]]
    order = shown[np.argsort(lengths[shown], kind="stable")]
    figure, axes = _new_axes(8, max(3, 1.6 + 0.22 * len(order)))
    whiskers = None if errors is None else errors[order]
    axes.barh(range(len(order)), lengths[order], xerr=whiskers, color=COLOURS[0], error_kw={"linewidth": 0.8})
    labels = each.study.labels
    axes.set_yticks(range(len(order)), [_short(labels[n], 20) for n in order], fontsize=8)
    axes.axvline(0, color="black", linewidth=0.8)
    axes.margins(y=0.01)
    if len(order) < len(lengths):
        axes.set_ylabel(f"{len(order)} of {len(lengths)} inputs")
    return figure, axes


def importance(each: Assessment) -> Figure:
    figure, axes = _bars(each, *each.importance)
    axes.set_xlabel("Rise in held-out RMSE when shuffled, with its SE")
    axes.set_title(_title(each, "Permutation importance (association, not cause)"))
    return figure


def sensitivity(each: Assessment) -> Figure:
    figure, axes = _bars(each, each.sensitivity.normalised)
    axes.set_xlabel("Sn: % change for each 1%, at the medians")
    axes.set_title(_title(each, "Sensitivity (association, not cause)"))
    return figure


def correlations(each: Assessment) -> Figure:
    """Of very many columns, only those closest to the target are drawn."""
    whole = each.correlations
    closest = np.argsort(-np.nan_to_num(np.abs(whole.to_numpy()[-1])), kind="stable")[:_MOST_BARS]
    matrix = whole.iloc[np.sort(closest), np.sort(closest)]
    size, labels = len(matrix), [_short(each.study.label(name), 16) for name in matrix.columns]
    figure = correlation_figure(matrix.to_numpy(), labels, "Pearson's r")
    which = "Correlations" if size == len(whole) else f"Correlations of the {size} columns closest to the target"
    figure.suptitle(_title(each, which))
    return figure


def calibration(each: Assessment) -> Figure:
    assert each.calibration
    found, (figure, axes) = each.calibration, _new_axes(6, 6.3)
    chances, shares = [band.chance for band in found.bands], [band.poor / band.rows for band in found.bands]
    lows, highs = np.transpose([binomtest(band.poor, band.rows).proportion_ci(0.9) for band in found.bands])
    axes.plot([0, 1], [0, 1], color="0.8", linewidth=1, label="perfect")
    axes.vlines(chances, lows, highs, color=COLOURS[0], linewidth=1, label="90% interval of the share")
    axes.scatter(chances, shares, color=COLOURS[0])
    axes.set(xlabel=f"Chance of {POOR}, held out", ylabel="Share that were so", xlim=(-0.04, 1.04), ylim=(-0.04, 1.04))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.set_title(_title(each, f"Brier score {found.brier:.3f}; the base rate's is {found.base_rate_brier:.3f}"))
    figure.legend(loc="outside lower center", ncols=2)
    label_points(axes, chances, shares, [counted(band.rows, "row") for band in found.bands])
    return figure


_OF_EITHER_MODEL: dict[str, Callable[[Assessment], Figure]] = {
    "observed": observed_against_predicted,
    "residuals": residuals,
    "residual-distribution": residual_distribution,
    "sensitivity": sensitivity,
}
_OF_THE_WHOLE_MODEL: dict[str, Callable[[Assessment], Figure]] = {
    "importance": importance,
    "correlations": correlations,
    "sweep": sweep,
    "violins": violins,
}


def figures(each: Assessment) -> Iterator[tuple[str, Figure]]:
    """Every plot of one target with its name, and then those of its reduced model."""
    for name, draw in (_OF_EITHER_MODEL | _OF_THE_WHOLE_MODEL).items():
        yield name, draw(each)
    if each.calibration:
        yield "calibration", calibration(each)
    if each.reduced:
        for name, draw in _OF_EITHER_MODEL.items():
            yield f"reduced-{name}", draw(each.reduced["slope"])


def stems(assessments: Sequence[Assessment]) -> Iterator[str]:
    """A name for each target that is safe in a file's or a sheet's, and is not that of another."""
    names = [re.sub(r"\W+", "-", each.study.target.removeprefix("extra."))[:20].strip("-") for each in assessments]
    folded = [name.casefold() for name in names]
    for n, name in enumerate(names, 1):
        yield name if name and folded.count(name.casefold()) == 1 else f"{name}{n}"


def write_plots(folder: Path, assessments: Sequence[Assessment], picture_format: str) -> None:
    with together():
        for each, stem in zip(assessments, stems(assessments), strict=True):
            for name, figure in figures(each):
                save_figure(figure, folder / f"{stem}-{name}.{picture_format}", "elm plot", make_folder=True)

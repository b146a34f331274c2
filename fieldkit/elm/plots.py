"""The paper's plots, drawn from held-out predictions and never from training ones."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter
from scipy.stats import norm

from fieldkit.elm.training import Assessment
from fieldkit.elm.wording import significant
from fieldkit.overwrite import together
from fieldkit.writers.plots import new_figure, plain, save_figure
from fieldkit.writers.styles import COLOURS

_ACROSS = 6  # violins in a row
_MOST_BARS = 40
_ALPHA = 0.05


def violins(each: Assessment) -> Figure:
    study = each.study
    columns = [*zip(study.labels, study.inputs.T, strict=True), (f"{study.target} (target)", study.observed)]
    across = min(_ACROSS, len(columns))
    down = math.ceil(len(columns) / across)
    figure = new_figure(max(1.75 * across, 6), 1.5 * down + 1)
    for n, (label, values) in enumerate(columns, 1):
        axes, present = figure.add_subplot(down, across, n), values[~np.isnan(values)]
        if np.ptp(present):
            axes.violinplot(present, positions=[0], widths=1, showextrema=False)
        axes.hlines(np.percentile(present, [25, 75]), -0.5, 0.5, "black", ":", linewidth=0.8)
        axes.hlines(np.median(present), -0.5, 0.5, "black", "--", linewidth=0.8)
        axes.set_title(plain(label if len(label) < 26 else label[:23] + "..."), fontsize=8)
        axes.set_xticks([])
        axes.tick_params(labelsize=7)
    figure.suptitle("Each input on its own scale, with its median and quartiles")
    return figure


def sweep(each: Assessment) -> Figure:
    figure = new_figure()
    axes = figure.subplots()
    for colour, marker, (name, curve) in zip(COLOURS, "osD^vP", each.sweep.items(), strict=False):
        axes.plot(list(curve), list(curve.values()), color=colour, marker=marker, markersize=4, label=name)
    if each.settings.method != "plain":
        axes.axhline(each.errors()[each.name].mae, color="black", linestyle="--", linewidth=1, label=each.name)
    target = plain(each.study.target)
    axes.set(xlabel="Hidden neurons", ylabel="Cross-validated MAE", title=f"{target}: neuron sweep of the plain ELM")
    if axes.get_ylim()[1] > 5 * min(min(curve.values()) for curve in each.sweep.values()):
        axes.set_yscale("log")  # overfitted networks would flatten the rest
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        low, high = axes.get_ylim()
        axes.yaxis.set_minor_formatter(StrMethodFormatter("{x:g}") if high < 20 * low else NullFormatter())
    figure.legend(loc="outside right center")
    return figure


def _dots(each: Assessment) -> dict[str, Any]:
    return {"s": 18 if len(each.residuals) < 300 else 8, "alpha": 0.6, "color": COLOURS[0], "linewidths": 0}


def observed_against_predicted(each: Assessment) -> Figure:
    figure, target = new_figure(6, 6), plain(each.study.target)
    axes, width = figure.subplots(), each.fitted.half_width_
    ends = np.percentile([each.study.observed, each.predicted], [0, 100])
    axes.fill_between(ends, ends - width, ends + width, color="0.9", label="90% interval")
    axes.plot(ends, ends, color="black", linewidth=1, label="1:1")
    axes.scatter(each.predicted, each.study.observed, **_dots(each))
    limits = ends + np.array([-0.03, 0.03]) * np.ptp(ends)
    axes.set(xlabel=f"Predicted {target}, held out", ylabel=f"Observed {target}", xlim=limits, ylim=limits)
    axes.set_title(f"{target}: {each.name}, RMSE {significant(each.errors()[each.name].rmse)}")
    axes.legend(loc="upper left")
    return figure


def residuals(each: Assessment) -> Figure:
    figure, target = new_figure(), plain(each.study.target)
    axes = figure.subplots()
    axes.axhline(0, color="black", linewidth=1)
    axes.scatter(each.predicted, each.residuals, **_dots(each))
    axes.set(xlabel=f"Predicted {target}", ylabel="Observed minus predicted", title=f"{target}: held-out residuals")
    return figure


def residual_distribution(each: Assessment) -> Figure:
    figure, misses, p = new_figure(), each.residuals, each.normality_p
    axes = figure.subplots()
    edges = np.histogram_bin_edges(misses, min(40, round(1.3 * math.sqrt(len(misses)))))
    axes.hist(misses, edges.tolist(), color=COLOURS[0], edgecolor="white")
    along = np.linspace(edges[0], edges[-1], 200)
    bell = len(misses) * (edges[1] - edges[0]) * norm.pdf(along, misses.mean(), misses.std())
    axes.plot(along, bell, color="black", label="normal, with the same mean and SD")
    test = f"Shapiro-Wilk p = {p:.2g}: {'not normal' if p < _ALPHA else 'consistent with normal'} at {_ALPHA}"
    axes.set(xlabel="Observed minus predicted", ylabel="Rows")
    axes.set_title(f"{plain(each.study.target)}: held-out residuals\n{test}")
    figure.legend(loc="outside lower center")
    return figure


def importance(each: Assessment) -> Figure:
    rise, error = each.importance
    order = np.argsort(rise)[-_MOST_BARS:]
    figure = new_figure(8, max(3, 1.2 + 0.22 * len(order)))
    axes = figure.subplots()
    axes.barh(range(len(order)), rise[order], xerr=error[order], color=COLOURS[0], error_kw={"linewidth": 0.8})
    axes.set_yticks(range(len(order)), [plain(each.study.labels[n][:40]) for n in order], fontsize=8)
    axes.axvline(0, color="black", linewidth=0.8)
    axes.margins(y=0.01)
    axes.set_xlabel("Rise in held-out RMSE when shuffled, with its standard error")
    axes.set_title(f"{plain(each.study.target)}: permutation importance (association, not cause)")
    return figure


PLOTS: dict[str, Callable[[Assessment], Figure]] = {
    "observed": observed_against_predicted,
    "residuals": residuals,
    "residual-distribution": residual_distribution,
    "importance": importance,
    "sweep": sweep,
    "violins": violins,
}


def stems(assessments: Sequence[Assessment]) -> Iterator[str]:
    """A name for each target that is safe in a file's or a sheet's, and is not that of another."""
    names = [re.sub(r"\W+", "-", each.study.target.removeprefix("extra."))[:20].strip("-") for each in assessments]
    folded = [name.casefold() for name in names]
    for n, name in enumerate(names, 1):
        yield name if name and folded.count(name.casefold()) == 1 else f"{name}{n}"


def write_plots(folder: Path, assessments: Sequence[Assessment]) -> list[Path]:
    paths = []
    with together():
        for each, stem in zip(assessments, stems(assessments), strict=True):
            for name, draw in PLOTS.items():
                paths.append(folder / f"{stem}-{name}.png")
                save_figure(draw(each), paths[-1], "elm plot", make_folder=True)
    return paths

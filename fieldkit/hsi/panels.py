"""What the habitat plots share: a panel for each variable, with axes whose labels have room."""

import math
from collections.abc import Collection, Sequence
from typing import Literal

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, FuncFormatter, MaxNLocator

from fieldkit.hsi.arithmetic.coupling import WORST_FIRST
from fieldkit.hsi.arithmetic.evidence import Tally
from fieldkit.survey.form import EXTRA
from fieldkit.survey.wording import one_line
from fieldkit.writers.plots import new_figure, plain
from fieldkit.writers.styles import COLOURS

BLUE, ORANGE, GREY = COLOURS[0], COLOURS[1], "#999999"

_MOST_CLASSES, _MOST_DECADES = 12, 4
_LETTERS_ACROSS = 28  # of a panel


def short(text: str, most: int) -> str:
    """The middle of a long name goes, since names often differ only in their ends."""
    text = one_line(text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-((most - 1) // 2) :]}"


def label(variable: str) -> str:
    return plain(short(variable.removeprefix(EXTRA), 26))


def panels(names: Collection[str], title: str) -> tuple[Figure, dict[str, Axes]]:
    columns = min(len(names), 3 if len(names) <= 9 else 4 if len(names) <= 24 else 6)
    rows = math.ceil(len(names) / columns)
    figure = new_figure(max(3.1 * columns, 7.5), 2.7 * rows + 1.1)
    figure.suptitle(title)
    axes_of = {name: figure.add_subplot(rows, columns, number) for number, name in enumerate(names, 1)}
    for axes in axes_of.values():
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=9)
    return figure, axes_of


def shared_legend(figure: Figure) -> None:
    handles: dict[str, Artist] = {}
    for axes in figure.axes:
        marks, names = axes.get_legend_handles_labels()
        handles.update(zip(names, marks, strict=True))
    if handles:
        figure.legend(handles.values(), list(handles), loc="outside lower center", ncols=4, frameon=False, fontsize=9)


def number_axis(axes: Axes, which: Literal["x", "y"], values: Sequence[float]) -> None:
    """A log scale where a long tail would squeeze most of the values against the axis."""
    axis, middle, high = axes.xaxis if which == "x" else axes.yaxis, float(np.median(values)), max(values)
    if min(values) >= 0 and 0 < 8 * middle < high:
        small = np.quantile([value for value in values if value > 0], 0.1)
        first, last = math.floor(math.log10(small)), math.floor(math.log10(high))
        first = max(first, last - 2 * _MOST_DECADES)
        (axes.set_xscale if which == "x" else axes.set_yscale)("symlog", linthresh=10.0**first)
        powers = range(first, last + 1, math.ceil((last + 1 - first) / _MOST_DECADES))
        axis.set_major_locator(FixedLocator([0, *(10.0**power for power in powers)]))
        axis.set_label_text("log scale", fontsize=8)
    else:
        is_long = max(len(f"{value:.6g}") for value in (min(values), high)) > 5
        axis.set_major_locator(MaxNLocator(3 if is_long else 5))
    axis.set_major_formatter(FuncFormatter(lambda number, _: f"{number:z.6g}".replace("e+0", "e")))


def class_axis(axes: Axes, classes: Sequence[str], seen: Tally | None) -> list[str]:
    """Name the classes along the x axis, and give those that are shown: of many, the commonest."""
    records = seen.records if seen else {}
    shown = sorted(classes, key=lambda name: -records.get(name, 0))[:_MOST_CLASSES]
    order = next((each for each in WORST_FIRST.values() if {*classes} <= {*each}), classes)
    shown.sort(key=order.index)  # the form's own order, where these are its classes
    names = [short(name, 12) for name in shown]
    is_crowded = (max(map(len, names)) + 1) * len(names) > _LETTERS_ACROSS
    axes.set_xticks(range(len(names)), list(map(plain, names)), rotation=90 if is_crowded else 0, fontsize=8)
    if len(shown) < len(classes):
        axes.set_xlabel(f"the commonest of {len(classes)} classes", fontsize=8)
    return shown

"""The plot of activation against cycle."""

import textwrap
from pathlib import Path

from matplotlib.figure import Figure

from fieldkit.iac.searching import Activations
from fieldkit.writers.plots import new_figure, plain, save_figure
from fieldkit.writers.styles import COLOURS

_LINE_STYLES = ("-", "--", "-.", ":")  # equal nodes lie on one another
_LABEL_WIDTH, _TITLE_WIDTH = 32, 56  # in characters


def plot_activations(activations: Activations, path: Path) -> None:
    save_figure(activation_figure(activations), path, "iac plot")


def _wrapped(text: str, width: int) -> str:
    return plain(textwrap.fill(text, width))


def activation_figure(activations: Activations) -> Figure:
    """A panel for each cluster, with a line for each of its nodes."""
    curves, cycles = activations.curves, activations.cycles
    labels = {cluster: [_wrapped(node, _LABEL_WIDTH) for node in nodes] for cluster, nodes in curves.items()}
    # A panel is as tall as its legend needs.
    heights = [max(2.7, 0.9 + sum(0.09 + 0.18 * len(label.split("\n")) for label in each)) for each in labels.values()]
    figure = new_figure(9, 0.6 + sum(heights))
    panels = figure.subplots(len(curves), squeeze=False, sharex=True, height_ratios=heights)[:, 0]
    for panel, (cluster, nodes) in zip(panels, curves.items(), strict=True):
        lines = []
        for number, history in enumerate(nodes.values()):
            style, colour = _LINE_STYLES[number % len(_LINE_STYLES)], COLOURS[number % len(COLOURS)]
            lines += panel.plot(cycles, history, style, color=colour)
        panel.axhline(0, color="0.7", linewidth=0.8, zorder=0)
        panel.set(title=_wrapped(cluster, _TITLE_WIDTH), ylabel="activation", xlim=(0, cycles[-1]))
        panel.legend(lines, labels[cluster], loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    panels[-1].set_xlabel("cycle")
    return figure

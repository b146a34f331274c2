"""The plot of activation against cycle."""

from pathlib import Path

from fieldkit.iac.searching import Activations
from fieldkit.writers.plots import new_figure, plain, save_figure
from fieldkit.writers.styles import COLOURS

_LINE_STYLES = ("-", "--", "-.", ":")  # equal nodes lie on one another


def plot_activations(activations: Activations, path: Path) -> None:
    """A panel for each cluster, with a line for each of its nodes."""
    curves, cycles = activations.curves, activations.cycles
    figure = new_figure(9, 0.6 + 2.7 * len(curves))
    panels = figure.subplots(len(curves), squeeze=False, sharex=True)[:, 0]
    for panel, (cluster, nodes) in zip(panels, curves.items(), strict=True):
        lines = []
        for number, history in enumerate(nodes.values()):
            style, colour = _LINE_STYLES[number % len(_LINE_STYLES)], COLOURS[number % len(COLOURS)]
            lines += panel.plot(cycles, history, style, color=colour)
        panel.axhline(0, color="0.7", linewidth=0.8, zorder=0)
        panel.set(title=plain(cluster), ylabel="activation", xlim=(0, cycles[-1]))
        panel.legend(lines, map(plain, nodes), loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    panels[-1].set_xlabel("cycle")
    save_figure(figure, path, "iac plot")

"""What every plot shares: its colours, and how it is saved. No window is ever opened."""

from collections.abc import Iterable
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fieldkit.overwrite import replacing
from fieldkit.writers.endings import PICTURES, check_ending

_BESIDE = ((1, 1), (1, -1), (-1, 1), (-1, -1), (1, 0), (-1, 0), (0, 1), (0, -1))


def new_figure(width_in: float = 8, height_in: float = 5) -> Figure:
    return Figure(figsize=(width_in, height_in), dpi=130, layout="constrained")


def plain(text: str) -> str:
    """A user's text for a label, where matplotlib would read $...$ as mathematics."""
    return text.replace("$", r"\$")


def save_figure(figure: Figure, path: Path, kind: str, *, make_folder: bool = False) -> None:
    check_ending(path, PICTURES)
    with replacing(path, kind, make_folder=make_folder) as draft:
        figure.savefig(draft, format=path.suffix.lower().removeprefix("."))


def label_points(axes: Axes, xs: Iterable[float], ys: Iterable[float], labels: Iterable[str], size: float = 8) -> None:
    """Label points, the most important first. A label that finds no free place beside its point is left out.

    Call this when all else is drawn, since it goes by where things lie on the page.
    """
    figure = axes.get_figure(root=True)
    assert figure
    figure.draw_without_rendering()
    legend = axes.get_legend()
    taken = [each.get_window_extent() for each in (*axes.texts, *([legend] if legend else []))]
    for x, y, label in zip(xs, ys, labels, strict=True):
        for right, up in _BESIDE:
            text = axes.annotate(
                plain(label),
                (x, y),
                xytext=(4 * right, 3 * up),
                textcoords="offset points",
                ha={1: "left", 0: "center", -1: "right"}[right],
                va={1: "bottom", 0: "center", -1: "top"}[up],
                fontsize=size,
                in_layout=False,
            )
            box = text.get_window_extent().padded(1)
            if axes.bbox.contains(*box.p0) and axes.bbox.contains(*box.p1) and not box.count_overlaps(taken):
                taken.append(box)
                break
            text.remove()

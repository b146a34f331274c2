"""What every plot shares: its colours, and how it is saved. No window is ever opened."""

from pathlib import Path

from matplotlib.figure import Figure

from fieldkit.overwrite import replacing
from fieldkit.writers.endings import PICTURES, check_ending


def new_figure(width_in: float = 8, height_in: float = 5) -> Figure:
    return Figure(figsize=(width_in, height_in), dpi=130, layout="constrained")


def plain(text: str) -> str:
    """A user's text for a label, where matplotlib would read $...$ as mathematics."""
    return text.replace("$", r"\$")


def save_figure(figure: Figure, path: Path, kind: str, *, make_folder: bool = False) -> None:
    check_ending(path, PICTURES)
    with replacing(path, kind, make_folder=make_folder) as draft:
        figure.savefig(draft, format=path.suffix.lower().removeprefix("."))

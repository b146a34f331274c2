"""Length-frequency plots."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from fieldkit.fish.populations import Census
from fieldkit.fish.tables import Histogram, histograms
from fieldkit.scoring.catch import by_size
from fieldkit.writers.plots import new_figure, plain, save_figure

_JUVENILE, _ADULT = "#8FC1D4", "#1F4E5F"
_TITLE_LETTERS = 60


def length_figure(histogram: Histogram, juvenile_cm: float) -> Figure:
    figure = new_figure(7, 4.2)
    axes, bins = figure.subplots(), histogram.bins
    juveniles, adults, _ = by_size(histogram.catch.fish, juvenile_cm)
    classes = [(juveniles, f"under {juvenile_cm:g} cm", _JUVENILE), (adults, f"{juvenile_cm:g} cm and over", _ADULT)]
    classes = [each for each in classes if each[0]]
    axes.hist(
        [[each.length_cm or 0 for each in fish] for fish, _, _ in classes],
        bins=[bins[0].from_cm, *(each.to_cm for each in bins)],
        weights=[[each.number for each in fish] for fish, _, _ in classes],
        label=[label for _, label, _ in classes],
        color=[colour for _, _, colour in classes],
        stacked=True,
        edgecolor="white",
        linewidth=0.5,
    )
    visit = histogram.visit
    where = " ".join(filter(None, (visit.site or visit.id, visit.date, visit.reference)))
    lines = (where, f"{histogram.catch.title}, {histogram.measured}")
    axes.set_title(plain("\n".join(textwrap.fill(line, _TITLE_LETTERS, max_lines=2) for line in lines)))
    axes.set(xlabel="Length (cm)", ylabel="Fish caught", xlim=(0, max(bins[-1].to_cm * 1.05, 10)))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure


def _named(census: Census) -> Iterator[tuple[str, Histogram]]:
    """A file's name for each plot: its site, date and species, and a number where those are not enough."""
    taken: set[str] = set()
    for histogram in (each for visit in census.visits for each in histograms(visit)):
        parts = (histogram.visit.site or histogram.visit.id, histogram.visit.date or "", histogram.catch.title)
        name = stem = "-".join(re.findall(r"[^\W_]+", " ".join(["lengths", *(part[:40] for part in parts)]).lower()))
        copies = 1
        while name in taken:
            copies += 1
            name = f"{stem}-{copies}"
        taken.add(name)
        yield name, histogram


def save_length_plots(census: Census, folder: Path, picture_format: str) -> list[Path]:
    """A file for each species that was measured at each visit."""
    paths = []
    for name, histogram in _named(census):
        paths.append(folder / f"{name}.{picture_format}")
        save_figure(length_figure(histogram, census.juvenile_cm), paths[-1], "fish lengths", make_folder=True)
    return paths

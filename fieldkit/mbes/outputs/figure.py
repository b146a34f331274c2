"""Pictures of seabed maps: the figure, and a preview in the terminal."""

import math
import string
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Patch
from mpl_toolkits.axes_grid1.anchored_artists import AnchoredSizeBar  # type: ignore[import-untyped]
from rich.text import Text

from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.arithmetic.rasters import NO_DATA, held_box, overview
from fieldkit.mbes.arithmetic.soundings import Box
from fieldkit.mbes.maps import SeabedMap
from fieldkit.mbes.outputs.report import CAUTION
from fieldkit.mbes.outputs.tables import colours_of
from fieldkit.survey.coordinates import crs_title
from fieldkit.survey.wording import printable
from fieldkit.writers.plots import new_figure, plain, save_figure

_TITLES = {"class": "Substrate classes", "cluster": "Terrain clusters", "agreement": "Agreement"}
_SYMBOLS = string.digits + string.ascii_letters
_PREVIEW_ROWS = 22


def _add_title_and_scale(axes: Axes, title: str, box: Box) -> None:
    """Add a title, and a scale bar under the map, where it hides nothing."""
    quarter = max(box.east - box.west, (box.north - box.south) / 2) / 4
    power = 10 ** math.floor(math.log10(quarter))
    length = max(step * power for step in (1, 2, 5) if step * power <= quarter)
    label = f"{length / 1000:g} km" if length >= 1000 else f"{length:g} m"
    below = {"bbox_to_anchor": (0, 0), "bbox_transform": axes.transAxes, "fontproperties": FontProperties(size=9)}
    axes.add_artist(
        AnchoredSizeBar(axes.transData, length, label, "upper left", frameon=False, sep=3, borderpad=0.5, **below)
    )
    axes.set(xticks=[], yticks=[])
    axes.set_title(title, loc="left", fontsize=11)


def write_figure(path: Path, maps: Sequence[SeabedMap], remark: str = "") -> None:
    """A panel for each map, and then the bathymetry. Classes, clusters and agreement give the paper's four."""
    survey = maps[0].seabed.survey
    frame, z, layers = overview(maps[0].seabed.soundings, 900, *(each.labels.ids for each in maps))
    box, rows = frame.box, len(maps) // 2 + 1
    extent = (box.west, box.east, box.south, box.north)
    panel_in = min(max(4.2 * (box.north - box.south) / (box.east - box.west), 1.8), 5.5)
    figure = new_figure(12, rows * (panel_in + 0.8) + 0.9)
    panels = figure.subplots(rows, 2).ravel()
    for letter, axes, map_, ids in zip("abc", panels, maps, layers, strict=False):
        colours, palette = colours_of(map_), np.zeros((256, 4))
        palette[: len(colours)] = to_rgba_array(colours)
        axes.imshow(palette[ids], extent=extent, interpolation="nearest")
        handles, names = [Patch(color=colour) for colour in colours], [plain(name[:30]) for name in map_.names]
        beside = {"loc": "upper left", "bbox_to_anchor": (1, 1), "ncols": len(names) // 21 + 1}
        axes.legend(handles, names, frameon=False, fontsize=9, **beside)
        _add_title_and_scale(axes, f"({letter}) {_TITLES[map_.kind]}", box)
    axes = panels[len(maps)]
    image = axes.imshow(z, extent=extent, cmap="cividis", interpolation="nearest")
    figure.colorbar(image, cax=axes.inset_axes((1.03, 0, 0.04, 1)), label="Elevation, m")
    _add_title_and_scale(axes, f"({'abcd'[len(maps)]}) Bathymetry", box)
    figure.suptitle(plain(f"Seabed of {survey.name}"), fontweight="bold")
    figure.supxlabel(plain(f"{remark}\n{CAUTION} North is up. CRS: {crs_title(survey.crs)}."), fontsize=9)
    save_figure(figure, path, f"figure of {maps[-1].kind}")


def _rows_of(ids: Array, styles: Sequence[str]) -> Text:
    text = Text(no_wrap=True)
    for row in ids.tolist():
        for id_ in row:
            if id_ == NO_DATA:
                text.append(" ")
            else:
                text.append(_SYMBOLS[id_], styles[id_])
        text.rstrip()
        text.append("\n")
    return text


def preview(map_: SeabedMap, width: int) -> Text:
    """A map in characters. Each is the commonest id there, so the picture reads without its colours too."""
    soundings = map_.seabed.soundings
    box = held_box(soundings)
    across, down = box.east - box.west, box.north - box.south
    longest = min(width / across, 2 * _PREVIEW_ROWS / down) * max(across, down)
    _, _, [ids] = overview(soundings, max(int(longest), 2), map_.labels.ids, tall=2)  # characters are tall
    styles = [
        f"{'black' if np.dot([*bytes.fromhex(colour[1:])], (0.3, 0.6, 0.1)) > 120 else 'white'} on {colour}"
        for colour in colours_of(map_)
    ]
    text = _rows_of(ids, styles)
    key = Text(no_wrap=False)
    for symbol, style, name in zip(_SYMBOLS, styles, map_.names, strict=False):
        if len(key) + len(name) + 4 > width:
            text, key = text + key + "\n", Text()
        key.append(symbol, style).append(f" {printable(name)}  ")
    return text + key

"""Figures of a seabed: its maps and its stations, on shaded relief, with coordinates and a scale."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import MaxNLocator
from mpl_toolkits.axes_grid1.anchored_artists import AnchoredSizeBar  # type: ignore[import-untyped]

from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.arithmetic.model import SeabedModel
from fieldkit.mbes.arithmetic.rasters import OUTSIDE, TOO_SMALL, overview
from fieldkit.mbes.arithmetic.soundings import Box, Frame
from fieldkit.mbes.findings import Findings
from fieldkit.mbes.maps import SeabedMap
from fieldkit.mbes.outputs.report import CAUTION, map_verdict
from fieldkit.mbes.outputs.tables import NO_CLASS, class_colours, class_table, colours_of
from fieldkit.mbes.training import MATCHED, TOO_FAR
from fieldkit.survey.coordinates import crs_title
from fieldkit.writers.plots import label_points, new_figure, plain, save_figure

_TITLES = {"class": "Substrate classes", "cluster": "Terrain clusters", "agreement": "Agreement"}
_BED_COLOUR = "#CDD2D8"
_NO_CLASS: dict[str, Any] = {"facecolor": "white", "edgecolor": "0.7", "hatch": "////", "linewidth": 0}
_OUTLINE_COLOUR = "#D5006D"
_SMALL_PART = 1 / 3  # of a survey: a classed area under this is shown close up
_CORE = 0.8  # of the classed area, which a close-up holds at the least
_PIXELS = 900
_PANEL_IN = 4.6  # a panel's longer side
_LEGEND_ROWS = 20
_MOST_NAMED = 60  # stations
_RING: dict[str, Any] = {"s": 90, "facecolors": "none", "edgecolors": "#C00000", "linewidths": 0.6, "zorder": 0.5}
_CROSS: dict[str, Any] = {"s": 30, "color": "black", "marker": "x", "linewidths": 0.8}
_LIGHT = (-0.5, 0.5, math.sqrt(0.5))  # east, north and up: from the north-west, 45 degrees high


def hillshade(z: Array, frame: Frame) -> Array:
    """How bright each cell is, about 1 for level ground. Gentle relief is exaggerated, by up to ten times."""
    if min(z.shape) < 2:
        return np.ones(z.shape)
    south, east = (np.nan_to_num(each) for each in np.gradient(z, frame.cell_y, frame.cell_x))
    steep = float(np.quantile(np.hypot(east, south)[~np.isnan(z)], 0.9))
    times = np.clip(0.4 / max(steep, 1e-9), 1, 10)
    east, south = times * east, times * south
    lit = (-east * _LIGHT[0] + south * _LIGHT[1] + _LIGHT[2]) / np.sqrt(1 + east**2 + south**2)
    return np.asarray(0.55 + 0.45 * lit.clip(0) / _LIGHT[2])


@dataclass(frozen=True)
class _Relief:
    frame: Frame
    z: Array
    shade: Array

    @classmethod
    def of(cls, frame: Frame, z: Array) -> Self:
        return cls(frame, z, hillshade(z, frame))

    @property
    def panel_in(self) -> tuple[float, float]:
        box = self.frame.box
        across, down = box.east - box.west, box.north - box.south
        return _PANEL_IN * across / max(across, down), _PANEL_IN * down / max(across, down)

    def draw(self, axes: Axes, colours: Array, title: str) -> None:
        """Shade a picture of red, green, blue and opacity, and give it a title, coordinates and a scale."""
        box = self.frame.box
        colours[..., :3] = (colours[..., :3] * self.shade[..., None]).clip(0, 1)
        colours[np.isnan(self.z)] = 1  # white, to cover any hatching
        picture = (255 * colours).astype(np.uint8)
        axes.imshow(picture, extent=(box.west, box.east, box.south, box.north), interpolation="nearest")
        axes.set_autoscale_on(False)
        axes.set_title(title, loc="left", fontsize=11)
        axes.set_xlabel("Easting, m", fontsize=8)
        axes.set_ylabel("Northing, m", fontsize=8)
        for axis, inches in zip((axes.xaxis, axes.yaxis), self.panel_in, strict=True):
            middle = [round(float(np.mean(axis.get_view_interval())))]
            if inches < 1.5:
                axis.set_ticks(middle)
            else:
                axis.set_major_locator(MaxNLocator(int(inches / 1.1) + 1, steps=[1, 2, 5, 10], min_n_ticks=1))
        axes.ticklabel_format(style="plain", useOffset=False)
        axes.tick_params(labelsize=7)
        _add_scale(axes, box)

    def draw_depths(self, axes: Axes, title: str) -> None:
        scale = ScalarMappable(Normalize(*np.nanquantile(self.z, [0.001, 0.999])), colormaps["cividis"])
        self.draw(axes, scale.to_rgba(self.z), title)
        bar_width = 0.15 / max(self.panel_in[0], 0.05)
        height = max(1, 1.5 / max(self.panel_in[1], 0.05))
        place = axes.inset_axes((1 + bar_width, 1 - height, bar_width, height))
        bar = axes.figure.colorbar(scale, cax=place, label="Elevation, m")
        bar.ax.ticklabel_format(style="plain", useOffset=False)
        bar.ax.tick_params(labelsize=8)


def _add_scale(axes: Axes, box: Box) -> None:
    quarter = (box.east - box.west) / 4
    power = 10 ** math.floor(math.log10(quarter))
    length = max(step * power for step in (1, 2, 5) if step * power <= quarter)
    label = f"{length / 1000:g} km" if length >= 1000 else f"{length:g} m"
    bar = AnchoredSizeBar(axes.transData, length, label, "lower right", pad=0.3, sep=2, fontproperties={"size": 8})
    bar.patch.set(alpha=0.75, linewidth=0)
    axes.add_artist(bar)


def _add_legend(axes: Axes, entries: Sequence[tuple[Artist, str]]) -> None:
    names = [plain(name if len(name) <= 28 else f"{name[:27]}…") for _, name in entries]
    beside: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1), "ncols": _legend_columns(len(names))}
    axes.legend([handle for handle, _ in entries], names, frameon=False, fontsize=9, **beside)


def _legend_columns(entries: int) -> int:
    return math.ceil(entries / _LEGEND_ROWS)


def _marker(colour: str) -> Line2D:
    return Line2D([], [], marker="o", linestyle="", markerfacecolor=colour, markeredgecolor="black", markersize=6)


def _draw_stations(axes: Axes, model: SeabedModel, size: float) -> bool:
    """Each in the colour of the class that was seen there. Says whether any lies on this map."""
    training = model.training
    firsts = np.unique(training.stations, return_index=True)[1]
    (x, y), (west, east), (south, north) = training.xyz[firsts, :2].T, axes.get_xlim(), axes.get_ylim()
    shown = (west <= x) & (x <= east) & (south <= y) & (y <= north)
    colours = np.array(class_colours(model.classes.names, model.classes.colours))[training.labels[firsts]]
    axes.scatter(x[shown], y[shown], size, to_rgba_array(colours[shown].tolist()), edgecolors="black", linewidths=0.4)
    return bool(shown.any())


def _page(found: Findings, title: str, reliefs: Sequence[_Relief], entries: int) -> tuple[Figure, Sequence[Axes]]:
    """A panel for each relief, two abreast, with room for legends of so many entries, and the verdict below."""
    survey, rows, columns = found.seabed.survey, math.ceil(len(reliefs) / 2), min(len(reliefs), 2)
    across, down = np.max([relief.panel_in for relief in reliefs], axis=0)
    legend_in = 2.5 * _legend_columns(entries), 0.21 * min(entries, _LEGEND_ROWS)
    width = max(columns * (max(across, 1.5) + 1.2) + rows * legend_in[0] + 0.8, 8)
    remarks = [map_verdict(found), f"{CAUTION} North is up. CRS: {crs_title(survey.crs)}."]
    lines = [line for remark in remarks for line in textwrap.wrap(remark, int(14 * width))]
    height = rows * (max(down, 1.6) + 1) + 0.5 + 0.17 * len(lines)
    figure = new_figure(width, height + rows * 2 * max(legend_in[1] - down, 0))
    figure.set_layout_engine("compressed")
    figure.suptitle(plain(textwrap.fill(f"{title} {survey.name}", int(7 * width))), fontweight="bold")
    figure.supxlabel(plain("\n".join(lines)), fontsize=9)
    return figure, figure.subplots(rows, columns, squeeze=False).ravel().tolist()


def _draw_map(axes: Axes, title: str, relief: _Relief, map_: SeabedMap, ids: Array, model: SeabedModel | None) -> None:
    colours, palette = colours_of(map_), np.zeros((256, 4))
    palette[: len(colours)] = to_rgba_array(colours)  # the rest are clear, and show the hatching behind
    relief.draw(axes, palette[ids], title)
    entries: list[tuple[Artist, str]] = [(Patch(color=c), name) for c, name in zip(colours, map_.names, strict=True)]
    if map_.counts[[OUTSIDE, TOO_SMALL]].any():
        axes.add_artist(Rectangle((0, 0), 1, 1, transform=axes.transAxes, zorder=-1, **_NO_CLASS))
        entries.append((Patch(**_NO_CLASS), "no class" if map_.counts[TOO_SMALL] else NO_CLASS[OUTSIDE]))
    if model and map_.kind == "class" and _draw_stations(axes, model, 12):
        entries.append((_marker("white"), "station, by what was seen"))
    _add_legend(axes, entries)


def _close_up(relief: _Relief, is_classed: Array) -> tuple[Box, float] | None:
    """Where to zoom in, if little of the survey has a class; and the share of the classed area that lies there.

    Far outliers are left out, since one thin strip would undo the zoom.
    """
    if not 0 < is_classed.sum() < _SMALL_PART * np.isfinite(relief.z).sum():
        return None
    frame, (rows, columns) = relief.frame, np.nonzero(is_classed)
    points = np.column_stack([frame.west + (columns + 0.5) * frame.cell_x, frame.north - (rows + 0.5) * frame.cell_y])
    distances = np.abs(points - np.median(points, axis=0)).max(axis=1)
    near = points[distances <= 1.5 * np.quantile(distances, _CORE)]
    side, whole = float(np.ptp(near, axis=0).max()), frame.box
    box = Box(*near.min(axis=0), *near.max(axis=0)).grown(max(side / 20, 5 * frame.cell_x))
    if side > 0.75 * max(whole.east - whole.west, whole.north - whole.south):
        return None
    return box, len(near) / len(points)


def _mark_close_up(axes: Axes, whole: Box, is_classed: Array, shown: Box) -> None:
    """On the whole survey: the edge of all that has a class, and a box round the close-up."""
    extent = (whole.west, whole.east, whole.south, whole.north)
    axes.contour(is_classed, [0.5], colors=_OUTLINE_COLOUR, linewidths=0.5, extent=extent, origin="upper")
    size = shown.east - shown.west, shown.north - shown.south
    axes.add_patch(Rectangle((shown.west, shown.south), *size, fill=False, linewidth=1))


def map_figure(found: Findings) -> Figure:
    """A panel for each map, and then the bathymetry. Classes, clusters and agreement give the paper's four."""
    maps, soundings = found.maps, found.seabed.soundings
    frame, z, layers = overview(soundings, _PIXELS, *(each.labels.ids for each in maps))
    whole, titles = _Relief.of(frame, z), [_TITLES[each.kind] for each in maps]
    reliefs = [whole] * (len(maps) + 1)
    is_classed = np.isfinite(z) & (layers[0] < len(maps[0].names))
    if close_up := _close_up(whole, is_classed) if maps[0].kind == "class" else None:
        box, share = close_up
        near_frame, near_z, [layers[0]] = overview(soundings, _PIXELS, maps[0].labels.ids, around=box)
        reliefs[0] = _Relief.of(near_frame, near_z)
        titles[0] += (
            ", close up" if share == 1 else f", close up\nThis holds {math.floor(100 * share)}% of the classed area"
        )
    figure, panels = _page(found, "Seabed of", reliefs, max(len(each.names) for each in maps) + 2)
    for letter, axes, title, relief, map_, ids in zip("abc", panels, titles, reliefs, maps, layers, strict=False):
        _draw_map(axes, f"({letter}) {title}", relief, map_, ids, found.model)
    key = "\nThe classed area is outlined, and (a) is boxed" if close_up else ""
    whole.draw_depths(panels[-1], f"({'abcd'[len(maps)]}) Bathymetry{key}")
    if close_up:
        _mark_close_up(panels[-1], frame.box, is_classed, reliefs[0].frame.box)
    return figure


def station_figure(found: Findings) -> Figure:
    """The stations by their class, close up; and where they lie on the whole survey."""
    model, soundings = found.model, found.seabed.soundings
    assert model
    (west, south), (east, north) = model.training.xyz[:, :2].min(axis=0), model.training.xyz[:, :2].max(axis=0)
    around = Box(west, south, east, north).grown(max((east - west) / 8, (north - south) / 8, 10 * soundings.spacing))
    near, whole = (_Relief.of(*overview(soundings, _PIXELS, around=box)[:2]) for box in (around, None))
    figure, (close_up, context) = _page(found, "Stations of", [near, whole], len(model.classes.names) + 2)
    near.draw(close_up, np.tile(to_rgba_array(_BED_COLOUR), (*near.z.shape, 1)), "(a) Substrate seen")
    whole.draw_depths(context, "(b) Bathymetry")
    _draw_stations(close_up, model, 30)
    _draw_stations(context, model, 8)
    colours, counts = class_colours(model.classes.names, model.classes.colours), class_table(model)["stations"].cells
    entries: list[tuple[Artist, str]] = [
        (_marker(colour), f"{name[:21]} ({count})")
        for colour, name, count in zip(colours, model.classes.names, counts, strict=True)
    ]
    stations = found.trained.stations if found.trained else []
    matched = [each for each in stations if each.status == MATCHED]
    wrong = [each for each in matched if each.predicted not in (None, each.observed)]
    far = [each for each in stations if each.status == TOO_FAR]
    for some, name, style in ((wrong, "wrong when held out", _RING), (far, "too far from a sounding", _CROSS)):
        if some:
            entries.append((close_up.scatter([each.x for each in some], [each.y for each in some], **style), name))
    _add_legend(close_up, entries)
    if 0 < len(matched) <= _MOST_NAMED:
        label_points(close_up, [s.x for s in matched], [s.y for s in matched], [s.name[:16] for s in matched], 7)
        [scale_bar] = (each for each in close_up.artists if isinstance(each, AnchoredSizeBar))
        for hidden in [
            each for each in close_up.texts if each.get_window_extent().overlaps(scale_bar.get_window_extent())
        ]:
            hidden.remove()
    return figure


def write_figure(path: Path, found: Findings) -> None:
    save_figure(map_figure(found), path, f"figure of {found.main_map.kind}")


def write_station_map(path: Path, found: Findings) -> None:
    save_figure(station_figure(found), path, "figure of stations")

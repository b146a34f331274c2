"""Reading backscatter or any other raster onto the cells of a survey's map, whatever its own grid and CRS."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pyproj import CRS
from rasterio import Affine
from rasterio.enums import ColorInterp, Resampling
from rasterio.errors import RasterioError
from rasterio.warp import reproject
from rasterio.windows import Window

from fieldkit.errors import FileError
from fieldkit.importers.rasters import open_raster
from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.arithmetic.layout import empty_grid
from fieldkit.mbes.arithmetic.patches import transform_of
from fieldkit.mbes.arithmetic.soundings import Frame, scratch
from fieldkit.mbes.readers.common import is_no_data
from fieldkit.mbes.readers.raster import check_esri_values, checked_transform
from fieldkit.store.soundings import SoundingSurvey
from fieldkit.survey.coordinates import convert, crs_beside, crs_title, horizontal, parse_crs
from fieldkit.survey.wording import counted, quoted, some_of

_DRIVERS = ("GTiff", "AAIGrid", "BAG")
_PIECE_CELLS = 2**22
_ANY_METRES = CRS.from_epsg(3857)  # stands for a local grid on both sides, since GDAL must be given some CRS
_BLANKS = (0, 255)  # what a mosaic in shades of grey has round its edge


@dataclass(frozen=True)
class LayerOptions:
    band: int | None = None
    crs: str | None = None  # outranks the file's own
    no_data: float | None = None


@dataclass(frozen=True)
class LayerCells:
    values: Array  # NaN in the gaps
    root_mean_squares: Array | None  # for a raster that is finer than the map
    notes: list[str]


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    if not path.is_file():
        raise FileError(f"There is no file {path}.")
    with ExitStack() as stack:
        for driver in _DRIVERS:
            try:
                dataset = stack.enter_context(open_raster(path, driver))
                break
            except (RasterioError, UnicodeError):
                continue
        else:
            raise FileError(
                f"{path} is not a GeoTIFF, an ESRI ASCII grid or a BAG, or is cut short. Export the layer as a GeoTIFF."
            )
        try:
            yield dataset
        except RasterioError as error:
            raise FileError(
                f"{path} is cut short (truncated) or damaged. Copy or export it again. GDAL says:"
                f" {error.__cause__ or error}"
            ) from None


def _band(path: Path, dataset: Any, asked: int | None, name: str, notes: list[str]) -> int:
    """The band that was asked for, else the one that is named as the layer is, else the first."""
    titles = [(title or "").casefold() for title in dataset.descriptions]
    if asked and asked > dataset.count:
        raise FileError(f"{path} has only {counted(dataset.count, 'band')}. Choose one with --band.")
    if asked or dataset.count == 1:
        return asked or 1
    if dataset.colorinterp[0] == ColorInterp.red:
        red, green, blue = dataset.read((1, 2, 3), window=Window(0, dataset.height // 2, dataset.width, 1))
        if (red != green).any() or (red != blue).any():
            raise FileError(
                f"{path} is a picture in colour, whose numbers are not measurements. Export the values themselves, or"
                " shades of grey; or choose one colour with --band."
            )
    band = next((number for number, title in enumerate(titles, 1) if name.casefold() in title), 1)
    named = f" ({some_of([quoted(title or '') for title in dataset.descriptions])})" if any(titles) else ""
    notes.append(f"Took band {band} of {dataset.count}{named}. --band chooses another.")
    return band


def _systems(path: Path, dataset: Any, survey: SoundingSurvey, given: str | None, notes: list[str]) -> tuple[CRS, CRS]:
    """The raster's CRS, and the survey's."""
    if not survey.crs:
        notes.append("The soundings have no CRS, so the layer's x and y were taken to be the same as theirs.")
        return _ANY_METRES, _ANY_METRES
    if given:
        own = parse_crs(given, "--crs")
    else:
        stated = parse_crs(dataset.crs.to_wkt(version="WKT2_2019"), path) if dataset.crs else crs_beside(path)
        own = stated or parse_crs(survey.source_crs, "The survey")
        if not stated:
            notes.append(f"{path.name} states no CRS, so it was taken to be the soundings': {crs_title(own.to_wkt())}.")
    return horizontal(own), parse_crs(survey.crs, "The survey")


def _under(frame: Frame, transform: Affine, source: CRS, target: CRS) -> tuple[Array, Array]:
    """The raster's column and row under each of a lattice of points across the map."""
    box = frame.box
    x, y = np.meshgrid(np.linspace(box.west, box.east, 21), np.linspace(box.south, box.north, 21))
    x, y = convert(target, source, x, y)
    back = ~transform
    with np.errstate(invalid="ignore"):
        return back.a * x + back.b * y + back.c, back.d * x + back.e * y + back.f


def _window(dataset: Any, columns: Array, rows: Array) -> Window | None:
    """The part of the raster that the map needs, since a mosaic may cover a whole coast."""
    if not np.isfinite(columns + rows).all():
        return None
    left, right = max(math.floor(columns.min()) - 2, 0), min(math.ceil(columns.max()) + 2, dataset.width)
    top, bottom = max(math.floor(rows.min()) - 2, 0), min(math.ceil(rows.max()) + 2, dataset.height)
    return Window(left, top, right - left, bottom - top) if left < right and top < bottom else None


def _from_corner(transform: Affine, window: Window) -> Affine:
    a, b, c, d, e, f = transform[:6]
    return Affine(a, b, c + a * window.col_off + b * window.row_off, d, e, f + d * window.col_off + e * window.row_off)


def _undeclared_blank(dataset: Any, band: int) -> float | None:
    """The 0 or 255 that fills most of the border of a picture which declares no value for its gaps."""
    if dataset.nodatavals[band - 1] is not None or dataset.dtypes[band - 1] != "uint8":
        return None
    across, down = dataset.width, dataset.height
    sides = [(0, 0, across, 1), (0, down - 1, across, 1), (0, 0, 1, down), (across - 1, 0, 1, down)]
    border = np.concatenate([dataset.read(band, window=Window(*side)).ravel() for side in sides])
    return next((blank for blank in _BLANKS if (border == blank).mean() > 0.5), None)


def _values(dataset: Any, band: int, window: Window, blank: float | None) -> Array:
    values, step = scratch((window.height, window.width), np.float32), max(_PIECE_CELLS // window.width, 1)
    for top in range(0, window.height, step):
        part = Window(window.col_off, window.row_off + top, window.width, min(step, window.height - top))
        raw = dataset.read(band, window=part, masked=True)
        gaps = np.ma.getmaskarray(raw) | is_no_data(raw.data)
        if blank is not None:
            gaps |= raw.data == blank
        values[top : top + step] = (
            np.where(gaps, np.nan, raw.data) * dataset.scales[band - 1] + dataset.offsets[band - 1]
        )
    return values


def read_layer(path: Path, name: str, survey: SoundingSurvey, frame: Frame, options: LayerOptions) -> LayerCells | None:
    """A finer raster is averaged over each cell, and any other interpolated. None if it lies off the map."""
    notes: list[str] = []
    with _opened(path) as dataset:
        if dataset.driver == "AAIGrid":
            check_esri_values(path, dataset.width * dataset.height)
        band, transform = _band(path, dataset, options.band, name, notes), checked_transform(path, dataset)
        if transform.is_degenerate:
            raise FileError(f"{path} gives its cells no size.")
        source, target = _systems(path, dataset, survey, options.crs, notes)
        columns, rows = _under(frame, transform, source, target)
        if not (window := _window(dataset, columns, rows)):
            return None
        blank = options.no_data
        if blank is None and (blank := _undeclared_blank(dataset, band)) is not None:
            notes.append(f"{blank:g} fills the border, so it was taken for a gap. --no-data names another value.")
        values = _values(dataset, band, window, blank)

        def resampled(how: Resampling, dtype: type) -> Array:
            cells = empty_grid(frame, dtype)
            reproject(
                values,
                cells,
                src_transform=_from_corner(transform, window),
                src_crs=source.to_wkt(),
                src_nodata=np.nan,
                dst_transform=transform_of(frame),
                dst_crs=target.to_wkt(),
                dst_nodata=np.nan,
                resampling=how,
            )
            return cells

        cells_along_top = math.hypot(columns[0, -1] - columns[0, 0], rows[0, -1] - rows[0, 0])
        if cells_along_top < 1.5 * frame.columns:
            return LayerCells(resampled(Resampling.bilinear, np.float32), None, notes)
        return LayerCells(resampled(Resampling.average, np.float64), resampled(Resampling.rms, np.float64), notes)

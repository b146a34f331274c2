"""GeoTIFF, BAG and ESRI ASCII grids, through rasterio."""

import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from PIL.TiffImagePlugin import ImageFileDirectory_v2
from pyproj import CRS
from rasterio.enums import ColorInterp
from rasterio.errors import RasterioError
from rasterio.windows import Window

from fieldkit.errors import FileError
from fieldkit.importers.rasters import open_raster
from fieldkit.importers.roles import Role, has_role
from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.arithmetic.soundings import Frame, scratch
from fieldkit.mbes.readers.columns import place_named
from fieldkit.mbes.readers.common import MOST_POINTS, FileSoundings, SoundingOptions, is_no_data
from fieldkit.mbes.readers.headings import direction_of, is_not_the_bed, z_candidates
from fieldkit.mbes.readers.vertical import Vertical, split_crs, vertical_in_keys
from fieldkit.survey.coordinates import crs_beside
from fieldkit.survey.wording import quoted, some_of

_PIECE_CELLS = 2**22
_KEYS_TAG = 34735
ESRI_KEYS = (b"ncols", b"nrows", b"xllc", b"yllc", b"cellsize", b"dx", b"dy", b"nodata")


def _refuse_unfit(path: Path, dataset: Any) -> None:
    if dataset.tags(ns="OVERVIEWS"):
        raise FileError(f"{path} refers to another file for its overviews. Export it again as a plain GeoTIFF.")
    if "MIN_RESOLUTION_X" in dataset.tags() or "HAS_SUPERGRIDS" in dataset.tags():
        raise FileError(
            f"{path} is a variable-resolution BAG, which would open as only a coarse overview. Export it at one"
            " resolution, as a GeoTIFF or a BAG, or as XYZ text."
        )
    coloured = dataset.colorinterp[0] in (ColorInterp.red, ColorInterp.palette)
    if dataset.dtypes[0] == "uint8" and (coloured or dataset.scales[0] == 1):
        raise FileError(
            f"{path} is a picture, in colour or shades of grey, and holds no depths. Export the bathymetry itself, as a"
            " floating-point GeoTIFF."
        )


def checked_transform(path: Path, dataset: Any) -> Any:
    """Where the cells' corners lie. GDAL has already moved a pixel-is-point file by half a cell."""
    if not dataset.transform.is_identity:
        return dataset.transform
    try:
        return rasterio.Affine.from_gdal(*_corner(*map(float, path.with_suffix(".tfw").read_bytes().split())))
    except (OSError, ValueError, TypeError):
        raise FileError(f"{path} does not say where it lies, nor does a .tfw beside it. Export a GeoTIFF.") from None


def _corner(a: float, d: float, b: float, e: float, x: float, y: float) -> tuple[float, ...]:
    """A world file's six numbers as GDAL orders them, moved from the centre of the first cell to its corner."""
    return x - (a + b) / 2, a, b, y - (d + e) / 2, d, e


def _band(path: Path, dataset: Any, names: list[str], options: SoundingOptions) -> int:
    """The band of z, counted from 0: the one asked for, else the one named as a depth, else the only one."""
    held = some_of([f"{number} {quoted(name) if name else '(no name)'}" for number, name in enumerate(names, 1)], 12)
    if options.band:
        place = place_named(options.band, names)
        if place is None or not 0 <= place < len(names):
            raise FileError(f"{path} has no band {quoted(options.band)}. Give --band one of these numbers: {held}.")
        return place
    places = z_candidates(names, options.z) or [
        place
        for place, name in enumerate(names)
        if dataset.colorinterp[place] != ColorInterp.alpha and not is_not_the_bed(name)
    ]
    if len({direction_of(names[place]) for place in places}) == 1:  # Depth outranks Depth Interpolated
        places = [place for place in places if has_role(names[place], Role.DEPTH)] or places
    if len(places) != 1:
        raise FileError(
            f"Cannot tell which band of {path} holds the depths. It has {held}. Choose by name or number, as in"
            f" --band {places[0] + 1 if places else 1}."
        )
    return places[0]


def _heights(dataset: Any, band: int) -> Array:
    scale, offset = dataset.scales[band], dataset.offsets[band]
    exact_in_float32 = dataset.dtypes[band] in ("float32", "int16", "uint16") and (scale, offset) == (1, 0)
    z = scratch(dataset.shape, np.float32 if exact_in_float32 else np.float64)
    step = max(_PIECE_CELLS // dataset.width, 1)
    for top in range(0, dataset.height, step):
        window = Window(0, top, dataset.width, min(step, dataset.height - top))
        piece = dataset.read(band + 1, window=window, masked=True)
        values = piece.astype(z.dtype).filled(np.nan)
        gaps = is_no_data(values) if scale == 1 else ~np.isfinite(values)
        z[top : top + step] = np.where(gaps, np.nan, values) * scale + offset
    return z


def check_esri_values(path: Path, cells: int) -> None:
    """Refuse words, which GDAL reads as a depth of 0, and more or fewer values than the header promises."""
    count = 0
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if not count and line.lstrip().lower().startswith(ESRI_KEYS):
                continue
            if re.sub(rb"nan|null", b"", line.lower()).translate(None, b"0123456789+-.,e \t\r\n\x1a"):
                raise FileError(f"{path}, line {number:,}, holds something that is not a number.")
            count += len(line.rstrip(b"\x1a").split())
    if count != cells:
        fault = "is cut short (truncated)" if count < cells else "has a wrong ncols or nrows"
        raise FileError(f"{path} {fault}: it holds {count:,} values, and its header promises {cells:,}.")


def _source(path: Path, dataset: Any, options: SoundingOptions) -> FileSoundings:
    _refuse_unfit(path, dataset)
    if dataset.driver == "AAIGrid":
        check_esri_values(path, dataset.width * dataset.height)
    t = checked_transform(path, dataset)
    if t.is_degenerate or not np.isfinite(t[:6]).all():
        raise FileError(f"{path} gives its cells no size.")
    west, north = min(t.c, t.c + t.a * dataset.width), max(t.f, t.f + t.e * dataset.height)
    frame = Frame(west, north, abs(t.a), abs(t.e), *dataset.shape)
    names = [name or "" for name in dataset.descriptions]
    band = _band(path, dataset, names, options)
    z = _heights(dataset, band)
    if t.b or t.d:
        if z.size > MOST_POINTS:
            raise FileError(f"{path} is rotated, and over the limit of {MOST_POINTS:,} points. Export it north up.")
        rows, columns = np.nonzero(~np.isnan(z))
        x, y = t.c + t.a * (columns + 0.5) + t.b * (rows + 0.5), t.f + t.d * (columns + 0.5) + t.e * (rows + 0.5)
        source = FileSoundings(
            path, np.column_stack([x, y, z[rows, columns]]), notes=[f"{path.name} is a rotated grid."]
        )
    else:
        source = FileSoundings(path, z[:: 1 if t.e < 0 else -1, :: 1 if t.a > 0 else -1], frame)
    source.crs = CRS.from_wkt(dataset.crs.to_wkt(version="WKT2_2019")) if dataset.crs else crs_beside(path)
    source.parts = [f"band {number}, {name}" if name else f"band {number}" for number, name in enumerate(names, 1)]
    source.headings, source.uses, source.band_unit = names, {"z": band}, dataset.units[band] or ""
    if dataset.driver == "GTiff":
        source.vertical = vertical_in_keys(_geo_keys(path))
        if source.band_unit == split_crs(source.crs)[1].unit:  # GDAL copies the system's unit to each band
            source.band_unit = ""
    if dataset.driver == "BAG":  # the format fixes the sign, even under a system of depths, and metres are its rule
        source.vertical = Vertical(_bag_datum(dataset), direction="up")
        source.band_unit = source.band_unit or ("" if source.crs and source.crs.is_compound else "m")
    return source


def _geo_keys(path: Path) -> dict[int, int]:
    """A GeoTIFF's keys as they are written. GDAL passes over the key for the unit of z if the system has a code."""
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        start = file.read(16)
        if start.startswith(b"MM\0+"):  # Pillow cannot read a big-endian BigTIFF
            return {}
        tags = ImageFileDirectory_v2(start if start.startswith(b"II+") else start[:8])
        file.seek(tags.next)
        tags.load(file)
        numbers = np.ravel(tags.get(_KEYS_TAG, ())).tolist()
    entries = zip(numbers[4::4], numbers[5::4], numbers[7::4], strict=False)
    return {key: code for key, kept_in_tag, code in entries if not kept_in_tag}


def _bag_datum(dataset: Any) -> str:
    metadata = " ".join(f"{key}={value}" for key, value in dataset.tags(ns="xml:BAG").items())
    found = re.search(r'VERT_CS\["([^"]+)"|<verticalDatum>\s*<[^>]+>\s*<code>([^<]+)', metadata)
    return (found[1] or found[2]).strip() if found else ""


def read_raster(path: Path, driver: str, options: SoundingOptions) -> FileSoundings:
    try:
        with open_raster(path, driver) as dataset:
            return _source(path, dataset, options)
    except (RasterioError, UnicodeError) as error:
        kind = {"GTiff": "a GeoTIFF", "AAIGrid": "an ESRI ASCII grid", "BAG": "a BAG"}[driver]
        raise FileError(
            f"{path} is cut short (truncated), damaged or not {kind}. Copy or export it again. GDAL says:"
            f" {error.__cause__ or error}"
        ) from None

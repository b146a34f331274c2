"""Reading one or more files of soundings as one survey, in metres, with z positive up."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from pyproj import CRS

from fieldkit.errors import FileError
from fieldkit.file_kinds import kind_of
from fieldkit.importers.gis_layers import GIS_FORMATS
from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.arithmetic.layout import as_grid, empty_grid, gridded, scattered_spacing
from fieldkit.mbes.arithmetic.soundings import Cloud, Frame, Grid, Soundings
from fieldkit.mbes.readers.axes import settled
from fieldkit.mbes.readers.common import MOST_POINTS, FileSoundings, SoundingOptions
from fieldkit.mbes.readers.las import read_las
from fieldkit.mbes.readers.raster import ESRI_KEYS, read_raster
from fieldkit.mbes.readers.report import ColumnUse, column_uses
from fieldkit.mbes.readers.text import read_text
from fieldkit.survey import coordinates
from fieldkit.survey.wording import as_argument, counted, quoted

_DRIVERS = {
    (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"): "GTiff",
    (b"\x89HDF",): "BAG",
}


@dataclass(frozen=True)
class Reading:
    soundings: Soundings
    crs: CRS | None
    source_crs: CRS | None
    source_z: str
    source_z_units: str
    vertical_datum: str
    notes: list[str]
    columns: list[ColumnUse]
    unusual: list[str]


def _refuse_other_kinds(path: Path, start: bytes) -> None:
    """Name a file that is in none of the formats which are read. Text is often given a workbook's ending."""
    kind = kind_of(path.with_suffix("") if path.suffix.lower() == ".gz" else path)
    if gis := GIS_FORMATS.get(path.suffix.lower()):
        kind = f"a {gis} file"
    if start.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")) and kind in (None, "a workbook"):
        raise FileError(f"{path} is {kind or 'a ZIP archive'}. Save the soundings as CSV, or unzip them.")
    if kind in ("a raster", "a LAS point cloud"):
        raise FileError(f"{path} is named as {kind}, but is damaged or zipped. Unzip it, or copy or export it again.")
    if kind == "a sonar's raw recording":
        raise FileError(
            f"{path} is {kind} ({path.suffix}), which needs processing in sonar software. Export the cleaned soundings"
            " from there as XYZ text or a GeoTIFF."
        )
    if kind not in (None, "a workbook"):
        raise FileError(f"{path} is {kind}, which is not read as soundings. Export them as XYZ text or a GeoTIFF.")


def _read_file(path: Path, options: SoundingOptions) -> FileSoundings:
    """Read a file in the format that its first bytes show, whatever it is called."""
    try:
        with path.open("rb") as file:
            start = file.read(64)
        driver = next((driver for marks, driver in _DRIVERS.items() if start.startswith(marks)), None)
        if driver == "BAG" and kind_of(path) not in (None, "a raster"):  # NetCDF and others are HDF files too
            driver = None
        if driver:
            return read_raster(path, driver, options)
        if start.removeprefix(BOM_UTF8).lstrip().lower().startswith(ESRI_KEYS[:5]):
            if start.startswith(BOM_UTF8):
                raise FileError(f"{path} starts with a byte-order mark, which a grid may not have. Save it as ANSI.")
            return read_raster(path, "AAIGrid", options)
        if start.startswith(b"LASF"):
            return read_las(path)
        _refuse_other_kinds(path, start)
        source = read_text(path, options, zipped=start.startswith(b"\x1f\x8b"))
        return source if options.crs else replace(source, crs=coordinates.crs_beside(path))
    except FileNotFoundError:
        raise FileError(f"There is no file {path}.") from None
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror or error}.") from None


def _in_metres(source: FileSoundings, target: CRS | None) -> FileSoundings:
    if not source.crs or not target or source.crs == target:
        return source
    own, factor = coordinates.metric_crs(source.crs, *source.middle())
    notes = [*source.notes, f"Converted from {coordinates.crs_title(source.crs.to_wkt())}."]
    if factor and own == target and (frame := source.frame):
        west, north, cell_x, cell_y = (factor * feet for feet in (frame.west, frame.north, frame.cell_x, frame.cell_y))
        return replace(source, frame=Frame(west, north, cell_x, cell_y, frame.rows, frame.columns), notes=notes)
    xyz = source.points()
    if factor and own == target:
        xyz[:, :2] *= factor
    else:
        xyz[:, 0], xyz[:, 1] = coordinates.convert(source.crs, target, xyz[:, 0], xyz[:, 1])
    if not np.isfinite(xyz).all():
        raise FileError(f"{source.path} has positions that are impossible in {quoted(source.crs.name, 60)}.")
    return replace(source, values=xyz, frame=None, notes=notes)


def _mosaic(sources: Sequence[FileSoundings], notes: list[str]) -> Grid | None:
    """One grid, if every file is a grid and their cells line up. Where they overlap, the earlier file is kept."""
    frames = [source.frame for source in sources if source.frame]
    if len(frames) < len(sources):
        return None
    if len(frames) == 1:
        return Grid(sources[0].values, frames[0])
    west, north = min(frame.west for frame in frames), max(frame.north for frame in frames)
    cell = np.array([frames[0].cell_x, -frames[0].cell_y])
    edges = (np.array([frame.box for frame in frames]).reshape(-1, 2, 2) - (west, north)) / cell
    whole = np.rint(edges).astype(int).reshape(-1, 4).tolist()
    sizes = [(bottom - top, right - left) for left, bottom, right, top in whole]
    if np.abs(edges - np.rint(edges)).max() > 0.01 or sizes != [source.values.shape for source in sources]:
        notes.append("The grids' cells do not line up, so they are held as scattered soundings.")
        return None
    _, rows, columns, _ = map(max, zip(*whole, strict=True))
    frame = replace(frames[0], west=west, north=north, rows=rows, columns=columns)
    z, overlap = empty_grid(frame, np.result_type(*(source.values for source in sources)).type), 0
    for source, (left, bottom, right, top) in zip(sources, whole, strict=True):
        gaps = np.isnan(z[top:bottom, left:right])
        overlap += int(np.count_nonzero(~gaps & ~np.isnan(source.values)))
        np.copyto(z[top:bottom, left:right], source.values, where=gaps)
    if overlap:
        notes.append(f"The files overlap in {counted(overlap, 'cell')}, where the earlier file is kept.")
    return Grid(z, frame)


def _arranged(xyz: Array, grid_m: float | None, notes: list[str]) -> Soundings:
    if len(xyz) > MOST_POINTS:
        raise FileError(f"That is over the limit of {MOST_POINTS:,} points in a survey. Split it.")
    if not np.ptp(xyz[:, :2], axis=0).any():
        raise FileError("Every sounding has the same x and y. Check the file's columns.")
    if grid_m:
        notes.append(f"Gridded {counted(len(xyz), 'sounding')} at {grid_m:g} m, by the median z in each cell.")
        return gridded(xyz, grid_m)
    if grid := as_grid(xyz):
        notes.append("The points are the nodes of a grid, and are held as one.")
        return grid
    cloud = Cloud.of(xyz, scattered_spacing(xyz))
    if cloud.spacing < 0.25:
        notes.append("These soundings are dense, so the default radii are small. For wider ones, use --grid.")
    return cloud


def _one_datum(sources: Sequence[FileSoundings]) -> str:
    """The vertical datum that the files share. A step between two would be mapped as a feature of the bed."""
    stated = [source for source in sources if source.vertical.datums]
    if not stated:
        return ""
    first = max(stated, key=lambda source: len(source.vertical.datums))
    name = first.vertical.name
    if other := next((source for source in stated if source.vertical.differs_from(first.vertical)), None):
        raise FileError(
            f"The files have different vertical datums: {name} in {first.path}, and {other.vertical.name} in"
            f" {other.path}. Import them separately, under two names."
        )
    if silent := next((source for source in sources if not source.vertical.datums), None):
        raise FileError(
            f"{first.path} is measured from {name}, but {silent.path} states no vertical datum. If it has the same one,"
            f" add --datum {as_argument(name)}. If not, import them separately."
        )
    return name


def _refuse_idle_options(sources: Sequence[FileSoundings], options: SoundingOptions) -> None:
    """An option that no file heeds would leave the user thinking that it had been."""
    if options.band and all("x" in source.uses for source in sources):
        raise FileError("Only a raster has bands. Leave out --band; a table's columns are chosen with --columns.")
    if options.columns and not any(source.is_table for source in sources):
        raise FileError("Only a table has columns. Leave out --columns; a raster's band is chosen with --band.")


def read_soundings(paths: Sequence[Path], options: SoundingOptions | None = None) -> Reading:
    options = options or SoundingOptions()
    distinct = {path.resolve(): path for path in paths}.values()
    try:
        return as_one_survey((_read_file(path, options) for path in distinct), options)
    except MemoryError:
        raise FileError("These soundings do not fit in memory. Import a part of them, or export a grid.") from None


def as_one_survey(parts: Iterable[FileSoundings], options: SoundingOptions) -> Reading:
    sources = [settled(part, options) for part in parts]
    _refuse_idle_options(sources, options)
    first = sources[0]
    if unplaced := next((s for s in sources if not s.crs and any(other.crs for other in sources)), None):
        raise FileError(f"{unplaced.path} has no CRS, and other files have. If they all share one, give --crs.")
    datum = _one_datum(sources)
    target = None
    if first.crs:
        target, _ = coordinates.metric_crs(first.crs, *first.middle())
    sources = [_in_metres(source, target) for source in sources]
    notes = list(dict.fromkeys(note for source in sources for note in source.notes))
    soundings: Soundings | None = None if options.grid_m else _mosaic(sources, notes)
    if soundings is None:
        xyz = sources[0].points() if len(sources) == 1 else np.concatenate([each.points() for each in sources])
        soundings = _arranged(xyz, options.grid_m, notes)
    signs = " and ".join(sorted({source.z for source in sources}))
    units = " and ".join(sorted({source.z_unit.name for source in sources}))
    unusual = [each for source in sources for each in source.unusual]
    return Reading(soundings, target, first.crs, signs, units, datum, notes, column_uses(sources), unusual)

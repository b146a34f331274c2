"""Reading one or more files of soundings as one survey, in metres, with z positive up."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from pyproj import CRS

from fieldkit.errors import FileError
from fieldkit.importers.roles import length_unit
from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.arithmetic.layout import DEEPEST_M, as_grid, empty_grid, find_strays, gridded, scattered_spacing
from fieldkit.mbes.arithmetic.soundings import Cloud, Frame, Grid, Soundings
from fieldkit.mbes.readers.common import METRES_IN, MOST_POINTS, FileSoundings, SoundingOptions
from fieldkit.mbes.readers.las import read_las
from fieldkit.mbes.readers.raster import ESRI_KEYS, read_raster
from fieldkit.mbes.readers.text import read_text
from fieldkit.survey import coordinates
from fieldkit.survey.wording import counted, quoted

_RAW = {
    **dict.fromkeys((".all", ".kmall", ".wcd", ".kmwcd"), "raw Kongsberg sonar data"),
    ".s7k": "raw Teledyne Reson sonar data",
    ".xtf": "raw sonar data in Triton's XTF",
    ".gsf": "raw sonar data in the Generic Sensor Format",
    ".hsx": "raw HYPACK sonar data",
    ".csar": "a CARIS surface",
}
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
    columns_taken: list[str]


def _read_file(path: Path, options: SoundingOptions) -> FileSoundings:
    """Read a file in the format that its first bytes show, whatever it is called."""
    try:
        with path.open("rb") as file:
            start = file.read(64)
        if raw := _RAW.get(Path(path.name.lower().removesuffix(".gz")).suffix):
            raise FileError(
                f"{path} is {raw} ({path.suffix}), which needs processing in sonar software. Export the cleaned"
                " soundings from there as XYZ text or a GeoTIFF."
            )
        if driver := next((driver for marks, driver in _DRIVERS.items() if start.startswith(marks)), None):
            return read_raster(path, driver)
        if start.removeprefix(BOM_UTF8).lstrip().lower().startswith(ESRI_KEYS[:5]):
            if start.startswith(BOM_UTF8):
                raise FileError(f"{path} starts with a byte-order mark, which a grid may not have. Save it as ANSI.")
            return read_raster(path, "AAIGrid")
        if start.startswith(b"LASF"):
            return read_las(path)
        if start.startswith(b"PK\3\4"):
            raise FileError(f"{path} is a workbook or a zip file. Save the soundings as CSV, or unzip them.")
        source = read_text(path, options, zipped=start.startswith(b"\x1f\x8b"))
        return source if options.crs else replace(source, crs=coordinates.crs_beside(path))
    except FileNotFoundError:
        raise FileError(f"There is no file {path}.") from None
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror or error}.") from None


def _without_strays(source: FileSoundings, drop: bool) -> FileSoundings:
    heights = source.heights
    if np.isnan(np.fmax.reduce(heights, axis=None, initial=np.nan)):
        raise FileError(" ".join([f"{source.path} holds no soundings.", *source.notes]))
    limit = DEEPEST_M / METRES_IN["ft"]  # the units are not settled yet
    strays = (heights > limit) | (heights < -limit)
    if not source.frame:
        strays |= find_strays(source.values)
    if not (count := int(strays.sum())):
        return source
    if source.frame:
        rows, columns = np.nonzero(strays)
        x, y, z = source.frame.points(rows, columns, heights[strays])[0]
    else:
        x, y, z = source.values[strays.argmax()]
    where = f"x {x:.12g}, y {y:.12g}, z {z:.8g}"
    found = f"{counted(count, 'stray sounding')}, far from all the rest; the first is at {where}"
    if not drop or count == np.count_nonzero(~np.isnan(heights)):
        raise FileError(f"{source.path} has {found}. Correct the file, or leave strays out with --drop-strays.")
    if source.frame:
        heights[strays] = np.nan
    values = source.values if source.frame else source.values[~strays]
    return replace(source, values=values, notes=[*source.notes, f"Left out {found}."])


def _middle(source: FileSoundings) -> tuple[float, float]:
    if source.frame:
        box = source.frame.box
        return (box.west + box.east) / 2, (box.south + box.north) / 2
    x, y = np.quantile(source.values[:: len(source.values) // 10_000 + 1, :2], 0.5, axis=0, method="lower")
    return float(x), float(y)


def _settle_crs(source: FileSoundings, options: SoundingOptions) -> None:
    """Set the horizontal CRS. The vertical part of a CRS gives the datum and the units of z."""
    local = (options.crs or "").lower() == "local"
    given = coordinates.parse_crs(options.crs, "--crs") if options.crs and not local else None
    if (
        source.crs
        and options.crs
        and (not given or coordinates.horizontal(given) != coordinates.horizontal(source.crs))
    ):
        source.notes.append(f"--crs outranks {quoted(source.crs.name, 60)}, which {source.path.name} states.")
        source.crs = None
    for stated in filter(None, (source.crs, given)):
        for part in stated.sub_crs_list[1:]:
            source.vertical_datum = source.vertical_datum or part.name
            source.z_units = source.z_units or length_unit(part.axis_info[0].unit_name)
    crs = given or source.crs
    if crs and not crs.is_engineering:
        source.crs = coordinates.horizontal(crs)
        source.notes += coordinates.check_place(source.path, source.crs, *_middle(source))
        source.z_units = source.z_units or length_unit(source.crs.axis_info[0].unit_name)
        return
    source.crs = None
    corners = np.reshape(source.frame.box, (2, 2)) if source.frame else source.values
    if not (local or crs) and coordinates.looks_like_degrees(corners[:, 0], corners[:, 1]):
        raise FileError(
            f"{source.path} has no CRS, and its x and y look like degrees of longitude and latitude. Give --crs, such"
            " as --crs EPSG:4326; or --crs local if they are metres from an origin of your own."
        )


def _z_direction(source: FileSoundings, stated: str | None) -> str:
    """Which way z is positive. It is never guessed: a wrong sign turns bumps into hollows, and shows no other way."""
    low, high = (extreme.reduce(source.heights, axis=None) for extreme in (np.fmin, np.fmax))
    if direction := stated or source.z or ("up" if high <= 0 and low < 0 else None):
        return direction
    raise FileError(
        f"The depth sign of {source.path} is ambiguous: z runs from {low:.6g} to {high:.6g}. Give --z down if these are"
        " depths, positive downwards, or --z up if they are elevations."
    )


def _in_metres(source: FileSoundings, target: CRS | None) -> FileSoundings:
    if not source.crs or not target or source.crs == target:
        return source
    own, factor = coordinates.metric_crs(source.crs, *_middle(source))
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


def _prepared(source: FileSoundings, options: SoundingOptions) -> FileSoundings:
    """Without strays, with its CRS settled, and with z in metres, positive up."""
    if options.swap_xy:
        source = replace(source, values=np.ascontiguousarray(source.points()[:, [1, 0, 2]]), frame=None)
    source = _without_strays(source, options.drop_strays)
    _settle_crs(source, options)
    source.z, source.z_units = _z_direction(source, options.z), options.z_units or source.z_units or "m"
    if source.z == "down" and np.fmax.reduce(source.heights, axis=None) < 0:
        source.notes.append(f"Every z in {source.path.name} is negative, so --z down puts the bed above the datum.")
    if (factor := METRES_IN[source.z_units] * (1 if source.z == "up" else -1)) != 1:
        heights = source.heights
        heights *= factor
    return source


def read_soundings(paths: Sequence[Path], options: SoundingOptions | None = None) -> Reading:
    options = options or SoundingOptions()
    distinct = {path.resolve(): path for path in paths}.values()
    return as_one_survey((_read_file(path, options) for path in distinct), options)


def as_one_survey(parts: Iterable[FileSoundings], options: SoundingOptions) -> Reading:
    sources = [_prepared(part, options) for part in parts]
    first = sources[0]
    if unplaced := next((s for s in sources if not s.crs and any(other.crs for other in sources)), None):
        raise FileError(f"{unplaced.path} has no CRS, and other files have. If they all share one, give --crs.")
    datums = sorted({source.vertical_datum for source in sources} - {""})
    if len(datums) > 1:
        raise FileError(f"The files have different vertical datums: {', '.join(datums)}. Import them separately.")
    target = None
    if first.crs:
        target, _ = coordinates.metric_crs(first.crs, *_middle(first))
    sources = [_in_metres(source, target) for source in sources]
    notes = list(dict.fromkeys(note for source in sources for note in source.notes))
    soundings: Soundings | None = None if options.grid_m else _mosaic(sources, notes)
    if soundings is None:
        xyz = sources[0].points() if len(sources) == 1 else np.concatenate([each.points() for each in sources])
        soundings = _arranged(xyz, options.grid_m, notes)
    signs, units = (" and ".join(sorted({getattr(each, key) for each in sources})) for key in ("z", "z_units"))
    taken = list(dict.fromkeys(source.columns_taken for source in sources if source.columns_taken))
    return Reading(soundings, target, first.crs, signs, units, "".join(datums), notes, taken)

"""The files that a command is asked for. They are checked before the calculation, and written together after it."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from fieldkit.errors import FileError
from fieldkit.mbes.findings import Findings
from fieldkit.mbes.maps import SeabedFeatures, describe
from fieldkit.mbes.outputs.points import STREAMED, write_feature_points, write_points
from fieldkit.mbes.outputs.polygons import write_patches
from fieldkit.mbes.outputs.rasters import companions, write_feature_raster, write_map
from fieldkit.mbes.outputs.report import map_verdict
from fieldkit.mbes.outputs.stations import check_station_file, write_stations
from fieldkit.mbes.outputs.workbook import write_workbook
from fieldkit.mbes.surveys import Seabed
from fieldkit.mbes.training import save_seabed_model
from fieldkit.overwrite import check_outputs, together
from fieldkit.progress import Progress
from fieldkit.writers.endings import (
    DOCUMENTS,
    GEOPACKAGE,
    PICTURES,
    RASTERS,
    REPORTS,
    WORKBOOKS,
    check_ending,
    has_ending,
)

ProgressBars = Callable[[str], AbstractContextManager[Progress | None]]  # opens a bar for the step that it is told of


def no_bars(doing: str) -> AbstractContextManager[None]:
    return nullcontext()


def _check_free(paths: Sequence[Path], seabed: Seabed, inputs: Iterable[Path | None] = ()) -> None:
    """No path is a folder, another output, or one of the files that the results come from."""
    for path in paths:
        if path.is_dir():
            raise FileError(f"Cannot write {path}: it is a folder.")
    sources = [*seabed.survey.files, *(layer.file for layer in seabed.survey.layers)]
    check_outputs(paths, [seabed.store_path, *map(Path, sources), *inputs])


@dataclass(frozen=True)
class ModelFiles:
    model: Path | None = None
    stations: Path | None = None
    figure: Path | None = None
    report: Path | None = None

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.model, self.stations, self.figure, self.report) if path]

    def check(self, seabed: Seabed, inputs: Iterable[Path | None] = ()) -> None:
        check_station_file(self.stations, seabed)
        check_ending(self.figure, PICTURES)
        check_ending(self.report, REPORTS)
        _check_free(self.paths, seabed, inputs)

    def write(self, found: Findings) -> list[Path]:
        with together():
            if self.model and found.model:
                save_seabed_model(self.model, found.model)
            if self.stations and found.trained:
                write_stations(self.stations, found.trained, found.seabed)
            if self.figure:
                from fieldkit.mbes.outputs.figure import write_station_map  # matplotlib's figures are slow to load

                write_station_map(self.figure, found)
            if self.report:
                _write_report(self.report, found)
        return self.paths


@dataclass(frozen=True)
class MapFiles:
    out: Path | None = None  # a GeoTIFF, or any of the other four
    points: Path | None = None
    polygons: Path | None = None
    figure: Path | None = None
    report: Path | None = None

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.out, self.points, self.polygons, self.figure, self.report) if path]

    @property
    def asks_for_map(self) -> bool:
        return not all(path == self.report or has_ending(path, WORKBOOKS) for path in self.paths)

    def check(self, seabed: Seabed, inputs: Iterable[Path | None] = ()) -> None:
        check_ending(self.out, (*RASTERS, *STREAMED, *GEOPACKAGE, *PICTURES, *WORKBOOKS))
        check_ending(self.points, STREAMED)
        check_ending(self.polygons, GEOPACKAGE)
        check_ending(self.figure, PICTURES)
        check_ending(self.report, REPORTS)
        beside = companions(self.out) if self.out and has_ending(self.out, RASTERS) else ()
        _check_free([*self.paths, *beside], seabed, inputs)

    def write(self, found: Findings, progress: ProgressBars = no_bars) -> list[Path]:
        written = []
        with together():
            for path in self.paths:
                with progress("Writing") as advance:
                    if path == self.report:  # a PDF by any other option is only the figure
                        _write_report(path, found)
                        written.append(path)
                    else:
                        written += _write_by_ending(path, found, advance)
        return written


def _write_report(path: Path, found: Findings) -> None:
    if has_ending(path, DOCUMENTS):
        from fieldkit.mbes.outputs.document import write_pdf_report  # matplotlib's figures are slow to load

        write_pdf_report(path, found)
    else:
        write_workbook(path, found)


def _write_by_ending(path: Path, found: Findings, progress: Progress | None) -> list[Path]:
    if has_ending(path, RASTERS):
        return write_map(path, found.main_map, map_verdict(found))
    if has_ending(path, PICTURES):
        from fieldkit.mbes.outputs.figure import write_figure  # matplotlib's figures are slow to load

        write_figure(path, found)
    elif has_ending(path, GEOPACKAGE):
        write_patches(path, found.main_map, map_verdict(found))
    elif has_ending(path, WORKBOOKS):
        write_workbook(path, found)
    else:
        write_points(path, found.classes, found.clusters, progress)
    return [path]


def save_features(
    path: Path,
    seabed: Seabed,
    radii_m: Sequence[float],
    *,
    extras: bool = False,
    terrain: bool = False,
    bpi_m: Sequence[float] = (),
    threads: int | None = None,
    progress: ProgressBars = no_bars,
) -> SeabedFeatures:
    """Work out the features in the form that the file needs, and write them."""
    check_ending(path, (*RASTERS, *STREAMED))
    _check_free([path], seabed)
    is_raster = has_ending(path, RASTERS)
    with progress("Working out features") as advance:
        features = describe(
            seabed,
            radii_m,
            extras=extras,
            terrain=terrain,
            bpi_m=bpi_m,
            for_raster=is_raster,
            threads=threads,
            progress=advance,
        )
    with progress("Writing") as advance:
        if is_raster:
            write_feature_raster(path, features)
        else:
            write_feature_points(path, features, advance)
    return features

"""What the `mbes` commands share: their options, and the checking and writing of their files."""

from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fieldkit import overwrite
from fieldkit.errors import AnswerError, FileError
from fieldkit.shell.options import listed
from fieldkit.shell.printing import print_json, print_text, progress, say

if TYPE_CHECKING:
    from fieldkit.mbes.outputs.workbook import Findings
    from fieldkit.writers.text import Line


class Direction(StrEnum):
    up = "up"
    down = "down"


class Units(StrEnum):
    m = "m"
    ft = "ft"
    us_ft = "us-ft"


class Classifier(StrEnum):
    forest = "forest"
    knn = "knn"
    svm = "svm"
    bayes = "bayes"
    adaboost = "adaboost"
    boosting = "boosting"


CLASSIFIERS = f"{', '.join(Classifier)}."


def metres(text: str) -> float:
    from fieldkit.survey.numbers import parse_number

    try:
        length = float(parse_number(text))
    except AnswerError as error:
        raise typer.BadParameter(f"{error}.") from None
    if not 1e-3 <= length <= 1e6:
        raise typer.BadParameter(f"{text} is not a length from 0.001 to 1,000,000 m.")
    return length


def radii_of(text: str | None) -> tuple[float, ...]:
    return tuple(map(metres, listed(text)))


def counts_of(text: str) -> range:
    low, _, high = (part.strip() for part in text.partition("-"))
    if not (low.isdecimal() and (high or low).isdecimal() and 2 <= int(low) <= int(high or low) <= 20):
        raise typer.BadParameter("Give --clusters a number from 2 to 20, or a range such as 2-7.")
    return range(int(low), int(high or low) + 1)


def classifiers_of(text: str) -> list[str]:
    known = [each.value for each in Classifier]
    names = {"all": known, "none": []}.get(text, listed(text))
    if not set(names) <= set(known):
        raise typer.BadParameter(f"Give --classifiers all, none, or some of {CLASSIFIERS}")
    return names


def length_option(flag: str, help_: str) -> Any:
    return typer.Option(flag, parser=metres, metavar="METRES", help=help_)


def file_option(help_: str) -> Any:
    return typer.Option(metavar="FILE", help=help_)


Name = Annotated[str, typer.Argument(metavar="NAME", help="The name that the soundings were imported under.")]
Radii = Annotated[
    str | None, typer.Option(metavar="METRES", help="One or more, as 2.5,10. Default: 2, 5, 10 and 20 spacings.")
]
Threads = Annotated[int | None, typer.Option(min=1, max=256, metavar="N", help="Default: one for each core.")]
MapOut = Annotated[Path | None, file_option("The map (.tif), or a line for each sounding (.csv).")]
Points = Annotated[Path | None, file_option("Also write a line for each sounding (.csv).")]
FigureOut = Annotated[Path | None, file_option("Draw the maps beside the bathymetry (.png, .svg, .pdf).")]
Report = Annotated[Path | None, file_option("Write a workbook of the results (.xlsx).")]
Preview = Annotated[bool | None, typer.Option("--preview/--no-preview", help="Draw the map. Default: in a terminal.")]
Counts = Annotated[str, typer.Option(metavar="N", help="How many, or a range for BIC to choose from.")]
STATIONS = "CSV or XLSX, with longitude and latitude or x and y, and a substrate."
Label = Annotated[str | None, typer.Option(metavar="COL", help="The substrate column. Default: class, substrate...")]
Positions = Annotated[str | None, typer.Option(metavar="X,Y", help="The stations' position columns, east first.")]
StationsCrs = Annotated[str | None, typer.Option(metavar="CRS", help="Default: WGS 84 for degrees, else the survey's.")]
Preset = Annotated[str | None, typer.Option(metavar="NAME", help="cidco: the paper's six classes, with its ids.")]
Within = Annotated[float | None, length_option("--within", "Station to sounding. Default: 3, or one spacing if more.")]
AllSoundings = Annotated[
    bool, typer.Option("--all-soundings", help="Train on every sounding that near, as the paper did.")
]
Block = Annotated[float | None, length_option("--block", "A validation block's side. Default: 100, or the top radius.")]
Repeats = Annotated[int, typer.Option(min=3, max=100, metavar="N", help="How many block origins to validate with.")]

FEATURE_FILES = (".tif", ".tiff", ".csv")
_SUFFIXES = {
    "points": (".csv",),
    "figure": (".png", ".svg", ".pdf"),
    "report": (".xlsx",),
    "stations-out": (".geojson", ".csv", ".xlsx"),
}
MAPS = (*FEATURE_FILES, *_SUFFIXES["figure"], *_SUFFIXES["report"])


def is_raster(path: Path) -> bool:
    return path.suffix.lower() in (".tif", ".tiff")


def check_outputs(
    outputs: Mapping[str, Path | None],
    inputs: Iterable[Path | str | None],
    *,
    out: Sequence[str] = MAPS,
    map_: bool = True,
) -> None:
    """Before a long calculation: each file can be written, and none is an input or another output."""
    from fieldkit.mbes.outputs.report import companions

    files: list[Path] = []
    for option, path in outputs.items():
        if path is None:
            continue
        if (suffixes := _SUFFIXES.get(option, out)) and path.suffix.lower() not in suffixes:
            raise FileError(f"Cannot tell what to write for {path}. End --{option} with one of {' '.join(suffixes)}")
        if path.is_dir():
            raise FileError(f"Cannot write {path}: it is a folder.")
        files += [path, *(companions(path).values() if map_ and is_raster(path) else ())]
    overwrite.check_outputs(files, [Path(path) for path in inputs if path])


@overwrite.together()
def write_maps(found: "Findings", outputs: Mapping[str, Path | None]) -> list[Path]:
    """A file's ending says what it gets. A GeoTIFF gets the agreement, else the one map that was made."""
    from fieldkit.mbes.outputs.figure import write_figure
    from fieldkit.mbes.outputs.points import write_points
    from fieldkit.mbes.outputs.rasters import write_map
    from fieldkit.mbes.outputs.report import NOT_SUBSTRATE
    from fieldkit.mbes.outputs.validation import verdict
    from fieldkit.mbes.outputs.workbook import write_workbook

    maps, written = [each for each in (found.classes, found.clusters, found.agreement) if each], []
    for option, path in outputs.items():
        if path is None:
            continue
        with progress(f"Writing --{option}") as advance:
            if is_raster(path):
                written += write_map(path, maps[-1])
                continue
            if path.suffix.lower() in _SUFFIXES["figure"]:
                write_figure(path, maps, verdict(found.model) if found.model else NOT_SUBSTRATE)
            elif path.suffix.lower() in _SUFFIXES["report"]:
                write_workbook(path, found)
            else:
                write_points(path, found.classes, found.clusters, advance)
        written.append(path)
    return written


def show_preview(found: "Findings", wanted: bool | None, as_json: bool) -> None:
    from rich.console import Console

    from fieldkit.mbes.outputs.figure import preview

    console = Console(stderr=as_json, highlight=False)
    map_ = found.agreement or found.classes or found.clusters
    if map_ and (console.is_terminal and not as_json if wanted is None else wanted):
        console.print(preview(map_, min(console.width - 1, 120)), end="\n\n")


def finish(data: Mapping[str, Any], lines: Iterable["Line"], written: Sequence[Path], as_json: bool) -> None:
    if as_json:
        print_json({**data, "written": [str(path) for path in written]})
    else:
        print_text(lines)
    if written:
        say(f"Wrote {', '.join(map(str, written))}.")

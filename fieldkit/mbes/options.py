"""What the `mbes` commands share: their options, and how they end."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fieldkit.errors import AnswerError, ModelError
from fieldkit.mbes import choices
from fieldkit.shell.options import listed
from fieldkit.shell.printing import print_json, print_text, say

if TYPE_CHECKING:
    from fieldkit.writers.results import ResultTable
    from fieldkit.writers.text import Line

CLASSIFIERS = f"{', '.join(choices.Classifier)}."


@contextmanager
def as_usage_error() -> Iterator[None]:
    """For the checks in `choices`: on the command line, what they refuse is a mistake in an option."""
    try:
        yield
    except ModelError as error:
        raise typer.BadParameter(str(error)) from None


def size_or_zero(text: str) -> float:
    from fieldkit.survey.numbers import parse_number

    try:
        size = float(parse_number(text))
    except AnswerError as error:
        raise typer.BadParameter(f"{error}.") from None
    if size < 0:
        raise typer.BadParameter(f"{text} is below 0.")
    return size


def metres(text: str) -> float:
    with as_usage_error():
        return choices.length_m(size_or_zero(text))


def radii_of(text: str | None) -> list[float]:
    return [metres(radius) for radius in listed(text)]


def length_option(flag: str, help_: str) -> Any:
    return typer.Option(flag, parser=metres, metavar="METRES", help=help_)


def file_option(help_: str) -> Any:
    return typer.Option(metavar="FILE", help=help_)


Name = Annotated[str, typer.Argument(metavar="NAME", help="The name that the soundings were imported under.")]
Radii = Annotated[
    str | None, typer.Option(metavar="METRES", help="One or more, as 2.5,10. Default: 2, 5, 10 and 20 spacings.")
]
Threads = Annotated[
    int | None, typer.Option(min=1, max=choices.MOST_THREADS, metavar="N", help="Default: one for each core.")
]
MapOut = Annotated[Path | None, file_option("The map (.tif), its polygons (.gpkg) or its soundings (.csv).")]
Points = Annotated[Path | None, file_option("Also write a line for each sounding (.csv).")]
Polygons = Annotated[Path | None, file_option("Also write each patch with its area (.gpkg).")]
MinPatch = Annotated[
    float | None, typer.Option(parser=size_or_zero, metavar="M2", help="Merge smaller patches into their neighbours.")
]
Extrapolate = Annotated[bool, typer.Option("--extrapolate", help="Also class the bed that is unlike every station's.")]
Force = Annotated[bool, typer.Option("--force", help="Map with a model no better than the commonest class.")]
Noise = Annotated[
    float | None,
    typer.Option(
        parser=size_or_zero, metavar="METRES", help="Relief within this is one cluster. Default: the survey's."
    ),
]
AllFeatures = Annotated[bool, typer.Option("--all-features", help="Cluster on all 16 features, as the paper did.")]
Predictors = Annotated[
    str, typer.Option(metavar="NAMES", help="all, or some of shape (the paper's 16), depth, terrain and the layers.")
]
Terrain = Annotated[bool, typer.Option("--terrain", help="Add depth, slope, BPI, VRM and the layers.")]
Bpi = Annotated[
    str | None, typer.Option(metavar="METRES", help="The fine and broad radii, as 20,150. Default: 10 and 30 spacings.")
]
Buffer = Annotated[
    float | None,
    typer.Option(
        parser=size_or_zero, metavar="METRES", help="Between training and test stations. Default: half a block."
    ),
]
FigureOut = Annotated[Path | None, file_option("Draw the maps beside the bathymetry (.png, .svg, .pdf).")]
Report = Annotated[Path | None, file_option("Write a report of the results (.xlsx or .pdf).")]
Preview = Annotated[bool | None, typer.Option("--preview/--no-preview", help="Draw the map. Default: in a terminal.")]
Counts = Annotated[str, typer.Option(metavar="N", help="How many, or a range for BIC to choose from.")]
STATIONS = "A table or GIS file, with a position and a substrate for each."
Label = Annotated[str | None, typer.Option(metavar="COL", help="The substrate column. Default: class, substrate...")]
Positions = Annotated[str | None, typer.Option(metavar="X,Y", help="The stations' position columns, east first.")]
StationsCrs = Annotated[str | None, typer.Option(metavar="CRS", help="Default: WGS 84 for degrees, else the survey's.")]
Preset = Annotated[str | None, typer.Option(metavar="NAME", help="cidco: the paper's six classes, with its ids.")]
Within = Annotated[float | None, length_option("--within", "Station to sounding. Default: 3, or one spacing if more.")]
AllSoundings = Annotated[
    bool, typer.Option("--all-soundings", help="Train on every sounding that near, as the paper did.")
]
Block = Annotated[float | None, length_option("--block", "A validation block's side. Default: 100, or the top radius.")]
Repeats = Annotated[
    int,
    typer.Option(
        min=choices.FEWEST_REPEATS,
        max=choices.MOST_REPEATS,
        metavar="N",
        help="How many block origins to validate with.",
    ),
]


def finish(
    data: Mapping[str, Any], blocks: Iterable["Line | ResultTable"], written: Sequence[Path], as_json: bool
) -> None:
    if as_json:
        print_json({**data, "written": [str(path) for path in written]})
    else:
        print_text(blocks)
    if written:
        say(f"Wrote {', '.join(map(str, written))}.")

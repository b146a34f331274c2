"""The commands that apply a model to reaches: scoring them, and joining them to stations."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from fieldkit.errors import AnswerError
from fieldkit.shell.options import (
    DayFirst,
    Db,
    DecimalComma,
    Encoding,
    Json,
    Sheet,
    SurveyNames,
    TableFile,
    key_values,
    listed,
    read_table_file,
)
from fieldkit.shell.printing import print_json, print_json_list, print_text, progress, say
from fieldkit.shell.stores import existing_store, store_path

if TYPE_CHECKING:
    from fieldkit.hsi.reaches import Reaches
    from fieldkit.hsi.scoring import AnyModel
    from fieldkit.importers import ImportOptions
    from fieldkit.importers.datatable import DataTable
    from fieldkit.store import Store

ModelOption = Annotated[
    Path | None,
    typer.Option("--model", metavar="MODEL", help="A fitted model. Default: the project's HSI, as in 'score'."),
]
Untrained = Annotated[bool, typer.Option("--untrained", help="Pass over a fitted model that is switched on.")]
Crs = Annotated[str | None, typer.Option(metavar="CODE", help="The system of x and y columns, such as EPSG:31370.")]
XIs = Annotated[
    Literal["easting", "northing"] | None, typer.Option(help="What a column x is, on a grid where it could be either.")
]


def read_second_table(path: Path, store: Path, name: str, options: "ImportOptions") -> "DataTable":
    """The file of --curves, or the stations."""
    from fieldkit.hsi.reaches import second_table
    from fieldkit.store.settings import settings_at

    table = second_table(path, name, replace(options, project=settings_at(store)))
    for note in table.notes:
        say(note)
    return table


@contextmanager
def table_or_store(context: typer.Context, db: Path | None, table: "DataTable | None") -> Iterator["DataTable | Store"]:
    if table:
        yield table
    else:
        with existing_store(context, db) as store:
            yield store


def _chosen_model(store: Path, model: Path | None, reaches: "Reaches", untrained: bool) -> "AnyModel":
    from fieldkit.hsi.fitted import load_hsi_model
    from fieldkit.hsi.in_use import chosen_model

    return chosen_model(load_hsi_model(model) if model else None, store, reaches.form, untrained=untrained)


def score(
    context: typer.Context,
    names: SurveyNames = None,
    model: ModelOption = None,
    untrained: Untrained = False,
    table: TableFile = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="A table of every row with its results.")] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Try a restoration, and rank the gains. May be repeated."),
    ] = None,
    limiting: Annotated[
        Literal["usual", "lowest"],
        typer.Option(help="Name what is well under its usual suitability, or always the lowest."),
    ] = "usual",
    extrapolate: Annotated[
        bool, typer.Option("--extrapolate", help="Give gains and verdicts that the training data do not support.")
    ] = False,
    report: Annotated[Path | None, typer.Option(metavar="FILE", help="The limiting factors: .xlsx or .pdf.")] = None,
    figure: Annotated[
        Path | None, typer.Option("--figure", metavar="FILE", help="A site map: .png, .svg or .pdf.")
    ] = None,
    geojson: Annotated[Path | None, typer.Option(metavar="FILE", help="For a GIS: .geojson, .gpkg or .kml.")] = None,
    crs: Crs = None,
    x_is: XIs = None,
    seed: Annotated[int, typer.Option(hidden=True)] = 0,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal_comma: DecimalComma = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Score reaches, and name what limits each.

    Example: fieldkit hsi score --model trout.json --set pools=present --out gains.csv
    """
    from fieldkit.hsi.files import ScoreFiles
    from fieldkit.hsi.fitted import ScoreOptions
    from fieldkit.hsi.places import Grid
    from fieldkit.hsi.reaches import read_reaches
    from fieldkit.hsi.score_report import scored_json, scored_lines, scored_messages
    from fieldkit.hsi.scoring import score_reaches

    if names and table:
        raise typer.BadParameter("Name surveys of the store, or give --table, but not both.")
    pairs = key_values(pair for change in changes or () for pair in _pairs(change))
    files, store = ScoreFiles(out, report, figure, geojson), store_path(context, db)
    files.check([table, model, store])
    rows = read_table_file(table, store, sheet, encoding, decimal_comma) if table else None
    with table_or_store(context, db, rows) as data:
        reaches = read_reaches(data, names=names or ())
    chosen = _chosen_model(store, model, reaches, untrained)
    with progress("Scoring"):
        scored = score_reaches(reaches, chosen, pairs, ScoreOptions(limiting, extrapolate))
        position_headings = files.write(scored, Grid(crs, x_is))
    if as_json:
        print_json_list(scored_json(scored))
    else:
        print_text(scored_lines(scored))
    for message in (*scored_messages(scored, position_headings), *(f"Wrote {path}." for path in files.paths)):
        say(message)


def _pairs(text: str) -> list[str]:
    """`a=1,b=2` is two changes, but `a=0,5` is one with a decimal comma."""
    return listed(text) if text.count("=") > 1 else [text]


def couple(
    context: typer.Context,
    stations: Annotated[
        Path | None, typer.Argument(metavar="[STATIONS]", help="Water-quality samples. Without them, surveys alone.")
    ] = None,
    table: Annotated[Path | None, typer.Option(metavar="FILE", help="Habitat surveys. Default: the store's.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="A table with a row for each site.")] = None,
    within: Annotated[float, typer.Option(min=0, max=100_000, metavar="METRES", help="The greatest distance.")] = 100,
    first: Annotated[
        str | None, typer.Option("--from", metavar="DATE", help="The first day, month or year to count.")
    ] = None,
    last: Annotated[str | None, typer.Option("--to", metavar="DATE", help="The last.")] = None,
    months: Annotated[str, typer.Option(metavar="LIST", help="Only these months of any year, such as 6,7,8.")] = "",
    model: ModelOption = None,
    untrained: Untrained = False,
    crs: Crs = None,
    x_is: XIs = None,
    seed: Annotated[int, typer.Option(hidden=True)] = 0,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of the habitat surveys.")] = None,
    stations_sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of the stations.")] = None,
    stations_encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The stations' encoding. Default: as --encoding.")
    ] = None,
    encoding: Encoding = None,
    day_first: DayFirst = None,
    decimal_comma: DecimalComma = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Join stations to habitat surveys: one row a site.

    Numbers take the mean and classes the median. Between two classes, the one that the model finds worse.

    Example: fieldkit hsi couple stations.csv --months 6,7,8 --out summer.csv
    """
    from fieldkit.hsi.files import ScoreFiles
    from fieldkit.hsi.places import Grid
    from fieldkit.hsi.reaches import read_reaches
    from fieldkit.hsi.scenario_report import scenario_json, scenario_lines
    from fieldkit.hsi.scenarios import DateWindow, build_scenario
    from fieldkit.importers import ImportOptions
    from fieldkit.survey.wording import as_argument
    from fieldkit.writers.tables import write_table

    try:
        window = DateWindow.parse(first, last, listed(months), day_first=day_first)
    except AnswerError as error:
        raise typer.BadParameter(str(error)) from None
    store, samples = store_path(context, db), None
    ScoreFiles(out).check([stations, table, model, store])
    if stations:
        options = ImportOptions(None, stations_encoding or encoding, stations_sheet, day_first, decimal_comma)
        samples = read_reaches(read_second_table(stations, store, "stations", options))
    rows = read_table_file(table, store, sheet, encoding, decimal_comma, day_first) if table else None
    with table_or_store(context, db, rows) as data:
        habitat = read_reaches(data)
    chosen = _chosen_model(store, model, habitat, untrained)
    scenario = build_scenario(samples, habitat, chosen, within_m=within, window=window, grid=Grid(crs, x_is))
    if out:
        write_table(out, scenario.table)
    if as_json:
        print_json(scenario_json(scenario))
    else:
        print_text(scenario_lines(scenario))
    for note in (*scenario.columns_taken, *scenario.notes):
        say(note)
    scoring = f"fieldkit hsi score --table {as_argument(str(out))}"
    if model:
        scoring += f" --model {as_argument(str(model))}"
    elif untrained:
        scoring += " --untrained"
    say(f"Wrote {out}. Next: {scoring}" if out else "To write the scenario, add --out FILE.")

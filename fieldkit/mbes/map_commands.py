"""The `mbes` commands that train models and make maps."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fieldkit.mbes import choices, layer_commands, options
from fieldkit.mbes.choices import Classifier
from fieldkit.shell.options import Db, DecimalComma, Encoding, Json, Seed, Sheet, listed, read_table_file
from fieldkit.shell.printing import progress, say
from fieldkit.shell.stores import store_path

if TYPE_CHECKING:
    from fieldkit.importers.datatable import DataTable
    from fieldkit.mbes.readers.stations import Stations
    from fieldkit.mbes.results import MapResult

app = typer.Typer()
app.add_typer(layer_commands.app)


def _stations_of(table: "DataTable", label: str | None, columns: str | None) -> "Stations":
    """They are read here so that the user hears which columns were taken even if training then fails."""
    from fieldkit.mbes.readers.stations import read_stations

    stations = read_stations(table, label, listed(columns))
    say(stations.columns_taken)
    return stations


def _show(result: "MapResult", wants_preview: bool | None, as_json: bool) -> None:
    from rich.console import Console

    from fieldkit.mbes.outputs.report import findings_json, findings_lines

    console, found = Console(stderr=as_json, highlight=False), result.findings
    if wants_preview is None:
        wants_preview = console.is_terminal and not as_json
    if wants_preview and found.maps:
        from fieldkit.mbes.outputs.preview import preview

        console.print(preview(found.main_map, min(console.width - 1, 120)), end="\n\n")
    options.finish(findings_json(found), findings_lines(found), result.written, as_json)


@app.command()
def train(
    context: typer.Context,
    name: options.Name,
    stations: Annotated[Path, options.file_option(options.STATIONS)],
    out: Annotated[Path, typer.Option(metavar="MODEL", help="Where to save the model.")],
    label: options.Label = None,
    classifier: Annotated[Classifier, typer.Option(metavar="NAME", help=options.CLASSIFIERS)] = Classifier.forest,
    preset: options.Preset = None,
    predictors: options.Predictors = "all",
    radius: options.Radii = None,
    bpi: options.Bpi = None,
    columns: options.Positions = None,
    stations_crs: options.StationsCrs = None,
    within: options.Within = None,
    all_soundings: options.AllSoundings = False,
    block: options.Block = None,
    buffer: options.Buffer = None,
    repeats: options.Repeats = 10,
    stations_out: Annotated[Path | None, options.file_option("Stations with predictions (.geojson, .csv).")] = None,
    figure: Annotated[Path | None, options.file_option("Draw a map of the stations (.png, .svg, .pdf).")] = None,
    report: options.Report = None,
    seed: Seed = 0,
    threads: options.Threads = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal_comma: DecimalComma = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Train on ground-truth stations, and validate by spatial block.

    Example: fieldkit mbes train bay --stations camera.csv --out bay.json
    """
    from fieldkit.mbes import api
    from fieldkit.mbes.outputs.report import findings_json, findings_lines

    radii = options.radii_of(radius)
    model = api.train(
        store_path(context, db),
        name,
        _stations_of(
            read_table_file(stations, store_path(context, db), sheet, encoding, decimal_comma), label, columns
        ),
        classifier=classifier.value,
        preset=preset,
        predictors=predictors,
        radius=radii,
        bpi=options.radii_of(bpi),
        stations_crs=stations_crs,
        within=within,
        all_soundings=all_soundings,
        block=block,
        buffer=buffer,
        repeats=repeats,
        seed=seed,
        threads=threads,
        out=out,
        stations_out=stations_out,
        figure=figure,
        report=report,
        progress=progress,
    )
    options.finish(findings_json(model.findings), findings_lines(model.findings), model.written, as_json)


@app.command()
def classify(
    context: typer.Context,
    name: options.Name,
    model: Annotated[Path, typer.Option("--model", metavar="MODEL", help="From 'fieldkit mbes train'.")],
    out: options.MapOut = None,
    extrapolate: options.Extrapolate = False,
    force: options.Force = False,
    min_patch: options.MinPatch = None,
    points: options.Points = None,
    polygons: options.Polygons = None,
    figure: options.FigureOut = None,
    report: options.Report = None,
    preview: options.Preview = None,
    threads: options.Threads = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Class the soundings that the model applies to.

    Example: fieldkit mbes classify bay --model bay.json --out classes.tif
    """
    from fieldkit.mbes import api

    result = api.classify(
        store_path(context, db),
        name,
        model,
        extrapolate=extrapolate,
        force=force,
        threads=threads,
        min_patch=min_patch,
        out=out,
        points=points,
        polygons=polygons,
        figure=figure,
        report=report,
        progress=progress,
    )
    _show(result, preview, as_json)


@app.command()
def cluster(
    context: typer.Context,
    name: options.Name,
    out: options.MapOut = None,
    clusters: options.Counts = "2-7",
    noise: options.Noise = None,
    all_features: options.AllFeatures = False,
    radius: Annotated[float | None, options.length_option("--radius", "Default: 5 spacings.")] = None,
    min_patch: options.MinPatch = None,
    points: options.Points = None,
    polygons: options.Polygons = None,
    figure: options.FigureOut = None,
    report: options.Report = None,
    preview: options.Preview = None,
    seed: Seed = 0,
    threads: options.Threads = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Group the bed by its shape alone, with no ground truth.

    Example: fieldkit mbes cluster bay --out clusters.tif
    """
    from fieldkit.mbes import api

    with options.as_usage_error():
        counts = choices.cluster_counts(clusters)
    result = api.cluster(
        store_path(context, db),
        name,
        clusters=counts,
        noise=noise,
        all_features=all_features,
        radius=radius,
        seed=seed,
        threads=threads,
        min_patch=min_patch,
        out=out,
        points=points,
        polygons=polygons,
        figure=figure,
        report=report,
        progress=progress,
    )
    _show(result, preview, as_json)


@app.command()
def compare(
    context: typer.Context,
    name: options.Name,
    model: Annotated[Path | None, typer.Option("--model", metavar="MODEL", help="A model, or else --stations.")] = None,
    stations: Annotated[Path | None, options.file_option(options.STATIONS)] = None,
    out: Annotated[
        Path | None, options.file_option("The agreement map (.tif), or a line for each sounding (.csv).")
    ] = None,
    classifiers: Annotated[
        str, typer.Option(metavar="NAMES", help=f"all, none, or some: {options.CLASSIFIERS}")
    ] = "all",
    clusters: options.Counts = "2-7",
    noise: options.Noise = None,
    all_features: options.AllFeatures = False,
    extrapolate: options.Extrapolate = False,
    force: options.Force = False,
    min_patch: options.MinPatch = None,
    points: options.Points = None,
    polygons: options.Polygons = None,
    figure: options.FigureOut = None,
    report: options.Report = None,
    preview: options.Preview = None,
    label: options.Label = None,
    preset: options.Preset = None,
    predictors: options.Predictors = "all",
    radius: options.Radii = None,
    bpi: options.Bpi = None,
    columns: options.Positions = None,
    stations_crs: options.StationsCrs = None,
    within: options.Within = None,
    all_soundings: options.AllSoundings = False,
    block: options.Block = None,
    buffer: options.Buffer = None,
    repeats: options.Repeats = 10,
    seed: Seed = 0,
    threads: options.Threads = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal_comma: DecimalComma = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Benchmark the classifiers, and set classes beside clusters.

    With --model, the classifiers are tested on its training rows, and the map is its own. With --stations alone, the
    map is the forest's.

    Example: fieldkit mbes compare bay --model bay.json --figure bay.png
    """
    from fieldkit.mbes import api

    if not (model or stations):
        raise typer.BadParameter("Give --model or --stations.")
    with options.as_usage_error():
        rivals, counts = choices.classifier_names(listed(classifiers)), choices.cluster_counts(clusters)
    radii = options.radii_of(radius)
    ground_truth = None
    if stations and not model:
        ground_truth = _stations_of(
            read_table_file(stations, store_path(context, db), sheet, encoding, decimal_comma), label, columns
        )
    result = api.compare(
        store_path(context, db),
        name,
        model=model,
        stations=ground_truth or stations,
        classifiers=rivals,
        clusters=counts,
        noise=noise,
        all_features=all_features,
        extrapolate=extrapolate,
        force=force,
        label=label,
        preset=preset,
        predictors=predictors,
        radius=radii,
        bpi=options.radii_of(bpi),
        columns=listed(columns),
        stations_crs=stations_crs,
        within=within,
        all_soundings=all_soundings,
        block=block,
        buffer=buffer,
        repeats=repeats,
        seed=seed,
        threads=threads,
        min_patch=min_patch,
        out=out,
        points=points,
        polygons=polygons,
        figure=figure,
        report=report,
        progress=progress,
    )
    _show(result, preview, as_json)

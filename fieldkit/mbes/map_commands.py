"""The `mbes` commands that train models and make maps."""

from pathlib import Path
from typing import Annotated

import typer

from fieldkit.mbes import options as shared
from fieldkit.overwrite import together
from fieldkit.shell.options import Db, DecimalComma, Encoding, Json, Seed, Sheet, listed, read_table_file
from fieldkit.shell.printing import progress, say
from fieldkit.shell.stores import store_path
from fieldkit.writers.text import BLANK, Line

app = typer.Typer()
_GAP = BLANK


@app.command()
def train(
    context: typer.Context,
    name: shared.Name,
    stations: Annotated[Path, shared.file_option(shared.STATIONS)],
    out: Annotated[Path, typer.Option(metavar="MODEL", help="Where to save the model.")],
    label: shared.Label = None,
    classifier: Annotated[
        shared.Classifier, typer.Option(metavar="NAME", help=shared.CLASSIFIERS)
    ] = shared.Classifier.forest,
    preset: shared.Preset = None,
    radius: shared.Radii = None,
    columns: shared.Positions = None,
    stations_crs: shared.StationsCrs = None,
    within: shared.Within = None,
    all_soundings: shared.AllSoundings = False,
    block: shared.Block = None,
    repeats: shared.Repeats = 10,
    stations_out: Annotated[Path | None, shared.file_option("Stations with predictions (.geojson, .csv).")] = None,
    report: shared.Report = None,
    seed: Seed = 0,
    threads: shared.Threads = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal_comma: DecimalComma = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Train on ground-truth stations, and validate by spatial block.

    Example: fieldkit mbes train bay --stations camera.csv --out bay.json
    """
    from fieldkit.mbes import training as mbes_training
    from fieldkit.mbes.outputs.points import check_station_file, write_stations
    from fieldkit.mbes.outputs.validation import model_json, validation_lines
    from fieldkit.mbes.outputs.workbook import Findings, write_workbook
    from fieldkit.mbes.readers.stations import read_stations
    from fieldkit.mbes.surveys import open_seabed

    options = mbes_training.TrainingOptions(
        classifier.value,
        preset,
        shared.radii_of(radius),
        stations_crs,
        within,
        all_soundings,
        block,
        repeats,
        seed,
        threads,
    )
    seabed = open_seabed(store_path(context, db), name)
    outputs = {"out": out, "stations-out": stations_out, "report": report}
    shared.check_outputs(outputs, [stations, store_path(context, db), *seabed.survey.files], out=(), map_=False)
    check_station_file(stations_out, seabed)
    table = read_stations(read_table_file(stations, sheet, encoding, decimal_comma), label, listed(columns))
    say(f"Took positions from {' and '.join(table.headings)}, and the substrate from {table.label_heading}.")
    with progress("Validating") as advance:
        trained = mbes_training.train(seabed, table, options, progress=advance)
    with together():
        mbes_training.save_seabed_model(out, trained.model)
        if stations_out:
            write_stations(stations_out, trained, seabed)
        if report:
            write_workbook(report, Findings(seabed, trained.model, trained))
    written = [path for path in outputs.values() if path]
    shared.finish(model_json(trained.model, trained), validation_lines(trained.model, trained), written, as_json)


@app.command()
def classify(
    context: typer.Context,
    name: shared.Name,
    model: Annotated[Path, typer.Option("--model", metavar="MODEL", help="From 'fieldkit mbes train'.")],
    out: shared.MapOut = None,
    points: shared.Points = None,
    figure: shared.FigureOut = None,
    report: shared.Report = None,
    preview: shared.Preview = None,
    threads: shared.Threads = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Give every sounding a class, a confidence and an edge flag.

    Example: fieldkit mbes classify bay --model bay.json --out classes.tif
    """
    from fieldkit.mbes import maps as mbes_maps
    from fieldkit.mbes.outputs.report import CAUTION, area_lines, map_json
    from fieldkit.mbes.outputs.validation import verdict
    from fieldkit.mbes.outputs.workbook import Findings
    from fieldkit.mbes.surveys import open_seabed
    from fieldkit.mbes.training import load_seabed_model

    seabed, loaded = open_seabed(store_path(context, db), name), load_seabed_model(model)
    outputs = {"out": out, "points": points, "figure": figure, "report": report}
    shared.check_outputs(outputs, [model, *seabed.survey.files])
    found = Findings(seabed, loaded)
    for warning in found.warnings:
        say(warning)
    with progress("Classifying") as advance:
        found.classes = mbes_maps.classify(seabed, loaded, threads=threads, progress=advance)
    written = shared.write_maps(found, outputs)
    shared.show_preview(found, preview, as_json)
    trust = {"beats_baselines": loaded.validation.beats_baselines(loaded.classifier), "verdict": verdict(loaded)}
    lines = [*area_lines(found.classes), Line(verdict(loaded)), Line(CAUTION)]
    shared.finish(map_json(found.classes) | trust | {"warnings": found.warnings}, lines, written, as_json)


@app.command()
def cluster(
    context: typer.Context,
    name: shared.Name,
    out: shared.MapOut = None,
    clusters: shared.Counts = "2-7",
    radius: Annotated[float | None, shared.length_option("--radius", "Default: 5 spacings.")] = None,
    points: shared.Points = None,
    figure: shared.FigureOut = None,
    report: shared.Report = None,
    preview: shared.Preview = None,
    seed: Seed = 0,
    threads: shared.Threads = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Group the bed by its shape alone, with no ground truth.

    Example: fieldkit mbes cluster bay --out clusters.tif
    """
    from fieldkit.mbes import maps as mbes_maps
    from fieldkit.mbes.outputs.report import NOT_SUBSTRATE, area_lines, cluster_json, cluster_lines, map_json
    from fieldkit.mbes.outputs.workbook import Findings
    from fieldkit.mbes.surveys import open_seabed

    counts, seabed = shared.counts_of(clusters), open_seabed(store_path(context, db), name)
    outputs = {"out": out, "points": points, "figure": figure, "report": report}
    shared.check_outputs(outputs, seabed.survey.files)
    with progress("Clustering") as advance:
        map_, mixture = mbes_maps.cluster(seabed, counts, radius, random_state=seed, threads=threads, progress=advance)
    found = Findings(seabed, clusters=map_, mixture=mixture)
    written = shared.write_maps(found, outputs)
    shared.show_preview(found, preview, as_json)
    lines = [*cluster_lines(mixture), _GAP, *area_lines(map_), Line(NOT_SUBSTRATE)]
    shared.finish(map_json(map_) | cluster_json(mixture), lines, written, as_json)


@app.command()
def compare(
    context: typer.Context,
    name: shared.Name,
    model: Annotated[Path | None, typer.Option("--model", metavar="MODEL", help="A model, or else --stations.")] = None,
    stations: Annotated[Path | None, shared.file_option(shared.STATIONS)] = None,
    out: Annotated[
        Path | None, shared.file_option("The agreement map (.tif), or a line for each sounding (.csv).")
    ] = None,
    classifiers: Annotated[
        str, typer.Option(metavar="NAMES", help=f"all, none, or some: {shared.CLASSIFIERS}")
    ] = "all",
    clusters: shared.Counts = "2-7",
    points: shared.Points = None,
    figure: shared.FigureOut = None,
    report: shared.Report = None,
    preview: shared.Preview = None,
    label: shared.Label = None,
    preset: shared.Preset = None,
    radius: shared.Radii = None,
    columns: shared.Positions = None,
    stations_crs: shared.StationsCrs = None,
    within: shared.Within = None,
    all_soundings: shared.AllSoundings = False,
    block: shared.Block = None,
    repeats: shared.Repeats = 10,
    seed: Seed = 0,
    threads: shared.Threads = None,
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
    from fieldkit.mbes import maps as mbes_maps
    from fieldkit.mbes import training as mbes_training
    from fieldkit.mbes.outputs import report as reports
    from fieldkit.mbes.outputs.validation import model_json, validation_lines
    from fieldkit.mbes.outputs.workbook import Findings
    from fieldkit.mbes.readers.stations import read_stations
    from fieldkit.mbes.surveys import open_seabed

    if not (model or stations):
        raise typer.BadParameter("Give --model or --stations.")
    if model and (stations or label or preset or radius or columns or stations_crs or within or all_soundings):
        say("The model holds its own stations and radii, so the options that choose those are not used.")
    rivals, counts = shared.classifiers_of(classifiers), shared.counts_of(clusters)
    options = mbes_training.TrainingOptions(
        "forest", preset, shared.radii_of(radius), stations_crs, within, all_soundings, block, repeats, seed, threads
    )
    seabed = open_seabed(store_path(context, db), name)
    outputs = {"out": out, "points": points, "figure": figure, "report": report}
    shared.check_outputs(outputs, [model, stations, *seabed.survey.files])
    trained = None
    if model:
        tested = mbes_training.load_seabed_model(model)
        if rivals:
            with progress("Testing classifiers") as advance:
                tested, _ = mbes_training.validated(tested, rivals, options, advance)
    elif stations:
        table = read_stations(read_table_file(stations, sheet, encoding, decimal_comma), label, listed(columns))
        with progress("Testing classifiers") as advance:
            trained = mbes_training.train(seabed, table, options, rivals=rivals, progress=advance)
        tested = trained.model
    with progress("Mapping") as advance:
        classes = mbes_maps.classify(seabed, tested, threads=threads, progress=advance)
        groups, mixture = mbes_maps.cluster(seabed, counts, random_state=seed, threads=threads, progress=advance)
    agreement, pairs = mbes_maps.agreement(classes, groups)
    found = Findings(seabed, tested, trained, classes, groups, mixture, agreement, pairs)
    for warning in found.warnings:
        say(warning)
    written = shared.write_maps(found, outputs)
    shared.show_preview(found, preview, as_json)
    data = (
        model_json(tested, trained) | reports.cluster_json(mixture) | reports.correspondence_json(pairs, classes.names)
    )
    lines = [
        *validation_lines(tested, trained),
        _GAP,
        *reports.cluster_lines(mixture),
        _GAP,
        *reports.correspondence_lines(pairs, classes.names),
    ]
    shared.finish(data, lines, written, as_json)

"""Commands that fit habitat suitability models, score reaches with them, and build scenarios."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from fieldkit.errors import AnswerError
from fieldkit.overwrite import check_outputs
from fieldkit.shell.options import (
    DayFirst,
    Db,
    DecimalComma,
    Encoding,
    Json,
    PictureFormat,
    Seed,
    Sheet,
    SurveyNames,
    TableFile,
    key_values,
    listed,
    read_table_file,
)
from fieldkit.shell.printing import print_json, print_json_list, print_text, progress, say
from fieldkit.shell.stores import existing_store, store_path
from fieldkit.writers.text import Line, strong

if TYPE_CHECKING:
    from fieldkit.hsi.arithmetic.saved import SavedModel
    from fieldkit.hsi.reaches import Reaches
    from fieldkit.hsi.scoring import AnyModel
    from fieldkit.importers.datatable import DataTable
    from fieldkit.store import Store

app = typer.Typer(
    help="Fit habitat models, and say what limits each reach.\n\nExample: fieldkit hsi train --out trout.json"
)


ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A model saved by 'hsi train'.")]
ModelOption = Annotated[
    Path | None,
    typer.Option("--model", metavar="MODEL", help="A fitted model. Default: the project's HSI, as in 'score'."),
]
Untrained = Annotated[bool, typer.Option("--untrained", help="Pass over a fitted model that is switched on.")]
Crs = Annotated[str | None, typer.Option(metavar="CODE", help="The system of x and y columns, such as EPSG:31370.")]


@contextmanager
def _table_or_store(
    context: typer.Context, db: Path | None, table: "DataTable | None"
) -> Iterator["DataTable | Store"]:
    if table:
        yield table
    else:
        with existing_store(context, db) as store:
            yield store


def _chosen_model(store: Path, model: Path | None, reaches: "Reaches", untrained: bool) -> "AnyModel":
    from fieldkit.hsi.fitted import load_hsi_model
    from fieldkit.hsi.in_use import chosen_model

    return chosen_model(load_hsi_model(model) if model else None, store, reaches.form, untrained=untrained)


def _describe(saved: "SavedModel", as_json: bool) -> None:
    from fieldkit.hsi.model_report import model_json, model_lines

    if as_json:
        print_json(model_json(saved))
    else:
        print_text(model_lines(saved))


@app.command()
def train(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="MODEL", help="Where to save the model, such as trout.json.")],
    table: TableFile = None,
    presence: Annotated[
        str | None,
        typer.Option(metavar="COL", help="1 or 0, yes or no, or a count. Default: the catch, or a column 'present'."),
    ] = None,
    features: Annotated[str, typer.Option(metavar="COLS", help="Default: every column that describes habitat.")] = "",
    method: Annotated[
        Literal["best", "ensemble", "additive"],
        typer.Option(help="Which to save. The best has the higher held-out AUC; the ensemble is the paper's."),
    ] = "best",
    group: Annotated[
        str | None,
        typer.Option(metavar="COL", help="Keep each of these, such as a catchment, in one fold. Default: site."),
    ] = None,
    stage: Annotated[
        Literal["pooled", "juvenile", "adult"],
        typer.Option(help="Which trout of the store's catch. Adults are 15 cm or more."),
    ] = "pooled",
    curves: Annotated[Path | None, typer.Option(metavar="FILE", help="Use these curves, from 'hsi curves'.")] = None,
    classes: Annotated[str, typer.Option(metavar="COLS", help="Columns whose numbers are codes, not amounts.")] = "",
    restorable: Annotated[str, typer.Option(metavar="COLS", help="These can be restored, whatever their names.")] = "",
    unrestorable: Annotated[str, typer.Option(metavar="COLS", help="These cannot, as altitude cannot.")] = "",
    drop_correlated: Annotated[
        bool, typer.Option("--drop-correlated", help="Keep one of each correlated pair, as the paper did.")
    ] = False,
    keep_outliers: Annotated[
        bool, typer.Option("--keep-outliers", help="Learn even from a value far from all others, such as -999.")
    ] = False,
    models: Annotated[int, typer.Option(min=2, max=1000, metavar="N", help="How many resampled models.")] = 200,
    folds: Annotated[int, typer.Option(min=2, max=20, metavar="N", help="For the cross-validation.")] = 5,
    crs: Crs = None,
    seed: Seed = 0,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal_comma: DecimalComma = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Fit a model to presences and absences, and test it.

    Example: fieldkit hsi train --group river --out trout.json
    """
    from fieldkit.hsi import api
    from fieldkit.hsi.curve_tables import curve_columns_taken

    if stage != "pooled" and (table or presence):
        raise typer.BadParameter(
            "--stage reads the store's catch. Otherwise, name that stage's column with --presence."
        )
    check_outputs([out], [table, curves, store_path(context, db)])
    given_curves = read_table_file(curves, None, None, decimal_comma) if curves else None
    if given_curves:
        say(curve_columns_taken(given_curves))
    rows = read_table_file(table, sheet, encoding, decimal_comma) if table else None
    with _table_or_store(context, db, rows) as data, progress("Fitting and cross-validating") as advance:
        model = api.train(
            data,
            presence=presence,
            features=listed(features),
            method=method,
            group=group,
            stage=stage,
            curves=given_curves,
            classes=listed(classes),
            restorable=listed(restorable),
            unrestorable=listed(unrestorable),
            drop_correlated=drop_correlated,
            keep_outliers=keep_outliers,
            models=models,
            folds=folds,
            crs=crs,
            seed=seed,
            out=out,
            progress=advance,
        )
    for sentence in model.columns_taken:
        say(sentence)
    _describe(model.saved, as_json)
    scoring = f"fieldkit hsi score --model {out}"
    if table:
        scoring += " --table FILE"
    say(f"Wrote {out}. Next: {scoring}")


@app.command()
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
    report: Annotated[Path | None, typer.Option(metavar="FILE.xlsx", help="The limiting-factor workbook.")] = None,
    figure: Annotated[
        Path | None, typer.Option("--figure", metavar="FILE", help="A site map: .png, .svg or .pdf.")
    ] = None,
    geojson: Annotated[Path | None, typer.Option(metavar="FILE", help="For a GIS: .geojson, .gpkg or .kml.")] = None,
    crs: Crs = None,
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
    from fieldkit.hsi.reaches import read_reaches
    from fieldkit.hsi.score_report import scored_json, scored_lines, scored_messages
    from fieldkit.hsi.scoring import score_reaches

    if names and table:
        raise typer.BadParameter("Name surveys of the store, or give --table, but not both.")
    pairs = key_values(pair for change in changes or () for pair in _pairs(change))
    files, store = ScoreFiles(out, report, figure, geojson), store_path(context, db)
    files.check([table, model, store])
    rows = read_table_file(table, sheet, encoding, decimal_comma) if table else None
    with _table_or_store(context, db, rows) as data:
        reaches = read_reaches(data, names=names or ())
    chosen = _chosen_model(store, model, reaches, untrained)
    with progress("Scoring"):
        scored = score_reaches(reaches, chosen, pairs, ScoreOptions(limiting, extrapolate))
        position_headings = files.write(scored, crs)
    if as_json:
        print_json_list(scored_json(scored))
    else:
        print_text(scored_lines(scored))
    for message in (*scored_messages(scored, position_headings), *(f"Wrote {path}." for path in files.paths)):
        say(message)


def _pairs(text: str) -> list[str]:
    """`a=1,b=2` is two changes, but `a=0,5` is one with a decimal comma."""
    return listed(text) if text.count("=") > 1 else [text]


@app.command()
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
    seed: Annotated[int, typer.Option(hidden=True)] = 0,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of the habitat surveys.")] = None,
    stations_sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of the stations.")] = None,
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
    from fieldkit.hsi.reaches import read_reaches
    from fieldkit.hsi.scenario_report import scenario_json, scenario_lines
    from fieldkit.hsi.scenarios import DateWindow, build_scenario
    from fieldkit.writers.tables import write_table

    try:
        window = DateWindow.parse(first, last, listed(months), day_first=day_first)
    except AnswerError as error:
        raise typer.BadParameter(str(error)) from None
    store, samples = store_path(context, db), None
    ScoreFiles(out).check([stations, table, model, store])
    if stations:
        samples = read_reaches(read_table_file(stations, stations_sheet, encoding, decimal_comma, day_first))
    rows = read_table_file(table, sheet, encoding, decimal_comma, day_first) if table else None
    with _table_or_store(context, db, rows) as data:
        habitat = read_reaches(data)
    chosen = _chosen_model(store, model, habitat, untrained)
    scenario = build_scenario(samples, habitat, chosen, within_m=within, window=window, crs=crs)
    if out:
        write_table(out, scenario.table)
    if as_json:
        print_json(scenario_json(scenario))
    else:
        print_text(scenario_lines(scenario))
    for note in (*scenario.columns_taken, *scenario.notes):
        say(note)
    scoring = f"fieldkit hsi score --table {out}"
    if model:
        scoring += f" --model {model}"
    elif untrained:
        scoring += " --untrained"
    say(f"Wrote {out}. Next: {scoring}" if out else "To write the scenario, add --out FILE.")


@app.command()
def show(
    model: ModelFile,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.xlsx", help="A workbook of its tables, with every correlation.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show a saved model's accuracy and variables.

    Example: fieldkit hsi show trout.json --out tables.xlsx
    """
    from fieldkit.hsi import api

    _describe(api.show(model, out=out).saved, as_json)
    if out:
        say(f"Wrote {out}.")


@app.command("curves")
def export_curves(
    model: ModelFile,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The table to write, such as curves.xlsx.")],
    as_json: Json = False,
) -> None:
    """Write a model's curves, for an expert to edit.

    Example: fieldkit hsi curves trout.json --out curves.xlsx
    """
    from fieldkit.hsi.curve_tables import curve_table
    from fieldkit.hsi.fitted import load_hsi_model
    from fieldkit.writers.tables import write_table

    check_outputs([out], [model])
    write_table(out, curve_table(load_hsi_model(model).model.curves))
    if as_json:
        print_json({"file": str(out)})
    say(f"Wrote {out}. Edit it, then add this to 'fieldkit hsi train': --curves {out}")


@app.command()
def plot(
    model: ModelFile,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the plots.")],
    kind: PictureFormat = "png",
    as_json: Json = False,
) -> None:
    """Plot a model's curves, accuracy and training data.

    Example: fieldkit hsi plot trout.json --out plots
    """
    from fieldkit.hsi import api

    shown = api.show(model)
    paths = list(map(str, api.plot(shown, out, format=kind)))
    if not shown.saved.evidence:
        say(f"{model} holds no summary of its data. Train it again for boxplots and correlations.")
    if as_json:
        print_json({"files": paths})
    say(f"Wrote {', '.join(paths)}.")


@app.command()
def use(
    context: typer.Context,
    model: Annotated[Path | None, typer.Argument(metavar="[MODEL]", help="Without it, says which is in use.")] = None,
    off: Annotated[bool, typer.Option("--off", help="Go back to the model that needs no training.")] = False,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Make a fitted model this store's HSI, or stop that.

    It is then what 'score', 'hsi score', 'report' and the form screen show.

    Example: fieldkit hsi use trout.json
    """
    from fieldkit.hsi import api

    if model and off:
        raise typer.BadParameter("Give a model or --off, but not both.")
    in_use = api.use(store_path(context, db), model, off=off)
    for note in in_use.notes:
        say(note)
    if as_json:
        print_json({"model": str(in_use.model) if in_use.model else None, "trust": in_use.trust})
        return
    which = f"the fitted model {in_use.model}" if in_use.model else "the model that needs no training"
    lines = [strong(f"'score', 'hsi score', 'report' and the form screen use {which}.")]
    if in_use.trust:
        lines.append(Line(in_use.trust))
    print_text(lines)

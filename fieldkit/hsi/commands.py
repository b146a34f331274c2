"""Commands that fit habitat suitability models, score reaches with them, and build scenarios."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fieldkit.errors import AnswerError
from fieldkit.overwrite import check_outputs
from fieldkit.shell.options import (
    DayFirst,
    Db,
    DecimalComma,
    Encoding,
    Json,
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
    from fieldkit.hsi.reaches import Source
    from fieldkit.hsi.scoring import Scorer

app = typer.Typer(
    help="Fit habitat models, and say what limits each reach.\n\nExample: fieldkit hsi train --out trout.json"
)


class Method(StrEnum):
    ensemble = "ensemble"
    additive = "additive"


class Stage(StrEnum):
    pooled = "pooled"
    juvenile = "juvenile"
    adult = "adult"


class Picture(StrEnum):
    png = "png"
    svg = "svg"
    pdf = "pdf"


ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A model saved by 'hsi train'.")]
ModelOption = Annotated[
    Path | None,
    typer.Option("--model", metavar="MODEL", help="A fitted model. Default: the one that needs no training."),
]
Crs = Annotated[str | None, typer.Option(metavar="CODE", help="The system of x and y columns, such as EPSG:31370.")]


def _surveys(context: typer.Context, db: Path | None, names: list[str] | None = None, *, inferred: bool) -> "Source":
    from fieldkit.hsi.reaches import Source

    with existing_store(context, db) as store:
        return Source.of_store(store, names or (), inferred=inferred)


def _scorer(store: Path, model: Path | None, source: "Source") -> "Scorer":
    from fieldkit.hsi.in_use import model_in_use, untrained_model
    from fieldkit.hsi.scorer import load_hsi_model

    if model:
        return load_hsi_model(model)
    if in_use := model_in_use(store):
        say(f"This is the no-training model. For the fitted one that is switched on, add --model {in_use}")
    return untrained_model(store, source.form)


def _describe(saved: "SavedModel", as_json: bool) -> None:
    from fieldkit.hsi.report import model_json, model_lines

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
    method: Annotated[Method, typer.Option(help="Which to save. Both are cross-validated.")] = Method.ensemble,
    group: Annotated[
        str | None,
        typer.Option(metavar="COL", help="Keep each of these, such as a catchment, in one fold. Default: site."),
    ] = None,
    stage: Annotated[
        Stage, typer.Option(help="Which trout of the store's catch. Adults are 15 cm or more.")
    ] = Stage.pooled,
    curves: Annotated[Path | None, typer.Option(metavar="FILE", help="Use these curves, from 'hsi curves'.")] = None,
    classes: Annotated[str, typer.Option(metavar="COLS", help="Columns whose numbers are codes, not amounts.")] = "",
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
    from fieldkit.hsi import training as hsi_train
    from fieldkit.hsi.curve_tables import read_curves
    from fieldkit.hsi.reaches import Source
    from fieldkit.hsi.scorer import save_hsi_model

    if stage is not Stage.pooled and (table or presence):
        raise typer.BadParameter(
            "--stage reads the store's catch. Otherwise, name that stage's column with --presence."
        )
    check_outputs([out], [table, curves, store_path(context, db)])
    options = hsi_train.TrainOptions(
        method=method.value,
        presence=presence,
        stage=stage.value,
        features=listed(features),
        classes=listed(classes),
        group=group,
        curves=read_curves(read_table_file(curves, None, None, decimal_comma)) if curves else {},
        models=models,
        folds=folds,
        crs=crs,
        seed=seed,
    )
    source = Source.of_table(read_table_file(table, sheet, encoding, decimal_comma)) if table else None
    with progress("Fitting and cross-validating") as advance:
        saved = hsi_train.train(source or _surveys(context, db, inferred=False), options, advance)
    save_hsi_model(out, saved)
    _describe(saved, as_json)
    say(f"Wrote {out}. Next: fieldkit hsi score --model {out}{' --table FILE' * bool(table)}")


@app.command()
def score(
    context: typer.Context,
    names: SurveyNames = None,
    model: ModelOption = None,
    table: TableFile = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Every row with its results: .csv or .xlsx.")] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Try a restoration, and rank the gains. May be repeated."),
    ] = None,
    report: Annotated[Path | None, typer.Option(metavar="FILE.xlsx", help="The limiting-factor workbook.")] = None,
    map_: Annotated[
        Path | None, typer.Option("--figure", metavar="FILE", help="A site map: .png, .svg or .pdf.")
    ] = None,
    geojson: Annotated[Path | None, typer.Option(metavar="FILE", help="The sites, for a GIS.")] = None,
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
    from fieldkit.hsi import scoring as hsi_score
    from fieldkit.hsi.files import ScoreFiles
    from fieldkit.hsi.reaches import Source
    from fieldkit.hsi.report import scored_json, scored_lines, scored_messages

    if names and table:
        raise typer.BadParameter("Name surveys of the store, or give --table, but not both.")
    pairs = key_values(pair for change in changes or () for pair in _pairs(change))
    files, store = ScoreFiles(out, report, map_, geojson), store_path(context, db)
    files.check([table, model, store])
    source = Source.of_table(read_table_file(table, sheet, encoding, decimal_comma)) if table else None
    source = source or _surveys(context, db, names, inferred=True)
    scorer = _scorer(store, model, source)
    with progress("Scoring"):
        scored = hsi_score.score(source, scorer, pairs)
        files.write(scored, crs)
    if as_json:
        print_json_list(scored_json(scored))
    else:
        print_text(scored_lines(scored))
    for message in (*scored_messages(scored), *(f"Wrote {path}." for path in files.paths)):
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
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="A row for each site: .csv or .xlsx.")] = None,
    within: Annotated[float, typer.Option(min=0, max=100_000, metavar="METRES", help="The greatest distance.")] = 100,
    first: Annotated[
        str | None, typer.Option("--from", metavar="DATE", help="The first day, month or year to count.")
    ] = None,
    last: Annotated[str | None, typer.Option("--to", metavar="DATE", help="The last.")] = None,
    months: Annotated[str, typer.Option(metavar="LIST", help="Only these months of any year, such as 6,7,8.")] = "",
    model: ModelOption = None,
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
    from fieldkit.hsi import scenarios as hsi_couple
    from fieldkit.hsi.files import ScoreFiles
    from fieldkit.hsi.reaches import Source
    from fieldkit.hsi.report import scenario_json, scenario_lines
    from fieldkit.survey.dates import period
    from fieldkit.writers.temporary import write_table

    try:
        first, last = first and period(first, day_first=day_first)[0], last and period(last, day_first=day_first)[1]
    except AnswerError as error:
        raise typer.BadParameter(str(error)) from None
    if first and last and first > last:
        raise typer.BadParameter("--from is after --to.")
    if not all(month.isdecimal() and 1 <= int(month) <= 12 for month in listed(months)):
        raise typer.BadParameter("--months takes numbers from 1 to 12, such as 6,7,8.")
    store, window = store_path(context, db), hsi_couple.Window(first, last, set(map(int, listed(months))))
    ScoreFiles(out).check([stations, table, model, store])
    base, habitat = (
        Source.of_table(read_table_file(path, name, encoding, decimal_comma, day_first)) if path else None
        for path, name in ((stations, stations_sheet), (table, sheet))
    )
    habitat = habitat or _surveys(context, db, inferred=True)
    scenario = hsi_couple.couple(base, habitat, _scorer(store, model, habitat), within_m=within, window=window, crs=crs)
    if out:
        write_table(out, scenario.columns, "Scenario")
    if as_json:
        print_json(scenario_json(scenario))
    else:
        print_text(scenario_lines(scenario))
    for note in scenario.notes:
        say(note)
    scoring = f"fieldkit hsi score --table {out}" + f" --model {model}" * bool(model)
    say(f"Wrote {out}. Next: {scoring}" if out else "To write the scenario, add --out FILE.")


@app.command()
def show(model: ModelFile, as_json: Json = False) -> None:
    """Show a saved model's accuracy and variables.

    Example: fieldkit hsi show trout.json
    """
    from fieldkit.hsi.scorer import load_hsi_model

    _describe(load_hsi_model(model), as_json)


@app.command("curves")
def export_curves(
    model: ModelFile,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Ends in .csv or .xlsx.")],
    as_json: Json = False,
) -> None:
    """Write a model's curves, for an expert to edit.

    Example: fieldkit hsi curves trout.json --out curves.xlsx
    """
    from fieldkit.hsi.curve_tables import curve_columns
    from fieldkit.hsi.scorer import load_hsi_model
    from fieldkit.writers.temporary import write_table

    check_outputs([out], [model])
    write_table(out, curve_columns(load_hsi_model(model).model.curves), "Curves")
    if as_json:
        print_json({"file": str(out)})
    say(f"Wrote {out}. Edit it, then add this to 'fieldkit hsi train': --curves {out}")


@app.command()
def plot(
    model: ModelFile,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the three plots.")],
    kind: Annotated[Picture, typer.Option("--format", help="Of the pictures.")] = Picture.png,
    as_json: Json = False,
) -> None:
    """Plot a model's curves, support and accuracy.

    Example: fieldkit hsi plot trout.json --out plots
    """
    from fieldkit.hsi.plots import write_model_plots
    from fieldkit.hsi.scorer import load_hsi_model

    paths = list(map(str, write_model_plots(out, load_hsi_model(model), kind.value)))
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

    It is then what 'score', 'report' and the form screen show.

    Example: fieldkit hsi use trout.json
    """
    from fieldkit.hsi.in_use import model_in_use, switch_off, switch_on
    from fieldkit.hsi.scorer import load_hsi_model
    from fieldkit.scoring.own_rules import OwnRules

    if model and off:
        raise typer.BadParameter("Give a model or --off, but not both.")
    store = store_path(context, db)
    if model:
        for note in switch_on(store, load_hsi_model(model)):
            say(note)
    if off and (kept := switch_off(store)):
        say(f"Switched off. A copy of the model stays at {kept}.")
    in_use = model_in_use(store)
    trust = load_hsi_model(in_use, OwnRules.beside(store).read).trust if in_use else None
    if as_json:
        print_json({"model": in_use and str(in_use), "trust": trust})
    else:
        which = f"the fitted model {in_use}" if in_use else "the model that needs no training"
        print_text([strong(f"'score', 'report' and the form screen use {which}."), *[Line(trust or "")] * bool(trust)])

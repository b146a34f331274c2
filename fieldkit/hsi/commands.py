"""The `hsi` group, and the commands that fit, show and switch on habitat suitability models."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from fieldkit.hsi.reach_commands import Crs, XIs, couple, read_second_table, score, table_or_store
from fieldkit.overwrite import check_outputs
from fieldkit.shell.options import (
    Db,
    DecimalComma,
    Encoding,
    Json,
    PictureFormat,
    Seed,
    Sheet,
    TableFile,
    listed,
    read_table_file,
)
from fieldkit.shell.printing import print_json, print_text, progress, say
from fieldkit.shell.stores import store_path
from fieldkit.survey.wording import as_argument
from fieldkit.writers.text import Line, strong

if TYPE_CHECKING:
    from fieldkit.hsi.arithmetic.saved import SavedModel

app = typer.Typer(
    help="Fit habitat models, and say what limits each reach.\n\nExample: fieldkit hsi train --out trout.json"
)


ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A model saved by 'hsi train'.")]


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
    curves_sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of the curves.")] = None,
    curves_encoding: Annotated[str | None, typer.Option(metavar="NAME", help="The encoding of the curves.")] = None,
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
    x_is: XIs = None,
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
    from fieldkit.importers import ImportOptions

    if stage != "pooled" and (table or presence):
        raise typer.BadParameter(
            "--stage reads the store's catch. Otherwise, name that stage's column with --presence."
        )
    check_outputs([out], [table, curves, store := store_path(context, db)])
    of_curves = ImportOptions(encoding=curves_encoding, sheet=curves_sheet, decimal_comma=decimal_comma)
    given_curves = read_second_table(curves, store, "curves", of_curves) if curves else None
    if given_curves:
        say(curve_columns_taken(given_curves))
    rows = read_table_file(table, store, sheet, encoding, decimal_comma) if table else None
    with table_or_store(context, db, rows) as data, progress("Fitting and cross-validating") as advance:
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
            x_is=x_is,
            seed=seed,
            out=out,
            progress=advance,
        )
    for sentence in model.columns_taken:
        say(sentence)
    _describe(model.saved, as_json)
    scoring = f"fieldkit hsi score --model {as_argument(str(out))}"
    if table:
        scoring += " --table FILE"
    say(f"Wrote {out}. Next: {scoring}")


app.command()(score)
app.command()(couple)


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
    say(f"Wrote {out}. Edit it, then add this to 'fieldkit hsi train': --curves {as_argument(str(out))}")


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

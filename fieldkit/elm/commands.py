"""Commands that train, judge and apply the stream-health model."""

import re
from pathlib import Path
from typing import Annotated

import typer

from fieldkit.elm.options import DataOptions, FitOptions, LikeModel, with_fit_options
from fieldkit.shell.options import (
    Db,
    DecimalComma,
    Encoding,
    Json,
    Sheet,
    SurveyNames,
    TableFile,
    key_values,
)
from fieldkit.shell.printing import print_json, print_json_list, print_text, say
from fieldkit.shell.stores import existing_store

app = typer.Typer(help="Predict HBI and richness from habitat.\n\nExample: fieldkit elm train --out model.json")


def _command(context: typer.Context, db: Path | None, words: str) -> str:
    """A command that the user can paste."""
    store = db or context.find_root().obj
    return f"fieldkit elm {words} --db {_argument(store)}" if store else f"fieldkit elm {words}"


def _argument(path: Path) -> str:
    return f'"{path}"' if " " in str(path) else str(path)


@app.command()
@with_fit_options
def train(
    options: FitOptions,
    out: Annotated[Path, typer.Option(metavar="MODEL", help="Where to save the model.")] = Path("elm-model.json"),
    split: Annotated[bool, typer.Option("--split", help="Add the paper's 70/30 split, as 'plain' does.")] = False,
    as_json: Json = False,
) -> None:
    """Train a model, and cross-validate it beside the mean and ridge.

    Example: fieldkit elm train --out model.json --report model.xlsx
    """
    from fieldkit.elm.report import training_json, training_printout
    from fieldkit.elm.scorer import save_elm

    plan, split = options.plan(), split or options.settings.method == "plain"
    with options.fitting(plan, out) as assessments:
        save_elm(out, plan.model(assessments))
        targets = {each.study.target: training_json(each, split=split) for each in assessments}
        printout = [block for each in assessments for block in training_printout(each, split=split)]
    if as_json:
        print_json({"model": str(out), "targets": targets})
    else:
        print_text(printout)
    say(f"Saved the model as {out}.")
    context, db = options.data.context, options.data.db
    if plan.from_store:
        say(
            f"To see its predictions in score, report and the form:\n  {_command(context, db, f'use {_argument(out)}')}"
        )
        say(f"To hide them again:\n  {_command(context, db, 'use --off')}")
    else:
        say(f"To apply it: fieldkit elm predict {_argument(out)} --table FILE --out FILE")


@app.command()
@with_fit_options
def compare(options: FitOptions, model: LikeModel = None, as_json: Json = False) -> None:
    """Cross-validate the ELM against eight baselines.

    Example: fieldkit elm compare --table sites.csv --target hbi
    """
    from fieldkit.elm.report import comparison_json, comparison_printout

    with options.fitting(options.plan(model)) as assessments:
        targets = {each.study.target: comparison_json(each) for each in assessments}
        printout = [block for each in assessments for block in comparison_printout(each)]
    if as_json:
        print_json({"targets": targets})
    else:
        print_text(printout)


@app.command()
@with_fit_options
def explain(options: FitOptions, model: LikeModel = None, as_json: Json = False) -> None:
    """Show which inputs matter, and how they overlap.

    Example: fieldkit elm explain model.json --plots plots
    """
    from fieldkit.elm.report import explanation_json, explanation_printout

    with options.fitting(options.plan(model)) as assessments:
        targets = {each.study.target: explanation_json(each) for each in assessments}
        printout = [block for each in assessments for block in explanation_printout(each)]
    if as_json:
        print_json({"targets": targets})
    else:
        print_text(printout)


@app.command()
def predict(
    context: typer.Context,
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="Saved by 'fieldkit elm train'.")],
    names: SurveyNames = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the rows and their predictions.")] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="What if this answer or predictor were different? Repeatable."),
    ] = None,
    extrapolate: Annotated[
        bool, typer.Option("--extrapolate", help="With --set: give changes outside the training range.")
    ] = False,
    table: TableFile = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal_comma: DecimalComma = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Has no effect: predicting draws nothing at random.")] = 0,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Predict, with a 90% interval and the chance of each class.

    Example: fieldkit elm predict model.json example-ditch --set channel.sinuosity=high
    """
    from fieldkit.elm import prediction_report
    from fieldkit.elm.predicting import forecast
    from fieldkit.elm.scorer import load_elm
    from fieldkit.overwrite import check_outputs
    from fieldkit.writers.endings import check_ending
    from fieldkit.writers.tables import TABLE_FORMATS, write_table

    if table and names:
        raise typer.BadParameter("Give surveys or --table, but not both.")
    check_ending(out, TABLE_FORMATS)
    check_outputs([out], [model, table])
    # A comma starts a new pair only before KEY=, so that 1,5 stays a number.
    asked = key_values(pair for text in changes or () for pair in re.split(r",(?=[^,]*=)", text))
    loaded = load_elm(model)
    with DataOptions(context, db, table, sheet, encoding, decimal_comma).opened() as data:
        forecasts = forecast(loaded, data, names or (), asked, extrapolate=extrapolate)
    if table:
        say(prediction_report.columns_taken(forecasts))
    if out:
        write_table(out, prediction_report.predictions_table(forecasts))
        say(f"Wrote {out}.")
    if as_json:
        print_json_list(prediction_report.predictions_json(forecasts))
    elif not out:
        print_text(prediction_report.prediction_printout(forecasts))
    for caution in prediction_report.cautions(forecasts):
        say(caution)


@app.command()
def use(
    context: typer.Context,
    model: Annotated[Path | None, typer.Argument(metavar="[MODEL]", help="Without one, say what is in use.")] = None,
    off: Annotated[bool, typer.Option("--off", help="Stop showing predictions.")] = False,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Show a model's predictions in score, report and the form.

    Example: fieldkit elm use model.json
    """
    from fieldkit.elm.in_scores import switch
    from fieldkit.elm.scorer import load_elm

    if model and off:
        raise typer.BadParameter("Give MODEL or --off, but not both.")
    with existing_store(context, db) as store:
        names = switch(store, load_elm(model) if model else None, off=off)
    if as_json:
        print_json({"in_use": names})
    elif names:
        say(f"QHEI surveys now show {', '.join(names)}, marked (predicted).")
        say(f"To hide them: {_command(context, db, 'use --off')}")
    else:
        say("No model is in use, so scores show no predictions.")

"""Commands that train, judge and apply the stream-health model."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from fieldkit.elm.limits import MOST_NEURONS, MOST_REPEATS
from fieldkit.shell.options import (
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
    sharing,
)
from fieldkit.shell.printing import print_json, print_json_list, print_text, say
from fieldkit.shell.stores import existing_store

if TYPE_CHECKING:
    from fieldkit.elm.arithmetic.model import ElmSettings
    from fieldkit.elm.plan import Plan
    from fieldkit.elm.studies import Choice
    from fieldkit.elm.training import Assessment
    from fieldkit.importers.datatable import DataTable
    from fieldkit.store import Store

app = typer.Typer(help="Predict HBI and richness from habitat.\n\nExample: fieldkit elm train --out model.json")

Targets = Annotated[list[str] | None, typer.Option(metavar="COLS", help="What to predict. Default: hbi,richness.")]
Features = Annotated[
    str,
    typer.Option(
        metavar="COLS",
        help="The predictors. Default: X1-X31 in a store; in a table, every column of numbers but ids, dates and"
        " biological results.",
    ),
]
Ignore = Annotated[str, typer.Option(metavar="COLS", help="Columns that must not be predictors.")]
Group = Annotated[
    str | None, typer.Option(metavar="COLS", help="Rows alike in these stay in one fold. Default: the site. Or 'none'.")
]
ElmMethod = Annotated[Literal["ensemble", "plain"], typer.Option(help="The ridge ensemble, or the paper's plain ELM.")]
Activation = Annotated[
    Literal["sigmoid", "sine", "hard-limit", "triangular", "radial", "tanh"] | None,
    typer.Option(help="Default: sigmoid; for the plain ELM, the best in the sweep."),
]
Neurons = Annotated[
    int | None,
    typer.Option(
        min=1, max=MOST_NEURONS, metavar="N", help="Default: 200 a member; for the plain ELM, the best in the sweep."
    ),
]
Repeats = Annotated[
    int | None,
    typer.Option(min=1, max=MOST_REPEATS, metavar="N", help="Of the folds. Default: 3 under 300 rows, else 1."),
]
Index = Annotated[
    Literal["hbi", "fbi"] | None,
    typer.Option(case_sensitive=False, help="Whose quality classes the target takes. Default: as its data say."),
]
Plots = Annotated[Path | None, typer.Option(metavar="DIR", help="Write every plot into this folder.")]
Report = Annotated[Path | None, typer.Option(metavar="FILE.xlsx", help="Write a workbook of every table and plot.")]
LikeModel = Annotated[
    Path | None, typer.Argument(metavar="[MODEL]", help="Take the targets, predictors and settings from this model.")
]


@dataclass(frozen=True)
class _DataOptions:
    """The options that say which store or table to read, and how."""

    context: typer.Context
    db: Path | None
    table: Path | None
    sheet: str | None
    encoding: str | None
    decimal_comma: bool | None

    @contextmanager
    def opened(self) -> "Iterator[Store | DataTable]":
        if self.table:
            yield read_table_file(self.table, self.sheet, self.encoding, self.decimal_comma)
        else:
            with existing_store(self.context, self.db) as store:
                yield store


@dataclass(frozen=True)
class _FitOptions:
    """The options that train, compare and explain share."""

    data: _DataOptions
    choice: "Choice"
    settings: "ElmSettings"
    plots: Path | None
    report: Path | None

    def plan(self, like: Path | None = None) -> "Plan":
        from fieldkit.elm.plan import check_learnt_from_a_store, make_plan
        from fieldkit.elm.scorer import load_elm

        model = load_elm(like) if like else None
        if model and not self.data.table:
            check_learnt_from_a_store(model)  # now, since there may be no store to open
        with self.data.opened() as data:
            plan = make_plan(data, self.choice, self.settings, model)
        if not plan.from_store:
            say(plan.columns_taken)
        return plan

    @contextmanager
    def fitting(self, plan: "Plan", out: Path | None = None) -> "Iterator[list[Assessment]]":
        """As `plan.fitting`, with a count of the fits on standard error."""
        from rich.console import Console

        from fieldkit.elm.plan import fitting

        fits, status = count(1), Console(stderr=True).status("Fitting", spinner="line")

        def on_fold() -> None:
            status.update(f"Fitting model {next(fits)}")

        with status, fitting(plan, plots=self.plots, report=self.report, out=out, on_fold=on_fold) as assessments:
            yield assessments
        if self.plots:
            say(f"Wrote the plots in {self.plots}.")
        if self.report:
            say(f"Wrote {self.report}.")


@contextmanager
def _fit_options(
    context: typer.Context,
    target: Targets = None,
    features: Features = "",
    ignore: Ignore = "",
    group: Group = None,
    index: Index = None,
    method: ElmMethod = "ensemble",
    activation: Activation = None,
    neurons: Neurons = None,
    repeats: Repeats = None,
    seed: Seed = 0,
    plots: Plots = None,
    report: Report = None,
    table: TableFile = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal_comma: DecimalComma = None,
    db: Db = None,
) -> Iterator[_FitOptions]:
    from fieldkit.elm.arithmetic.model import ElmSettings
    from fieldkit.elm.studies import Choice

    yield _FitOptions(
        _DataOptions(context, db, table, sheet, encoding, decimal_comma),
        Choice(listed(",".join(target or ())), listed(features), listed(ignore), group, index and index.upper()),
        ElmSettings(method, activation, neurons, seed, repeats),
        plots,
        report,
    )


def _command(context: typer.Context, db: Path | None, words: str) -> str:
    """A command that the user can paste."""
    store = db or context.find_root().obj
    return f"fieldkit elm {words} --db {_argument(store)}" if store else f"fieldkit elm {words}"


def _argument(path: Path) -> str:
    return f'"{path}"' if " " in str(path) else str(path)


@app.command()
@sharing(_fit_options)
def train(
    options: _FitOptions,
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
@sharing(_fit_options)
def compare(options: _FitOptions, model: LikeModel = None, as_json: Json = False) -> None:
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
@sharing(_fit_options)
def explain(options: _FitOptions, model: LikeModel = None, as_json: Json = False) -> None:
    """Show which inputs matter: importance, VIF and sensitivity.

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
    table: TableFile = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal_comma: DecimalComma = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Has no effect: predicting draws nothing at random.")] = 0,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Predict, with a 90% interval, a class and a range check.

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
    with _DataOptions(context, db, table, sheet, encoding, decimal_comma).opened() as data:
        forecasts = forecast(loaded, data, names or (), asked)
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

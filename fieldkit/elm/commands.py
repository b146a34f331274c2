"""Commands that train, judge and apply the stream-health model."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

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
)
from fieldkit.shell.printing import print_json, print_json_list, print_text, say
from fieldkit.shell.stores import existing_store, store_path

if TYPE_CHECKING:
    from fieldkit.elm.arithmetic.model import Settings
    from fieldkit.elm.studies import Choice, Study
    from fieldkit.elm.training import Assessment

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
Exclude = Annotated[str, typer.Option("--ignore", metavar="COLS", help="Columns that must not be predictors.")]
Group = Annotated[
    str | None, typer.Option(metavar="COL", help="Rows alike in this stay in one fold. Default: the site. Or 'none'.")
]
Method = Annotated[Literal["ensemble", "plain"], typer.Option(help="The ridge ensemble, or the paper's plain ELM.")]
Activation = Annotated[
    Literal["sigmoid", "sine", "hard-limit", "triangular", "radial", "tanh"] | None,
    typer.Option(help="Default: sigmoid; for the plain ELM, the best in the sweep."),
]
Neurons = Annotated[
    int | None,
    typer.Option(min=1, max=2000, metavar="N", help="Default: 200 a member; for the plain ELM, the best in the sweep."),
]
Repeats = Annotated[
    int | None, typer.Option(min=1, max=50, metavar="N", help="Of the folds. Default: 3 under 300 rows, else 1.")
]
Classes = Annotated[
    Literal["hbi", "fbi"] | None,
    typer.Option(
        "--index", case_sensitive=False, help="Whose quality classes the target takes. Default: as its data say."
    ),
]
Plots = Annotated[Path | None, typer.Option(metavar="DIR", help="Write every plot into this folder.")]
Report = Annotated[Path | None, typer.Option(metavar="FILE.xlsx", help="Write a workbook of every table and plot.")]
LikeModel = Annotated[
    Path | None, typer.Argument(metavar="[MODEL]", help="Take the targets, predictors and settings from this model.")
]


@dataclass(frozen=True)
class _Job:
    """Where train, compare and explain read from, and what they write besides their own results."""

    context: typer.Context
    db: Path | None
    table: Path | None
    reading: tuple[str | None, str | None, bool | None]
    plots: Path | None
    report: Path | None

    def _studies(self, choices: "list[Choice]") -> "list[Study]":
        from fieldkit.elm.studies import qhei_surveys, qhei_table, studies
        from fieldkit.scoring import Rulebook

        if self.table:
            data = read_table_file(self.table, *self.reading)
        else:
            with existing_store(self.context, self.db) as store:
                data = qhei_table(qhei_surveys(store), Rulebook.beside(store.path), str(store.path))
        return [study for choice in choices for study in studies(data, choice, from_store=not self.table)]

    @contextmanager
    def assessing(
        self, choices: "list[Choice]", settings: "Settings", out: Path | None = None
    ) -> "Iterator[list[Assessment]]":
        """Models are fitted as their results are asked for, so ask inside this block, which shows the progress."""
        from rich.console import Console

        from fieldkit.elm.estimators import one_thread
        from fieldkit.elm.training import Assessment
        from fieldkit.overwrite import check_outputs, together

        if self.report and self.report.suffix.lower() != ".xlsx":
            raise typer.BadParameter("The report is a workbook. End its name with .xlsx.")
        source = self.table or store_path(self.context, self.db)
        check_outputs([out, self.report, self.plots], [source])
        chosen, fits = self._studies(choices), count(1)
        with together(), one_thread(), Console(stderr=True).status("Fitting", spinner="line") as status:
            assessments = [
                Assessment(s, settings, lambda: status.update(f"Fitting model {next(fits)}")) for s in chosen
            ]
            yield assessments
            written = self._write(assessments, source.name)
        for what in written:
            say(f"Wrote {what}.")

    def _write(self, assessments: "list[Assessment]", source: str) -> list[str]:
        written = []
        if self.plots:
            from fieldkit.elm.plots import write_plots

            written.append(f"{len(write_plots(self.plots, assessments))} plots in {self.plots}")
        if self.report:
            from fieldkit.elm.workbook import write_model_workbook

            write_model_workbook(self.report, assessments, source)
            written.append(str(self.report))
        return written


def _choice(targets: list[str] | None, features: str, exclude: str, group: str | None, classes: str | None) -> "Choice":
    from fieldkit.elm.studies import Choice

    return Choice(
        listed(",".join(targets or ())), listed(features), listed(exclude), group, classes and classes.upper()
    )


def _command(context: typer.Context, db: Path | None, words: str, file: Path | None = None) -> str:
    """A command that the user can paste."""
    store = db or context.find_root().obj
    paths = [f'"{path}"' if " " in str(path) else str(path) for path in (file, store)]
    return f"fieldkit elm {words}" + f" {paths[0]}" * bool(file) + f" --db {paths[1]}" * bool(store)


@app.command()
def train(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="MODEL", help="Where to save the model.")] = Path("elm-model.json"),
    target: Targets = None,
    features: Features = "",
    exclude: Exclude = "",
    group: Group = None,
    classes: Classes = None,
    method: Method = "ensemble",
    activation: Activation = None,
    neurons: Neurons = None,
    split: Annotated[bool, typer.Option("--split", help="Add the paper's 70/30 split, as 'plain' does.")] = False,
    repeats: Repeats = None,
    seed: Seed = 0,
    plots: Plots = None,
    report: Report = None,
    table: TableFile = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal_comma: DecimalComma = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Train a model, and cross-validate it beside the mean and ridge.

    Example: fieldkit elm train --out model.json --report model.xlsx
    """
    from fieldkit.elm.arithmetic.model import Settings
    from fieldkit.elm.report import training_json, training_lines
    from fieldkit.elm.training import save_elm

    split = split or method == "plain"
    job = _Job(context, db, table, (sheet, encoding, decimal_comma), plots, report)
    choice = _choice(target, features, exclude, group, classes)
    with job.assessing([choice], Settings(method, activation, neurons, seed, repeats), out) as assessments:
        save_elm(out, assessments, table)
        data = {each.study.target: training_json(each, split=split) for each in assessments}
        lines = [line for each in assessments for line in training_lines(each, split=split)]
    if as_json:
        print_json({"model": str(out), "targets": data})
    else:
        print_text(lines)
    say(f"Saved the model as {out}.")
    if table:
        say(f"To apply it: {_command(context, None, 'predict', out)} --table FILE --out FILE")
    else:
        say(f"To see its predictions in score, report and the form:\n  {_command(context, db, 'use', out)}")
        say(f"To hide them again:\n  {_command(context, db, 'use --off')}")


def _judging(kind: Literal["comparison", "explanation"]) -> Callable[..., None]:
    """Compare and explain take the same options, and differ only in what they print."""

    def command(
        context: typer.Context,
        model: LikeModel = None,
        target: Targets = None,
        features: Features = "",
        exclude: Exclude = "",
        group: Group = None,
        classes: Classes = None,
        method: Method = "ensemble",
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
        as_json: Json = False,
    ) -> None:
        from fieldkit.elm import report as words
        from fieldkit.elm.arithmetic.model import Settings

        choices = [_choice(target, features, exclude, group, classes)]
        settings = Settings(method, activation, neurons, seed, repeats)
        if model:
            if target or features or replace(settings, seed=0, repeats=None) != Settings():
                raise typer.BadParameter("MODEL settles --target, --features, --method, --activation and --neurons.")
            choices, saved = _like(model, table, choices[0])
            settings = replace(saved, seed=seed or saved.seed, repeats=repeats or saved.repeats)

        json_of, lines_of = {
            "comparison": (words.comparison_json, words.comparison_lines),
            "explanation": (words.explanation_json, words.explanation_lines),
        }[kind]
        job = _Job(context, db, table, (sheet, encoding, decimal_comma), plots, report)
        with job.assessing(choices, settings) as assessments:
            data = {each.study.target: json_of(each) for each in assessments}
            lines = [line for each in assessments for line in lines_of(each)]
        if as_json:
            print_json({"targets": data})
        else:
            print_text(lines)

    return command


def _like(path: Path, table: Path | None, choice: "Choice") -> "tuple[list[Choice], Settings]":
    from fieldkit.elm.scorer import load_elm
    from fieldkit.errors import ModelError

    model = load_elm(path)
    if model.table and not table:
        raise ModelError(f"{path} learnt from {model.table}, and does not hold its rows. Give that file with --table.")
    choice = replace(choice, group=choice.group or model.group or "none")
    choices = [replace(choice, targets=[t.target], features=t.features, classes=t.classes) for t in model.targets]
    return choices, model.settings


app.command(
    "compare",
    help="""Cross-validate the ELM against eight baselines.

    Example: fieldkit elm compare --table sites.csv --target hbi
    """,
)(_judging("comparison"))
app.command(
    "explain",
    help="""Show which inputs matter: importance, VIF and sensitivity.

    Example: fieldkit elm explain model.json --plots plots
    """,
)(_judging("explanation"))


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
    from fieldkit.elm import prediction_report as words
    from fieldkit.elm.predicting import predict_surveys, predict_table
    from fieldkit.elm.scorer import load_elm
    from fieldkit.overwrite import check_outputs
    from fieldkit.writers.temporary import check_table_name, write_table

    if table and names:
        raise typer.BadParameter("Give surveys or --table, but not both.")
    if out:
        check_table_name(out)
    check_outputs([out], [model, table])
    # A comma starts a new pair only before KEY=, so that 1,5 stays a number.
    asked = key_values(pair for text in changes or () for pair in re.split(r",(?=[^,]*=)", text))
    loaded = load_elm(model)
    if table:
        forecasts = predict_table(loaded, read_table_file(table, sheet, encoding, decimal_comma), asked)
    else:
        with existing_store(context, db) as store:
            forecasts = predict_surveys(loaded, store, names or (), asked)
    if out:
        write_table(out, words.prediction_columns(forecasts), "Predictions")
        say(f"Wrote {out}.")
    if as_json:
        print_json_list(words.predictions_json(forecasts))
    elif not out:
        print_text(words.prediction_lines(forecasts))
    for caution in words.cautions(forecasts):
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
    from fieldkit.elm.predicting import in_use, stop_using, use_model
    from fieldkit.elm.scorer import load_elm

    if model and off:
        raise typer.BadParameter("Give MODEL or --off, but not both.")
    with existing_store(context, db) as store:
        if model:
            use_model(load_elm(model), store)
        elif off:
            stop_using(store.path)
        names = in_use(store.path)
    if as_json:
        print_json({"in_use": names})
    elif names:
        say(f"QHEI surveys now show {', '.join(names)}, marked (predicted).")
        say(f"To hide them: {_command(context, db, 'use --off')}")
    else:
        say("No model is in use, so scores show no predictions.")

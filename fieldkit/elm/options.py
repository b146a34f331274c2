"""The options that the elm commands share."""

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
    PictureFormat,
    Seed,
    Sheet,
    TableFile,
    listed,
    read_table_file,
    sharing,
)
from fieldkit.shell.printing import say
from fieldkit.shell.stores import existing_store, store_path

if TYPE_CHECKING:
    from fieldkit.elm.arithmetic.model import ElmSettings
    from fieldkit.elm.plan import Plan
    from fieldkit.elm.studies import Choice
    from fieldkit.elm.training import Assessment
    from fieldkit.importers.datatable import DataTable
    from fieldkit.store import Store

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
Reduce = Annotated[
    Literal["slope", "paper"] | None,
    typer.Option(help="Keep only the ten best predictors, by the model's slope or by the paper's ranking."),
]
Shrink = Annotated[bool, typer.Option(help="Fall back on the linear fit, or the mean, if the data support no more.")]
Plots = Annotated[Path | None, typer.Option(metavar="DIR", help="Write every plot into this folder.")]
Report = Annotated[Path | None, typer.Option(metavar="FILE.xlsx", help="Write a workbook of every table and plot.")]
LikeModel = Annotated[
    Path | None, typer.Argument(metavar="[MODEL]", help="Take the targets, predictors and settings from this model.")
]


@dataclass(frozen=True)
class DataOptions:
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
            yield read_table_file(
                self.table, store_path(self.context, self.db), self.sheet, self.encoding, self.decimal_comma
            )
        else:
            with existing_store(self.context, self.db) as store:
                yield store


@dataclass(frozen=True)
class FitOptions:
    """The options that train, compare and explain share."""

    data: DataOptions
    choice: "Choice"
    settings: "ElmSettings"
    plots: Path | None
    picture_format: str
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

        fitted = fitting(
            plan, plots=self.plots, report=self.report, picture_format=self.picture_format, out=out, on_fold=on_fold
        )
        with status, fitted as assessments:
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
    reduce: Reduce = None,
    method: ElmMethod = "ensemble",
    shrink: Shrink = True,
    activation: Activation = None,
    neurons: Neurons = None,
    repeats: Repeats = None,
    seed: Seed = 0,
    plots: Plots = None,
    picture_format: PictureFormat = "png",
    report: Report = None,
    table: TableFile = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal_comma: DecimalComma = None,
    db: Db = None,
) -> Iterator[FitOptions]:
    from fieldkit.elm.arithmetic.model import ElmSettings
    from fieldkit.elm.studies import Choice

    targets = listed(",".join(target or ()))
    yield FitOptions(
        DataOptions(context, db, table, sheet, encoding, decimal_comma),
        Choice(targets, listed(features), listed(ignore), group, index and index.upper(), reduce),
        ElmSettings(method, activation, neurons, seed, repeats, shrink),
        plots,
        picture_format,
        report,
    )


with_fit_options = sharing(_fit_options)

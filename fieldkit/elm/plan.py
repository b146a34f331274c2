"""The steps that train, compare and explain share, as commands and as functions: choose the rows, fit, and write."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from fieldkit.elm.arithmetic.model import ElmSettings, Model
from fieldkit.elm.estimators import one_thread
from fieldkit.elm.studies import Choice, Study, studies
from fieldkit.elm.surveys import own_rules_behind, qhei_surveys, qhei_table
from fieldkit.elm.training import Assessment
from fieldkit.errors import ModelError
from fieldkit.importers.datatable import DataTable
from fieldkit.importers.roles import what_was_taken
from fieldkit.overwrite import check_outputs, together
from fieldkit.scoring import Rulebook
from fieldkit.store import Store
from fieldkit.writers.endings import WORKBOOKS, check_ending


@dataclass(frozen=True)
class Plan:
    """What is to be fitted, and how."""

    studies: list[Study]
    settings: ElmSettings
    source: Path
    from_store: bool
    headings: list[str]
    reduce: str | None = None  # the ranking by which only ten predictors are kept

    @property
    def columns_taken(self) -> str:
        uses = {
            "the target": [study.target for study in self.studies],
            "the site": self.studies[0].site_columns,
            "predictors": list(dict.fromkeys(name for study in self.studies for name in study.features)),
        }
        return what_was_taken(self.headings, uses)

    def model(self, assessments: Sequence[Assessment]) -> Model:
        table_name = None if self.from_store else self.source.name
        return Model([each.target_model for each in assessments], self.settings, table_name, self.studies[0].group)


def check_learnt_from_a_store(model: Model) -> None:
    if model.table:
        raise ModelError(
            f"The model learnt from {model.table}, and does not hold its rows. Give that file with --table."
        )


def make_plan(data: Store | DataTable, choice: Choice, settings: ElmSettings, like: Model | None = None) -> Plan:
    """`like` is a trained model, whose targets, predictors and settings are to be fitted again to these data."""
    from_store, choices = isinstance(data, Store), [choice]
    if like:
        if choice.targets or choice.features or replace(settings, seed=0, repeats=None) != ElmSettings():
            raise ModelError("MODEL settles --target, --features, --method, --activation, --neurons and --no-shrink.")
        if from_store:
            check_learnt_from_a_store(like)
        group = choice.group or like.group or "none"
        choices = [Choice([each.target], each.features, choice.ignore, group, each.classes) for each in like.targets]
        saved = like.settings
        settings = replace(saved, seed=settings.seed or saved.seed, repeats=settings.repeats or saved.repeats)
    if isinstance(data, Store):
        surveys, rulebook = qhei_surveys(data), Rulebook.beside(data.path)
        table = qhei_table(surveys, rulebook, str(data.path))
        found = [
            replace(study, own_rules=own_rules_behind(study.features, rulebook, surveys[-1].form))
            for each in choices
            for study in studies(table, each, from_store=True)
        ]
    else:
        table, found = data, [study for each in choices for study in studies(data, each)]
    return Plan(found, settings, Path(table.source), from_store, list(table.columns), choice.reduce)


@contextmanager
def fitting(
    plan: Plan,
    *,
    plots: Path | None,
    report: Path | None,
    picture_format: str = "png",
    out: Path | None = None,
    on_fold: Callable[[], None] = lambda: None,
) -> Iterator[list[Assessment]]:
    """An assessment of each target. Its models are fitted when their results are asked for, so ask inside this block.

    The plots and the report are written at the block's end, together with `out` if the caller saves a model there.
    """
    if picture_format != "png" and not plots:
        raise ModelError("--format is that of the plots. Give a folder for them with --plots.")
    check_ending(report, WORKBOOKS)
    check_outputs([out, report, plots], [plan.source])
    with together(), one_thread():
        assessments = [Assessment(study, plan.settings, on_fold) for study in plan.studies]
        if plan.reduce:
            assessments = [each.reduced_by(plan.reduce) if each.can_be_reduced else each for each in assessments]
        yield assessments
        if plots:
            from fieldkit.elm.plots import write_plots

            write_plots(plots, assessments, picture_format)
        if report:
            from fieldkit.elm.workbook import write_model_workbook

            write_model_workbook(report, assessments, plan.source.name)

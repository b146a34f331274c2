"""A store's QHEI surveys as a table of predictors."""

from collections.abc import Sequence

from fieldkit.elm.inputs import INPUTS, TOTAL_INPUT, is_made_from, key_of, paper_inputs, passed_over, reads_points
from fieldkit.errors import ModelError, StoreError
from fieldkit.importers.datatable import DataTable, survey_table
from fieldkit.scoring import Rulebook
from fieldkit.scoring.chances import draw_fillings
from fieldkit.scoring.qhei import Qhei
from fieldkit.store import Store
from fieldkit.survey.form import Form
from fieldkit.survey.numbers import format_number
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import some_of


def qhei_surveys(store: Store, names: Sequence[str] = (), *, takes_a_table: bool = True) -> list[Survey]:
    surveys = list(map(store.survey, names) if names else store.surveys(entry.id for entry in store.entries("qhei")))
    if others := [survey.title for survey in surveys if survey.form.name != "qhei"]:
        raise StoreError(f"The model reads QHEI surveys, and {some_of(others)} is not one.")
    if not surveys:
        otherwise = " To work on a table instead, give --table FILE." if takes_a_table else ""
        raise StoreError(f"{store.path} has no QHEI surveys. Import some with 'fieldkit import qhei FILE'.{otherwise}")
    return surveys


def qhei_method(rulebook: Rulebook, form: Form) -> Qhei:
    for method in rulebook.methods(form):
        if isinstance(method, Qhei):
            return method
    raise ModelError("No rule set in force gives the QHEI points that the model reads.")


def own_rules_behind(features: Sequence[str], rulebook: Rulebook, form: Form) -> str | None:
    """The project's own QHEI rule file, if that gives points to any of these predictors."""
    return qhei_method(rulebook, form).rules.own_file if reads_points(features) else None


def qhei_table(surveys: Sequence[Survey], rulebook: Rulebook, source: str, *, inferred: bool = False) -> DataTable:
    """The surveys' answers, followed by X1-X31 and the QHEI total."""
    rows = []
    for survey in surveys:
        answers = survey.answers if inferred else survey.observed
        method = qhei_method(rulebook, survey.form)
        total = method.score(answers, {})
        row = paper_inputs(method.component_points(answers), answers)
        rows.append(row if total.gaps or total.value is None else row | {TOTAL_INPUT: float(total.value)})
    columns = {n: [format_number(row[n]) if n in row else "" for row in rows] for n in (*INPUTS, TOTAL_INPUT)}
    return survey_table(surveys, source, inferred=inferred).with_columns(columns)


def predictor_table(features: Sequence[str], surveys: Sequence[Survey], rulebook: Rulebook, source: str) -> DataTable:
    """The surveys to predict for, inferred answers included, with each predictor under the model's name for it."""
    table = qhei_table(surveys, rulebook, source, inferred=True)
    form, blank = surveys[-1].form, [""] * len(surveys)
    keys = {name: key_of(name, form) for name in features if name not in (*INPUTS, TOTAL_INPUT)}
    held = {name: key for name, key in keys.items() if key in table.columns or key in form.fields}
    return table.with_columns({name: table.columns.get(key, blank) for name, key in held.items()})


def drawn_predictors(features: Sequence[str], survey: Survey, rulebook: Rulebook) -> tuple[DataTable, list[int]]:
    """A survey's predictors in each distinct way that its inferred cells were drawn; and the row of each draw.

    A draw can call for answers that the survey lacks, such as those of a riffle. It is then left out, as in `score`.
    """
    ways: dict[tuple[tuple[str, str], ...], int] = {}
    order = [ways.setdefault(tuple(filling.items()), len(ways)) for filling in draw_fillings(survey)]
    table = predictor_table(features, [survey, *(survey.with_values(dict(way)) for way in ways)], rulebook, "")
    totals = table.columns[TOTAL_INPUT]
    needs_total = reads_points(features) and totals[0]
    return table, [way + 1 for way in order if totals[way + 1] or not needs_total]


def inferred_answers(survey: Survey, columns: Sequence[str], rulebook: Rulebook) -> dict[str, list[str]]:
    """The keys of the inferred answers behind each of these columns. A column that has none is left out."""
    behind: dict[str, list[str]] = {}
    for key in survey.inferred:
        qhei_reads_it = key in qhei_method(rulebook, survey.form).reads
        for name in columns:
            can_be = is_made_from(name, key, survey.form, qhei_reads_it=qhei_reads_it)
            if can_be and key not in passed_over(name, survey.answers):
                behind.setdefault(name, []).append(key)
    return behind

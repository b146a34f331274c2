"""The `fieldkit iac` commands as functions. Each takes a store, a table, or the path of either."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

import pandas as pd

from fieldkit.arguments import LARGEST_SEED, FilePath, Names, name_list, path_of, share, whole_number
from fieldkit.errors import ModelError
from fieldkit.iac import tables
from fieldkit.iac.arithmetic.dynamics import Parameters
from fieldkit.iac.checking import evaluate_network, find_suspects
from fieldkit.iac.datasets import Dataset, NetworkSettings
from fieldkit.iac.filling import MIN_CONFIDENCE, FilledTable, Filling, fill_store, fill_table, store_suggestions
from fieldkit.iac.inputs import NetworkInput, Query, StoreInput, TableInput, check_table_output
from fieldkit.iac.searching import find_similar, trace_activations
from fieldkit.iac.self_recall import recall_selves
from fieldkit.importers.options import ImportOptions
from fieldkit.importers.sources import store_or_table
from fieldkit.store import Store
from fieldkit.writers.endings import PICTURES, check_ending
from fieldkit.writers.results import Column, ResultTable
from fieldkit.writers.tables import write_table

if TYPE_CHECKING:
    from fieldkit.importers.sources import Data


class SharedOptions(TypedDict, total=False):
    """The keywords that every function takes, as every command takes the options of the same names."""

    form: str | None
    group: str | None
    ignore: Names
    seed: int
    decay: float
    rest: float
    min: float
    max: float
    sheet: str | None
    encoding: str | None
    decimal_comma: bool | None


@dataclass(frozen=True, eq=False, repr=False)
class FillResult:
    table: pd.DataFrame | None  # the table with its gaps filled; None for a store
    suggestions: pd.DataFrame  # a row for each gap that has one
    declined: pd.DataFrame  # a row for each other gap, with the reason
    estimates: pd.DataFrame  # of the scores that a survey's gaps withhold
    go_back_for: pd.DataFrame  # the points of each score that are expected to be at stake in each gap

    def __repr__(self) -> str:
        return f"<IAC fill: {len(self.suggestions):,} of {len(self.suggestions) + len(self.declined):,} gaps inferred>"


@dataclass(frozen=True, eq=False, repr=False)
class SimilarResult:
    similar: pd.DataFrame
    goes_with: pd.DataFrame

    def __repr__(self) -> str:
        return f"similar:\n{self.similar}\n\ngoes_with:\n{self.goes_with}"


@dataclass(frozen=True, eq=False, repr=False)
class EvaluationResult:
    cells: int
    declined: int
    accuracy: "pd.Series[float]"  # by method
    by_field: pd.DataFrame
    calibration: pd.DataFrame
    site_columns: list[str]  # by which other visits to a site were left out; empty if they were not

    def __repr__(self) -> str:
        sites = f"sites by {', '.join(self.site_columns)}" if self.site_columns else "no column of sites"
        return f"<IAC evaluation: {self.accuracy['iac']:.3f} of {self.cells:,} hidden cells recovered; {sites}>"


def fill(
    data: "Data",
    surveys: Names = (),
    *,
    accept: bool = False,
    out: FilePath | None = None,
    min_confidence: float = MIN_CONFIDENCE,
    fields: Names = (),
    **options: Unpack[SharedOptions],
) -> FillResult:
    """Suggest values for gaps, and estimate withheld scores. Nothing is changed without `accept` or `out`."""
    share("min_confidence", min_confidence)
    with _opened(data, **options) as opened:
        if isinstance(opened, StoreInput):
            if out:
                raise ModelError("out goes with a table. To keep a store's suggestions, use accept=True.")
            filled_surveys = fill_store(opened, name_list(surveys), name_list(fields))
            if accept:
                store_suggestions(opened.store, filled_surveys, min_confidence)
            by_form: dict[Dataset, list[Filling]] = {}
            for each in filled_surveys:
                by_form.setdefault(each.dataset, []).append(each.filling)
            return _fill_result(None, by_form, min_confidence)
        if accept or name_list(surveys):
            raise ModelError("surveys and accept go with a store, and this is a table.")
        if out:
            tables.check_filled_outputs(opened, Path(out))
        filled = fill_table(opened, name_list(fields), min_confidence)
    if out:
        tables.write_filled(filled, Path(out))
    frame = _filled_copy(data, filled) if isinstance(data, pd.DataFrame) else _filled_frame(filled)
    return _fill_result(frame, {filled.dataset: filled.fillings}, min_confidence)


def similar(
    data: "Data", query: str | int | Mapping[str, object], *, top: int = 10, **options: Unpack[SharedOptions]
) -> SimilarResult:
    """Rank records by likeness to a survey (in a table: a site or a row), or to values such as {"flow": "fast"}."""
    whole_number("top", top, 1)
    with _opened(data, **options) as opened:
        found = find_similar(opened, _as_query(query), top)
    return SimilarResult(tables.similar_table(found).frame(), tables.companion_table(found.companions).frame())


def suspects(
    data: "Data",
    surveys: Names = (),
    *,
    min_confidence: float = 0.9,
    fields: Names = (),
    **options: Unpack[SharedOptions],
) -> pd.DataFrame:
    """Every entry that the other records contradict, the likeliest slips first, with what was expected instead."""
    share("min_confidence", min_confidence)
    with _opened(data, **options) as opened:
        checked = find_suspects(opened, name_list(surveys), name_list(fields), min_confidence)
    parts = []
    for each in checked:
        expected = tables.suggestion_table(each.dataset, [suspect.expected for suspect in each.suspects])
        named = [replace(column, name="expected") if column.name == "value" else column for column in expected.columns]
        parts.append([*tables.suspect_table(each.dataset, each.suspects).columns, *named])
    return _stacked(parts)


def evaluate(
    data: "Data", *, hide: float = 0.2, rounds: int = 5, fields: Names = (), **options: Unpack[SharedOptions]
) -> EvaluationResult:
    """Hide some known cells, and measure how many the network recovers, beside simple guesses."""
    share("hide", hide, least=0.01)
    whole_number("rounds", rounds, 1, 100)
    with _opened(data, **options) as opened:
        evaluated = evaluate_network(opened.dataset(), name_list(fields), hide=hide, rounds=rounds)
    figures = evaluated.figures
    accuracy = tables.accuracy_table(figures)
    return EvaluationResult(
        cells=figures.cells,
        declined=figures.declined,
        accuracy=pd.Series(figures.accuracy, name="accuracy"),
        by_field=accuracy.at(range(1, len(accuracy))).frame(),
        calibration=tables.calibration_table(figures).frame(),
        site_columns=evaluated.site_columns,
    )


def plot(
    data: "Data",
    query: str | int | Mapping[str, object],
    *,
    out: FilePath | None = None,
    nodes: Names = (),
    cycles: int | None = None,
    **options: Unpack[SharedOptions],
) -> pd.DataFrame:
    """Activation against cycle for a search, with a column for each cluster and node. `out` is where to draw it."""
    if cycles is not None:
        whole_number("cycles", cycles, 1, 500)
    check_ending(path_of(out), PICTURES)
    with _opened(data, **options) as opened:
        activations = trace_activations(opened, _as_query(query), name_list(nodes), cycles)
    if out:
        from fieldkit.iac.plotting import plot_activations  # matplotlib is slow to load

        plot_activations(activations, Path(out))
    columns = {(cluster, node): curve for cluster, each in activations.curves.items() for node, curve in each.items()}
    return pd.DataFrame(columns, pd.Index(activations.cycles, name="cycle")).rename_axis(columns=["cluster", "node"])


def recall(
    data: "Data",
    survey: str | int | None = None,
    *,
    out: FilePath | None = None,
    cycles: int | None = None,
    **options: Unpack[SharedOptions],
) -> pd.DataFrame:
    """Whether a record's own values make its own node win: for one, or for all. `out` is where to plot the one."""
    if cycles is not None:
        whole_number("cycles", cycles, 1, 500)
    with _opened(data, **options) as opened:
        dataset, recalls = recall_selves(opened, None if survey is None else str(survey), path_of(out), cycles)
    return tables.self_recall_table(dataset, recalls).frame()


def export(data: "Data", out: FilePath | None = None, **options: Unpack[SharedOptions]) -> pd.DataFrame:
    """The network's table, whose cells read `field = value`. `out` is where to write it."""
    with _opened(data, **options) as opened:
        if out:
            check_table_output(opened, Path(out))
        table = tables.network_table(opened)
    if out:
        write_table(Path(out), table)
    return table.frame()


@contextmanager
def _opened(
    data: "Data",
    *,
    form: str | None = None,
    group: str | None = None,
    ignore: Names = (),
    seed: int = 0,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal_comma: bool | None = None,
    **parameters: float,
) -> Iterator[NetworkInput]:
    if unknown := parameters.keys() - SharedOptions.__annotations__.keys():
        raise TypeError(f"Unexpected keyword argument {min(unknown)!r}.")
    whole_number("seed", seed, 0, LARGEST_SEED)
    settings = NetworkSettings(Parameters(**parameters), name_list(ignore), seed)
    with store_or_table(data, ImportOptions(encoding=encoding, sheet=sheet, decimal_comma=decimal_comma)) as held:
        if isinstance(held, Store):
            yield StoreInput(held, settings, form)
        else:
            yield TableInput(held, settings, group, path_of(data))


def _as_query(query: str | int | Mapping[str, object]) -> Query:
    if not isinstance(query, Mapping):
        return str(query)
    if not query:
        raise ModelError("There is nothing to search by. Give a record's name, or some values.")
    return {key: str(int(value) if isinstance(value, bool) else value) for key, value in query.items()}


def _stacked(parts: Sequence[Sequence[Column]]) -> pd.DataFrame:
    """Tables that have the same columns, one under another."""
    columns = [
        Column(same[0].name, [cell for column in same for cell in column.cells], same[0].kind)
        for same in zip(*parts, strict=True)
    ]
    return ResultTable("", columns).frame()


def _fill_result(
    table: pd.DataFrame | None, fillings: Mapping[Dataset, Sequence[Filling]], min_confidence: float
) -> FillResult:
    """A store in which no survey has a gap still gives tables with their columns."""
    groups = list(fillings.items()) or [(Dataset.empty(), [])]
    return FillResult(
        table,
        suggestions=_stacked(
            [tables.filled_gap_table(dataset, each, min_confidence).columns for dataset, each in groups]
        ),
        declined=_stacked([tables.declined_table(dataset, each, min_confidence).columns for dataset, each in groups]),
        estimates=_stacked([tables.estimate_table(dataset, each).columns for dataset, each in groups]),
        go_back_for=_stacked([tables.stake_table(dataset, each).columns for dataset, each in groups]),
    )


def _filled_frame(filled: FilledTable) -> pd.DataFrame:
    """What the network read as numbers is numbers, unless that would make one of two values such as 1.1 and 1.10."""
    frame = tables.filled_table(filled, marked=False).frame()
    for name, cluster in filled.dataset.database.clusters.items():
        if cluster.kind == "number":
            cells = zip(filled.original.columns[name], filled.original.numbers(name), strict=True)
            if len({text for text, number in cells if not math.isnan(number)}) == len(cluster.values):
                frame[name] = filled.table.numbers(name)
    return frame


def _filled_copy(frame: pd.DataFrame, filled: FilledTable) -> pd.DataFrame:
    """The user's own table, with its index and types. Each gap takes the value of a record that has that answer."""
    copy = frame.copy()
    for place, heading in enumerate(frame.columns):
        name = str(heading).strip()
        if cells := [cell for cell in filled.cells if cell.key == name]:
            cluster = filled.dataset.database.clusters[name]
            holder = {cluster.value_at(record): record for record in range(len(frame))}
            values = frame.iloc[[holder[cell.suggestion.value] for cell in cells], place]
            copy.iloc[[cell.record for cell in cells], place] = values.array
    return copy

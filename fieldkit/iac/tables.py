"""The tables of IAC results, each described once for the terminal, JSON, files and pandas."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fieldkit.iac.arithmetic.evaluation import METHODS, Evaluation
from fieldkit.iac.arithmetic.records import UNKNOWN
from fieldkit.iac.arithmetic.search import Companion
from fieldkit.iac.arithmetic.suggestions import Suggestion
from fieldkit.iac.checking import Suspect
from fieldkit.iac.datasets import Dataset
from fieldkit.iac.estimates import Outlook
from fieldkit.iac.filling import FilledTable, Filling, filled_cells
from fieldkit.iac.inputs import NetworkInput, StoreInput, check_table_output
from fieldkit.iac.searching import Similar
from fieldkit.iac.self_recall import SelfRecall
from fieldkit.overwrite import together
from fieldkit.scoring import likely_class
from fieldkit.scoring.marks import BASIS_ENDING
from fieldkit.writers.endings import WORKBOOKS, has_ending
from fieldkit.writers.results import Basis, Column, ResultTable
from fieldkit.writers.tables import write_table

METHOD_NAMES = dict(zip(METHODS, ("IAC", "commonest", "1 nearest", "5 nearest", "15 nearest"), strict=True))


def percent(share: float) -> str:
    """A share in a sentence. It is never 100% or 0% by rounding alone."""
    return f"{share:.0%}" if share in (0, 1) else likely_class.percent(share)


def alternative(suggestion: Suggestion) -> str:
    """The runner-up with its confidence, or a measurement's 90% range."""
    if suggestion.runner_up:
        return f"{suggestion.runner_up} {percent(suggestion.runner_up_confidence)}"
    return f"{suggestion.low} to {suggestion.high}" if suggestion.low != suggestion.high else ""


def record_columns(dataset: Dataset, records: Sequence[int]) -> list[Column]:
    return [
        Column("id", [dataset.ids[record] for record in records]),
        Column("site", [dataset.sites[record] for record in records]),
    ]


def suggestion_table(dataset: Dataset, suggestions: Sequence[Suggestion]) -> ResultTable:
    confidences = [round(each.confidence, 4) for each in suggestions]
    return ResultTable(
        "Suggestions",
        [
            Column("value", [each.value for each in suggestions], basis=Basis.INFERRED),
            Column("confidence", confidences, "number", heading="sure", shown_as=".1%"),
            Column("runner_up", [each.runner_up for each in suggestions]),
            Column("runner_up_confidence", [round(each.runner_up_confidence, 4) for each in suggestions], "number"),
            Column("low", [each.low for each in suggestions], "number"),
            Column("high", [each.high for each in suggestions], "number"),
            Column("support", [[dataset.ids[record] for record in each.supporters] for each in suggestions]),
        ],
    )


def filled_gap_table(dataset: Dataset, fillings: Sequence[Filling], min_confidence: float) -> ResultTable:
    cells = filled_cells(fillings, min_confidence)
    return ResultTable(
        "Suggestions",
        [
            *record_columns(dataset, [cell.record for cell in cells]),
            Column("key", [cell.key for cell in cells]),
            *suggestion_table(dataset, [cell.suggestion for cell in cells]).columns,
        ],
    )


def declined_table(dataset: Dataset, fillings: Sequence[Filling], min_confidence: float) -> ResultTable:
    records, keys, reasons = [], [], []
    for filling in fillings:
        for key, reason in filling.declined(min_confidence).items():
            records.append(filling.record)
            keys.append(key)
            reasons.append(reason)
    return ResultTable("Declined", [*record_columns(dataset, records), Column("key", keys), Column("reason", reasons)])


def estimate_table(dataset: Dataset, fillings: Sequence[Filling]) -> ResultTable:
    """Where no `class` is likely enough there is a `class_range`. An estimate that is only a class has no `value`."""
    records, estimates = [], []
    for filling in fillings:
        for estimate in (filling.outlook or Outlook()).estimates.values():
            records.append(filling.record)
            estimates.append(estimate)
    numbers = [None if isinstance(each.value, str) else each.value for each in estimates]
    return ResultTable(
        "Estimates",
        [
            *record_columns(dataset, records),
            Column("rule_set", [each.rule_set for each in estimates]),
            Column("value", numbers, "number", basis=Basis.INFERRED),
            Column("low", [each.low for each in estimates], "number"),
            Column("high", [each.high for each in estimates], "number"),
            Column("class", [each.grade for each in estimates], basis=Basis.INFERRED),
            Column("class_chance", [each.classes.get(each.grade or "") for each in estimates], "number"),
            Column("class_range", [each.class_range for each in estimates], basis=Basis.INFERRED),
            Column("basis", [each.basis for each in estimates]),
        ],
    )


def stake_table(dataset: Dataset, fillings: Sequence[Filling]) -> ResultTable:
    """The points of each score that are expected to be at stake in each gap."""
    records, keys, scores, points = [], [], [], []
    for filling in fillings:
        for key, stakes in (filling.outlook or Outlook()).worth.items():
            records += [filling.record] * len(stakes)
            keys += [key] * len(stakes)
            scores += list(stakes)
            points += list(stakes.values())
    stake_columns = [Column("key", keys), Column("score", scores), Column("points", points, "number")]
    return ResultTable("Go back for", [*record_columns(dataset, records), *stake_columns])


def filled_table(filled: FilledTable, *, marked: bool) -> ResultTable:
    """The user's own columns with their gaps filled. If `marked`, each filled cell has the basis "inferred"."""
    inferred_rows: dict[str, set[int]] = {}
    for cell in filled.cells:
        inferred_rows.setdefault(cell.key, set()).add(cell.record)
    columns = []
    for name, cells in filled.table.columns.items():
        column, rows = filled.table.as_result(name), inferred_rows.get(name)
        if rows and column.kind != "number":  # 0.2, filled in among values such as 0.20, is not another name
            column = replace(filled.original.as_result(name), cells=cells)
        if rows and marked and name + BASIS_ENDING not in filled.table.columns:
            bases = [Basis.INFERRED if row in rows else Basis.OBSERVED for row in range(len(cells))]
            column = replace(column, basis=bases)
        columns.append(column)
    return ResultTable("Results", columns)


def inferred_cell_table(filled: FilledTable) -> ResultTable:
    """Which cells of a filled table were inferred. Its rows are counted from 1, below the headings."""
    cells, suggestions = filled.cells, [cell.suggestion for cell in filled.cells]
    described = suggestion_table(filled.dataset, suggestions)
    return ResultTable(
        "Inferred",
        [
            Column("row", [cell.record + 1 for cell in cells], "number"),
            Column("site", [filled.dataset.sites[cell.record] for cell in cells]),
            Column("column", [cell.key for cell in cells]),
            replace(described["value"], name="inferred"),
            described["confidence"],
            Column("or_else", [alternative(each) for each in suggestions]),
            Column("supporting_rows", [" ".join(str(row + 1) for row in each.supporters) for each in suggestions]),
        ],
    )


def inferred_list_beside(out: Path) -> Path:
    return out.with_stem(f"{out.stem}-inferred")


def check_filled_outputs(data: NetworkInput, out: Path) -> None:
    check_table_output(data, out)
    check_table_output(data, inferred_list_beside(out))


def write_filled(filled: FilledTable, out: Path) -> None:
    """The table, and the list of its inferred cells. Only a workbook marks them too: plain data keeps its columns."""
    with together():
        write_table(inferred_list_beside(out), inferred_cell_table(filled))
        write_table(out, filled_table(filled, marked=has_ending(out, WORKBOOKS)))


def suspect_table(dataset: Dataset, suspects: Sequence[Suspect]) -> ResultTable:
    """Where each entry is, and what it says. `suggestion_table` describes what was expected instead."""
    return ResultTable(
        "Suspects",
        [
            *record_columns(dataset, [each.record for each in suspects]),
            Column("key", [each.key for each in suspects], heading="field"),
            Column("entered", [each.entered for each in suspects]),
        ],
    )


def self_recall_table(dataset: Dataset, recalls: Sequence[SelfRecall]) -> ResultTable:
    """For each record whose values were the query: how its own node did, beside the best of the others."""
    names = [dataset.names[each.rival.record] if each.rival else None for each in recalls]
    matches = [each.rival.match if each.rival else None for each in recalls]
    activations = [each.rival.activation if each.rival else None for each in recalls]
    return ResultTable(
        "Self-recall",
        [
            *record_columns(dataset, [each.record for each in recalls]),
            Column("result", [each.result for each in recalls]),
            Column("activation", [each.activation for each in recalls], "number", shown_as=".2f"),
            Column("rival", names, heading="nearest rival"),
            Column("rival_match", matches, "number", heading="its\nmatch", shown_as=".1%"),
            Column("rival_activation", activations, "number", heading="its\nactivation", shown_as=".2f"),
        ],
    )


def similar_table(similar: Similar) -> ResultTable:
    records = similar.records
    return ResultTable(
        "Similar",
        [
            *record_columns(similar.dataset, [each.record for each in records]),
            Column("match", [each.match for each in records], "number", shown_as=".1%"),
            Column("activation", [each.activation for each in records], "number", shown_as=".2f"),
        ],
    )


def companion_table(companions: Sequence[Companion]) -> ResultTable:
    shares, usual_shares = [each.share for each in companions], [each.usual_share for each in companions]
    return ResultTable(
        "Goes with",
        [
            Column("field", [each.field for each in companions], heading="usually goes with it"),
            Column("value", [each.value for each in companions]),
            Column("share", shares, "number", heading="among these", shown_as=".1%"),
            Column("usual_share", usual_shares, "number", heading="among all", shown_as=".1%"),
        ],
    )


def accuracy_table(evaluation: Evaluation) -> ResultTable:
    """The share of hidden cells that each method recovered: a row for all the fields together, then one for each."""
    rows = [{"cells": evaluation.cells, **evaluation.accuracy}, *evaluation.fields.values()]
    return ResultTable(
        "Accuracy",
        [
            Column("field", ["all", *evaluation.fields]),
            Column("cells", [row["cells"] for row in rows], "number", shown_as=",.0f"),
            *(
                Column(method, [row[method] for row in rows], "number", heading=name, shown_as=".3f")
                for method, name in METHOD_NAMES.items()
            ),
        ],
    )


def calibration_table(evaluation: Evaluation) -> ResultTable:
    bands = evaluation.calibration
    starts, means = [band.confidence_from for band in bands], [band.mean_confidence for band in bands]
    return ResultTable(
        "Calibration",
        [
            Column("confidence_from", starts, "number", heading="confidence from", shown_as=".0%"),
            Column("cells", [band.cells for band in bands], "number", shown_as=",.0f"),
            Column("mean_confidence", means, "number", heading="mean confidence", shown_as=".3f"),
            Column("accuracy", [band.accuracy for band in bands], "number", heading="right", shown_as=".3f"),
        ],
    )


def network_table(data: NetworkInput) -> ResultTable:
    """The Łódź study's table: a row for each record, whose cells read `field = value`. Scores are fields too."""
    dataset = data.dataset()
    columns = {"record": dataset.names}
    for name, cluster in dataset.database.clusters.items():
        if cluster.values:
            texts = [f"{name} = {value}" for value in cluster.values]
            columns[name] = ["" if answer == UNKNOWN else texts[answer] for answer in cluster.answers.tolist()]
    if isinstance(data, StoreInput):
        for record, survey in enumerate(data.store.surveys(dataset.ids)):
            for score in data.rulebook.score(replace(survey, answers=survey.observed)).values():
                if score.value is None:
                    continue
                label = score.rules.label
                if label not in columns:
                    columns[label] = [""] * len(dataset.ids)
                columns[label][record] = f"{label} = {score.rules.show(score.value)}"
    return ResultTable("Network", [Column(name, cells) for name, cells in columns.items()])

"""What the report of limiting factors holds, as a workbook or a PDF. Its table is Table 3 of Boets et al. 2018."""

from dataclasses import dataclass, replace

import numpy as np

from fieldkit.hsi.arithmetic.metrics import exceeds
from fieldkit.hsi.restoration import GAIN_CAUTION
from fieldkit.hsi.score_report import gains_table, summary_sentences
from fieldkit.hsi.scored import Scored
from fieldkit.survey.wording import counted
from fieldkit.writers.results import Column, ResultTable

SHADED_BELOW = 0.25
SHADING_KEY = f"Shaded: a suitability (SI) under {SHADED_BELOW} that holds the reach back. Empty: not observed."
NONE_LOW = "No reach is at or under the threshold."


@dataclass(frozen=True)
class Limits:
    """The reaches at or under the threshold, lowest first."""

    title: str
    rows: list[int]  # their places among all the reaches
    where: list[Column]
    indices: list[Column]
    suitabilities: list[Column]
    verdicts: Column
    lists: list[Column]  # of variables
    shaded: set[tuple[str, int]]  # suitabilities, by column name and row


def limits_of(scored: Scored) -> Limits:
    model, hsi = scored.model, scored.ratings.figures.hsi
    is_low = ~np.isnan(hsi) & ~exceeds(hsi, model.threshold)
    rows = [row for row in np.argsort(hsi, kind="stable").tolist() if is_low[row]]

    def headed(table: ResultTable, **headings: str) -> list[Column]:
        """A column that the table lacks is passed over."""
        return [replace(column.at(rows), heading=headings[column.name]) for column in table.only(*headings).columns]

    indices = headed(scored.indices, hsi="HSI", hsi_low="90% low", hsi_high="90% high")
    if model.is_fitted:
        indices += headed(scored.indices, hsi_uncertainty="Uncertainty", hsi_worst="Worst case")
    shown = [each or "none" for each in scored.verdicts_or_ranges()]
    verdicts = replace(scored.indices["hsi_verdict"], heading="Verdict", cells=shown).at(rows)
    lists = headed(scored.indices, hsi_limiting="Limiting factor")
    if any(scored.ratings.unrestorable):
        lists += headed(scored.indices, hsi_unrestorable="Cannot be restored")
    lists += headed(scored.indices, hsi_not_observed="Not observed", hsi_inferred="Inferred")
    suitabilities, shaded = [], set()
    for name, whole in scored.suitabilities.items():
        suitabilities.append(column := replace(whole.at(rows), heading=f"SI {name.replace('_', ' ')}"))
        for place, (row, value) in enumerate(zip(rows, column.typed(), strict=True)):
            if name in scored.ratings.holding_back[row] and isinstance(value, float) and value < SHADED_BELOW:
                shaded.add((column.name, place))
    where = headed(scored.identity.without_empty_columns(), site="Site", date="Date")
    title = f"Reaches with an HSI of {model.threshold:g} or less, lowest first"
    return Limits(title, rows, where, indices, suitabilities, verdicts, lists, shaded)


def ranked_gains(scored: Scored) -> ResultTable:
    gains = gains_table(scored).at(range(int(np.isfinite(scored.ranks).sum())))
    labels = [column.label.replace("\n", " ") for column in gains.columns]
    columns = [replace(c, heading=label[0].upper() + label[1:]) for c, label in zip(gains.columns, labels, strict=True)]
    return replace(gains, columns=columns)


def gains_title(scored: Scored) -> str:
    return f"With {', '.join(f'{name} = {value}' for name, value in scored.changes.items())}"


def gains_caution(scored: Scored) -> str:
    return " ".join(scored.no_gain or [*scored.left_out, GAIN_CAUTION])


def about(scored: Scored) -> dict[str, list[str]]:
    """Paragraphs, under their headings. The first are the results."""
    remarks = [f"{counted(count, 'row')}: {remark}" for remark, count in scored.remark_counts.most_common(30)]
    return {
        "Results": summary_sentences(scored),
        "How far to trust them": [scored.model.trust, *scored.notes, *remarks],
        "Terms": [
            "HSI: habitat suitability index, from 0 to 1. SI: the suitability of one variable.",
            "Uncertainty and worst case: the standard deviation and the minimum over a fitted model's members.",
            "Limiting factor: the variable that holds the reach back most. Many reaches have none.",
            "Cannot be restored: the same, among variables such as altitude, which no work on the river changes.",
        ],
    }

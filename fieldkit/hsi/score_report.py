"""Scored reaches in words, for the terminal and as JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fieldkit.hsi.restoration import GAIN_CAUTION
from fieldkit.hsi.scored import FOUND_VERDICTS, LOW_VERDICTS, Scored
from fieldkit.survey.form import EXTRA
from fieldkit.survey.wording import counted, some_of
from fieldkit.writers.results import Basis, Column, ResultTable
from fieldkit.writers.text import BLANK, Line, aside, heading, strong

LENIENT, STRICT = 0.2, 0.8  # the paper counts the sites above each

_MOST_ROWS, _MOST_REMARKS = 20, 10
_ENDS = ("hsi_low", "hsi_high", "hsi_after_low", "hsi_after_high")


def summary_sentences(scored: Scored) -> list[str]:
    ratings = scored.ratings
    hsi, verdicts = ratings.figures.hsi, Counter(ratings.verdicts)
    unscored = int(np.isnan(hsi).sum())
    counts = [
        f"{verdicts['suitable']:,} suitable (above {scored.model.threshold:g})",
        f"{verdicts['unsuitable']:,} unsuitable",
        *(f"{verdicts[name]:,} {name.replace(',', '')}" for name in FOUND_VERDICTS if verdicts[name]),
    ]
    if either := sum(bool(each.verdict_range) for each in scored.estimates.values()):
        counts.append(f"{either:,} that could be either")
    if verdicts[""] > unscored + either:
        counts.append(f"{verdicts[''] - unscored - either:,} with no verdict")
    if unscored:
        counts.append(f"{unscored:,} with no HSI")
    noun = "survey" if scored.reaches.surveys else "row"
    sentences = [
        f"{counted(len(hsi), noun)}: {', '.join(counts)}.",
        f"Above {LENIENT} (lenient): {(hsi > LENIENT).sum():,}. Above {STRICT} (strict): {(hsi > STRICT).sum():,}.",
    ]
    for lead, named in (
        ("Limited by", ratings.limiting),
        ("Held back by what cannot be restored", ratings.unrestorable),
    ):
        if limits := Counter(name for names in named for name in names):
            sentences.append(f"{lead}: {some_of([f'{name} {count:,}' for name, count in limits.most_common()])}.")
    if inferred := dict.fromkeys(name for row in scored.inferred for name in row.values()):
        affected = counted(sum(map(bool, scored.inferred)), noun)
        sentences.append(f"Inferred rather than observed, in {affected}: {', '.join(inferred)}.")
    if scored.left_out:
        sentences += [*scored.left_out, "--extrapolate gives those gains all the same."]
    return sentences


def gains_table(scored: Scored) -> ResultTable:
    """What a restoration would gain at each reach, greatest first."""
    assert scored.restored is not None
    then_limiting = replace(scored.restored.indices["hsi_limiting"], heading="then limited by")
    columns = [
        scored.indices["hsi_gain_rank"],
        *scored.identity.columns,
        *scored.for_people("hsi", "hsi_low", "hsi_high", "hsi_after", "hsi_after_low", "hsi_after_high"),
        *scored.for_people("hsi_gain", "hsi_verdict_after"),
        then_limiting,
    ]
    return ResultTable("Restoration", columns).at(np.argsort(scored.ranks, kind="stable").tolist())


def _lowest_first(scored: Scored) -> ResultTable:
    figures = scored.for_people("hsi", "hsi_low", "hsi_high", "hsi_uncertainty")
    words = scored.for_people("hsi_verdict", "hsi_limiting", "hsi_unrestorable", "hsi_not_observed")
    table = ResultTable("HSI", [*scored.identity.columns, *figures, *words])
    return table.at(np.argsort(scored.ratings.figures.hsi, kind="stable").tolist())


def _shortened(column: Column) -> Column:
    """To fit a terminal: the first limiting factor, a count of skipped variables, and one word for a range."""
    lists = [cell if isinstance(cell, list) else [] for cell in column.cells]
    if column.name in ("hsi_limiting", "hsi_unrestorable"):
        return replace(column, cells=[some_of(names, 1) for names in lists])
    if column.name in ("hsi_verdict", "hsi_verdict_after"):
        return replace(column, cells=["either" if " to " in str(cell) else cell for cell in column.cells])
    if column.name == "hsi_not_observed":
        return replace(column, cells=[str(len(names)) if len(names) > 1 else names for names in lists])
    return column


def _intervals(shown: ResultTable) -> ResultTable:
    """The estimates among the rows that are shown. Their intervals do not fit beside the other columns."""
    last = ("hsi_after", "hsi_after_low", "hsi_after_high") if "hsi_after" in shown.names else ("hsi_verdict",)
    rows = [row for row, low in enumerate(shown["hsi_low"].cells) if low is not None]
    return shown.only("site", "date", "hsi", "hsi_low", "hsi_high", *last).at(rows)


def _variables_of_one_reach(scored: Scored) -> ResultTable:
    own = scored.suitabilities.values()
    cells, bases = [column.cells[0] for column in own], [column.bases[0] for column in own]
    columns = [
        Column("variable", scored.model.variables),
        Column("suitability", cells, "number", shown_as=".2f", if_empty="not observed", basis=bases),
    ]
    if scored.model.support:
        columns.append(Column("support", list(scored.model.support.values()), "number", shown_as=".1%"))
    return ResultTable("Variables", columns)


def scored_lines(scored: Scored) -> Iterator[Line | ResultTable]:
    if np.isnan(scored.ratings.figures.hsi).all():
        yield strong(f"No reach has an HSI ({scored.model.name}).")
        if not scored.model.is_fitted:
            yield Line("With fished visits, 'fieldkit hsi train' fits a model to the variables that you have.")
        return
    if scored.no_gain:
        yield from map(strong, scored.no_gain)
        yield aside("--extrapolate gives the figures all the same.")
        return
    if scored.restored:
        changes = ", ".join(f"{name.removeprefix(EXTRA)}={value}" for name, value in scored.changes.items())
        title, table = f"With {changes}: greatest gain first", gains_table(scored)
    else:
        title, table = "Lowest HSI first", _lowest_first(scored)
    shown = table.at(range(min(len(table), _MOST_ROWS))).without_empty_columns()
    yield heading(f"{title} ({scored.model.name})")
    yield replace(shown, columns=[_shortened(column) for column in shown.columns if column.name not in _ENDS])
    if len(table) > len(shown):
        yield aside(f"... and {len(table) - len(shown):,} more. --out writes them all.")
    if "hsi_low" in shown.names:
        yield BLANK
        yield _intervals(shown)
    if len(table) == 1:
        yield BLANK
        yield _variables_of_one_reach(scored)
    yield BLANK
    yield from map(Line, summary_sentences(scored))
    if any(scored.inferred):
        yield aside("~ marks a result that rests on an inferred value. Its HSI is an estimate.")
    if scored.restored:
        changes_of_verdict = list(zip(scored.ratings.verdicts, scored.restored.ratings.verdicts, strict=True))
        won = sum(before in LOW_VERDICTS and after == "suitable" for before, after in changes_of_verdict)
        lost = sum(before == "suitable" and after in LOW_VERDICTS for before, after in changes_of_verdict)
        yield strong(f"With the change, {won:,} would become suitable and {lost:,} would cease to be.")
        yield aside(GAIN_CAUTION)
    yield aside(f"How far to trust it: {scored.model.trust}")


def scored_messages(scored: Scored, position_headings: Sequence[str]) -> list[str]:
    """How the table was read, then the notes on all rows, then the commonest remarks on single rows."""
    reaches = scored.reaches
    taken = {
        "the site": [reaches.name_heading],
        "the date": [reaches.date_heading],
        "the position": position_headings,
        "variables": scored.inputs,
        "the catch": scored.catch_headings,
    }
    remarks = [(said, count) for said, count in scored.remark_counts.most_common() if said not in scored.no_gain]
    messages = [*reaches.columns_taken(taken), *scored.notes]
    messages += [f"{counted(count, 'row')}: {remark}" for remark, count in remarks[:_MOST_REMARKS]]
    if len(remarks) > _MOST_REMARKS:
        messages.append("There are more remarks in the column hsi_notes.")
    return messages


def scored_json(scored: Scored) -> list[dict[str, Any]]:
    columns = [*scored.identity.columns, *scored.indices.columns, Column("hsi_notes", scored.ratings.remarks)]
    if scored.reaches.surveys:
        columns.insert(0, scored.reaches.as_result("id"))
    # `suitability` holds numbers alone. `hsi_inferred` names those that are inferred.
    by_variable = [replace(column, name=name, basis=Basis.OBSERVED) for name, column in scored.suitabilities.items()]
    rows = zip(ResultTable("HSI", columns).records(), ResultTable("HSI", by_variable).records(), strict=True)
    return [row | {"suitability": suitability, "threshold": scored.model.threshold} for row, suitability in rows]

"""The `fieldkit hbi` command as a function."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import pandas as pd

from fieldkit.arguments import FilePath, Names, name_list, one_of, path_of
from fieldkit.errors import ModelError
from fieldkit.importers.options import ImportOptions
from fieldkit.importers.sources import as_store, as_table
from fieldkit.inverts.arithmetic.british import british_names
from fieldkit.inverts.arithmetic.indices import LEAST_SCORED_PCT, Tolerances
from fieldkit.inverts.assessment import Assessed, assess_counts
from fieldkit.inverts.columns import CountColumns
from fieldkit.inverts.saving import Attachment, check_output, save_results
from fieldkit.inverts.tables import british_working_table, sample_table, unknown_names, working_table
from fieldkit.inverts.tolerances import find_tolerances, read_tolerances
from fieldkit.store import Store
from fieldkit.writers.results import Column, ResultTable

if TYPE_CHECKING:
    from fieldkit.importers.sources import TableData


def hbi(
    data: "TableData",
    *,
    also: Names = (),
    tolerances: "TableData | None" = None,
    tolerances_sheet: str | None = None,
    min_scored: float = LEAST_SCORED_PCT,
    convention: Literal["scored", "all"] = "scored",
    index: Literal["hbi", "fbi"] | None = None,
    ten_max: bool = False,
    explain: bool = False,
    out: FilePath | None = None,
    attach: bool = False,
    update: bool = False,
    reason: str | None = None,
    db: FilePath | Store | None = None,
    taxon: str | None = None,
    count: str | None = None,
    sample: Names = (),
    ignore: Names = (),
    column: Mapping[str, str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    day_first: bool | None = None,
    decimal_comma: bool | None = None,
) -> pd.DataFrame:
    """HBI or FBI, richness, EPT and diversity from taxon counts, long or wide: a row for each sample.

    `also` is the command's `--with`: "bmwp", "whpt" or a list of both. `tolerances` is the name of a shipped table or
    of a sheet, or your own as a path or a pandas table. `column` says what columns are, as in {"Split": "factor"}.
    `attach` stores the results in the QHEI surveys of `db`, and the column `attached` says what came of that. With
    `explain`, the table given back is the working instead: a row for each taxon in each sample, and with `also`, more
    rows for each scoring taxon, told apart by the column `index`.
    """
    if not (isinstance(min_scored, int | float) and 0 <= min_scored <= 100):
        raise ModelError(f"Give min_scored a percentage from 0 to 100, and not {min_scored!r}.")
    british = british_names([name.strip() for names in name_list(also) for name in names.split(",")])
    one_of("convention", convention, ["scored", "all"])
    one_of("index", index and index.lower(), ["hbi", "fbi"])
    if update and not attach:
        raise ModelError("update goes with attach.")
    if attach and db is None:
        raise ModelError("attach needs a store. Give it, or its path, as db.")
    out_path = path_of(out)
    check_output(out_path, [path_of(data), path_of(tolerances)])
    options = ImportOptions(encoding=encoding, sheet=sheet, day_first=day_first, decimal_comma=decimal_comma)
    assessed = assess_counts(
        as_table(data, options),
        _tolerances(tolerances, tolerances_sheet, path_of(data), options),
        CountColumns(taxon, count, name_list(sample), name_list(ignore), column or {}),
        convention=convention,
        ten_max=ten_max,
        index=index,
        min_scored=min_scored,
        also=british,
    )
    with as_store(db) if attach and db is not None else nullcontext() as store:
        attachments = save_results(assessed, out_path, store, update=update, reason=reason)
    table = sample_table(assessed)
    attached = [_outcomes(attachments, len(table))] if attach else []
    if explain:
        return _with_working(
            replace(table, columns=[*table.only("sample", "site", "date").columns, *attached]), assessed
        )
    unknown = Column("unknown", [unknown_names(each.indices) for each in assessed.samples])
    return replace(table, columns=[*table.columns, unknown, *attached]).frame()


def _tolerances(
    given: "TableData | None", sheet: str | None, counts: Path | None, options: ImportOptions
) -> Tolerances | None:
    if given is None:
        return find_tolerances(None, sheet, counts, options) if sheet else None
    if isinstance(given, str | os.PathLike):
        return find_tolerances(os.fspath(given), sheet, counts, options)
    return read_tolerances(as_table(given), "your own")


def _outcomes(attachments: Sequence[Attachment], samples: int) -> Column:
    outcomes: list[list[str]] = [[] for _ in range(samples)]
    for each in attachments:
        outcomes[each.sample].append(each.outcome)
    return Column("attached", outcomes)


def _with_working(labels: ResultTable, assessed: Assessed) -> pd.DataFrame:
    """Each sample's row, repeated beside each row of its working."""
    lines = [sample.indices.working for sample in assessed.samples]
    frame = _beside(labels, map(len, lines), working_table([row for each in lines for row in each]))
    frames = [frame.assign(index=assessed.tolerances.index) if assessed.also else frame]
    for name in assessed.also:
        scoring = [sample.british[name].working for sample in assessed.samples]
        working = british_working_table([row for each in scoring for row in each])
        frames.append(_beside(labels, map(len, scoring), working).assign(index=name.upper()))
    return pd.concat(frames, ignore_index=True)


def _beside(labels: ResultTable, lengths: Iterable[int], working: ResultTable) -> pd.DataFrame:
    repeated = labels.at(number for number, length in enumerate(lengths) for _ in range(length))
    return replace(working, columns=[*repeated.columns, *working.columns]).frame()

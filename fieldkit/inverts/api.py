"""The `fieldkit hbi` command as a function."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import pandas as pd

from fieldkit.arguments import FilePath, Names, name_list, one_of, path_of
from fieldkit.errors import ModelError
from fieldkit.importers.options import ImportOptions
from fieldkit.importers.sources import as_store, as_table
from fieldkit.inverts.arithmetic.indices import Tolerances
from fieldkit.inverts.assessment import Assessed, assess_counts
from fieldkit.inverts.counts import CountColumns
from fieldkit.inverts.saving import Attachment, check_output, save_results
from fieldkit.inverts.tables import sample_table, unknown_names, working_table
from fieldkit.inverts.tolerances import find_tolerances, read_tolerances
from fieldkit.store import Store
from fieldkit.writers.results import Column, ResultTable

if TYPE_CHECKING:
    from fieldkit.importers.sources import TableData


def hbi(
    data: "TableData",
    *,
    tolerances: "TableData | None" = None,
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
    sheet: str | None = None,
    encoding: str | None = None,
    day_first: bool | None = None,
    decimal_comma: bool | None = None,
) -> pd.DataFrame:
    """HBI or FBI, richness and EPT from taxon counts, long or wide: a row for each sample.

    `tolerances` is the name of a shipped table, or your own as a path or a pandas table. `attach` stores the results
    in the QHEI surveys of `db`, and the column `attached` says what came of that. With `explain`, the table given back
    is the working instead: a row for each taxon in each sample.
    """
    one_of("convention", convention, ["scored", "all"])
    one_of("index", index and index.lower(), ["hbi", "fbi"])
    if update and not attach:
        raise ModelError("update goes with attach.")
    if attach and db is None:
        raise ModelError("attach needs a store. Give it, or its path, as db.")
    out_path = path_of(out)
    check_output(out_path, [path_of(data), path_of(tolerances)])
    assessed = assess_counts(
        as_table(data, ImportOptions(encoding=encoding, sheet=sheet, day_first=day_first, decimal_comma=decimal_comma)),
        _tolerances(tolerances),
        CountColumns(taxon, count, name_list(sample), name_list(ignore)),
        convention=convention,
        ten_max=ten_max,
        index=index,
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


def _tolerances(given: "TableData | None") -> Tolerances | None:
    if given is None:
        return None
    if isinstance(given, str | os.PathLike):
        return find_tolerances(os.fspath(given))
    return read_tolerances(as_table(given), "your own")


def _outcomes(attachments: Sequence[Attachment], samples: int) -> Column:
    outcomes: list[list[str]] = [[] for _ in range(samples)]
    for each in attachments:
        outcomes[each.sample].append(each.outcome)
    return Column("attached", outcomes)


def _with_working(labels: ResultTable, assessed: Assessed) -> pd.DataFrame:
    """Each sample's row, repeated beside each row of its working."""
    repeated = labels.at(number for number, sample in enumerate(assessed.samples) for _ in sample.indices.working)
    working = working_table([row for sample in assessed.samples for row in sample.indices.working])
    return replace(working, columns=[*repeated.columns, *working.columns]).frame()

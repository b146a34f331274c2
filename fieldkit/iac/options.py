"""The options that every `fieldkit iac` command takes, and the opening of what they name."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from fieldkit.shell.options import (
    Db,
    DecimalComma,
    Encoding,
    FormFilter,
    Seed,
    Sheet,
    TableFile,
    key_values,
    listed,
    read_table_file,
    sharing,
)
from fieldkit.shell.printing import say
from fieldkit.shell.stores import existing_store, store_path

if TYPE_CHECKING:
    from fieldkit.iac.inputs import NetworkInput, Query

Decay = Annotated[float, typer.Option(metavar="X", help="How fast a node falls back to rest.")]
Rest = Annotated[float, typer.Option(metavar="X", help="The resting activation.")]
Min = Annotated[float, typer.Option("--min", metavar="X", help="The least activation.")]
Max = Annotated[float, typer.Option("--max", metavar="X", help="The greatest activation.")]
Fields = Annotated[
    str, typer.Option(metavar="NAMES", help="Only these fields or columns. The rest still give context.")
]
Ignore = Annotated[str, typer.Option(metavar="NAMES", help="Fields or columns that take no part.")]
Group = Annotated[str | None, typer.Option(metavar="COL", help="A table's column of sites. Default: by its heading.")]
QueryWords = Annotated[
    list[str],
    typer.Argument(metavar="SURVEY|KEY=VALUE", help="A survey (in a table: a site or row number), or values."),
]
Cycles = Annotated[
    int | None, typer.Option(min=1, max=500, metavar="N", help="How many cycles to plot. Default: until settled.")
]
Top = Annotated[int, typer.Option(min=1, metavar="N", help="How many to list.")]


def query_from(words: Sequence[str]) -> "Query":
    """One word without = names a record."""
    return key_values(words) if len(words) > 1 or "=" in words[0] else words[0]


@contextmanager
def _opened(
    context: typer.Context,
    form: FormFilter = None,
    table: TableFile = None,
    group: Group = None,
    ignore: Ignore = "",
    seed: Seed = 0,
    decay: Decay = 0.25,
    rest: Rest = -0.1,
    least: Min = -0.2,
    most: Max = 1.0,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal_comma: DecimalComma = None,
    db: Db = None,
) -> Iterator["NetworkInput"]:
    from fieldkit.iac.arithmetic.dynamics import Parameters
    from fieldkit.iac.datasets import NetworkSettings
    from fieldkit.iac.inputs import StoreInput, TableInput

    settings = NetworkSettings(Parameters(decay, rest, least, most), listed(ignore), seed)
    if table:
        yield TableInput(
            read_table_file(table, store_path(context, db), sheet, encoding, decimal_comma),
            settings,
            group,
            table,
            tell=say,
        )
    else:
        with existing_store(context, db) as store:
            yield StoreInput(store, settings, form)


with_data = sharing(_opened)

"""The options that every `fieldkit iac` command takes, and the opening of what they name."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fieldkit.errors import ModelError
from fieldkit.overwrite import check_outputs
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
from fieldkit.shell.stores import existing_store

if TYPE_CHECKING:
    from fieldkit.iac.sources import Settings, Source
    from fieldkit.importers.datatable import DataTable
    from fieldkit.store import Store

Decay = Annotated[float, typer.Option(metavar="X", help="How fast a node falls back to rest.")]
Rest = Annotated[float, typer.Option(metavar="X", help="The resting activation.")]
Min = Annotated[float, typer.Option("--min", metavar="X", help="The least activation.")]
Max = Annotated[float, typer.Option("--max", metavar="X", help="The greatest activation.")]
Fields = Annotated[
    str, typer.Option(metavar="NAMES", help="Only these fields or columns. The rest still give context.")
]
Ignore = Annotated[str, typer.Option(metavar="NAMES", help="Fields or columns that take no part.")]
Group = Annotated[str | None, typer.Option(metavar="COL", help="A table's column of sites. Default: site or site_id.")]
Query = Annotated[
    list[str],
    typer.Argument(metavar="SURVEY|KEY=VALUE", help="A survey (in a table: a site or row number), or values."),
]
Top = Annotated[int, typer.Option(min=1, metavar="N", help="How many to list.")]


@dataclass(frozen=True)
class Data:
    """A store or a table, as the shared options describe it."""

    settings: "Settings"
    store: "Store | None" = None
    table: "DataTable | None" = None
    form: str | None = None
    path: Path | None = None
    group: str | None = None

    def check_output(self, out: Path) -> None:
        from fieldkit.writers.temporary import check_table_name

        check_table_name(out)
        check_outputs([out], [self.path])

    def source(self, form: str | None = None, query: Mapping[str, str] | None = None) -> "Source":
        from fieldkit.iac.sources import store_source, table_source
        from fieldkit.survey.wording import some_of

        if self.store:
            return store_source(self.store, form or self._only_form(query), self.settings, query)
        assert self.table is not None
        source = table_source(self.table, self.settings, query, self.group)
        if source.left_out:
            say(f"Taking no part: {some_of(source.left_out, 12)}.")
        return source

    def chosen(self, names: Sequence[str] = ()) -> dict[str, list[str]]:
        """The ids of the named surveys, or of all, by form."""
        from fieldkit.store.selection import ids_by_form

        assert self.store is not None
        return ids_by_form(self.store, self.form, [self.store.survey(name).id for name in names] if names else None)

    def _only_form(self, query: Mapping[str, str] | None) -> str:
        from fieldkit.store.forms import find_form

        forms = list(self.chosen())
        fitting = [name for name in forms if all(map(find_form(name, self.store).match, query or ()))] or forms
        if len(fitting) > 1:
            raise ModelError(f"The store has surveys of several forms ({', '.join(fitting)}). Choose one with --form.")
        return fitting[0]

    def query(self, words: Sequence[str]) -> tuple["Source", int]:
        """The source to search, and the record in it that is the query."""
        if len(words) > 1 or "=" in words[0]:
            source = self.source(query=key_values(words))
            return source, len(source.ids) - 1
        if self.store:
            survey = self.store.survey(words[0])
            source = self.source(survey.form.name)
            return source, source.ids.index(survey.id)
        source = self.source()
        return source, source.row(words[0])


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
) -> Iterator[Data]:
    from fieldkit.iac.arithmetic.dynamics import Parameters
    from fieldkit.iac.sources import Settings

    settings = Settings(Parameters(decay, rest, least, most), listed(ignore), seed)
    if table:
        yield Data(settings, table=read_table_file(table, sheet, encoding, decimal_comma), path=table, group=group)
    else:
        with existing_store(context, db) as store:
            yield Data(settings, store, form=form)


with_data = sharing(_opened)

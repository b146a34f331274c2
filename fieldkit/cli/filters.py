"""The options that choose surveys from the store, alike in every command that takes several."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from fieldkit.errors import AnswerError
from fieldkit.shell import completion
from fieldkit.shell.options import Db, FormFilter, sharing
from fieldkit.shell.stores import existing_store

if TYPE_CHECKING:
    from fieldkit.reports.filters import Filter
    from fieldkit.store import Store


def _period(text: str | None) -> str | None:
    from fieldkit.survey.dates import period

    try:
        return text if text is None or period(text) else None
    except AnswerError as error:
        raise typer.BadParameter(str(error)) from None


River = Annotated[str | None, typer.Option(metavar="NAMES", help="Only surveys on these rivers.")]
Site = Annotated[
    str | None, typer.Option(metavar="NAMES", help="Only surveys of these sites.", autocompletion=completion.sites)
]
Date = Annotated[
    str | None, typer.Option("--date", metavar="DATE", help="Only this day, month or year: 2026-06.", callback=_period)
]
Start = Annotated[str | None, typer.Option("--from", metavar="DATE", help="Only on or after this.", callback=_period)]
End = Annotated[str | None, typer.Option("--to", metavar="DATE", help="Only on or before this.", callback=_period)]
Status = Annotated[
    str | None,
    typer.Option(
        metavar="NAMES",
        help="Only these of conflict, draft, complete and approved.",
        autocompletion=completion.statuses,
    ),
]


class Chosen(NamedTuple):
    store: "Store"
    filter: "Filter"


@contextmanager
def _opened(
    context: typer.Context,
    form: FormFilter = None,
    river: River = None,
    site: Site = None,
    date: Date = None,
    start: Start = None,
    end: End = None,
    status: Status = None,
    db: Db = None,
) -> Iterator[Chosen]:
    from fieldkit.reports.filters import Filter

    with existing_store(context, db) as store:
        yield Chosen(store, Filter(form, river, site, date, start, end, status))


with_filters = sharing(_opened)

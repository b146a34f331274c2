"""What Tab offers in a shell. Nothing here may fail, print, or create a store."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from fieldkit.errors import FieldkitError
from fieldkit.shell.stores import existing_store

if TYPE_CHECKING:
    from fieldkit.store import Store


def _from_store(context: typer.Context, names: Callable[["Store"], Iterable[str | None]]) -> list[str]:
    given = context.params.get("db") or context.find_root().params.get("db")
    with suppress(FieldkitError), existing_store(context, Path(given) if given else None) as store:
        return list(dict.fromkeys(name for name in names(store) if name and name.isprintable()))
    return []


def forms(context: typer.Context) -> list[str]:
    from fieldkit.store.forms import form_names

    return _from_store(context, form_names) or form_names(None)


def sites(context: typer.Context) -> list[str]:
    return _from_store(context, lambda store: (e.site for e in (*store.entries(), *store.entries(kind="site"))))


def surveys(context: typer.Context, incomplete: str) -> list[str]:
    """Sites; ids, once one is begun; and a site's dates, once its whole name is there."""
    from fieldkit.store.naming import dated_name

    def names(store: "Store") -> Iterator[str | None]:
        entries = store.entries()
        visits = Counter(entry.site for entry in entries)
        for entry in entries:
            yield entry.site
            yield entry.id if incomplete else None
            if incomplete.startswith(f"{entry.site}@") or (incomplete == entry.site and visits[entry.site] > 1):
                yield dated_name(entry)

    return _from_store(context, names)


def keys(context: typer.Context) -> list[str]:
    name = context.params.get("name") or next(iter(context.args), "")  # while an option is unfinished, it is in args
    return _from_store(context, lambda store: store.survey(name).form.fields)


def assignments(context: typer.Context) -> list[str]:
    return [f"{key}=" for key in keys(context)]


def statuses() -> list[str]:
    from fieldkit.survey.survey import STATUSES

    return ["conflict", *STATUSES]

"""What Tab offers in a shell. Nothing here may fail, print, or create a store."""

from collections.abc import Callable, Iterable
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
    """Sites; and ids, once one is begun."""
    return _from_store(
        context, lambda store: (name for e in store.entries() for name in (e.site, e.id if incomplete else None))
    )


def keys(context: typer.Context) -> list[str]:
    name = context.params.get("name") or next(iter(context.args), "")  # while an option is unfinished, it is in args
    return _from_store(context, lambda store: store.survey(name).form.fields)


def assignments(context: typer.Context) -> list[str]:
    return [f"{key}=" for key in keys(context)]


def statuses() -> list[str]:
    from fieldkit.survey.survey import STATUSES

    return list(STATUSES)

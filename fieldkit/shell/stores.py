"""Which store a command works on."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from fieldkit.shell.printing import say

if TYPE_CHECKING:
    from fieldkit.store import Store


def store_path(context: typer.Context, db: Path | None) -> Path:
    """`--db` may come before or after the command's name."""
    return db or context.obj or Path(os.environ.get("FIELDKIT_DB") or "fieldkit.db")


def warn_of_syncing(path: Path) -> None:
    from fieldkit.store.synced import first_warning_of_syncing

    if warning := first_warning_of_syncing(path):
        say(warning)


def existing_store(context: typer.Context, db: Path | None) -> "Store":
    from fieldkit.store import open_store

    store = open_store(path := store_path(context, db))
    if not context.resilient_parsing:  # as it is when Tab is pressed
        warn_of_syncing(path)
    return store

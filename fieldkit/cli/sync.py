"""`fieldkit sync`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from fieldkit.cli.asking import agrees, can_ask
from fieldkit.shell.options import Db, Json
from fieldkit.shell.printing import print_json, print_text, progress, say
from fieldkit.shell.stores import store_path, warn_of_syncing

app = typer.Typer()


@app.command()
def sync(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="On a stick, or one that the team shares.")],
    yes: Annotated[
        bool, typer.Option("--yes", help="Do not ask about a laptop that has no survey or site in common with this.")
    ] = False,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Take in the other laptops' work, and leave this one's.

    Example: fieldkit sync E:/wye-2026
    """
    from fieldkit.survey.wording import as_argument
    from fieldkit.team import sync as syncing

    path, asks = store_path(context, db), can_ask() and not (yes or as_json)
    with progress("Syncing") as step:
        result = syncing.sync(path, folder, cautious=asks, progress=step)
    if asks and result.unrelated:
        print_text(syncing.sync_lines(result))
        join = [name for name in result.unrelated if agrees(f"Is {name} this project's?", default=False)]
        if not join or result.failure:
            raise typer.Exit(1 if result.failure else 0)
        with progress("Syncing") as step:
            result = syncing.sync(path, folder, cautious=True, join=join, progress=step)
    warn_of_syncing(path)
    if as_json:
        came = asdict(result.came) | {"backup": result.came.backup and str(result.came.backup)}
        print_json(asdict(result) | {"file": str(result.file), "came": came})
        for name, why in result.passed_over.items():
            say(f"Passed over {name}. {why}")
        if result.failure:
            say(result.failure)
    else:
        print_text(syncing.sync_lines(result))
    for name in result.unrelated:
        say(f"If it is this project's, take it in once: fieldkit merge {as_argument(str(folder / name))}")
    raise typer.Exit(1 if result.failure else 0)

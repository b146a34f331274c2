"""`fieldkit sync`."""

from dataclasses import asdict, replace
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
        bool, typer.Option("--yes", help="Do not ask whether a copy is this project's; decide as in a script.")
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
    answers: dict[str, bool] = {}

    def synced() -> syncing.Sync:
        with progress("Syncing") as step:
            join = [name for name, is_ours in answers.items() if is_ours]
            return syncing.sync(path, folder, cautious=asks, join=join, progress=step)

    result = synced()
    while asks and (name := next((name for name in result.unrelated if name not in answers), None)):
        say(f"{name} shares no survey with this project. It has {result.unrelated[name]}.")
        answers[name] = agrees("Is it this project's?", default=False)
        if answers[name]:
            if not result.failure or result.came.changes:
                print_text(syncing.sync_lines(replace(result, unrelated={})))
            result = synced()
    warn_of_syncing(path)
    if as_json:
        came = asdict(result.came) | {"backup": result.came.backup and str(result.came.backup)}
        paths = {"file": str(result.file), "started": result.started and str(result.started)}
        print_json(asdict(result) | paths | {"came": came})
        for name, why in result.passed_over.items():
            say(f"Passed over {name}. {why}")
        if result.failure:
            say(result.failure)
    else:
        print_text(syncing.sync_lines(result))
    if not asks and (name := next(iter(result.unrelated), None)):
        say(f"If {name} is this project's, take it in once: fieldkit merge {as_argument(str(folder / name))}")
    raise typer.Exit(1 if result.failure else 0)

"""Commands that look after the store file."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from fieldkit.cli.common import Db, Json, done, existing_store, input_file, print_json, print_text, say, store_path

app = typer.Typer()


@app.command()
def backup(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The snapshot, which is itself a store.")],
    photos: Annotated[bool, typer.Option("--photos/--no-photos", help="Copy linked photos beside it.")] = True,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Write a snapshot of the store, and verify it.

    Example: fieldkit backup friday.db
    """
    from fieldkit.store import backup as backups
    from fieldkit.store import open_store
    from fieldkit.store.photos import bring_photos
    from fieldkit.survey.wording import counted

    with existing_store(context, db) as store:
        changes = backups.backup(store, file)
        with open_store(file) as snapshot:
            copied, missing = bring_photos(store, snapshot, mirror=True) if photos else (0, [])
    say(
        f"Wrote and verified {file}: {counted(changes, 'change')}{f', and copied {copied:,} photos' if copied else ''}."
    )
    if missing:
        say(f"{counted(len(missing), 'linked photo')} could not be found to copy. See 'fieldkit doctor'.")
    if as_json:
        print_json({"file": str(file), "changes": changes, "photos": copied})


@app.command()
def restore(
    context: typer.Context,
    file: Annotated[Path, input_file("A backup.")],
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Go back to a backup. The present file is kept.

    Example: fieldkit restore friday.db
    """
    from fieldkit.store import backup as backups

    kept = backups.restore(store_path(context, db), file)
    where = f" The store that it replaced is {kept}. If that is sound, merging it brings its changes back."
    done(f"Restored {file}.{where if kept else ''}", as_json, file=str(file), replaced=kept and str(kept))


@app.command()
def doctor(context: typer.Context, db: Db = None, as_json: Json = False) -> None:
    """Check the store, rebuild its answers, and look for photos.

    Example: fieldkit doctor
    """
    from fieldkit.reports.team import checkup_lines
    from fieldkit.workflows.doctor import check_up

    with existing_store(context, db) as store:
        checkup = check_up(store)
    if as_json:
        print_json(asdict(checkup))
    else:
        print_text(checkup_lines(checkup))
    raise typer.Exit(1 if checkup.missing_photos else 0)

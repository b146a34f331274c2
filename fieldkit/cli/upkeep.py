"""Commands that look after the store file."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from fieldkit.shell.options import Db, Json, input_file
from fieldkit.shell.printing import done, print_json, print_text
from fieldkit.shell.stores import existing_store, store_path

app = typer.Typer()


@app.command()
def backup(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The snapshot, which is itself a store.")],
    photos: Annotated[bool, typer.Option("--photos/--no-photos", help="Copy linked photos beside it.")] = True,
    soundings: Annotated[bool, typer.Option("--soundings/--no-soundings", help="Copy soundings beside it.")] = True,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Back up the whole project, and verify it.

    Example: fieldkit backup friday.db
    """
    from fieldkit.team.report import backup_sentences
    from fieldkit.team.upkeep import back_up

    with existing_store(context, db) as store:
        made = back_up(store, file, photos=photos, soundings=soundings)
    message = "\n".join(backup_sentences(file, made))
    done(message, as_json, file=str(file), changes=made.changes, photos=made.photos.copied, soundings=made.soundings)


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
    from fieldkit.team import upkeep

    kept, sentence = upkeep.restore(store_path(context, db), file)
    done(sentence, as_json, file=str(file), replaced=kept and str(kept))


@app.command()
def doctor(context: typer.Context, db: Db = None, as_json: Json = False) -> None:
    """Check the store, and look for its photos and soundings.

    Example: fieldkit doctor
    """
    from fieldkit.team.doctor import check_up
    from fieldkit.team.report import checkup_lines

    with existing_store(context, db) as store:
        checkup = check_up(store)
    if as_json:
        print_json(asdict(checkup))
    else:
        print_text(checkup_lines(checkup))
    raise typer.Exit(1 if checkup.missing_photos or checkup.missing_soundings else 0)

"""`fieldkit import`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from fieldkit.shell.options import (
    DayFirst,
    Db,
    DecimalComma,
    DryRun,
    Encoding,
    FormName,
    Json,
    Reason,
    Sheet,
    input_file,
)
from fieldkit.shell.printing import print_json, print_text, progress, say
from fieldkit.shell.stores import store_path, warn_of_syncing

if TYPE_CHECKING:
    from fieldkit.importers import ImportOptions

app = typer.Typer()


MapName = Annotated[
    str | None,
    typer.Option(
        "--map", metavar="FILE", help="Renames columns and values. Known sources need none; 'none' stops that."
    ),
]
Update = Annotated[bool, typer.Option("--update", help="Apply what was edited in the file.")]


@app.command("import")
def import_(
    context: typer.Context,
    form: FormName,
    file: Annotated[Path, input_file("CSV or XLSX, with a survey in each row or column.")],
    map_: MapName = None,
    update: Update = False,
    dry_run: DryRun = False,
    reason: Reason = None,
    empty_extent: Annotated[
        Literal["absent", "unanswered"] | None,
        typer.Option(help="What an empty cell among ticks and Es means. On paper it is absent."),
    ] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    day_first: DayFirst = None,
    decimal_comma: DecimalComma = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Import surveys: all of the file, or none.

    Example: fieldkit import rhs season.xlsx
    """
    from fieldkit.importers import ImportOptions

    options = ImportOptions(map_, encoding, sheet, day_first, decimal_comma, empty_extent)
    run_import(
        store_path(context, db), form, file, options, update=update, dry_run=dry_run, reason=reason, as_json=as_json
    )


def run_import(
    store: Path,
    form: str,
    file: Path,
    options: "ImportOptions",
    *,
    update: bool,
    dry_run: bool,
    reason: str | None,
    as_json: bool,
) -> None:
    from fieldkit.importers import import_file
    from fieldkit.importers.report import import_lines

    with progress("Importing") as step:
        result = import_file(store, form, file, options, update=update, dry_run=dry_run, reason=reason, progress=step)
    say(f"Read {file} ({result.source}){f' with the map {result.map}' if result.map else ''}.")
    if not dry_run:
        warn_of_syncing(store)
    for note in result.notes:
        say(note)
    if as_json:
        print_json(asdict(result))
    else:
        print_text(import_lines(result))

"""The `fieldkit` command. Each command reads, calls the library and prints; heavy imports wait until it runs."""

import io
import sys
from typing import Annotated

import typer

from fieldkit import __version__
from fieldkit.cli import (
    demo,
    elm,
    entry,
    forms,
    hbi,
    hsi,
    iac,
    importing,
    mbes,
    reports,
    scores,
    sites,
    surveys,
    team,
    upkeep,
)
from fieldkit.cli.common import Db, store_path
from fieldkit.errors import FieldkitError

app = typer.Typer(
    pretty_exceptions_enable=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]}
)
for commands in (demo, entry, surveys, scores, importing, reports, team, upkeep, hbi):
    app.add_typer(commands.app)
app.add_typer(sites.app, name="sites")
app.add_typer(forms.app, name="forms")
for name, group in {"iac": iac, "elm": elm, "hsi": hsi, "mbes": mbes}.items():
    app.add_typer(group.app, name=name, no_args_is_help=True)


@app.callback(invoke_without_command=True)
def home(
    context: typer.Context,
    db: Db = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Key, check, score and export river habitat surveys, offline.

    With no command, opens the home screen.

    Example: fieldkit demo
    """
    context.obj = db
    if version:
        print(f"fieldkit {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        entry.open_screen(store_path(context, db))


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a Windows pipe is cp1252, which lacks many letters
    try:
        app(prog_name="fieldkit")
    except FieldkitError as error:
        print(error, file=sys.stderr)
        sys.exit(1)

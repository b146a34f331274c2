"""The `fieldkit` command. Each command reads, calls the library and prints; heavy imports wait until it runs."""

import atexit
import gc
import io
import sys
from typing import Annotated

import typer

from fieldkit import __version__
from fieldkit.cli import (
    demo,
    entry,
    findings,
    fish,
    forms,
    importing,
    photos,
    reports,
    scores,
    settings,
    sites,
    surveys,
    sync,
    team,
    upkeep,
)
from fieldkit.cli.help import Commands
from fieldkit.elm import commands as elm
from fieldkit.errors import FieldkitError
from fieldkit.hsi import commands as hsi
from fieldkit.iac import commands as iac
from fieldkit.inverts import commands as hbi
from fieldkit.mbes import commands as mbes
from fieldkit.notices import listening
from fieldkit.shell.options import Db
from fieldkit.shell.printing import say
from fieldkit.shell.stores import store_path

app = typer.Typer(
    cls=Commands,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for commands in (demo, entry, surveys, scores, findings, fish, importing, reports, sync, team, upkeep, settings, hbi):
    app.add_typer(commands.app)
app.add_typer(sites.app, name="sites")
app.add_typer(forms.app, name="forms")
for name, group in {"photos": photos, "iac": iac, "elm": elm, "hsi": hsi, "mbes": mbes}.items():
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
    gc.set_threshold(20_000)  # by default, a sixth of a merge goes on searching its changes for cycles
    atexit.register(gc.freeze)  # and a tenth of a short command on searching its modules for them as it ends
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would give a file or pipe its code page, which lacks most of the world's letters.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    try:
        with listening(say):
            app(prog_name="fieldkit", windows_expand_args=False)
    except FieldkitError as error:
        say(str(error))
        sys.exit(1)

"""Commands that open the screens."""

import gc
import sys
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from fieldkit.notices import notify
from fieldkit.shell import completion
from fieldkit.shell.options import Db, FormName, SurveyName
from fieldkit.shell.printing import say
from fieldkit.shell.stores import store_path

app = typer.Typer()


def _collect_garbage_again() -> None:
    """What has been loaded stays, so it is not searched for garbage, which would hold up a key now and then."""
    gc.freeze()
    gc.set_threshold(5000, 2, 200)  # small and frequent searches, and a full one seldom
    gc.enable()


def _build_demo(folder: Path) -> Path:
    """The sample project with its site list, without the tour."""
    from fieldkit.demo import SITE_LIST, build_store, write_inputs
    from fieldkit.importers import import_file

    path = build_store(folder)
    write_inputs(path)
    import_file(path, "sites", folder / SITE_LIST)
    notify("These surveys are constructed. None is from a real river.")
    return path


def open_screen(path: Path, **opening: str | None) -> NoReturn:
    has_terminal = sys.stdin.isatty() and sys.stdout.isatty()
    if has_terminal:
        gc.disable()  # looking for garbage among what is being loaded would take a tenth of the start
    from fieldkit.tui.app import FieldkitApp

    screens = FieldkitApp(path, **opening)  # a wrong name is reported, terminal or not
    screens.loaded, screens.build_demo = _collect_garbage_again, _build_demo
    if not has_terminal:
        if screens.trouble:
            raise screens.trouble
        say("The screens need a terminal. From a script, use 'fieldkit import' and 'fieldkit set'; see --help.")
        raise typer.Exit(2)
    sys.setswitchinterval(0.001)  # work behind the screen gives way to a key within a millisecond, not five
    screens.run()
    for parting in screens.last_words():
        say(parting)
    raise typer.Exit(screens.return_code or 0)


@app.command()
def new(
    context: typer.Context,
    form: FormName,
    site: Annotated[
        str | None, typer.Option(metavar="NAME", help="A site on the list.", autocompletion=completion.sites)
    ] = None,
    db: Db = None,
) -> None:
    """Key a new survey.

    Example: fieldkit new rhs
    """
    open_screen(store_path(context, db), form=form, site=site)


@app.command()
def edit(
    context: typer.Context,
    name: SurveyName,
    at: Annotated[
        str | None,
        typer.Option(metavar="KEY", help="Start here, not where keying stopped.", autocompletion=completion.keys),
    ] = None,
    db: Db = None,
) -> None:
    """Resume or correct a survey.

    Example: fieldkit edit example-draft --at spot.7.flow
    """
    open_screen(store_path(context, db), survey=name, at=at)

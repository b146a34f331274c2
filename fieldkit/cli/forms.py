"""`fieldkit forms`: the shipped forms, and a team's own."""

from pathlib import Path
from typing import Annotated

import typer

from fieldkit.shell.options import Db, FormName, Json
from fieldkit.shell.printing import done, print_table
from fieldkit.shell.stores import store_path

app = typer.Typer()

File = Annotated[Path, typer.Argument(metavar="FILE.toml", help="A form's definition.")]


@app.callback(invoke_without_command=True)
def forms(context: typer.Context, db: Db = None, as_json: Json = False) -> None:
    """List the forms, or copy, check and add your own.

    Example: fieldkit forms
    """
    context.obj = store_path(context, db)
    if context.invoked_subcommand:
        return
    from fieldkit.reports.listings import form_list
    from fieldkit.team.forms import list_forms

    print_table(form_list(list_forms(context.obj)), as_json)


@app.command()
def copy(context: typer.Context, name: FormName, file: File, db: Db = None, as_json: Json = False) -> None:
    """Write a form's definition to a file, to edit.

    Example: fieldkit forms copy trout my-trout.toml
    """
    from fieldkit.team.forms import copy_form

    copy_form(name, store_path(context, db), file)
    advice = f"Give it a new name, or raise its version, and then: fieldkit forms add {file}"
    done(f"Wrote {file}. {advice}", as_json, file=str(file))


@app.command()
def check(context: typer.Context, file: File, db: Db = None, as_json: Json = False) -> None:
    """Check a definition, and that the rules which score it still can.

    Example: fieldkit forms check my-trout.toml
    """
    from fieldkit.team.forms import check_form

    form = check_form(file, store_path(context, db))
    size = f"{len(form.fields)} fields and {len(form.checks)} checks"
    message = f"{file} is sound: {form.name} version {form.version}, with {size}."
    done(message, as_json, name=form.name, version=form.version)


@app.command()
def add(context: typer.Context, file: File, db: Db = None, as_json: Json = False) -> None:
    """Put a form in the store, from where merges spread it.

    Example: fieldkit forms add my-trout.toml
    """
    from fieldkit.team.forms import add_form

    form = add_form(file, store_path(context, db))
    message = f"The store has {form.name} version {form.version}. To use it: fieldkit new {form.name}"
    done(message, as_json, name=form.name, version=form.version)

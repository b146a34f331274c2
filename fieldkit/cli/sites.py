"""`fieldkit sites`: the team's list of sites."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from fieldkit.cli.importing import Importing, with_import_options
from fieldkit.shell import completion
from fieldkit.shell.options import (
    Db,
    FormFilter,
    Json,
    Reason,
    input_file,
    key_values,
)
from fieldkit.shell.printing import done, print_json_list, print_text
from fieldkit.shell.stores import existing_store, store_path

app = typer.Typer()

Site = Annotated[str, typer.Argument(metavar="SITE", help="Its name on the list.", autocompletion=completion.sites)]


@app.callback(invoke_without_command=True)
def sites(
    context: typer.Context,
    form: FormFilter = None,
    assignee: Annotated[str | None, typer.Option(metavar="NAME", help="Only this person's sites.")] = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Show this season's sites: done, in draft and still to do.

    Example: fieldkit sites --form rhs
    """
    context.obj = store_path(context, db)
    if context.invoked_subcommand:
        return
    from fieldkit.store.selection import check_form_name
    from fieldkit.team.report import site_lines
    from fieldkit.team.sites import progress, season_of

    with existing_store(context, db) as store:
        rows, season = progress(store, check_form_name(store, form)), season_of(store)
    rows = [row for row in rows if assignee is None or (row.assignee or "").casefold() == assignee.casefold()]
    if as_json:
        print_json_list(map(asdict, rows))
    else:
        print_text(site_lines(rows, season))


@app.command("import")
@with_import_options
def import_(
    importing: Importing,
    file: Annotated[Path, input_file("A table with name, river, position and so on, or a GPS or GIS file.")],
    as_json: Json = False,
) -> None:
    """Import a list of sites. 'fieldkit fields sites' lists its columns.

    Example: fieldkit sites import sites.xlsx
    """
    importing.run("sites", [file], reason=None, as_json=as_json)


@app.command("set")
def set_(
    context: typer.Context,
    name: Site,
    pairs: Annotated[list[str], typer.Argument(metavar="KEY=VALUE", help="An empty value clears one.")],
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Change a listed site.

    Example: fieldkit sites set Wye-3 accessible=no "notes=Bull in field"
    """
    from fieldkit.team.sites import edit_site

    with existing_store(context, db) as store:
        edit_site(store, name, key_values(pairs))
    done(f"Changed {name}.", as_json, site=name)


@app.command()
def join(
    context: typer.Context,
    wrong: Annotated[
        str, typer.Argument(metavar="WRONG", help="The spelling to drop.", autocompletion=completion.sites)
    ],
    right: Annotated[
        str, typer.Argument(metavar="RIGHT", help="The spelling to keep.", autocompletion=completion.sites)
    ],
    reason: Reason = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Make two spellings of a site one.

    Example: fieldkit sites join "Wye 3" Wye-3
    """
    from fieldkit.survey.wording import counted
    from fieldkit.team import sites as site_list

    with existing_store(context, db) as store:
        renamed = site_list.join(store, wrong, right, reason)
    done(f"Joined. {counted(renamed, 'survey')} renamed.", as_json, site=right, renamed=renamed)

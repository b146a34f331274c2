"""`fieldkit settings`."""

from typing import Annotated

import typer

from fieldkit.shell.options import Db, Json, key_values
from fieldkit.shell.printing import print_json, print_text
from fieldkit.shell.stores import store_path

app = typer.Typer()


@app.command()
def settings(
    context: typer.Context,
    pairs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="KEY=VALUE",
            help="headline, season, time_zone, day_first, code_page, juvenile_cm, board_unit or stop_at_optional. An"
            " empty value clears one.",
        ),
    ] = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Show or change the project's settings.

    Example: fieldkit settings season=2026 day_first=yes
    """
    from fieldkit.team import settings as project

    found = project.settings(store_path(context, db), key_values(pairs or ()))
    if as_json:
        conflicts = {key: [change.values[key] for change in changes] for key, changes in found.conflicts.items()}
        print_json({key: found.values.get(key) for key in project.defaults()} | {"conflicts": conflicts})
    else:
        print_text([project.settings_table(found)])

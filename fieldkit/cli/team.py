"""Commands for merging, conflicts, history and review."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from fieldkit.cli.asking import can_ask, confirm
from fieldkit.cli.entry import open_screen
from fieldkit.cli.filters import Chosen, with_filters
from fieldkit.errors import StoreError
from fieldkit.shell import completion
from fieldkit.shell.options import (
    Db,
    DryRun,
    Json,
    Reason,
    SurveyName,
    SurveyNames,
    key_values,
    listed,
    matching_files,
)
from fieldkit.shell.printing import done, print_json, print_json_list, print_table, print_text, progress, say
from fieldkit.shell.stores import existing_store, store_path, warn_of_syncing
from fieldkit.writers.text import Line

app = typer.Typer()

Key = Annotated[
    str | None,
    typer.Argument(metavar="KEY", help="One cell. Default: the whole survey.", autocompletion=completion.keys),
]


@app.command()
def merge(
    context: typer.Context,
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE", help="Other laptops' stores. They are only read.", callback=matching_files),
    ],
    dry_run: DryRun = False,
    yes: Annotated[bool, typer.Option("--yes", help="In a terminal, do not show the preview and ask first.")] = False,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Take in the changes of other stores, keeping both sides.

    Example: fieldkit merge E:/laptop-2/fieldkit.db
    """
    from fieldkit.team.report import merge_lines
    from fieldkit.team.upkeep import merge_stores

    path = store_path(context, db)
    if can_ask() and not (dry_run or yes or as_json):
        with progress("Reading") as step:
            preview = merge_stores(path, files, preview=True, progress=step)
        if preview.changes or preview.photos or preview.project or preview.conflicts:
            print_text(merge_lines(preview, preview=True))
            confirm("Merge?")
    with progress("Merging") as step:
        result = merge_stores(path, files, preview=dry_run, progress=step)
    if not dry_run:
        warn_of_syncing(path)
    if as_json:
        print_json(asdict(result) | {"backup": result.backup and str(result.backup)})
    else:
        print_text(merge_lines(result, preview=dry_run))


@app.command()
def conflicts(context: typer.Context, names: SurveyNames = None, db: Db = None, as_json: Json = False) -> None:
    """List what holds two values, with who and when.

    Example: fieldkit conflicts
    """
    from fieldkit.store.settings import read_settings
    from fieldkit.team.conflicts import find_conflicts
    from fieldkit.team.report import conflict_lines

    with existing_store(context, db) as store:
        found, zone = find_conflicts(store, names or ()), read_settings(store).time_zone
    if as_json:
        print_json_list(
            {
                "id": each.id,
                "site": each.site,
                "key": each.key,
                "values": each.values,
                "sides": list(map(asdict, each.sides)),
            }
            for each in found
        )
    else:
        print_text(conflict_lines(found, zone))
        for advice in dict.fromkeys(each.advice for each in found) or ["There are no conflicts."]:
            say(advice)


@app.command()
def resolve(
    context: typer.Context,
    name: SurveyName,
    pairs: Annotated[list[str] | None, typer.Argument(metavar="KEY=VALUE", help="With none, opens the screen.")] = None,
    keep: Annotated[bool | None, typer.Option("--keep/--delete", help="Settle a deletion that met an edit.")] = None,
    use: Annotated[
        int | None, typer.Option(metavar="N", help="For own rules, a model or the template: the version to keep.")
    ] = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Settle a survey's conflicts.

    Example: fieldkit resolve Wye-3 spot.4.flow=RP
    """
    from fieldkit.store.history import resolve as settle
    from fieldkit.store.project import choose_version, part_named

    if (part := part_named(name)) or use is not None:
        if use is None:
            raise typer.BadParameter("Say which version to keep with --use N. 'fieldkit conflicts' numbers them.")
        with existing_store(context, db) as store:
            choose_version(store, part or name, use)
        done(f"Settled. The project uses version {use} of {part}.", as_json, id=part, conflicts={})
        return
    if not pairs and keep is None:
        open_screen(store_path(context, db), survey=name, task="resolve")
    with existing_store(context, db) as store:
        survey = settle(store, store.survey(name), key_values(pairs or ()), keep=keep)
    left = f"Conflicts left in {survey.title}: {len(survey.conflicts)}."
    done(f"Settled. {left}", as_json, id=survey.id, conflicts=survey.conflicts)


@app.command()
def history(
    context: typer.Context,
    name: SurveyName,
    key: Key = None,
    every_cell: Annotated[bool, typer.Option("--all", help="List every cell of large changes too.")] = False,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Show who changed what, and when.

    Example: fieldkit history example-upland spot.1.flow
    """
    from fieldkit.store.history import history as events_of
    from fieldkit.store.settings import read_settings
    from fieldkit.team.report import history_lines

    with existing_store(context, db) as store:
        survey = store.survey(name, deleted=True)
        events = events_of(store, survey, key and survey.form.require(key).key)
        zone = read_settings(store).time_zone
    if as_json:
        print_json_list(map(asdict, events))
    else:
        print_text(
            history_lines(events, zone, every_cell=every_cell) if events else [Line("That cell was never entered.")]
        )


@app.command()
def revert(
    context: typer.Context,
    name: SurveyName,
    change: Annotated[str, typer.Argument(metavar="CHANGE", help="Its id, as 'history' shows it.")],
    key: Key = None,
    reason: Reason = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Put a survey or a cell back as it was just after a change.

    Example: fieldkit revert Wye-3 5e1c09ab spot.4.flow
    """
    from fieldkit.store.history import revert as go_back

    with existing_store(context, db) as store:
        survey = store.survey(name, deleted=True)
        after = go_back(store, survey, change, key and survey.form.require(key).key, reason=reason)
    changed = after.heads != survey.heads
    message = f"Put {after.title} back. The history keeps what it held." if changed else "It is so already."
    done(message, as_json, id=after.id, changed=changed)


@app.command()
@with_filters
def approve(
    chosen: Chosen,
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="SURVEY", help="Default: all that pass the filters.", autocompletion=completion.surveys),
    ] = None,
    dry_run: DryRun = False,
    yes: Annotated[bool, typer.Option("--yes", help="In a terminal, do not show the preview and ask first.")] = False,
    as_json: Json = False,
) -> None:
    """Approve surveys. Changing one then needs a reason.

    Surveys that are named are approved all or none. With filters alone, those that are not ready are passed over.

    Example: fieldkit approve --river Wye --date 2026
    """
    from fieldkit.team.review import approval_lines, approve_many

    if not (names or str(chosen.filter)):
        raise typer.BadParameter("Name the surveys, or give a filter. For all that are ready: --status complete")
    store = chosen.store
    ids = chosen.filter.ids(store, names or ())
    result = approve_many(store, ids, preview=True)
    if names and result.refused:
        raise StoreError("\n".join(["Nothing was approved.", *(why for _, why in result.refused)]))
    if result.approved and can_ask() and not (names or dry_run or yes or as_json):
        print_text(approval_lines(result, preview=True))
        confirm("Approve?")
        ids = [survey.id for survey in result.approved]
    if not dry_run:
        with progress("Approving") as step:
            result = approve_many(store, ids, progress=step)
    for line in approval_lines(result, preview=dry_run):
        say(" " * line.indent + line.text)
    if as_json:
        approved, already = ([survey.id for survey in each] for each in (result.approved, result.already))
        refused = {survey.id: why for survey, why in result.refused}
        print_json({"approved": [*already, *approved], "already": already, "refused": refused})


@app.command()
def rekey(context: typer.Context, name: SurveyName, db: Db = None) -> None:
    """Key a sheet a second time, without seeing the first.

    Example: fieldkit rekey example-upland
    """
    open_screen(store_path(context, db), survey=name, task="rekey")


@app.command()
def differences(
    context: typer.Context,
    name: SurveyName,
    first: Annotated[str, typer.Option(metavar="KEYS", help="Cells in which the first entry is right.")] = "",
    second: Annotated[str, typer.Option(metavar="KEYS", help="Cells in which the second is.")] = "",
    screen: Annotated[bool, typer.Option("--screen", help="Choose between them side by side.")] = False,
    reason: Reason = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """List and settle where a second entry differs from the first.

    Example: fieldkit differences Wye-3 --second spot.4.flow
    """
    from fieldkit.team import second_entry
    from fieldkit.team.report import difference_list

    if screen:
        open_screen(store_path(context, db), survey=name, task="differences")
    with existing_store(context, db) as store:
        survey = second_entry.settle(store, store.survey(name), listed(first), listed(second), reason)
        found = second_entry.compare_entries(store, survey)
    if found.differences or as_json:
        print_table(difference_list(found.differences), as_json)
    if found.is_unfinished:
        say(f"The second entry {found.summary}. 'fieldkit rekey {survey.id}' goes on with it.")
    elif not (found.differences or as_json):
        say("The two entries agree.")

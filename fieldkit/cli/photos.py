"""`fieldkit photos`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fieldkit.cli.asking import agrees, can_ask, confirm
from fieldkit.errors import AnswerError
from fieldkit.shell import completion
from fieldkit.shell.options import Db, DryRun, Json, Reason, matching_files
from fieldkit.shell.printing import print_json, print_text, progress, say
from fieldkit.shell.stores import existing_store

if TYPE_CHECKING:
    from fieldkit.team.photos import Match, PhotoPlan

app = typer.Typer(help="Link a camera's pictures to their surveys.\n\nExample: fieldkit photos add E:/DCIM")


@app.command()
def add(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="The pictures, in it or in folders within it.")],
    tracks: Annotated[
        list[Path] | None,
        typer.Option("--track", "--gpx", metavar="FILE", help="A GPX track. Default: any that are in FOLDER."),
    ] = None,
    clock_ahead: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="How far the camera's clock is ahead: 1h, or -5m if it is behind."),
    ] = None,
    to: Annotated[
        str | None,
        typer.Option(
            metavar="SURVEY", help="Give it the doubtful pictures that may be its.", autocompletion=completion.surveys
        ),
    ] = None,
    positions: Annotated[
        bool | None,
        typer.Option("--positions/--no-positions", help="Give a survey with no position that of its photos."),
    ] = None,
    reason: Reason = None,
    dry_run: DryRun = False,
    yes: Annotated[bool, typer.Option("--yes", help="In a terminal, do not ask after the preview.")] = False,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Match pictures to surveys by time and position, and copy them in.

    Example: fieldkit photos add E:/DCIM --track monday.gpx
    """
    from fieldkit.survey.wording import counted
    from fieldkit.team import photos
    from fieldkit.team.camera import parse_clock_ahead

    try:
        ahead = parse_clock_ahead(clock_ahead) if clock_ahead else None
    except AnswerError as error:
        raise typer.BadParameter(str(error), param_hint="--clock-ahead") from None
    with existing_store(context, db) as store:
        favoured, gpx = store.survey(to) if to else None, matching_files(tracks or [])
        with progress("Reading pictures") as step:
            plan = photos.plan_photos(store, folder, tracks=gpx, clock_ahead=ahead, reason=reason, progress=step)
        plan = plan.favouring(favoured) if favoured else plan
        if not as_json:
            print_text(photos.plan_lines(plan))
        _advise(plan)
        if can_ask() and not (dry_run or yes or as_json):
            if plan.to_link:
                confirm(f"Link {counted(len(plan.to_link), 'photo')}?")
            if plan.offers and positions is None:
                question = f"Give {counted(len(plan.offers), 'survey')} the position of the photos?"
                positions = agrees(question, default=False)
        added = photos.Added(0, 0, 0)
        if not dry_run:
            with progress("Copying pictures") as step:
                added = photos.add_photos(store, plan, positions=bool(positions), reason=reason, progress=step)
    say("Nothing was changed." if dry_run else photos.added_sentence(added))
    if plan.offers and positions is None:
        say("To take the positions that are offered, add --positions.")
    if as_json:
        offers = [{"id": o.survey.id, "key": o.key, "position": o.position, "file": o.picture} for o in plan.offers]
        pictures = list(map(_match_json, plan.matches))
        print_json({"linked": added.photos, "positions": added.positions, "pictures": pictures, "offers": offers})


def _advise(plan: "PhotoPlan") -> None:
    if any(each.candidates for each in plan.matches):
        say("To give a survey the doubtful pictures that may be its own, add --to SURVEY.")
    if error := plan.likely_clock_ahead:
        hours = f"{error.total_seconds() / 3600:.0f}h"
        say(f"The times fit better with --clock-ahead {hours}. If the camera's clock is right, add --clock-ahead 0.")
    elif not any(each.survey for each in plan.matches) and any(each.picture.taken for each in plan.matches):
        say("If the camera's clock is wrong, say by how much, as in --clock-ahead 1h.")


def _match_json(match: "Match") -> dict[str, object]:
    picture, survey = match.picture, match.survey
    return {
        "file": picture.name,
        "taken": picture.taken and picture.taken.isoformat(),
        "position": picture.position and picture.position.latitude_longitude(),
        "state": match.state,
        "why": match.why,
        "id": survey and survey.id,
        "site": survey and survey.site,
        "candidates": [candidate.id for candidate in match.candidates],
    }

"""What the team commands say."""

import datetime
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path

from fieldkit.findings.compare import ScoreChange
from fieldkit.scoring.wording import summary_cell, why_withheld
from fieldkit.store.backup import Backup
from fieldkit.store.change import DELETED
from fieldkit.store.history import Event
from fieldkit.store.merge import Merge
from fieldkit.store.project import FOUND
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted, one_line, some_of
from fieldkit.team.conflicts import Conflict
from fieldkit.team.doctor import Checkup
from fieldkit.team.sites import STATES, SiteProgress
from fieldkit.writers.temporary import table_lines
from fieldkit.writers.text import Line, aside, heading, strong

Zone = datetime.tzinfo | None

_MOST_CELLS = 8  # of one change; an import has hundreds


def shown(value: str | None) -> str:
    return "(empty)" if value is None else one_line(value)


def side_value(event: Event) -> str:
    return ("deleted" if event.new else "kept and edited") if event.key == DELETED else shown(event.new)


def side_source(event: Event, zone: Zone) -> str:
    when = f"{datetime.datetime.fromisoformat(event.at).astimezone(zone):%Y-%m-%d %H:%M}" if event.at else "just now"
    if event.origin == FOUND:
        return f"found beside a store that was merged on {event.device}, {when}"
    return f"{event.author} on {event.device}, {when}"


def history_lines(events: Sequence[Event], zone: Zone, *, every_cell: bool) -> Iterator[Line]:
    changes: dict[str, list[Event]] = {}
    for event in events:
        changes.setdefault(event.change, []).append(event)
    for id_, (first, *others) in changes.items():
        yield strong(
            f"{id_[:8]}  {side_source(first, zone)}, {first.origin}{f': {first.reason}' if first.reason else ''}"
        )
        for event in [first, *others][: None if every_cell else _MOST_CELLS]:
            yield Line(
                f"{event.key.lstrip('@')}: {' or '.join(map(shown, event.old or [None]))} -> {shown(event.new)}",
                indent=2,
            )
        if not every_cell and len(others) >= _MOST_CELLS:
            yield aside(f"and {len(others) + 1 - _MOST_CELLS:,} more; --all shows them", indent=2)


def conflict_lines(conflicts: Sequence[Conflict], zone: Zone) -> Iterator[Line]:
    for title, together in groupby(conflicts, key=lambda conflict: conflict.title):
        yield heading(title)
        for conflict in together:
            yield strong("the survey itself" if conflict.key == DELETED else conflict.key, indent=2)
            yield from (
                Line(f"{side_value(event)}  ({side_source(event, zone)})", indent=4) for event in conflict.sides
            )


def merge_lines(merge: Merge, *, preview: bool) -> Iterator[Line]:
    if not (merge.changes or merge.forms or merge.photos or merge.project or merge.conflicts):
        yield strong("Nothing new: this store has every change already.")
    else:
        yield strong(f"{'Merging would bring' if preview else 'Merged'} {counted(merge.changes, 'change')}.")
    for words, items in (
        ("New surveys", merge.added),
        ("Changed", merge.changed),
        ("Deleted", merge.deleted),
        ("Forms", merge.forms),
        ("Rules, models, template and settings", merge.project),
    ):
        if items:
            yield Line(f"{words}, {len(items):,}: {some_of(items, 3)}", indent=2)
    for count, noun in ((merge.sites, "site"), (merge.photos, "photo")):
        if count:
            yield Line(counted(count, noun), indent=2)
    for title, keys in merge.conflicts.items():
        yield Line(f"In conflict: {title}: {some_of([key.lstrip('@') for key in keys], 4)}")
    if merge.conflicts:
        yield aside("Both sides are kept. 'fieldkit conflicts' shows them, and 'fieldkit resolve' settles them.")
    for title in merge.rows_from_both:
        yield Line(f"Both sides added rows to {title}. All are kept; check that none was keyed twice.")
    if merge.renamed_photos:
        yield Line(f"Renamed {counted(merge.renamed_photos, 'photo')}, since other pictures have the same names.")
    yield from twin_lines(merge.twins)
    for ids in merge.no_twin_left:
        yield strong(f"Every copy of a sheet keyed twice is now deleted. To keep one: fieldkit undelete {ids[0]}")
    for form in merge.rival_forms:
        yield strong(f"There are now two definitions of {form}. Agree on one, and add it with a higher version.")
    if merge.missing_photos:
        yield Line(f"Photos not found in or under the other store's folder: {some_of(merge.missing_photos, 3)}")
    if merge.left_behind:
        yield Line(f"Soundings are not merged; import them here too: {some_of(merge.left_behind, 3)}")
    if merge.backup:
        yield aside(f"The store as it was is in {merge.backup}")


def backup_sentences(file: Path, backup: Backup) -> Iterator[str]:
    yield f"Wrote and verified {file}: {counted(backup.changes, 'change')}."
    if backup.photos.copied:
        yield f"Copied {counted(backup.photos.copied, 'photo')} beside it."
    if backup.soundings:
        yield f"It holds the soundings of {counted(backup.soundings, 'survey')}, in {file.name}.soundings."
    if backup.photos.missing:
        missing = counted(len(backup.photos.missing), "photo")
        yield f"Not found in the project, so not copied: {missing}. See 'fieldkit doctor'."
    if backup.missing_soundings:
        yield f"Not found, so not copied: the soundings of {some_of(backup.missing_soundings, 3)}."


def twin_lines(twins: Sequence[Sequence[str]]) -> Iterator[Line]:
    for ids in twins:
        yield Line(f"One sheet keyed twice? Same form, site and date: fieldkit compare {' '.join(ids[:2])}")


def checkup_lines(checkup: Checkup) -> Iterator[Line]:
    yield strong(f"The file and its {counted(checkup.changes, 'change')} are sound.")
    wrong = f"These were wrong, and are now right: {some_of(checkup.rebuilt)}" if checkup.rebuilt else "All were right."
    yield Line(f"Rebuilt the answers from the log. {wrong}")
    yield from (Line(f"Missing photo of {id_}: {link}") for id_, link in checkup.missing_photos)
    for name in checkup.missing_soundings:
        yield Line(f"Missing or damaged soundings: {name}. Restore a backup that holds them, or import them again.")
    if checkup.in_conflict:
        yield Line(f"In conflict: {some_of(checkup.in_conflict)}. See 'fieldkit conflicts'.")
    yield from twin_lines(checkup.twins)


def site_lines(sites: Sequence[SiteProgress]) -> Iterator[Line]:
    rows = [
        [site.site, site.river or "", site.assignee or "", site.state, str(len(site.surveys) or "")] for site in sites
    ]
    yield from table_lines(["site", "river", "assignee", "state", "visits"], rows)
    counts = Counter(site.state for site in sites)
    yield strong(", ".join(f"{counts[state]:,} {state}" for state in reversed(STATES)))
    yield from (Line(f"{site.site}: {flag}") for site in sites for flag in site.flags)


def compare_lines(
    before: Survey,
    after: Survey,
    changes: Mapping[str, ScoreChange],
    cells: Mapping[str, tuple[str | None, str | None]],
) -> Iterator[Line]:
    yield heading(f"From {before.title} to {after.title}")
    for each in changes.values():
        show = each.after.rules.show

        def signed(points: float, show: Callable[[float], str] = show) -> str:
            return f"{'+' if points > 0 else ''}{show(points)}"

        values = " -> ".join(summary_cell(score) for score in (each.before, each.after))
        yield strong(f"{each.after.rules.label}: {values}{f', {signed(each.change)}' if each.change else ''}")
        for survey, score in ((before, each.before), (after, each.after)):
            if score.value is None:
                yield Line(f"{survey.date or survey.id}: {why_withheld(survey, score, limit=3)}", indent=2)
        for cause in each.causes:
            yield Line(
                f"{signed(cause.points):>6}  {cause.key}: {shown(cause.before)} -> {shown(cause.after)}", indent=2
            )
    causes = {cause.key for each in changes.values() for cause in each.causes}
    others = [f"{key}: {shown(old)} -> {shown(new)}" for key, (old, new) in cells.items() if key not in causes]
    yield strong(f"{counted(len(others), 'other cell')} changed{':' if others else '.'}")
    yield from (Line(text, indent=2) for text in others)

"""What the team commands say."""

import datetime
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path

from fieldkit.reports.scores import summary_cell, why_withheld
from fieldkit.reports.terminal import Line, one_line, table_lines
from fieldkit.store.backup import Backup
from fieldkit.store.change import DELETED
from fieldkit.store.history import Event
from fieldkit.store.merge import Merge
from fieldkit.store.project import FOUND
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted, some_of
from fieldkit.workflows.compare import ScoreChange
from fieldkit.workflows.conflicts import Conflict
from fieldkit.workflows.doctor import Checkup
from fieldkit.workflows.sites import STATES, SiteProgress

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
        yield (
            0,
            f"{id_[:8]}  {side_source(first, zone)}, {first.origin}{f': {first.reason}' if first.reason else ''}",
            "bold",
        )
        for event in [first, *others][: None if every_cell else _MOST_CELLS]:
            yield (
                2,
                f"{event.key.lstrip('@')}: {' or '.join(map(shown, event.old or [None]))} -> {shown(event.new)}",
                "",
            )
        if not every_cell and len(others) >= _MOST_CELLS:
            yield 2, f"and {len(others) + 1 - _MOST_CELLS:,} more; --all shows them", "dim"


def conflict_lines(conflicts: Sequence[Conflict], zone: Zone) -> Iterator[Line]:
    for title, together in groupby(conflicts, key=lambda conflict: conflict.title):
        yield 0, title, "bold underline"
        for conflict in together:
            yield 2, "the survey itself" if conflict.key == DELETED else conflict.key, "bold"
            yield from ((4, f"{side_value(event)}  ({side_source(event, zone)})", "") for event in conflict.sides)


def merge_lines(merge: Merge, *, preview: bool) -> Iterator[Line]:
    if not (merge.changes or merge.forms or merge.photos or merge.project or merge.conflicts):
        yield 0, "Nothing new: this store has every change already.", "bold"
    else:
        yield 0, f"{'Merging would bring' if preview else 'Merged'} {counted(merge.changes, 'change')}.", "bold"
    for words, items in (
        ("New surveys", merge.added),
        ("Changed", merge.changed),
        ("Deleted", merge.deleted),
        ("Forms", merge.forms),
        ("Rules, models, template and settings", merge.project),
    ):
        if items:
            yield 2, f"{words}, {len(items):,}: {some_of(items, 3)}", ""
    for count, noun in ((merge.sites, "site"), (merge.photos, "photo")):
        if count:
            yield 2, counted(count, noun), ""
    for title, keys in merge.conflicts.items():
        yield 0, f"In conflict: {title}: {some_of([key.lstrip('@') for key in keys], 4)}", ""
    if merge.conflicts:
        yield 0, "Both sides are kept. 'fieldkit conflicts' shows them, and 'fieldkit resolve' settles them.", "dim"
    for title in merge.rows_from_both:
        yield 0, f"Both sides added rows to {title}. All are kept; check that none was keyed twice.", ""
    if merge.renamed_photos:
        yield 0, f"Renamed {counted(merge.renamed_photos, 'photo')}, since other pictures have the same names.", ""
    yield from twin_lines(merge.twins)
    for ids in merge.no_twin_left:
        yield 0, f"Every copy of a sheet keyed twice is now deleted. To keep one: fieldkit undelete {ids[0]}", "bold"
    for form in merge.rival_forms:
        yield 0, f"There are now two definitions of {form}. Agree on one, and add it with a higher version.", "bold"
    if merge.missing_photos:
        yield 0, f"Photos not found in or under the other store's folder: {some_of(merge.missing_photos, 3)}", ""
    if merge.left_behind:
        yield 0, f"Soundings are not merged; import them here too: {some_of(merge.left_behind, 3)}", ""
    if merge.backup:
        yield 0, f"The store as it was is in {merge.backup}", "dim"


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
        yield 0, f"One sheet keyed twice? Same form, site and date: fieldkit compare {' '.join(ids[:2])}", ""


def checkup_lines(checkup: Checkup) -> Iterator[Line]:
    yield 0, f"The file and its {counted(checkup.changes, 'change')} are sound.", "bold"
    wrong = f"These were wrong, and are now right: {some_of(checkup.rebuilt)}" if checkup.rebuilt else "All were right."
    yield 0, f"Rebuilt the answers from the log. {wrong}", ""
    yield from ((0, f"Missing photo of {id_}: {link}", "") for id_, link in checkup.missing_photos)
    for name in checkup.missing_soundings:
        yield 0, f"Missing or damaged soundings: {name}. Restore a backup that holds them, or import them again.", ""
    if checkup.in_conflict:
        yield 0, f"In conflict: {some_of(checkup.in_conflict)}. See 'fieldkit conflicts'.", ""
    yield from twin_lines(checkup.twins)


def site_lines(sites: Sequence[SiteProgress]) -> Iterator[Line]:
    rows = [
        [site.site, site.river or "", site.assignee or "", site.state, str(len(site.surveys) or "")] for site in sites
    ]
    yield from table_lines(["site", "river", "assignee", "state", "visits"], rows)
    counts = Counter(site.state for site in sites)
    yield 0, ", ".join(f"{counts[state]:,} {state}" for state in reversed(STATES)), "bold"
    yield from ((0, f"{site.site}: {flag}", "") for site in sites for flag in site.flags)


def compare_lines(
    before: Survey,
    after: Survey,
    changes: Mapping[str, ScoreChange],
    cells: Mapping[str, tuple[str | None, str | None]],
) -> Iterator[Line]:
    yield 0, f"From {before.title} to {after.title}", "bold underline"
    for each in changes.values():
        show = each.after.rules.show

        def signed(points: float, show: Callable[[float], str] = show) -> str:
            return f"{'+' if points > 0 else ''}{show(points)}"

        values = " -> ".join(summary_cell(score) for score in (each.before, each.after))
        yield 0, f"{each.after.rules.label}: {values}{f', {signed(each.change)}' if each.change else ''}", "bold"
        for survey, score in ((before, each.before), (after, each.after)):
            if score.value is None:
                yield 2, f"{survey.date or survey.id}: {why_withheld(survey, score, limit=3)}", ""
        for cause in each.causes:
            yield 2, f"{signed(cause.points):>6}  {cause.key}: {shown(cause.before)} -> {shown(cause.after)}", ""
    causes = {cause.key for each in changes.values() for cause in each.causes}
    others = [f"{key}: {shown(old)} -> {shown(new)}" for key, (old, new) in cells.items() if key not in causes]
    yield 0, f"{counted(len(others), 'other cell')} changed{':' if others else '.'}", "bold"
    yield from ((2, text, "") for text in others)

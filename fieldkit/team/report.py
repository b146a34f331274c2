"""What the team commands say."""

import datetime
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path

from fieldkit.store.backup import Backup
from fieldkit.store.change import DELETED
from fieldkit.store.history import Event
from fieldkit.store.merge import Merge, Work
from fieldkit.store.project import FOUND
from fieldkit.survey.photos import PHOTOS
from fieldkit.survey.wording import counted, shown, some_of
from fieldkit.team.conflicts import Conflict
from fieldkit.team.doctor import Checkup
from fieldkit.team.sites import STATES, Season, SiteProgress
from fieldkit.writers.results import Column, ResultTable
from fieldkit.writers.text import Line, aside, heading, strong

Zone = datetime.tzinfo | None

_MOST_CELLS = 8  # of one change; an import has hundreds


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
    yield from arrival_lines(merge)


def work_lines(work: Work) -> Iterator[Line]:
    for words, items in (
        ("New surveys", work.added),
        ("Changed", work.changed),
        ("Deleted", work.deleted),
        ("Forms", work.forms),
        ("Rules, models, template and settings", work.project),
    ):
        if items:
            yield Line(f"{words}, {len(items):,}: {some_of(items, 3)}", indent=2)
    if work.second_entries:
        yield Line(f"Second entries of {counted(work.second_entries, 'survey')}", indent=2)
    for count, noun in ((work.sites, "site"), (work.photos, "photo")):
        if count:
            yield Line(counted(count, noun), indent=2)


def arrival_lines(merge: Merge) -> Iterator[Line]:
    """What a merge or a sync brought, and what now needs a look."""
    yield from work_lines(merge)
    for title, keys in merge.conflicts.items():
        yield Line(f"In conflict: {title}: {some_of([key.lstrip('@') for key in keys], 4)}")
    if merge.conflicts:
        yield aside("Both sides are kept. 'fieldkit conflicts' shows them, and 'fieldkit resolve' settles them.")
    for title in merge.rows_from_both:
        yield Line(f"Both sides added rows to {title}. All are kept; check that none was keyed twice.")
    if merge.renamed_photos:
        renamed = counted(merge.renamed_photos, "linked file")
        yield Line(f"Renamed {renamed}, now under {PHOTOS}/, so as not to be taken for any other file.")
    yield from twin_lines(merge.twins)
    for ids in merge.no_twin_left:
        yield strong(f"Every copy of a sheet keyed twice is now deleted. To keep one: fieldkit undelete {ids[0]}")
    for form in merge.rival_forms:
        yield strong(f"There are now two definitions of {form}. Agree on one, and add it with a higher version.")
    if merge.missing_photos:
        yield Line(f"Photos that did not come with their surveys: {some_of(merge.missing_photos, 3)}")
    if merge.left_behind:
        yield Line(f"Soundings are not merged; import them here too: {some_of(merge.left_behind, 3)}")
    if merge.backup:
        yield aside(f"The store as it was is in {merge.backup}")


def backup_sentences(file: Path, backup: Backup) -> Iterator[str]:
    yield f"Wrote and verified {file}: {counted(backup.changes, 'change')}."
    if backup.photos.copied:
        yield f"Copied {counted(backup.photos.copied, 'photo')} beside it."
    if backup.changed_photos:
        changed = some_of(backup.changed_photos, 3)
        yield f"Not the same picture as at the last backup: {changed}. The earlier ones are still beside it."
    if backup.soundings:
        yield f"It holds the soundings of {counted(backup.soundings, 'survey')}, in {file.name}.soundings."
    if backup.photos.missing:
        missing = counted(len(backup.photos.missing), "photo")
        yield f"Not found in the project, so not copied: {missing}. See 'fieldkit doctor'."
    if backup.missing_soundings:
        yield f"Missing or damaged, so not copied: the soundings of {some_of(backup.missing_soundings, 3)}."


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


def site_lines(sites: Sequence[SiteProgress], season: Season) -> Iterator[Line | ResultTable]:
    yield ResultTable(
        "Sites",
        [
            Column("site", [site.site for site in sites]),
            Column("river", [site.river for site in sites]),
            Column("assignee", [site.assignee for site in sites]),
            Column("state", [site.state for site in sites], classes=STATES[::-1]),
            Column("visits", [len(site.surveys) or None for site in sites], "number"),
            Column("last_visit", [site.last_visit for site in sites], "date", heading="last visit"),
        ],
    )
    counts = Counter(site.state for site in sites)
    yield strong(f"Season {season.name}: " + ", ".join(f"{counts[state]:,} {state}" for state in reversed(STATES)))
    if not season.is_set and any(site.last_visit for site in sites):
        yield aside("That is the year of the latest visit. To count another: fieldkit settings season=YEAR")
    yield from (Line(f"{site.site}: {flag}") for site in sites for flag in site.flags)


def difference_list(differences: Mapping[str, tuple[str | None, str | None]]) -> ResultTable:
    """The cells in which a second entry differs from the first."""
    return ResultTable(
        "Differences",
        [
            Column("key", list(differences), heading="cell"),
            Column("first", [first for first, _ in differences.values()], if_empty=shown(None)),
            Column("second", [second for _, second in differences.values()], if_empty=shown(None)),
        ],
    )

"""Everything in a project that holds two values: cells, settings, and the project's own files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fieldkit.store import Store, project
from fieldkit.store.history import Event, event_of, sides
from fieldkit.store.project_folder import Contents
from fieldkit.store.settings import SETTINGS, read_settings
from fieldkit.survey.wording import some_of

_LONGEST_LINE = 100


@dataclass(frozen=True)
class Conflict:
    id: str  # of a survey or site; or the name of a part of the project
    title: str
    site: str | None
    key: str
    values: list[str | None]
    sides: list[Event]
    advice: str


def find_conflicts(store: Store, names: Sequence[str] = ()) -> list[Conflict]:
    """Those of the named surveys, or else all."""
    advice = "'fieldkit resolve SURVEY' shows them side by side, to choose."
    found = [
        Conflict(survey.id, survey.title, survey.site, key, survey.conflicts[key], events, advice)
        for survey in (map(store.survey, names) if names else store.surveys(store.in_conflict()))
        if survey.conflicts
        for key, events in sides(store, survey).items()
    ]
    return found if names else [*found, *_of_settings(store), *_of_files(store)]


def _of_settings(store: Store) -> Iterator[Conflict]:
    for key, changes in read_settings(store).conflicts.items():
        events = [event_of(change, key, [], change.values[key]) for change in changes]
        advice = f"To settle it: fieldkit settings {key}=VALUE"
        yield Conflict(SETTINGS, "Settings", None, key, [event.new for event in events], events, advice)


def _of_files(store: Store) -> Iterator[Conflict]:
    for part in project.parts(store.folder, store).values():
        if not part.in_conflict:
            continue
        events = []
        for number, version in enumerate(part.versions, 1):
            others = [other.contents for other in part.versions if other is not version]
            where = ", in this folder" if version.contents == part.here else ""
            words = f"version {number}{where}: {_what_is_special(version.contents, others)}"
            unlogged = Event("", "", store.author, store.device, "", None, "version", [], words)
            events.append(event_of(version.change, "version", [], words) if version.change else unlogged)
        advice = f"To keep one of its versions: fieldkit resolve {part.name} --use 1"
        yield Conflict(part.name, part.name, None, "version", [event.new for event in events], events, advice)


def _what_is_special(contents: Contents, others: Sequence[Contents]) -> str:
    """The lines that only this version has; for a model or a picture, the name of its file."""
    special = []
    for path, data in contents.items():
        elsewhere = [other.get(path, b"") for other in others]
        if path.endswith(".toml"):
            shared = {line for text in elsewhere for line in text.splitlines()}
            lines = [line.decode(errors="replace").strip() for line in data.splitlines() if line not in shared]
            special += [line[:_LONGEST_LINE] for line in lines if line]
        elif data not in elsewhere:
            special.append(f"its own {path}")
    return some_of(special, 3) or ("no line of its own" if contents else "removed")

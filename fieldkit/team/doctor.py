"""A check of everything that can go wrong with a project."""

from dataclasses import dataclass

from fieldkit.errors import StoreError
from fieldkit.store import Store, project
from fieldkit.store.merge import twins
from fieldkit.store.photos import links
from fieldkit.store.settings import SETTINGS, read_settings
from fieldkit.store.soundings import catalogue, missing_layers
from fieldkit.store.soundness import check_log, rebuild_cache
from fieldkit.survey.photos import linked_file


@dataclass(frozen=True)
class Checkup:
    changes: int
    rebuilt: list[str]  # records whose cached answers were wrong
    missing_photos: list[tuple[str, str]]  # survey id, and link
    missing_soundings: list[str]  # by name; or damaged
    in_conflict: list[str]
    twins: list[list[str]]


def check_up(store: Store) -> Checkup:
    """A damaged file or log raises, before anything is written."""
    changes, rebuilt = check_log(store), rebuild_cache(store)
    project.catch_up(store)
    missing = [(link.survey, link.path) for link in links(store) if not linked_file(link.path, store.folder)]
    in_conflict = store.in_conflict()
    in_conflict += [name for name, part in project.parts(store.folder, store).items() if part.in_conflict]
    if read_settings(store).conflicts:
        in_conflict.append(SETTINGS)
    alike = [[entry.id for entry in entries] for entries in twins(store)]
    return Checkup(changes, rebuilt, list(dict.fromkeys(missing)), _missing_soundings(store), in_conflict, alike)


def _missing_soundings(store: Store) -> list[str]:
    missing = []
    for survey in catalogue(store):
        from fieldkit.mbes.arrays import load

        try:
            load(store, survey)
        except StoreError:
            missing.append(survey.name)
    return missing + missing_layers(store)

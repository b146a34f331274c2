"""A check of everything that can go wrong with a store."""

from dataclasses import dataclass

from fieldkit.store import Store
from fieldkit.store.merge import twins
from fieldkit.store.photos import find_photo, links
from fieldkit.store.soundness import check_log, rebuild_cache


@dataclass(frozen=True)
class Checkup:
    changes: int
    rebuilt: list[str]  # records whose cached answers were wrong
    missing_photos: list[tuple[str, str]]  # survey id, and link
    in_conflict: list[str]
    twins: list[list[str]]


def check_up(store: Store) -> Checkup:
    """A damaged file or log raises, before anything is written."""
    changes, rebuilt = check_log(store), rebuild_cache(store)
    missing = [(link.survey, link.path) for link in links(store) if not find_photo(store, link)]
    return Checkup(
        changes, rebuilt, missing, store.in_conflict(), [[e.id for e in entries] for entries in twins(store)]
    )

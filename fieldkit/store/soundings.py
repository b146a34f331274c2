"""The catalogue of sounding surveys, as records in the log. Their arrays lie in a folder beside the store."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from fieldkit.errors import StoreError
from fieldkit.overwrite import copy_file, same_content, together
from fieldkit.store.change import DELETED, KIND, canonical
from fieldkit.store.log import replay
from fieldkit.store.store import Store
from fieldkit.survey.photos import linked_file
from fieldkit.survey.wording import quoted, suggestion

SOUNDINGS = "soundings:"  # how their records start


@dataclass(frozen=True)
class SoundingSurvey:
    name: str
    layout: str  # "grid" or "scattered"
    soundings: int
    spacing_m: float
    bounds: list[float]  # west, south, east, north
    z_range_m: list[float]
    crs: str  # WKT of what is held; empty for local coordinates
    source_crs: str  # WKT of what the files held
    source_z: str  # "up" or "down"
    source_z_units: str
    vertical_datum: str
    files: list[str]
    fingerprint: str
    notes: list[str] = field(default_factory=list)
    id: str = ""
    imported: str = ""

    def to_values(self) -> dict[str, str]:
        """The log holds only text, so numbers and lists are spelt as JSON."""
        values = {key: value for key, value in asdict(self).items() if key not in ("id", "imported")}
        return {key: value if isinstance(value, str) else canonical(value) for key, value in values.items()}


def _from_values(values: Mapping[str, str], id_: str, imported: str) -> SoundingSurvey:
    kinds = {key: each.type for key, each in SoundingSurvey.__dataclass_fields__.items()}
    known: dict[str, Any] = {
        key: text if kinds[key] is str else json.loads(text) for key, text in values.items() if key in kinds
    }
    return SoundingSurvey(**known, id=id_, imported=imported)


def folder_of(store: Store, id_: str) -> Path:
    if not re.fullmatch(r"[a-z0-9]+", id_):  # a record may have come from someone else's store
        raise StoreError(f"{store.path} is damaged: {quoted(id_)} is not the id of a sounding survey.")
    return store.path.with_name(f"{store.path.name}.soundings") / id_


def catalogue(store: Store) -> list[SoundingSurvey]:
    """The sounding surveys, oldest first."""
    surveys = []
    for id_, changes in store.records(SOUNDINGS).items():
        values = replay(changes).values
        if values.get(KIND) == "soundings" and DELETED not in values:
            surveys.append(_from_values(values, id_, changes[0].at[:10]))
    return surveys


def named(store: Store, name: str) -> SoundingSurvey | None:
    """Two laptops may each have used a name. The survey whose arrays are here wins."""
    matches = [each for each in reversed(catalogue(store)) if each.name.casefold() == name.strip().casefold()]
    return max(matches, key=lambda each: folder_of(store, each.id).is_dir(), default=None)


def find(store: Store, name: str) -> SoundingSurvey:
    if found := named(store, name):
        return found
    hint = suggestion(name, [each.name for each in catalogue(store)]) or " 'fieldkit mbes list' shows what is held."
    raise StoreError(f"No soundings are named {quoted(name)}.{hint}")


def bring_soundings(source: Store, store: Store, *, replace: bool = False) -> tuple[int, list[str]]:
    """Copy the arrays of the store's catalogue from beside the source. Gives how many it has, and those it lacks.

    Arrays never change, so a copy that is there and whole is left alone, unless told to `replace` it.
    """
    held, missing = 0, []
    with together():
        for survey in catalogue(store):
            theirs, ours = (
                _whole_files(folder_of(source, survey.id)),
                _whole_files(folder := folder_of(store, survey.id)),
            )
            for file in theirs if replace or not ours else ():
                if not same_content(file, folder / file.name):
                    copy_file(file, folder / file.name)
            if theirs or ours:
                held += 1
            else:
                missing.append(survey.name)
    return held, missing


def _whole_files(folder: Path) -> list[Path]:
    """A survey's layout and its arrays, or none if any is missing or cut short."""
    import numpy as np

    with suppress(OSError, EOFError, ValueError, KeyError, TypeError):
        names = json.loads((folder / "layout.json").read_bytes())["arrays"]
        arrays = list(filter(None, (linked_file(f"{name}.npy", folder) for name in names)))
        for file in arrays:
            np.load(file, mmap_mode="r")
        return [folder / "layout.json", *arrays] if len(arrays) == len(names) else []
    return []

"""The catalogue of sounding surveys and their layers, as records in the log. Their arrays lie beside the store."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, TypeVar

from fieldkit.errors import StoreError
from fieldkit.overwrite import copy_file, same_content, together
from fieldkit.store.change import DELETED, KIND
from fieldkit.store.log import replay
from fieldkit.store.store import Store
from fieldkit.survey.photos import linked_file
from fieldkit.survey.wording import quoted, suggestion

SOUNDINGS = "soundings:"  # how their records start


@dataclass(frozen=True)
class Layer:
    """Backscatter or another raster, as it lies at the soundings of one survey."""

    name: str
    survey: str  # its id
    covered: int  # how many soundings have a value
    value_range: list[float]
    file: str
    fingerprint: str
    notes: list[str] = field(default_factory=list)
    id: str = ""
    imported: str = ""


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
    layers: list[Layer] = field(default_factory=list)  # oldest first; each is a record of its own

    def layer(self, name: str) -> Layer | None:
        return next((each for each in self.layers if each.name.casefold() == name.strip().casefold()), None)


Held = TypeVar("Held", SoundingSurvey, Layer)

_KINDS = {SoundingSurvey: "soundings", Layer: "layer"}
_as_json = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode


def values_of(held: SoundingSurvey | Layer) -> dict[str, str]:
    """The log holds only text, so numbers and lists are spelt as JSON."""
    values = {key: value for key, value in asdict(held).items() if key not in ("id", "imported", "layers")}
    spelt = {key: value if isinstance(value, str) else _as_json(value) for key, value in values.items()}
    return {KIND: _KINDS[type(held)], **spelt}


def _records(store: Store, kind: type[Held]) -> Iterator[Held]:
    types = {each.name: each.type for each in fields(kind)}
    for id_, changes in store.records(SOUNDINGS).items():
        values = replay(changes).values
        if values.get(KIND) == _KINDS[kind] and DELETED not in values:
            known: dict[str, Any] = {
                key: text if types[key] is str else json.loads(text) for key, text in values.items() if key in types
            }
            yield kind(**known, id=id_, imported=changes[0].at[:10])


def folder_beside(store_path: Path, id_: str) -> Path:
    if not re.fullmatch(r"[a-z0-9]+", id_):  # a record may have come from someone else's store
        raise StoreError(f"{store_path} is damaged: {quoted(id_)} is not the id of a sounding survey.")
    return store_path.with_name(f"{store_path.name}.soundings") / id_


def folder_of(store: Store, id_: str) -> Path:
    return folder_beside(store.path, id_)


def catalogue(store: Store) -> list[SoundingSurvey]:
    """The sounding surveys, oldest first."""
    layers = list(_records(store, Layer))
    return [
        replace(survey, layers=[layer for layer in layers if layer.survey == survey.id])
        for survey in _records(store, SoundingSurvey)
    ]


def named(store: Store, name: str) -> SoundingSurvey | None:
    """Two laptops may each have used a name. The survey whose arrays are here wins."""
    matches = [each for each in reversed(catalogue(store)) if each.name.casefold() == name.strip().casefold()]
    return max(matches, key=lambda each: folder_of(store, each.id).is_dir(), default=None)


def find(store: Store, name: str) -> SoundingSurvey:
    if found := named(store, name):
        return found
    hint = suggestion(name, [each.name for each in catalogue(store)]) or " 'fieldkit mbes list' shows what is held."
    raise StoreError(f"No soundings are named {quoted(name)}.{hint}")


def _title(survey: SoundingSurvey, held: SoundingSurvey | Layer) -> str:
    return survey.name if held is survey else f"{survey.name} (its layer {held.name})"


def missing_layers(store: Store) -> list[str]:
    """The layers whose arrays are missing or damaged, each named with its survey."""
    return [
        _title(survey, layer)
        for survey in catalogue(store)
        for layer in survey.layers
        if not _whole_files(folder_of(store, layer.id))
    ]


def bring_soundings(source: Store, store: Store, *, replace: bool = False) -> tuple[int, list[str]]:
    """Copy the arrays of the store's catalogue from beside the source. Gives the surveys held, and what is lacking.

    Arrays never change, so a copy that is there and whole is left alone, unless told to `replace` it.
    """
    surveys, missing = 0, []
    with together():
        for survey in catalogue(store):
            parts: list[SoundingSurvey | Layer] = [survey, *survey.layers]
            for held in parts:
                folder = folder_of(store, held.id)
                theirs, ours = _whole_files(folder_of(source, held.id)), _whole_files(folder)
                for file in theirs if replace or not ours else ():
                    if not same_content(file, folder / file.name):
                        copy_file(file, folder / file.name)
                if not (theirs or ours):
                    missing.append(_title(survey, held))
                elif held is survey:
                    surveys += 1
    return surveys, missing


def _whole_files(folder: Path) -> list[Path]:
    """The layout and arrays of a survey or a layer, or none if any is missing or cut short."""
    import numpy as np

    with suppress(OSError, EOFError, ValueError, KeyError, TypeError):
        names = json.loads((folder / "layout.json").read_bytes())["arrays"]
        arrays = list(filter(None, (linked_file(f"{name}.npy", folder) for name in names)))
        for file in arrays:
            np.load(file, mmap_mode="r")
        return [folder / "layout.json", *arrays] if len(arrays) == len(names) else []
    return []

"""The catalogue of sounding surveys, as records in the log, and their arrays in a folder beside the store.

The layout of both is a stored format, described in docs/mbes.md.
"""

import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from fieldkit.errors import StoreError
from fieldkit.mbes.compiled import Array
from fieldkit.mbes.soundings import Cloud, Frame, Grid, Soundings
from fieldkit.store.log import DELETED, KIND, canonical, replay
from fieldkit.store.store import Store, new_id
from fieldkit.survey.wording import quoted, suggestion

ARRAY_FORMAT = 1
_PREFIX = "soundings:"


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
    query = "SELECT record FROM change WHERE record GLOB 'soundings:*' GROUP BY record ORDER BY min(rowid)"
    records = [record for (record,) in store.rows(query)]
    surveys = []
    for record in records:
        changes = store.changes(record)
        values = replay(changes).values
        if values.get(KIND) == "soundings" and DELETED not in values:
            surveys.append(_from_values(values, record.removeprefix(_PREFIX), changes[0].at[:10]))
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


def _append(store: Store, id_: str, values: Mapping[str, str], origin: str) -> None:
    record = _PREFIX + id_
    store.log(record, replay(store.changes(record)).heads, values, origin)


def arrays_of(soundings: Soundings) -> Iterator[tuple[str, Array]]:
    for name in ("z", "xyz", "starts", "order"):
        if (array := getattr(soundings, name, None)) is not None:
            yield name, array


def _write_arrays(draft: Path, soundings: Soundings) -> None:
    arrays = dict(arrays_of(soundings))
    layout = {
        "format": ARRAY_FORMAT,
        "frame": asdict(soundings.frame),
        "spacing": soundings.spacing,
        "arrays": [*arrays],
    }
    draft.mkdir(parents=True)
    (draft / "layout.json").write_text(json.dumps(layout), encoding="utf-8")
    for name, array in arrays.items():
        np.save(draft / f"{name}.npy", array, allow_pickle=False)
    for path in draft.iterdir():
        with path.open("rb+") as written:
            os.fsync(written.fileno())


def add(store: Store, survey: SoundingSurvey, soundings: Soundings, replaces: SoundingSurvey | None = None) -> None:
    """The arrays are whole and in place before the catalogue names them, and old ones go only after that."""
    id_ = new_id()
    folder = folder_of(store, id_)
    draft = folder.with_name(f".{id_}.part")
    try:
        _write_arrays(draft, soundings)
        with store.transaction():
            if named(store, survey.name) != replaces:
                raise StoreError(f"Another import took the name {quoted(survey.name)} meanwhile. Choose another.")
            if replaces:
                _append(store, replaces.id, {DELETED: "yes"}, "delete")
            _append(store, id_, {KIND: "soundings", **survey.to_values()}, "import")
            draft.rename(folder)
    except OSError as error:
        raise StoreError(f"Cannot write the soundings to {folder.parent}: {error.strerror or error}.") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    if replaces:
        shutil.rmtree(folder_of(store, replaces.id), ignore_errors=True)


def load(store: Store, survey: SoundingSurvey) -> Soundings:
    """The arrays are mapped, not read, so a survey may be larger than memory."""
    folder = folder_of(store, survey.id)
    try:
        layout = json.loads((folder / "layout.json").read_text(encoding="utf-8"))
        if layout["format"] > ARRAY_FORMAT:
            raise StoreError(f"{folder} was written by a newer fieldkit. Upgrade fieldkit to open it.")
        frame = Frame(**layout["frame"])
        held = {name: np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in layout["arrays"]}
        if "z" in held:
            return Grid(held["z"].reshape(frame.rows, frame.columns), frame, held.get("order"))
        return Cloud(held["xyz"], frame, held["order"], held["starts"], layout["spacing"])
    except (OSError, EOFError, ValueError, KeyError, TypeError):
        raise StoreError(
            f"The soundings of {quoted(survey.name)} are missing or damaged in {folder}. That folder must travel with"
            " the store. Copy it here, or import the files again."
        ) from None

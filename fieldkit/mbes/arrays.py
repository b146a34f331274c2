"""A sounding survey's arrays, in a folder beside the store. Their layout is a stored format: see docs/mbes.md."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path

import numpy as np

from fieldkit.errors import StoreError
from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.arithmetic.soundings import Cloud, Frame, Grid, Soundings
from fieldkit.store.change import DELETED, KIND
from fieldkit.store.descent import heads_of
from fieldkit.store.identity import new_id
from fieldkit.store.soundings import SOUNDINGS, SoundingSurvey, folder_of, named
from fieldkit.store.store import Store
from fieldkit.survey.wording import quoted

ARRAY_FORMAT = 1


def _append(store: Store, id_: str, values: Mapping[str, str], origin: str) -> None:
    record = SOUNDINGS + id_
    store.log(record, heads_of(store.record(record)), values, origin)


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
            f"The soundings of {quoted(survey.name)} are missing or damaged in {folder}. Restore a backup that holds"
            " them, or import the files again."
        ) from None

"""The arrays of sounding surveys and their layers. Their layout is a stored format: see docs/mbes-method.md."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from fieldkit.errors import StoreError
from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.arithmetic.soundings import Cloud, Frame, Grid, Soundings
from fieldkit.mbes.choices import LAYER_MEASURES
from fieldkit.notices import notify
from fieldkit.store.change import DELETED
from fieldkit.store.descent import heads_of
from fieldkit.store.identity import new_id
from fieldkit.store.soundings import SOUNDINGS, Layer, SoundingSurvey, folder_beside, folder_of, named, values_of
from fieldkit.store.store import Store
from fieldkit.survey.wording import quoted

ARRAY_FORMAT = 1

_DAMAGE = (OSError, EOFError, ValueError, KeyError, TypeError)


def _append(store: Store, id_: str, values: Mapping[str, str], origin: str) -> None:
    record = SOUNDINGS + id_
    store.log(record, heads_of(store.record(record)), values, origin)


def arrays_of(soundings: Soundings) -> Iterator[tuple[str, Array]]:
    for name in ("z", "xyz", "starts", "order"):
        if (array := getattr(soundings, name, None)) is not None:
            yield name, array


def _write_arrays(draft: Path, arrays: Mapping[str, Array], layout: Mapping[str, Any]) -> None:
    draft.mkdir(parents=True)
    text = json.dumps({"format": ARRAY_FORMAT, **layout, "arrays": [*arrays]})
    (draft / "layout.json").write_text(text, encoding="utf-8")
    for name, array in arrays.items():
        np.save(draft / f"{name}.npy", array, allow_pickle=False)
    for path in draft.iterdir():
        with path.open("rb+") as written:
            os.fsync(written.fileno())


@contextmanager
def _adding(
    store: Store, held: SoundingSurvey | Layer, arrays: Mapping[str, Array], layout: Mapping[str, Any]
) -> Iterator[str]:
    """Gives the new id, inside the transaction. The arrays are whole and in place before the catalogue names them."""
    id_ = new_id()
    folder = folder_of(store, id_)
    draft = folder.with_name(f".{id_}.part")
    try:
        _write_arrays(draft, arrays, layout)
        with store.transaction():
            yield id_
            _append(store, id_, values_of(held), "import")
            draft.rename(folder)
    except OSError as error:
        raise StoreError(f"Cannot write the soundings to {folder.parent}: {error.strerror or error}.") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _mark_deleted(store: Store, held: SoundingSurvey | Layer) -> None:
    _append(store, held.id, {DELETED: "yes"}, "delete")


def _remove_arrays(store: Store, held: SoundingSurvey | Layer) -> None:
    shutil.rmtree(folder_of(store, held.id), ignore_errors=True)


def add(store: Store, survey: SoundingSurvey, soundings: Soundings, replaces: SoundingSurvey | None = None) -> None:
    """Old arrays go only when the new are in place. Layers stay if the soundings are the same ones again."""
    layers = replaces.layers if replaces else []
    lost = layers if replaces and replaces.fingerprint != survey.fingerprint else []
    layout = {"frame": asdict(soundings.frame), "spacing": soundings.spacing}
    with _adding(store, survey, dict(arrays_of(soundings)), layout) as id_:
        if named(store, survey.name) != replaces:
            raise StoreError(f"Another import took the name {quoted(survey.name)} meanwhile. Choose another.")
        if replaces:
            _mark_deleted(store, replaces)
        for layer in layers:
            if lost:
                _mark_deleted(store, layer)
            else:
                _append(store, layer.id, {"survey": id_}, "import")
    if replaces:
        _remove_arrays(store, replaces)
    for layer in lost:
        _remove_arrays(store, layer)
        notify(f"The layer {quoted(layer.name)} went with the old soundings. Add it again with 'fieldkit mbes layer'.")


def add_layer(store: Store, survey: SoundingSurvey, layer: Layer, measures: Array) -> None:
    """It takes the place of any layer of the same name."""
    earlier = survey.layer(layer.name)
    with _adding(store, layer, {"measures": measures}, {"measures": LAYER_MEASURES}):
        if named(store, survey.name) != survey:
            raise StoreError(f"Another command changed {quoted(survey.name)} meanwhile. Add the layer again.")
        if earlier:
            _mark_deleted(store, earlier)
    if earlier:
        _remove_arrays(store, earlier)


def remove_layer(store: Store, layer: Layer) -> None:
    with store.transaction():
        _mark_deleted(store, layer)
    _remove_arrays(store, layer)


def _read(folder: Path) -> tuple[dict[str, Any], dict[str, Array]]:
    """A folder's layout and arrays. The arrays are mapped, not read, so a survey may be larger than memory."""
    layout = json.loads((folder / "layout.json").read_text(encoding="utf-8"))
    if layout["format"] > ARRAY_FORMAT:
        raise StoreError(f"{folder} was written by a newer fieldkit. Upgrade fieldkit to open it.")
    return layout, {name: np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in layout["arrays"]}


def load_layer(store_path: Path, survey: SoundingSurvey, layer: Layer) -> Array:
    """A row of LAYER_MEASURES for each sounding."""
    folder = folder_beside(store_path, layer.id)
    try:
        return _read(folder)[1]["measures"].reshape(survey.soundings, len(LAYER_MEASURES))
    except _DAMAGE:
        raise StoreError(
            f"The layer {quoted(layer.name)} of {quoted(survey.name)} is missing or damaged in {folder}. Restore a"
            " backup that holds it, or add it again with 'fieldkit mbes layer'."
        ) from None


def load(store: Store, survey: SoundingSurvey) -> Soundings:
    folder = folder_of(store, survey.id)
    try:
        layout, held = _read(folder)
        frame = Frame(**layout["frame"])
        if "z" in held:
            return Grid(held["z"].reshape(frame.rows, frame.columns), frame, held.get("order"))
        return Cloud(held["xyz"], frame, held["order"], held["starts"], layout["spacing"])
    except _DAMAGE:
        raise StoreError(
            f"The soundings of {quoted(survey.name)} are missing or damaged in {folder}. Restore a backup that holds"
            " them, or import the files again."
        ) from None

"""Importing soundings into a store, and opening them again."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fieldkit.errors import StoreError
from fieldkit.mbes import arrays as sounding_arrays
from fieldkit.mbes.arithmetic.soundings import Grid, Soundings
from fieldkit.mbes.readers.soundings import Reading, read_soundings
from fieldkit.mbes.readers.source import SoundingOptions
from fieldkit.store import open_store
from fieldkit.store.soundings import SoundingSurvey, find, named
from fieldkit.survey.wording import quoted


@dataclass(frozen=True)
class Seabed:
    """A survey's record in the catalogue, with its soundings."""

    survey: SoundingSurvey
    soundings: Soundings


def open_seabed(store_path: Path, name: str) -> Seabed:
    with open_store(store_path) as store:
        survey = find(store, name)
        return Seabed(survey, sounding_arrays.load(store, survey))


def _fingerprint(reading: Reading) -> str:
    digest = hashlib.sha256(repr((reading.soundings.frame, reading.crs and reading.crs.to_wkt())).encode())
    for _, array in sounding_arrays.arrays_of(reading.soundings):
        for start in range(0, len(array), step := 2**22 // array[0].size + 1):
            digest.update(np.ascontiguousarray(array[start : start + step]).data)
    return digest.hexdigest()[:32]


def _record(name: str, paths: Sequence[Path], reading: Reading) -> SoundingSurvey:
    soundings = reading.soundings
    z = soundings.z if isinstance(soundings, Grid) else soundings.xyz[:, 2]
    return SoundingSurvey(
        name=name,
        layout="grid" if isinstance(soundings, Grid) else "scattered",
        soundings=len(soundings),
        spacing_m=float(soundings.spacing),
        bounds=[float(edge) for edge in soundings.box],
        z_range_m=[float(extreme.reduce(z, axis=None)) for extreme in (np.fmin, np.fmax)],
        crs=reading.crs.to_wkt() if reading.crs else "",
        source_crs=reading.source_crs.to_wkt() if reading.source_crs else "",
        source_z=reading.source_z,
        source_z_units=reading.source_z_units,
        vertical_datum=reading.vertical_datum,
        files=[str(path.resolve()) for path in paths],
        fingerprint=_fingerprint(reading),
        notes=reading.notes,
    )


def import_soundings(
    store_path: Path, paths: Sequence[Path], name: str, options: SoundingOptions | None = None, *, replace: bool = False
) -> tuple[SoundingSurvey, bool]:
    """The survey, and whether the store changed. Importing the same soundings twice changes nothing."""
    name = name.strip()
    if not (name.isprintable() and 0 < len(name) <= 80):
        raise StoreError(f"{quoted(name)} will not do as a name. Use 1 to 80 printable characters.")
    reading = read_soundings(paths, options)
    survey = _record(name, paths, reading)
    with open_store(store_path, create=True) as store:
        earlier = named(store, name)
        if earlier and earlier.fingerprint == survey.fingerprint:
            try:
                sounding_arrays.load(store, earlier)
                return earlier, False
            except StoreError:  # the store came without its folder, so this import puts the arrays back
                replace = True
        if earlier and not replace:
            raise StoreError(
                f"Other soundings are already named {quoted(name)}. Choose another --name, or add --replace."
            )
        sounding_arrays.add(store, survey, reading.soundings, earlier)
        return find(store, name), True

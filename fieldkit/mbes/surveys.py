"""Importing soundings into a store, and opening them again."""

import hashlib
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from fieldkit.arguments import FilePath
from fieldkit.errors import StoreError
from fieldkit.importers.sources import as_store
from fieldkit.mbes import arrays
from fieldkit.mbes.arithmetic.soundings import Grid, Soundings
from fieldkit.mbes.readers.common import SoundingOptions
from fieldkit.mbes.readers.frame import read_frame
from fieldkit.mbes.readers.report import ColumnUse
from fieldkit.mbes.readers.soundings import Reading, as_one_survey, read_soundings
from fieldkit.mbes.readers.vertical import Vertical
from fieldkit.store import Store, open_store
from fieldkit.store.soundings import SoundingSurvey, find, named
from fieldkit.survey.wording import quoted

if TYPE_CHECKING:
    import pandas as pd

StoreOrPath = FilePath | Store


@dataclass(frozen=True)
class Seabed:
    """A survey's record in the catalogue, with its soundings."""

    survey: SoundingSurvey
    soundings: Soundings
    store_path: Path


@dataclass(frozen=True)
class Imported:
    survey: SoundingSurvey
    changed: bool  # importing the same soundings twice changes nothing
    columns: list[ColumnUse]
    unusual: list[str]

    @property
    def facts(self) -> dict[str, Any]:
        """What is known of the import, beside what is known of the survey."""
        return {"changed": self.changed, "columns": [use._asdict() for use in self.columns], "unusual": self.unusual}


def open_seabed(store: StoreOrPath, name: str) -> Seabed:
    with as_store(store) as opened:
        survey = find(opened, name)
        return Seabed(survey, arrays.load(opened, survey), opened.path)


def _fingerprint(reading: Reading) -> str:
    digest = hashlib.sha256(repr((reading.soundings.frame, reading.crs and reading.crs.to_wkt())).encode())
    for _, array in arrays.arrays_of(reading.soundings):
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


def _read(soundings: "Sequence[Path] | pd.DataFrame", options: SoundingOptions) -> Reading:
    if isinstance(soundings, Sequence):
        return read_soundings(soundings, options)
    return as_one_survey([read_frame(soundings, options)], options)


def import_soundings(
    destination: StoreOrPath,
    soundings: "Sequence[Path] | pd.DataFrame",
    name: str,
    options: SoundingOptions,
    *,
    replace: bool = False,
) -> Imported:
    """A store that does not exist is made, but only once the soundings have been read."""
    name = name.strip()
    if not (name.isprintable() and 0 < len(name) <= 80):
        raise StoreError(f"{quoted(name)} will not do as a name. Use 1 to 80 printable characters.")
    reading = _read(soundings, options)
    survey = _record(name, soundings if isinstance(soundings, Sequence) else [], reading)
    opened = nullcontext(destination) if isinstance(destination, Store) else open_store(Path(destination), create=True)
    with opened as store:
        earlier = named(store, name)
        held, new = Vertical(earlier.vertical_datum if earlier else ""), Vertical(survey.vertical_datum)
        if held.differs_from(new) and not replace:
            raise StoreError(
                f"The soundings named {quoted(name)} are measured from {held.name}, and these from {new.name}. Two"
                " datums are never joined. Choose another --name, or add --replace to keep only these."
            )
        relabels = replace and held.name != new.name
        if earlier and earlier.fingerprint == survey.fingerprint and not relabels:
            try:
                arrays.load(store, earlier)
                return Imported(earlier, False, reading.columns, reading.unusual)
            except StoreError:  # the store came without its folder, so this import puts the arrays back
                replace = True
        if earlier and not replace:
            raise StoreError(
                f"Other soundings are already named {quoted(name)}. Choose another --name, or add --replace."
            )
        arrays.add(store, survey, reading.soundings, earlier)
        return Imported(find(store, name), True, reading.columns, reading.unusual)

"""The `mbes` commands as Python functions. Each takes the store first, as a path or open.

Keywords are the commands' options, and lengths are in metres. Nothing is written unless a file is named.
"""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fieldkit.arguments import FilePath, one_of, path_of, several, whole_number
from fieldkit.errors import FileError
from fieldkit.importers.sources import as_store
from fieldkit.mbes import choices, layers, maps
from fieldkit.mbes.layer_files import LayerOptions
from fieldkit.mbes.map_api import Radii, classify, cluster, compare, train
from fieldkit.mbes.outputs.catalogue import catalogue_table, layer_facts, survey_facts
from fieldkit.mbes.outputs.files import save_features
from fieldkit.mbes.outputs.points import feature_frame
from fieldkit.mbes.outputs.tables import feature_count_table
from fieldkit.mbes.readers.common import SoundingOptions
from fieldkit.mbes.surveys import StoreOrPath, import_soundings, open_seabed
from fieldkit.store.soundings import catalogue, find, folder_of

if TYPE_CHECKING:
    import pandas as pd


__all__ = ["classify", "cluster", "compare", "features", "import_", "info", "layer", "list", "train"]


def import_(
    store: StoreOrPath,
    soundings: "FilePath | Iterable[FilePath] | pd.DataFrame",
    name: str,
    *,
    crs: str | int | None = None,
    z: str | None = None,
    z_units: str | None = None,
    xy_units: str | None = None,
    datum: str | None = None,
    band: str | int | None = None,
    columns: Sequence[str | int] = (),
    swap_xy: bool = False,
    x_is: str | None = None,
    drop_strays: bool = False,
    grid: float | None = None,
    replace: bool = False,
    decimal_comma: bool | None = None,
) -> "pd.Series[Any]":
    """Import one or more files, or a pandas table of x, y and z, as a survey.

    Gives its facts, with `changed`, what its `columns` were taken for, and any `unusual` values.
    """
    import pandas as pd

    options = SoundingOptions(
        crs=None if crs is None else str(crs),
        z=one_of("--z", z, choices.Direction),
        z_units=z_units,
        xy_units=xy_units,
        datum=datum,
        band=None if band is None else str(band),
        x_is=one_of("--x-is", x_is, ("easting", "northing")),
        columns=tuple(map(str, several(columns))),
        decimal_comma=decimal_comma,
        swap_xy=swap_xy,
        drop_strays=drop_strays,
        grid_m=choices.optional_length_m(grid),
    )
    data = soundings if isinstance(soundings, pd.DataFrame) else _sounding_files(soundings)
    imported = import_soundings(store, data, name, options, replace=replace)
    return pd.Series(survey_facts(imported.survey) | imported.facts)


def list(store: StoreOrPath) -> "pd.DataFrame":
    """A row for each sounding survey, oldest first."""
    with as_store(store) as opened:
        return catalogue_table(catalogue(opened)).frame()


def info(store: StoreOrPath, name: str) -> "pd.Series[Any]":
    """A survey's CRS, depth sign, spacing and extent."""
    import pandas as pd

    with as_store(store) as opened:
        survey = find(opened, name)
        return pd.Series(survey_facts(survey) | {"folder": str(folder_of(opened, survey.id))})


def layer(
    store: StoreOrPath,
    name: str,
    file: FilePath | None = None,
    as_: str | None = None,
    *,
    band: int | None = None,
    crs: str | int | None = None,
    no_data: float | None = None,
    replace: bool = False,
    remove: bool = False,
) -> "pd.Series[Any]":
    """Add a raster to a survey's predictors, as the layer `as_`; or `remove` that. Gives its facts, and `changed`."""
    import pandas as pd

    path = path_of(file)
    if not as_ or remove == bool(path):
        raise FileError("Name the layer with --as, and give either the path of a raster or --remove.")
    if path:
        options = LayerOptions(
            band=None if band is None else whole_number("--band", band, 1),
            crs=None if crs is None else str(crs),
            no_data=no_data,
        )
        change = layers.add_layer(store, name, path, as_, options, replace=replace)
    else:
        change = layers.remove_layer(store, name, as_)
    return pd.Series(
        {"name": change.survey.name, **layer_facts(change.survey, change.layer), "changed": change.changed}
    )


def features(
    store: StoreOrPath,
    name: str,
    *,
    radius: Radii = None,
    extras: bool = False,
    terrain: bool = False,
    bpi: Radii = None,
    threads: int | None = None,
    out: FilePath | None = None,
) -> "pd.DataFrame":
    """Each sounding's x, y, z and shape features, in the order of the input. `terrain` adds the other predictors.

    With `out` they go to that CSV file or GeoTIFF instead, and need not fit in memory. The table then counts them.
    """
    seabed, radii, threads = open_seabed(store, name), choices.radii_m(radius), choices.thread_count(threads)
    bpi_m = choices.radii_m(bpi)
    if out is None:
        return feature_frame(maps.describe(seabed, radii, extras=extras, terrain=terrain, bpi_m=bpi_m, threads=threads))
    saved = save_features(Path(out), seabed, radii, extras=extras, terrain=terrain, bpi_m=bpi_m, threads=threads)
    return feature_count_table(saved).frame()


def _sounding_files(soundings: FilePath | Iterable[FilePath]) -> Sequence[Path]:
    names = several(soundings)
    if not names or not all(isinstance(name, str | os.PathLike) for name in names):
        raise FileError("Give the soundings as the path of a file, a list of paths, or a pandas table of x, y and z.")
    return [Path(name) for name in names]

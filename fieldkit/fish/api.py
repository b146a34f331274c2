"""The `fieldkit fish` command as a function."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

import pandas as pd

from fieldkit.arguments import FilePath, Names, name_list, one_of, path_of
from fieldkit.errors import ModelError
from fieldkit.fish.populations import take_census
from fieldkit.fish.saving import save_census
from fieldkit.fish.tables import entries, length_table, population_table
from fieldkit.importers import import_file
from fieldkit.importers.sources import as_store, as_table
from fieldkit.scoring.removal import Estimator, IntervalName, MethodName
from fieldkit.store import Store, open_store
from fieldkit.store.connection import is_store
from fieldkit.writers.cells import write_csv

if TYPE_CHECKING:
    from fieldkit.importers.sources import Data


def fish(
    data: "Data",
    surveys: Names = (),
    *,
    species: Names = (),
    method: MethodName = "carle-strub",
    interval: IntervalName = "likelihood",
    allow_rising: bool = False,
    juvenile_cm: float | None = None,
    sizes: bool = False,
    lengths: bool = False,
    out: FilePath | None = None,
    plots: FilePath | None = None,
    format: Literal["png", "svg", "pdf"] = "png",
) -> pd.DataFrame:
    """Numbers, density, biomass and condition: a row for each species at each visit.

    `data` is a store, or a file or pandas table that `import trout` reads. With `sizes`, each species is followed by
    its size classes. With `lengths`, the table given back is the length frequencies instead.
    """
    one_of("method", method, get_args(MethodName))
    one_of("interval", interval, get_args(IntervalName))
    one_of("format", format, ["png", "svg", "pdf"])
    if sizes and lengths:
        raise ModelError("sizes and lengths each choose the table that is given back. Ask for one at a time.")
    with _as_surveys(data) as store:
        ids = [store.survey(name).id for name in name_list(surveys)] or [entry.id for entry in store.entries()]
        estimator = Estimator(method, interval, allow_rising)
        census = take_census(store, dict.fromkeys(ids), estimator, species=name_list(species), juvenile_cm=juvenile_cm)
        save_census(census, path_of(out), path_of(plots), format, path_of(data) or store.path)
    if lengths:
        return length_table(census).frame()
    rows = entries(census, sizes=sizes)
    frame = population_table(rows).frame()
    frame["catches"] = pd.Series([list(population.abundance.catches) for _, population in rows], dtype=object)
    return frame


@contextmanager
def _as_surveys(data: "Data") -> Iterator[Store]:
    """A table is imported into a store of its own, which is then thrown away."""
    if isinstance(data, Store) or (isinstance(data, str | os.PathLike) and is_store(Path(data))):
        with as_store(data) as store:
            yield store
        return
    with tempfile.TemporaryDirectory() as folder:
        file, store_path = path_of(data), Path(folder, "fieldkit.db")
        if file is None:
            file, columns = Path(folder, "the table.csv"), as_table(data).columns
            write_csv(file, [list(columns), *zip(*columns.values(), strict=True)], "table")
        import_file(store_path, "trout", file)
        with open_store(store_path) as store:
            yield store

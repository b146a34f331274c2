"""A row for each sounding, in the order of the input: streamed to a CSV file, or as a pandas table."""

import csv
import io
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.arithmetic.rasters import NO_DATA, has_id
from fieldkit.mbes.maps import SeabedFeatures, SeabedMap
from fieldkit.mbes.outputs.tables import NO_CLASS
from fieldkit.mbes.surveys import Seabed
from fieldkit.overwrite import replacing
from fieldkit.progress import Progress
from fieldkit.survey.spreadsheet_text import defuse

if TYPE_CHECKING:
    import pandas as pd

STREAMED = (".csv",)  # a survey has more soundings than a result table or a sheet can hold

_AXES = ("x", "y", "z")
_MAP_HEADINGS = ("class_id", "class_name", "confidence", "edge", "cluster")
_POSITION = "%.14g,%.14g,%.12g"


def _write_lines(
    path: Path,
    kind: str,
    seabed: Seabed,
    headings: Sequence[str],
    lines: Callable[[Array, Array], str],
    progress: Progress | None,
) -> None:
    """Write the lines thousands at a time. Cell by cell, a survey would take hours."""
    done = 0
    with replacing(path, kind) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        file.write(",".join([*_AXES, *headings]) + "\r\n")
        for numbers, xyz in seabed.soundings.in_input_order(10_000):
            file.write(lines(numbers, xyz))
            done += len(numbers)
            if progress:
                progress(done, len(seabed.soundings))


def write_feature_points(path: Path, features: SeabedFeatures, progress: Progress | None = None) -> None:
    """A sounding with no features keeps its line, with empty cells."""
    line = _POSITION + ",%.12g" * len(features.headings) + "\r\n"

    def lines(numbers: Array, xyz: Array) -> str:
        cells = np.column_stack([xyz, features.rows(numbers)])
        return (line * len(xyz) % tuple(cells.ravel().tolist())).replace("nan", "")

    _write_lines(path, "seabed features", features.seabed, features.headings, lines, progress)


def _by_id(cells: Sequence[Sequence[str]], no_id: Mapping[int, Sequence[str]]) -> Array:
    """What a line holds for each id, ready spelt as CSV."""
    spelt = np.empty(256, object)
    for id_, row in (*enumerate(cells), *no_id.items()):
        csv.writer(text := io.StringIO(), lineterminator="").writerow(["", *map(defuse, row)])
        spelt[id_] = text.getvalue()[1:]
    return spelt


def write_points(
    path: Path, classes: SeabedMap | None, clusters: SeabedMap | None, progress: Progress | None = None
) -> None:
    """The columns are always the same. Those of a map that was not made are empty."""
    main = classes or clusters
    assert main
    named = [(str(id_), name) for id_, name in enumerate(classes.names if classes else ())]
    class_cells = _by_id(named, {id_: ("", reason) for id_, reason in NO_CLASS.items()})
    cluster_cells = _by_id([(str(n),) for n in range(NO_DATA)], dict.fromkeys(NO_CLASS, ("",)))
    shares = np.array([f"{n / 1000:g}" for n in range(1001)] + [""], object)

    def lines(numbers: Array, xyz: Array) -> str:
        cells = np.empty((len(xyz), 7), object)
        cells[:, :3] = xyz
        cells[:, 3] = class_cells[classes.labels.ids[numbers]] if classes else ","
        cells[:, 4] = shares[np.nan_to_num(np.rint(main.labels.confidence[numbers] * 1000), nan=-1).astype(int)]
        cells[:, 5] = main.labels.edge[numbers]
        cells[:, 6] = cluster_cells[clusters.labels.ids[numbers]] if clusters else ""
        return (_POSITION + ",%s,%s,%d,%s\r\n") * len(xyz) % tuple(cells.ravel())

    _write_lines(path, f"points by {main.kind}", main.seabed, _MAP_HEADINGS, lines, progress)


def _in_input_order(seabed: Seabed) -> tuple[Array, Array]:
    """Every sounding's number and position."""
    numbers, xyz = zip(*seabed.soundings.in_input_order(2**20), strict=True)
    return np.concatenate(numbers), np.concatenate(xyz)


def feature_frame(features: SeabedFeatures) -> "pd.DataFrame":
    import pandas as pd

    numbers, xyz = _in_input_order(features.seabed)
    return pd.DataFrame(np.column_stack([xyz, features.rows(numbers)]), columns=[*_AXES, *features.headings])


def point_frame(classes: SeabedMap | None, clusters: SeabedMap | None) -> "pd.DataFrame":
    """The columns of `write_points`, with the confidence unrounded."""
    import pandas as pd

    main = classes or clusters
    assert main
    numbers, xyz = _in_input_order(main.seabed)

    def ids_of(map_: SeabedMap | None) -> "pd.Series":
        ids = map_.labels.ids[numbers] if map_ else np.full(len(numbers), NO_DATA)
        return pd.Series(ids, dtype="Int64").mask(~has_id(ids))

    names = np.full(256, None, object)
    if classes:
        names[: len(classes.names)], names[[*NO_CLASS]] = classes.names, [*NO_CLASS.values()]
    class_names = names[main.labels.ids[numbers]]
    confidence, edge = main.labels.confidence[numbers].astype(float), main.labels.edge[numbers].astype(int)
    columns = [*xyz.T, ids_of(classes), class_names, confidence, edge, ids_of(clusters)]
    return pd.DataFrame(dict(zip([*_AXES, *_MAP_HEADINGS], columns, strict=True)))

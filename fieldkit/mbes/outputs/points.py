"""CSV files with a line for each sounding, in the order of the input; and the stations, as CSV, XLSX or GeoJSON."""

import csv
import io
import json
import math
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from fieldkit.errors import FileError
from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.arithmetic.rasters import NO_DATA
from fieldkit.mbes.maps import SeabedMap
from fieldkit.mbes.outputs.report import UNCLASSIFIED
from fieldkit.mbes.surveys import Seabed
from fieldkit.mbes.training import Trained
from fieldkit.overwrite import replacing
from fieldkit.progress import Progress
from fieldkit.survey.coordinates import WGS84, convert, parse_crs
from fieldkit.survey.spreadsheet_text import defuse
from fieldkit.writers.temporary import write_table

_POSITION = "%.14g,%.14g,%.12g"


def _write_lines(
    path: Path,
    kind: str,
    seabed: Seabed,
    headings: Sequence[str],
    lines: Callable[[Array, Array], str],
    progress: Progress | None,
) -> None:
    """Lines are formatted thousands at a time. Cell by cell, a survey would take hours."""
    done = 0
    with replacing(path, kind) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        file.write(",".join(["x", "y", "z", *headings]) + "\r\n")
        for numbers, xyz in seabed.soundings.in_input_order(10_000):
            file.write(lines(numbers, xyz))
            done += len(numbers)
            if progress:
                progress(done, len(seabed.soundings))


def feature_headings(names: Sequence[str], radii_m: Sequence[float]) -> list[str]:
    return list(names) if len(radii_m) == 1 else [f"{name}_r{radius:.10g}" for radius in radii_m for name in names]


def write_feature_points(
    path: Path, seabed: Seabed, headings: Sequence[str], table: Array, progress: Progress | None = None
) -> None:
    """A sounding with no features keeps its line, with empty cells."""
    line = _POSITION + ",%.12g" * len(headings) + "\r\n"

    def lines(numbers: Array, xyz: Array) -> str:
        return (line * len(xyz) % tuple(np.column_stack([xyz, table[numbers]]).ravel().tolist())).replace("nan", "")

    _write_lines(path, "seabed features", seabed, headings, lines, progress)


def _by_id(cells: Sequence[Sequence[str]], no_data: Sequence[str]) -> Array:
    """What a line holds for each id, ready spelt as CSV."""
    spelt = np.empty(256, object)
    for id_, row in (*enumerate(cells), (NO_DATA, no_data)):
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
    class_cells, cluster_cells = _by_id(named, ("", UNCLASSIFIED)), _by_id([(str(n),) for n in range(NO_DATA)], ("",))
    shares = np.array([f"{n / 1000:g}" for n in range(1001)] + [""], object)

    def lines(numbers: Array, xyz: Array) -> str:
        cells = np.empty((len(xyz), 7), object)
        cells[:, :3] = xyz
        cells[:, 3] = class_cells[classes.labels.ids[numbers]] if classes else ","
        cells[:, 4] = shares[np.nan_to_num(np.rint(main.labels.confidence[numbers] * 1000), nan=-1).astype(int)]
        cells[:, 5] = main.labels.edge[numbers]
        cells[:, 6] = cluster_cells[clusters.labels.ids[numbers]] if clusters else ""
        return (_POSITION + ",%s,%s,%d,%s\r\n") * len(xyz) % tuple(cells.ravel())

    _write_lines(
        path,
        f"points by {main.kind}",
        main.seabed,
        ["class_id", "class_name", "confidence", "edge", "cluster"],
        lines,
        progress,
    )


def station_table(trained: Trained, seabed: Seabed) -> dict[str, list[str | float | None]]:
    stations = trained.stations

    def rounded(values: Array, digits: int) -> list[str | float | None]:
        return [round(value, digits) if math.isfinite(value) else None for value in values.tolist()]

    x, y, distances = np.array([(each.x, each.y, each.distance_m) for each in stations]).T
    table: dict[str, list[str | float | None]] = {"station": [each.name for each in stations]}
    if seabed.survey.crs:
        longitudes, latitudes = convert(parse_crs(seabed.survey.crs, "The survey"), WGS84, x, y)
        table |= {"longitude": rounded(longitudes, 8), "latitude": rounded(latitudes, 8)}
    return table | {
        "x": rounded(x, 3),
        "y": rounded(y, 3),
        "observed": [each.observed for each in stations],
        "predicted": [each.predicted for each in stations],
        "block": [each.block for each in stations],
        "edge": [None if each.edge is None else int(each.edge) for each in stations],
        "status": [each.status for each in stations],
        "distance_m": rounded(distances, 2),
    }


def check_station_file(path: Path | None, seabed: Seabed) -> None:
    if path and path.suffix.lower() == ".geojson" and not seabed.survey.crs:
        raise FileError(f"{path} would need longitude and latitude, and the soundings have no CRS. Write a .csv.")


def write_stations(path: Path, trained: Trained, seabed: Seabed) -> None:
    check_station_file(path, seabed)
    table = station_table(trained, seabed)
    if path.suffix.lower() != ".geojson":
        write_table(path, table, "Stations")
        return
    features = []
    for values in zip(*table.values(), strict=True):
        properties = dict(zip(table, values, strict=True))
        position = [properties.pop("longitude"), properties.pop("latitude")]
        geometry = None if None in position else {"type": "Point", "coordinates": position}
        features.append({"type": "Feature", "geometry": geometry, "properties": properties})
    with replacing(path, "Stations") as draft:
        draft.write_text(json.dumps({"type": "FeatureCollection", "features": features}, indent=1), encoding="utf-8")

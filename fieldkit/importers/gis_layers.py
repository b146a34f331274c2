"""GPX, KML, GeoPackage, shapefile and GeoJSON, as sheets with a longitude and a latitude in each row."""

import json
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from fieldkit.errors import FileError
from fieldkit.file_kinds import first_bytes
from fieldkit.importers.delimited import encoding_of
from fieldkit.importers.options import ImportOptions
from fieldkit.importers.sheets import Rows, Sheet, check_bytes, check_size
from fieldkit.survey.numbers import format_number
from fieldkit.survey.wording import counted, quoted

GIS_FORMATS = {
    ".gpx": "GPX",
    ".kml": "KML",
    ".gpkg": "GeoPackage",
    ".shp": "shapefile",
    ".geojson": "GeoJSON",
    ".json": "GeoJSON",
}
_DRAWING_FIELDS = {"altitudeMode", "tessellate", "extrude", "visibility", "drawOrder", "icon", "sym", "id"}
_DEGREE_PLACES = 8  # a millimetre


def gis_sheets(path: Path, options: ImportOptions) -> list[Sheet]:
    """A sheet for each layer. The folders of a KML file are one sheet."""
    import pyogrio

    kind = GIS_FORMATS[path.suffix.lower()]
    with _explained(path, kind):
        _check_content(path, kind)
        layers = [name for name, _ in pyogrio.list_layers(path)]
    if kind == "KML" or (kind == "GPX" and "waypoints" in layers):
        titles = {"placemarks": layers} if kind == "KML" else {"waypoints": ["waypoints"]}
        titles |= {name: [name] for name in ("route_points", "track_points") if _has_points(path, kind, name)}
    else:
        titles = {name: [name] for name in layers if name != "layer_styles"}  # in which QGIS keeps its colours
    found = [Sheet(path, title, f"{kind}, layer {quoted(title)}", list) for title in titles]
    for sheet in found:
        sheet.read = partial(_rows, sheet, kind, titles[sheet.title], options)
        sheet.is_aside = kind == "GPX" and sheet.title != "waypoints"
    if kind == "GPX" and options.sheet is None and len(found) > 1 and not _has_points(path, kind, "waypoints"):
        raise FileError(f"{path} has no waypoints. To take each point of its line, add --sheet {found[1].title}.")
    if not found:
        raise FileError(f"{path} is empty.")
    return found


@contextmanager
def _explained(path: Path, kind: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # of field types and styles that GDAL passes over
            yield
    except (RuntimeError, ValueError, LookupError, ElementTree.ParseError) as error:
        raise FileError(f"{path} is not a sound {kind} file ({error}).") from None


def _check_content(path: Path, kind: str) -> None:
    """GDAL goes by a file's content, and other kinds of file can send it to a network address."""
    start, features = first_bytes(path), 0
    if kind in ("GPX", "KML"):
        for _, element in ElementTree.iterparse(path):
            features += element.tag.rpartition("}")[2] in ("wpt", "Placemark")
            check_size(path, features, 0)
            element.clear()
        is_that_kind = element.tag.rpartition("}")[2] == kind.lower()
    elif kind == "GeoJSON":

        def kind_of_object(members: dict[str, Any]) -> str:
            nonlocal features
            members = {name.lower(): value for name, value in members.items()}
            its_kind = str(members.get("type")).lower()
            check_size(path, features := features + (its_kind == "feature"), 0)
            if its_kind.startswith(("link", "url")) and "properties" in members:
                raise ValueError("its coordinate system is a link to another place")
            return its_kind

        is_that_kind = json.loads(path.read_bytes(), object_hook=kind_of_object) in ("featurecollection", "feature")
    elif kind == "shapefile":
        is_that_kind = start.startswith(b"\x00\x00\x27\x0a")
        check_bytes(path, _attributes_file(path).stat().st_size)
    else:
        is_that_kind = start.startswith(b"SQLite format 3") and start[68:70] == b"GP"
    if not is_that_kind:
        raise ValueError("it holds something else")


def _attributes_file(path: Path) -> Path:
    for each in (path.with_suffix(".dbf"), path.with_suffix(".DBF")):
        if each.is_file():
            return each
    raise FileError(f"{path} has lost its .dbf file, which holds the names. Copy all of a shapefile's parts together.")


def _has_points(path: Path, kind: str, layer: str) -> bool:
    from pyogrio import raw

    with _explained(path, kind):
        return kind == "GPX" and len(raw.read(path, layer=layer, columns=[], max_features=1)[2]) > 0


def _rows(sheet: Sheet, kind: str, layers: list[str], options: ImportOptions) -> Rows:
    sheet.notes.clear()
    with _explained(sheet.path, kind):
        records = [record for layer in layers for record in _records(sheet, kind, layer, options)]
    headings = list(dict.fromkeys(name for record in records for name in record))
    if kind in ("GPX", "KML"):  # GDAL gives these every field that the format could have
        headings = [h for h in headings if h not in _DRAWING_FIELDS and any(record.get(h) for record in records)]
    return [headings, *([record.get(name, "") for name in headings] for record in records)]


def _records(sheet: Sheet, kind: str, layer: str, options: ImportOptions) -> Iterator[dict[str, str]]:
    import pyogrio

    path, encoding = sheet.path, None
    if kind == "shapefile" and (options.encoding or not path.with_suffix(".cpg").exists()):
        data = _attributes_file(path).read_bytes()
        encoding = encoding_of(data[int.from_bytes(data[8:10], "little") : -1], options)  # between header and end mark
    about = pyogrio.read_info(path, layer=layer, force_feature_count=True)
    check_size(path, about["features"], about["features"] * len(about["fields"]))
    meta, _, _, fields = pyogrio.raw.read(
        path, layer=layer, encoding=encoding, read_geometry=not len(about["fields"]), datetime_as_string=True
    )
    columns = {str(name): list(map(_text, cells.tolist())) for name, cells in zip(meta["fields"], fields, strict=True)}
    if about["geometry_type"] and about["features"]:
        places = _places(sheet, layer, about["crs"])
        columns = {f"{name} (as stored)" if name.lower() in places else name: columns[name] for name in columns}
        columns |= places
    return (dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True))


def _places(sheet: Sheet, layer: str, crs: str | None) -> dict[str, list[str]]:
    """Longitudes and latitudes; or eastings and northings, if the file does not name its system."""
    import pyogrio

    from fieldkit.survey.coordinates import WGS84, convert, looks_like_degrees, parse_crs

    _, (west, south, east, north) = pyogrio.read_bounds(sheet.path, layer=layer)
    x, y = (west + east) / 2, (south + north) / 2
    if shapes := int(((west < east) | (south < north)).sum()):
        sheet.notes.append(f"Of {counted(shapes, 'shape')} other than a point, the middle is taken.")
    known = abs(x + y) < math.inf
    system = parse_crs(crs, sheet.path) if crs and "Undefined" not in crs else None
    if system and not system.is_engineering:
        x, y = convert(system, WGS84, x, y)
    elif known.any() and not looks_like_degrees(x[known], y[known]):
        return {"easting": list(map(_text, x.tolist())), "northing": list(map(_text, y.tolist()))}
    x, y = x.round(_DEGREE_PLACES), y.round(_DEGREE_PLACES)
    return {"latitude": list(map(_text, y.tolist())), "longitude": list(map(_text, x.tolist()))}


def _text(value: object) -> str:
    if isinstance(value, float):
        return format_number(float(f"{value:.15g}")) if math.isfinite(value) else ""
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value).strip()

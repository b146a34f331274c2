"""What the ending of an output's name asks for."""

from collections.abc import Collection
from pathlib import Path

from fieldkit.errors import FileError

WORKBOOKS = (".xlsx",)
DOCUMENTS = (".pdf",)
REPORTS = (*DOCUMENTS, *WORKBOOKS)
PICTURES = (".png", ".svg", ".pdf")
GEOJSON = (".geojson", ".json")
GEOPACKAGE = (".gpkg",)
GIS_POINTS = (*GEOJSON, *GEOPACKAGE, ".kml")
RASTERS = (".tif", ".tiff")


def has_ending(path: Path, endings: Collection[str]) -> bool:
    return path.suffix.lower() in endings


def check_ending(path: Path | None, endings: Collection[str]) -> None:
    """Call this before a long calculation too, so that a wrong name is not found after it."""
    if path and not has_ending(path, endings):
        *others, last = endings
        choice = f"{', '.join(others)} or {last}" if others else last
        raise FileError(f"Cannot tell what to write for {path}. End its name with {choice}.")

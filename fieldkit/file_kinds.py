"""What a file is, so that one which cannot be read is named for what it is."""

from contextlib import suppress
from pathlib import Path

_BY_ENDING = {
    "an Access database": ".mdb .accdb",
    "an Apple Numbers document": ".numbers",
    "a Word document": ".doc .docx .rtf",
    "an R data file": ".rds .rdata .rda",
    "a Parquet or Feather table": ".parquet .feather",
    "an SPSS, Stata or SAS table": ".sav .dta .sas7bdat",
    "a MATLAB file": ".mat",
    "a NetCDF or HDF file": ".nc .h5 .hdf5",
    "an Esri geodatabase or project": ".gdb .aprx .mxd .lyrx",
    "a QGIS project": ".qgs .qgz",
    "a MapInfo file": ".mif .mid",
    "a CAD drawing": ".dxf .dwg",
    "a Garmin activity file": ".fit .tcx",
    "a part of a shapefile, whose main file ends in .shp": ".shx .dbf .prj .cpg",
    "a compressed archive": ".7z .rar .gz .tar .bz2 .xz",
    "a raster": ".tif .tiff .bag",
    "a LAS point cloud": ".las .laz",
    "a sonar's raw recording": ".all .kmall .s7k .gsf .xtf .hsx .sl2 .sl3 .wcd .kmwcd",
    "a CARIS surface": ".csar",
    "a workbook": ".xlsx .xlsm .xlsb .xls .ods",
}
_BY_START = {
    b"%PDF": "a PDF document",
    b"SQLite format 3": "an SQLite database",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"<!doctype html": "a web page",
    b"<html": "a web page",
    b"<table": "a web page",
    b"<?xml": "an XML document",
}


def first_bytes(path: Path) -> bytes:
    with suppress(OSError), path.open("rb") as file:
        return file.read(100)
    return b""


def kind_of(path: Path) -> str | None:
    """In words, as in "an Access database". None for plain text, and for what is not known."""
    start = first_bytes(path).removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    by_start = (kind for mark, kind in _BY_START.items() if start.startswith(mark.lower()))
    by_ending = (kind for kind, endings in _BY_ENDING.items() if path.suffix.lower() in endings.split())
    return next(by_start, None) or next(by_ending, None)

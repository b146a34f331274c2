"""Any file of tables, as its sheets. A new input format is one function, named in `_sheets_of`."""

import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fieldkit.errors import FileError
from fieldkit.file_kinds import first_bytes, kind_of
from fieldkit.importers.delimited import delimited_sheet
from fieldkit.importers.gis_layers import GIS_FORMATS, gis_sheets
from fieldkit.importers.options import ImportOptions
from fieldkit.importers.sheets import Fit, Sheet, check_bytes
from fieldkit.store.connection import is_store

_ARCHIVES = (".zip", ".kmz")
_READ_IN_ARCHIVES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", *GIS_FORMATS)
_SHAPEFILE_PARTS = (".shx", ".dbf", ".prj", ".cpg")
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@contextmanager
def sheets_in(path: Path, fit: Fit, options: ImportOptions) -> Iterator[list[Sheet]]:
    """The sheets can be read until the block ends. `fit` chooses the separator of a CSV file."""
    try:
        if path.is_dir():
            raise FileError(f"{path} is {kind_of(path) or 'a folder'}. Name a CSV, workbook or GIS file.")
        check_bytes(path, path.stat().st_size)
        if path.suffix.lower() in _ARCHIVES:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                yield _sheets_in_archive(path, Path(folder), fit, options)
        else:
            yield _sheets_of(path, path, fit, options)
    except FileNotFoundError:
        raise FileError(f"There is no file {path}.") from None
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror or error}.") from None


def _sheets_of(file: Path, named: Path, fit: Fit, options: ImportOptions) -> list[Sheet]:
    """Programs often give a workbook's ending to plain text, and the reverse, so those two go by their content."""
    if file.suffix.lower() in GIS_FORMATS:
        return gis_sheets(file, options)
    kind = "a fieldkit store, or another database" if is_store(file) else kind_of(file)
    if kind not in (None, "a workbook"):
        advice = "To bring in a store, use 'fieldkit merge'" if is_store(file) else "Save the table as .xlsx or .csv"
        raise FileError(f"{named} is {kind}, which is not read here. {advice}.")
    if first_bytes(file).startswith(_WORKBOOK_STARTS):
        from fieldkit.importers.workbooks import workbook_sheets

        return workbook_sheets(named, file.read_bytes())
    if kind and file.suffix.lower() != ".xls":
        raise FileError(f"{named} is not a sound workbook. If it is text, end its name with .csv.")
    return [delimited_sheet(named, file.stem, file.read_bytes(), fit, options)]


def _sheets_in_archive(path: Path, folder: Path, fit: Fit, options: ImportOptions) -> list[Sheet]:
    """As ODK Central packs a form with its repeats, and as shapefiles and the Environment Agency's data come."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = [
                member
                for member in archive.infolist()
                if Path(member.filename).suffix.lower() in (*_READ_IN_ARCHIVES, *_SHAPEFILE_PARTS)
                and not Path(member.filename).name.startswith(".")
            ]
            check_bytes(path, sum(member.file_size for member in members))
            files = [Path(archive.extract(member, folder)) for member in members]
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError) as error:
        raise FileError(f"{path} is not a sound ZIP archive, or it has a password ({error}).") from None
    tables = [file for file in files if file.suffix.lower() in _READ_IN_ARCHIVES]
    if not tables:
        raise FileError(f"{path} is a ZIP archive that holds no CSV, workbook or GIS file.")
    return [sheet for file in tables for sheet in _sheets_of(file, path, fit, options)]

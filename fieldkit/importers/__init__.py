"""The one table reader, and surveys from tables."""

from fieldkit.importers.importing import ImportResult, import_file
from fieldkit.importers.incoming import ImportRefusedError
from fieldkit.importers.options import ImportOptions

__all__ = ["ImportOptions", "ImportRefusedError", "ImportResult", "import_file"]

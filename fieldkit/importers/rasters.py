"""Opening a raster file, through rasterio.

GDAL can follow a name inside a file, or in a file beside it, to the network. So it is given one local file and the one
driver that the file's first bytes call for, it is shown no neighbouring files, and its own downloads are turned off.
"""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import rasterio
from rasterio.errors import NotGeoreferencedWarning

from fieldkit.errors import FileError

_SETTINGS = {
    "GDAL_DISABLE_READDIR_ON_OPEN": "EMPTY_DIR",
    "GDAL_PAM_ENABLED": "NO",
    "CPL_VSIL_CURL_ALLOWED_FILENAME": "none",
    "GDAL_HTTP_PROXY": "offline://none",  # curl refuses this scheme before it looks up any host
    "GDAL_HTTPS_PROXY": "offline://none",
    "GDAL_CACHEMAX": 64 * 2**20,
    "GTIFF_REPORT_COMPD_CS": "YES",  # else the vertical keys of a GeoTIFF 1.0 are passed over
    "AAIGRID_DATATYPE": "Float64",
}


@contextmanager
def open_raster(path: Path, driver: str, mode: str = "r", **profile: Any) -> Iterator[Any]:
    """The only way in which fieldkit opens a raster, to read or to write."""
    local = path.resolve()  # an absolute path cannot be taken for a URL or a driver's prefix
    if local.as_posix().startswith("/vsi"):
        raise FileError(f"{path} is not a file on this computer.")
    os.environ["PROJ_NETWORK"] = "OFF"  # rasterio has a PROJ of its own, which reads only this
    with (
        warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning),
        rasterio.Env(**_SETTINGS),
        rasterio.open(local, mode, driver=driver, **profile) as dataset,
    ):
        yield dataset

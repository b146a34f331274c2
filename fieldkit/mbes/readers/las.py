"""LAS and LAZ point clouds, through laspy."""

from pathlib import Path
from typing import Any

import laspy
import numpy as np
from pyproj.exceptions import CRSError

from fieldkit.errors import FileError
from fieldkit.mbes.readers.common import MOST_POINTS, FileSoundings
from fieldkit.mbes.readers.vertical import Vertical, vertical_in_keys
from fieldkit.survey.coordinates import crs_beside
from fieldkit.survey.wording import counted

_SEABED = 40
_NOT_BED = (7, 18, 9, 41, 42, 45)  # low and high noise, water, water surface, derived water surface, water column


def _vertical(header: Any) -> Vertical:
    """laspy reads only the horizontal system from GeoTIFF keys."""
    keys = (key for record in header.vlrs.get("GeoKeyDirectoryVlr") for key in record.geo_keys)
    return vertical_in_keys({key.id: key.value_offset for key in keys if not key.tiff_tag_location})


def read_las(path: Path) -> FileSoundings:
    """The points classed as seabed. Where none is, all but noise and water. Withheld points are always left out."""
    cut_short = f"{path} is cut short (truncated) or damaged. Copy or export it again."
    pieces, classes, read = [np.empty((0, 3))], [np.empty(0, np.uint8)], 0
    try:
        with laspy.open(path) as reader:
            header = reader.header
            if header.point_count > MOST_POINTS:
                raise FileError(f"{path} is over the limit of {MOST_POINTS:,} points. Split it, or export a grid.")
            for points in reader.chunk_iterator(1_000_000):
                kept = ~np.asarray(points.withheld, bool)
                pieces.append(np.column_stack([points.x, points.y, points.z])[kept])
                classes.append(np.asarray(points.classification)[kept])
                read += len(points)
    except (FileError, OSError):
        raise
    except Exception as error:  # a damaged file can fail anywhere in laspy, numpy or the decompressor
        raise FileError(f"{cut_short} ({error})") from None
    if read < header.point_count:
        raise FileError(f"{cut_short} It has {read:,} of its {header.point_count:,} points.")
    class_ = np.concatenate(classes)
    classed = (class_ == _SEABED).any()
    xyz = np.concatenate(pieces)[class_ == _SEABED if classed else ~np.isin(class_, _NOT_BED)]
    source = FileSoundings(path, xyz, vertical=_vertical(header), parts=list(header.point_format.dimension_names))
    uses = {
        "x": "X",
        "y": "Y",
        "z": "Z",
        "which points are the bed": "classification",
        "points to leave out": "withheld",
    }
    source.uses = {use: source.parts.index(name) for use, name in uses.items()}
    try:
        source.crs = header.parse_crs() or crs_beside(path)
    except CRSError:
        source.notes.append(f"The CRS in {path.name} cannot be read.")
    if left_out := read - len(xyz):
        why = "withheld, or not classed as seabed (40)" if classed else "withheld, noise or water"
        source.notes.append(f"Left out {counted(left_out, 'point')} of {path.name}: {why}.")
    return source

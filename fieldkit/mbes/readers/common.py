"""What every reader of soundings is told, and what it gives back."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.arithmetic.soundings import Frame

if TYPE_CHECKING:
    from pyproj import CRS

MOST_POINTS = 200_000_000
METRES_IN = {"m": 1.0, "ft": 0.3048, "us-ft": 1200 / 3937}


@dataclass(frozen=True)
class SoundingOptions:
    crs: str | None = None  # outranks a file's own; "local" for metres from an origin of one's own
    z: str | None = None  # which way is positive: "up" or "down"
    z_units: str | None = None  # a key of METRES_IN
    columns: tuple[str, ...] = ()  # the names or numbers of x, y and z in a text file
    decimal_comma: bool | None = None
    swap_xy: bool = False
    drop_strays: bool = False
    grid_m: float | None = None


@dataclass
class FileSoundings:
    """One file's soundings, in its own coordinates."""

    path: Path
    values: Array  # rows of x, y and z; or with a frame, rows of cells, with NaN in the gaps
    frame: Frame | None = None
    crs: "CRS | None" = None
    z: str | None = None  # where the format itself settles it
    z_units: str | None = None
    vertical_datum: str = ""
    notes: list[str] = field(default_factory=list)
    columns_taken: str = ""  # for a text file, a sentence on which columns were used

    @property
    def heights(self) -> Array:
        return self.values if self.frame else self.values[:, 2]

    def points(self) -> Array:
        if not self.frame:
            return self.values
        rows, columns = np.nonzero(~np.isnan(self.values))
        return self.frame.points(rows, columns, self.values[rows, columns])


def is_no_data(z: Array) -> Array:
    """Where z is one of the values that programs write for a gap, often without declaring them."""
    return np.asarray(~(np.abs(z) < 1e30) | np.isin(z, (-9999, -99999, -32767, -32768, 1e6)))

"""What every reader of soundings is told, and what it gives back."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from fieldkit.mbes.arithmetic.compiled import Array
from fieldkit.mbes.arithmetic.soundings import Frame
from fieldkit.mbes.readers.lengths import METRE
from fieldkit.mbes.readers.vertical import Vertical
from fieldkit.survey.units import Unit

if TYPE_CHECKING:
    from pyproj import CRS

MOST_POINTS = 200_000_000


@dataclass(frozen=True)
class SoundingOptions:
    crs: str | None = None  # outranks a file's own; "local" for metres from an origin of one's own
    z: str | None = None  # which way is positive: "up" or "down"
    z_units: str | None = None  # any length in templates/units.toml
    xy_units: str | None = None
    datum: str | None = None  # the vertical datum of the files that state none
    band: str | None = None  # the name or number of a raster's band
    x_is: str | None = None  # "easting" or "northing"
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
    vertical: Vertical = field(default_factory=Vertical)  # where the file states it apart from its CRS
    notes: list[str] = field(default_factory=list)
    unusual: list[str] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)  # what to call each of its columns or bands
    uses: dict[str, int] = field(default_factory=dict)  # the places of the parts that are used, as x, y, z or otherwise
    headings: list[str] = field(default_factory=list)  # of the parts, where the file names them
    is_table: bool = False  # x and y are columns, in no order that the format fixes
    band_unit: str = ""
    units_mentioned: list[str] = field(default_factory=list)  # in a title or a comment
    # The rest are settled after reading.
    z: str = ""
    z_unit: Unit = METRE
    is_z_unit_assumed: bool = False
    map_units: dict[str, str] = field(default_factory=dict)  # of x and y
    is_swapped: bool = False

    def heading(self, axis: str) -> str:
        return dict(enumerate(self.headings)).get(self.uses.get(axis, -1), "")

    def middle(self) -> tuple[float, float]:
        if self.frame:
            box = self.frame.box
            return (box.west + box.east) / 2, (box.south + box.north) / 2
        x, y = np.quantile(self.values[:: len(self.values) // 10_000 + 1, :2], 0.5, axis=0, method="lower")
        return float(x), float(y)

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

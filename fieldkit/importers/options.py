"""What a user can say about a file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from fieldkit.importers.extents import EmptyExtent
from fieldkit.store.settings import ProjectSettings


@dataclass(frozen=True)
class ImportOptions:
    map: str | None = None  # a file, the name of a shipped map, or "none"; by default a known source is recognised
    encoding: str | None = None
    sheet: str | None = None
    day_first: bool | None = None
    decimal_comma: bool | None = None
    empty_extent: EmptyExtent | None = None
    year_first: bool = False  # 26-06-15 is in 2026
    crs: str | None = None  # of eastings and northings
    x_is: Literal["easting", "northing"] | None = None
    units: Mapping[str, str] = field(default_factory=dict)  # by heading
    columns: Mapping[str, str] = field(default_factory=dict)  # heading: the key that it fills, or "extra"
    keep_as_extras: bool = False  # a cell that its field does not accept is kept as written, beside the field
    project: ProjectSettings = field(default_factory=ProjectSettings)  # for what neither the file nor an option settles

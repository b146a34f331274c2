"""What a file says of its z: the unit, which way is positive, and the datum."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from pyproj import CRS
from pyproj.crs import Datum  # type: ignore[attr-defined]
from pyproj.database import get_units_map
from pyproj.exceptions import CRSError

from fieldkit.survey.wording import squash

_SYSTEM_KEY, _DATUM_KEY, _UNIT_KEY = 4096, 4098, 4099  # GeoTIFF's keys, which LAS uses too
_USER_DEFINED = 32767
_NOT_THE_DATUM = re.compile(r"(?i)\b(height|depth)\b|\((m|ft|ftUS)\)")


@dataclass(frozen=True)
class Vertical:
    """Each part is empty where the file does not say."""

    name: str = ""  # of the system or its datum, as in "NAVD88 height (ftUS)"
    datum_name: str = ""  # in full, as in "North American Vertical Datum 1988"
    direction: str = ""  # "up" or "down"
    unit: str = ""  # as it is written

    @property
    def datums(self) -> set[str]:
        """The spellings of its datum. Heights and depths from one datum share them, in any unit."""
        names = {squash(_NOT_THE_DATUM.sub("", name)) for name in (self.name, self.datum_name)}
        return {name for name in names if name and not name.startswith(("unknown", "unnamed", "unspecified"))}

    def differs_from(self, other: "Vertical") -> bool:
        return bool(self.datums and other.datums and self.datums.isdisjoint(other.datums))


def split_crs(crs: CRS | None) -> tuple[CRS | None, Vertical]:
    """A system's map part, and its vertical part. It may lack either."""
    map_part, vertical = None, Vertical()
    for each in (crs.sub_crs_list or [crs]) if crs else ():
        part = each.source_crs if each.is_bound and each.source_crs else each
        if part.is_projected or part.is_geographic or part.is_engineering:
            map_part = each
        for axis in part.axis_info:
            if axis.direction in ("up", "down") and part.datum:
                name = part.name if part.is_vertical else f"{part.datum.name}, ellipsoidal height"
                if not Vertical(name).datums:
                    name = part.datum.name
                vertical = Vertical(name, part.datum.name, axis.direction, axis.unit_name)
    return map_part, vertical


def vertical_in_keys(keys: Mapping[int, int]) -> Vertical:
    """From GeoTIFF keys. The key for the unit outranks the system's own, since NAVD88 in feet is often written so."""
    codes = {key: code for key, code in keys.items() if 0 < code < _USER_DEFINED}
    vertical = Vertical()
    if code := codes.get(_SYSTEM_KEY) or codes.get(_DATUM_KEY):
        vertical = _vertical_of_code(code)
    if code := codes.get(_UNIT_KEY):
        names = {unit.code: name for name, unit in get_units_map("EPSG", "linear").items()}
        vertical = replace(vertical, unit=names.get(str(code), f"EPSG:{code}"))
    return vertical


def _vertical_of_code(code: int) -> Vertical:
    """GeoTIFF 1.0 gave a datum's code where a system's now goes."""
    with suppress(CRSError):
        if (vertical := split_crs(CRS.from_epsg(code))[1]).direction:
            return vertical
    with suppress(CRSError):
        if "Vertical" in (datum := Datum.from_epsg(code)).type_name:
            return Vertical(datum.name, direction="up")
    return Vertical(f"vertical system {code}")

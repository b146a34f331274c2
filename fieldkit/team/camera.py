"""When and where a camera's pictures were taken: from their EXIF data, or from a GPS track."""

import bisect
import datetime
import re
import struct
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from fieldkit.errors import AnswerError, FileError
from fieldkit.survey.photos import checksum_of
from fieldkit.survey.positions import WGS84, Position, distance_m
from fieldkit.survey.wording import quoted

Zone = datetime.tzinfo | None  # None is the laptop's own

READABLE = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp")
UNREADABLE = (".heic", ".heif", ".avif", ".dng", ".cr2", ".cr3", ".nef", ".arw", ".orf", ".raf", ".rw2", ".gif", ".bmp")

_NEAREST_POINT_S = 120  # a track's point stands for the pictures taken within this time of it
_LONGEST_GAP_S = 600  # between two points, along which a picture is placed
_STANDING_STILL_M = 100  # a track may pause for any time, if it goes on from within this distance
_HOURS_AND_MINUTES = re.compile(r"(\d{1,4}):([0-5]\d)(?::([0-5]\d))?")
_WITH_UNITS = re.compile(r"(?:(\d{1,5})d)?(?:(\d{1,4})h)?(?:(\d{1,4})m(?:in)?)?(?:(\d{1,5})s)?")


@dataclass(frozen=True)
class Picture:
    path: Path
    name: str  # its path under the folder that holds all the pictures
    checksum: str = ""
    taken: datetime.datetime | None = None  # as a surveyor's watch showed it
    position: Position | None = None
    fault: str = ""  # why it cannot be read
    has_own_position: bool = False  # if not, all that is known of it rests on the camera's clock


def parse_clock_ahead(text: str) -> datetime.timedelta:
    """How far a camera's clock is ahead. One that is behind has a minus sign."""
    written = "".join(text.lower().replace("\u2212", "-").split())
    sign, size = (-1 if written.startswith("-") else 1), written.lstrip("+-")
    if match := _HOURS_AND_MINUTES.fullmatch(size):
        days, (hours, minutes, seconds) = 0, (int(part or 0) for part in match.groups())
    elif match := _WITH_UNITS.fullmatch("" if size == "0" else size):
        days, hours, minutes, seconds = (int(part or 0) for part in match.groups())
    else:
        raise AnswerError(f"{quoted(text)} is not a length of time. Write 1h or 1:00, or -5m for a clock that is slow.")
    return sign * datetime.timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)


class _Point(NamedTuple):
    seconds: float  # since 1970
    position: Position


class Track:
    """Where one GPS was, through time."""

    def __init__(self, path: Path) -> None:
        self._points = sorted(_track_points(path), key=lambda point: point.seconds)
        if not self._points:
            raise FileError(f"{path} has no track with times.")

    def position_at(self, moment: datetime.datetime) -> Position | None:
        seconds = moment.timestamp()
        place = bisect.bisect(self._points, seconds, key=lambda point: point.seconds)
        around = self._points[max(place - 1, 0) : place + 1]
        if len(around) == 2:
            before, after = around
            start, end, gap_s = before.position, after.position, after.seconds - before.seconds
            if gap_s <= _LONGEST_GAP_S or distance_m(start, end) <= _STANDING_STILL_M:
                share = (seconds - before.seconds) / gap_s
                return Position(start.x + share * (end.x - start.x), start.y + share * (end.y - start.y), WGS84)
        nearest = min(around, key=lambda point: abs(point.seconds - seconds))
        return nearest.position if abs(nearest.seconds - seconds) <= _NEAREST_POINT_S else None


def _track_points(path: Path) -> Iterator[_Point]:
    from fieldkit.importers.gis_layers import gis_sheets
    from fieldkit.importers.options import ImportOptions

    if path.suffix.lower() != ".gpx" or not path.is_file():
        raise FileError(f"There is no GPX file {path}.")
    for sheet in gis_sheets(path, ImportOptions(sheet="track_points")):
        headings, *rows = sheet.rows if sheet.title == "track_points" else [[]]
        for row in rows:
            cells = dict(zip(headings, row, strict=False))
            with suppress(KeyError, ValueError, OverflowError):  # a point without a time places nothing
                moment = datetime.datetime.fromisoformat(cells["time"])
                moment = moment.replace(tzinfo=moment.tzinfo or datetime.UTC)  # as the GPX schema says
                yield _Point(moment.timestamp(), Position(float(cells["longitude"]), float(cells["latitude"]), WGS84))


def read_picture(
    path: Path, name: str, zone: Zone, clock_ahead: datetime.timedelta, tracks: Iterable[Track]
) -> Picture:
    """A picture's own position outranks a track's."""
    if path.suffix.lower() in UNREADABLE:
        fault = f"fieldkit cannot read {path.suffix[1:].upper()} files. Save it as a JPEG, or link it in the form"
        return Picture(path, name, checksum_of(path), fault=fault)
    try:
        times, gps = _exif(path)
    except (OSError, ValueError, SyntaxError, EOFError, struct.error):
        return Picture(path, name, checksum_of(path), fault="it is damaged, or only partly copied")
    moment = _moment(times, zone, clock_ahead)
    own = _position(gps)
    position = own or (_on_tracks(moment, tracks) if moment else None)
    taken = moment and moment.replace(tzinfo=None)
    return Picture(path, name, checksum_of(path), taken, position, has_own_position=own is not None)


def _exif(path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """The tags about the exposure and those from the GPS, by name. Decoding it small shows whether it is whole."""
    from PIL import ExifTags, Image

    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(path, formats=["JPEG", "PNG", "TIFF", "WEBP"]) as image,
        ):
            exif = image.getexif()
            exposure = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}
            gps = exif.get_ifd(ExifTags.IFD.GPSInfo)
            image.draft("L", (1, 1))
            image.load()
    except Image.DecompressionBombError as error:
        raise ValueError from error
    return (
        {ExifTags.TAGS.get(tag, ""): value for tag, value in exposure.items()},
        {ExifTags.GPSTAGS.get(tag, ""): value for tag, value in gps.items()},
    )


def _moment(tags: Mapping[str, Any], zone: Zone, clock_ahead: datetime.timedelta) -> datetime.datetime | None:
    """A camera that names no zone is taken to be set to the project's. With no project's zone, its own stands."""
    for time_tag, zone_tag in (
        ("DateTimeOriginal", "OffsetTimeOriginal"),
        ("DateTimeDigitized", "OffsetTimeDigitized"),
    ):
        with suppress(KeyError, ValueError, TypeError, OverflowError, OSError):
            year, month, day, hour, minute, second = map(int, re.findall(r"\d+", _text(tags[time_tag]))[:6])
            moment = datetime.datetime(year, month, day, hour, minute, second) - clock_ahead
            if re.fullmatch(r"[+-]\d\d:\d\d", offset := _text(tags.get(zone_tag, ""))):
                moment = datetime.datetime.fromisoformat(moment.isoformat() + offset)
                return moment.astimezone(zone) if zone else moment
            return moment.replace(tzinfo=zone) if zone else moment.astimezone()
    return None


def _text(value: object) -> str:
    return (value.decode("ascii", "replace") if isinstance(value, bytes) else str(value)).strip("\0 ")


def _position(gps: Mapping[str, Any]) -> Position | None:
    """A GPS with no fix writes zeros, or the status V."""
    with suppress(KeyError, ValueError, TypeError, ZeroDivisionError):
        latitude = _degrees(gps["GPSLatitude"]) * {"N": 1, "S": -1}[_text(gps["GPSLatitudeRef"]).upper()]
        longitude = _degrees(gps["GPSLongitude"]) * {"E": 1, "W": -1}[_text(gps["GPSLongitudeRef"]).upper()]
        if abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude) and gps.get("GPSStatus") != "V":
            return Position(longitude, latitude, WGS84)
    return None


def _degrees(degrees_minutes_seconds: Iterable[Any]) -> float:
    return sum(float(part) / 60.0**place for place, part in enumerate(degrees_minutes_seconds))


def _on_tracks(moment: datetime.datetime, tracks: Iterable[Track]) -> Position | None:
    """None where two people's tracks were in different places, since either may have held the camera."""
    positions = [position for track in tracks if (position := track.position_at(moment))]
    agree = all(distance_m(positions[0], other) <= _STANDING_STILL_M for other in positions[1:])
    return positions[0] if positions and agree else None
